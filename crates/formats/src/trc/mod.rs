//! TRC: a table with a row for each frame, and three columns for each marker.

mod header;
mod write;

use glam::Vec3;

use self::header::Header;
pub(crate) use self::write::write;
use crate::{
    Error, Opened,
    capture::{RATES, Reading, Trails, Up, most_samples, tidy_rate, words},
    text::{self, quoted},
};

/// The cells of a line, less spaces and quotes. With no separator, any run of spaces parts them.
fn cells(line: &str, separator: Option<char>) -> Vec<&str> {
    let Some(separator) = separator.filter(|&it| line.contains(it)) else {
        return line.split_whitespace().collect();
    };
    let mut is_quoted = false;
    let parts = line.split(|letter| {
        is_quoted ^= letter == '"';
        letter == separator && !is_quoted
    });
    parts.map(|cell| cell.trim().trim_matches('"').trim()).collect()
}

/// Not a number where the cell says that there is none.
fn coordinate(cell: &str) -> Result<f32, String> {
    const GAPS: [&str; 9] = ["", "nan", "na", "n/a", "#n/a", "null", "none", "1.#qnan", "1.#ind"];
    let bare = cell.trim_start_matches(['-', '+']);
    let is_gap = || bare == "nan(ind)" || GAPS.iter().any(|it| bare.eq_ignore_ascii_case(it));
    if cell.is_empty() {
        Ok(f32::NAN)
    } else {
        words::number(cell).or_else(|cause| if is_gap() { Ok(f32::NAN) } else { Err(cause) })
    }
}

struct Row {
    line: usize,
    frame: f64,
    time: f32,
    places: Vec<Vec3>,
}

impl Row {
    fn read(line: usize, text: &str, header: &Header) -> Result<Option<Self>, String> {
        let (mut cells, width) = (cells(text, header.separator), 2 + 3 * header.labels.len());
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        // Gaps at the end of a row may have lost their separators, but none between spaces can.
        let keeps_gaps = header.separator.is_some_and(|it| text.contains(it));
        if filled == 0 {
            return Ok(None);
        } else if filled == width {
            cells.retain(|cell| !cell.is_empty());
        }
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let is_short = cells.len() < width && (!keeps_gaps || used % 3 != 2) && used != 2;
        if used > width || is_short {
            let markers = header.labels.len();
            return Err(format!(
                "expected {width} values (the frame, the time and {markers} markers), but found {used}"
            ));
        }
        let place = |(cells, label): (&[&str; 3], &String)| {
            let [x, y, z] = cells.map(coordinate);
            let place = x.and_then(|x| Ok(Vec3::new(x, y?, z?)));
            let place = place.map_err(|cause| format!("the marker {}: {cause}", quoted(label)))?;
            Ok::<_, String>(if place.is_finite() { place } else { Vec3::NAN })
        };
        let places = cells[2..].as_chunks().0.iter().zip(&header.labels).map(place);
        Ok(Some(Self {
            line,
            frame: words::wide_number(cells[0])
                .map_err(|cause| format!("the frame number: {cause}"))?,
            time: coordinate(cells[1]).map_err(|cause| format!("the time: {cause}"))?,
            places: places.collect::<Result<_, _>>()?,
        }))
    }
}

pub(crate) fn read(mut reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    let text = text::as_str(bytes);
    let lines = (1..).zip(text::lines(&text));
    let mut lines =
        lines.filter(|(_, it)| !it.trim().is_empty() && !it.starts_with('#')).peekable();
    let header = Header::read(&mut lines, &mut reading)?;
    let mut rows = Vec::new();
    for (line, text) in lines {
        rows.extend(Row::read(line, text, &header).map_err(|cause| reading.fault(line, cause))?);
    }
    let Some(last) = rows.last() else {
        return Err(reading.fault(header.line, "no row of positions follows the labels"));
    };
    if let Some((line, said)) = header.frames {
        if rows.len() < said && !words::ends_cleanly(&text) {
            let cause = format!(
                "the file is cut short: the header says {said} frames, but it ends in row {}",
                rows.len()
            );
            return Err(reading.fault(last.line, cause));
        }
        reading.check_count(line, "frames", said, rows.len());
    }
    let most = most_samples(bytes.len()) / header.labels.len();
    if rows.len() > most {
        return Err(reading.fault(last.line, "nearly all the rows up to here are empty"));
    }
    let frames = frames_of(&rows, most, &mut reading);
    let count = frames[rows.len() - 1] + 1;
    let rate = rate_of(&header, last.time - rows[0].time, count, &mut reading)?;
    let mut places = vec![vec![Vec3::NAN; count]; header.labels.len()];
    for (row, frame) in rows.iter().zip(frames) {
        places.iter_mut().zip(&row.places).for_each(|(trail, place)| trail[frame] = *place);
    }
    let Header { labels, unit, .. } = header;
    Trails { labels, places, rate, unit, up: None, usual_up: Up::Y }.open(reading)
}

/// The frame of each row. Rows that were left out of a numbered run are gaps.
fn frames_of(rows: &[Row], most: usize, reading: &mut Reading) -> Vec<usize> {
    let steps = || rows.windows(2).map(|pair| (pair[1].line, pair[1].frame - pair[0].frame));
    let frame = |row: &Row| (row.frame - rows[0].frame) as usize;
    let Some((line, _)) = steps().find(|&(_, step)| step != rows[1].frame - rows[0].frame) else {
        return (0..rows.len()).collect();
    };
    let is_run = steps().all(|(_, step)| step >= 1.0 && step.fract() == 0.0);
    if is_run && frame(&rows[rows.len() - 1]) < most.min(100 * rows.len()) {
        reading.note_at(line, "the frame numbers skip some; every marker is missing in those");
        return rows.iter().map(frame).collect();
    }
    reading.note_at(line, "the frame numbers are out of order; the rows are played as they come");
    (0..rows.len()).collect()
}

/// Times are often rounded to the millisecond, so they count only where the header is clearly wrong.
fn rate_of(
    header: &Header,
    seconds: f32,
    frames: usize,
    reading: &mut Reading,
) -> Result<f64, Error> {
    let (seconds, steps) = (f64::from(seconds), (frames - 1) as f64);
    let is_usable = |rate: &f64| (RATES[0]..=RATES[1]).contains(rate);
    let timed = Some(steps / seconds).filter(is_usable);
    let agrees = |rate: f64| (steps / rate - seconds).abs() < 0.011 + 0.02 * seconds;
    match (reading.hints.rate.or(header.rate.filter(is_usable)), timed) {
        (Some(rate), _) if reading.hints.rate.is_some() || timed.is_none() || agrees(rate) => {
            Ok(tidy_rate(rate, frames))
        }
        (said, Some(rate)) => {
            let rate =
                if (steps / rate.round() - seconds).abs() < 0.001 { rate.round() } else { rate };
            let said = said.map_or("no rate".into(), |it| format!("{it} frames a second"));
            reading.note(format!(
                "the header gives {said}, but the times give {}, which is used",
                rate as f32
            ));
            Ok(rate)
        }
        _ => {
            Err(reading.fault(header.line, "neither the DataRate nor the times give a frame rate"))
        }
    }
}

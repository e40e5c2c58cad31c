//! Biovision Hierarchy: a skeleton, and a row of channel values for each frame.
//!
//! Rotation channels multiply in the order listed, and a position channel replaces that part of its
//! joint's offset.

mod hierarchy;
mod write;

use glam::{Quat, Vec3};

use self::hierarchy::Channel;
pub(crate) use self::write::write;
use crate::{
    Error, Opened,
    capture::{
        Figure, RATES, Reading, tidy_rate,
        words::{self, Line},
    },
    text,
};

pub(crate) fn read(mut reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    let text = text::as_str(bytes);
    let mut lines = words::lines(&text).peekable();
    let (mut figure, channels, mut last) = hierarchy::read(&mut lines, &mut reading)?;
    let (mut declared, mut frame_time) = (None, None);
    let is_heading =
        |(_, line): &Line| line.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("frame"));
    while let Some((line, heading)) = lines.next_if(is_heading) {
        let (label, value) = heading
            .split_once([':', '='])
            .or(heading.rsplit_once([' ', '\t']))
            .unwrap_or((heading, ""));
        let (value, fault) = (value.trim(), |cause| reading.fault(line, cause));
        if label.to_ascii_lowercase().contains("time") {
            frame_time = Some((line, words::wide_number(value).map_err(fault)?));
        } else {
            declared = Some((line, words::count(value).map_err(fault)?));
        }
        last = line;
    }
    let rows = Vec::from_iter(lines);
    let (width, said) = (channels.len(), declared.map(|(_, count)| count));
    let numbers = read_rows(&rows, width, said, &reading)?;
    figure.frames = numbers.len().checked_div(width).unwrap_or(0);
    if let Some((line, said)) = declared.filter(|_| width > 0) {
        if figure.frames < said && (rows.is_empty() || !words::ends_cleanly(&text)) {
            let cause = format!(
                "the file is cut short: the header says {said} frames, but it ends after {}",
                figure.frames
            );
            return Err(reading.fault(rows.last().map_or(last, |row| row.0), cause));
        }
        reading.check_count(line, "frames", said, figure.frames);
    }
    let [least, most] = RATES;
    figure.rate = match frame_time {
        Some((_, time)) if (least..=most).contains(&time.recip()) => {
            tidy_rate(time.recip(), figure.frames)
        }
        _ if reading.hints.rate.is_some() => 30.0,
        Some(_) if figure.frames <= 1 => 30.0,
        Some((line, time)) => {
            let cause = format!(
                "the frame time is {time} s, but must be from {} to {}",
                1.0 / most,
                1.0 / least
            );
            return Err(reading.fault(line, cause));
        }
        None => return Err(reading.fault(last, "expected \"Frame Time:\" after this line")),
    };
    if figure.frames > 0 {
        animate(&mut figure, &channels, &numbers, &mut reading);
    }
    figure.open(reading)
}

fn read_rows(
    rows: &[Line],
    width: usize,
    declared: Option<usize>,
    reading: &Reading,
) -> Result<Vec<f32>, Error> {
    let length = |(_, row): &Line| row.split_whitespace().count();
    // Old programs wrap long rows, which shows in the first of them and in the total.
    let is_wrapped = rows.first().is_some_and(|first| length(first) < width)
        && declared.and_then(|it| it.checked_mul(width)) == Some(rows.iter().map(length).sum())
        && declared.is_some_and(|frames| rows.len() >= 2 * frames);
    let mut numbers = Vec::new();
    for row @ &(line, text) in rows {
        let count = if is_wrapped { length(row) } else { width };
        let read = if text.is_ascii() {
            words::read_row(text.split_ascii_whitespace(), count, &mut numbers)
        } else {
            words::read_row(text.split_whitespace(), count, &mut numbers)
        };
        read.map_err(|cause| reading.fault(line, cause))?;
    }
    Ok(numbers)
}

fn animate(
    figure: &mut Figure,
    channels: &[(usize, Channel)],
    numbers: &[f32],
    reading: &mut Reading,
) {
    for (column, &(joint, channel)) in channels.iter().enumerate() {
        let joint = &mut figure.joints[joint];
        let mut values = numbers[column..].iter().step_by(channels.len());
        match channel {
            Channel::Position(axis) => {
                joint.translations.resize(figure.frames, joint.offset);
                joint.translations.iter_mut().zip(values).for_each(|(it, value)| it[axis] = *value);
            }
            Channel::Rotation(axis) => {
                joint.rotations.resize(figure.frames, Quat::IDENTITY);
                for (rotation, degrees) in joint.rotations.iter_mut().zip(values) {
                    *rotation *= Quat::from_axis_angle(Vec3::AXES[axis], degrees.to_radians());
                }
            }
            Channel::Scale if values.all(|scale| (scale - 1.0).abs() < 1e-3) => {}
            Channel::Scale => reading.note("a scale channel is left out"),
        }
    }
}

//! The lines of a TRC file above its rows.

use std::iter::Peekable;

use super::cells;
use crate::{
    Error,
    capture::{
        Reading, Unit,
        words::{self, Line},
    },
};

pub(super) struct Header {
    /// That of the labels.
    pub(super) line: usize,
    pub(super) separator: Option<char>,
    pub(super) labels: Vec<String>,
    pub(super) rate: Option<f64>,
    pub(super) unit: Option<Unit>,
    /// With the line that says it.
    pub(super) frames: Option<(usize, usize)>,
}

fn separator_of(line: &str) -> Option<char> {
    ['\t', ';', ',', '|'].into_iter().find(|&it| line.contains(it))
}

/// The cells that are not empty.
fn filled(line: &str, separator: Option<char>) -> Vec<&str> {
    cells(line, separator).into_iter().filter(|cell| !cell.is_empty()).collect()
}

impl Header {
    pub(super) fn read<'a>(
        lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
        reading: &mut Reading,
    ) -> Result<Self, Error> {
        let mut fields = Vec::new();
        let (line, separator, heading) = loop {
            let Some((line, text)) = lines.next() else {
                let cause = "it is not a whole TRC file: no line starts with Frame# and Time";
                return Err(Error::new(reading.path, cause));
            };
            let separator = separator_of(text);
            let words = |text| filled(text, separator).into_iter().flat_map(str::split_whitespace);
            let names = filled(text, separator);
            let has = |place: usize, start: &str| {
                names.get(place).is_some_and(|it| it.to_ascii_lowercase().starts_with(start))
            };
            if has(0, "frame") && has(1, "time") {
                break (line, separator, text);
            } else if has(0, "datarate")
                && let Some((line, values)) = lines.next()
            {
                // An empty value keeps its place, unless the line is only padded.
                let (keys, mut found) =
                    (Vec::from_iter(words(text)), Vec::from_iter(words(values)));
                if found.len() < keys.len() {
                    found = cells(values, separator);
                }
                fields.extend(keys.into_iter().zip(found).map(|(key, value)| (key, line, value)));
            }
        };
        let field = |name: &str| {
            let found = fields.iter().find(|(key, ..)| key.eq_ignore_ascii_case(name));
            found.map(|&(_, line, value)| (line, value))
        };
        let count = |name| field(name).and_then(|(line, it)| Some((line, words::count(it).ok()?)));
        let mut labels = filled(heading, separator).split_off(2);
        let is_axes = |(_, text): &Line| {
            filled(text, separator).first().is_none_or(|it| it.starts_with(['X', 'x']))
        };
        let mut columns = 0;
        while let Some((_, text)) = lines.next_if(is_axes) {
            columns += filled(text, separator).len();
        }
        if let Some((line_of_count, said)) = count("NumMarkers") {
            // Markers with no label keep their columns.
            if said > labels.len() && columns == 3 * said {
                labels = cells(heading, separator).into_iter().skip(2).step_by(3).collect();
                labels.resize(said, "");
            }
            reading.check_count(line_of_count, "markers", said, labels.len());
        }
        if labels.is_empty() {
            return Err(reading.fault(line, "no marker is named after Frame# and Time"));
        }
        Ok(Self {
            line,
            separator,
            labels: labels.into_iter().map(str::to_owned).collect(),
            rate: field("DataRate").and_then(|(_, rate)| words::wide_number(rate).ok()),
            unit: field("Units").and_then(|(_, unit)| Unit::named(unit)),
            frames: count("NumFrames"),
        })
    }
}

//! What comes before markers and skeletons: cameras' calibrations, their 2D tracks, and marker mappings.

mod cameras;
mod tracks;

use std::path::Path;

use inbetween_core::Footage;

use crate::{Error, Hints, capture::words, file, text};

fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = file::read(path).map_err(|cause| Error::new(path, cause))?;
    Ok(text::as_str(&bytes).into_owned())
}

/// Reads a JSON file of cameras and a table of what they saw. Hints win over what the first says.
pub fn read_footage(cameras: &Path, tracks: &Path, hints: &Hints) -> Result<Footage, Error> {
    let mut footage = cameras::read(cameras, &read_text(cameras)?, hints)?;
    tracks::read(tracks, &read_text(tracks)?, &mut footage)?;
    Ok(footage)
}

/// Reads lines of a label and then a place. `meaning` knows the places, or says what is wrong with one.
pub fn read_marker_map<T>(
    path: &Path,
    meaning: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<(String, T)>, Error> {
    let is_separator = |it: char| it.is_whitespace() || "=,;\"".contains(it);
    let (text, mut entries) = (read_text(path)?, Vec::new());
    let mut lines = std::collections::HashMap::new();
    for (number, line) in words::lines(&text) {
        let fault = |cause: String| Error::at(path, format!("line {number}"), cause);
        let uncommented =
            [" #", "\t#"].iter().fold(line, |it, mark| it.split(mark).next().unwrap_or(it));
        let line = uncommented.trim_matches(is_separator);
        let Some((label, place)) = line.rsplit_once(is_separator) else {
            if line.is_empty() {
                continue;
            }
            let line = text::quoted(line);
            return Err(fault(format!(
                "expected a label and a place, such as \"M7 = LeftKnee\", but found {line}"
            )));
        };
        let label = label.trim_matches(is_separator);
        let is_heading = ["label", "marker"].iter().any(|it| it.eq_ignore_ascii_case(label));
        match (meaning(place), lines.insert(label.to_lowercase(), (number, place))) {
            (Err(_), _) if is_heading => {}
            (Err(cause), _) => return Err(fault(format!("{} {cause}", text::quoted(place)))),
            (_, Some((first, other))) if other != place => {
                return Err(fault(format!(
                    "{} has another place on line {first}",
                    text::quoted(label)
                )));
            }
            (Ok(place), _) => entries.push((label.into(), place)),
        }
    }
    if entries.is_empty() {
        return Err(Error::new(
            path,
            "the file maps no marker: each is a line such as \"M7 = LeftKnee\"",
        ));
    }
    Ok(entries)
}

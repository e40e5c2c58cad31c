//! A table with a row for each time that a camera saw a marker.

use std::{collections::HashMap, path::Path};

use glam::Vec2;
use inbetween_core::{Footage, Sighting};

use crate::{Error, capture::words, text};

/// The names that each column may have.
const COLUMNS: [&[&str]; 5] = [
    &["frame", "frames"],
    &["camera", "cam", "view"],
    &["label", "marker", "name", "point", "keypoint", "bodypart"],
    &["x", "u"],
    &["y", "v"],
];
/// A space stands for any run of blanks.
const SEPARATORS: [char; 5] = [',', ';', '\t', '|', ' '];
/// A title may come before the headings.
const TITLE_LINES: usize = 20;

fn fields(line: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let splits = |it: char| {
        is_quoted ^= it == '"';
        !is_quoted && (it == separator || separator == ' ' && it.is_whitespace())
    };
    let fields = line.split(splits).map(str::trim).filter(|it| separator != ' ' || !it.is_empty());
    fields
        .map(|it| it.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map_or(it, str::trim))
        .collect()
}

/// The place of each column, if these are the headings. A unit may follow a name, as in `x (px)`.
fn columns(headings: &[&str]) -> Option<Vec<usize>> {
    let find = |names: &[&str]| {
        let stem = |heading: &str| {
            heading.split(|it: char| !it.is_alphanumeric()).next().map(str::to_lowercase)
        };
        let is_exact = |heading: &&str| names.iter().any(|it| it.eq_ignore_ascii_case(heading));
        let is_near = |heading: &&str| stem(heading).is_some_and(|it| names.contains(&&*it));
        headings.iter().position(is_exact).or_else(|| headings.iter().position(is_near))
    };
    COLUMNS.into_iter().map(find).collect()
}

/// `None` if it says that the marker was not seen.
fn coordinate(word: &str) -> Result<Option<f32>, String> {
    let is_missing =
        ["", "nan", "na", "n/a", "null", "none"].iter().any(|it| it.eq_ignore_ascii_case(word));
    if is_missing { Ok(None) } else { words::number(word).map(Some) }
}

pub(super) fn read(path: &Path, text: &str, footage: &mut Footage) -> Result<(), Error> {
    let mut lines = (1usize..).zip(text::lines(text)).filter(|(_, line)| !line.trim().is_empty());
    let layout = lines.by_ref().take(TITLE_LINES).find_map(|(_, line)| {
        SEPARATORS.into_iter().find_map(|separator| {
            let headings = fields(line.trim_start_matches(['#', ' ']), separator);
            Some((separator, columns(&headings)?, headings))
        })
    });
    let Some((separator, columns, headings)) = layout else {
        return Err(Error::at(
            path,
            "line 1",
            "expected the headings frame, camera, label, x and y",
        ));
    };
    let (mut labels, mut earlier) = (HashMap::new(), HashMap::new());
    for (number, line) in lines.filter(|(_, line)| !line.starts_with('#')) {
        let (fields, fault) =
            (fields(line, separator), |cause| Error::at(path, format!("line {number}"), cause));
        if fields.iter().all(|it| it.is_empty()) || fields == headings {
            continue;
        }
        let is_long = fields.iter().skip(headings.len()).any(|it| !it.is_empty());
        if is_long || columns.iter().any(|&it| it >= fields.len()) {
            return Err(fault(format!(
                "expected {} values, but found {}",
                headings.len(),
                fields.len()
            )));
        }
        let [frame, camera, label, x, y] = std::array::from_fn(|it| fields[columns[it]]);
        let frame =
            words::count(frame).ok().and_then(|it| u32::try_from(it).ok()).ok_or_else(|| {
                fault(format!("expected a frame number, but found {}", text::quoted(frame)))
            })?;
        let names = footage.cameras.iter().map(|it| &*it.name);
        let camera =
            names.clone().position(|it| it.eq_ignore_ascii_case(camera)).ok_or_else(|| {
                let known = Vec::from_iter(names.take(8)).join(", ");
                fault(format!(
                    "no camera is called {}. The calibration has {known}",
                    text::quoted(camera)
                ))
            })?;
        if label.is_empty() {
            return Err(fault("the marker has no label".into()));
        }
        let label = *labels.entry(label).or_insert_with(|| {
            footage.labels.push(label.replace("\"\"", "\""));
            footage.labels.len() - 1
        });
        let (Some(x), Some(y)) = (coordinate(x).map_err(fault)?, coordinate(y).map_err(fault)?)
        else {
            continue;
        };
        let pixel = Vec2::new(x, y);
        match earlier.insert((frame, camera, label), (number, pixel)) {
            None => footage.sightings.push(Sighting { frame, camera, label, pixel }),
            Some((_, same)) if same == pixel => {}
            Some((first, _)) => {
                return Err(fault(format!(
                    "line {first} has another place for this frame, camera and label"
                )));
            }
        }
    }
    if footage.sightings.is_empty() {
        return Err(Error::new(path, "no row says where a marker was seen"));
    }
    Ok(())
}

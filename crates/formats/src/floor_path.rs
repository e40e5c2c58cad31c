//! A path on the floor, as lines of `x z`.

use std::path::Path;

use glam::Vec2;

use crate::{Error, file, text};

/// The points, in metres. Lines above the first point may be a title, or name the columns.
pub fn read_floor_path(path: &Path) -> Result<Vec<Vec2>, Error> {
    let bytes = file::read(path).map_err(|cause| Error::new(path, cause))?;
    let (mut points, mut is_swapped) = (Vec::new(), false);
    for (line, number) in text::lines(&text::as_str(&bytes)).zip(1usize..) {
        let fields = fields(line);
        let is_number = |field: &String| field.parse::<f32>().is_ok();
        let starts_as_number = |field: &String| field.starts_with(|it: char| it.is_ascii_digit());
        if points.is_empty()
            && !fields.iter().take(1).any(|it| is_number(it) || starts_as_number(it))
            && !(fields.len() == 2 && is_number(&fields[1]))
        {
            if let [first, second] = &fields[..] {
                is_swapped = first.eq_ignore_ascii_case("z") && second.eq_ignore_ascii_case("x");
            }
            continue;
        }
        let point = match &fields[..] {
            [] => continue,
            [x, z] => text::number(x).and_then(|x| Ok(Vec2::new(x, text::number(z)?))),
            _ => Err(format!(
                "a point is two numbers, x z, but this line has {} fields",
                fields.len()
            )),
        };
        let point = point.map_err(|cause| Error::at(path, format!("line {number}"), cause))?;
        points.push(if is_swapped { Vec2::new(point.y, point.x) } else { point });
    }
    if points.iter().all(|point| *point == points[0]) {
        return Err(Error::new(
            path,
            "a path needs two different points, each a line of x z in metres",
        ));
    }
    Ok(points)
}

pub fn write_floor_path(path: &Path, points: &[Vec2]) -> Result<(), Error> {
    let lines = String::from_iter(points.iter().map(|point| format!("{} {}\n", point.x, point.y)));
    file::write_whole(path, lines.as_bytes())
}

/// A comma is a decimal mark where something else parts the line in two, and else it parts it.
fn fields(line: &str) -> Vec<String> {
    let line = line.split('#').next().unwrap_or_default().replace('−', "-");
    let parts = line.split(|it: char| it.is_whitespace() || ";|\"'()[]".contains(it));
    let parts = Vec::from_iter(parts.map(|it| it.trim_matches(',')).filter(|it| !it.is_empty()));
    match parts[..] {
        [_, _] => parts.iter().map(|part| part.replace(',', ".")).collect(),
        _ => parts.iter().flat_map(|part| part.split(',')).map(String::from).collect(),
    }
}

//! Radiance `.pts` files: the places where light is to be measured.

use std::path::Path;

use glam::Vec3;

use crate::{Error, file, text};

/// The position and the unit normal of each sensor, from lines of `x y z nx ny nz`.
pub fn read_sensors(path: &Path) -> Result<Vec<[Vec3; 2]>, Error> {
    let bytes = file::read(path).map_err(|cause| Error::new(path, cause))?;
    let mut sensors = Vec::new();
    for (line, number) in text::lines(&text::as_str(&bytes)).zip(1usize..) {
        let found = sensor(line).map_err(|cause| Error::at(path, format!("line {number}"), cause));
        sensors.extend(found?);
    }
    if sensors.is_empty() {
        return Err(Error::new(path, "the file has no sensors: each is a line of x y z nx ny nz"));
    }
    Ok(sensors)
}

/// `None` for a line with nothing on it.
fn sensor(line: &str) -> Result<Option<[Vec3; 2]>, String> {
    let fields = line.split('#').next().unwrap_or_default();
    let words = fields.split(|it: char| it.is_whitespace() || it == ',');
    let numbers = words.filter(|word| !word.is_empty()).map(text::number);
    match numbers.collect::<Result<Vec<_>, _>>()?[..] {
        [] => Ok(None),
        [x, y, z, nx, ny, nz] => {
            let normal = Vec3::new(nx, ny, nz).as_dvec3().try_normalize();
            let normal = normal.ok_or("the normal is zero, so the sensor faces nowhere")?;
            Ok(Some([Vec3::new(x, y, z), normal.as_vec3()]))
        }
        ref numbers => Err(format!(
            "a sensor is six numbers, x y z nx ny nz, but this line has {}",
            numbers.len()
        )),
    }
}

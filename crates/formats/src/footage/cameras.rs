//! Cameras as OpenCV calibrates them, in JSON.

use std::path::Path;

use glam::{DMat3, DQuat, DVec3};
use inbetween_core::{CalibratedCamera, Footage};
use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Hints, RATES, Unit, Up, text};

/// Every pair of them may be tried for each point.
const MOST_CAMERAS: usize = 256;

#[derive(Deserialize)]
#[serde(expecting = "an object with a list of \"cameras\"")]
struct Stored {
    cameras: Vec<Camera>,
    #[serde(alias = "fps")]
    rate: Option<f64>,
    #[serde(alias = "units")]
    unit: Option<String>,
    up: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "Fields")]
struct Camera(CalibratedCamera);

#[derive(Deserialize)]
#[serde(expecting = "a camera")]
struct Fields {
    #[serde(default, alias = "id")]
    name: Value,
    #[serde(alias = "K", alias = "mtx", alias = "cameraMatrix", alias = "matrix")]
    camera_matrix: Value,
    /// It must be given, since a misspelt name would else be taken for a perfect lens.
    #[serde(alias = "D", alias = "dist", alias = "distCoeffs", alias = "distortions")]
    #[serde(alias = "distortion_coefficients")]
    dist_coeffs: Value,
    #[serde(alias = "R", alias = "rotation")]
    rvec: Value,
    #[serde(alias = "T", alias = "t", alias = "translation")]
    tvec: Value,
    #[serde(default)]
    fisheye: bool,
}

/// The numbers of lists within lists, or of a matrix as OpenCV's `FileStorage` writes it.
fn numbers(name: &str, value: &Value) -> Result<Vec<f64>, String> {
    match value.get("data").unwrap_or(value) {
        Value::Array(items) => {
            let rows: Result<Vec<_>, _> = items.iter().map(|it| numbers(name, it)).collect();
            Ok(rows?.concat())
        }
        other => other.as_f64().filter(|it| it.abs() < 1e12).map(|it| vec![it]).ok_or_else(|| {
            format!(
                "\"{name}\" must be a list of numbers, but has {}",
                text::quoted(&other.to_string())
            )
        }),
    }
}

impl TryFrom<Fields> for Camera {
    type Error = String;

    fn try_from(fields: Fields) -> Result<Self, String> {
        let by_rows = |numbers: &[f64]| DMat3::from_cols_slice(numbers).transpose();
        let matrix = match numbers("camera_matrix", &fields.camera_matrix)?[..] {
            ref all @ [fx, _, _, 0.0, fy, _, 0.0, 0.0, 1.0] if fx > 0.0 && fy > 0.0 => by_rows(all),
            _ => return Err("\"camera_matrix\" must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above zero".into()),
        };
        let mut distortion = numbers("dist_coeffs", &fields.dist_coeffs)?;
        if fields.fisheye || distortion.iter().skip(12).any(|&it| it != 0.0) {
            return Err("fisheye lenses and tilted sensors are not supported. Undistort the tracks first, and give \"dist_coeffs\": []".into());
        }
        distortion.resize(12, 0.0);
        let rotation = match numbers("rvec", &fields.rvec)?[..] {
            [x, y, z] => DQuat::from_scaled_axis(DVec3::new(x, y, z)),
            ref all @ [_, _, _, _, _, _, _, _, _] => {
                let matrix = by_rows(all);
                let is_square = (matrix * matrix.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01);
                if !is_square || matrix.determinant() < 0.0 {
                    return Err("the matrix of \"rvec\" is not a rotation".into());
                }
                DQuat::from_mat3(&matrix).normalize()
            }
            ref all => {
                return Err(format!(
                    "\"rvec\" must have 3 numbers, or a matrix of 9, but has {}",
                    all.len()
                ));
            }
        };
        let translation = match numbers("tvec", &fields.tvec)?[..] {
            [x, y, z] => DVec3::new(x, y, z),
            ref all => return Err(format!("\"tvec\" must have 3 numbers, but has {}", all.len())),
        };
        let name = match fields.name {
            Value::Null => String::new(),
            Value::String(name) => name.trim().into(),
            other => other.to_string(),
        };
        let distortion = std::array::from_fn(|it| distortion[it]);
        let rotation = DMat3::from_quat(rotation);
        Ok(Self(CalibratedCamera { name, matrix, distortion, rotation, translation }))
    }
}

pub(super) fn read(path: &Path, text: &str, hints: &Hints) -> Result<Footage, Error> {
    let stored: Stored = serde_json::from_str(text).map_err(|error| {
        Error::at(path, format!("line {}", error.line()), text::json_cause(&error))
    })?;
    let unit = stored.unit.map(|it| it.parse::<Unit>()).transpose();
    let unit = hints.unit.or(unit.map_err(|cause| Error::at(path, "/unit", cause))?);
    let up = stored.up.map(|it| it.parse::<Up>()).transpose();
    let up = hints.up.or(up.map_err(|cause| Error::at(path, "/up", cause))?);
    let [least, most] = RATES;
    if stored.rate.is_some_and(|rate| !(least..=most).contains(&rate)) {
        return Err(Error::at(path, "/rate", format!("expected a number from {least} to {most}")));
    }
    let mut cameras: Vec<_> = stored.cameras.into_iter().map(|it| it.0).collect();
    if !(2..=MOST_CAMERAS).contains(&cameras.len()) {
        let cause =
            format!("expected from 2 to {MOST_CAMERAS} cameras, but found {}", cameras.len());
        return Err(Error::at(path, "/cameras", cause));
    }
    for index in 0..cameras.len() {
        if cameras[index].name.is_empty() {
            cameras[index].name = index.to_string();
        }
        let name = &cameras[index].name;
        if cameras[..index].iter().any(|it| it.name.eq_ignore_ascii_case(name)) {
            let cause = format!("an earlier camera is called {} too", text::quoted(name));
            return Err(Error::at(path, format!("/cameras/{index}"), cause));
        }
    }

    let mut assumed = Vec::new();
    let unit = unit.unwrap_or_else(|| {
        let reach = cameras
            .iter()
            .map(|it| it.position().distance(cameras[0].position()))
            .fold(0.0, f64::max);
        let unit = match reach {
            ..50.0 => Unit::METRE,
            ..1500.0 => Unit::CENTIMETRE,
            _ => Unit::MILLIMETRE,
        };
        assumed.push(format!(
            "it has no \"unit\", so {unit} are assumed: the cameras then span {:.2} m",
            reach * unit.0
        ));
        unit
    });
    // Cameras are mostly upright, and the Y of each points down.
    let above = -cameras.iter().map(|it| it.rotation.row(1)).sum::<DVec3>();
    let turn = DMat3::from_quat(match up {
        Some(Up::Y) => DQuat::IDENTITY,
        Some(Up::Z) => DQuat::from_rotation_arc(DVec3::Z, DVec3::Y),
        None => {
            let axis = above.abs().max_position();
            let sign = if above[axis] < 0.0 { "-" } else { "" };
            assumed.push(format!(
                "it has no \"up\", so {sign}{} is assumed from how the cameras stand",
                ["X", "Y", "Z"][axis]
            ));
            DQuat::from_rotation_arc(DVec3::AXES[axis] * above[axis].signum(), DVec3::Y)
        }
    });
    for camera in &mut cameras {
        camera.rotation *= turn.transpose();
        camera.translation *= unit.0;
    }
    let rate = hints.rate.or(stored.rate).unwrap_or_else(|| {
        assumed.push("it has no \"rate\", so 30 frames a second are assumed".into());
        30.0
    });
    Ok(Footage { cameras, rate, assumed, ..Footage::default() })
}

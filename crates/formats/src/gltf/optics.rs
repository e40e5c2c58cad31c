//! Cameras and punctual lights.

use glam::Vec3;
use inbetween_core::{Camera, Lens, Light, LightKind};
use serde_json::Value;

use super::json::{Json, Outcome};

pub(super) fn camera(json: &Value) -> Outcome<Camera> {
    let kind = json.required("type")?;
    let (settings, lens) = match kind.text()? {
        "perspective" => {
            let settings = json.required("perspective")?;
            let aspect =
                settings.optional("aspectRatio", Json::number)?.filter(|&aspect| aspect > 0.0);
            (
                settings,
                Lens::Perspective { vertical_fov: settings.required("yfov")?.number()?, aspect },
            )
        }
        "orthographic" => {
            let settings = json.required("orthographic")?;
            let (half_width, half_height) =
                (settings.required("xmag")?.number()?, settings.required("ymag")?.number()?);
            (settings, Lens::Orthographic { half_width, half_height })
        }
        _ => return Err(kind.expected("\"perspective\" or \"orthographic\"")),
    };
    Ok(Camera {
        name: json.name(),
        lens,
        near: settings.required("znear")?.number()?,
        far: settings.number_or("zfar", f32::INFINITY)?,
    })
}

pub(super) fn light(json: &Value) -> Outcome<Light> {
    let kind = json.required("type")?;
    let cone = json.member("spot").unwrap_or(&Value::Null);
    Ok(Light {
        name: json.name(),
        kind: match kind.text()? {
            "directional" => LightKind::Directional,
            "point" => LightKind::Point,
            "spot" => LightKind::Spot,
            _ => return Err(kind.expected("\"directional\", \"point\" or \"spot\"")),
        },
        color: json.numbers_or::<3, _>("color", Vec3::ONE)?,
        intensity: json.number_or("intensity", 1.0)?,
        range: json
            .optional("range", Json::number)?
            .filter(|&range| range > 0.0)
            .unwrap_or(f32::INFINITY),
        inner_cone: cone.number_or("innerConeAngle", 0.0)?,
        outer_cone: cone.number_or("outerConeAngle", std::f32::consts::FRAC_PI_4)?,
    })
}

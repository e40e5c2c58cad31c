//! Cameras and lights.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use serde_json::{Value, json};
use ufbx::{LightType, ProjectionMode};

use super::{Conversion, number, vector};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";

/// From the tangent of half of it.
pub(super) fn field_of_view(tangent: f64) -> f32 {
    (2.0 * number(tangent).atan()).clamp(1e-3, 3.1)
}

fn camera(camera: &ufbx::Camera) -> Value {
    let (name, near) = (&*camera.element.name, number(camera.near_plane).max(1e-4));
    let far = number(camera.far_plane).max(2.0 * near);
    if camera.projection_mode == ProjectionMode::Orthographic {
        let size = camera.orthographic_size;
        let [xmag, ymag] = [size.x, size.y].map(|side| number(side / 2.0).max(1e-6));
        let lens = json!({"xmag": xmag, "ymag": ymag, "znear": near, "zfar": far});
        return json!({"name": name, "type": "orthographic", "orthographic": lens});
    }
    let ufbx::Vec2 { x, y } = camera.field_of_view_tan;
    let aspect = number(x / y).clamp(0.01, 100.0);
    let lens = json!({"yfov": field_of_view(y), "aspectRatio": aspect, "znear": near, "zfar": far});
    json!({"name": name, "type": "perspective", "perspective": lens})
}

/// FBX gives no unit, so 100% becomes one candela or one lux.
fn light(light: &ufbx::Light) -> Value {
    let mut json = json!({
        "name": &*light.element.name,
        "type": if light.type_ == LightType::Directional { "directional" } else { "point" },
        "color": vector(light.color).clamp(Vec3::ZERO, Vec3::ONE).to_array(),
        "intensity": if light.cast_light { number(light.intensity).max(0.0) } else { 0.0 },
    });
    if light.type_ == LightType::Spot {
        let [inner, outer] =
            [light.inner_angle, light.outer_angle].map(|it| number(it).to_radians() / 2.0);
        let outer = outer.clamp(1e-3, FRAC_PI_2 - 1e-6);
        json["type"] = "spot".into();
        json["spot"] =
            json!({"innerConeAngle": inner.clamp(0.0, 0.999 * outer), "outerConeAngle": outer});
    }
    json
}

impl Conversion<'_, '_> {
    /// Each node gets a camera or a light of its own.
    pub(super) fn place_optics(&mut self, index: usize, node: &ufbx::Node) {
        if let Some(own) = &node.camera {
            self.gltf.json["nodes"][index]["camera"] = self.gltf.add("cameras", camera(own)).into();
        }
        if let Some(own) = &node.light {
            if matches!(own.type_, LightType::Area | LightType::Volume) {
                self.reading.note("an area or volume light becomes a point light");
            }
            self.gltf.declare(LIGHTS);
            let light =
                crate::gltf::push(&mut self.gltf.json["extensions"][LIGHTS]["lights"], light(own));
            self.gltf.json["nodes"][index]["extensions"][LIGHTS]["light"] = light.into();
        }
    }
}

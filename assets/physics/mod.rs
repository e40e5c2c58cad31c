//! The examples of the ocean and of the integrators.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::{
    editing::{edited, paint, set},
    set::aimed,
};

const SECONDS: f32 = 10.0;

fn add(kind: &str, name: &str, at: [f32; 3]) -> Value {
    json!({"op": "add", "kind": kind, "name": name, "position": at})
}

fn cast(name: &str, role: &str, at: [f32; 3]) -> [Value; 2] {
    [add("empty", name, at), json!({"op": "set-role", "node": name, "role": role})]
}

/// Turns a node's -Z to a direction.
fn aim(name: &str, toward: Vec3) -> Value {
    set(name, "rotation", aimed(toward).to_array())
}

fn shot(clip: &str, at: [f32; 3], target: [f32; 3], vertical_fov: f32) -> [Value; 5] {
    [
        add("camera", "Camera", at),
        aim("Camera", Vec3::from(target) - Vec3::from(at)),
        json!({"op": "set-value", "camera": 0, "property": "vertical-fov", "value": vertical_fov}),
        json!({"op": "new-clip", "name": clip, "rate": 30}),
        json!({"op": "set-clip", "clip": 0, "length": SECONDS}),
    ]
}

/// A beacon stands in the water, for scale.
pub(crate) fn ocean() -> GltfBuilder {
    const EYE: [f32; 3] = [14.0, 7.0, 30.0];
    let mut edits = Vec::from(cast("Ocean", "ocean", [0.0; 3]));
    edits.extend([
        aim("Ocean", Vec3::new(0.75, 0.0, -0.66)),
        set("Ocean", "wind-speed", 13.0),
        add("sun", "Sun", [0.0, 20.0, 0.0]),
        aim("Sun", Vec3::new(0.1, -0.3, 1.0)),
        json!({"op": "set-value", "light": 0, "property": "color", "value": [1.0, 0.88, 0.72]}),
        json!({"op": "set-value", "light": 0, "property": "intensity", "value": 3.0}),
    ]);
    let (red, white, iron) = ([0.55, 0.03, 0.02], [0.8; 3], [0.03; 3]);
    for (name, kind, [bottom, top], width, color) in [
        ("Pile", "cylinder", [-6.0, 2.6], 1.3, iron),
        ("Red band", "cylinder", [2.6, 4.4], 1.5, red),
        ("White band", "cylinder", [4.4, 6.2], 1.4, white),
        ("Gallery", "cylinder", [6.2, 6.45], 2.3, red),
        ("Lantern", "cylinder", [6.45, 7.4], 0.9, [0.9, 0.7, 0.25]),
        ("Roof", "cone", [7.4, 8.3], 1.5, red),
    ] {
        edits.extend([
            add(kind, name, [-7.0, f32::midpoint(bottom, top), 0.0]),
            set(name, "scale", [width, top - bottom, width]),
            paint(name, color),
        ]);
    }
    edits.extend(shot("Breeze", EYE, [0.0, 2.5, 0.0], 0.7));
    for (share, drift) in [(0.0, Vec3::ZERO), (0.5, Vec3::new(-1.5, -0.8, -1.0)), (1.0, Vec3::ZERO)]
    {
        edits.push(json!({
            "op": "set-key", "clip": 0, "node": "Camera", "property": "translation",
            "time": share * SECONDS, "value": (Vec3::from(EYE) + drift).to_array(),
        }));
    }
    edited(&GltfBuilder::empty_scene(), edits)
}

pub(crate) fn integrators() -> GltfBuilder {
    let mut edits = Vec::from(cast("Spring", "integrators", [0.0, 2.15, 0.0]));
    edits.extend(cast("Orbit", "integrators", [0.0; 3]));
    edits.push(set("Orbit", "problem", "orbit"));
    edits.extend(shot("Lesson", [0.0, 2.8, 12.0], [0.0, 2.25, 0.0], 0.42));
    edited(&GltfBuilder::empty_scene(), edits)
}

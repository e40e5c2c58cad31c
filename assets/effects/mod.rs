//! Examples of particles. Each is a preset in a small set, made by the edits that a person makes.

pub(crate) mod bodies;
pub(crate) mod cloth;
pub(crate) mod collisions;
mod creatures;
pub(crate) mod crowds;
pub(crate) mod elements;
pub(crate) mod gases;
pub(crate) mod liquids;
pub(crate) mod matter;
pub(crate) mod soft;

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::{editing::edited, set::Set, shapes::drum};

fn preset(preset: &str, name: &str, at: [f32; 3]) -> Value {
    json!({"op": "add-preset", "preset": preset, "name": name, "position": at})
}

pub(crate) fn made_of(node: &str, substance: &str) -> Value {
    json!({"op": "set-substance", "node": node, "substance": substance})
}

pub(crate) fn key(node: &str, property: &str, time: f32, value: impl Into<Value>) -> Value {
    json!({"op": "set-key", "clip": 0, "node": node, "property": property, "time": time, "value": value.into()})
}

/// Makes a node's own meshes a collider.
fn solid(node: &str) -> [Value; 2] {
    [
        json!({"op": "set-role", "node": node, "role": "collider"}),
        crate::editing::set(node, "solid", "mesh"),
    ]
}

/// A set with a round floor, whose top is at zero.
fn floored(radius: f32, color: [f64; 3]) -> Set {
    let mut set = Set::new();
    let material = set.matt("Floor", color);
    let disc = crate::shapes::lathed(64, &[(radius, -0.05), (radius, 0.0), (0.0, 0.0)]);
    set.object("Floor", [0.0; 3], 0.0, [(disc, material)]);
    set
}

/// A cylinder or cone from one point to another, with a radius at each.
fn rod(from: Vec3, to: Vec3, radii: [f32; 2]) -> crate::surface::Surface {
    let turn = glam::Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    drum(radii, from.distance(to))
        .each(|it| (it.position, it.normal) = (from + turn * it.position, turn * it.normal))
}

/// Gives a set its clip, which comes before any that it has, and then the edits.
fn staged(set: Set, name: &str, seconds: f32, edits: Vec<Value>) -> GltfBuilder {
    let gltf = set.finish(name);
    let mut all = vec![json!({"op": "new-clip", "name": name, "rate": 30})];
    if let Some(own) = gltf.json["animations"][0]["name"].as_str() {
        all.extend([
            json!({"op": "duplicate-clip", "clip": 0}),
            json!({"op": "delete-clip", "clip": 0}),
            json!({"op": "rename-clip", "clip": 1, "name": own}),
        ]);
    }
    all.push(json!({"op": "set-clip", "clip": 0, "length": seconds}));
    edited(&gltf, [all, edits].concat())
}

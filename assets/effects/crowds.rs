//! A flock and a herd, whose members are skinned characters.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::{creatures, preset, rod, solid, staged};
use crate::{
    editing::set,
    set::Set,
    shapes::{joined, lathed},
    surface::Surface,
};

/// Sends a node round a ring once in the clip, rising and falling twice.
fn circuit(node: &str, [radius, height, swell]: [f32; 3], turns: f32) -> Value {
    let point = |step: u8| {
        let angle = TAU * f32::from(step) / 8.0;
        [
            radius * (turns * angle).sin(),
            height + swell * (2.0 * angle).sin(),
            radius * (turns * angle).cos(),
        ]
    };
    json!({"op": "set-path", "clip": 0, "node": node, "path": {"points": Vec::from_iter((0..8).map(point)), "closed": true, "turns": true}})
}

/// A preset whose members are the set's character, with its goal left free to move.
fn members(kind: &str, name: &str, model: &str, at: [f32; 3]) -> Vec<Value> {
    let stand_in = format!("{name} {}", if kind == "flock" { "bird" } else { "sheep" });
    vec![
        preset(kind, name, at),
        json!({"op": "set-links", "node": name, "model": model, "clip": 1}),
        json!({"op": "delete", "nodes": [stand_in, format!("{name} goal")]}),
        set(model, "visible", false),
        preset("goal", "Goal", [0.0; 3]),
    ]
}

fn pillar(node: &str, radius: f32, height: f32) -> [Value; 4] {
    [
        json!({"op": "set-role", "node": node, "role": "collider"}),
        set(node, "solid", "capsule"),
        set(node, "radius", radius),
        set(node, "length", 2.0 * height),
    ]
}

/// Gulls follow a goal round a tower, and part for a hawk that goes the other way.
pub(crate) fn flock() -> GltfBuilder {
    let mut stage = Set::new();
    let gull = creatures::bird(&mut stage.gltf);
    stage.include([gull]);
    let (grass, stone, slate) = (
        stage.matt("Grass", [0.05, 0.085, 0.035]),
        stage.matt("Stone", [0.36, 0.32, 0.27]),
        stage.matt("Slate", [0.25, 0.06, 0.04]),
    );
    let plumage =
        stage.material("Hawk", [0.3, 0.1, 0.025], 0.9, |it| it["doubleSided"] = true.into());
    stage.object(
        "Meadow",
        [0.0; 3],
        0.0,
        [(lathed(64, &[(15.0, -0.2), (15.0, 0.0), (0.0, 0.0)]), grass)],
    );
    let (wall, roof) = (
        lathed(32, &[(1.15, 0.0), (0.95, 6.5)]),
        lathed(32, &[(0.0, 6.5), (1.25, 6.5), (0.0, 8.6)]),
    );
    stage.object("Tower", [0.0; 3], 0.0, [(wall, stone), (roof, slate)]);
    stage.object(
        "Hawk",
        [0.0, 5.0, 6.0],
        0.0,
        [(creatures::bird_shape(&[0; 5]).each(|it| it.position *= 1.7), plumage)],
    );
    stage.camera([0.0, 7.0, 21.0], [0.0, 4.6, 0.0], 0.68);
    let mut edits = members("flock", "Flock", "Gull", [-5.0, 0.0, 2.0]);
    edits.extend(pillar("Tower", 1.2, 7.4));
    edits.extend([
        set("Flock", "size", 0.6),
        set("Flock", "cruise", 3.2),
        set("Goal", "strength", 5),
        circuit("Goal", [4.5, 5.0, 1.2], 1.0),
        circuit("Hawk", [6.0, 5.0, -1.0], -1.0),
        json!({"op": "set-role", "node": "Hawk", "role": "force"}),
        set("Hawk", "field", "predator"),
        set("Hawk", "strength", 80),
        set("Hawk", "reach", 3.5),
    ]);
    staged(stage, "Flock", 12.0, edits)
}

/// Deer run over hills and between trees.
pub(crate) fn herd() -> GltfBuilder {
    let mut stage = Set::new();
    let deer = creatures::deer(&mut stage.gltf);
    stage.include([deer]);
    let height = |at: Vec2| {
        1.4 + 0.9 * (0.24 * at.x + 0.6).sin() * (0.2 * at.y).cos()
            + 0.45 * (0.37 * at.y + 0.21 * at.x).sin()
    };
    let hills = Surface::patch([64, 64], |uv| {
        let at = (uv - 0.5) * Vec2::new(56.0, -56.0);
        Vec3::new(at.x, height(at), at.y)
    });
    let (grass, bark, needles) = (
        stage.matt("Grass", [0.1, 0.16, 0.04]),
        stage.matt("Bark", [0.07, 0.042, 0.025]),
        stage.matt("Needles", [0.02, 0.075, 0.035]),
    );
    stage.object("Hills", [0.0; 3], 0.0, [(hills, grass)]);
    let mut edits = Vec::from(solid("Hills"));
    for (index, [x, z]) in
        [[0.0, -1.0], [9.5, -2.0], [-7.0, -7.0], [3.0, -12.0], [-14.0, -2.0], [14.0, -9.0]]
            .into_iter()
            .enumerate()
    {
        let (name, tier) = (format!("Tree {}", index + 1), |level: f32| {
            lathed(12, &[(0.0, level), (2.0 - 0.35 * level, level), (0.0, level + 1.9)])
        });
        let trunk = rod(Vec3::Y * -0.3, Vec3::Y * 2.0, [0.22, 0.16]);
        stage.object(
            &name,
            [x, height(Vec2::new(x, z)), z],
            0.0,
            [(trunk, bark), (joined([1.9, 2.8, 3.7].map(tier)), needles)],
        );
        edits.extend(pillar(&name, 0.4, 3.0));
    }
    stage.camera([0.0, 12.0, 23.0], [0.0, 1.0, 1.0], 0.68);
    edits.extend(members("herd", "Herd", "Deer", [-6.0, 4.0, 6.0]));
    edits.extend(
        [
            ("size", 1.5),
            ("room", 1.7),
            ("cruise", 3.2),
            ("speed", 3.2),
            ("separation", 3.0),
            ("top-speed", 7.0),
            ("agility", 10.0),
        ]
        .map(|(setting, value)| set("Herd", setting, value)),
    );
    edits.extend([set("Goal", "strength", 4), circuit("Goal", [6.0, 2.0, 0.0], 1.0)]);
    staged(stage, "Herd", 13.0, edits)
}

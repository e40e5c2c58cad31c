//! Water and fire.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::json;

use super::{floored, key, preset, rod, solid, staged};
use crate::{
    editing::set,
    shapes::{ball, joined, lathed, space},
};

pub(crate) fn fountain() -> GltfBuilder {
    let mut stage = floored(3.4, [0.1, 0.1, 0.105]);
    let (stone, water) = (
        stage.matt("Stone", [0.4, 0.37, 0.32]),
        stage.material("Water", [0.01, 0.06, 0.1], 0.15, |_| ()),
    );
    let basin = [(2.0, 0.0), (2.0, 0.28), (2.06, 0.3), (2.06, 0.36), (1.8, 0.36), (1.8, 0.0)];
    let spout = [(0.3, 0.0), (0.26, 0.3), (0.12, 0.36), (0.08, 0.62), (0.13, 0.7), (0.0, 0.7)];
    stage.object(
        "Basin",
        [0.0; 3],
        0.0,
        [(joined([lathed(48, &basin), lathed(24, &spout)]), stone)],
    );
    stage.object("Pool", [0.0, 0.24, 0.0], 0.0, [(lathed(48, &[(1.8, 0.0), (0.0, 0.0)]), water)]);
    stage.camera([0.0, 2.2, 6.4], [0.0, 1.35, 0.0], 0.62);
    let edits = vec![
        json!({"op": "set-role", "node": "Pool", "role": "collider"}),
        preset("fountain", "Fountain", [0.0, 0.65, 0.0]),
    ];
    staged(stage, "Fountain", 6.0, edits)
}

/// An umbrella sways in the rain, and leaves the ground under it dry.
pub(crate) fn rain() -> GltfBuilder {
    let mut stage = floored(3.6, [0.02, 0.026, 0.036]);
    let (cloth, metal) = (
        stage.material("Cloth", [0.6, 0.03, 0.03], 0.45, |it| it["doubleSided"] = true.into()),
        stage.matt("Metal", [0.2; 3]),
    );
    let canopy = lathed(8, &[(1.0, 1.45), (0.8, 1.68), (0.45, 1.87), (0.0, 1.94)]);
    stage.object(
        "Umbrella",
        [0.0; 3],
        0.0,
        [(canopy, cloth), (rod(Vec3::ZERO, Vec3::Y * 2.08, [0.016, 0.01]), metal)],
    );
    stage.camera([0.0, 1.9, 5.2], [0.0, 1.05, 0.0], 0.62);
    let mut edits = vec![preset("rain", "Rain", [0.0; 3]), set("Rain", "extent", [5.5, 0.0, 5.5])];
    edits.extend(solid("Umbrella"));
    edits.extend(
        [(0.0, -0.3), (3.0, 0.3), (6.0, -0.3)]
            .map(|(time, lean)| key("Umbrella", "rotation", time, [0.15, 0.0, lean])),
    );
    staged(stage, "Rain", 6.0, edits)
}

pub(crate) fn fire() -> GltfBuilder {
    const SECONDS: f32 = 6.0;
    let mut stage = floored(2.6, [0.035, 0.028, 0.022]);
    let (wood, stone) = (
        stage.matt("Charred wood", [0.035, 0.02, 0.012]),
        stage.matt("Stone", [0.12, 0.115, 0.11]),
    );
    let round = |step: u8, of: u8| Quat::from_rotation_y(TAU * f32::from(step) / f32::from(of));
    let log = |step| {
        rod(
            round(step, 6) * Vec3::new(0.46, 0.04, 0.0),
            round(step, 6) * Vec3::new(0.03, 0.26, 0.06),
            [0.05, 0.04],
        )
    };
    let cobble = |step: u8| {
        let size = 0.11 + 0.025 * f32::from(step * 5 % 3);
        ball(Vec3::ZERO, size, 5).each(|it| {
            it.position = round(step, 13)
                * (it.position * Vec3::new(0.85, 0.7, 1.1) + Vec3::new(0.62, 0.04, 0.0))
        })
    };
    stage.object("Logs", [0.0; 3], 0.0, [(joined((0..6).map(log)), wood)]);
    stage.object("Stones", [0.0; 3], 0.0, [(joined((0..13).map(cobble)), stone)]);
    stage.camera([0.0, 1.15, 3.1], [0.0, 0.8, 0.0], 0.66);
    let mut edits = vec![
        preset("fire", "Fire", [0.0; 3]),
        json!({"op": "add", "kind": "point-light", "name": "Firelight", "position": [0, 0.6, 0]}),
        json!({"op": "set-value", "light": 0, "property": "color", "value": [1, 0.38, 0.1]}),
    ];
    edits.extend((0..=36u8).map(|step| {
        let flicker = (f32::from(step % 36).powi(2) * 1.7).sin();
        json!({"op": "set-key", "clip": 0, "light": 0, "property": "intensity", "time": f32::from(step) * SECONDS / 36.0, "value": 11.0 + 2.5 * flicker})
    }));
    staged(stage, "Fire", SECONDS, edits)
}

pub(crate) fn explosion() -> GltfBuilder {
    let mut stage = floored(9.0, [0.085, 0.07, 0.055]);
    let concrete = stage.matt("Concrete", [0.22, 0.22, 0.21]);
    let mut edits = vec![preset("explosion", "Explosion", [0.0; 3])];
    for (name, at, degrees) in
        [("Left block", [-3.0, 0.4, 0.6], 70.0), ("Right block", [2.9, 0.4, -1.2], -60.0)]
    {
        stage.object(
            name,
            at,
            degrees,
            [(space([-1.0, 1.0], [-0.4, 0.4], [-0.2, 0.2]).solid(), concrete)],
        );
        edits.extend([
            json!({"op": "set-role", "node": name, "role": "collider"}),
            set(name, "solid", "box"),
            set(name, "extent", [2.0, 0.8, 0.4]),
        ]);
    }
    stage.camera([0.0, 2.4, 10.0], [0.0, 1.9, 0.0], 0.62);
    edits.extend([
        json!({"op": "add", "kind": "point-light", "name": "Flash", "position": [0, 1.2, 0]}),
        json!({"op": "set-value", "light": 0, "property": "color", "value": [1, 0.45, 0.14]}),
    ]);
    let flash = [(0.0, 0.0), (5.0, 0.0), (8.0, 160.0), (20.0, 50.0), (45.0, 0.0)];
    edits.extend(flash.map(|(frame, value)| json!({"op": "set-key", "clip": 0, "light": 0, "property": "intensity", "time": frame / 30.0, "value": value})));
    staged(stage, "Explosion", 5.0, edits)
}

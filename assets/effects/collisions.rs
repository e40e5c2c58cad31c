//! The lesson on finding collisions.

use std::f32::consts::TAU;

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::json;

use super::{
    bodies::{FLOOR, PAINTS, block},
    floored, key, made_of, preset, staged,
};
use crate::{
    editing::set,
    shapes::{ball, lathed},
};

/// Each is shown for two seconds.
const OVERLAYS: [&str; 5] = ["boxes", "grid", "hierarchy", "spheres", "oriented-boxes"];

/// A paddle stirs a tray of bodies. Beside it, two balls land by impulse and by penalty.
pub(crate) fn collisions() -> GltfBuilder {
    const SECONDS: f32 = 2.0 * OVERLAYS.len() as f32;
    const TRAY: Vec3 = Vec3::new(-0.9, 0.0, 0.0);
    let mut stage = floored(4.5, FLOOR.map(|it| 0.4 * it));
    let (paints, pewter) =
        (PAINTS.map(|it| stage.material("Paint", it, 0.5, |_| ())), stage.matt("Pewter", [0.2; 3]));
    let rim = lathed(24, &[(1.9, 0.0), (1.9, 0.22), (1.8, 0.22), (1.8, 0.0)]);
    stage.object("Rim", TRAY.into(), 0.0, [(rim, pewter)]);
    stage.object(
        "Paddle",
        (TRAY + Vec3::Y * 0.12).into(),
        0.0,
        [(block([2.2, 0.2, 0.08]), pewter)],
    );
    stage.camera([0.0, 3.2, 5.6], [0.0, 0.65, 0.0], 0.62);

    let mut edits = vec![preset("collision-lesson", "Lesson", [0.0; 3])];
    for place in 0..30u8 {
        let (name, turn) = (format!("Body {}", place + 1), 2.4 * f32::from(place));
        let out = 0.27 * (f32::from(place) + 0.5).sqrt();
        let at =
            TRAY + Vec3::new(out * turn.cos(), 0.6 + 0.35 * f32::from(place % 4), out * turn.sin());
        let shape = match place % 3 {
            0 => block([0.22; 3]),
            1 => ball(Vec3::ZERO, 0.13, 10),
            _ => block([0.45, 0.1, 0.1]),
        };
        stage.object(
            &name,
            at.into(),
            turn.to_degrees(),
            [(shape, paints[usize::from(place / 3) % 6])],
        );
        edits.extend([
            made_of(&name, "wood"),
            set(&name, "spin", [turn.cos(), 0.0, 2.0 * turn.sin()]),
        ]);
    }
    edits.push(set("Lesson", "translation", [1.2, 1.25, -0.9]));
    for (name, response, x, paint) in
        [("Hard ball", "impulse", 1.6, 4), ("Soft ball", "penalty", 2.5, 1)]
    {
        stage.object(name, [x, 1.0, 0.5], 0.0, [(ball(Vec3::ZERO, 0.25, 14), paints[paint])]);
        edits.extend([
            json!({"op": "reparent", "node": name, "parent": "Lesson"}),
            made_of(name, "rubber"),
            set(name, "contact", response),
            set(name, "stiffness", 200),
        ]);
    }
    for step in 0..=10u8 {
        let time = SECONDS * f32::from(step) / 10.0;
        edits.push(key("Paddle", "rotation", time, [0.0, TAU * f32::from(step) / 5.0, 0.0]));
    }
    edits.push(json!({"op": "set-tangents", "clip": 0, "tangent": "linear"}));
    for (turn, overlay) in OVERLAYS.into_iter().enumerate() {
        edits.extend(
            (0..=OVERLAYS.len())
                .map(|it| key("Lesson", overlay, 2.0 * it as f32, it % OVERLAYS.len() == turn)),
        );
    }
    staged(stage, "Lesson", SECONDS, edits)
}

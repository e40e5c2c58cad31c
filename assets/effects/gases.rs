//! Smoke and fire on a grid.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::json;

use super::{floored, key, preset, rod, staged};
use crate::{
    editing::set,
    shapes::{ball, joined, lathed},
};

/// Flames part round a spit, and a pot smokes under a ball that swings.
pub(crate) fn smoke() -> GltfBuilder {
    const SECONDS: f32 = 6.0;
    let mut stage = floored(3.2, [0.06, 0.055, 0.055]);
    let (iron, clay) = (stage.matt("Iron", [0.04; 3]), stage.matt("Clay", [0.4, 0.14, 0.07]));
    let glaze = stage.material("Glaze", [0.03, 0.2, 0.35], 0.25, |_| ());
    let bowl = [(0.2, 0.0), (0.07, 0.06), (0.07, 0.16), (0.3, 0.27), (0.33, 0.34), (0.0, 0.3)];
    stage.object("Brazier", [-0.95, 0.0, 0.0], 0.0, [(lathed(32, &bowl), iron)]);
    let pot = [(0.13, 0.0), (0.23, 0.13), (0.2, 0.26), (0.15, 0.3), (0.17, 0.34), (0.0, 0.3)];
    stage.object("Pot", [0.95, 0.0, 0.0], 0.0, [(lathed(32, &pot), clay)]);
    let chain = rod(Vec3::ZERO, Vec3::NEG_Y * 1.6, [0.008; 2]);
    let pendulum = joined([ball(Vec3::NEG_Y * 1.7, 0.2, 12), chain]);
    stage.object("Pendulum", [0.95, 2.85, 0.0], 0.0, [(pendulum, glaze)]);
    let spit = rod(Vec3::Z * -0.5, Vec3::Z * 0.5, [0.1; 2]);
    let legs = [(-0.5, -0.47), (0.5, -0.47), (-0.5, 0.47), (0.5, 0.47)]
        .map(|(x, z)| rod(Vec3::new(x, -0.95, z), Vec3::Z * z, [0.012; 2]));
    stage.object("Spit", [-0.95, 0.95, 0.0], 0.0, [(spit, clay), (joined(legs), iron)]);
    stage.camera([0.0, 1.45, 4.6], [0.0, 1.15, 0.0], 0.6);

    let mut edits = vec![
        preset("blaze", "Fire", [-0.95, 0.15, 0.0]),
        preset("plume", "Smoke", [0.95, 0.08, 0.0]),
        set("Smoke", "radius", 0.17),
        set("Smoke", "heat", 420.0),
        set("Smoke", "smoke", 1.5),
        set("Smoke", "color", [0.75, 0.78, 0.82]),
        json!({"op": "add", "kind": "point-light", "name": "Firelight", "position": [-0.95, 0.62, 0]}),
        json!({"op": "set-value", "light": 0, "property": "color", "value": [1, 0.4, 0.12]}),
        json!({"op": "set-value", "light": 0, "property": "intensity", "value": 2.5}),
    ];
    for name in ["Fire", "Smoke"] {
        edits.extend([set(name, "extent", [1.6, 2.6, 1.2]), set(name, "offset", [0.0, 1.2, 0.0])]);
    }
    edits.extend((0..=4u8).map(|swing| {
        let lean = if swing % 2 == 0 { -0.18 } else { 0.18 };
        key("Pendulum", "rotation", SECONDS * f32::from(swing) / 4.0, [0.0, 0.0, lean])
    }));
    staged(stage, "Smoke", SECONDS, edits)
}

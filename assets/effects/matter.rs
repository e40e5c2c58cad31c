//! Stones, leaves and molecules.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::json;

use super::{floored, key, preset, rod, staged};
use crate::{
    editing::set,
    shapes::{ball, joined, lathed},
};

pub(crate) fn gravel() -> GltfBuilder {
    let mut stage = floored(2.8, [0.07, 0.075, 0.08]);
    let paint = stage.material("Paint", [0.75, 0.42, 0.02], 0.5, |_| ());
    let hopper = lathed(32, &[(0.3, 0.0), (0.3, 0.25), (0.62, 0.75), (0.0, 0.75)]);
    stage.object("Hopper", [0.0, 1.35, 0.0], 0.0, [(hopper, paint)]);
    stage.camera([0.0, 1.7, 4.4], [0.0, 0.75, 0.0], 0.62);
    staged(stage, "Gravel", 8.0, vec![preset("gravel", "Gravel", [0.0; 3])])
}

/// They fall from the surface of the tree's crown.
pub(crate) fn leaves() -> GltfBuilder {
    let mut stage = floored(7.0, [0.06, 0.085, 0.025]);
    let (bark, foliage) =
        (stage.matt("Bark", [0.07, 0.042, 0.025]), stage.matt("Foliage", [0.62, 0.2, 0.02]));
    let clumps = [
        ([0.0, 4.3, 0.0], 1.15),
        ([-1.1, 3.6, 0.2], 0.85),
        ([1.1, 3.7, -0.1], 0.9),
        ([0.2, 3.5, 0.9], 0.7),
        ([-0.2, 3.6, -0.9], 0.8),
    ];
    let fork = Vec3::new(0.05, 2.0, 0.0);
    let boughs = clumps.map(|(at, _)| rod(fork - Vec3::Y * 0.1, at.into(), [0.12, 0.05]));
    let lumpy = |(at, radius): ([f32; 3], f32)| {
        ball(at.into(), radius, 10).each(|it| {
            it.position += it.normal * 0.07 * (it.position * 6.0).map(f32::sin).element_sum()
        })
    };
    stage.object(
        "Trunk",
        [-1.8, 0.0, 0.0],
        0.0,
        [(joined(boughs.into_iter().chain([rod(Vec3::ZERO, fork, [0.26, 0.16])])), bark)],
    );
    stage.object("Crown", [-1.8, 0.0, 0.0], 0.0, [(joined(clumps.map(lumpy)), foliage)]);
    stage.camera([0.4, 2.2, 9.6], [0.0, 2.4, 0.0], 0.66);
    let edits = vec![
        preset("leaves", "Leaves", [-1.8, 0.0, 0.0]),
        json!({"op": "set-links", "node": "Leaves", "source": "Crown"}),
        set("Leaves", "origin", "surface"),
        set("Leaves", "rate", 70),
        set("Leaves breeze", "strength", 1.2),
    ];
    staged(stage, "Leaves", 10.0, edits)
}

/// Its heat is keyed, so it melts, boils and freezes again.
pub(crate) fn molecules() -> GltfBuilder {
    let mut stage = floored(2.0, [0.07, 0.075, 0.08]);
    let steel = stage.matt("Steel", [0.5; 3]);
    let edge = |index: usize| {
        let [along, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[(index / 4 + turn) % 3] * 0.9);
        let middle = across * [1.0, -1.0][index % 2] + up * [1.0, -1.0][index / 2 % 2];
        rod(middle - along, middle + along, [0.008; 2])
    };
    stage.object("Frame", [0.0, 0.9, 0.0], 0.0, [(joined((0..12).map(edge)), steel)]);
    stage.camera([2.0, 2.0, 4.0], [0.0, 0.75, 0.0], 0.64);
    let mut edits = vec![preset("molecules", "Molecules", [0.0; 3])];
    let (cold, hot) = ([0.1, 0.45, 0.95, 1.0], [0.95, 0.2, 0.06, 1.0]);
    for (time, heat, color) in [
        (0.0, 0.02, cold),
        (1.5, 0.05, cold),
        (5.5, 0.55, hot),
        (8.5, 0.03, cold),
        (12.0, 0.01, cold),
    ] {
        edits.extend([
            key("Molecules", "heat", time, heat),
            key("Molecules", "color-in-middle", time, color),
        ]);
    }
    staged(stage, "Molecules", 12.0, edits)
}

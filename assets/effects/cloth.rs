//! A cape, a cloth and a banner.

use glam::{Quat, Vec2, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::{floored, key, made_of, preset, rod, staged};
use crate::{
    Figure,
    editing::{edited, set},
    set::Set,
    shapes::{ball, joined, lathed},
    surface::{Surface, ease, two_tone},
};

/// `hold` is given each vertex's texture coordinates.
pub(crate) fn pinned(node: &str, surface: &Surface, hold: impl Fn(Vec2) -> f32) -> Value {
    json!({"op": "set-pins", "node": node, "pins": Vec::from_iter(surface.vertices.iter().map(|it| hold(it.uv)))})
}

/// Seen from both sides, in other viewers too.
pub(crate) fn fabric(
    gltf: &mut GltfBuilder,
    name: &str,
    tones: [[u8; 3]; 2],
    second: fn(Vec2) -> bool,
) -> Value {
    let mut material = two_tone(gltf, name, 0.8, tones, second);
    material["doubleSided"] = true.into();
    material
}

/// Red, with a gold collar and hem.
pub(crate) fn velvet(gltf: &mut GltfBuilder) -> Value {
    let is_trim = |at: Vec2| (0.03..0.07).contains(&at.y) || at.y > 0.97;
    fabric(gltf, "Cape", [[170, 22, 34], [235, 185, 70]], is_trim)
}

/// It is skinned to the chest, and its pins follow that: hard at the collar, and soft on the shoulders.
pub(crate) fn cape() -> GltfBuilder {
    let cape = Surface::patch([26, 32], |at| {
        let down = 1.0 - at.y;
        let (spread, fall) = ((down / 0.2).min(1.0), (down - 0.2).max(0.0) / 0.8);
        let (out, drop) = (spread * std::f32::consts::FRAC_PI_2).sin_cos();
        let angle = (0.5 - at.x) * (3.3 - 0.9 * spread - 0.2 * fall);
        let radii = Vec2::new(0.11, 0.08)
            + Vec2::new(0.185, 0.12) * out
            + Vec2::new(0.2, 0.26) * fall.powf(0.7);
        Vec3::new(radii.x * angle.sin(), 1.42 + 0.1 * drop - 0.85 * fall, -radii.y * angle.cos())
    });
    let pins =
        pinned("Cape", &cape, |at| if at.y > 0.95 { 1.0 } else { 0.6 * ease(0.82, 0.95, at.y) });
    let mut stage = Set::new();
    let velvet = velvet(&mut stage.gltf);
    let (roots, track) = Figure::ADULT.jog(&mut stage.gltf, ("Cape", cape, velvet));
    stage.include(roots);
    let is_dark = |at: Vec2| (at * 32.0).floor().element_sum() % 2.0 == 0.0;
    let tiles = two_tone(&mut stage.gltf, "Floor", 1.0, [[92, 104, 112], [80, 91, 99]], is_dark);
    let floor = Surface::patch([1, 1], |at| Vec3::new(at.x - 0.5, 0.0, 0.5 - at.y) * 32.0);
    let tiles = stage.gltf.add_material(tiles);
    stage.object("Floor", [1.7, 0.0, 2.7], 0.0, [(floor, tiles)]);
    let eye = Vec3::new(-3.1, 1.5, -1.3);
    stage.camera(eye.into(), [0.0, 0.95, -0.25], 0.62);

    let mut edits = vec![
        made_of("Cape", "cotton"),
        pins,
        set("Cape", "meets", "characters"),
        set("Cape", "weight", 0.2),
        set("Cape", "substeps", 20),
    ];
    let keys = (0u16..).zip(track).step_by(2);
    edits.extend(keys.map(|(frame, at)| {
        key("Camera", "translation", f32::from(frame) / 30.0, (eye + at).to_array())
    }));
    edited(&stage.finish("Cape"), edits)
}

pub(crate) fn drape() -> GltfBuilder {
    let mut stage = floored(5.0, [0.07, 0.075, 0.08]);
    let stone = stage.material("Stone", [0.55, 0.5, 0.42], 0.4, |_| ());
    let stand =
        lathed(24, &[(0.0, 0.0), (0.3, 0.0), (0.3, 0.05), (0.08, 0.12), (0.08, 0.66), (0.0, 0.66)]);
    stage.object("Stand", [0.0; 3], 0.0, [(stand, stone)]);
    stage.object("Ball", [0.0, 1.0, 0.0], 0.0, [(ball(Vec3::ZERO, 0.38, 20), stone)]);
    let is_check = |at: Vec2| (at * 16.0).floor().element_sum() % 2.0 == 0.0;
    let check = fabric(&mut stage.gltf, "Check", [[240, 236, 225], [25, 95, 160]], is_check);
    let check = stage.gltf.add_material(check);
    let cloth = Surface::patch([48, 48], |at| Vec3::new(at.x - 0.5, 0.0, 0.5 - at.y) * 1.6);
    stage.object("Cloth", [0.0, 1.6, 0.0], 20.0, [(cloth, check)]);
    stage.camera([0.5, 1.8, 3.7], [0.3, 0.85, 0.0], 0.62);
    let mut edits =
        vec![made_of("Cloth", "cotton"), preset("wind", "Gust", [0.0; 3]), set("Gust", "grip", 0)];
    let gust = [(0.0, 0.0), (3.0, 0.0), (4.0, 6.0), (4.4, 6.0), (5.0, 0.0), (7.0, 0.0)];
    edits.extend(gust.map(|(time, speed)| key("Gust", "strength", time, speed)));
    staged(stage, "Drape", 7.0, edits)
}

pub(crate) fn tear() -> GltfBuilder {
    let mut stage = floored(5.0, [0.07, 0.075, 0.08]);
    let (wood, iron) = (
        stage.matt("Wood", [0.2, 0.1, 0.04]),
        stage.material("Iron", [0.05, 0.055, 0.06], 0.35, |_| ()),
    );
    let corners = [[-1.03, 0.0], [-1.03, 1.93], [1.03, 1.93], [1.03, 0.0]]
        .map(|it| Vec2::from(it).extend(0.0));
    let bars =
        corners.windows(2).flat_map(|it| [rod(it[0], it[1], [0.035; 2]), ball(it[1], 0.05, 6)]);
    stage.object("Frame", [0.0; 3], 0.0, [(joined(bars), wood)]);
    let is_ring = |at: Vec2| {
        let ring = ((at - 0.5) * Vec2::new(2.0, 1.5)).length() / 0.13;
        ring < 5.0 && ring % 2.0 < 1.0
    };
    let target = fabric(&mut stage.gltf, "Target", [[240, 232, 210], [205, 50, 35]], is_ring);
    let target = stage.gltf.add_material(target);
    // An uneven mesh gives a ragged tear.
    let mut banner = Surface::patch([48, 36], |at| ((at - 0.5) * Vec2::new(2.0, 1.5)).extend(0.0));
    for (vertex, index) in banner.vertices.iter_mut().zip(0u16..) {
        let inner = Vec2::select(
            vertex.uv.cmpgt(Vec2::ZERO) & vertex.uv.cmplt(Vec2::ONE),
            Vec2::splat(0.009),
            Vec2::ZERO,
        );
        let shift =
            inner * Vec2::from([0.0, 0.5].map(|it| (f64::from(index) + it).powi(2).sin() as f32));
        vertex.position += shift.extend(0.0);
        vertex.uv += shift / Vec2::new(2.0, 1.5);
    }
    let pins = pinned("Banner", &banner, |at| (at.y == 1.0 || at.x == 0.0 || at.x == 1.0).into());
    stage.object("Banner", [0.0, 1.15, 0.0], 0.0, [(banner, target)]);
    stage.object("Ball", [0.0; 3], 0.0, [(ball(Vec3::ZERO, 0.3, 14), iron)]);
    stage.camera([2.3, 1.5, 3.5], [0.0, 1.05, 0.3], 0.6);
    let mut edits = vec![
        made_of("Banner", "cotton"),
        pins,
        set("Banner", "meets", "colliders"),
        set("Banner", "stretch", 150),
        set("Banner", "shear", 60),
        set("Banner", "tear", 0.25),
        json!({"op": "set-role", "node": "Ball", "role": "collider"}),
        set("Ball", "solid", "sphere"),
        set("Ball", "radius", 0.3),
    ];
    let swung = |time: f32| {
        let angle = 0.4 * (std::f32::consts::TAU * time / 4.0).cos();
        Vec3::Y * 5.1 - Quat::from_rotation_x(angle) * Vec3::Y * 4.0
    };
    let times = (0..=16u8).map(|it| f32::from(it) / 4.0);
    edits.extend(times.map(|time| key("Ball", "translation", time, swung(time).to_array())));
    staged(stage, "Tear", 4.0, edits)
}

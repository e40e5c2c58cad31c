//! Hair and soft solids.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::{floored, key, made_of, rod, staged};
use crate::{
    editing::{edited, paint, set},
    set::Set,
    shapes::{ball, joined, lathed, space},
    surface::Surface,
};

/// Makes a node a ball to collide with.
fn round(node: &str, radius: f32) -> [Value; 3] {
    let collider = json!({"op": "set-role", "node": node, "role": "collider"});
    [collider, set(node, "solid", "sphere"), set(node, "radius", radius)]
}

/// Pip jumps in a wig, with spring bones for a tail and gills.
pub(crate) fn hair() -> GltfBuilder {
    let mut stage = Set::new();
    stage.gltf = crate::demo::build();
    let roots = stage.gltf.json["scenes"][0]["nodes"].take();
    stage.gltf.json["scenes"] = json!([]);
    stage.include(serde_json::from_value::<Vec<usize>>(roots).expect("they are nodes"));
    let slate = stage.matt("Floor", [0.07, 0.075, 0.08]);
    let floor = lathed(64, &[(1.3, -0.05), (1.3, 0.0), (0.0, 0.0)]);
    stage.object("Floor", [0.0; 3], 0.0, [(floor, slate)]);
    stage.camera([1.9, 1.15, 1.9], [0.0, 0.72, 0.0], 0.56);
    let mut edits = Vec::from_iter(
        ["Wave", "Walk", "Idle"].map(|clip| json!({"op": "delete-clip", "clip": clip})),
    );
    edits.extend([
        json!({"op": "rename-clip", "clip": 0, "name": "Hair"}),
        json!({"op": "grow-hair", "node": "Head", "length": 0.45, "guides": 160}),
        paint("Body hair", [0.55, 0.14, 0.02]),
        set("Body hair", "hairs", 40),
        set("Body hair", "hold", 2),
        made_of("Tail 1", "tail"),
    ]);
    for side in ["L", "R"] {
        edits.extend((1..=3).map(|gill| made_of(&format!("Gill {gill}.{side}"), "ear")));
    }
    edited(&stage.finish("Hair"), edits)
}

/// A fluted pudding with two tiers, standing on the origin.
fn pudding(radius: f32, height: f32) -> Surface {
    const RADII: [f32; 13] =
        [0.0, 0.8, 0.97, 1.0, 0.94, 0.86, 0.76, 0.68, 0.63, 0.56, 0.45, 0.25, 0.0];
    const HEIGHTS: [f32; 13] =
        [0.0, 0.0, 0.0, 0.05, 0.3, 0.5, 0.56, 0.6, 0.8, 0.95, 1.0, 0.98, 0.96];
    let mut surface = Surface::patch([72, 12], |uv| {
        let (place, angle) = (uv.y * 12.0, TAU * uv.x.fract());
        let [from, to] = [0, 1]
            .map(|it| (place as usize + it).min(12))
            .map(|it| glam::vec2(RADII[it], HEIGHTS[it]));
        let flat = from.lerp(to, place.fract());
        let out = radius * flat.x * (0.93 + 0.07 * (6.0 * angle).cos().abs());
        Vec3::new(out * angle.sin(), height * flat.y, out * angle.cos())
    });
    let at = Vec::from_iter(surface.vertices.iter().map(|it| it.position));
    surface.triangles.retain(|corners| {
        let [a, b, c] = corners.map(|it| at[it as usize]);
        a != b && b != c && c != a
    });
    surface
}

fn cube(half: Vec3) -> Surface {
    space([-half.x, half.x], [-half.y, half.y], [-half.z, half.z]).solid()
}

/// One wobbles, one tumbles, and one breaks over a dome.
pub(crate) fn jelly() -> GltfBuilder {
    let mut stage = floored(1.1, [0.07, 0.075, 0.08]);
    let mut glossy = |name, color| stage.material(name, color, 0.18, |_| ());
    let [cherry, lime, orange, china] = [
        glossy("Cherry", [0.62, 0.012, 0.04]),
        glossy("Lime", [0.2, 0.6, 0.03]),
        glossy("Orange", [0.9, 0.33, 0.01]),
        glossy("China", [0.8, 0.8, 0.78]),
    ];
    let dome = ball(Vec3::ZERO, 0.11, 16).each(|it| it.position.y = it.position.y.max(0.0));
    stage.object("Pudding", [0.0, 0.2, 0.0], 0.0, [(pudding(0.19, 0.26), cherry)]);
    stage.object("Cube", [-0.48, 0.4, 0.0], 0.0, [(cube(Vec3::splat(0.085)), lime)]);
    stage.object("Bar", [0.55, 0.6, -0.12], 62.0, [(cube(Vec3::new(0.19, 0.045, 0.07)), orange)]);
    stage.object("Dome", [0.55, 0.0, -0.12], 0.0, [(dome, china)]);
    stage.camera([0.1, 0.7, 1.7], [0.07, 0.19, 0.0], 0.52);
    let tilt = Quat::from_rotation_z(0.5) * Quat::from_rotation_x(0.4);
    let mut edits =
        vec![made_of("Pudding", "jelly"), made_of("Cube", "jelly"), made_of("Bar", "tofu")];
    edits.extend(["Pudding", "Cube", "Bar"].map(|it| set(it, "meets", "colliders")));
    edits.extend(round("Dome", 0.11));
    edits.extend([
        set("Cube", "rotation", tilt.to_array()),
        set("Cube", "cells", 6),
        set("Pudding", "rotation", Quat::from_rotation_z(-0.15).to_array()),
        set("Pudding", "modulus", 1.2e4),
        set("Bar", "cells", 14),
        set("Bar", "pieces", 7),
    ]);
    staged(stage, "Jelly", 5.0, edits)
}

/// A ball dents a slab three times, and a lump that is dropped stays flat.
pub(crate) fn clay() -> GltfBuilder {
    let mut stage = floored(1.0, [0.07, 0.075, 0.08]);
    let terracotta = stage.material("Terracotta", [0.42, 0.1, 0.035], 0.4, |_| ());
    let blue = stage.material("Blue clay", [0.06, 0.22, 0.42], 0.4, |_| ());
    let wood = stage.material("Wood", [0.7, 0.5, 0.28], 0.45, |_| ());
    stage.object(
        "Slab",
        [-0.15, 0.062, 0.0],
        0.0,
        [(cube(Vec3::new(0.3, 0.06, 0.15)), terracotta)],
    );
    stage.object("Lump", [0.42, 0.8, 0.05], 0.0, [(ball(Vec3::ZERO, 0.11, 16), blue)]);
    let pestle =
        joined([ball(Vec3::ZERO, 0.07, 16), rod(Vec3::ZERO, Vec3::Y * 0.3, [0.02, 0.028])]);
    stage.object("Pestle", [-0.33, 0.26, 0.09], 0.0, [(pestle, wood)]);
    stage.camera([0.2, 0.55, 1.15], [0.04, 0.12, 0.0], 0.56);
    let mut edits = vec![
        made_of("Slab", "clay"),
        made_of("Lump", "clay"),
        set("Slab", "cells", 22),
        set("Slab", "modulus", 2.5e5),
        set("Lump", "modulus", 1.5e5),
    ];
    edits.extend(["Slab", "Lump"].map(|it| set(it, "meets", "colliders")));
    edits.extend(round("Pestle", 0.07));
    for (start, x) in [(0.0, -0.33), (1.0, -0.15), (2.0, 0.03)] {
        let stroke = [(0.0, 0.26), (0.35, 0.12), (0.7, 0.26)];
        edits.extend(
            stroke.map(|(time, y)| key("Pestle", "translation", start + time, [x, y, 0.09])),
        );
    }
    edits.push(key("Pestle", "translation", 4.0, [-0.33, 0.26, 0.09]));
    staged(stage, "Clay", 4.0, edits)
}

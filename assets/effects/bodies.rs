//! Rigid bodies: dominoes, a lamp, a ragdoll and things that break.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::{floored, key, made_of, preset, rod, staged};
use crate::{
    Figure,
    editing::{edited, set},
    set::Set,
    shapes::{ball, joined, lathed, space},
    surface::Surface,
};

pub(super) const FLOOR: [f64; 3] = [0.13, 0.14, 0.16];
pub(super) const PAINTS: [[f64; 3]; 6] = [
    [0.8, 0.08, 0.05],
    [0.9, 0.35, 0.03],
    [0.85, 0.65, 0.05],
    [0.1, 0.5, 0.15],
    [0.04, 0.3, 0.7],
    [0.35, 0.12, 0.6],
];

/// About its middle.
pub(super) fn block(sides: [f32; 3]) -> Surface {
    let [x, y, z] = sides.map(|side| [-side / 2.0, side / 2.0]);
    space(x, y, z).solid()
}

/// A joint below a body, at a place in that body's axes.
fn joint(
    kind: &str,
    name: &str,
    (body, anchor): (&str, Option<&str>),
    at: Vec3,
    axis: Vec3,
) -> Vec<Value> {
    vec![
        json!({"op": "add-preset", "preset": format!("{kind}-joint"), "name": name, "parent": body, "position": at.to_array()}),
        set(name, "rotation", Quat::from_rotation_arc(Vec3::X, axis).to_array()),
        json!({"op": "set-links", "node": name, "anchor": anchor}),
    ]
}

/// A pyramid of wooden cubes, in rows along X.
fn pyramid(stage: &mut Set, foot: Vec3, side: f32, rows: u8) -> Vec<Value> {
    let (paints, mut edits) =
        (PAINTS.map(|color| stage.material("Paint", color, 0.5, |_| ())), Vec::new());
    for (row, place) in (0..rows).flat_map(|row| (0..rows - row).map(move |place| (row, place))) {
        let across = 1.12 * (f32::from(place) - f32::from(rows - row - 1) / 2.0);
        let (name, at) = (
            format!("Block {}", edits.len() / 2 + 1),
            Vec3::new(across, f32::from(row) + 0.5, 0.0),
        );
        stage.object(
            &name,
            (foot + side * at).into(),
            0.0,
            [(block([side; 3]), paints[edits.len() / 2 % 6])],
        );
        edits.extend([made_of(&name, "wood"), set(&name, "density", 20)]);
    }
    edits
}

/// A marble sets off a spiral of them.
pub(crate) fn dominoes() -> GltfBuilder {
    const COUNT: usize = 66;
    let mut stage = floored(2.6, FLOOR);
    let paints = PAINTS.map(|color| stage.material("Paint", color, 0.35, |_| ()));
    let (mut edits, mut angle) = (Vec::new(), -0.5f32);
    for place in 0..COUNT {
        let (name, radius) = (format!("Domino {}", place + 1), 1.5 - 0.48 * (angle + 0.5) / TAU);
        let at = [radius * angle.sin(), 0.15, radius * angle.cos()];
        stage.object(
            &name,
            at,
            angle.to_degrees(),
            [(block([0.045, 0.3, 0.15]), paints[6 * place / COUNT])],
        );
        edits.extend([
            made_of(&name, "wood"),
            set(&name, "friction", 0.25),
            set(&name, "bounce", 0),
        ]);
        angle += 0.19 / radius;
    }
    let steel = stage.material("Steel", [0.9; 3], 0.2, |it| {
        it["pbrMetallicRoughness"]["metallicFactor"] = 1.into()
    });
    stage.object("Marble", [-1.62, 0.85, 0.82], 0.0, [(ball(Vec3::ZERO, 0.07, 16), steel)]);
    stage.camera([0.0, 2.2, 3.5], [0.0, -0.15, 0.2], 0.6);
    edits.extend([
        made_of("Marble", "cork"),
        set("Marble", "velocity", [2.0, 0.75, 1.09]),
        set("Marble", "spin-damping", 4),
        // Dominoes grip the floor, and slip on each other.
        set("Ground", "friction", 3),
    ]);
    staged(stage, "Dominoes", 9.0, edits)
}

/// A coil that is skinned to two joints. It is bound pressed flat, with both at its first end, so
/// that it stays straight when they part.
fn coil(stage: &mut Set, name: &str, ends: [(&str, Vec3); 2], material: usize) -> [Value; 2] {
    let [from, to] = ends.map(|(_, at)| at);
    let (x, y) = (to - from).normalize().any_orthonormal_pair();
    let point = |along: f32| {
        let (sine, cosine) = (14.0 * TAU * along).sin_cos();
        from.lerp(to, along)
            + (x * cosine + y * sine) * 0.026 * (12.0 * along.min(1.0 - along)).min(1.0)
    };
    let wire = Surface::patch([6, 140], |uv| {
        let ahead = (point(uv.y + 1e-3) - point(uv.y)).normalize();
        let out = ahead.cross(to - from).normalize();
        point(uv.y) + 0.005 * (Quat::from_axis_angle(ahead, TAU * uv.x) * out)
    });
    let weights = Vec::from_iter(wire.vertices.iter().map(|it| [(0, 1.0 - it.uv.y), (1, it.uv.y)]));
    let wire = wire.each(|it| it.position -= (to - from) * it.uv.y);
    stage.object(name, [0.0; 3], 0.0, [(wire, material)]);
    let joints = ends.map(|(joint, _)| joint);
    [
        json!({"op": "bind", "nodes": [name], "joints": joints}),
        json!({"op": "set-weights", "node": name, "joints": joints, "weights": weights}),
    ]
}

/// Only its motors' targets are keyed. Springs bear some of its weight, as a real one's do.
pub(crate) fn lamp() -> GltfBuilder {
    let [shoulder, elbow, wrist] =
        [[0.0, 0.16, 0.0], [-0.3, 0.82, 0.0], [0.3, 1.27, 0.0]].map(Vec3::from);
    let mut stage = floored(3.2, [0.3, 0.17, 0.08]);
    let enamel = stage.material("Enamel", [0.03, 0.33, 0.42], 0.3, |_| ());
    let steel = stage.material("Steel", [0.8; 3], 0.3, |it| {
        it["pbrMetallicRoughness"]["metallicFactor"] = 1.into()
    });
    let glow = stage
        .material("Bulb", [1.0, 0.9, 0.7], 0.3, |it| it["emissiveFactor"] = json!([1, 0.85, 0.55]));
    let pin = || rod(Vec3::Z * -0.07, Vec3::Z * 0.07, [0.035; 2]);
    let (foot_lug, elbow_lug) = (Vec3::new(-0.25, 0.06, 0.0), (elbow - wrist).normalize() * 0.2);
    let base = lathed(
        40,
        &[(0.0, 0.005), (0.3, 0.005), (0.3, 0.05), (0.08, 0.1), (0.05, 0.16), (0.0, 0.16)],
    );
    stage.object("Base", [0.0; 3], 0.0, [(base, enamel)]);
    for (name, at, from, to) in
        [("Lower arm", shoulder, Vec3::ZERO, elbow), ("Upper arm", elbow, elbow_lug, wrist)]
    {
        let bars = [-0.04, 0.04]
            .map(|side| rod(from + Vec3::Z * side, to - at + Vec3::Z * side, [0.016; 2]));
        stage.object(name, at.into(), 0.0, [(joined(bars), enamel), (pin(), steel)]);
    }
    let aim = Quat::from_rotation_arc(Vec3::Y, Vec3::new(0.8, -0.6, 0.0));
    let aimed = |surface: Surface| {
        surface.each(|it| (it.position, it.normal) = (aim * it.position, aim * it.normal))
    };
    let outline = [
        (0.0, -0.07),
        (0.07, -0.06),
        (0.08, 0.08),
        (0.16, 0.18),
        (0.21, 0.33),
        (0.2, 0.33),
        (0.15, 0.185),
        (0.0, 0.1),
    ];
    let shade = [
        (aimed(lathed(40, &outline)), enamel),
        (aimed(ball(Vec3::Y * 0.25, 0.085, 12)), glow),
        (pin(), steel),
    ];
    stage.object("Shade", wrist.into(), 0.0, shade);
    let red = stage.material("Rubber", PAINTS[0], 0.5, |_| ());
    stage.object("Ball", [1.15, 1.1, -0.05], 0.0, [(ball(Vec3::ZERO, 0.2, 20), red)]);
    stage.camera([1.5, 1.7, 3.9], [0.55, 0.5, -0.3], 0.56);

    let mut edits = vec![json!({"op": "add", "kind": "empty", "name": "Lamp"})];
    for (part, mass) in [("Base", 4.0), ("Lower arm", 1.0), ("Upper arm", 1.0), ("Shade", 1.0)] {
        edits.extend([
            json!({"op": "reparent", "node": part, "parent": "Lamp"}),
            made_of(part, "steel"),
            set(part, "mass", mass),
        ]);
    }
    edits.extend([
        made_of("Ball", "rubber"),
        set("Ball", "mass", 0.5),
        set("Ball", "bounce", 0.6),
        set("Ball", "spin-damping", 1.2),
    ]);
    edits.extend(pyramid(&mut stage, Vec3::new(0.85, 0.0, -1.3), 0.2, 3));
    let hinges = [
        ("Swivel", ("Base", None), Vec3::Y, 40),
        ("Shoulder", ("Lower arm", Some("Base")), Vec3::Z, 60),
        ("Elbow", ("Upper arm", Some("Lower arm")), Vec3::Z, 40),
        ("Wrist", ("Shade", Some("Upper arm")), Vec3::Z, 10),
    ];
    // A time, and the angle of each hinge.
    let poses = [
        (0.0, [0.0, 0.0, 0.0, 0.0]),
        (0.5, [0.0, 0.25, -0.1, -0.3]),
        (1.1, [0.0, 0.1, 0.0, 0.1]),
        (1.7, [-1.0, 0.1, 0.2, 0.4]),
        (2.5, [-0.9, -0.9, -0.1, 0.8]),
        (2.9, [-1.0, -0.9, -0.1, 0.8]),
        (3.5, [0.35, -0.9, -0.1, 0.8]),
        (4.2, [0.8, 0.2, 0.3, -0.2]),
        (5.2, [0.8, 0.1, 0.2, 0.0]),
        (6.0, [-0.9, 0.0, 0.1, 0.3]),
        (7.0, [0.0, 0.0, 0.0, 0.0]),
    ];
    for (place, (name, bodies, axis, effort)) in hinges.into_iter().enumerate() {
        edits.extend(joint("hinge", name, bodies, Vec3::ZERO, axis));
        edits.extend([set(name, "motor", "target"), set(name, "effort", effort)]);
        edits.extend([
            set(name, "limited", true),
            set(name, "least-angle", -1.2),
            set(name, "most-angle", 1.2),
        ]);
        edits.extend(poses.map(|(time, angles)| key(name, "angle", time, angles[place])));
    }
    let [low, high] = [0.5, 0.45].map(|share| shoulder.lerp(elbow, share));
    for (name, (body, from, origin), (other, to, its)) in [
        ("Lower spring", ("Lower arm", low, shoulder), ("Base", foot_lug, Vec3::ZERO)),
        ("Upper spring", ("Upper arm", elbow + elbow_lug, elbow), ("Lower arm", high, shoulder)),
    ] {
        let lug = format!("{name} lug");
        edits.push(json!({"op": "add", "kind": "empty", "name": lug, "parent": other, "position": (from - its).to_array()}));
        edits.extend(joint("spring", name, (body, Some(&lug)), from - origin, Vec3::X));
        edits.extend([
            set(name, "collides", false),
            set(name, "stiffness", 300),
            set(name, "damping", 2),
            set(name, "length", 0.7),
        ]);
        edits.extend(coil(&mut stage, &format!("{name} coil"), [(name, from), (&lug, to)], steel));
        edits.push(set(&lug, "translation", (to - its).to_array()));
    }
    staged(stage, "Lamp", 7.0, edits)
}

/// The lay figure jogs off the top of a flight of stairs.
pub(crate) fn ragdoll() -> GltfBuilder {
    const STEPS: u8 = 7;
    const RISE: f32 = 0.19;
    let mut stage = Set::new();
    stage.gltf = Figure::ADULT.build();
    let roots: Vec<usize> =
        serde_json::from_value(stage.gltf.json["scenes"][0]["nodes"].take()).unwrap_or_default();
    stage.gltf.json["scenes"] = json!([]);
    stage.include(roots);
    let (floor, stone) = (stage.matt("Floor", FLOOR), stage.matt("Stone", [0.2, 0.33, 0.42]));
    stage.object(
        "Floor",
        [0.0; 3],
        0.0,
        [(lathed(64, &[(5.5, -0.05), (5.5, 0.0), (0.0, 0.0)]), floor)],
    );
    let step = |step: u8| {
        let (top, front) = (RISE * f32::from(STEPS - step), -1.0 + 0.27 * f32::from(step));
        space([-1.1, 1.1], [0.0, top], [if step == 0 { -4.2 } else { front - 0.27 }, front]).solid()
    };
    stage.object("Stairs", [0.0; 3], 0.0, [(joined((0..STEPS).map(step)), stone)]);
    stage.camera([6.6, 2.9, 2.4], [0.0, 1.3, -0.3], 0.56);
    let mut edits = vec![
        json!({"op": "delete-clip", "clip": 0}),
        json!({"op": "delete-clip", "clip": 0}),
        json!({"op": "add", "kind": "empty", "name": "Runner"}),
        json!({"op": "reparent", "node": "Hips", "parent": "Runner"}),
        set("Runner", "translation", [0.0, RISE * f32::from(STEPS), -3.8]),
        json!({"op": "make-ragdoll", "node": "Hips", "start": 1.1}),
    ];
    edits.extend(pyramid(&mut stage, Vec3::new(-0.55, 0.0, 1.25), 0.26, 4));
    edited(&stage.finish("Ragdoll"), edits)
}

/// A wrecking ball goes through a slab, and a vase drops on the floor.
pub(crate) fn shatter() -> GltfBuilder {
    const ARM: f32 = 1.7;
    let mut stage = floored(4.5, FLOOR);
    let clay = stage.material("Terracotta", [0.7, 0.22, 0.08], 0.7, |_| ());
    let glaze = stage.material("Glaze", [0.08, 0.42, 0.6], 0.2, |_| ());
    let iron = stage.material("Iron", [0.4; 3], 0.35, |it| {
        it["pbrMetallicRoughness"]["metallicFactor"] = 1.into()
    });
    stage.object("Slab", [0.0, 0.75, 0.0], 0.0, [(block([0.09, 1.5, 1.5]), clay)]);
    let outline = [
        (0.0, 0.0),
        (0.13, 0.0),
        (0.24, 0.2),
        (0.25, 0.36),
        (0.11, 0.58),
        (0.15, 0.7),
        (0.12, 0.7),
        (0.08, 0.58),
        (0.22, 0.35),
        (0.21, 0.21),
        (0.11, 0.04),
        (0.0, 0.04),
    ];
    stage.object("Vase", [-1.2, 3.2, 1.4], 0.0, [(lathed(24, &outline), glaze)]);
    let (pivot, raised) = (Vec3::new(-0.35, 2.5, 0.0), Quat::from_rotation_z(0.15 - FRAC_PI_2));
    let bob = pivot + raised * Vec3::NEG_Y * ARM;
    stage.object(
        "Ball",
        bob.into(),
        0.0,
        [(ball(Vec3::ZERO, 0.25, 20), iron), (rod(Vec3::ZERO, pivot - bob, [0.012; 2]), iron)],
    );
    let frame = [-1.1, 1.1].map(|z| rod(pivot.with_y(0.0).with_z(z), pivot.with_z(z), [0.03; 2]));
    let beam = rod(pivot.with_z(-1.15), pivot.with_z(1.15), [0.03; 2]);
    stage.object("Gantry", [0.0; 3], 0.0, [(joined(frame.into_iter().chain([beam])), iron)]);
    stage.camera([3.3, 2.1, 5.2], [0.0, 1.1, 0.0], 0.56);
    let mut edits = vec![
        preset("plane-collider", "Ground", [0.0; 3]),
        made_of("Ball", "steel"),
        set("Ball", "shape", "sphere"),
        set("Ball", "radius", 0.25),
        set("Ball", "damping", 0.3),
        json!({"op": "shatter", "node": "Slab", "pieces": 60}),
        set("Slab", "density", 1500),
        set("Slab", "strength", 1.5),
        made_of("Vase", "glass"),
        json!({"op": "shatter", "node": "Vase", "pieces": 36}),
        set("Vase", "start", 1.0),
        set("Vase", "spin", [0.6, 0.0, 1.0]),
    ];
    edits.extend(joint("hinge", "Pivot", ("Ball", None), pivot - bob, Vec3::Z));
    staged(stage, "Shatter", 5.0, edits)
}

//! Examples of free-form deformation. Their lattices are made by the same edits that a person makes.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use inbetween_core::{Basis, Document, Lattice};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::{
    editing::{applied, edited, saved, set},
    rig::Rig,
    set::Set,
    shapes::{ball, joined, lathed},
    surface::{Surface, ease, plain, two_tone},
};

fn lattice_of<'a>(document: &'a Document, name: &str) -> &'a Lattice {
    let node = document.nodes.iter().position(|node| node.name == name);
    &document.deformers(node.expect("the scene has the node"))[0]
}

/// A vase one metre tall, with an inside.
fn vase() -> Surface {
    let outside =
        |y: f32| 0.13 + 0.19 * (-((y - 0.36) / 0.27).powi(2)).exp() + 0.1 * ease(0.75, 1.15, y);
    let turned = |u: f32, radius: f32, y: f32| {
        Vec3::new(radius * (TAU * u).sin(), y, radius * (TAU * u).cos())
    };
    let (wall, top) = (0.012, 0.988);
    let lip = |uv: Vec2| {
        let (sin, cos) = (PI * uv.y).sin_cos();
        turned(uv.x, outside(top) - wall + wall * cos, top + wall * sin)
    };
    let plain = |surface: Surface| surface.each(|vertex| vertex.uv.y = 0.99);
    joined([
        Surface::patch([48, 64], |uv| turned(uv.x, outside(top * uv.y), top * uv.y)),
        plain(Surface::patch([48, 6], lip)),
        plain(Surface::patch([48, 32], |uv| {
            let y = top - (top - 0.02) * uv.y;
            turned(uv.x, (outside(y) - 2.0 * wall) * (1.0 - ease(0.97, 1.0, uv.y)), y)
        })),
        plain(Surface::patch([48, 4], |uv| turned(uv.x, outside(0.0) * uv.y, 0.0))),
    ])
}

/// Five vases, one in each kind of lattice, dance the same steps on their points' keys.
pub(crate) fn lattice() -> GltfBuilder {
    const BEAT: f32 = 0.5;
    let glazes = [[214, 84, 66], [232, 164, 52], [62, 158, 128], [58, 116, 196], [140, 92, 190]];
    let (mut scene, mut edits) = (Set::new(), Vec::new());
    let stone = scene.material("Plinth", [0.16, 0.16, 0.18], 0.7, |_| {});
    let striped = |uv: Vec2| {
        let chevron = 9.0 * uv.y + ((8.0 * uv.x).fract() - 0.5).abs();
        (0.07..0.9).contains(&uv.y) && chevron.fract() < 0.3
    };
    for (index, (kind, glaze)) in Basis::ALL.into_iter().zip(glazes).enumerate() {
        let (name, x) = (kind.label(), 1.05 * (index as f32 - 2.0));
        let material = two_tone(&mut scene.gltf, name, 0.22, [glaze, [244, 238, 224]], striped);
        let material = scene.gltf.add_material(material);
        let plinth = lathed(48, &[(0.0, 0.0), (0.42, 0.0), (0.42, 0.06), (0.0, 0.06)]);
        scene.object(name, [x, 0.06, 0.0], 0.0, [(vase(), material)]);
        scene.object(&format!("Plinth {}", index + 1), [x, 0.0, 0.0], 0.0, [(plinth, stone)]);
        let resolution = match kind {
            Basis::Cylinder => [6, 4, 2],
            Basis::Cage => [3, 4, 3],
            _ => [2, 4, 2],
        };
        edits.push(
            json!({"op": "add-deformer", "node": name, "kind": kind, "resolution": resolution}),
        );
    }
    edits.push(json!({"op": "new-clip", "name": "Dance", "rate": 24}));
    let start = scene.finish("Lattices");
    let fitted = applied(&start, edits.clone());

    // Each step is a height, a width for each level, a sway and a twist.
    let rest = (1.0, [1.0; 4], 0.0, 0.0);
    let steps: [(f32, [f32; 4], f32, f32); 11] = [
        rest,
        (0.62, [1.0, 1.45, 1.3, 1.15], 0.0, 0.0),
        (1.3, [1.0, 0.7, 0.85, 1.0], 0.0, 0.0),
        (0.95, [1.0; 4], 0.32, 0.0),
        (0.95, [1.0; 4], -0.32, 0.0),
        (1.05, [1.0, 0.55, 2.0, 0.8], 0.0, 0.0),
        (0.9, [1.0, 1.3, 0.55, 1.9], 0.0, 0.0),
        (1.1, [1.0; 4], 0.0, 1.9),
        (1.0, [1.0; 4], 0.0, -0.9),
        rest,
        rest,
    ];
    for (index, kind) in Basis::ALL.into_iter().enumerate() {
        let lattice = lattice_of(&fitted, kind.label());
        for point in lattice.points().filter(|&point| lattice.grid_place(point).y > 0) {
            let (level, from) = (lattice.grid_place(point).y as usize, lattice.place(point));
            let up = level as f32 / 3.0;
            for (beat, &(height, widths, sway, twist)) in steps.iter().enumerate() {
                let across = Quat::from_rotation_y(twist * up) * from.with_y(0.0) * widths[level];
                let leaning = Quat::from_rotation_z(-1.6 * sway * (2.0 * up - 1.0)) * across;
                let middle = Vec3::new(
                    sway * [0.0, -0.5, 0.2, 1.0][level],
                    from.y + (height - 1.0) * up,
                    0.0,
                );
                // Each vase is a frame behind the last.
                let lag = if beat % (steps.len() - 1) == 0 { 0.0 } else { index as f32 / 24.0 };
                let (time, value) =
                    (beat as f32 * BEAT + lag, (middle + leaning - from).to_array());
                let property = format!("deformer-1-point-{point}");
                edits.push(json!({"op": "set-key", "clip": 0, "node": kind.label(), "property": property, "time": time, "value": value}));
            }
        }
    }
    edited(&start, edits)
}

/// An arm curls a dumbbell. Its elbow's angle swells two lattices, and a spline rounds the bend.
pub(crate) fn muscle() -> GltfBuilder {
    const HEIGHT: f32 = 0.2;
    const ELBOW: f32 = 0.36;
    const WRIST: f32 = 0.66;
    const FIST: f32 = 0.735;
    let (mut gltf, mut rig) = (GltfBuilder::default(), Rig::default());
    let along = |x: f32| Vec3::new(x, HEIGHT, 0.0);
    let shoulder = rig.joint("Upper Arm", None, along(0.0));
    let elbow = rig.joint("Forearm", Some(shoulder), along(ELBOW));
    let wrist = rig.joint("Hand", Some(elbow), along(WRIST));
    rig.joint("Grip", Some(wrist), along(FIST));
    let bound = |surface: Surface| {
        surface.each(|vertex| {
            let x = vertex.position.x;
            let [a, b] = [ease(ELBOW - 0.11, ELBOW + 0.11, x), ease(WRIST - 0.04, WRIST + 0.03, x)];
            vertex.bind([(shoulder, 1.0 - a), (elbow, a - b), (wrist, b)]);
        })
    };
    let hump = |x: f32, middle: f32, width: f32| (-((x - middle) / width).powi(2)).exp();
    let girth = |x: f32| {
        0.046 - 0.02 * ease(ELBOW, WRIST, x)
            + 0.032 * hump(x, 0.0, 0.09)
            + 0.013 * hump(x, 0.19, 0.09)
            + 0.013 * hump(x, 0.46, 0.09)
    };
    // A length of the arm, or of what is worn on it, with round ends.
    let sleeve = |[from, to]: [f32; 2], [first, last]: [f32; 2], more: f32, rings: u32| {
        Surface::patch([48, rings], |uv| {
            let x = from + (to - from) * (1.0 - (PI * uv.y).cos()) / 2.0;
            let out = (1.0 - (x - from) / first).max(1.0 - (to - x) / last).clamp(0.0, 1.0);
            let round = Vec2::from_angle(TAU * uv.x) * (girth(x) + more) * (1.0 - out * out).sqrt();
            along(x) + round.extend(0.0).zxy()
        })
    };
    let mut flesh = vec![sleeve([-0.06, FIST], [0.06, 0.03], 0.0, 160)];
    let lump = |at: Vec3, size: Vec3| {
        ball(Vec3::ZERO, 1.0, 12).each(|vertex| {
            vertex.position = along(FIST) + at + vertex.position * size;
            vertex.normal = (vertex.normal / size).normalize();
        })
    };
    flesh.push(lump(Vec3::new(-0.016, -0.006, 0.0), Vec3::new(0.05, 0.036, 0.046)));
    for z in [-0.033, -0.011, 0.011, 0.033] {
        flesh.push(lump(Vec3::new(0.012, 0.008, z), Vec3::new(0.034, 0.034, 0.015)));
    }
    flesh.push(lump(Vec3::new(-0.022, 0.026, 0.03), Vec3::new(0.03, 0.016, 0.018)));
    let bar = [
        (0.0, -0.15),
        (0.062, -0.15),
        (0.07, -0.142),
        (0.07, -0.093),
        (0.062, -0.085),
        (0.013, -0.085),
    ];
    let bar = Vec::from_iter(bar.into_iter().chain(bar.into_iter().rev().map(|(r, y)| (r, -y))));
    let dumbbell = lathed(40, &bar).each(|vertex| {
        let turn = Quat::from_rotation_x(PI / 2.0);
        vertex.position = along(FIST + 0.008) + Vec3::Y * 0.006 + turn * vertex.position * 0.8;
        vertex.normal = turn * vertex.normal;
        vertex.bind([(wrist, 1.0)]);
    });
    let mut piece = |surface: Surface, name: &str, color: [f32; 3], roughness: f32| {
        surface.each(|vertex| vertex.color = color.into()).write(&mut gltf, plain(name, roughness))
    };
    let arm = [
        piece(bound(joined(flesh)), "Skin", [0.72, 0.38, 0.22], 0.42),
        piece(
            bound(sleeve([-0.085, 0.085], [0.085, 0.008], 0.005, 48)),
            "Sleeve",
            [0.04, 0.2, 0.5],
            0.9,
        ),
        piece(
            bound(sleeve([0.6, 0.66], [0.006; 2], 0.006, 24)),
            "Wristband",
            [0.85, 0.83, 0.78],
            0.9,
        ),
    ];
    let weight = piece(dumbbell, "Iron", [0.5, 0.04, 0.03], 0.3);
    let meshes = vec![
        json!({"name": "Dumbbell", "primitives": [weight]}),
        json!({"name": "Arm", "primitives": arm}),
    ];
    let node = rig.write(&mut gltf, "Muscle", meshes);
    rig.write_clip(&mut gltf, "Curl", 120, node, |frame, phase| {
        let amount = ease(0.04, 0.42, phase) - ease(0.6, 0.96, phase);
        frame.joints[shoulder].rotation = Quat::from_rotation_z(0.16 * amount - 0.1);
        frame.joints[elbow].rotation = Quat::from_rotation_z(0.12 + 1.55 * amount);
        frame.joints[wrist].rotation = Quat::from_rotation_z(0.5 * amount - 0.1);
    });

    let mut edits = vec![json!({"op": "set-skinning", "node": "Arm", "method": "spline"})];
    // Each has its joint, its middle and its length, and how far its top and its underside swell.
    for (id, name, joint, middle, length, swells) in [
        (1, "Biceps", "Upper Arm", 0.19, 0.27, [0.1, 0.026]),
        (2, "Forearm", "Forearm", 0.5, 0.24, [0.016, 0.016]),
    ] {
        let offset = |point: usize| {
            let (x, y, z) = (point % 5, point / 5 % 3, point / 15);
            let lift = [-swells[1], 0.0, swells[0]][y] * [0.5, 1.0, 0.5][z];
            let bulge =
                Vec3::new(0.0, lift, 0.25 * swells[0] * (z as f32 - 1.0) * [0.3, 0.8, 1.0][y]);
            (bulge * [0.0, 0.65, 1.0, 0.5, 0.0][x]).to_array()
        };
        let offsets = Value::from_iter((0..45).map(|point| json!(offset(point))));
        edits.push(json!({"op": "add-deformer", "node": "Arm", "name": name, "resolution": [5, 3, 3], "offsets": offsets, "follows": joint, "driver": "Forearm", "axis": "z"}));
        let own = |knob: &str, value: Value| set("Arm", &format!("deformer-{id}-{knob}"), value);
        edits.extend([
            own("centre", json!(along(middle).to_array())),
            own("size", json!([length, 0.14, 0.14])),
            own("from", json!(0.15)),
            own("to", json!(1.65)),
        ]);
    }
    saved(&applied(&gltf, edits))
}

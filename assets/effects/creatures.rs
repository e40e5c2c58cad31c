//! Small skinned characters for crowds. They face +Z, and must be the first things in their file.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::json;

use crate::{
    rig::{Frame, Rig},
    shapes::{ball, joined},
    surface::{Surface, ease, plain},
};

/// An ellipsoid between two points, with its half widths across and up.
fn blob(from: Vec3, to: Vec3, [across, up]: [f32; 2], color: [f32; 3]) -> Surface {
    let (turn, half) = (
        Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()),
        Vec3::new(across, from.distance(to) / 2.0, up),
    );
    ball(Vec3::ZERO, 1.0, 4).each(|it| {
        (it.position, it.normal) = (
            from.midpoint(to) + turn * (it.position * half),
            turn * (it.normal / half).normalize(),
        );
        it.color = color.into();
    })
}

fn rigid(surface: Surface, joint: usize) -> Surface {
    surface.each(|it| it.bind([(joint, 1.0)]))
}

/// Returns the node that has the mesh, with the joints below it.
fn finish(
    gltf: &mut GltfBuilder,
    rig: &Rig,
    (name, surface): (&str, Surface),
    (clip, frames): (&str, u16),
    act: impl Fn(&mut Frame, f32),
) -> usize {
    let mut material = plain(name, 0.85);
    material["doubleSided"] = true.into();
    let mesh = json!({"name": name, "primitives": [surface.write(gltf, material)]});
    let node = rig.write_nodes(gltf, name, vec![mesh])[0];
    gltf.json["nodes"][node]["children"] = json!([0]);
    rig.write_clip(gltf, clip, frames, node, act);
    node
}

/// A metre from tip to tip. `joints` are the body, and each side's shoulder and wrist.
pub(super) fn bird_shape(joints: &[usize; 5]) -> Surface {
    const WHITE: [f32; 3] = [0.85, 0.86, 0.88];
    let wing = |side: f32, [shoulder, wrist]: [usize; 2]| {
        let sheet = Surface::patch([5, 1], |uv| {
            let sweep = 0.05 * ease(0.0, 0.4, uv.x) - 0.2 * ease(0.4, 1.3, uv.x);
            Vec3::new(side * 0.5 * uv.x, 0.01, 0.09 + sweep - 0.17 * (1.02 - uv.x.powi(3)) * uv.y)
        });
        sheet.each(|it| {
            let (inner, outer) =
                (ease(0.0, 0.1, it.position.x.abs()), ease(0.15, 0.3, it.position.x.abs()));
            it.color = Vec3::from(WHITE) * (1.0 - 0.9 * ease(0.32, 0.48, it.position.x.abs()));
            it.bind([(joints[0], 1.0 - inner), (shoulder, inner - outer), (wrist, outer)]);
        })
    };
    let tail = Surface::patch([1, 1], |uv| {
        Vec3::new((uv.x - 0.5) * (0.04 + 0.1 * uv.y), 0.0, -0.12 - 0.16 * uv.y)
    });
    let body = blob(Vec3::Z * -0.2, Vec3::Z * 0.24, [0.05, 0.048], WHITE);
    joined([
        rigid(joined([body, tail]), joints[0]),
        wing(1.0, [joints[1], joints[2]]),
        wing(-1.0, [joints[3], joints[4]]),
    ])
}

pub(super) fn bird(gltf: &mut GltfBuilder) -> usize {
    let mut rig = Rig::default();
    let body = rig.joint("Body", None, Vec3::ZERO);
    let [left, right] = [("Left", 1.0), ("Right", -1.0)].map(|(name, side)| {
        let shoulder = rig.joint(format!("{name} shoulder"), Some(body), Vec3::X * side * 0.03);
        [shoulder, rig.joint(format!("{name} wrist"), Some(shoulder), Vec3::X * side * 0.22)]
    });
    let shape = bird_shape(&[body, left[0], left[1], right[0], right[1]]);
    finish(gltf, &rig, ("Gull", shape), ("Flap", 12), |frame, phase| {
        frame.joints[body].translation.y -= 0.02 * (TAU * phase).sin();
        for ([shoulder, wrist], side) in [(left, 1.0), (right, -1.0)] {
            frame.joints[shoulder].rotation =
                Quat::from_rotation_z(side * (0.15 + 0.65 * (TAU * phase).sin()));
            frame.joints[wrist].rotation =
                Quat::from_rotation_z(side * (-0.2 - 0.5 * (TAU * phase).cos()));
        }
    })
}

pub(super) fn deer(gltf: &mut GltfBuilder) -> usize {
    const COAT: [f32; 3] = [0.42, 0.19, 0.06];
    const PALE: [f32; 3] = [0.85, 0.78, 0.66];
    let (mut rig, at) = (Rig::default(), |y: f32, z: f32| Vec3::new(0.0, y, z));
    let body = rig.joint("Body", None, at(0.78, 0.0));
    let neck = rig.joint("Neck", Some(body), at(0.85, 0.35));
    let trunk = blob(at(0.8, -0.55), at(0.8, 0.55), [0.18, 0.21], COAT)
        .each(|it| it.color = it.color.lerp(PALE.into(), ease(0.72, 0.6, it.position.y)));
    let ears = [1.0, -1.0].map(|side| {
        blob(
            Vec3::new(side * 0.04, 1.26, 0.57),
            Vec3::new(side * 0.15, 1.42, 0.53),
            [0.035, 0.015],
            COAT,
        )
    });
    let head = [
        blob(at(0.72, 0.28), at(1.3, 0.63), [0.08, 0.095], COAT),
        blob(at(1.27, 0.52), at(1.17, 0.86), [0.07, 0.075], COAT),
    ];
    let mut shape = joined([
        rigid(joined([trunk, blob(at(0.85, -0.48), at(1.02, -0.64), [0.05, 0.035], PALE)]), body),
        rigid(joined(head.into_iter().chain(ears)), neck),
    ]);
    // Each leg has its place, its share of a stride behind the others, and the way that it folds.
    let legs = [
        ("Left fore", 0.1, 0.33, 0.0, 1.0),
        ("Right fore", -0.1, 0.33, 0.1, 1.0),
        ("Left hind", 0.1, -0.35, 0.55, -0.7),
        ("Right hind", -0.1, -0.35, 0.45, -0.7),
    ];
    let legs = legs.map(|(name, x, z, lag, fold)| {
        let point = |y: f32| Vec3::new(x, y, z);
        let hip = rig.joint(format!("{name} leg"), Some(body), point(0.75));
        let knee = rig.joint(format!("{name} knee"), Some(hip), point(0.38));
        shape.append(rigid(blob(point(0.32), point(0.92), [0.05, 0.085], COAT), hip));
        shape.append(rigid(blob(point(0.0), point(0.46), [0.028, 0.032], [0.2, 0.1, 0.04]), knee));
        (hip, knee, lag, fold)
    });
    finish(gltf, &rig, ("Deer", shape), ("Gallop", 16), |frame, phase| {
        let wave = |lag: f32| (TAU * (phase - lag)).sin();
        frame.joints[body].translation.y += 0.03 * wave(0.6);
        frame.joints[body].rotation = Quat::from_rotation_x(0.08 * wave(0.85));
        frame.joints[neck].rotation = Quat::from_rotation_x(0.2 - 0.12 * wave(0.85));
        for (hip, knee, lag, fold) in legs {
            frame.joints[hip].rotation = Quat::from_rotation_x(0.65 * wave(lag));
            frame.joints[knee].rotation =
                Quat::from_rotation_x(fold * 1.3 * wave(lag + 0.25).max(0.0));
        }
    })
}

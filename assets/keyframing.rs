//! Examples that teach keyframing.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::editing::{made_by, paint, saved, set};

const RATE: f32 = 24.0;

fn key(node: &str, property: &str, frame: f32, value: impl Into<Value>) -> Value {
    json!({"op": "set-key", "clip": 0, "node": node, "property": property, "time": frame / RATE, "value": value.into()})
}

/// Four hops, out and back. The height is a parabola, the ground speed is steady, and the ball
/// stretches as it falls and squashes as it lands.
pub(crate) fn bouncing_ball() -> GltfBuilder {
    const HOP: f32 = 20.0;
    const TOP: f32 = 2.6;
    const STRETCHED: f32 = 1.3;
    const SQUASHED: f32 = 0.6;
    let mut edits = vec![
        json!({"op": "add", "kind": "sphere", "name": "Ball", "position": [0, 0.5, 0]}),
        paint("Ball", [0.85, 0.12, 0.06]),
        json!({"op": "new-clip", "name": "Bounce", "rate": RATE}),
    ];
    let (mut heights, mut stretches) = (Vec::new(), Vec::new());
    let point = |frame: f32, value: f32| json!({"time": frame / RATE, "value": value});
    for hop in [0.0, 1.0, 2.0, 3.0, 4.0] {
        let start = hop * HOP;
        heights.push(point(start, SQUASHED / 2.0));
        stretches.push(point(start, SQUASHED));
        if hop < 4.0 {
            // A body that falls from rest arrives at twice its mean speed.
            let speed = 2.0 * (TOP - STRETCHED / 2.0) / ((HOP / 2.0 - 1.0) / RATE);
            let grazing = |frame: f32, tangents: [&str; 2], slope: f32| json!({"time": frame / RATE, "value": STRETCHED / 2.0, "tangents": tangents, "slopes": [slope, slope]});
            heights.extend([
                grazing(start + 1.0, ["flat", "broken"], speed),
                point(start + HOP / 2.0, TOP),
                grazing(start + HOP - 1.0, ["broken", "flat"], -speed),
            ]);
            stretches.extend(
                [(1.0, STRETCHED), (HOP / 2.0, 1.0), (HOP - 1.0, STRETCHED)]
                    .map(|(frame, value)| point(start + frame, value)),
            );
            let name = ["Out", "", "Back", ""][hop as usize];
            edits.extend((!name.is_empty()).then(
                || json!({"op": "set-marker", "clip": 0, "time": start / RATE, "name": name}),
            ));
        }
    }
    let across = [(0.0, -2.4), (2.0, 2.4), (4.0, -2.4)].map(|(hops, x)| json!({"time": hops * HOP / RATE, "value": x, "tangents": ["linear", "linear"]}));
    edits.push(json!({"op": "paste-keys", "clip": 0, "tracks": [
        {"node": "Ball", "property": "translation", "curves": [across, heights, []]},
        {"node": "Ball", "property": "stretch-y", "curves": [stretches]},
    ]}));
    saved(&made_by(edits))
}

/// Two aeroplanes go between the same poses. One is turned by three angles, which its rings show,
/// and the other by a quaternion.
pub(crate) fn gimbal() -> GltfBuilder {
    let mut edits = vec![json!({"op": "new-clip", "name": "Turn", "rate": RATE})];
    let add = |kind: &str, name: &str, parent: Option<&str>, position: [f32; 3]| json!({"op": "add", "kind": kind, "name": name, "parent": parent, "position": position});
    for (plane, x, color) in
        [("Euler", -1.5, [0.9, 0.55, 0.08]), ("Quaternion", 1.5, [0.45, 0.2, 0.85])]
    {
        edits.push(add("empty", plane, None, [x, 1.4, 0.0]));
        for (kind, part, position, scale) in [
            ("sphere", "body", [0.0; 3], [0.26, 0.26, 1.4]),
            ("cube", "wings", [0.0, 0.0, 0.1], [1.3, 0.04, 0.3]),
            ("cube", "fin", [0.0, 0.2, -0.55], [0.04, 0.34, 0.2]),
        ] {
            let name = &format!("{plane} {part}");
            edits.extend([
                add(kind, name, Some(plane), position),
                set(name, "scale", scale),
                paint(name, color),
            ]);
        }
    }
    // Each ring hangs in the one before, and turns about one axis. X turns first, so it is innermost.
    let rings = [
        ("Z", None, [0.0, 0.0, FRAC_PI_2], 2.6, [0.08, 0.25, 0.9]),
        ("Y", Some("Z"), [FRAC_PI_2, 0.0, 0.0], 2.3, [0.15, 0.6, 0.08]),
        ("X", Some("Y"), [0.0; 3], 2.0, [0.85, 0.08, 0.08]),
    ];
    for (axis, parent, lean, size, color) in rings {
        let ring = &format!("{axis} ring");
        edits.push(add(
            "empty",
            axis,
            parent,
            if parent.is_some() { [0.0; 3] } else { [-1.5, 1.4, 0.0] },
        ));
        edits.extend([
            add("torus", ring, Some(axis), [0.0; 3]),
            set(ring, "rotation", lean),
            set(ring, "scale", [size; 3]),
            paint(ring, color),
        ]);
    }
    // With Y at a right angle, X and Z are the same axis, and undo each other.
    for (frame, degrees) in [
        (0.0, [0f32; 3]),
        (48.0, [150.0, 90.0, 150.0]),
        (60.0, [150.0, 90.0, 150.0]),
        (108.0, [0.0; 3]),
        (120.0, [0.0; 3]),
    ] {
        let angles = Vec3::from(degrees.map(f32::to_radians));
        edits.push(key("Euler", "rotation", frame, angles.to_array()));
        edits.push(key(
            "Quaternion",
            "rotation",
            frame,
            inbetween_core::RotationOrder::Xyz.rotation(angles).to_array(),
        ));
        edits.extend(
            ["X", "Y", "Z"]
                .into_iter()
                .zip(Vec3::AXES)
                .map(|(ring, axis)| key(ring, "rotation", frame, (angles * axis).to_array())),
        );
    }
    edits.push(json!({"op": "set-marker", "clip": 0, "time": 48.0 / RATE, "name": "Gimbal lock"}));
    let mut document = made_by(edits);
    // The stock torus is too fat to see an aeroplane through.
    for ring in document.meshes.iter_mut().filter(|mesh| mesh.name.ends_with("ring")) {
        let tube = &mut ring.primitives[0];
        let points = tube.positions.iter().zip(tube.normals.iter().flat_map(|all| all.iter()));
        tube.positions = points
            .map(|(&at, &out)| (Vec3::from(at) - 0.11 * Vec3::from(out)).into())
            .collect::<Vec<[f32; 3]>>()
            .into();
    }
    saved(&document)
}

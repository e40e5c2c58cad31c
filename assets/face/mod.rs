//! Momo, a monkey's head that faces +Z: sparse shapes, a jaw with a corrective, and a performance.

mod head;
mod looks;

use glam::{Quat, Vec3};
use inbetween_core::{Document, NodeId};
use inbetween_formats::GltfBuilder;
use inbetween_rig::Shaper;
use serde_json::{Value, json};

use self::{head::Joints, looks::LOOKS};
use crate::{
    editing::{edited, saved},
    rig::Rig,
    surface::{Surface, plain},
};

const RATE: f32 = 30.0;
/// The degrees by which the jaw is open where its corrective shows in full.
const GAPE: f32 = 21.0;

/// The head is modelled about its centre, with a radius of one.
fn placed(point: Vec3) -> Vec3 {
    0.125 * (point + Vec3::Y * 1.75)
}

fn add_shapes(document: &mut Document, node: NodeId, rest: &Surface, parts: &head::Parts) {
    let shaper = Shaper::new(document, node).expect("it has a mesh");
    for (shape, look) in LOOKS.iter().enumerate() {
        let (moved, mut offsets) =
            (parts.wearing(look), vec![Vec3::ZERO; shaper.surface.points.len()]);
        for ((from, to), &point) in rest.vertices.iter().zip(moved).zip(&shaper.surface.welds[0]) {
            offsets[point as usize] = placed(to) - placed(from.position);
        }
        let edits = shaper.add(shape, look.name, &offsets);
        document.apply(&edits, &mut Default::default()).expect("the shape suits the head");
    }
}

/// Momo looks about, is startled, hoots twice, sulks, and ends on a grin and a wink.
fn performance() -> Vec<Value> {
    let mut edits = vec![json!({"op": "new-clip", "name": "Moods", "rate": RATE})];
    let blinks = [(0, 0.0), (24, 0.0), (27, 1.0), (32, 0.0), (122, 0.0), (126, 1.0), (132, 0.0)];
    let wink = [&blinks[..], &[(200, 0.0), (205, 1.08), (213, 1.07), (220, 0.0)]].concat();
    let weights: [(&str, &[(u16, f32)]); 8] = [
        ("Blink.L", &wink),
        ("Blink.R", &blinks),
        (
            "Smile",
            &[(0, 0.5), (44, 0.3), (54, 0.0), (172, 0.0), (188, 1.0), (222, 1.0), (240, 0.5)],
        ),
        ("Frown", &[(122, 0.0), (136, 1.0), (168, 0.8), (180, 0.0)]),
        ("Pucker", &[(80, 0.0), (90, 1.0), (98, 0.6), (106, 1.0), (122, 0.0)]),
        ("Puff", &[(140, 0.0), (152, 1.0), (164, 1.0), (172, 0.0)]),
        (
            "Brows Up",
            &[
                (0, 0.2),
                (48, 0.0),
                (56, 1.0),
                (108, 0.8),
                (124, 0.0),
                (176, 0.0),
                (190, 0.6),
                (240, 0.2),
            ],
        ),
        ("Brows Down", &[(120, 0.0), (134, 1.0), (168, 1.0), (180, 0.0)]),
    ];
    for (name, keys) in weights {
        edits.extend(keys.iter().map(|&(frame, value)| {
            json!({"op": "set-key", "clip": 0, "node": "Face", "property": "weights", "component": name, "time": f32::from(frame) / RATE, "value": value})
        }));
    }
    let jaw = [
        (0, 0.0),
        (50, 0.0),
        (58, GAPE),
        (76, 18.0),
        (86, 4.0),
        (92, 11.0),
        (98, 4.0),
        (106, 12.0),
        (120, 0.0),
        (178, 0.0),
        (192, 9.0),
        (220, 8.0),
        (240, 0.0),
    ];
    let jaw = jaw.map(|(frame, degrees)| (frame, [degrees, 0.0, 0.0]));
    let head = [
        (0, [0.0; 3]),
        (18, [0.0, 16.0, -3.0]),
        (42, [2.0, -15.0, 3.0]),
        (58, [-11.0, 0.0, 0.0]),
        (80, [-6.0, 2.0, 0.0]),
        (92, [-12.0, 12.0, 2.0]),
        (106, [-13.0, -10.0, -2.0]),
        (138, [9.0, 10.0, 0.0]),
        (168, [8.0, 14.0, -2.0]),
        (196, [-3.0, -5.0, 9.0]),
        (218, [-1.0, -4.0, 8.0]),
        (240, [0.0; 3]),
    ];
    let gaze = [
        (0, 0.0),
        (4, 0.0),
        (8, 16.0),
        (24, 8.0),
        (29, -20.0),
        (48, -8.0),
        (53, 0.0),
        (124, 0.0),
        (138, -12.0),
        (170, -15.0),
        (184, 4.0),
        (240, 0.0),
    ];
    let gaze = gaze.map(|(frame, degrees)| (frame, [0.0, degrees, 0.0]));
    for (joint, keys) in [("Jaw", &jaw[..]), ("Head", &head), ("Eye.L", &gaze), ("Eye.R", &gaze)] {
        edits.extend(keys.iter().map(|&(frame, degrees): &(u16, [f32; 3])| {
            json!({"op": "set-key", "clip": 0, "node": joint, "property": "rotation", "time": f32::from(frame) / RATE, "value": degrees.map(f32::to_radians)})
        }));
    }
    edits
}

pub(crate) fn build() -> GltfBuilder {
    let (mut gltf, mut rig) = (GltfBuilder::default(), Rig::default());
    let chest = rig.joint("Chest", None, placed(Vec3::Y * -1.75));
    let head = rig.joint("Head", Some(chest), placed(Vec3::new(0.0, -0.7, -0.15)));
    let jaw = rig.joint("Jaw", Some(head), placed(Vec3::new(0.0, -0.3, -0.05)));
    let eyes = [("Eye.L", 1.0), ("Eye.R", -1.0)]
        .map(|(name, side)| rig.joint(name, Some(head), placed(head::eye_centre(side))));
    let joints = Joints { chest, head, jaw, eyes };
    let parts = head::Parts::new(&joints);
    let face = parts.surface();
    let pieces = [
        ("Face", face.clone(), 0.62),
        ("Eyes", head::eyes(&joints), 0.12),
        ("Bust", head::bust(&joints), 0.9),
    ];
    let meshes = pieces.map(|(name, surface, roughness)| {
        let surface = surface.each(|vertex| vertex.position = placed(vertex.position));
        json!({"name": name, "primitives": [surface.write(&mut gltf, plain(name, roughness))]})
    });
    let node = rig.write(&mut gltf, "Momo", meshes.into()) - 2;
    let opened = inbetween_formats::open_bytes("face".as_ref(), gltf.to_glb());
    let mut document = opened.expect("the head is valid glTF").document;
    add_shapes(&mut document, node, &face, &parts);
    let open = Quat::from_rotation_x(GAPE.to_radians()).to_array();
    let mut edits = performance();
    edits.push(json!({"op": "set-corrective", "node": node, "shape": "Jaw Open", "joints": [jaw], "rotations": [open]}));
    edited(&saved(&document), edits)
}

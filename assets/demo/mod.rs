//! Pip, an axolotl a metre tall, who faces +Z.

mod acting;
mod body;
mod face;
mod nets;
mod skeleton;
mod trimmings;

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::json;

use self::skeleton::Skeleton;
use crate::surface::{plain, two_tone};

const PINK: Vec3 = Vec3::new(0.90, 0.44, 0.46);
const CREAM: Vec3 = Vec3::new(0.95, 0.76, 0.66);
const ROSE: Vec3 = Vec3::new(0.80, 0.10, 0.22);

pub(crate) fn build() -> GltfBuilder {
    let (mut gltf, skeleton) = (GltfBuilder::default(), Skeleton::new());
    let mut skin = body::surface(&skeleton);
    skin.append(trimmings::gills(&skeleton));
    skin.append(trimmings::fin(&skeleton));
    let wool = two_tone(&mut gltf, "Scarf", 0.9, [[22, 148, 160], [246, 226, 170]], |uv| {
        (uv.x * 8.0).fract() < 0.25
    });
    let primitives = [
        skin.write(&mut gltf, plain("Skin", 0.5)),
        trimmings::scarf(&skeleton).write(&mut gltf, wool),
    ];
    let body = json!({"name": "Body", "primitives": primitives});

    let neutral = face::surface(&skeleton, 0.0, 0.0);
    let mut features = neutral.write(&mut gltf, plain("Face", 0.25));
    let shapes = [face::surface(&skeleton, 1.0, 0.0), face::surface(&skeleton, 0.0, 1.0)];
    features["targets"] =
        shapes.iter().map(|shape| neutral.write_target(&mut gltf, shape)).collect();
    let face = json!({"name": "Face", "primitives": [features], "extras": {"targetNames": ["Blink", "Grin"]}});

    let face = skeleton.rig.write(&mut gltf, "Pip", vec![body, face]);
    for (name, length, act) in acting::CLIPS {
        skeleton.rig.write_clip(&mut gltf, name, length, face, |frame, phase| {
            act(&mut acting::Actor { skeleton: &skeleton, frame }, phase)
        });
    }
    gltf
}

//! Reading glTF: what the specification allows, what exporters get wrong, and what is broken.

mod broken;
mod compressed;
mod faults;
mod features;

use std::path::Path;

use glam::{Vec3, Vec4};
use inbetween_core::{Deformer, Document, Moment, Part, Playing, Poser, Skinning};
use inbetween_formats::{Error, GltfBuilder, Opened, open_bytes};
use serde_json::{Value, json};

/// One triangle on node 0, whose positions are accessor 0.
fn triangle() -> GltfBuilder {
    let mut gltf = GltfBuilder::default();
    let positions = gltf.accessor(&[Vec3::ZERO, Vec3::X, Vec3::Y]);
    gltf.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
    gltf.add("nodes", json!({"mesh": 0}));
    gltf.add("scenes", json!({"nodes": [0]}));
    gltf
}

/// The triangle on two joints, the second of them ten metres along Z.
fn skinned(weights: [Vec4; 3]) -> GltfBuilder {
    let mut gltf = triangle();
    primitive(&mut gltf)["attributes"]["JOINTS_0"] = gltf.accessor(&[[0u16, 1, 0, 0]; 3]).into();
    primitive(&mut gltf)["attributes"]["WEIGHTS_0"] = gltf.accessor(&weights).into();
    let joints = [0, 10].map(|z| gltf.add("nodes", json!({"translation": [0, 0, z]})));
    gltf.json["nodes"][0]["skin"] = gltf.add("skins", json!({"joints": joints})).into();
    gltf
}

fn primitive(gltf: &mut GltfBuilder) -> &mut Value {
    &mut gltf.json["meshes"][0]["primitives"][0]
}

/// Adds a clip of one linear channel.
fn animate(gltf: &mut GltfBuilder, target: Value, times: &[f32], values: &[f32]) {
    let sampler = json!({"input": gltf.accessor(times), "output": gltf.accessor(values)});
    gltf.add(
        "animations",
        json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": target}]}),
    );
}

fn try_open(gltf: &GltfBuilder) -> Result<Opened, Error> {
    open_bytes(Path::new("test.glb"), gltf.to_glb())
}

fn open(gltf: &GltfBuilder) -> Opened {
    try_open(gltf).unwrap()
}

/// Every vertex of the default scene in the world, at a time of the first clip.
fn positions(document: &Document, time: f64) -> Vec<Vec3> {
    let mut poser = Poser::new(document);
    let pose = poser.seek(document, &Moment::new(Playing::Clip(0), time));
    let mut all = Vec::new();
    for part in Part::of_scene(document, document.default_scene) {
        let local = Deformer::new(document, pose, &part, Skinning::Linear).positions();
        for placement in part.placements(document, pose) {
            all.extend(local.iter().map(|&point| placement.transform_point3(point)));
        }
    }
    all
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/{name}.glb")))
        .unwrap()
}

use glam::Quat;
use inbetween_formats::{Export, GltfBuilder};
use serde_json::json;

use super::*;

fn written(document: &Document, name: &str) -> Result<Vec<u8>, Error> {
    let (folder, playing) = (tempfile::tempdir().unwrap(), Playing::Clip(0));
    let export = Export { document, scene: 0, playing, rate: playing.frame_rate(document) };
    export.write(&folder.path().join(name)).map(|_| fs::read(folder.path().join(name)).unwrap())
}

#[test]
fn a_capture_comes_back_as_it_was() {
    for (name, text) in [("a.bvh", bvh::TAKE), ("a.trc", trc::TAKE)] {
        let first = open(name, text).document;
        let second = open(name, written(&first, name).unwrap()).document;
        assert_twins(&second, &first, name);
        assert!(first.nodes.iter().zip(&second.nodes).all(|(a, b)| a.name == b.name));
    }
}

#[test]
fn markers_are_no_skeleton() {
    let refused = written(&open("a.trc", trc::TAKE).document, "a.bvh").unwrap_err();
    assert!(refused.cause.contains("has no skeleton"), "{refused}");
}

const JOINTS: usize = 9;

/// Trees of joints with any axes and scales below a turned and scaled node, thrown about at random.
fn wild_rig(rng: &mut fastrand::Rng) -> Document {
    let vector = |rng: &mut fastrand::Rng| Vec3::from([0; 3].map(|_| rng.f32() - 0.5));
    let turn = |rng: &mut fastrand::Rng| Quat::from_scaled_axis(vector(rng) * 6.0);
    let (mut gltf, mut channels, mut samplers) =
        (GltfBuilder::empty_scene(), Vec::new(), Vec::new());
    let times = gltf.accessor(&Vec::from_iter((0..10u8).map(|frame| f32::from(frame) / 30.0)));
    let parents = Vec::from_iter((0..=JOINTS).map(|node| rng.usize(..node.max(1))));
    for node in 0..=JOINTS {
        let name = ["Twin", "a {b}\n\tROOT \"c\"", "", "End Site", "手"][node % 5];
        let (rotation, scale) = (turn(rng).to_array(), (vector(rng) * 0.4 + 1.0).to_array());
        let mut json = json!({"name": name, "translation": vector(rng).to_array(), "rotation": rotation, "scale": scale});
        json["children"] = (node + 1..=JOINTS).filter(|&child| parents[child] == node).collect();
        gltf.add("nodes", json);
        let (path, output) = match rng.u8(..4) {
            0 => ("translation", gltf.accessor(&[0; 10].map(|_| vector(rng)))),
            _ => ("rotation", gltf.accessor(&[0; 10].map(|_| turn(rng)))),
        };
        channels.push(json!({"sampler": node, "target": {"node": node, "path": path}}));
        samplers.push(json!({"input": times, "output": output, "interpolation": "STEP"}));
    }
    gltf.add("animations", json!({"channels": channels, "samplers": samplers}));
    gltf.add("skins", json!({"joints": Vec::from_iter(1..=JOINTS)}));
    gltf.json["scenes"][0]["nodes"] = json!([0]);
    open("rig.glb", gltf.to_glb()).document
}

#[test]
fn any_rig_keeps_its_joints_where_they_were() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let rig = wild_rig(&mut rng);
        for (name, unit) in [("a.bvh", Unit::CENTIMETRE), ("a.trc", Unit::MILLIMETRE)] {
            let hints = Hints { unit: Some(unit), up: Some(Up::Y), ..Hints::default() };
            let back =
                try_among(&[(name, &written(&rig, name).unwrap())], &hints).unwrap().document;
            let is_joint = |&it: &usize| {
                back.nodes[it].name != "World" && !back.nodes[it].name.ends_with("_end")
            };
            let joints = Vec::from_iter(back.scene_nodes(0).filter(is_joint));
            let names = std::collections::BTreeSet::from_iter(
                joints.iter().map(|&it| &back.nodes[it].name),
            );
            assert_eq!(names.len(), JOINTS);
            for frame in 0..10 {
                let [before, after] = [&rig, &back].map(|it| pose(it, Some(frame)).worlds);
                for (old, &new) in rig.scene_nodes(0).skip(1).zip(&joints) {
                    // The poses leap from frame to frame, and are read a microsecond late.
                    let miss = before[old].translation.distance(after[new].translation);
                    assert!(miss < 1e-3, "{name}: {miss} m");
                }
            }
        }
    }
}

//! Skeletons under construction, and their clips.

use glam::{Mat4, Vec3};
use inbetween_core::Transform;
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

const FRAMES_PER_SECOND: f32 = 30.0;

/// Joints that rest unturned. They are the first nodes of their file, and the first is the root.
#[derive(Default)]
pub(crate) struct Rig {
    joints: Vec<(String, Option<usize>, Vec3)>,
}

/// One frame of a clip.
pub(crate) struct Frame {
    pub(crate) joints: Vec<Transform>,
    pub(crate) weights: Vec<f32>,
}

impl Rig {
    /// `at` is in the world.
    pub(crate) fn joint(
        &mut self,
        name: impl Into<String>,
        parent: Option<usize>,
        at: Vec3,
    ) -> usize {
        self.joints.push((name.into(), parent, at));
        self.joints.len() - 1
    }

    /// Joints that each hang from the one before.
    pub(crate) fn chain<const N: usize>(
        &mut self,
        mut parent: usize,
        links: [(String, Vec3); N],
    ) -> [usize; N] {
        links.map(|(name, at)| {
            parent = self.joint(name, Some(parent), at);
            parent
        })
    }

    pub(crate) fn position(&self, joint: usize) -> Vec3 {
        self.joints[joint].2
    }

    fn rest(&self) -> Vec<Transform> {
        let offsets = self
            .joints
            .iter()
            .map(|&(_, parent, at)| at - parent.map_or(Vec3::ZERO, |parent| self.position(parent)));
        offsets.map(|translation| Transform { translation, ..Transform::default() }).collect()
    }

    /// Adds the rig as a scene of its own. Returns the last mesh's node.
    pub(crate) fn write(&self, gltf: &mut GltfBuilder, name: &str, meshes: Vec<Value>) -> usize {
        let mut roots = self.write_nodes(gltf, name, meshes);
        let last = roots[roots.len() - 1];
        roots.push(0);
        gltf.json["scene"] = gltf.add("scenes", json!({"name": name, "nodes": roots})).into();
        last
    }

    /// Adds the joints, their skin and a node for each mesh. Returns the meshes' nodes.
    pub(crate) fn write_nodes(
        &self,
        gltf: &mut GltfBuilder,
        name: &str,
        meshes: Vec<Value>,
    ) -> Vec<usize> {
        let all = || 0..self.joints.len();
        for (joint, rest) in self.rest().iter().enumerate() {
            let mut node =
                json!({"name": self.joints[joint].0, "translation": rest.translation.to_array()});
            let children: Vec<_> =
                all().filter(|&other| self.joints[other].1 == Some(joint)).collect();
            if !children.is_empty() {
                node["children"] = children.into();
            }
            gltf.add("nodes", node);
        }
        let unbinds = gltf.accessor(&Vec::from_iter(
            all().map(|joint| Mat4::from_translation(-self.position(joint))),
        ));
        let skin = gltf.add(
            "skins",
            json!({"name": name, "joints": Vec::from_iter(all()), "inverseBindMatrices": unbinds}),
        );
        let mut roots = Vec::new();
        for mesh in meshes {
            let node = json!({"name": mesh["name"], "skin": skin, "mesh": gltf.add("meshes", mesh.clone())});
            roots.push(gltf.add("nodes", node));
        }
        roots
    }

    /// Bakes a clip. `act` changes the rest pose, given how far through the clip it is. The
    /// weights, if it gives any, go to the node `morphed`.
    pub(crate) fn write_clip(
        &self,
        gltf: &mut GltfBuilder,
        name: &str,
        length: u16,
        morphed: usize,
        act: impl Fn(&mut Frame, f32),
    ) {
        let frame = |index: u16| {
            let mut frame = Frame { joints: self.rest(), weights: Vec::new() };
            act(&mut frame, f32::from(index) / f32::from(length));
            frame
        };
        let frames: Vec<Frame> = (0..=length).map(frame).collect();
        let input = gltf.accessor(&Vec::from_iter(
            (0..=length).map(|index| f32::from(index) / FRAMES_PER_SECOND),
        ));
        let mut outputs = Vec::new();
        for (joint, rest) in self.rest().iter().enumerate() {
            let keys = || frames.iter().map(|frame| frame.joints[joint]);
            if keys().any(|key| key.translation != rest.translation) {
                outputs.push((
                    joint,
                    "translation",
                    gltf.accessor(&Vec::from_iter(keys().map(|key| key.translation))),
                ));
            }
            if keys().any(|key| key.rotation != rest.rotation) {
                outputs.push((
                    joint,
                    "rotation",
                    gltf.accessor(&Vec::from_iter(keys().map(|key| key.rotation))),
                ));
            }
            if keys().any(|key| key.scale != rest.scale) {
                outputs.push((
                    joint,
                    "scale",
                    gltf.accessor(&Vec::from_iter(keys().map(|key| key.scale))),
                ));
            }
        }
        let weights: Vec<f32> = frames.iter().flat_map(|frame| &frame.weights).copied().collect();
        if !weights.is_empty() {
            outputs.push((morphed, "weights", gltf.accessor(&weights)));
        }
        let channel = |(sampler, (node, path, _)): (usize, &(usize, &str, usize))| json!({"sampler": sampler, "target": {"node": node, "path": path}});
        let channels: Value = outputs.iter().enumerate().map(channel).collect();
        let samplers: Value =
            outputs.iter().map(|(.., output)| json!({"input": input, "output": output})).collect();
        gltf.add("animations", json!({"name": name, "channels": channels, "samplers": samplers}));
    }
}

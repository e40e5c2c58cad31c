//! A skeleton and its motion, as glTF.

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::json;

use super::{Axes, Reading, Unit, frame_times};
use crate::{Error, GltfBuilder, Opened, gltf::Channels};

#[derive(Clone, Debug, Default)]
pub(crate) struct Joint {
    pub(crate) name: String,
    /// An earlier one.
    pub(crate) parent: Option<usize>,
    /// At rest.
    pub(crate) offset: Vec3,
    pub(crate) turn: Quat,
    /// Each has a value for every frame, or none.
    pub(crate) translations: Vec<Vec3>,
    pub(crate) rotations: Vec<Quat>,
}

#[derive(Debug, Default)]
pub(crate) struct Figure {
    pub(crate) joints: Vec<Joint>,
    pub(crate) frames: usize,
    pub(crate) rate: f64,
    /// If the file gives one.
    pub(crate) unit: Option<Unit>,
}

impl Figure {
    /// No skeleton has nearly so many, and a long chain is slow to walk.
    pub(crate) const MOST_JOINTS: usize = 10_000;

    /// Adds the leaf that gives a last bone its length.
    pub(crate) fn add_end(&mut self, parent: usize, offset: Vec3) -> usize {
        let name = format!("{}_end", self.joints[parent].name);
        self.joints.push(Joint { name, parent: Some(parent), offset, ..Joint::default() });
        self.joints.len() - 1
    }

    /// Every joint in the world, at a frame or at rest.
    pub(super) fn worlds(&self, frame: Option<usize>) -> Vec<Affine3A> {
        let mut worlds = Vec::<Affine3A>::with_capacity(self.joints.len());
        for joint in &self.joints {
            let rotation = frame.and_then(|it| joint.rotations.get(it)).unwrap_or(&joint.turn);
            let place = frame.and_then(|it| joint.translations.get(it)).unwrap_or(&joint.offset);
            let local = Affine3A::from_rotation_translation(*rotation, *place);
            worlds.push(joint.parent.map_or(local, |parent| worlds[parent] * local));
        }
        worlds
    }

    pub(super) fn convert(&mut self, axes: Axes) {
        for joint in &mut self.joints {
            joint.offset = axes.point(joint.offset);
            joint.translations.iter_mut().for_each(|it| *it = axes.point(*it));
            let mut previous = Quat::IDENTITY;
            for rotation in &mut joint.rotations {
                let unit = axes.rotation(*rotation).normalize();
                previous = if unit.dot(previous) < 0.0 { -unit } else { unit };
                *rotation = previous;
            }
        }
    }

    pub(crate) fn open(mut self, mut reading: Reading) -> Result<Opened, Error> {
        self.rate = reading.hints.rate.unwrap_or(self.rate);
        let axes = self.stand(&mut reading);
        let gltf = self.to_gltf(&reading.name());
        reading.finish(gltf, axes)
    }

    fn to_gltf(&self, name: &str) -> GltfBuilder {
        let (mut gltf, mut tops) = (GltfBuilder::default(), Vec::<usize>::new());
        for (node, Joint { name, parent, offset, turn, .. }) in self.joints.iter().enumerate() {
            let mut json = json!({"name": name, "translation": offset.to_array()});
            if *turn != Quat::IDENTITY {
                json["rotation"] = json!(turn.to_array());
            }
            gltf.add("nodes", json);
            parent.inspect(|&parent| gltf.adopt(parent, node));
            tops.push(parent.map_or(node, |parent| tops[parent]));
        }
        let (nodes, worlds) = (0..tops.len(), self.worlds(None));
        let roots = Vec::from_iter(nodes.clone().filter(|&node| tops[node] == node));
        for &root in &roots {
            let joints = Vec::from_iter(nodes.clone().filter(|&node| tops[node] == root));
            let binds = Vec::from_iter(joints.iter().map(|&it| Mat4::from(worlds[it].inverse())));
            let name = if roots.len() == 1 { name } else { &self.joints[root].name };
            let binds = gltf.accessor(&binds);
            let skin = json!({"name": name, "joints": joints, "inverseBindMatrices": binds});
            gltf.add("skins", skin);
        }
        gltf.json["scene"] = gltf.add("scenes", json!({"name": name, "nodes": roots})).into();
        let is_keyed = |it: &Joint| !(it.translations.is_empty() && it.rotations.is_empty());
        if self.joints.iter().any(is_keyed) {
            let times = gltf.accessor(&frame_times(self.frames, self.rate));
            let mut channels = Channels::default();
            for (node, joint) in self.joints.iter().enumerate() {
                if !joint.translations.is_empty() {
                    channels.add(node, "translation", times, gltf.accessor(&joint.translations));
                }
                if !joint.rotations.is_empty() {
                    channels.add(node, "rotation", times, gltf.accessor(&joint.rotations));
                }
            }
            channels.finish(&mut gltf, name, self.rate);
        }
        gltf
    }
}

//! Skins, and skeletons that move no mesh.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{Mat4, Vec3};
use serde_json::json;
use ufbx::{Matrix, Mesh, Node, SkinDeformer};

use super::{Conversion, index_of, number};

fn matrix(it: &Matrix) -> Mat4 {
    let columns = [
        [it.m00, it.m10, it.m20],
        [it.m01, it.m11, it.m21],
        [it.m02, it.m12, it.m22],
        [it.m03, it.m13, it.m23],
    ];
    let [x, y, z, place] = columns.map(|column| Vec3::from(column.map(number)));
    Mat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), place.extend(1.0))
}

fn bone_of(cluster: &ufbx::SkinCluster) -> Option<&Node> {
    cluster.bone_node.as_deref().filter(|node| !node.is_root)
}

pub(super) fn skin_of(mesh: &Mesh) -> Option<&SkinDeformer> {
    let is_usable = |skin: &&SkinDeformer| {
        (1..usize::from(u16::MAX)).contains(&skin.clusters.len())
            && skin.clusters.iter().all(|it| bone_of(it).is_some())
    };
    mesh.skin_deformers.first().map(|skin| &**skin).filter(is_usable)
}

/// The clusters that move a vertex, with weights that sum to one. A vertex that none moves stays
/// with its mesh, which follows the clusters in the list of joints.
pub(super) fn influences(skin: &SkinDeformer, vertex: usize) -> Vec<(u16, f32)> {
    let own = skin
        .vertices
        .get(vertex)
        .map(|it| &(*skin.weights)[it.weight_begin as usize..][..it.num_weights as usize]);
    let mut pulls = Vec::<(u16, f32)>::new();
    for pull in own.unwrap_or_default().iter().filter(|it| number(it.weight) > 1e-12) {
        match pulls.iter_mut().find(|(cluster, _)| u32::from(*cluster) == pull.cluster_index) {
            Some((_, weight)) => *weight += number(pull.weight),
            None => pulls.push((pull.cluster_index as u16, number(pull.weight))),
        }
    }
    if pulls.is_empty() {
        pulls.push((skin.clusters.len() as u16, 1.0));
    }
    let sum: f32 = pulls.iter().map(|it| it.1).sum();
    pulls.iter_mut().for_each(|it| it.1 /= sum);
    pulls
}

impl Conversion<'_, '_> {
    /// Returns whether each skin's joints are below one node, as glTF wants.
    pub(super) fn add_skins(&mut self) -> bool {
        let nodes =
            Vec::from_iter(self.scene.nodes.iter().filter_map(|it| Some((index_of(it)?, &**it))));
        // For each node, the top of its tree and the first bone on the way down from there.
        let mut tops = HashMap::<usize, (usize, Option<usize>)>::new();
        for &(index, node) in &nodes {
            let above =
                node.parent.as_deref().and_then(index_of).and_then(|it| tops.get(&it).copied());
            let (top, bone) = above.unwrap_or((index, None));
            tops.insert(index, (top, bone.or(node.bone.is_some().then_some(index))));
        }
        let (mut are_rooted, mut skinned) = (true, HashSet::new());
        for &(index, node) in &nodes {
            let has_faces = !self.gltf.json["nodes"][index]["mesh"].is_null();
            let Some(mesh) = node.mesh.as_deref().filter(|_| has_faces) else { continue };
            let Some(skin) = skin_of(mesh) else { continue };
            let joints = self.joints_of(index, mesh, skin);
            let of = |(joint, _): &(usize, Mat4)| tops.get(joint).copied();
            are_rooted &=
                joints.iter().filter_map(of).all(|it| Some(it.0) == of(&joints[0]).map(|it| it.0));
            skinned.extend(joints.iter().filter_map(|it| of(it)?.1));
            self.gltf.json["nodes"][index]["skin"] =
                self.add_skin(&node.element.name, joints).into();
        }
        let mut bare = BTreeMap::<usize, Vec<_>>::new();
        for &(index, node) in nodes.iter().filter(|(_, node)| node.bone.is_some()) {
            if let Some(top) = tops[&index].1.filter(|top| !skinned.contains(top)) {
                let bind = matrix(&ufbx::matrix_invert(&node.node_to_world));
                bare.entry(top).or_default().push((index, bind));
            }
        }
        for (top, joints) in bare {
            self.add_skin(&nodes[top].1.element.name, joints);
        }
        are_rooted
    }

    /// With their inverse bind matrices.
    fn joints_of(&mut self, owner: usize, mesh: &Mesh, skin: &SkinDeformer) -> Vec<(usize, Mat4)> {
        use ufbx::SkinningMethod::{BlendedDqLinear, DualQuaternion};
        if matches!(skin.skinning_method, DualQuaternion | BlendedDqLinear) {
            self.reading
                .note("a skin was made for dual quaternions; choose that skinning to see it so");
        }
        if mesh.skin_deformers.len() > 1 {
            self.reading.note("a mesh has several skins; only the first moves it");
        }
        let joint =
            |it: &ufbx::SkinCluster| Some((index_of(bone_of(it)?)?, matrix(&it.geometry_to_bone)));
        let mut joints = Vec::from_iter(skin.clusters.iter().filter_map(|it| joint(it)));
        let is_loose =
            |&vertex: &u32| usize::from(influences(skin, vertex as usize)[0].0) == joints.len();
        if mesh.vertex_indices.iter().any(is_loose) {
            joints.push((owner, Mat4::IDENTITY));
        }
        joints
    }

    /// glTF lists a joint once, so a child stands in for one that comes again.
    fn add_skin(&mut self, name: &str, joints: Vec<(usize, Mat4)>) -> usize {
        let (mut joints, binds): (Vec<_>, Vec<_>) = joints.into_iter().unzip();
        let mut seen = HashSet::new();
        for joint in joints.iter_mut().filter(|joint| !seen.insert(**joint)) {
            let child = self.gltf.add("nodes", json!({"name": "Cluster"}));
            self.gltf.adopt(std::mem::replace(joint, child), child);
        }
        let binds = self.gltf.accessor(&binds);
        self.gltf
            .add("skins", json!({"name": name, "joints": joints, "inverseBindMatrices": binds}))
    }
}

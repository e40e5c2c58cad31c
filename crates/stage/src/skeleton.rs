//! Joints and the bones between them.

use std::collections::BTreeSet;

use glam::{Vec3, Vec4};
use inbetween_core::{Document, NodeId};
use inbetween_render::{Bone, SELECTION_COLOR, Stroke};

use crate::{Coloring, Stage, View, joint_color, view::Visibility};

const BONE_COLOR: Vec4 = Vec4::new(0.72, 0.8, 0.95, 1.0);
const BONE_OPACITY: f32 = 0.9;

/// The joints of a scene's skins. Where there is no skin, every node is a joint.
pub(crate) struct Skeleton {
    is_joint: Vec<bool>,
    /// Whether a node is a joint of a skeleton that moves no mesh, and so has nothing else to show.
    is_bare: Vec<bool>,
    /// Each joint, with the nearest joint above it.
    joints: Vec<(NodeId, Option<NodeId>)>,
}

impl Skeleton {
    pub(crate) fn new(document: &Document, order: &[NodeId]) -> Self {
        let mut is_joint = document.joint_mask();
        let is_bare = bare_joints(document, order, &is_joint);
        if !order.iter().any(|&node| is_joint[node]) {
            order.iter().for_each(|&id| {
                let node = &document.nodes[id];
                is_joint[id] = node.camera.or(node.light).is_none()
                    && !node.meter
                    && !node.marker
                    && node.actor.is_none()
            });
        }
        let (mut above, mut joints) = (vec![None; is_joint.len()], Vec::new());
        for &node in order {
            above[node] = document.nodes[node]
                .parent
                .and_then(|parent| if is_joint[parent] { Some(parent) } else { above[parent] });
            if is_joint[node] {
                joints.push((node, above[node]));
            }
        }
        Self { is_joint, is_bare, joints }
    }

    pub(crate) fn is_bare(&self, node: NodeId) -> bool {
        self.is_bare[node]
    }

    pub(crate) fn has(&self, node: NodeId) -> bool {
        self.is_joint[node]
    }
}

fn bare_joints(document: &Document, order: &[NodeId], is_joint: &[bool]) -> Vec<bool> {
    let (mut moves_mesh, mut is_bare) = (vec![false; is_joint.len()], vec![false; is_joint.len()]);
    let meshes = || order.iter().copied().filter(|&node| document.nodes[node].mesh.is_some());
    let skins = BTreeSet::from_iter(meshes().filter_map(|node| document.nodes[node].skin));
    let joints = skins.into_iter().flat_map(|skin| document.skins[skin].joints.iter().copied());
    meshes().chain(joints).for_each(|node| moves_mesh[node] = true);
    for &node in order.iter().rev() {
        document.nodes[node].parent.inspect(|&parent| moves_mesh[parent] |= moves_mesh[node]);
    }
    for &node in order {
        let above = document.nodes[node].parent.filter(|&parent| is_joint[parent]);
        is_bare[node] = is_joint[node] && above.map_or(!moves_mesh[node], |parent| is_bare[parent]);
    }
    is_bare
}

/// A joint in the world, and the bone that leads to it from the joint above.
pub(crate) struct Limb {
    pub(crate) joint: NodeId,
    pub(crate) at: Vec3,
    pub(crate) from: Option<(NodeId, Vec3)>,
}

impl Stage {
    /// The joints that the view shows: those of shown nodes, and those that drive a shown skin.
    pub(crate) fn limbs(&self, view: &View, visibility: &Visibility) -> Vec<Limb> {
        let has_surfaces = view.display.look.meshes || view.display.look.wireframe;
        let only_bare = !view.display.skeleton
            && has_surfaces
            && self.parts().iter().any(|part| visibility.shown[part.node]);
        let mut shown = visibility.shown.clone();
        if view.focus.isolated.is_some() {
            let skins = self
                .parts()
                .iter()
                .filter(|part| visibility.shown[part.node])
                .filter_map(|part| part.skin);
            skins
                .flat_map(|skin| &self.document.skins[skin].joints)
                .for_each(|&joint| shown[joint] = true);
        }
        let place = |node: NodeId| Vec3::from(self.pose().worlds[node].translation);
        let limb = |&(joint, above): &(NodeId, Option<NodeId>)| Limb {
            joint,
            at: place(joint),
            from: above.filter(|&above| shown[above]).map(|above| (above, place(above))),
        };
        let is_wanted =
            |joint: NodeId| shown[joint] && (!only_bare || self.skeleton.is_bare[joint]);
        self.skeleton.joints.iter().filter(|(joint, _)| is_wanted(*joint)).map(limb).collect()
    }

    pub(crate) fn draw_skeleton(
        &self,
        view: &View,
        visibility: &Visibility,
    ) -> (Vec<Bone>, Vec<Stroke>) {
        let color = |joint: NodeId| match view.display.coloring {
            _ if view.focus.is_selected(joint) => SELECTION_COLOR,
            Coloring::Joints => joint_color(joint).lerp(Vec4::ONE, 0.35),
            _ => BONE_COLOR,
        };
        let limbs = self.limbs(view, visibility);
        let widest = 0.016 * self.footing().radius;
        let mut bones = Vec::new();
        for limb in &limbs {
            let Some((owner, head)) = limb.from else { continue };
            let Some(axis) = (limb.at - head).try_normalize() else { continue };
            // The waist turns with the joint, so that a twist can be seen.
            let frame = self.pose().worlds[owner].matrix3;
            let across = [frame.x_axis, frame.z_axis]
                .map(|column| Vec3::from(column).normalize_or_zero().reject_from_normalized(axis));
            let side = across[usize::from(across[0].length() < 0.5)]
                .normalize_or(axis.any_orthonormal_vector());
            let width = (0.1 * head.distance(limb.at)).min(widest);
            bones.push(Bone {
                head,
                tail: limb.at,
                side: side * width,
                color: color(owner).with_w(BONE_OPACITY).into(),
            });
        }
        let depth = |bone: &Bone| (bone.head + bone.tail).dot(view.eye.forward());
        bones.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        let size = if limbs.len() > 500 { 2.0 } else { 5.0 };
        let mut dots: Vec<_> =
            limbs.iter().map(|limb| Stroke::dot(limb.at, size, color(limb.joint))).collect();
        // A selected node with no mesh to outline gets a dot, whether or not the skeleton is shown.
        let bare = view.focus.selection().filter(|&node| self.document.nodes[node].mesh.is_none());
        dots.extend(bare.map(|node| Stroke::dot(self.anchor(node), 9.0, SELECTION_COLOR)));
        (bones, dots)
    }
}

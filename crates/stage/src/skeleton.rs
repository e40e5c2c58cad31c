//! Joints and the bones between them.

use glam::{Vec3, Vec4};
use inbetween_core::{Document, NodeId};
use inbetween_render::{Bone, SELECTION_COLOR, Stroke};

use crate::{Coloring, Stage, View, joint_color, view::Visibility};

const BONE_COLOR: Vec4 = Vec4::new(0.72, 0.8, 0.95, 1.0);
const BONE_OPACITY: f32 = 0.9;

/// The joints of a scene's skins. Where there is no skin, every node is a joint.
pub(crate) struct Skeleton {
    is_joint: Vec<bool>,
    /// Each joint, with the nearest joint above it.
    joints: Vec<(NodeId, Option<NodeId>)>,
}

impl Skeleton {
    pub(crate) fn new(document: &Document, order: &[NodeId]) -> Self {
        let mut is_joint = document.joint_mask();
        if !order.iter().any(|&node| is_joint[node]) {
            order.iter().for_each(|&id| {
                let node = &document.nodes[id];
                is_joint[id] =
                    node.camera.or(node.light).is_none() && !node.meter && node.actor.is_none()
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
        Self { is_joint, joints }
    }

    pub(crate) fn has(&self, node: NodeId) -> bool {
        self.is_joint[node]
    }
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
        if !view.display.skeleton
            && has_surfaces
            && self.parts().iter().any(|part| visibility.shown[part.node])
        {
            return Vec::new();
        }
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
        self.skeleton.joints.iter().filter(|(joint, _)| shown[*joint]).map(limb).collect()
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

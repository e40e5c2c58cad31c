//! Turning a pose into its mirror image.
//!
//! Each node is paired with its counterpart by name or by place, and the two frames are related
//! through the pose that the skin was bound in. So it does not matter which way a rig's joint axes
//! point, nor that its rest pose is lopsided.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::{Aabb, Document, NodeId, Poser, Transform};

pub struct Mirror {
    counterparts: Vec<NodeId>,
    /// For each node, from its own axes to the reflections of those of its counterpart.
    reflections: Vec<Mat3>,
    /// The same for the world, which is the parent of the roots.
    across: Mat3,
}

/// The name with its words for left and right exchanged.
fn other_side(name: &str) -> String {
    let (mut words, mut last) = (Vec::<String>::new(), '_');
    for letter in name.chars() {
        let continues = letter.is_alphabetic()
            && last.is_alphabetic()
            && !(letter.is_uppercase() && last.is_lowercase());
        match words.last_mut().filter(|_| continues) {
            Some(word) => word.push(letter),
            None => words.push(letter.into()),
        }
        last = letter;
    }
    let swap = |word: String| {
        let pairs = [
            ("Left", "Right"),
            ("left", "right"),
            ("LEFT", "RIGHT"),
            ("左", "右"),
            ("L", "R"),
            ("l", "r"),
        ];
        let swapped =
            pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(from, to)| {
                let rest = word.strip_prefix(from)?;
                // One letter counts only by itself, or before a capital as in LHipJoint.
                let mut following = rest.chars();
                let stands_out = following
                    .next()
                    .is_none_or(|next| next.is_uppercase() && following.any(char::is_lowercase));
                (from.len() > 1 || stands_out).then(|| format!("{to}{rest}"))
            });
        swapped.unwrap_or(word)
    };
    words.into_iter().map(swap).collect()
}

impl Mirror {
    pub fn new(document: &Document) -> Self {
        let rest = Poser::new(document).pose().worlds.clone();
        let mut frames = rest.clone();
        for skin in document.skins.iter().rev() {
            // Bind poses are in the mesh's own space. The first joint places that in the world, to the
            // nearest quarter turn, since the joint itself may lean at rest.
            let Some((&first, &unbind)) = skin.joints.first().zip(skin.inverse_binds.first())
            else {
                continue;
            };
            let placement = squared(rest[first] * unbind);
            for (&joint, unbind) in skin.joints.iter().zip(&skin.inverse_binds) {
                let bound = placement * unbind.inverse();
                frames[joint] = if bound.is_finite() { bound } else { rest[joint] };
            }
        }
        let place = |node: NodeId| Vec3::from(frames[node].translation);
        let live = || (0..frames.len()).filter(|&node| !document.nodes[node].deleted);
        let root = |node: NodeId| document.ancestry(node).last();
        let mut named = HashMap::new();
        for node in live() {
            named.entry((root(node), &*document.nodes[node].name)).or_insert(node);
            named.entry((None, &*document.nodes[node].name)).or_insert(node);
        }
        let mut counterparts: Vec<NodeId> = (0..frames.len()).collect();
        for node in live() {
            let other = other_side(&document.nodes[node].name);
            let found = named.get(&(root(node), &*other)).or(named.get(&(None, &*other)));
            if let Some(&found) = found.filter(|_| other != document.nodes[node].name) {
                counterparts[node] = found;
            }
        }
        let apart: Vec3 = live().map(|node| (place(node) - place(counterparts[node])).abs()).sum();
        let axis = if apart == Vec3::ZERO { 0 } else { apart.max_position() };
        let across = Mat3::from_diagonal(Vec3::ONE - 2.0 * Vec3::AXES[axis]);

        // A node whose name gives no side is paired with the child of its parent's counterpart that
        // lies opposite to it.
        let slack = 0.02 * Aabb::around(live().map(place)).radius();
        let roots: Vec<NodeId> =
            live().filter(|&node| document.nodes[node].parent.is_none()).collect();
        for node in document.descend(&roots) {
            let Some(parent) = document.nodes[node].parent.filter(|_| counterparts[node] == node)
            else {
                continue;
            };
            let (other_parent, offset) = (counterparts[parent], place(node) - place(parent));
            let miss =
                |&other: &NodeId| (place(other) - place(other_parent)).distance(across * offset);
            let nearest = document.nodes[other_parent]
                .children
                .iter()
                .copied()
                .min_by(|a, b| miss(a).total_cmp(&miss(b)));
            if other_parent != parent || miss(&node) > slack {
                counterparts[node] = nearest.filter(|other| miss(other) <= slack).unwrap_or(node);
            }
        }
        let axes = |node: NodeId| {
            let Transform { rotation, scale, .. } = Transform::nearest(frames[node]);
            Mat3::from_quat(rotation) * Mat3::from_diagonal(scale.signum())
        };
        let reflection = |node: NodeId| axes(counterparts[node]).transpose() * across * axes(node);
        Self { reflections: (0..frames.len()).map(reflection).collect(), counterparts, across }
    }

    /// The node on the other side, or the same node if it is in the middle.
    pub fn counterpart(&self, node: NodeId) -> NodeId {
        self.counterparts[node]
    }

    /// The transform that makes a node the mirror image of its counterpart, which has `theirs`.
    pub fn reflect(&self, document: &Document, node: NodeId, theirs: Transform) -> Transform {
        let (own, other) = (self.reflections[node], self.counterparts[node]);
        let into_parent = document.nodes[node]
            .parent
            .map_or(self.across, |parent| self.reflections[parent])
            .transpose();
        let [rest, their_rest] = [node, other].map(|node| document.nodes[node].rest);
        let signs = |rest: Transform| Mat3::from_diagonal(rest.scale.signum());
        let rotation =
            into_parent * Mat3::from_quat(theirs.rotation) * signs(their_rest) * own * signs(rest);
        let growth = (theirs.scale / their_rest.scale)
            .map(|factor| if factor.is_finite() { factor } else { 1.0 });
        let squares =
            Mat3::from_cols_array(&own.transpose().to_cols_array().map(|number| number * number));
        Transform {
            rotation: Quat::from_mat3(&rotation).normalize(),
            translation: rest.translation
                + into_parent * (theirs.translation - their_rest.translation),
            scale: rest.scale * (1.0 + squares * (growth - 1.0)),
        }
    }
}

/// A placement with its rotation rounded to quarter turns.
fn squared(placement: Affine3A) -> Affine3A {
    let along = |column: glam::Vec3A| {
        let axis = column.abs().max_position();
        glam::Vec3A::AXES[axis] * column.length().copysign(column[axis])
    };
    let [x, y, z] = [0, 1, 2].map(|axis| along(placement.matrix3.col(axis)));
    let rounded = Affine3A::from_cols(x, y, z, placement.translation);
    if rounded.matrix3.determinant() == 0.0 { placement } else { rounded }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Moment, Node, Property};

    #[test]
    fn sides_are_read_from_names_in_the_usual_styles() {
        for (name, other) in [
            ("mixamorig:LeftUpLeg", "mixamorig:RightUpLeg"),
            ("upper_arm.L.001", "upper_arm.R.001"),
            ("J_Bip_R_Hand", "J_Bip_L_Hand"),
            ("LHipJoint", "RHipJoint"),
            ("thigh_l", "thigh_r"),
            ("Root", "Root"),
            ("LEG", "LEG"),
            ("lower", "lower"),
        ] {
            assert_eq!(other_side(name), other);
        }
    }

    /// The two arms have unrelated joint axes, and the hands have no side in their names.
    #[test]
    fn a_mirrored_pose_puts_each_joint_opposite_its_counterpart() {
        let turn =
            |seed: f32| Quat::from_scaled_axis(Vec3::new(seed.sin(), seed.cos(), seed / 3.0));
        let places =
            [[0.0, 1.0, 0.0], [0.2, 1.5, 0.1], [0.7, 1.4, 0.0], [-0.2, 1.5, 0.1], [-0.7, 1.4, 0.0]];
        let worlds = [0, 1, 2, 3, 4].map(|node| {
            Affine3A::from_rotation_translation(turn(node as f32), places[node].into())
        });
        let links = [
            ("Hips", None, &[1, 3][..]),
            ("Arm.L", Some(0), &[2]),
            ("a", Some(1), &[]),
            ("Arm.R", Some(0), &[4]),
            ("b", Some(3), &[]),
        ];
        let node =
            |(id, (name, parent, children)): (usize, (&str, Option<usize>, &[usize]))| Node {
                name: name.into(),
                parent,
                children: children.into(),
                rest: Transform::nearest(
                    parent.map_or(worlds[id], |parent| worlds[parent].inverse() * worlds[id]),
                ),
                ..Node::default()
            };
        let document = Document {
            nodes: links.into_iter().enumerate().map(node).collect(),
            ..Document::default()
        };
        let mirror = Mirror::new(&document);
        let posed = |id: usize| Transform {
            rotation: turn(7.0 + id as f32),
            translation: document.nodes[id].rest.translation + 0.1,
            scale: Vec3::ONE,
        };
        let worlds_of = |local: &dyn Fn(usize) -> Transform| {
            let values = |id: usize| {
                [
                    (Property::Rotation(id), local(id).rotation.to_array().into()),
                    (Property::Translation(id), local(id).translation.to_array().into()),
                ]
            };
            let moment = Moment { held: (0..5).flat_map(values).collect(), ..Moment::default() };
            Poser::new(&document).seek(&document, &moment).worlds.clone()
        };
        let (before, after) = (
            worlds_of(&posed),
            worlds_of(&|id| mirror.reflect(&document, id, posed(mirror.counterpart(id)))),
        );
        for (id, other) in [0, 3, 4, 1, 2].into_iter().enumerate() {
            let expected = before[other].translation * glam::Vec3A::new(-1.0, 1.0, 1.0);
            assert!(after[id].translation.abs_diff_eq(expected, 1e-5), "node {id}");
        }
    }
}

//! Finding the arms, legs and hips of any tree of nodes, from its rest pose.

use glam::{Affine3A, Quat, Vec3};

use super::{Chain, Limb, Posture};
use crate::{Aabb, Document, NodeId, Poser, Transform};

/// The shares of a skeleton's size that a limb is at least, and that what hangs from each side of a
/// fork is.
const LIMB: f32 = 0.13;
const BRANCH: f32 = 0.13;
/// The most joints that follow a node which ends no limb, unless more are asked for.
const USUAL_CHAIN: usize = 6;

/// What IK needs to know of a document's rest pose.
#[derive(Debug)]
pub struct Rig<'a> {
    pub(super) document: &'a Document,
    pub(super) rest: Vec<Affine3A>,
    /// The length of the longest run of bones below each node.
    spans: Vec<f32>,
    /// The top of each node's skeleton.
    tops: Vec<NodeId>,
    /// For each of those tops, the box round its joints.
    bounds: Vec<Aabb>,
    is_joint: Vec<bool>,
}

impl<'a> Rig<'a> {
    pub fn new(document: &'a Document) -> Self {
        let (nodes, is_joint) = (&document.nodes, document.joint_mask());
        let rest = Poser::new(document).pose().worlds.clone();
        let roots = Vec::from_iter((0..nodes.len()).filter(|&node| nodes[node].parent.is_none()));
        let order = Vec::from_iter(document.descend(&roots));
        let (mut tops, mut spans) = (Vec::from_iter(0..nodes.len()), vec![0f32; nodes.len()]);
        for &node in &order {
            // A skeleton starts at its first joint. Where there is no skin, the whole tree is one.
            let above = nodes[node].parent.map(|parent| tops[parent]);
            tops[node] = above.filter(|&top| is_joint[top] || !is_joint[node]).unwrap_or(node);
        }
        let mut places = vec![Vec::new(); nodes.len()];
        for &node in order.iter().rev().filter(|&&node| !nodes[node].marker) {
            places[tops[node]].push(rest[node].translation);
            if let Some(parent) = nodes[node].parent {
                let bone = rest[node].translation.distance(rest[parent].translation);
                spans[parent] = spans[parent].max(spans[node] + bone);
            }
        }
        let bounds = places.into_iter().map(Aabb::around).collect();
        Self { document, rest, spans, tops, bounds, is_joint }
    }

    pub fn position(&self, node: NodeId) -> Vec3 {
        self.rest[node].translation.into()
    }

    pub(crate) fn rest_matrix(&self, node: NodeId) -> Affine3A {
        self.rest[node]
    }

    /// The metres in a unit of a node's translation.
    pub(crate) fn unit(&self, node: NodeId) -> f32 {
        let parent = self.document.nodes[node].parent.map(|parent| self.rest[parent].matrix3);
        let unit =
            parent.map(|by| by.x_axis.length().max(by.y_axis.length()).max(by.z_axis.length()));
        unit.filter(|unit| unit.is_normal()).unwrap_or(1.0)
    }

    pub fn rotation(&self, node: NodeId) -> Quat {
        Transform::nearest(self.rest[node]).rotation
    }

    /// The diagonal of the box round a node's skeleton.
    pub fn size(&self, node: NodeId) -> f32 {
        Some(2.0 * self.bounds[self.tops[node]].radius()).filter(|it| it.is_finite()).unwrap_or(0.0)
    }

    pub fn forward(&self) -> Vec3 {
        if self.document.faces_away { Vec3::NEG_Z } else { Vec3::Z }
    }

    pub(crate) fn are_kin(&self, a: NodeId, b: NodeId) -> bool {
        self.tops[a] == self.tops[b]
    }

    /// Whether a node is in the lowest quarter of its skeleton.
    pub fn is_low(&self, node: NodeId) -> bool {
        let bounds = &self.bounds[self.tops[node]];
        self.position(node).y < bounds.min.y + 0.25 * (bounds.max.y - bounds.min.y)
    }

    fn is_fork(&self, node: NodeId) -> bool {
        let is_long = |child: &&NodeId| self.spans[**child] > BRANCH * self.size(node);
        self.document.nodes[node].children.iter().filter(is_long).count() > 1
    }

    /// The nodes above one in its own skeleton, nearest first.
    pub(super) fn above(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.document.ancestry(node).skip(1).take_while(move |&other| self.are_kin(node, other))
    }

    /// The topmost fork of a node's skeleton that it hangs from, or else the skeleton's top.
    pub fn hips(&self, node: NodeId) -> NodeId {
        let line = std::iter::once(node).chain(self.above(node));
        line.filter(|&other| self.is_fork(other)).last().unwrap_or(self.tops[node])
    }

    /// Whether a joint only spreads a twist along a bone, as its name tells.
    pub(super) fn is_twist(&self, node: NodeId) -> bool {
        let own = &self.document.nodes[node];
        let name = own.name.to_lowercase();
        let parent = own.parent.map(|parent| self.document.nodes[parent].name.to_lowercase());
        // Rigify splits "DEF-thigh.L" into itself and "DEF-thigh.L.001".
        let is_half = parent.is_some_and(|parent| {
            name.starts_with("def")
                && name.strip_prefix(&parent).is_some_and(|end| end.ends_with("001"))
        });
        is_half || name.contains("twist") || name.contains("roll")
    }

    /// The arm or the leg that ends at a node. Short bones at its end, such as a foot's, go with the
    /// lower bone.
    pub fn limb(&self, end: NodeId) -> Option<Limb> {
        let size = self.size(end);
        let distance = |a: NodeId, b: NodeId| self.position(a).distance(self.position(b));
        let line = self.above(end).take_while(|&node| !self.is_fork(node));
        let mut joints = Vec::from_iter(line.filter(|&node| !self.is_twist(node)).take(12));
        joints.dedup_by(|a, b| distance(*a, *b) < 0.01 * size);
        let fits = |&(place, pair): &(usize, &[NodeId])| {
            let (lower, upper) = (distance(end, pair[0]), distance(pair[0], pair[1]));
            let least = if place + 2 == joints.len() { 0.3 } else { 0.6 };
            lower > least * upper && upper > 0.4 * lower && lower + upper > LIMB * size
        };
        let (_, &[middle, root]) = joints.windows(2).enumerate().find(fits)? else { return None };
        let [top, bend, tip] = [root, middle, end].map(|node| self.position(node));
        let usual = if self.is_low(end) { self.toes(end) } else { -self.forward() };
        let is_bent = (bend - top).angle_between(tip - bend) > 0.3;
        let toward = if is_bent { (bend - top).reject_from(tip - top) } else { usual };
        Some(Limb::resting(self.rest[root], [root, middle, end], toward))
    }

    /// The way that a foot points.
    fn toes(&self, foot: NodeId) -> Vec3 {
        let level = |node: NodeId| (self.position(node) - self.position(foot)).with_y(0.0);
        let furthest = self.document.descend(&[foot]).filter(|&it| !self.document.nodes[it].marker);
        let furthest = furthest.map(level).max_by(|a, b| a.length().total_cmp(&b.length()));
        furthest.filter(|it| it.length() > 0.03 * self.size(foot)).unwrap_or(self.forward())
    }

    /// The limb that is to follow a node: its own, or for a foot that hangs from the root as an IK
    /// control does, the one whose tip it lies on.
    pub(super) fn follower(&self, node: NodeId) -> Option<Limb> {
        let nodes = &self.document.nodes;
        let apart = |other: NodeId| self.position(other).distance(self.position(node));
        self.limb(node).or_else(|| {
            let is_loose =
                self.is_joint[node] && self.document.ancestry(self.hips(node)).all(|it| it != node);
            let tips = self.document.descend(&[self.tops[node]]).filter(|&other| {
                is_loose
                    && nodes[other].children.is_empty()
                    && nodes[other].mesh.is_none()
                    && apart(other) < 0.05 * self.size(node)
                    && self.hips(other) != self.hips(node)
            });
            tips.filter_map(|tip| self.limb(tip))
                .min_by(|a, b| apart(a.end).total_cmp(&apart(b.end)))
        })
    }

    /// The limb whose knee or elbow a node is.
    pub fn bent_by(&self, middle: NodeId) -> Option<Limb> {
        let longest = |&node: &NodeId| {
            let length = |child: &NodeId| {
                self.spans[*child] + self.position(*child).distance(self.position(node))
            };
            let children = self.document.nodes[node].children.iter().copied();
            children
                .filter(|&it| !self.document.nodes[it].marker)
                .max_by(|a, b| length(a).total_cmp(&length(b)))
        };
        let below = std::iter::successors(longest(&middle), longest).take(4);
        let limb = below
            .filter(|&it| !self.is_twist(it))
            .filter_map(|it| self.limb(it))
            .find(|it| it.middle == middle)?;
        // A shoulder is the middle of a collar bone and an upper arm, but the arm has the better claim.
        self.bent_by(limb.end)
            .is_none_or(|next| next.root != middle || self.span_of(next) < self.span_of(limb))
            .then_some(limb)
    }

    fn span_of(&self, limb: Limb) -> f32 {
        let [root, middle, end] = [limb.root, limb.middle, limb.end].map(|it| self.position(it));
        root.distance(middle) + middle.distance(end)
    }

    /// The tops of the skeletons that have joints.
    pub fn skeletons(&self) -> impl Iterator<Item = NodeId> {
        (0..self.tops.len()).filter(|&node| self.tops[node] == node && self.is_joint[node])
    }

    /// The arms and the legs of a node's skeleton, each with the node that it is dragged by.
    pub fn limbs(&self, node: NodeId) -> Vec<(Limb, NodeId)> {
        let all = Vec::from_iter(self.document.descend(&[self.tops[node]]));
        let limbs = Vec::from_iter(
            all.iter().filter(|&&it| self.spans[it] > 0.0).filter_map(|&it| self.bent_by(it)),
        );
        let grip = |limb: &Limb| {
            let is_tip = self.document.nodes[limb.end].children.is_empty();
            let drives = |it: &&NodeId| {
                is_tip && self.limb(**it).is_none() && self.follower(**it) == Some(*limb)
            };
            all.iter().find(drives).copied().unwrap_or(limb.end)
        };
        // A leg of three bones has two knees, and the lower one ends at its foot.
        let last = limbs.iter().filter(|limb| limbs.iter().all(|other| other.middle != limb.end));
        last.map(|limb| (*limb, grip(limb))).collect()
    }

    /// The ankles of a node's skeleton, from its left to its right.
    pub fn feet(&self, node: NodeId) -> Vec<NodeId> {
        let mut feet = Vec::from_iter(
            self.limbs(node).into_iter().map(|it| it.1).filter(|&it| self.is_low(it)),
        );
        let side = |foot: &NodeId| self.position(*foot).dot(self.forward().cross(Vec3::Y));
        feet.sort_by(|a, b| side(a).total_cmp(&side(b)));
        feet
    }

    /// What people expect to follow a node: its limb, or the joints up to the nearest fork.
    pub fn usual_chain(&self, node: NodeId) -> Chain {
        if self.bent_by(node).is_none() && self.follower(node).is_some() {
            return Chain::Limb;
        }
        let (hips, is_bone) = (self.hips(node), self.is_joint[self.tops[node]]);
        if !is_bone || self.document.ancestry(hips).any(|above| above == node) {
            return Chain::Itself;
        }
        let free = self.above(node).take_while(|&it| !self.is_fork(it)).take(USUAL_CHAIN).count();
        match self.document.nodes[node].parent {
            Some(parent) if free == 0 && self.document.ancestry(hips).any(|it| it == parent) => {
                Chain::Itself
            }
            _ => Chain::Joints(free.max(1) as u32),
        }
    }

    /// Does something with the rest pose as a posture.
    pub(super) fn at_rest<T>(&self, work: impl FnOnce(&Posture) -> T) -> T {
        let mut worlds = self.rest.clone();
        work(&Posture { nodes: &self.document.nodes, locals: &mut [], worlds: &mut worlds })
    }
}

//! The nodes that could be parts of a body, and what can be measured of them without knowing which.

use glam::{Affine3A, Vec3};
use inbetween_core::{Aabb, Deformer, Document, Moment, NodeId, Part, Playing, Poser, Skinning};

use super::names::{Name, is_control};

/// How many poses of a clip are looked at.
const SAMPLES: usize = 16;

pub(super) struct Bones<'a> {
    pub(super) document: &'a Document,
    /// Parents first.
    pub(super) all: Vec<NodeId>,
    /// For each node, those of its children that are bones.
    pub(super) below: Vec<Vec<NodeId>>,
    /// For each node, a box round the vertices that it has the most weight on, at rest.
    pub(super) flesh: Vec<Aabb>,
    /// For each node, whether any vertex follows it.
    pub(super) deforms: Vec<bool>,
    /// For each node, the length of the longest chain from its parent down through it.
    pub(super) reach: Vec<f32>,
    /// The rest pose, and then some from the first clip: a capture's rest pose may be a heap.
    pub(super) poses: Vec<Vec<Affine3A>>,
}

fn poses(document: &Document) -> Vec<Vec<Affine3A>> {
    let mut poser = Poser::new(document);
    let mut poses = vec![poser.pose().worlds.clone()];
    if let Some(clip) = document.clips.iter().position(|clip| !clip.tracks.is_empty()) {
        let step = document.clips[clip].duration() / SAMPLES as f64;
        poses.extend((0..SAMPLES).map(|sample| {
            let moment = Moment::new(Playing::Clip(clip), (sample as f64 + 0.5) * step);
            poser.seek(document, &moment).worlds.clone()
        }));
    }
    poses
}

/// A mesh that is not skinned belongs to its nearest `owner`.
fn flesh(document: &Document, owners: &[bool]) -> (Vec<Aabb>, Vec<bool>) {
    let (mut boxes, mut deforms) = (vec![Aabb::EMPTY; owners.len()], vec![false; owners.len()]);
    let poser = Poser::new(document);
    for part in Part::of_scene(document, document.default_scene) {
        let owner = document.ancestry(part.node).find(|&node| owners[node]);
        if part.skin.is_none() && owner.is_none() {
            continue;
        }
        let deformer = Deformer::new(document, poser.pose(), &part, Skinning::Linear);
        let (geometry, world) = (part.geometry(document), poser.pose().worlds[part.node]);
        for vertex in 0..geometry.positions.len() {
            let (mut point, mut heaviest) = (deformer.position(vertex), (owner, 0.0));
            match part.skin {
                Some(skin) => {
                    for (joint, weight) in geometry.influences_on(vertex) {
                        let joint = document.skins[skin].joints[joint];
                        deforms[joint] |= weight > 0.0;
                        if weight > heaviest.1 {
                            heaviest = (Some(joint), weight);
                        }
                    }
                }
                None => point = world.transform_point3(point),
            }
            if let Some(node) = heaviest.0.filter(|_| point.is_finite()) {
                (boxes[node], deforms[node]) = (boxes[node].union(Aabb::around([point])), true);
            }
        }
    }
    (boxes, deforms)
}

impl<'a> Bones<'a> {
    /// With `skinned`, they are the joints of skins with what lies above them and the tips of their
    /// chains. Without, they are all the nodes, as for a puppet of rigid parts.
    pub(super) fn new(document: &'a Document, skinned: bool) -> Self {
        let (nodes, count) = (&document.nodes, document.nodes.len());
        let order: Vec<NodeId> = document.scene_nodes(document.default_scene).collect();
        let joints = if skinned { document.joint_mask() } else { vec![true; count] };
        let (flesh, deforms) = flesh(document, &joints);
        // A prop in the hand of a bare skeleton does not make its other joints idle.
        let tally = |mask: &[bool]| mask.iter().filter(|&&it| it).count();
        let is_bare = tally(&deforms) < 5.min(tally(&joints));
        let mut is_bone = vec![false; count];
        for &node in order.iter().rev() {
            let counts = if is_bare { !is_control(&nodes[node].name) } else { deforms[node] };
            is_bone[node] |= joints[node] && counts && !nodes[node].marker;
            if let Some(parent) = nodes[node].parent {
                is_bone[parent] |= is_bone[node];
            }
        }
        let mut below = vec![Vec::new(); count];
        for &node in &order {
            let children = nodes[node].children.iter().copied();
            below[node] = children.clone().filter(|&child| is_bone[child]).collect();
            if is_bone[node] && below[node].is_empty() {
                let is_tip = |&child: &NodeId| {
                    let own = &nodes[child];
                    !own.marker && own.mesh.is_none() && !is_control(&own.name)
                };
                below[node] = children.filter(is_tip).collect();
                below[node].iter().for_each(|&tip| is_bone[tip] = true);
            }
        }
        let all: Vec<NodeId> = order.into_iter().filter(|&node| is_bone[node]).collect();
        let (reach, poses) = (vec![0.0; count], poses(document));
        let mut bones = Self { document, all, below, flesh, deforms, reach, poses };
        for node in bones.all.clone().into_iter().rev() {
            let own = nodes[node].parent.map_or(0.0, |parent| bones.distance(parent, node));
            let further = bones.below[node].iter().map(|&child| bones.reach[child]);
            bones.reach[node] = own + further.fold(0.0, f32::max);
        }
        bones
    }

    pub(super) fn name(&self, node: NodeId) -> Name {
        Name::new(&self.document.nodes[node].name)
    }

    pub(super) fn at_rest(&self, node: NodeId) -> Vec3 {
        self.poses[0][node].translation.into()
    }

    pub(super) fn distance(&self, a: NodeId, b: NodeId) -> f32 {
        self.at_rest(a).distance(self.at_rest(b))
    }

    /// The mean of a measure of where nodes are. The rest pose counts as much as all the others.
    pub(super) fn usually(&self, measure: impl Fn(&dyn Fn(NodeId) -> Vec3) -> f32) -> f32 {
        let of = |pose: &Vec<Affine3A>| measure(&|node| pose[node].translation.into());
        let (rest, others) = (of(&self.poses[0]), &self.poses[1..]);
        if others.is_empty() {
            return rest;
        }
        (rest + others.iter().map(of).sum::<f32>() / others.len() as f32) / 2.0
    }

    pub(super) fn height(&self, node: NodeId) -> f32 {
        self.usually(|at| at(node).y)
    }

    /// The longest chain that starts at a node.
    pub(super) fn chain(&self, first: NodeId) -> Vec<NodeId> {
        let longest = |&node: &NodeId| super::best(self.below[node].clone(), |&it| self.reach[it]);
        std::iter::successors(Some(first), longest).take(32).collect()
    }

    pub(super) fn is_within(&self, node: NodeId, top: NodeId) -> bool {
        self.document.ancestry(node).any(|above| above == top)
    }
}

//! Morph targets whose weights follow the pose.
//!
//! Lewis, Cordner and Fong, "Pose Space Deformation", 2000, interpolate example shapes with Gaussian
//! radial basis functions. We make two changes. The kernel is a power of the squared cosine of half
//! the angle between two rotations, which is near a Gaussian but smooth over all rotations. And plain
//! interpolation overshoots between close examples and fades past the last one, so we keep the
//! positive part of each cardinal function and scale those to sum to one. A weight is then within 0
//! and 1, has a continuous slope, and holds where a joint bends further than its example.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DQuat, Quat, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Clip, Document, Moment, NodeId, Pose, Property, cholesky};

/// What is left of a joint's likeness half a turn away, so that no pose is unlike every example.
/// Less would make weights change abruptly there, and more would let a twist bring on a bend's shape.
const FLOOR: f64 = 0.1;
/// Poses are the same if their [`apart`] is below this, which is half a degree.
const SAME: f64 = 1.7e-5;

/// A morph target that shows in full in one pose of some joints, and not at all at rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Corrective {
    /// The index of the morph target.
    pub shape: usize,
    /// The indices of the nodes whose rotations drive it.
    pub joints: Vec<NodeId>,
    /// For each of those, its own rotation in the example pose, as a quaternion [x, y, z, w].
    pub rotations: Vec<[f32; 4]>,
    /// A factor on its weight, where no clip keys one.
    #[serde(default = "full")]
    pub strength: f32,
}

fn full() -> f32 {
    1.0
}

impl Corrective {
    /// The most that a node may have, and the most joints that may drive one.
    pub const MOST: usize = 256;
    pub(crate) const STRENGTHS: [f32; 2] = [0.0, 10.0];

    /// Why a node cannot have these, if it cannot.
    pub fn check_all(all: &[Self], document: &Document, node: NodeId) -> Result<(), String> {
        if all.len() > Self::MOST {
            return Err(format!("a node may have {} correctives at most", Self::MOST));
        }
        let mut shapes = BTreeSet::new();
        for Self { shape, joints, rotations, strength } in all {
            let is_node = |&joint: &NodeId| document.nodes.get(joint).is_some_and(|it| !it.deleted);
            let is_unit = |&it: &[f32; 4]| (Vec4::from(it).length() - 1.0).abs() < 1e-3;
            let [least, most] = Self::STRENGTHS;
            let fault = if *shape >= document.nodes[node].weights.len() || !shapes.insert(shape) {
                "is not a morph target of the node, or is listed twice".into()
            } else if !(1..=Self::MOST).contains(&joints.len())
                || BTreeSet::from_iter(joints).len() < joints.len()
                || !joints.iter().all(is_node)
            {
                format!("needs from 1 to {} different nodes in \"joints\"", Self::MOST)
            } else if rotations.len() != joints.len() || !rotations.iter().all(is_unit) {
                "needs a unit quaternion in \"rotations\" for each joint".into()
            } else if !(least..=most).contains(strength) {
                format!("needs a strength from {least} to {most}")
            } else {
                continue;
            };
            return Err(format!("shape {shape} {fault}"));
        }
        Ok(())
    }

    /// Its pose of some joints. Those that do not drive it are at rest.
    fn example(&self, document: &Document, joints: &[NodeId]) -> Vec<DQuat> {
        let rotation = |&joint: &NodeId| {
            let place = self.joints.iter().position(|&own| own == joint);
            let own = place.map(|place| Quat::from_array(self.rotations[place]));
            unit(own.unwrap_or(document.nodes[joint].rest.rotation))
        };
        joints.iter().map(rotation).collect()
    }

    /// Whether its pose can be told from the rest pose.
    pub(crate) fn is_posed(&self, document: &Document) -> bool {
        apart(&self.example(document, &self.joints), &resting(document, &self.joints)) >= SAME
    }

    /// Whether it is interpolated along with another, and has the same pose as that.
    pub(crate) fn coincides(&self, other: &Self, document: &Document) -> bool {
        let [own, others] = [self, other].map(|it| it.example(document, &self.joints));
        BTreeSet::from_iter(&self.joints) == BTreeSet::from_iter(&other.joints)
            && apart(&own, &others) < SAME
    }
}

fn unit(rotation: Quat) -> DQuat {
    glam::DVec4::from(rotation.as_dquat()).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn resting(document: &Document, joints: &[NodeId]) -> Vec<DQuat> {
    joints.iter().map(|&joint| unit(document.nodes[joint].rest.rotation)).collect()
}

/// For small angles, about a quarter of the sum of their squares.
fn apart(a: &[DQuat], b: &[DQuat]) -> f64 {
    -a.iter().zip(b).map(|(a, b)| (FLOOR + (1.0 - FLOOR) * a.dot(*b).powi(2)).ln()).sum::<f64>()
}

/// The correctives of one node that have the same joints.
#[derive(Clone, Debug)]
struct Space {
    node: NodeId,
    joints: Vec<NodeId>,
    /// Each example's pose, and its shape. The rest pose has none, nor has an example that belongs
    /// to fewer joints.
    examples: Vec<(Vec<DQuat>, Option<usize>)>,
    /// The kernel is `exp(-sharpness * apart)`. It is a whole number, which keeps that positive definite.
    sharpness: f64,
    /// The Cholesky factor of the kernel between the examples, and the sum of each row of that kernel.
    factor: Vec<f64>,
    sums: Vec<f64>,
}

impl Space {
    fn new(document: &Document, node: NodeId, joints: Vec<NodeId>) -> Self {
        let all = document.nodes[node].correctives.iter();
        let within = all.filter(|it| it.joints.iter().all(|joint| joints.contains(joint)));
        let (own, fewer): (Vec<_>, Vec<_>) = within.partition(|it| it.joints.len() == joints.len());
        let mut examples = vec![(resting(document, &joints), None)];
        for corrective in own.into_iter().chain(fewer) {
            let pose = corrective.example(document, &joints);
            if examples.iter().all(|(other, _)| apart(&pose, other) >= SAME) {
                let is_own = corrective.joints.len() == joints.len();
                examples.push((pose, is_own.then_some(corrective.shape)));
            }
        }
        let row =
            |(a, _): &(Vec<DQuat>, _)| Vec::from_iter(examples.iter().map(|b| apart(a, &b.0)));
        let rows = Vec::from_iter(examples.iter().map(row));
        let nearest = |row: &Vec<f64>| {
            row.iter().copied().filter(|&it| it >= SAME).fold(f64::INFINITY, f64::min).sqrt()
        };
        // The kernel falls to about 1/e at the mean distance to a nearest neighbour.
        let spacing = rows.iter().map(nearest).sum::<f64>() / rows.len() as f64;
        let mut sharpness = spacing.powi(-2).round().max(1.0);
        loop {
            let kernel = |apart: &f64| (-sharpness * apart).exp();
            let lower = rows.iter().enumerate().flat_map(|(place, row)| &row[..=place]);
            let mut factor = Vec::from_iter(lower.map(kernel));
            cholesky::factor(&mut factor, rows.len());
            // No two examples are the same, so a narrow enough kernel tells them all apart.
            if (1..=rows.len()).all(|row| factor[cholesky::start(row) - 1] > 1e-3) {
                let sums = rows.iter().map(|row| row.iter().map(kernel).sum()).collect();
                return Self { node, joints, examples, sharpness, factor, sums };
            }
            sharpness *= 2.0;
        }
    }

    /// How much each example counts in a pose.
    fn shares(&self, pose: &Pose) -> Vec<f64> {
        let now = Vec::from_iter(self.joints.iter().map(|&it| unit(pose.locals[it].rotation)));
        let mut near = Vec::from_iter(self.examples.iter().map(|(it, _)| apart(&now, it)));
        // Only ratios matter, and far from every example the kernel itself would underflow.
        let least = near.iter().copied().fold(f64::INFINITY, f64::min);
        near.iter_mut().for_each(|it| *it = (self.sharpness * (least - *it)).exp());
        let mut shares = near.clone();
        cholesky::substitute(&self.factor, &mut shares);
        for ((share, sum), near) in shares.iter_mut().zip(&self.sums).zip(near) {
            // The power rounds off the corner at zero, and `near` damps a distant example's ripples.
            let cardinal = (*share * sum).max(0.0);
            *share = cardinal * (cardinal * near).sqrt();
        }
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        shares.into_iter().map(|share| share / total).collect()
    }
}

/// Works out the weight of every corrective of a document.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corrector {
    spaces: Vec<Space>,
    /// The single weights that the playing clips key.
    keyed: BTreeSet<Property>,
}

impl Corrector {
    pub(crate) fn new(document: &Document) -> Self {
        let spaces = document.nodes.iter().enumerate().flat_map(|(id, node)| {
            let sets = node.correctives.iter().map(|it| BTreeSet::from_iter(it.joints.clone()));
            let sets = BTreeSet::from_iter(sets).into_iter();
            sets.map(move |joints| Space::new(document, id, Vec::from_iter(joints)))
        });
        Self { spaces: spaces.collect(), keyed: BTreeSet::new() }
    }

    pub(crate) fn play(&mut self, clips: &[Clip]) {
        let tracks = clips.iter().flat_map(|clip| &clip.tracks).filter(|track| !track.muted);
        let singles = tracks.map(|it| it.property).filter(|it| matches!(it, Property::Weight(..)));
        self.keyed = singles.collect();
    }

    /// It replaces what a track of all the weights says, so a saved weight is never counted twice.
    /// A single weight that is keyed or held wins.
    pub(crate) fn apply(&self, moment: &Moment, pose: &mut Pose) {
        let is_free = |it: Property| !self.keyed.contains(&it) && !moment.held.contains_key(&it);
        for &(node, shape) in pose.strengths.keys() {
            if is_free(Property::Weight(node, shape)) {
                pose.weights[node][shape] = 0.0;
            }
        }
        for space @ Space { node, examples, .. } in &self.spaces {
            for ((_, shape), share) in examples.iter().zip(space.shares(pose)) {
                // A target with no weight at all costs nothing to draw.
                let shape =
                    shape.filter(|&it| share > 1e-6 && is_free(Property::Weight(*node, it)));
                if let Some(shape) = shape {
                    pose.weights[*node][shape] = share as f32 * pose.strengths[&(*node, shape)];
                }
            }
        }
    }
}

impl Document {
    /// The corrective that one of a node's morph targets is, if it is one.
    pub fn corrective(&self, node: NodeId, shape: usize) -> Option<&Corrective> {
        self.nodes.get(node)?.correctives.iter().find(|it| it.shape == shape)
    }

    pub(crate) fn strengths(&self) -> BTreeMap<(NodeId, usize), f32> {
        let own = self.nodes.iter().enumerate();
        own.flat_map(|(id, node)| {
            node.correctives.iter().map(move |it| ((id, it.shape), it.strength))
        })
        .collect()
    }
}

impl Clip {
    /// The nodes with correctives whose weights it may change.
    pub fn corrected(&self, document: &Document) -> Vec<NodeId> {
        let moved = std::cell::LazyCell::new(|| self.properties(document));
        let is_corrected = |&id: &NodeId| {
            let own = &document.nodes[id].correctives;
            let mut joints = own.iter().flat_map(|it| &it.joints);
            let morphs = |it: &Property| matches!(*it, Property::Weights(of) | Property::Weight(of, _) if of == id);
            !own.is_empty()
                && (joints.any(|&joint| moved.contains(&Property::Rotation(joint)))
                    || moved.iter().any(morphs))
        };
        (0..document.nodes.len()).filter(is_corrected).collect()
    }
}

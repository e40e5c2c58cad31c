//! Applying a clip's constraints to a pose. Nothing is kept from one time to the next.

use std::{collections::BTreeSet, f32::consts::PI};

use glam::{Quat, Vec3};

use super::{Constraint, Rule, ground_under, smoothstep};
use crate::{
    Clip, Document, NodeId, Property,
    ik::{Chain, Goal, Posture, Reacher, Rig, rotation_vector, swing},
};

/// How far a head turns freely, in radians.
const NECK: f32 = 1.35;

#[derive(Clone, Debug)]
enum Means {
    /// With the places in the clip of the constraints whose nodes it must leave where they are.
    Reach(Reacher, Vec<usize>),
    /// With the joints that must clear the ground, how much lower each rests, and the skeleton's size.
    Lift(Reacher, Vec<(NodeId, f32)>, f32),
    /// The joints that share the turn, from the top down, the direction that looks, and how many
    /// radians they turn by before they start to give up.
    Turn(Vec<NodeId>, Vec3, f32),
}

#[derive(Clone, Debug)]
struct Prepared {
    /// Its place in the clip.
    place: usize,
    means: Means,
}

/// Those of a clip that are not muted, in the order in which they act.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints(Vec<Prepared>);

impl Means {
    fn new(document: &Document, rig: &Rig, clip: &Clip, own: &Constraint) -> Self {
        match own.rule {
            Rule::LookAt => {
                let count = if let Chain::Joints(count) = own.chain { count as usize } else { 0 };
                let mut joints =
                    Vec::from_iter(document.ancestry(own.node).take(count.saturating_add(1)));
                joints.reverse();
                let has_neck = rig.is_bone_of_skin(joints[0]) && rig.hips(joints[0]) != joints[0];
                let most = if has_neck { NECK + 0.3 * count as f32 } else { PI };
                Self::Turn(joints, own.axis.map_or(Vec3::Z, Vec3::from), most)
            }
            Rule::AboveGround => {
                let lower = |node: NodeId| {
                    (node, (rig.position(own.node).y - rig.position(node).y).max(0.0))
                };
                let below =
                    document.descend(&[own.node]).filter(|&node| !document.nodes[node].marker);
                Self::Lift(
                    rig.reacher(own.node, own.chain, &[]),
                    below.map(lower).collect(),
                    rig.size(own.node),
                )
            }
            Rule::Plant | Rule::Reach | Rule::Follow => {
                let pins = |(_, other): &(usize, &Constraint)| {
                    own.chain == Chain::Body
                        && !other.muted
                        && matches!(other.rule, Rule::Plant | Rule::Reach)
                        && overlap(own, other)
                };
                let (places, nodes): (Vec<_>, Vec<_>) = clip
                    .constraints
                    .iter()
                    .enumerate()
                    .filter(pins)
                    .map(|(place, it)| (place, it.node))
                    .unzip();
                Self::Reach(rig.reacher(own.node, own.chain, &nodes), places)
            }
        }
    }

    fn properties(&self) -> BTreeSet<Property> {
        match self {
            Self::Reach(reacher, _) | Self::Lift(reacher, ..) => reacher.properties(),
            Self::Turn(joints, ..) => joints.iter().copied().map(Property::Rotation).collect(),
        }
    }
}

fn overlap(a: &Constraint, b: &Constraint) -> bool {
    a.during.zip(b.during).is_none_or(|(x, y)| (x[0] - y[1]).max(y[0] - x[1]) <= a.ease + b.ease)
}

/// The share of a turn that a neck makes. Past `most` it goes only a little further, and it comes
/// back to the front as the point goes round behind, where it would otherwise flip to the other side.
fn strain(angle: f32, most: f32) -> f32 {
    if angle > most && most < PI {
        let eased = most + 0.2 * ((angle - most) / 0.2).tanh();
        return eased / angle * smoothstep(2.0 * (PI - angle) / (PI - most));
    }
    1.0
}

/// About the vertical and then up or down, so that a head or a camera does not tilt. Near the
/// vertical, where a heading means little, it is the least turn.
fn level_turn(from: Vec3, to: Vec3) -> Quat {
    let [a, b] = [from, to].map(|it| it.normalize_or_zero().with_y(0.0));
    let yaw = a.cross(b).y.atan2(a.dot(b)) * smoothstep(4.0 * a.length().min(b.length()));
    let yaw = Quat::from_rotation_y(yaw);
    swing(yaw * from, to) * yaw
}

impl Constraints {
    /// They act in the clip's order, but each after any that moves its target or its pole.
    pub(crate) fn new(document: &Document, clip: &Clip) -> Self {
        if clip.constraints.iter().all(|constraint| constraint.muted) {
            return Self::default();
        }
        let rig = Rig::new(document);
        let live = clip.constraints.iter().enumerate().filter(|(_, it)| !it.muted);
        let mut pending = Vec::from_iter(live.map(|(place, own)| {
            let means = Means::new(document, &rig, clip, own);
            let moved =
                BTreeSet::from_iter(means.properties().into_iter().filter_map(Property::node));
            (Prepared { place, means }, moved)
        }));
        let mut sorted = Vec::new();
        while !pending.is_empty() {
            let is_ready = |(own, _): &(Prepared, _)| {
                let Constraint { target, pole, .. } = &clip.constraints[own.place];
                let mut needed =
                    target.iter().chain(pole).flat_map(|&node| document.ancestry(node));
                !needed.any(|node| {
                    pending
                        .iter()
                        .any(|(other, moved)| other.place != own.place && moved.contains(&node))
                })
            };
            let next = pending.iter().position(is_ready).unwrap_or(0);
            sorted.push(pending.remove(next).0);
        }
        Self(sorted)
    }

    /// Everything that they may change.
    pub(crate) fn properties(&self) -> BTreeSet<Property> {
        self.0.iter().flat_map(|prepared| prepared.means.properties()).collect()
    }

    /// `time` is among the clip's keys, and `influence` gives that of an id.
    pub(crate) fn apply(
        &self,
        document: &Document,
        clip: &Clip,
        time: f32,
        influence: impl Fn(u32) -> f32,
        posture: &mut Posture,
    ) {
        let weight = |place: usize| {
            let constraint = &clip.constraints[place];
            Some(constraint.envelope(time))
                .filter(|&it| it > 0.0)
                .map_or(0.0, |it| it * influence(constraint.id))
        };
        for Prepared { place, means } in &self.0 {
            let (own, share) = (&clip.constraints[*place], weight(*place));
            if share <= 0.0 {
                continue;
            }
            let (point, position) = (own.point(posture.worlds), posture.position(own.node));
            match means {
                Means::Reach(reacher, pins) => {
                    let rotation = own
                        .orientation(posture.worlds)
                        .map(|it| posture.rotation(own.node).slerp(it, share));
                    let pole = own
                        .pole
                        .zip(reacher.limb())
                        .map(|(pole, limb)| limb.pole(posture).lerp(posture.position(pole), share));
                    let goal = Goal { position: position.lerp(point, share), rotation, pole };
                    reacher.reach(posture, goal, |pin| weight(pins[pin]));
                }
                Means::Lift(reacher, joints, size) => {
                    let sunk = |&(node, lower): &(NodeId, f32)| {
                        let (place, least) =
                            (posture.position(node), (own.position[1] - lower).max(0.0));
                        let headroom = 0.5 * size.max(4.0 * least).max(0.2);
                        Some(
                            ground_under(document, posture.worlds, own.target, place, headroom)?
                                + least
                                - place.y,
                        )
                    };
                    if let Some(depth) =
                        joints.iter().filter_map(sunk).reduce(f32::max).filter(|&it| it > 0.0)
                    {
                        let (position, rotation) =
                            (position + Vec3::Y * depth * share, Some(posture.rotation(own.node)));
                        reacher.reach(posture, Goal { position, rotation, pole: None }, |_| 0.0);
                    }
                }
                Means::Turn(joints, axis, most) => {
                    let ahead = posture.worlds[own.node].transform_vector3(*axis);
                    let share = share * strain(ahead.angle_between(point - position), *most);
                    let turn = |posture: &Posture| {
                        level_turn(
                            posture.worlds[own.node].transform_vector3(*axis),
                            point - posture.position(own.node),
                        )
                    };
                    let before =
                        Vec::from_iter(joints.iter().map(|&joint| posture.locals[joint].rotation));
                    for (done, &joint) in joints.iter().enumerate() {
                        let part = rotation_vector(turn(posture)) / (joints.len() - done) as f32;
                        if part.is_finite() {
                            posture.turn(joint, Quat::from_scaled_axis(part));
                        }
                    }
                    for (&joint, before) in joints.iter().zip(before).filter(|_| share < 1.0) {
                        posture.locals[joint].rotation =
                            before.slerp(posture.locals[joint].rotation, share);
                    }
                    posture.refresh(joints[0]);
                }
            }
        }
    }
}

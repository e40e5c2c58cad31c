//! Choosing the joints and the method that bring one node to a goal.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};

use super::{
    Chain, Goal, Limb, Posture, Rig, SOFTNESS,
    solver::{Freedom, Joint, Pull, Range, Solver},
};
use crate::{NodeId, Property};

/// The most that a knee or an elbow bends, in radians.
const MOST_BEND: f32 = 2.7;
/// The stiffness of the spine, the collar bones and the like, and the most that each turns in a solve.
const TRUNK: (f32, f32) = (6.0, 0.6);

#[derive(Clone, Debug)]
enum Method {
    Move,
    Limb(Limb),
    Solve(Solver),
}

/// IK for one node, ready for any pose and any goal.
#[derive(Clone, Debug)]
pub struct Reacher {
    node: NodeId,
    /// What the method brings to the goal. It is another node only for a foot that hangs from the root.
    tip: NodeId,
    method: Method,
    /// Those that a solver holds, in the order of its effectors after the first.
    held: Vec<(usize, NodeId)>,
    /// Those that their own limbs bring back afterwards. Each has its place among the pins.
    restored: Vec<(usize, Limb)>,
}

impl Rig<'_> {
    /// `pins` are nodes that are to stay where they are. A limb that cannot be found is a chain of two.
    pub fn reacher(&self, node: NodeId, chain: Chain, pins: &[NodeId]) -> Reacher {
        let limb = self.follower(node).filter(|_| matches!(chain, Chain::Limb | Chain::Body));
        let tip = limb.map_or(node, |limb| limb.end);
        let pins =
            pins.iter().enumerate().filter(|&(_, &pin)| pin != node && self.are_kin(pin, node));
        let pins =
            pins.map(|(place, &pin)| (place, self.follower(pin).map_or(pin, |limb| limb.end)));
        let is_below = |node: NodeId, top: NodeId| self.document.ancestry(node).any(|it| it == top);
        let pins = pins.filter(|&(_, pin)| pin != tip);
        let (hips, mut held) = (self.hips(tip), Vec::new());
        let has_limits = |limb: Limb| {
            [limb.root, limb.middle].iter().any(|&it| self.document.nodes[it].limits.is_some())
        };
        let top = |count: u32| {
            self.document.ancestry(tip).take(count as usize + 1).last().filter(|&it| it != tip)
        };
        let along = |top: NodeId| Method::Solve(self.solver(top, &[tip], false));
        let method = match (chain, limb) {
            (Chain::Itself, _) => Method::Move,
            (Chain::Limb, Some(limb)) if has_limits(limb) => along(limb.root),
            (Chain::Limb, Some(limb)) => Method::Limb(limb),
            (Chain::Limb, None) => top(2).map_or(Method::Move, along),
            (Chain::Joints(count), _) => top(count).map_or(Method::Move, along),
            (Chain::Body, _) => {
                held.extend(pins.clone().filter(|&(_, pin)| is_below(pin, hips)));
                let effectors = Vec::from_iter([tip].into_iter().chain(held.iter().map(|it| it.1)));
                if held.is_empty() && tip == hips {
                    Method::Move
                } else {
                    Method::Solve(self.solver(hips, &effectors, true))
                }
            }
        };
        let moved = match &method {
            Method::Move => node,
            Method::Limb(limb) => limb.root,
            Method::Solve(solver) => solver.joints[0].node,
        };
        let restored = pins
            .filter(|_| held.is_empty())
            .filter_map(|(place, pin)| Some((place, self.limb(pin)?)));
        let restored = restored
            .filter(|(_, limb)| is_below(limb.root, moved) && !is_below(tip, limb.root))
            .collect();
        Reacher { node, tip, method, held, restored }
    }

    /// For the joints from `top` down to some effectors. In a body, the trunk is stiffer than the limbs.
    fn solver(&self, top: NodeId, effectors: &[NodeId], is_body: bool) -> Solver {
        let line = |effector: NodeId| {
            let mut line =
                Vec::from_iter(self.document.ancestry(effector).take_while(|&it| it != top));
            line.push(top);
            line.into_iter().rev()
        };
        let limbs =
            effectors.iter().filter_map(|&effector| line(effector).find_map(|it| self.bent_by(it)));
        let limbs = Vec::from_iter(limbs);
        let (mut joints, mut places) = (Vec::<Joint>::new(), BTreeMap::new());
        for (goal, &effector) in effectors.iter().enumerate() {
            let mut parent = None;
            for node in line(effector) {
                let place = *places.entry(node).or_insert_with(|| {
                    let (stiffness, freedom) = match self.freedom(node, &limbs, is_body) {
                        // With nothing pinned, the legs would swing with the hips.
                        _ if is_body && node == top && effectors.len() == 1 => {
                            (1.0, Freedom::Fixed)
                        }
                        found => found,
                    };
                    joints.push(Joint { node, parent, stiffness, freedom, carries: Vec::new() });
                    joints.len() - 1
                });
                joints[place].carries.push(goal);
                parent = Some(place);
            }
        }
        let bones = Vec::from_iter(line(effectors[0]).map(|it| self.position(it)));
        let run: f32 = bones.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let length = if is_body { 0.3 * self.size(top) } else { run };
        let effectors = effectors.iter().map(|node| places[node]).collect::<Vec<_>>();
        Solver { joints, shifts: effectors.len() > 1, effectors, length: length.max(1e-9) }
    }

    fn freedom(&self, node: NodeId, limbs: &[Limb], is_body: bool) -> (f32, Freedom) {
        let own = &self.document.nodes[node];
        let is_in = |limb: &Limb| self.document.ancestry(node).any(|above| above == limb.root);
        let is_trunk = is_body && !limbs.iter().any(is_in);
        let stiffness = if is_trunk { TRUNK.0 } else { 1.0 };
        if let Some(limits) = &own.limits {
            let (min, max) = (limits.min.into(), limits.max.into());
            return (
                stiffness,
                Freedom::Limited(Range {
                    before: own.rest.rotation,
                    after: Quat::IDENTITY,
                    min,
                    max,
                }),
            );
        }
        let is_between = |limb: &Limb| {
            is_in(limb) && node != limb.root && self.above(limb.end).any(|it| it == node)
        };
        let freedom = match limbs.iter().find(|limb| limb.middle == node) {
            Some(limb) => Freedom::Hinge(self.hinge(limb)),
            None if limbs.iter().any(is_between) => Freedom::Fixed,
            None if is_trunk && node != self.hips(node) => Freedom::Within(TRUNK.1),
            None => Freedom::Within(2.5),
        };
        (stiffness, freedom)
    }

    fn hinge(&self, limb: &Limb) -> Range {
        let axis = self.at_rest(|rest| limb.hinge(rest));
        let [root, middle, end] = [limb.root, limb.middle, limb.end].map(|it| self.position(it));
        let (upper, lower) = (middle - root, end - middle);
        let bent = axis.dot(upper.cross(lower)).atan2(upper.dot(lower));
        let own = super::in_frame(self.rest[limb.middle].matrix3, Quat::from_axis_angle(axis, 1.0));
        let frame = Quat::from_rotation_arc(Vec3::X, own.xyz().normalize_or(Vec3::X));
        Range {
            before: self.document.nodes[limb.middle].rest.rotation * frame,
            after: frame.conjugate(),
            min: Vec3::X * -bent,
            max: Vec3::X * (MOST_BEND - bent),
        }
    }
}

impl Reacher {
    /// Everything that it may change.
    pub fn properties(&self) -> BTreeSet<Property> {
        let (mut turned, mut moved) =
            (vec![self.node], Vec::from_iter((self.tip != self.node).then_some(self.node)));
        match &self.method {
            Method::Move => moved.push(self.node),
            Method::Limb(limb) => turned.extend([limb.root, limb.middle]),
            Method::Solve(solver) => {
                turned.extend(solver.joints.iter().map(|joint| joint.node));
                moved.extend(solver.shifts.then_some(solver.joints[0].node));
            }
        }
        turned
            .extend(self.restored.iter().flat_map(|(_, limb)| [limb.root, limb.middle, limb.end]));
        turned
            .into_iter()
            .map(Property::Rotation)
            .chain(moved.into_iter().map(Property::Translation))
            .collect()
    }

    pub fn limb(&self) -> Option<Limb> {
        if let Method::Limb(limb) = self.method { Some(limb) } else { None }
    }

    /// `grip` says how firmly each pin is held, from 0 to 1, by its place in the list that this was made with.
    pub fn reach(&self, posture: &mut Posture, goal: Goal, grip: impl Fn(usize) -> f32) {
        let offset = goal.position - posture.position(self.node);
        if !offset.is_finite() {
            return;
        }
        let now = |node: NodeId| Goal {
            position: posture.position(node),
            rotation: Some(posture.rotation(node)),
            pole: None,
        };
        let (was, position) = (
            Vec::from_iter(self.restored.iter().map(|it| now(it.1.end))),
            posture.position(self.tip) + offset,
        );
        match &self.method {
            Method::Move => posture.shift(self.node, offset),
            Method::Limb(limb) => limb.reach(posture, position, goal.pole, SOFTNESS),
            Method::Solve(solver) => {
                // A body gives way bit by bit, so it can be pulled harder than a chain that locks straight.
                let strength = if self.held.is_empty() { 15.0 } else { 40.0 };
                let own =
                    Pull { goal: Goal { position, ..Goal::default() }, compliance: 1e-4, strength };
                let pin = |&(place, node): &(usize, NodeId)| {
                    let grip = grip(place).max(1e-3).powi(3);
                    Pull { goal: now(node), compliance: 1e-5 / grip, strength: 600.0 * grip }
                };
                let pulls = Vec::from_iter([own].into_iter().chain(self.held.iter().map(pin)));
                solver.solve(posture, &pulls);
            }
        }
        if self.tip != self.node {
            // It stays with the tip, however far that fell short.
            let short = position - posture.position(self.tip);
            posture.shift(self.node, goal.position - short - posture.position(self.node));
        }
        goal.rotation.inspect(|&rotation| posture.orient(self.node, rotation));
        for ((_, limb), was) in self.restored.iter().zip(was) {
            limb.reach(posture, was.position, None, SOFTNESS);
            was.rotation.inspect(|&rotation| posture.orient(limb.end, rotation));
        }
    }
}

//! Giving one body the pose of another.

use glam::{Affine3A, Quat, Vec3};
use inbetween_core::{Document, NodeId, ik::Posture};

use super::{
    cues::Cue,
    stance::{Member, Part, Stance},
};
use crate::feet::sole::{axes, rotation};

pub(super) struct Mimic<'a> {
    pub(super) actor: &'a Stance<'a>,
    pub(super) rig: &'a Stance<'a>,
    /// From the actor's world to the rig's.
    pub(super) heading: Quat,
    pub(super) spread: f32,
    /// Parts of the rig's upper body that do not hang from its spine, each with the joint to follow.
    pub(super) loose: Vec<[NodeId; 2]>,
}

/// Rigify, for one, exports arms and other parts beside the spine rather than below it.
pub(super) fn loose_parts(document: &Document, rig: &Stance) -> Vec<[NodeId; 2]> {
    let body = rig.body;
    let Some(&chest) = body.spine.last() else { return Vec::new() };
    let arms =
        body.arms.iter().flatten().flat_map(|arm| arm.clavicle.into_iter().chain([arm.shoulder]));
    let arms: Vec<NodeId> = arms.collect();
    if arms.iter().all(|&arm| document.ancestry(arm).any(|above| above == chest)) {
        return Vec::new();
    }
    let trunk = Vec::from_iter(body.spine.iter().chain(&body.neck).copied().chain(body.head));
    let (mut loose, mut pending) = (Vec::new(), document.nodes[body.hips].children.clone());
    while let Some(node) = pending.pop() {
        let distance =
            |other: &NodeId| rig.rest[node].translation.distance(rig.rest[*other].translation);
        if arms.contains(&node) {
            loose.push([node, chest]);
        } else if trunk.contains(&node)
            || body.legs.iter().any(|leg| [leg.hip, leg.foot].contains(&node))
        {
            continue;
        } else if body.flesh[node].is_empty() {
            pending.extend(&document.nodes[node].children);
        } else {
            let nearest = trunk.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            loose.extend(nearest.map(|leader| [node, leader]));
        }
    }
    loose
}

impl Mimic<'_> {
    fn set(&self, posture: &mut Posture, part: &Part, anatomy: Quat) {
        posture.orient(part.node, self.heading * anatomy * part.axes.conjugate());
    }

    /// Puts a node where it would be if it hung from `leader` as it lies at rest.
    fn carry(&self, posture: &mut Posture, [node, leader]: [NodeId; 2]) {
        let world = posture.worlds[leader] * self.rig.rest[leader].inverse() * self.rig.rest[node];
        posture.shift(node, Vec3::from(world.translation) - posture.position(node));
        posture.orient(node, rotation(world));
    }

    /// A limb of one bone points at where the actor's ends.
    fn limb(&self, posture: &mut Posture, own: &Member, [upper, lower]: [Quat; 2], span: Vec3) {
        match &own.lower {
            None => self.set(posture, &own.upper, axes(span, upper * Vec3::Z)),
            Some(own_lower) => {
                self.set(posture, &own.upper, upper);
                self.set(posture, own_lower, lower);
            }
        }
    }

    fn arm(&self, posture: &mut Posture, worlds: &[Affine3A], side: usize) -> Option<()> {
        let (own, seen) = (self.rig.arms[side].as_ref()?, self.actor.arms[side].as_ref());
        let chest = self.actor.back.anatomy(worlds, 1.0);
        let outward = chest * Vec3::X * [1.0, -1.0][side];
        let Some((seen, arm)) = seen.zip(self.actor.body.arms[side].as_ref()) else {
            // An actor with no arms lets them hang.
            let down = 0.15 * outward - chest * Vec3::Y;
            let bones =
                [0.0, 0.25].map(|bend| axes(down + chest * Vec3::Z * bend, chest * Vec3::NEG_X));
            self.limb(posture, &own.bones, bones, down);
            return None;
        };
        if let Some((own, seen)) = own.clavicle.zip(seen.clavicle) {
            self.set(posture, &own, seen.anatomy(worlds));
        }
        let points = arm.points(worlds);
        let [upper, mut lower] = seen.bones.anatomy(worlds, points);
        // Only an arm that hangs is in the body's way.
        let hangs = (upper * Vec3::Y).dot(chest * Vec3::NEG_Y).max(0.0);
        let spread = Quat::from_axis_angle(outward.cross(chest * Vec3::Y), self.spread * hangs);
        let hand = seen.hand.map(|hand| hand.anatomy(worlds));
        if let Some(hand) = hand {
            // The forearm takes half of the wrist's twist, so that neither end of it is wrung.
            let across = lower.conjugate() * hand * Vec3::Z;
            let angle = across.x.atan2(across.z);
            lower *= Quat::from_rotation_y(0.5 * angle.sin() * across.with_y(0.0).length());
        }
        self.limb(
            posture,
            &own.bones,
            [spread * upper, spread * lower],
            spread * (points[2] - points[0]),
        );
        self.set(posture, own.hand.as_ref()?, spread * hand?);
        // A lone thumb only marks which way a hand faces.
        for (own, seen) in
            own.fingers.iter().zip(&seen.fingers).filter(|_| !seen.fingers[1].is_empty())
        {
            for (own, seen) in own.iter().zip(seen) {
                self.set(posture, own, spread * seen.anatomy(worlds));
            }
        }
        Some(())
    }

    /// Turns every joint of the rig as the actor's is in `worlds`.
    pub(super) fn pose(&self, posture: &mut Posture, worlds: &[Affine3A], cue: &Cue) {
        let Cue { centre, pelvis, rolls } = *cue;
        let (actor, rig) = (self.actor, self.rig);
        if let Some(anchor) = rig.body.anchor {
            let facing = self.heading * actor.body.facing(worlds);
            posture
                .turn(anchor, axes(Vec3::Y, facing) * axes(Vec3::Y, rig.body.forward).conjugate());
            posture.shift(anchor, (centre - rig.body.centre(posture.worlds)).with_y(0.0));
        }
        self.set(posture, &rig.back.0[0].0, pelvis);
        for (part, share) in &rig.back.0[1..] {
            self.set(posture, part, actor.back.anatomy(worlds, *share));
        }
        for (part, share) in &rig.neck.0[1..] {
            self.set(posture, part, actor.neck.anatomy(worlds, *share));
        }
        posture.shift(rig.body.hips, centre - rig.body.centre(posture.worlds));
        self.loose.iter().for_each(|&pair| self.carry(posture, pair));
        for (side, roll) in rolls.into_iter().enumerate() {
            self.arm(posture, worlds, side);
            let (own, seen, leg) = (&rig.legs[side], &actor.legs[side], &rig.body.legs[side]);
            let points = actor.body.legs[side].points(worlds);
            self.limb(
                posture,
                &own.bones,
                seen.bones.anatomy(worlds, points),
                points[2] - points[0],
            );
            let Some(ankle) = leg.ankle else { continue };
            if leg.foot != ankle {
                self.carry(posture, [leg.foot, ankle]);
            }
            let foot = seen.sole.place(&actor.body.legs[side], worlds);
            let rolled = |turn: Quat| foot.level().slerp(turn, roll);
            self.set(posture, &Part { node: leg.foot, axes: own.sole.axes }, rolled(foot.turn));
            if let Some((own, seen)) = own.toe.filter(|_| own.sole.bends).zip(seen.toe) {
                self.set(posture, &own, rolled(seen.anatomy(worlds)));
            }
        }
    }
}

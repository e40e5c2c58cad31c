//! Posing the hips and the legs so that the feet follow their paths.

use glam::{Quat, Vec3};
use inbetween_core::{
    Document, Poser,
    ik::{Posture, SOFTNESS, swing},
};

use super::{Feet, Placed, fair::Fair, pin::LAG, runs, sole::rotation};
use crate::Take;

impl Feet<'_> {
    /// From a foot's goal to its hip once the body is at `centre`, and the furthest that the leg
    /// should reach: as far as it does, or to just short of straight.
    fn stretch(&self, take: &Take, side: usize, frame: usize, centre: Vec3) -> (Vec3, f32) {
        let [hip, knee, ankle] = self.body.legs[side].points(take.worlds(frame));
        let length = hip.distance(knee) + knee.distance(ankle);
        let hip_then = hip + centre - self.body.centre(take.worlds(frame));
        (
            hip_then - self.paths[side][frame].ankle,
            hip.distance(ankle).max(length * (1.0 - SOFTNESS)),
        )
    }

    /// The path of the hips, lowered as far as keeps the planted feet in reach.
    fn sunk(&self, take: &Take) -> Vec<Vec3> {
        let mut least = vec![0.0f32; self.frames()];
        for side in 0..2 {
            for frame in runs(&self.down(side), true).into_iter().flatten() {
                let (span, reach) = self.stretch(take, side, frame, self.centres[frame]);
                let highest = (reach * reach - span.with_y(0.0).length_squared()).max(0.0).sqrt();
                // A contact that is out of all reach must not drag the body to the floor.
                least[frame] = least[frame].max((span.y - highest).min(0.3 * reach));
            }
        }
        let sinks = Fair::fading(least.len(), self.rate, 2.0 * LAG).solve_above(&least);
        self.centres.iter().zip(sinks).map(|(centre, sink)| centre - Vec3::Y * sink).collect()
    }

    /// A foot's path, drawn in toward the hip where it swings out of reach. Otherwise the knee
    /// would lock, and snap as it came free.
    fn drawn_in(&self, take: &Take, side: usize, centres: &[Vec3]) -> Vec<Placed> {
        let (down, mut pulls) =
            (self.down(side), Fair::fading(self.frames(), self.rate, LAG / 2.0));
        let stretches = Vec::from_iter(
            (0..down.len()).map(|frame| self.stretch(take, side, frame, centres[frame])),
        );
        let least = Vec::from_iter(stretches.iter().enumerate().map(|(frame, (span, reach))| {
            if down[frame] {
                pulls.fix(frame, Vec3::ZERO);
                return 0.0;
            }
            (span.length() - reach).max(0.0)
        }));
        let each = self.paths[side].iter().zip(stretches).zip(pulls.solve_above(&least));
        each.map(|((foot, (span, _)), pull)| Placed {
            ankle: foot.ankle + span.normalize_or_zero() * pull,
            ..*foot
        })
        .collect()
    }

    fn pose_leg(&self, posture: &mut Posture, side: usize, goal: Placed) {
        let (leg, sole) = (&self.body.legs[side], &self.soles[side]);
        let Some(limb) = leg.limb else {
            // With no joint to shorten it, it slides into the body, by as much as keeps its edges
            // off the floor.
            let [hip, _, ankle] = leg.points(posture.worlds);
            posture.turn(leg.hip, swing(ankle - hip, goal.ankle - hip));
            let now = sole.place(leg, posture.worlds);
            let lift = sole.bottom(&goal) - sole.bottom(&now);
            return posture.shift(leg.hip, (goal.ankle - now.ankle).with_y(lift));
        };
        let apart = posture.position(leg.foot) - posture.position(limb.end);
        limb.reach(posture, goal.ankle, None, SOFTNESS);
        if leg.foot != limb.end {
            posture
                .shift(leg.foot, posture.position(limb.end) + apart - posture.position(leg.foot));
        }
        posture.orient(leg.foot, goal.turn * sole.axes.conjugate());
    }

    /// Bends up toes that point into the ground, whose height at a frame and a point is given.
    pub(crate) fn lift_toes(
        &self,
        document: &Document,
        take: &mut Take,
        ground: impl Fn(usize, Vec3) -> f32,
    ) {
        let rest = Poser::new(document);
        for (leg, sole) in self.body.legs.iter().zip(&self.soles) {
            let Some(toe) = leg.toe.filter(|_| sole.bends && sole.tip.z > sole.ball.z) else {
                continue;
            };
            let (rest, reach) = (&rest.pose().worlds, sole.tip.z - sole.ball.z);
            let ahead = rotation(rest[toe]).conjugate() * sole.place(leg, rest).turn * Vec3::Z;
            for frame in 0..take.frames() {
                let mut posture = take.posture(document, frame);
                let (joint, along) = (posture.position(toe), posture.rotation(toe) * ahead);
                let level = ground(frame, joint + along * reach) + sole.ball.y - sole.tip.y;
                let least = ((level - joint.y) / reach).clamp(-1.0, 0.5);
                if along.y < least {
                    let hinge = sole.place(leg, posture.worlds).turn * Vec3::X;
                    let pitch = along.y.atan2(along.dot(hinge.cross(Vec3::Y)));
                    posture.turn(
                        toe,
                        Quat::from_axis_angle(hinge, (pitch - least.asin()).clamp(-1.2, 0.0)),
                    );
                }
            }
        }
    }

    /// Moves the hips and the legs of a take to follow the paths.
    pub(crate) fn pose(&self, document: &Document, take: &mut Take) {
        let centres = self.sunk(take);
        let paths = [0, 1].map(|side| self.drawn_in(take, side, &centres));
        for (frame, centre) in centres.into_iter().enumerate() {
            let mut posture = take.posture(document, frame);
            let shift = centre - self.body.centre(posture.worlds);
            self.body.shift(&mut posture, shift);
            (0..2).for_each(|side| self.pose_leg(&mut posture, side, paths[side][frame]));
        }
    }
}

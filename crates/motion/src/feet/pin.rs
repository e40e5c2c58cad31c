//! Holding planted feet still, and posing legs to reach them.
//!
//! The steps are those of Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture
//! Editing", 2002: place the feet, move the root to within reach, then solve each leg. Here each
//! correction is the smoothest curve over the whole take, and no bone is stretched.

use glam::{Quat, Vec3};
use inbetween_core::{
    Document, Poser,
    ik::{Posture, SOFTNESS, swing},
};

use super::{
    Feet, Placed,
    contacts::NEAR,
    fair::{FIRM, Fair},
    quantile, runs,
    sole::rotation,
};
use crate::Take;

/// The lag of corrections, in seconds. They fade in about three times this.
const LAG: f64 = 0.08;
/// The seconds in which the pivot passes between the ankle and the ball.
const ROLL: f64 = 0.05;

impl Feet<'_> {
    /// Stops the foot from swivelling while both its heel and its ball are planted.
    fn hold_heading(&mut self, side: usize) {
        let ([heel, ball], path) = (&self.planted[side], &mut self.paths[side]);
        let mut turns = Fair::fading(path.len(), self.rate, LAG);
        for frame in
            (1..path.len()).filter(|&it| heel[it - 1] && heel[it] && ball[it - 1] && ball[it])
        {
            let turn = path[frame].turn * path[frame - 1].turn.conjugate();
            turns.step(frame, Vec3::NEG_Y * 2.0 * (turn.y / turn.w).atan());
        }
        for (foot, turn) in path.iter_mut().zip(turns.solve()) {
            foot.turn = Quat::from_rotation_y(turn.y) * foot.turn;
        }
    }

    fn hold_place(&mut self, side: usize) {
        let ([heel, ball], path) = (&self.planted[side], &mut self.paths[side]);
        let (mut shifts, count) = (Fair::fading(path.len(), self.rate, LAG), path.len());
        let roll = (ROLL * self.rate).ceil() as usize;
        for frame in 1..count {
            let holds = |planted: &[bool]| planted[frame - 1] && planted[frame];
            if holds(heel) || holds(ball) {
                let near = frame.saturating_sub(roll + 1)..(frame + roll + 1).min(count);
                let apart = near.filter(|&it| heel[it]).map(|it| it.abs_diff(frame)).min();
                let share = apart.map_or(1.0, |apart| (apart as f32 / roll as f32).min(1.0));
                let pivot = self.soles[side].ball * share;
                let slide = path[frame].point(pivot) - path[frame - 1].point(pivot);
                shifts.step(frame, (self.belt[frame] / self.rate as f32 - slide).with_y(0.0));
            }
        }
        path.iter_mut().zip(shifts.solve()).for_each(|(foot, shift)| foot.ankle += shift);
    }

    /// Each stance is on the floor if it is near it, and otherwise stays at its own height.
    fn hold_height(&mut self, side: usize) {
        let (down, sole) = (self.down(side), &self.soles[side]);
        let bottoms: Vec<f32> = self.paths[side].iter().map(|foot| sole.bottom(foot)).collect();
        let mut lifts = Fair::fading(bottoms.len(), self.rate, LAG);
        let mut lowest = self.floor;
        for run in runs(&down, true) {
            let own = quantile(bottoms[run.clone()].iter().copied(), 0.5).unwrap_or(self.floor);
            let level = if (own - self.floor).abs() < NEAR * self.body.leg_length {
                self.floor
            } else {
                own
            };
            lowest = lowest.min(level);
            run.for_each(|frame| {
                lifts.value(frame, Vec3::Y * (level - bottoms[frame]), 1e-3 * FIRM)
            });
        }
        let least = Vec::from_iter(bottoms.iter().map(|bottom| lowest - bottom));
        self.paths[side]
            .iter_mut()
            .zip(lifts.solve_above(&least))
            .for_each(|(foot, lift)| foot.ankle.y += lift);
    }

    /// Gives feet that are near the floor the heights of another body's, scaled.
    pub(crate) fn step_as(&mut self, other: &Feet, scale: f32) {
        for (side, frame) in (0..2).flat_map(|side| (0..other.frames()).map(move |it| (side, it))) {
            let height = (other.bottom(side, frame) - other.floor) * scale;
            let share = (-(height / (0.3 * self.body.leg_length)).powi(2)).exp();
            self.paths[side][frame].ankle.y +=
                share * (self.floor + height - self.bottom(side, frame));
        }
    }

    /// Changes the feet's paths so that they are still wherever they are planted.
    pub(crate) fn pin(&mut self) {
        for side in 0..2 {
            self.hold_heading(side);
            self.hold_place(side);
            self.hold_height(side);
        }
    }

    /// How far the hips must sink at each frame for the planted feet to be in reach.
    fn sinking(&self, document: &Document, take: &mut Take) -> Vec<f32> {
        let mut least = vec![0.0f32; self.frames()];
        for (side, leg) in self.body.legs.iter().enumerate() {
            for frame in runs(&self.down(side), true).into_iter().flatten() {
                let [hip, knee, ankle] = leg.points(take.posture(document, frame).worlds);
                let length = hip.distance(knee) + knee.distance(ankle);
                let reach = hip.distance(ankle).max(length * (1.0 - SOFTNESS));
                let span = hip + self.centres[frame]
                    - self.body.centre(take.worlds(frame))
                    - self.paths[side][frame].ankle;
                let highest = (reach * reach - span.with_y(0.0).length_squared()).max(0.0).sqrt();
                // A contact that is out of all reach must not drag the body to the floor.
                least[frame] = least[frame].max((span.y - highest).min(0.3 * length));
            }
        }
        Fair::fading(least.len(), self.rate, LAG).solve_above(&least)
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
        for (frame, sink) in self.sinking(document, take).into_iter().enumerate() {
            let mut posture = take.posture(document, frame);
            let shift = self.centres[frame] - Vec3::Y * sink - self.body.centre(posture.worlds);
            self.body.shift(&mut posture, shift);
            (0..2).for_each(|side| self.pose_leg(&mut posture, side, self.paths[side][frame]));
        }
    }
}

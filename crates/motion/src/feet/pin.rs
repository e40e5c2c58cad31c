//! Holding planted feet still.
//!
//! The steps are those of Kovar, Schreiner and Gleicher, "Footskate Cleanup for Motion Capture
//! Editing", 2002: place the feet, move the root to within reach, then solve each leg. Here each
//! correction is the smoothest curve over the whole take, and no bone is stretched.

use glam::{Quat, Vec3};

use super::{Feet, contacts::NEAR, fair::Fair, quantile, runs};

/// The lag of corrections, in seconds. They fade in about three times this.
pub(super) const LAG: f64 = 0.08;
/// The seconds in which the pivot passes between the ankle and the ball.
const ROLL: f64 = 0.05;

impl Feet<'_> {
    /// The curve that grants a wish at each frame that has one, and fades between them. Only the
    /// trend of the wishes is carried far: a jolt at the end of a contact would fling the foot.
    fn granting(&self, wishes: &[Option<Vec3>], grant: fn(&mut Fair, usize, Vec3)) -> Vec<Vec3> {
        let [mut broad, mut fine] =
            [LAG, LAG / 5.0].map(|lag| Fair::fading(wishes.len(), self.rate, lag));
        for run in runs(&Vec::from_iter(wishes.iter().map(Option::is_some)), true) {
            let own = Vec::from_iter(wishes[run.clone()].iter().flatten().copied());
            for ((frame, wish), trend) in
                run.zip(&own).zip(Fair::smoothed(&own, self.rate, LAG / 2.0))
            {
                grant(&mut broad, frame, trend);
                grant(&mut fine, frame, wish - trend);
            }
        }
        broad.solve().into_iter().zip(fine.solve()).map(|(broad, fine)| broad + fine).collect()
    }

    /// Whether the heel, and whether the ball, has been planted since the frame before.
    pub(super) fn holds(&self, side: usize, frame: usize) -> [bool; 2] {
        self.planted[side].each_ref().map(|it| frame > 0 && it[frame - 1] && it[frame])
    }

    /// Stops the foot from swivelling while both its heel and its ball are planted.
    fn hold_heading(&mut self, side: usize) {
        let wishes = Vec::from_iter((0..self.frames()).map(|frame| {
            let path = (self.holds(side, frame) == [true; 2]).then_some(&self.paths[side])?;
            let turn = path[frame].turn * path[frame - 1].turn.conjugate();
            Some(Vec3::NEG_Y * 2.0 * (turn.y / turn.w).atan())
        }));
        let turns = self.granting(&wishes, Fair::step);
        for (foot, turn) in self.paths[side].iter_mut().zip(turns) {
            foot.turn = Quat::from_rotation_y(turn.y) * foot.turn;
        }
    }

    fn hold_place(&mut self, side: usize) {
        let (count, roll) = (self.frames(), (ROLL * self.rate).ceil() as usize);
        let wishes = Vec::from_iter((0..count).map(|frame| {
            let path = self.holds(side, frame).contains(&true).then_some(&self.paths[side])?;
            let near = frame.saturating_sub(roll)..(frame + roll).min(count);
            let apart =
                near.filter(|&it| self.holds(side, it)[0]).map(|it| it.abs_diff(frame)).min();
            let pivot =
                self.soles[side].ball * apart.map_or(1.0, |apart| apart as f32 / roll as f32);
            let slide = path[frame].point(pivot) - path[frame - 1].point(pivot);
            Some((self.belt[frame] / self.rate as f32 - slide).with_y(0.0))
        }));
        let shifts = self.granting(&wishes, Fair::step);
        self.paths[side].iter_mut().zip(shifts).for_each(|(foot, shift)| foot.ankle += shift);
    }

    /// Each stance is on the floor if it is near it, and otherwise stays at its own height. Between
    /// them, the foot stays above the lowest.
    fn hold_height(&mut self, side: usize) {
        let (down, count, mut lowest) = (self.down(side), self.frames(), self.floor);
        let (mut wishes, mut clearing) =
            (vec![None; count], Fair::fading(count, self.rate, LAG / 2.0));
        for run in runs(&down, true) {
            let own =
                quantile(run.clone().map(|it| self.bottom(side, it)), 0.5).unwrap_or(self.floor);
            let level = if (own - self.floor).abs() < NEAR * self.body.leg_length {
                self.floor
            } else {
                own
            };
            lowest = lowest.min(level);
            for frame in run {
                wishes[frame] = Some(Vec3::Y * (level - self.bottom(side, frame)));
                clearing.fix(frame, Vec3::ZERO);
            }
        }
        let lifts = self.granting(&wishes, Fair::fix);
        let lack = |frame: usize| lowest - self.bottom(side, frame) - lifts[frame].y;
        let least = Vec::from_iter((0..count).map(|it| if down[it] { -1.0 } else { lack(it) }));
        for ((foot, lift), more) in
            self.paths[side].iter_mut().zip(lifts).zip(clearing.solve_above(&least))
        {
            foot.ankle.y += lift.y + more;
        }
    }

    /// How much a foot is on the floor at a frame: 1 there, fading to 0 well above it.
    pub(crate) fn nearness(&self, side: usize, frame: usize) -> f32 {
        (-((self.bottom(side, frame) - self.floor) / (0.3 * self.body.leg_length)).powi(2)).exp()
    }

    /// Gives feet that are near the floor the heights of another body's, scaled.
    pub(crate) fn step_as(&mut self, other: &Feet, scale: f32) {
        for side in 0..2 {
            let lifts = Vec::from_iter((0..self.frames()).map(|frame| {
                let height = self.floor + (other.bottom(side, frame) - other.floor) * scale;
                Vec3::Y * other.nearness(side, frame) * (height - self.bottom(side, frame))
            }));
            let lifts = Fair::smoothed(&lifts, self.rate, LAG / 2.0);
            self.paths[side].iter_mut().zip(lifts).for_each(|(foot, lift)| foot.ankle += lift);
        }
    }

    /// Changes the feet's paths so that they are still, and level, wherever they are planted.
    pub(crate) fn pin(&mut self) {
        self.stop_sliding();
        (0..2).for_each(|side| self.hold_height(side));
    }

    /// The same, but leaving their heights alone.
    pub(crate) fn stop_sliding(&mut self) {
        for side in 0..2 {
            self.hold_heading(side);
            self.hold_place(side);
        }
    }
}

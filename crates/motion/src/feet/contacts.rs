//! Telling when feet are on the ground.

use glam::Vec3;

use super::{Feet, fair::Fair, quantile, runs};

/// A joint is planted below this speed, in leg lengths a second, plus a share of the body's speed.
const STILL: f32 = 0.3;
const STILL_SHARE: f32 = 0.08;
/// The speed of an ankle against its ball at which the foot is rolling.
const ROLLING: f32 = 0.22;
/// How far off the floor a foot still counts as on it, in leg lengths.
pub(super) const NEAR: f32 = 0.07;

/// Shorter contacts and shorter breaks in one, in seconds, are noise.
const BRIEFEST: f64 = 0.045;
const BRIEFEST_BREAK: f64 = 0.09;
/// Off the floor, a foot must rest for longer than it does at the top of a jump.
const BRIEFEST_ALOFT: f64 = 0.2;

/// From each frame to the next, once smoothed. The last frame repeats the one before.
pub(super) fn velocities(points: &[Vec3], rate: f64, lag: f64) -> Vec<Vec3> {
    let points = Fair::smoothed(points, rate, lag);
    let mut all = Vec::from_iter(points.windows(2).map(|it| (it[1] - it[0]) * rate as f32));
    all.push(all.last().copied().unwrap_or_default());
    all
}

impl Feet<'_> {
    /// The velocities of each foot's ankle and ball, with jitter taken out.
    fn velocities(&self) -> [[Vec<Vec3>; 2]; 2] {
        [0, 1].map(|side| {
            [Vec3::ZERO, self.soles[side].ball].map(|offset| {
                let points = Vec::from_iter(self.paths[side].iter().map(|foot| foot.point(offset)));
                velocities(&points, self.rate, 0.016)
            })
        })
    }

    /// The height of the floor: the lowest at which the lower foot dwells.
    pub(super) fn lowest_rest(&self) -> f32 {
        let (length, lower) =
            (self.body.leg_length, |frame| self.bottom(0, frame).min(self.bottom(1, frame)));
        let lows = Vec::from_iter((0..self.frames()).map(|frame| Vec3::Y * lower(frame)));
        let each = lows.iter().zip(velocities(&lows, self.rate, 0.016));
        let rests =
            Vec::from_iter(each.filter(|it| it.1.y.abs() < STILL * length).map(|it| it.0.y));
        let lowest = quantile(rests.iter().copied(), 0.05)
            .or(quantile(lows.iter().map(|it| it.y), 0.05))
            .unwrap_or(0.0);
        quantile(rests.into_iter().filter(|&it| it < lowest + NEAR * length), 0.5).unwrap_or(lowest)
    }

    /// How the ground seems to move at each frame, going by the foot that bears the weight: not at
    /// all in a good capture, a little if it skates, and at walking pace if it walks in place.
    pub(super) fn drift(&self) -> Vec<Vec3> {
        let (velocities, length) = (self.velocities(), self.body.leg_length);
        let bearing = |frame: usize| {
            let side = usize::from(self.paths[1][frame].ankle.y < self.paths[0][frame].ankle.y);
            let [heel, ball] = self.soles[side].treads(&self.paths[side][frame]);
            let velocity = velocities[side][usize::from(ball.y < heel.y - 0.02 * length)][frame];
            let is_down = heel.y.min(ball.y) < self.floor + NEAR * length;
            (is_down && velocity.y.abs() < 0.25 * length).then_some(velocity)
        };
        let seen: Vec<Option<Vec3>> = (0..self.frames()).map(bearing).collect();
        let (reach, stride) = ((0.5 * self.rate) as usize, (self.rate / 60.0).ceil() as usize);
        let median = |frame: usize| {
            let near = &seen[frame.saturating_sub(reach)..(frame + reach + 1).min(seen.len())];
            let near = near.iter().step_by(stride).flatten();
            let [x, z] =
                [0, 2].map(|axis| quantile(near.clone().map(|it| it[axis]), 0.5).unwrap_or(0.0));
            Vec3::new(x, 0.0, z)
        };
        Fair::smoothed(&Vec::from_iter((0..seen.len()).map(median)), self.rate, 0.1)
    }

    /// Finds when each heel and each ball is planted. At a `tolerance` of 2, twice as fast is still.
    pub(crate) fn detect(&mut self, tolerance: f32) {
        let (velocities, drift, length) = (self.velocities(), self.drift(), self.body.leg_length);
        let travel = self::velocities(&self.centres, self.rate, 0.15);
        let frames = |seconds: f64| (seconds * self.rate).round() as usize;
        let bottom = |side: usize, frame: usize| self.bottom(side, frame);
        self.planted = [0, 1].map(|side| {
            [0, 1].map(|part| {
                let is_still = |frame: usize| {
                    let (steps, drift) =
                        (&velocities[side][part][frame.saturating_sub(1)..=frame], drift[frame]);
                    let speeds = steps
                        .iter()
                        .flat_map(|own| [own.distance(drift), own.distance(self.belt[frame])]);
                    let speed = speeds.fold(f32::INFINITY, f32::min);
                    let treads = self.soles[side].treads(&self.paths[side][frame]);
                    let is_raised = treads[part].y > treads[1 - part].y + NEAR * length;
                    let most = STILL * length + STILL_SHARE * travel[frame].distance(drift);
                    speed < tolerance * most && !is_raised
                };
                let mut planted: Vec<bool> = (0..self.frames()).map(is_still).collect();
                for gap in runs(&planted, false) {
                    if gap.len() <= frames(BRIEFEST_BREAK)
                        && gap.start > 0
                        && gap.end < planted.len()
                    {
                        planted[gap].fill(true);
                    }
                }
                for run in runs(&planted, true) {
                    let is_down = |frame| bottom(side, frame) < self.floor + NEAR * length;
                    // On a stair it bears the body at some time. Held in the air, it never does.
                    let bears =
                        |frame| bottom(side, frame) < bottom(1 - side, frame) + NEAR * length;
                    let is_cut = run.start == 0 || run.end == planted.len();
                    let holds = run.clone().any(is_down)
                        && (is_cut || run.len() >= frames(BRIEFEST))
                        || run.clone().any(bears) && run.len() >= frames(BRIEFEST_ALOFT);
                    planted[run].fill(holds);
                }
                planted
            })
        });
        // A heel that has begun to rise is slow enough to pass for planted, but the ball is the pivot.
        for ([heel, ball], [ankles, balls]) in self.planted.iter_mut().zip(&velocities) {
            for run in runs(heel, true) {
                let rolls = |&it: &usize| {
                    let [ankle, toe] = [ankles, balls].map(|all| all[it - 1] - drift[it]);
                    let is_pivot = 2.0 * toe.with_y(0.0).length() < ankle.with_y(0.0).length();
                    ball[it] && is_pivot && ankle.distance(toe) > ROLLING * length
                };
                let ending =
                    (run.start + run.len().div_ceil(2)..run.end).rev().take_while(rolls).count();
                heel[run.end - ending..run.end].fill(false);
            }
        }
    }
}

//! The pose that best fits one frame's markers, by Levenberg–Marquardt.
//!
//! The cost is in square metres: each marker's squared miss, levelled off by Cauchy's function so
//! that a wild one has little say, and for each angle a weak pull to the usual and a wall at its limits.

use glam::DVec3;

use super::{
    anatomy::{COUNT, SEGMENTS},
    body::{Body, Freedom, Placed, Pose, ROOT_FREEDOMS},
    equations::{Equations, Miss},
};

/// A degree beyond a limit costs as much as a miss of 5 mm.
const WALL: f64 = 0.08;
/// The damping that keeps the equations solvable when few markers are seen.
pub(super) const LEAST_DAMPING: f64 = 1e-7;

/// Where each of a body's markers was seen.
pub(super) type Seen = [Option<DVec3>];

#[derive(Clone, Copy)]
pub(super) struct Fit<'a> {
    pub(super) body: &'a Body,
    pub(super) seen: &'a Seen,
    /// How far markers usually miss, which sets how much the usual angles count.
    pub(super) noise: f64,
    /// A marker that misses by this much has half its say.
    pub(super) reach: f64,
    /// The pose of the frame before, and how many times more than to its usual angles each joint is
    /// pulled to that.
    pub(super) held: Option<(&'a Pose, &'a [f64; COUNT])>,
}

/// A pose, with all that follows from it.
pub(super) struct Fitted {
    pub(super) pose: Pose,
    pub(super) placed: Placed,
    pub(super) misses: Vec<Miss>,
    pub(super) cost: f64,
}

impl<'a> Fit<'a> {
    pub(super) fn judge(&self, pose: Pose) -> Fitted {
        let (placed, reach) = (self.body.place(&pose), self.reach * self.reach);
        let (mut misses, mut cost) = (Vec::with_capacity(self.seen.len()), 0.0);
        for (site, (own, seen)) in self.body.sites.iter().zip(self.seen).enumerate() {
            let (Some(seen), point) = (seen, placed.site(own)) else { continue };
            let growth = 1.0 + seen.distance_squared(point) / reach;
            cost += reach * growth.ln();
            misses.push(Miss { site, point, error: seen - point, weight: 1.0 / growth });
        }
        for freedom in &self.body.freedoms[ROOT_FREEDOMS..] {
            self.pulls(&pose, freedom, |weight, by| cost += weight * by * by);
        }
        Fitted { pose, placed, misses, cost }
    }

    /// Gives the weight of each thing that pulls on an angle, and how far it would move it.
    fn pulls(&self, pose: &Pose, freedom: &Freedom, mut pull: impl FnMut(f64, f64)) {
        let &Freedom { segment, turn, .. } = freedom;
        let (Some(own), angle) = (&SEGMENTS[segment].turns[turn], pose.angles[segment][turn])
        else {
            return;
        };
        let weight = (self.noise / own.spread).powi(2);
        pull(weight, own.usual - angle);
        if let Some((before, firmness)) = self.held {
            pull(weight * firmness[segment], before.angles[segment][turn] - angle);
        }
        let within = angle.clamp(own.range[0], own.range[1]);
        if within != angle {
            pull(WALL, within - angle);
        }
    }

    pub(super) fn equations(&self, fitted: &Fitted, damping: f64) -> Equations<'a> {
        let twists = self.body.twists(&fitted.placed);
        let mut equations = Equations::new(self.body, &twists, &fitted.misses);
        for (index, freedom) in self.body.freedoms.iter().enumerate() {
            *equations.diagonal(index) += damping;
            self.pulls(&fitted.pose, freedom, |weight, by| {
                *equations.diagonal(index) += weight;
                equations.right[index] += weight * by;
            });
        }
        equations
    }

    /// The nearest minimum, or as near as some steps come. It stops after a step that gains less
    /// than a share of the cost.
    pub(super) fn descend(&self, start: Pose, steps: usize, share: f64) -> Fitted {
        let mut best = self.judge(start);
        // Far from the markers, a full step would wind the joints round.
        let mut damping = LEAST_DAMPING + 0.02 * best.cost;
        for _ in 0..steps {
            let (step, gain) = self.equations(&best, damping).solve();
            let tried = self.judge(self.body.moved(&best.pose, &step));
            let is_done = gain < share * best.cost + 1e-9;
            if tried.cost < best.cost {
                (best, damping) = (tried, (0.2 * damping).max(LEAST_DAMPING));
            } else {
                damping = 10.0 * damping + 1e-3;
            }
            if is_done {
                break;
            }
        }
        best
    }
}

//! The smoothest curve that meets wishes for its values and its slopes.
//!
//! It is least squares with a penalty on second differences, as in Whittaker's smoother. The normal
//! equations have five diagonals, so a solve takes time in proportion to the frames.

use glam::{DVec3, Vec3};

/// A weight that makes a wish as good as a law. Other weights are near 1.
const FIRM: f64 = 1e7;

#[derive(Clone)]
pub(crate) struct Fair {
    /// The diagonal and the two above it.
    bands: Vec<[f64; 3]>,
    sums: Vec<DVec3>,
    rate: f64,
}

impl Fair {
    /// Against wishes of weight 1 on every frame, it follows what changes more slowly than one
    /// radian in `lag` seconds.
    pub(crate) fn new(frames: usize, rate: f64, lag: f64) -> Self {
        let mut fair =
            Self { bands: vec![[0.0; 3]; frames], sums: vec![DVec3::ZERO; frames], rate };
        let stiffness = (lag * rate).powi(4).min(1e10);
        (2..frames).for_each(|end| fair.wish(end - 2, &[1.0, -2.0, 1.0], Vec3::ZERO, stiffness));
        fair
    }

    /// One that comes back to zero where nothing else is wished.
    pub(crate) fn fading(frames: usize, rate: f64, lag: f64) -> Self {
        let mut fair = Self::new(frames, rate, lag);
        (0..frames).for_each(|frame| fair.value(frame, Vec3::ZERO, 1.0));
        fair
    }

    pub(crate) fn smoothed(points: &[Vec3], rate: f64, lag: f64) -> Vec<Vec3> {
        let mut fair = Self::new(points.len(), rate, lag);
        points.iter().enumerate().for_each(|(frame, &point)| fair.value(frame, point, 1.0));
        fair.solve()
    }

    fn wish(&mut self, first: usize, factors: &[f64], value: Vec3, weight: f64) {
        for (row, factor) in factors.iter().enumerate() {
            self.sums[first + row] += value.as_dvec3() * factor * weight;
            for (band, other) in factors[row..].iter().enumerate() {
                self.bands[first + row][band] += factor * other * weight;
            }
        }
    }

    pub(crate) fn value(&mut self, frame: usize, value: Vec3, weight: f64) {
        self.wish(frame, &[1.0], value, weight);
    }

    /// It must have this value.
    pub(crate) fn fix(&mut self, frame: usize, value: Vec3) {
        self.value(frame, value, FIRM);
    }

    /// It must change by this much from the frame before.
    pub(crate) fn step(&mut self, frame: usize, change: Vec3) {
        self.wish(frame - 1, &[-1.0, 1.0], change, 1e-3 * FIRM * self.rate * self.rate);
    }

    /// By Gaussian elimination, which needs no pivoting since the matrix is positive definite.
    fn solve_exactly(&self) -> Vec<DVec3> {
        let (mut bands, mut sums, count) = (self.bands.clone(), self.sums.clone(), self.sums.len());
        for row in 0..count {
            bands[row][0] = bands[row][0].max(1e-12);
            let (own, sum) = (bands[row], sums[row]);
            for ahead in (1..3).filter(|ahead| row + ahead < count) {
                let factor = own[ahead] / own[0];
                (ahead..3).for_each(|band| bands[row + ahead][band - ahead] -= factor * own[band]);
                sums[row + ahead] -= sum * factor;
            }
        }
        for row in (0..count).rev() {
            let known = |ahead: usize| {
                sums.get(row + ahead).map_or(DVec3::ZERO, |it| it * bands[row][ahead])
            };
            sums[row] = (sums[row] - known(1) - known(2)) / bands[row][0];
        }
        sums
    }

    pub(crate) fn solve(&self) -> Vec<Vec3> {
        self.solve_exactly().into_iter().map(|it| it.as_vec3()).collect()
    }

    /// The solution's Y, lifted smoothly wherever it would be under `least`. It is an active-set
    /// method: the worst frame of each dip is held up, and let go once that would hold it down.
    pub(crate) fn solve_above(&self, least: &[f32]) -> Vec<f32> {
        let (mut held, mut lacks) = (Vec::<usize>::new(), Vec::new());
        for _ in 0..60 {
            let mut fair = self.clone();
            held.iter().for_each(|&frame| fair.fix(frame, Vec3::Y * least[frame]));
            lacks = fair
                .solve_exactly()
                .iter()
                .zip(least)
                .map(|(own, &least)| f64::from(least) - own.y)
                .collect();
            let lack = |frame: usize| lacks.get(frame).copied().unwrap_or(0.0);
            let is_worst = |&frame: &usize| {
                lack(frame) > 1e-5
                    && lack(frame) >= lack(frame + 1)
                    && lack(frame) > lack(frame.wrapping_sub(1))
            };
            let kept = held.iter().copied().filter(|&frame| lack(frame) >= 0.0);
            let mut next = Vec::from_iter(kept.chain((0..least.len()).filter(is_worst)));
            next.sort_unstable();
            next.dedup();
            if std::mem::replace(&mut held, next) == held {
                break;
            }
        }
        least.iter().zip(lacks).map(|(&least, lack)| least - lack.min(0.0) as f32).collect()
    }
}

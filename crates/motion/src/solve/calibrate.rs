//! Bone lengths and marker offsets, from a spread of frames: a bundle adjustment.
//!
//! The unknowns are the body's shape and a pose for each frame. Each round eliminates the poses (a
//! Schur complement), takes a Gauss–Newton step in the shape, and fits the poses again. What the
//! motion does not reveal comes from where the landmarks are on the standard body.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::{
    anatomy::{COUNT, SEGMENTS, lineage},
    body::{Body, Placed, Site},
    dense::Dense,
    fit::{Fit, Fitted, LEAST_DAMPING, Seen},
};
use crate::{Progress, markers::median};

const ROUNDS: usize = 30;
/// Skin slides the same way in every stride, so all the frames together count as only this many.
const INDEPENDENT_FRAMES: f64 = 4.0;
/// A pose is held for many frames, so the usual angles count for less than the noise would have them.
const CUSTOM: f64 = 0.5;
/// How much a bone differs from the size of the body, and from its twin, as shares of its length.
const PROPORTION: f64 = 0.07;
const ASYMMETRY: f64 = 0.015;
/// The limits of [`Calibration::noise`].
const NOISE: [f64; 2] = [0.0008, 0.02];
/// The least that it is once single frames are fitted.
const LEAST_FRAME_NOISE: f64 = 0.003;

/// The places of the shape's numbers: the size, the joints' scales, and the markers' offsets.
const SIZE: usize = 0;
const SCALES: usize = 1;
const OFFSETS: usize = SCALES + COUNT;

#[derive(Clone)]
pub(super) struct Calibration {
    pub(super) body: Body,
    /// How far its markers usually miss, in metres. While calibrating, less what averages out.
    noise: f64,
}

impl Calibration {
    /// A body that has not been measured yet.
    pub(super) fn rough(body: Body) -> Self {
        Self { body, noise: NOISE[1] }
    }

    /// How badly it fits a few of the frames.
    pub(super) fn misfit(&self, frames: &[&Seen]) -> f64 {
        let some = frames.par_iter().step_by(frames.len().div_ceil(3));
        some.map(|seen| self.fit(seen).afresh().cost).collect::<Vec<_>>().iter().sum()
    }

    /// The first of the frames must be the most complete. `jitter` is the median square of the markers' own noise.
    pub(super) fn refined(
        self,
        frames: &[&Seen],
        jitter: f64,
        progress: &Progress,
    ) -> Result<Self, String> {
        // A body that fits one frame exactly has all its markers on the right sides of their bones.
        let mut own = self;
        let mut first = vec![own.fit(frames[0]).afresh()];
        for _ in 0..4 {
            own.improve(&frames[..1], &mut first);
        }
        let mut poses: Vec<_> = frames.par_iter().map(|seen| own.fit(seen).afresh()).collect();
        for round in 0..ROUNDS {
            progress.reach(0.3 * round as f32 / ROUNDS as f32)?;
            let misses = poses.iter().flat_map(|it| &it.misses);
            let squared = median(&mut Vec::from_iter(misses.map(|it| it.error.length_squared())));
            // Unlike the sliding of skin, jitter is new in each frame. The pose takes up about half of it.
            let fresh = (0.55 * jitter).min(squared);
            let repeats = (frames.len() as f64 / INDEPENDENT_FRAMES).max(1.0);
            // The mean square is about twice the median.
            let noise =
                (2.0 * (squared - fresh + fresh / repeats)).sqrt().clamp(NOISE[0], NOISE[1]);
            let is_steady = (noise - own.noise).abs() < 0.05 * noise;
            own.noise = noise;
            let again = |(fitted, seen): (Fitted, &&Seen)| {
                let fit = own.fit(seen);
                let fitted = fit.judge(fitted.pose);
                if round == 2 { fit.untangled(fitted) } else { fitted }
            };
            poses = poses.into_par_iter().zip(frames).map(again).collect();
            if own.improve(frames, &mut poses) < 2e-3 && is_steady && round > 2 {
                break;
            }
        }
        Ok(Self { noise: own.noise.max(LEAST_FRAME_NOISE), ..own })
    }

    pub(super) fn fit<'a>(&'a self, seen: &'a Seen) -> Fit<'a> {
        let reach = (4.0 * self.noise).max(0.02);
        Fit { body: &self.body, seen, noise: CUSTOM * self.noise, reach, held: None }
    }

    /// One round. Returns the share of the cost that it saved.
    fn improve(&mut self, frames: &[&Seen], poses: &mut Vec<Fitted>) -> f64 {
        let size = OFFSETS + 3 * self.body.sites.len();
        // The chunks are fixed and summed in order, so the number of threads changes nothing.
        let chunk = |(frames, poses): (&[&Seen], &[Fitted])| {
            let mut equations = Dense::new(size);
            for (seen, fitted) in frames.iter().zip(poses) {
                add_frame(&self.fit(seen), fitted, &mut equations);
            }
            equations
        };
        let parts: Vec<_> = frames.par_chunks(8).zip(poses.par_chunks(8)).map(chunk).collect();
        let mut equations = Dense::new(size);
        parts.iter().for_each(|part| equations.add(part));
        let weight = self.noise.powi(2) * (frames.len() as f64 / INDEPENDENT_FRAMES).max(1.0);
        expectations(&self.body, |terms, by, spread| {
            equations.observe(terms, by, weight / (spread * spread));
        });
        let cost = |body: &Body, poses: &[Fitted]| {
            let mut cost: f64 = poses.iter().map(|it| it.cost).sum();
            expectations(body, |_, by, spread| cost += weight * (by / spread).powi(2));
            cost
        };
        let (before, step) = (cost(&self.body, poses), equations.solve());
        for share in [1.0, 0.4, 0.1] {
            let tried = Self { body: reshaped(&self.body, &step, share), ..*self };
            let refit =
                |(seen, old): (&&Seen, &Fitted)| tried.fit(seen).descend(old.pose.clone(), 8, 1e-3);
            let refitted: Vec<_> = frames.par_iter().zip(&*poses).map(refit).collect();
            let after = cost(&tried.body, &refitted);
            if after < before {
                (*self, *poses) = (tried, refitted);
                return 1.0 - after / before;
            }
        }
        0.0
    }
}

pub(super) fn reshaped(body: &Body, step: &[f64], share: f64) -> Body {
    let mut body = body.clone();
    body.size += share * step[SIZE];
    for (scale, by) in body.scales.iter_mut().zip(&step[SCALES..]) {
        *scale += share * by;
    }
    for (site, by) in body.sites.iter_mut().zip(step[OFFSETS..].chunks(3)) {
        site.offset += share * DVec3::from_slice(by);
    }
    body
}

/// The derivative of a marker's position by each number of the shape that moves it.
pub(super) fn by_shape(body: &Body, placed: &Placed, site: usize) -> Vec<(usize, DVec3)> {
    let segment = body.sites[site].landmark.segment;
    let axes = DMat3::from_quat(placed.rotations[segment]);
    let bones = lineage(segment).filter_map(|it| {
        Some((SCALES + it, placed.rotations[SEGMENTS[it].parent?] * SEGMENTS[it].offset))
    });
    bones.chain((0..3).map(|axis| (OFFSETS + 3 * site + axis, axes.col(axis)))).collect()
}

/// Adds what a frame says about the shape, given that its pose is free to follow.
fn add_frame(fit: &Fit, fitted: &Fitted, shape: &mut Dense) {
    let (body, size) = (fit.body, shape.size());
    let twists = body.twists(&fitted.placed);
    let mut coupling = vec![0.0; twists.len() * size];
    for miss in &fitted.misses {
        let terms = by_shape(body, &fitted.placed, miss.site);
        shape.observe_point(&terms, miss.error, miss.weight);
        for &freedom in body.chain(body.sites[miss.site].landmark.segment) {
            let by_pose = miss.weight * twists[freedom].at(miss.point);
            for &(number, by_shape) in &terms {
                coupling[freedom * size + number] += by_pose.dot(by_shape);
            }
        }
    }
    // A freedom is coupled only to what is above and below it, so most of its row is zero.
    let mut used = (usize::MAX, Vec::new());
    let mut pose = fit.equations(fitted, LEAST_DAMPING);
    pose.eliminate(|multiple, from, to| {
        let (above, own) = coupling.split_at_mut(from * size);
        if used.0 != from {
            used = (from, (0..size).filter(|&it| own[it] != 0.0).collect());
        }
        used.1.iter().for_each(|&it| above[to * size + it] -= multiple * own[it]);
    });
    for (freedom, row) in coupling.chunks(size).enumerate() {
        let terms = row.iter().copied().enumerate().filter(|it| it.1 != 0.0);
        let weight = -1.0 / *pose.diagonal(freedom);
        shape.observe(&Vec::from_iter(terms), pose.right[freedom], weight);
    }
}

/// Gives each thing that is expected of a shape: a sum of its numbers, how much that would have to
/// grow to be as expected, and how far it may be from that.
fn expectations(body: &Body, mut expect: impl FnMut(&[(usize, f64)], f64, f64)) {
    expect(&[(SIZE, 1.0)], 1.0 - body.size, 1.0);
    for (segment, own) in SEGMENTS.iter().enumerate() {
        let scale = body.scales[segment];
        expect(&[(SIZE, -1.0), (SCALES + segment, 1.0)], body.size - scale, PROPORTION);
        if let Some(twin) = own.twin {
            let terms = [(SCALES + twin, -1.0), (SCALES + segment, 1.0)];
            expect(&terms, body.scales[twin] - scale, ASYMMETRY);
        }
    }
    for (index, site) in body.sites.iter().enumerate() {
        let landmark = site.landmark;
        let tip = SEGMENTS[landmark.segment].tip.unwrap_or(0);
        let by = body.expected(landmark) - site.offset;
        for axis in 0..3 {
            let terms = [
                (SIZE, -landmark.aside[axis]),
                (SCALES + tip, -landmark.along * SEGMENTS[tip].offset[axis]),
                (OFFSETS + 3 * index + axis, 1.0),
            ];
            expect(&terms, by[axis], landmark.spread);
        }
        // A pair is placed more evenly than either is placed exactly.
        let is_twin = |it: &Site| Some(it.landmark.name.as_str()) == landmark.twin.as_deref();
        if let Some(twin) = body.sites.iter().position(is_twin) {
            for (axis, sign) in [-1.0, 1.0, 1.0].into_iter().enumerate() {
                let mut terms =
                    [(OFFSETS + 3 * twin + axis, -sign), (OFFSETS + 3 * index + axis, 1.0)];
                terms.sort_by_key(|it| it.0);
                let by = sign * body.sites[twin].offset[axis] - site.offset[axis];
                expect(&terms, by, 0.5 * landmark.spread);
            }
        }
    }
}

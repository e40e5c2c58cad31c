//! Fitting every frame, each from those before it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec3, Quat, Vec3};
use rayon::prelude::*;

use super::{
    anatomy::{COUNT, SEGMENTS, lineage},
    body::{Body, Pose},
    calibrate::Calibration,
    fit::{Fit, Fitted, Seen},
};
use crate::Progress;

/// A joint whose markers are lost eases to its usual angles over about this many seconds.
const EASING: f64 = 0.2;
/// How often limbs that fit badly are tried from other starts, in seconds.
const REVIEW: f64 = 0.25;
/// How many frames a thread takes at a time, and half the angle within which two fits are the same.
const STRETCH: usize = 256;
const AGREEMENT: f32 = 1e-3;

/// The solved motion.
pub(super) struct Movement {
    pub(super) positions: Vec<Vec3>,
    /// Each joint's rotation relative to its parent, at each frame.
    pub(super) rotations: Vec<Vec<Quat>>,
    /// At each frame where the performer is in view, each marker's position on the body.
    pub(super) fitted: Vec<Option<Vec<Vec3>>>,
}

/// What is kept of a frame's fit.
struct Frame {
    position: Vec3,
    /// Relative to their parents, for the joints that have a marker in view on or below them.
    rotations: [Option<Quat>; COUNT],
    fitted: Vec<Vec3>,
}

impl Frame {
    fn is_like(&self, other: &Self) -> bool {
        let mut pairs = self.rotations.iter().flatten().zip(other.rotations.iter().flatten());
        pairs.all(|(a, &b)| (a.conjugate() * b).xyz().length() < AGREEMENT)
    }
}

/// Goes from frame to frame.
#[derive(Default)]
struct Follower {
    last: Option<Fitted>,
    earlier: Option<Pose>,
}

impl Follower {
    fn next(
        &mut self,
        calibration: &Calibration,
        frame: usize,
        seen: Option<&Seen>,
        rate: f64,
    ) -> Option<Frame> {
        let Self { last, earlier } = std::mem::take(self);
        let (body, seen) = (&calibration.body, seen?);
        let (fit, (is_seen, firmness)) = (calibration.fit(seen), coverage(body, seen, rate));
        let best = match &last {
            None => fit.afresh(),
            Some(last) => {
                let fit = Fit { held: Some((&last.pose, &firmness)), ..fit };
                let best = fit.descend(
                    onward(earlier.as_ref().unwrap_or(&last.pose), &last.pose),
                    12,
                    0.02,
                );
                if best.cost > 2.0 * last.cost + fit.reach.powi(2) {
                    let fresh = fit.afresh();
                    if fresh.cost < 0.9 * best.cost { fresh } else { best }
                } else if frame.is_multiple_of(((REVIEW * rate) as usize).max(1)) {
                    fit.untangled(best)
                } else {
                    best
                }
            }
        };
        let rotation = |segment: usize| {
            let [own, above] = [Some(segment), SEGMENTS[segment].parent]
                .map(|it| it.map_or(Quat::IDENTITY, |it| best.placed.rotations[it].as_quat()));
            is_seen[segment].then(|| above.conjugate() * own)
        };
        let kept = Frame {
            position: best.pose.position.as_vec3(),
            rotations: std::array::from_fn(rotation),
            fitted: body.sites.iter().map(|site| best.placed.site(site).as_vec3()).collect(),
        };
        *self = Self { earlier: last.map(|it| it.pose), last: Some(best) };
        Some(kept)
    }
}

/// `frames` has none where the performer is out of view.
pub(super) fn follow(
    calibration: &Calibration,
    frames: &[Option<&Seen>],
    rate: f64,
    progress: &Progress,
) -> Result<Movement, String> {
    let (mut kept, done) = (Vec::from_iter(frames.iter().map(|_| None)), AtomicUsize::new(0));
    let stretch = |(index, kept): (usize, &mut [Option<Frame>])| {
        let mut follower = Follower::default();
        for (frame, kept) in (index * STRETCH..).zip(kept) {
            progress.reach(0.3 + 0.7 * done.fetch_add(1, Relaxed) as f32 / frames.len() as f32)?;
            *kept = follower.next(calibration, frame, frames[frame], rate);
        }
        Ok(follower)
    };
    let followers: Result<Vec<_>, String> =
        kept.par_chunks_mut(STRETCH).enumerate().map(stretch).collect();
    // Each stretch started afresh, so the one before it runs on until the two agree.
    let mut joined = 0;
    for (index, mut follower) in followers?.into_iter().enumerate() {
        let start = (index + 1) * STRETCH;
        if start <= joined {
            continue;
        }
        for frame in start..frames.len() {
            progress.reach(1.0)?;
            let own = follower.next(calibration, frame, frames[frame], rate);
            let agrees = own.as_ref().zip(kept[frame].as_ref()).is_none_or(|(a, b)| a.is_like(b));
            (kept[frame], joined) = (own, frame);
            if agrees {
                break;
            }
        }
    }
    let usual = Pose::usual();
    let rotations = |segment: usize| {
        let known = kept.iter().map(|it| it.as_ref()?.rotations[segment]);
        bridged(known, usual.joint(segment).1.as_quat(), Quat::slerp)
    };
    Ok(Movement {
        positions: bridged(
            kept.iter().map(|it| Some(it.as_ref()?.position)),
            Vec3::ZERO,
            Vec3::lerp,
        ),
        rotations: (0..COUNT).map(rotations).collect(),
        fitted: kept.into_iter().map(|it| Some(it?.fitted)).collect(),
    })
}

/// Which joints have a marker in view on or below them, and how firmly each is held to its last pose.
fn coverage(body: &Body, seen: &Seen, rate: f64) -> ([bool; COUNT], [f64; COUNT]) {
    let (mut is_seen, mut firmness) = ([false; COUNT], [0.0; COUNT]);
    for (site, seen) in body.sites.iter().zip(seen) {
        let above = lineage(site.landmark.segment);
        match seen {
            Some(_) => above.for_each(|it| is_seen[it] = true),
            None => above.take(2).for_each(|it| firmness[it] = EASING * rate),
        }
    }
    (is_seen, firmness)
}

/// The next pose, if the body goes on as it has.
fn onward(earlier: &Pose, last: &Pose) -> Pose {
    let ahead = |segment: usize| {
        let [earlier, last] = [earlier, last].map(|pose| DVec3::from(pose.angles[segment]));
        (last + 0.8 * (last - earlier).clamp_length_max(0.3)).to_array()
    };
    Pose {
        position: 2.0 * last.position - earlier.position,
        rotation: (last.rotation * earlier.rotation.conjugate() * last.rotation).normalize(),
        angles: std::array::from_fn(ahead),
    }
}

/// With what is unknown blended between the known values round it, and held beyond the first and the last.
fn bridged<T: Copy>(
    known: impl ExactSizeIterator<Item = Option<T>>,
    otherwise: T,
    blend: fn(T, T, f32) -> T,
) -> Vec<T> {
    let (frames, mut values) = (known.len(), Vec::with_capacity(known.len()));
    for (frame, value) in known.enumerate() {
        let Some(value) = value else { continue };
        let (before, steps) = (values.last().copied().unwrap_or(value), frame + 1 - values.len());
        values.extend((1..steps).map(|step| blend(before, value, step as f32 / steps as f32)));
        values.push(value);
    }
    values.resize(frames, values.last().copied().unwrap_or(otherwise));
    values
}

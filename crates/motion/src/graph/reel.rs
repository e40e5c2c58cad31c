//! One take of a graph: a clip, carried on if it loops, and made to travel if it walks on the spot.

use std::ops::Range;

use glam::{Vec2, Vec3Swizzles};
use inbetween_core::{Document, Moment, Playing, Pose, Poser};

use super::{
    BLEND, RATE, STROLL,
    body::Body,
    metric::{Cloud, POINTS, Placement, Points},
};
use crate::moved::quantile;

/// A clip loops if its ends are this near, in sizes of the body.
const SEAM: f32 = 0.005;
/// A joint has jumped if it strays from a straight course, in one frame, by this many sizes of the
/// body more than the acceleration of a sprint explains, in sizes a second squared.
const JUMP: f32 = 0.048;
const SPRINT: f32 = 55.0;
/// The same for a joint's own turn from frame to frame, in radians and radians a second.
const FLIP: f32 = 1.0;
const WHIRL: f32 = 25.0;
/// It must also be this many times what is usual in the take, which may be a wild one.
const UNUSUAL: f32 = 4.0;

/// Frames of a take in which a joint jumps or flips.
#[derive(Clone, Debug, PartialEq)]
pub struct Glitch {
    /// The first and the last, at the clip's own rate.
    pub frames: [usize; 2],
    /// The joint that is worst.
    pub joint: String,
}

#[derive(Clone, Debug)]
pub struct Reel {
    pub clip: usize,
    pub name: String,
    /// Its frames among all those of the graph.
    pub frames: Range<usize>,
    pub glitches: Vec<Glitch>,
    /// The clip's own frames a second.
    pub(super) rate: f64,
    duration: f64,
    /// If it loops: from one time round to the next.
    lap: Option<Placement>,
    /// If it walks on the spot: the velocity that keeps its feet still.
    pub(super) drift: Vec2,
}

impl Reel {
    /// With its points on each of its frames, the first of which is the graph's `first`.
    pub(super) fn new(
        document: &Document,
        poser: &mut Poser,
        body: &Body,
        clip: usize,
        first: usize,
    ) -> (Self, Vec<Points>) {
        let mut reel = Self {
            clip,
            name: document.clip_label(clip),
            frames: first..first,
            glitches: Vec::new(),
            rate: Playing::Clip(clip).frame_rate(document).0.clamp(1.0, 240.0),
            duration: document.clips[clip].duration(),
            lap: None,
            drift: Vec2::ZERO,
        };
        reel.glitches = reel.find_glitches(document, poser, body);
        let mut sample = |reel: &Self, time: f64| {
            let (pose, placement) = reel.pose(document, poser, time);
            body.points(pose).map(|point| placement.of_point(point))
        };
        let [start, end] =
            [0.0, reel.duration].map(|time| Cloud::new([&sample(&reel, time); 3], &body.weights));
        let mut length = reel.duration;
        if reel.duration > 0.25 && end.distance(&start) < SEAM * body.size {
            reel.lap = Some(end.alignment(&start));
            length += reel.duration.min(1.0) + 2.0 * BLEND as f64 / RATE;
        }
        let frames = 0..=(length * RATE + 1e-3) as usize;
        let mut points = Vec::from_iter(frames.map(|frame| sample(&reel, frame as f64 / RATE)));
        if reel.lap.is_some() && end.centre.distance(start.centre) < 0.05 * body.size {
            reel.drift = treadmill(&points, body.size);
            for (frame, points) in points.iter_mut().enumerate() {
                let shift = (reel.drift * (frame as f64 / RATE) as f32).extend(0.0).xzy();
                points.iter_mut().for_each(|point| *point += shift);
            }
        }
        reel.frames.end += points.len();
        (reel, points)
    }

    /// The speed that it was given, if it walks on the spot.
    pub fn given_speed(&self) -> Option<f32> {
        Some(self.drift.length()).filter(|&speed| speed > 0.0)
    }

    /// The clip's own frame that one of the graph's shows.
    pub fn own_frame(&self, frame: usize) -> usize {
        (self.clip_time(self.time(frame as f64)).0 * self.rate).round() as usize
    }

    /// Seconds from its start to a frame of the graph.
    pub(super) fn time(&self, frame: f64) -> f64 {
        (frame - self.frames.start as f64) / RATE
    }

    /// With how many times it has gone round by then.
    pub(super) fn clip_time(&self, time: f64) -> (f64, usize) {
        let laps = if self.lap.is_some() { (time / self.duration) as usize } else { 0 };
        (time - laps as f64 * self.duration, laps)
    }

    /// A pose, and where it is to be put.
    pub(super) fn pose<'a>(
        &self,
        document: &Document,
        poser: &'a mut Poser,
        time: f64,
    ) -> (&'a Pose, Placement) {
        let (own, laps) = self.clip_time(time);
        let drifted = Placement { shift: self.drift * time as f32, ..Placement::NONE };
        let laps = self.lap.iter().cycle().take(laps);
        let placement = laps.fold(drifted, |so_far, &lap| so_far.after(lap));
        (poser.seek(document, &Moment::new(Playing::Clip(self.clip), own)), placement)
    }

    /// For each of its frames, whether a glitch is within half a frame of it.
    pub(super) fn spoilt(&self) -> Vec<bool> {
        let is_spoilt = |frame: usize| {
            let own = self.clip_time(self.time(frame as f64)).0 * self.rate;
            let margin = 0.5 * self.rate / RATE;
            let next = self.glitches.partition_point(|it| it.frames[1] as f64 + margin < own);
            self.glitches.get(next).is_some_and(|it| it.frames[0] as f64 - margin <= own)
        };
        self.frames.clone().map(is_spoilt).collect()
    }

    fn find_glitches(&self, document: &Document, poser: &mut Poser, body: &Body) -> Vec<Glitch> {
        let step = (1.0 / self.rate) as f32;
        let jump = (JUMP + SPRINT * step * step) * body.size;
        let flip = ((FLIP + WHIRL * step).min(3.0) / 2.0).cos();
        let has_limb = |joint: usize| document.descend(&[joint]).nth(3).is_some();
        let limbs = Vec::from_iter(body.joints.iter().map(|&joint| has_limb(joint)));
        // Each joint's last two places and last rotation, and each frame's worst joint and how bad.
        let mut past = vec![Default::default(); body.joints.len()];
        let mut worst = vec![(0.0, 0); (self.duration * self.rate).round() as usize + 1];
        for frame in 0..worst.len() {
            let pose = self.pose(document, poser, frame as f64 / self.rate).0;
            for ((&joint, past), &has_limb) in body.joints.iter().zip(&mut past).zip(&limbs) {
                let (place, rotation) =
                    (pose.worlds[joint].translation, pose.locals[joint].rotation);
                let (older, old, turned): (glam::Vec3A, glam::Vec3A, glam::Quat) = *past;
                *past = (old, place, rotation);
                let stray = (place - 2.0 * old + older).length() / jump;
                if frame >= 2 && (stray > worst[frame - 1].0 || stray.is_nan()) {
                    worst[frame - 1] = (stray.min(f32::MAX), joint);
                }
                if frame >= 1 && has_limb && rotation.dot(turned).abs() < flip {
                    worst[frame - 1..=frame].fill((f32::MAX, joint));
                }
            }
        }
        let limit = (UNUSUAL * quantile(worst.iter().map(|it| it.0), 0.5)).clamp(1.0, 1e6);
        let bad = Vec::from_iter((0..worst.len()).filter(|&frame| worst[frame].0 > limit));
        // A joint that jumps away and soon back is wrong in between too.
        let together = |a: &usize, b: &usize| (b - a) as f64 <= 0.4 * self.rate;
        let glitch = |frames: &[usize]| {
            let peak = frames.iter().map(|&it| worst[it]).max_by(|a, b| a.0.total_cmp(&b.0));
            let start = if together(&0, &frames[0]) { 0 } else { frames[0] };
            let joint = peak.map(|(_, joint)| document.node_label(joint)).unwrap_or_default();
            Glitch { frames: [start, frames[frames.len() - 1]], joint }
        };
        bad.chunk_by(together).map(glitch).collect()
    }
}

/// The opposite of the velocity at which the lowest point slides, if it does so steadily.
fn treadmill(points: &[Points], size: f32) -> Vec2 {
    // A root on the floor is lower than any foot.
    let moves =
        |&point: &usize| points.iter().any(|it| it[point].distance(points[0][point]) > 0.05 * size);
    let moving = Vec::from_iter((0..POINTS).filter(moves));
    let lowest = |pair: &[Points]| {
        let height = |point: usize| pair[0][point].y + pair[1][point].y;
        let point =
            moving.iter().copied().min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
        (height(point), (pair[0][point] - pair[1][point]).xz() * RATE as f32)
    };
    let mut slides = Vec::from_iter(points.windows(2).map(lowest));
    // A run has no foot on the ground for half of the time.
    let grounded = quantile(slides.iter().map(|it| it.0), 0.5);
    slides.retain(|it| it.0 <= grounded);
    let count = slides.len().max(1) as f32;
    let usual = slides.iter().map(|it| it.1).sum::<Vec2>() / count;
    let speed = slides.iter().map(|it| it.1.length()).sum::<f32>() / count;
    if usual.length() > (STROLL * size).max(0.7 * speed) { usual } else { Vec2::ZERO }
}

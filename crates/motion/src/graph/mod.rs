//! Motion graphs: takes that are joined wherever they are alike, and walked along a path.
//!
//! Kovar, Gleicher and Pighin, "Motion Graphs", 2002. A graph keeps only a small cloud of points for
//! each frame. A walk is sampled from the clips themselves, at their own rate.

mod adopt;
mod blend;
mod body;
mod course;
mod metric;
mod minima;
mod picture;
mod pruning;
mod reel;
mod seam;
mod search;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use inbetween_core::{Document, Poser};

pub use self::{
    adopt::adopt,
    blend::{WALK_NAME, Walk, Walking},
    picture::{LEGEND, Window},
    reel::{Glitch, Reel},
};
use self::{body::Body, metric::Cloud};
use crate::{Progress, moved::quantile};

/// A graph's frames a second, whatever those of its takes.
pub const RATE: f64 = 30.0;
/// A transition blends over this many frames on each side, and the metric looks as far.
const BLEND: usize = 4;
/// The usual threshold, in sizes of the body: 8 cm for a person.
const THRESHOLD: f32 = 0.05;
/// Slower than this, in sizes of the body a second, a take is going nowhere.
const STROLL: f32 = 0.1;
/// The most transitions that leave one frame.
const CHOICES: usize = 12;
/// Nine hours, in about 1 GB.
pub const MOST_FRAMES: usize = 1_000_000;

/// What has become of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// A walk could not get to it, or not away from it again.
    Pruned,
    /// It is a glitch, or within a blend of one.
    Glitch,
}

/// A walk that has come to the frame `from` may go on as if it were at `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    pub from: usize,
    pub to: usize,
    pub distance: f32,
}

/// How takes are to be joined. What is left out follows from them and the body's size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joining {
    /// The greatest distance that a transition may bridge, in metres.
    pub threshold: Option<f32>,
    /// The speed to prefer, in metres a second. Of sets of takes that do not join up, such as walks
    /// and runs, the one that goes furthest at about this speed is kept.
    pub speed: Option<f32>,
}

/// Frames are numbered through all the takes in turn.
#[derive(Debug)]
pub struct Graph {
    document: Arc<Document>,
    body: Body,
    reels: Vec<Reel>,
    clouds: Vec<Cloud>,
    /// The greatest acceleration of a point on each frame, in sizes of the body a second squared.
    jolts: Vec<f32>,
    fates: Vec<Fate>,
    /// In order of where they leave from.
    transitions: Vec<Transition>,
    threshold: f32,
    speed: Option<f32>,
}

impl Graph {
    pub fn build(
        mut document: Arc<Document>,
        clips: &[usize],
        Joining { threshold, speed }: Joining,
        progress: &Progress,
    ) -> Result<Self, String> {
        if clips.is_empty() {
            return Err("there are no clips to make a graph of".into());
        }
        let seconds: f64 = clips.iter().map(|&clip| document.clips[clip].duration()).sum();
        if seconds * RATE > MOST_FRAMES as f64 {
            return Err(format!("the takes last {seconds:.0} s, and a graph holds nine hours"));
        }
        let body = Body::of(&document, clips)?;
        for &clip in clips {
            if let Some(edits) = seam::closing(&document, &body, clip) {
                // A clip with locked tracks stays as it is.
                let _ = Arc::make_mut(&mut document).apply(&edits, &mut Default::default());
            }
        }
        let threshold = threshold.unwrap_or(THRESHOLD * body.size);
        let mut graph = Self {
            document,
            body,
            reels: Vec::new(),
            clouds: Vec::with_capacity((seconds * RATE) as usize + clips.len()),
            jolts: Vec::new(),
            fates: Vec::new(),
            transitions: Vec::new(),
            threshold,
            speed,
        };
        let mut poser = Poser::new(&graph.document);
        for (index, &clip) in clips.iter().enumerate() {
            progress.reach(0.3 * index as f32 / clips.len() as f32)?;
            graph.add_take(&mut poser, clip);
        }
        let usable = Vec::from_iter(graph.fates.iter().map(|&fate| fate == Fate::Kept));
        let tick = |share| 0.3 + 0.7 * share;
        graph.connect(&minima::minima(&graph.clouds, &usable, threshold, tick, progress)?);
        Ok(graph)
    }

    fn add_take(&mut self, poser: &mut Poser, clip: usize) {
        let (reel, points) = Reel::new(&self.document, poser, &self.body, clip, self.clouds.len());
        let (last, spoilt) = (points.len() - 1, reel.spoilt());
        for (frame, now) in points.iter().enumerate() {
            let [from, to] = [frame.saturating_sub(BLEND), (frame + BLEND).min(last)];
            self.clouds.push(Cloud::new([&points[from], now, &points[to]], &self.body.weights));
            let [before, after] = [frame.max(1) - 1, (frame + 1).min(last)].map(|it| &points[it]);
            let bends = (0..now.len()).map(|it| (before[it] - 2.0 * now[it] + after[it]).length());
            self.jolts.push(bends.fold(0.0, f32::max) * (RATE * RATE) as f32 / self.body.size);
            self.fates.push(match to - from == 2 * BLEND {
                _ if spoilt[from..=to].contains(&true) => Fate::Glitch,
                true => Fate::Kept,
                false => Fate::Pruned,
            });
        }
        self.reels.push(reel);
    }

    /// Makes transitions of the minima, and prunes the dead ends.
    fn connect(&mut self, minima: &[([usize; 2], f32)]) {
        let plays_on = |frame: usize| self.plays_on(frame);
        let both_ways = minima.iter().flat_map(|&([a, b], distance)| {
            [[a, b], [b, a]].map(|[from, to]| Transition { from, to, distance })
        });
        let mut all = Vec::from_iter(both_ways.filter(|it| plays_on(it.to)));
        all.sort_unstable_by_key(|it| (it.from, it.distance.to_bits(), it.to));
        let choices = all.chunk_by(|a, b| a.from == b.from).flat_map(|it| it.iter().take(CHOICES));
        let onward = (0..self.frames()).filter(|&frame| plays_on(frame)).map(|it| [it, it + 1]);
        // A transition takes no time, so its edge takes in the frame after: a way there and straight
        // back is no cycle.
        let edges = onward.chain(choices.clone().map(|it| [it.from, it.to + 1]));
        let mut is_kept = vec![false; self.frames()];
        for frame in pruning::best_component(self.frames(), edges, |it| self.worth(it)) {
            is_kept[frame] = true;
        }
        self.transitions =
            choices.filter(|it| is_kept[it.from] && is_kept[it.to + 1]).copied().collect();
        for (fate, is_kept) in self.fates.iter_mut().zip(is_kept) {
            if *fate == Fate::Kept && !is_kept {
                *fate = Fate::Pruned;
            }
        }
    }

    /// What a frame counts for when one set of takes must be chosen. Time on the move counts, or a long
    /// idle would be kept before a short walk. So would a walk backwards, of those on the spot.
    fn worth(&self, frame: usize) -> f32 {
        let (pace, drift) = (self.pace(frame), self.reel(frame).drift);
        let moving = (pace / (3.0 * STROLL * self.body.size)).min(1.0).powi(4) + 1e-4;
        let haste = self.speed.map_or(0.0, |speed| (pace.max(1e-6) / speed).ln());
        let ahead = if self.document.faces_away { -drift.y } else { drift.y };
        let way = if ahead < 0.8 * drift.length() { 0.05 } else { 1.0 };
        moving * way / (1.0 + (haste / 0.2).powi(4))
    }

    /// The speed at which a take gets anywhere in the two seconds round a frame.
    fn pace(&self, frame: usize) -> f32 {
        let (frames, second) = (&self.reel(frame).frames, RATE as usize);
        let (from, to) =
            (frame.saturating_sub(second).max(frames.start), (frame + second).min(frames.end - 1));
        self.clouds[from].centre.distance(self.clouds[to].centre) * RATE as f32
            / (to - from).max(1) as f32
    }

    fn plays_on(&self, frame: usize) -> bool {
        self.fates[frame] == Fate::Kept && self.fates[frame + 1] == Fate::Kept
    }

    /// Along the floor, from a frame that is not its take's last to the next.
    fn step(&self, frame: usize) -> Vec2 {
        self.clouds
            .get(frame + 1)
            .map_or(Vec2::ZERO, |next| next.centre - self.clouds[frame].centre)
    }

    pub fn frames(&self) -> usize {
        self.clouds.len()
    }

    pub fn reels(&self) -> &[Reel] {
        &self.reels
    }

    /// The take that a frame is in.
    pub fn reel(&self, frame: usize) -> &Reel {
        &self.reels[self.reels.partition_point(|reel| reel.frames.end <= frame)]
    }

    pub fn fates(&self) -> &[Fate] {
        &self.fates
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.fates.iter().filter(|&&own| own == fate).count()
    }

    /// How many of a take's frames a walk may use.
    pub fn kept_of(&self, reel: &Reel) -> usize {
        self.fates[reel.frames.clone()].iter().filter(|&&fate| fate == Fate::Kept).count()
    }

    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The distance between the body's farthest joints, in metres: about a person's height.
    pub fn size(&self) -> f32 {
        self.body.size
    }

    /// The speed that walks prefer: the one that was asked for, or the median of the kept frames that go
    /// anywhere. There is none if none does.
    pub fn speed(&self) -> Option<f32> {
        let kept = (0..self.frames()).filter(|&frame| self.fates[frame] == Fate::Kept);
        let moving = kept.filter(|&frame| self.pace(frame) > STROLL * self.body.size);
        let moving = moving.map(|frame| self.step(frame).length() * RATE as f32);
        Some(quantile(moving, 0.5))
            .filter(|&usual| usual > 0.0)
            .map(|usual| self.speed.unwrap_or(usual))
    }

    /// The RMS distance between the joints of two frames once they are aligned, in metres.
    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.clouds[a].distance(&self.clouds[b])
    }

    /// The bones of two frames, aligned as the metric does it, over the origin. They travel along +Z.
    pub fn compare(&self, a: usize, b: usize) -> [Vec<[Vec3; 2]>; 2] {
        let frames = &self.reel(a).frames;
        let [from, to] =
            [a.saturating_sub(BLEND).max(frames.start), (a + BLEND).min(frames.end - 1)];
        let way = (self.clouds[to].centre - self.clouds[from].centre).normalize_or(Vec2::Y);
        let home =
            metric::Placement::taking(self.clouds[a].centre, Vec2::ZERO, Vec2::new(way.y, way.x));
        let (mut poser, joints) = (Poser::new(&self.document), &self.body.joints);
        [a, b].map(|frame| {
            let reel = self.reel(frame);
            let (pose, own) = reel.pose(&self.document, &mut poser, reel.time(frame as f64));
            let placement = home.after(self.clouds[a].alignment(&self.clouds[frame])).after(own);
            let bone = |&joint: &usize| {
                let above = self.document.nodes[joint].parent.filter(|it| joints.contains(it))?;
                Some(
                    [above, joint].map(|it| placement.of_point(pose.worlds[it].translation.into())),
                )
            };
            joints.iter().filter_map(bone).collect()
        })
    }

    /// What a user should know of a take.
    pub fn remarks(&self, reel: &Reel) -> Vec<String> {
        let mut remarks = Vec::new();
        let place = |Glitch { frames: [first, last], joint }: &Glitch| match first == last {
            true => format!("frame {first} ({joint})"),
            false => format!("frames {first} to {last} ({joint})"),
        };
        if !reel.glitches.is_empty() {
            let mut places = Vec::from_iter(reel.glitches.iter().take(5).map(place));
            places.extend(reel.glitches.get(5).map(|_| "and more".into()));
            remarks.push(format!("walks keep away from a glitch at {}", places.join(", ")));
        }
        if let Some(speed) = reel.given_speed().filter(|_| self.kept_of(reel) > 0) {
            remarks.push(format!(
                "it moves on the spot, so it travels as its feet do, at {speed:.2} m/s"
            ));
        }
        remarks
    }
}

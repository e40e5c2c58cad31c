//! The way through a graph that best follows a course.
//!
//! Kovar et al. search by branch and bound, a stretch at a time. This is a beam search in which walks
//! compete only with others that have come as far along the course, so that no speed is favoured, and
//! in which only the best survives of those that are at the same frame and much the same place. A walk
//! is also bent gently toward the course, at a cost, which makes up for the turns that no take has.

use std::{collections::HashSet, rc::Rc};

use glam::Vec2;

use super::{Fate, Graph, RATE, Transition, course::Course, metric::Placement};
use crate::Progress;

/// How many walks are kept at each stage, and how many points of the course make a stage.
const BEAM: usize = 250;
const STAGE: f32 = 5.0;
/// A walk that is behind the best by this much is given up.
const HOPELESS: f32 = 12.0;
/// A walk aims at the place that is this many sizes of the body ahead.
const LOOK: f32 = 0.55;

// What things cost. Being off the course by `OFF` sizes, for one size of its length, costs 1.
const OFF: f32 = 0.06;
/// So does being bent by this many radians over that length,
const BENT: f32 = 0.45;
/// or going at a speed whose logarithm is wrong by this much.
const HASTE: f32 = 0.35;
/// A transition costs the first, and the second too if it is at the threshold.
const CUT: [f32; 2] = [0.15, 1.0];
/// Each frame costs 1 for each of these sizes a second squared by which a joint exceeds that much.
const JOLT: f32 = 40.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Walker {
    pub(super) frame: usize,
    /// On the floor, and how its take is turned.
    pub(super) place: Vec2,
    turn: Vec2,
    /// How sharply it is being bent, in radians a metre.
    bend: f32,
    /// How far along the course it is.
    pub(super) along: f32,
    steps: usize,
    cost: f32,
}

/// The transitions that a walk has made, the last first, each with the step at which it was made.
struct Trail(usize, Transition, Option<Rc<Trail>>);

impl Drop for Trail {
    /// A long walk's would overflow the stack if each link dropped the next.
    fn drop(&mut self) {
        let mut rest = self.2.take();
        while let Some(mut link) = rest.and_then(Rc::into_inner) {
            rest = link.2.take();
        }
    }
}

#[derive(Clone)]
struct Candidate {
    walker: Walker,
    start: usize,
    trail: Option<Rc<Trail>>,
}

/// One frame of the walk that was found.
pub(super) struct Step {
    /// After the transition, if one was made here.
    pub(super) walker: Walker,
    pub(super) cut: Option<Transition>,
    /// The angle by which it is bent on the way to the next.
    pub(super) bent: f32,
}

pub(super) struct Search<'a> {
    graph: &'a Graph,
    course: &'a Course,
    speed: f32,
    sharpest: f32,
    /// For each frame: where its transitions start, where its take goes from it, and its cost.
    firsts: Vec<usize>,
    aims: Vec<Vec2>,
    tolls: Vec<f32>,
}

impl Walker {
    pub(super) fn placement(&self, graph: &Graph) -> Placement {
        Placement::taking(graph.clouds[self.frame].centre, self.place, self.turn)
    }
}

impl<'a> Search<'a> {
    /// `sharpest` is the most that a walk may be bent, in radians a metre.
    pub(super) fn new(graph: &'a Graph, course: &'a Course, speed: f32, sharpest: f32) -> Self {
        let (frames, size) = (0..graph.frames(), graph.body.size);
        // The course moves on by a share of it, which must be neither nothing nor a leap.
        let speed = speed.clamp(0.2 * size, 4.0 * size);
        let first = |frame| graph.transitions.partition_point(|it| it.from < frame);
        let aim = |frame: usize| {
            let (here, last) = (graph.clouds[frame].centre, graph.reel(frame).frames.end - 1);
            let ways =
                (frame..=last).take(2 * RATE as usize).map(|it| graph.clouds[it].centre - here);
            let mut ways = ways.take_while(|way| way.length() < LOOK * size);
            ways.by_ref().last().unwrap_or_default().normalize_or(Vec2::Y)
        };
        let toll = |frame: usize| {
            let pace = graph.step(frame).length() * RATE as f32;
            let haste = ((pace / speed).max(0.2).ln() / HASTE).powi(2);
            haste * pace.max(speed) / RATE as f32 / size
                + (graph.jolts[frame] / JOLT - 1.0).max(0.0)
        };
        Self {
            firsts: (0..=frames.end).map(first).collect(),
            aims: frames.clone().map(aim).collect(),
            tolls: frames.map(toll).collect(),
            graph,
            course,
            speed,
            sharpest,
        }
    }

    fn target(&self, along: f32) -> Vec2 {
        self.course.at(along + LOOK * self.graph.body.size / self.course.spacing)
    }

    fn start(&self, frame: usize) -> Walker {
        let place = self.course.at(0.0);
        let way = (self.target(0.0) - place).normalize_or(Vec2::Y);
        let turn = way.rotate(self.aims[frame] * Vec2::new(1.0, -1.0));
        Walker { frame, place, turn, bend: 0.0, along: 0.0, steps: 0, cost: 0.0 }
    }

    fn cut(&self, walker: &mut Walker, Transition { from, to, distance }: Transition) {
        let turn = self.graph.clouds[from].alignment(&self.graph.clouds[to]).turn;
        (walker.frame, walker.turn) = (to, walker.turn.rotate(turn));
        walker.cost += CUT[0] + CUT[1] * (distance / self.graph.threshold).powi(2);
    }

    /// Plays one frame, and returns the angle by which the walk was bent.
    fn advance(&self, walker: &mut Walker) -> f32 {
        let (course, size) = (self.course, self.graph.body.size);
        let step = walker.turn.rotate(self.graph.step(walker.frame));
        let aim = walker.turn.rotate(self.aims[walker.frame]);
        let way = (self.target(walker.along) - walker.place).normalize_or(aim);
        let error = if aim.dot(way) > 0.0 { aim.perp_dot(way) } else { aim.perp_dot(way).signum() };
        // The arc that meets the target. It is eased into, so that the body never starts to spin.
        let wanted = (2.0 * error / (LOOK * size)).clamp(-self.sharpest, self.sharpest);
        walker.bend += 0.25 * (wanted - walker.bend);
        let length = step.length();
        let bent = walker.bend * length;
        walker.turn = walker.turn.rotate(Vec2::new(1.0, bent)).normalize();
        walker.place += step;

        // The course moves on a little whatever the walk does, so that every walk comes to an end.
        let paced = self.speed / RATE as f32;
        let least = walker.along + (0.4 * length).max(0.1 * paced) / course.spacing;
        let along = course.nearest(walker.place, walker.along).max(least);
        let gained = (along - walker.along) * course.spacing;
        let off = |along| course.at(along).distance_squared(walker.place) / (OFF * size).powi(2);
        // The middle of a part of the course that is skipped is its farthest from the walk.
        let skipped = (gained - length).max(0.0) * off(0.5 * (along + walker.along));
        let strain = off(along) + (walker.bend * size / BENT).powi(2);
        walker.cost += (strain * length.max(paced) + skipped) / size + self.tolls[walker.frame];
        (walker.frame, walker.along, walker.steps) = (walker.frame + 1, along, walker.steps + 1);
        bent
    }

    /// Plays on to the place `until`, by every way with one transition, or with as few as it takes.
    fn explore(&self, mut from: Candidate, until: f32, may_cut: bool, stage: &mut Stages) {
        loop {
            let (frame, plays_on) = (from.walker.frame, self.graph.plays_on(from.walker.frame));
            let cuts = &self.graph.transitions[self.firsts[frame]..self.firsts[frame + 1]];
            for &cut in cuts.iter().take(if may_cut { usize::MAX } else { usize::from(!plays_on) })
            {
                let mut walker = from.walker;
                self.cut(&mut walker, cut);
                self.advance(&mut walker);
                if walker.cost < stage.limit {
                    let trail = Some(Rc::new(Trail(from.walker.steps, cut, from.trail.clone())));
                    let other = Candidate { walker, start: from.start, trail };
                    match walker.along >= until {
                        true => stage.add(other),
                        false => self.explore(other, until, false, stage),
                    }
                }
            }
            if !plays_on {
                return;
            }
            self.advance(&mut from.walker);
            if from.walker.along >= until {
                return stage.add(from);
            }
            if from.walker.cost >= stage.limit {
                return;
            }
        }
    }

    /// The best walks that differ from each other.
    fn thin(&self, mut all: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
        all.sort_unstable_by(|a, b| a.walker.cost.total_cmp(&b.walker.cost));
        let (mut seen, cell) = (HashSet::new(), 0.12 * self.graph.body.size);
        let is_new = move |Candidate { walker, .. }: &Candidate| {
            let off = ((walker.place - self.course.at(walker.along)) / cell).round().as_ivec2();
            seen.insert((walker.frame / 2, off, (walker.turn * 3.0).round().as_ivec2()))
        };
        all.into_iter().filter(is_new).take(BEAM)
    }

    pub(super) fn run(&self, progress: &Progress) -> Result<Vec<Step>, String> {
        let (graph, end) = (self.graph, self.course.end());
        let mut starts =
            Vec::from_iter((0..graph.frames()).filter(|&it| graph.fates[it] == Fate::Kept));
        starts.sort_by(|&a, &b| self.tolls[a].total_cmp(&self.tolls[b]));
        let begin = |&start: &usize| Candidate { walker: self.start(start), start, trail: None };
        let last = (end / STAGE).ceil() as usize;
        let mut stages = Stages { lists: vec![Vec::new(); last + 1], end, limit: 0.0 };
        stages.lists[0] = starts.iter().map(begin).collect();
        for stage in 0..last {
            progress.reach(0.7 * stage as f32 / last as f32)?;
            let until = ((stage + 1) as f32 * STAGE).min(end);
            stages.limit = f32::INFINITY;
            for candidate in self.thin(std::mem::take(&mut stages.lists[stage])) {
                self.explore(candidate, until, true, &mut stages);
            }
        }
        let best = self.thin(std::mem::take(&mut stages.lists[last])).next();
        best.map(|best| self.replay(&best)).ok_or_else(|| "no walk reaches the path's end".into())
    }

    fn replay(&self, best: &Candidate) -> Vec<Step> {
        let mut cuts =
            Vec::from_iter(std::iter::successors(best.trail.as_deref(), |it| it.2.as_deref()));
        let (mut walker, mut steps) = (self.start(best.start), Vec::new());
        for step in 0..best.walker.steps {
            let cut = cuts.pop_if(|link| link.0 == step).map(|link| link.1);
            cut.into_iter().for_each(|cut| self.cut(&mut walker, cut));
            steps.push(Step { walker, cut, bent: self.advance(&mut walker) });
        }
        steps.push(Step { walker, cut: None, bent: 0.0 });
        steps
    }
}

/// The walks that have come as far as each stage. The last list has those that have finished.
struct Stages {
    lists: Vec<Vec<Candidate>>,
    end: f32,
    limit: f32,
}

impl Stages {
    fn add(&mut self, candidate: Candidate) {
        let Walker { along, cost, .. } = candidate.walker;
        let stage = if along >= self.end { self.lists.len() - 1 } else { (along / STAGE) as usize };
        if cost < self.limit {
            self.limit = self.limit.min(cost + HOPELESS.max(1e-5 * cost));
            self.lists[stage].push(candidate);
        }
    }
}

//! The strips of one layer in time: how much each counts, how far each has got, and where they have
//! taken the character between them.
//!
//! Keeping in step, and travelling on, both depend on all that came before. So they are worked out
//! once, in fixed steps, and any time is then looked up.

use super::{Blend, Gait, Ground, RootMotion, Strip, Traveller, travel::Way};
use crate::{Clip, Document, constraint::smoothstep, ik::Rig};

const STEP: f64 = 1.0 / 60.0;
const MOST_STEPS: f64 = 100_000.0;

#[derive(Clone, Debug)]
pub(super) struct Timed {
    pub(super) strip: Strip,
    fades: [f32; 2],
    /// From when and until when it counts, with the time for which it holds its first or last pose.
    extent: [f32; 2],
    way: Option<Way>,
    /// The first step at which it counts, and how far ahead of its own clock it is from then on.
    drift: (usize, Vec<f64>),
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// In order of their starts.
    pub(super) strips: Vec<Timed>,
    pub(super) traveller: Option<Traveller>,
    step: f64,
    /// Where the character is at each step.
    path: Vec<Ground>,
}

impl Timed {
    fn new(strip: &Strip, all: &[Strip]) -> Self {
        let fades = strip.fades(all);
        let others = || all.iter().filter(|other| other.id != strip.id);
        let holds_before = fades[0] == 0.0 && others().all(|other| other.start >= strip.start);
        let later = others().filter(|other| other.end() > strip.end()).map(|other| other.start);
        let until = if fades[1] == 0.0 { later.fold(f32::INFINITY, f32::min) } else { 0.0 };
        let extent =
            [if holds_before { f32::NEG_INFINITY } else { strip.start }, until.max(strip.end())];
        Self { strip: strip.clone(), fades, extent, way: None, drift: (0, Vec::new()) }
    }

    /// How much it counts, but for its keyed influence.
    pub(super) fn envelope(&self, time: f64) -> f32 {
        let (time, start) = (time as f32, self.strip.start);
        let ramp =
            |inside: f32, fade: f32| if fade > 0.0 { smoothstep(inside / fade) } else { 1.0 };
        if !(self.extent[0]..self.extent[1]).contains(&time) {
            return 0.0;
        }
        ramp(time - start, self.fades[0]) * ramp(self.strip.end() - time, self.fades[1])
    }

    /// Its repeats so far, and how far into its range it is.
    pub(super) fn lap(&self, time: f64, step: f64) -> (f64, f64) {
        let (first, drifts) = &self.drift;
        let place = (time / step - *first as f64).max(0.0);
        let at = |place: usize| drifts.get(place).or(drifts.last()).copied().unwrap_or(0.0);
        let drift = at(place as usize)
            + (at((place as usize).saturating_add(1)) - at(place as usize)) * place.fract();
        self.strip.lap(self.strip.progress(time) + drift)
    }
}

/// Something for each strip, worked out once for all those that play the same part of a clip.
fn once_each<T: Clone>(strips: &[Timed], work: impl Fn(&Strip) -> T) -> Vec<T> {
    let mut known = std::collections::HashMap::new();
    let find = |Timed { strip, .. }: &Timed| {
        let part = (strip.source, strip.range.map(f32::to_bits), strip.repeats());
        known.entry(part).or_insert_with(|| work(strip)).clone()
    };
    strips.iter().map(find).collect()
}

impl Layer {
    /// `strips` are those of the layer that are not muted, and `traveller` is whom they move.
    pub(super) fn new(
        document: &Document,
        rig: &Rig,
        clip: &Clip,
        strips: &[Strip],
        traveller: Option<Traveller>,
    ) -> Self {
        let mut timed = Vec::from_iter(strips.iter().map(|strip| Timed::new(strip, strips)));
        timed.sort_by(|a, b| a.strip.start.total_cmp(&b.strip.start));
        let end = strips.iter().map(|strip| f64::from(strip.end())).fold(0.0, f64::max);
        let step = STEP.max(end / MOST_STEPS);
        let (mut layer, steps) = (
            Self { strips: timed, traveller, step, path: Vec::new() },
            (end / step).ceil() as usize,
        );
        if strips.iter().any(|strip| strip.sync) {
            let gaits = once_each(&layer.strips, |strip| Gait::of(document, rig, strip));
            layer.keep_in_step(clip, &gaits, steps);
        }
        if let Some(traveller) = &layer.traveller {
            let way = |strip: &Strip| {
                traveller.way(document, rig, &document.clips[strip.source], strip.range, false)
            };
            let ways = once_each(&layer.strips, way);
            layer.strips.iter_mut().zip(ways).for_each(|(it, way)| it.way = Some(way));
            let first = &layer.strips[0];
            layer.path.extend(first.way.iter().map(|way| way.after(first.lap(0.0, step))));
            for done in 0..steps {
                layer.path.push(layer.travelled(clip, done, (done + 1) as f64 * step));
            }
        }
        layer
    }

    fn weight(timed: &Timed, clip: &Clip, time: f64) -> f64 {
        let envelope = timed.envelope(time);
        if envelope > 0.0 { (envelope * clip.influence(timed.strip.id, time)).into() } else { 0.0 }
    }

    /// Strips that overlap share one phase, which goes on at the mean of their own paces. A strip that
    /// is alone again makes up what it has gained or lost by its end.
    fn keep_in_step(&mut self, clip: &Clip, gaits: &[Option<Gait>], steps: usize) {
        let (step, mut drifts) = (self.step, vec![0.0; gaits.len()]);
        for done in 0..=steps {
            let (time, next) = (done as f64 * step, (done + 1) as f64 * step);
            let plays =
                |it: &Timed| f64::from(it.strip.start) < next && time < f64::from(it.strip.end());
            let group = self.strips.iter().zip(gaits).enumerate().filter(|(_, (it, _))| plays(it));
            let mut group = Vec::from_iter(
                group.filter_map(|(place, (it, gait))| Some((place, it, gait.as_ref()?))),
            );
            let leader = group.first().map(|it| it.0);
            group.retain(|&(place, it, _)| it.strip.sync || Some(place) == leader);
            let mut after = drifts.clone();
            if let [(leader, first, gait), _, ..] = group[..] {
                let shared = gait.phase(first.strip.progress(time) + drifts[leader]);
                let (mut phases, mut pace, mut total) = (Vec::new(), 0.0, 0.0);
                for &(place, it, gait) in &group {
                    let own = gait.phase(it.strip.progress(time) + drifts[place]);
                    let phase = shared + (own - shared).round();
                    let (progress, weight) =
                        (gait.progress(phase), Self::weight(it, clip, time) + 1e-9);
                    drifts[place] = progress - it.strip.progress(time);
                    pace +=
                        weight * (gait.phase(progress + f64::from(it.strip.speed) * step) - phase);
                    total += weight;
                    phases.push(phase);
                }
                for (&(place, it, gait), phase) in group.iter().zip(phases) {
                    after[place] = gait.progress(phase + pace / total) - it.strip.progress(next);
                }
            } else if let [(place, it, _)] = group[..]
                && !it.strip.repeats()
            {
                let most = 0.2 * f64::from(it.strip.speed);
                after[place] -= step
                    * (drifts[place] / (f64::from(it.strip.end()) - time).max(step))
                        .clamp(-most, most);
            }
            for (place, it) in self.strips.iter_mut().enumerate() {
                if f64::from(it.strip.start) < next && time < f64::from(it.strip.end()) + step {
                    it.drift.0 = if it.drift.1.is_empty() { done } else { it.drift.0 };
                    it.drift.1.push(drifts[place]);
                }
            }
            drifts = after;
        }
    }

    /// Where the character is at a time, going on from a step by the mean of the strips' own moves.
    fn travelled(&self, clip: &Clip, done: usize, time: f64) -> Ground {
        let before = done as f64 * self.step;
        let (mut moved, mut total, mut kept) = (Ground::default(), 0.0, None);
        for it in self.strips.iter().filter(|it| it.strip.blend == Blend::Override) {
            let (weight, Some(way)) = (Self::weight(it, clip, before.midpoint(time)), &it.way)
            else {
                continue;
            };
            if weight > 0.0 {
                let [from, to] = [before, time].map(|time| it.lap(time, self.step));
                let own = way.after(from).inverse() * way.after(to);
                total += weight;
                moved = moved.lerp(
                    if it.strip.root_motion == RootMotion::Remove {
                        Ground::default()
                    } else {
                        own
                    },
                    weight / total,
                );
                kept = (it.strip.root_motion == RootMotion::Keep)
                    .then(|| (way.at(to.1), weight))
                    .or(kept);
            }
        }
        let reached = self.path[done] * moved;
        kept.filter(|&(_, weight)| weight >= total).map_or(reached, |(place, _)| place)
    }

    /// Where the character is, if the layer has one.
    pub(super) fn ground(&self, clip: &Clip, time: f64) -> Option<Ground> {
        let done = ((time / self.step) as usize).min(self.path.len().checked_sub(1)?);
        Some(self.travelled(clip, done, time.max(0.0)))
    }

    /// The time of a strip's source, and what carries its pose from there to where the character is.
    pub(super) fn placed(
        &self,
        it: &Timed,
        time: f64,
        ground: Option<Ground>,
    ) -> (f64, Option<Ground>) {
        let (_, into) = it.lap(time, self.step);
        let way = it.way.as_ref().filter(|_| it.strip.root_motion != RootMotion::Keep);
        let carry = way.zip(ground).map(|(way, ground)| {
            (if it.strip.blend == Blend::Additive { way.at(0.0) } else { ground })
                * way.at(into).inverse()
        });
        (f64::from(it.strip.range[0]) + into, carry)
    }
}

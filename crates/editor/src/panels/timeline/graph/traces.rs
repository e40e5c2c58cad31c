//! The values that the curve editor shows, kept so that it can draw any stretch of them at a cost
//! that follows its width.

use std::{collections::HashMap, ops::Range};

use glam::Vec3;
use inbetween_core::{
    Property, RotationOrder, Track,
    edit::{Channel, Stale},
};

/// The smallest block has this many keys, and each level doubles that.
const BLOCK: usize = 4;
/// No more keys than this are taken in on one frame, so that a long clip fills in without a stall.
const KEYS_A_FRAME: usize = 100_000;

/// One channel's keys. A quaternion's values are angles that never jump.
#[derive(Default)]
pub(in crate::panels::timeline) struct Trace {
    pub(in crate::panels::timeline) times: Vec<f32>,
    pub(in crate::panels::timeline) values: Vec<f32>,
    /// The least and the greatest value of each block of keys.
    levels: Vec<Vec<[f32; 2]>>,
}

pub(in crate::panels::timeline) const NO_RANGE: [f32; 2] = [f32::MAX, f32::MIN];

pub(in crate::panels::timeline) fn widen(
    [low, high]: [f32; 2],
    [least, most]: [f32; 2],
) -> [f32; 2] {
    [if least < low { least } else { low }, if most > high { most } else { high }]
}

impl Trace {
    pub(in crate::panels::timeline) fn between(&self, [from, to]: [f32; 2]) -> Range<usize> {
        let start = self.count_while(from, |time| time < from);
        start..self.count_while(to, |time| time <= to).max(start)
    }

    /// How many keys come before a boundary at about `near`. Dense keys are mostly evenly spaced, so
    /// searching out from a guess misses the cache once, where bisecting would a dozen times.
    #[inline]
    pub(super) fn count_while(&self, near: f32, holds: impl Fn(f32) -> bool) -> usize {
        let times = &self.times[..];
        let &[first, .., last] = times else { return times.partition_point(|&time| holds(time)) };
        let guess =
            (((near - first) / (last - first) * times.len() as f32) as usize).min(times.len());
        let mut reach = 2;
        loop {
            let (low, high) = (guess.saturating_sub(reach), times.len().min(guess + reach));
            if (low == 0 || holds(times[low])) && (high == times.len() || !holds(times[high])) {
                return low + times[low..high].partition_point(|&time| holds(time));
            }
            reach *= 8;
        }
    }

    /// The least and the greatest of some keys.
    #[inline]
    pub(in crate::panels::timeline) fn range(
        &self,
        Range { mut start, mut end }: Range<usize>,
    ) -> [f32; 2] {
        let mut range = NO_RANGE;
        while start < end && start % BLOCK != 0 {
            (range, start) = (widen(range, [self.values[start]; 2]), start + 1);
        }
        while start < end && end % BLOCK != 0 {
            (range, end) = (widen(range, [self.values[end - 1]; 2]), end - 1);
        }
        (start, end) = (start / BLOCK, end / BLOCK);
        for level in &self.levels {
            if start >= end {
                break;
            }
            (range, start, end) =
                (widen(widen(range, level[start]), level[end - 1]), start.div_ceil(2), end / 2);
        }
        range
    }

    /// The same for keys so many that a few more at each end do not show.
    #[inline]
    pub(in crate::panels::timeline) fn rough_range(&self, keys: Range<usize>) -> [f32; 2] {
        let Some(level) =
            (keys.len() / BLOCK).checked_ilog2().and_then(|level| level.checked_sub(1))
        else {
            return self.values[keys]
                .iter()
                .fold(NO_RANGE, |range, &value| widen(range, [value; 2]));
        };
        let [first, last] = [keys.start, keys.end - 1].map(|key| (key / BLOCK) >> level);
        self.levels[level as usize][first..=last].iter().copied().fold(NO_RANGE, widen)
    }

    fn replace(
        &mut self,
        old: Range<usize>,
        times: impl Iterator<Item = f32>,
        values: impl Iterator<Item = f32>,
    ) {
        let before = self.times.len();
        self.times.splice(old.clone(), times);
        self.values.splice(old.clone(), values);
        let (mut count, end) = (
            self.values.len().div_ceil(BLOCK),
            if self.times.len() == before { old.end } else { self.times.len() },
        );
        let mut changed = old.start / BLOCK..end.div_ceil(BLOCK);
        self.levels.resize(count.checked_ilog2().map_or(0, |top| top as usize + 1), Vec::new());
        for level in 0..self.levels.len() {
            let (below, [own, ..]) = self.levels.split_at_mut(level) else { return };
            changed.start = changed.start.min(own.len());
            own.resize(count, NO_RANGE);
            for block in changed.clone() {
                own[block] = match below.last() {
                    None => self.values[block * BLOCK..]
                        .iter()
                        .take(BLOCK)
                        .fold(NO_RANGE, |range, &value| widen(range, [value; 2])),
                    Some(below) => below[block * 2..].iter().take(2).copied().fold(NO_RANGE, widen),
                };
            }
            (count, changed) = (count.div_ceil(2), changed.start / 2..changed.end.div_ceil(2));
        }
    }
}

#[derive(Default)]
pub(in crate::panels::timeline) struct Traces {
    /// Each track's channels, and the times between which they are out of date.
    tracks: HashMap<Property, (Vec<Trace>, Option<[f32; 2]>)>,
    pub(in crate::panels::timeline) is_behind: bool,
}

impl Traces {
    pub(in crate::panels::timeline) fn get(&self, channel: Channel) -> Option<&Trace> {
        self.tracks.get(&channel.property)?.0.get(channel.component)
    }

    pub(in crate::panels::timeline) fn forget(&mut self, clip: usize, stale: &Stale) {
        self.is_behind = false;
        if stale.clips {
            self.tracks.clear();
        }
        for &(_, property, span) in stale.keys.iter().filter(|(other, ..)| *other == clip) {
            if span == [f32::MIN, f32::MAX] {
                self.tracks.remove(&property);
            } else if let Some((_, dirty)) = self.tracks.get_mut(&property) {
                *dirty = Some(widen(dirty.unwrap_or(NO_RANGE), span));
            }
        }
    }

    pub(in crate::panels::timeline) fn refresh<'a>(
        &mut self,
        tracks: impl Iterator<Item = &'a Track>,
    ) {
        let mut taken = 0;
        self.is_behind = false;
        for track in tracks {
            if !self.tracks.contains_key(&track.property) {
                self.is_behind = taken > KEYS_A_FRAME;
                if self.is_behind {
                    continue;
                }
                taken += track.key_count();
            }
            let blank = || {
                (track.channels().map(|_| Trace::default()).collect(), Some([f32::MIN, f32::MAX]))
            };
            let (traces, dirty) = self.tracks.entry(track.property).or_insert_with(blank);
            dirty.take().inspect(|&span| update(traces, track, span));
        }
    }
}

fn update(traces: &mut [Trace], track: &Track, [from, to]: [f32; 2]) {
    let fresh = |lane: inbetween_core::Lane| {
        lane.count_while(|time| time < from)..lane.count_while(|time| time <= to)
    };
    if !track.is_quaternion() {
        for (trace, lane) in traces.iter_mut().zip(track.lanes()) {
            trace.replace(
                trace.between([from, to]),
                fresh(lane).map(|key| lane.time(key)),
                fresh(lane).map(|key| lane.key(key).value),
            );
        }
        return;
    }
    let (lane, mut old, new) = (track.lane(0), traces[0].between([from, to]), fresh(track.lane(0)));
    let shown = |key: usize| Vec3::from([0, 1, 2].map(|axis| traces[axis].values[key]));
    let near = old.start.checked_sub(1).map_or(Vec3::ZERO, shown);
    let mut angles = Vec::new();
    // A changed key may send later ones round another way, so it goes on until it meets the old angles.
    for found in RotationOrder::default()
        .continuous((new.start..lane.len()).map(|key| track.quaternion(key)), near)
    {
        if angles.len() >= new.len() {
            if shown(old.end).abs_diff_eq(found, 1e-3) {
                break;
            }
            old.end += 1;
        }
        angles.push(found);
    }
    for (axis, trace) in traces.iter_mut().enumerate() {
        trace.replace(
            old.clone(),
            (new.start..new.start + angles.len()).map(|key| lane.time(key)),
            angles.iter().map(|angles| angles[axis]),
        );
    }
}

#[cfg(test)]
mod tests {
    use inbetween_core::edit::{Edit, Pick, Scope};

    use super::*;

    #[test]
    fn traces_that_follow_edits_are_those_made_afresh() {
        let (mut document, mut rng) =
            (inbetween_assets::DEMO.open().unwrap().document, fastrand::Rng::with_seed(8));
        let mut kept = Traces::default();
        for _ in 0..200 {
            kept.refresh(document.clips[0].tracks.iter());
            let (track, first) = (&document.clips[0].tracks[rng.usize(..4)], rng.usize(..80));
            let channel = Channel { property: track.property, component: rng.usize(..3) };
            let scope = Scope::new(
                0,
                [Pick { indices: Some(vec![[first, first + rng.usize(..5)]]), ..channel.into() }],
            );
            let (edit, mut stale) = (
                Edit::MoveKeys {
                    scope,
                    time: rng.u8(..9) as f32 / 60.0,
                    value: 8.0 * rng.f32(),
                    copy: rng.bool(),
                },
                Stale::default(),
            );
            document.apply(&[edit], &mut stale).unwrap();
            kept.forget(0, &stale);
            let mut fresh = Traces::default();
            [&mut kept, &mut fresh]
                .into_iter()
                .for_each(|traces| traces.refresh(document.clips[0].tracks.iter()));
            let [kept, fresh] = [&kept, &fresh].map(|traces| traces.get(channel).unwrap());
            assert!(
                kept.times == fresh.times
                    && kept.values.iter().zip(&fresh.values).all(|(a, b)| (a - b).abs() < 1e-2)
            );
            let ends = [(); 2].map(|()| 8.0 * rng.f32() - 1.0);
            let inside =
                (0..kept.times.len()).filter(|&key| (ends[0]..=ends[1]).contains(&kept.times[key]));
            assert!(kept.between(ends).eq(inside));
            let keys = rng.usize(..40)..rng.usize(41..=kept.times.len());
            let exact = kept.values[keys.clone()]
                .iter()
                .fold(NO_RANGE, |range, &value| widen(range, [value; 2]));
            assert_eq!(kept.range(keys.clone()), exact);
            assert_eq!(widen(kept.rough_range(keys.clone()), exact), kept.rough_range(keys));
        }
    }
}

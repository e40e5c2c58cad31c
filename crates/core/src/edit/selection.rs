//! Sets of keys. They are kept as runs, so that a million cost no more than one.

use std::{collections::BTreeMap, ops::Range};

use crate::{Property, Track};

/// One number of a property, as people see it: a quaternion has three, which are angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel {
    pub property: Property,
    pub component: usize,
}

impl Track {
    pub fn channels(&self) -> impl Iterator<Item = Channel> + use<> {
        let property = self.property;
        (0..self.channel_count()).map(move |component| Channel { property, component })
    }
}

/// Indices of keys, as ranges in order that neither touch nor are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runs(Vec<Range<usize>>);

impl FromIterator<Range<usize>> for Runs {
    fn from_iter<I: IntoIterator<Item = Range<usize>>>(ranges: I) -> Self {
        let mut runs = Self::default();
        runs.add(ranges);
        runs
    }
}

impl Runs {
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    pub fn keys(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().cloned().flatten()
    }

    /// From the first key to the last.
    pub fn extent(&self) -> Option<Range<usize>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    pub fn contains(&self, key: usize) -> bool {
        self.0.get(self.0.partition_point(|run| run.end <= key)).is_some_and(|run| run.start <= key)
    }

    pub(super) fn add(&mut self, ranges: impl IntoIterator<Item = Range<usize>>) {
        self.0.extend(ranges.into_iter().filter(|range| !range.is_empty()));
        self.0.sort_by_key(|run| run.start);
        self.0.dedup_by(|later, earlier| {
            let joins = later.start <= earlier.end;
            earlier.end = if joins { earlier.end.max(later.end) } else { earlier.end };
            joins
        });
    }
}

/// Keys of one clip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection(BTreeMap<Channel, Runs>);

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Channel, &Runs)> {
        self.0.iter().map(|(&channel, runs)| (channel, runs))
    }

    pub fn get(&self, channel: Channel) -> Option<&Runs> {
        self.0.get(&channel)
    }

    pub fn contains(&self, channel: Channel, key: usize) -> bool {
        self.get(channel).is_some_and(|runs| runs.contains(key))
    }

    pub fn count(&self) -> usize {
        self.0.values().flat_map(Runs::ranges).map(Range::len).sum()
    }

    pub fn add(&mut self, channel: Channel, ranges: impl IntoIterator<Item = Range<usize>>) {
        let mut runs = self.0.remove(&channel).unwrap_or_default();
        runs.add(ranges);
        self.0.extend((!runs.0.is_empty()).then_some((channel, runs)));
    }

    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(channel, runs)| self.add(channel, runs.0.clone()));
    }

    pub fn remove(&mut self, other: &Self) {
        for (channel, gone) in other.iter() {
            let mut left = self.0.remove(&channel).unwrap_or_default().0;
            for gone in &gone.0 {
                let cut = |run: &Range<usize>| {
                    [run.start..run.end.min(gone.start), run.start.max(gone.end)..run.end]
                };
                left = left.iter().flat_map(cut).filter(|run| !run.is_empty()).collect();
            }
            self.add(channel, left);
        }
    }

    /// Keeps only the keys that there are: `count` says how many a channel has.
    pub fn restrict(&mut self, count: impl Fn(Channel) -> usize) {
        for (channel, runs) in std::mem::take(&mut self.0) {
            let count = count(channel);
            self.add(channel, runs.0.into_iter().map(|run| run.start..run.end.min(count)));
        }
    }

    /// The keys of each lane of a track, unless it has none. A quaternion's lanes go together.
    pub(crate) fn of_lanes(&self, track: &Track) -> Option<Vec<Runs>> {
        let all: Vec<Runs> = track
            .channels()
            .map(|channel| self.get(channel).cloned().unwrap_or_default())
            .collect();
        all.iter().find(|runs| !runs.0.is_empty())?;
        Some(if track.is_quaternion() {
            vec![all.into_iter().flat_map(|runs| runs.0).collect(); 4]
        } else {
            all
        })
    }
}

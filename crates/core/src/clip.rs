//! Keyed motion.

use crate::{Property, Shared};

#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: String,
    pub tracks: Vec<Track>,
}

/// The keys of one property.
#[derive(Clone, Debug)]
pub struct Track {
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, never decreasing. Two keys at one time are a jump.
    pub times: Shared<f32>,
    /// The property's numbers for each key. A cubic key has three such groups: in-tangent, value
    /// and out-tangent.
    pub values: Shared<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

impl Interpolation {
    /// How many groups of numbers a key stores.
    pub fn groups_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

impl Clip {
    /// The time of the last key. A clip plays from zero to here.
    pub fn duration(&self) -> f64 {
        let ends = self.tracks.iter().filter_map(|track| track.times.last());
        f64::from(ends.fold(0.0, |a, &b| b.max(a)))
    }

    pub fn key_count(&self) -> usize {
        self.tracks.iter().map(|track| track.times.len()).sum()
    }

    /// The key times of the tracks, leaving out lists that an earlier track shares.
    pub(crate) fn distinct_times(&self) -> Vec<&[f32]> {
        let mut seen = std::collections::HashSet::new();
        let lists = self.tracks.iter().map(|track| &*track.times);
        lists.filter(|times| seen.insert((times.as_ptr(), times.len()))).collect()
    }
}

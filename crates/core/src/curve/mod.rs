//! Bézier curves of one number over time.

mod easing;
mod fit;
mod lane;
mod reduce;
mod split;
mod stored;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{easing::Easing, lane::Lane, stored::StoredCurve};
pub(crate) use self::{
    fit::{Fit, MOST_KEYS},
    reduce::{Reduction, reduce},
    split::{frozen, split},
};

/// The side of a key that faces earlier times, as an index into its pairs.
pub const IN: usize = 0;
/// The side that faces later times.
pub const OUT: usize = 1;

/// A handle of this length makes the curve a cubic in time, as glTF's splines are.
pub(crate) const THIRD: f32 = 1.0 / 3.0;

/// How the slope on one side of a key is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tangent {
    /// Smooth, but flattened as far as it takes never to overshoot a neighbour.
    #[default]
    #[serde(alias = "auto")]
    Clamped,
    /// Parallel to the line between the neighbours.
    Smooth,
    Flat,
    /// Toward the neighbour on this side.
    Linear,
    /// The value holds until the next key.
    Stepped,
    /// Set by hand, in line with the other side.
    Aligned,
    /// Set by hand, by itself.
    Broken,
}

/// What a curve does before its first key or after its last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Extrapolation {
    #[default]
    Constant,
    Linear,
    Cycle,
    /// Each cycle starts where the last one ended.
    CycleWithOffset,
    PingPong,
}

/// A value at a time. Each pair is the side before the key, then the side after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// In seconds.
    pub time: f32,
    pub value: f32,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub tangents: [Tangent; 2],
    /// Per second, for aligned and broken tangents.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub slopes: [f32; 2],
    /// How far each handle reaches toward its neighbour in time, from 0 to 1. Without them, a third.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Curve {
    /// In order of time. With none, the number keeps its rest value.
    pub keys: Vec<Key>,
    /// Before the first key, and after the last.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub extrapolation: [Extrapolation; 2],
}

impl Tangent {
    pub(crate) fn is_manual(self) -> bool {
        matches!(self, Self::Aligned | Self::Broken)
    }
}

impl Extrapolation {
    pub(crate) fn repeats(self) -> bool {
        !matches!(self, Self::Constant | Self::Linear)
    }
}

impl Key {
    pub fn new(time: f32, value: f32, tangent: Tangent) -> Self {
        Self { time, value, tangents: [tangent; 2], slopes: [0.0; 2], weights: None }
    }

    pub fn weight(&self, side: usize) -> f32 {
        self.weights.map_or(THIRD, |weights| weights[side])
    }

    pub(crate) fn set_weight(&mut self, side: usize, weight: f32) {
        self.weights.get_or_insert([THIRD; 2])[side] = weight.clamp(0.0, 1.0);
    }

    pub(crate) fn is_sound(&self) -> bool {
        [self.time, self.value, self.slopes[IN], self.slopes[OUT]].iter().all(|n| n.is_finite())
            && self.weights.iter().flatten().all(|weight| (0.0..=1.0).contains(weight))
    }
}

impl Curve {
    pub fn new(keys: Vec<Key>) -> Self {
        Self { keys, ..Self::default() }
    }

    pub fn lane(&self) -> Lane<'_> {
        Lane::Curve(self)
    }

    /// Whether its numbers are finite, its weights in range and its keys in order.
    pub fn is_sound(&self) -> bool {
        self.keys.iter().all(Key::is_sound) && self.keys.is_sorted_by(|a, b| a.time <= b.time)
    }
}

/// Whether two key times mean the same moment. Exporters round times to four decimals at worst.
pub fn same_time(a: f32, b: f32) -> bool {
    (a - b).abs() < 6e-5 + 2e-7 * a.abs()
}

#[cfg(test)]
mod tests;

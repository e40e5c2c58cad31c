//! Ready-made timings for the move from one key to the next.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{IN, Key, OUT, Tangent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Easing {
    /// Starts from rest with constant acceleration, as a falling body does.
    In,
    /// Comes to rest the same way.
    Out,
    InOut,
    StrongIn,
    StrongOut,
    StrongInOut,
    /// Draws back before it starts.
    Anticipate,
    /// Goes too far, and settles.
    Overshoot,
}

impl Easing {
    pub const ALL: [Self; 8] = [
        Self::In,
        Self::Out,
        Self::InOut,
        Self::StrongIn,
        Self::StrongOut,
        Self::StrongInOut,
        Self::Anticipate,
        Self::Overshoot,
    ];

    /// Sets the handles between two neighbouring keys.
    pub(crate) fn apply(self, from: &mut Key, to: &mut Key) {
        // The slopes at the start and the end, as multiples of the mean slope.
        let (slopes, weight) = match self {
            Self::In => ([0.0, 2.0], None),
            Self::Out => ([2.0, 0.0], None),
            Self::InOut => ([0.0, 0.0], None),
            Self::StrongIn => ([0.0, 3.0], None),
            Self::StrongOut => ([3.0, 0.0], None),
            Self::StrongInOut => ([0.0, 0.0], Some(0.7)),
            Self::Anticipate => ([-1.5, 0.0], None),
            Self::Overshoot => ([0.0, -1.5], None),
        };
        let mean = (to.value - from.value) / (to.time - from.time).max(1e-6);
        for (key, side, slope) in [(from, OUT, slopes[0]), (to, IN, slopes[1])] {
            if key.tangents[1 - side] == Tangent::Aligned {
                key.tangents[1 - side] = Tangent::Broken;
            }
            key.tangents[side] = if slope == 0.0 { Tangent::Flat } else { Tangent::Broken };
            key.slopes[side] = slope * mean;
            if let Some(weight) = weight.or(key.weights.map(|_| super::THIRD)) {
                key.set_weight(side, weight);
            }
        }
    }
}

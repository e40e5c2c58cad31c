//! The value of a track between its keys (glTF 2.0, appendix C).
//!
//! Nothing is remembered from one time to the next, so a jump costs the same as playing on.

use crate::{Interpolation, Samples};

/// Where a time falls among key times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub(crate) from: usize,
    /// The same as `from` before the first key and from the last one on.
    pub(crate) to: usize,
    pub(crate) share: f32,
    seconds: f32,
}

impl Span {
    pub(crate) fn find(times: &[f32], time: f64) -> Self {
        let last = times.len() - 1;
        let at = |key: usize| f64::from(times[key]);
        if time >= at(last) {
            return Self { from: last, to: last, ..Self::default() };
        }
        if time < at(0) || time.is_nan() {
            return Self::default();
        }
        // Baked keys are evenly spaced, so a guess usually spares the search its cache misses.
        let guess = (((time - at(0)) / (at(last) - at(0)) * last as f64) as usize).min(last - 1);
        let from = if at(guess) <= time && time < at(guess + 1) {
            guess
        } else {
            times.partition_point(|&key| f64::from(key) <= time) - 1
        };
        let seconds = at(from + 1) - at(from);
        Self {
            from,
            to: from + 1,
            share: ((time - at(from)) / seconds) as f32,
            seconds: seconds as f32,
        }
    }

    /// The Hermite weights of the first value, its out-tangent, the next in-tangent and the next
    /// value, which is the order they are stored in.
    fn hermite(self) -> [f32; 4] {
        let (t, rest) = (self.share, 1.0 - self.share);
        let arrived = t * t * (3.0 - 2.0 * t);
        [1.0 - arrived, t * rest * rest * self.seconds, -t * t * rest * self.seconds, arrived]
    }
}

impl Samples {
    /// Interpolates each number by itself. `out` is as wide as the property.
    #[inline]
    pub(crate) fn sample(&self, span: Span, out: &mut [f32]) {
        let (values, width) = (&*self.values, out.len());
        let group = |index: usize| &values[index * width..][..width];
        match self.interpolation {
            Interpolation::Step => out.copy_from_slice(group(span.from)),
            Interpolation::Linear => {
                for ((out, a), b) in out.iter_mut().zip(group(span.from)).zip(group(span.to)) {
                    *out = a * (1.0 - span.share) + b * span.share;
                }
            }
            Interpolation::CubicSpline => {
                let groups =
                    [3 * span.from + 1, 3 * span.from + 2, 3 * span.to, 3 * span.to + 1].map(group);
                let weights = span.hermite();
                for (index, out) in out.iter_mut().enumerate() {
                    *out = groups
                        .iter()
                        .zip(weights)
                        .map(|(group, weight)| group[index] * weight)
                        .sum();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn value_at(interpolation: Interpolation, times: &[f32], values: &[f32], time: f64) -> f32 {
        let track =
            Samples { interpolation, times: times.to_vec().into(), values: values.to_vec().into() };
        let mut out = [0.0];
        track.sample(Span::find(times, time), &mut out);
        out[0]
    }

    #[test]
    fn values_hold_outside_the_keys_and_jump_at_a_repeated_time() {
        let at = |time| {
            value_at(Interpolation::Linear, &[1.0, 2.0, 2.0, 3.0], &[0.0, 1.0, 5.0, 7.0], time)
        };
        assert_eq!([0.0, 1.5, 2.0, 2.5, 9.0, f64::NAN].map(at), [0.0, 0.5, 5.0, 6.0, 7.0, 0.0]);
        assert_eq!(value_at(Interpolation::Step, &[0.0, 1.0], &[3.0, 4.0], 0.999), 3.0);
    }

    #[test]
    fn a_cubic_spline_reproduces_a_cubic() {
        let (curve, slope) = (|t: f32| t * t * t - 2.0 * t, |t: f32| 3.0 * t * t - 2.0);
        let times = [0.0, 0.5, 2.0];
        let values = times.map(|t| [slope(t), curve(t), slope(t)]);
        for time in [0.1, 0.5, 0.9, 1.7] {
            let value =
                value_at(Interpolation::CubicSpline, &times, values.as_flattened(), time.into());
            assert!((value - curve(time)).abs() < 1e-5, "{value} at {time}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_span_holds_the_time(mut times in prop::collection::vec(0f32..10.0, 1..40), time in -1f64..11.0) {
            times.sort_by(f32::total_cmp);
            let passed = times.iter().filter(|&&key| f64::from(key) <= time).count();
            prop_assert_eq!(Span::find(&times, time).from, passed.saturating_sub(1));
        }
    }
}

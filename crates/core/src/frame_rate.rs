//! Frames, at the rate that a clip's keys reveal. glTF itself stores only seconds.

use crate::Clip;

/// Frames per second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRate(pub f64);

/// In order of preference, for sparse keys that fit several.
const USUAL: [f64; 10] = [
    30.0,
    24.0,
    25.0,
    60.0,
    50.0,
    120.0,
    100.0,
    30_000.0 / 1001.0,
    24_000.0 / 1001.0,
    60_000.0 / 1001.0,
];
/// Enough keys to tell the rates apart, however long the clip.
const LISTS: usize = 64;
const KEYS: usize = 512;

impl Default for FrameRate {
    fn default() -> Self {
        Self(USUAL[0])
    }
}

impl FrameRate {
    /// Unless one was chosen, the rate on whose frames the keys fall: their own spacing if they were baked, or else the
    /// first usual rate that fits, or else 30.
    pub fn of(clip: &Clip) -> Self {
        if let Some(rate) = clip.rate {
            return Self(rate);
        }
        let mut lanes: Vec<_> = clip.timings().filter(|lane| !lane.is_empty()).collect();
        lanes.sort_by_key(|lane| std::cmp::Reverse(lane.len()));
        let densest = Vec::from_iter(lanes.iter().take(1).flat_map(|it| it.times().take(KEYS + 1)));
        if let Some(rate) = baked_rate(&densest).or_else(|| prevailing_rate(&densest)) {
            return Self(rate);
        }
        // Each list counts once, so that it does not matter which curves share theirs in memory.
        let mut lists: Vec<Vec<f32>> = Vec::new();
        for lane in lanes {
            let times = || lane.times().take(KEYS);
            if !lists.iter().any(|list| times().eq(list.iter().copied())) {
                lists.push(times().collect());
            }
            if lists.len() == LISTS {
                break;
            }
        }
        let times = lists.concat();
        let misses = |rate: f64| times.iter().filter(|&&time| !on_frame(time.into(), rate)).count();
        let best = USUAL.into_iter().min_by_key(|&rate| misses(rate));
        best.filter(|&rate| misses(rate) * 10 <= times.len()).map_or_else(Self::default, Self)
    }

    /// The time of a frame, late by a rounding error so that a stepped key on it has taken effect.
    pub fn time(self, frame: i64) -> f64 {
        let time = frame as f64 / self.0;
        if frame > 0 { time * (1.0 + 2e-7) + 1e-6 } else { time }
    }

    /// The time of a key on a frame.
    pub fn key_time(self, frame: i64) -> f32 {
        (frame as f64 / self.0) as f32
    }

    /// The frame nearest to a time.
    pub fn frame(self, time: f64) -> i64 {
        (time * self.0).round() as i64
    }
}

impl std::fmt::Display for FrameRate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} fps", (self.0 * 1000.0).round() / 1000.0)
    }
}

/// Exporters round times to four decimals at worst.
fn on_frame(time: f64, rate: f64) -> bool {
    (time - (time * rate).round() / rate).abs() < 6e-5 + 2e-7 * time.abs()
}

/// The rate of a run of evenly spaced keys. The last may be cut short, so it is left out.
fn baked_rate(times: &[f32]) -> Option<f64> {
    let run = times.get(..times.len().saturating_sub(1).min(KEYS)).filter(|run| run.len() >= 8)?;
    let since_first = |time: f32| f64::from(time) - f64::from(run[0]);
    let measured = (run.len() - 1) as f64 / since_first(run[run.len() - 1]);
    let even = |rate: f64| {
        let on_time =
            |(key, &time): (usize, &f32)| (since_first(time) * rate - key as f64).abs() < 0.01;
        run.iter().enumerate().all(on_time)
    };
    let by_distance = |a: &f64, b: &f64| (a - measured).abs().total_cmp(&(b - measured).abs());
    let named = USUAL.into_iter().chain([measured.round()]).min_by(by_distance)?;
    [named, measured].into_iter().find(|&rate| (11.5..=2000.0).contains(&rate) && even(rate))
}

/// The usual rate that most keys are one frame apart at, as in a baked clip with a splice in it.
fn prevailing_rate(times: &[f32]) -> Option<f64> {
    let gaps = || times.windows(2).take(KEYS).map(|pair| f64::from(pair[1] - pair[0]));
    let single = |rate: f64| gaps().filter(|gap| (gap * rate - 1.0).abs() < 0.005).count();
    USUAL.into_iter().find(|&rate| single(rate) >= 8 && 4 * single(rate) >= 3 * gaps().count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Interpolation, Keys, Property, Samples, Track};

    fn rate_of(times: impl IntoIterator<Item = f64>) -> f64 {
        let times: crate::Shared<f32> = times.into_iter().map(|time| time as f32).collect();
        let samples = Samples { interpolation: Interpolation::Step, values: times.clone(), times };
        let track = Track::new(Property::Visible(0), Keys::Samples(samples));
        FrameRate::of(&Clip { tracks: vec![track], ..Clip::default() }).0
    }

    #[test]
    fn baked_keys_give_their_own_rate() {
        for rate in [12.0, 15.0, 24.0, 25.0, 30_000.0 / 1001.0, 30.0, 60.0, 90.0, 240.0] {
            assert_eq!(rate_of((1..100).map(|frame| f64::from(frame) / rate)), rate);
        }
    }

    #[test]
    fn sparse_keys_give_the_first_usual_rate_that_fits() {
        assert_eq!(rate_of([0.0, 7.0 / 24.0, 1.0, 31.0 / 24.0]), 24.0);
        assert_eq!(rate_of([0.0, 0.04, 0.92]), 25.0);
        assert_eq!(rate_of([0.0, 1.0, 2.0]), 30.0);
        assert_eq!(rate_of([0.0, 0.371_23, 1.114_56]), 30.0);
        assert_eq!(rate_of([0.5; 20]), 30.0);
    }

    #[test]
    fn the_rate_is_the_same_whether_or_not_tracks_share_their_times() {
        let on_frames: crate::Shared<f32> = (0..4).map(|key| key as f32 * 7.0 / 24.0).collect();
        let rate_with = |copy: &dyn Fn() -> crate::Shared<f32>| {
            let lists = (0..20).map(|_| copy()).chain([[0.371_23].into_iter().collect()]);
            let tracks = lists.enumerate().map(|(node, times)| {
                let (interpolation, values) = (Interpolation::Step, times.clone());
                let samples = Samples { interpolation, values, times };
                Track::new(Property::Visible(node), Keys::Samples(samples))
            });
            FrameRate::of(&Clip { tracks: tracks.collect(), ..Clip::default() })
        };
        let copied = rate_with(&|| on_frames.iter().copied().collect());
        assert_eq!(rate_with(&|| on_frames.clone()), copied);
    }

    #[test]
    fn a_splice_does_not_change_the_rate() {
        assert_eq!(
            rate_of(
                (0..25).map(|key| f64::from(key) / 24.0 + if key > 16 { 3.8 / 24.0 } else { 0.0 })
            ),
            24.0
        );
    }

    #[test]
    fn a_frame_is_never_before_its_key() {
        let rate = FrameRate(30.0);
        for frame in 0..20_000 {
            assert!(rate.time(frame) >= f64::from(frame as f32 * (1.0 / 30.0)), "frame {frame}");
            assert_eq!(rate.frame(rate.time(frame)), frame);
        }
    }
}

//! Reading one number of a track, however the track stores it.

use super::{Curve, Extrapolation, IN, Key, OUT, StoredCurve, THIRD, Tangent, same_time};
use crate::{Interpolation, Samples};

/// The keys of one number.
#[derive(Clone, Copy, Debug)]
pub enum Lane<'a> {
    Curve(&'a Curve),
    Stored(&'a StoredCurve),
    Samples { samples: &'a Samples, component: usize, width: usize },
}

impl Lane<'_> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Curve(curve) => curve.keys.len(),
            Self::Stored(curve) => curve.len(),
            Self::Samples { samples, .. } => samples.times.len(),
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn time(self, index: usize) -> f32 {
        match self {
            Self::Curve(curve) => curve.keys[index].time,
            Self::Stored(curve) => curve.key(index).time,
            Self::Samples { samples, .. } => samples.times[index],
        }
    }

    pub fn times(self) -> impl Iterator<Item = f32> {
        (0..self.len()).map(move |index| self.time(index))
    }

    #[inline]
    pub fn key(self, index: usize) -> Key {
        let (samples, component, width) = match self {
            Self::Curve(curve) => return curve.keys[index],
            Self::Stored(curve) => return *curve.key(index),
            Self::Samples { samples, component, width } => (samples, component, width),
        };
        let (time, number) =
            (samples.times[index], |group: usize| samples.values[group * width + component]);
        match samples.interpolation {
            Interpolation::Step => Key::new(time, number(index), Tangent::Stepped),
            Interpolation::Linear => Key::new(time, number(index), Tangent::Linear),
            Interpolation::CubicSpline => Key {
                slopes: [number(3 * index), number(3 * index + 2)],
                ..Key::new(time, number(3 * index + 1), Tangent::Broken)
            },
        }
    }

    pub fn extrapolation(self) -> [Extrapolation; 2] {
        match self {
            Self::Curve(curve) => curve.extrapolation,
            Self::Stored(curve) => curve.extrapolation,
            Self::Samples { .. } => Default::default(),
        }
    }

    /// How many keys come before the first whose time is not `early`.
    pub fn count_while(self, early: impl Fn(f32) -> bool) -> usize {
        match self {
            Self::Curve(curve) => curve.keys.partition_point(|key| early(key.time)),
            Self::Stored(curve) => curve.count_while(early),
            Self::Samples { samples, .. } => samples.times.partition_point(|&time| early(time)),
        }
    }

    /// The key at a time, or else the place where one would go.
    pub fn find(self, time: f32) -> Result<usize, usize> {
        let place = self.count_while(|key| key < time && !same_time(key, time));
        if place < self.len() && same_time(self.time(place), time) { Ok(place) } else { Err(place) }
    }

    /// The keys from one time to another, with those at either.
    pub fn between(self, [from, to]: [f32; 2]) -> std::ops::Range<usize> {
        let start = self.find(from).unwrap_or_else(|place| place);
        start..self.count_while(|time| time <= to || same_time(time, to))
    }

    /// The time and value of the key on one side of another. In a cycle, an end has one too.
    fn neighbour(self, index: usize, side: usize) -> Option<[f32; 2]> {
        let last = self.len() - 1;
        let point = |index: usize| [self.time(index), self.key(index).value];
        if index != [0, last][side] {
            return Some(point(if side == IN { index - 1 } else { index + 1 }));
        }
        let mode = self.extrapolation()[side];
        if last == 0 || !mode.repeats() {
            return None;
        }
        let (own, [far, before_far]) = (point(index), [[last, last - 1], [0, 1]][side].map(point));
        Some(if mode == Extrapolation::PingPong {
            let inner = point([1, last - 1][side]);
            [2.0 * own[0] - inner[0], inner[1]]
        } else {
            [0, 1].map(|axis| own[axis] + before_far[axis] - far[axis])
        })
    }

    /// The slope on one side of a key, per second.
    pub fn slope(self, index: usize, side: usize) -> f32 {
        let key = self.key(index);
        let tangent = key.tangents[side];
        match tangent {
            Tangent::Aligned | Tangent::Broken => return key.slopes[side],
            Tangent::Flat | Tangent::Stepped => return 0.0,
            Tangent::Clamped | Tangent::Smooth | Tangent::Linear => {}
        }
        let rise = |[t0, v0]: [f32; 2], [t1, v1]: [f32; 2]| {
            if t0 == t1 { 0.0 } else { (v1 - v0) / (t1 - t0) }
        };
        let around = [IN, OUT].map(|side| self.neighbour(index, side));
        let chords = around.map(|other| other.map(|other| rise([key.time, key.value], other)));
        let ([Some(before), Some(after)], [Some(arriving), Some(leaving)]) = (around, chords)
        else {
            // A clamped end comes to rest, unless the curve is to go straight on.
            let goes_on = self.extrapolation()[usize::from(index > 0)] == Extrapolation::Linear;
            let rests = tangent == Tangent::Clamped && !goes_on;
            return chords[IN].or(chords[OUT]).filter(|_| !rests).unwrap_or(0.0);
        };
        let smooth = rise(before, after);
        match tangent {
            Tangent::Linear => [arriving, leaving][side],
            Tangent::Smooth => smooth,
            _ if arriving * leaving <= 0.0 => 0.0,
            // A curve stays between its control points, so no handle may pass its neighbour's value
            // (Fritsch and Carlson, "Monotone Piecewise Cubic Interpolation", 1980).
            _ => {
                let steepest = (arriving.abs() / key.weight(IN).max(THIRD))
                    .min(leaving.abs() / key.weight(OUT).max(THIRD));
                smooth.abs().min(steepest).copysign(smooth)
            }
        }
    }

    /// The control points, as time and value, of the piece that starts at a key.
    pub fn controls(self, from: usize) -> [[f64; 2]; 4] {
        let keys = [self.key(from), self.key(from + 1)];
        let [start, end] = keys.map(|key| [key.time, key.value].map(f64::from));
        let handle = |[time, value]: [f64; 2], reach: f32, slope: f32| {
            let reach = f64::from(reach) * (end[0] - start[0]);
            [time + reach, value + reach * f64::from(slope)]
        };
        [
            start,
            handle(start, keys[0].weight(OUT), self.slope(from, OUT)),
            handle(end, -keys[1].weight(IN), self.slope(from + 1, IN)),
            end,
        ]
    }

    /// Whether the piece that starts at a key is a straight line.
    pub fn is_straight(self, from: usize) -> bool {
        [self.key(from).tangents[OUT], self.key(from + 1).tangents[IN]] == [Tangent::Linear; 2]
    }

    pub fn is_stepped(self, from: usize) -> bool {
        self.key(from).tangents[OUT] == Tangent::Stepped
    }

    /// For a time that a cycle covers, the time among the keys that it repeats, and how many
    /// offsets lie between the two. The lane must not be empty.
    pub(crate) fn fold(self, time: f64) -> (f64, f64) {
        let [first, last] = [0, self.len() - 1].map(|index| f64::from(self.time(index)));
        let (mode, period) = (self.extrapolation()[usize::from(time > last)], last - first);
        if (first..=last).contains(&time) || !mode.repeats() || period <= 0.0 {
            return (time, 0.0);
        }
        let (cycles, into) = ((time - first).div_euclid(period), (time - first).rem_euclid(period));
        match mode {
            Extrapolation::PingPong if cycles.rem_euclid(2.0) == 1.0 => (last - into, 0.0),
            Extrapolation::CycleWithOffset => (first + into, cycles),
            _ => (first + into, 0.0),
        }
    }

    /// `None` if there are no keys.
    pub fn value_at(self, time: f64) -> Option<f32> {
        let last = self.len().checked_sub(1)?;
        let (time, offsets) = self.fold(time);
        let value = |index: usize| f64::from(self.key(index).value);
        let offset = if offsets == 0.0 { 0.0 } else { offsets * (value(last) - value(0)) };
        let beyond = |index: usize, side: usize| match self.extrapolation()[side] {
            Extrapolation::Linear => {
                value(index)
                    + f64::from(self.slope(index, side)) * (time - f64::from(self.time(index)))
            }
            _ => value(index),
        };
        let found = match self.count_while(|key| f64::from(key) <= time).checked_sub(1) {
            None => beyond(0, IN),
            Some(from) if from == last => beyond(last, OUT),
            Some(from) if self.is_stepped(from) => value(from),
            Some(from) => {
                let controls = self.controls(from);
                bezier(controls.map(|[_, value]| value), parameter_at(&controls, time))
            }
        };
        Some((found + offset) as f32)
    }
}

pub(super) fn bezier([a, b, c, d]: [f64; 4], at: f64) -> f64 {
    let rest = 1.0 - at;
    a + at * (3.0 * rest * (rest * (b - a) + at * (c - a)) + at * at * (d - a))
}

/// Where along a piece it reaches a time. Time never runs backwards along one, since no handle
/// reaches past its neighbour, so Newton's method within a shrinking bracket cannot fail.
pub(super) fn parameter_at(controls: &[[f64; 2]; 4], time: f64) -> f64 {
    let share = |time: f64| (time - controls[0][0]) / (controls[3][0] - controls[0][0]);
    let (shares, wanted) = (controls.map(|[time, _]| share(time)), share(time));
    let (mut low, mut high, mut at) = (0.0, 1.0, wanted);
    for _ in 0..60 {
        let miss = bezier(shares, at) - wanted;
        if miss.abs() < 1e-12 {
            break;
        }
        *if miss > 0.0 { &mut high } else { &mut low } = at;
        let [first, middle, last] = [0, 1, 2].map(|leg| shares[leg + 1] - shares[leg]);
        let rate = 3.0 * ((1.0 - at) * ((1.0 - at) * first + 2.0 * at * middle) + at * at * last);
        let next = at - miss / rate;
        at = if low < next && next < high { next } else { f64::midpoint(low, high) };
    }
    at
}

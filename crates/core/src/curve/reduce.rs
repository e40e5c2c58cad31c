//! Choosing few keys out of many points.
//!
//! This is Douglas and Peucker's method with cubics for lines: the worst point of a piece becomes
//! a key until none is too far off. Keys that later ones made needless are then taken out again.

use super::{IN, Key, OUT, Tangent};

/// Points to stay near. Every list in `values` has one number for each time.
pub(crate) struct Reduction<'a> {
    pub(crate) times: &'a [f32],
    pub(crate) values: &'a [Vec<f32>],
    pub(crate) tolerance: f32,
    /// The points that must be keys, in order.
    pub(crate) kept: &'a [usize],
    /// Whether the pieces are straight lines rather than smooth.
    pub(crate) straight: bool,
}

impl Reduction<'_> {
    /// That of the parabola through a point and its neighbours.
    fn slope(&self, values: &[f32], point: usize) -> f32 {
        let (times, last) = (self.times, self.times.len() - 1);
        let chord =
            |from: usize| (values[from + 1] - values[from]) / (times[from + 1] - times[from]);
        if last < 2 {
            return if last == 0 { 0.0 } else { chord(0) };
        }
        let from = point.clamp(1, last - 1) - 1;
        let bend = (chord(from + 1) - chord(from)) / (times[from + 2] - times[from]);
        chord(from) + bend * (2.0 * times[point] - times[from] - times[from + 1])
    }

    /// The point between two keys that is furthest off, if any is too far.
    fn worst(&self, from: usize, to: usize) -> Option<usize> {
        let span = self.times[to] - self.times[from];
        let (mut worst, mut most) = (None, self.tolerance);
        for values in self.values {
            let rise = values[to] - values[from];
            let [leaving, arriving] = [from, to]
                .map(|end| if self.straight { 0.0 } else { self.slope(values, end) * span - rise });
            for point in from + 1..to {
                let t = (self.times[point] - self.times[from]) / span;
                let bulge = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
                let miss = (values[from] + t * rise + bulge - values[point]).abs();
                if miss > most {
                    (worst, most) = (Some(point), miss);
                }
            }
        }
        worst
    }
}

/// A list of keys for each list of values, all at the same times.
pub(crate) fn reduce(points: &Reduction) -> Vec<Vec<Key>> {
    let last = points.times.len() - 1;
    let mut pending: Vec<usize> = points.kept.iter().copied().chain([last]).rev().collect();
    let mut chosen = vec![0];
    while let Some(&to) = pending.last() {
        let from = chosen[chosen.len() - 1];
        if to <= from {
            pending.pop();
        } else if let Some(point) = points.worst(from, to) {
            // Splitting a long piece near its end again and again would take quadratic time.
            let margin = if to - from > 256 { (to - from) / 4 } else { 1 };
            pending.push(point.clamp(from + margin, to - margin));
        } else {
            if let [.., before, needless] = chosen[..]
                && points.kept.binary_search(&needless).is_err()
                && points.worst(before, to).is_none()
            {
                chosen.pop();
            }
            chosen.push(to);
        }
    }
    let keys = |values: &Vec<f32>| {
        let key = |(place, &point): (usize, &usize)| {
            let mut key = Key::new(points.times[point], values[point], Tangent::Linear);
            // With no point between two keys, nothing vouches for a curve there.
            let crowded = [
                place > 0 && chosen[place - 1] + 1 == point,
                chosen.get(place + 1) == Some(&(point + 1)),
            ];
            for side in [IN, OUT].into_iter().filter(|&side| !points.straight && !crowded[side]) {
                key.tangents[side] =
                    if crowded[1 - side] { Tangent::Broken } else { Tangent::Aligned };
                key.slopes[side] = points.slope(values, point);
            }
            key
        };
        chosen.iter().enumerate().map(key).collect()
    };
    points.values.iter().map(keys).collect()
}

//! Choosing few keys out of many points.
//!
//! Each piece reaches as far as it can. It stops a little short where that puts its key on a peak
//! or a trough, which is where an animator would want it.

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
    /// Whether the motion runs straight from each point to the next, so that it is known there too.
    pub(crate) joined: bool,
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

    /// Whether one piece stays near the points between two, and near the lines that join them.
    fn fits(&self, from: usize, to: usize) -> bool {
        let span = self.times[to] - self.times[from];
        self.values.iter().all(|values| {
            let rise = values[to] - values[from];
            let [leaving, arriving] = [from, to]
                .map(|end| if self.straight { 0.0 } else { self.slope(values, end) * span - rise });
            let is_near = |a: usize, b: usize| {
                let t = (self.times[a].midpoint(self.times[b]) - self.times[from]) / span;
                let bulge = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
                (values[from] + t * rise + bulge - values[a].midpoint(values[b])).abs()
                    <= self.tolerance
            };
            (from..to)
                .all(|point| is_near(point, point) && (!self.joined || is_near(point, point + 1)))
        })
    }

    /// Where the piece from a key ends, at `limit` or before.
    fn reach(&self, from: usize, limit: usize) -> usize {
        // A piece may fit where a shorter one does not, so a few misses do not end the search.
        let (mut best, mut next, mut misses) = (from + 1, from + 1, 0);
        while next < limit && misses < 4 {
            next = (next + 1 + (next - from) / 16).min(limit);
            (best, misses) = if self.fits(from, next) { (next, 0) } else { (best, misses + 1) };
        }
        let turns = |point: &usize| {
            self.values
                .iter()
                .any(|at| (at[*point] - at[point - 1]) * (at[point + 1] - at[*point]) < 0.0)
        };
        let late = (best - (best - from) / 4..=best).rev().filter(|_| best < limit);
        late.filter(turns).take(4).find(|&point| self.fits(from, point)).unwrap_or(best)
    }
}

/// A list of keys for each list of values, all at the same times.
pub(crate) fn reduce(points: &Reduction) -> Vec<Vec<Key>> {
    let mut chosen = vec![0];
    for limit in points.kept.iter().copied().chain([points.times.len() - 1]) {
        while let Some(&from) = chosen.last().filter(|&&from| from < limit) {
            chosen.push(points.reach(from, limit));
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

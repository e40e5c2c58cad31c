//! Turning any motion into a glTF sampler that plays it, with few keys.
//!
//! Between knots, each piece is a cubic through its ends whose two tangents are fitted by least
//! squares. A piece that misses is halved.

use glam::{Quat, Vec4};

use crate::{Interpolation, Samples};

/// Far more than any animator keys, and few enough to fit in seconds.
pub(crate) const MOST_KEYS: usize = 2_000_000;

/// Where a piece is tested. They are uneven, so that no steady spin can hide between them.
const PROBES: [f64; 11] =
    [0.013, 0.074, 0.166, 0.279, 0.397, 0.511, 0.628, 0.741, 0.839, 0.929, 0.986];

/// A piece this short, in seconds, is accepted however it misses.
const SHORTEST: f32 = 5e-5;

pub(crate) struct Fit<'a> {
    pub(crate) motion: &'a dyn Fn(f64) -> Vec<f32>,
    /// For each number.
    pub(crate) tolerance: f32,
    pub(crate) is_rotation: bool,
}

/// The values at the probes of a piece, and then at its end.
type Trace = Vec<Vec<f32>>;

impl Fit<'_> {
    /// `knots` are the times where the motion may turn a corner or jump, its ends included.
    /// `None` if it takes more than [`MOST_KEYS`].
    pub(crate) fn samples(&self, mut knots: Vec<f32>) -> Option<Samples> {
        knots.sort_by(f32::total_cmp);
        knots.dedup_by(|later, earlier| *later <= earlier.next_up().next_up().next_up());
        let knots: Vec<_> = knots.into_iter().map(|knot| self.jump_near(knot)).collect();
        let mut times: Vec<f32> = knots.iter().map(|&(time, _)| time).collect();
        times.dedup_by(|later, earlier| later <= earlier);
        if self.holds_on(&times, |start, _, _| start.to_vec()) {
            return Some(self.keyed(Interpolation::Step, times));
        }
        times.extend(knots.iter().filter(|(_, jumps)| *jumps).map(|(time, _)| time.next_down()));
        times.sort_by(f32::total_cmp);
        times.dedup();
        if self.holds_on(&times, |start, end, share| self.blend(start, end, share)) {
            return Some(self.keyed(Interpolation::Linear, times));
        }
        self.cubic(&times)
    }

    /// The value at a time. Of the two quaternions for a rotation, it is the one nearer `beside`.
    fn value(&self, time: f64, beside: &[f32]) -> Vec<f32> {
        let mut value = (self.motion)(time);
        if self.is_rotation && value.iter().zip(beside).map(|(a, b)| a * b).sum::<f32>() < 0.0 {
            value.iter_mut().for_each(|number| *number = -*number);
        }
        value
    }

    fn agree(&self, a: &[f32], b: &[f32]) -> bool {
        a.iter().zip(b).all(|(a, b)| (a - b).abs() <= self.tolerance.max(1e-6 * a.abs()))
    }

    /// Rounding may have put a knot just beside its jump. Returns the first time after the jump,
    /// and whether there is one.
    fn jump_near(&self, knot: f32) -> (f32, bool) {
        if knot <= 1e-20 {
            return (knot, false);
        }
        let times =
            std::iter::successors(Some(knot.next_down().next_down()), |t| Some(t.next_up()));
        let mut last = self.value(knot.next_down().next_down().next_down().into(), &[]);
        let mut steps: Vec<(f32, f32)> = Vec::new();
        for time in times.take(5) {
            let next = self.value(time.into(), &last);
            steps.push((
                next.iter().zip(&last).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max),
                time,
            ));
            last = next;
        }
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let jumps = steps[0].0 > 4.0 * steps[1].0 + self.tolerance;
        (if jumps { steps[0].1 } else { knot }, jumps)
    }

    fn trace(&self, [from, to]: [f32; 2], start: &[f32]) -> Trace {
        let mut trace = Trace::new();
        let times = PROBES.map(|share| f64::from(from) + share * (f64::from(to) - f64::from(from)));
        for time in times.into_iter().chain([to.into()]) {
            trace.push(self.value(time, trace.last().map_or(start, Vec::as_slice)));
        }
        trace
    }

    fn blend(&self, start: &[f32], end: &[f32], share: f32) -> Vec<f32> {
        if self.is_rotation {
            let arc = crate::slerp::Arc {
                ends: [start, end].map(|end| Quat::from_slice(end).to_array()),
                share,
            };
            return arc.rotation().to_array().into();
        }
        start.iter().zip(end).map(|(a, b)| a + share * (b - a)).collect()
    }

    /// Whether a way of getting from each time to the next is the motion's own.
    fn holds_on(&self, times: &[f32], guess: impl Fn(&[f32], &[f32], f32) -> Vec<f32>) -> bool {
        times.windows(2).filter(|piece| piece[0].next_up() < piece[1]).all(|piece| {
            let start = self.value(piece[0].into(), &[]);
            let trace = self.trace([piece[0], piece[1]], &start);
            let end = &trace[PROBES.len()];
            PROBES
                .iter()
                .zip(&trace)
                .all(|(&at, real)| self.agree(real, &guess(&start, end, at as f32)))
        })
    }

    fn keyed(&self, interpolation: Interpolation, times: Vec<f32>) -> Samples {
        let (mut values, mut last) = (Vec::new(), Vec::new());
        for &time in &times {
            last = self.value(time.into(), &last);
            values.extend(&last);
        }
        Samples { interpolation, times: times.into(), values: values.into() }
    }

    fn cubic(&self, knots: &[f32]) -> Option<Samples> {
        let mut start = self.value(knots[0].into(), &[]);
        let level = vec![0.0; start.len()];
        let (mut times, mut values) = (vec![knots[0]], [&level[..], &start].concat());
        let mut pending: Vec<f32> = knots[1..].iter().rev().copied().collect();
        while let Some(&to) = pending.last() {
            let from = times[times.len() - 1];
            let mut trace = self.trace([from, to], &start);
            let middle = from.midpoint(to);
            let tangents = match self.tangents(&start, &trace) {
                _ if middle <= from || middle >= to => [level.clone(), level.clone()],
                Some(tangents) => tangents,
                None if to - from < SHORTEST => [level.clone(), level.clone()],
                None => {
                    pending.push(middle);
                    continue;
                }
            };
            start = trace.pop()?;
            values.extend(tangents.iter().flatten().map(|rise| rise / (to - from)));
            values.extend(&start);
            times.push(pending.pop()?);
            if times.len() > MOST_KEYS {
                return None;
            }
        }
        values.extend(level);
        let interpolation = Interpolation::CubicSpline;
        Some(Samples { interpolation, times: times.into(), values: values.into() })
    }

    /// The tangents that leave and arrive, over the whole piece, if any cubic is close enough.
    fn tangents(&self, start: &[f32], trace: &Trace) -> Option<[Vec<f32>; 2]> {
        let bases = PROBES.map(|t| [t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0)]);
        let product = |a: usize, b: usize| bases.iter().map(|at| at[a] * at[b]).sum::<f64>();
        let (aa, ab, bb) = (product(0, 0), product(0, 1), product(1, 1));
        let (mut tangents, mut fitted) = ([Vec::new(), Vec::new()], trace.clone());
        for (number, (&from, &to)) in start.iter().zip(&trace[PROBES.len()]).enumerate() {
            let (from, to) = (f64::from(from), f64::from(to));
            let eased = PROBES.map(|t| from + t * t * (3.0 - 2.0 * t) * (to - from));
            let [ra, rb] = [0, 1].map(|basis| {
                let left = |probe: usize| f64::from(trace[probe][number]) - eased[probe];
                (0..PROBES.len()).map(|probe| bases[probe][basis] * left(probe)).sum::<f64>()
            });
            let [leaving, arriving] =
                [bb * ra - ab * rb, aa * rb - ab * ra].map(|sum| sum / (aa * bb - ab * ab));
            for (probe, [a, b]) in bases.iter().enumerate() {
                fitted[probe][number] = (eased[probe] + a * leaving + b * arriving) as f32;
            }
            tangents[0].push(leaving as f32);
            tangents[1].push(arriving as f32);
        }
        for value in fitted.iter_mut().filter(|_| self.is_rotation) {
            Vec4::from_slice(value).normalize_or_zero().write_to_slice(value);
        }
        trace.iter().zip(&fitted).all(|(real, fitted)| self.agree(real, fitted)).then_some(tangents)
    }
}

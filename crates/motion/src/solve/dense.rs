//! The normal equations of a small least-squares problem, solved by Cholesky's method.

use glam::DVec3;

pub(super) struct Dense {
    /// The lower triangle, a row at a time.
    lower: Vec<f64>,
    right: Vec<f64>,
}

fn start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Dense {
    pub(super) fn new(size: usize) -> Self {
        Self { lower: vec![0.0; start(size)], right: vec![0.0; size] }
    }

    pub(super) fn size(&self) -> usize {
        self.right.len()
    }

    pub(super) fn add(&mut self, other: &Self) {
        let own = self.lower.iter_mut().chain(&mut self.right);
        own.zip(other.lower.iter().chain(&other.right)).for_each(|(own, other)| *own += other);
    }

    /// Asks that a sum of unknowns, each with its factor, be `value`. They must be in order.
    pub(super) fn observe(&mut self, terms: &[(usize, f64)], value: f64, weight: f64) {
        for (count, &(row, factor)) in terms.iter().enumerate() {
            let (entries, factor) = (&mut self.lower[start(row)..], weight * factor);
            for &(column, other) in &terms[..count + 1] {
                entries[column] += factor * other;
            }
            self.right[row] += factor * value;
        }
    }

    /// The same for a sum of vectors, in any order.
    pub(super) fn observe_point(&mut self, terms: &[(usize, DVec3)], value: DVec3, weight: f64) {
        for &(row, factor) in terms {
            for &(column, other) in terms.iter().filter(|it| it.0 <= row) {
                self.lower[start(row) + column] += weight * factor.dot(other);
            }
            self.right[row] += weight * factor.dot(value);
        }
    }

    pub(super) fn solve(self) -> Vec<f64> {
        let Self { mut lower, right: mut solution } = self;
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for row in 0..solution.len() {
            let (done, own) = lower.split_at_mut(start(row));
            for column in 0..row {
                let other = &done[start(column)..];
                own[column] = (own[column] - dot(&own[..column], other)) / other[column];
            }
            own[row] = (own[row] - dot(&own[..row], own)).max(1e-18).sqrt();
            solution[row] = (solution[row] - dot(&own[..row], &solution)) / own[row];
        }
        for row in (0..solution.len()).rev() {
            let own = &lower[start(row)..];
            solution[row] /= own[row];
            for column in 0..row {
                solution[column] -= own[column] * solution[row];
            }
        }
        solution
    }
}

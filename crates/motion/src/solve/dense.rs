//! The normal equations of a small least-squares problem, solved by Cholesky's method.

use glam::DVec3;
use inbetween_core::cholesky::{self, start};

pub(super) struct Dense {
    /// The lower triangle, a row at a time.
    lower: Vec<f64>,
    right: Vec<f64>,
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

    pub(super) fn solve(mut self) -> Vec<f64> {
        cholesky::solve(&mut self.lower, &mut self.right);
        self.right
    }
}

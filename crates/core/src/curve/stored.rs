//! A curve as a document keeps it: split where it was last edited, so that keys can come and go
//! there at the same cost however many lie beyond.

use std::ops::Range;

use super::{Curve, Extrapolation, Key};

#[derive(Clone, Debug)]
pub struct StoredCurve {
    head: Vec<Key>,
    /// Last key first.
    tail: Vec<Key>,
    pub(super) extrapolation: [Extrapolation; 2],
}

impl From<Curve> for StoredCurve {
    fn from(Curve { keys, extrapolation }: Curve) -> Self {
        Self { head: keys, tail: Vec::new(), extrapolation }
    }
}

/// Wherever they are split.
impl PartialEq for StoredCurve {
    fn eq(&self, other: &Self) -> bool {
        self.extrapolation == other.extrapolation && self.keys().eq(other.keys())
    }
}

impl StoredCurve {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &Key> {
        self.head.iter().chain(self.tail.iter().rev())
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    #[inline]
    pub(super) fn key(&self, index: usize) -> &Key {
        self.head.get(index).unwrap_or_else(|| &self.tail[self.len() - 1 - index])
    }

    pub(super) fn count_while(&self, early: impl Fn(f32) -> bool) -> usize {
        match self.head.partition_point(|key| early(key.time)) {
            count if count < self.head.len() => count,
            _ => self.len() - self.tail.partition_point(|key| !early(key.time)),
        }
    }

    /// Returns the keys that were replaced.
    pub(crate) fn splice(&mut self, range: Range<usize>, keys: Vec<Key>) -> Vec<Key> {
        let beyond = self.len() - range.end;
        self.tail.extend(self.head.drain(range.end.min(self.head.len())..).rev());
        self.head.extend(self.tail.drain(beyond..).rev());
        self.head.splice(range, keys).collect()
    }
}

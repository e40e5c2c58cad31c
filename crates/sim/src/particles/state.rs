//! One emitter's particles after a step. Shader side: `state.wgsl`.
//!
//! They are kept in order of birth. Each step's births leave together once the last of them must
//! have died, so the CPU always knows who is where, and no slot is ever searched for.

use std::{collections::VecDeque, sync::Arc};

use inbetween_gpu::Table;

use super::Stop;
use crate::clock::{self, Step};

/// In one emitter. Every adapter can hold a table of so many.
pub const MOST_PARTICLES: u64 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cloud {
    /// It is never written again. `None` with no particles.
    pub(super) table: Option<Arc<Table>>,
    /// Entries for each particle.
    pub(super) stride: u32,
    pub(super) count: u32,
    /// How many have left, and how many of those in the last step.
    pub(super) first: u64,
    pub(super) left: u32,
    /// How many came in the last step.
    pub(super) born: u32,
    /// The part of a particle that the rate has earned and not yet spent.
    pub(super) owed: f64,
    /// The last step that each group is needed in, and its size.
    groups: VecDeque<(Step, u32)>,
}

impl Cloud {
    pub(crate) fn bytes(&self) -> u64 {
        (self.table.as_ref().map_or(0, |table| 16 * table.capacity()) + 8 * self.groups.len())
            as u64
    }

    /// Who is there in the next step, as yet without a table. A `lifetime` of 0 has no end.
    pub(super) fn after(
        &self,
        step: Step,
        born: u64,
        lifetime: f32,
        stride: u32,
    ) -> Result<Self, Stop> {
        let (mut groups, mut left) = (self.groups.clone(), 0);
        while let Some((_, size)) = groups.pop_front_if(|(last, _)| *last < step) {
            left += size;
        }
        let count = u64::from(self.count - left) + born;
        if count > MOST_PARTICLES {
            return Err(Stop::TooMany(count));
        }
        // Ages are sums of single floats, and so may run a little slow.
        let steps = (f64::from(lifetime) * clock::RATE * 1.01) as Step + 2;
        let last = if lifetime > 0.0 { step + steps } else { Step::MAX };
        match groups.back_mut() {
            Some((latest, size)) if *latest >= last => *size += born as u32,
            _ => groups.extend((born > 0).then_some((last, born as u32))),
        }
        Ok(Self {
            table: None,
            stride,
            count: count as u32,
            first: self.first + u64::from(left),
            left,
            born: born as u32,
            owed: 0.0,
            groups,
        })
    }

    pub(super) fn numbers(&self) -> std::ops::Range<u64> {
        self.first..self.first + u64::from(self.count)
    }

    /// How many were there before the last step too.
    pub(super) fn kept(&self) -> u32 {
        self.count - self.born
    }
}

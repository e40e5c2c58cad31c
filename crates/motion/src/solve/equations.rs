//! The normal equations of one frame, which have the shape of the skeleton.
//!
//! Two freedoms are coupled only if one is above the other, so a row holds just its chain, and
//! eliminating from the leaves up fills nothing in. JᵀJ is the mass matrix of a body whose markers
//! weigh their weights, so it is summed from each subtree's moments without forming J.

use glam::{DMat3, DVec3};

use super::{
    anatomy::{COUNT, SEGMENTS},
    body::{Body, Freedom, Twist},
};

/// No chain has more freedoms: the hips, two of the back, and an arm.
const DEEPEST: usize = 24;

/// A marker that was seen, with the body in some pose.
pub(super) struct Miss {
    pub(super) site: usize,
    /// Where the body has it, and the way from there to where it was seen.
    pub(super) point: DVec3,
    pub(super) error: DVec3,
    pub(super) weight: f64,
}

/// Weighted sums over the markers on and below a segment.
#[derive(Clone, Copy)]
struct Moments {
    weight: f64,
    first: DVec3,
    second: DMat3,
    force: DVec3,
    torque: DVec3,
}

impl Moments {
    const NONE: Self = Self {
        weight: 0.0,
        first: DVec3::ZERO,
        second: DMat3::ZERO,
        force: DVec3::ZERO,
        torque: DVec3::ZERO,
    };

    fn add(&mut self, other: Self) {
        self.weight += other.weight;
        self.first += other.first;
        self.second += other.second;
        self.force += other.force;
        self.torque += other.torque;
    }
}

pub(super) struct Equations<'a> {
    freedoms: &'a [Freedom],
    /// Each freedom's entries for those in its chain. The last of them is on the diagonal.
    pub(super) rows: Vec<[f64; DEEPEST]>,
    pub(super) right: Vec<f64>,
}

impl<'a> Equations<'a> {
    pub(super) fn new(body: &'a Body, twists: &[Twist], misses: &[Miss]) -> Self {
        let mut sums = [Moments::NONE; COUNT];
        for &Miss { site, point, error, weight } in misses {
            let first = weight * point;
            sums[body.sites[site].landmark.segment].add(Moments {
                weight,
                first,
                second: DMat3::from_cols(first * point.x, first * point.y, first * point.z),
                force: weight * error,
                torque: first.cross(error),
            });
        }
        for (segment, own) in SEGMENTS.iter().enumerate().rev() {
            if let Some(parent) = own.parent {
                sums[parent].add(sums[segment]);
            }
        }
        let freedoms = &body.freedoms;
        let (mut rows, mut right) = (vec![[0.0; DEEPEST]; twists.len()], vec![0.0; twists.len()]);
        for (index, (freedom, &Twist { spin, shift })) in freedoms.iter().zip(twists).enumerate() {
            let Moments { weight, first, second, force, torque } = sums[freedom.segment];
            let trace = second.x_axis.x + second.y_axis.y + second.z_axis.z;
            let linear = spin.cross(first) + weight * shift;
            let angular = trace * spin - second * spin + first.cross(shift);
            for (entry, &above) in rows[index].iter_mut().zip(&freedom.chain) {
                *entry = twists[above].spin.dot(angular) + twists[above].shift.dot(linear);
            }
            right[index] = spin.dot(torque) + shift.dot(force);
        }
        Self { freedoms, rows, right }
    }

    pub(super) fn diagonal(&mut self, freedom: usize) -> &mut f64 {
        &mut self.rows[freedom][self.freedoms[freedom].chain.len() - 1]
    }

    /// Makes the matrix LᵀDL in place, and carries `right` along. Each time that a multiple of one
    /// freedom's row is taken from another's, `follow` is told the multiple, and from and to which.
    pub(super) fn eliminate(&mut self, mut follow: impl FnMut(f64, usize, usize)) {
        for (index, freedom) in self.freedoms.iter().enumerate().rev() {
            let (above, own) = self.rows.split_at_mut(index);
            let (own, depth) = (&mut own[0], freedom.chain.len() - 1);
            let (inverse, mut multiples) = (1.0 / own[depth], *own);
            for (level, &other) in freedom.chain[..depth].iter().enumerate().rev() {
                let multiple = own[level] * inverse;
                // Four at a time is faster, and what lands beyond the other's diagonal is never used.
                let blocks = above[other].as_chunks_mut::<4>().0.iter_mut();
                for (entries, own) in blocks.zip(own.as_chunks::<4>().0).take(level / 4 + 1) {
                    *entries = std::array::from_fn(|it| entries[it] - multiple * own[it]);
                }
                self.right[other] -= multiple * self.right[index];
                multiples[level] = multiple;
                follow(multiple, index, other);
            }
            *own = multiples;
        }
    }

    /// The step for each freedom, and how much it should lower the cost.
    pub(super) fn solve(mut self) -> (Vec<f64>, f64) {
        self.eliminate(|_, _, _| {});
        let (mut step, mut gain) = (self.right, 0.0);
        for (index, (freedom, row)) in self.freedoms.iter().zip(&self.rows).enumerate() {
            let depth = freedom.chain.len() - 1;
            let above = freedom.chain[..depth].iter().zip(row);
            let known: f64 = above.map(|(&other, multiple)| multiple * step[other]).sum();
            gain += step[index] * step[index] / row[depth];
            step[index] = step[index] / row[depth] - known;
        }
        (step, gain)
    }
}

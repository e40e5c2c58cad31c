//! A tight outline of many boxes, for framing.

use glam::{IVec3, Vec3, Vec3A};
use inbetween_core::Aabb;

/// Directions are the points of a lattice of five to a side.
const DIRECTIONS: usize = 125;

/// The farthest corner in each of many directions. One box round a character is mostly air at its
/// corners, and a camera that fitted those would stand too far back.
#[derive(Clone, Debug, Default)]
pub struct Hull {
    /// Empty, or one for each direction.
    tips: Vec<Vec3A>,
}

fn direction(index: usize) -> Vec3A {
    let index = index as i32;
    (IVec3::new(index % 5, index / 5 % 5, index / 25) - 2).as_vec3a()
}

impl Hull {
    pub(crate) fn add(&mut self, bounds: Aabb) {
        if bounds.is_empty() {
            return;
        }
        self.tips.resize(DIRECTIONS, bounds.min);
        for (index, tip) in self.tips.iter_mut().enumerate() {
            let corner = Vec3A::select(direction(index).cmpgt(Vec3A::ZERO), bounds.max, bounds.min);
            if (corner - *tip).dot(direction(index)) > 0.0 {
                *tip = corner;
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.points().for_each(|point| self.add(Aabb::around([point])));
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Vec3> {
        self.tips.iter().map(|&tip| tip.into())
    }

    pub(crate) fn bounds(&self) -> Aabb {
        Aabb::around(self.points())
    }
}

//! How large a world's patches are to be.

use glam::{Vec3A, Vec3Swizzles};
use inbetween_core::Aabb;

use crate::{object::Object, world::World};

/// Of triangles. In a scene with more, fine detail shares patches.
const MOST_IN_FULL_DETAIL: u32 = 150_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scheme {
    /// The longest side of a cell.
    pub(crate) size: f32,
    is_automatic: bool,
    /// One, or more for each time that the scene has too many triangles.
    pub(crate) roughness: f32,
    /// Cells of the ground grow with their distance from this.
    pub(crate) core: Aabb,
    /// Of what is to be covered at that size.
    pub(crate) area: f32,
}

impl Scheme {
    /// Without a `size`, a plain room gets a few thousand cells, and a detailed one more. Everything
    /// goes in steps, so that it seldom changes from frame to frame, and `last` is kept while it is
    /// near enough, so that a drag does not start again.
    pub(crate) fn new(world: &World, size: Option<f32>, last: Option<Self>) -> Self {
        let (rooms, triangles) = (world.rooms, world.firsts.last().copied().unwrap_or(0));
        let footprint = if rooms.is_empty() {
            0.0
        } else {
            (rooms.max - rooms.min).xz().element_product().max(rooms.radius().powi(2) / 4.0)
        };
        // A size that was asked for holds much further out.
        let margin: f32 = if size.is_some() { 4.0 } else { 0.0 };
        let whole: f32 = world.objects.iter().map(|object| object.area).sum();
        let area = (whole - (world.ground_area - (2.0 + margin).powi(2) * footprint).max(0.0))
            .max(1e-6 * whole);
        let cells = (4000.0 + 40.0 * (triangles as f32).sqrt()).min(40_000.0);
        let step = (rooms.radius() / 2.0).log2().round().exp2();
        let new = Self {
            size: size.unwrap_or(
                (((1.4 * (area / cells).sqrt()).max(1e-9).log2() * 4.0).round() / 4.0).exp2(),
            ),
            is_automatic: size.is_none(),
            roughness: (triangles / MOST_IN_FULL_DETAIL + 1).next_power_of_two() as f32,
            core: if rooms.is_empty() {
                rooms
            } else {
                Aabb {
                    min: (rooms.min / step).floor() * step,
                    max: (rooms.max / step).ceil() * step,
                }
                .grown(Vec3A::splat((1.0 + 2.0 * margin) * step))
            },
            area,
        };
        let holds = |last: &Self| {
            last.core.union(rooms) == last.core && last.core.radius() < 2.0 * new.core.radius()
        };
        last.filter(|last| {
            (0.7..1.4).contains(&(last.size / new.size))
                && last.roughness == new.roughness
                && holds(last)
        })
        .unwrap_or(new)
    }

    /// The same for one object. Small things get smaller patches, within reason.
    pub(crate) fn of(self, object: &Object) -> Self {
        let share = (object.area.sqrt() / 12.0 / self.size).log2().round().exp2().clamp(0.5, 1.0);
        // Neither matters to an object that is within the core, so a change of them leaves it be.
        let core =
            if self.core.union(object.bounds) == self.core { Aabb::EMPTY } else { self.core };
        Self {
            size: if self.is_automatic && self.roughness == 1.0 {
                share * self.size
            } else {
                self.size
            },
            core,
            area: 0.0,
            ..self
        }
    }

    /// The longest side of a cell that is in a box.
    pub(crate) fn size_in(&self, bounds: impl FnOnce() -> Aabb) -> f32 {
        if self.core.is_empty() {
            return self.size;
        }
        let bounds = bounds();
        let away =
            (bounds.min - self.core.max).max(self.core.min - bounds.max).max(Vec3A::ZERO).length();
        self.size * (1.0 + 6.0 * away / self.core.radius())
    }
}

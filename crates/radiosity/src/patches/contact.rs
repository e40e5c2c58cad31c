//! Where other geometry stands on a cell or hovers just over it.
//!
//! A patch that ran on under a wall would carry light from one room to the next, and one that ran
//! under a rug would carry darkness out. So cells are cut along these lines: the value
//! discontinuities of Heckbert's and of Lischinski, Tampieri and Greenberg's meshing, both 1992.

use glam::{Vec3, Vec3A};
use inbetween_core::Aabb;

use super::shape::Shape;
use crate::{
    object::{area_vector, lift},
    world::World,
};

/// What is within this share of a cell's size counts as touching it.
const NEAR: f32 = 0.1;
/// A cell in a thicket of more triangles than this could not be cut clear of them anyway.
const MOST_NEARBY: usize = 4096;

/// A stretch of a plane to cut along.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub(super) normal: Vec3,
    pub(super) ends: [Vec3; 2],
}

impl Contact {
    pub(super) fn length(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }

    /// What is left of it more than `margin` in front of a plane.
    pub(super) fn clipped(self, normal: Vec3, through: Vec3, margin: f32) -> Option<Self> {
        let [a, b] = self.ends.map(|end| normal.dot(end - through) - margin);
        let crossing = self.ends[0].lerp(self.ends[1], a / (a - b));
        let ends = [
            if a > 0.0 { self.ends[0] } else { crossing },
            if b > 0.0 { self.ends[1] } else { crossing },
        ];
        (a > 0.0 || b > 0.0).then_some(Self { ends, ..self })
    }
}

/// The contacts within a cell of one object, whose `shape` is in the world.
pub(super) fn find(world: &World, own: usize, shape: &Shape) -> Vec<Contact> {
    let (size, up, middle) = (shape.size(), shape.axes[2], shape.middle());
    let (half_thickness, slack) = (shape.extent().z / 2.0, shape.slack());
    let (flat, near) = (half_thickness < 0.01 * size, half_thickness + NEAR * size);
    let zone = shape
        .bounds
        .union(Aabb {
            min: shape.bounds.min + Vec3A::from(up * near),
            max: shape.bounds.max + Vec3A::from(up * near),
        })
        .grown(Vec3A::splat(slack));
    let (mut contacts, mut rims) = (Vec::new(), Vec::new());
    for (index, triangle) in world.find(|bounds| bounds.overlaps(&zone)).take(MOST_NEARBY) {
        let object = &world.objects[index];
        let corners = world.corners(index, triangle);
        let heights = Vec3::from(corners.map(|corner| up.dot(corner - middle)));
        let (lowest, slack) = (heights.min_element(), slack + lift(corners));
        if object.cover.clear || heights.max_element() <= half_thickness + slack || lowest > near {
            continue;
        }
        let normal = area_vector(corners).normalize();
        // A curved cell's own surface rises round it, and is no obstacle unless it is a whole wall.
        let is_apart = flat || index != own || Aabb::around(corners).radius() > size;
        let steep = is_apart && normal.dot(up).abs() < 0.9;
        let edges = (0..3).map(|from| (from, (from + 1) % 3));
        if steep || (flat && lowest <= slack) {
            let level = lowest.max(0.0) + slack;
            let mut crossings = edges
                .filter(|&(a, b)| (heights[a] > level) != (heights[b] > level))
                .map(|(a, b)| {
                    corners[a].lerp(corners[b], (level - heights[a]) / (heights[b] - heights[a]))
                });
            contacts.extend(
                crossings
                    .next()
                    .zip(crossings.next())
                    .map(|ends| Contact { normal, ends: ends.into() }),
            );
        } else if flat {
            rims.extend(edges.filter(|&(a, b)| heights[a].max(heights[b]) <= near).map(
                |(a, b)| {
                    let mut ends = [a, b].map(|corner| {
                        corners[corner].to_array().map(|number| (number + 0.0).to_bits())
                    });
                    ends.sort_unstable();
                    (ends, normal.dot(up) > 0.0)
                },
            ));
        }
    }
    // An edge that two hovering triangles share is inside their sheet.
    rims.sort_unstable();
    for (ends, _) in rims.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0])
    {
        let ends = ends.map(|end| Vec3::from(end.map(f32::from_bits)));
        contacts.extend(
            (ends[1] - ends[0]).cross(up).try_normalize().map(|normal| Contact { normal, ends }),
        );
    }
    for axis in 0..2 {
        for inward in [shape.axes[axis], -shape.axes[axis]] {
            let edge = middle - inward * shape.extent()[axis] / 2.0;
            contacts = contacts
                .into_iter()
                .filter_map(|it| it.clipped(inward, edge, 2.0 * slack))
                .collect();
        }
    }
    contacts
}

//! Which patches may share their light, for interpolation and for smoothing.
//!
//! They are found by place rather than by shared vertices, so T-junctions and the borders between
//! objects leave no seam. Two patches are neighbours only if nothing stands between them.

use glam::{Vec3, Vec3A};
use inbetween_core::Aabb;
use inbetween_scene::Bvh;

use super::{Patches, shape::axes_of};
use crate::{
    object::{area_vector, lift},
    world::{World, meet},
};

/// A patch has a say out to this many times its radius. The shader's `SUPPORT` is the same.
pub(crate) const SUPPORT: f32 = 1.9;
const MOST_NEIGHBOURS: usize = 40;
/// Heaps of coincident objects would otherwise take quadratic time.
const MOST_CANDIDATES: usize = 1024;
/// With more obstacles than this, a ray through the hierarchy is quicker than trying them all.
const FEW_OBSTACLES: usize = 12;
/// Smoothing reaches 1, 2, 4 and 8 patches away, in eight directions.
pub(crate) const SMOOTHING_LEVELS: usize = 4;

pub(super) fn index(patches: &Patches) -> Bvh {
    Bvh::new(
        (0..)
            .zip(patches.iter())
            .map(|(index, (_, it))| (index, ball(it.centre, SUPPORT * it.radius))),
        false,
    )
}

pub(super) fn ball(centre: Vec3, radius: f32) -> Aabb {
    Aabb::around([centre]).grown(Vec3A::splat(radius))
}

/// The other patches that have a say somewhere on one, nearest first. Those that are `known` had
/// one before, and nothing has come between.
pub(super) fn find(
    patches: &Patches,
    world: &World,
    index: &Bvh,
    own: u32,
    known: &[u32],
) -> Vec<u32> {
    let (object, patch) = patches.get(own);
    let zone = ball(patch.centre, patch.radius);
    let mut found = Vec::from_iter(
        index.find(|bounds| bounds.overlaps(&zone)).take(MOST_CANDIDATES).filter_map(|other| {
            let (_, it) = patches.get(other);
            let apart = it.centre.distance(patch.centre) / (patch.radius + SUPPORT * it.radius);
            (other != own && !it.buried && apart < 0.97 && it.normal.dot(patch.normal) > 0.5)
                .then_some((apart, other))
        }),
    );
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    found.truncate(MOST_NEIGHBOURS);

    // The way between two patches arches over the surface, so that it clears a curve and meets a rug.
    let (start, up) = patch.foot;
    let ways = Vec::from_iter(found.iter().map(|&(_, other)| {
        let (end, normal) = patches.get(other).1.foot;
        let top = start.midpoint(end) + (up + normal) * 0.15 * start.distance(end);
        (!known.contains(&other)).then_some([start, top, end])
    }));
    let points = || ways.iter().flatten().flatten().copied();
    let around = Aabb::around(points());
    let lowest = points().map(|point| up.dot(point - start)).fold(0.0, f32::min);
    let obstacle = |(other, triangle): (usize, u32)| {
        let (it, corners) = (&world.objects[other], world.corners(other, triangle));
        let rises =
            corners.iter().any(|&corner| up.dot(corner - start) > lowest - 0.25 * lift(corners));
        // A curved surface does not stand in its own way.
        let continues = || {
            patch.curved
                && other == object
                && Aabb::around(corners).radius() < patch.radius.max(patches.scheme.size / 2.0)
                && (0.5..0.9999).contains(&area_vector(corners).normalize().dot(up).abs())
        };
        (rises && !it.cover.clear && !continues()).then_some(corners)
    };
    let obstacles = Vec::from_iter(
        world.find(|bounds| bounds.overlaps(&around)).filter_map(obstacle).take(FEW_OBSTACLES + 1),
    );
    let blocked = |from: Vec3, to: Vec3| match obstacles.len() {
        ..=FEW_OBSTACLES => obstacles
            .iter()
            .any(|&corners| meet(from, to - from, corners).is_some_and(|(along, ..)| along < 1.0)),
        _ => world.hits(from, to - from, 1.0).any(|hit| !world.objects[hit.object].cover.clear),
    };
    let is_open = |[start, top, end]: &[Vec3; 3]| !blocked(*start, *top) && !blocked(*end, *top);
    let found = || found.iter().map(|&(_, other)| other);
    let open = Vec::from_iter(
        found().zip(&ways).filter(|it| it.1.as_ref().is_none_or(is_open)).map(|it| it.0),
    );
    // No way leads out of a limb that a patch's middle is sunk in, but the rest of it may show.
    if open.is_empty() && (patch.buried || patch.curved) && world.objects[object].closed {
        return found().filter(|&other| patches.get(other).0 == object).collect();
    }
    open
}

/// The nearest neighbour in each of eight directions, opposites side by side, or else the patch itself.
pub(super) fn steps(patches: &Patches, own: u32, neighbours: &[u32]) -> [u32; 8] {
    let (_, patch) = patches.get(own);
    let [across, up, _] = axes_of(patch.normal);
    let (rising, falling) = ((across + up) * 0.5f32.sqrt(), (across - up) * 0.5f32.sqrt());
    let (directions, mut best) =
        ([across, -across, up, -up, rising, -rising, falling, -falling], [(f32::MAX, own); 8]);
    for &other in neighbours {
        let (direction, distance) =
            (patches.get(other).1.centre - patch.centre).normalize_and_length();
        for (best, cosine) in best
            .iter_mut()
            .zip(directions.map(|it| it.dot(direction)))
            .filter(|(_, cosine)| *cosine > 0.8)
        {
            let cost = distance / cosine.powi(6);
            *best = if cost < best.0 { (cost, other) } else { *best };
        }
    }
    best.map(|(_, other)| other)
}

/// Each step as a patch, with its weight in the top byte. Opposite steps are weighted so that a
/// linear slope passes unchanged. Those longer than a few cells of a `size` count for nothing.
pub(super) fn taps(patches: &Patches, own: u32, steps: [u32; 8], size: f32) -> [u32; 8] {
    let (_, patch) = patches.get(own);
    let reach = 5.0 * size.max(patch.radius);
    let distances = steps.map(|other| {
        let (_, it) = patches.get(other);
        Some(it.centre.distance(patch.centre)).filter(|&distance| {
            other != own && distance > 0.0 && distance < reach && it.normal.dot(patch.normal) > 0.94
        })
    });
    std::array::from_fn(|tap| {
        let share = match (distances[tap], distances[tap ^ 1]) {
            (Some(this), Some(opposite)) => opposite / (this + opposite),
            (Some(_), None) => 0.25,
            _ => 0.0,
        };
        steps[tap] | ((share * if tap < 4 { 255.0 } else { 127.0 }) as u32) << 24
    })
}

//! Where on a patch its rays start.

use glam::Vec2;

use super::piece::Piece;
use crate::{
    object::{Object, Spot, facing},
    world::World,
};

pub(crate) const SPOTS: usize = 8;

/// Spread by area at rest, so that they stay the same as the object moves. `None` for no pieces.
pub(super) fn spread(object: &Object, pieces: &[Piece]) -> Option<[Spot; SPOTS]> {
    let fans = Vec::from_iter(pieces.iter().flat_map(|piece| {
        let whole = facing(object.rest_corners(piece.face / 2), 0, false).length().max(1e-30);
        piece.fan().map(move |(corners, share)| (piece.face, corners, share * whole))
    }));
    let (whole, mut next, mut passed) = (fans.iter().map(|fan| fan.2).sum::<f32>(), 0, 0.0);
    let spot = |index: usize| {
        let goal = (index as f32 + 0.5) / SPOTS as f32 * whole;
        while passed + fans[next].2 < goal && next + 1 < fans.len() {
            (passed, next) = (passed + fans[next].2, next + 1);
        }
        let (face, corners, area) = fans[next];
        let out = ((goal - passed) / area.max(1e-37)).clamp(0.02, 0.98).sqrt();
        let along = ((index * 3 % SPOTS) as f32 + 0.5) / SPOTS as f32;
        Spot { face, uv: Spot { face, uv: Vec2::new(1.0 - along, along) * out }.mix(corners) }
    };
    (!fans.is_empty()).then(|| std::array::from_fn(spot))
}

/// Where curved surfaces run through each other, no cut can follow the line. Spots that are just
/// inside another surface then give way to those that are not. Returns false if all are inside.
pub(super) fn unbury(
    world: &World,
    object: &Object,
    spots: &mut [Spot; SPOTS],
    reach: f32,
) -> bool {
    let is_buried = |spot: Spot| {
        let (point, normal) = object.lifted(spot);
        let first =
            world.hits(point, normal, reach).min_by(|a, b| a.distance.total_cmp(&b.distance));
        first.is_some_and(|hit| {
            let cover = world.objects[hit.object].cover;
            hit.spot.face % 2 == 1 && !cover.two_sided && !cover.clear
        })
    };
    if ![0, 3, 7].into_iter().any(|probe| is_buried(spots[probe])) {
        return true;
    }
    let free = Vec::from_iter(spots.iter().copied().filter(|&spot| !is_buried(spot)));
    spots.iter_mut().zip(free.iter().cycle()).for_each(|(spot, free)| *spot = *free);
    !free.is_empty()
}

/// Puts the one nearest to their middle first.
pub(super) fn centre_first(object: &Object, spots: &mut [Spot; SPOTS]) {
    let points = spots.map(|spot| spot.mix(object.rest_corners(spot.face / 2)));
    let middle = points.iter().sum::<glam::Vec3>() / SPOTS as f32;
    let away = |index: &usize| points[*index].distance_squared(middle);
    spots.swap(0, (0..SPOTS).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0));
}

//! Furniture that stands on its origin and faces +Z.

use glam::Vec3;

use crate::{
    set::{Piece, Set},
    shapes::{Space, ball, drum, joined, space},
    surface::Surface,
};

fn blocks(spaces: impl IntoIterator<Item = Space>) -> Surface {
    joined(spaces.into_iter().map(Space::solid))
}

fn raised(surface: Surface, by: f32) -> Surface {
    surface.each(|vertex| vertex.position.y += by)
}

/// Four, at some distances along X and Z.
fn legs([x, z]: [f32; 2], height: f32) -> [Space; 4] {
    let leg = space([-0.022, 0.022], [0.0, height], [-0.022, 0.022]);
    [(x, z), (-x, z), (x, -z), (-x, -z)].map(|(x, z)| leg.shifted(Vec3::new(x, 0.0, z)))
}

pub(super) fn table([width, height, depth]: [f32; 3], wood: usize) -> [Piece; 1] {
    let (x, z, under) = (width / 2.0, depth / 2.0, height - 0.04);
    let top = space([-x, x], [under, height], [-z, z]);
    [(blocks(legs([x - 0.06, z - 0.06], under).into_iter().chain([top])), wood)]
}

pub(super) fn chair(paint: usize) -> [Piece; 1] {
    let post = space([-0.022, 0.022], [0.46, 0.68], [-0.202, -0.158]);
    let rest = [
        space([-0.21, 0.21], [0.42, 0.46], [-0.21, 0.21]),
        post.shifted(Vec3::X * 0.18),
        post.shifted(Vec3::X * -0.18),
        space([-0.21, 0.21], [0.68, 0.88], [-0.205, -0.155]),
    ];
    [(blocks(legs([0.18, 0.18], 0.42).into_iter().chain(rest)), paint)]
}

/// With one seat, it is an armchair.
pub(super) fn sofa(seats: u8, cloth: usize, wood: usize) -> [Piece; 2] {
    const SEAT: f32 = 0.62;
    let x = SEAT * f32::from(seats) / 2.0;
    let frame = [
        space([-x, x], [0.14, 0.3], [-0.24, 0.38]),
        space([-x, x], [0.14, 0.82], [-0.4, -0.24]),
        space([x, x + 0.14], [0.14, 0.6], [-0.4, 0.4]),
        space([-x - 0.14, -x], [0.14, 0.6], [-0.4, 0.4]),
    ];
    let cushion = space([0.01 - x, SEAT - 0.01 - x], [0.3, 0.44], [-0.24, 0.41]);
    let cushions = (0..seats).map(|seat| cushion.shifted(Vec3::X * SEAT * f32::from(seat)));
    [
        (blocks(frame.into_iter().chain(cushions)), cloth),
        (blocks(legs([x + 0.06, 0.32], 0.14)), wood),
    ]
}

pub(super) fn rug([width, depth]: [f32; 2], cloth: usize) -> [Piece; 1] {
    [(space([-width / 2.0, width / 2.0], [0.0, 0.012], [-depth / 2.0, depth / 2.0]).solid(), cloth)]
}

/// The books take each of `covers` in turn.
pub(super) fn bookcase(shelves: u8, wood: usize, covers: [usize; 3]) -> Vec<Piece> {
    let level = |shelf: u8| 0.06 + 0.38 * f32::from(shelf);
    let top = level(shelves);
    let sides = [[-0.48, -0.45], [0.45, 0.48]].map(|x| space(x, [0.0, top], [-0.15, 0.15]));
    let board = |shelf| space([-0.45, 0.45], [level(shelf) - 0.03, level(shelf)], [-0.15, 0.15]);
    let case = blocks(sides.into_iter().chain((0..=shelves).map(board)));
    let books = |turn: u8| {
        blocks((0..shelves).map(move |shelf| {
            let slot = (turn + shelf) % 3;
            let left = -0.42 + 0.17 * f32::from(slot) + 0.32 * f32::from(shelf % 2);
            let height = 0.2 + 0.04 * f32::from((2 * slot + shelf) % 3);
            space([left, left + 0.16], [level(shelf), level(shelf) + height], [-0.1, 0.1])
        }))
    };
    [(case, wood)].into_iter().chain((0..).map(books).zip(covers)).collect()
}

/// It hangs with the middle of its back on the origin.
pub(super) fn framed([width, height]: [f32; 2], frame: usize, picture: usize) -> [Piece; 2] {
    let (x, y) = (width / 2.0, height / 2.0);
    let opening = space([-x, x], [-y, y], [0.015, 0.035]);
    let whole = space([-x - 0.05, x + 0.05], [-y - 0.05, y + 0.05], [0.0, 0.035]);
    let around = crate::shapes::DIRECTIONS.map(|toward| whole.outside(toward, &[opening]));
    let moulding = joined(around.into_iter().chain([opening.reveal(Vec3::Z)]));
    [(moulding, frame), (opening.inside(Vec3::NEG_Z, &[]), picture)]
}

pub(super) fn vase(glaze: usize) -> [Piece; 1] {
    let neck = raised(drum([0.03, 0.045], 0.13), 0.16);
    [(joined([ball(Vec3::Y * 0.09, 0.1, 8), neck]), glaze)]
}

/// A clipped tree in a pot.
pub(super) fn plant(set: &mut Set) -> [Piece; 2] {
    let pot = joined([drum([0.13, 0.18], 0.32), raised(drum([0.02, 0.015], 0.42), 0.32)]);
    [
        (pot, set.matt("Terracotta", [0.56, 0.2, 0.1])),
        (ball(Vec3::Y * 0.98, 0.28, 8), set.matt("Leaves", [0.12, 0.36, 0.09])),
    ]
}

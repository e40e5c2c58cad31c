//! Convex pieces of triangles, and the trees that say which piece a point is on.

use glam::{Vec2, Vec3};

use crate::object::Spot;

/// A piece that would have more corners loses the last.
const MOST_CORNERS: usize = 10;

/// A branch of a face's tree. The shader's `patch_at` reads the same.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fork {
    /// The face has no area, or is the back of a one-sided triangle.
    Nothing,
    Patch(u32),
    /// The second child is after the first, and holds where `line · (u, v, 1)` is positive.
    Split {
        line: Vec3,
        first: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(crate) face: u32,
    /// Its place among the forks.
    pub(crate) fork: u32,
    count: u32,
    corners: [Vec2; MOST_CORNERS],
}

impl Piece {
    /// The root of a face's tree is the fork with its number.
    pub(crate) fn whole(face: u32) -> Self {
        let mut corners = [Vec2::ZERO; MOST_CORNERS];
        (corners[1], corners[2]) = (Vec2::X, Vec2::Y);
        Self { face, fork: face, count: 3, corners }
    }

    pub(crate) fn corners(&self) -> &[Vec2] {
        &self.corners[..self.count as usize]
    }

    pub(crate) fn spots(&self) -> impl Iterator<Item = Spot> {
        self.corners().iter().map(|&uv| Spot { face: self.face, uv })
    }

    /// Its triangles, each with its share of the whole face.
    pub(crate) fn fan(&self) -> impl Iterator<Item = ([Vec2; 3], f32)> {
        let first = self.corners[0];
        self.corners().windows(2).skip(1).map(move |pair| {
            ([first, pair[0], pair[1]], (pair[0] - first).perp_dot(pair[1] - first).abs())
        })
    }

    pub(crate) fn share(&self) -> f32 {
        self.fan().map(|(_, share)| share).sum()
    }

    /// The least and the greatest of `line · (u, v, 1)`.
    pub(crate) fn range(&self, line: Vec3) -> [f32; 2] {
        let heights = self.corners().iter().map(|uv| line.dot(uv.extend(1.0)));
        heights
            .fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
    }

    /// Its parts behind and in front of a line, for the two forks from `first` on.
    pub(crate) fn halves(&self, line: Vec3, first: u32) -> [Self; 2] {
        let mut halves = [0, 1].map(|side| Self { fork: first + side, count: 0, ..*self });
        let mut add = |side: usize, corner: Vec2| {
            let half = &mut halves[side];
            half.count = (half.count + 1).min(MOST_CORNERS as u32);
            half.corners[half.count as usize - 1] = corner;
        };
        let corners = self.corners();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let [here, there] = [from, to].map(|uv| line.dot(uv.extend(1.0)));
            (0..2)
                .filter(|&side| here == 0.0 || (here > 0.0) == (side == 1))
                .for_each(|side| add(side, from));
            if here.min(there) < 0.0 && here.max(there) > 0.0 {
                (0..2).for_each(|side| add(side, from.lerp(to, here / (here - there))));
            }
        }
        halves
    }
}

/// A plane, as a function of the place on a triangle.
pub(crate) fn line_on([a, b, c]: [Vec3; 3], normal: Vec3, through: Vec3) -> Vec3 {
    Vec3::new(normal.dot(b - a), normal.dot(c - a), normal.dot(a - through))
}

pub(crate) fn patch_at(forks: &[Fork], spot: Spot) -> Option<u32> {
    let mut next = spot.face;
    loop {
        match forks[next as usize] {
            Fork::Nothing => return None,
            Fork::Patch(patch) => return Some(patch),
            Fork::Split { line, first } => {
                next = first + u32::from(line.dot(spot.uv.extend(1.0)) > 0.0)
            }
        }
    }
}

/// The pieces that a face's tree cuts it into.
pub(crate) fn pieces_of(forks: &[Fork], face: u32) -> impl Iterator<Item = Piece> {
    let mut pending = vec![Piece::whole(face)];
    std::iter::from_fn(move || {
        loop {
            let piece = pending.pop()?;
            match forks[piece.fork as usize] {
                Fork::Nothing => {}
                Fork::Patch(_) => return Some(piece),
                Fork::Split { line, first } => pending.extend(piece.halves(line, first)),
            }
        }
    })
}

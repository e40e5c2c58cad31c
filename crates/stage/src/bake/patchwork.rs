//! The pieces that patches cut the faces into, sewn together, with the light at their corners.
//!
//! A piece takes as a corner every point that lies on its edges, whichever surface it is of. So there
//! are no T-junctions to crack, and neighbours have the same edges.

use std::ops::Range;

use glam::{Vec2, Vec3};
use inbetween_radiosity::{Located, Reading, Solution, Spot, Surface};

use super::{
    BakeError,
    points::{Points, Rounded},
};

/// How far rounding may move a point, as a share of its triangle's greatest coordinate.
const ROUNDING: f32 = 6e-7;
/// A corner is read this share of the way to its piece's middle, since light may jump at the edge.
pub(super) const INSET: f32 = 0.02;
/// Differences below this share of the mean irradiance do not count.
const FAINT: f32 = 1e-5;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) point: u32,
    /// As a [`Spot`] has it.
    pub(super) uv: Vec2,
}

/// It is convex, and within one patch.
pub(super) struct Piece {
    surface: usize,
    face: u32,
    /// Its corners, counter-clockwise from its lit side. With more than three, its middle is next.
    pub(super) outline: Range<usize>,
    /// As a [`Spot`] has it.
    pub(super) middle: Vec2,
    pub(super) centre: Vec3,
    pub(super) normal: Vec3,
    pub(super) area: f32,
    slack: f32,
    /// The least share of the way to its middle that takes a point of its edge clear of rounding.
    margin: f32,
}

pub(super) struct Patchwork<'a> {
    pub(super) solution: &'a Solution,
    points: Vec<Vec3>,
    pub(super) pieces: Vec<Piece>,
    pub(super) corners: Vec<Corner>,
    /// One for each corner.
    pub(super) readings: Vec<Reading>,
    pub(super) area: f32,
    /// In lux.
    faint: f32,
}

impl Piece {
    /// The outline, and the middle if that is a corner too.
    pub(super) fn corners(&self) -> Range<usize> {
        self.outline.start..self.outline.end + usize::from(self.outline.len() > 3)
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let Range { start, end } = self.outline;
        (start..end).map(move |from| [from, if from + 1 < end { from + 1 } else { start }])
    }

    /// A fan round the middle, since corners may be in line.
    pub(super) fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let (hub, sides) = (self.corners().end - 1, self.outline.len());
        self.edges().take(if sides > 3 { sides } else { 1 }).map(move |[a, b]| [a, b, hub])
    }

    pub(super) fn spot(&self, uv: Vec2) -> Spot {
        Spot { face: self.face, uv }
    }

    /// A place on it, moved at least `share` of the way to its middle.
    pub(super) fn inset(&self, uv: Vec2, share: f32) -> Located {
        let spot = self.spot(uv.lerp(self.middle, share.max(self.margin)));
        Located { surface: self.surface, spot }
    }
}

impl<'a> Patchwork<'a> {
    pub(super) fn new(solution: &'a Solution) -> Result<Self, BakeError> {
        let (mut pieces, uvs, places) = cut(solution);
        let ((points, ids), mut corners) = (Points::weld(&places), Vec::new());
        let mut middles = Vec::new();
        pieces.retain_mut(|piece| {
            let own = piece.outline.clone().map(|at| Corner { point: ids[at], uv: uvs[at] });
            let outline = sew(own.collect(), &points, piece.slack);
            if outline.len() < 3 {
                return false;
            }
            piece.outline = corners.len()..corners.len() + outline.len();
            corners.extend(outline);
            if piece.corners().end > corners.len() {
                let point = (points.positions.len() + middles.len()) as u32;
                corners.push(Corner { point, uv: piece.middle });
                middles.push(piece.centre);
            }
            true
        });
        let area = pieces.iter().map(|piece| f64::from(piece.area)).sum::<f64>() as f32;
        if !area.is_normal() {
            return Err(BakeError::NoSurfaces);
        }

        let places = Vec::from_iter(pieces.iter().flat_map(|piece| {
            corners[piece.corners()].iter().map(|corner| piece.inset(corner.uv, INSET))
        }));
        let mut areas = Vec::from_iter(pieces.iter().map(|piece| piece.area));
        let median = *areas.select_nth_unstable_by(pieces.len() / 2, f32::total_cmp).1;
        let readings = solution.read(&places, median)?;
        let lux = |piece: &Piece| readings[piece.outline.start].irradiance.max_element();
        let faint = FAINT * pieces.iter().map(|it| lux(it) * (it.area / area)).sum::<f32>();
        let points = [points.positions, middles].concat();
        Ok(Self { solution, points, pieces, corners, readings, area, faint })
    }

    pub(super) fn position(&self, corner: usize) -> Vec3 {
        self.points[self.corners[corner].point as usize]
    }

    pub(super) fn surface(&self, piece: &Piece) -> Surface<'a> {
        self.solution.surface(piece.surface)
    }

    /// The pieces of each part, with all its copies.
    pub(super) fn parts(&self) -> impl Iterator<Item = Range<usize>> {
        let same = |a: &Piece, b: &Piece| self.surface(a).part() == self.surface(b).part();
        self.pieces.chunk_by(same).scan(0, |end, pieces| {
            *end += pieces.len();
            Some(*end - pieces.len()..*end)
        })
    }

    /// Whether two irradiances differ by no more than a share of the greater.
    pub(super) fn agree(&self, [a, b]: [Vec3; 2], share: f32) -> bool {
        (a - b).abs().max_element() <= share * a.max(b).max_element() + self.faint
    }
}

/// Every piece, whose outlines index the two lists: of places on faces, and in the world.
fn cut(solution: &Solution) -> (Vec<Piece>, Vec<Vec2>, Vec<Rounded>) {
    const WHOLE: [Vec2; 3] = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let (mut pieces, mut uvs, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (index, surface) in solution.surfaces().enumerate() {
        for face in surface.faces() {
            let point = |uv: Vec2| surface.point(Spot { face, uv });
            let ([a, b, c], facing) = (WHOLE.map(point), surface.facing(face));
            let slack = ROUNDING * a.abs().max(b.abs()).max(c.abs()).max_element();
            let is_reversed = (b - a).cross(c - a).dot(facing) < 0.0;
            for mut outline in surface.pieces(face).filter(|outline| outline.len() >= 3) {
                if is_reversed {
                    outline.reverse();
                }
                let middle = outline.iter().sum::<Vec2>() / outline.len() as f32;
                let (mut area, mut clearance) = (0.0, f32::MAX);
                for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                    let wedge = (from - middle).perp_dot(to - middle).abs() * facing.length();
                    let length = point(from).distance(point(to));
                    area += wedge;
                    if length > slack {
                        clearance = clearance.min(2.0 * wedge / length);
                    }
                }
                pieces.push(Piece {
                    surface: index,
                    face,
                    outline: uvs.len()..uvs.len() + outline.len(),
                    middle,
                    centre: point(middle),
                    normal: facing.normalize(),
                    area,
                    slack,
                    margin: (8.0 * slack / clearance).min(1.0),
                });
                places.extend(outline.iter().map(|&uv| Rounded { at: point(uv), slack }));
                uvs.extend(outline);
            }
        }
    }
    (pieces, uvs, places)
}

/// An outline with the points that lie on its edges. It is empty if welding has left no area.
fn sew(mut own: Vec<Corner>, points: &Points, slack: f32) -> Vec<Corner> {
    for index in (1..own.len()).rev() {
        if own[..index].iter().any(|earlier| earlier.point == own[index].point) {
            own.remove(index);
        }
    }
    let (mut outline, mut found) = (Vec::new(), Vec::new());
    for (from, to) in own.iter().zip(own.iter().cycle().skip(1)).filter(|_| own.len() >= 3) {
        let ends = [from, to].map(|corner| points.positions[corner.point as usize]);
        points.along(ends, slack, |point, share| {
            if own.iter().all(|corner| corner.point != point) {
                found.push((share, point));
            }
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        outline.push(*from);
        outline.extend(
            found.drain(..).map(|(share, point)| Corner { point, uv: from.uv.lerp(to.uv, share) }),
        );
    }
    outline
}

//! Dividing one object into patches.
//!
//! Its faces are sorted by the way that they face, and each sort is halved along its longest side
//! until the cells are small enough. So a large triangle is many patches, and many small ones are
//! one. Last, each cell is cut where other geometry touches it.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use glam::Vec3;
use inbetween_core::{Aabb, Slot};

use super::{
    contact::{self, Contact},
    piece::{Fork, Piece, line_on},
    scheme::Scheme,
    shape::Shape,
    spots::{self, SPOTS},
};
use crate::{
    Snapshot,
    maps::Maps,
    object::{Object, Spot, facing},
    world::World,
};

/// Of pieces.
const DENSE: usize = 2000;
/// A cell is cut at most this many times over.
const DEEPEST_CUT: u32 = 6;
/// Rounding could otherwise let a sliver be halved for ever.
const DEEPEST: u32 = 96;

/// A cell of an object, by the turns that lead to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    /// The cell of the set size that it is in.
    base: u64,
    /// A one, and then a bit for each halving of that.
    path: u32,
    /// It is half of a strip.
    slit: bool,
}

impl Cell {
    pub(crate) fn level(self) -> u32 {
        self.path.max(1).ilog2()
    }

    /// The cells to halve, for this one's place to be covered at a level.
    pub(crate) fn splits_to(self, level: u32) -> impl Iterator<Item = Self> {
        let own = self.level();
        let above = (0..level.min(own)).map(move |step| self.path >> (own - step));
        let below = (0..level.saturating_sub(own))
            .flat_map(move |step| (self.path << step)..((self.path + 1) << step));
        above.chain(below).map(move |path| Self { path, ..self })
    }

    fn child(self, side: usize) -> Self {
        match self.path {
            0 => Self {
                base: (self.base.rotate_left(23) ^ (side as u64 + 1))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15),
                ..self
            },
            path => Self { path: path << 1 | side as u32, ..self },
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub(crate) cell: Cell,
    /// The same for the same piece of an object, with the same rays.
    pub(crate) id: u64,
    /// Neighbours have near ones, so that their rays interleave.
    pub(crate) serial: u32,
    /// All its spots are inside something, though a sliver of it may show.
    pub(crate) buried: bool,
    pub(crate) curved: bool,
    /// The first is the nearest to the centre.
    pub(crate) spots: [Spot; SPOTS],
    /// Just off the first, with the normal there.
    pub(crate) foot: (Vec3, Vec3),
    /// The mean of the spots, which is where what they measure holds.
    pub(crate) centre: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) radius: f32,
    pub(crate) area: f32,
    /// The mean of its colour texture and vertex colours.
    pub(crate) tint: Vec3,
}

#[derive(Debug)]
pub(crate) struct Division {
    pub(crate) scheme: Scheme,
    /// The cells that are halved further.
    pub(crate) refined: BTreeSet<Cell>,
    pub(crate) forks: Vec<Fork>,
    pub(crate) patches: Vec<Patch>,
}

struct Divider<'a> {
    snapshot: &'a Snapshot,
    maps: &'a Maps,
    world: &'a World,
    index: usize,
    object: &'a Object,
    made: Division,
}

impl Division {
    pub(crate) fn new(
        snapshot: &Snapshot,
        maps: &Maps,
        world: &World,
        index: usize,
        scheme: Scheme,
        refined: BTreeSet<Cell>,
    ) -> Self {
        let object = &*world.objects[index];
        let forks = vec![Fork::Nothing; 2 * object.triangle_count() as usize];
        let pieces = object.faces().map(Piece::whole).collect();
        let mut divider = Divider {
            snapshot,
            maps,
            world,
            index,
            object,
            made: Self { scheme, refined, forks, patches: Vec::new() },
        };
        divider.divide(pieces, Cell::default(), 1, 0);
        divider.made
    }
}

impl Divider<'_> {
    fn divide(&mut self, mut pieces: Vec<Piece>, mut cell: Cell, serial: u32, depth: u32) {
        if pieces.is_empty() {
            return;
        }
        let (object, scheme) = (self.object, self.made.scheme);
        let in_world =
            || Aabb::around(pieces.iter().flat_map(Piece::spots).map(|spot| object.point(spot)));
        // The hair is for a side that is the set size but for rounding.
        let (size, roughness) = (1.001 * scheme.size_in(in_world), scheme.roughness);
        let rest = |triangle: u32| object.rest_corners(triangle);
        let shape = Shape::new(&pieces, false, rest);
        let spread = shape.normals.max - shape.normals.min;
        // Bumps would scatter each sort all over a dense mesh, so it is sorted finely only cell by cell.
        let is_dense = shape.size() > size && (roughness > 1.0 || pieces.len() > DENSE);
        let widest =
            if is_dense { 1.1 } else { widest_spread(shape.area / (size * roughness).powi(2)) };
        let halves = if depth == DEEPEST {
            None
        } else if cell.path == 0 && spread.max_element() > widest {
            let (axis, middle) = (spread.max_position(), shape.normals.centre());
            let beyond = |piece: &mut Piece| {
                facing(rest(piece.face / 2), piece.face, false).normalize_or_zero()[axis]
                    > middle[axis]
            };
            let second = pieces.extract_if(.., beyond).collect();
            Some([std::mem::take(&mut pieces), second])
        } else if let Some((across, gap)) = (cell.path == 0
            && (pieces.len() <= 64 || shape.size() <= size))
            .then(|| (0..3).rev().find_map(|axis| self.gap(&pieces, &shape, axis)))
            .flatten()
        {
            Some(self.split(std::mem::take(&mut pieces), rest, across, gap, shape.slack()))
        } else if let Some(axis) =
            (cell.path == 0 && !cell.slit && roughness == 1.0 && shape.size() <= size)
                .then(|| narrow_axis(&shape, size))
                .flatten()
        {
            cell.slit = true;
            Some(self.split(
                std::mem::take(&mut pieces),
                rest,
                shape.axes[axis],
                shape.middle(),
                shape.slack(),
            ))
        } else {
            cell.path = cell.path.max(u32::from(shape.size() <= size));
            (cell.path == 0 || self.made.refined.contains(&cell)).then(|| {
                // Near ties go to the first axis, so that like cells are halved alike.
                let axis = (shape.extent() * Vec3::new(1.01, 1.0, 0.99)).max_position();
                self.split(
                    std::mem::take(&mut pieces),
                    rest,
                    shape.axes[axis],
                    shape.middle(),
                    shape.slack(),
                )
            })
        };
        match halves {
            Some(halves) => {
                for (side, half) in halves.into_iter().enumerate() {
                    self.divide(
                        half,
                        cell.child(side),
                        serial.rotate_left(1) ^ side as u32,
                        depth + 1,
                    );
                }
            }
            None => {
                let shape =
                    Shape::new(&pieces, object.mirrored, |triangle| object.corners(triangle));
                let contacts = contact::find(self.world, self.index, &shape);
                self.cut(pieces, contacts, &shape, cell, serial, 0);
            }
        }
    }

    /// A plane across one of their axes that parts pieces which do not belong together, such as a floor
    /// and a shelf, or like facets on two sides of a column.
    fn gap(&self, pieces: &[Piece], shape: &Shape, axis: usize) -> Option<(Vec3, Vec3)> {
        let (extent, up, middle) = (shape.extent(), shape.axes[axis], shape.middle());
        let layered = axis == 2 && shape.area > 1.1 * extent.x * extent.y;
        let least = if layered {
            4.0 * shape.slack()
        } else {
            0.1 * self.made.scheme.size * self.made.scheme.roughness.min(5.0)
        };
        if extent[axis] <= least {
            return None;
        }
        let mut ranges = Vec::from_iter(pieces.iter().map(|piece| {
            piece.range(line_on(self.object.rest_corners(piece.face / 2), up, middle))
        }));
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let (mut top, mut widest, mut found) = (ranges[0][1], least, None);
        for [low, high] in ranges {
            if low - top > widest {
                (widest, found) = (low - top, Some((up, middle + up * low.midpoint(top))));
            }
            top = top.max(high);
        }
        found
    }

    /// The pieces behind and in front of a plane. One that is over it by less than `slack` stays whole.
    fn split(
        &mut self,
        pieces: Vec<Piece>,
        corners: impl Fn(u32) -> [Vec3; 3],
        normal: Vec3,
        through: Vec3,
        slack: f32,
    ) -> [Vec<Piece>; 2] {
        let mut halves = [Vec::new(), Vec::new()];
        for piece in pieces {
            let line = line_on(corners(piece.face / 2), normal, through);
            let [low, high] = piece.range(line);
            if low > -slack || high < slack {
                halves[usize::from(low + high > 0.0)].push(piece);
                continue;
            }
            let first = self.made.forks.len() as u32;
            self.made.forks[piece.fork as usize] = Fork::Split { line, first };
            self.made.forks.extend([Fork::Nothing; 2]);
            halves
                .iter_mut()
                .zip(piece.halves(line, first))
                .for_each(|(half, piece)| half.push(piece));
        }
        halves
    }

    fn cut(
        &mut self,
        mut pieces: Vec<Piece>,
        mut contacts: Vec<Contact>,
        shape: &Shape,
        cell: Cell,
        serial: u32,
        depth: u32,
    ) {
        let (object, slack) = (self.object, 2.0 * shape.slack());
        // Too little contact to divide the cell cannot carry light past it either.
        while depth < DEEPEST_CUT
            && contacts.iter().map(Contact::length).sum::<f32>()
                > if depth == 0 { 0.03 } else { 0.004 } * shape.size()
        {
            let longest = contacts.iter().max_by(|a, b| a.length().total_cmp(&b.length()));
            let Some(&Contact { normal, ends: [through, _] }) = longest else { break };
            let beside = [-normal, normal].map(|side| {
                Vec::from_iter(contacts.iter().filter_map(|it| it.clipped(side, through, slack)))
            });
            let [behind, ahead] =
                self.split(pieces, |triangle| object.corners(triangle), normal, through, slack);
            let [first, second] = beside;
            if behind.is_empty() || ahead.is_empty() {
                let before = contacts.len();
                (pieces, contacts) =
                    if behind.is_empty() { (ahead, second) } else { (behind, first) };
                contacts.truncate(before - 1);
            } else {
                self.cut(behind, first, shape, cell, serial, depth + 1);
                return self.cut(
                    ahead,
                    second,
                    shape,
                    cell,
                    serial.wrapping_add(5 << depth),
                    depth + 1,
                );
            }
        }
        let is_exact = contacts.is_empty() && shape.extent().z < 4.0 * slack;
        self.finish(&pieces, cell, serial, (!is_exact).then(|| shape.size()));
    }

    /// If the cuts may have missed something, `doubt` is how far to look for it.
    fn finish(&mut self, pieces: &[Piece], cell: Cell, serial: u32, doubt: Option<f32>) {
        let object = self.object;
        let Some(mut spots) = spots::spread(object, pieces) else { return };
        let buried =
            doubt.is_some_and(|reach| !spots::unbury(self.world, object, &mut spots, reach));
        spots::centre_first(object, &mut spots);
        let centre = spots.iter().map(|&spot| object.point(spot)).sum::<Vec3>() / SPOTS as f32;
        let (mut normal, mut area, mut radius) = (Vec3::ZERO, 0.0, 0f32);
        for piece in pieces {
            let vector = object.facing(piece.face) * piece.share();
            (normal, area) = (normal + vector, area + vector.length());
            radius = piece
                .spots()
                .fold(radius, |most, spot| most.max(object.point(spot).distance(centre)));
            self.made.forks[piece.fork as usize] = Fork::Patch(self.made.patches.len() as u32);
        }
        let tint = |&spot: &Spot| {
            spot.mix(object.colors(spot.face / 2)).truncate()
                * self.maps.mean(self.snapshot, object, Slot::BaseColor, spot, area / SPOTS as f32)
        };
        let mut id = DefaultHasher::new();
        (serial, spots.map(|spot| [spot.face, spot.uv.x.to_bits(), spot.uv.y.to_bits()]))
            .hash(&mut id);
        self.made.patches.push(Patch {
            cell,
            id: id.finish(),
            serial,
            buried,
            curved: normal.length() < 0.999_99 * area,
            spots,
            foot: object.lifted(spots[0]),
            centre,
            normal: normal.normalize_or(Vec3::Y),
            radius: radius.max(1e-12),
            area,
            tint: spots.iter().map(tint).sum::<Vec3>() / SPOTS as f32,
        });
    }
}

/// The way across a strip. Light changes fast from its one edge to its other, in a flute or on a
/// ledge, so it is slit in two.
fn narrow_axis(shape: &Shape, size: f32) -> Option<usize> {
    let extent = shape.extent().truncate();
    let is_strip =
        extent.max_element() > 3.0 * extent.min_element() && extent.min_element() > size / 12.0;
    is_strip.then(|| extent.min_position())
}

/// How far apart, along any axis, the normals of one cell may be. Detail that is a small `share` of
/// a cell's area is sorted more roughly.
fn widest_spread(share: f32) -> f32 {
    if share > 0.01 {
        0.3
    } else if share > 0.001 {
        0.6
    } else {
        1.1
    }
}

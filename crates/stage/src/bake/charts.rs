//! Charts: pieces that are joined, nearly flat and smoothly lit, laid out by projection.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3};

use super::patchwork::{Patchwork, Piece};

/// The least cosine between a chart and any of its pieces.
const FLAT: f32 = 0.8;
/// Light that differs by more than this share is kept apart.
const JUMP: f32 = 0.2;
/// Bilinear filtering mixes places up to 2√2 texels apart, and rims are sampled once a texel.
const MIXED: f32 = 3.5;
/// An edge is compared with at most this many others that have its ends.
const MOST_COMPARED: usize = 16;
/// A chart of over `ROOMY` texels a side is halved if it fills less than this of its rectangle.
const SPARSE: f32 = 0.4;
const ROOMY: f32 = 16.0;
const NONE: u32 = u32::MAX;

pub(super) struct Chart {
    pub(super) pieces: Vec<u32>,
    origin: Vec3,
    /// Along, across and out.
    axes: [Vec3; 3],
    least: Vec2,
    /// In metres. It is no higher than it is wide.
    pub(super) extent: Vec2,
}

/// A place on the rim of a chart.
struct Rim<'a> {
    piece: &'a Piece,
    position: Vec3,
    /// In texels, as its height is.
    at: Vec2,
    height: f32,
    outward: Vec2,
    lux: Vec3,
}

/// A point of a plane, and its normal.
type Plane = [Vec3; 2];

pub(super) struct Charter<'a> {
    patchwork: &'a Patchwork<'a>,
    /// For the edge that starts at each corner, the piece beyond it, if the light carries on there.
    across: Vec<u32>,
    /// The set that each piece was last put in.
    sets: Vec<usize>,
    set_count: usize,
}

impl Chart {
    /// The first piece gives the plane. The rectangle lies along an axis, or the longest open edge.
    fn new(patchwork: &Patchwork, across: &[u32], pieces: Vec<u32>) -> Self {
        let own = || pieces.iter().map(|&piece| &patchwork.pieces[piece as usize]);
        let Piece { centre: origin, normal, .. } = patchwork.pieces[pieces[0] as usize];
        let open = own().flat_map(Piece::edges).filter(|&[from, _]| across[from] == NONE);
        let edges = open.map(|[a, b]| patchwork.position(b) - patchwork.position(a));
        let longest = edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let measure = |along: Vec3| {
            let across = normal.cross(along);
            let offsets =
                own().flat_map(|it| it.outline.clone()).map(|it| patchwork.position(it) - origin);
            let flat = offsets.map(|offset| Vec2::new(offset.dot(along), offset.dot(across)));
            let [low, high] =
                flat.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
            ([along, across, normal], low, high - low)
        };
        let upright = measure(Vec3::AXES[normal.abs().min_position()].cross(normal).normalize());
        let turned = longest.and_then(|edge| edge.cross(normal).try_normalize()).map(measure);
        let best = turned
            .filter(|it| it.2.element_product() < upright.2.element_product())
            .unwrap_or(upright);
        let (axes, least, extent) = if best.2.y > best.2.x { measure(best.0[1]) } else { best };
        Self { pieces, origin, axes, least, extent }
    }

    /// From zero to its extent. Outlines stay counter-clockwise.
    pub(super) fn project(&self, position: Vec3) -> Vec2 {
        let offset = position - self.origin;
        Vec2::new(offset.dot(self.axes[0]), offset.dot(self.axes[1])) - self.least
    }
}

impl<'a> Charter<'a> {
    pub(super) fn new(patchwork: &'a Patchwork) -> Self {
        let mut across = vec![NONE; patchwork.corners.len()];
        let point = |corner: u32| patchwork.corners[corner as usize].point;
        let lux = |corner: u32| patchwork.readings[corner as usize].irradiance;
        let normal = |piece: u32| patchwork.pieces[piece as usize].normal;
        for part in patchwork.parts() {
            let mut edges = Vec::new();
            for piece in part {
                for ends in patchwork.pieces[piece].edges().map(|ends| ends.map(|end| end as u32)) {
                    let [a, b] = ends.map(point);
                    edges.push((
                        u64::from(a.min(b)) << 32 | u64::from(a.max(b)),
                        ends,
                        piece as u32,
                    ));
                }
            }
            edges.sort_unstable();
            for same in edges.chunk_by(|a, b| a.0 == b.0) {
                for &(_, [a, b], piece) in same {
                    let beyond = same.iter().take(MOST_COMPARED).find(|&&(_, [c, d], other)| {
                        point(a) == point(d)
                            && normal(piece).dot(normal(other)) > 0.0
                            && patchwork.agree([lux(a), lux(d)], JUMP)
                            && patchwork.agree([lux(b), lux(c)], JUMP)
                    });
                    across[a as usize] = beyond.map_or(NONE, |edge| edge.2);
                }
            }
        }
        Self { patchwork, across, sets: vec![0; patchwork.pieces.len()], set_count: 0 }
    }

    /// Charts in which texels up to `texel` metres wide mix nothing that should be apart. Those longer
    /// than `longest` are halved, where they have the pieces.
    pub(super) fn charts(&mut self, texel: f32, longest: f32) -> Vec<Chart> {
        let pieces = &self.patchwork.pieces;
        let (mut pending, mut done) = (self.grow((0..pieces.len() as u32).collect()), Vec::new());
        while let Some(chart) = pending.pop() {
            let plane = (chart.pieces.len() > 1)
                .then(|| self.clash(&chart, texel).or_else(|| self.waste(&chart, texel, longest)));
            let halves = plane.flatten().map(|plane| {
                let own = chart.pieces.iter();
                own.partition::<Vec<u32>, _>(|&&piece| is_before(plane, &pieces[piece as usize]))
            });
            match halves {
                Some((front, back)) if !front.is_empty() && !back.is_empty() => {
                    pending.extend([front, back].into_iter().flat_map(|half| self.grow(half)));
                }
                _ => done.push(chart),
            }
        }
        done
    }

    /// Floods some pieces with charts, each from the largest piece that is left.
    fn grow(&mut self, mut seeds: Vec<u32>) -> Vec<Chart> {
        let pieces = &self.patchwork.pieces;
        self.set_count += 1;
        let (free, mut charts) = (self.set_count, Vec::new());
        seeds.iter().for_each(|&piece| self.sets[piece as usize] = free);
        seeds.sort_by(|&a, &b| pieces[b as usize].area.total_cmp(&pieces[a as usize].area));
        for seed in seeds {
            if self.sets[seed as usize] != free {
                continue;
            }
            self.set_count += 1;
            self.sets[seed as usize] = self.set_count;
            let (normal, mut members, mut next) = (pieces[seed as usize].normal, vec![seed], 0);
            while let Some(&member) = members.get(next) {
                next += 1;
                for &other in &self.across[pieces[member as usize].outline.clone()] {
                    if self.sets.get(other as usize) == Some(&free)
                        && pieces[other as usize].normal.dot(normal) > FLAT
                    {
                        self.sets[other as usize] = self.set_count;
                        members.push(other);
                    }
                }
            }
            charts.push(Chart::new(self.patchwork, &self.across, members));
        }
        charts
    }

    /// Where to halve a chart that would pack badly.
    fn waste(&self, chart: &Chart, texel: f32, longest: f32) -> Option<Plane> {
        let area: f32 =
            chart.pieces.iter().map(|&it| self.patchwork.pieces[it as usize].area).sum();
        let is_sparse =
            chart.extent.y > ROOMY * texel && area < SPARSE * chart.extent.element_product();
        let middle = chart.origin + chart.axes[0] * (chart.least.x + chart.extent.x / 2.0);
        (is_sparse || chart.extent.x > longest).then_some([middle, chart.axes[0]])
    }

    /// Where to cut a chart that lies over itself, or that reaches round to both sides of a thin wall.
    fn clash(&self, chart: &Chart, texel: f32) -> Option<Plane> {
        let mut cells = HashMap::<IVec2, Vec<Rim>>::new();
        for rim in self.rim(chart, texel) {
            let (cell, mut is_new) = ((rim.at / MIXED).floor().as_ivec2(), true);
            let around = (0..9)
                .filter_map(|at| cells.get(&cell.wrapping_add(IVec2::new(at % 3 - 1, at / 3 - 1))));
            for other in around.flatten().filter(|other| other.at.distance(rim.at) < MIXED) {
                let (way, turn) = (other.at - rim.at, other.outward.dot(rim.outward));
                let overlaps = (other.height - rim.height).abs() > 1.0 + way.length();
                let leaks = turn < -0.3
                    && way.dot(rim.outward) > -0.01
                    && !self.patchwork.agree([rim.lux, other.lux], JUMP);
                if overlaps || leaks {
                    let [a, b] = [rim.piece.centre, other.piece.centre];
                    let outward = chart.axes[0] * rim.outward.x + chart.axes[1] * rim.outward.y;
                    let parts = |&plane: &Plane| {
                        is_before(plane, rim.piece) != is_before(plane, other.piece)
                    };
                    let planes = [[rim.position, outward], [a.midpoint(b), b - a]];
                    if let Some(plane) = planes.into_iter().find(parts) {
                        return Some(plane);
                    }
                }
                is_new &= turn < 0.9 || way.length() > 0.5;
            }
            if is_new {
                cells.entry(cell).or_default().push(rim);
            }
        }
        None
    }

    /// At least one place for each texel of the edges that the chart does not carry on across.
    fn rim(&self, chart: &Chart, texel: f32) -> impl Iterator<Item = Rim<'a>> {
        let (patchwork, own) = (self.patchwork, self.sets[chart.pieces[0] as usize]);
        let pieces = chart.pieces.iter().map(move |&piece| &patchwork.pieces[piece as usize]);
        let edges = pieces.flat_map(|piece| piece.edges().map(move |ends| (piece, ends)));
        let open = edges
            .filter(move |(_, [from, _])| self.sets.get(self.across[*from] as usize) != Some(&own));
        open.flat_map(move |(piece, ends)| {
            let [from, to] = ends.map(|end| patchwork.position(end));
            let [first, last] = ends.map(|end| patchwork.readings[end].irradiance);
            let way = (chart.project(to) - chart.project(from)) / texel;
            let count = way.length().ceil().min(u16::MAX.into());
            (0..count as u32).map(move |step| {
                let share = (step as f32 + 0.5) / count;
                let position = from.lerp(to, share);
                Rim {
                    piece,
                    position,
                    at: chart.project(position) / texel,
                    height: (position - chart.origin).dot(chart.axes[2]) / texel,
                    outward: -way.perp().normalize_or_zero(),
                    lux: first.lerp(last, share),
                }
            })
        })
    }
}

fn is_before([point, normal]: Plane, piece: &Piece) -> bool {
    (piece.centre - point).dot(normal) > 0.0
}

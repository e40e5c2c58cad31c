//! Charts on shelves in a square, all at one density.

use glam::{UVec2, Vec2};

use super::{
    charts::{Chart, Charter},
    patchwork::Patchwork,
};

/// Texels round a chart, besides those that bilinear filtering reads.
const GUTTER: u32 = 1;
/// A map is of no use if all the surfaces together cover fewer texels than this.
const FEWEST_TEXELS: f32 = 256.0;
/// Each density that is tried is this share of the last.
const STEP: f32 = 0.98;
/// Charts are first cut for texels this many times as wide as those of a perfect packing.
const CAUTION: f32 = 1.5;

/// A chart with a rectangle of texels to itself.
pub(super) struct Tile {
    pub(super) chart: Chart,
    pub(super) corner: UVec2,
    pub(super) size: UVec2,
}

pub(super) struct Layout {
    /// Texels to the metre.
    pub(super) density: f32,
    pub(super) tiles: Vec<Tile>,
    /// Charts that are smaller than a texel, and so have one colour.
    pub(super) dots: Vec<Chart>,
    /// The rows from this one on are for them. There may be fewer texels than dots.
    pub(super) first_dot_row: u32,
}

impl Tile {
    /// Where a point of its chart is, with the centre of its first texel at zero.
    pub(super) fn place(&self, position: glam::Vec3, density: f32) -> Vec2 {
        self.chart.project(position) * density + GUTTER as f32
    }
}

impl Layout {
    /// `None` if the side is too small.
    pub(super) fn new(patchwork: &Patchwork, side: u32) -> Option<Self> {
        let [least, perfect] =
            [FEWEST_TEXELS.sqrt(), side as f32].map(|it| it / patchwork.area.sqrt());
        let (mut charter, mut assumed) = (Charter::new(patchwork), perfect / CAUTION);
        loop {
            let mut charts = charter.charts(1.0 / assumed, side as f32 / perfect);
            charts.sort_by(|a, b| b.extent.y.total_cmp(&a.extent.y));
            let densities = std::iter::successors(Some(perfect), |density| Some(density * STEP));
            let (density, (corners, first_dot_row)) = densities
                .take_while(|&density| density >= least)
                .find_map(|density| Some((density, shelve(&charts, density, side)?)))?;
            if density < assumed {
                assumed = density / CAUTION;
                continue;
            }
            let (dots, charts): (Vec<_>, _) =
                charts.into_iter().partition(|it| is_dot(it, density));
            let tile = |(chart, corner)| Tile { size: size(&chart, density), chart, corner };
            let tiles = charts.into_iter().zip(corners).map(tile).collect();
            return Some(Self { density, tiles, dots, first_dot_row });
        }
    }
}

fn is_dot(chart: &Chart, density: f32) -> bool {
    chart.extent.x * density < 1.0
}

fn size(chart: &Chart, density: f32) -> UVec2 {
    (chart.extent * density).ceil().as_uvec2().saturating_add(UVec2::splat(1 + 2 * GUTTER))
}

/// The corner of each chart that is no dot, and the first row of the dots. The highest come first.
fn shelve(charts: &[Chart], density: f32, side: u32) -> Option<(Vec<UVec2>, u32)> {
    /// A chart goes into the first of this many latest shelves that has room.
    const OPEN: usize = 32;
    let dots = charts.iter().filter(|chart| is_dot(chart, density)).count() as u32;
    let rows = side - dots.div_ceil(side).min(side / 4);
    let (mut shelves, mut corners, mut top) = (Vec::<UVec2>::new(), Vec::new(), 0);
    for size in charts.iter().filter(|it| !is_dot(it, density)).map(|it| size(it, density)) {
        let room = side.checked_sub(size.x)?;
        let open = shelves.len().saturating_sub(OPEN)..shelves.len();
        let shelf =
            open.into_iter().find(|&shelf| shelves[shelf].x <= room).unwrap_or(shelves.len());
        if shelf == shelves.len() {
            shelves.push(UVec2::new(0, top));
            top = top.checked_add(size.y).filter(|&top| top <= rows)?;
        }
        corners.push(shelves[shelf]);
        shelves[shelf].x += size.x;
    }
    Some((corners, rows))
}

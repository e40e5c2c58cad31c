//! Baking to one picture, which holds each surface's colour times its light.

use std::collections::{BTreeMap, HashMap};

use glam::{Mat2, UVec2, Vec2, Vec3, Vec4};
use inbetween_core::Shading;
use inbetween_formats::Picture;
use inbetween_gpu::GpuError;
use inbetween_radiosity::{Located, Reading};
use inbetween_scene::encoded;

use super::{
    BakeError,
    charts::Chart,
    file::{Draft, Finish, Shape},
    packing::{Layout, Tile},
    patchwork::{INSET, Patchwork, Piece},
    white,
};

/// Texels this far outside a chart take the light at the nearest point of it. Bilinear filtering
/// reads those within √2, and multisampling may go a little further.
const DILATION: f32 = 2.5;
/// A texel is read at most this much of its width nearer to its piece's middle.
const MOST_INSET: f32 = 0.1;
/// How many texels are read at a time.
const AT_ONCE: usize = 1 << 19;
/// Dots that must share texels lose at most this many bits of their colours.
const MOST_BITS_LOST: u32 = 4;

/// A piece in its tile, in texels.
struct Flat<'a> {
    piece: &'a Piece,
    outline: Vec<Vec2>,
    middle: Vec2,
    /// From a step in the tile to one on the face.
    to_face: Mat2,
}

struct Map<'a> {
    patchwork: &'a Patchwork<'a>,
    white: f32,
    density: f32,
    picture: Picture,
    /// The texels that are yet to be read.
    waiting: Vec<(usize, Located)>,
}

/// Returns the white.
pub(super) fn bake(
    patchwork: &Patchwork,
    side: u32,
    white: Option<f32>,
    draft: &mut Draft,
) -> Result<f32, BakeError> {
    let layout = Layout::new(patchwork, side).ok_or(BakeError::TooSmall(side))?;
    let white = white.unwrap_or_else(|| {
        white::automatic(patchwork, |corner| patchwork.readings[corner].radiance())
    });
    let pixels = vec![[0, 0, 0, u8::MAX]; side as usize * side as usize];
    let picture = Picture { width: side, height: side, pixels };
    let mut map = Map { patchwork, white, density: layout.density, picture, waiting: Vec::new() };
    let dots =
        map.paint_dots(&layout.dots, layout.first_dot_row).ok_or(BakeError::TooSmall(side))?;
    layout.tiles.iter().try_for_each(|tile| map.paint_tile(tile))?;
    map.read_waiting()?;

    // Each piece's tile, or after those, its dot.
    let mut homes = vec![0; patchwork.pieces.len()];
    for (home, chart) in layout.tiles.iter().map(|tile| &tile.chart).chain(&layout.dots).enumerate()
    {
        chart.pieces.iter().for_each(|&piece| homes[piece as usize] = home);
    }
    let uv = |home: usize, position: Vec3| {
        let texel = match layout.tiles.get(home) {
            Some(tile) => tile.corner.as_vec2() + tile.place(position, layout.density),
            None => dots[home - layout.tiles.len()].as_vec2(),
        };
        (texel + 0.5) / side as f32
    };
    let finish =
        Finish { texture: Some(draft.add_lightmap(&map.picture)), alpha: 1.0, cutoff: 0.5 };
    for part in patchwork.parts() {
        let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let mut known = HashMap::new();
        for (piece, &home) in patchwork.pieces[part.clone()].iter().zip(&homes[part.clone()]) {
            for corner in piece.triangles().flatten() {
                indices.push(*known.entry((home, patchwork.corners[corner].point)).or_insert_with(
                    || {
                        positions.push(patchwork.position(corner));
                        uvs.push(uv(home, patchwork.position(corner)));
                        uvs.len() as u32 - 1
                    },
                ));
            }
        }
        let shape = Shape { positions, uvs: Some(uvs), colors: None, indices };
        draft.add(&patchwork.surface(&patchwork.pieces[part.start]), &shape, finish);
    }
    Ok(white)
}

impl Map<'_> {
    fn color(&self, reading: &Reading, shading: Shading) -> Vec4 {
        let is_unlit = shading == Shading::Unlit;
        let color =
            if is_unlit { reading.color } else { white::stored(reading.radiance(), self.white) };
        color.extend(reading.alpha)
    }

    /// Returns each dot's texel. Those of like colour share one. `None` if they still do not fit.
    fn paint_dots(&mut self, dots: &[Chart], first_row: u32) -> Option<Vec<UVec2>> {
        let (patchwork, side) = (self.patchwork, self.picture.width);
        let mean = |dot: &Chart| {
            let (mut sum, mut weight) = (Vec4::ZERO, 0.0);
            for piece in dot.pieces.iter().map(|&piece| &patchwork.pieces[piece as usize]) {
                let shading = patchwork.surface(piece).material().shading;
                let share = piece.area.max(1e-30) / piece.corners().len() as f32;
                for reading in &patchwork.readings[piece.corners()] {
                    (sum, weight) = (sum + self.color(reading, shading) * share, weight + share);
                }
            }
            sum / weight
        };
        let colors = Vec::from_iter(dots.iter().map(mean));
        let alike = (0..=MOST_BITS_LOST).find_map(|lost| {
            let mut alike = BTreeMap::<_, Vec<usize>>::new();
            for (dot, &color) in colors.iter().enumerate() {
                // Rounding up leaves black on its own.
                alike
                    .entry(texel(color).map(|code| code.div_ceil(1 << lost)))
                    .or_default()
                    .push(dot);
            }
            (alike.len() as u32 <= (side - first_row) * side).then_some(alike)
        })?;
        let mut places = vec![UVec2::ZERO; dots.len()];
        for (index, sharers) in (first_row * side..).zip(alike.values()) {
            let sum: Vec4 = sharers.iter().map(|&dot| colors[dot]).sum();
            self.picture.pixels[index as usize] = texel(sum / sharers.len() as f32);
            sharers.iter().for_each(|&dot| places[dot] = UVec2::new(index % side, index / side));
        }
        Some(places)
    }

    /// Each texel goes to the piece that is nearest.
    fn paint_tile(&mut self, tile: &Tile) -> Result<(), GpuError> {
        let (patchwork, density) = (self.patchwork, self.density);
        let flat =
            |&piece: &u32| Flat::new(patchwork, &patchwork.pieces[piece as usize], tile, density);
        let flats = Vec::from_iter(tile.chart.pieces.iter().map(flat));
        let mut owners = vec![(DILATION, u32::MAX); tile.size.element_product() as usize];
        // Insides come first, so that few texels are measured against more than one piece.
        for reach in [0.0, DILATION] {
            for (index, flat) in (0..).zip(&flats) {
                let low = flat.outline.iter().fold(Vec2::MAX, |low, &at| low.min(at)) - reach;
                let high = flat.outline.iter().fold(Vec2::MIN, |high, &at| high.max(at)) + reach;
                let (low, high) = (low.ceil().as_uvec2(), high.as_uvec2().min(tile.size - 1));
                for y in low.y..=high.y {
                    for x in low.x..=high.x {
                        let (owner, at) = (
                            &mut owners[(y * tile.size.x + x) as usize],
                            UVec2::new(x, y).as_vec2(),
                        );
                        if owner.0 > 0.0 && (reach > 0.0 || flat.holds(at)) {
                            let distance =
                                if reach > 0.0 { flat.nearest(at).distance(at) } else { 0.0 };
                            if distance < owner.0 {
                                *owner = (distance, index);
                            }
                        }
                    }
                }
            }
        }
        for (index, (distance, owner)) in (0..).zip(owners) {
            let Some(flat) = flats.get(owner as usize) else { continue };
            let within = UVec2::new(index % tile.size.x, index / tile.size.x);
            let at = if distance > 0.0 { flat.nearest(within.as_vec2()) } else { within.as_vec2() };
            let UVec2 { x, y } = tile.corner + within;
            self.waiting.push(((y * self.picture.width + x) as usize, flat.locate(at)));
            if self.waiting.len() == AT_ONCE {
                self.read_waiting()?;
            }
        }
        Ok(())
    }

    fn read_waiting(&mut self) -> Result<(), GpuError> {
        let (solution, waiting) = (self.patchwork.solution, std::mem::take(&mut self.waiting));
        let places = Vec::from_iter(waiting.iter().map(|&(_, place)| place));
        for ((index, place), reading) in
            waiting.into_iter().zip(solution.read(&places, self.density.powi(-2))?)
        {
            let shading = solution.surface(place.surface).material().shading;
            self.picture.pixels[index] = texel(self.color(&reading, shading));
        }
        Ok(())
    }
}

fn texel(color: Vec4) -> [u8; 4] {
    [encoded(color.x), encoded(color.y), encoded(color.z), (color.w * 255.0).round() as u8]
}

impl<'a> Flat<'a> {
    fn new(patchwork: &Patchwork, piece: &'a Piece, tile: &Tile, density: f32) -> Self {
        let place = |corner: usize| tile.place(patchwork.position(corner), density);
        let middle = tile.place(piece.centre, density);
        let wedges = piece.edges().map(|ends| {
            let [a, b] = ends.map(|end| place(end) - middle);
            let [u, v] = ends.map(|end| patchwork.corners[end].uv - piece.middle);
            (Mat2::from_cols(a, b), Mat2::from_cols(u, v))
        });
        let widest = wedges.max_by(|a, b| a.0.determinant().total_cmp(&b.0.determinant()));
        let to_face = widest
            .filter(|(in_tile, _)| in_tile.determinant() > 1e-6)
            .map_or(Mat2::ZERO, |(in_tile, on_face)| on_face * in_tile.inverse());
        Self { piece, outline: piece.outline.clone().map(place).collect(), middle, to_face }
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let next = self.outline[1..].iter().chain(&self.outline[..1]);
        self.outline.iter().zip(next).map(|(&from, &to)| (from, to - from))
    }

    /// Whether a point is in one of the wedges round the middle. Unlike the side of an edge, that does
    /// not suffer from an edge so short that rounding has turned it.
    fn holds(&self, point: Vec2) -> bool {
        let offset = point - self.middle;
        self.edges().any(|(from, way)| {
            let spoke = from - self.middle;
            spoke.perp_dot(offset) >= 0.0
                && (spoke + way).perp_dot(offset) <= 0.0
                && way.perp_dot(point - from) > 0.0
        })
    }

    /// The nearest point of its outline.
    fn nearest(&self, point: Vec2) -> Vec2 {
        let on_edges = self.edges().map(|(from, way)| {
            let share = (point - from).dot(way) / way.length_squared().max(f32::MIN_POSITIVE);
            from + way * share.clamp(0.0, 1.0)
        });
        on_edges
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(self.middle)
    }

    fn locate(&self, point: Vec2) -> Located {
        let offset = point - self.middle;
        self.piece.inset(
            self.piece.middle + self.to_face * offset,
            INSET.min(MOST_INSET / offset.length()),
        )
    }
}

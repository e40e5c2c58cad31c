//! Baking to vertex colours, which multiply one of the material's textures.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{AlphaMode, Shading, Slot, TextureUse};

use super::{
    file::{Draft, Finish, Shape},
    patchwork::{Patchwork, Piece},
    white,
};

/// Corners are welded if their light is within this share, which hides the seams between patches.
const SMOOTH: f32 = 0.12;
/// The same at a crease, which is where the cosine between two faces is below `CREASE`.
const CREASED: f32 = 0.01;
const CREASE: f32 = 0.7;
/// A corner is compared with at most this many vertices at its point.
const MOST_COMPARED: usize = 32;
/// Emission is raised to show through a base colour texture, down to texels this dark.
const DARKEST_TEXEL: f32 = 0.1;

/// The one texture that a part keeps.
#[derive(Clone, Copy)]
struct Kept {
    slot: Slot,
    /// With its index in the baked file.
    texture: Option<(TextureUse, usize)>,
}

/// A corner, or the sum of several that have been welded.
struct Vertex {
    corner: usize,
    normal: Vec3,
    uv: Vec2,
    paint: Vec4,
    light: Vec3,
    count: f32,
}

/// Returns the white.
pub(super) fn bake(patchwork: &Patchwork, white: Option<f32>, draft: &mut Draft) -> f32 {
    let parts = patchwork.parts().map(|range| &patchwork.pieces[range]);
    let parts = Vec::from_iter(parts.map(|pieces| (pieces, keep(patchwork, pieces, draft))));
    let mut lights = Vec::with_capacity(patchwork.corners.len());
    for &(pieces, kept) in &parts {
        for piece in pieces {
            lights.extend(piece.corners().map(|corner| light(patchwork, piece, corner, kept)));
        }
    }
    let white = white.unwrap_or_else(|| white::automatic(patchwork, |corner| lights[corner]));
    for (pieces, kept) in parts {
        let surface = patchwork.surface(&pieces[0]);
        let material = surface.material();
        let white = if material.shading == Shading::Unlit { 1.0 } else { white };
        let (vertices, indices) = weld(patchwork, pieces, kept, &lights);
        let is_opaque = material.alpha_mode == AlphaMode::Opaque;
        let color = |it: &Vertex| {
            white::stored(it.light / it.count, white).extend(if is_opaque {
                1.0
            } else {
                it.paint.w
            })
        };
        let shape = Shape {
            positions: vertices.iter().map(|it| patchwork.position(it.corner)).collect(),
            uvs: kept.texture.map(|_| vertices.iter().map(|it| it.uv).collect()),
            colors: Some(vertices.iter().map(color).collect()),
            indices,
        };
        let finish = Finish {
            texture: kept.texture.map(|(_, index)| index),
            alpha: if is_opaque { 1.0 } else { material.base_color.w },
            cutoff: material.alpha_cutoff,
        };
        draft.add(&surface, &shape, finish);
    }
    white
}

/// The emissive texture of a part that emits more than it reflects, unless the other holds its alpha.
fn keep(patchwork: &Patchwork, pieces: &[Piece], draft: &mut Draft) -> Kept {
    let surface = patchwork.surface(&pieces[0]);
    let material = surface.material();
    let surplus = |piece: &Piece| {
        let reading = patchwork.readings[piece.corners().end - 1];
        piece.area * (2.0 * reading.emitted - reading.radiance()).element_sum()
    };
    let holds_alpha = material.alpha_mode != AlphaMode::Opaque
        && material.textures[Slot::BaseColor as usize].is_some();
    let glows = !holds_alpha && pieces.iter().map(surplus).sum::<f32>() > 0.0;
    let slot = if glows { Slot::Emissive } else { Slot::BaseColor };
    let used = material.textures[slot as usize];
    Kept { slot, texture: used.and_then(|used| Some((used, draft.copy_texture(used.texture)?))) }
}

/// The radiance at a corner where the kept texture is white.
fn light(patchwork: &Patchwork, piece: &Piece, corner: usize, kept: Kept) -> Vec3 {
    let (surface, reading) = (patchwork.surface(piece), patchwork.readings[corner]);
    let material = surface.material();
    let paint = surface.vertex_color(piece.spot(patchwork.corners[corner].uv));
    let tint = (material.base_color.clamp(Vec4::ZERO, Vec4::ONE) * paint).truncate();
    let incoming = reading.irradiance / PI;
    match (kept.slot, kept.texture) {
        _ if material.shading == Shading::Unlit => tint,
        (Slot::Emissive, _) => {
            material.emissive * material.emissive_strength + reading.color * incoming
        }
        (_, None) => tint * incoming + reading.emitted,
        (_, Some(_)) => {
            let texel = reading.color / tint.max(Vec3::splat(f32::MIN_POSITIVE));
            tint * incoming + reading.emitted / texel.max(Vec3::splat(DARKEST_TEXEL))
        }
    }
}

/// One part's vertices, and three for each triangle.
fn weld(
    patchwork: &Patchwork,
    pieces: &[Piece],
    kept: Kept,
    lights: &[Vec3],
) -> (Vec<Vertex>, Vec<u32>) {
    let point = |corner: usize| patchwork.corners[corner].point;
    let corners =
        pieces.iter().flat_map(|piece| piece.corners().map(move |corner| (corner, piece)));
    let (mut corners, first) = (Vec::from_iter(corners), pieces[0].outline.start);
    corners.sort_by_key(|&(corner, _)| point(corner));
    let (mut vertices, mut welded) = (Vec::<Vertex>::new(), vec![0; corners.len()]);
    for (corner, piece) in corners {
        let (surface, spot) = (patchwork.surface(piece), piece.spot(patchwork.corners[corner].uv));
        let mapped =
            |used: TextureUse| used.uv_transform().transform_point2(surface.uv(spot, used.uv_set));
        let uv = kept
            .texture
            .map(|(used, _)| mapped(used))
            .filter(|uv| uv.is_finite())
            .unwrap_or_default();
        let (paint, light) = (surface.vertex_color(spot), lights[corner]);
        let suits = |other: &Vertex| {
            let share = if other.normal.dot(piece.normal) < CREASE { CREASED } else { SMOOTH };
            let irradiances = [corner, other.corner].map(|it| patchwork.readings[it].irradiance);
            other.uv.abs_diff_eq(uv, 1e-5 * (1.0 + uv.abs().max_element()))
                && other.paint.abs_diff_eq(paint, 1e-3)
                && patchwork.agree(irradiances, share)
        };
        let mut here = vertices
            .iter()
            .enumerate()
            .rev()
            .take(MOST_COMPARED)
            .take_while(|(_, other)| point(other.corner) == point(corner));
        let index = here.find(|(_, other)| suits(other)).map_or(vertices.len(), |(index, _)| index);
        match vertices.get_mut(index) {
            Some(vertex) => {
                (vertex.light, vertex.count) = (vertex.light + light, vertex.count + 1.0)
            }
            None => {
                vertices.push(Vertex { corner, normal: piece.normal, uv, paint, light, count: 1.0 })
            }
        }
        welded[corner - first] = index as u32;
    }
    let triangles = pieces.iter().flat_map(Piece::triangles);
    (vertices, triangles.flatten().map(|corner| welded[corner - first]).collect())
}

//! One copy of one part, placed in the world.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{Aabb, AlphaMode, Material, Part, Slot};

use crate::snapshot::Item;

/// Geometry further out than this is left out, since squares of its distances would overflow.
const FURTHEST: f32 = 1e9;

/// What of a material decides where rays go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cover {
    pub(crate) two_sided: bool,
    /// Light passes through it.
    pub(crate) clear: bool,
    /// Where the texture's alpha is below this, there is no surface.
    pub(crate) cutoff: Option<f32>,
    /// Its textures, since patches hold their mean.
    maps: [Option<inbetween_core::TextureUse>; 2],
}

impl Cover {
    pub(crate) fn of(material: &Material) -> Self {
        let maps = [Slot::BaseColor, Slot::Emissive].map(|slot| material.textures[slot as usize]);
        let least = match material.alpha_mode {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask => material.alpha_cutoff,
            AlphaMode::Blend => 0.5,
        };
        let alpha = material.base_color.w;
        Self {
            two_sided: material.double_sided,
            clear: material.transmission >= 0.5 || alpha < least,
            cutoff: (least > 0.0 && alpha >= least && maps[0].is_some()).then(|| least / alpha),
            maps,
        }
    }
}

/// A place on one side of a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    /// Twice the triangle's index, and one more for its back.
    pub face: u32,
    /// The weights of its second and third corners.
    pub uv: Vec2,
}

impl Spot {
    pub(crate) fn mix<T>(self, [a, b, c]: [T; 3]) -> T
    where
        T: Copy
            + std::ops::Add<Output = T>
            + std::ops::Sub<Output = T>
            + std::ops::Mul<f32, Output = T>,
    {
        a + (b - a) * self.uv.x + (c - a) * self.uv.y
    }
}

#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) item: Arc<Item>,
    pub(crate) cover: Cover,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) normals: Option<Vec<Vec3>>,
    /// Its fronts are where its corners run clockwise.
    pub(crate) mirrored: bool,
    pub(crate) bounds: Aabb,
    /// From the mesh's own positions to about their size in the world. It is divided in that shape,
    /// so that its patches stay the same as it moves.
    pub(crate) scale: Vec3,
    /// In that shape, of one side.
    pub(crate) area: f32,
    /// It has no rim, so as glass it is solid.
    pub(crate) closed: bool,
}

impl Object {
    pub(crate) fn new(item: Arc<Item>, cover: Cover) -> Self {
        let (geometry, by) = (&item.geometry, item.placement);
        let place = |local: Vec3| {
            Some(by.transform_point3(local))
                .filter(|at| at.is_finite() && at.abs().max_element() < FURTHEST)
                .unwrap_or(Vec3::NAN)
        };
        let turning = by.matrix3.inverse().transpose();
        let turn = |normal: Vec3| (turning * normal).normalize_or_zero();
        let (positions, normals, whole): (Vec<Vec3>, Option<Vec<Vec3>>, _) = match &item.deformed {
            Some(it) => (
                it.positions.iter().copied().map(place).collect(),
                it.normals.as_ref().map(|all| all.iter().copied().map(turn).collect()),
                by * it.joint,
            ),
            None => (
                geometry.positions.iter().map(|&at| place(at.into())).collect(),
                geometry
                    .normals
                    .as_ref()
                    .map(|all| all.iter().map(|&it| turn(it.into())).collect()),
                by,
            ),
        };
        let lengths =
            Vec3::new(whole.x_axis.length(), whole.y_axis.length(), whole.z_axis.length());
        let mut object = Self {
            bounds: Aabb::around(positions.iter().copied().filter(|at| at.is_finite())),
            mirrored: whole.matrix3.determinant() < 0.0,
            scale: ((lengths.max(Vec3::splat(1e-12)).log2() * 4.0).round() / 4.0).exp2(),
            area: 0.0,
            closed: false,
            item,
            cover,
            positions,
            normals,
        };
        let (mut area, mut rim) = (0.0, glam::DVec3::ZERO);
        for triangle in object.sound_triangles() {
            let vector = area_vector(object.rest_corners(triangle)).as_dvec3();
            (area, rim) = (area + vector.length(), rim + vector);
        }
        (object.area, object.closed) = (area as f32, rim.length() < 1e-3 * area);
        object
    }

    /// It is the same from one moment to the next.
    pub(crate) fn key(&self) -> (Part, usize) {
        (self.item.part, self.item.copy)
    }

    pub(crate) fn triangle_count(&self) -> u32 {
        self.item.geometry.triangles().len() as u32
    }

    pub(crate) fn sides(&self) -> u32 {
        1 + u32::from(self.cover.two_sided)
    }

    pub(crate) fn vertices(&self, triangle: u32) -> [usize; 3] {
        let [a, b, c] = self.item.geometry.triangles()[triangle as usize];
        [a as usize, b as usize, c as usize]
    }

    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.vertices(triangle);
        [self.positions[a], self.positions[b], self.positions[c]]
    }

    pub(crate) fn rest_corners(&self, triangle: u32) -> [Vec3; 3] {
        let ([a, b, c], positions) = (self.vertices(triangle), &*self.item.geometry.positions);
        let at = |vertex: usize| Vec3::from(positions[vertex]) * self.scale;
        [at(a), at(b), at(c)]
    }

    /// Those that have an area, and are within reach.
    pub(crate) fn sound_triangles(&self) -> impl Iterator<Item = u32> {
        (0..self.triangle_count())
            .filter(|&it| area_vector(self.corners(it)).length_squared().is_normal())
    }

    /// The sides of them that are lit.
    pub(crate) fn faces(&self) -> impl Iterator<Item = u32> {
        self.sound_triangles()
            .flat_map(|triangle| (0..self.sides()).map(move |side| 2 * triangle + side))
    }

    pub(crate) fn point(&self, spot: Spot) -> Vec3 {
        spot.mix(self.corners(spot.face / 2))
    }

    /// Out of one side of a triangle, and as long as its area.
    pub(crate) fn facing(&self, face: u32) -> Vec3 {
        facing(self.corners(face / 2), face, self.mirrored)
    }

    /// Just off the surface, where a ray can start.
    pub(crate) fn lifted(&self, spot: Spot) -> (Vec3, Vec3) {
        let normal = self.facing(spot.face).normalize_or(Vec3::Y);
        (self.point(spot) + normal * lift(self.corners(spot.face / 2)), normal)
    }

    pub(crate) fn uvs(&self, triangle: u32, set: usize) -> [Vec2; 3] {
        let set = self.item.geometry.uv_sets.get(set);
        self.vertices(triangle).map(|vertex| set.map_or(Vec2::ZERO, |set| set[vertex].into()))
    }

    pub(crate) fn colors(&self, triangle: u32) -> [Vec4; 3] {
        let colors = self.item.geometry.colors.as_ref();
        self.vertices(triangle).map(|vertex| {
            colors.map_or(Vec4::ONE, |all| Vec4::from(all[vertex]).clamp(Vec4::ZERO, Vec4::ONE))
        })
    }
}

pub(crate) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

/// Out of a face, and as long as its area. The corners of a `mirrored` one run clockwise.
pub(crate) fn facing(corners: [Vec3; 3], face: u32, mirrored: bool) -> Vec3 {
    area_vector(corners) * if mirrored != (face % 2 == 1) { -1.0 } else { 1.0 }
}

/// How far a point must be from a triangle for rounding not to put it on the other side.
pub(crate) fn lift([a, b, c]: [Vec3; 3]) -> f32 {
    2e-6 * a.abs().max(b.abs()).max(c.abs()).max_element()
}

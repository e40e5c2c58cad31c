//! Vertices as the GPU stores them. Shader twin: `shaders/common/direction.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

/// What the viewport draws, and what deformation writes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    normal: u32,
}

impl Vertex {
    #[inline]
    pub(crate) fn new(position: [f32; 3], normal: [f32; 3]) -> Self {
        Self { position: position.into(), normal: pack_direction(normal.into()) }
    }

    #[cfg(test)]
    pub(crate) fn normal(&self) -> Vec3 {
        unpack_direction(self.normal)
    }
}

/// The `Affine` of `shaders/common/affine.wgsl`.
#[inline]
pub fn affine_rows(matrix: Affine3A) -> [Vec4; 3] {
    let rows = Mat4::from(matrix).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

/// `direction` may have any length, even none.
#[inline]
pub fn pack_direction(direction: Vec3) -> u32 {
    let on_octahedron = direction.truncate() / direction.abs().element_sum().max(1e-36);
    let folded = (1.0 - Vec2::new(on_octahedron.y, on_octahedron.x).abs()).copysign(on_octahedron);
    let flat = if direction.z < 0.0 { folded } else { on_octahedron };
    // Truncating a positive number rounds it without a call into the maths library.
    let snorm = |number: f32| u32::from(((number * 32_767.0 + 32_768.5) as i32 - 32_768) as u16);
    snorm(flat.x) | snorm(flat.y) << 16
}

pub(crate) fn pack_tangent([x, y, z, handedness]: [f32; 4]) -> u32 {
    pack_direction(Vec3::new(x, y, z)) & !1 | u32::from(handedness < 0.0)
}

#[cfg(test)]
pub(crate) fn unpack_direction(bits: u32) -> Vec3 {
    let flat = Vec2::new((bits as i16).into(), ((bits >> 16) as i16).into()) / 32_767.0;
    let z = 1.0 - flat.abs().element_sum();
    (flat - Vec2::splat((-z).max(0.0)).copysign(flat)).extend(z).normalize()
}

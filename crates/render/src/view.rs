//! The uniform of `shaders/render/view.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};
use inbetween_gpu::{Gpu, GpuError};

use crate::{HEAT_RAMP, Onion, SELECTION_COLOR, Shot};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub(crate) clip_from_world: Mat4,
    ray_from_screen: [Vec4; 3],
    eye: Vec3,
    perspective: f32,
    back: Vec3,
    exposure: f32,
    size: Vec2,
    pixels_per_point: f32,
    normal_length: f32,
    selection_color: Vec4,
    heat: [Vec4; 5],
}

impl ViewUniform {
    pub(crate) fn of(shot: &Shot) -> Self {
        let (eye, size) = (&shot.eye, glam::UVec2::from(shot.size).as_vec2());
        let rays = eye.ray_from_screen(size.x / size.y);
        Self {
            clip_from_world: eye.clip_from_world(size.x / size.y),
            ray_from_screen: [rays.x_axis, rays.y_axis, rays.z_axis]
                .map(|column| column.extend(0.0)),
            eye: eye.position,
            perspective: eye.is_perspective().into(),
            back: -eye.forward() * eye.focus,
            exposure: shot.look.exposure.exp2(),
            size,
            pixels_per_point: shot.pixels_per_point,
            normal_length: shot.normal_length,
            selection_color: if let Onion::Gather { color, .. } = shot.onion {
                color
            } else {
                SELECTION_COLOR
            },
            heat: HEAT_RAMP,
        }
    }

    /// A shadow pass reads only the matrix, and the way toward the light.
    pub(crate) fn of_light(clip_from_world: Mat4) -> Self {
        let rows = clip_from_world.transpose();
        if rows.w_axis.truncate() == Vec3::ZERO {
            return Self { clip_from_world, back: rows.z_axis.truncate(), ..Self::zeroed() };
        }
        let eye = clip_from_world.as_dmat4().inverse().z_axis;
        let eye = (eye.truncate() / eye.w).as_vec3();
        Self { clip_from_world, eye, perspective: 1.0, ..Self::zeroed() }
    }
}

/// A buffer for one view, bound as group 0.
pub(crate) struct ViewBinding {
    pub(crate) buffer: wgpu::Buffer,
    pub(crate) group: wgpu::BindGroup,
}

impl ViewBinding {
    pub(crate) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Result<Self, GpuError> {
        let buffer =
            gpu.buffer("a view", size_of::<ViewUniform>() as u64, wgpu::BufferUsages::UNIFORM)?;
        Ok(Self { group: gpu.bind(layout, [buffer.as_entire_binding()]), buffer })
    }

    pub(crate) fn set(&self, gpu: &Gpu, view: ViewUniform) {
        gpu.write(&self.buffer, &[view]);
    }
}

//! The balls, rods and names of a diagram. Shader side: `shaders/render/props.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use inbetween_gpu::GpuError;
use wgpu::RenderPass;

use super::Frame;
use crate::pipelines::{Key, Prop};

/// The shader's.
const BALL_SIDES: u32 = 24;
const BALL_BANDS: u32 = 12;
const ROD_SIDES: u32 = 5;

#[derive(Clone, Debug, Default)]
pub struct Props {
    /// Each is about its start.
    pub balls: Vec<Rod>,
    /// Balls that are seen through.
    pub ghosts: Vec<Rod>,
    pub rods: Vec<Rod>,
    pub labels: Vec<Label>,
    /// The labels' ink: rows that are eight times as wide as they are high.
    pub lettering: Option<wgpu::TextureView>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Rod {
    pub start: Vec3,
    pub end: Vec3,
    pub radius: f32,
    pub color: [f32; 4],
}

/// A row of the lettering, which faces the eye.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Label {
    pub middle: Vec3,
    pub height: f32,
    pub row: u32,
    pub color: [f32; 4],
}

impl Frame<'_> {
    pub(super) fn solid_props(&mut self, pass: &mut RenderPass) -> Result<(), GpuError> {
        self.props(pass, Prop::Balls, &self.shot.props.balls)?;
        self.props(pass, Prop::Rods, &self.shot.props.rods)
    }

    pub(super) fn clear_props(&mut self, pass: &mut RenderPass) -> Result<(), GpuError> {
        self.props(pass, Prop::Ghosts, &self.shot.props.ghosts)?;
        let Some(lettering) = &self.shot.props.lettering else { return Ok(()) };
        pass.set_bind_group(1, &self.bind_picture(lettering), &[]);
        self.props(pass, Prop::Labels, &self.shot.props.labels)
    }

    fn props<T: Pod>(
        &mut self,
        pass: &mut RenderPass,
        prop: Prop,
        instances: &[T],
    ) -> Result<(), GpuError> {
        if instances.is_empty() {
            return Ok(());
        }
        let pairs = match prop {
            Prop::Balls | Prop::Ghosts => (BALL_SIDES + 1) * BALL_BANDS,
            Prop::Rods => ROD_SIDES + 1,
            Prop::Labels => 2,
        };
        let buffer = self.gpu.buffer_of("a diagram", instances, wgpu::BufferUsages::VERTEX)?;
        pass.set_pipeline(self.pipelines.get(Key::Prop(prop, self.shot.quality)));
        pass.set_vertex_buffer(0, buffer.slice(..));
        pass.draw(0..2 * pairs, 0..instances.len() as u32);
        Ok(())
    }
}

//! One mesh's draw call: choosing its pipeline and binding its streams.

use glam::Vec4;
use inbetween_core::{AlphaMode, Shading, Slot, Topology};
use wgpu::RenderPass;

use super::Frame;
use crate::{
    PartPaint,
    draws::Draw,
    pipelines::{Finish, Key, Purpose, Shape},
};

/// What stands in for an attribute that a mesh lacks, and where each is in its buffer.
pub(crate) const CONSTANTS: [Vec4; 3] = [Vec4::ZERO, Vec4::ONE, Vec4::W];
const NOTHING: u64 = 0;
const WHITE: u64 = 16;
const BLACK: u64 = 32;

impl Frame<'_> {
    pub(super) fn mesh(&mut self, pass: &mut RenderPass, draw: &Draw, purpose: Purpose) {
        let subject = &self.shot.subject;
        let Some(streams) = subject.geometry.streams(draw.part, subject.skinning) else { return };
        let (geometry, binding) =
            (subject.geometry.drawn(subject.document, draw.part), self.material(draw));
        let (material, triangles) = (&binding.material, geometry.topology == Topology::Triangles);
        // Each purpose keeps only what it uses, so that materials share as many pipelines as they can.
        let (shades, paints) =
            (matches!(purpose, Purpose::Shade { .. }), matches!(purpose, Purpose::Paint { .. }));
        let needs_alpha = material.alpha_mode != AlphaMode::Opaque
            && matches!(purpose, Purpose::Shadow | Purpose::SolidParts(_));
        let textured = shades || needs_alpha;
        let finish = Finish {
            shading: match material.shading {
                _ if !triangles && geometry.normals.is_none() => Shading::Unlit,
                shading if shades => shading,
                _ => Shading::MetallicRoughness,
            },
            alpha: if textured { material.alpha_mode } else { AlphaMode::Opaque },
            glass: shades && material.transmission > 0.0,
            texture_bits: if shades && !triangles && geometry.tangents.is_none() {
                // A point or a line has no surface to find a frame on.
                binding.texture_bits & !(1 << Slot::Normal as u32)
            } else if shades {
                binding.texture_bits
            } else {
                binding.texture_bits & u32::from(needs_alpha) << Slot::BaseColor as u32
            },
            stream_bits: if textured { binding.stream_bits } else { 0 },
        };
        let tangents = streams.tangents.filter(|_| {
            draw.particles.is_none()
                && geometry.normals.is_some()
                && finish.texture_bits & 1 << Slot::Normal as u32 != 0
        });
        let colors = match self.shot.paint.filter(|_| paints).map(|paint| &paint.parts[draw.part]) {
            Some(PartPaint::Vertices(buffer)) => Ok(buffer),
            Some(PartPaint::Zero) => Err(BLACK),
            Some(PartPaint::Grey) => Err(NOTHING),
            None => streams.colors.filter(|_| textured).ok_or(WHITE),
        };
        let uvs: [_; inbetween_scene::UV_STREAMS] = std::array::from_fn(|stream| {
            streams.uv_sets.get(*binding.uv_sets.get(stream).filter(|_| textured)?)
        });
        let shape = Shape {
            topology: geometry.topology,
            mirrored: draw.mirrored,
            double_sided: material.double_sided || self.part(draw).is_cloth(subject.document),
            on_particles: draw.particles.is_some(),
            flat: (shades || paints) && triangles && geometry.normals.is_none(),
            tangents: tangents.is_some(),
            colors: colors.is_ok(),
            uv_streams: uvs.map(|set| set.is_some()),
        };
        pass.set_pipeline(self.pipelines.get(Key::Mesh(purpose, shape, finish)));
        pass.set_bind_group(1, &binding.group, &[]);
        pass.set_vertex_buffer(0, streams.vertices);
        if let Some(particles) = &draw.particles {
            pass.set_bind_group(2, particles, &[]);
            pass.set_vertex_buffer(1, self.constants.slice(..));
        } else {
            pass.set_vertex_buffer(1, self.draws.placements.slice(..));
        }
        pass.set_vertex_buffer(2, tangents.unwrap_or(self.constants.slice(NOTHING..)));
        pass.set_vertex_buffer(
            3,
            colors.map_or_else(
                |constant| self.constants.slice(constant..),
                |buffer| buffer.slice(..),
            ),
        );
        for (slot, set) in (4..).zip(uvs) {
            pass.set_vertex_buffer(slot, set.unwrap_or(self.constants).slice(..));
        }
        pass.set_index_buffer(streams.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..geometry.indices.len() as u32, 0, draw.instances.clone());
    }
}

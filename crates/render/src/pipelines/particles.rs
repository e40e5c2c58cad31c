//! The pipelines of particles, other than copies of models.

use inbetween_gpu::{Gpu, entries};
use inbetween_shaders::{SOLIDS, SPRITES, VEIL};
use wgpu::{BindGroupLayout, BlendState, CompareFunction, ShaderStages, TextureFormat};

use super::{
    COLOR_FORMAT, Effect, Layouts,
    recipes::{Recipe, depth, shadow_depth, shadow_taps},
};
use crate::Quality;

/// What sprites are gathered in, before their light is tone mapped.
pub(crate) const VEIL_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(crate) const DISTANCE_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Plain {
    Sphere,
    Leaf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ParticlePass {
    Shade { shape: Plain, quality: Quality, scene_lights: bool },
    Shadow(Plain),
    Distances(Quality),
    Sprites { sorted: bool, wisps: bool },
    Veil(Quality),
}

pub(crate) struct ParticleLayouts {
    /// A uniform, the particles, and the vertices of their shape.
    pub(crate) solids: BindGroupLayout,
    /// For each quality.
    pub(crate) depths: [BindGroupLayout; 2],
    pub(crate) sprites: BindGroupLayout,
}

impl ParticleLayouts {
    pub(super) fn new(gpu: &Gpu) -> Self {
        use entries::{READ_ONLY, SAMPLED_TABLE, SAMPLER, TEXTURE, UNIFORM};
        let depths = |multisampled| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        let both = ShaderStages::VERTEX_FRAGMENT;
        Self {
            solids: gpu.layout(both, &[UNIFORM, SAMPLED_TABLE, SAMPLED_TABLE]),
            depths: [false, true]
                .map(|many| gpu.layout(ShaderStages::FRAGMENT, &[UNIFORM, depths(many)])),
            sprites: gpu.layout(
                both,
                &[UNIFORM, SAMPLED_TABLE, READ_ONLY, SAMPLED_TABLE, TEXTURE, SAMPLER],
            ),
        }
    }
}

impl Layouts {
    pub(super) fn particle_pass(&self, pass: ParticlePass) -> Recipe<'_> {
        let own = &self.particles;
        match pass {
            ParticlePass::Shade { shape, quality, scene_lights } => Recipe {
                shader: SOLIDS,
                entry_points: [["place_sphere", "sphere"], ["place_leaf", "shade_leaf"]]
                    [shape as usize],
                groups: vec![&self.lit_view, &own.solids],
                constants: vec![
                    shadow_taps(quality),
                    ("SCENE_LIGHTS", scene_lights.into()),
                    ("MULTISAMPLED", (quality.samples() > 1).into()),
                ],
                target: Some(COLOR_FORMAT.into()),
                depth: Some(depth(true, CompareFunction::GreaterEqual)),
                samples: quality.samples(),
                ..self.resample()
            },
            ParticlePass::Shadow(shape) => Recipe {
                shader: SOLIDS,
                entry_points: [["place_sphere", "sphere_shadow"], ["place_leaf", "leaf_shadow"]]
                    [shape as usize],
                groups: vec![&self.view, &own.solids],
                target: None,
                depth: Some(shadow_depth()),
                ..self.resample()
            },
            ParticlePass::Distances(quality) => Recipe {
                shader: VEIL,
                entry_points: ["cover_screen", ["measure", "measure_samples"][quality as usize]],
                groups: vec![&self.view, &own.depths[quality as usize]],
                target: Some(DISTANCE_FORMAT.into()),
                ..self.resample()
            },
            ParticlePass::Sprites { sorted, wisps } => Recipe {
                shader: SPRITES,
                entry_points: ["place_sprite", "sprite"],
                groups: vec![&self.lit_view, &own.sprites],
                constants: vec![("SORTED", sorted.into()), ("WISPS", wisps.into())],
                target: Some(wgpu::ColorTargetState {
                    blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    ..VEIL_FORMAT.into()
                }),
                ..self.resample()
            },
            ParticlePass::Veil(quality) => Recipe {
                shader: VEIL,
                entry_points: ["cover_screen", "lay_veil"],
                ..self.effect(Effect::Onion, quality)
            },
        }
    }
}

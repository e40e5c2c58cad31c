//! The pipelines of seas and of diagrams.

use wgpu::{CompareFunction, VertexStepMode::Instance, vertex_attr_array};

use super::{
    Effect, Layouts,
    recipes::{Recipe, depth, stream},
};
use crate::{Label, Quality, Rod};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seascape {
    /// The sky, rather than the water.
    pub(crate) sky: bool,
    pub(crate) sun: u32,
    pub(crate) surroundings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prop {
    Balls,
    Ghosts,
    Rods,
    Labels,
}

impl Layouts {
    pub(super) fn sea(&self, seascape: Seascape, quality: Quality) -> Recipe<'_> {
        let Seascape { sky, sun, surroundings } = seascape;
        let taps = if quality == Quality::Full { 3.0 } else { 1.0 };
        Recipe {
            shader: inbetween_shaders::SEA,
            entry_points: if sky { ["cover_screen", "sky"] } else { ["lay_water", "shade_water"] },
            groups: vec![&self.lit_view, &self.water],
            constants: vec![
                ("SUN", sun.into()),
                ("SURROUNDINGS", surroundings.into()),
                ("TAPS", taps),
                ("SHADOW_TAPS", taps),
            ],
            depth: Some(depth(!sky, CompareFunction::GreaterEqual)),
            ..self.effect(if sky { Effect::Gradient } else { Effect::Grid }, quality)
        }
    }

    pub(super) fn prop(&self, prop: Prop, quality: Quality) -> Recipe<'_> {
        const RODS: &[wgpu::VertexAttribute] =
            &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Float32x4];
        const LABELS: &[wgpu::VertexAttribute] =
            &vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Uint32, 3 => Float32x4];
        let mut recipe = Recipe {
            shader: inbetween_shaders::PROPS,
            entry_points: match prop {
                Prop::Balls => ["ball", "solid"],
                Prop::Ghosts => ["ball", "ghost"],
                Prop::Rods => ["rod", "solid"],
                Prop::Labels => ["label", "letters"],
            },
            buffers: vec![stream(Instance, size_of::<Rod>() as u64, RODS)],
            depth: Some(depth(
                matches!(prop, Prop::Balls | Prop::Rods),
                CompareFunction::GreaterEqual,
            )),
            ..self.effect(Effect::Grid, quality)
        };
        if prop == Prop::Labels {
            recipe.groups.push(&self.picture);
            recipe.buffers = vec![stream(Instance, size_of::<Label>() as u64, LABELS)];
        }
        recipe
    }
}

//! Oceans from a wind spectrum. A surface is a closed form in time, so it needs no checkpoints.

mod fft;
mod foam;
#[cfg(test)]
mod tests;
mod waves;

use std::collections::BTreeMap;

use inbetween_core::{Document, Moment, NodeId, Role, Setting};
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table, TextureSpec};
use inbetween_scene::Sea;
use inbetween_shaders::OCEAN_MAPS;

use self::{
    foam::{Breaking, Foam},
    waves::{Fields, Waves},
};
use crate::keyed::Keyed;

const LAYERS: u32 = 6;

#[derive(Default)]
pub(crate) struct Oceans(BTreeMap<NodeId, Ocean>);

impl Oceans {
    pub(crate) fn simulate(
        &mut self,
        gpu: &Gpu,
        document: &Document,
        scene: usize,
        moment: &Moment,
        notices: &mut Vec<(NodeId, String)>,
    ) -> Result<Vec<Sea>, GpuError> {
        let (mut kept, mut seas) = (std::mem::take(&mut self.0), Vec::new());
        for keyed in Keyed::all(document, scene, Role::Ocean, moment) {
            let (node, actor) = (keyed.node, keyed.at(moment.time));
            let bits = 6 + actor.whole(Setting::Resolution);
            let recipe = Recipe {
                waves: Waves::new(&keyed, moment.time, bits),
                breaking: Breaking::new(&actor, 1.0, bits),
                past: foam::past(&keyed, moment.time),
            };
            notices.extend(doubts(&keyed, &recipe.waves).map(|doubt| (node, doubt.into())));
            let fitting = kept.remove(&node).filter(|ocean| ocean.side_bits == bits);
            let mut ocean = fitting.map_or_else(|| Ocean::new(gpu, bits), Ok)?;
            seas.push(Sea {
                node,
                lattices: recipe.waves.lattices(),
                wave_height: recipe.waves.height(),
                extent: actor.number(Setting::SeaExtent),
                cells: actor.whole(Setting::Cells),
                maps: ocean.maps(gpu, recipe)?,
            });
            self.0.insert(node, ocean);
        }
        Ok(seas)
    }
}

fn doubts(ocean: &Keyed, waves: &Waves) -> impl Iterator<Item = &'static str> {
    let doubts = [
        (
            2.0 * waves.wavelength() > ocean.at(0.0).number(Setting::Tile),
            "its tile is too small for the waves of this wind and fetch. Raise Tile",
        ),
        (
            ocean.settles(Setting::Tile).is_some(),
            "its tile is keyed, but keeps its size of time 0, so that the waves do not race",
        ),
    ];
    doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt))
}

/// Everything that a sea's maps depend on.
#[derive(PartialEq)]
struct Recipe {
    waves: Waves,
    breaking: Breaking,
    past: Vec<(Waves, Breaking)>,
}

/// What one ocean keeps from frame to frame, only to save work.
struct Ocean {
    side_bits: u32,
    fields: Table,
    scratch: Table,
    foam: Foam,
    last: Option<(Recipe, wgpu::TextureView)>,
}

impl Ocean {
    fn new(gpu: &Gpu, side_bits: u32) -> Result<Self, GpuError> {
        let table = || Table::new(gpu, "an ocean's waves", (LAYERS as usize) << (2 * side_bits));
        let (fields, scratch) = (table()?, table()?);
        Ok(Self { side_bits, fields, scratch, foam: Foam::new(gpu)?, last: None })
    }

    /// They are never written again.
    fn maps(&mut self, gpu: &Gpu, recipe: Recipe) -> Result<wgpu::TextureView, GpuError> {
        if let Some((_, maps)) = self.last.as_ref().filter(|(last, _)| *last == recipe) {
            return Ok(maps.clone());
        }
        let side = 1 << self.side_bits;
        let texture = gpu.texture(TextureSpec {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::STORAGE_BINDING,
            layers: LAYERS,
            levels: self.side_bits + 1,
            ..TextureSpec::new("an ocean's maps", [side; 2], wgpu::TextureFormat::Rgba16Float)
        });
        let levels = Vec::from_iter((0..=self.side_bits).map(|base_mip_level| {
            let level = wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            };
            texture.create_view(&level)
        }));
        let breaking = gpu.uniform(&recipe.breaking)?;
        gpu.submit(|encoder| {
            use Bound::{Layers, OutputLayers, Uniform, Unused};
            recipe.waves.synthesise(gpu, encoder, Fields::All, [&self.fields, &self.scratch])?;
            let memory = Bound::Table(self.foam.recall(gpu, encoder, &recipe.past)?);
            let fields = Bound::Table(&self.fields);
            let bound = [Uniform(&breaking), fields, memory, Unused, OutputLayers(&levels[0])];
            gpu.dispatch(encoder, Kernel::new(OCEAN_MAPS, "finish"), &bound, side * side);
            for (level, pair) in (1..).zip(levels.windows(2)) {
                let bound =
                    [Unused, Unused, Unused, Unused, OutputLayers(&pair[1]), Layers(&pair[0])];
                let texels = LAYERS * (side >> level).pow(2);
                gpu.dispatch(encoder, Kernel::new(OCEAN_MAPS, "halve"), &bound, texels);
            }
            gpu.check()
        })?;
        Ok(self.last.insert((recipe, texture.create_view(&Default::default()))).1.clone())
    }
}

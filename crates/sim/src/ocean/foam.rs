//! Foam that lingers, as a function of time alone: the most that is left of what was born at each of
//! the last few ticks of a fixed clock. Shader side: `shaders/sim/ocean_maps.wgsl`.

use bytemuck::{Pod, Zeroable};
use inbetween_core::{Actor, Setting};
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};
use inbetween_shaders::OCEAN_MAPS;

use super::waves::{Fields, Waves};
use crate::keyed::Keyed;

/// In seconds. A crest of the first cascade moves a fraction of its width in this time.
const TICK: f64 = 0.25;
/// The shader's `MEMORY_BITS`.
const BITS: u32 = 7;
const TEXELS: usize = 1 << (2 * BITS);

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Breaking {
    onset: f32,
    share: f32,
    side_bits: u32,
}

impl Breaking {
    pub(super) fn new(actor: &Actor, share: f32, side_bits: u32) -> Self {
        let foam = actor.number(Setting::Foam);
        Self { onset: 0.4 * (1.0 - foam), share: share * (10.0 * foam).min(1.0), side_bits }
    }
}

/// The ticks whose foam is still there at a time.
pub(super) fn past(ocean: &Keyed, time: f64) -> Vec<(Waves, Breaking)> {
    let linger = f64::from(ocean.at(time).number(Setting::Linger));
    let ticks = (0..(linger / TICK).ceil() as u32).filter_map(|back| {
        let then = ((time / TICK).floor() - f64::from(back)) * TICK;
        let left = (1.0 - (time - then) / linger).max(0.0) as f32;
        let breaking = Breaking::new(&ocean.at(then), left * left, BITS);
        (breaking.share > 0.0).then(|| (Waves::new(ocean, then, BITS), breaking))
    });
    ticks.collect()
}

/// It keeps the strains of the last frame's ticks, most of which the next frame shares.
pub(super) struct Foam {
    strains: Vec<(Waves, Table)>,
    /// Zeros.
    calm: Table,
    scratch: [Table; 2],
}

impl Foam {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let scratch = [table(gpu)?, table(gpu)?];
        Ok(Self { strains: Vec::new(), calm: table(gpu)?, scratch })
    }

    /// Records the making of the shader's `memory`.
    pub(super) fn recall(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        past: &[(Waves, Breaking)],
    ) -> Result<&Table, GpuError> {
        let (known, mut strains) = (std::mem::take(&mut self.strains), Vec::new());
        for (waves, _) in past {
            let fields = match known.iter().find(|(known, _)| known == waves) {
                Some((_, fields)) => fields.clone(),
                None => {
                    let fields = table(gpu)?;
                    waves.synthesise(gpu, encoder, Fields::Strains, [&fields, &self.scratch[0]])?;
                    fields
                }
            };
            strains.push((waves.clone(), fields));
        }
        let mut memory = &self.calm;
        for (((_, breaking), (_, fields)), next) in
            past.iter().zip(&strains).zip(self.scratch.iter().cycle())
        {
            let breaking = gpu.uniform(breaking)?;
            let bound = [
                Bound::Uniform(&breaking),
                Bound::Table(fields),
                Bound::Table(memory),
                Bound::Output(next),
            ];
            gpu.dispatch(encoder, Kernel::new(OCEAN_MAPS, "remember"), &bound, TEXELS as u32);
            memory = next;
        }
        self.strains = strains;
        Ok(memory)
    }
}

fn table(gpu: &Gpu) -> Result<Table, GpuError> {
    Table::new(gpu, "an ocean's foam", 2 * TEXELS)
}

//! The waves that an ocean's settings give at one time. Shader side: `shaders/sim/ocean_spectrum.wgsl`.

use std::{collections::BTreeMap, f32::consts::TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};
use inbetween_core::Setting;
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};
use inbetween_shaders::OCEAN_SPECTRUM;

use super::fft;
use crate::keyed::Keyed;

const GRAVITY: f32 = 9.81;
/// Each tile is this many times smaller than the last, and turned, so their sum never repeats.
const SHRINK: f32 = 5.23;
const TURNS: [f32; 3] = [0.35, -0.5, 0.9];
/// A cascade leaves the harmonics below this to the one before, which has more waves of that
/// length. Times `SHRINK`, it fits the coarsest transform.
const HANDOVER: f32 = 5.9;
/// In waves to a texel. Nearer the limit of a half, filtering shows the texels.
const SHORTEST: f32 = 0.38;
/// The fetch, as g F / U², at which the peak is Pierson and Moskowitz's. The sea grows no further.
const FULLY_GROWN: f32 = 18_000.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Cascade {
    pub(super) first: Vec2,
    pub(super) band: [f32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Spectrum {
    pub(super) cascades: [Cascade; 3],
    level: f32,
    peak: f32,
    depth: f32,
    directionality: f32,
    height: f32,
    choppiness: f32,
    seed: u32,
    pub(super) side_bits: u32,
}

/// Everything that the surface depends on.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Waves {
    pub(super) spectrum: Spectrum,
    /// The shader's `spells`.
    spells: Vec<[u32; 4]>,
}

/// How much of a surface is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fields {
    All,
    /// What foam is made from: the strains of the first two cascades.
    Strains,
}

impl Waves {
    pub(super) fn new(ocean: &Keyed, time: f64, side_bits: u32) -> Self {
        // Another tile has other frequencies, so changing it would make the phases race.
        let (actor, tile) = (ocean.at(time), ocean.at(0.0).number(Setting::Tile));
        let cascades = [0, 1, 2].map(|index| Cascade {
            first: Vec2::from_angle(TURNS[index]) * TAU * SHRINK.powi(index as i32) / tile,
            band: [
                if index == 0 { 0.5 } else { HANDOVER },
                if index == 2 { SHORTEST * (1 << side_bits) as f32 } else { HANDOVER * SHRINK },
            ],
        });
        let wind = actor.number(Setting::WindSpeed);
        let fetch = (GRAVITY * actor.number(Setting::Fetch) / (wind * wind)).min(FULLY_GROWN);
        let spectrum = Spectrum {
            cascades,
            level: 0.076 * fetch.powf(-0.22),
            peak: 22.0 * GRAVITY / wind / fetch.cbrt(),
            depth: actor.number(Setting::Depth),
            directionality: actor.number(Setting::Directionality),
            height: actor.number(Setting::WaveHeight),
            choppiness: actor.number(Setting::Choppiness),
            seed: actor.whole(Setting::WaveSeed),
            side_bits,
        };
        let spell = |(depth, seconds): (f32, f64)| {
            let (ticks, more) = ((seconds * 4096.0).floor(), seconds.rem_euclid(4096f64.recip()));
            [depth.to_bits(), ticks as i64 as u32, (more as f32).to_bits(), 0]
        };
        Self { spectrum, spells: spells(ocean, time).into_iter().map(spell).collect() }
    }

    /// Of the strongest waves, if the water were deep.
    pub(super) fn wavelength(&self) -> f32 {
        TAU * GRAVITY / self.spectrum.peak.powi(2)
    }

    /// The significant height, from the spectrum's integral in deep water. Shallow water holds less.
    pub(super) fn height(&self) -> f32 {
        let Spectrum { level, peak, depth, height, .. } = self.spectrum;
        height * (4.0 * (0.305 * level).sqrt() * GRAVITY / (peak * peak)).min(0.6 * depth)
    }

    pub(super) fn lattices(&self) -> [Vec4; 3] {
        let side = (1 << self.spectrum.side_bits) as f32;
        self.spectrum.cascades.map(|Cascade { first, .. }| {
            Vec4::new(first.x / TAU, -first.y / TAU, 0.5 / side, side * first.length() / TAU)
        })
    }

    /// Records the making of the fields in the first table, by way of the second.
    pub(super) fn synthesise(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        fields: Fields,
        tables: [&Table; 2],
    ) -> Result<(), GpuError> {
        let (bits, strains_only) = (self.spectrum.side_bits, fields == Fields::Strains);
        let (cascades, planes) = if strains_only { (2, 2) } else { (3, 6) };
        let spectrum = gpu.uniform(&self.spectrum)?;
        let spells = Table::of(gpu, "an ocean's depths", self.spells.clone())?;
        gpu.dispatch(
            encoder,
            Kernel {
                constants: &[("STRAINS_ONLY", strains_only.into())],
                ..Kernel::new(OCEAN_SPECTRUM, "evolve")
            },
            &[Bound::Uniform(&spectrum), Bound::Table(&spells), Bound::Output(tables[0])],
            cascades << (2 * bits),
        );
        fft::transform(gpu, encoder, tables, bits, planes)
    }
}

/// Depths, and how long the water has had each since time 0.
///
/// A phase is the integral of a frequency, which changes with the depth. Sharing each moment between
/// the nearest rungs of a ladder of depths makes that a short sum for any length of clip.
fn spells(ocean: &Keyed, time: f64) -> Vec<(f32, f64)> {
    const RUNG: f32 = 1.1;
    const SAMPLE: f64 = 1.0 / 30.0;
    let depth = |time: f64| ocean.at(time).number(Setting::Depth);
    let (first, mut rungs) = (depth(0.0), BTreeMap::new());
    let Some(end) = ocean.settles(Setting::Depth).filter(|_| time > 0.0) else {
        return vec![(first, time)];
    };
    let mut spend = |at: f64, seconds: f64| {
        let rung = (depth(at) / first).log(RUNG);
        let upper = f64::from(rung - rung.floor());
        *rungs.entry(rung.floor() as i32).or_default() += seconds * (1.0 - upper);
        *rungs.entry(rung.floor() as i32 + 1).or_default() += seconds * upper;
    };
    let changing = time.min(end);
    for sample in 0..(changing / SAMPLE).ceil() as u64 {
        let start = sample as f64 * SAMPLE;
        spend(start + SAMPLE / 2.0, (changing - start).min(SAMPLE));
    }
    spend(end, time - changing);
    rungs.into_iter().map(|(rung, seconds)| (first * RUNG.powi(rung), seconds)).collect()
}

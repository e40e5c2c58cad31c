//! Reading numbers out of a solution. Shader side: `sensors.wgsl` and `probe.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use inbetween_gpu::{GpuError, Table};

use crate::{
    Located, Solution,
    kernels::{CAST_ROW, GATHER_BOUNCED, GATHER_DIRECT, READ_LAMPS, READ_SURFACE, Runner, storage},
    links, words,
};

/// Into the solution, and again to each channel of lights.
pub const FINAL_GATHER_RAYS: u32 = 4096;
/// The shader's `RAYS`.
const RAYS_PER_BATCH: u32 = 8;
/// How many invocations' results are held at a time.
const AT_ONCE: usize = 1 << 19;

/// A place on a surface, as pictures show it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Reading {
    /// In lux.
    pub irradiance: Vec3,
    pub alpha: f32,
    /// With its texture and vertex colours.
    pub color: Vec3,
    padding: f32,
    /// In candela per square metre.
    pub emitted: Vec3,
    more_padding: f32,
}

impl Reading {
    /// In candela per square metre, if the surface is matt.
    pub fn radiance(&self) -> Vec3 {
        self.emitted + self.color * self.irradiance / std::f32::consts::PI
    }
}

impl Solution {
    /// The lux at each position, over the hemisphere round its unit normal, by a final gather.
    pub fn gather(&self, sensors: &[[Vec3; 2]], rays: u32) -> Result<Vec<Vec3>, GpuError> {
        let (mut runner, common, batches) = (
            Runner::new(&self.kernels),
            &self.setting.common,
            rays.div_ceil(RAYS_PER_BATCH).max(1),
        );
        let mut found = Vec::with_capacity(sensors.len());
        for sensors in sensors.chunks((AT_ONCE / batches as usize).max(1)) {
            let table = Table::of(
                runner.gpu(),
                "the sensors",
                sensors.as_flattened().iter().map(|&it| words(it, 0)).collect(),
            )?;
            let items = sensors.len() as u32 * batches;
            let sums = storage::<Vec4>(runner.gpu(), "the sensors", items as usize)?;
            let resources = [table.binding(), self.sent.binding(), sums.as_entire_binding()];
            let channels =
                (0..common.sections.channel_count).map(|channel| (GATHER_DIRECT, channel));
            for (kernel, channel) in channels.chain([(GATHER_BOUNCED, 0)]) {
                runner.run(kernel, common, &[channel, batches], &resources, 0..items)?;
            }
            let mean = |sums: &[Vec4]| {
                (sums.iter().map(|sum| sum.truncate().as_dvec3()).sum::<glam::DVec3>()
                    / f64::from(batches * RAYS_PER_BATCH))
                .as_vec3()
            };
            found.extend(
                runner.read::<Vec4>(&sums, items as usize)?.chunks(batches as usize).map(mean),
            );
        }
        Ok(found)
    }

    /// What pictures show at each place, with no final gather. Textures are averaged over `footprint`
    /// square metres.
    pub fn read(&self, places: &[Located], footprint: f32) -> Result<Vec<Reading>, GpuError> {
        let (mut runner, common, mut found) =
            (Runner::new(&self.kernels), &self.setting.common, Vec::with_capacity(places.len()));
        for places in places.chunks(AT_ONCE) {
            let entry = |Located { surface, spot }: &Located| {
                [
                    2 * self.setting.world.firsts[*surface] + spot.face,
                    spot.uv.x.to_bits(),
                    spot.uv.y.to_bits(),
                    footprint.to_bits(),
                ]
            };
            let table =
                Table::of(runner.gpu(), "the places to read", places.iter().map(entry).collect())?;
            let readings = storage::<Reading>(runner.gpu(), "the places to read", places.len())?;
            let resources = [self.shown.binding(), table.binding(), readings.as_entire_binding()];
            let lamps = (0u32..)
                .zip(&self.setting.channels)
                .filter(|(_, it)| it.sharp)
                .map(|(channel, _)| (READ_LAMPS, channel));
            for (kernel, channel) in [(READ_SURFACE, 0)].into_iter().chain(lamps) {
                runner.run(kernel, common, &channel, &resources, 0..places.len() as u32)?;
            }
            found.extend(runner.read::<Reading>(&readings, places.len())?);
        }
        Ok(found)
    }

    /// One patch's form factors to every other, from far more rays than its links.
    pub fn row(&self, from: usize) -> Result<Vec<f32>, GpuError> {
        const RAYS: u32 = 1 << 18;
        let mut runner = Runner::new(&self.kernels);
        let sources = storage::<u32>(runner.gpu(), "a row of form factors", RAYS as usize)?;
        let resources = [sources.as_entire_binding()];
        runner.run(CAST_ROW, &self.setting.common, &[from as u32, RAYS], &resources, 0..RAYS)?;
        let (mut row, links) =
            (vec![0.0; self.patch_count()], runner.read::<u32>(&sources, RAYS as usize)?);
        links
            .into_iter()
            .filter_map(|link| links::source(link, self.patch_count()))
            .for_each(|to| row[to] += 1.0 / RAYS as f32);
        Ok(row)
    }

    /// The surface that a sensor lies on, if it does: just behind it, and facing much the same way.
    pub fn under(&self, [position, normal]: [Vec3; 2]) -> Option<Located> {
        let reach = 0.01 * self.bounds().radius().min(2.0);
        let (place, _) = self.locate(position + 0.01 * reach * normal, -normal, reach)?;
        (self.surface(place.surface).facing(place.spot.face).normalize().dot(normal) > 0.9)
            .then_some(place)
    }
}

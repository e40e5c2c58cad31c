//! The soft particles of all emitters in one table, so that flames and their smoke sort together.
//! Shader side: `shaders/render/gather.wgsl`.

use glam::Vec4;
use inbetween_core::{Drawing, Setting};
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Sort, Table};
use inbetween_shaders::GATHER;
use wgpu::{BindingResource, BufferUsages, CommandEncoder};

use super::{Emitted, noise};
use crate::{Eye, Shot, pipelines::Layouts};

const LABEL: &str = "the sprites";
/// The shader's `SPRITE_ENTRIES`.
const ENTRIES: usize = 3;
const KEY_BYTES: u32 = 3;

pub(crate) struct Sprites {
    pub(crate) count: u32,
    /// Light adds in any order, so they are sorted only if some are smoke.
    pub(crate) sorted: bool,
    pub(crate) wisps: bool,
    capacity: usize,
    table: Table,
    sort: Option<Sort>,
    noise: wgpu::TextureView,
    /// The subject's revision that the table holds, and the plane that it is sorted from.
    holds: (Option<u64>, Option<Vec4>),
}

/// Dotted with (point, 1), it gives the distance ahead of the eye.
fn plane(eye: &Eye) -> Vec4 {
    eye.forward().extend(-eye.forward().dot(eye.position))
}

impl Sprites {
    /// Submits whatever brings `kept` up to date. `None` if the shot has no soft particle.
    pub(crate) fn fitting(
        kept: Option<Self>,
        gpu: &Gpu,
        shot: &Shot,
    ) -> Result<Option<Self>, GpuError> {
        let soft = Vec::from_iter(shot.subject.swarms.iter().filter(|it| it.body().is_none()));
        let count: usize = soft.iter().map(|it| it.swarm.count as usize).sum();
        if count == 0 {
            return Ok(None);
        }
        Table::check_size(gpu, LABEL, ENTRIES * count)?;
        let mut sprites = match kept {
            Some(kept) if (count..8 * count + 1024).contains(&kept.capacity) => kept,
            kept => {
                Self::new(gpu, count, kept.map_or_else(|| noise::tile(gpu), |kept| kept.noise))?
            }
        };
        sprites.count = count as u32;
        sprites.sorted = soft.iter().any(|it| it.emitter.drawing() == Drawing::Smoke);
        sprites.wisps = soft.iter().any(|it| it.emitter.number(Setting::Wisps) > 0.0);
        let from = plane(&shot.eye) - Vec4::W * shot.eye.near;
        let wanted = (Some(shot.subject.revision), sprites.sorted.then_some(from));
        if sprites.holds != wanted {
            gpu.submit(|encoder| {
                if sprites.holds.0 != wanted.0 {
                    sprites.gather(gpu, encoder, &soft)?;
                }
                wanted.1.map_or(Ok(()), |from| sprites.sort(gpu, encoder, from))
            })?;
            sprites.holds = wanted;
        }
        Ok(Some(sprites))
    }

    fn new(gpu: &Gpu, count: usize, noise: wgpu::TextureView) -> Result<Self, GpuError> {
        // Room to grow, unless there are so many that it might be what does not fit.
        let capacity = count + (count / 2).min(1 << 16);
        Ok(Self {
            count: 0,
            sorted: false,
            wisps: false,
            capacity,
            table: Table::new(gpu, LABEL, ENTRIES * capacity)?,
            sort: None,
            noise,
            holds: (None, None),
        })
    }

    fn gather(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        soft: &[&Emitted],
    ) -> Result<(), GpuError> {
        let mut first = 0;
        for Emitted { swarm, emitter, .. } in soft {
            let look = [Setting::Brightness, Setting::Wisps, Setting::Trail, Setting::Spin]
                .map(|setting| emitter.number(setting).to_bits());
            let batch = [&[first, swarm.count, emitter.drawing() as u32][..], &look].concat();
            let batch = gpu.buffer_of(LABEL, &batch, BufferUsages::STORAGE)?;
            let bound =
                [Bound::ReadOnly(&batch), Bound::Sampled(&swarm.table), Bound::Output(&self.table)];
            gpu.dispatch(encoder, Kernel::new(GATHER, "gather"), &bound, swarm.count);
            first += swarm.count;
        }
        Ok(())
    }

    fn sort(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        from: Vec4,
    ) -> Result<(), GpuError> {
        let sort = self
            .sort
            .take()
            .map_or_else(|| Sort::new(gpu, "sorting the smoke", self.capacity), Ok)?;
        let sight = [from.to_array().map(f32::to_bits), [self.count, 0, 0, 0]];
        let sight = gpu.buffer_of(LABEL, &sight, BufferUsages::STORAGE)?;
        let own =
            [Bound::ReadOnly(&sight), Bound::Table(&self.table), Bound::Storage(sort.pairs())];
        let bound = [[Bound::Unused; 3], own];
        gpu.dispatch(
            encoder,
            Kernel::new(GATHER, "key_by_depth"),
            bound.as_flattened(),
            self.count,
        );
        self.sort.insert(sort).run(gpu, encoder, self.count, KEY_BYTES)
    }

    /// Group 1 of `shaders/render/sprites.wgsl`.
    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        shot: &Shot,
        distances: &wgpu::TextureView,
    ) -> Result<wgpu::BindGroup, GpuError> {
        let [width, height] = shot.size.map(|side| side as f32);
        let pixels_per_metre = 0.5 * height / shot.eye.half_extent(width / height).y;
        let grounded = f32::from(shot.look.grid && shot.traced.is_none());
        let camera = gpu.uniform(&[
            plane(&shot.eye),
            Vec4::new(shot.eye.near, pixels_per_metre, grounded, 0.0),
        ])?;
        let order = self
            .sort
            .as_ref()
            .map_or_else(|| gpu.words(LABEL, 0), |sort| Ok(sort.pairs().clone()))?;
        let resources = [
            camera.as_entire_binding(),
            self.table.binding(),
            order.as_entire_binding(),
            BindingResource::TextureView(distances),
            BindingResource::TextureView(&self.noise),
            BindingResource::Sampler(&layouts.tiling),
        ];
        Ok(gpu.bind(&layouts.particles.sprites, resources))
    }
}

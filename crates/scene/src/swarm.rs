//! Particles as they are shown. Shader side: `shaders/common/particle.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};
use inbetween_core::{Aabb, NodeId};
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};

/// One emitter's particles at one time, oldest first, with gaps where some have died.
#[derive(Clone, Debug)]
pub struct Swarm {
    pub node: NodeId,
    /// How many places of the table are in use.
    pub count: u32,
    /// How many were born before the one in the first place. A particle keeps its number for life.
    pub first: u64,
    /// [`Particle`] values. It may be used again once its last share is dropped.
    pub table: Arc<Table>,
    /// Around a sample of them, so a few may lie outside.
    pub bounds: Aabb,
}

/// In the world.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Particle {
    pub position: Vec3,
    /// Its width, which is 0 if it is not alive, and otherwise never.
    pub size: f32,
    pub velocity: Vec3,
    /// In seconds.
    pub age: f32,
    /// A member of a flock faces +Z with +Y up, and a leaf's normal is +Y.
    pub rotation: Quat,
    /// Half floats.
    color: [u16; 4],
    /// Seconds into its model's clip, which loops.
    pub phase: f32,
    /// A random number of its own, from 0 to 1.
    pub chance: f32,
}

impl Particle {
    /// Table entries for each.
    pub const ENTRIES: usize = size_of::<Self>() / 16;

    /// Linear, not premultiplied, and without its emitter's brightness.
    pub fn color(&self) -> Vec4 {
        self.color.map(|bits| half::f16::from_bits(bits).to_f32()).into()
    }

    pub fn with_color(self, color: Vec4) -> Self {
        Self { color: color.to_array().map(|part| half::f16::from_f32(part).to_bits()), ..self }
    }
}

impl Swarm {
    /// Those whose numbers are multiples of `every`, to draw. They are numbered anew.
    pub fn thinned(&self, gpu: &Gpu, every: u32) -> Result<Self, GpuError> {
        let first = self.first.div_ceil(every.into());
        let skipped = (first * u64::from(every) - self.first) as u32;
        let count = self.count.saturating_sub(skipped).div_ceil(every);
        let entries = count * Particle::ENTRIES as u32;
        let (table, choice) = (
            Table::new(gpu, "the particles", entries as usize)?,
            gpu.uniform(&[skipped, every, count])?,
        );
        let bound = [Bound::Uniform(&choice), Bound::Table(&self.table), Bound::Output(&table)];
        gpu.submit(|encoder| {
            gpu.dispatch(encoder, Kernel::new(inbetween_shaders::THIN, "thin"), &bound, entries)
        });
        Ok(Self { count, first, table: Arc::new(table), ..*self })
    }

    /// Waits for the device and copies out those that are alive, each with its number.
    pub fn read(&self, gpu: &Gpu) -> Result<Vec<(u64, Particle)>, GpuError> {
        let entries = self.table.read(gpu)?;
        let all = entries.chunks_exact(Particle::ENTRIES).take(self.count as usize);
        let all = all
            .map(|entries| bytemuck::pod_read_unaligned::<Particle>(bytemuck::cast_slice(entries)));
        Ok((self.first..).zip(all).filter(|(_, particle)| particle.size > 0.0).collect())
    }
}

//! The light that comes straight from each channel. Shader side: `direct.wgsl`.

use bytemuck::{Pod, Zeroable};
use inbetween_core::Aabb;
use inbetween_gpu::GpuError;

use crate::{
    kernels::{ADD_CHANNEL, Common, INHERIT, Runner, SHINE, SIFT_PATCHES, storage},
    lights::Channel,
    zones::Zones,
};

/// In a scene with more triangles, rays take so many steps that an invocation casts fewer.
const MOST_NODES_FOR_LONG_ROUNDS: u32 = 400_000;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    zones: Zones,
    channel: u32,
    samples: u32,
    rounds: [f32; 2],
    tolerance: f32,
    floor: f32,
    keeping: u32,
}

/// What has changed since some tallies were made.
#[derive(Clone, Copy)]
pub(crate) enum Since<'a> {
    /// The patches, and what is in these places.
    Geometry(&'a [Aabb]),
    GeometryAndLight,
    Light,
}

/// How many shadow rays, or half as many in a very large scene, a patch casts to a channel: at least, and at most while its error is over a
/// share of its light and the `floor`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Care {
    pub(crate) rays: [u32; 2],
    pub(crate) tolerance: f32,
    pub(crate) floor: f32,
}

/// What one channel gives each patch.
#[derive(Clone, Debug)]
pub(crate) struct Tallies(wgpu::Buffer);

impl Tallies {
    pub(crate) fn new(runner: &Runner, common: &Common) -> Result<Self, GpuError> {
        storage::<[f32; 8]>(runner.gpu(), "the direct light", common.sections.patch_count as usize)
            .map(Self)
    }

    /// Takes over what still holds of the same channel's tallies for the patches before.
    pub(crate) fn inherit(
        &self,
        runner: &mut Runner,
        common: &Common,
        channel: u32,
        last: &Self,
        since: Since,
    ) -> Result<(), GpuError> {
        let (disturbed, keeping) = match since {
            Since::Geometry(disturbed) => (disturbed, 0),
            Since::GeometryAndLight => (&[][..], 1),
            Since::Light => (&[][..], 2),
        };
        let job = Job { zones: Zones::new(disturbed), channel, keeping, ..Job::zeroed() };
        runner.run(
            INHERIT,
            common,
            &job,
            &[&self.0, &last.0].map(wgpu::Buffer::as_entire_binding),
            0..common.sections.patch_count,
        )
    }

    /// Casts the rays that any patch still lacks.
    pub(crate) fn shine(
        &self,
        runner: &mut Runner,
        common: &Common,
        (index, channel): (u32, &Channel),
        states: &wgpu::Buffer,
        care: Care,
    ) -> Result<(), GpuError> {
        let (lone_lamp, count) =
            (channel.sharp && channel.glow_count == 1, common.sections.patch_count);
        let samples = if lone_lamp || common.sections.corners_at > MOST_NODES_FOR_LONG_ROUNDS {
            8
        } else {
            16
        };
        let rounds = care.rays.map(|rays| if lone_lamp { 1 } else { rays.div_ceil(16) });
        let job = Job {
            channel: index,
            samples,
            rounds: rounds.map(|it| it as f32),
            tolerance: care.tolerance,
            floor: care.floor,
            ..Job::zeroed()
        };
        let worklist = storage::<u32>(runner.gpu(), "the direct light", count as usize + 1)?;
        let resources = [&self.0, states, &worklist].map(wgpu::Buffer::as_entire_binding);
        loop {
            match runner.sift(SIFT_PATCHES, common, &job, &resources, &worklist, count)? {
                0 => return Ok(()),
                // Rounds go in pairs, each of which fills the gaps of the other.
                listed => (0..rounds[1].min(2))
                    .try_for_each(|_| runner.run(SHINE, common, &job, &resources, 0..listed))?,
            }
        }
    }

    /// Adds the channel to the patches' direct light. Channel 0 starts it afresh.
    pub(crate) fn add(
        &self,
        runner: &mut Runner,
        common: &Common,
        channel: u32,
        states: &wgpu::Buffer,
    ) -> Result<(), GpuError> {
        let resources = [&self.0, states].map(wgpu::Buffer::as_entire_binding);
        runner.run(
            ADD_CHANNEL,
            common,
            &Job { channel, ..Job::zeroed() },
            &resources,
            0..common.sections.patch_count,
        )
    }
}

//! Particles as they look at one time. Shader side: `show.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A, Vec4};
use inbetween_core::{Aabb, Actor, NodeId, Setting};
use inbetween_gpu::{Bound, GpuError, Kernel, Table};
use inbetween_scene::{Particle, Swarm};
use inbetween_shaders::SHOW;

use super::Cloud;
use crate::{clock, work::Work};

/// How many particles the bounds are taken from.
const SAMPLES: usize = 1024;

/// The shader's `Look`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Look {
    colors: [Vec4; 3],
    growth: Vec3,
    middle: f32,
    count: u32,
    number: u32,
    kept: u32,
    shift: u32,
    seconds: f32,
    back: f32,
    seed: u32,
    /// Size, its variation, colour variation, spin and pace.
    rest: [f32; 5],
}

/// A share of the way through the step that led to `later`. `earlier` is needed unless that is all of it.
pub(crate) fn show(
    work: &mut Work,
    (node, own): (NodeId, &Actor),
    earlier: Option<&Cloud>,
    later: &Cloud,
    share: f32,
) -> Result<Swarm, GpuError> {
    use Setting::*;
    let Some(particles) = &later.table else {
        let table = Arc::new(Table::new(&work.gpu, "the particles", Particle::ENTRIES)?);
        return Ok(Swarm { node, count: 0, first: later.first, table, bounds: Aabb::EMPTY });
    };
    let earlier = earlier.and_then(|cloud| Some((cloud.table.as_ref()?, cloud.stride)));
    let look = work.gpu.uniform(&Look {
        colors: [ColorAtBirth, ColorInMiddle, ColorAtDeath].map(|setting| own.color(setting)),
        growth: own.vector(Growth),
        middle: own.number(Middle),
        count: later.count,
        number: later.first as u32,
        kept: earlier.map_or(0, |_| later.kept()),
        shift: later.left,
        seconds: clock::SECONDS,
        back: (1.0 - share) * clock::SECONDS,
        seed: own.whole(Seed),
        rest: [Size, SizeVariation, ColorVariation, Spin, Pace].map(|setting| own.number(setting)),
    })?;
    let (earlier, earlier_stride) = earlier.unwrap_or((particles, later.stride));
    let steered = later.stride == 4
        && (own.behaviour().steers() || own.behaviour() == inbetween_core::Behaviour::Leaves);
    let constants = &[
        ("STRIDE", later.stride),
        ("EARLIER_STRIDE", earlier_stride),
        ("STEERED", steered.into()),
    ];
    let table = work.table(later.count as usize * Particle::ENTRIES)?;
    let bound = [
        Bound::Uniform(&look),
        Bound::Table(earlier),
        Bound::Table(particles),
        Bound::Output(&table),
    ];
    work.run(Kernel { shader: SHOW, entry: "show", constants }, &bound, later.count, 3)?;

    let samples = work.gpu.words("the particles' bounds", 4 * SAMPLES)?;
    let bound = [
        Bound::Uniform(&look),
        Bound::Unused,
        Bound::Table(&table),
        Bound::Unused,
        Bound::Storage(&samples),
    ];
    work.run(Kernel::new(SHOW, "sample"), &bound, SAMPLES as u32, 1)?;
    work.finish()?;
    let alive = work.gpu.read::<Vec4>(&samples)?.into_iter().filter(|sample| sample.w > 0.0);
    let boxes =
        alive.map(|sample| Aabb::around([sample.truncate()]).grown(Vec3A::splat(sample.w / 2.0)));
    Ok(Swarm {
        node,
        count: later.count,
        first: later.first,
        table,
        bounds: boxes.fold(Aabb::EMPTY, Aabb::union),
    })
}

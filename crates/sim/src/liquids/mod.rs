//! Liquids, as particles that keep their distance. `docs/liquids.md` has the method.

mod fill;
mod floats;
mod inflow;
mod lattice;
mod pace;
mod show;
mod solids;
mod stepping;
mod surface;
mod tally;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use inbetween_core::{NodeId, Role};
use inbetween_gpu::{GpuError, Table};

use self::{floats::Float, inflow::Spout, stepping::Room, tally::Tally};
use crate::{SimError, beat::Beat, matter::Showing};

/// In one liquid, with those that have drained away.
pub(crate) const MOST_DROPS: u32 = 1_000_000;

/// The shader's `Drop`: one particle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Droplet {
    position: Vec3,
    densities: [u16; 2],
    velocity: Vec3,
    age: f32,
}

impl Droplet {
    const ENTRIES: usize = size_of::<Self>() / 16;

    fn new(position: Vec3, velocity: Vec3, age: f32) -> Self {
        Self { position, densities: [u16::MAX / 2; 2], velocity, age }
    }

    fn table(gpu: &inbetween_gpu::Gpu, drops: &[Self]) -> Result<Table, GpuError> {
        Table::of(gpu, "a liquid's particles", bytemuck::cast_slice(drops).to_vec())
    }
}

/// One liquid after a step.
#[derive(Clone, Debug)]
struct Pool {
    node: NodeId,
    spacing: f32,
    /// In order of birth. Neither table is written again.
    drops: Arc<Table>,
    count: u32,
    /// With how many particles they are listed for.
    springs: Option<(Arc<Table>, u32)>,
    /// The speed of sound, and the pressure over the density that it has lately borne at its deepest.
    sound: f32,
    load: f32,
    tally: Tally,
    spout: Spout,
    floats: Vec<Float>,
}

/// All of them, after a step.
#[derive(Debug, Default)]
pub(crate) struct State {
    pools: Vec<Pool>,
}

impl State {
    pub(crate) fn bytes(&self) -> u64 {
        let entries = |pool: &Pool| {
            pool.drops.capacity() + pool.springs.as_ref().map_or(0, |(it, _)| it.capacity())
        };
        16 * self.pools.iter().map(entries).sum::<usize>() as u64
    }
}

/// It keeps only what saves time, and nothing that has a say in a result.
#[derive(Default)]
pub(crate) struct Solver {
    rooms: Vec<Room>,
}

impl Solver {
    pub(crate) fn step(&mut self, beat: &mut Beat, before: &State) -> Result<State, SimError> {
        let (nodes, mut pools) = (beat.nodes(Role::Liquid), Vec::new());
        self.rooms.resize_with(nodes.len(), Room::default);
        for (place, (node, room)) in nodes.into_iter().zip(&mut self.rooms).enumerate() {
            let start = before.pools.get(place).cloned().map_or_else(|| fill::pool(beat, node), Ok);
            let pool =
                start.and_then(|pool| room.step(beat, pool)).map_err(|cause| match cause {
                    Stop::Gpu(error @ (GpuError::Failed(_) | GpuError::NoAdapter)) => error.into(),
                    cause => beat.refuse(node, cause),
                })?;
            tally::measure(beat, &pool);
            pools.push(pool);
        }
        Ok(State { pools })
    }

    pub(crate) fn show(
        &mut self,
        showing: &mut Showing,
        ends: [&State; 2],
    ) -> Result<(), SimError> {
        let mut pairs = ends[0].pools.iter().zip(&ends[1].pools);
        Ok(pairs.try_for_each(|(earlier, later)| show::show(showing, [earlier, later]))?)
    }
}

/// Why one liquid's step was not taken.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(
        "it would take about {0:.0} particles, and a liquid can have {MOST_DROPS}. Raise its spacing, or pour less"
    )]
    TooMany(f64),
    #[error(
        "its mesh is more than {0} spacings long, or fills too little of its box. Raise its spacing"
    )]
    TooWide(u32),
    #[error("more than {0} {1} act on it")]
    Crowded(usize, &'static str),
}

//! Particles: born from emitters, pushed by forces, stopped by colliders.

mod advance;
mod births;
mod colliders;
mod cue;
mod forces;
mod show;
mod state;

use std::sync::Arc;

use inbetween_core::Document;
use inbetween_gpu::{Gpu, GpuError, Scan, Table};

pub(crate) use self::{
    cue::{Cue, notices},
    show::show,
    state::Cloud,
};
use crate::{
    SimError,
    clock::{self, Step},
    grid::{Grid, Neighbours},
    surfaces::Surfaces,
    work::Work,
};

/// One emitter's impacts and deaths in one step.
struct Events {
    /// Four entries for each particle.
    table: Arc<Table>,
    /// A mark for each particle's impact, and then for each one's death.
    marks: Scan,
    particles: u32,
}

/// Stands in for whatever a kernel has no use for.
struct Blanks {
    read: Table,
    written: Table,
    marks: wgpu::Buffer,
    neighbours: Neighbours,
}

/// It keeps only what saves time, and nothing that has a say in a result.
pub(crate) struct Solver {
    blanks: Blanks,
    surfaces: Surfaces,
    /// For each emitter.
    grids: Vec<Option<Grid>>,
    events: Vec<Option<Events>>,
}

impl Solver {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let blank = || Table::new(gpu, "nothing", 1);
        let blanks = Blanks {
            read: blank()?,
            written: blank()?,
            marks: gpu.words("nothing", 1)?,
            neighbours: Neighbours::none(gpu)?,
        };
        Ok(Self { blanks, surfaces: Surfaces::default(), grids: Vec::new(), events: Vec::new() })
    }

    /// `cues` and `before` have an item for each emitter.
    pub(crate) fn step(
        &mut self,
        work: &mut Work,
        document: &Document,
        step: Step,
        cues: &[Cue],
        before: &[Cloud],
    ) -> Result<Vec<Cloud>, SimError> {
        self.grids.resize_with(cues.len(), || None);
        self.events.resize_with(cues.len(), || None);
        let mut after = Vec::new();
        for (index, (cue, before)) in cues.iter().zip(before).enumerate() {
            let is_followed = cues.iter().any(|other| other.births.follows == Some(index));
            let stepped =
                self.step_emitter(work, document, (index, is_followed), (step, cue), before);
            after.push(stepped.map_err(|cause| match cause {
                Stop::Gpu(error @ (GpuError::Failed(_) | GpuError::NoAdapter)) => error.into(),
                cause => SimError::Refused {
                    node: document.node_label(cue.node),
                    time: clock::time_of(step),
                    cause: cause.to_string(),
                },
            })?);
        }
        self.surfaces.end_step();
        Ok(after)
    }

    fn step_emitter(
        &mut self,
        work: &mut Work,
        document: &Document,
        (index, is_followed): (usize, bool),
        (step, cue): (Step, &Cue),
        before: &Cloud,
    ) -> Result<Cloud, Stop> {
        let source = cue.births.follows.and_then(|source| self.events[source].as_ref());
        let (batches, owed) = cue.births.batches(work, before.owed, source)?;
        let born = batches.iter().map(|batch| batch.count).sum::<u64>();
        let mut cloud = before.after(step, born, cue.births.lifetime(), cue.stride())?;
        cloud.owed = owed;
        let marks = self.events[index].take().map(|events| events.marks);
        if cloud.count == 0 {
            return Ok(cloud);
        }
        Table::check_size(
            &work.gpu,
            "its particles",
            cloud.count as usize * inbetween_scene::Particle::ENTRIES,
        )?;

        let mut newborn = None;
        if born > 0 {
            let source = cue.births.follows.and_then(|source| self.events[source].as_ref());
            let mesh = cue
                .births
                .mesh
                .as_ref()
                .map(|mesh| self.surfaces.table(&work.gpu, document, std::slice::from_ref(mesh)))
                .transpose()?;
            let table = mesh
                .as_deref()
                .or(source.map(|events| &*events.table))
                .unwrap_or(&self.blanks.read);
            let marks = source.map_or(&self.blanks.marks, |events| events.marks.numbers());
            newborn = Some(cue.births.emit(work, &batches, &cloud, (table, marks))?);
        }

        let events = is_followed.then(|| Events::new(work, marks, cloud.count)).transpose()?;
        if cue.search_radius().is_some() {
            self.grids[index] =
                Some(Grid::fitting(self.grids[index].take(), &work.gpu, cloud.count)?);
        }
        let advance = advance::Advance {
            cue,
            step,
            cloud: &cloud,
            blanks: &self.blanks,
            surfaces: &*self.surfaces.table(&work.gpu, document, &cue.colliders.meshes)?,
            grid: self.grids[index].as_ref(),
            events: events.as_ref(),
        };
        cloud.table = Some(advance.run(work, before, newborn)?);
        events.iter().for_each(|events| work.record(|gpu, encoder| events.marks.run(gpu, encoder)));
        self.events[index] = events;
        Ok(cloud)
    }
}

impl Events {
    fn new(work: &mut Work, kept: Option<Scan>, particles: u32) -> Result<Self, GpuError> {
        let needed = 2 * particles as usize;
        let kept = kept.filter(|kept| (needed..=2 * needed + 64).contains(&kept.capacity()));
        let marks = kept.map_or_else(
            || Scan::new(&work.gpu, "its impacts and deaths", needed + needed / 8),
            Ok,
        )?;
        work.record(|_, encoder| encoder.clear_buffer(marks.numbers(), 0, None));
        Ok(Self { table: work.table(2 * needed)?, marks, particles })
    }
}

/// Why one emitter's step was not taken.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(
        "it would have {0} particles at once, and an emitter can have {most}. Lower its rate, burst or lifetime",
        most = state::MOST_PARTICLES
    )]
    TooMany(u64),
    #[error("more than {0} {1} act on it. Put those that other emitters need below them")]
    Crowded(usize, &'static str),
}

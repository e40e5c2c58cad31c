//! Launching the substeps of one emitter. Shader side: `step.wgsl` and `advance.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use inbetween_core::Behaviour;
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel, Table};
use inbetween_shaders::ADVANCE;

use super::{
    Blanks, Cloud, Cue, Events, Stop,
    colliders::{self, Solid},
    forces::{self, Field},
};
use crate::{
    clock::Step,
    grid::{Grid, Neighbours},
    work::Work,
};

const MOST_FIELDS: usize = 64;
const MOST_SOLIDS: usize = 128;

/// The shader's `Span`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Span {
    source_first: u32,
    first: u32,
    count: u32,
    total: u32,
    number: u32,
    salt: u32,
    shares: [f32; 2],
}

/// Some of the particles, and where they are before a substep.
struct Run {
    table: Arc<Table>,
    stride: u32,
    span: Span,
}

pub(super) struct Advance<'a> {
    pub(super) cue: &'a Cue,
    pub(super) step: Step,
    /// Who is there after the step.
    pub(super) cloud: &'a Cloud,
    pub(super) blanks: &'a Blanks,
    pub(super) surfaces: &'a Table,
    pub(super) grid: Option<&'a Grid>,
    pub(super) events: Option<&'a Events>,
}

impl Advance<'_> {
    pub(super) fn run(
        &self,
        work: &mut Work,
        before: &Cloud,
        newborn: Option<Arc<Table>>,
    ) -> Result<Arc<Table>, Stop> {
        let (cue, cloud) = (self.cue, self.cloud);
        let fields = Vec::from_iter(cue.forces.lists.iter().flatten().map(|field| field.0));
        if fields.len() > MOST_FIELDS {
            return Err(Stop::Crowded(MOST_FIELDS, "forces"));
        } else if cue.colliders.lists.iter().flatten().count() > MOST_SOLIDS {
            return Err(Stop::Crowded(MOST_SOLIDS, "colliders"));
        }
        let old = before.table.clone().filter(|_| cloud.kept() > 0).map(|table| Run {
            table,
            stride: before.stride,
            span: Span { source_first: cloud.left, count: cloud.kept(), ..self.whole() },
        });
        let new = newborn.map(|table| Run {
            table,
            stride: cloud.stride,
            span: Span { first: cloud.kept(), count: cloud.born, ..self.whole() },
        });
        let mut runs = Vec::from_iter(old.into_iter().chain(new));
        let is_in_place = runs.len() == 1 && runs[0].span.source_first == 0;
        if runs[0].stride != cloud.stride || (cue.search_radius().is_some() && !is_in_place) {
            runs = vec![self.joined(work, &runs)?];
        }

        let (law, constants) = (work.gpu.uniform(&cue.law.0)?, self.constants());
        let cost = 1
            + 40 * u32::from(cue.search_radius().is_some())
            + 20 * cue.colliders.meshes.len() as u32
            + fields.len() as u32;
        let mut around: Option<(Vec<Solid>, wgpu::Buffer)> = None;
        for substep in 0..cue.substeps {
            let shares = [substep, substep + 1].map(|end| end as f32 / cue.substeps as f32);
            let solids = Vec::from_iter(
                cue.colliders.lists.iter().flatten().map(|solid| solid.0.during(shares)),
            );
            let same = |(kept, _): &(Vec<Solid>, _)| {
                bytemuck::cast_slice::<_, u8>(kept) == bytemuck::cast_slice::<_, u8>(&solids)
            };
            let buffer = around.take().filter(same).map_or_else(
                || surroundings(&work.gpu, &fields, &solids),
                |(_, buffer)| Ok(buffer),
            )?;
            let around = &around.insert((solids, buffer)).1;
            let neighbours = self.neighbours(work, &runs[0].table, &law)?;
            let [grid, starts, sorted] =
                neighbours.as_ref().unwrap_or(&self.blanks.neighbours).bound();
            let after = self.table(work)?;
            let salt = ((self.step as u32).wrapping_mul(128) + substep) | 1 << 31;
            for run in &runs {
                for skipped in (0..run.span.count).step_by(work.slice(cost) as usize) {
                    let count = work.slice(cost).min(run.span.count - skipped);
                    let span = Span {
                        source_first: run.span.source_first + skipped,
                        first: run.span.first + skipped,
                        count,
                        salt,
                        shares,
                        ..run.span
                    };
                    let bound = [
                        Bound::Uniform(&work.gpu.uniform(&span)?),
                        Bound::Uniform(&law),
                        Bound::Table(&run.table),
                        Bound::Output(&after),
                        Bound::Uniform(around),
                        Bound::Sampled(self.surfaces),
                        grid,
                        starts,
                        sorted,
                        Bound::Output(
                            self.events.map_or(&self.blanks.written, |events| &events.table),
                        ),
                        Bound::Storage(
                            self.events.map_or(&self.blanks.marks, |events| events.marks.numbers()),
                        ),
                    ];
                    work.run(
                        Kernel { shader: ADVANCE, entry: "advance", constants: &constants },
                        &bound,
                        count,
                        cost,
                    )?;
                }
            }
            runs = vec![Run { table: after, stride: cloud.stride, span: self.whole() }];
        }
        Ok(runs.remove(0).table)
    }

    fn whole(&self) -> Span {
        Span {
            count: self.cloud.count,
            total: self.cloud.count,
            number: self.cloud.first as u32,
            ..Span::default()
        }
    }

    fn table(&self, work: &mut Work) -> Result<Arc<Table>, GpuError> {
        work.table((self.cloud.count * self.cloud.stride) as usize)
    }

    /// The kernel is compiled for how many there are of each kind of force and collider, so that it
    /// has no code for those that are not there.
    fn constants(&self) -> Vec<(&'static str, u32)> {
        let cue = self.cue;
        let counts =
            cue.forces.lists.iter().map(Vec::len).chain(cue.colliders.lists.iter().map(Vec::len));
        let lists =
            forces::LISTS.into_iter().chain(colliders::LISTS).zip(counts.map(|count| count as u32));
        lists
            .chain([
                ("BEHAVIOUR", cue.behaviour as u32),
                ("STRIDE", self.cloud.stride),
                ("EVENTS", self.events.is_some().into()),
                ("MOVING", cue.colliders.move_at_all().into()),
                ("ROUGH", cue.colliders.are_rough().into()),
                ("QUADRATIC", cue.forces.may_be_quadratic().into()),
            ])
            .collect()
    }

    fn joined(&self, work: &mut Work, runs: &[Run]) -> Result<Run, GpuError> {
        let table = self.table(work)?;
        for run in runs {
            let constants = &[("STRIDE", self.cloud.stride), ("SOURCE_STRIDE", run.stride)];
            let bound = [
                Bound::Uniform(&work.gpu.uniform(&run.span)?),
                Bound::Unused,
                Bound::Table(&run.table),
                Bound::Output(&table),
            ];
            work.run(
                Kernel { shader: ADVANCE, entry: "carry", constants },
                &bound,
                run.span.count,
                1,
            )?;
        }
        Ok(Run { table, stride: self.cloud.stride, span: self.whole() })
    }

    fn neighbours(
        &self,
        work: &mut Work,
        particles: &Table,
        law: &wgpu::Buffer,
    ) -> Result<Option<Neighbours>, GpuError> {
        let Some((grid, radius)) = self.grid.zip(self.cue.search_radius()) else { return Ok(None) };
        let (count, width) =
            (self.cloud.count, if self.cue.behaviour == Behaviour::Gravel { 2 } else { 1 });
        let points = work.table((count * width) as usize)?;
        let constants = &[("BEHAVIOUR", self.cue.behaviour as u32), ("STRIDE", self.cloud.stride)];
        let bound = [
            Bound::Uniform(&work.gpu.uniform(&self.whole())?),
            Bound::Uniform(law),
            Bound::Table(particles),
            Bound::Output(&points),
        ];
        work.run(Kernel { shader: ADVANCE, entry: "list", constants }, &bound, count, 1)?;
        grid.build(work, &points, [count, width], radius).map(Some)
    }
}

/// The shader's `Surroundings`.
fn surroundings(gpu: &Gpu, fields: &[Field], solids: &[Solid]) -> Result<wgpu::Buffer, GpuError> {
    let mut bytes = bytemuck::cast_slice::<_, u8>(fields).to_vec();
    bytes.resize(MOST_FIELDS * size_of::<Field>(), 0);
    let size = bytes.len() + MOST_SOLIDS * size_of::<Solid>();
    bytes.extend(bytemuck::cast_slice(solids));
    let buffer =
        gpu.buffer("the forces and colliders", size as u64, wgpu::BufferUsages::UNIFORM)?;
    gpu.write(&buffer, &bytes);
    Ok(buffer)
}

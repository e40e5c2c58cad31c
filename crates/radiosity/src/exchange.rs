//! Passing light between patches until it has converged. Shader side: `exchange.wgsl`, `smooth.wgsl`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use inbetween_gpu::{GpuError, Table};

use crate::{
    kernels::{BEGIN_SMOOTHING, Common, GATHER, PRESENT, Runner, SEND, SMOOTH, storage},
    patches::SMOOTHING_LEVELS,
};

/// A room that reflects all that it may takes about half as many.
const MOST_SWEEPS: usize = 400;
/// Patches gather in this many blocks, each of which sees what those before it have just sent.
const BLOCKS: u32 = 6;
/// A patch darker than this share of the mean is judged as if it were that bright.
pub(crate) const DARK: f32 = 0.02;

/// The shader's `State`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct State {
    pub(crate) bounced: Vec3,
    pub(crate) sky: f32,
    pub(crate) soft: Vec3,
    pub(crate) variance: f32,
    pub(crate) sharp: Vec4,
    pub(crate) sent: Vec4,
    pub(crate) correction: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Job {
    quick: u32,
    least_power: f32,
}

/// The light on some patches.
#[derive(Debug)]
pub(crate) struct Exchange {
    pub(crate) states: wgpu::Buffer,
    pub(crate) links: Table,
    pub(crate) areas: Vec<f32>,
    sent: Table,
    reports: wgpu::Buffer,
}

impl Exchange {
    pub(crate) fn new(
        runner: &mut Runner,
        common: &Common,
        links: Table,
        areas: Vec<f32>,
        states: &[State],
    ) -> Result<Self, GpuError> {
        let gpu = runner.gpu();
        let exchange = Self {
            states: storage::<State>(gpu, "the patches' light", states.len())?,
            sent: Table::new(gpu, "the patches' light", states.len() + 1)?,
            reports: storage::<Vec2>(gpu, "the patches' light", states.len())?,
            links,
            areas,
        };
        gpu.write(&exchange.states, states);
        exchange.send(runner, common, exchange.all(), f32::MAX)?;
        Ok(exchange)
    }

    pub(crate) fn all(&self) -> Range<u32> {
        0..self.areas.len() as u32
    }

    /// Light is linear, so when all its sources are scaled alike, this is where sweeps would end.
    pub(crate) fn scale(&self, runner: &mut Runner, factor: Vec3) -> Result<(), GpuError> {
        let mut states: Vec<State> = runner.read(&self.states, self.areas.len())?;
        for state in &mut states {
            state.bounced *= factor;
            state.sent *= factor.extend(1.0);
            state.correction *= factor.extend(1.0);
        }
        runner.gpu().write(&self.states, &states);
        Ok(())
    }

    pub(crate) fn gather(
        &self,
        runner: &mut Runner,
        common: &Common,
        patches: Range<u32>,
        quick: bool,
    ) -> Result<(), GpuError> {
        let resources =
            [self.states.as_entire_binding(), self.links.binding(), self.sent.binding()];
        runner.run(
            GATHER,
            common,
            &Job { quick: quick.into(), least_power: 0.0 },
            &resources,
            patches,
        )
    }

    /// Those with at least so much unsent power let the others see their radiosity.
    pub(crate) fn send(
        &self,
        runner: &mut Runner,
        common: &Common,
        patches: Range<u32>,
        least_power: f32,
    ) -> Result<(), GpuError> {
        let resources = [
            self.states.as_entire_binding(),
            self.reports.as_entire_binding(),
            self.sent.binding(),
        ];
        runner.run(SEND, common, &Job { quick: 0, least_power }, &resources, patches)
    }

    /// Gauss-Seidel, by blocks.
    pub(crate) fn sweep(
        &self,
        runner: &mut Runner,
        common: &Common,
        blocks: u32,
        quick: bool,
    ) -> Result<(), GpuError> {
        let count = self.all().end;
        (0..count).step_by(count.div_ceil(blocks).max(1) as usize).try_for_each(|first| {
            let block = first..count.min(first + count.div_ceil(blocks));
            self.gather(runner, common, block.clone(), quick)?;
            self.send(runner, common, block, 0.0)
        })
    }

    /// For each patch, what it had left to send when last asked to, and all that it reflects.
    pub(crate) fn reports(&self, runner: &mut Runner) -> Result<Vec<Vec2>, GpuError> {
        runner.read(&self.reports, self.areas.len())
    }

    /// How much the last sweep changed a lit patch, on average, as a share of its light. So a dim room
    /// must converge as well as a bright one.
    fn change(&self, runner: &mut Runner) -> Result<f32, GpuError> {
        let reports = self.reports(runner)?;
        let lit =
            || reports.iter().zip(&self.areas).filter(|(report, _)| report.max_element() > 0.0);
        let (area, power) = lit().fold((1e-30, 0.0), |(area, power), (report, own)| {
            (area + own, power + own * report.y)
        });
        let floor = DARK * power / area + 1e-30;
        Ok(lit().map(|(report, own)| own * (report.x / (report.y + floor)).min(1.0)).sum::<f32>()
            / area)
    }

    /// Sweeps until the error that is left is about `tolerance`. `ratio` is how much of a change was
    /// left after a sweep when that was last seen, and the result is the same for now.
    ///
    /// Most sweeps follow only a patch's first bundle, and take the rest from the last full sweep.
    pub(crate) fn converge(
        &self,
        runner: &mut Runner,
        common: &Common,
        tolerance: f32,
        mut ratio: f32,
    ) -> Result<f32, GpuError> {
        self.send(runner, common, self.all(), 0.0)?;
        let (mut quick, mut last) = (self.change(runner)? > tolerance, None);
        for _ in 0..MOST_SWEEPS {
            self.sweep(runner, common, BLOCKS, quick)?;
            let change = self.change(runner)?;
            // The first sweeps after a change also settle its noise, which dies away faster.
            if let Some(last) = last.filter(|_| quick) {
                ratio = f32::clamp(change / f32::max(last, 1e-30), (ratio - 0.1).max(0.3), 0.98);
            }
            let converged = change * ratio / (1.0 - ratio) < tolerance;
            if converged && !quick {
                break;
            }
            (last, quick) = (Some(change).filter(|_| quick), !converged);
        }
        Ok(ratio)
    }

    /// The lists of `present` in `smooth.wgsl`, and a copy of what has been sent.
    pub(crate) fn show(
        &self,
        runner: &mut Runner,
        common: &Common,
    ) -> Result<[Table; 2], GpuError> {
        let table = |entries: usize| Table::new(runner.gpu(), "the patches' light", entries);
        let count = self.areas.len();
        let (mut from, mut to, shown, sent) =
            (table(count)?, table(count)?, table(4 * count)?, table(count + 1)?);
        let levels = (0..SMOOTHING_LEVELS as u32).map(|level| (SMOOTH, level));
        for (kernel, level) in [(BEGIN_SMOOTHING, 0)].into_iter().chain(levels) {
            runner.run(
                kernel,
                common,
                &level,
                &[self.states.as_entire_binding(), from.binding(), to.binding()],
                self.all(),
            )?;
            std::mem::swap(&mut from, &mut to);
        }
        runner.run(
            PRESENT,
            common,
            &0u32,
            &[self.states.as_entire_binding(), from.binding(), shown.binding()],
            self.all(),
        )?;
        let resources =
            [self.states.as_entire_binding(), self.reports.as_entire_binding(), sent.binding()];
        runner.run(
            SEND,
            common,
            &Job { quick: 0, least_power: f32::MAX },
            &resources,
            self.all(),
        )?;
        runner.finish()?;
        Ok([shown, sent])
    }
}

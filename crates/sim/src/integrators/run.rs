//! Every step of every method, from time 0. Shader side: `shaders/sim/integrators.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec4, Vec4};
use inbetween_core::{Actor, Problem, Setting};
use inbetween_gpu::{Bound, Gpu, GpuError, Kernel};
use inbetween_shaders::INTEGRATORS;

use super::{Fate, Method, exact};
use crate::keyed::Keyed;

pub(super) const MOST_STEPS: usize = 200_000;

/// The settings at a step's start, which hold for all of it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Step {
    pub(super) length: f32,
    pub(super) stiffness: f32,
    pub(super) damping: f32,
}

impl Step {
    fn new(problem: Problem, actor: &Actor) -> Self {
        Self {
            length: actor.number(Setting::Step),
            stiffness: actor.number(Setting::Stiffness),
            damping: if problem == Problem::Spring { actor.number(Setting::Damping) } else { 0.0 },
        }
    }
}

/// Everything that a run depends on. A longer one starts with the steps of a shorter.
#[derive(Debug, PartialEq)]
pub(super) struct Plan {
    pub(super) problem: Problem,
    start: Vec4,
    pub(super) steps: Vec<Step>,
    /// When each step starts, and when the last one ends.
    pub(super) times: Vec<f64>,
}

impl Plan {
    /// It goes past `until`, unless that takes too many steps.
    pub(super) fn new(lesson: &Keyed, problem: Problem, until: f64) -> Self {
        let first = lesson.at(0.0);
        let settles = [Setting::Step, Setting::Stiffness, Setting::Damping]
            .into_iter()
            .filter_map(|setting| lesson.settles(setting))
            .fold(0.0, f64::max);
        let (mut steps, mut times) = (Vec::new(), vec![0.0]);
        let (mut step, mut time) = (Step::new(problem, &first), 0.0);
        while time <= until && steps.len() < MOST_STEPS {
            let settled = time >= settles;
            time += f64::from(step.length);
            steps.push(step);
            times.push(time);
            if !settled {
                step = Step::new(problem, &lesson.at(time));
            }
        }
        Self { problem, start: exact::start(problem, &first), steps, times }
    }

    pub(super) fn end(&self) -> f64 {
        self.times[self.steps.len()]
    }

    /// The step that a time is in, and how long that has been going.
    pub(super) fn find(&self, time: f64) -> (usize, f64) {
        let time = time.clamp(0.0, self.end());
        let step = self.times[1..self.steps.len()].partition_point(|&start| start <= time);
        (step, time - self.times[step])
    }
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) plan: Plan,
    /// At each of the plan's times.
    pub(super) states: Vec<[Vec4; 5]>,
    pub(super) exact: Vec<DVec4>,
    /// For each method that is stopped, why, and in which step.
    pub(super) fates: [Option<(Fate, usize)>; 5],
}

impl Run {
    /// The shader's `BATCH`.
    const BATCH: usize = 128;

    pub(super) fn new(gpu: &Gpu, plan: Plan) -> Result<Self, GpuError> {
        const LABEL: &str = "the integrators' steps";
        let methods = Method::ALL.len();
        let steps = gpu.buffer_of(LABEL, &plan.steps, wgpu::BufferUsages::STORAGE)?;
        let states = gpu.words(LABEL, 4 * methods * plan.times.len())?;
        let progress = gpu.words(LABEL, 3 * methods)?;
        gpu.write(&states, &[plan.start; 5]);
        let kernel = Kernel {
            constants: &[("ORBIT", (plan.problem == Problem::Orbit).into())],
            ..Kernel::new(INTEGRATORS, "advance")
        };
        let bound = [Bound::ReadOnly(&steps), Bound::Storage(&states), Bound::Storage(&progress)];
        for slice in plan.steps.chunks(32 * Self::BATCH) {
            gpu.submit(|encoder| {
                for _ in slice.chunks(Self::BATCH) {
                    gpu.dispatch(encoder, kernel, &bound, methods as u32);
                }
            });
        }
        let flow = |state: &mut DVec4, &step: &Step| {
            *state = exact::flow(plan.problem, *state, step, step.length.into());
            Some(*state)
        };
        let start = plan.start.as_dvec4();
        let exact = [start].into_iter().chain(plan.steps.iter().scan(start, flow)).collect();
        let progress: Vec<[u32; 3]> = gpu.read(&progress)?;
        let fates = std::array::from_fn(|method| {
            let [_, fate, taken] = progress[method];
            [None, Some(Fate::BlewUp), Some(Fate::Fell)][fate as usize].zip(Some(taken as usize))
        });
        Ok(Self { states: gpu.read(&states)?, exact, fates, plan })
    }
}

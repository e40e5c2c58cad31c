//! What a run shows at one time.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use inbetween_core::{Aabb, NodeId, Problem};

use super::{
    Method, exact,
    run::{MOST_STEPS, Run},
};

/// Why a method is held still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It went a kilometre away, or as fast as 1,000 km/s.
    BlewUp,
    /// Into the star.
    Fell,
}

/// A weight or a planet. Its offset is from the spring's rest or from the star.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bob {
    pub offset: Vec2,
    pub velocity: Vec2,
    /// In J/kg.
    pub energy: f32,
}

/// One node's five methods and their exact solution, at one time. Where a method is asked for, `None`
/// means the exact solution.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub node: NodeId,
    pub(super) time: f64,
    pub(super) run: Arc<Run>,
}

impl Lesson {
    /// Everything is shown within this, in the node's own axes.
    pub const BOARD: Aabb =
        Aabb { min: glam::Vec3A::new(-3.75, 0.0, -0.15), max: glam::Vec3A::new(3.75, 2.4, 0.15) };
    /// How far from its anchor a bob can be shown.
    pub const REACH: f32 = 0.8;

    pub fn problem(&self) -> Problem {
        self.run.plan.problem
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// Where the rest of a method's spring is shown, or its star.
    pub fn anchor(method: Method) -> Vec3 {
        Vec3::new(1.5 * (method as usize as f32 - 2.0), 1.3, 0.0)
    }

    /// How large the problem is shown.
    pub fn scale(&self) -> f32 {
        if self.problem() == Problem::Orbit { 0.2 } else { 1.0 }
    }

    /// Where an offset is shown in a method's column.
    pub fn place(&self, method: Method, offset: Vec2) -> Vec3 {
        Self::anchor(method) + (offset * self.scale()).clamp_length_max(Self::REACH).extend(0.0)
    }

    pub fn bob(&self, method: Option<Method>) -> Bob {
        self.bob_at(method, self.time)
    }

    /// A method goes straight from step to step.
    pub(crate) fn bob_at(&self, method: Option<Method>, time: f64) -> Bob {
        let (plan, (index, since)) = (&self.run.plan, self.run.plan.find(time));
        let step = plan.steps[index];
        let share = (since / f64::from(step.length)) as f32;
        let state = match method {
            None => exact::flow(plan.problem, self.run.exact[index], step, since).as_vec4(),
            _ => self.state(method, index).lerp(self.state(method, index + 1), share),
        };
        let energy = |state| exact::energy(plan.problem, state, step.stiffness);
        let energy = match method {
            None => energy(state),
            _ => {
                let [before, after] = [index, index + 1].map(|at| energy(self.state(method, at)));
                before + (after - before) * share
            }
        };
        Bob { offset: state.xy(), velocity: state.zw(), energy }
    }

    fn state(&self, method: Option<Method>, index: usize) -> Vec4 {
        match method {
            Some(method) => self.run.states[index][method as usize],
            None => self.run.exact[index].as_vec4(),
        }
    }

    /// Offsets up to now, over some of the laps that the first orbit takes.
    pub fn trail(&self, method: Option<Method>, laps: f64) -> Vec<Vec2> {
        const POINTS_A_LAP: f64 = 64.0;
        let end = method.and_then(|it| self.fate(it)).map_or(self.time, |(_, time)| time);
        let span = laps * exact::period(self.run.plan.steps[self.run.plan.find(end).0].stiffness);
        // At first, the exact solution shows the lap that is to come.
        let (end, pieces) =
            (if method.is_none() { end.max(span) } else { end }, laps * POINTS_A_LAP);
        let start = (end - span).max(0.0);
        let time = |piece: u32| start + (end - start) * f64::from(piece) / pieces;
        (0..=pieces as u32).map(|piece| self.bob_at(method, time(piece)).offset).collect()
    }

    /// Times and energies at the starts of about `most` steps at most, up to a time or until the
    /// method is stopped.
    pub fn energies(&self, method: Option<Method>, until: f64, most: usize) -> Vec<(f64, f32)> {
        let plan = &self.run.plan;
        let fate = method.and_then(|method| self.run.fates[method as usize]);
        let last = fate.map_or(usize::MAX, |(fate, step)| step + usize::from(fate == Fate::BlewUp));
        let last = last.min(plan.find(until).0 + 1);
        let sample = |index: usize| {
            let stiffness = plan.steps[index.min(plan.steps.len() - 1)].stiffness;
            (plan.times[index], exact::energy(plan.problem, self.state(method, index), stiffness))
        };
        (0..last).step_by(last / most + 1).chain([last]).map(sample).collect()
    }

    /// Why and when a method was stopped, if it has been by now.
    pub fn fate(&self, method: Method) -> Option<(Fate, f64)> {
        let (fate, step) = self.run.fates[method as usize]?;
        Some((fate, self.run.plan.times[step + 1])).filter(|&(_, time)| time <= self.time)
    }

    /// If the settings now make a method unstable, a sentence with the bound that they break.
    pub fn instability(&self, method: Method) -> Option<String> {
        let (plan, (index, _)) = (&self.run.plan, self.run.plan.find(self.time));
        let step = plan.steps[index];
        let tightness = exact::tightness(plan.problem, self.state(None, index), step.stiffness);
        let (longest, bound) = method.bound(tightness, step.damping.into())?;
        let label = method.label();
        if longest <= 0.0 {
            return Some(format!(
                "{label} is unstable at every step: with no damping, it never has {bound}"
            ));
        }
        let place = if plan.problem == Problem::Orbit { " nearest the star" } else { "" };
        let decimals = (2.0 - longest.log10().floor()).max(0.0) as usize;
        (f64::from(step.length) >= longest).then(|| {
            format!(
                "{label} is unstable: it needs {bound}{place}, so a step under {longest:.decimals$} s"
            )
        })
    }

    /// What a student should be told.
    pub fn remarks(&self) -> Vec<String> {
        let of = |method: Method| {
            let fate = self.fate(method).map(|(fate, time)| {
                let what = match fate {
                    Fate::BlewUp => "blew up",
                    Fate::Fell => "fell into the star",
                };
                format!("{} {what} at {time:.2} s, and is held there", method.label())
            });
            self.instability(method).into_iter().chain(fate)
        };
        let end = self.run.plan.end();
        let ended = (self.time > end)
            .then(|| format!("The lesson stops at {end:.0} s, after {MOST_STEPS} steps"));
        Method::ALL.into_iter().flat_map(of).chain(ended).collect()
    }
}

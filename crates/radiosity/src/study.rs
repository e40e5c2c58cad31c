//! Solving from darkness by each of the classic methods, for students to watch.

use std::sync::Arc;

use inbetween_gpu::GpuError;

use crate::{
    Solution, Solver,
    exchange::{Exchange, State},
};

/// How many sweeps a study goes on for.
pub const STUDIED_SWEEPS: u32 = 12;
/// Gauss-Seidel and shooting take their patches in this many turns a sweep, where one at a time
/// would leave a GPU idle.
const TURNS: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Every patch gathers from the last sweep's light, so a sweep is one bounce.
    #[default]
    Jacobi,
    /// Patches gather in turn, and see what those before them have just found.
    GaussSeidel,
    /// The patches with the most unshot power send it first. A sweep is as many shots as patches.
    Shooting,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Jacobi, Self::GaussSeidel, Self::Shooting];

    pub fn label(self) -> &'static str {
        ["Jacobi", "Gauss-Seidel", "Shooting"][self as usize]
    }
}

/// One method at work on the patches and links of a solution.
pub struct Study {
    method: Method,
    base: Arc<Solution>,
    exchange: Exchange,
    /// Before any sweep and after each, the power that is still to be passed on, as a share of what
    /// the direct light alone gives off.
    pub residuals: Vec<f32>,
    whole: f32,
}

impl Study {
    /// Starts with the direct light of a solver's last solution, and no other.
    pub fn new(solver: &mut Solver, method: Method) -> Result<Self, GpuError> {
        let (base, states) = solver.last()?;
        let dark = Vec::from_iter(states.iter().map(|it| State {
            sky: it.sky,
            soft: it.soft,
            sharp: it.sharp,
            ..State::default()
        }));
        let areas = base.setting.patches.iter().map(|(_, patch)| patch.area).collect();
        let exchange = Exchange::new(
            &mut solver.runner,
            &base.setting.common,
            base.links.clone(),
            areas,
            &dark,
        )?;
        let mut study = Self { method, base, exchange, residuals: Vec::new(), whole: 0.0 };
        study.whole = study.unshot(solver)?.iter().sum();
        study.residuals.push(f32::from(study.whole > 0.0));
        Ok(study)
    }

    /// Each patch's power, once it has gathered all that has been sent.
    fn unshot(&self, solver: &mut Solver) -> Result<Vec<f32>, GpuError> {
        let (runner, common, it) = (&mut solver.runner, &self.base.setting.common, &self.exchange);
        it.gather(runner, common, it.all(), false)?;
        it.send(runner, common, it.all(), f32::MAX)?;
        Ok(it
            .reports(runner)?
            .iter()
            .zip(&it.areas)
            .map(|(report, area)| report.x * area)
            .collect())
    }

    pub fn sweep(&mut self, solver: &mut Solver) -> Result<(), GpuError> {
        let (common, it) = (&self.base.setting.common, &self.exchange);
        match self.method {
            Method::Jacobi => it.send(&mut solver.runner, common, it.all(), 0.0)?,
            Method::GaussSeidel => it.sweep(&mut solver.runner, common, TURNS, false)?,
            Method::Shooting => {
                for _ in (0..TURNS / 2).filter(|_| !it.areas.is_empty()) {
                    let mut powers = self.unshot(solver)?;
                    let last = powers.len() / (TURNS / 2) as usize;
                    let least = *powers.select_nth_unstable_by(last, |a, b| b.total_cmp(a)).1;
                    it.send(&mut solver.runner, common, it.all(), least)?;
                }
            }
        }
        self.residuals.push(self.unshot(solver)?.iter().sum::<f32>() / self.whole.max(1e-30));
        Ok(())
    }

    /// The light as it stands.
    pub fn solution(&self, solver: &mut Solver) -> Result<Arc<Solution>, GpuError> {
        let [shown, sent] = self.exchange.show(&mut solver.runner, &self.base.setting.common)?;
        Ok(Arc::new(Solution { shown, sent, ..(*self.base).clone() }))
    }

    /// A solver's last solution, after only so many sweeps from darkness.
    pub fn after(
        solver: &mut Solver,
        method: Method,
        sweeps: u32,
    ) -> Result<Arc<Solution>, GpuError> {
        let mut study = Self::new(solver, method)?;
        (0..sweeps).try_for_each(|_| study.sweep(solver))?;
        study.solution(solver)
    }
}

//! Following a scene, one whole solution at a time.
//!
//! A step first takes in whatever has changed. Once nothing has, further steps bring the rays that
//! were put off, refine the patches and add links, until the solution is settled.

use std::{collections::VecDeque, sync::Arc};

use inbetween_gpu::{GpuError, Table};

use crate::{
    Kernels, Snapshot, Solution,
    direct::{Care, Since, Tallies},
    exchange::{Exchange, State},
    kernels::Runner,
    lights::{self, Channel},
    links::{self, Turn},
    maps::Maps,
    patches::{Descent, Origin, Patches, Scheme},
    plan::Survey,
    solution::Setting,
    world::World,
};

/// The error that sweeps may leave, in a rough step and in the last.
const ROUGH: f32 = 0.008;
const SETTLED: f32 = 0.001;
/// While things move, a step looks again at about this many bundles, on a CPU and on a GPU.
const BUNDLES_WHILE_MOVING: [u32; 2] = [8_000, 500_000];

/// What is still to do once the scene holds still.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Chore {
    CatchUp,
    Refine,
    AddLinks,
    Settle,
}

/// The last solution, with all that the next can start from.
struct Current {
    solution: Arc<Solution>,
    tallies: Vec<Tallies>,
    exchange: Exchange,
}

/// What one step's patches and links are to be.
struct Layout {
    world: Arc<World>,
    patches: Arc<Patches>,
    descent: Descent,
    bundles: Vec<u32>,
    turn: Turn,
}

pub struct Solver {
    pub(crate) runner: Runner,
    current: Option<Current>,
    changed: Option<Arc<Snapshot>>,
    chores: VecDeque<Chore>,
    moves: u32,
    /// How much of a change is left after a sweep.
    ratio: f32,
}

impl Solver {
    pub fn new(kernels: &Kernels) -> Self {
        Self {
            runner: Runner::new(kernels),
            current: None,
            changed: None,
            chores: VecDeque::new(),
            moves: 0,
            ratio: 0.5,
        }
    }

    /// The settled light of a scene, from nothing. It depends on the snapshot alone.
    pub fn solve(kernels: &Kernels, snapshot: Snapshot) -> Result<Arc<Solution>, GpuError> {
        let mut solver = Self::new(kernels);
        solver.follow(snapshot);
        solver.settle()
    }

    /// Makes this the scene that the next step lights.
    pub fn follow(&mut self, snapshot: Snapshot) {
        let same =
            self.current.as_ref().is_some_and(|it| *it.solution.setting.snapshot == snapshot);
        self.changed = (!same).then(|| Arc::new(snapshot));
    }

    /// How many more steps it would take to settle.
    pub fn steps_left(&self) -> usize {
        self.chores.len() + usize::from(self.changed.is_some())
    }

    /// Takes every step that is left.
    pub fn settle(&mut self) -> Result<Arc<Solution>, GpuError> {
        while self.steps_left() > 0 {
            self.step()?;
        }
        self.solution()
    }

    /// The next solution, or the last again if it is settled. After a failure, it starts afresh.
    pub fn step(&mut self) -> Result<Arc<Solution>, GpuError> {
        let is_new = self.changed.is_some();
        let stage = if is_new { "Radiosity: first step" } else { "Radiosity: refining" };
        let _span = self.runner.gpu().span(stage);
        let next = match (self.changed.take(), self.current.take()) {
            (Some(snapshot), last) => self.take_in(snapshot, last),
            (None, Some(last)) => {
                let chores = self.chores.clone();
                self.runner.optional = true;
                let improved = self.improve(&last);
                let interrupted = self.runner.is_interrupted();
                self.runner.optional = false;
                match improved {
                    Err(_) if interrupted => {
                        self.chores = chores;
                        Ok(last)
                    }
                    other => other.map(|better| better.unwrap_or(last)),
                }
            }
            (None, None) => Err(no_scene()),
        };
        Ok(self.current.insert(next.inspect_err(|_| self.chores.clear())?).solution.clone())
    }

    fn take_in(
        &mut self,
        snapshot: Arc<Snapshot>,
        last: Option<Current>,
    ) -> Result<Current, GpuError> {
        // Patches hold the means of their textures, so new textures mean new patches.
        let mut last = last
            .filter(|it| it.solution.setting.maps.suit(&snapshot, &it.solution.setting.snapshot));
        let solution = last.as_ref().map(|it| it.solution.clone());
        let before = solution.as_ref().map(|it| &it.setting);
        let maps = before.map_or_else(
            || Arc::new(Maps::new(self.runner.gpu(), &snapshot)),
            |it| it.maps.clone(),
        );
        let moved = World::following(&snapshot, before.map(|it| &*it.world)).map(Arc::new);
        let world = moved
            .clone()
            .or(before.map(|it| it.world.clone()))
            .expect("with no world before, there is a new one");
        let channels =
            lights::channels(&snapshot, &maps, &world, before.map_or(&[], |it| &it.channels));
        let redivided = before.is_none_or(|it| it.snapshot.lighting != snapshot.lighting);
        let behind = moved.is_some() || self.chores.contains(&Chore::CatchUp);
        let refining = [Chore::Refine; 3].into_iter().filter(|_| snapshot.lighting.adaptive);
        self.chores = (behind && before.is_some())
            .then_some(Chore::CatchUp)
            .into_iter()
            .chain(refining)
            .chain([Chore::AddLinks, Chore::Settle])
            .collect();
        let care = Care { rays: [32; 2], tolerance: 0.0, floor: 0.0 };
        if moved.is_none()
            && !redivided
            && let Some(last) = last.take()
        {
            return self.relight(last, snapshot, channels, care);
        }

        let scheme = Scheme::new(
            &world,
            snapshot.lighting.patch_size,
            before.filter(|_| !redivided).map(|it| it.patches.scheme),
        );
        let plain = vec![Default::default(); world.objects.len()];
        let old = before.map(|it| (&*it.world, &*it.patches));
        let (patches, descent) =
            Patches::new(&snapshot, &maps, &world, scheme, old, redivided.then_some(&plain))?;
        let bundles = inherited(&descent, before, |_| 1);
        let most = BUNDLES_WHILE_MOVING[usize::from(!self.runner.gpu().is_software())];
        let stride = bundles.iter().sum::<u32>().div_ceil(most).clamp(1, 8);
        self.moves += 1;
        let layout = Layout {
            world,
            patches: Arc::new(patches),
            descent,
            bundles,
            turn: Turn { stride, phase: self.moves % stride },
        };
        self.rebuild(last.as_ref(), snapshot, maps, channels, layout, care, ROUGH)
    }

    /// `None` if there is nothing to do.
    fn improve(&mut self, last: &Current) -> Result<Option<Current>, GpuError> {
        let Some(chore) = self.chores.pop_front() else { return Ok(None) };
        let solution = &last.solution;
        let survey = Survey::new(
            &solution.setting.patches,
            last.states(&mut self.runner)?,
            &solution.shown.read(self.runner.gpu())?,
        );
        let Setting { snapshot, maps, world, patches, channels, .. } = &solution.setting;
        let (now, floor) = (solution.setting.bundles(), survey.floor);
        let mut layout = Layout {
            world: world.clone(),
            patches: patches.clone(),
            descent: Descent::unchanged(patches.len()),
            bundles: now.clone(),
            turn: Turn::ALL,
        };
        let care = match chore {
            Chore::CatchUp | Chore::Refine => Care { rays: [32, 128], tolerance: 0.04, floor },
            Chore::AddLinks | Chore::Settle => Care { rays: [64, 512], tolerance: 0.01, floor },
        };
        let tolerance = if chore == Chore::Settle { SETTLED } else { ROUGH };
        match chore {
            Chore::CatchUp => {}
            Chore::Refine => {
                let cells = survey.refinement(patches);
                if cells.iter().eq(patches.divisions.iter().map(|it| &it.refined)) {
                    self.chores.retain(|&it| it != Chore::Refine);
                    return self.improve(last);
                }
                let (refined, descent) = Patches::new(
                    snapshot,
                    maps,
                    world,
                    patches.scheme,
                    Some((world, patches)),
                    Some(&cells),
                )?;
                layout = Layout {
                    patches: Arc::new(refined),
                    bundles: inherited(&descent, Some(&solution.setting), |parent| {
                        parent.div_ceil(4)
                    }),
                    descent,
                    ..layout
                };
            }
            Chore::AddLinks | Chore::Settle => {
                layout.bundles = survey.bundles(patches, &now);
                // The first estimate of the noise is itself noisy, so it is trusted only halfway.
                if chore == Chore::AddLinks {
                    layout
                        .bundles
                        .iter_mut()
                        .zip(&now)
                        .for_each(|(wanted, &now)| *wanted = now.max(wanted.div_ceil(3)));
                }
            }
        }
        self.rebuild(
            Some(last),
            snapshot.clone(),
            maps.clone(),
            channels.clone(),
            layout,
            care,
            tolerance,
        )
        .map(Some)
    }

    /// New colours and lights on the same patches and links. Only a light that has moved casts rays.
    fn relight(
        &mut self,
        last: Current,
        snapshot: Arc<Snapshot>,
        channels: Vec<Channel>,
        care: Care,
    ) -> Result<Current, GpuError> {
        let before = &last.solution.setting;
        let setting = Setting::new(
            self.runner.gpu(),
            snapshot,
            before.maps.clone(),
            (before.world.clone(), before.world_table.clone()),
            (before.patches.clone(), before.patch_table.clone()),
            channels,
        )?;
        let mut tallies = Vec::new();
        for channel in (0..).zip(&setting.channels) {
            let (runner, common) = (&mut self.runner, &setting.common);
            tallies.push(match last.tallies_of(channel.1) {
                Some((kept, false)) => kept.clone(),
                old => {
                    let new = Tallies::new(runner, common)?;
                    old.map(|(old, _)| new.inherit(runner, common, channel.0, old, Since::Light))
                        .transpose()?;
                    new.shine(runner, common, channel, &last.exchange.states, care)?;
                    new
                }
            });
        }
        let sources = |it: &Setting| {
            Vec::from_iter(it.channels.iter().map(|it| it.color).chain([it.snapshot.sky]))
        };
        if let Some(factor) = lights::common_factor(&sources(before), &sources(&setting)) {
            last.exchange.scale(&mut self.runner, factor)?;
        }
        self.conclude(setting, tallies, last.exchange, ROUGH)
    }

    #[expect(clippy::too_many_arguments, reason = "they are the inputs of a solution")]
    fn rebuild(
        &mut self,
        last: Option<&Current>,
        snapshot: Arc<Snapshot>,
        maps: Arc<Maps>,
        channels: Vec<Channel>,
        layout: Layout,
        care: Care,
        tolerance: f32,
    ) -> Result<Current, GpuError> {
        let Layout { world, patches, descent, bundles, turn } = layout;
        let runner = &mut self.runner;
        let old_states = last.map(|it| it.states(runner)).transpose()?.unwrap_or_default();
        let before = last.map(|it| &it.solution.setting);
        let kept =
            before.filter(|it| Arc::ptr_eq(&it.world, &world)).map(|it| it.world_table.clone());
        let world_table = kept.map_or_else(|| world.upload(runner.gpu(), &snapshot), Ok)?;
        let patch_table = Arc::new(patches.upload(
            runner.gpu(),
            &world,
            &descent,
            &bundles,
            before.map(|it| &*it.patch_table),
        )?);
        let setting = Setting::new(
            runner.gpu(),
            snapshot,
            maps,
            (world, world_table),
            (patches, patch_table),
            channels,
        )?;
        let common = &setting.common;

        let old_links: Option<&Table> = last.map(|it| &it.exchange.links);
        let links = links::trace(
            runner,
            common,
            &setting.patch_table,
            old_links,
            &descent.disturbed,
            turn,
        )?;
        let states = Vec::from_iter(
            descent
                .origins
                .iter()
                .map(|origin| origin.patch().map_or(State::default(), |old| old_states[old])),
        );
        let exchange = Exchange::new(
            runner,
            common,
            links,
            setting.patches.iter().map(|(_, patch)| patch.area).collect(),
            &states,
        )?;
        // The links have changed, so the quick sweeps need a new correction.
        exchange.gather(runner, common, exchange.all(), false)?;
        let mut tallies = Vec::new();
        for channel in (0..).zip(&setting.channels) {
            let new = Tallies::new(runner, common)?;
            if let Some((old, moved)) = last.and_then(|it| it.tallies_of(channel.1)) {
                new.inherit(
                    runner,
                    common,
                    channel.0,
                    old,
                    if moved {
                        Since::GeometryAndLight
                    } else {
                        Since::Geometry(&descent.disturbed)
                    },
                )?;
            }
            new.shine(runner, common, channel, &exchange.states, care)?;
            tallies.push(new);
        }
        self.conclude(setting, tallies, exchange, tolerance)
    }

    fn conclude(
        &mut self,
        setting: Setting,
        tallies: Vec<Tallies>,
        exchange: Exchange,
        tolerance: f32,
    ) -> Result<Current, GpuError> {
        let (runner, common) = (&mut self.runner, &setting.common);
        // With no channel at all, an empty one puts out the light that was there.
        let none = tallies.is_empty().then(|| Tallies::new(runner, common)).transpose()?;
        for (channel, it) in (0..).zip(tallies.iter().chain(&none)) {
            it.add(runner, common, channel, &exchange.states)?;
        }
        self.ratio = exchange.converge(runner, common, tolerance, self.ratio)?;
        let [shown, sent] = exchange.show(runner, common)?;
        let solution = Solution {
            kernels: runner.kernels.clone(),
            setting,
            links: exchange.links.clone(),
            shown,
            sent,
            steps_left: self.chores.len(),
        };
        Ok(Current { solution: Arc::new(solution), tallies, exchange })
    }

    pub(crate) fn has_changed(&self) -> bool {
        self.changed.is_some()
    }

    pub(crate) fn has_solution(&self) -> bool {
        self.current.is_some()
    }

    pub(crate) fn solution(&self) -> Result<Arc<Solution>, GpuError> {
        self.current.as_ref().map(|it| it.solution.clone()).ok_or_else(no_scene)
    }

    /// The last solution, and its patches' light.
    pub(crate) fn last(&mut self) -> Result<(Arc<Solution>, Vec<State>), GpuError> {
        let current = self.current.as_ref().ok_or_else(no_scene)?;
        Ok((current.solution.clone(), current.states(&mut self.runner)?))
    }
}

fn no_scene() -> GpuError {
    GpuError::Failed("it was given no scene to light".into())
}

/// A patch that is as it was keeps its bundles, and `within` gives those of a part of one.
fn inherited(descent: &Descent, before: Option<&Setting>, within: impl Fn(u32) -> u32) -> Vec<u32> {
    let old = before.map(Setting::bundles).unwrap_or_default();
    let count = |origin: &Origin| match *origin {
        Origin::New => 1,
        Origin::Within(patch) => within(old[patch as usize]),
        Origin::Moved(patch) | Origin::Same(patch) => old[patch as usize],
    };
    descent.origins.iter().map(count).collect()
}

impl Current {
    fn states(&self, runner: &mut Runner) -> Result<Vec<State>, GpuError> {
        runner.read(&self.exchange.states, self.exchange.areas.len())
    }

    /// Those of the same light, and whether it has moved since.
    fn tallies_of(&self, channel: &Channel) -> Option<(&Tallies, bool)> {
        let (old, tallies) = self
            .solution
            .setting
            .channels
            .iter()
            .zip(&self.tallies)
            .find(|(old, _)| old.source == channel.source)?;
        Some((tallies, old.entries != channel.entries))
    }
}

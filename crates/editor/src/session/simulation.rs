//! The scene's simulations, kept up with by a simulator in the background.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use inbetween_core::{
    Moment, NodeId, Role, USUAL_LENGTH,
    edit::{Edit, Substance},
};
use inbetween_gpu::Gpu;
use inbetween_sim::{Live, Progress};

use super::{Action, Session};

/// In seconds.
const RAGDOLL_FALLS_FOR: f32 = 3.0;
/// How long a frame waits for its particles, on a GPU and on a CPU, before it shows older ones.
const PATIENCE: [Duration; 2] = [Duration::from_millis(8), Duration::from_millis(120)];
/// Asking for a frame at once would bring two.
const SOON: Duration = Duration::from_millis(1);
/// Catching up for fewer seconds than this is not worth a word.
const BRIEF: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Simulation {
    pub(crate) progress: Progress,
    /// Counts the changes of what the stage is given to show.
    pub(crate) shown: u64,
    /// `None` while the scene simulates nothing.
    live: Option<Live>,
    /// The revision of the document and the moment that were last looked at.
    asked: Option<(u64, Moment)>,
    /// When it began to catch up, by the interface's clock.
    behind_since: Option<f64>,
}

impl Simulation {
    pub(crate) fn is_on(&self) -> bool {
        self.live.is_some()
    }

    /// Whether what is shown is of another moment than the stage's.
    pub(crate) fn is_behind(&self) -> bool {
        self.behind_since.is_some()
    }

    /// The time that it has reached, once it has been catching up for long enough to say so.
    pub(crate) fn catching_up(&self, now: f64) -> Option<f64> {
        self.progress.catching_up.filter(|_| self.behind_since.is_some_and(|it| now - it >= BRIEF))
    }
}

impl Session {
    /// Asks for the stage's moment, and shows whatever is ready. `budget` is in bytes.
    pub(crate) fn keep_simulated(&mut self, context: &egui::Context, gpu: &Gpu, budget: u64) {
        let (document, it) = (self.stage.document(), &mut self.simulation);
        let now = (self.revision, self.stage.moment().clone());
        let before = it.asked.replace(now.clone());
        if before.as_ref().is_none_or(|(revision, _)| *revision != self.revision) {
            let wake = context.clone();
            let start = || Live::new(gpu, move || wake.request_repaint_after(SOON));
            it.live = document.simulates(self.scene).then(|| it.live.take().unwrap_or_else(start));
        }
        it.progress = it.live.as_mut().map_or_else(Progress::default, |live| {
            live.request(document, self.scene, &now.1, self.playback.seconds()[1], budget);
            let _waiting = gpu.idle();
            let waits = before.as_ref() != Some(&now) || self.playback.is_running();
            live.progress(PATIENCE[usize::from(gpu.is_software())] * u32::from(waits))
        });
        let clock = context.input(|input| input.time);
        if it.is_behind() && it.progress.catching_up.is_none() {
            context.request_repaint_after(SOON);
        }
        it.behind_since = it.progress.catching_up.map(|_| it.behind_since.unwrap_or(clock));
        if let Some(since) = it.behind_since.filter(|since| clock - since < BRIEF) {
            context.request_repaint_after_secs((since + BRIEF - clock) as f32);
        }
        let shown = it.progress.shown.clone();
        if shown.as_ref().map(Arc::as_ptr) != self.stage.simulated().map(Arc::as_ptr) {
            it.shown += 1;
            let is_first = self.stage.simulated().is_none();
            self.stage.thin_heavy_swarms();
            self.stage.show_simulated(shown);
            if is_first {
                self.camera.take_in(&self.stage.hull(&self.focus));
            }
        }
    }

    /// Whether the simulator has yet to hear of something, or to finish it. While the clip plays, it
    /// is enough that this frame is right.
    pub(crate) fn is_simulating(&self) -> bool {
        let Simulation { asked, progress, .. } = &self.simulation;
        let has_heard = asked.as_ref().is_some_and(|(revision, moment)| {
            *revision == self.revision && *moment == self.moment()
        });
        self.simulation.is_on()
            && (!has_heard
                || self.simulation.is_behind()
                || progress.busy && !self.playback.is_running())
    }

    /// What the simulator has to say about nodes that are still there.
    pub(crate) fn simulation_notices(&self) -> impl Iterator<Item = &(NodeId, String)> {
        let nodes = &self.stage.document().nodes;
        let all = self.stage.simulated().into_iter().flat_map(|shown| &shown.notices);
        all.filter(|(node, _)| nodes.get(*node).is_some_and(|node| node.actor.is_some()))
    }

    pub(crate) fn make_of(&mut self, substance: Substance, nodes: Vec<NodeId>) {
        let make = |node: NodeId| Edit::SetSubstance { node: node.into(), substance };
        let edits = nodes.into_iter().map(make).chain(self.time_to_simulate());
        self.perform(Action::new(format!("Make {}", substance.label()), edits));
    }

    /// It takes over at this frame, and the clip is made long enough to see it fall.
    pub(crate) fn make_ragdoll(&mut self) {
        let Some(node) = self.focus.selected else { return };
        let start = self.stage.moment().time.max(0.0) as f32;
        let make = Edit::MakeRagdoll { node: node.into(), start: Some(start) };
        let length = start + RAGDOLL_FALLS_FOR;
        let time = match self.clip() {
            Some((clip, own)) if (1e-6..f64::from(length)).contains(&own.duration()) => {
                vec![Edit::SetClip { clip: clip.into(), length: Some(length), rate: None }]
            }
            _ => self.time_to_simulate(),
        };
        self.perform(Action::new("Make a Ragdoll", [make].into_iter().chain(time)));
    }

    pub(crate) fn add_cape(&mut self) {
        match inbetween_assets::cape_for(self.stage.document()) {
            Ok(edits) => {
                let edits = edits.into_iter().chain(self.time_to_simulate());
                self.perform(Action::new("Add a Cape", edits))
            }
            Err(cause) => self.message = Some(format!("Add a Cape: {cause}")),
        }
    }

    pub(crate) fn shatter(&mut self) {
        let cut = |node: NodeId| Edit::Shatter { node: node.into(), pieces: None, seed: None };
        let edits = Vec::from_iter(self.focus.selection().map(cut).chain(self.time_to_simulate()));
        self.perform(Action::new("Shatter", edits));
    }

    /// Takes the roles from what is selected, and from all below it.
    pub(crate) fn stop_simulating(&mut self) {
        let (document, tops) = (self.document(), Vec::from_iter(self.focus.selection()));
        let acting = document.descend(&tops).filter(|&it| document.nodes[it].actor.is_some());
        let edits = BTreeSet::from_iter(acting).into_iter();
        let edits = edits.map(|node| Edit::SetRole { node: node.into(), role: None });
        self.perform(Action::new("Stop Simulating", edits));
    }

    /// The edits that give a new simulation time to play in, if the timeline has none.
    pub(crate) fn time_to_simulate(&self) -> Vec<Edit> {
        match self.clip() {
            Some((clip, own)) if own.duration() == 0.0 => vec![lengthen(clip)],
            None if self.stage.document().clips.is_empty() => self.first_clip(true),
            _ => Vec::new(),
        }
    }

    /// If some edits have added a simulation, sees to it that there is something to watch.
    pub(super) fn welcome_simulation(&mut self, edits: &[Edit], created: &[NodeId]) {
        let adds = |edit: &Edit| match edit {
            Edit::SetRole { role, .. } => role.is_some_and(Role::moves),
            Edit::MakeRagdoll { .. } | Edit::Shatter { .. } => true,
            _ => matches!(edit, Edit::AddPreset { .. } | Edit::SetSubstance { .. }),
        };
        if !edits.iter().any(adds) {
            return;
        }
        if let Some(&node) = created.first() {
            self.camera.bring_into_view(self.stage.anchor(node));
        }
        let makes_time = edits.iter().any(|edit| matches!(edit, Edit::SetClip { .. }));
        if (makes_time || self.playback.frame() == 0) && self.stage.document().simulates(self.scene)
        {
            self.playback.go_to(0);
            self.playback.toggle_running();
        }
    }

    /// The edits that make the first clip. One that `simulates` lasts as long as playing without it.
    pub(super) fn first_clip(&self, simulates: bool) -> Vec<Edit> {
        let new = Edit::NewClip { name: None, rate: Some(self.playback.rate().0) };
        [new].into_iter().chain(simulates.then(|| lengthen(0))).collect()
    }
}

fn lengthen(clip: usize) -> Edit {
    Edit::SetClip { clip: clip.into(), length: Some(USUAL_LENGTH), rate: None }
}

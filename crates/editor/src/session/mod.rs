//! One open scene, and where the person has got to in it.

mod camera;
mod history;
mod playback;

use std::{collections::BTreeMap, sync::Arc};

use inbetween_core::{Document, Moment, NodeId, Playing};
use inbetween_stage::{Focus, Stage};

pub(crate) use self::{
    camera::Camera,
    history::{Adjustments, History},
    playback::Playback,
};
use crate::loading::{Content, Loaded, Origin};

pub(crate) struct Session {
    /// Tells it from earlier sessions, for the panels' caches.
    pub(crate) id: u64,
    pub(crate) origin: Origin,
    pub(crate) content: Content,
    pub(crate) scene: usize,
    pub(crate) stage: Stage,
    /// For each node, whether it is a joint of a skin.
    pub(crate) is_joint: Vec<bool>,
    pub(crate) playback: Playback,
    pub(crate) camera: Camera,
    pub(crate) focus: Focus,
    /// Morph weights that sliders hold.
    pub(crate) morphs: BTreeMap<(NodeId, usize), f32>,
    pub(crate) history: History,
}

impl Session {
    pub(crate) fn new(id: u64, Loaded { origin, content, scene, stage, hull }: Loaded) -> Self {
        let document = &content.document;
        Self {
            is_joint: document.joint_mask(),
            playback: Playback::new(document),
            camera: Camera::new(document, hull),
            focus: Focus::default(),
            morphs: BTreeMap::new(),
            history: History::default(),
            id,
            origin,
            content,
            scene,
            stage,
        }
    }

    pub(crate) fn document(&self) -> Arc<Document> {
        self.content.document.clone()
    }

    /// Picks up where an older copy of the same file left off. Things are matched by name, since
    /// an exporter may have reordered them.
    pub(crate) fn carry_over(&mut self, before: Self) {
        let (old, new) = (before.document(), self.document());
        let matching = |index: usize, count: usize, same: &dyn Fn(usize) -> bool| {
            (index < count && same(index))
                .then_some(index)
                .or_else(|| (0..count).find(|&other| same(other)))
        };
        let node = |id: NodeId| {
            matching(id, new.nodes.len(), &|other| new.nodes[other].name == old.nodes[id].name)
        };
        let playing = match before.playback.playing() {
            Playing::Clip(clip) => matching(clip, new.clips.len(), &|other| {
                new.clips[other].name == old.clips[clip].name
            })
            .map(Playing::Clip),
            Playing::All if !new.clips.is_empty() => Some(Playing::All),
            _ => None,
        };
        if let Some(playing) = playing {
            self.playback.carry_over(&new, playing, &before.playback);
        }
        self.camera = before.camera.renumbered(node);
        self.focus = Focus {
            selected: before.focus.selected.and_then(node),
            vertex: None,
            hidden: before.focus.hidden.into_iter().filter_map(node).collect(),
            isolated: before.focus.isolated.and_then(node),
        };
        let morphs = before
            .morphs
            .into_iter()
            .filter_map(|((id, target), weight)| Some(((node(id)?, target), weight)));
        self.morphs =
            morphs.filter(|&((id, target), _)| target < new.nodes[id].weights.len()).collect();
    }

    fn moment(&self) -> Moment {
        Moment { morphs: self.morphs.clone(), ..self.playback.moment() }
    }

    /// Moves time on, and poses the stage for this frame.
    pub(crate) fn advance(&mut self, context: &egui::Context) {
        if self.playback.tick(context.input(|input| input.time)) {
            context.request_repaint();
        }
        self.stage.seek(&self.moment());
        self.camera.follow(&self.stage);
        self.camera.make_room(&self.stage, self.playback.playing(), &self.focus);
    }

    /// Ends the frame, and says whether the pose that it showed is out of date. Changes become
    /// one step of the history once the pointer is `at_rest`, so that a drag is one step.
    pub(crate) fn settle(&mut self, at_rest: bool) -> bool {
        if at_rest {
            self.history.record(self.adjustments());
        }
        *self.stage.moment() != self.moment()
    }

    pub(crate) fn toggle_hidden(&mut self, node: NodeId) {
        if !self.focus.hidden.remove(&node) {
            self.focus.hidden.insert(node);
        }
    }

    pub(crate) fn toggle_isolated(&mut self, node: Option<NodeId>) {
        self.focus.isolated = node.filter(|_| self.focus.isolated != node);
    }

    fn adjustments(&self) -> Adjustments {
        Adjustments {
            hidden: self.focus.hidden.clone(),
            isolated: self.focus.isolated,
            morphs: self.morphs.clone(),
        }
    }

    /// Undoes or redoes.
    pub(crate) fn travel(&mut self, step: fn(&mut History) -> &Adjustments) {
        self.history.record(self.adjustments());
        Adjustments {
            hidden: self.focus.hidden,
            isolated: self.focus.isolated,
            morphs: self.morphs,
        } = step(&mut self.history).clone();
    }
}

//! How a scene is first shown. An example comes with the panels and the view that suit it, and a
//! file as it was saved.

use inbetween_assets::{CORNELL, CURVATURE, Example};
use inbetween_core::{Playing, Skinning};
use inbetween_stage::{Coloring, HeatMap, Measure};

use crate::{
    dock::Pane, loading::Origin, panels::rig::Page, preferences::Bookmark, session::Session,
    workspace::Workspace,
};

/// The width over the height that the examples' cameras are placed for, but for the square box.
const COMPOSED_FOR: f32 = 1.6;

impl Workspace {
    /// How one rig was being studied says nothing about the next.
    pub(crate) fn present(&mut self, session: &mut Session) {
        self.skinning = self.skinning.or(Some(Skinning::Own));
        (self.coloring, self.trails, self.onion_skins) = (Coloring::Materials, false, false);
        self.prefer(Pane::Timeline);
        match &session.origin {
            Origin::Example(example) => self.present_example(*example, session),
            Origin::File(path) => {
                self.preferences.bookmarks.get(path).into_iter().for_each(|it| session.turn_to(it))
            }
        }
    }

    fn present_example(&mut self, example: Example, session: &mut Session) {
        let document = session.document();
        if example.compares_skinning {
            self.skinning = None;
        }
        if example.name == CURVATURE.name {
            session.focus.map = Some(HeatMap { measure: Measure::Curvature, range: None });
            self.wanted_rig_page = Some(Page::Maps);
        }
        if let Some(star) = example.star {
            session.focus.select(document.nodes.iter().position(|node| node.name == star));
            (self.trails, self.onion_skins) = (true, true);
            self.prefer(Pane::Curves);
        }
        if (0..document.nodes.len()).any(|it| !document.deformers(it).is_empty()) {
            self.wanted_rig_page = Some(Page::Deform);
        }
        // Nothing tells the free camera yet where the particles will go.
        if example.radiosity || document.simulates(session.scene) {
            session.camera.through = session.stage.cameras().next();
            session.camera.least_aspect = (example.name != CORNELL.name).then_some(COMPOSED_FOR);
        }
        if example.radiosity {
            // Light is at its best once it has stood still.
            session.playback.go_to(0);
            (session.radiosity.on, self.wanted_pane) = (true, Some(Pane::Light));
        }
    }

    /// Brings a pane to the front, unless it is hidden.
    fn prefer(&mut self, pane: Pane) {
        self.wanted_pane = self.preferences.layout.shows(pane).then_some(pane);
    }
}

impl Session {
    pub(crate) fn bookmark(&self) -> Bookmark {
        let document = self.stage.document();
        Bookmark {
            clip: self.clip().map(|(clip, _)| document.clip_label(clip)),
            camera: self.camera.through.map(|node| document.node_label(node)),
        }
    }

    fn turn_to(&mut self, Bookmark { clip, camera }: &Bookmark) {
        let document = self.document();
        let is_named = |&it: &usize| Some(document.clip_label(it)) == *clip;
        if let Some(clip) = (0..document.clips.len()).find(is_named) {
            self.playback.choose(&document, Playing::Clip(clip));
        }
        self.camera.through =
            self.stage.cameras().find(|&node| Some(document.node_label(node)) == *camera);
    }
}

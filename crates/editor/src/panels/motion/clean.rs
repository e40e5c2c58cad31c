//! The Clean page: contacts, foot skate, jitter and the ground.

use egui::{RichText, Ui};
use inbetween_core::{NodeId, edit::Edit};
use inbetween_motion::{Cleaned, Cleaning, Ground};

use super::trial::Trial;
use crate::{
    job::Job,
    session::Session,
    theme,
    widgets::{capitalised, chooser, explained, section, slider},
    workspace::Workspace,
};

#[derive(Default)]
pub(super) struct CleanPage {
    settings: Cleaning,
    ground: Option<NodeId>,
    /// With the state of the history that it started from.
    detecting: Option<Job<(u64, Result<Edit, String>)>>,
    problem: Option<String>,
    trial: Trial<Cleaned>,
}

impl CleanPage {
    pub(super) fn is_busy(&self) -> bool {
        self.detecting.as_ref().is_some_and(Job::is_running) || self.trial.is_busy()
    }

    fn contacts(&mut self, ui: &mut Ui, session: &mut Session, clip: usize) {
        let (document, state) = (session.document(), session.history.state());
        let count = document.clips[clip].contacts.len();
        ui.horizontal(|ui| {
            if ui
                .add_enabled(self.detecting.is_none(), egui::Button::new("Detect Contacts"))
                .clicked()
            {
                let settings = self.settings;
                self.detecting =
                    Some(Job::spawn(ui.ctx(), move || (state, settings.detect(&document, clip))));
            }
            if ui.add_enabled(count > 0, egui::Button::new("Clear")).clicked() {
                session.edit(
                    "Clear Contacts",
                    Edit::SetContacts { clip: clip.into(), contacts: Vec::new() },
                );
            }
        });
        if let Some(finished) = Job::finish(&mut self.detecting) {
            self.problem = match finished {
                Ok((from, _)) if from != state => Some("the scene was changed meanwhile".into()),
                Ok((_, found)) => found.map(|edit| session.edit("Detect Contacts", edit)).err(),
                Err(_) => Some("it failed unexpectedly".into()),
            };
        }
        match (&self.problem, count) {
            (Some(problem), _) => {
                ui.label(RichText::new(capitalised(problem)).color(theme::WARNING))
            }
            (None, 0) => ui.weak("The clip has no contacts, so they will be detected."),
            (None, _) => {
                ui.weak(format!("The clip has {count}. Edit them as bars on the timeline."))
            }
        };
    }

    /// Says whether it was changed.
    fn choose_ground(&mut self, ui: &mut Ui, session: &Session) -> bool {
        let document = session.document();
        self.ground =
            self.ground.filter(|&node| document.nodes.get(node).is_some_and(|it| !it.deleted));
        let options = || {
            let is_rigid = |node: NodeId| {
                document.nodes[node].mesh.is_some() && document.nodes[node].skin.is_none()
            };
            let suits = |&node: &NodeId| {
                document.ancestry(node).all(|above| !session.is_joint[above])
                    && document.descend(&[node]).any(is_rigid)
            };
            [None]
                .into_iter()
                .chain(document.scene_nodes(document.default_scene).filter(suits).map(Some))
                .collect()
        };
        let label = |node: Option<NodeId>| {
            node.map_or("The level floor".into(), |node| document.node_label(node))
        };
        let help = "A mesh of the scene for the feet to follow. File > Import brings one in";
        let chosen = explained(ui, "Ground", help, |ui| {
            chooser(ui, "Ground", ui.available_width(), self.ground, options, label)
        });
        self.ground = chosen.unwrap_or(self.ground);
        chosen.is_some()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &mut workspace.session else { return };
        let Some((clip, _)) = session.clip() else {
            ui.weak("Put a clip of a body on the timeline, to clean it.");
            return;
        };
        let before = self.settings;
        section(ui, "Contacts");
        slider(ui, "Tolerance", &mut self.settings.tolerance, 0.25..=4.0, "×")
            .on_hover_text("How fast a foot may move and still be detected as planted");
        self.contacts(ui, session, clip);

        section(ui, "Clean-up");
        let mut cutoff = self.settings.cutoff as f32;
        slider(ui, "Cutoff in Hz", &mut cutoff, 0.0..=30.0, "")
            .on_hover_text("Faster motion is jitter. Zero keeps it all");
        self.settings.cutoff = cutoff.max(0.0).into();
        self.settings.tolerance = self.settings.tolerance.clamp(0.1, 10.0);
        let changed = self.choose_ground(ui, session);
        ui.checkbox(&mut self.settings.pins_feet, "Hold planted feet still");

        let (settings, ground) = (self.settings, self.ground);
        self.trial.show(ui, session, "Clean", changed || settings != before, |_| {
            move |base, progress| {
                let ground = ground.map(|node| Ground::of(&base.document, Some(node))).transpose();
                let ground = ground.map_err(|cause| format!("the ground: {cause}"))?;
                settings.run(&base.document, base.clip.unwrap_or(clip), ground.as_ref(), progress)
            }
        });
        if let Some(report) = &self.trial.report {
            ui.weak(format!("{report}."));
        }
    }
}

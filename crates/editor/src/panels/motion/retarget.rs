//! The Retarget page: a motion from another file, on the scene's character.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use egui::{RichText, Ui};
use inbetween_core::{Document, NodeId};
use inbetween_motion::{Humanoid, JointMap, Retarget, Retargeted, Role};

use super::trial::Trial;
use crate::{
    chrome::Wanted,
    job::Job,
    loading::file_name,
    session::Session,
    theme,
    widgets::{capitalised, chooser, property, section, slider},
    workspace::Workspace,
};

struct Source {
    name: String,
    document: Arc<Document>,
    found: JointMap,
    /// What was assumed in reading it.
    notices: Vec<String>,
}

#[derive(Default)]
pub(super) struct RetargetPage {
    source: Option<Source>,
    loading: Option<Job<Result<Source, String>>>,
    problem: Option<String>,
    clip: usize,
    /// The joints found in the scene, and the structure of the scene when the search began.
    found: JointMap,
    structure: Option<u64>,
    finding: Option<Job<JointMap>>,
    /// The joints that have been chosen or left out by hand, in the motion and in the scene.
    corrections: [BTreeMap<Role, Option<NodeId>>; 2],
    /// Whether one has changed since the buttons were last shown.
    is_remapped: bool,
    shows_fingers: bool,
    spread: f32,
    lets_feet_slide: bool,
    trial: Trial<Retargeted>,
}

/// Without a file, the built-in takes.
fn load(file: Option<PathBuf>) -> Result<Source, String> {
    let example = inbetween_assets::CAPTURE;
    let opened = file.as_deref().map_or_else(|| example.open(), inbetween_formats::open);
    let mut opened = opened.map_err(|error| error.to_string())?;
    let name = file.as_deref().map_or(format!("The {} example", example.name), file_name);
    if opened.document.clips.is_empty() {
        return Err(format!("{name} has no clip"));
    }
    let solved = inbetween_motion::solve_if_bare(&mut opened.document)
        .map_err(|cause| format!("{name}: {cause}"))?;
    let solved = solved.map(|it| format!("a skeleton was solved from its markers: {it}"));
    let notices =
        solved.into_iter().chain(opened.notices.iter().map(ToString::to_string)).collect();
    let found = Humanoid::guess(&opened.document);
    Ok(Source { name, document: opened.document.into(), found, notices })
}

impl RetargetPage {
    pub(super) fn is_busy(&self) -> bool {
        self.loading.as_ref().is_some_and(Job::is_running)
            || self.finding.as_ref().is_some_and(Job::is_running)
            || self.trial.is_busy()
    }

    fn maps(&self, source: &Source) -> [JointMap; 2] {
        let mut maps = [source.found.clone(), self.found.clone()];
        for (map, corrections) in maps.iter_mut().zip(&self.corrections) {
            map.retain(|role, _| !corrections.contains_key(role));
            map.extend(corrections.iter().filter_map(|(&role, &node)| Some((role, node?))));
        }
        maps
    }

    /// Takes in what other threads have finished, and says whether there is a new motion.
    fn collect(&mut self, context: &egui::Context, session: &Session) -> bool {
        if self.structure.replace(session.structure) != Some(session.structure) {
            let document = session.document();
            self.finding = Some(Job::spawn(context, move || Humanoid::guess(&document)));
        }
        if let Some(Ok(found)) = Job::finish(&mut self.finding) {
            self.found = found;
        }
        let Some(loaded) = Job::finish(&mut self.loading) else { return false };
        match loaded.unwrap_or_else(|_| Err("reading it failed unexpectedly".into())) {
            Ok(source) => {
                (self.source, self.problem, self.clip) = (Some(source), None, 0);
                self.corrections[0].clear();
            }
            Err(cause) => self.problem = Some(cause),
        }
        self.problem.is_none()
    }

    fn choose_motion(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        section(ui, "Motion");
        let mut wanted = workspace.picked.take_if(|it| it.0 == Wanted::Motion).map(|it| Some(it.1));
        ui.horizontal(|ui| {
            if ui.button("Choose Motion…").clicked() {
                workspace.choose(Wanted::Motion);
            }
            if ui.button("Use the Example").on_hover_text("A figure that walks and jogs").clicked()
            {
                wanted = Some(None);
            }
            if self.loading.is_some() {
                ui.weak("Reading…");
            }
        });
        if let Some(file) = wanted {
            self.loading = Some(Job::spawn(ui.ctx(), move || load(file)));
        }
        if let Some(problem) = &self.problem {
            ui.label(RichText::new(problem).color(theme::WARNING));
        }
    }

    /// A row for each role. Says whether a joint was changed.
    fn joint_map(&mut self, ui: &mut Ui, documents: [&Document; 2], maps: &[JointMap; 2]) -> bool {
        let mut changed = false;
        section(ui, "Joints: the motion's and the scene's");
        for role in Role::all().filter(|role| self.shows_fingers || !role.is_finger()) {
            let title = capitalised(&role.to_string().replace('-', " "));
            property(ui, &title.replace("Left", "L").replace("Right", "R"), |ui| {
                let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
                for (place, (document, whose)) in
                    documents.into_iter().zip(["motion", "scene"]).enumerate()
                {
                    let nodes = || {
                        let all = document.scene_nodes(document.default_scene);
                        [None]
                            .into_iter()
                            .chain(all.filter(|&it| !document.nodes[it].marker).map(Some))
                            .collect()
                    };
                    let label = |node: Option<NodeId>| {
                        node.map_or("–".into(), |node| document.node_label(node))
                    };
                    let current =
                        maps[place].get(&role).copied().filter(|&it| it < document.nodes.len());
                    if let Some(node) = chooser(
                        ui,
                        &format!("{title} of the {whose}"),
                        width,
                        current,
                        nodes,
                        label,
                    ) {
                        self.corrections[place].insert(role, node);
                        changed = true;
                    }
                }
            });
        }
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.shows_fingers, "Show fingers");
            let is_corrected = self.corrections.iter().any(|it| !it.is_empty());
            if ui.add_enabled(is_corrected, egui::Button::new("Reset Joints")).clicked() {
                (self.corrections, changed) = (Default::default(), true);
            }
        });
        changed
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        self.choose_motion(ui, workspace);
        let Some(session) = &mut workspace.session else { return };
        let mut changed = self.collect(ui.ctx(), session) | std::mem::take(&mut self.is_remapped);
        let Some(source) = &self.source else {
            ui.weak(
                "Choose a capture, or any file with a clip, for the scene's character to perform.",
            );
            return;
        };
        let (motion, maps) = (source.document.clone(), self.maps(source));
        property(ui, "File", |ui| {
            let name = ui.add(egui::Label::new(&source.name).truncate());
            source
                .notices
                .iter()
                .take(5)
                .fold(name, |name, notice| name.on_hover_text(capitalised(notice)));
        });
        let (clips, label) = (|| (0..motion.clips.len()).collect(), |clip| motion.clip_label(clip));
        let chosen = property(ui, "Clip", |ui| {
            chooser(ui, "Motion's clip", ui.available_width(), self.clip, clips, label)
        });
        (self.clip, changed) = (chosen.unwrap_or(self.clip), changed || chosen.is_some());
        let spread = slider(ui, "Spread arms", &mut self.spread, -20.0..=90.0, "°");
        changed |= spread.on_hover_text("Holds hanging arms clear of a stout body").changed();
        changed |= ui.checkbox(&mut self.lets_feet_slide, "Let the feet slide").changed();

        let (clip, spread, pins_feet) =
            (self.clip, self.spread.to_radians(), !self.lets_feet_slide);
        self.trial.show(ui, session, "Retarget", changed, |_| {
            let (motion, maps) = (motion.clone(), maps.clone());
            move |base, progress| {
                let (motion, rig, name) = (&*motion, &*base.document, &motion.clip_label(clip));
                let actor = &Humanoid::new(motion, &maps[0])
                    .map_err(|cause| format!("the motion: {cause}"))?;
                let body =
                    &Humanoid::new(rig, &maps[1]).map_err(|cause| format!("the scene: {cause}"))?;
                Retarget { motion, actor, clip, rig, body, name, spread, pins_feet }.run(progress)
            }
        });
        if let Some(report) = &self.trial.report {
            ui.weak(format!("{report}."));
        }
        self.is_remapped = self.joint_map(ui, [&motion, &session.document()], &maps);
        if self.is_remapped {
            ui.ctx().request_repaint();
        }
    }
}

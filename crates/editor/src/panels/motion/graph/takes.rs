//! Which clips a graph is made of, and adding those of other files to the scene.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use egui::{RichText, Ui};
use inbetween_core::{Document, edit::Edit};
use inbetween_motion::{
    Progress,
    graph::{Graph, WALK_NAME, adopt},
};

use crate::{
    chrome::Wanted,
    job::Job,
    loading::file_name,
    session::{Action, Session},
    theme,
    widgets::{capitalised, section},
};

/// The edits that add the takes, and what is to be said of them.
type Adopted = (Vec<Edit>, Vec<String>);

#[derive(Default)]
pub(super) struct Takes {
    /// The clips that have been ticked or unticked, by name.
    ticks: BTreeMap<String, bool>,
    /// The document and the clips as they were when `version` was last counted, and its revision since.
    seen: Option<(Arc<Document>, Vec<usize>, u64)>,
    version: u64,
    /// With the state of the history that it is for.
    adding: Option<(Job<Adopted>, Progress, u64)>,
    notes: Vec<String>,
}

/// A file that cannot be used is passed over, with a note.
fn add(mut document: Document, files: &[PathBuf], progress: &Progress) -> Adopted {
    let (mut all, mut notes) = (Vec::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let mut add_file = || {
            let source = inbetween_formats::open(file).map_err(|it| it.to_string())?.document;
            let named = |cause: &str| format!("{}: {cause}", file_name(file));
            for clip in 0..source.clips.len() {
                let stem = file.file_stem().unwrap_or_default().display();
                let name = match source.clips.len() {
                    1 => stem.to_string(),
                    _ => format!("{stem} {}", source.clip_label(clip)),
                };
                if document.clips.iter().all(|it| it.name != name) {
                    let (edits, is_retargeted) =
                        adopt(&document, &source, clip, &name, &Progress::default())
                            .map_err(|it| named(&it))?;
                    document
                        .apply(&edits, &mut Default::default())
                        .map_err(|it| named(&it.to_string()))?;
                    all.extend(edits);
                    notes.extend(
                        is_retargeted
                            .then(|| "takes on another skeleton are retargeted".to_owned()),
                    );
                }
            }
            if source.clips.is_empty() { Err(named("it has no clips")) } else { Ok(()) }
        };
        if progress.reach(index as f32 / files.len() as f32).is_ok() {
            let problem = add_file().err();
            notes.extend(problem);
        }
    }
    notes.sort();
    notes.dedup();
    (all, notes)
}

impl Takes {
    pub(super) fn is_busy(&self) -> bool {
        self.adding.as_ref().is_some_and(|it| it.0.is_running())
    }

    fn is_ticked(&self, name: &str) -> bool {
        self.ticks.get(name).copied().unwrap_or(!name.starts_with(WALK_NAME))
    }

    /// The clips, after a number that changes whenever they or the nodes do.
    pub(super) fn chosen(&mut self, session: &Session) -> (u64, Vec<usize>) {
        let now = session.stage.document();
        let clips =
            Vec::from_iter((0..now.clips.len()).filter(|&it| self.is_ticked(&now.clip_label(it))));
        let is_same = |(old, own, revision): &mut (Arc<Document>, Vec<usize>, u64)| {
            let is_unedited = std::mem::replace(revision, session.revision) == session.revision;
            *own == clips
                && (is_unedited
                    || old.nodes == now.nodes
                        && clips.iter().all(|&it| old.clips[it] == now.clips[it]))
        };
        if !self.seen.as_mut().is_some_and(is_same) {
            (self.seen, self.version) =
                (Some((now.clone(), clips.clone(), session.revision)), self.version + 1);
        }
        (self.version, clips)
    }

    /// Returns the kind of file to ask for, if one is wanted.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        graph: Option<&Graph>,
    ) -> Option<Wanted> {
        let (document, mut wanted) = (session.stage.document(), None);
        let names = Vec::from_iter((0..document.clips.len()).map(|clip| document.clip_label(clip)));
        let title = format!(
            "Takes: {} of {}",
            names.iter().filter(|it| self.is_ticked(it)).count(),
            names.len()
        );
        ui.horizontal(|ui| match &self.adding {
            Some((_, progress, _)) => {
                if ui.button("Stop").clicked() {
                    progress.cancel();
                }
                ui.add(egui::ProgressBar::new(progress.share()).desired_height(6.0));
                ui.ctx().request_repaint_after_secs(0.1);
            }
            None => {
                for (name, folder) in [("Add File…", false), ("Add Folder…", true)] {
                    let help = "Their clips become clips of this scene, on its skeleton";
                    if ui.button(name).on_hover_text(help).clicked() {
                        wanted = Some(Wanted::Takes { folder });
                    }
                }
                for (name, is_ticked) in [("All", true), ("None", false)] {
                    if ui.button(name).clicked() {
                        self.ticks.extend(names.iter().map(|name| (name.clone(), is_ticked)));
                    }
                }
            }
        });
        for note in self.notes.iter().take(4) {
            ui.label(RichText::new(capitalised(note)).small().color(theme::WARNING));
        }
        section(ui, &title);
        names.iter().enumerate().for_each(|(clip, name)| self.row(ui, clip, name, graph));
        wanted
    }

    fn row(&mut self, ui: &mut Ui, clip: usize, name: &str, graph: Option<&Graph>) {
        ui.horizontal(|ui| {
            let mut is_ticked = self.is_ticked(name);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            if ui.checkbox(&mut is_ticked, name).changed() {
                self.ticks.insert(name.into(), is_ticked);
            }
            let Some(graph) = graph else { return };
            let Some(reel) = graph.reels().iter().find(|it| it.clip == clip) else { return };
            let kept = graph.kept_of(reel);
            let mut text = match kept {
                0 => "pruned".into(),
                _ => format!("{}% kept", 100 * kept / reel.frames.len()),
            };
            text += if reel.glitches.is_empty() { "" } else { ", has glitches" };
            let color = if reel.glitches.is_empty() { theme::DIM } else { theme::WARNING };
            let (label, remarks) =
                (ui.label(RichText::new(text).small().color(color)), graph.remarks(reel));
            remarks.iter().fold(label, |label, remark| label.on_hover_text(capitalised(remark)));
        });
    }

    pub(super) fn keep_adding(&mut self, ui: &Ui, session: &mut Session) {
        if self.adding.is_none() && !session.guides.wanted_takes.is_empty() {
            let (files, progress) =
                (std::mem::take(&mut session.guides.wanted_takes), Progress::default());
            let (document, watched) = (session.document(), progress.clone());
            let job =
                Job::spawn(ui.ctx(), move || add(Arc::unwrap_or_clone(document), &files, &watched));
            self.adding = Some((job, progress, session.history.state()));
        }
        let Some((job, _, state)) = &self.adding else { return };
        self.notes = match job.poll() {
            None => return,
            Some(_) if *state != session.history.state() => {
                vec!["the scene was changed meanwhile".into()]
            }
            Some(Err(_)) => vec!["it failed unexpectedly".into()],
            Some(Ok((edits, notes))) => {
                if !edits.is_empty() {
                    session.perform(Action::new("Add Takes", edits));
                }
                notes
            }
        };
        self.adding = None;
    }
}

//! The dialogs that ask before something is lost, and the one that asks for a name.

use std::path::PathBuf;

use egui::{Align, Layout, Ui};
use inbetween_core::edit::Edit;
use inbetween_formats::Abandoned;

use super::{Wanted, dialogs::heading};
use crate::{loading::file_name, saving::Intent, theme, workspace::Workspace};

pub(crate) enum Question {
    Unkeyed(Intent),
    Unsaved(Intent),
    Baking,
    ChangedOnDisk(PathBuf),
    Replace(PathBuf),
    /// The same for a bake, and whether it is to a lightmap.
    ReplaceWithBake(PathBuf, bool),
    ReplaceWithRecording(PathBuf),
    ReplaceWithRender(PathBuf),
    ReplaceWithExport(PathBuf),
    ReplaceWithPath(PathBuf),
    Recover(Box<Abandoned>),
}

impl Question {
    /// Returns the place of the button that was pressed. Enter presses the first.
    pub(super) fn show(&self, ui: &mut Ui, workspace: &Workspace) -> Option<usize> {
        let open =
            workspace.session.as_ref().map(|session| session.origin.name()).unwrap_or_default();
        let (title, detail, answers): (String, String, &[&str]) = match self {
            Self::Unkeyed(_) => ("Drop the changes that are not keyed?".into(), "Only keys are saved.".into(), &["Cancel", "Drop Them"]),
            Self::Unsaved(_) => (format!("Save the changes to {open}?"), "They will be lost otherwise.".into(), &["Save", "Don't Save", "Cancel"]),
            Self::Baking if let Some(it) = &workspace.recording => (format!("Quit while the scene is being {}?", it.verb()), "It has not been written in full.".into(), &["Cancel", "Quit"]),
            Self::Baking => ("Quit while the light is being baked?".into(), "The baked file has not been written yet.".into(), &["Cancel", "Quit"]),
            Self::ChangedOnDisk(_) => (
                format!("{open} has changed on disk"),
                "Another program has written it since it was opened here. Overwriting loses that program's changes.".into(),
                &["Save As…", "Overwrite", "Cancel"],
            ),
            Self::Replace(path) | Self::ReplaceWithBake(path, _) | Self::ReplaceWithRecording(path) | Self::ReplaceWithRender(path) | Self::ReplaceWithExport(path) | Self::ReplaceWithPath(path) => (format!("Replace {}?", file_name(path)), "There is already a file of that name.".into(), &["Cancel", "Replace"]),
            Self::Recover(work) => {
                let ago = match work.changed.elapsed().map_or(0, |age| age.as_secs() / 60) {
                    0..2 => "a moment".into(),
                    minutes @ 2..120 => format!("{minutes} minutes"),
                    minutes @ 120..2880 => format!("{} hours", minutes / 60),
                    minutes => format!("{} days", minutes / 1440),
                };
                let last = work.steps().next_back().unwrap_or_default();
                let detail = format!("The editor stopped before it was saved. The last change was \u{201c}{last}\u{201d}, {ago} ago.");
                (format!("Recover the unsaved work on {}?", file_name(&work.path().0)), detail, &["Recover", "Discard It", "Ask Next Time"])
            }
        };
        ui.set_width(380f32.min(ui.ctx().content_rect().width() - 60.0).max(60.0));
        heading(ui, &title);
        ui.weak(detail);
        buttons(ui, answers)
    }

    pub(super) fn answer(self, answer: Option<usize>, workspace: &mut Workspace) {
        match (self, answer) {
            (Self::Unkeyed(intent), Some(1)) => {
                workspace.run(crate::commands::Command::DropUnkeyed);
                workspace.intend(intent);
            }
            (Self::Baking, Some(1)) => {
                (workspace.baking, workspace.recording) = (None, None);
                workspace.intend(Intent::Quit);
            }
            (Self::Unsaved(intent), Some(0)) => {
                workspace.after_saving = Some(intent);
                workspace.save();
            }
            (Self::Unsaved(intent), Some(1)) => workspace.carry_out(intent),
            (Self::ChangedOnDisk(_), Some(0)) => workspace.choose(Wanted::Destination),
            (Self::ChangedOnDisk(path) | Self::Replace(path), Some(1)) => workspace.write(path),
            (Self::ReplaceWithBake(path, lightmap), Some(1)) => {
                workspace.bake(path, lightmap, true)
            }
            (Self::ReplaceWithRecording(path), Some(1)) => workspace.record(path, true),
            (Self::ReplaceWithRender(path), Some(1)) => workspace.render(path, true),
            (Self::ReplaceWithExport(path), Some(1)) => workspace.export(path, "", true),
            (Self::ReplaceWithPath(path), Some(1)) => workspace.save_floor_path(path, true),
            (Self::Recover(work), Some(0)) => workspace.recover(*work),
            (Self::Recover(work), Some(1)) => {
                work.discard();
                workspace.offer_recovery();
            }
            _ => workspace.after_saving = None,
        }
    }
}

fn buttons(ui: &mut Ui, answers: &[&str]) -> Option<usize> {
    let mut pressed = ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some(0);
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (place, &answer) in answers.iter().enumerate() {
                let button = egui::Button::new(answer);
                if ui.add(if place == 0 { button.fill(theme::ACTIVE) } else { button }).clicked() {
                    pressed = Some(place);
                }
            }
        });
    });
    pressed
}

pub(crate) struct Naming {
    /// The edit whose name is being typed.
    edit: Edit,
    step: &'static str,
    is_new: bool,
}

impl Naming {
    pub(crate) fn new(step: &'static str, edit: Edit) -> Self {
        Self { edit, step, is_new: true }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Option<usize> {
        let (Edit::Rename { name, .. }
        | Edit::RenameClip { name, .. }
        | Edit::SetMarker { name, .. }) = &mut self.edit
        else {
            return None;
        };
        ui.set_width(300.0);
        heading(ui, self.step);
        let mut field =
            egui::TextEdit::singleline(name).margin(5).desired_width(f32::INFINITY).show(ui);
        field
            .response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Name"));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
            field.state.store(ui.ctx(), field.response.id);
        }
        buttons(ui, &["OK", "Cancel"])
    }

    pub(super) fn answer(self, answer: Option<usize>, workspace: &mut Workspace) {
        if let (Some(0), Some(session)) = (answer, &mut workspace.session) {
            session.edit(self.step, self.edit);
        }
    }
}

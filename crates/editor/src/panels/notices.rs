//! What was mended or left out when the file was opened.

use egui::{Label, RichText, Ui};
use egui_material_icons::icons::ICON_WARNING;

use crate::{theme, workspace::Workspace};

pub(super) fn show(ui: &mut Ui, workspace: &Workspace) {
    let Some(session) = &workspace.session else { return };
    ui.add_space(8.0);
    if session.content.notices.is_empty() {
        ui.weak("Nothing in this file needed mending, and all of it is shown.");
        return;
    }
    ui.weak("From opening, saving and baking. What is mended is only shown that way: a save keeps it as the file has it.");
    for notice in &session.content.notices {
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(ICON_WARNING.codepoint).size(13.0).color(theme::WARNING));
            ui.add(Label::new(notice.to_string()).wrap().selectable(true));
        });
    }
}

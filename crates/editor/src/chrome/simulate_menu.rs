//! The menu that makes bodies and fluids of what is selected.

use egui::Ui;
use inbetween_core::edit::Substance;

use super::{key_menus::submenu, menus::groups};
use crate::{
    commands::Command::{AddCape, BakeSimulations, MakeRagdoll, Shatter, StopSimulating},
    dock::Pane,
    panels::rig::Page,
    widgets::menu_row,
    workspace::Workspace,
};

pub(super) fn simulate_menu(ui: &mut Ui, workspace: &mut Workspace) {
    let has_selection = workspace.session.as_ref().is_some_and(|it| it.focus.selected.is_some());
    if !has_selection {
        ui.weak("Select a mesh or a joint first");
    }
    ui.add_enabled_ui(has_selection, |ui| {
        let Some(session) = &mut workspace.session else { return };
        for group in Substance::ALL.chunk_by(|a, b| a.group() == b.group()) {
            submenu(ui, group[0].group(), |ui| {
                for &it in group {
                    if menu_row(ui, it.label(), "", false).on_hover_text(it.help()).clicked() {
                        session.make_of(it, Vec::from_iter(session.focus.selection()));
                    }
                }
            });
        }
    });
    groups(ui, workspace, &[&[], &[AddCape, MakeRagdoll, Shatter], &[StopSimulating]]);
    ui.separator();
    if menu_row(ui, Page::Pins.title(), "", false).clicked() {
        workspace.wanted_rig_page = Some(Page::Pins);
    }
    if menu_row(ui, "Plot the Energy", "", false).clicked() {
        workspace.preferences.layout.set_shown(Pane::Energy, true);
    }
    groups(ui, workspace, &[&[BakeSimulations]]);
}

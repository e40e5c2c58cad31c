//! The panels, and the little state that each keeps for itself.

mod charts;
mod display;
mod energy;
mod history;
mod inputs;
mod inspector;
mod light;
pub(crate) mod motion;
mod notices;
mod outliner;
mod plot;
pub(crate) mod rig;
mod survey;
mod timeline;
mod tools;
mod trial;
mod viewport;

use egui::Ui;

pub(crate) use self::timeline::Mode;
use crate::{commands::Area, dock::Pane, theme, workspace::Workspace};

#[derive(Default)]
pub(crate) struct Panels {
    pub(crate) viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    pub(crate) timeline: timeline::Timeline,
    history: history::HistoryList,
    tools: tools::Tools,
    pub(crate) light: light::Light,
    pub(crate) motion: motion::Motion,
    pub(crate) rigging: rig::Rigging,
    pub(crate) energy: energy::Energy,
}

impl Panels {
    pub(crate) fn forget(&mut self, stale: &inbetween_core::edit::Stale) {
        self.timeline.forget(stale);
    }

    pub(crate) fn show(&mut self, pane: Pane, ui: &mut Ui, workspace: &mut Workspace) {
        let mode = if pane == Pane::Curves { Mode::Curves } else { Mode::Sheet };
        let is_keys = matches!(pane, Pane::Timeline | Pane::Curves);
        if ui.rect_contains_pointer(ui.max_rect()) {
            workspace.area = if is_keys || pane == Pane::Tools { Area::Keys } else { Area::Scene };
            workspace.keys_panel = if is_keys { mode } else { workspace.keys_panel };
        }
        match pane {
            _ if workspace.session.is_none()
                && ![Pane::Viewport, Pane::Display].contains(&pane) =>
            {
                let hint = if workspace.loading.is_some() { "" } else { "No scene is open." };
                crate::widgets::empty_state(ui, hint)
            }
            Pane::Viewport => self.viewport.show(ui, workspace, &mut self.rigging),
            Pane::Outliner => self.outliner.show(ui, workspace),
            Pane::Timeline | Pane::Curves => self.timeline.show(ui, workspace, mode),
            Pane::History => self.history.show(ui, workspace),
            Pane::Tools => scrolling(ui, |ui| self.tools.show(ui, workspace)),
            Pane::Motion => self.motion.show(ui, workspace),
            Pane::Rig => self.rigging.show(ui, workspace),
            Pane::Inspector => {
                // Another scene starts at the top.
                let scene = workspace.session.as_ref().map(|it| it.id);
                ui.push_id(scene, |ui| scrolling(ui, |ui| inspector::show(ui, workspace)));
            }
            Pane::Display => scrolling(ui, |ui| display::show(ui, workspace)),
            Pane::Light => scrolling(ui, |ui| self.light.show(ui, workspace)),
            Pane::Energy => scrolling(ui, |ui| self.energy.show(ui, workspace)),
            Pane::Notices => scrolling(ui, |ui| notices::show(ui, workspace)),
        }
    }
}

fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 18.0;
        egui::Frame::new()
            .inner_margin(egui::Margin { left: 10, right: 12, top: 2, bottom: 10 })
            .show(ui, contents);
    });
}

/// A button for each of a pane's pages, in rows.
fn page_buttons<P: Copy + PartialEq + std::fmt::Debug>(
    ui: &mut Ui,
    pages: &[P],
    open: &mut P,
    across: usize,
) {
    egui::Frame::new().inner_margin(egui::Margin::symmetric(8, 6)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        ui.spacing_mut().button_padding.x = 0.0;
        for row in pages.chunks(across) {
            let size = egui::vec2(
                ((ui.available_width() + 3.0) / row.len() as f32 - 3.0).max(8.0),
                theme::ROW,
            );
            ui.horizontal(|ui| {
                for &page in row {
                    let button = egui::Button::new(format!("{page:?}")).truncate();
                    if ui.add_sized(size, button.selected(page == *open)).clicked() {
                        *open = page;
                    }
                }
            });
        }
    });
}

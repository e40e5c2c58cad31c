//! The panels, and the little state that each keeps for itself.

mod display;
mod inspector;
mod notices;
mod outliner;
mod timeline;
mod viewport;

use egui::Ui;

use crate::{dock::Pane, workspace::Workspace};

#[derive(Default)]
pub(crate) struct Panels {
    pub(crate) viewport: viewport::Viewport,
    outliner: outliner::Outliner,
    timeline: timeline::Timeline,
}

impl Panels {
    pub(crate) fn show(&mut self, pane: Pane, ui: &mut Ui, workspace: &mut Workspace) {
        match pane {
            Pane::Viewport => self.viewport.show(ui, workspace),
            Pane::Outliner => self.outliner.show(ui, workspace),
            Pane::Timeline => self.timeline.show(ui, workspace),
            Pane::Inspector => scrolling(ui, |ui| inspector::show(ui, workspace)),
            Pane::Display => scrolling(ui, |ui| display::show(ui, workspace)),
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

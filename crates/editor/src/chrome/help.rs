//! What the Help menu shows.

use egui::Ui;

use super::menus::INTERFACE_SIZES;
use crate::{
    commands::Command,
    widgets::{section, shortcut_text},
};

const POINTER: [(&str, &[(&str, &str)]); 3] = [
    (
        "Viewport",
        &[
            ("Select", "Click"),
            ("Select and frame", "Double click"),
            ("Orbit", "Drag"),
            ("Pan", "Middle or Shift drag"),
            ("Zoom", "Wheel, or Ctrl drag"),
            ("Look round", "Right drag"),
            ("Fly", "Right drag + W A S D Q E"),
            ("Fly faster", "Shift"),
        ],
    ),
    (
        "Trackpad",
        &[
            ("Orbit", "Two fingers"),
            ("Pan", "Shift + two fingers"),
            ("Zoom", "Pinch, or Ctrl + two fingers"),
        ],
    ),
    (
        "Timeline",
        &[
            ("Scrub", "Drag"),
            ("Set the range", "Drag its ends"),
            ("Zoom", "Ctrl + wheel, or pinch"),
            ("Pan", "Middle drag"),
            ("Fit", "Double click the ruler"),
        ],
    ),
];

pub(super) fn shortcuts(ui: &mut Ui) {
    let screen = ui.ctx().content_rect();
    ui.set_width((screen.width() - 80.0).min(820.0));
    let row = |ui: &mut Ui, action: &str, how: &str| {
        egui::Sides::new().height(16.0).show(ui, |ui| ui.label(action), |ui| ui.weak(how));
    };
    let height = screen.height() - 150.0;
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(28.0, 3.0);
        let count = if ui.available_width() > 700.0 { 3 } else { 1 };
        ui.columns(count, |columns| {
            for (title, rows) in POINTER {
                section(&mut columns[0], title);
                rows.iter().for_each(|(action, how)| row(&mut columns[0], action, how));
            }
            let commands = Command::ALL
                .iter()
                .filter_map(|command| Some((command.label(), command.shortcuts().first()?)));
            let bound: Vec<_> = commands
                .chain(INTERFACE_SIZES.iter().map(|(label, shortcut, _)| (*label, shortcut)))
                .collect();
            for (index, half) in bound.chunks(bound.len().div_ceil(2)).enumerate() {
                let ui = &mut columns[(index + 1) % count];
                section(ui, ["Keys", ""][index]);
                half.iter().for_each(|(label, shortcut)| {
                    row(ui, label, &shortcut_text(ui.ctx(), shortcut))
                });
            }
        });
    });
}

pub(super) fn about(ui: &mut Ui, gpu: &inbetween_gpu::Gpu) {
    ui.label("An animation workbench for glTF rigs.");
    ui.weak(format!("Drawing with {} through {}.", gpu.name(), gpu.adapter.get_info().backend));
    ui.weak("MIT or Apache-2.0. Set in Inter (OFL-1.1), with Material Symbols (Apache-2.0).");
}

//! What the Help menu shows.

use egui::Ui;

use crate::{commands::Command, widgets::section};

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
        ui.columns_const(|[pointer, first, second]| {
            for (title, rows) in POINTER {
                section(pointer, title);
                rows.iter().for_each(|(action, how)| row(pointer, action, how));
            }
            let bound: Vec<_> =
                Command::ALL.iter().filter(|command| !command.shortcuts().is_empty()).collect();
            for ((ui, title), commands) in [(first, "Keys"), (second, "")]
                .into_iter()
                .zip(bound.chunks(bound.len().div_ceil(2)))
            {
                section(ui, title);
                commands
                    .iter()
                    .for_each(|command| row(ui, command.label(), &command.shortcut_text(ui.ctx())));
            }
        });
    });
}

pub(super) fn about(ui: &mut Ui, gpu: &inbetween_gpu::Gpu) {
    ui.label("An animation workbench for glTF rigs.");
    ui.weak(format!("Drawing with {} through {}.", gpu.name(), gpu.adapter.get_info().backend));
    ui.weak("MIT or Apache-2.0. Set in Inter (OFL-1.1), with Material Symbols (Apache-2.0).");
}

//! Lighting, what the viewport draws, and the memory that simulations may keep.

use egui::Ui;

use crate::{
    commands::Command::*,
    loading::file_name,
    widgets::{explained, property, section, significant, slider},
    workspace::Workspace,
};

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Lighting");
    let name = workspace.preferences.environment.as_deref().map_or("Studio".into(), file_name);
    property(ui, "Source", |ui| ui.add(egui::Label::new(name).truncate()));
    ui.horizontal_wrapped(|ui| {
        LoadEnvironment.button(ui, workspace);
        if workspace.can_run(UseStudio) {
            UseStudio.button(ui, workspace);
        }
    });
    let look = &mut workspace.preferences.look;
    slider(ui, "Strength", &mut look.environment_strength, 0.0..=3.0, "×")
        .on_hover_text("A factor on the light of the surroundings");
    let mut degrees = look.environment_turn.to_degrees();
    let turn = slider(ui, "Turn", &mut degrees, -180.0..=180.0, "°");
    if turn.on_hover_text("Turns the surroundings about the vertical").changed() {
        look.environment_turn = degrees.clamp(-360.0, 360.0).to_radians();
    }
    slider(ui, "Exposure", &mut look.exposure, -8.0..=8.0, "")
        .on_hover_text("In stops: each doubles the brightness");
    (look.environment_strength, look.exposure) =
        (look.environment_strength.clamp(0.0, 1000.0), look.exposure.clamp(-30.0, 30.0));
    [Surroundings, SceneLights, DimLights, Shadows]
        .into_iter()
        .for_each(|command| command.checkbox(ui, workspace));

    section(ui, "Motion");
    [Trails, OnionSkins].into_iter().for_each(|command| command.checkbox(ui, workspace));
    let preferences = &mut workspace.preferences;
    for (name, number, most, unit) in [
        ("Skins", &mut preferences.onion_skins, 16, " each way"),
        ("Spacing", &mut preferences.onion_spacing, 1000, " frames"),
    ] {
        property(ui, name, |ui| {
            ui.add(egui::DragValue::new(number).range(1..=most).speed(0.05).suffix(unit))
        });
    }
    section(ui, "Show");
    [Meshes, Skeleton, Wireframe, Normals, Grid, Glyphs]
        .into_iter()
        .for_each(|command| command.checkbox(ui, workspace));
    section(ui, "Capture");
    [MarkerDots, MarkerLabels, MarkerTrails, MarkerGaps]
        .into_iter()
        .for_each(|command| command.checkbox(ui, workspace));
    checkpoints(ui, workspace);
}

fn checkpoints(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Simulation checkpoints");
    let help =
        "The most memory that they may take. With less, scrubbing waits longer for the same frames";
    explained(ui, "Budget", help, |ui| {
        let budget = &mut workspace.preferences.checkpoint_mebibytes;
        let field = egui::DragValue::new(budget).range(0..=1 << 20).speed(4.0).suffix(" MiB");
        let response = ui.add(field.update_while_editing(false));
        response.widget_info(|| egui::WidgetInfo {
            label: Some("Budget".into()),
            ..egui::WidgetInfo::drag_value(true, f64::from(*budget))
        });
    });
    let bytes = workspace.session.as_ref().map_or(0, |it| it.simulation.progress.bytes);
    explained(ui, "In use", "What this scene's checkpoints take", |ui| {
        ui.label(format!("{} MiB", significant(bytes as f32 / f32::powi(2.0, 20))))
    });
}

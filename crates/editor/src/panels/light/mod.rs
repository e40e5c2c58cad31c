//! The radiosity solver's settings, and the ways to study its solution.

mod matrix;
mod residuals;

use egui::{CollapsingHeader, RichText, Ui};
use egui_material_icons::icons::{ICON_ADD, ICON_REMOVE};
use inbetween_core::edit::Edit;
use inbetween_radiosity::{LightPart, Method, Solution, luminance};

use self::matrix::Matrix;
use crate::{
    commands::Command::*,
    session::{Action, Session},
    theme,
    widgets::{grouped, icon_button, list_row, paint_line, property, section, significant, slider},
    workspace::Workspace,
};

/// The most sweeps that can be stepped to.
const MOST_SWEEPS: u32 = 99;

#[derive(Default)]
pub(crate) struct Light {
    matrix: Matrix,
}

impl Light {
    pub(crate) fn is_busy(&self) -> bool {
        self.matrix.is_busy()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        ui.add_space(6.0);
        Radiosity.checkbox(ui, workspace);
        let Some(session) = &workspace.session else { return };
        let Some(solution) = session.radiosity.solution().cloned() else {
            let hint = if session.radiosity.on {
                "Finding the first light…"
            } else {
                "Lights the scene with its own lamps, glowing surfaces and sky, and lets that light bounce."
            };
            ui.weak(hint);
            // A patch size that is too fine to light must still be within reach.
            if let Some(session) =
                workspace.session.as_mut().filter(|it| it.radiosity.progress.failure.is_some())
            {
                division(ui, session, None);
            }
            return;
        };
        let state = match solution.steps_left {
            0 if session.radiosity.painting => "drawing…",
            0 => "converged",
            _ => "refining…",
        };
        let counts = format!(
            "{} patches, {} links, {state}",
            grouped(solution.patch_count()),
            grouped(solution.link_count())
        );
        ui.add(egui::Label::new(RichText::new(counts).small().color(theme::DIM)).truncate());
        picture(ui, workspace);

        section(ui, "Patches");
        workspace.session.iter_mut().for_each(|session| division(ui, session, Some(&solution)));
        ui.horizontal_wrapped(|ui| {
            [PatchLines, FlatPatches].map(|command| command.checkbox(ui, workspace))
        });

        section(ui, "Bounces");
        let Some(session) = &mut workspace.session else { return };
        bounces(ui, session);
        CollapsingHeader::new("Residuals")
            .show(ui, |ui| residuals::show(ui, &mut session.radiosity));

        section(ui, "Form factors");
        PickPatches.checkbox(ui, workspace);
        let Some(session) = &mut workspace.session else { return };
        if CollapsingHeader::new("Matrix")
            .show(ui, |ui| self.matrix.show(ui, &solution, &mut session.radiosity))
            .body_response
            .is_none()
        {
            self.matrix = Matrix::default();
        }

        section(ui, "Light meters");
        meters(ui, session);
        PlaceMeter.button(ui, workspace);

        section(ui, "Bake");
        ui.horizontal_wrapped(|ui| {
            [BakeColors, BakeLightmap].map(|command| command.button(ui, workspace))
        });
    }
}

fn picture(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Picture");
    let Some(session) = &mut workspace.session else { return };
    let view = &mut session.radiosity.view;
    property(ui, "Light", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (part, name) in [
            (LightPart::All, "All"),
            (LightPart::Direct, "Direct"),
            (LightPart::Indirect, "Indirect"),
        ] {
            ui.selectable_value(&mut view.part, part, name);
        }
    });
    slider(ui, "Cutaway", &mut view.cutaway, 0.0..=0.9, "").on_hover_text(
        "The share of the rooms that is cut off each side that faces you. The light is not changed",
    );
    view.cutaway = view.cutaway.clamp(0.0, 0.95);
    let stops = &mut session.radiosity.stops;
    slider(ui, "Exposure", stops, -8.0..=8.0, "")
        .on_hover_text("In stops, from the metered exposure");
    *stops = stops.clamp(-30.0, 30.0);
    ui.horizontal_wrapped(|ui| {
        FalseColor.checkbox(ui, workspace);
        MeterExposure.button(ui, workspace);
    });
}

fn division(ui: &mut Ui, session: &mut Session, solution: Option<&Solution>) {
    let (lighting, scene) = (session.stage.document().lighting, session.stage.size());
    let mut size =
        lighting.patch_size.or(solution.map(Solution::patch_size)).unwrap_or(scene / 20.0);
    let [least, most] = inbetween_core::Lighting::PATCH_SIZES;
    let range = (scene / 300.0).clamp(least, most)..=(scene / 2.0).clamp(least, most);
    let response = property(ui, "Size", |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 86.0).max(20.0);
        let slider = egui::Slider::new(&mut size, range)
            .logarithmic(true)
            .clamping(egui::SliderClamping::Never)
            .suffix(" m");
        ui.add(
            slider.custom_formatter(|size, _| significant(size as f32)).update_while_editing(false),
        )
    });
    response.widget_info(|| egui::WidgetInfo::slider(true, f64::from(size), "Patch size"));
    let set = |patch_size: Option<f32>, adaptive: Option<bool>| Edit::SetLighting {
        patch_size,
        adaptive,
    };
    if response
        .on_hover_text("The longest side of a patch, before any adaptive subdivision")
        .changed()
    {
        session.preview(Action::new("Set Patch Size", [set(Some(size.clamp(least, most)), None)]));
    }
    ui.horizontal_wrapped(|ui| {
        let (mut automatic, mut adaptive) = (lighting.patch_size.is_none(), lighting.adaptive);
        if ui.checkbox(&mut automatic, "Automatic Size").changed() {
            session.edit(
                "Set Patch Size",
                set(Some(if automatic { 0.0 } else { size.clamp(least, most) }), None),
            );
        }
        if ui
            .checkbox(&mut adaptive, "Adaptive")
            .on_hover_text("Subdivide where neighbouring patches disagree")
            .changed()
        {
            session.edit("Set Adaptive Subdivision", set(None, Some(adaptive)));
        }
    });
}

fn bounces(ui: &mut Ui, session: &mut Session) {
    let radiosity = &mut session.radiosity;
    let mut stepping = radiosity.sweeps.is_some();
    if ui
        .checkbox(&mut stepping, "Step by Step")
        .on_hover_text("Show the light after only some sweeps from darkness")
        .changed()
    {
        radiosity.sweeps = stepping.then_some(0);
    }
    let Some(sweeps) = &mut radiosity.sweeps else { return };
    property(ui, if radiosity.method == Method::Jacobi { "Bounces" } else { "Sweeps" }, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        *sweeps -= u32::from(icon_button(ui, ICON_REMOVE, "Fewer", false).clicked() && *sweeps > 0);
        let number = ui.add(egui::DragValue::new(sweeps).range(0..=MOST_SWEEPS).speed(0.05));
        number.widget_info(|| egui::WidgetInfo::labeled(egui::Role::SpinButton, true, "Sweeps"));
        *sweeps +=
            u32::from(icon_button(ui, ICON_ADD, "More", false).clicked() && *sweeps < MOST_SWEEPS);
    });
    property(ui, "Method", |ui| {
        let menu = egui::ComboBox::from_id_salt("method").selected_text(radiosity.method.label());
        let menu = menu.show_ui(ui, |ui| {
            Method::ALL
                .map(|method| ui.selectable_value(&mut radiosity.method, method, method.label()))
        });
        menu.response
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Method"));
    });
}

fn meters(ui: &mut Ui, session: &mut Session) {
    for (node, lux) in Vec::from_iter(session.radiosity.readings()) {
        let (name, reading) = (
            session.stage.document().node_label(node),
            format!("{} lx", significant(luminance(lux))),
        );
        let row = list_row(ui, &format!("{name}: {reading}"), session.focus.is_selected(node));
        let (left, right) =
            row.rect.shrink2(egui::vec2(4.0, 0.0)).split_left_right_at_x(row.rect.right() - 78.0);
        paint_line(ui, left, &name, theme::BODY, theme::TEXT);
        paint_line(ui, right, &reading, theme::BODY, theme::BRIGHT);
        if row
            .on_hover_text(format!(
                "Red, green and blue: {} lx",
                lux.to_array().map(significant).join(", ")
            ))
            .clicked()
        {
            session.focus.select([node]);
        }
    }
}

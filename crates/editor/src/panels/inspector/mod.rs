//! The selected node's values at this moment, or with nothing selected, the file's.

mod file;
mod mesh;
mod optics;

use egui::{Color32, Label, RichText, Ui, vec2};
use egui_material_icons::MaterialIcon;
use glam::{EulerRot, Vec3};
use inbetween_core::NodeId;

use crate::{
    commands::Command,
    fonts::in_reading_order,
    session::Session,
    theme,
    widgets::{grouped, node_kind, paint_line, property, section},
    workspace::Workspace,
};

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let Some(session) = &mut workspace.session else { return };
    let Some(id) = session.focus.selected else { return file::show(ui, session) };
    let document = session.document();
    let (icon, color, kind) = node_kind(&document.nodes[id], session.is_joint[id]);
    title(ui, icon, color, &document.node_label(id), &format!("{kind}  ·  node {id}"));
    transform(ui, session, id);
    mesh::morph_sliders(ui, session, id, "Morph targets");
    mesh::show(ui, session, id);
    optics::show(ui, session, id);
    if session.is_joint[id] {
        joint(ui, session, id);
        ui.horizontal(|ui| {
            [Command::Weights, Command::Follow].map(|command| command.button(ui, workspace))
        });
    }
}

impl Session {
    /// For an answer that takes a pass over every vertex.
    fn remembered<T: Clone + Send + Sync + 'static>(
        &self,
        ui: &Ui,
        question: (&str, NodeId),
        answer: impl FnOnce() -> T,
    ) -> T {
        ui.data_mut(|data| {
            data.get_temp_mut_or_insert_with(egui::Id::unique((self.id, question)), answer).clone()
        })
    }
}

fn title(ui: &mut Ui, icon: MaterialIcon, color: Color32, name: &str, detail: &str) {
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new(icon.codepoint).size(26.0).color(color));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add(
                Label::new(
                    RichText::new(in_reading_order(name))
                        .font(theme::bold(14.0))
                        .color(theme::BRIGHT),
                )
                .truncate(),
            );
            ui.add(Label::new(RichText::new(detail).small().color(theme::DIM)).truncate());
        });
    });
}

fn fact(ui: &mut Ui, name: &str, value: impl ToString) {
    property(ui, name, |ui| ui.add(Label::new(in_reading_order(&value.to_string())).truncate()));
}

fn count(ui: &mut Ui, name: &str, count: usize) {
    if count > 0 {
        fact(ui, name, grouped(count));
    }
}

fn swatch(ui: &mut Ui, name: &str, linear: Vec3) {
    property(ui, name, |ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(44.0, 16.0), egui::Sense::hover());
        ui.painter().rect_filled(rect, 3.0, theme::from_linear(linear.extend(1.0)));
        response.on_hover_text(format!("{linear:.3} in linear RGB"));
    });
}

/// Four significant digits or so, and never a negative zero.
pub(super) fn figure(number: f32) -> String {
    let decimals = [1000.0, 100.0, 10.0].into_iter().filter(|&limit| number.abs() < limit).count();
    format!("{:.decimals$}", if number.abs() < 5e-4 { 0.0 } else { number })
}

fn triple(ui: &mut Ui, name: &str, vector: Vec3, tip: &str) {
    property(ui, name, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let width = ((ui.available_width() - 6.0) / 3.0).max(8.0);
        for (axis, number) in vector.to_array().into_iter().enumerate() {
            let (rect, response) = ui.allocate_exact_size(vec2(width, 20.0), egui::Sense::hover());
            let described = || format!("{name} {}: {}", ["X", "Y", "Z"][axis], figure(number));
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Cell, true, described()));
            ui.painter().rect_filled(rect, 3.0, theme::WELL);
            ui.painter().rect_filled(
                rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 3.0)),
                1.0,
                theme::AXES[axis],
            );
            paint_line(
                ui,
                rect.with_min_x(rect.left() + 7.0),
                &figure(number),
                theme::BODY,
                theme::TEXT,
            );
            response.on_hover_text(format!("{number}\n{tip}"));
        }
    });
}

fn transform(ui: &mut Ui, session: &Session, id: NodeId) {
    let (local, world) = (session.stage.pose().locals[id], session.stage.pose().worlds[id]);
    section(ui, "Transform");
    triple(ui, "Position", local.translation, "Metres, relative to the parent");
    triple(
        ui,
        "Rotation °",
        Vec3::from(local.rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees),
        "Degrees about X, then Y, then Z",
    );
    triple(ui, "Scale", local.scale, "Relative to the parent");
    triple(ui, "In world", world.translation.into(), "Metres from the origin");
}

fn joint(ui: &mut Ui, session: &Session, id: NodeId) {
    let document = &session.content.document;
    let moved =
        session.remembered(ui, ("vertices moved", id), || session.stage.vertices_moved_by(id));
    section(ui, "Joint");
    if let Some(parent) = document.nodes[id].parent {
        fact(ui, "Parent", document.node_label(parent));
    }
    fact(ui, "Moves", format!("{} vertices", grouped(moved)));
}

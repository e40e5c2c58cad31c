//! A node's camera or light.

use egui::Ui;
use inbetween_core::{Lens, LightKind, NodeId};

use super::{fact, figure, swatch};
use crate::{session::Session, widgets::section};

fn metres(distance: f32) -> String {
    if distance.is_finite() { format!("{} m", figure(distance)) } else { "No limit".into() }
}

pub(super) fn show(ui: &mut Ui, session: &mut Session, id: NodeId) {
    let (node, pose) = (&session.content.document.nodes[id], session.stage.pose());
    if let Some(camera) = node.camera.map(|camera| &pose.cameras[camera]) {
        section(ui, "Camera");
        match camera.lens {
            Lens::Perspective { vertical_fov, .. } => {
                fact(ui, "Angle", format!("{:.1}° high", vertical_fov.to_degrees()))
            }
            Lens::Orthographic { half_height, .. } => fact(ui, "Height", metres(2.0 * half_height)),
        }
        fact(ui, "Near", metres(camera.near));
        fact(ui, "Far", metres(camera.far));
        let current = session.camera.through == Some(id);
        if ui.add(egui::Button::new("Look Through").selected(current)).clicked() {
            session.camera.through = (!current).then_some(id);
        }
    }
    if let Some(light) = node.light.map(|light| &pose.lights[light]) {
        section(ui, &format!("{:?} light", light.kind));
        swatch(ui, "Colour", light.color);
        fact(
            ui,
            "Intensity",
            format!(
                "{} {}",
                figure(light.intensity),
                if light.kind == LightKind::Directional { "lux" } else { "cd" }
            ),
        );
        if light.kind != LightKind::Directional {
            fact(ui, "Range", metres(light.range));
        }
        if light.kind == LightKind::Spot {
            fact(
                ui,
                "Cone",
                format!(
                    "{:.0}° to {:.0}°",
                    light.inner_cone.to_degrees(),
                    light.outer_cone.to_degrees()
                ),
            );
        }
    }
}

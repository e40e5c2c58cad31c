//! A node's camera or light.

use egui::Ui;
use inbetween_core::{NodeId, Owner};

use super::fields::field;
use crate::{session::Session, widgets::section};

pub(super) fn show(ui: &mut Ui, session: &mut Session, id: NodeId) {
    let document = session.document();
    if let Some(camera) = document.nodes[id].camera {
        section(ui, "Camera");
        Owner::Camera(camera)
            .properties(&document)
            .into_iter()
            .for_each(|property| field(ui, session, property));
        let current = session.camera.through == Some(id);
        if ui.add(egui::Button::new("Look Through").selected(current)).clicked() {
            session.camera.through = (!current).then_some(id);
        }
    }
    if let Some(light) = document.nodes[id].light {
        let kind = document.lights[light].kind;
        section(
            ui,
            &format!("{kind:?} light, in {}", if kind.is_distant() { "lux" } else { "candela" }),
        );
        Owner::Light(light)
            .properties(&document)
            .into_iter()
            .for_each(|property| field(ui, session, property));
    }
}

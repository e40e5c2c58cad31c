//! What the viewport says about the simulations: that they are catching up, and what is wrong.

use egui::{Color32, Label, ProgressBar, RichText, Sense, Ui};

use super::hud::{CARD_WIDTH, card};
use crate::{session::Session, theme};

/// The others are in the inspector, with their nodes.
const MOST_NOTICES: usize = 3;

/// The cards, down the left edge.
pub(super) fn cards(ui: &mut Ui, session: &Session) {
    if let Some(failure) = &session.simulation.progress.failure {
        warning(ui, &failure.to_string(), theme::AXES[0]);
    }
    // A lesson always has something to say, which would cover it. That is in the Energy panel.
    let role = |node: usize| Some(session.stage.document().nodes[node].actor.as_ref()?.role());
    let id = |(node, _): &(usize, String)| egui::Id::unique(("read notice", session.id, *node));
    let context = ui.ctx().clone();
    let is_read =
        |it: &(usize, String)| context.data(|all| all.get_temp(id(it))) == Some(it.1.clone());
    let notices = || {
        let all = session.simulation_notices().filter(|it| !is_read(it));
        all.filter(|(node, _)| role(*node) != Some(inbetween_core::Role::Integrators))
    };
    for it @ (node, notice) in notices().take(MOST_NOTICES) {
        let name = session.stage.document().node_label(*node);
        let said = warning(ui, &format!("{name}: {notice}"), theme::WARNING);
        let said = said.interact(Sense::click()).on_hover_cursor(egui::CursorIcon::PointingHand);
        if said.on_hover_text("Click to hide it. It stays in the node's inspector").clicked() {
            context.data_mut(|all| all.insert_temp(id(it), notice.clone()));
        }
    }
    let more = notices().skip(MOST_NOTICES).count();
    if more > 0 {
        warning(ui, &format!("And {more} more, in the inspector"), theme::WARNING);
    }
    for (node, every) in session.stage.thinned() {
        let Some(name) = session
            .stage
            .document()
            .nodes
            .get(node)
            .map(|_| session.stage.document().node_label(node))
        else {
            continue;
        };
        warning(
            ui,
            &format!("{name}: one particle in {every} is drawn, to keep the window moving"),
            theme::DIM,
        );
    }
    if let Some(reached) = session.simulation.catching_up(ui.input(|input| input.time)) {
        let wanted = session.stage.moment().time;
        card(ui, |ui| {
            // An emitter that starts before 0 has work to do even for the first frame.
            ui.label(if wanted < 0.1 || reached <= 0.0 {
                "Catching up…".into()
            } else {
                format!("Catching up…  {reached:.1} of {wanted:.1} s")
            });
            let bar = ProgressBar::new((reached / wanted.max(1e-3)).clamp(0.0, 1.0) as f32);
            ui.add(bar.desired_width(CARD_WIDTH).desired_height(4.0).fill(theme::ACCENT));
        });
    }
}

fn warning(ui: &mut Ui, text: &str, color: Color32) -> egui::Response {
    card(ui, |ui| {
        ui.set_max_width(ui.available_width().min(2.0 * CARD_WIDTH));
        ui.add(Label::new(RichText::new(text).color(color)).wrap())
    })
}

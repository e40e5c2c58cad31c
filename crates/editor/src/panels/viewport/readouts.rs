//! What the radiosity view says over its picture: legends, light meters, and how far it has got.

use egui::{Align2, Rect, RichText, Sense, Ui, vec2};
use inbetween_radiosity::{Scale, Solution, false_color, luminance};
use inbetween_render::Eye;

use super::hud::{CARD_WIDTH, card, heading};
use crate::{
    commands::Command,
    session::{Aim, Radiosity, Session},
    theme,
    widgets::{grouped, significant},
};

/// The cards, down the left edge.
pub(super) fn cards(ui: &mut Ui, radiosity: &Radiosity) {
    let Some(solution) = radiosity.solution() else {
        if radiosity.on && radiosity.progress.failure.is_none() {
            card(ui, |ui| drop(ui.label("Finding the first light…")));
        }
        return;
    };
    let escape = Command::Deselect.shortcut_text(ui.ctx());
    let notes = [
        solution
            .has_stand_in_sky()
            .then(|| "No lights here, so a plain sky stands in. See the Add menu".to_owned()),
        radiosity.sweeps.map(|sweeps| match (sweeps, radiosity.method) {
            (0, _) => "Direct light alone".to_owned(),
            (1, inbetween_radiosity::Method::Jacobi) => "After 1 bounce".to_owned(),
            (_, inbetween_radiosity::Method::Jacobi) => format!("After {sweeps} bounces"),
            (_, method) => format!("{}, after sweep {sweeps}", method.label()),
        }),
        radiosity.aim.map(|aim| match aim {
            Aim::Patch => format!("Click a patch to see its form factors. {escape} ends"),
            Aim::Meter => format!("Click a surface to put a light meter on it. {escape} ends"),
        }),
    ];
    notes.into_iter().flatten().for_each(|note| card(ui, |ui| drop(ui.label(note))));
    if let Some(patch) = radiosity.view.picked.and_then(|place| solution.patch_at(place)) {
        card(ui, |ui| form_factors(ui, solution, patch));
    } else if radiosity.view.false_color {
        card(ui, |ui| legend(ui, "Illuminance, in lux", Scale::for_exposure(radiosity.exposure())));
    }
}

fn form_factors(ui: &mut Ui, solution: &Solution, index: usize) {
    let patch = solution.patch(index);
    legend(ui, "Form factor for each m²", Scale::of_form_factors(solution));
    let about =
        format!("From patch {} (white), of {}\u{a0}m²", grouped(index), significant(patch.area));
    ui.label(RichText::new(about).small().color(theme::DIM));
}

fn legend(ui: &mut Ui, title: &str, scale: Scale) {
    const STEPS: usize = 60;
    ui.set_width(CARD_WIDTH);
    heading(ui, title);
    let (area, _) = ui.allocate_exact_size(vec2(CARD_WIDTH, 25.0), Sense::hover());
    let (bar, along) =
        (area.with_max_y(area.top() + 9.0), |share: f32| area.left() + area.width() * share);
    for share in (0..STEPS).map(|step| step as f32 / STEPS as f32) {
        ui.painter().rect_filled(
            bar.with_min_x(along(share)),
            0.0,
            theme::from_linear(false_color(share + 0.5 / STEPS as f32).extend(1.0)),
        );
    }
    for step in 0..=Scale::DECADES {
        let x = along(step as f32 / Scale::DECADES as f32);
        let anchor = match step {
            0 => Align2::LEFT_BOTTOM,
            Scale::DECADES => Align2::RIGHT_BOTTOM,
            _ => Align2::CENTER_BOTTOM,
        };
        ui.painter().vline(x, bar.bottom()..=bar.bottom() + 3.0, (1.0, theme::DIM));
        ui.painter().text(
            egui::pos2(x, area.bottom()),
            anchor,
            Scale::label(scale.top - Scale::DECADES + step),
            theme::SMALL,
            theme::TEXT,
        );
    }
}

/// Each light meter's reading, beside it.
pub(super) fn meters(ui: &Ui, pane: Rect, eye: &Eye, session: &Session) {
    let (project, painter) =
        (eye.projector(glam::Vec2::new(pane.width(), pane.height())), ui.painter_at(pane));
    for (node, lux) in session.radiosity.readings() {
        let Some(at) = project(session.stage.anchor(node)) else { continue };
        let text = painter.layout_no_wrap(
            format!(
                "{}: {} lx",
                session.stage.document().node_label(node),
                significant(luminance(lux))
            ),
            theme::SMALL,
            theme::BRIGHT,
        );
        let corner = pane.min + vec2(at.x + 12.0, at.y + 6.0);
        painter.rect_filled(
            Rect::from_min_size(corner, text.size()).expand2(vec2(5.0, 2.0)),
            4.0,
            theme::CHROME.gamma_multiply(0.85),
        );
        painter.galley(corner, text, theme::BRIGHT);
    }
}

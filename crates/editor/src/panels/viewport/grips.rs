//! The rings that a rig is dragged by, and the points that constraints hold.

use egui::{Color32, Pos2, Rect, Ui, vec2};
use inbetween_core::{Constraint, NodeId, Property, Rule};

use super::gizmo::{GRIP, Lens};
use crate::{
    session::{Bar, Grip, Session},
    theme,
    widgets::diamond,
};

const FREE: Color32 = Color32::from_rgb(120, 225, 235);
const PINNED: Color32 = Color32::from_rgb(255, 105, 110);

/// Each with where it is on screen.
fn placed(session: &Session, lens: &Lens) -> Vec<(NodeId, Option<Grip>, Pos2)> {
    let grips = session.grips();
    let pins = session.posing.pins.iter().filter(|&&pin| grips.iter().all(|it| it.0 != pin));
    let all =
        grips.iter().map(|&(node, grip)| (node, Some(grip))).chain(pins.map(|&pin| (pin, None)));
    let worlds = &session.stage.pose().worlds;
    all.filter_map(|(node, grip)| {
        Some((node, grip, lens.project(worlds.get(node)?.translation.into())?))
    })
    .collect()
}

pub(super) fn at(session: &Session, lens: &Lens, pointer: Pos2) -> Option<NodeId> {
    let near = placed(session, lens).into_iter().map(|(node, _, at)| (node, at.distance(pointer)));
    near.filter(|it| it.1 <= GRIP + 2.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

/// The constraints whose points are shown: those that hold now, of the selection or of `all`, and the
/// one that is picked.
pub(super) fn constraints(session: &Session, all: bool) -> impl Iterator<Item = &Constraint> {
    let now = session.key_time(Property::Translation(0));
    let clip = session.clip().filter(|_| !session.playback.resting);
    clip.into_iter().flat_map(|(_, clip)| &clip.constraints).filter(move |it| {
        let holds = it.envelope(now) > 0.0 && (all || session.focus.is_selected(it.node));
        !it.muted
            && it.rule != Rule::AboveGround
            && (holds || session.bar == Some(Bar::Constraint(it.id)))
    })
}

/// `is_posing` says that the tool is in use.
pub(super) fn paint(
    ui: &Ui,
    session: &Session,
    lens: &Lens,
    is_posing: bool,
    pointer: Option<Pos2>,
) {
    let (painter, worlds) = (ui.painter_at(lens.pane), &session.stage.pose().worlds);
    let (lit, shade) =
        (pointer.and_then(|pointer| at(session, lens, pointer)), Color32::from_black_alpha(130));
    for (node, grip, at) in placed(session, lens).into_iter().filter(|_| is_posing) {
        let is_pinned = session.is_pinned(node, grip);
        let color = match is_pinned {
            _ if lit == Some(node) => theme::BRIGHT,
            true => PINNED,
            false => FREE,
        };
        let radius = if grip == Some(Grip::Middle) { 4.5 } else { 8.0 };
        painter.circle(at, radius, shade.gamma_multiply(0.5), (4.0, shade));
        painter.circle_stroke(at, radius, (2.0, color));
        if is_pinned {
            painter.circle_filled(at, 2.5, color);
        }
        let label = format!("Grip {}", session.stage.document().node_label(node));
        let spot = ui.interact(
            Rect::from_center_size(at, vec2(4.0, 4.0)),
            ui.make_persistent_id(("grip", node)),
            egui::Sense::empty(),
        );
        spot.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, &label));
    }
    for constraint in constraints(session, is_posing) {
        let Some(point) = lens.project(constraint.point(worlds)) else { continue };
        if let Some(node) = lens.project(worlds[constraint.node].translation.into()) {
            let line = [node, point].map(|end| lens.pane.expand(4000.0).clamp(end));
            painter.extend(egui::Shape::dashed_line(&line, (1.2, theme::CONSTRAINT), 5.0, 4.0));
        }
        diamond(&painter, point, 7.5, shade);
        diamond(&painter, point, 5.5, theme::CONSTRAINT);
    }
}

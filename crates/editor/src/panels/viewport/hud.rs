//! Cards over the picture that explain what it shows.

use egui::{Align, Color32, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2};
use inbetween_core::Skinning;
use inbetween_render::HEAT_RAMP;
use inbetween_stage::{Coloring, Measure, VertexId, Volumes, joint_color};

use crate::{
    commands::Command,
    panels::inspector::figure,
    session::Session,
    theme,
    widgets::{list_row, paint_line},
    workspace::Workspace,
};

pub(super) const CAPTION_HEIGHT: f32 = 28.0;
pub(super) const CARD_WIDTH: f32 = 176.0;
/// A vertex with more influences lists only its heaviest.
const MOST_PULLS: usize = 8;

pub(super) fn card<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = egui::Frame::new()
        .fill(theme::CHROME.gamma_multiply(0.88))
        .corner_radius(6.0)
        .inner_margin(egui::Margin::symmetric(10, 6));
    let shown = frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        contents(ui)
    });
    shown.inner
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add(
        egui::Label::new(RichText::new(text).font(theme::bold(12.5)).color(theme::BRIGHT))
            .truncate(),
    );
}

/// The cards down the left edge.
pub(super) fn show(ui: &mut Ui, area: Rect, workspace: &mut Workspace) {
    let coloring = workspace.display().coloring;
    let Some(session) = &mut workspace.session else { return };
    let ui = &mut ui.new_child(
        UiBuilder::new().max_rect(area.shrink(10.0)).layout(Layout::top_down(Align::Min)),
    );
    ui.spacing_mut().item_spacing.y = 6.0;
    if session.auto_key {
        ui.painter().rect_stroke(area, 0.0, (2.0, theme::AXES[0]), egui::StrokeKind::Inside);
    }
    let document = session.document();
    let modes = [
        session.playback.resting.then(|| "Rest pose".to_owned()),
        (!session.held.is_empty() && !session.is_mid_gesture()).then(|| {
            format!(
                "Not keyed yet: press {} to keep this pose",
                Command::KeySelected.shortcut_text(ui.ctx())
            )
        }),
        session.focus.isolated.map(|node| format!("Isolating {}", document.node_label(node))),
        session.camera.followed().map(|node| format!("Following {}", document.node_label(node))),
        workspace
            .fly_mode
            .then(|| "Flying: W A S D move, Q and E sink and rise, Esc ends".to_owned()),
        (!workspace.preferences.look.meshes).then(|| "Surfaces are off".to_owned()),
        (workspace.picks_vertices && session.focus.vertex.is_none())
            .then(|| "Click a vertex to see its influences".to_owned()),
    ];
    modes.into_iter().flatten().for_each(|mode| card(ui, |ui| drop(ui.label(mode))));
    super::simulation::cards(ui, session);
    super::readouts::cards(ui, &session.radiosity);
    if coloring == Coloring::Weights {
        card(ui, |ui| legend(ui, session));
    } else if coloring == Coloring::Blend {
        card(ui, |ui| ramp(ui, "Skinning blend", ["Linear", "Dual quaternion"]));
    } else if coloring == Coloring::Pins {
        card(ui, |ui| ramp(ui, "Pins", ["Free", "Held"]));
    } else if let Some((map, range)) =
        session.focus.map.zip(session.stage.map_range()).filter(|_| coloring == Coloring::Materials)
    {
        let (name, factor, sign, _) = crate::panels::rig::describe_measure(map.measure);
        let top = format!("{}{sign}", (range * factor * 1000.0).round() / 1000.0);
        let foot =
            if let Measure::Difference(_) = map.measure { "0".into() } else { format!("−{top}") };
        card(ui, |ui| ramp(ui, name, [&foot, &top]));
    }
    if let Some(vertex) = session.focus.vertex {
        card(ui, |ui| influences(ui, session, vertex, workspace.skinning.unwrap_or_default()));
    }
}

fn legend(ui: &mut Ui, session: &Session) {
    let Some(joint) = session.focus.selected.filter(|&node| session.is_joint[node]) else {
        let rigid = |node: usize| {
            session.stage.parts().iter().any(|part| part.node == node && part.skin.is_none())
        };
        ui.label(match session.focus.selected {
            _ if !session.is_joint.contains(&true) => "This file has no skin",
            Some(node) if rigid(node) => "Grey parts are not skinned: they move whole",
            _ => "Click the skin or a joint to see its weights",
        });
        return;
    };
    ramp(ui, &format!("Weights of {}", session.stage.document().node_label(joint)), ["0", "1"]);
}

fn ramp(ui: &mut Ui, title: &str, [foot, top]: [&str; 2]) {
    ui.set_width(CARD_WIDTH);
    heading(ui, title);
    let (bar, _) = ui.allocate_exact_size(vec2(CARD_WIDTH, 8.0), Sense::hover());
    const STEPS: usize = 44;
    for step in 0..STEPS {
        let stop = (step as f32 + 0.5) / STEPS as f32 * (HEAT_RAMP.len() - 1) as f32;
        let color = HEAT_RAMP[stop as usize].lerp(HEAT_RAMP[stop as usize + 1], stop.fract());
        let left = bar.left() + bar.width() * step as f32 / STEPS as f32;
        ui.painter().rect_filled(bar.with_min_x(left), 0.0, theme::from_linear(color));
    }
    egui::Sides::new().height(12.0).show(ui, |ui| ui.small(foot), |ui| ui.small(top));
}

fn influences(ui: &mut Ui, session: &mut Session, vertex: VertexId, skinning: Skinning) {
    let (document, probe) = (session.document(), session.stage.probe(vertex, skinning));
    ui.set_width(CARD_WIDTH);
    heading(
        ui,
        &format!(
            "Vertex {} of {}",
            vertex.vertex,
            document.node_label(session.stage.parts()[vertex.part].node)
        ),
    );
    let place = |at: glam::Vec3| at.to_array().map(figure).join(", ");
    ui.label(RichText::new(format!("at {}", place(probe.blended))).small().color(theme::DIM));
    for pull in probe.pulls.iter().take(MOST_PULLS) {
        let (name, color) =
            (document.node_label(pull.joint), theme::from_linear(joint_color(pull.joint)));
        let row = list_row(
            ui,
            &format!("{name}: {:.1}%", 100.0 * pull.weight),
            session.focus.selected == Some(pull.joint),
        );
        let (label, share) = row.rect.split_left_right_at_x(row.rect.right() - 46.0);
        let bar = Rect::from_min_size(
            row.rect.left_bottom() - vec2(0.0, 2.0),
            vec2(row.rect.width() * pull.weight, 2.0),
        );
        ui.painter().rect_filled(bar, 1.0, color);
        ui.painter().circle_filled(label.left_center() + vec2(8.0, 0.0), 4.5, color);
        paint_line(ui, label.with_min_x(label.left() + 20.0), &name, theme::BODY, theme::TEXT);
        paint_line(ui, share, &format!("{:.1}%", 100.0 * pull.weight), theme::BODY, theme::TEXT);
        if row
            .on_hover_text(format!("Alone, it would put the vertex at {}", place(pull.alone)))
            .clicked()
        {
            session.focus.select([pull.joint]);
        }
    }
    let note = match probe.pulls.len() {
        0 => "It is not skinned.".to_owned(),
        1..=MOST_PULLS => "Each dot is where that bone alone would put it.".to_owned(),
        count => format!("And {} lighter influences.", count - MOST_PULLS),
    };
    ui.label(RichText::new(note).small().color(theme::DIM));
}

/// Names one side of the comparison, with the volume that it loses, in the strip below it.
pub(super) fn caption(ui: &mut Ui, pane: Rect, skinning: Skinning, volumes: Option<Volumes>) {
    let strip = Rect::from_min_size(pane.left_bottom(), vec2(pane.width(), CAPTION_HEIGHT))
        .shrink2(vec2(10.0, 0.0));
    let ui = &mut ui.new_child(
        UiBuilder::new()
            .id_salt(skinning)
            .max_rect(strip)
            .layout(Layout::left_to_right(Align::Center)),
    );
    heading(ui, skinning.label());
    let (text, color): (String, Color32) =
        match volumes.map(|volumes| 100.0 * volumes.loss(skinning)) {
            None => ("has no volume to measure".into(), theme::DIM),
            Some(lost) if lost.abs() < 0.05 => ("keeps its volume".into(), theme::TEXT),
            Some(lost) if lost < 0.0 => (format!("gains {:.1}% of its volume", -lost), theme::TEXT),
            Some(lost) => (
                format!("loses {lost:.1}% of its volume"),
                if lost > 3.0 { theme::WARNING } else { theme::TEXT },
            ),
        };
    ui.add(egui::Label::new(RichText::new(text).color(color)).truncate())
        .on_hover_text("Of the skinned meshes, against the rest pose");
}

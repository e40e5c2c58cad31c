//! The strips that report: status, errors, and the hint for a dragged file.

use egui::{Align, Align2, Frame, Label, Layout, Margin, RichText, Ui};
use egui_material_icons::icons::{ICON_CLOSE, ICON_ERROR};

use crate::{
    commands::Area,
    dock::Pane,
    theme,
    widgets::{grouped, icon_button},
    workspace::Workspace,
};

pub(crate) fn status_bar(ui: &mut Ui, workspace: &mut Workspace) {
    let frame = Frame::new().fill(theme::CHROME).inner_margin(Margin::symmetric(10, 1));
    egui::Panel::bottom("status").frame(frame).exact_size(24.0).show_separator_line(false).show(
        ui,
        |ui| {
            ui.style_mut().override_font_id = Some(theme::SMALL);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 14.0;
                let gpu = &workspace.host.gpu;
                ui.weak(if gpu.is_software() { "Software rendering".into() } else { gpu.name() })
                    .on_hover_text(gpu.name());
                if let Some(session) = &workspace.session {
                    let geometry = || {
                        session
                            .stage
                            .parts()
                            .iter()
                            .map(|part| part.geometry(session.stage.document()))
                    };
                    let vertices =
                        grouped(geometry().map(|geometry| geometry.positions.len()).sum());
                    let joints =
                        grouped(session.is_joint.iter().filter(|&&is_joint| is_joint).count());
                    if session.history.is_unsaved() {
                        ui.label(RichText::new("Unsaved changes").color(theme::HELD));
                    }
                    ui.weak(format!("{vertices} vertices in the scene  ·  {joints} joints"));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| activity(ui, workspace));
            });
        },
    );
}

/// It is drawn again after so many `seconds`.
fn progress(ui: &mut Ui, share: f32, doing: &str, seconds: f32) {
    ui.add(
        egui::ProgressBar::new(share).desired_width(120.0).desired_height(6.0).fill(theme::ACCENT),
    );
    ui.label(doing);
    ui.ctx().request_repaint_after_secs(seconds);
}

/// What is being loaded, or else what needs attention, or else what the mouse does.
fn activity(ui: &mut Ui, workspace: &mut Workspace) {
    if let Some(loading) = &workspace.loading {
        let (doing, share) = loading.progress();
        progress(ui, share, &format!("{}: {doing}…", loading.origin.name()), 0.1);
        if ui.small_button("Cancel").clicked() {
            workspace.loading = None;
        }
        return;
    }
    if let Some(recording) = &workspace.recording {
        // The bake waits for each frame, and on a software adapter frames are slow.
        let seconds = if workspace.host.gpu.is_software() { 1.0 } else { 0.1 };
        progress(ui, recording.share(), recording.doing(), seconds);
        if recording.can_cancel() && ui.small_button("Cancel").clicked() {
            workspace.recording = None;
        }
        return;
    }
    if workspace.saving.is_some() {
        return drop(ui.label("Saving…"));
    }
    if workspace.exporting.is_some() {
        return drop(ui.label("Exporting…"));
    }
    if workspace.baking.is_some() {
        return drop(ui.label("Baking the light…"));
    }
    if let Some(notices) = workspace
        .session
        .as_ref()
        .map(|session| &session.content.notices)
        .filter(|notices| !notices.is_empty())
    {
        let more = if notices.len() > 1 {
            format!(" (and {} more)", notices.len() - 1)
        } else {
            String::new()
        };
        let text =
            RichText::new(format!("Notice: {}{more}", notices[0].message)).color(theme::WARNING);
        if ui
            .add(Label::new(text).truncate().sense(egui::Sense::click()))
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
        {
            workspace.wanted_pane = Some(Pane::Notices);
            ui.ctx().request_repaint();
        }
        return;
    }
    let hint = match workspace.area {
        Area::Keys => {
            "Drag the ruler to scrub  ·  Drag keys, or a box round them  ·  Shift locks an axis  ·  Ctrl frees from frames  ·  Right-click for more"
        }
        _ => {
            "Drag to orbit  ·  Shift-drag to pan  ·  Scroll to zoom  ·  Shift-click to select more  ·  Drop a file to open it"
        }
    };
    ui.add(Label::new(RichText::new(hint).color(theme::DIM)).truncate());
}

pub(crate) fn problem_bar(ui: &mut Ui, workspace: &mut Workspace) {
    let Some(problem) = workspace.problem.clone() else { return };
    let frame = Frame::new().fill(theme::ERROR).inner_margin(Margin::symmetric(10, 5));
    egui::Panel::top("problem").frame(frame).show_separator_line(false).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(RichText::new(ICON_ERROR.codepoint).font(theme::ICON).color(theme::BRIGHT));
            ui.scope(|ui| {
                ui.set_width(ui.available_width() - 34.0);
                ui.add(
                    Label::new(RichText::new(problem).color(theme::BRIGHT)).wrap().selectable(true),
                );
            });
            if icon_button(ui, ICON_CLOSE, "Dismiss", false).clicked() {
                workspace.problem = None;
            }
        });
    });
}

/// A message that goes by itself, after long enough to read it.
pub(crate) fn toast(context: &egui::Context, workspace: &mut Workspace) {
    let now = context.input(|input| input.time);
    let fresh = workspace.session.as_mut().and_then(|session| session.message.take());
    workspace.toast =
        fresh.map(|text| (text.replace(char::is_control, " "), now)).or(workspace.toast.take());
    let left = |(text, since): &(String, f64)| since + 2.0 + text.len() as f64 / 18.0 - now;
    workspace.toast.take_if(|toast| left(toast) <= 0.0);
    let Some(toast) = &workspace.toast else { return };
    context.request_repaint_after_secs(left(toast) as f32);
    let area = egui::Area::new(egui::Id::unique("toast").with(&toast.0))
        .anchor(Align2::CENTER_BOTTOM, [0.0, -1.0])
        .order(egui::Order::Tooltip);
    area.interactable(false).show(context, |ui| {
        Frame::popup(ui.style()).fill(theme::ACTIVE).inner_margin(Margin::symmetric(12, 5)).show(
            ui,
            |ui| {
                ui.set_max_width((context.content_rect().width() - 80.0).clamp(40.0, 700.0));
                ui.label(RichText::new(&toast.0).color(theme::BRIGHT));
            },
        );
    });
}

pub(crate) fn drop_hint(context: &egui::Context) {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = context
            .layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
        let rect = context.content_rect();
        painter.rect(
            rect.shrink(8.0),
            8.0,
            egui::Color32::from_black_alpha(170),
            (2.0, theme::ACCENT),
            egui::StrokeKind::Inside,
        );
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            theme::bold(24.0),
            theme::BRIGHT,
        );
    }
}

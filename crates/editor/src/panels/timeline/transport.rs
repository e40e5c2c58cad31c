//! Play, step, and the numbers that go with them.

use egui::{DragValue, RichText, Ui};
use egui_material_icons::icons::{ICON_PAUSE, ICON_PLAY_ARROW};
use inbetween_core::{FrameRate, edit::Edit};

use crate::{
    commands::Command::*, session::Session, theme, widgets::icon_button, workspace::Workspace,
};

const RATES: [f64; 6] = [12.0, 24.0, 25.0, 30.0, 60.0, 120.0];

/// A bar that is narrower than the first leaves out the seconds, and than the second leaves the
/// range to the ruler's handles.
const WIDTHS: [f32; 2] = [880.0, 780.0];

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    let [has_seconds, has_range] = WIDTHS.map(|it| ui.available_width() >= it);
    [ToStart, PreviousKey, PreviousFrame]
        .into_iter()
        .for_each(|command| command.button(ui, workspace));
    let running = workspace.session.as_ref().is_some_and(|session| session.playback.is_running());
    let (icon, label) = if running { (ICON_PAUSE, "Pause") } else { (ICON_PLAY_ARROW, "Play") };
    PlayPause.attach(icon_button(ui, icon, label, running), workspace);
    [NextFrame, NextKey, ToEnd, Loop].into_iter().for_each(|command| command.button(ui, workspace));
    ui.add_space(8.0);
    KeySelected.button(ui, workspace);
    let records = workspace.is_on(AutoKey) == Some(true);
    AutoKey.attach(
        ui.add(egui::Button::new("Auto-Key").fill(if records {
            theme::RECORDING
        } else {
            theme::RAISED
        })),
        workspace,
    );

    let Some(playback) = workspace.session.as_mut().map(|session| &mut session.playback) else {
        return;
    };
    let (mut frame, last) = (playback.frame(), playback.last_frame());
    let name = caption(ui, "Frame");
    let field = ui
        .add(DragValue::new(&mut frame).range(0..=i32::MAX).speed(0.2).update_while_editing(false))
        .labelled_by(name);
    if field.changed() || field.gained_focus() {
        playback.go_to(frame);
    }
    if has_seconds {
        let seconds = RichText::new(format!("{:.2} s", playback.time())).color(theme::DIM);
        ui.add_sized([64.0, theme::ROW], egui::Label::new(seconds));
    }
    for (end, text) in ["From", "to"].into_iter().enumerate().filter(|_| has_range) {
        let (name, mut frame) = (caption(ui, text), playback.range()[end]);
        if ui
            .add(DragValue::new(&mut frame).range(0..=last).speed(0.2).update_while_editing(false))
            .labelled_by(name)
            .on_hover_text("The frames that are played")
            .changed()
        {
            playback.set_range_end(end, frame);
        }
    }
    ClearRange.button(ui, workspace);

    let Some(playback) = workspace.session.as_mut().map(|session| &mut session.playback) else {
        return;
    };
    let name = caption(ui, "Speed");
    let speed = DragValue::new(&mut playback.speed)
        .range(-16.0..=16.0)
        .speed(0.01)
        .fixed_decimals(2)
        .suffix("×");
    ui.add(speed).labelled_by(name).on_hover_text("Below zero plays backwards");
    workspace.session.iter_mut().for_each(|session| rate_menu(ui, session));
    ui.add_space(8.0);
    FrameKeys.button(ui, workspace);
}

pub(super) fn caption(ui: &mut Ui, text: &str) -> egui::Id {
    ui.add_space(if text == "to" { 3.0 } else { 12.0 });
    let id = ui.add(egui::Label::new(RichText::new(text).color(theme::DIM)).extend()).id;
    ui.add_space(3.0);
    id
}

fn rate_menu(ui: &mut Ui, session: &mut Session) {
    let Some((clip, _)) = session.clip() else { return };
    let (name, mut chosen) = (caption(ui, "Rate"), session.playback.chosen_rate());
    let menu = egui::ComboBox::from_id_salt("rate")
        .width(76.0)
        .selected_text(session.playback.rate().to_string())
        .show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, "As the keys reveal");
            for rate in RATES {
                ui.selectable_value(&mut chosen, Some(rate), FrameRate(rate).to_string());
            }
        });
    menu.response
        .labelled_by(name)
        .on_hover_text("How time is counted in frames. It does not change the motion");
    if chosen != session.playback.chosen_rate() {
        session.edit(
            "Change Frame Rate",
            Edit::SetClip { clip: clip.into(), length: None, rate: Some(chosen.unwrap_or(0.0)) },
        );
    }
}

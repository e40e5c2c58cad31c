//! The list of clips.

use egui::{Align2, Ui, vec2};
use inbetween_core::Playing;

use crate::{
    commands::Command,
    theme,
    widgets::{list_row, paint_line},
    workspace::Workspace,
};

pub(super) fn show(ui: &mut Ui, workspace: &mut Workspace) {
    if workspace.can_run(Command::AllClips) {
        let all =
            ui.checkbox(&mut (workspace.is_on(Command::AllClips) == Some(true)), "All at once");
        Command::AllClips.attach(all, workspace);
    }
    let Some(session) = &mut workspace.session else { return };
    let (document, playing) = (session.document(), session.playback.playing());
    // A clip chosen by its shortcut is scrolled into view.
    let before = ui.data_mut(|data| {
        std::mem::replace(data.get_temp_mut_or(ui.make_persistent_id("playing"), playing), playing)
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    let list = egui::ScrollArea::vertical()
        .id_salt(session.id)
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    list.show_rows(ui, theme::ROW, document.clips.len(), |ui, shown| {
        if let (Playing::Clip(clip), true) = (playing, playing != before) {
            let top = ui.max_rect().left_top()
                + vec2(0.0, (clip as f32 - shown.start as f32) * theme::ROW);
            ui.scroll_to_rect(egui::Rect::from_min_size(top, vec2(1.0, theme::ROW)), None);
        }
        for clip in shown {
            let (label, is_playing) = (
                document.clip_label(clip),
                playing == Playing::Clip(clip) || playing == Playing::All,
            );
            let row = list_row(ui, &label, is_playing);
            let inside = row.rect.shrink2(vec2(7.0, 0.0));
            let length = format!("{:.1} s", document.clips[clip].duration());
            let length = ui.painter().text(
                inside.right_center(),
                Align2::RIGHT_CENTER,
                length,
                theme::SMALL,
                if is_playing { theme::TEXT } else { theme::DIM },
            );
            paint_line(
                ui,
                inside.with_max_x(length.left() - 4.0),
                &label,
                theme::BODY,
                if is_playing { theme::BRIGHT } else { theme::TEXT },
            );
            if row.on_hover_text(&label).clicked() {
                session.playback.choose(&document, Playing::Clip(clip));
            }
        }
    });
}

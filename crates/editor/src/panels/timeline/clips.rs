//! The list of clips.

use egui::{Align2, Ui, vec2};
use inbetween_core::{Document, Playing};

use crate::{
    commands::Command,
    theme,
    widgets::{list_row, paint_line, reveal_row, search_box},
    workspace::Workspace,
};

/// A list longer than this gets a search box.
const SHORT: usize = 8;

#[derive(Default)]
pub(super) struct ClipList {
    /// The session, and its revision.
    subject: [u64; 2],
    labels: Vec<String>,
    query: String,
    /// The clip that has been scrolled to.
    revealed: Playing,
}

/// Clips that share a name get their numbers too.
fn labels(document: &Document) -> Vec<String> {
    let labels: Vec<_> = (0..document.clips.len()).map(|clip| document.clip_label(clip)).collect();
    let mut uses = std::collections::HashMap::new();
    labels.iter().for_each(|label| *uses.entry(label).or_insert(0) += 1);
    labels
        .iter()
        .enumerate()
        .map(
            |(clip, label)| {
                if uses[label] > 1 { format!("{label} ({clip})") } else { label.clone() }
            },
        )
        .collect()
}

impl ClipList {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &workspace.session else { return };
        if self.subject[0] != session.id {
            *self = Self::default();
        }
        if std::mem::replace(&mut self.subject, [session.id, session.revision]) != self.subject {
            self.labels = labels(session.stage.document());
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            Command::NewClip.button(ui, workspace);
            if workspace.can_run(Command::AllClips) {
                let all = ui.checkbox(
                    &mut (workspace.is_on(Command::AllClips) == Some(true)),
                    "All at once",
                );
                Command::AllClips.attach(all, workspace);
            } else {
                ui.weak("Clips");
            }
        });
        if self.labels.len() > SHORT {
            search_box(ui, &mut self.query, "Search clips");
        }
        let mut rows = Vec::new();
        let Some(session) = &mut workspace.session else { return };
        let (document, playing, query) =
            (session.document(), session.playback.playing(), self.query.trim().to_lowercase());
        let listed: Vec<_> = self
            .labels
            .iter()
            .enumerate()
            .filter(|(_, label)| label.to_lowercase().contains(&query))
            .collect();
        let changed = std::mem::replace(&mut self.revealed, playing) != playing;
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical()
            .id_salt(session.id)
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        list.show_rows(ui, theme::ROW, listed.len(), |ui, shown| {
            if let Some(index) =
                listed.iter().position(|&(clip, _)| changed && playing == Playing::Clip(clip))
            {
                reveal_row(ui, index, &shown, theme::ROW);
            }
            for &(clip, label) in &listed[shown] {
                let is_playing = playing == Playing::Clip(clip) || playing == Playing::All;
                let (name_color, length_color) = if is_playing {
                    (theme::BRIGHT, theme::TEXT)
                } else {
                    (theme::TEXT, theme::DIM)
                };
                let mut row = list_row(ui, label, is_playing);
                let inside = row.rect.shrink2(vec2(7.0, 0.0));
                let length = format!("{:.1} s", document.clips[clip].duration());
                let length = ui.painter().text(
                    inside.right_center(),
                    Align2::RIGHT_CENTER,
                    length,
                    theme::SMALL,
                    length_color,
                );
                if paint_line(
                    ui,
                    inside.with_max_x(length.left() - 4.0),
                    label,
                    theme::BODY,
                    name_color,
                ) {
                    row = row.on_hover_text(label);
                }
                if (row.clicked() || row.secondary_clicked()) && playing != Playing::Clip(clip) {
                    session.playback.choose(&document, Playing::Clip(clip));
                    session.follow_clip();
                }
                row.dnd_set_drag_payload(super::bars::Carried(clip));
                rows.push(row);
            }
        });
        for row in rows {
            if row.double_clicked() {
                workspace.run(Command::RenameClip);
            }
            row.context_menu(|ui| crate::chrome::clip_menu(ui, workspace));
        }
    }
}

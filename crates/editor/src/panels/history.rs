//! Every step, to go back or forward to.

use egui::{Align2, Ui, vec2};

use crate::{
    theme,
    widgets::{list_row, paint_line, reveal_row},
    workspace::Workspace,
};

#[derive(Default)]
pub(super) struct HistoryList {
    /// The step that has been scrolled to.
    revealed: usize,
}

impl HistoryList {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &mut workspace.session else { return };
        let (history, mut wanted) = (&session.history, None);
        let saved =
            (0..=history.steps().len()).find(|&steps| history.state_after(steps) == history.saved);
        egui::Frame::new().inner_margin(6.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows(
                ui,
                theme::ROW,
                history.steps().len() + 1,
                |ui, shown| {
                    if std::mem::replace(&mut self.revealed, history.done()) != history.done() {
                        reveal_row(ui, history.done(), &shown, theme::ROW);
                    }
                    for steps in shown {
                        let name = steps
                            .checked_sub(1)
                            .map_or("Opened", |step| &history.steps()[step].name);
                        let row = list_row(ui, name, steps == history.done());
                        let mut inside = row.rect.shrink2(vec2(7.0, 0.0));
                        if saved == Some(steps) && steps > 0 {
                            inside.max.x = ui
                                .painter()
                                .text(
                                    inside.right_center(),
                                    Align2::RIGHT_CENTER,
                                    "saved",
                                    theme::SMALL,
                                    theme::DIM,
                                )
                                .left()
                                - 4.0;
                        }
                        paint_line(
                            ui,
                            inside,
                            name,
                            theme::BODY,
                            if steps > history.done() { theme::FAINT } else { theme::TEXT },
                        );
                        wanted = wanted.or(row.clicked().then_some(steps));
                    }
                },
            );
        });
        wanted.into_iter().for_each(|steps| session.travel(steps));
    }
}

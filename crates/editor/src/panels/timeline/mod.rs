//! The clips, the transport, and the keys under the playhead.

mod clips;
mod keys;
mod rows;
mod ruler;
mod scale;
mod transport;

use egui::{Rect, Sense, Ui, UiBuilder, vec2};
use inbetween_core::{NodeId, Playing};

use self::{clips::ClipList, rows::Rows, scale::Scale};
use crate::{
    session::Session,
    theme,
    widgets::{empty_state, paint_line, reveal_row},
    workspace::Workspace,
};

const RULER: f32 = 30.0;
const ROW: f32 = 19.0;

#[derive(Default)]
pub(super) struct Timeline {
    /// The session and the clips that `rows` lists.
    subject: Option<(u64, Playing)>,
    rows: Rows,
    clips: ClipList,
    /// The seconds in view, if the whole clip is not.
    zoomed: Option<[f64; 2]>,
    last_time: f64,
    /// The selection that has been scrolled to.
    revealed: Option<NodeId>,
}

impl Timeline {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &workspace.session else { return };
        if session.content.document.clips.is_empty() {
            return empty_state(ui, "This file has no clips, so it is shown in its rest pose.");
        }
        let width = ui.available_width();
        let list = egui::Panel::left("clips")
            .frame(egui::Frame::new().inner_margin(6.0))
            .size_range(100.0..=(0.5 * width).max(100.0));
        list.default_size((0.17 * width).min(280.0)).show(ui, |ui| self.clips.show(ui, workspace));
        // In a narrow panel the transport scrolls, as a second line would take the ruler's room.
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::horizontal().show(ui, |ui| {
            egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 4)).show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                ui.horizontal(|ui| transport::show(ui, workspace));
            });
        });
        let area = ui.available_rect_before_wrap();
        if let Some(session) =
            workspace.session.as_mut().filter(|_| area.width() > 120.0 && area.height() > RULER)
        {
            self.sheet(ui, area, session);
        }
    }

    fn sheet(&mut self, ui: &mut Ui, area: Rect, session: &mut Session) {
        let subject = Some((session.id, session.playback.playing()));
        if self.subject != subject {
            *self = Self {
                subject,
                rows: Rows::new(&session.content.document, session.playback.playing()),
                clips: std::mem::take(&mut self.clips),
                ..Self::default()
            };
        }
        let (names, track) =
            area.split_left_right_at_x(area.left() + (0.13 * area.width()).clamp(70.0, 220.0));
        let (ruler, sheet) = track.split_top_bottom_at_y(track.top() + RULER);
        // A zoomed view turns the page when the playhead moves out of it.
        let time = session.playback.time();
        if let Some([start, end]) =
            self.zoomed.filter(|_| std::mem::replace(&mut self.last_time, time) != time)
            && !(start - 1e-3..=end + 1e-3).contains(&time)
            && ui.ctx().dragged_id().is_none()
        {
            let first = if time > end { time } else { time - (end - start) }.max(0.0);
            self.zoomed = Some([first, first + end - start]);
        }
        let mut scale = Scale::new(track.x_range(), &session.playback, self.zoomed);
        if ui.rect_contains_pointer(track) && scale.navigate(ui, ruler) {
            (self.zoomed, self.last_time) = (Some(scale.seconds), time);
        }
        ruler::paint_background(&ui.painter_at(track), ruler, sheet, &scale, &session.playback);

        let (summary, below) =
            area.with_min_y(sheet.top()).split_top_bottom_at_y(sheet.top() + ROW);
        paint_line(
            ui,
            summary.with_max_x(names.right()).shrink2(vec2(8.0, 0.0)),
            "All keys",
            theme::bold(11.0),
            theme::TEXT,
        );
        keys::paint(&ui.painter_at(track), summary.center().y, &self.rows.all, &scale, theme::TEXT);
        let scrub = ui.interact(track, ui.make_persistent_id("scrub"), Sense::CLICK | Sense::DRAG);
        scrub.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Time ruler"));
        if below.height() > 0.0 {
            self.list(
                &mut ui.new_child(UiBuilder::new().max_rect(below)),
                names.right(),
                &scale,
                session,
            );
        }

        let primary = ui.input(|input| input.pointer.primary_down());
        if let Some(pointer) = scrub.interact_pointer_pos() {
            if scrub.double_clicked() && ruler.contains(pointer) {
                self.zoomed = None;
            }
            if primary || scrub.clicked() {
                session.playback.go_to(scale.frame_at(pointer.x));
            }
        }
        ruler::range_handles(ui, ruler, &scale, &mut session.playback);
        ruler::paint_playhead(&ui.painter_at(track), track, &scale, &session.playback);
        ui.painter().hline(area.x_range(), summary.bottom(), (1.0, theme::LINE));
    }

    /// A row of keys for each thing that is animated. Clicking a name selects its node.
    fn list(&mut self, ui: &mut Ui, names_end: f32, scale: &Scale, session: &mut Session) {
        let (rows, selected) = (&self.rows.each, session.focus.selected);
        let reveal =
            selected.filter(|_| selected != std::mem::replace(&mut self.revealed, selected));
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical()
            .id_salt(session.id)
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        list.show_rows(ui, ROW, rows.len(), |ui, shown| {
            let first = ui.max_rect().with_max_y(ui.max_rect().top() + ROW);
            let rect_of = |index: usize| {
                first.translate(vec2(0.0, (index as f32 - shown.start as f32) * ROW))
            };
            if let Some(index) =
                reveal.and_then(|node| rows.iter().position(|row| row.node == Some(node)))
            {
                reveal_row(ui, index, &shown, ROW);
            }
            for index in shown.clone() {
                let (row, rect) = (&rows[index], rect_of(index));
                let (name, track) = rect.split_left_right_at_x(names_end);
                let is_selected = row.node.is_some() && row.node == selected;
                let response = ui.interact(name, ui.make_persistent_id(index), Sense::CLICK);
                response.widget_info(|| {
                    egui::WidgetInfo::selected(
                        egui::Role::RowHeader,
                        true,
                        is_selected,
                        format!("Keys of {}", row.label),
                    )
                });
                if is_selected || response.hovered() {
                    ui.painter().rect_filled(
                        rect,
                        0.0,
                        theme::ACCENT.gamma_multiply(if is_selected { 0.16 } else { 0.06 }),
                    );
                }
                paint_line(
                    ui,
                    name.shrink2(vec2(8.0, 0.0)),
                    &row.label,
                    theme::SMALL,
                    if is_selected { theme::BRIGHT } else { theme::DIM },
                );
                let color = if is_selected { theme::SELECTED } else { theme::DIM };
                keys::paint(&ui.painter_at(track), rect.center().y, &row.times, scale, color);
                if response.clicked() && row.node.is_some() {
                    session.focus.selected = row.node;
                }
            }
        });
    }
}

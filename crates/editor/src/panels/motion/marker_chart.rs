//! A picture with a row for each marker and time running across it. A click goes there.

use egui::{
    Align2, Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2,
};
use inbetween_core::NodeId;

use crate::{session::Session, theme, widgets::paint_line};

/// No more than the pane has pixels, so that no column is lost in drawing.
const COLUMNS: usize = 200;
const ROW: f32 = 13.0;
const GUTTER: f32 = 76.0;

/// What the values of a chart look like.
#[derive(Clone, Copy)]
pub(super) struct Legend {
    pub(super) name: &'static str,
    pub(super) color: fn(f32) -> Color32,
    pub(super) describe: fn(f32) -> String,
}

pub(super) struct MarkerChart {
    legend: Legend,
    rows: Vec<(String, NodeId)>,
    frames: usize,
    /// For each row and column, the frame with the greatest value, and that value.
    cells: Vec<(usize, f32)>,
    /// A line above the rows: its name, and the same for each column.
    summary: Option<(&'static str, Vec<(usize, f32)>)>,
    texture: Option<TextureHandle>,
}

/// The greatest value of each column, and of equals the one nearest to its middle.
fn peaks(frames: usize, value: impl Fn(usize) -> f32) -> impl Iterator<Item = (usize, f32)> {
    let columns = frames.min(COLUMNS);
    (0..columns).map(move |column| {
        let [start, end] = [column, column + 1].map(|it| it * frames / columns);
        let middle = start.midpoint(end);
        let greater = |best: (usize, f32), it: (usize, f32)| if it.1 > best.1 { it } else { best };
        (start..end).map(|frame| (frame, value(frame))).fold((middle, value(middle)), greater)
    })
}

impl MarkerChart {
    pub(super) fn new(
        legend: Legend,
        rows: Vec<(String, NodeId)>,
        frames: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> Self {
        let value = &value;
        let cells =
            (0..rows.len()).flat_map(|row| peaks(frames, move |it| value(row, it))).collect();
        Self { legend, rows, frames, cells, summary: None, texture: None }
    }

    pub(super) fn with_summary(self, name: &'static str, value: impl Fn(usize) -> f32) -> Self {
        Self { summary: Some((name, peaks(self.frames, value).collect())), ..self }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Legend { name, color, describe } = self.legend;
        let most_rows = ui.input(|input| input.max_texture_side);
        let (columns, rows) = (self.frames.min(COLUMNS), self.rows.len().min(most_rows));
        let top = if self.summary.is_some() { 44.0 } else { 0.0 };
        let size = vec2(ui.available_width(), top + ROW * rows as f32);
        let (area, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, name));
        let plot = Rect::from_min_max(area.min + vec2(GUTTER, top), area.max);
        let across = |frame: f32| plot.left() + plot.width() * (frame + 0.5) / self.frames as f32;
        let texture = self.texture.get_or_insert_with(|| {
            let pixels = self.cells[..rows * columns].iter().map(|it| color(it.1)).collect();
            ui.ctx().load_texture(
                name,
                ColorImage::new([columns, rows], pixels),
                TextureOptions::NEAREST,
            )
        });
        let painter = ui.painter();
        painter.image(
            texture.id(),
            plot,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        for (row, (label, node)) in self.rows[..rows].iter().enumerate() {
            let rect = Rect::from_min_size(
                area.min + vec2(0.0, top + ROW * row as f32),
                vec2(GUTTER - 4.0, ROW),
            );
            if ui.is_rect_visible(rect) {
                let color =
                    if session.focus.is_selected(*node) { theme::SELECTED } else { theme::DIM };
                paint_line(ui, rect, label, theme::SMALL, color);
                painter.hline(plot.x_range(), rect.bottom(), (1.0, theme::PANEL));
            }
        }
        if let Some((name, points)) = &self.summary {
            let well = Rect::from_x_y_ranges(plot.x_range(), area.top()..=plot.top() - 4.0);
            let most = points.iter().fold(1e-4, |most, it| it.1.max(most));
            let at = |&(frame, value): &(usize, f32)| {
                pos2(
                    across(frame as f32),
                    well.bottom() - 1.0 - (well.height() - 4.0) * value / most,
                )
            };
            painter.rect_filled(well, 0.0, theme::WELL);
            painter.line(points.iter().map(at).collect(), (1.0, theme::ACCENT));
            let caption = format!("{name}, to\n{}", describe(most));
            painter.text(
                pos2(area.left(), well.center().y),
                Align2::LEFT_CENTER,
                caption,
                theme::SMALL,
                theme::DIM,
            );
        }
        let now = across(session.playback.frame() as f32).min(plot.right());
        painter.vline(now, area.y_range(), (1.0, theme::BRIGHT));

        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else {
            return;
        };
        let column =
            (((pointer.x - plot.left()) / plot.width() * columns as f32) as usize).min(columns - 1);
        let row = (((pointer.y - plot.top()) / ROW) as usize).min(rows - 1);
        let (label, node, (frame, value)) = match &self.summary {
            Some((name, points)) if pointer.y < plot.top() => (*name, None, points[column]),
            _ => {
                // On its label, the worst of the whole row.
                let cells = &self.cells[row * columns..][..columns];
                let worst = cells.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
                let cell = worst.filter(|_| pointer.x < plot.left()).unwrap_or(&cells[column]);
                (&*self.rows[row].0, Some(self.rows[row].1), *cell)
            }
        };
        if response.clicked() || response.dragged() {
            if session.playback.is_running() {
                session.playback.toggle_running();
            }
            session.playback.go_to(frame as i64);
            ui.ctx().request_repaint();
            let document = session.document();
            if node.and_then(|it| document.nodes.get(it)).is_some_and(|it| !it.deleted) {
                session.focus.select(node);
            }
        }
        response.on_hover_text_at_pointer(format!("{label}, frame {frame}: {}", describe(value)));
    }
}

/// What the colours of some values mean.
pub(super) fn key(ui: &mut Ui, legend: Legend, values: impl IntoIterator<Item = f32>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(8.0, 0.0);
        for value in values {
            let text =
                ui.painter().layout_no_wrap((legend.describe)(value), theme::SMALL, theme::DIM);
            let (rect, _) = ui.allocate_exact_size(text.size() + vec2(12.0, 2.0), Sense::hover());
            let swatch =
                Rect::from_center_size(rect.left_center() + vec2(4.0, 0.0), vec2(8.0, 8.0));
            ui.painter().rect_filled(swatch, 2.0, (legend.color)(value));
            ui.painter().galley(rect.min + vec2(12.0, 1.0), text, theme::DIM);
        }
    });
}

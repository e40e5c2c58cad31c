//! Values against time, with three ticks on each axis.

use egui::{Align2, Painter, Pos2, Rect, Response, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::{theme, widgets::significant};

pub(super) struct Plot {
    pub(super) response: Response,
    pub(super) frame: Rect,
    /// It draws only inside the frame.
    pub(super) painter: Painter,
    /// The time at the right, and the values at the bottom and the top.
    end: f64,
    range: [f32; 2],
}

impl Plot {
    /// As wide as the panel. It shows nothing until it has [`axes`](Self::axes).
    pub(super) fn new(ui: &mut Ui, label: &str, height: f32, sense: Sense) -> Self {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), sense);
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, label));
        let frame = Rect::from_min_max(area.min + vec2(42.0, 5.0), area.max - vec2(8.0, 16.0));
        let painter = ui.painter().with_clip_rect(frame.expand(1.0).intersect(ui.clip_rect()));
        Self { response, frame, painter, end: 1.0, range: [0.0, 1.0] }
    }

    pub(super) fn axes(&mut self, ui: &Ui, end: f64, range @ [bottom, top]: [f32; 2]) {
        (self.end, self.range) = (end, range);
        let (painter, frame) = (ui.painter(), self.frame);
        painter.rect_filled(frame, 0.0, theme::WELL);
        for half in [0.0, 0.5, 1.0] {
            let (value, time) = (top - half * (top - bottom), f64::from(half) * end);
            let tick = self.at(time, value);
            painter.hline(frame.x_range(), tick.y, (1.0, theme::LINE));
            // A tiny value would not fit in the margin.
            let is_tiny = value != 0.0 && value.abs() < 0.01;
            let amount = if is_tiny { format!("{value:.1e}") } else { significant(value) };
            let seconds = format!("{} s", (time * 10.0).round() / 10.0);
            for (place, align, text) in [
                (pos2(frame.left() - 4.0, tick.y), Align2::RIGHT_CENTER, amount),
                (pos2(tick.x, frame.bottom() + 3.0), Align2::CENTER_TOP, seconds),
            ] {
                painter.text(place, align, text, theme::SMALL, theme::DIM);
            }
        }
    }

    pub(super) fn at(&self, time: f64, value: f32) -> Pos2 {
        let down = (self.range[1] - value) / (self.range[1] - self.range[0]);
        self.frame.lerp_inside(vec2((time / self.end) as f32, down.clamp(-20.0, 20.0)))
    }

    /// The time that is being clicked or dragged over.
    pub(super) fn pressed_time(&self) -> Option<f64> {
        let across =
            (self.response.interact_pointer_pos()?.x - self.frame.left()) / self.frame.width();
        Some(f64::from(across.clamp(0.0, 1.0)) * self.end)
    }

    pub(super) fn playhead(&self, time: f64) {
        self.painter.vline(self.at(time, 0.0).x, self.frame.y_range(), (1.0, theme::ACCENT));
    }
}

//! Frame numbers, the loop range, the simulations' checkpoints and the playhead.

use egui::{Align2, Color32, Painter, Rect, Sense, Ui, pos2, vec2};

use super::scale::Scale;
use crate::{session::Playback, theme};

/// The least room for a frame number, in points.
const LABEL_SPACING: f64 = 56.0;
/// The height of the range's strip, along the bottom of the ruler.
const STRIP: f32 = 10.0;

pub(super) fn paint_background(
    painter: &Painter,
    ruler: Rect,
    sheet: Rect,
    scale: &Scale,
    playback: &Playback,
) {
    let [start, end] = playback.range().map(|frame| scale.x_of_frame(frame));
    painter.rect_filled(ruler.union(sheet), 0.0, theme::CHROME);
    painter.rect_filled(
        Rect::from_x_y_ranges(start..=end, sheet.y_range()),
        0.0,
        Color32::from_rgb(31, 33, 39),
    );
    let strip =
        Rect::from_x_y_ranges(start..=end, ruler.bottom() - STRIP + 3.0..=ruler.bottom() - 3.0);
    painter.rect_filled(
        strip,
        0.0,
        if playback.has_range() { theme::ACTIVE } else { theme::RAISED },
    );

    let frames_per_label = LABEL_SPACING / scale.points_per_second() * scale.rate.0;
    let steps = (0..15).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let Some(step) = steps.into_iter().find(|&step| step as f64 >= frames_per_label) else {
        return;
    };
    for frame in (scale.frame_at(ruler.left()).max(0) / step..=scale.frame_at(ruler.right()) / step)
        .map(|index| index * step)
    {
        let x = scale.x_of_frame(frame);
        painter.vline(x, sheet.y_range(), (1.0, Color32::from_white_alpha(6)));
        if (x - scale.x(playback.time())).abs() < 16.0 + 7.0 * frame.max(1).ilog10() as f32 {
            continue;
        }
        painter.text(
            pos2(x, ruler.top() + 11.0),
            Align2::CENTER_CENTER,
            frame,
            theme::SMALL,
            theme::DIM,
        );
    }
}

/// A thin bar under the ruler, over the spans of time that the simulations can show at once.
pub(super) fn cached_spans(ui: &Ui, ruler: Rect, scale: &Scale, spans: &[[f64; 2]]) {
    let bar = ruler.with_min_y(ruler.bottom() - 2.0);
    for &[from, to] in spans {
        let span = bar.with_min_x(scale.x(from)).with_max_x(scale.x(to).max(scale.x(from) + 1.0));
        ui.painter_at(ruler).rect_filled(span, 0.0, theme::CACHED);
    }
    if !spans.is_empty() {
        let seconds: f64 = spans.iter().map(|[from, to]| to - from).sum();
        ui.interact(bar, ui.make_persistent_id("cached"), Sense::hover()).widget_info(|| {
            egui::WidgetInfo::labeled(
                egui::Role::Meter,
                true,
                format!("Checkpoints for {seconds:.0} s"),
            )
        });
    }
}

/// Moves the playhead and the ends of the range. Returns whether it was double clicked.
pub(super) fn scrub(ui: &Ui, ruler: Rect, scale: &Scale, playback: &mut Playback) -> bool {
    let response = ui.interact(ruler, ui.make_persistent_id("scrub"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Time ruler"));
    let is_held = ui.input(|input| input.pointer.primary_down()) || response.clicked();
    response
        .interact_pointer_pos()
        .filter(|_| is_held)
        .inspect(|pointer| playback.go_to(scale.frame_at(pointer.x)));
    if playback.last_frame() > 0 {
        range_handles(ui, ruler, scale, playback);
    }
    response.double_clicked()
}

fn range_handles(ui: &Ui, ruler: Rect, scale: &Scale, playback: &mut Playback) {
    for (end, label) in ["Start of the range", "End of the range"].into_iter().enumerate() {
        let centre = pos2(scale.x_of_frame(playback.range()[end]), ruler.bottom() - STRIP / 2.0);
        if !ruler.contains(centre) && ui.ctx().dragged_id().is_none() {
            continue;
        }
        let handle = ui.interact(
            Rect::from_center_size(centre, vec2(16.0, STRIP + 2.0)),
            ui.make_persistent_id(label),
            Sense::DRAG,
        );
        handle.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, label));
        let color = if handle.hovered() || handle.dragged() { theme::BRIGHT } else { theme::DIM };
        ui.painter_at(ruler).rect_filled(
            Rect::from_center_size(centre, vec2(8.0, STRIP)),
            2.0,
            color,
        );
        if let Some(pointer) = handle
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal)
            .on_hover_text(label)
            .interact_pointer_pos()
        {
            let (frame, [first, last]) = (scale.frame_at(pointer.x), playback.range());
            playback.set_range_end(
                end,
                if end == 0 { frame.min(last - 1) } else { frame.max(first + 1) },
            );
        }
    }
}

pub(super) fn paint_playhead(painter: &Painter, track: Rect, scale: &Scale, playback: &Playback) {
    let (x, color) =
        (scale.x(playback.time()), if playback.resting { theme::FAINT } else { theme::ACCENT });
    let number =
        painter.layout_no_wrap(playback.frame().to_string(), theme::bold(11.0), theme::CHROME);
    let flag = Rect::from_center_size(
        pos2(x, track.top() + 11.0),
        vec2(number.size().x.max(12.0) + 10.0, 16.0),
    );
    painter.vline(x, flag.bottom()..=track.bottom(), (2.0, color));
    painter.rect_filled(flag, 4.0, color);
    painter.galley(flag.center() - number.size() / 2.0, number, theme::CHROME);
}

//! One row of keys. Its cost follows the row's width, however many keys it has.

use egui::{Color32, Painter, Rect, Shape, pos2};

use super::scale::Scale;

const RADIUS: f32 = 4.0;
/// Keys closer than this many points are drawn as a bar.
const CROWDED: f32 = 6.0;

pub(super) fn paint(painter: &Painter, y: f32, times: &[f32], scale: &Scale, color: Color32) {
    let clip = painter.clip_rect();
    let before = |times: &[f32], x: f32| times.partition_point(|&time| scale.x(time.into()) < x);
    let mut rest = &times[..before(times, clip.right() + RADIUS)];
    rest = &rest[before(rest, clip.left() - RADIUS)..];
    while let Some(&first) = rest.first() {
        let start = scale.x(first.into());
        let mut end = start;
        while let taken @ 1.. = before(rest, end + CROWDED) {
            end = scale.x(rest[taken - 1].into());
            rest = &rest[taken..];
        }
        if end > start {
            painter.rect_filled(
                Rect::from_x_y_ranges(start..=end, y - 2.0..=y + 2.0),
                0.0,
                color.gamma_multiply(0.6),
            );
            diamond(painter, end, y, color);
        }
        diamond(painter, start, y, color);
    }
}

fn diamond(painter: &Painter, x: f32, y: f32, color: Color32) {
    let corners =
        vec![pos2(x, y - RADIUS), pos2(x + RADIUS, y), pos2(x, y + RADIUS), pos2(x - RADIUS, y)];
    painter.add(Shape::convex_polygon(corners, color, egui::Stroke::NONE));
}

//! The axes in the corner. Clicking one looks along it.

use egui::{Align2, Rect, Sense, Ui, vec2};
use glam::Vec3;
use inbetween_render::Eye;
use inbetween_stage::Side;

use crate::theme;

const REACH: f32 = 28.0;

pub(super) fn show(ui: &Ui, area: Rect, eye: &Eye) -> Option<Side> {
    let centre = area.right_top() + vec2(-REACH - 20.0, REACH + 20.0);
    let sides = [[Side::Right, Side::Left], [Side::Top, Side::Bottom], [Side::Front, Side::Back]];
    let mut ends = Vec::new();
    for (axis, [positive, negative]) in sides.into_iter().enumerate() {
        let seen = eye.rotation.inverse() * Vec3::AXES[axis];
        ends.extend([(seen, axis, positive, true), (-seen, axis, negative, false)]);
    }
    ends.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    let mut chosen = None;
    for (seen, axis, side, positive) in ends {
        let (at, color) = (centre + vec2(seen.x, -seen.y) * REACH, theme::AXES[axis]);
        let response = ui.interact(
            Rect::from_center_size(at, vec2(17.0, 17.0)),
            ui.make_persistent_id(side),
            Sense::CLICK,
        );
        let label = format!("{side:?} view");
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &label));
        let rim = egui::Stroke::new(1.2, if response.hovered() { theme::BRIGHT } else { color });
        if positive {
            ui.painter().line_segment([centre, at], (2.0, color));
            ui.painter().circle(at, 7.5, color, rim);
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                ["X", "Y", "Z"][axis],
                theme::bold(10.0),
                theme::CHROME,
            );
        } else {
            ui.painter().circle(at, 5.5, color.gamma_multiply(0.25), rim);
        }
        if response.on_hover_text(label).clicked() {
            chosen = Some(side);
        }
    }
    chosen
}

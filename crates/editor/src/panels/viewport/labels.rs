//! The names of capture markers, over the picture.

use egui::{Align2, Color32, FontId, Rect, Ui, vec2};
use inbetween_stage::{Label, Stage, View};

pub(super) fn paint(ui: &Ui, pane: Rect, view: &View, stage: &Stage) {
    let painter = ui.painter_at(pane);
    for Label { text, at, color: [red, green, blue] } in
        stage.labels(view, glam::Vec2::new(pane.width(), pane.height()))
    {
        let (font, color) =
            (FontId::proportional(Label::SIZE), Color32::from_rgb(red, green, blue));
        painter.text(pane.min + vec2(at.x, at.y), Align2::LEFT_CENTER, text, font, color);
    }
}

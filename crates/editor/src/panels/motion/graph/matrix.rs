//! The distance matrix as a heat map, in which a click compares two poses.

use std::sync::Arc;

use egui::{Align2, Color32, Rect, RichText, Sense, TextureHandle, Ui, WidgetInfo, vec2};
use glam::{Quat, Vec2, Vec3};
use inbetween_motion::graph::{Graph, LEGEND, Window};

use crate::{theme, widgets::square_texture};

const SIDE: usize = 300;
/// The fewest frames that the picture is zoomed in to.
const CLOSEST: f32 = 40.0;
const COLORS: [Color32; 2] = [theme::ACCENT, theme::SELECTED];

struct Pair {
    frames: [usize; 2],
    bones: [Vec<[Vec3; 2]>; 2],
}

#[derive(Default)]
pub(super) struct Matrix {
    shown: Option<(Arc<Graph>, Window, TextureHandle)>,
    pair: Option<Pair>,
    /// How far the two poses have been turned from a side view, in radians.
    turn: f32,
}

fn name(graph: &Graph, frame: usize) -> String {
    let reel = graph.reel(frame);
    format!("{}, frame {}", reel.name, reel.own_frame(frame))
}

impl Matrix {
    pub(super) fn show(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let all = graph.frames() as f32;
        let kept = self.shown.as_ref().filter(|it| it.0.frames() == graph.frames());
        let mut window = kept.map_or(graph.whole(), |it| it.1);
        let side = ui.available_width().min(420.0);
        let (rect, response) =
            ui.allocate_exact_size(egui::Vec2::splat(side), Sense::CLICK | Sense::DRAG);
        response
            .widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Heat map of distances"));
        let mut picked = self.pair.as_ref().map(|pair| pair.frames).filter(|_| kept.is_some());
        if let Some(pointer) = response.hover_pos() {
            let share = Vec2::new(pointer.x - rect.left(), pointer.y - rect.top()) / side;
            let at = window.corner + share * window.span;
            let frames = [at.y, at.x].map(|it| (it as usize).min(graph.frames() - 1));
            let zoom = match response.double_clicked() {
                true if window.span <= CLOSEST => 1.0 / all,
                true => 4.0,
                false => ui.input(|input| input.zoom_delta()),
            };
            picked = if response.clicked() { Some(frames) } else { picked };
            if zoom != 1.0 {
                window.span = (window.span / zoom).max(CLOSEST).min(all);
                window.corner = at - share * window.span;
            }
            let distance = 100.0 * graph.distance(frames[0], frames[1]);
            let [from, to] = frames.map(|frame| name(graph, frame));
            response
                .clone()
                .on_hover_text_at_pointer(format!("From {from}\nto {to}\n{distance:.1} cm apart"));
        }
        let dragged = response.drag_delta() / side * window.span;
        window.corner = (window.corner - Vec2::new(dragged.x, dragged.y))
            .clamp(Vec2::ZERO, Vec2::splat(all - window.span));

        let is_same = self.shown.as_ref().is_some_and(|it| Arc::ptr_eq(&it.0, graph));
        if !is_same || self.shown.as_ref().is_some_and(|it| it.1 != window) {
            let texture = square_texture(ui.ctx(), "distances", &graph.picture(window, SIDE));
            self.shown = Some((graph.clone(), window, texture));
        }
        if !is_same || picked != self.pair.as_ref().map(|pair| pair.frames) {
            self.pair =
                picked.map(|frames| Pair { frames, bones: graph.compare(frames[0], frames[1]) });
        }
        let painter = ui.painter_at(rect);
        if let Some((_, _, texture)) = &self.shown {
            painter.image(
                texture.id(),
                rect,
                Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        if let Some([from, to]) = picked {
            let share = (Vec2::new(to as f32, from as f32) + 0.5 - window.corner) / window.span;
            let at = rect.lerp_inside(vec2(share.x, share.y));
            painter.hline(rect.x_range(), at.y, (1.0, COLORS[0]));
            painter.vline(at.x, rect.y_range(), (1.0, COLORS[1]));
        }
        ui.horizontal_wrapped(|ui| {
            for (name, [red, green, blue]) in LEGEND {
                ui.label(RichText::new(name).small().color(Color32::from_rgb(red, green, blue)));
            }
        });
        let hint = "Click to compare two poses. Double-click to zoom, and drag to pan.";
        ui.label(RichText::new(hint).small().color(theme::DIM));
        let Some(pair) = &self.pair else { return };
        let mut is_open = true;
        let window = egui::Window::new(RichText::new("Comparison").font(theme::bold(12.0)));
        let window = window.pivot(Align2::RIGHT_TOP).default_pos(rect.left_top() - vec2(20.0, 0.0));
        window.default_width(280.0).open(&mut is_open).collapsible(false).resizable(false).show(
            ui.ctx(),
            |ui| {
                self.turn += 0.02 * compare(ui, graph, pair, self.turn).drag_delta().x;
            },
        );
        self.pair.take_if(|_| !is_open);
    }
}

/// The two poses over each other, as the metric aligns them.
fn compare(ui: &mut Ui, graph: &Graph, Pair { frames, bones }: &Pair, turn: f32) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 240.0), Sense::DRAG);
    let distance = graph.distance(frames[0], frames[1]);
    let apart = format!("{:.1} cm apart", 100.0 * distance);
    response.widget_info(|| {
        WidgetInfo::labeled(egui::Role::Image, true, format!("Two poses, {apart}"))
    });
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4.0, theme::WELL);
    let view = Quat::from_rotation_x(0.15) * Quat::from_rotation_y(turn + 1.2);
    let points = || bones.iter().flatten().flatten();
    let bounds = inbetween_core::Aabb::around(points().copied());
    let reach = points().map(|point| point.distance(bounds.centre())).fold(1e-6, f32::max);
    let at = |point: Vec3| {
        let seen = view * (point - bounds.centre()) * 0.42 * rect.height() / reach;
        rect.center() + vec2(0.18 * rect.width() + seen.x, -seen.y)
    };
    for (index, color) in COLORS.into_iter().enumerate() {
        for bone in &bones[index] {
            painter.line_segment(bone.map(at), (2.0, color.gamma_multiply(0.9)));
        }
        let place = rect.left_top() + vec2(6.0, 6.0 + 15.0 * index as f32);
        painter.text(place, Align2::LEFT_TOP, name(graph, frames[index]), theme::SMALL, color);
    }
    let verdict =
        if distance <= graph.threshold() { "Near enough to join" } else { "Too unlike to join" };
    painter.text(
        rect.left_bottom() + vec2(6.0, -20.0),
        Align2::LEFT_BOTTOM,
        apart,
        theme::bold(13.0),
        theme::BRIGHT,
    );
    painter.text(
        rect.left_bottom() + vec2(6.0, -6.0),
        Align2::LEFT_BOTTOM,
        verdict,
        theme::SMALL,
        theme::DIM,
    );
    response.on_hover_text("Drag to turn them")
}

//! The path of a motion graph, which is drawn by hand on the floor, and the centre of mass.

use egui::{Color32, Painter, PointerButton, Pos2, Response, Shape, Stroke, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};
use inbetween_motion::balance::Balance;

use super::gizmo::{GRIP, Lens};
use crate::{session::Session, theme};

/// How far apart the points of a stroke are on screen.
const SPACING: f32 = 22.0;
/// The seconds of the centre's trail on each side of the playhead.
const TRAIL: f64 = 1.5;

fn on_floor(point: Vec2) -> Vec3 {
    point.extend(0.0).xzy()
}

/// A click adds a point, a drag adds a stroke, and a drag from a point moves it. It says whether it has
/// taken the left button.
pub(super) fn draw_path(ui: &Ui, response: &Response, lens: Lens, session: &mut Session) -> bool {
    let (guides, button) = (&mut session.guides, PointerButton::Primary);
    guides.is_drawing &=
        guides.graph_page.is_fresh(ui.ctx()) && !ui.input(|it| it.key_pressed(egui::Key::Escape));
    let (is_plain, origin) = ui.input(|it| (it.modifiers.is_none(), it.pointer.press_origin()));
    if !guides.is_drawing || !is_plain {
        return false;
    }
    if response.hovered() {
        ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    let floor = |pointer: Pos2| {
        let (place, ray) = (lens.on_plane(pointer, Vec3::ZERO, Vec3::Y)?, lens.ray(pointer));
        ((place - ray.origin).dot(ray.direction) > 0.0 || !lens.eye.is_perspective())
            .then(|| place.xz())
    };
    let apart = |point: Vec2, pointer: Pos2| {
        lens.project(on_floor(point)).map_or(f32::INFINITY, |at| at.distance(pointer))
    };
    if let Some(origin) = origin.filter(|_| response.drag_started_by(button)) {
        guides.dragged = guides.path.iter().rposition(|&point| apart(point, origin) < GRIP);
        guides.path.extend(floor(origin).filter(|_| guides.dragged.is_none()));
    }
    let is_click = response.clicked_by(button);
    let pointer =
        response.interact_pointer_pos().filter(|_| is_click || response.dragged_by(button));
    let Some(pointer) = pointer else { return false };
    let (gap, dragged) = if is_click { (2.0, None) } else { (SPACING, guides.dragged) };
    let is_new = guides.path.last().is_none_or(|&last| apart(last, pointer) > gap);
    match (floor(pointer), dragged.and_then(|point| guides.path.get_mut(point))) {
        (Some(place), Some(point)) => *point = place,
        (place, _) => guides.path.extend(place.filter(|_| is_new)),
    }
    session.camera.stand_still();
    ui.ctx().request_repaint();
    true
}

/// It breaks off where it passes behind the eye.
fn line(
    painter: &Painter,
    lens: &Lens,
    points: impl IntoIterator<Item = Vec3>,
    stroke: (f32, Color32),
) {
    let points = Vec::from_iter(points.into_iter().map(|point| lens.project(point)));
    let segment = |pair: &[Option<Pos2>]| Some(Shape::line_segment([pair[0]?, pair[1]?], stroke));
    painter.extend(points.windows(2).filter_map(segment));
}

pub(super) fn paint(ui: &Ui, lens: Lens, session: &Session) {
    let (guides, painter) = (&session.guides, ui.painter_at(lens.pane));
    if guides.graph_page.is_fresh(ui.ctx()) {
        let legs = guides.path.windows(2);
        let fine = legs.flat_map(|leg| (0..=8).map(|step| leg[0].lerp(leg[1], step as f32 / 8.0)));
        line(&painter, &lens, fine.map(on_floor), (2.0, theme::SELECTED));
        line(
            &painter,
            &lens,
            guides.track.iter().step_by(2).copied().map(on_floor),
            (1.5, theme::ANIMATED),
        );
        for (index, &point) in
            guides.path.iter().enumerate().filter(|it| it.0 == 0 || guides.is_drawing)
        {
            let radius = if index == 0 { 5.5 } else { 3.5 };
            lens.project(on_floor(point))
                .map(|at| painter.circle(at, radius, theme::SELECTED, (1.0, theme::CHROME)));
        }
    }
    if let Some(balance) =
        guides.balance.as_ref().filter(|_| guides.balance_page.is_fresh(ui.ctx()))
    {
        centre(&painter, &lens, balance, session.playback.time());
    }
}

fn centre(painter: &Painter, lens: &Lens, balance: &Balance, time: f64) {
    let last = balance.states.len() - 1;
    let [from, to] =
        [time - TRAIL, time + TRAIL].map(|it| ((it * balance.rate) as usize).min(last));
    let trail = |from: usize, to: usize| (from..=to).map(|frame| balance.states[frame].centre);
    line(painter, lens, trail(from, to).map(|it| it.with_y(balance.floor)), (1.0, theme::FAINT));
    line(painter, lens, trail(from, to), (1.5, theme::CACHED));
    for flight in &balance.flights {
        let color = if flight.is_true { theme::ANIMATED } else { theme::HELD };
        line(
            painter,
            lens,
            trail(flight.frames[0].max(from), flight.frames[1].min(to)),
            (2.5, color),
        );
    }
    let centre = balance.centre_at(time);
    let (spot, radius) = (centre.with_y(balance.floor), 0.06 * (centre.y - balance.floor).abs());
    let ring = (0..=24).map(|step| Vec2::from_angle(step as f32 * std::f32::consts::TAU / 24.0));
    line(painter, lens, ring.map(|way| spot + on_floor(way * radius)), (1.5, theme::KEYED));
    let (Some(at), Some(below)) = (lens.project(centre), lens.project(spot)) else { return };
    if lens.pane.expand(4000.0).contains(at) && lens.pane.expand(4000.0).contains(below) {
        painter.extend(Shape::dashed_line(&[at, below], Stroke::new(1.0, theme::KEYED), 4.0, 4.0));
    }
    painter.circle_filled(below, 2.0, theme::KEYED);
    painter.circle(at, 6.0, theme::KEYED, (1.5, theme::CHROME));
    painter.hline(at.x - 6.0..=at.x + 6.0, at.y, (1.5, theme::CHROME));
    painter.vline(at.x, at.y - 6.0..=at.y + 6.0, (1.5, theme::CHROME));
}

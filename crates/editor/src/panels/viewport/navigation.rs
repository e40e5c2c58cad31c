//! Moving the camera with a mouse, a trackpad or the keys.

use egui::{Event, InputState, Key, MouseWheelUnit, PointerButton, Rect, Response, Ui};
use glam::{Vec2, Vec3};

use crate::session::Session;

const RADIANS_PER_POINT: f32 = 0.007;
const ZOOM_PER_POINT: f32 = 0.006;
const ZOOM_PER_NOTCH: f32 = 0.14;
/// Flying covers this share of the distance to the target each second.
const FLYING_SPEED: f32 = 0.8;

/// Returns whether the camera is flying.
pub(super) fn steer(
    ui: &Ui,
    response: &Response,
    pane: Rect,
    session: &mut Session,
    fly_mode: bool,
) -> bool {
    let (camera, stage) = (&mut session.camera, &session.stage);
    let modifiers = ui.input(|input| input.modifiers);
    // Right and up, in points.
    let moved = |by: egui::Vec2| Vec2::new(by.x, -by.y);
    let drag = moved(response.drag_delta());
    let right_held =
        response.is_pointer_button_down_on() && ui.input(|input| input.pointer.secondary_down());
    let flying = (right_held && !modifiers.alt) || fly_mode;
    let (mut swing, mut pan, mut zoom) = (Vec2::ZERO, Vec2::ZERO, 0.0);
    if flying && !response.dragged_by(PointerButton::Middle) {
        if drag != Vec2::ZERO {
            camera.turn(stage).look_around(-drag * RADIANS_PER_POINT / 2.0);
        }
    } else if modifiers.command || right_held {
        zoom = drag.element_sum() * ZOOM_PER_POINT;
    } else if modifiers.shift || response.dragged_by(PointerButton::Middle) {
        pan = drag;
    } else {
        swing = drag;
    }

    let mut about = Vec2::ZERO;
    if let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) {
        about = moved(pointer - pane.center()) / pane.height();
        ui.input(|input| {
            for event in &input.events {
                match *event {
                    Event::Zoom(factor) => zoom += factor.ln(),
                    // A trackpad scrolls by points, and a wheel by notches.
                    Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } => {
                        match (modifiers.command || modifiers.ctrl, modifiers.shift) {
                            (true, _) => zoom += delta.y * ZOOM_PER_POINT,
                            (_, true) => pan += moved(delta),
                            _ => swing += moved(delta),
                        }
                    }
                    Event::MouseWheel { delta, modifiers, .. } if modifiers.shift => {
                        pan += moved(delta) * 30.0
                    }
                    Event::MouseWheel { delta, .. } => {
                        (zoom, swing.x) =
                            (zoom + delta.y * ZOOM_PER_NOTCH, swing.x + delta.x * 20.0)
                    }
                    _ => {}
                }
            }
        });
    }
    if swing != Vec2::ZERO {
        camera.turn(stage).swing(-swing * RADIANS_PER_POINT);
    }
    if pan != Vec2::ZERO {
        camera.steer(stage).pan(-pan / pane.height());
    }
    if zoom != 0.0 {
        // Zooming off centre would leave a followed node behind.
        let about = if camera.followed().is_some() { Vec2::ZERO } else { about };
        camera.steer(stage).zoom(zoom.clamp(-3.0, 3.0).exp(), about);
    }

    let heading =
        if flying && !ui.ctx().text_edit_focused() { ui.input(heading) } else { Vec3::ZERO };
    if heading != Vec3::ZERO {
        let step = ui.input(|input| input.stable_dt).min(0.2)
            * FLYING_SPEED
            * if modifiers.shift { 4.0 } else { 1.0 };
        let orbit = camera.turn(stage);
        orbit.orthographic = false;
        orbit.target +=
            (orbit.rotation() * heading.with_y(0.0) + Vec3::Y * heading.y) * orbit.distance * step;
        ui.ctx().request_repaint();
    }
    flying
}

/// Right, up and back.
fn heading(input: &InputState) -> Vec3 {
    let held = |key| f32::from(input.key_down(key) || input.key_pressed(key));
    Vec3::from(
        [(Key::D, Key::A), (Key::E, Key::Q), (Key::S, Key::W)]
            .map(|(plus, minus)| held(plus) - held(minus)),
    )
}

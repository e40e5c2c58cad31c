//! The free camera.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{EulerRot, Quat, Vec2, Vec3};
use inbetween_core::{Document, Lens, Role};
use inbetween_render::Eye;

use crate::Hull;

const VERTICAL_FOV: f32 = 0.6;

/// A camera that looks at a point from some distance, and stays upright.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    pub target: Vec3,
    /// About Y, from +Z toward +X.
    pub yaw: f32,
    /// Above the horizon.
    pub pitch: f32,
    pub distance: f32,
    pub orthographic: bool,
}

/// The side of the scene that a camera along an axis sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Front,
    Back,
    Right,
    Left,
    Top,
    Bottom,
}

impl Orbit {
    /// A three-quarter view of the document's front, from higher up if `hull` lies flat. A lesson
    /// is a diagram, and is seen head on.
    pub fn facing(document: &Document, hull: &Hull) -> Self {
        let yaw = 0.5 + if document.faces_away { PI } else { 0.0 };
        let size = hull.bounds().max - hull.bounds().min;
        let pitch = if 3.0 * size.y < size.x.min(size.z) { 0.55 } else { 0.22 };
        let mut actors = document.nodes.iter().filter_map(|node| node.actor.as_ref());
        let is_lesson = actors.any(|actor| actor.role() == Role::Integrators);
        let (yaw, pitch) = if is_lesson { (0.0, 0.05) } else { (yaw, pitch) };
        Self { target: Vec3::ZERO, yaw, pitch, distance: 5.0, orthographic: false }
    }

    /// The free camera nearest to another camera's view.
    pub fn matching(eye: &Eye) -> Self {
        let back = -eye.forward();
        Self {
            target: eye.position - back * eye.focus,
            yaw: back.x.atan2(back.z),
            pitch: back.y.clamp(-1.0, 1.0).asin(),
            distance: eye.focus,
            orthographic: !eye.is_perspective(),
        }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }

    fn offset(&self) -> Vec3 {
        self.rotation() * Vec3::Z * self.distance
    }

    fn half_height(&self) -> f32 {
        self.distance * (VERTICAL_FOV / 2.0).tan()
    }

    pub fn eye(&self) -> Eye {
        let (lens, near, far) = if self.orthographic {
            let lens = Lens::Orthographic { half_width: 0.0, half_height: self.half_height() };
            (lens, -200.0 * self.distance, 200.0 * self.distance)
        } else {
            (
                Lens::Perspective { vertical_fov: VERTICAL_FOV, aspect: None },
                1e-3 * self.distance,
                f32::INFINITY,
            )
        };
        Eye {
            position: self.target + self.offset(),
            rotation: self.rotation(),
            lens,
            near,
            far,
            focus: self.distance,
        }
    }

    /// Looks along an axis, without perspective.
    pub fn look_from(&mut self, side: Side) {
        (self.yaw, self.pitch) = match side {
            Side::Front => (0.0, 0.0),
            Side::Back => (PI, 0.0),
            Side::Right => (FRAC_PI_2, 0.0),
            Side::Left => (-FRAC_PI_2, 0.0),
            Side::Top => (0.0, FRAC_PI_2),
            Side::Bottom => (0.0, -FRAC_PI_2),
        };
        self.orthographic = true;
    }

    /// Keeps the direction, and moves so that a hull just fills a picture of some shape.
    pub fn frame(&mut self, hull: &Hull, aspect: f32) {
        if hull.bounds().is_empty() {
            return;
        }
        let (rotation, centre) = (self.rotation(), hull.bounds().centre());
        let spread = Vec2::new(aspect, 1.0) * (VERTICAL_FOV / 2.0).tan() / 1.1;
        // How far each side of the view must lean out, measured in the plane through the centre.
        let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        for seen in hull.points().map(|point| rotation.inverse() * (point - centre)) {
            let nearness = if self.orthographic { Vec2::ZERO } else { spread * seen.z };
            (low, high) =
                (low.min(seen.truncate() - nearness), high.max(seen.truncate() + nearness));
        }
        self.target = centre + rotation * low.midpoint(high).extend(0.0);
        let distance = ((high - low) / (2.0 * spread)).max_element();
        if distance > 0.0 {
            self.distance = distance;
        }
    }

    /// Swings around the target, by radians to the right and up.
    pub fn swing(&mut self, by: Vec2) {
        self.yaw += by.x;
        self.pitch = (self.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Like [`swing`](Self::swing), but the camera stays and the target moves.
    pub fn look_around(&mut self, by: Vec2) {
        let position = self.target + self.offset();
        self.swing(by);
        self.target = position - self.offset();
    }

    /// Moves right and up, by shares of the picture's height at the target.
    pub fn pan(&mut self, by: Vec2) {
        self.target += self.rotation() * by.extend(0.0) * 2.0 * self.half_height();
    }

    /// Magnifies by a factor, keeping still the point that is `about` from the picture's centre,
    /// in the units of [`pan`](Self::pan).
    pub fn zoom(&mut self, factor: f32, about: Vec2) {
        self.pan(about);
        self.distance = (self.distance / factor).clamp(1e-5, 1e9);
        self.pan(-about);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_framed_box_fits_and_nearly_fills_the_picture() {
        let bounds =
            inbetween_core::Aabb::around([Vec3::new(-1.0, 5.0, 2.0), Vec3::new(30.0, 9.0, 4.0)]);
        let mut hull = Hull::default();
        hull.add(bounds);
        for (orthographic, size) in
            [(false, Vec2::new(800.0, 300.0)), (true, Vec2::new(200.0, 900.0))]
        {
            let mut orbit = Orbit { orthographic, ..Orbit::facing(&Document::default(), &hull) };
            orbit.frame(&hull, size.x / size.y);
            let project = orbit.eye().projector(size);
            let reach = bounds
                .corners()
                .map(|corner| (project(corner).unwrap() / size * 2.0 - 1.0).abs().max_element());
            assert!((0.9..1.0).contains(&reach.into_iter().fold(0.0, f32::max)), "{reach:?}");
        }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let (mut orbit, size) =
            (Orbit::facing(&Document::default(), &Hull::default()), Vec2::splat(100.0));
        let mut panned = orbit;
        panned.pan(Vec2::new(0.2, 0.1));
        orbit.zoom(3.0, Vec2::new(0.2, 0.1));
        assert!(
            orbit.eye().projector(size)(panned.target)
                .unwrap()
                .abs_diff_eq(Vec2::new(70.0, 40.0), 0.01)
        );
    }
}

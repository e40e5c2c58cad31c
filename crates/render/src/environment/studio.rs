//! The built-in studio: a grey room with three soft boxes, balanced so that a white surface
//! facing the default camera shows as nearly white.

use glam::{Vec2, Vec3};

pub(super) const KEY_DIRECTION: Vec3 = Vec3::new(-0.42, 0.78, 0.55);
pub(super) const KEY_LUX: Vec3 = Vec3::new(1.62, 1.56, 1.46);

/// Direction, half width and half height at unit distance, and radiance.
const SOFT_BOXES: [(Vec3, Vec2, Vec3); 3] = [
    (KEY_DIRECTION, Vec2::new(0.34, 0.26), Vec3::new(1.5, 1.46, 1.4)),
    (Vec3::new(0.85, 0.25, 0.5), Vec2::new(0.28, 0.42), Vec3::new(1.7, 1.74, 1.85)),
    (Vec3::new(0.05, 0.5, -0.85), Vec2::new(0.6, 0.2), Vec3::new(2.5, 2.6, 2.8)),
];

pub(super) fn radiance(direction: Vec3) -> Vec3 {
    let ramp = |from: f32, to: f32, at: f32| ((at - from) / (to - from)).clamp(0.0, 1.0);
    let (floor, wall, ceiling) =
        (Vec3::new(0.30, 0.29, 0.28), Vec3::splat(0.50), Vec3::new(0.58, 0.59, 0.62));
    let room =
        floor.lerp(wall, ramp(-0.35, 0.05, direction.y)).lerp(ceiling, ramp(0.1, 0.9, direction.y));
    SOFT_BOXES.iter().fold(room, |sum, &(toward, half_size, glow)| {
        let axis = toward.normalize();
        let right = Vec3::Y.cross(axis).normalize();
        let on_box = Vec2::new(direction.dot(right), direction.dot(axis.cross(right)))
            / direction.dot(axis).max(1e-3);
        let inside = (on_box.abs() / half_size).to_array().map(|share| ramp(1.1, 0.9, share));
        sum + glow * inside[0] * inside[1] * f32::from(direction.dot(axis) > 0.0)
    })
}

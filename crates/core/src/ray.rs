//! Rays and triangles.

use glam::{Vec2, Vec3, Vec3A};

/// Where a ray meets a triangle (Möller and Trumbore, 1997): how many directions along, the weights of
/// its second and third corners, and whether its corners run counter-clockwise from there. The triangle
/// is taken to be larger by a `margin` of those weights.
#[inline]
pub fn meet_triangle(
    origin: Vec3,
    direction: Vec3,
    [a, b, c]: [Vec3; 3],
    margin: f32,
) -> Option<(f32, Vec2, bool)> {
    let (direction, from_a) = (Vec3A::from(direction), Vec3A::from(origin - a));
    let (to_b, to_c) = (Vec3A::from(b - a), Vec3A::from(c - a));
    let (across, up) = (direction.cross(to_c), from_a.cross(to_b));
    let area = to_b.dot(across);
    let (uv, distance) =
        (Vec2::new(from_a.dot(across), direction.dot(up)) / area, to_c.dot(up) / area);
    let is_within = uv.min_element() >= -margin && uv.element_sum() <= 1.0 + margin;
    (is_within && distance > 0.0).then_some((distance, uv, area > 0.0))
}

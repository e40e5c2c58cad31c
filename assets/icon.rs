//! The program's icon: two keys, and the in-between on the arc that joins them.

use glam::{Vec2, Vec4};
use inbetween_formats::Picture;

pub fn icon(side: u32) -> Picture {
    let pixel = |index: u32| {
        let at = (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32
            * 2.0
            - 1.0;
        let tile = (at.abs() - 0.62).max(Vec2::ZERO).length() - 0.34;
        let arc = ((at.distance(Vec2::new(0.0, 0.3)) - 0.55).abs() - 0.04).max(at.y - 0.3);
        let keys = (Vec2::new(at.x.abs() - 0.55, at.y - 0.35).abs().element_sum() - 0.27) * 0.7;
        let ball = at.distance(Vec2::new(0.0, -0.25)) - 0.27;
        let cover = |distance: f32| (0.5 - distance * side as f32 / 2.0).clamp(0.0, 1.0);
        let layers = [
            (arc, [120.0, 130.0, 150.0]),
            (keys, [235.0, 238.0, 245.0]),
            (ball, [255.0, 173.0, 56.0]),
        ];
        let paint = |under: Vec4, (distance, [r, g, b]): (f32, [f32; 3])| {
            under.lerp(Vec4::new(r, g, b, 0.0), cover(distance))
        };
        let color = layers.into_iter().fold(Vec4::new(38.0, 42.0, 52.0, 0.0), paint);
        color.with_w(255.0 * cover(tile)).to_array().map(|channel| channel as u8)
    };
    Picture { width: side, height: side, pixels: (0..side * side).map(pixel).collect() }
}

//! Pip's eyes and mouth, laid on the front of the head. Each expression is the same surface with
//! other parameters, so their differences are the blend shapes.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::skeleton::{HEAD_CENTRE, HEAD_RADII, Skeleton};
use crate::surface::{Surface, ease};

const INK: Vec3 = Vec3::new(0.012, 0.008, 0.016);
const THROAT: Vec3 = Vec3::new(0.10, 0.006, 0.02);
const TONGUE: Vec3 = Vec3::new(0.85, 0.16, 0.22);

/// The point of the head in front of `at`, which is relative to its centre, raised off the skin.
fn on_head(at: Vec2, lift: f32) -> Vec3 {
    let flat = at / HEAD_RADII.truncate();
    let on_sphere = flat.extend((1.0 - flat.length_squared()).max(0.0).sqrt());
    HEAD_CENTRE + on_sphere * HEAD_RADII + (on_sphere / HEAD_RADII).normalize() * lift
}

/// A dome over the unit disc. `place` takes a point of the disc and the dome's height there.
fn dome(color: Vec3, place: impl Fn(Vec2, f32) -> Vec3) -> Surface {
    let point = |uv: Vec2| {
        place(Vec2::from_angle(TAU * uv.x) * (PI / 2.0 * uv.y).cos(), (PI / 2.0 * uv.y).sin())
    };
    Surface::patch([32, 8], point).each(|vertex| vertex.color = color)
}

pub(super) fn surface(skeleton: &Skeleton, blink: f32, grin: f32) -> Surface {
    let mut face = Surface::default();
    for side in &skeleton.sides {
        // A closed eye is a thin arch.
        let eye = |disc: Vec2, height: f32| {
            let (open, shut) = (
                disc * Vec2::new(0.040, 0.049),
                Vec2::new(0.043 * disc.x, 0.009 * disc.y + 0.012 - 0.024 * disc.x * disc.x),
            );
            (
                Vec2::new(0.145 * side.sign, 0.008) + open.lerp(shut, blink),
                height * (0.020 - 0.015 * blink),
            )
        };
        face.append(dome(INK, |disc, height| {
            let (at, lift) = eye(disc, height);
            on_head(at, lift)
        }));
        for (centre, radius) in [(Vec2::new(-0.25, 0.42), 0.30), (Vec2::new(0.38, -0.38), 0.14)] {
            face.append(dome(Vec3::ONE, |disc, height| {
                let disc = centre + disc * Vec2::new(radius, 0.82 * radius) * (1.0 - 0.8 * blink);
                let (at, lift) = eye(disc, (1.0 - disc.length_squared()).sqrt());
                on_head(at, lift + 0.001 + 0.001 * height - 0.004 * blink)
            }));
        }
    }
    let mouth = Surface::patch([32, 8], |uv| {
        let across = -(PI * uv.x).cos();
        let (taper, middle) = ((PI * uv.x).sin(), 1.0 - across * across);
        let upper = -0.034 - (0.028 - 0.016 * grin) * middle + 0.004 * taper.max(0.0).sqrt();
        let gap = 0.009 * taper.max(0.0).sqrt() + 0.068 * grin * taper;
        on_head(Vec2::new((0.066 + 0.008 * grin) * across, upper - gap * (1.0 - uv.y)), 0.002)
    });
    face.append(mouth.each(|vertex| {
        let from_tongue = (vertex.uv - Vec2::new(0.5, 0.1)) / Vec2::new(0.2, 0.42);
        vertex.color = THROAT.lerp(TONGUE, ease(1.15, 0.85, from_tongue.length()));
    }));
    face.each(|vertex| vertex.bind([(skeleton.head, 1.0)]))
}

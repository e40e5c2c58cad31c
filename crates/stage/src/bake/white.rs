//! From light to the numbers that are stored.

use glam::Vec3;
use inbetween_core::Shading;

use super::patchwork::Patchwork;

/// The share of the lit area that may be a hot spot, such as a lamp makes on a wall beside it.
const HOT: f64 = 0.005;
/// White is at most this many times the brightest of the rest.
const HEADROOM: f32 = 3.0;

/// The brightest lit surface, short of hot spots. What emits counts only if nothing else is lit.
/// `light` is what is to be stored for a corner, in candela per square metre.
pub(super) fn automatic(patchwork: &Patchwork, light: impl Fn(usize) -> Vec3) -> f32 {
    let (mut reflecting, mut emitting) = (Vec::new(), Vec::new());
    for piece in &patchwork.pieces {
        if patchwork.surface(piece).material().shading == Shading::Unlit {
            continue;
        }
        for corner in piece.corners() {
            let emits = patchwork.readings[corner].emitted != Vec3::ZERO;
            let sample = (light(corner).max_element(), piece.area / piece.corners().len() as f32);
            if sample.0.is_normal() {
                if emits { &mut emitting } else { &mut reflecting }.push(sample);
            }
        }
    }
    let mut samples = if reflecting.is_empty() { emitting } else { reflecting };
    samples.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = HOT * samples.iter().map(|&(_, area)| f64::from(area)).sum::<f64>();
    let first_of_the_rest = samples.iter().find(|&&(_, area)| {
        left -= f64::from(area);
        left < 0.0
    });
    first_of_the_rest.map_or(1.0, |(light, _)| samples[0].0.min(HEADROOM * light))
}

/// From 0 to 1. A colour that is above white keeps its hue.
pub(super) fn stored(light: Vec3, white: f32) -> Vec3 {
    if light.is_finite() {
        light.max(Vec3::ZERO) / light.max_element().max(white)
    } else {
        Vec3::ZERO
    }
}

//! The tile of noise that makes sprites ragged.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};
use inbetween_gpu::{Gpu, TextureSpec};

const SIDE: i32 = 256;

/// Gradient noise that repeats after `period` cells.
fn octave(at: Vec2, period: i32, seed: u32) -> f32 {
    let (cell, within) = (at.floor().as_ivec2(), at.fract_gl());
    let ramp = |x: i32, y: i32| {
        let corner = (cell + IVec2::new(x, y)).rem_euclid(IVec2::splat(period));
        let mixed = [corner.x as u32, corner.y as u32, period as u32, seed]
            .into_iter()
            .fold(1u32, |hash, part| (hash ^ hash >> 15 ^ part).wrapping_mul(0x9e37_79b1));
        Vec2::from_angle(TAU * (mixed >> 8) as f32 / (1 << 24) as f32)
            .dot(within - Vec2::new(x as f32, y as f32))
    };
    let ease = within * within * (3.0 - 2.0 * within);
    let row = |y: i32| ramp(0, y) + (ramp(1, y) - ramp(0, y)) * ease.x;
    row(0) + (row(1) - row(0)) * ease.y
}

fn heights(periods: &[i32], seed: u32) -> Vec<f32> {
    let height = |texel: i32| {
        let at = IVec2::new(texel % SIDE, texel / SIDE).as_vec2() / SIDE as f32;
        let part = |&period: &i32| octave(at * period as f32, period, seed) * 4.0 / period as f32;
        periods.iter().map(part).sum()
    };
    (0..SIDE * SIDE).map(height).collect()
}

/// As `shaders/render/sprites.wgsl` takes it.
pub(super) fn tile(gpu: &Gpu) -> wgpu::TextureView {
    let (first, second) = (heights(&[5, 10, 19, 37], 1), heights(&[5, 11], 2));
    let height = |x: i32, y: i32| first[(y.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE)) as usize];
    let texels = Vec::from_iter((0..SIDE * SIDE).map(|texel| {
        let (x, y) = (texel % SIDE, texel / SIDE);
        let slope = [height(x + 2, y) - height(x - 2, y), height(x, y + 2) - height(x, y - 2)];
        [2.5 * slope[0], 2.5 * slope[1], 0.8 * height(x, y), 0.8 * second[texel as usize]]
            .map(|part| (128.0 + 255.0 * part) as u8)
    }));
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let texture = gpu.texture(TextureSpec::new("the sprites' noise", [SIDE as u32; 2], format));
    gpu.write_texels(&texture, 0, &texels);
    texture.create_view(&Default::default())
}

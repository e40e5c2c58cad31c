//! Smoothing without lag: a second-order Butterworth low-pass filter, run forwards and backwards.
//!
//! Two passes would halve the amplitude at the design frequency, so that is raised until the pair
//! passes half the power at the cutoff asked for. Each end is continued by reflection through its
//! last value, so ends stay where they are and steady motion is not changed at all.

use std::f64::consts::{PI, SQRT_2};

use glam::{Quat, Vec4};

/// Removes what is faster than `cutoff` from values taken at `rate`, both in hertz. A cutoff of
/// zero, or of half the rate or more, changes nothing.
pub fn low_pass<const N: usize, T>(values: &mut [T], rate: f64, cutoff: f64)
where
    T: Copy + From<[f32; N]> + Into<[f32; N]>,
{
    if values.len() < 3 || !(cutoff > 0.0 && cutoff < rate / 2.0) {
        return;
    }
    let last = values.len() - 1;
    let wide = |place: usize| values[place].into().map(f64::from);
    let (start, end) = (wide(0), wide(last));
    let line = |place: usize, i: usize| start[i] + (end[i] - start[i]) * place as f64 / last as f64;
    // Less the line between its ends, the reflected signal is odd and has this period.
    let period = 2 * last;
    let padding = ((3.0 * rate / cutoff) as usize).clamp(32, 16 * period.max(64));
    let mut signal: Vec<[f64; N]> = (0..values.len() + 2 * padding)
        .map(|place| {
            let phase = (place + period - padding % period) % period;
            let (place, sign) = if phase <= last { (phase, 1.0) } else { (period - phase, -1.0) };
            let value = wide(place);
            std::array::from_fn(|i| sign * (value[i] - line(place, i)))
        })
        .collect();
    let warped = (PI * cutoff / rate).tan() / (SQRT_2 - 1.0).powf(0.25);
    pass(signal.iter_mut(), warped);
    pass(signal.iter_mut().rev(), warped);
    for (place, (value, smooth)) in values.iter_mut().zip(&signal[padding..]).enumerate() {
        *value = std::array::from_fn(|i| (smooth[i] + line(place, i)) as f32).into();
    }
}

/// The same for rotations, whichever signs their quaternions have.
pub fn low_pass_rotations(rotations: &mut [Quat], rate: f64, cutoff: f64) {
    let mut previous = Vec4::W;
    let align = |&rotation: &Quat| {
        previous = Vec4::from(rotation) * 1f32.copysign(previous.dot(rotation.into()));
        previous
    };
    let mut numbers: Vec<Vec4> = rotations.iter().map(align).collect();
    low_pass(&mut numbers, rate, cutoff);
    for (rotation, smooth) in rotations.iter_mut().zip(numbers) {
        *rotation = smooth.try_normalize().map_or(*rotation, Quat::from_vec4);
    }
}

/// One biquad, from the bilinear transform. `warped` is the tangent of half the angle a sample.
fn pass<'a, const N: usize>(signal: impl Iterator<Item = &'a mut [f64; N]>, warped: f64) {
    let squared = warped * warped;
    let scale = 1.0 / (1.0 + SQRT_2 * warped + squared);
    let gain = squared * scale;
    let feedback = [2.0 * (squared - 1.0) * scale, (1.0 - SQRT_2 * warped + squared) * scale];
    let mut memory = [[0.0; 2]; N];
    for sample in signal {
        for (value, [near, far]) in sample.iter_mut().zip(&mut memory) {
            let input = gain * *value;
            *value = input + *near;
            *near = 2.0 * input - feedback[0] * *value + *far;
            *far = input - feedback[1] * *value;
        }
    }
}

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use glam::{Quat, Vec3};
use inbetween_motion::{low_pass, low_pass_rotations};

/// Any lag would show as a difference from the scaled wave itself.
#[test]
fn a_wave_keeps_its_phase_and_has_half_its_power_at_the_cutoff() {
    for rate in [60.0, 120.0, 1000.0] {
        for (hertz, gain) in [(0.5, 1.0), (6.0, FRAC_1_SQRT_2), (28.0, 0.0)] {
            let wave = |frame: usize| (TAU * hertz * frame as f32 / rate).sin();
            let mut values: Vec<_> = (0..=2 * rate as usize).map(|it| [wave(it)]).collect();
            low_pass(&mut values, rate.into(), 6.0);
            for (frame, [value]) in values.into_iter().enumerate() {
                assert!((value - gain * wave(frame)).abs() < 0.006, "{hertz} Hz at {rate}");
            }
        }
    }
}

#[test]
fn steady_motion_is_unchanged_up_to_its_ends() {
    for frames in [0, 1, 2, 3, 10, 500] {
        let at = |frame: usize| Vec3::new(5.0, 1.0, -2.0) + 0.02 * frame as f32;
        let mut values: Vec<_> = (0..frames).map(at).collect();
        low_pass(&mut values, 120.0, 3.0);
        assert!(values.iter().enumerate().all(|(frame, it)| it.distance(at(frame)) < 1e-5));
    }
}

#[test]
fn a_shaky_spin_is_steadied_whatever_its_signs() {
    let mut random = fastrand::Rng::with_seed(1);
    let spin = |frame: usize| Quat::from_rotation_y(0.05 * frame as f32);
    let shaky = |frame: usize| {
        let shake = Quat::from_rotation_x(if frame.is_multiple_of(2) { 0.05 } else { -0.05 });
        spin(frame) * shake * if random.bool() { 1.0 } else { -1.0 }
    };
    let mut rotations: Vec<_> = (0..400).map(shaky).collect();
    low_pass_rotations(&mut rotations, 120.0, 6.0);
    assert!((30..370).all(|frame| rotations[frame].angle_between(spin(frame)) < 0.002));
}

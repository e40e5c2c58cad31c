//! Rotations as three angles.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The fixed axes of the parent that a node turns about, in turn: `xyz` turns about X first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RotationOrder {
    #[default]
    Xyz,
    Xzy,
    Yxz,
    Yzx,
    Zxy,
    Zyx,
}

/// Puts each quaternion on the side of the one before it, so that curves between them go the short way.
pub(crate) fn align(quaternions: &mut [[f32; 4]]) {
    let mut previous = Quat::IDENTITY;
    for numbers in quaternions {
        let rotation = Quat::from_array(*numbers);
        previous = if rotation.dot(previous) < 0.0 { -rotation } else { rotation };
        *numbers = previous.to_array();
    }
}

impl RotationOrder {
    pub const ALL: [Self; 6] = [Self::Xyz, Self::Xzy, Self::Yxz, Self::Yzx, Self::Zxy, Self::Zyx];

    pub fn axes(self) -> [usize; 3] {
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]][self as usize]
    }

    /// `angles` are about X, Y and Z, whatever the order.
    pub fn rotation(self, angles: Vec3) -> Quat {
        let [first, second, third] = self.axes().map(|axis| about(axis, angles[axis].into()));
        (third * second * first).as_quat()
    }

    /// Of the endless sets of angles that give a rotation, the one nearest to `near`.
    pub fn angles(self, rotation: Quat, near: Vec3) -> Vec3 {
        use EulerRot::*;
        let (axes, near) = (self.axes(), near.as_dvec3());
        let rotation =
            DQuat::from_vec4(glam::Vec4::from(rotation).as_dvec4().normalize_or(glam::DVec4::W));
        let (mut first, second, mut third) =
            rotation.to_euler([XYZEx, XZYEx, YXZEx, YZXEx, ZXYEx, ZYXEx][self as usize]);
        // In gimbal lock the first and third axes are one, so the first may stay where it is.
        if (second.abs() - PI / 2.0).abs() < 1e-5 {
            first = near[axes[0]];
            let left = rotation * (about(axes[1], second) * about(axes[0], first)).conjugate();
            third = 2.0 * left.xyz()[axes[2]].atan2(left.w);
        }
        let unwound = |angles: [f64; 3]| {
            let mut all = DVec3::ZERO;
            axes.into_iter().zip(angles).for_each(|(axis, angle)| all[axis] = angle);
            all + ((near - all) / TAU).round() * TAU
        };
        let [usual, flipped] =
            [[first, second, third], [first + PI, PI - second, third + PI]].map(unwound);
        let nearer = flipped.distance_squared(near) < usual.distance_squared(near);
        (if nearer { flipped } else { usual }).as_vec3()
    }

    /// Angles for a run of rotations that never jump, starting nearest to `near`.
    pub fn continuous(
        self,
        rotations: impl IntoIterator<Item = Quat>,
        near: Vec3,
    ) -> impl Iterator<Item = Vec3> {
        rotations.into_iter().scan(near, move |near, rotation| {
            *near = self.angles(rotation, *near);
            Some(*near)
        })
    }
}

fn about(axis: usize, angle: f64) -> DQuat {
    DQuat::from_axis_angle(DVec3::AXES[axis], angle)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_spin_about_any_axis_is_a_straight_line_through_gimbal_lock_and_past_a_turn() {
        for (order, axis) in
            RotationOrder::ALL.into_iter().flat_map(|order| Vec3::AXES.map(|axis| (order, axis)))
        {
            let angles = || (0..=48).map(|step| (15.0 * step as f32).to_radians());
            let found = order
                .continuous(angles().map(|angle| Quat::from_axis_angle(axis, angle)), Vec3::ZERO);
            assert!(
                found.zip(angles()).all(|(found, angle)| found.abs_diff_eq(axis * angle, 1e-3)),
                "{order:?} {axis}"
            );
        }
    }

    #[test]
    fn the_first_letter_turns_first() {
        let quarters = Vec3::new(1.0, 1.0, 0.0) * std::f32::consts::FRAC_PI_2;
        assert!((RotationOrder::Xyz.rotation(quarters) * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
        assert!((RotationOrder::Yxz.rotation(quarters) * Vec3::Y).abs_diff_eq(Vec3::Z, 1e-6));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn angles_come_back(order in prop::sample::select(&RotationOrder::ALL[..]), angles in prop::array::uniform3(-20f32..20.0)) {
            let angles = Vec3::from(angles);
            prop_assert!(order.angles(order.rotation(angles), angles + 0.01).abs_diff_eq(angles, 2e-3));
        }
    }
}

//! Spherical interpolation, four rotations at a time.
//!
//! `Quat::slerp` is not used: its sines and arc cosine are rougher than a long chain of joints can
//! bear, and slower than the series below.

use glam::{Mat4, Quat, Vec4};

/// Up to here, the first term that the series leaves out is below 2e-8.
const WIDEST_GAP: f32 = 0.03;

/// A point on the shorter arc between two quaternions, which need not be of unit length.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arc {
    pub(crate) ends: [[f32; 4]; 2],
    pub(crate) share: f32,
}

impl Arc {
    /// From the definition, for any keys.
    pub(crate) fn rotation(&self) -> Quat {
        let [from, to] = self.ends.map(|end| Vec4::from(end).normalize_or(Vec4::W));
        let dot = from.dot(to);
        let angle = dot.abs().min(1.0).acos();
        let weight =
            |share: f32| if angle > 1e-3 { (share * angle).sin() / angle.sin() } else { share };
        Quat::from_vec4(
            (from * weight(1.0 - self.share) + to * weight(self.share).copysign(dot)).normalize(),
        )
    }
}

/// Each lane of the arithmetic is one arc.
#[inline]
pub(crate) fn rotations(arcs: &[Arc; 4]) -> [Quat; 4] {
    let columns = |end: usize| {
        Mat4::from_cols(
            arcs[0].ends[end].into(),
            arcs[1].ends[end].into(),
            arcs[2].ends[end].into(),
            arcs[3].ends[end].into(),
        )
    };
    let dots = |a: &Mat4, b: &Mat4| {
        a.x_axis * b.x_axis + a.y_axis * b.y_axis + a.z_axis * b.z_axis + a.w_axis * b.w_axis
    };
    let (from, to) = (columns(0).transpose(), columns(1).transpose());
    // For a length this near to one, a step of Newton's method normalises it.
    let (from_excess, to_excess) = (dots(&from, &from) - 1.0, dots(&to, &to) - 1.0);
    let (from_scale, to_scale) = (1.0 - 0.5 * from_excess, 1.0 - 0.5 * to_excess);
    let dot = dots(&from, &to) * from_scale * to_scale;
    let gap = dot.abs() - 1.0;
    let usual = from_excess.abs().max(to_excess.abs()).cmplt(Vec4::splat(5e-4))
        & gap.cmpgt(Vec4::splat(-WIDEST_GAP));

    // sin(tθ)/sin θ as a series in cos θ - 1: Eberly, "A Fast and Accurate Algorithm for Computing
    // SLERP", 2011.
    let weights = |shares: Vec4| {
        let term = |i: f32| (shares * shares - i * i) * (gap * (i * (2.0 * i + 1.0)).recip());
        shares * (1.0 + term(1.0) * (1.0 + term(2.0) * (1.0 + term(3.0))))
    };
    let shares = Vec4::new(arcs[0].share, arcs[1].share, arcs[2].share, arcs[3].share);
    let (from_weights, to_weights) =
        (weights(1.0 - shares) * from_scale, (weights(shares) * to_scale).copysign(dot));
    std::array::from_fn(|lane| {
        let [from, to] = arcs[lane].ends.map(Vec4::from);
        if usual.test(lane) {
            Quat::from_vec4(from * from_weights[lane] + to * to_weights[lane])
        } else {
            arcs[lane].rotation()
        }
    })
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        /// Spherical interpolation turns about a fixed axis at a steady rate, whatever the signs
        /// and lengths of the keys.
        #[test]
        fn rotations_turn_steadily(
            axis in prop::array::uniform3(0.1f64..1.0),
            root_of_angle in 0f64..1.77,
            shares in prop::array::uniform4(0f32..1.0),
        ) {
            let (axis, angle) = (DVec3::from(axis).normalize(), root_of_angle * root_of_angle);
            let turned = |share: f32| (DQuat::from_rotation_x(1.0) * DQuat::from_axis_angle(axis, angle * f64::from(share))).as_quat();
            let factors = [1.0, -1.0, 1.0002, 0.98];
            let arcs = [0, 1, 2, 3].map(|lane| Arc { ends: [turned(0.0), turned(1.0) * factors[lane]].map(Into::into), share: shares[lane] });
            for (rotation, share) in rotations(&arcs).into_iter().zip(shares) {
                prop_assert!(rotation.abs_diff_eq(turned(share), 1e-6));
            }
        }
    }
}

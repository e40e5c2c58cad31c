//! How unlike two moments of a motion are, wherever they happen and whichever way they face.
//!
//! Kovar, Gleicher and Pighin, "Motion Graphs", 2002. A moment is a cloud of points: some joints,
//! then and a little before and after, so that velocities count too. The distance is the weighted
//! RMS between two clouds after the best turn about Y and shift along the floor. With the floor as
//! the complex plane and both clouds centred, that turn is the direction of Σ w a b*.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

/// How many joints stand for the body.
pub(super) const POINTS: usize = 16;
/// The vectors that hold one coordinate of every point, before, at and after the moment.
const LANES: usize = 3 * POINTS / 4;

pub(super) type Points = [Vec3; POINTS];

/// A turn about Y and then a shift along the floor, which is (x, z).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    /// A complex number of length one.
    pub(super) turn: Vec2,
    pub(super) shift: Vec2,
}

impl Placement {
    pub(super) const NONE: Self = Self { turn: Vec2::X, shift: Vec2::ZERO };

    /// The one with this turn that takes `from` to `to`.
    pub(super) fn taking(from: Vec2, to: Vec2, turn: Vec2) -> Self {
        Self { turn, shift: to - turn.rotate(from) }
    }

    pub(super) fn of(self, point: Vec2) -> Vec2 {
        self.turn.rotate(point) + self.shift
    }

    pub(super) fn of_point(self, point: Vec3) -> Vec3 {
        self.of(point.xz()).extend(point.y).xzy()
    }

    pub(super) fn after(self, first: Self) -> Self {
        Self { turn: self.turn.rotate(first.turn).normalize(), shift: self.of(first.shift) }
    }

    pub(super) fn inverse(self) -> Self {
        Self::taking(self.shift, Vec2::ZERO, self.turn * Vec2::new(1.0, -1.0))
    }

    pub(super) fn matrix(self) -> Affine3A {
        let turn = Quat::from_rotation_y(-self.turn.to_angle());
        Affine3A::from_rotation_translation(turn, self.shift.extend(0.0).xzy())
    }
}

/// Centred over the floor, and each point scaled by the root of its weight.
#[derive(Clone, Debug)]
pub(super) struct Cloud {
    lanes: [[Vec4; 3]; LANES],
    /// Σ w (x² + z²)
    spread: f32,
    /// Where it is on the floor.
    pub(super) centre: Vec2,
}

impl Cloud {
    /// The weights add up to one.
    pub(super) fn new(moments: [&Points; 3], weights: &[f32; POINTS]) -> Self {
        let all = || moments.into_iter().flat_map(|points| points.iter().zip(weights));
        // Summed from a point of the cloud, so that rounding does not grow with its distance.
        let origin = moments[1][0].xz();
        let middle =
            all().map(|(point, weight)| (point.xz() - origin) * weight).sum::<Vec2>() / 3.0;
        let (mut lanes, mut spread) = ([[Vec4::ZERO; 3]; LANES], 0.0);
        for (index, (point, weight)) in all().enumerate() {
            let scale = (weight / 3.0).sqrt();
            let (flat, [x, y, z]) = ((point.xz() - origin - middle) * scale, &mut lanes[index / 4]);
            (x[index % 4], y[index % 4], z[index % 4]) = (flat.x, point.y * scale, flat.y);
            spread += flat.length_squared();
        }
        Self { lanes, spread, centre: origin + middle }
    }

    /// Σ w a b*, and the squared distance in height.
    #[inline]
    fn sums(&self, other: &Self) -> (Vec2, f32) {
        let [mut real, mut imaginary, mut height] = [Vec4::ZERO; 3];
        for lane in 0..LANES {
            let ([x, y, z], [u, v, w]) = (self.lanes[lane], other.lanes[lane]);
            real += x * u + z * w;
            imaginary += z * u - x * w;
            height += (y - v) * (y - v);
        }
        (Vec2::new(real.element_sum(), imaginary.element_sum()), height.element_sum())
    }

    /// In metres. It obeys the triangle inequality.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        let (product, height) = self.sums(other);
        ((self.spread + other.spread - 2.0 * product.length()).max(0.0) + height).sqrt()
    }

    /// What brings the other cloud nearest to this one.
    pub(super) fn alignment(&self, other: &Self) -> Placement {
        Placement::taking(other.centre, self.centre, self.sums(other).0.normalize_or(Vec2::X))
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use fastrand::Rng;

    use super::*;

    fn moments(rng: &mut Rng) -> [Points; 3] {
        [(); 3]
            .map(|()| [(); POINTS].map(|()| Vec3::new(rng.f32(), 2.0 * rng.f32(), 0.5 * rng.f32())))
    }

    fn weights() -> [f32; POINTS] {
        std::array::from_fn(|point| (1 + point % 2) as f32 / 24.0)
    }

    fn cloud(moments: &[Points; 3]) -> Cloud {
        Cloud::new(moments.each_ref(), &weights())
    }

    fn moved(moments: &[Points; 3], by: Affine3A) -> [Points; 3] {
        moments.map(|points| points.map(|point| by.transform_point3(point)))
    }

    /// The weighted mean of something of each pair of points.
    fn mean(a: &[Points; 3], b: &[Points; 3], of: impl Fn(Vec3) -> f32) -> f32 {
        let pairs = a.as_flattened().iter().zip(b.as_flattened());
        pairs.zip(weights().iter().cycle()).map(|((&a, &b), weight)| weight * of(a - b) / 3.0).sum()
    }

    #[test]
    fn place_and_heading_do_not_count_but_height_does() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..50 {
            let (a, b) = (moments(&mut rng), moments(&mut rng));
            let shift = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 200.0;
            let away =
                Affine3A::from_rotation_translation(Quat::from_rotation_y(TAU * rng.f32()), shift);
            let distance = cloud(&a).distance(&cloud(&b));
            assert!((cloud(&a).distance(&cloud(&moved(&b, away))) - distance).abs() < 1e-4);
            // The root of single precision's rounding.
            assert!(cloud(&a).distance(&cloud(&moved(&a, away))) < 1e-3);
            let raised = moved(&a, Affine3A::from_translation(Vec3::Y * 0.3) * away);
            assert!((cloud(&a).distance(&cloud(&raised)) - 0.3).abs() < 1e-4);
        }
    }

    #[test]
    fn the_closed_form_is_the_best_of_all_turns() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..20 {
            let (a, b) = (moments(&mut rng), moments(&mut rng));
            let b = moved(&b, Affine3A::from_rotation_y(TAU * rng.f32()));
            let rms = |by: Affine3A| mean(&a, &moved(&b, by), Vec3::length_squared).sqrt();
            let tried = (0..720).map(|step| {
                let turn = Affine3A::from_rotation_y(TAU * step as f32 / 720.0);
                let [x, z] = [0, 2].map(|axis| mean(&a, &moved(&b, turn), |apart| apart[axis]));
                rms(Affine3A::from_translation(Vec3::new(x, 0.0, z)) * turn)
            });
            let distance = cloud(&a).distance(&cloud(&b));
            assert!((tried.fold(f32::INFINITY, f32::min) - distance).abs() < 1e-4);
            assert!((rms(cloud(&a).alignment(&cloud(&b)).matrix()) - distance).abs() < 1e-4);
        }
    }
}

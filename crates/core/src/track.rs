//! The keys of one property.

use glam::{DQuat, Quat, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Curve, Extrapolation, Key, Lane, Property, RotationOrder, Shared, Spline, StoredCurve, Tangent,
    interpolate::Span, slerp,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    pub property: Property,
    pub keys: Keys,
    /// A muted track is kept but not played.
    pub muted: bool,
    /// A locked track refuses changes to its keys.
    pub locked: bool,
    /// What a [`Property::Path`] track is the progress along.
    pub spline: Option<Spline>,
}

/// A file's keys are read where they lie, and become curves when they are first edited.
#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    Samples(Samples),
    Curves(Curves<StoredCurve>),
}

/// Keys as a glTF sampler holds them.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    pub interpolation: Interpolation,
    /// At least one, never decreasing. Two keys at one time are a jump.
    pub times: Shared<f32>,
    /// The property's numbers for each key. A cubic key has three such groups: in-tangent, value
    /// and out-tangent.
    pub values: Shared<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// A curve for each number of a property, not all of them empty.
///
/// A rotation is three angles if it has an `order`. If not, it is the four numbers of a quaternion,
/// whose curves always have their keys at the same times.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves<C = Curve> {
    pub order: Option<RotationOrder>,
    pub curves: Vec<C>,
}

impl From<Curves> for Keys {
    fn from(Curves { order, curves }: Curves) -> Self {
        Self::Curves(Curves { order, curves: curves.into_iter().map(Into::into).collect() })
    }
}

impl Interpolation {
    /// How many groups of numbers a key stores.
    pub fn groups_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

impl Samples {
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.interpolation.groups_per_key())
    }
}

impl Track {
    pub fn new(property: Property, keys: Keys) -> Self {
        Self { property, keys, muted: false, locked: false, spline: None }
    }

    /// Each number that is stored.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = Lane<'_>> + Clone {
        let count = match &self.keys {
            Keys::Samples(samples) => samples.width(),
            Keys::Curves(curves) => curves.curves.len(),
        };
        (0..count).map(|component| self.lane(component))
    }

    pub fn lane(&self, component: usize) -> Lane<'_> {
        match &self.keys {
            Keys::Samples(samples) => Lane::Samples { samples, component, width: samples.width() },
            Keys::Curves(curves) => Lane::Stored(&curves.curves[component]),
        }
    }

    /// The lanes whose key times may differ.
    pub fn timings(&self) -> impl Iterator<Item = Lane<'_>> + Clone {
        let shared = self.is_quaternion() || matches!(self.keys, Keys::Samples(_));
        self.lanes().take(if shared { 1 } else { usize::MAX })
    }

    /// How many numbers people see. A quaternion shows as three angles.
    pub fn channel_count(&self) -> usize {
        if self.is_quaternion() { 3 } else { self.lanes().len() }
    }

    pub fn order(&self) -> Option<RotationOrder> {
        match &self.keys {
            Keys::Samples(_) => None,
            Keys::Curves(curves) => curves.order,
        }
    }

    pub fn is_quaternion(&self) -> bool {
        matches!(self.property, Property::Rotation(_)) && self.order().is_none()
    }

    /// The times of the first and the last key.
    pub fn span(&self) -> [f32; 2] {
        let keyed = self.timings().filter(|lane| !lane.is_empty());
        keyed.fold([f32::INFINITY, f32::NEG_INFINITY], |[first, last], lane| {
            [first.min(lane.time(0)), last.max(lane.time(lane.len() - 1))]
        })
    }

    /// That of its densest curve.
    pub fn key_count(&self) -> usize {
        self.timings().map(Lane::len).max().unwrap_or(0)
    }

    /// Every time that has a key, in order.
    pub(crate) fn key_times(&self) -> Vec<f32> {
        let mut times: Vec<f32> = self.timings().flat_map(Lane::times).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    pub(crate) fn is_extrapolated(&self) -> bool {
        self.timings().any(|lane| lane.extrapolation() != [Extrapolation::Constant; 2])
    }

    pub fn to_curves(&self) -> Curves {
        let curve = |lane: Lane| Curve {
            keys: (0..lane.len()).map(|index| lane.key(index)).collect(),
            extrapolation: lane.extrapolation(),
        };
        Curves { order: self.order(), curves: self.lanes().map(curve).collect() }
    }

    /// The keys as a sampler, if one can say all there is to say about them.
    pub fn to_samples(&self) -> Option<Samples> {
        if let Keys::Samples(samples) = &self.keys {
            return Some(samples.clone());
        }
        let first = Some(self.lane(0))
            .filter(|lane| !lane.is_empty() && self.order().is_none() && !self.is_extrapolated())?;
        let tangent = first.key(0).tangents[0];
        let interpolation = match tangent {
            Tangent::Stepped => Interpolation::Step,
            Tangent::Linear => Interpolation::Linear,
            Tangent::Broken => Interpolation::CubicSpline,
            _ => return None,
        };
        let alike = |key: Key, time: f32| {
            let slopes = if tangent == Tangent::Broken { key.slopes } else { [0.0; 2] };
            key == Key { slopes, ..Key::new(time, key.value, tangent) }
        };
        let uniform = |lane: Lane| {
            lane.len() == first.len()
                && (0..lane.len()).all(|key| alike(lane.key(key), first.time(key)))
        };
        if !self.lanes().all(uniform) {
            return None;
        }
        let groups = if tangent == Tangent::Broken { 0..3 } else { 1..2 };
        let numbers = |index: usize| {
            groups.clone().flat_map(move |group| {
                let keys = self.lanes().map(move |lane| lane.key(index));
                keys.map(move |key| [key.slopes[0], key.value, key.slopes[1]][group])
            })
        };
        Some(Samples {
            interpolation,
            times: first.times().collect(),
            values: (0..first.len()).flat_map(numbers).collect(),
        })
    }

    /// Writes the value at a time. `out` starts as the rest value, which an empty curve leaves.
    pub fn sample(&self, time: f64, out: &mut [f32]) {
        if let Some(order) = self.order() {
            order.rotation(self.angles_at(time, Quat::from_slice(out))).write_to_slice(out);
        } else if self.is_quaternion() {
            self.quaternion_at(time).write_to_slice(out);
        } else if let Keys::Samples(samples) = &self.keys {
            samples.sample(Span::find(&samples.times, time), out);
        } else {
            for (number, lane) in out.iter_mut().zip(self.lanes()) {
                *number = lane.value_at(time).unwrap_or(*number);
            }
        }
    }

    /// The angles of a track that has an order.
    pub(crate) fn angles_at(&self, time: f64, rest: Quat) -> Vec3 {
        let resting = |axis: usize| self.order().unwrap_or_default().angles(rest, Vec3::ZERO)[axis];
        Vec3::from(
            [0, 1, 2].map(|axis| self.lane(axis).value_at(time).unwrap_or_else(|| resting(axis))),
        )
    }

    /// One key of a quaternion track.
    pub fn quaternion(&self, key: usize) -> Quat {
        Quat::from_array([0, 1, 2, 3].map(|number| self.lane(number).key(key).value))
    }

    /// The value of a quaternion track.
    pub fn quaternion_at(&self, time: f64) -> Quat {
        let lane = self.lane(0);
        let (last, (time, offsets)) = (lane.len() - 1, lane.fold(time));
        let [first_time, last_time] = [0, last].map(|key| f64::from(lane.time(key)));
        let within = |time: f64| {
            let from = lane.count_while(|key| f64::from(key) <= time).max(1) - 1;
            if from < last && lane.is_straight(from) {
                let [start, end] = [from, from + 1].map(|key| f64::from(lane.time(key)));
                let ends = [from, from + 1].map(|key| self.quaternion(key).to_array());
                return slerp::Arc { ends, share: ((time - start) / (end - start)) as f32 }
                    .rotation();
            }
            let numbers =
                [0, 1, 2, 3].map(|number| self.lane(number).value_at(time).unwrap_or(0.0));
            Quat::from_vec4(Vec4::from(numbers).normalize_or(Vec4::W))
        };
        // Going on from `base` as the track goes from one time to another, some times over.
        let onward = |base: Quat, [from, to]: [f64; 2], times: f64| {
            let turn = (within(to).as_dquat() * within(from).as_dquat().conjugate()).normalize();
            let turn = if turn.w < 0.0 { -turn } else { turn };
            let angle = 2.0 * turn.xyz().length().atan2(turn.w);
            DQuat::from_scaled_axis(turn.xyz().normalize_or_zero() * angle * times).as_quat() * base
        };
        let held = time.clamp(first_time, last_time);
        let side = usize::from(time > last_time);
        if offsets != 0.0 {
            onward(within(held), [first_time, last_time], offsets)
        } else if time != held && last > 0 && lane.extrapolation()[side] == Extrapolation::Linear {
            let step = 0.01 * (f64::from(lane.time([1, last - 1][side])) - held);
            onward(
                within(held),
                [held, held + step],
                if step == 0.0 { 0.0 } else { (time - held) / step },
            )
        } else {
            within(held)
        }
    }
}

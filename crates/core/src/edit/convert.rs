//! Between quaternions and Euler curves.

use glam::{Quat, Vec3};

use super::Form;
use crate::{
    Curve, Curves, Document, FrameRate, Key, Keys, RotationOrder, Tangent, Track,
    curve::{MOST_KEYS, Reduction, reduce},
    same_time,
};

/// A converted rotation stays within about this many radians of what it was, on every frame.
const TOLERANCE: f32 = 0.002;

/// A track's key times and the frames between them, in order.
pub(super) fn dense_times(track: &Track, rate: FrameRate) -> Vec<f32> {
    let (mut times, [first, last]) = (track.key_times(), track.span());
    let frames = rate.frame(first.into())..=rate.frame(last.into());
    let stride = (frames.end() - frames.start()) as usize / MOST_KEYS + 1;
    let between = frames
        .step_by(stride)
        .map(|frame| rate.key_time(frame))
        .filter(|time| (first..last).contains(time));
    let apart = |time: &f32| track.timings().all(|lane| lane.find(*time).is_err());
    times.extend(between.filter(apart));
    times.sort_by(f32::total_cmp);
    times.dedup_by(|a, b| same_time(*a, *b));
    times
}

/// A rotation track at some times, each quaternion on the side of the one before.
pub(super) fn rotations(document: &Document, track: &Track, times: &[f32]) -> Vec<Quat> {
    let (rest, mut last) = (track.property.rest(document).unwrap_or_default(), Quat::IDENTITY);
    let at = |&time: &f32| {
        let mut numbers = Quat::from_slice(&rest).to_array();
        track.sample(time.into(), &mut numbers);
        last = Quat::from_array(numbers) * 1f32.copysign(Quat::from_array(numbers).dot(last));
        last
    };
    times.iter().map(at).collect()
}

/// A list of angles for each axis.
pub(super) fn angle_lists(order: RotationOrder, rotations: &[Quat]) -> Vec<Vec<f32>> {
    let angles: Vec<Vec3> = order.continuous(rotations.iter().copied(), Vec3::ZERO).collect();
    (0..3).map(|axis| angles.iter().map(|angles| angles[axis]).collect()).collect()
}

pub(super) fn converted(document: &Document, track: &Track, to: Form, rate: FrameRate) -> Track {
    let order = if let Form::Euler(order) = to { Some(order) } else { None };
    if order == track.order() {
        return track.clone();
    }
    let all_are = |tangent: Tangent| {
        track
            .timings()
            .all(|lane| (0..lane.len()).all(|key| lane.key(key).tangents == [tangent; 2]))
    };
    let stepped = all_are(Tangent::Stepped);
    let times = if stepped { track.key_times() } else { dense_times(track, rate) };
    let rotations = rotations(document, track, &times);
    let values: Vec<Vec<f32>> = match order {
        Some(order) => angle_lists(order, &rotations),
        None => (0..4)
            .map(|number| rotations.iter().map(|rotation| rotation.to_array()[number]).collect())
            .collect(),
    };
    let is_key = |point: &usize| track.timings().any(|lane| lane.find(times[*point]).is_ok());
    let kept: Vec<usize> = (0..times.len()).filter(is_key).collect();
    let keys = if stepped {
        let keys = |values: &Vec<f32>| {
            times
                .iter()
                .zip(values)
                .map(|(&time, &value)| Key::new(time, value, Tangent::Stepped))
                .collect()
        };
        values.iter().map(keys).collect()
    } else {
        let tolerance = if order.is_some() { TOLERANCE } else { TOLERANCE / 4.0 };
        reduce(&Reduction {
            times: &times,
            values: &values,
            tolerance,
            kept: &kept,
            straight: all_are(Tangent::Linear),
            joined: false,
        })
    };
    let extrapolation = track
        .lanes()
        .find(|lane| !lane.is_empty())
        .map(|lane| lane.extrapolation())
        .unwrap_or_default();
    let curves = keys.into_iter().map(|keys| Curve { keys, extrapolation }).collect();
    track.with_keys(Keys::from(Curves { order, curves }))
}

//! Adding a key without changing a curve's shape.

use super::{
    Extrapolation, IN, Key, Lane, OUT, Tangent,
    lane::{bezier, parameter_at},
};

/// A key with its automatic slopes fixed as they are, so that a new neighbour does not move them.
pub(crate) fn frozen(lane: Lane, index: usize) -> Key {
    let mut key = lane.key(index);
    let slopes = [IN, OUT].map(|side| lane.slope(index, side));
    let follows = key.tangents.map(|tangent| matches!(tangent, Tangent::Clamped | Tangent::Smooth));
    for side in [IN, OUT].into_iter().filter(|&side| follows[side]) {
        key.tangents[side] = if follows == [true; 2] && slopes[IN] == slopes[OUT] {
            Tangent::Aligned
        } else {
            Tangent::Broken
        };
        key.slopes[side] = slopes[side];
    }
    key
}

fn pin(key: &mut Key, side: usize, slope: f32) {
    if key.tangents[side] == Tangent::Linear {
        (key.tangents[side], key.slopes[side]) = (Tangent::Broken, slope);
    }
}

/// The keys to put in place of `place`'s neighbours, so that there is one more at `time` and the
/// curve between the keys is as it was. Returns where they start too. The lane is not empty.
pub(crate) fn split(lane: Lane, place: usize, time: f32) -> (usize, Vec<Key>) {
    let value = lane.value_at(time.into()).unwrap_or_default();
    if place == 0 || place == lane.len() {
        let (end, side) = if place == 0 { (0, IN) } else { (place - 1, OUT) };
        let (mut old, slope) = (frozen(lane, end), lane.slope(end, side));
        let straight_on = lane.extrapolation()[side] == Extrapolation::Linear;
        let tangent = match old.tangents[side] {
            Tangent::Stepped => Tangent::Stepped,
            Tangent::Linear => Tangent::Linear,
            _ if slope == 0.0 && !straight_on => Tangent::Clamped,
            _ => {
                let other = &mut old.tangents[1 - side];
                *other = if *other == Tangent::Aligned { Tangent::Broken } else { *other };
                (old.tangents[side], old.slopes[side]) = (Tangent::Linear, 0.0);
                Tangent::Linear
            }
        };
        let new = Key::new(time, value, tangent);
        return (end, if place == 0 { vec![new, old] } else { vec![old, new] });
    }
    let from = place - 1;
    let (mut before, mut after) = (frozen(lane, from), frozen(lane, place));
    if lane.is_stepped(from) {
        pin(&mut after, IN, lane.slope(place, IN));
        return (from, vec![before, Key::new(time, value, Tangent::Stepped), after]);
    }
    if lane.is_straight(from) {
        return (from, vec![before, Key::new(time, value, Tangent::Linear), after]);
    }
    pin(&mut before, OUT, lane.slope(from, OUT));
    pin(&mut after, IN, lane.slope(place, IN));

    // De Casteljau's construction.
    let controls = lane.controls(from);
    let at = parameter_at(&controls, time.into());
    let between = |a: [f64; 2], b: [f64; 2]| [0, 1].map(|axis| a[axis] + at * (b[axis] - a[axis]));
    let legs = [0, 1, 2].map(|leg| between(controls[leg], controls[leg + 1]));
    let handles = [0, 1].map(|side| between(legs[side], legs[side + 1]));
    let slope = (handles[1][1] - handles[0][1]) / (handles[1][0] - handles[0][0]).max(1e-12);
    let all_broken = [before.tangents, after.tangents] == [[Tangent::Broken; 2]; 2];
    let tangent = if all_broken { Tangent::Broken } else { Tangent::Aligned };
    let value = bezier(controls.map(|[_, value]| value), at) as f32;
    let mut new = Key { slopes: [slope as f32; 2], ..Key::new(time, value, tangent) };
    if before.weights.or(after.weights).is_some() {
        let (start, middle, end) = (controls[0][0], f64::from(time), controls[3][0]);
        before.set_weight(OUT, ((legs[0][0] - start) / (middle - start)) as f32);
        new.set_weight(IN, ((middle - handles[0][0]) / (middle - start)) as f32);
        new.set_weight(OUT, ((handles[1][0] - middle) / (end - middle)) as f32);
        after.set_weight(IN, ((end - legs[2][0]) / (end - middle)) as f32);
    }
    (from, vec![before, new, after])
}

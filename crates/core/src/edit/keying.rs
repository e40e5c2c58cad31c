//! Making keys.

use glam::{Quat, Vec3, Vec4};

use super::{
    Address, Channel, Draft, Form, Outcome, Ref, Scope, Snippet, Value, convert::converted,
    key_time,
};
use crate::{
    Curve, Curves, IN, Key, Keys, Lane, Mirror, OUT, Property, RotationOrder, Tangent, Track,
    Transform, curve::split, same_time,
};

/// A key that is interpolated as its neighbours are.
fn fitting_key(lane: Lane, place: usize, time: f32, value: f32) -> Key {
    let Some(last) = lane.len().checked_sub(1) else {
        return Key::new(time, value, Tangent::Clamped);
    };
    let (before, after) = (lane.key(place.max(1) - 1), lane.key(place.min(last)));
    let by_hand = |key: Key| key.tangents == [Tangent::Broken; 2] && key.weights.is_none();
    match [before.tangents[OUT], after.tangents[IN]] {
        [Tangent::Stepped, _] => Key::new(time, value, Tangent::Stepped),
        [Tangent::Linear, Tangent::Linear] => Key::new(time, value, Tangent::Linear),
        // A file's own spline stays one that glTF can hold as it is.
        _ if [before, after, lane.key(0), lane.key(last)].into_iter().all(by_hand) => {
            let around = [
                (place > 0).then_some(before),
                Some(Key::new(time, value, Tangent::Clamped)),
                (place <= last).then_some(after),
            ];
            let slope =
                Curve::new(around.into_iter().flatten().collect()).lane().slope(place.min(1), OUT);
            Key { slopes: [slope; 2], ..Key::new(time, value, Tangent::Broken) }
        }
        _ => Key::new(time, value, Tangent::Clamped),
    }
}

/// Makes the four numbers of a quaternion key of unit length, without changing how it turns.
pub(super) fn normalise(keys: [&mut Key; 4]) {
    let value = Vec4::from(keys.each_ref().map(|key| key.value));
    let (unit, length) = (value.normalize_or(Vec4::W), value.length().max(1e-6));
    let slopes = [IN, OUT].map(|side| Vec4::from(keys.each_ref().map(|key| key.slopes[side])));
    let slopes = slopes.map(|slope| slope.reject_from_normalized(unit) / length);
    for (number, key) in keys.into_iter().enumerate().filter(|_| (length - 1.0).abs() > 1e-6) {
        (key.value, key.slopes) = (unit[number], slopes.map(|slope| slope[number]));
    }
}

/// The keys to put in place of some of a track's, for each lane, so that it has one more at `time`
/// and the same shape. A lane that has a key there, or none at all, gets `None`.
pub(super) fn split_track(track: &Track, time: f32) -> Vec<Option<(usize, Vec<Key>)>> {
    let mut lanes: Vec<_> = track
        .lanes()
        .map(|lane| Some(split(lane, lane.find(time).err().filter(|_| !lane.is_empty())?, time)))
        .collect();
    if let (true, [Some(x), Some(y), Some(z), Some(w)]) = (track.is_quaternion(), &mut lanes[..]) {
        let new = x.1.iter().position(|key| key.time == time).unwrap_or(0);
        let mut keys = [x, y, z, w].map(|(_, keys)| &mut keys[new]);
        if keys[0].tangents[OUT] == Tangent::Linear || track.is_extrapolated() {
            let (raw, rotation) = (
                Quat::from_array(keys.each_ref().map(|key| key.value)),
                track.quaternion_at(time.into()),
            );
            let numbers = (rotation * 1f32.copysign(rotation.dot(raw))).to_array();
            keys.iter_mut().zip(numbers).for_each(|(key, number)| key.value = number);
        }
        normalise(keys);
    }
    lanes
}

pub(super) fn unit_quaternion(numbers: &[f32]) -> Outcome<Quat> {
    let numbers = Vec4::from_slice(numbers);
    let unit = numbers.try_normalize().ok_or("a rotation's four numbers cannot all be zero")?;
    Ok(Quat::from_vec4(if (numbers.length() - 1.0).abs() < 1e-6 { numbers } else { unit }))
}

/// Checks that a value suits a property, or one component of it.
pub(super) fn check_value(
    property: Property,
    width: usize,
    component: Option<usize>,
    numbers: &[f32],
) -> Outcome {
    let is_rotation = matches!(property, Property::Rotation(_)) && component.is_none();
    let needed = if component.is_some() { 1 } else { width };
    if numbers.len() != needed && !(is_rotation && numbers.len() == 3) {
        let or_angles = if is_rotation { ", or 3 angles" } else { "" };
        return Err(format!(
            "\"value\" has {} numbers, but {} needs {needed}{or_angles}",
            numbers.len(),
            property.name()
        ));
    }
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err("\"value\" must be within ±3.4e38".into());
    }
    if property.is_whole()
        && let Some(number) = numbers.iter().find(|number| number.fract() != 0.0)
    {
        return Err(format!("\"value\" is {number}, but {} needs a whole number", property.name()));
    }
    let check = |&number: &f32| super::within("value", number, property.limits()).map(drop);
    numbers.iter().try_for_each(check).map_err(|cause| format!("{cause} for {}", property.name()))
}

impl Draft<'_> {
    pub(super) fn set_key(
        &mut self,
        clip: &Ref,
        address: &Address,
        time: f32,
        value: &Value,
    ) -> Outcome {
        let (clip, property) = (clip.clip(self.document)?, address.property(self.document)?);
        let (component, numbers) =
            (address.component(self.document, property)?, value.numbers(property)?);
        check_value(property, property.width(self.document).unwrap_or(0), component, &numbers)?;
        self.key(clip, property, component, key_time(time)?, &numbers)
    }

    /// `numbers` suit the property or its component.
    pub(super) fn key(
        &mut self,
        clip: usize,
        property: Property,
        component: Option<usize>,
        time: f32,
        numbers: &[f32],
    ) -> Outcome {
        let owner = &self.document.clips[clip];
        let place = owner.place_of(property);
        let track = place.map(|place| &owner.tracks[place]);
        let (mut order, mut numbers, mut component) =
            (track.and_then(Track::order), numbers.to_vec(), component);
        if let Property::Rotation(node) = property {
            order = order.or((track.is_none() && numbers.len() != 4).then(RotationOrder::default));
            let near = || owner.angles(self.document, node, time.into(), Vec3::ZERO);
            if order.is_none()
                && let Some(axis) = component.take()
            {
                let mut angles = near();
                angles[axis] = numbers[0];
                numbers = angles.to_array().into();
            }
            numbers = match (order, numbers.len()) {
                (Some(order), 4) => {
                    order.angles(unit_quaternion(&numbers)?, near()).to_array().into()
                }
                (Some(_), _) => numbers,
                (None, count) => {
                    let rotation = if count == 4 {
                        unit_quaternion(&numbers)?
                    } else {
                        RotationOrder::default().rotation(Vec3::from_slice(&numbers))
                    };
                    // Curves between quaternions go the short way only if their signs agree.
                    let beside = track.map(|track| {
                        track.quaternion(track.lane(0).count_while(|key| key <= time).max(1) - 1)
                    });
                    (rotation * beside.map_or(1.0, |beside| 1f32.copysign(beside.dot(rotation))))
                        .to_array()
                        .into()
                }
            };
        }
        let lanes =
            numbers.iter().enumerate().map(|(lane, &number)| (component.unwrap_or(lane), number));
        let Some(place) = place else {
            if matches!(property, Property::Path(_)) {
                return Err(
                    "the node has no path in this clip. Give it one with \"set-path\"".into()
                );
            }
            let width =
                if order.is_some() { 3 } else { property.width(self.document).unwrap_or(0) };
            let (mut curves, tangent) = (
                vec![Curve::default(); width],
                if property == Property::Warp { Tangent::Smooth } else { Tangent::Clamped },
            );
            lanes
                .for_each(|(lane, number)| curves[lane].keys.push(Key::new(time, number, tangent)));
            return self.put_track(
                clip,
                None,
                Track::new(property, Keys::from(Curves { order, curves })),
            );
        };
        for (index, value) in lanes {
            let lane = self.track(clip, place).lane(index);
            let (range, mut key) = match lane.find(time) {
                // Of keys that a file repeats at one time, the last is the one that shows.
                Ok(first) => {
                    let last = lane.count_while(|time| time <= lane.time(first)) - 1;
                    (last..last + 1, Key { value, ..lane.key(last) })
                }
                Err(at) => (at..at, fitting_key(lane, at, time, value)),
            };
            if property == Property::Warp
                && range.is_empty()
                && key.tangents == [Tangent::Clamped; 2]
            {
                key.tangents = [Tangent::Smooth; 2];
            }
            self.splice(clip, place, index, range, vec![key])?;
        }
        Ok(())
    }

    pub(super) fn insert_key(&mut self, scope: &Scope, time: f32) -> Outcome {
        let ((clip, all), time) = (scope.resolve(self.document, false)?, key_time(time)?);
        for picked in all {
            let track = self.track(clip, picked.place);
            let (wanted, splits) = (picked.lanes(track.is_quaternion()), split_track(track, time));
            for (lane, split) in
                splits.into_iter().enumerate().filter(|(lane, _)| wanted[*lane].is_some())
            {
                if let Some((start, keys)) = split {
                    self.splice(clip, picked.place, lane, start..start + keys.len() - 1, keys)?;
                }
            }
            for channel in self
                .track(clip, picked.place)
                .channels()
                .filter(|it| picked.channels[it.component].is_some())
            {
                let found = self.track(clip, picked.place).lane(channel.component).find(time);
                self.select(channel, found.map(|key| key..key + 1));
            }
        }
        Ok(())
    }

    pub(super) fn paste_keys(
        &mut self,
        clip: &Ref,
        time: Option<f32>,
        snippets: &[Snippet],
    ) -> Outcome {
        let clip = clip.clip(self.document)?;
        let all = snippets.iter().flat_map(|snippet| snippet.curves.iter().flatten());
        let earliest = all.map(|key| key.time).fold(f32::MAX, f32::min);
        for snippet in snippets {
            let mut pasted = self
                .snippet_track(snippet, |own| time.map_or(own, |time| time + (own - earliest)))?;
            let property = pasted.property;
            let Some(place) = self.document.clips[clip].place_of(property) else {
                if matches!(property, Property::Path(_)) {
                    return Err("the node has no path in this clip to paste its progress on".into());
                }
                pasted.channels().for_each(|channel| {
                    self.select(channel, std::iter::once(0..pasted.lane(channel.component).len()))
                });
                self.put_track(clip, None, pasted)?;
                continue;
            };
            let order = self.track(clip, place).order();
            if order != pasted.order() {
                let rate = crate::FrameRate::of(&self.document.clips[clip]);
                pasted = converted(
                    self.document,
                    &pasted,
                    order.map_or(Form::Quaternion, Form::Euler),
                    rate,
                );
            }
            for (lane, curve) in pasted.to_curves().curves.into_iter().enumerate() {
                let landed = self.merge(clip, place, lane, &Default::default(), curve.keys)?;
                if lane < pasted.channel_count() {
                    self.select(Channel { property, component: lane }, landed);
                }
            }
        }
        Ok(())
    }

    fn snippet_track(&self, snippet: &Snippet, retime: impl Fn(f32) -> f32) -> Outcome<Track> {
        let property = snippet.address.property(self.document)?;
        let order = snippet.order.filter(|_| matches!(property, Property::Rotation(_)));
        let width = if order.is_some() { 3 } else { property.width(self.document).unwrap_or(0) };
        if snippet.curves.len() != width || snippet.curves.iter().all(Vec::is_empty) {
            return Err(format!(
                "{} needs {width} lists of keys in \"curves\", not all empty",
                property.name()
            ));
        }
        let mut curves = Vec::new();
        for keys in &snippet.curves {
            let moved =
                keys.iter().map(|key| Ok(Key { time: key_time(retime(key.time))?, ..*key }));
            let mut keys = moved.collect::<Outcome<Vec<_>>>()?;
            keys.sort_by(|a, b| a.time.total_cmp(&b.time));
            keys.dedup_by(|a, b| same_time(a.time, b.time));
            curves.push(Curve::new(keys));
        }
        if let (Property::Rotation(_), [x, y, z, w]) = (property, &mut curves[..]) {
            if ![&y, &z, &w].iter().all(|other| other.lane().times().eq(x.lane().times())) {
                return Err(
                    "the four curves of a quaternion must have their keys at the same times".into(),
                );
            }
            (0..x.keys.len())
                .for_each(|key| normalise([&mut *x, y, z, w].map(|curve| &mut curve.keys[key])));
        }
        Ok(Track::new(property, Keys::from(Curves { order, curves })))
    }

    pub(super) fn paste_pose(
        &mut self,
        clip: &Ref,
        time: f32,
        nodes: Option<&[Ref]>,
        (from, from_time): (Option<&Ref>, f32),
        mirrored: bool,
    ) -> Outcome {
        let (document, time) = (&*self.document, key_time(time)?);
        let (clip, rest) = (clip.clip(document)?, crate::Clip::default());
        let from = from
            .map(|from| from.clip(document))
            .transpose()?
            .map_or(&rest, |from| &document.clips[from]);
        let nodes = match nodes {
            Some(nodes) => {
                nodes.iter().map(|node| node.node(document)).collect::<Outcome<Vec<_>>>()?
            }
            None => {
                (0..document.nodes.len()).filter(|&node| !document.nodes[node].deleted).collect()
            }
        };
        let mirror = mirrored.then(|| Mirror::new(document));
        let value = |property| from.value(document, property, from_time.into());
        let mut values = Vec::new();
        for node in nodes {
            let mut target = (node, Transform::from_values(node, value));
            if let Some(mirror) = &mirror {
                let other = mirror.counterpart(node);
                target = (other, mirror.reflect(document, other, target.1));
            }
            values.extend(target.1.values(target.0));
            values.push((Property::Weights(node), value(Property::Weights(node))));
        }
        values.retain(|(property, value)| {
            property.differs(value, &document.clips[clip].value(document, *property, time.into()))
        });
        values
            .into_iter()
            .try_for_each(|(property, value)| self.key(clip, property, None, time, &value))
    }
}

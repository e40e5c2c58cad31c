//! Cutting a clip short, and turning it round. A warped clip has only its warp changed, since that
//! is what says when everything else happens. One with strips or constraints is given a warp for it.

use super::{Draft, LATEST, Outcome, Ref, keying::split_track, within};
use crate::{
    Curve, Curves, IN, Key, Keys, OUT, Property, Tangent, Track,
    curve::{Fit, frozen},
    same_time,
    standard::knots,
};

/// Too short to see, and long enough to tell two keys apart.
const INSTANT: f32 = 2e-4;

/// A track whose cycles up to a time have become keys.
fn unrolled(track: &Track, end: f32) -> Outcome<Track> {
    let too_many = || format!("the {} repeats too often to be unrolled", track.property.name());
    let mut curves = Vec::new();
    let mut knots = knots(track, [0.0, end]).ok_or_else(too_many)?;
    knots.extend([0.0, end]);
    for lane in track.timings() {
        let is_rotation = track.is_quaternion();
        let motion = |time: f64| match lane.value_at(time) {
            Some(_) if is_rotation => track.quaternion_at(time).to_array().into(),
            value => Vec::from_iter(value),
        };
        if lane.is_empty() {
            curves.push(Curve::default());
            continue;
        }
        let samples = Fit { motion: &motion, tolerance: 1e-4, is_rotation }.samples(knots.clone());
        curves.extend(
            track.with_keys(Keys::Samples(samples.ok_or_else(too_many)?)).to_curves().curves,
        );
    }
    Ok(track.with_keys(Keys::from(Curves { order: track.order(), curves })))
}

/// A track with a key at a time, in the lanes that have keys on its `side`.
fn cut(track: &Track, time: f32, side: usize) -> Track {
    let mut curves = track.to_curves();
    for (curve, split) in curves.curves.iter_mut().zip(split_track(track, time)) {
        let beyond = curve.keys.iter().any(|key| (key.time > time) == (side == OUT));
        if let Some((start, keys)) = split.filter(|_| beyond) {
            curve.keys.splice(start..start + keys.len() - 1, keys);
        }
        // An automatic slope would change once the neighbour on that side has gone.
        if let Some(index) =
            curve.lane().find(time).ok().filter(|&index| index != [0, curve.keys.len() - 1][side])
        {
            curve.keys[index] = frozen(curve.lane(), index);
        }
    }
    track.with_keys(Keys::from(curves))
}

fn reverse(curve: &mut Curve, duration: f32) {
    let (lane, mut keys) = (curve.lane(), Vec::<Key>::new());
    let all_steps = (0..lane.len()).all(|key| lane.is_stepped(key));
    for index in (0..lane.len()).rev() {
        // A step may bring a new neighbour with it.
        let old = if index > 0 && lane.is_stepped(index - 1) {
            frozen(lane, index)
        } else {
            lane.key(index)
        };
        let mut key = Key {
            time: (duration - old.time).max(0.0),
            value: old.value,
            tangents: [old.tangents[OUT], old.tangents[IN]],
            slopes: [0.0 - old.slopes[OUT], 0.0 - old.slopes[IN]],
            weights: old.weights.map(|[before, after]| [after, before]),
        };
        if key.tangents[OUT] == Tangent::Stepped && index > 0 && !lane.is_stepped(index - 1) {
            key.tangents[OUT] = Tangent::Flat;
        }
        // A step holds the value that it starts with, which in reverse is the one that it ends with.
        if index == 0 || !lane.is_stepped(index - 1) {
            keys.push(key);
            continue;
        }
        let held = Key::new(key.time, lane.key(index - 1).value, Tangent::Stepped);
        key.tangents[OUT] = Tangent::Stepped;
        if all_steps {
            keys.extend(
                (keys.is_empty() && key.time > INSTANT).then_some(Key { time: 0.0, ..key }),
            );
            keys.push(held);
        } else {
            // The piece before it ends an instant early, so that the step comes on time.
            let early = Key { time: key.time - INSTANT, ..key };
            keys.extend(
                (keys.last().map_or(0.0, |last| last.time) < early.time - INSTANT).then_some(early),
            );
            keys.push(Key { value: held.value, ..key });
        }
    }
    // Of keys at one time, the later shows.
    keys.reverse();
    keys.dedup_by(|a, b| a.time == b.time);
    keys.reverse();
    *curve = Curve { keys, extrapolation: [curve.extrapolation[OUT], curve.extrapolation[IN]] };
}

impl Draft<'_> {
    /// The places of the tracks that say when things happen.
    fn timed(&self, clip: usize) -> Vec<usize> {
        let clip = &self.document.clips[clip];
        clip.warp()
            .and(clip.place_of(Property::Warp))
            .map_or_else(|| (0..clip.tracks.len()).collect(), |warp| vec![warp])
    }

    fn warp_layers(&mut self, clip: usize) -> Outcome {
        let owner = &self.document.clips[clip];
        if !owner.is_layered() || owner.warp().is_some() {
            return Ok(());
        }
        let ends = [0.0, (owner.duration() as f32).max(INSTANT * 10.0)];
        let curve = Curve::new(ends.map(|time| Key::new(time, time, Tangent::Linear)).into());
        let keys = Keys::from(Curves { order: None, curves: vec![curve] });
        self.put_track(clip, owner.place_of(Property::Warp), Track::new(Property::Warp, keys))
    }

    pub(super) fn trim_clip(&mut self, clip_ref: &Ref, [from, to]: [f32; 2]) -> Outcome {
        let (clip, from) = (clip_ref.clip(self.document)?, within("from", from, [0.0, LATEST])?);
        let to = within("to", to, [from + INSTANT, LATEST])?;
        self.warp_layers(clip)?;
        for place in self.timed(clip) {
            let track = self.track(clip, place);
            let track = if track.is_extrapolated() { &unrolled(track, to)? } else { track };
            let mut curves = cut(&cut(track, from, IN), to, OUT).to_curves();
            for curve in &mut curves.curves {
                curve.keys.retain(|key| {
                    (from..=to).contains(&key.time)
                        || same_time(key.time, from)
                        || same_time(key.time, to)
                });
                curve.keys.iter_mut().for_each(|key| key.time = (key.time - from).max(0.0));
            }
            self.put_track(clip, Some(place), track.with_keys(Keys::from(curves)))?;
        }
        let short = self
            .timed(clip)
            .into_iter()
            .all(|place| self.track(clip, place).span()[1] < to - from - INSTANT);
        self.step.selection = Some(Default::default());
        self.change_clip(clip_ref, |clip| {
            clip.length = short.then_some(to - from);
            clip.markers.retain(|marker| (from..=to).contains(&marker.time));
            clip.markers.iter_mut().for_each(|marker| marker.time -= from);
            clip.contacts.retain(|contact| contact.from < to && from < contact.to);
            for contact in &mut clip.contacts {
                [contact.from, contact.to] =
                    [contact.from, contact.to].map(|time| time.clamp(from, to) - from);
            }
            clip.audio.iter_mut().for_each(|audio| audio.start -= from);
            Ok(())
        })
    }

    pub(super) fn reverse_clip(&mut self, clip_ref: &Ref) -> Outcome {
        let clip = clip_ref.clip(self.document)?;
        let duration = self.document.clips[clip].duration() as f32;
        self.warp_layers(clip)?;
        for place in self.timed(clip) {
            let track = self.track(clip, place);
            let mut curves = track.to_curves();
            curves.curves.iter_mut().for_each(|curve| reverse(curve, duration));
            self.put_track(clip, Some(place), track.with_keys(Keys::from(curves)))?;
        }
        let short = (self.document.clips[clip].duration() as f32) < duration - INSTANT;
        self.step.selection = Some(Default::default());
        self.change_clip(clip_ref, |clip| {
            clip.length = if short { Some(duration) } else { clip.length };
            for contact in &mut clip.contacts {
                [contact.from, contact.to] =
                    [contact.to, contact.from].map(|time| (duration - time).max(0.0));
            }
            clip.markers.reverse();
            clip.markers
                .iter_mut()
                .for_each(|marker| marker.time = (duration - marker.time).max(0.0));
            clip.markers.dedup_by(|a, b| a.time == b.time);
            Ok(())
        })
    }
}

//! Moving and deleting keys. The work is in proportion to the stretch of curve that they cross.

use std::ops::Range;

use super::{
    Draft, LATEST, Outcome, Ref, Runs, Scope, address::Picked, keying::split_track, within,
};
use crate::{IN, Key, OUT, Property, same_time};

impl Draft<'_> {
    /// Takes some keys out of a lane and puts others in, which are in order and replace any that
    /// they land on. Returns where they are.
    pub(super) fn merge(
        &mut self,
        clip: usize,
        place: usize,
        index: usize,
        gone: &Runs,
        mut new: Vec<Key>,
    ) -> Outcome<Vec<Range<usize>>> {
        let lane = self.track(clip, place).lane(index);
        new.dedup_by(|later, earlier| same_time(later.time, earlier.time));
        let landing =
            new.first().zip(new.last()).map(|(first, last)| lane.between([first.time, last.time]));
        let reach = gone.extent().into_iter().chain(landing);
        let Some(window) = reach.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
            return Ok(Vec::new());
        };
        let mut staying =
            window.clone().filter(|&key| !gone.contains(key)).map(|key| lane.key(key)).peekable();
        let (mut keys, mut landed) = (Vec::new(), Vec::<Range<usize>>::new());
        for key in new {
            while let Some(old) =
                staying.next_if(|old| old.time < key.time || same_time(old.time, key.time))
            {
                keys.extend((!same_time(old.time, key.time)).then_some(old));
            }
            let at = window.start + keys.len();
            match landed.last_mut().filter(|run| run.end == at) {
                Some(run) => run.end += 1,
                None => landed.push(at..at + 1),
            }
            keys.push(key);
        }
        keys.extend(staying);
        self.splice(clip, place, index, window, keys)?;
        Ok(landed)
    }

    /// Moves the picked keys of a track, or copies of them, and leaves `picked` on where they land.
    /// `moved` keeps them in order.
    fn retime(
        &mut self,
        clip: usize,
        picked: &mut Picked,
        copy: bool,
        moved: impl Fn(Key) -> Key,
    ) -> Outcome {
        let (track, nothing) = (self.track(clip, picked.place), Runs::default());
        let (is_quaternion, mut landed) = (track.is_quaternion(), Vec::new());
        for (index, runs) in picked.lanes(is_quaternion).into_iter().enumerate() {
            let (lane, runs) =
                (self.track(clip, picked.place).lane(index), runs.unwrap_or_default());
            let mut keys: Vec<Key> = runs.keys().map(|key| moved(lane.key(key))).collect();
            if let Some(key) = keys.iter().find(|key| !(-1e-4..=LATEST).contains(&key.time)) {
                return Err(format!(
                    "it would move a key to {} s, but keys must be from 0 to {LATEST} s",
                    key.time
                ));
            }
            keys.iter_mut().for_each(|key| key.time = key.time.max(0.0));
            landed.push(self.merge(
                clip,
                picked.place,
                index,
                if copy { &nothing } else { &runs },
                keys,
            )?);
        }
        for (runs, landed) in picked.channels.iter_mut().zip(landed) {
            *runs = runs
                .take()
                .filter(|runs| runs.extent().is_some())
                .map(|_| landed.into_iter().collect());
        }
        Ok(())
    }

    fn select_picked(&mut self, clip: usize, picked: &Picked) {
        for (channel, runs) in self.track(clip, picked.place).channels().zip(&picked.channels) {
            self.select(channel, runs.iter().flat_map(Runs::ranges).cloned());
        }
    }

    pub(super) fn move_keys(
        &mut self,
        scope: &Scope,
        time: f32,
        value: f32,
        copy: bool,
    ) -> Outcome {
        let (clip, all) = scope.resolve(self.document, false)?;
        let rate = self.document.clips[clip].rate;
        for mut picked in all {
            if time != 0.0 {
                self.retime(clip, &mut picked, copy, |key| Key {
                    time: tidied(key.time, time, rate),
                    ..key
                })?;
            }
            if value != 0.0 {
                self.revalue(clip, &picked, 1.0, |_, values, keys| {
                    keys.iter().for_each(|&key| values[key] += value)
                })?;
            }
            self.select_picked(clip, &picked);
        }
        Ok(())
    }

    pub(super) fn scale_keys(
        &mut self,
        scope: &Scope,
        about: f32,
        factor: f32,
        snap: Option<f64>,
    ) -> Outcome {
        let ((clip, all), factor) =
            (scope.resolve(self.document, false)?, within("factor", factor, [1e-3, 1e3])?);
        let snap = snap.map(|rate| within("snap", rate, [0.01, 1e4])).transpose()?;
        let scaled = |key: Key| {
            let time =
                f64::from(about) + (f64::from(key.time) - f64::from(about)) * f64::from(factor);
            let time = snap.map_or(time, |rate| (time * rate).round() / rate) as f32;
            Key { time, slopes: key.slopes.map(|slope| slope / factor), ..key }
        };
        for mut picked in all {
            self.retime(clip, &mut picked, false, scaled)?;
            self.select_picked(clip, &picked);
        }
        Ok(())
    }

    pub(super) fn delete_keys(&mut self, scope: &Scope) -> Outcome {
        let (clip, all) = scope.resolve(self.document, false)?;
        self.step.selection = Some(Default::default());
        for picked in all {
            self.check_unlocked(clip, picked.place)?;
            let track = self.track(clip, picked.place);
            let lanes: Vec<Runs> = picked
                .lanes(track.is_quaternion())
                .into_iter()
                .map(Option::unwrap_or_default)
                .collect();
            if track.lanes().zip(&lanes).all(|(lane, runs)| {
                runs.ranges().iter().map(Range::len).sum::<usize>() == lane.len()
            }) {
                self.remove_track(clip, picked.place);
                continue;
            }
            for (lane, runs) in lanes.iter().enumerate() {
                self.merge(clip, picked.place, lane, runs, Vec::new())?;
            }
        }
        Ok(())
    }

    pub(super) fn overlap(&mut self, clip: &Ref, top: &Ref, delay: f32) -> Outcome {
        let (clip, top) = (clip.clip(self.document)?, top.node(self.document)?);
        let (delay, duration) =
            (within("delay", delay, [0.0, 100.0])?, self.document.clips[clip].duration() as f32);
        for place in 0..self.document.clips[clip].tracks.len() {
            let track = self.track(clip, place);
            let depth = track
                .property
                .node()
                .and_then(|node| self.document.ancestry(node).position(|above| above == top));
            let lag = delay * depth.unwrap_or(0) as f32;
            if lag == 0.0 || track.locked {
                continue;
            }
            let ends = [0.0, duration].map(|time| {
                self.document.clips[clip].value(self.document, track.property, time.into())
            });
            let spans = |lane: crate::Lane| {
                lane.len() < 2
                    || (same_time(lane.time(0), 0.0)
                        && same_time(lane.time(lane.len() - 1), duration))
            };
            let loops = duration > 0.0
                && track.timings().all(spans)
                && !track.property.differs(&ends[0], &ends[1]);
            let cut = duration - lag % duration;
            let splits = if loops { split_track(track, cut) } else { Vec::new() };
            let is_rotation = matches!(track.property, Property::Rotation(_));
            let flipped = track.is_quaternion()
                && track.quaternion(0).dot(track.quaternion(track.key_count() - 1)) < 0.0;
            self.change_curves(clip, place, |curves| {
                for (lane, curve) in
                    curves.curves.iter_mut().enumerate().filter(|(_, curve)| curve.keys.len() > 1)
                {
                    if !loops {
                        curve.keys.iter_mut().for_each(|key| key.time += lag);
                        continue;
                    }
                    if let Some((start, keys)) = splits[lane].clone() {
                        curve.keys.splice(start..start + keys.len() - 1, keys);
                    }
                    let at = curve.lane().find(cut).unwrap_or(0);
                    curve.keys = rotated(&curve.keys, at, duration, flipped, is_rotation);
                }
            })?;
        }
        Ok(())
    }
}

/// A moved time. One that rounding alone keeps off a frame is put on it, so that moves do not drift.
fn tidied(time: f32, by: f32, rate: Option<f64>) -> f32 {
    let moved = f64::from(time) + f64::from(by);
    let on_frame = rate.map(|rate| (moved * rate).round() / rate);
    on_frame
        .filter(|frame| (frame - moved).abs() < 3e-7 * moved.abs().max(f64::from(time)))
        .unwrap_or(moved) as f32
}

/// The keys of a loop, starting from one of them. The part that comes round to the front is made to
/// end where the rest starts: by its sign if it is a `flipped` quaternion, or by whole `turns`.
fn rotated(keys: &[Key], at: usize, duration: f32, flipped: bool, turns: bool) -> Vec<Key> {
    let (first, last, cut) = (keys[0], keys[keys.len() - 1], keys[at].time);
    if at == 0 || at == keys.len() - 1 {
        return keys.to_vec();
    }
    let (sign, lift) = if flipped {
        (-1.0, 0.0)
    } else {
        (1.0, if turns { first.value - last.value } else { 0.0 })
    };
    let early = |key: &Key| Key {
        time: key.time - cut,
        value: sign * key.value + lift,
        slopes: key.slopes.map(|slope| sign * slope),
        ..*key
    };
    let mut all: Vec<Key> = keys[at..].iter().map(early).collect();
    if let Some(seam) = all.last_mut() {
        (seam.tangents[OUT], seam.slopes[OUT]) = (first.tangents[OUT], first.slopes[OUT]);
        seam.weights = seam.weights.or(first.weights).map(|_| [seam.weight(IN), first.weight(OUT)]);
    }
    all.extend(keys[1..=at].iter().map(|key| Key { time: duration - (cut - key.time), ..*key }));
    all
}

//! The shape of curves between their keys and beyond them.

use super::{Draft, Form, Outcome, Scope, Side, within};
use crate::{Easing, Extrapolation, IN, Key, Lane, OUT, Tangent, Track, curve::THIRD};

impl Draft<'_> {
    /// Rewrites the picked keys of each lane, and the key after them. `change` gets those from
    /// `first` on, and which of them are picked.
    fn reshape(
        &mut self,
        scope: &Scope,
        change: impl Fn(Lane, usize, &mut [Key], &[usize]),
    ) -> Outcome {
        let (clip, all) = scope.resolve(self.document, false)?;
        for picked in all {
            self.align_signs(clip, picked.place)?;
            let lanes = picked.lanes(self.track(clip, picked.place).is_quaternion());
            for (index, runs) in lanes.into_iter().enumerate() {
                let Some((extent, runs)) = runs.and_then(|runs| Some((runs.extent()?, runs)))
                else {
                    continue;
                };
                let lane = self.track(clip, picked.place).lane(index);
                let window = extent.start..(extent.end + 1).min(lane.len());
                let mut keys: Vec<Key> = window.clone().map(|key| lane.key(key)).collect();
                change(
                    lane,
                    window.start,
                    &mut keys,
                    &Vec::from_iter(runs.keys().map(|key| key - window.start)),
                );
                self.splice(clip, picked.place, index, window, keys)?;
            }
        }
        Ok(())
    }

    /// Linear quaternions turn the short way whatever their signs, and curves only if those agree.
    fn align_signs(&mut self, clip: usize, place: usize) -> Outcome {
        let track = self.track(clip, place);
        let flips = |key: &usize| {
            let lane = track.lane(0);
            (lane.is_straight(key - 1) || lane.is_stepped(key - 1))
                && track.quaternion(key - 1).dot(track.quaternion(*key)) < 0.0
        };
        let flips: Vec<usize> =
            (1..if track.is_quaternion() { track.key_count() } else { 0 }).filter(flips).collect();
        if flips.is_empty() {
            return Ok(());
        }
        self.change_curves(clip, place, |curves| {
            for (index, key) in
                curves.curves.iter_mut().flat_map(|curve| curve.keys.iter_mut().enumerate())
            {
                if flips.partition_point(|&flip| flip <= index) % 2 == 1 {
                    (key.value, key.slopes) = (-key.value, key.slopes.map(|slope| -slope));
                }
            }
        })
    }

    pub(super) fn set_tangents(
        &mut self,
        scope: &Scope,
        tangent: Option<Tangent>,
        side: Option<Side>,
        weighted: Option<bool>,
    ) -> Outcome {
        self.reshape(scope, |lane, first, keys, picked| {
            for &index in picked {
                let (key, mut slopes) =
                    (&mut keys[index], [IN, OUT].map(|side| lane.slope(first + index, side)));
                if let Some(tangent) = tangent {
                    if tangent == Tangent::Aligned {
                        slopes = [slopes[IN].midpoint(slopes[OUT]); 2];
                    }
                    for side in side.map_or(vec![IN, OUT], |side| vec![side as usize]) {
                        key.tangents[side] = tangent;
                        key.slopes[side] = if tangent.is_manual() { slopes[side] } else { 0.0 };
                    }
                }
                if let Some(weighted) = weighted {
                    key.weights = weighted.then_some(key.weights.unwrap_or([THIRD; 2]));
                }
            }
        })
    }

    pub(super) fn set_handle(
        &mut self,
        scope: &Scope,
        side: Side,
        slope: f32,
        weight: Option<f32>,
    ) -> Outcome {
        let (clip, all) = scope.resolve(self.document, false)?;
        if all.iter().any(|picked| self.track(clip, picked.place).is_quaternion()) {
            return Err("a quaternion has no handles. Convert it to Euler curves first".into());
        }
        let (side, weight) =
            (side as usize, weight.map(|weight| within("weight", weight, [0.0, 1.0])).transpose()?);
        self.reshape(scope, |_, _, keys, picked| {
            for &index in picked {
                let key = &mut keys[index];
                let apart = |tangent: &Tangent| {
                    matches!(tangent, Tangent::Broken | Tangent::Linear | Tangent::Stepped)
                };
                if key.tangents.iter().any(apart) {
                    (key.tangents[side], key.slopes[side]) = (Tangent::Broken, slope);
                } else {
                    (key.tangents, key.slopes) = ([Tangent::Aligned; 2], [slope; 2]);
                }
                weight.inspect(|&weight| key.set_weight(side, weight));
            }
        })
    }

    pub(super) fn ease(&mut self, scope: &Scope, easing: Easing) -> Outcome {
        self.reshape(scope, |_, _, keys, picked| {
            for (place, &index) in picked.iter().enumerate() {
                let ends_a_run = place > 0
                    && picked[place - 1] + 1 == index
                    && picked.get(place + 1) != Some(&(index + 1));
                if let (false, [from, to, ..]) = (ends_a_run, &mut keys[index..]) {
                    easing.apply(from, to);
                }
            }
        })
    }

    pub(super) fn set_extrapolation(
        &mut self,
        scope: &Scope,
        modes: [Option<Extrapolation>; 2],
    ) -> Outcome {
        let (clip, all) = scope.resolve(self.document, false)?;
        for picked in all {
            let lanes = picked.lanes(self.track(clip, picked.place).is_quaternion());
            self.change_curves(clip, picked.place, |curves| {
                for (curve, _) in
                    curves.curves.iter_mut().zip(lanes).filter(|(_, runs)| runs.is_some())
                {
                    curve.extrapolation =
                        [IN, OUT].map(|side| modes[side].unwrap_or(curve.extrapolation[side]));
                }
            })?;
        }
        Ok(())
    }

    pub(super) fn set_track(
        &mut self,
        scope: &Scope,
        muted: Option<bool>,
        locked: Option<bool>,
    ) -> Outcome {
        let (clip, all) = scope.resolve(self.document, true)?;
        all.into_iter().try_for_each(|picked| {
            let old = self.track(clip, picked.place);
            let track = Track {
                muted: muted.unwrap_or(old.muted),
                locked: locked.unwrap_or(old.locked),
                ..old.clone()
            };
            self.put_track(clip, Some(picked.place), track)
        })
    }

    pub(super) fn convert_rotation(&mut self, scope: &Scope, to: Form) -> Outcome {
        let (clip, mut all) = scope.resolve(self.document, false)?;
        all.retain(|picked| {
            matches!(self.track(clip, picked.place).property, crate::Property::Rotation(_))
        });
        let rate = crate::FrameRate::of(&self.document.clips[clip]);
        self.step.selection = Some(Default::default());
        all.into_iter().try_for_each(|picked| {
            self.check_unlocked(clip, picked.place)?;
            let track =
                super::convert::converted(self.document, self.track(clip, picked.place), to, rate);
            self.put_track(clip, Some(picked.place), track)
        })
    }
}

//! Clips as wholes, and what they hold besides keys.

use std::path::Path;

use bytes::Bytes;

use super::{Change, Draft, LATEST, Outcome, Ref, change::Splice, key_time, unique_name, within};
use crate::{
    Audio, Clip, Curve, Curves, Key, Keys, Link, Marker, Property, Route, Spline, Tangent, Track,
    same_time,
};

fn chosen_rate(rate: f64) -> Outcome<Option<f64>> {
    (rate != 0.0).then(|| within("rate", rate, [0.01, 1e4])).transpose()
}

impl Draft<'_> {
    fn append_clip(&mut self, name: Option<&str>, fallback: &str, clip: Clip) {
        let clips = &self.document.clips;
        let name = name.map_or_else(
            || unique_name(fallback, clips.iter().map(|clip| &*clip.name)),
            String::from,
        );
        self.push(Change::Clips(Splice::append(clips, [Clip { name, ..clip }])));
    }

    pub(super) fn new_clip(&mut self, name: Option<&str>, rate: Option<f64>) -> Outcome {
        let rate = chosen_rate(rate.unwrap_or(0.0))?;
        self.append_clip(name, "Clip", Clip { rate, ..Clip::default() });
        Ok(())
    }

    pub(super) fn duplicate_clip(&mut self, clip: &Ref, name: Option<&str>) -> Outcome {
        let clip = clip.clip(self.document)?;
        self.append_clip(
            name,
            &format!("{} copy", self.document.clip_label(clip)),
            self.document.clips[clip].clone(),
        );
        Ok(())
    }

    pub(super) fn rename_clip(&mut self, clip: &Ref, name: &str) -> Outcome {
        // Games, and scripts, find a clip by its name.
        let clips = &self.document.clips;
        if clips[clip.clip(self.document)?].name != name
            && !name.is_empty()
            && clips.iter().any(|other| other.name == name)
        {
            return Err(format!("another clip is called {name:?}"));
        }
        self.change_clip(clip, |clip| {
            clip.name = name.into();
            Ok(())
        })
    }

    pub(super) fn delete_audio(&mut self, clip: &Ref) -> Outcome {
        self.change_clip(clip, |clip| {
            clip.audio.take().map(drop).ok_or("the clip has no sound".into())
        })
    }

    pub(super) fn delete_clip(&mut self, clip: &Ref) -> Outcome {
        let clip = clip.clip(self.document)?;
        self.push(Change::Clips(Splice::new(clip..clip + 1, [])));
        self.relink(|link, id| match link {
            Link::Clip if id >= clip => (id > clip).then(|| id - 1),
            _ => Some(id),
        });
        Ok(())
    }

    pub(super) fn set_clip(
        &mut self,
        clip: &Ref,
        length: Option<f32>,
        rate: Option<f64>,
    ) -> Outcome {
        self.change_clip(clip, |clip| {
            if let Some(length) = length {
                clip.length =
                    Some(within("length", length, [0.0, LATEST])?).filter(|&length| length > 0.0);
            }
            clip.rate = rate.map_or(Ok(clip.rate), chosen_rate)?;
            Ok(())
        })
    }

    /// With no name, it deletes the marker.
    pub(super) fn set_marker(&mut self, clip: &Ref, time: f32, name: Option<&String>) -> Outcome {
        let time = key_time(time)?;
        self.change_clip(clip, |Clip { markers, .. }| {
            let count = markers.len();
            markers.retain(|marker| !same_time(marker.time, time));
            match name.cloned() {
                Some(name) => markers.insert(
                    markers.partition_point(|marker| marker.time < time),
                    Marker { time, name },
                ),
                None if markers.len() == count => {
                    return Err(format!("there is no marker at {time} s"));
                }
                None => {}
            }
            Ok(())
        })
    }

    pub(super) fn set_audio(
        &mut self,
        clip: &Ref,
        file: Option<&Path>,
        content: Option<&Bytes>,
        start: f32,
    ) -> Outcome {
        let start = within("start", start, [-LATEST, LATEST])?;
        self.change_clip(clip, |clip| {
            clip.audio = Some(match (file, content) {
                (Some(file), Some(bytes)) => {
                    let name = file.file_name().unwrap_or_default().to_string_lossy().into();
                    Audio { name, bytes: bytes.clone(), start }
                }
                (Some(_), None) => return Err("the sound has not been read".into()),
                (None, _) => Audio {
                    start,
                    ..clip.audio.take().ok_or("the clip has no sound, so \"file\" is needed")?
                },
            });
            Ok(())
        })
    }

    pub(super) fn set_path(
        &mut self,
        clip: &Ref,
        node: &Ref,
        route: &Route,
        during: Option<[f32; 2]>,
        eased: bool,
    ) -> Outcome {
        let (clip, property) =
            (clip.clip(self.document)?, Property::Path(node.node(self.document)?));
        let spline =
            Spline::new(route.clone()).ok_or("a path needs at least two points, all finite")?;
        let owner = &self.document.clips[clip];
        let place = owner.place_of(property);
        place.map(|place| self.check_unlocked(clip, place)).transpose()?;
        let mut track = match place.filter(|_| during.is_none()) {
            Some(place) => owner.tracks[place].clone(),
            None => {
                let [from, to] = during.unwrap_or([
                    0.0,
                    Some(owner.duration() as f32).filter(|&end| end > 0.0).unwrap_or(2.0),
                ]);
                if key_time(from)? + 1e-3 > key_time(to)? {
                    return Err("\"during\" must end after it starts".into());
                }
                let tangent = if eased { Tangent::Clamped } else { Tangent::Linear };
                let curves = vec![Curve::new(vec![
                    Key::new(from, 0.0, tangent),
                    Key::new(to, 1.0, tangent),
                ])];
                Track::new(property, Keys::from(Curves { order: None, curves }))
            }
        };
        track.spline = Some(spline);
        self.put_track(clip, place, track)
    }
}

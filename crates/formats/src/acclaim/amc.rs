//! The motion: for each frame its number, and then a line for each bone.

use std::{collections::HashMap, path::Path};

use glam::{Quat, Vec3};

use super::asf::{Bone, Freedom, Skeleton};
use crate::{
    Error,
    capture::{Figure, Joint, RATES, Reading, most_samples, words},
    text::quoted,
};

/// Each bone's values, frame after frame.
struct Values<'a> {
    skeleton: &'a Skeleton,
    lists: Vec<Vec<f32>>,
    frames: usize,
    /// The line of the last frame's number.
    start: usize,
    /// Unless the file says so, a bone that a frame leaves out stays as it was.
    is_full: bool,
}

impl Values<'_> {
    fn close_frame(&mut self, reading: &Reading) -> Result<(), Error> {
        for (bone, list) in self.skeleton.bones.iter().zip(&mut self.lists) {
            let width = bone.freedoms.len();
            if list.len() == self.frames * width {
                continue;
            } else if self.is_full {
                let name = quoted(&self.skeleton.figure.joints[bone.joint].name);
                let cause = format!("the frame that begins here has no values for the bone {name}");
                return Err(reading.fault(self.start, cause));
            }
            match list.len().checked_sub(width) {
                Some(last) => list.extend_from_within(last..),
                None => list.resize(width, 0.0),
            }
        }
        Ok(())
    }
}

pub(super) fn read(
    skeleton: Skeleton,
    source: &Path,
    text: &str,
    reading: &mut Reading,
) -> Result<Figure, Error> {
    let name = |bone: &Bone| &*skeleton.figure.joints[bone.joint].name;
    let numbered = skeleton.bones.iter().enumerate();
    let places: HashMap<&str, usize> = numbered.map(|(place, bone)| (name(bone), place)).collect();
    let lists = vec![Vec::new(); skeleton.bones.len()];
    let mut values = Values { skeleton: &skeleton, lists, frames: 0, start: 0, is_full: false };
    let (mut in_radians, mut rate, mut previous) = (skeleton.in_radians, None, None);
    for (line, content) in super::lines(text) {
        let mut rest = content.split_ascii_whitespace();
        let first = rest.next().unwrap_or_default();
        if let Some(keyword) = first.strip_prefix(':') {
            match &*keyword.to_ascii_lowercase() {
                "degrees" => in_radians = false,
                "radians" => in_radians = true,
                "fully-specified" => values.is_full = true,
                "samples-per-second" => {
                    let said = rest.next().and_then(|it| words::wide_number(it).ok());
                    rate = said.filter(|rate| (RATES[0]..=RATES[1]).contains(rate));
                }
                _ => {}
            }
        } else if let Some(number) = content.parse::<i32>().ok().map(i64::from) {
            values.close_frame(reading)?;
            if previous.replace(number).is_some_and(|previous| number != previous + 1) {
                reading.note_at(
                    line,
                    "the frame numbers jump; the frames are played one after another",
                );
            }
            (values.frames, values.start) = (values.frames + 1, line);
            if values.frames * places.len() > most_samples(text.len()) {
                return Err(reading.fault(line, "too many of the frames up to here are empty"));
            }
        } else {
            let any_case =
                || skeleton.bones.iter().position(|it| name(it).eq_ignore_ascii_case(first));
            let Some(place) = places.get(first).copied().or_else(any_case) else {
                let cause =
                    format!("the skeleton {} has no bone {}", source.display(), quoted(first));
                return Err(reading.fault(line, cause));
            };
            let (list, width) = (&mut values.lists[place], skeleton.bones[place].freedoms.len());
            let read = if values.frames == 0 {
                Err("it comes before the first frame number".into())
            } else if width > 0 && list.len() == values.frames * width {
                Err("it has values twice in one frame".into())
            } else {
                words::read_row(rest, width, list)
            };
            read.map_err(|cause| {
                reading.fault(line, format!("the bone {}: {cause}", quoted(first)))
            })?;
        }
    }
    if values.frames == 0 {
        return Err(Error::new(reading.path, "there is no frame in the file"));
    }
    values.close_frame(reading)?;
    let Values { lists, frames, .. } = values;
    let Skeleton { mut figure, bones, .. } = skeleton;
    if rate.or(reading.hints.rate).is_none() {
        reading
            .note(format!("the file gives no rate; {} frames a second are assumed", figure.rate));
    }
    (figure.frames, figure.rate) = (frames, rate.unwrap_or(figure.rate));
    for (bone, list) in bones.iter().zip(lists).filter(|(_, list)| !list.is_empty()) {
        if bone.freedoms.iter().any(|it| matches!(it, Freedom::Stretch)) {
            reading.note("a bone's changes of length are left out");
        }
        let radians = if in_radians { 1.0 } else { 1f32.to_radians() };
        animate(&mut figure.joints[bone.joint], bone, &list, radians);
    }
    Ok(figure)
}

fn animate(joint: &mut Joint, bone: &Bone, values: &[f32], radians: f32) {
    for row in values.chunks_exact(bone.freedoms.len()) {
        let (mut place, mut turn) = (None, None);
        for (freedom, &value) in bone.freedoms.iter().zip(row) {
            match *freedom {
                Freedom::Shift(axis) => place.get_or_insert(joint.offset)[axis] += value,
                Freedom::Turn(axis) => {
                    let own = Quat::from_axis_angle(Vec3::AXES[axis], value * radians);
                    turn = Some(turn.map_or(own, |before| own * before));
                }
                Freedom::Stretch => {}
            }
        }
        joint.translations.extend(place);
        joint.rotations.extend(turn.map(|turn| bone.basis * turn * bone.basis.conjugate()));
    }
}

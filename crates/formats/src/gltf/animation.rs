//! Animations, as clips.

use inbetween_core::{Clip, Document, Interpolation, Keys, Property, Samples, Shared, Track};
use serde_json::Value;

use super::{
    accessor::Accessors,
    json::{Json, Outcome},
    notices::Notices,
    pointer, project,
};

/// What was read from an animation, for a save to compare with.
#[derive(Debug, Default)]
pub(super) struct Baseline {
    /// `None` if the animation only stands in for one that was deleted.
    pub(super) clip: Option<Clip>,
    /// Those that can be played.
    pub(super) channels: Vec<Played>,
    /// Each list of times or of values that needed no mending, and its accessor.
    pub(super) arrays: Vec<(bool, Shared<f32>, usize)>,
}

#[derive(Debug)]
pub(super) struct Played {
    pub(super) index: usize,
    pub(super) property: Property,
    pub(super) samples: Samples,
}

/// `ours` says that our extension is to be read, and which animations its strips may play.
pub(super) fn read(
    json: &Value,
    index: usize,
    ours: Option<&[bool]>,
    document: &Document,
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<Baseline> {
    let (samplers, mut baseline) = (json.list("samplers")?, Baseline::default());
    let mut keyed = std::collections::HashSet::new();
    let channels = json.each("channels", |channel| {
        let Some((property, width)) = target(channel.required("target")?, document, notices)?
        else {
            return Ok(None);
        };
        if !keyed.insert(property) {
            notices.add(channel, "two channels have the same target; the later one is played");
        }
        let sampler = &samplers[channel.required("sampler")?.id("sampler", samplers.len())?];
        Ok(read_sampler(sampler, width, &mut baseline, accessors, notices)?
            .map(|samples| (property, samples)))
    })?;
    let played = |(index, found): (usize, Option<_>)| {
        found.map(|(property, samples)| Played { index, property, samples })
    };
    baseline.channels = channels.into_iter().enumerate().filter_map(played).collect();
    let tracks = baseline
        .channels
        .iter()
        .map(|channel| Track::new(channel.property, Keys::Samples(channel.samples.clone())));
    let clip = Clip {
        name: json.name(),
        tracks: tracks.collect(),
        origin: Some((0, index)),
        ..Clip::default()
    };
    baseline.clip = if let Some(playable) = ours {
        project::read(json, clip, document, playable, &mut baseline, accessors, notices)
    } else {
        Some(clip)
    };
    Ok(baseline)
}

/// The keys of a property that has `width` numbers, if it has any.
pub(super) fn read_sampler(
    json: &Value,
    width: usize,
    baseline: &mut Baseline,
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<Option<Samples>> {
    let (input, output) = (json.required("input")?, json.required("output")?);
    let mut samples = Samples {
        interpolation: json
            .optional("interpolation", interpolation)?
            .unwrap_or(Interpolation::Linear),
        times: accessors.floats(input, &[1], notices)?.0,
        values: accessors.floats(output, &[1, 2, 3, 4], notices)?.0,
    };
    let (keys, numbers) = (samples.times.len(), samples.values.len());
    let needed = keys * width * samples.interpolation.groups_per_key();
    if numbers != needed {
        return Err(output.fault(format!(
            "its accessor has {numbers} numbers, but {keys} keys of this property need {needed}"
        )));
    }
    if keys == 0 {
        notices.add(input, "a channel has no keys, so it is not played");
        return Ok(None);
    }
    let last_checked = baseline.arrays.iter().rev().take(64).find(|(are_times, ..)| *are_times);
    if last_checked.is_none_or(|&(_, _, accessor)| *input != accessor) {
        if !samples.times.is_sorted_by(|a, b| a < b) {
            accessors.views.reserve(input, keys + numbers, 4)?;
            mend_order(&mut samples, input, notices);
            return Ok(Some(samples));
        }
        baseline.arrays.push((true, samples.times.clone(), input.whole()?));
    }
    baseline.arrays.push((false, samples.values.clone(), output.whole()?));
    Ok(Some(samples))
}

/// The property that a channel drives and its width, or `None` if there is nothing to drive.
fn target(
    json: &Value,
    document: &Document,
    notices: &mut Notices,
) -> Outcome<Option<(Property, usize)>> {
    let (path, property) = if let Some(extension) = json.extension("KHR_animation_pointer") {
        let path = extension.required("pointer")?.text()?;
        (path, pointer::property(path, document))
    } else if let Some(node) = json.optional_id("node", "node", document.nodes.len())? {
        let path = json.required("path")?.text()?;
        (path, pointer::of_node(node, path))
    } else {
        // The specification says to ignore a channel with no node.
        return Ok(None);
    };
    let found = property.and_then(|property| Some((property, property.width(document)?)));
    if found.is_none() {
        notices.add(json, format!("a channel animates \"{path}\", which is absent or not shown; it is kept but not played"));
    }
    Ok(found)
}

fn interpolation(json: &Value) -> Outcome<Interpolation> {
    match json.text()? {
        "STEP" => Ok(Interpolation::Step),
        "LINEAR" => Ok(Interpolation::Linear),
        "CUBICSPLINE" => Ok(Interpolation::CubicSpline),
        _ => Err(json.expected("STEP, LINEAR or CUBICSPLINE")),
    }
}

fn mend_order(track: &mut Samples, at: &Value, notices: &mut Notices) {
    if !track.times.is_sorted() {
        notices.add(at, "some key times are out of order; the keys are sorted for display");
        let mut keys: Vec<_> = track
            .times
            .iter()
            .copied()
            .zip(track.values.chunks(track.values.len() / track.times.len()))
            .collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values = keys.iter().flat_map(|(_, values)| *values).copied().collect();
        (track.times, track.values) = (keys.iter().map(|(time, _)| *time).collect(), values);
    }
    if track.times.windows(2).any(|pair| pair[0] == pair[1]) {
        notices.add(
            at,
            "some key times are repeated; each repeat is played as a jump to the later key",
        );
    }
}

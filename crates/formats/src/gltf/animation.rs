//! Animations, as clips.

use inbetween_core::{Clip, Document, Interpolation, Property, Track};
use serde_json::Value;

use super::{
    accessor::Accessors,
    json::{Json, Outcome},
    notices::Notices,
    pointer,
};

pub(super) fn read(
    json: &Value,
    document: &Document,
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<Clip> {
    let samplers = json.list("samplers")?;
    let mut last_checked = None;
    let tracks = json.each("channels", |channel| {
        let Some((property, width)) = target(channel.required("target")?, document, notices)?
        else {
            return Ok(None);
        };
        let sampler = &samplers[channel.required("sampler")?.id("sampler", samplers.len())?];
        let (input, output) = (sampler.required("input")?, sampler.required("output")?);
        let mut track = Track {
            property,
            interpolation: sampler
                .optional("interpolation", interpolation)?
                .unwrap_or(Interpolation::Linear),
            times: accessors.floats(input, &[1], notices)?.0,
            values: accessors.floats(output, &[1, 2, 3, 4], notices)?.0,
        };
        let (keys, numbers) = (track.times.len(), track.values.len());
        let needed = keys * width * track.interpolation.groups_per_key();
        if numbers != needed {
            return Err(output.fault(format!(
                "its accessor has {numbers} numbers, but {keys} keys of this property need {needed}"
            )));
        }
        if keys == 0 {
            notices.add(input, "a channel has no keys, so it is not played");
            return Ok(None);
        }
        if last_checked == Some(input) || track.times.is_sorted_by(|a, b| a < b) {
            last_checked = Some(input);
        } else {
            accessors.views.reserve(input, keys + numbers, 4)?;
            mend_order(&mut track, input, notices);
        }
        Ok(Some(track))
    })?;
    Ok(Clip { name: json.name(), tracks: tracks.into_iter().flatten().collect() })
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

fn mend_order(track: &mut Track, at: &Value, notices: &mut Notices) {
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

//! What `INBETWEEN_project` says about IK and mixing: joint limits, and which strips can be played.

use std::collections::BTreeSet;

use inbetween_core::{Document, ik::Limits};
use serde::Deserialize;
use serde_json::Value;

use super::{
    json::Json,
    notices::Notices,
    project::{ClipData, NAME},
};

pub(super) const LIMITS: &str = "limits";

pub(super) fn limits_of(node: &Value) -> Option<Result<Limits, String>> {
    let limits = Limits::deserialize(node.extension(NAME)?.member(LIMITS)?);
    Some(limits.map_err(|cause| cause.to_string()).and_then(|it| it.check().map(|()| it)))
}

pub(super) fn read_limits(root: &Value, document: &mut Document, notices: &mut Notices) {
    for (node, json) in document.nodes.iter_mut().zip(root.list("nodes").unwrap_or_default()) {
        match limits_of(json).transpose() {
            Ok(limits) => node.limits = limits.map(Box::new),
            Err(cause) => {
                notices.add(json, format!("a joint's limits are kept but not used ({cause})"))
            }
        }
    }
}

/// For each animation, whether a strip may play it.
pub(super) fn playable(root: &Value) -> Vec<bool> {
    let is_plain = |own: &Value| own.member("strips").is_none() && own["deleted"] != true;
    let animations = root.list("animations").unwrap_or_default();
    animations.iter().map(|json| json.extension(NAME).is_none_or(is_plain)).collect()
}

/// Why a clip's strips, constraints and contacts cannot be used, if they cannot.
pub(super) fn check(data: &ClipData, document: &Document, playable: &[bool]) -> Result<(), String> {
    for strip in &data.strips {
        if playable.get(strip.source) != Some(&true) {
            return Err(format!("strip {} cannot play animation {}", strip.id, strip.source));
        }
        strip.check(document).map_err(|cause| format!("in strip {}, {cause}", strip.id))?;
    }
    for own in &data.constraints {
        own.check(document).map_err(|cause| format!("in constraint {}, {cause}", own.id))?;
    }
    let (mut seen, strips) = (BTreeSet::new(), data.strips.iter().map(|it| it.id));
    if let Some(id) =
        strips.chain(data.constraints.iter().map(|it| it.id)).find(|&id| !seen.insert(id))
    {
        return Err(format!("the id {id} is used twice"));
    }
    let unsound = data
        .contacts
        .iter()
        .find(|it| it.node >= document.nodes.len() || ![0.0, it.from, it.to, f32::MAX].is_sorted());
    unsound.map_or(Ok(()), |it| {
        Err(format!("node {} cannot be in contact from {} to {} s", it.node, it.from, it.to))
    })
}

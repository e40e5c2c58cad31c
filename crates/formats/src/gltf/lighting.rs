//! What `INBETWEEN_project` says by a mark: skies, light meters and capture markers; and the light solver's settings.

use inbetween_core::{Document, LightKind, Lighting};
use serde_json::Value;

use super::{
    json::{Json, Outcome},
    notices::Notices,
    project::NAME,
};

pub(super) const SKY: &str = "sky";
pub(super) const METER: &str = "meter";
pub(crate) const MARKER: &str = "marker";
pub(super) const SETTINGS: &str = "lighting";

fn is_marked(json: &Value, mark: &str) -> bool {
    json.extension(NAME).is_some_and(|own| own[mark] == true)
}

pub(super) fn settings(root: &Value) -> Outcome<Lighting> {
    let Some(json) = root.extension(NAME).and_then(|own| own.member(SETTINGS)) else {
        return Ok(Lighting::default());
    };
    let [least, most] = Lighting::PATCH_SIZES;
    let patch_size = json.optional("patchSize", |size| {
        let within = size.number().ok().filter(|size| (least..=most).contains(size));
        within.ok_or_else(|| size.expected(&format!("a number from {least} to {most}")))
    })?;
    Ok(Lighting { patch_size, adaptive: json.flag_or("adaptive", true)? })
}

/// Adds to a document whose nodes and lights have been read.
pub(super) fn read(root: &Value, document: &mut Document, notices: &mut Notices) {
    for (id, node) in document.nodes.iter_mut().enumerate() {
        node.meter = is_marked(&root["nodes"][id], METER);
        node.marker = is_marked(&root["nodes"][id], MARKER);
    }
    let lights = &root["extensions"]["KHR_lights_punctual"]["lights"];
    for (id, light) in document.lights.iter_mut().enumerate() {
        if light.kind == LightKind::Directional && is_marked(&lights[id], SKY) {
            light.kind = LightKind::Sky;
        }
    }
    match settings(root) {
        Ok(lighting) => document.lighting = lighting,
        Err(fault) => notices.add_at(
            fault.place,
            format!("the lighting settings cannot be read ({}); the usual are used", fault.cause),
        ),
    }
}

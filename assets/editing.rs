//! Building examples by the same edits that a person makes.

use inbetween_core::{Document, edit::Edit};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

pub(crate) fn apply(document: &mut Document, edits: Vec<Value>) {
    let edits: Vec<Edit> = serde_json::from_value(edits.into()).expect("the edits are well formed");
    document.apply(&edits, &mut Default::default()).expect("the edits suit the scene");
}

pub(crate) fn applied(start: &GltfBuilder, edits: Vec<Value>) -> Document {
    let opened = inbetween_formats::open_bytes("example".as_ref(), start.to_glb());
    let mut document = opened.expect("the scene opens").document;
    apply(&mut document, edits);
    document
}

pub(crate) fn made_by(edits: Vec<Value>) -> Document {
    applied(&GltfBuilder::empty_scene(), edits)
}

pub(crate) fn edited(start: &GltfBuilder, edits: Vec<Value>) -> GltfBuilder {
    saved(&applied(start, edits))
}

pub(crate) fn saved(document: &Document) -> GltfBuilder {
    GltfBuilder::of(document).expect("the scene can be saved")
}

pub(crate) fn set(node: &str, property: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set-value", "node": node, "property": property, "value": value.into()})
}

pub(crate) fn paint(material: &str, color: [f32; 3]) -> Value {
    json!({"op": "set-value", "material": material, "property": "base-color", "value": [color[0], color[1], color[2], 1]})
}

//! The inspector with nothing selected.

use egui::Ui;
use egui_material_icons::icons::ICON_DRAFT;
use inbetween_formats::{GltfSource, Hints};

use super::{count, fact, mesh::morph_sliders, title};
use crate::{session::Session, theme, widgets::section};

/// Beyond this many morphing meshes, the rest show their sliders when selected.
const MOST_MORPHED: usize = 4;

/// Returns the hints to read the file again with, if they were changed.
pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Option<Hints> {
    let document = session.document();
    title(
        ui,
        ICON_DRAFT,
        theme::ACCENT,
        &session.origin.name(),
        "Click a mesh or a bone to inspect it",
    );
    let hints = super::reading::show(ui, session);
    section(ui, "Contents");
    let triangles = document
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .map(|primitive| primitive.triangles().len());
    count(ui, "Nodes", document.nodes.iter().filter(|node| !node.deleted).count());
    count(ui, "Meshes", document.meshes.len());
    count(ui, "Triangles", triangles.sum());
    count(ui, "Skins", document.skins.len());
    count(ui, "Markers", document.nodes.iter().filter(|node| node.marker && !node.deleted).count());
    count(ui, "Materials", document.materials.len());
    count(ui, "Images", document.images.len());
    count(ui, "Cameras", document.cameras.len());
    count(ui, "Lights", document.lights.len());
    count(ui, "Simulated", document.nodes.iter().filter(|node| node.actor.is_some()).count());
    count(ui, "Clips", document.clips.len());
    for (name, key) in [("Made by", "generator"), ("Copyright", "copyright")] {
        if let Some(text) =
            GltfSource::of(&document).and_then(|source| source.json["asset"][key].as_str())
        {
            fact(ui, name, text);
        }
    }
    let morphed = document
        .scene_nodes(session.scene)
        .filter(|&node| !document.nodes[node].weights.is_empty());
    for node in morphed.take(MOST_MORPHED) {
        morph_sliders(
            ui,
            session,
            node,
            &format!("Morph targets of {}", document.node_label(node)),
        );
    }
    hints
}

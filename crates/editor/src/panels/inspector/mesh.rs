//! A node's mesh: its morph sliders, its size and its materials.

use egui::Ui;
use inbetween_core::{AlphaMode, Material, NodeId, Shading, Slot};

use super::{count, fact, figure, swatch};
use crate::{
    session::Session,
    widgets::{section, slider},
};

/// A slider shows the clip's value until it is moved, and then holds its own.
pub(super) fn morph_sliders(ui: &mut Ui, session: &mut Session, node: NodeId, title: &str) {
    let (document, weights) = (session.document(), session.stage.pose().weights[node].clone());
    if weights.is_empty() {
        return;
    }
    section(ui, title);
    let find_effective = || {
        Vec::from_iter((0..weights.len()).map(|target| {
            document.nodes[node]
                .mesh
                .is_some_and(|mesh| document.meshes[mesh].target_has_effect(target))
        }))
    };
    let effective = session.remembered(ui, ("effective targets", node), find_effective);
    match effective.iter().filter(|&&moves| !moves).count() {
        0 => {}
        inert if inert == effective.len() => {
            return drop(ui.weak(format!("It has {inert}, but none moves any vertex.")));
        }
        _ => drop(ui.weak("Greyed targets move no vertex.")),
    }
    for (target, mut weight) in weights.into_iter().enumerate() {
        ui.push_id((node, target), |ui| {
            if !effective[target] {
                ui.disable();
            }
            if session.morphs.contains_key(&(node, target)) {
                ui.visuals_mut().selection.bg_fill = crate::theme::SELECTED;
            }
            if slider(ui, &document.target_label(node, target), &mut weight, 0.0..=1.0, "")
                .changed()
            {
                session.morphs.insert((node, target), weight.clamp(-100.0, 100.0));
            }
        });
    }
    if session.morphs.keys().any(|&(held, _)| held == node)
        && ui.button("Reset").on_hover_text("Give the weights back to the clip").clicked()
    {
        session.morphs.retain(|&(held, _), _| held != node);
    }
}

pub(super) fn show(ui: &mut Ui, session: &Session, id: NodeId) {
    let document = &session.content.document;
    let node = &document.nodes[id];
    let Some(primitives) = node.mesh.map(|mesh| &document.meshes[mesh].primitives) else { return };
    section(ui, "Mesh");
    count(ui, "Primitives", primitives.len());
    count(ui, "Vertices", primitives.iter().map(|primitive| primitive.positions.len()).sum());
    count(ui, "Triangles", primitives.iter().map(|primitive| primitive.triangles().len()).sum());
    count(ui, "Instances", node.instances.len());
    count(ui, "Joints", node.skin.map_or(0, |skin| document.skins[skin].joints.len()));
    let used: std::collections::BTreeSet<_> =
        primitives.iter().filter_map(|primitive| primitive.material).collect();
    for index in used {
        section(ui, &format!("Material: {}", document.material_label(index)));
        material(ui, &session.stage.pose().materials[index]);
    }
}

fn material(ui: &mut Ui, material: &Material) {
    // White says nothing: the colour then comes from a texture or the vertices, if from anywhere.
    if material.base_color.truncate() != glam::Vec3::ONE {
        swatch(ui, "Colour", material.base_color.truncate());
    }
    match material.shading {
        Shading::MetallicRoughness => {
            fact(ui, "Metallic", figure(material.metallic));
            fact(ui, "Roughness", figure(material.roughness));
        }
        Shading::SpecularGlossiness => {
            swatch(ui, "Specular", material.specular);
            fact(ui, "Glossiness", figure(material.glossiness));
        }
        Shading::Unlit => fact(ui, "Shading", "Unlit"),
    }
    if material.emissive.max_element() > 0.0 {
        swatch(ui, "Emission", material.emissive * material.emissive_strength);
    }
    if material.transmission > 0.0 {
        fact(
            ui,
            "Transmits",
            format!("{}, index {}", figure(material.transmission), figure(material.ior)),
        );
    }
    match material.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Mask => {
            fact(ui, "Alpha", format!("Cut off at {}", figure(material.alpha_cutoff)))
        }
        AlphaMode::Blend => {
            fact(ui, "Alpha", format!("Blended, {}", figure(material.base_color.w)))
        }
    }
    let name = |slot: Slot| match slot {
        Slot::BaseColor => "colour",
        Slot::Finish => "finish",
        Slot::Normal => "normal",
        Slot::Occlusion => "occlusion",
        Slot::Emissive => "emission",
        Slot::Transmission => "transmission",
    };
    let maps: Vec<_> = Slot::ALL
        .into_iter()
        .filter(|&slot| material.textures[slot as usize].is_some())
        .map(name)
        .collect();
    if !maps.is_empty() {
        fact(ui, "Textures", maps.join(", "));
    }
}

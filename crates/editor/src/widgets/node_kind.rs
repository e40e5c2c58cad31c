//! What a node is shown as in lists.

use egui::Color32;
use egui_material_icons::{MaterialIcon, icons::*};
use inbetween_core::{Document, LightKind, NodeId};

use crate::theme;

/// A node's icon, its colour, and what kind of thing it is.
pub(crate) fn node_kind(
    document: &Document,
    id: NodeId,
    is_joint: bool,
) -> (MaterialIcon, Color32, &'static str) {
    let node = &document.nodes[id];
    match (node.mesh, node.camera, node.light) {
        _ if let Some(actor) = &node.actor => {
            use inbetween_core::Role::*;
            match actor.role() {
                Emitter => (ICON_GRAIN, Color32::from_rgb(255, 150, 195), "Emitter"),
                Force => (ICON_AIR, Color32::from_rgb(195, 180, 255), "Force"),
                Collider => (ICON_SHIELD, Color32::from_rgb(175, 225, 135), "Collider"),
                Ocean => (ICON_WAVES, Color32::from_rgb(150, 215, 255), "Ocean"),
                Integrators => (ICON_ORBIT, Color32::from_rgb(150, 215, 255), "Integrators"),
                Deformable => (ICON_CURTAINS, Color32::from_rgb(255, 175, 120), "Deformable"),
                SpringBones => (ICON_GESTURE, Color32::from_rgb(255, 175, 120), "Spring bones"),
                Liquid => (ICON_WATER_DROP, Color32::from_rgb(110, 190, 255), "Liquid"),
                Gas => (ICON_CLOUD, Color32::from_rgb(205, 205, 215), "Gas"),
                RigidBody => (ICON_DEPLOYED_CODE, Color32::from_rgb(255, 175, 120), "Rigid body"),
                Joint => (ICON_LINK, Color32::from_rgb(175, 225, 135), "Joint between bodies"),
                Collisions => {
                    (ICON_JOIN_INNER, Color32::from_rgb(150, 215, 255), "Collision tests")
                }
            }
        }
        (Some(_), ..) => (
            ICON_DEPLOYED_CODE,
            Color32::from_rgb(110, 200, 170),
            if node.skin.is_some() { "Skinned mesh" } else { "Mesh" },
        ),
        (_, Some(_), _) => (ICON_VIDEOCAM, Color32::from_rgb(190, 160, 240), "Camera"),
        (.., Some(light)) if document.lights[light].kind == LightKind::Sky => {
            (ICON_CLOUD, Color32::from_rgb(140, 195, 245), "Sky")
        }
        (.., Some(_)) => (ICON_LIGHTBULB, theme::WARNING, "Light"),
        _ if node.meter => (ICON_SPEED, Color32::from_rgb(110, 225, 215), "Light meter"),
        _ if node.marker && node.name.ends_with(".fit") => {
            (ICON_SCATTER_PLOT, Color32::from_rgb(110, 230, 165), "Fitted marker")
        }
        _ if node.marker => (ICON_SCATTER_PLOT, Color32::from_rgb(235, 235, 225), "Capture marker"),
        _ if is_joint => (ICON_FEMUR, Color32::from_rgb(160, 185, 230), "Joint"),
        _ => (ICON_ADJUST, theme::DIM, "Empty"),
    }
}

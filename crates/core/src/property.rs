//! Paths to everything that can be keyed.

use std::slice::from_mut;

use crate::{Camera, Document, Lens, Light, Material, NodeId, Slot};

/// One keyable value of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Translation(NodeId),
    Rotation(NodeId),
    Scale(NodeId),
    /// All the morph weights of a node.
    Weights(NodeId),
    /// One morph weight of a node.
    Weight(NodeId, usize),
    Visible(NodeId),
    Material(usize, MaterialField),
    Light(usize, LightField),
    Camera(usize, CameraField),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaterialField {
    BaseColor,
    Metallic,
    Roughness,
    Specular,
    Glossiness,
    Emissive,
    EmissiveStrength,
    NormalScale,
    OcclusionStrength,
    Transmission,
    Ior,
    AlphaCutoff,
    UvOffset(Slot),
    UvRotation(Slot),
    UvScale(Slot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LightField {
    Color,
    Intensity,
    Range,
    InnerCone,
    OuterCone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraField {
    VerticalFov,
    Aspect,
    HalfWidth,
    HalfHeight,
    Near,
    Far,
}

impl Property {
    /// The node that owns the property, if a node does.
    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Translation(node)
            | Self::Rotation(node)
            | Self::Scale(node)
            | Self::Weights(node)
            | Self::Weight(node, _)
            | Self::Visible(node) => Some(node),
            Self::Material(..) | Self::Light(..) | Self::Camera(..) => None,
        }
    }

    /// How many numbers the value has, or `None` if the document has no such property.
    pub fn width(self, document: &Document) -> Option<usize> {
        let node = |node: NodeId| document.nodes.get(node);
        match self {
            Self::Translation(id) | Self::Scale(id) => node(id).map(|_| 3),
            Self::Rotation(id) => node(id).map(|_| 4),
            Self::Weights(id) => Some(node(id)?.weights.len()).filter(|&count| count > 0),
            Self::Weight(id, target) => node(id)?.weights.get(target).map(|_| 1),
            Self::Visible(id) => node(id).map(|_| 1),
            Self::Material(id, field) => {
                Some(field.of(&mut document.materials.get(id)?.clone())?.len())
            }
            Self::Light(id, field) => Some(field.of(&mut document.lights.get(id)?.clone()).len()),
            Self::Camera(id, field) => field.of(&mut document.cameras.get(id)?.clone()).map(|_| 1),
        }
    }
}

impl MaterialField {
    pub(crate) fn of(self, material: &mut Material) -> Option<&mut [f32]> {
        Some(match self {
            Self::BaseColor => material.base_color.as_mut(),
            Self::Metallic => from_mut(&mut material.metallic),
            Self::Roughness => from_mut(&mut material.roughness),
            Self::Specular => material.specular.as_mut(),
            Self::Glossiness => from_mut(&mut material.glossiness),
            Self::Emissive => material.emissive.as_mut(),
            Self::EmissiveStrength => from_mut(&mut material.emissive_strength),
            Self::NormalScale => from_mut(&mut material.normal_scale),
            Self::OcclusionStrength => from_mut(&mut material.occlusion_strength),
            Self::Transmission => from_mut(&mut material.transmission),
            Self::Ior => from_mut(&mut material.ior),
            Self::AlphaCutoff => from_mut(&mut material.alpha_cutoff),
            Self::UvOffset(slot) => material.textures[slot as usize].as_mut()?.offset.as_mut(),
            Self::UvRotation(slot) => {
                from_mut(&mut material.textures[slot as usize].as_mut()?.rotation)
            }
            Self::UvScale(slot) => material.textures[slot as usize].as_mut()?.scale.as_mut(),
        })
    }
}

impl LightField {
    pub(crate) fn of(self, light: &mut Light) -> &mut [f32] {
        match self {
            Self::Color => light.color.as_mut(),
            Self::Intensity => from_mut(&mut light.intensity),
            Self::Range => from_mut(&mut light.range),
            Self::InnerCone => from_mut(&mut light.inner_cone),
            Self::OuterCone => from_mut(&mut light.outer_cone),
        }
    }
}

impl CameraField {
    pub(crate) fn of(self, camera: &mut Camera) -> Option<&mut [f32]> {
        Some(from_mut(match (self, &mut camera.lens) {
            (Self::Near, _) => &mut camera.near,
            (Self::Far, _) => &mut camera.far,
            (Self::VerticalFov, Lens::Perspective { vertical_fov, .. }) => vertical_fov,
            (Self::Aspect, Lens::Perspective { aspect, .. }) => aspect.as_mut()?,
            (Self::HalfWidth, Lens::Orthographic { half_width, .. }) => half_width,
            (Self::HalfHeight, Lens::Orthographic { half_height, .. }) => half_height,
            _ => return None,
        }))
    }
}

//! The JSON pointers of `KHR_animation_pointer`, as properties.

use inbetween_core::{CameraField, Document, LightField, MaterialField, Property, Shading, Slot};

/// `None` if the pointer names something that we do not show. The indices are not checked.
pub(super) fn property(pointer: &str, document: &Document) -> Option<Property> {
    let path: Vec<&str> = pointer.strip_prefix('/')?.split('/').collect();
    Some(match path[..] {
        ["nodes", node, "weights", target] => {
            Property::Weight(node.parse().ok()?, target.parse().ok()?)
        }
        ["nodes", node, "extensions", "KHR_node_visibility", "visible"] => {
            Property::Visible(node.parse().ok()?)
        }
        ["nodes", node, path] => of_node(node.parse().ok()?, path)?,
        ["materials", material, ref path @ ..] => {
            let material: usize = material.parse().ok()?;
            let glossy = document.materials.get(material)?.shading == Shading::SpecularGlossiness;
            Property::Material(material, material_field(path, glossy)?)
        }
        ["extensions", "KHR_lights_punctual", "lights", light, ref path @ ..] => {
            let field = match path {
                ["color"] => LightField::Color,
                ["intensity"] => LightField::Intensity,
                ["range"] => LightField::Range,
                ["spot", "innerConeAngle"] => LightField::InnerCone,
                ["spot", "outerConeAngle"] => LightField::OuterCone,
                _ => return None,
            };
            Property::Light(light.parse().ok()?, field)
        }
        ["cameras", camera, "perspective" | "orthographic", name] => {
            let field = match name {
                "yfov" => CameraField::VerticalFov,
                "aspectRatio" => CameraField::Aspect,
                "xmag" => CameraField::HalfWidth,
                "ymag" => CameraField::HalfHeight,
                "znear" => CameraField::Near,
                "zfar" => CameraField::Far,
                _ => return None,
            };
            Property::Camera(camera.parse().ok()?, field)
        }
        _ => return None,
    })
}

/// The four paths that plain glTF can animate.
pub(super) fn of_node(node: usize, path: &str) -> Option<Property> {
    match path {
        "translation" => Some(Property::Translation(node)),
        "rotation" => Some(Property::Rotation(node)),
        "scale" => Some(Property::Scale(node)),
        "weights" => Some(Property::Weights(node)),
        _ => None,
    }
}

/// A `glossy` material's metallic-roughness values are a fallback that we do not use.
fn material_field(path: &[&str], glossy: bool) -> Option<MaterialField> {
    let path = match path {
        ["pbrMetallicRoughness", ..] if glossy => return None,
        ["pbrMetallicRoughness", rest @ ..] => rest,
        ["extensions", extension, rest @ ..] if super::UNDERSTOOD.contains(extension) => rest,
        _ => path,
    };
    Some(match *path {
        ["baseColorFactor" | "diffuseFactor"] => MaterialField::BaseColor,
        ["metallicFactor"] => MaterialField::Metallic,
        ["roughnessFactor"] => MaterialField::Roughness,
        ["specularFactor"] => MaterialField::Specular,
        ["glossinessFactor"] => MaterialField::Glossiness,
        ["emissiveFactor"] => MaterialField::Emissive,
        ["emissiveStrength"] => MaterialField::EmissiveStrength,
        ["normalTexture", "scale"] => MaterialField::NormalScale,
        ["occlusionTexture", "strength"] => MaterialField::OcclusionStrength,
        ["transmissionFactor"] => MaterialField::Transmission,
        ["ior"] => MaterialField::Ior,
        ["alphaCutoff"] => MaterialField::AlphaCutoff,
        [texture, "extensions", "KHR_texture_transform", "offset"] => {
            MaterialField::UvOffset(slot(texture)?)
        }
        [texture, "extensions", "KHR_texture_transform", "rotation"] => {
            MaterialField::UvRotation(slot(texture)?)
        }
        [texture, "extensions", "KHR_texture_transform", "scale"] => {
            MaterialField::UvScale(slot(texture)?)
        }
        _ => return None,
    })
}

fn slot(name: &str) -> Option<Slot> {
    match name {
        "baseColorTexture" | "diffuseTexture" => Some(Slot::BaseColor),
        "metallicRoughnessTexture" | "specularGlossinessTexture" => Some(Slot::Finish),
        "normalTexture" => Some(Slot::Normal),
        "occlusionTexture" => Some(Slot::Occlusion),
        "emissiveTexture" => Some(Slot::Emissive),
        "transmissionTexture" => Some(Slot::Transmission),
        _ => None,
    }
}

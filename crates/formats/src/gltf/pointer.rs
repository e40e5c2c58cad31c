//! The JSON pointers of `KHR_animation_pointer`, as properties.

use inbetween_core::{
    CameraField, Document, Lens, LightField, MaterialField, Property, Shading, Slot,
};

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

/// The pointer to a property that glTF has.
pub(super) fn of(property: Property, document: &Document) -> String {
    match property {
        Property::Material(id, field) => {
            format!(
                "/materials/{id}/{}",
                material_path(field, document.materials[id].shading == Shading::SpecularGlossiness)
            )
        }
        Property::Light(id, field) => {
            let path =
                ["color", "intensity", "range", "spot/innerConeAngle", "spot/outerConeAngle"]
                    [field as usize];
            format!("/extensions/KHR_lights_punctual/lights/{id}/{path}")
        }
        Property::Camera(id, field) => {
            let lens = if matches!(document.cameras[id].lens, Lens::Perspective { .. }) {
                "perspective"
            } else {
                "orthographic"
            };
            format!(
                "/cameras/{id}/{lens}/{}",
                ["yfov", "aspectRatio", "xmag", "ymag", "znear", "zfar"][field as usize]
            )
        }
        Property::Visible(node) => format!("/nodes/{node}/extensions/KHR_node_visibility/visible"),
        Property::Weight(node, target) => format!("/nodes/{node}/weights/{target}"),
        _ => format!("/nodes/{}/{}", property.node().unwrap_or_default(), property.name()),
    }
}

fn material_path(field: MaterialField, glossy: bool) -> String {
    const METALLIC: &str = "pbrMetallicRoughness";
    const GLOSSY: &str = "extensions/KHR_materials_pbrSpecularGlossiness";
    let uv = |slot: Slot, name: &str| {
        let texture = match (slot, glossy) {
            (Slot::BaseColor, false) => &format!("{METALLIC}/baseColorTexture"),
            (Slot::BaseColor, true) => &format!("{GLOSSY}/diffuseTexture"),
            (Slot::Finish, false) => &format!("{METALLIC}/metallicRoughnessTexture"),
            (Slot::Finish, true) => &format!("{GLOSSY}/specularGlossinessTexture"),
            (Slot::Normal, _) => "normalTexture",
            (Slot::Occlusion, _) => "occlusionTexture",
            (Slot::Emissive, _) => "emissiveTexture",
            (Slot::Transmission, _) => "extensions/KHR_materials_transmission/transmissionTexture",
        };
        format!("{texture}/extensions/KHR_texture_transform/{name}")
    };
    match field {
        MaterialField::BaseColor if glossy => format!("{GLOSSY}/diffuseFactor"),
        MaterialField::BaseColor => format!("{METALLIC}/baseColorFactor"),
        MaterialField::Metallic => format!("{METALLIC}/metallicFactor"),
        MaterialField::Roughness => format!("{METALLIC}/roughnessFactor"),
        MaterialField::Specular => format!("{GLOSSY}/specularFactor"),
        MaterialField::Glossiness => format!("{GLOSSY}/glossinessFactor"),
        MaterialField::Emissive => "emissiveFactor".into(),
        MaterialField::EmissiveStrength => {
            "extensions/KHR_materials_emissive_strength/emissiveStrength".into()
        }
        MaterialField::NormalScale => "normalTexture/scale".into(),
        MaterialField::OcclusionStrength => "occlusionTexture/strength".into(),
        MaterialField::Transmission => {
            "extensions/KHR_materials_transmission/transmissionFactor".into()
        }
        MaterialField::Ior => "extensions/KHR_materials_ior/ior".into(),
        MaterialField::AlphaCutoff => "alphaCutoff".into(),
        MaterialField::UvOffset(slot) => uv(slot, "offset"),
        MaterialField::UvRotation(slot) => uv(slot, "rotation"),
        MaterialField::UvScale(slot) => uv(slot, "scale"),
    }
}

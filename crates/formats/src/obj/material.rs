//! MTL's Phong materials as glTF's physical ones.

use glam::Vec3;
use serde_json::json;

use super::{files::Files, library::Definition, textures::Textures};
use crate::{GltfBuilder, text::to_json};

/// The reflectance of a material that gives none.
const GREY: Vec3 = Vec3::splat(0.8);

/// A colour that is black beside a texture is a way of saying that the texture alone counts.
fn tint(color: Vec3, has_texture: bool) -> Vec3 {
    if has_texture && color == Vec3::ZERO { Vec3::ONE } else { color }
}

/// The roughness whose highlight is as wide as that of a Phong exponent (Walter and others, 2007).
fn roughness_of(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}

pub(crate) fn write(
    name: &str,
    own: &Definition,
    gltf: &mut GltfBuilder,
    textures: &mut Textures,
    files: &mut Files,
) -> usize {
    let mut json = json!({"name": name});
    let (texture, alpha_mode) = textures.base_color(own, gltf, files);
    let has_map = own.diffuse_map.is_some() && texture.is_some();
    let mut color = tint(own.diffuse.unwrap_or(if has_map { Vec3::ONE } else { GREY }), has_map);
    let (model, mut opacity) = (own.illumination.unwrap_or(2), own.opacity.unwrap_or(1.0));
    let specular = if model >= 2 { own.specular } else { Vec3::ZERO };
    // Maya gives every material model 4, so that is glass only where it is see-through.
    let is_glass = matches!(model, 6 | 7) || (matches!(model, 4 | 9) && opacity < 1.0);
    let is_mirror = matches!(model, 3 | 5 | 8)
        && own.metallic.is_none()
        && specular.max_element() > own.diffuse.unwrap_or_default().max_element();
    let is_physical = is_glass || is_mirror || own.roughness.or(own.metallic).is_some();
    let is_matt = !is_physical && specular == Vec3::ZERO;
    let roughness = own.roughness.unwrap_or(match own.exponent {
        _ if is_glass || is_mirror => 0.0,
        _ if is_matt => 1.0,
        exponent => exponent.map_or(0.5, roughness_of),
    });
    if is_mirror {
        color = specular;
    } else if is_glass {
        color = tint(own.filter.unwrap_or(Vec3::ONE), true);
        let share = if opacity < 1.0 { 1.0 - opacity } else { 1.0 };
        json["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = to_json(&share);
        opacity = 1.0;
    } else if !is_physical {
        // Exporters write the usual gloss of something that is not a metal as 0.5.
        let (own, most) =
            (&mut json["extensions"]["KHR_materials_specular"], specular.max_element());
        own["specularFactor"] = to_json(&(2.0 * most).min(1.0));
        if specular.min_element() < most {
            own["specularColorFactor"] = to_json(&(specular / most).to_array());
        }
    }
    if let Some(ior) = own.ior.filter(|&ior| !is_matt && (ior > 1.0 || is_glass && ior == 1.0)) {
        json["extensions"]["KHR_materials_ior"]["ior"] = to_json(&ior);
    }
    json["pbrMetallicRoughness"] = json!({
        "baseColorFactor": to_json(&color.extend(opacity).to_array()),
        "metallicFactor": to_json(&own.metallic.unwrap_or(f32::from(is_mirror))),
        "roughnessFactor": to_json(&roughness),
    });
    if let Some(texture) = texture {
        json["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    }
    if let Some(mode) = (opacity < 1.0).then_some("BLEND").or(alpha_mode) {
        json["alphaMode"] = mode.into();
    }
    if let Some(map) = &own.normal_map
        && let Some(texture) = textures.plain(map, gltf, files)
    {
        json["normalTexture"] = texture;
        json["normalTexture"]["scale"] = to_json(&map.strength);
    }
    let glow = own.emitted_map.as_ref().and_then(|map| textures.plain(map, gltf, files));
    let emitted = tint(own.emitted, glow.is_some());
    let strength = emitted.max_element().max(1.0);
    if emitted != Vec3::ZERO {
        json["emissiveFactor"] = to_json(&(emitted / strength).to_array());
    }
    if strength > 1.0 {
        json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] =
            to_json(&strength);
    }
    if let Some(glow) = glow {
        json["emissiveTexture"] = glow;
    }
    gltf.add_material(json)
}

//! Materials, with the extensions that change how they shade.

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{AlphaMode, Material, Shading, Slot, TextureUse};
use serde_json::Value;

use super::{
    json::{Json, Outcome},
    notices::Notices,
};

/// How many sets of texture coordinates one material can be drawn with.
const MOST_UV_SETS: usize = 4;

pub(super) fn read(json: &Value, textures: usize, notices: &mut Notices) -> Outcome<Material> {
    const ABSENT: &Value = &Value::Null;
    let extension = |name| json.extension(name).unwrap_or(ABSENT);
    let metallic = json.member("pbrMetallicRoughness").unwrap_or(ABSENT);
    let (glossy, glass) =
        (extension("KHR_materials_pbrSpecularGlossiness"), extension("KHR_materials_transmission"));
    let specular = extension("KHR_materials_specular");
    let shading = match (extension("KHR_materials_unlit").is_null(), glossy.is_null()) {
        (false, _) => Shading::Unlit,
        (true, false) => Shading::SpecularGlossiness,
        (true, true) => Shading::MetallicRoughness,
    };
    let (workflow, [color, color_map, finish_map]) = match shading {
        Shading::SpecularGlossiness => {
            (glossy, ["diffuseFactor", "diffuseTexture", "specularGlossinessTexture"])
        }
        _ => (metallic, ["baseColorFactor", "baseColorTexture", "metallicRoughnessTexture"]),
    };
    let map = |slot| match slot {
        Slot::BaseColor => workflow.member(color_map),
        _ if shading == Shading::Unlit => None,
        Slot::Finish => workflow.member(finish_map),
        Slot::Normal => json.member("normalTexture"),
        Slot::Occlusion => json.member("occlusionTexture"),
        Slot::Emissive => json.member("emissiveTexture"),
        Slot::Transmission => glass.member("transmissionTexture"),
    };
    let mut material = Material {
        name: json.name(),
        shading,
        base_color: workflow.numbers_or::<4, _>(color, Vec4::ONE)?,
        metallic: metallic.number_or("metallicFactor", 1.0)?,
        roughness: metallic.number_or("roughnessFactor", 1.0)?,
        specular: glossy.numbers_or::<3, _>(
            "specularFactor",
            specular.numbers_or::<3, _>("specularColorFactor", Vec3::ONE)?,
        )?,
        specular_strength: specular.number_or("specularFactor", 1.0)?,
        glossiness: glossy.number_or("glossinessFactor", 1.0)?,
        emissive: json.numbers_or::<3, _>("emissiveFactor", Vec3::ZERO)?,
        emissive_strength: extension("KHR_materials_emissive_strength")
            .number_or("emissiveStrength", 1.0)?,
        normal_scale: map(Slot::Normal).unwrap_or(ABSENT).number_or("scale", 1.0)?,
        occlusion_strength: map(Slot::Occlusion).unwrap_or(ABSENT).number_or("strength", 1.0)?,
        transmission: glass.number_or("transmissionFactor", 0.0)?,
        ior: extension("KHR_materials_ior").number_or("ior", 1.5)?,
        alpha_mode: json.optional("alphaMode", alpha_mode)?.unwrap_or(AlphaMode::Opaque),
        alpha_cutoff: json.number_or("alphaCutoff", 0.5)?,
        double_sided: json.flag_or("doubleSided", false)?,
        textures: Default::default(),
    };
    let mut uv_sets = std::collections::BTreeSet::new();
    for slot in Slot::ALL {
        let Some(reference) = map(slot) else { continue };
        let used = texture_use(reference, textures)?;
        if uv_sets.len() == MOST_UV_SETS && !uv_sets.contains(&used.uv_set) {
            notices.add(reference, format!("a material uses over {MOST_UV_SETS} sets of texture coordinates; this texture is not shown"));
            continue;
        }
        uv_sets.insert(used.uv_set);
        material.textures[slot as usize] = Some(used);
    }
    Ok(material)
}

fn alpha_mode(json: &Value) -> Outcome<AlphaMode> {
    match json.text()? {
        "OPAQUE" => Ok(AlphaMode::Opaque),
        "MASK" => Ok(AlphaMode::Mask),
        "BLEND" => Ok(AlphaMode::Blend),
        _ => Err(json.expected("OPAQUE, MASK or BLEND")),
    }
}

fn texture_use(json: &Value, textures: usize) -> Outcome<TextureUse> {
    let transform = json.extension("KHR_texture_transform").unwrap_or(&Value::Null);
    Ok(TextureUse {
        texture: json.required("index")?.id("texture", textures)?,
        uv_set: transform.whole_or("texCoord", json.whole_or("texCoord", 0)?)?,
        offset: transform.numbers_or::<2, _>("offset", Vec2::ZERO)?,
        rotation: transform.number_or("rotation", 0.0)?,
        scale: transform.numbers_or::<2, _>("scale", Vec2::ONE)?,
    })
}

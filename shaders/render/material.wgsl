// A material's factors and textures. CPU side: crates/scene/src/materials.rs.

const BASE_COLOR = 0u;
const FINISH = 1u;
const NORMAL = 2u;
const OCCLUSION = 3u;
const EMISSIVE = 4u;
const TRANSMISSION = 5u;

// A bit for each slot that has a texture.
override TEXTURES: u32 = 0u;
// Two bits for each slot: which of the four coordinate streams it uses.
override UV_STREAMS: u32 = 0u;

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    specular: vec3f,
    glossiness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    transmission: f32,
    ior: f32,
    specular_strength: f32,
    // Two rows for each slot.
    uv_transforms: array<vec4f, 12>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_color_map: texture_2d<f32>;
@group(1) @binding(2) var base_color_sampler: sampler;
@group(1) @binding(3) var finish_map: texture_2d<f32>;
@group(1) @binding(4) var finish_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var transmission_map: texture_2d<f32>;
@group(1) @binding(12) var transmission_sampler: sampler;

fn has_texture(slot: u32) -> bool {
    return ((TEXTURES >> slot) & 1u) != 0u;
}

// `streams` has two pairs of coordinates in each column.
fn mesh_uv(slot: u32, streams: mat2x4f) -> vec2f {
    let stream = (UV_STREAMS >> (2u * slot)) & 3u;
    let pairs = select(streams[0], streams[1], stream >= 2u);
    return select(pairs.xy, pairs.zw, (stream & 1u) != 0u);
}

fn slot_uv(slot: u32, streams: mat2x4f) -> vec2f {
    let uv = vec3f(mesh_uv(slot, streams), 1.0);
    return vec2f(dot(material.uv_transforms[2u * slot].xyz, uv), dot(material.uv_transforms[2u * slot + 1u].xyz, uv));
}

// White where the slot has no texture.
fn texel(slot: u32, map: texture_2d<f32>, filtering: sampler, streams: mat2x4f) -> vec4f {
    if has_texture(slot) {
        return textureSample(map, filtering, slot_uv(slot, streams));
    }
    return vec4f(1.0);
}

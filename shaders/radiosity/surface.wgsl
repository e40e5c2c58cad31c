// Triangles and their textures. CPU side: crates/radiosity/src/world.rs and maps.rs.

override TEXTURED: bool = false;

const TWO_SIDED = 1u;
const MIRRORED = 2u;
const CLEAR = 4u;
const CUT_OUT = 8u;
const SOLID = 16u;
const FLAG_BITS = 5u;

const COLOR_MAP = 0u;
const EMISSIVE_MAP = 1u;
const FINISH_MAP = 2u;
const NORMAL_MAP = 3u;

struct Triangle {
    corner: vec3f,
    // Above them is its material.
    flags: u32,
    along_u: vec3f,
    // How far off it a ray must start.
    lift: f32,
    along_v: vec3f,
    // Where its texture's alpha is below this, it is not there.
    cutoff: f32,
}

fn triangle_at(index: u32) -> Triangle {
    let first = scene.corners_at + 3u * index;
    let a = entry(world, first);
    let b = float_entry(world, first + 1u);
    let c = float_entry(world, first + 2u);
    return Triangle(bitcast<vec3f>(a.xyz), a.w, b.xyz, b.w, c.xyz, c.w);
}

fn material_of(flags: u32) -> u32 {
    return MATERIAL_ENTRIES * (flags >> FLAG_BITS);
}

// The first entry of each is its coordinates, normal and colour. The last has a second set.
fn attributes_of(index: u32) -> array<vec4u, 4> {
    let first = scene.attributes_at + 4u * index;
    return array(entry(world, first), entry(world, first + 1u), entry(world, first + 2u), entry(world, first + 3u));
}

fn weights_of(uv: vec2f) -> vec3f {
    return vec3f(1.0 - uv.x - uv.y, uv);
}

fn has_map(material: u32, slot: u32) -> bool {
    return TEXTURED && ((look(material + 1u).w >> slot) & 1u) != 0u;
}

// A texture's coordinates at each corner.
fn map_corners(material: u32, slot: u32, attributes: array<vec4u, 4>) -> mat3x2f {
    let u = float_look(material + 5u + 2u * slot).xyz;
    let v = look(material + 6u + 2u * slot);
    let second = (v.w & 16u) != 0u;
    let transform = transpose(mat2x3f(u, bitcast<vec3f>(v.xyz)));
    return transform * mat3x3f(
        vec3f(select(bitcast<vec2f>(attributes[0].xy), unpack2x16float(attributes[3].x), second), 1.0),
        vec3f(select(bitcast<vec2f>(attributes[1].xy), unpack2x16float(attributes[3].y), second), 1.0),
        vec3f(select(bitcast<vec2f>(attributes[2].xy), unpack2x16float(attributes[3].z), second), 1.0),
    );
}

// `share` is how much of the triangle to average over. White where the slot has no texture.
fn texel(material: u32, slot: u32, attributes: array<vec4u, 4>, uv: vec2f, share: f32) -> vec4f {
    if !TEXTURED {
        return vec4f(1.0);
    }
    let corners = map_corners(material, slot, attributes);
    let side = f32(textureDimensions(maps).x);
    let covered = share * abs(determinant(mat2x2f(corners[1] - corners[0], corners[2] - corners[0]))) * side * side;
    let flags = look(material + 6u + 2u * slot).w;
    let wrap = vec2u(flags, flags >> 2u) & vec2u(3u);
    let at = corners * weights_of(uv);
    let folded = select(at, 1.0 - abs(2.0 * fract(at / 2.0) - 1.0), wrap == vec2u(1u));
    let within = select(clamp(folded, vec2f(0.5 / side), vec2f(1.0 - 0.5 / side)), at, wrap == vec2u(0u));
    let found = textureSampleLevel(maps, map_sampler, within, look(material + 5u + 2u * slot).w, 0.5 * log2(max(covered, 1e-6)));
    return select(vec4f(1.0), found, has_map(material, slot));
}

fn from_srgb(color: vec3f) -> vec3f {
    if !TEXTURED {
        return color;
    }
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

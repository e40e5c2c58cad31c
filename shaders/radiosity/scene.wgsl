// What every radiosity kernel is given. CPU side: crates/radiosity/src/kernels.rs.
// Units: metres, lux for irradiance and radiosity, and candela per square metre for radiance.

const PI = 3.14159265;
const FAR = 1e30;
// In place of a patch.
const NOTHING = 0x7fffffffu;
const SKY = 0x7ffffffeu;
// On a link: something has moved across it, and it is still to be traced again.
const STALE = 0x80000000u;
// Of the `looks` table.
const MATERIAL_ENTRIES = 13u;

// Where each section starts in its table.
struct Scene {
    // Boxes are on a lattice.
    grid_origin: vec3f,
    corners_at: u32,
    grid_step: vec3f,
    attributes_at: u32,
    places_at: u32,
    details_at: u32,
    spots_at: u32,
    neighbours_at: u32,
    taps_at: u32,
    bundles_at: u32,
    heirs_at: u32,
    origins_at: u32,
    sky: vec3f,
    patch_count: u32,
    channels_at: u32,
    channel_count: u32,
    // The items of this dispatch.
    first: u32,
    end: u32,
}

@group(0) @binding(0) var<storage> given_scene: Scene;
@group(0) @binding(1) var world: Table;
@group(0) @binding(2) var patches: Table;
// Materials, then lights.
@group(0) @binding(3) var looks: texture_2d<u32>;
@group(0) @binding(4) var maps: texture_2d_array<f32>;
@group(0) @binding(5) var map_sampler: sampler;

// A copy stays in registers, where lavapipe would load from the buffer on every use.
var<private> scene: Scene;

// Every kernel starts with this. It has work only if the item is before `scene.end`.
fn item_of(id: vec3u) -> u32 {
    scene = given_scene;
    return scene.first + id.x;
}

fn look(index: u32) -> vec4u {
    return textureLoad(looks, place_of(index), 0);
}

fn float_look(index: u32) -> vec4f {
    return bitcast<vec4f>(look(index));
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Duff et al., "Building an Orthonormal Basis, Revisited", 2017. The last column is the normal.
fn frame_of(normal: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, normal.z >= -1e-3);
    let a = -1.0 / (side + normal.z);
    let b = normal.x * normal.y * a;
    return mat3x3f(vec3f(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x), vec3f(b, side + normal.y * normal.y * a, -normal.y), normal);
}

// Spreads the unit square over the hemisphere, as densely as the cosine.
fn by_cosine(normal: vec3f, square: vec2f) -> vec3f {
    let turn = 2.0 * PI * square.y;
    return frame_of(normal) * vec3f(sqrt(square.x) * vec2f(cos(turn), sin(turn)), sqrt(1.0 - square.x));
}

fn fraction(bits: vec2u) -> vec2f {
    return vec2f(bits >> vec2u(8u)) / 16777216.0;
}

// Points of which any run covers the unit square evenly, by powers of the plastic number.
fn evenly(index: u32, shift: vec2u) -> vec2f {
    return fraction(index * vec2u(0xc13fa9a9u, 0x91e10da5u) + shift);
}

fn golden(index: u32) -> f32 {
    return fraction(vec2u(index * 0x9e3779b9u)).x;
}

fn scramble(seed: u32) -> vec2u {
    var bits = (vec2u(seed) ^ vec2u(0x68bc21ebu, 0x02e5be93u)) * vec2u(0x7feb352du, 0x846ca68bu);
    bits = (bits ^ (bits.yx >> vec2u(15u))) * 0x2c1b3c6du;
    return (bits ^ (bits >> vec2u(13u))) * 0x297a2d39u;
}

// The light that reaches a point: the environment, punctual lights, and their shadows.

const MOST_LIGHTS = 128;
const MOST_SHADOW_LAYERS = 16;

// How many samples soften a shadow's edge.
override SHADOW_TAPS: u32 = 1u;
// In texels.
const SHADOW_BLUR = 2.0;

struct Light {
    // For a directional light, the direction toward it.
    position: vec3f,
    // 0 for a directional light, 1 for the others.
    local: f32,
    color: vec3f,
    inverse_range: f32,
    // A spot's cone is saturate(dot(axis, direction) + cone_offset), squared.
    axis: vec3f,
    cone_offset: f32,
    first_layer: i32,
    // 0 for no shadow, 6 for a cube.
    layers: u32,
    // The width of a shadow texel; for a local light, at a distance of one.
    texel: f32,
    unused: f32,
}

struct Lighting {
    // Irradiance over pi, as the coefficients of 1, y, z, x, xy, yz, 3zz - 1, xz and xx - yy.
    diffuse: array<vec4f, 9>,
    // The cosine and sine of the environment's turn about Y.
    turn: vec2f,
    strength: f32,
    roughest_level: f32,
    // The grid's middle, and how far from it the grid is drawn.
    grid: vec4f,
    // Its two directions. Dotted with (point, 1), they give the point's place on it.
    grid_axes: mat2x4f,
    // The least and greatest X and Z at which the key light's shadow can fall on the ground.
    shadow_patch: vec4f,
    // The spacing of the finest grid lines, and how visible they are.
    grid_step: f32,
    grid_fade: f32,
    ground: f32,
    count: u32,
    layers: array<mat4x4f, MOST_SHADOW_LAYERS>,
    // The first is the environment's key light.
    lights: array<Light, MOST_LIGHTS>,
}

@group(0) @binding(1) var<uniform> lighting: Lighting;
// Each mip level is blurred for a greater roughness.
@group(0) @binding(2) var environment: texture_cube<f32>;
@group(0) @binding(3) var reflectance_table: texture_2d<f32>;
// The opaque scene, tone mapped, for glass to show.
@group(0) @binding(4) var behind: texture_2d<f32>;
@group(0) @binding(5) var smooth_sampler: sampler;
@group(0) @binding(6) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(7) var shadow_sampler: sampler_comparison;

fn in_environment(world: vec3f) -> vec3f {
    let turn = lighting.turn;
    return vec3f(turn.x * world.x - turn.y * world.z, world.y, turn.y * world.x + turn.x * world.z);
}

fn ambient_diffuse(normal: vec3f) -> vec3f {
    let n = in_environment(normal);
    let sum = lighting.diffuse[0] + lighting.diffuse[1] * n.y + lighting.diffuse[2] * n.z
        + lighting.diffuse[3] * n.x + lighting.diffuse[4] * (n.x * n.y) + lighting.diffuse[5] * (n.y * n.z)
        + lighting.diffuse[6] * (3.0 * n.z * n.z - 1.0) + lighting.diffuse[7] * (n.x * n.z)
        + lighting.diffuse[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, vec3f(0.0)) * lighting.strength;
}

fn ambient_specular(direction: vec3f, roughness: f32) -> vec3f {
    let level = roughness * lighting.roughest_level;
    return textureSampleLevel(environment, smooth_sampler, in_environment(direction), level).rgb * lighting.strength;
}

// In the order +X, -X, +Y, -Y, +Z, -Z.
fn cube_face(direction: vec3f) -> i32 {
    let size = abs(direction);
    if size.x >= max(size.y, size.z) {
        return i32(direction.x < 0.0);
    }
    return select(4 + i32(direction.z < 0.0), 2 + i32(direction.y < 0.0), size.y >= size.z);
}

// The share of a shadow map's light that reaches a point, over a disc of `blur` texels' radius.
fn open_share(clip: vec4f, layer: i32, blur: f32) -> f32 {
    let at = clip.xyz / clip.w;
    let centre = at.xy * vec2f(0.5, -0.5) + 0.5;
    let radius = blur / f32(textureDimensions(shadow_maps).x);
    // A golden-angle spiral covers the disc evenly.
    var around = vec2f(1.0, 0.0);
    var open = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let offset = around * radius * sqrt(f32(tap) / f32(SHADOW_TAPS));
        open += textureSampleCompareLevel(shadow_maps, shadow_sampler, centre + offset, layer, max(at.z, 0.0));
        around = -0.7373689 * around + 0.6754903 * vec2f(-around.y, around.x);
    }
    return select(1.0, open / f32(SHADOW_TAPS), clip.w > 0.0 && all(abs(at.xy) <= vec2f(1.0)));
}

// Lifting a point off its surface by the size of the blur keeps it from shading itself.
fn lifted(light: Light, world: vec3f, normal: vec3f) -> vec3f {
    return world + normal * light.texel * mix(1.0, distance(world, light.position), light.local) * (SHADOW_BLUR + 1.0);
}

// Most scenes have no other light, and constant indices make this much cheaper on a CPU adapter.
fn key_light_share(world: vec3f, normal: vec3f, blur: f32) -> f32 {
    let key = lighting.lights[0];
    return select(open_share(lighting.layers[0] * vec4f(lifted(key, world, normal), 1.0), 0, blur), 1.0, key.layers == 0u);
}

fn light_share(light: Light, world: vec3f, normal: vec3f) -> f32 {
    let point = lifted(light, world, normal);
    let layer = light.first_layer + select(0, cube_face(point - light.position), light.layers == 6u);
    return select(open_share(lighting.layers[layer] * vec4f(point, 1.0), layer, SHADOW_BLUR), 1.0, light.layers == 0u);
}

// From the transformed fields of ocean_spectrum.wgsl to the maps that are drawn, with their foam.
// Foam is born where the Jacobian of the choppy displacement says that the surface is squeezed
// (Tessendorf, "Simulating Ocean Water", 2001). It stays with the water, so crests leave it behind.

// Foam is remembered at this resolution, for the first two cascades.
const MEMORY_BITS = 7u;
const MEMORY_SIDE = 1u << MEMORY_BITS;

struct Breaking {
    // How far the long waves must squeeze the surface to break.
    onset: f32,
    // How much is left of the foam that was born in `fields`.
    share: f32,
    side_bits: u32,
}

@group(0) @binding(0) var<uniform> breaking: Breaking;
@group(0) @binding(1) var fields: Table;
// The foam of the long waves and of the short ones.
@group(0) @binding(2) var memory: Table;
@group(0) @binding(3) var new_memory: OutputTable;
@group(0) @binding(4) var maps: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(5) var finer_maps: texture_2d_array<f32>;

fn jacobian(strains: vec4f) -> f32 {
    return (1.0 + strains.x) * (1.0 + strains.y) - strains.z * strains.z;
}

fn born(long_waves: vec4f, short_waves: vec4f) -> vec2f {
    let squeeze = 1.0 - vec2f(jacobian(long_waves), jacobian(short_waves));
    return breaking.share * clamp(squeeze - vec2f(breaking.onset, 0.1), vec2f(0.0), vec2f(1.0));
}

@compute @workgroup_size(64)
fn remember(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let foam = born(float_entry(fields, item), float_entry(fields, item + MEMORY_SIDE * MEMORY_SIDE));
    let most = max(foam, float_entry(memory, item).xy);
    textureStore(new_memory, place_of(item), bitcast<vec4u>(vec4f(most, 0.0, 0.0)));
}

fn remembered_at(texel: vec2u) -> vec2f {
    let wrapped = texel % MEMORY_SIDE;
    return float_entry(memory, wrapped.y * MEMORY_SIDE + wrapped.x).xy;
}

fn remembered(on_tile: vec2f) -> vec2f {
    let texel = vec2u(on_tile * f32(MEMORY_SIDE));
    let share = fract(on_tile * f32(MEMORY_SIDE));
    let upper = mix(remembered_at(texel), remembered_at(texel + vec2u(1u, 0u)), share.x);
    let lower = mix(remembered_at(texel + vec2u(0u, 1u)), remembered_at(texel + 1u), share.x);
    return mix(upper, lower, share.y);
}

// The distance to the nearest of some scattered points, one to a cell: Worley, "A Cellular Texture
// Basis Function", 1996.
fn cellular(on_tile: vec2f, cells: u32) -> f32 {
    let at = on_tile * f32(cells);
    var nearest = 1.0;
    for (var near = 0u; near < 9u; near++) {
        let offset = vec2u(near % 3u, near / 3u);
        let cell = (vec2u(at) + offset + cells - 1u) % cells;
        nearest = min(nearest, distance(fract(at) + 1.0, vec2f(offset) + ocean_hash(vec3u(cell, cells)).xy));
    }
    return nearest;
}

fn finish_cascade(texel: vec2u, cascade: u32, strains: vec4f, others: vec4f, extra: f32) {
    textureStore(maps, texel, cascade, vec4f(others.x, strains.w, others.y, extra));
    // The slope of the displaced surface, which is steeper where it is squeezed.
    let rise = (1.0 + strains.yx) * others.zw - strains.z * others.wz;
    let slope = clamp(rise / max(jacobian(strains), 0.3), vec2f(-4.0), vec2f(4.0));
    textureStore(maps, texel, SLOPES + cascade, vec4f(slope, dot(slope, slope), 0.0));
}

@compute @workgroup_size(64)
fn finish(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let side = 1u << breaking.side_bits;
    let plane = side * side;
    let texel = vec2u(item & (side - 1u), item >> breaking.side_bits);
    let on_tile = vec2f(texel) / f32(side);
    let long_waves = float_entry(fields, item);
    let short_waves = float_entry(fields, item + plane);
    let foam = max(born(long_waves, short_waves), remembered(on_tile));
    let lace = 0.45 * cellular(on_tile, 7u) + 0.35 * cellular(on_tile, 17u) + 0.2 * cellular(on_tile, 41u);
    finish_cascade(texel, 0u, long_waves, float_entry(fields, item + 3u * plane), foam.x);
    finish_cascade(texel, 1u, short_waves, float_entry(fields, item + 4u * plane), foam.y);
    finish_cascade(texel, 2u, float_entry(fields, item + 2u * plane), float_entry(fields, item + 5u * plane), lace);
}

// One mip level from the one before.
@compute @workgroup_size(64)
fn halve(@builtin(global_invocation_id) invocation: vec3u) {
    let bits = firstTrailingBit(textureDimensions(finer_maps).x) - 1u;
    let item = item_of(invocation);
    let layer = item >> (2u * bits);
    if layer >= 2u * CASCADES {
        return;
    }
    let texel = vec2u(item, item >> bits) & vec2u((1u << bits) - 1u);
    var sum = vec4f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        sum += textureLoad(finer_maps, 2u * texel + vec2u(corner & 1u, corner >> 1u), layer, 0);
    }
    textureStore(maps, texel, layer, 0.25 * sum);
}

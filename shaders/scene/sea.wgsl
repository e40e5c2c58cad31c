// The points of a square grid on a sea, from the maps that are drawn.

struct Grid {
    lattices: array<vec4f, CASCADES>,
    extent: f32,
    cells: u32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var maps: texture_2d_array<f32>;
@group(0) @binding(2) var repeating: sampler;
// A position and its foam.
@group(0) @binding(3) var points: OutputTable;

fn shift(place: vec2f, cascade: u32) -> vec4f {
    return textureSampleLevel(maps, repeating, on_map(place, grid.lattices[cascade]), cascade, 0.0);
}

@compute @workgroup_size(64)
fn survey(@builtin(global_invocation_id) invocation: vec3u) {
    let side = grid.cells + 1u;
    let item = min(item_of(invocation), side * side - 1u);
    let place = (vec2f(vec2u(item % side, item / side)) / f32(grid.cells) - 0.5) * grid.extent;
    let long_waves = shift(place, 0u);
    let short_waves = shift(place, 1u);
    let position = vec3f(place.x, 0.0, place.y) + long_waves.xyz + short_waves.xyz + shift(place, 2u).xyz;
    textureStore(points, place_of(item), bitcast<vec4u>(vec4f(position, foam_cover(long_waves.w, short_waves.w))));
}

// The neighbour grid, for those that build it and those that search it. See crates/sim/src/grid.rs.

struct Grid {
    per_cell: f32,
    // One less than the number of keys, which is a power of two.
    mask: u32,
    // What a step in Y and one in Z add to a key. A step in X adds one.
    steps: vec2u,
    count: u32,
}

// A point whose X is this is left out.
const ABSENT = 1e30;

fn key_of(grid: Grid, point: vec3f) -> u32 {
    let cell = bitcast<vec3u>(vec3i(floor(clamp(point * grid.per_cell, vec3f(-1e9), vec3f(1e9)))));
    return (cell.x + cell.y * grid.steps.x + cell.z * grid.steps.y) & grid.mask;
}

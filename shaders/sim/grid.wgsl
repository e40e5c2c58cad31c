// Builds the neighbour grid: a counting sort whose result does not depend on timing.

// Entries for each point.
override WIDTH: u32 = 1u;
const MOST_IN_A_CELL = 200u;

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var points: Table;
// For each key, how many points it has; after the scan, where they start.
@group(0) @binding(2) var<storage, read_write> starts: array<atomic<u32>>;
// The complement of each point's index, so that an empty place is zero.
@group(0) @binding(3) var<storage, read_write> order: array<atomic<u32>>;
@group(0) @binding(4) var sorted: OutputTable;

const NO_KEY = 0xffffffffu;

fn key_of_item(item: u32) -> u32 {
    let point = float_entry(points, min(item, grid.count - 1u) * WIDTH).xyz;
    return select(NO_KEY, key_of(grid, point), item < grid.count && point.x != ABSENT);
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) invocation: vec3u) {
    let key = key_of_item(item_of(invocation));
    if key != NO_KEY && atomicAdd(&starts[key], 1u) >= MOST_IN_A_CELL {
        atomicSub(&starts[key], 1u);
    }
}

// Each place keeps the lowest index that is offered to it, and the other is passed along. So in
// whatever order the points come, a cell ends up with its lowest indices, in order.
@compute @workgroup_size(64)
fn insert(@builtin(global_invocation_id) invocation: vec3u) {
    let key = key_of_item(item_of(invocation));
    if key == NO_KEY {
        return;
    }
    var offered = ~item_of(invocation);
    let end = atomicLoad(&starts[key + 1u]);
    for (var place = atomicLoad(&starts[key]); place < end && offered != 0u; place++) {
        offered = min(offered, atomicMax(&order[place], offered));
    }
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) invocation: vec3u) {
    let place = item_of(invocation);
    if place < grid.count {
        let index = min(~atomicLoad(&order[place]), grid.count - 1u);
        for (var part = 0u; part < WIDTH; part++) {
            textureStore(sorted, place_of(place * WIDTH + part), entry(points, index * WIDTH + part));
        }
    }
}

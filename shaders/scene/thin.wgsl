// Copies every so many particles of a swarm. CPU side: crates/scene/src/swarm.rs.

struct Choice {
    first: u32,
    every: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> choice: Choice;
@group(0) @binding(1) var whole: Table;
@group(0) @binding(2) var thinned: OutputTable;

@compute @workgroup_size(64)
fn thin(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let particle = item / PARTICLE_ENTRIES;
    if particle < choice.count {
        let source = (choice.first + particle * choice.every) * PARTICLE_ENTRIES + item % PARTICLE_ENTRIES;
        textureStore(thinned, place_of(item), entry(whole, source));
    }
}

// A particle as it is shown. CPU twin: crates/scene/src/swarm.rs.

const PARTICLE_ENTRIES = 4u;

struct Particle {
    position: vec3f,
    // 0 for one that is not alive.
    size: f32,
    velocity: vec3f,
    age: f32,
    rotation: vec4f,
    color: vec4f,
    phase: f32,
    chance: f32,
}

fn particle_at(table: texture_2d<u32>, index: u32) -> Particle {
    let at = place_of(index * PARTICLE_ENTRIES);
    let a = bitcast<vec4f>(textureLoad(table, at, 0));
    let b = bitcast<vec4f>(textureLoad(table, at + vec2u(1u, 0u), 0));
    let c = bitcast<vec4f>(textureLoad(table, at + vec2u(2u, 0u), 0));
    let d = textureLoad(table, at + vec2u(3u, 0u), 0);
    let color = vec4f(unpack2x16float(d.x), unpack2x16float(d.y));
    return Particle(a.xyz, a.w, b.xyz, b.w, c, color, bitcast<f32>(d.z), bitcast<f32>(d.w));
}

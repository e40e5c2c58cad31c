// Placing a solid particle. CPU twin: crates/core/src/body.rs.

fn on_particle(particle: Particle, point: vec3f, lift: f32) -> vec3f {
    return particle.position + rotated(particle.rotation, point + vec3f(0.0, lift, 0.0)) * particle.size;
}

// The vertices of a dead one go off the screen.
fn if_alive(size: f32, clip: vec4f) -> vec4f {
    return select(vec4f(2.0, 2.0, 0.0, 1.0), clip, size > 0.0);
}

// A mesh copied onto each particle, in the pose of the particle's own phase. The fragment stages
// are those of mesh.wgsl. CPU side: crates/scene/src/poses.rs.

struct Piece {
    first: u32,
    vertices: u32,
    copies: u32,
    vertices_in_pose: u32,
    intervals: u32,
    loops_per_second: f32,
    lift: f32,
}

@group(2) @binding(0) var<uniform> piece: Piece;
@group(2) @binding(1) var particles: texture_2d<u32>;
@group(2) @binding(2) var poses: texture_2d<u32>;

@vertex
fn place_copy(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32, more: Attributes) -> Varyings {
    let particle = particle_at(particles, instance / piece.copies);
    let along = fract(particle.phase * piece.loops_per_second) * f32(piece.intervals);
    let within = piece.first + instance % piece.copies * piece.vertices + vertex;
    let pose = min(vec2u(0u, 1u) + u32(along), vec2u(piece.intervals));
    let before = textureLoad(poses, place_of(pose.x * piece.vertices_in_pose + within), 0);
    let after = textureLoad(poses, place_of(pose.y * piece.vertices_in_pose + within), 0);
    let position = mix(bitcast<vec3f>(before.xyz), bitcast<vec3f>(after.xyz), fract(along));
    let normal = mix(unit(unpack_direction(before.w)), unit(unpack_direction(after.w)), fract(along));
    let world = on_particle(particle, position, piece.lift);
    return Varyings(
        if_alive(particle.size, to_clip(world)), world - view.eye, rotated(particle.rotation, normal), vec4f(0.0),
        more.color * particle.color, vec4f(more.uv0, more.uv1), vec4f(more.uv2, more.uv3),
    );
}

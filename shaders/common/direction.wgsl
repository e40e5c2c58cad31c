// Directions in 32 bits, by the octahedral mapping (Cigolle et al., "A Survey of Efficient
// Representations for Independent Unit Vectors", 2014). CPU twin: crates/scene/src/packing.rs.

// `direction` may have any length, even none.
fn pack_direction(direction: vec3f) -> u32 {
    let on_octahedron = direction.xy / max(dot(abs(direction), vec3f(1.0)), 1e-36);
    let side = select(vec2f(-1.0), vec2f(1.0), on_octahedron >= vec2f(0.0));
    let folded = (1.0 - abs(on_octahedron.yx)) * side;
    return pack2x16snorm(select(on_octahedron, folded, direction.z < 0.0));
}

// The result is not of unit length.
fn unpack_direction(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    let fold = vec2f(max(-z, 0.0));
    return vec3f(flat + select(fold, -fold, flat >= vec2f(0.0)), z);
}

// A tangent gives its lowest bit to the handedness.
fn pack_tangent(direction: vec3f, left_handed: bool) -> u32 {
    return (pack_direction(direction) & ~1u) | u32(left_handed);
}

fn is_left_handed(tangent: u32) -> bool {
    return (tangent & 1u) != 0u;
}

// Like `normalize`, but a vector of no length stays one rather than becoming NaN.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

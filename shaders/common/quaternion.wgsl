// Unit quaternions, with the real part in w.

fn rotated(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

// `first`, and then `second`.
fn composed(second: vec4f, first: vec4f) -> vec4f {
    return vec4f(second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz), second.w * first.w - dot(second.xyz, first.xyz));
}

fn turn_about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sin(0.5 * angle), cos(0.5 * angle));
}

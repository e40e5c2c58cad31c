// An affine transform, as its three rows.
struct Affine {
    x: vec4f,
    y: vec4f,
    z: vec4f,
}

fn move_vector(by: Affine, vector: vec3f) -> vec3f {
    return vec3f(dot(by.x.xyz, vector), dot(by.y.xyz, vector), dot(by.z.xyz, vector));
}

fn move_point(by: Affine, point: vec3f) -> vec3f {
    return move_vector(by, point) + vec3f(by.x.w, by.y.w, by.z.w);
}

fn mirrors(by: Affine) -> bool {
    return dot(by.x.xyz, cross(by.y.xyz, by.z.xyz)) < 0.0;
}

// Cofactors are the inverse transpose up to scale, so normals stay perpendicular under any
// stretch. The result is not of unit length.
fn move_normal(by: Affine, normal: vec3f) -> vec3f {
    let moved = vec3f(
        dot(cross(by.y.xyz, by.z.xyz), normal),
        dot(cross(by.z.xyz, by.x.xyz), normal),
        dot(cross(by.x.xyz, by.y.xyz), normal),
    );
    return select(moved, -moved, mirrors(by));
}

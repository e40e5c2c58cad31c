// Meshes over one step, in the world. The layout is in crates/sim/src/surfaces.rs.

struct Sections {
    vertices: u32,
    triangles: u32,
    nodes: u32,
    end: u32,
}

fn fetch(surfaces: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(surfaces, place_of(index), 0);
}

fn sections_of(surfaces: texture_2d<u32>, mesh: u32) -> Sections {
    let header = fetch(surfaces, mesh);
    return Sections(header.x, header.y, header.z, header.w);
}

// `end` is 0 for the start of the step and 1 for its end.
fn vertex_at(surfaces: texture_2d<u32>, sections: Sections, vertex: u32, end: u32) -> vec3f {
    return bitcast<vec3f>(fetch(surfaces, sections.vertices + 2u * vertex + end).xyz);
}

fn corners_at(surfaces: texture_2d<u32>, sections: Sections, corners: vec3u, end: u32) -> mat3x3f {
    return mat3x3f(
        vertex_at(surfaces, sections, corners.x, end),
        vertex_at(surfaces, sections, corners.y, end),
        vertex_at(surfaces, sections, corners.z, end),
    );
}

fn normal_of(corners: mat3x3f) -> vec3f {
    return unit(cross(corners[1] - corners[0], corners[2] - corners[0]));
}

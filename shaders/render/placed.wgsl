// A deformed vertex, and the rows of the matrix that places this copy of its mesh.

struct Placed {
    @location(0) position: vec3f,
    @location(1) normal: u32,
    @location(2) row_x: vec4f,
    @location(3) row_y: vec4f,
    @location(4) row_z: vec4f,
}

fn placement(vertex: Placed) -> Affine {
    return Affine(vertex.row_x, vertex.row_y, vertex.row_z);
}

fn world_position(vertex: Placed) -> vec3f {
    return move_point(placement(vertex), vertex.position);
}

fn world_normal(vertex: Placed) -> vec3f {
    return unit(move_normal(placement(vertex), unpack_direction(vertex.normal)));
}

// A read-only array of 16-byte entries, stored in the rows of a texture. See crates/gpu/src/table.rs.

const TABLE_WIDTH = 8192u;

fn entry(table: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(table, vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

fn float_entry(table: texture_2d<u32>, index: u32) -> vec4f {
    return bitcast<vec4f>(entry(table, index));
}

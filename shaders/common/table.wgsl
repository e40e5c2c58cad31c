// A read-only array of 16-byte entries, stored in the rows of a texture. See crates/gpu/src/table.rs.

alias Table = texture_storage_2d<rgba32uint, read>;

const TABLE_WIDTH = 8192u;

fn entry(table: Table, index: u32) -> vec4u {
    return textureLoad(table, vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH));
}

fn float_entry(table: Table, index: u32) -> vec4f {
    return bitcast<vec4f>(entry(table, index));
}

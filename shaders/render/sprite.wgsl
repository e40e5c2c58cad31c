// A soft particle, with its emitter's look applied. Those of all emitters share one table.

const SPRITE_ENTRIES = 3u;

// As `Drawing` numbers them.
const GLOW = 0u;
const SMOKE = 1u;
const STREAK = 2u;

struct Sprite {
    position: vec3f,
    size: f32,
    color: vec4f,
    // Each of these four is from 0 to 1.
    turn: f32,
    chance: f32,
    drift: f32,
    wisps: f32,
    // From its position to the end of a streak. It draws a flame out along the same line.
    tail: vec3f,
    kind: u32,
}

fn sprite_at(table: texture_2d<u32>, index: u32) -> Sprite {
    let first = index * SPRITE_ENTRIES;
    let a = bitcast<vec4f>(textureLoad(table, place_of(first), 0));
    let b = textureLoad(table, place_of(first + 1u), 0);
    let c = textureLoad(table, place_of(first + 2u), 0);
    let shares = vec4f(unpack2x16unorm(b.z), unpack2x16unorm(b.w));
    let color = vec4f(unpack2x16float(b.x), unpack2x16float(b.y));
    return Sprite(a.xyz, a.w, color, shares.x, shares.y, shares.z, shares.w, bitcast<vec3f>(c.xyz), c.w);
}

// The maps of a sea, as crates/scene/src/sea.rs describes them. Places are the X and Z of the node.

const CASCADES = 3u;
// The layer of the first cascade's slopes.
const SLOPES = 3u;

fn times(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Where the water that rests at `place` is in a cascade's maps.
fn on_map(place: vec2f, lattice: vec4f) -> vec2f {
    return times(place, lattice.xy) + lattice.z;
}

// How much of the water is white. The long waves say where crests break, and the shorter ones
// tear that into streaks.
fn foam_cover(long_waves: f32, short_waves: f32) -> f32 {
    return saturate(long_waves * (3.0 + 50.0 * short_waves));
}

// Gathering the soft particles of one emitter into the table of sprites, and keying that by depth.

// How many times a second the noise within a sprite comes round.
const DRIFT = 0.11;
// Wispy glow is drawn out by as far as it goes in so many seconds, into tongues of flame.
const LICK = 0.2;

struct Batch {
    first: u32,
    count: u32,
    kind: u32,
    brightness: f32,
    wisps: f32,
    trail: f32,
    spin: f32,
}

struct Sight {
    // Dotted with (point, 1), it gives the distance beyond the near plane.
    plane: vec4f,
    count: u32,
}

// Neither job is a uniform, for each count of which lavapipe would compile its kernel again.
@group(0) @binding(0) var<storage> batch: Batch;
@group(0) @binding(1) var particles: texture_2d<u32>;
@group(0) @binding(2) var gathered: OutputTable;
@group(0) @binding(3) var<storage> sight: Sight;
@group(0) @binding(4) var sprites: Table;
@group(0) @binding(5) var<storage, read_write> order: array<vec2u>;

// As a share of a full turn. A particle's own rotation tumbles about any axis, and seen along one
// would turn by fits and starts, so a sprite spins evenly, either way, at half to one and a half times.
fn turn_of(particle: Particle, spin: f32) -> f32 {
    let rate = (0.5 + fract(2.0 * particle.chance)) * select(-spin, spin, particle.chance >= 0.5);
    return fract(113.0 * particle.chance + rate * particle.age / 6.2831853);
}

fn store_sprite(index: u32, it: Sprite) {
    let first = index * SPRITE_ENTRIES;
    textureStore(gathered, place_of(first), bitcast<vec4u>(vec4f(it.position, it.size)));
    textureStore(gathered, place_of(first + 1u), vec4u(
        pack2x16float(it.color.rg), pack2x16float(it.color.ba),
        pack2x16unorm(vec2f(it.turn, it.chance)), pack2x16unorm(vec2f(it.drift, it.wisps)),
    ));
    textureStore(gathered, place_of(first + 2u), vec4u(bitcast<vec3u>(it.tail), it.kind));
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let look = batch;
    if item >= look.count {
        return;
    }
    let particle = particle_at(particles, item);
    let color = vec4f(particle.color.rgb * look.brightness, saturate(particle.color.a));
    // A streak reaches back no further than its particle has come.
    let seconds = select(LICK * look.wisps * f32(look.kind == GLOW), min(look.trail, particle.age), look.kind == STREAK);
    store_sprite(look.first + item, Sprite(
        particle.position, particle.size, color, turn_of(particle, look.spin), particle.chance,
        fract(particle.age * DRIFT), look.wisps * f32(look.kind != STREAK), -particle.velocity * seconds, look.kind,
    ));
}

// Keys of three bytes, least for the furthest. Positive floats are in the order of their bits.
@compute @workgroup_size(64)
fn key_by_depth(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    if item < sight.count {
        let depth = dot(sight.plane, vec4f(float_entry(sprites, item * SPRITE_ENTRIES).xyz, 1.0));
        order[item] = vec2u(~(bitcast<u32>(max(depth, 1e-30)) >> 7u), item);
    }
}

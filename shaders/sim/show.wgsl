// Particles as they look at a time between two steps. CPU side: crates/sim/src/particles/show.rs.

override EARLIER_STRIDE: u32 = 2u;
// Whether the solver turns them, rather than their spin.
override STEERED: bool = false;

struct Look {
    colors: array<vec4f, 3>,
    growth: vec3f,
    middle: f32,
    count: u32,
    number: u32,
    // The first so many are in the earlier table too, this much further on.
    kept: u32,
    shift: u32,
    // The seconds of a step, and from the time that is shown to the later step.
    seconds: f32,
    back: f32,
    seed: u32,
    size: f32,
    size_variation: f32,
    color_variation: f32,
    spin: f32,
    pace: f32,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var earlier: Table;
@group(0) @binding(2) var later: Table;
@group(0) @binding(3) var after: OutputTable;
@group(0) @binding(4) var<storage, read_write> samples: array<vec4f>;

// The weights of the values at birth, in the middle and at death.
fn stops(share: f32) -> vec3f {
    let young = saturate(1.0 - share / look.middle);
    let old = saturate((share - look.middle) / (1.0 - look.middle));
    return vec3f(young, 1.0 - young - old, old);
}

@compute @workgroup_size(64)
fn show(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    if item >= look.count {
        return;
    }
    let number = look.number + item;
    let end = state_at(later, item, STRIDE);
    let age = end.age - look.back;
    let ages = vec2f(max(end.age - look.seconds, 0.0), min(end.age, end.life));
    var start = end;
    start.position -= end.velocity * (ages.y - ages.x);
    if item < look.kept {
        start = state_at(earlier, look.shift + item, EARLIER_STRIDE);
    }
    let undone = saturate((ages.y - age) / max(ages.y - ages.x, 1e-9));
    let position = end.position + (start.position - end.position) * undone;
    let velocity = end.velocity + (start.velocity - end.velocity) * undone;
    let travelled = select(age, end.travelled + (start.travelled - end.travelled) * undone, STRIDE == 4u);

    let chance = draw(number, look.seed, 3u);
    let tumble = draw(number, look.seed, 5u);
    var rotation = composed(turn_about(any_direction(tumble.xy), look.spin * (0.5 + tumble.z) * travelled), any_rotation(number, look.seed));
    if STEERED {
        rotation = turned_toward(select(start.rotation, end.rotation, all(start.rotation == vec4f(0.0))), end.rotation, 1.0 - undone);
    }
    // An impact cuts a life short, but does not hurry it on.
    let life = start.life;
    let weights = stops(select(look.middle, saturate(age / max(life, 1e-9)), life < FOREVER));
    let size = look.size * size_share(number, look.seed, look.size_variation) * dot(look.growth, weights);
    let tint = (1.0 - 0.7 * look.color_variation * chance.x) * (1.0 - look.color_variation * chance.y * vec3f(0.0, 0.45, 0.7) * look.color_variation);
    let color = mat3x4f(look.colors[0], look.colors[1], look.colors[2]) * weights * vec4f(tint, 1.0);

    let exponents = (bitcast<vec3u>(position + velocity) >> vec3u(23u)) & vec3u(255u);
    let alive = age >= 0.0 && age < end.life && all(exponents != vec3u(255u));
    let at = place_of(4u * item);
    textureStore(after, at, bitcast<vec4u>(select(vec4f(0.0), vec4f(position, max(size, 1e-9)), alive)));
    textureStore(after, at + vec2u(1u, 0u), bitcast<vec4u>(select(vec4f(0.0), vec4f(velocity, age), alive)));
    textureStore(after, at + vec2u(2u, 0u), bitcast<vec4u>(select(vec4f(0.0, 0.0, 0.0, 1.0), rotation, alive)));
    let phase = look.pace * travelled + 16.0 * tumble.w;
    textureStore(after, at + vec2u(3u, 0u), vec4u(pack2x16float(color.rg), pack2x16float(color.ba), bitcast<vec2u>(vec2f(phase, chance.w))));
}

// Positions and sizes from all through `later`, which here is what was shown.
@compute @workgroup_size(64)
fn sample(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let count = arrayLength(&samples);
    if item < count {
        let place = (f32(item) + quick_draw(item, 0u)) / f32(count) * f32(look.count);
        samples[item] = float_entry(later, 4u * min(select(u32(place), item, look.count <= count), look.count - 1u));
    }
}

// Particles that feel each other: stones and molecules.

// The share of an overlap, and of a slip, that one contact undoes in a substep. All of a stone's
// contacts act at once, and with twelve of them these are just stable.
const FIRMNESS = 0.3;
const GRIP = 0.14;
// So that stones that were born in each other do not burst apart, a contact stops pushing at this
// many metres a second, and pushes no harder than for this share of an overlap.
const PARTING = 0.3;
const DEEPEST = 0.15;
// In radii.
const MOST_STRAIN = 0.15;

// A stone in the grid: where it is going and its radius; then its velocity, its strain and its number.
fn stone_entries(state: State, number: u32) -> array<vec4u, 2> {
    let slip = (state.memory + state.velocity * law.seconds) / law.size;
    let velocity = clamp(state.velocity, vec3f(-6e4), vec3f(6e4));
    return array(
        bitcast<vec4u>(vec4f(state.position + state.velocity * law.seconds, 0.5 * size_of(number))),
        vec4u(pack2x16float(velocity.xy), pack2x16float(vec2f(velocity.z, slip.x)), pack2x16float(slip.yz), number),
    );
}

fn stone_motion(bits: vec4u) -> mat2x3f {
    let middle = unpack2x16float(bits.y);
    return mat2x3f(vec3f(unpack2x16float(bits.x), middle.x), vec3f(middle.y, unpack2x16float(bits.z)) * law.size);
}

// One Jacobi sweep of position-based contact (Macklin, Müller, Chentanez and Kim, "Unified Particle
// Physics for Real-Time Applications", 2014), as an acceleration. A single sweep would let a heap
// creep, so each stone remembers its last little movement as a strain, and friction resists the
// difference between two strains. That stands in for a spring at each contact.
fn stones_push(state: State, number: u32) -> vec3f {
    let own = stone_entries(state, number);
    let radius = bitcast<f32>(own[0].w);
    let here = bitcast<vec3f>(own[0].xyz);
    let motion = stone_motion(own[1]);
    let key = key_of(grid, here);
    let listed = listed_count();
    var moved = vec3f(0.0);
    for (var index = 0u; index < ROWS; index++) {
        let row = row_near(key, index, listed);
        var place = row.first;
        while place < row.end {
            // Most are too far away, so they are passed over in a loop that does nothing else.
            var other: vec4f;
            var touches: bool;
            loop {
                other = float_entry(sorted, 2u * wrapped(place, listed));
                let squared = dot(here - other.xyz, here - other.xyz);
                touches = squared > 0.0 && squared < (radius + other.w) * (radius + other.w);
                place++;
                continuing {
                    break if touches || place >= row.end;
                }
            }
            let second = entry(sorted, 2u * wrapped(place - 1u, listed) + 1u);
            let relative = motion - stone_motion(second);
            let normal = unit(here - other.xyz);
            let parting = dot(relative[0], normal);
            let overlap = min(radius + other.w - distance(here, other.xyz), DEEPEST * (radius + other.w) - parting * law.seconds);
            let push = select(0.0, FIRMNESS * max(overlap, 0.0), parting < PARTING);
            let slip = relative[1] - normal * dot(relative[1], normal);
            let ratio = radius / other.w;
            let change = (normal * push - no_longer_than(GRIP * slip, law.friction * push)) / (1.0 + ratio * ratio * ratio);
            // Two kernels may round its own place differently, so it knows itself by its number.
            moved += select(vec3f(0.0), change, touches && second.w != number);
        }
    }
    return moved / (law.seconds * law.seconds);
}

// Lennard-Jones: U = bond ((size / r)^12 - 2 (size / r)^6), cut off at the grid's cell. Nearer than
// 0.8 sizes it grows no stronger.
fn molecules_push(here: vec3f) -> vec3f {
    let key = key_of(grid, here);
    let listed = listed_count();
    let squared_size = law.size * law.size;
    var sum = vec3f(0.0);
    for (var index = 0u; index < ROWS; index++) {
        let row = row_near(key, index, listed);
        for (var place = row.first; place < row.end; place++) {
            let offset = here - float_entry(sorted, wrapped(place, listed)).xyz;
            let squared = dot(offset, offset);
            let second = squared_size / max(squared, 0.64 * squared_size);
            let sixth = second * second * second;
            sum += offset * select(0.0, second * sixth * (sixth - 1.0), squared * grid.per_cell * grid.per_cell < 1.0);
        }
    }
    return sum * (12.0 * law.bond / squared_size);
}

// Langevin's kicks, which put back what drag takes at the set temperature.
fn heat_kick(number: u32, drag: f32, seconds: f32) -> vec3f {
    let variance = law.heat * (1.0 - exp(-2.0 * drag * seconds));
    return (draw(number, law.seed, bitcast<u32>(span.substep) ^ 0x40000000u).xyz - 0.5) * sqrt(12.0 * max(variance, 0.0));
}

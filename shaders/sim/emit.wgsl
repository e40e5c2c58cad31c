// Births, each at its own moment within the step. CPU side: crates/sim/src/particles/births.rs.

const POINT = 0u;
const SPHERE = 1u;
const BOX = 2u;
const LATTICE = 3u;
const SURFACE = 4u;
const VERTICES = 5u;
const DEATHS = 6u;
const IMPACTS = 7u;
override ORIGIN: u32 = POINT;

const PIECES = 4u;

struct Nozzle {
    // The emitter's place at even times through the step.
    knots: array<Affine, PIECES + 1u>,
    direction: vec3f,
    cos_spread: f32,
    // A box's sides, or in each of its numbers a ball's radius or a lattice's spacing.
    extent: vec3f,
    speed: f32,
    outward: f32,
    speed_variation: f32,
    inherit: f32,
    lifetime: f32,
    lifetime_variation: f32,
    seed: u32,
    seconds: f32,
}

struct Batch {
    first: u32,
    count: u32,
    number: u32,
    // The side of a lattice, or the births at each event.
    side: u32,
    // The share of the step at which the first is born, and from each to the next.
    when: f32,
    interval: f32,
    // The source's particles, and how many of its marks come before those that are wanted.
    parents: u32,
    marks_before: u32,
}

@group(0) @binding(0) var<uniform> nozzle: Nozzle;
@group(0) @binding(1) var<storage> batch: Batch;
@group(0) @binding(2) var after: OutputTable;
// The mesh, or the source's events.
@group(0) @binding(3) var source: texture_2d<u32>;
// The running count of those events.
@group(0) @binding(4) var<storage> marks: array<u32>;

struct Birth {
    position: vec3f,
    when: f32,
    carried: vec3f,
    outward: vec3f,
}

fn from_shape(item: u32, when: f32, chance: vec4f) -> Birth {
    var local = vec3f(0.0);
    if ORIGIN == SPHERE {
        local = any_direction(chance.xy) * pow(max(chance.z, 1e-9), 1.0 / 3.0);
    } else if ORIGIN == BOX {
        local = chance.xyz - 0.5;
    } else if ORIGIN == LATTICE {
        let row = item / batch.side;
        let middle = 0.5 * f32(batch.side - 1u);
        local = vec3f(f32(item % batch.side) - middle, f32(row / batch.side), middle - f32(row % batch.side));
    }
    local *= nozzle.extent;
    let piece = min(u32(when * f32(PIECES)), PIECES - 1u);
    let start = move_point(nozzle.knots[piece], local);
    let span = move_point(nozzle.knots[piece + 1u], local) - start;
    let position = start + span * (when * f32(PIECES) - f32(piece));
    return Birth(position, when, span * f32(PIECES) / nozzle.seconds, unit(move_vector(nozzle.knots[piece], local)));
}

fn from_vertex(number: u32, when: f32) -> Birth {
    let sections = sections_of(source, 0u);
    let vertex = number % ((sections.triangles - sections.vertices) / 2u);
    let start = vertex_at(source, sections, vertex, 0u);
    let end = vertex_at(source, sections, vertex, 1u);
    return Birth(mix(start, end, when), when, (end - start) / nozzle.seconds, unit(end - move_point(nozzle.knots[PIECES], vec3f(0.0))));
}

fn from_surface(when: f32, chance: vec4f) -> Birth {
    let sections = sections_of(source, 0u);
    var low = sections.triangles;
    var high = sections.nodes - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        let beyond = bitcast<f32>(fetch(source, middle).w) <= chance.z;
        low = select(low, middle + 1u, beyond);
        high = select(middle, high, beyond);
    }
    let corners = fetch(source, low).xyz;
    let start = corners_at(source, sections, corners, 0u);
    let motion = corners_at(source, sections, corners, 1u) - start;
    let folded = select(chance.xy, 1.0 - chance.xy, chance.x + chance.y > 1.0);
    let weights = vec3f(1.0 - folded.x - folded.y, folded);
    let now = start + motion * when;
    // Just off the surface, so that it is clear which side it is on if the mesh collides too.
    let lift = normal_of(now) * 5e-5 * (1.0 + length(now[0]));
    return Birth(now * weights + lift, when, motion * weights / nozzle.seconds, normal_of(now));
}

fn from_event(item: u32, chance: vec4f) -> Birth {
    let kind = u32(ORIGIN == DEATHS);
    let wanted = batch.marks_before + item / batch.side;
    var low = 0u;
    var high = batch.parents - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        let beyond = marks[kind * batch.parents + middle + 1u] <= wanted;
        low = select(low, middle + 1u, beyond);
        high = select(middle, high, beyond);
    }
    let place = bitcast<vec4f>(fetch(source, 4u * low + 2u * kind));
    let motion = fetch(source, 4u * low + 2u * kind + 1u);
    let outward = select(unit(unpack_direction(motion.w)), any_direction(chance.xy), ORIGIN == DEATHS);
    return Birth(place.xyz, place.w, bitcast<vec3f>(motion.xyz), outward);
}

@compute @workgroup_size(64)
fn emit(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    if item >= batch.count {
        return;
    }
    let number = batch.number + item;
    let when = saturate(batch.when + batch.interval * f32(item));
    let chance = draw(number, nozzle.seed, 1u);
    var birth: Birth;
    if ORIGIN == SURFACE {
        birth = from_surface(when, chance);
    } else if ORIGIN == VERTICES {
        birth = from_vertex(number, when);
    } else if ORIGIN >= DEATHS {
        birth = from_event(item, chance);
    } else {
        birth = from_shape(item, when, chance);
    }
    let piece = min(u32(birth.when * f32(PIECES)), PIECES - 1u);
    let ends = mat2x3f(move_vector(nozzle.knots[piece], nozzle.direction), move_vector(nozzle.knots[piece + 1u], nozzle.direction));
    var aim = mix(ends[0], ends[1], birth.when * f32(PIECES) - f32(piece));
    let up = vec3f(0.0, 1.0, 0.0);
    if ORIGIN == IMPACTS {
        aim = rotated(arc(up, birth.outward), nozzle.direction);
    }
    let launch = draw(number, nozzle.seed, 2u);
    let heading = rotated(arc(up, unit(aim)), within_cone(launch.xy, nozzle.cos_spread));
    let own = (heading * nozzle.speed + birth.outward * nozzle.outward) * (1.0 - nozzle.speed_variation * launch.z);
    let life = select(FOREVER, nozzle.lifetime * (1.0 - nozzle.lifetime_variation * launch.w), nozzle.lifetime > 0.0);
    let velocity = own + birth.carried * nozzle.inherit;
    keep_state(batch.first + item, State(birth.position, -birth.when * nozzle.seconds, velocity, life, vec4f(0.0), vec3f(0.0), 0.0));
}

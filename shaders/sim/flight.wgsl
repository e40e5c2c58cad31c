// Moving a particle through a substep: bouncing, sliding and coming to rest on the way.

// Whether any collider has friction, and whether any drag is quadratic.
override ROUGH: bool = false;
override QUADRATIC: bool = false;

const MOST_LEGS = 6u;

struct Motion {
    acceleration: vec3f,
    // In a time t, the acceleration moves it by this times t squared: a half, if nothing changes.
    lean: f32,
}

struct Flight {
    position: vec3f,
    velocity: vec3f,
    motion: Motion,
    // The seconds that are left, and where it will be after them if it meets nothing more.
    left: f32,
    end: vec3f,
    // The normal of the last surface that it touched, or zero.
    touched: vec3f,
    // Its last impact, with the seconds that were left then, or below 0 if it had none.
    impact: vec4f,
    rebound: vec3f,
    killed: bool,
}

// What has left it has nothing else to meet.
fn is_lone_plane() -> bool {
    return PLANES == 1u && BLOCKS + HOLLOWS + MESHES == 0u;
}

fn coasting(flight: Flight) -> vec3f {
    return (flight.velocity + flight.motion.acceleration * (flight.left * flight.motion.lean)) * flight.left;
}

// As far as a hit, and turned by it. A miss changes nothing but where it is.
fn after_leg(before: Flight, hit: Hit) -> Flight {
    var flight = before;
    let hits = hit.share != MISSED;
    let share = select(0.0, hit.share, hits);
    flight.position += (before.end - before.position) * share;
    flight.velocity += flight.motion.acceleration * (flight.left * share);
    flight.left -= flight.left * share;

    let normal = select(vec3f(0.0), hit.normal, hits);
    let relative = flight.velocity - hit.velocity;
    let approach = max(-dot(relative, normal), 0.0);
    let pressed = max(-dot(flight.motion.acceleration, normal), 0.0);
    // A bounce too low to last a substep is the start of rest.
    let rests = approach * hit.finish.x <= pressed * law.seconds;
    let push = select(approach + approach * hit.finish.x, approach, rests);
    let borne = select(0.0, pressed, rests);
    flight.velocity += normal * push;
    flight.motion.acceleration += normal * borne;
    if ROUGH {
        let slip = relative - normal * dot(relative, normal);
        let rubbed = no_longer_than(slip, hit.finish.y * push);
        let to_stop = (slip - rubbed) / max(flight.left, 1e-9) + flight.motion.acceleration - normal * dot(flight.motion.acceleration, normal);
        flight.velocity -= rubbed;
        flight.motion.acceleration -= no_longer_than(to_stop, hit.finish.y * borne);
    }

    flight.touched = select(flight.touched, normal, hits);
    flight.killed = hits & (hit.finish.z > 0.0);
    let strikes = flight.killed | (approach > max(2.0 * pressed * law.seconds, 0.05));
    flight.impact = select(flight.impact, vec4f(flight.position, flight.left), strikes);
    flight.rebound = select(flight.rebound, flight.velocity, strikes);

    // If its new way still ends within the surface, the end is moved out. That gives it no speed.
    var end = flight.position + coasting(flight);
    if !is_lone_plane() {
        end += (before.end - before.position - coasting(before)) * (1.0 - share);
    }
    flight.end = select(before.end, end + normal * max(hit.depth + dot(before.end - end, normal), 0.0), hits);
    return flight;
}

// `finish` is the seconds of the substep that have passed when it stops.
fn next_hit(flight: Flight, radius: f32, finish: f32) -> Hit {
    let whole = Path(flight.position, flight.end, radius, vec2f(finish - flight.left, finish) / law.seconds);
    if !MOVING || MESHES == 0u {
        return sweep(whole);
    }
    // A path may dip through a triangle that turns, and come out again. That does no harm unless
    // it is stopped meanwhile, so the part before a hit is swept too.
    var path = whole;
    var hit = Hit(MISSED, UP, 0.0, vec3f(0.0), vec3f(0.0));
    for (var attempt = 0u; attempt < 4u; attempt++) {
        var found = sweep(path);
        if found.share == MISSED || (attempt > 0u && found.depth < 0.5 * SKIN * slack_at(path.start)) {
            break;
        }
        found.share *= min(hit.share, 1.0);
        found.depth = select(found.depth, -1e30, attempt > 0u);
        hit = found;
        if hit.share == 0.0 {
            break;
        }
        path = Path(whole.start, mix(whole.start, whole.end, hit.share), 0.0, vec2f(whole.during.x, mix(whole.during.x, whole.during.y, hit.share)));
    }
    return hit;
}

// `begin` is the seconds of the substep that have passed when it sets out.
fn fly(state: State, motion: Motion, radius: f32, begin: f32, seconds: f32) -> Flight {
    var flight = Flight(state.position, state.velocity, motion, seconds, vec3f(0.0), vec3f(0.0), vec4f(-1.0), vec3f(0.0), false);
    flight.end = flight.position + coasting(flight);
    if is_lone_plane() {
        flight = after_leg(flight, next_hit(flight, radius, begin + seconds));
    } else if PLANES + BLOCKS + HOLLOWS + MESHES > 0u {
        var legs = 0u;
        loop {
            let hit = next_hit(flight, radius, begin + seconds);
            if hit.share == MISSED {
                break;
            }
            flight = after_leg(flight, hit);
            legs++;
            if flight.killed || legs == MOST_LEGS {
                // One that is wedged goes where the surface goes.
                flight.end = flight.position + hit.velocity * flight.left;
                break;
            }
        }
    }
    flight.position = select(flight.end, flight.position, flight.killed);
    flight.velocity += flight.motion.acceleration * flight.left;
    return flight;
}

// The solution for a steady force and a drag in proportion to speed, so that no drag is too strong
// for a step. It takes exp(x) to the fifth order, and divides by that.
fn drifting(felt: Felt, velocity: vec3f, seconds: f32) -> Motion {
    let through_air = velocity - felt.air;
    let drag = min(select(felt.drag, felt.drag + felt.quadratic * length(through_air), QUADRATIC), 1e6);
    let x = drag * seconds;
    let second = 0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0)));
    let first = 1.0 + x * second;
    return Motion((felt.acceleration - through_air * drag) * (first / (1.0 + x * first)), 1.0 - second / first);
}

// Moving a particle through a substep: bouncing, sliding and coming to rest on the way.

const MOST_LEGS = 6u;

struct Motion {
    acceleration: vec3f,
    // In a time t, the acceleration moves it by this times t squared: a half, if nothing changes.
    lean: f32,
}

struct Flight {
    position: vec3f,
    velocity: vec3f,
    // The normal of the last surface that it touched, or zero.
    touched: vec3f,
    // Its last impact, with the seconds of flight before it, or below 0 if it had none.
    impact: vec4f,
    rebound: vec3f,
    killed: bool,
}

// `begin` is the seconds of the substep that have passed when it sets out.
fn fly(state: State, motion: Motion, radius: f32, begin: f32, seconds: f32) -> Flight {
    var flight = Flight(state.position, state.velocity, vec3f(0.0), vec4f(-1.0), vec3f(0.0), false);
    var acceleration = motion.acceleration;
    if PLANES + BLOCKS + HOLLOWS + MESHES == 0u {
        flight.position += (flight.velocity + acceleration * (seconds * motion.lean)) * seconds;
        flight.velocity += acceleration * seconds;
        return flight;
    }
    var left = seconds;
    // A move out of a surface, which gives no speed. It is swept like any other.
    var nudge = vec3f(0.0);
    var leg = 0u;
    loop {
        let end = flight.position + (flight.velocity + acceleration * (left * motion.lean)) * left + nudge;
        let hit = sweep(Path(flight.position, end, radius, (begin + vec2f(seconds - left, seconds)) / law.seconds));
        let share = min(hit.share, 1.0);
        flight.position += (end - flight.position) * share;
        flight.velocity += acceleration * (left * share);
        left -= left * share;
        if hit.share == MISSED {
            break;
        }

        let normal = hit.normal;
        let relative = flight.velocity - hit.velocity;
        let approach = max(-dot(relative, normal), 0.0);
        let pressed = max(-dot(acceleration, normal), 0.0);
        // A bounce too low to last a substep is the start of rest.
        let rests = approach * hit.finish.x <= pressed * law.seconds;
        let push = select(approach * (1.0 + hit.finish.x), approach, rests);
        let slip = relative - normal * dot(relative, normal);
        let rubbed = no_longer_than(slip, hit.finish.y * push);
        flight.velocity += normal * push - rubbed;
        if rests {
            acceleration += normal * pressed;
            let to_stop = (slip - rubbed) / max(left, 1e-9) + acceleration - normal * dot(acceleration, normal);
            acceleration -= no_longer_than(to_stop, hit.finish.y * pressed);
        }
        flight.touched = normal;
        flight.killed = hit.finish.z > 0.0;
        if flight.killed || approach > max(2.0 * pressed * law.seconds, 0.05) {
            flight.impact = vec4f(flight.position, seconds - left);
            flight.rebound = flight.velocity;
        }
        nudge *= 1.0 - share;
        let next = flight.position + (flight.velocity + acceleration * (left * motion.lean)) * left + nudge;
        nudge += normal * max(hit.depth + dot(end - next, normal), 0.0);
        leg++;
        if flight.killed || leg == MOST_LEGS {
            // One that is wedged goes where the surface goes.
            flight.position += hit.velocity * select(left, 0.0, flight.killed);
            break;
        }
    }
    return flight;
}

// The exact solution for a steady force and a drag in proportion to speed, so that no drag is too
// strong for a step.
fn drifting(felt: Felt, velocity: vec3f, seconds: f32) -> Motion {
    let through_air = velocity - felt.air;
    let drag = felt.drag + felt.quadratic * length(through_air);
    let x = drag * seconds;
    let large = max(x, 0.25);
    let mean_large = (1.0 - exp(-large)) / large;
    let series = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x * (1.0 / 120.0 - x / 720.0)));
    let second = select((1.0 - mean_large) / large, series, x < 0.25);
    let mean = select(mean_large, 1.0 - x * series, x < 0.25);
    return Motion((felt.acceleration - through_air * drag) * mean, second / mean);
}

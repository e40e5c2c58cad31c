// One substep of every particle. Forces are taken half way along, which makes it the leapfrog
// method: second order, and with no drift in energy.

override EVENTS: bool = false;
// Whether one dispatch may take several substeps, with nothing stored between them.
override REPEATS: bool = false;
// Of the table that `carry` reads.
override SOURCE_STRIDE: u32 = 2u;

@compute @workgroup_size(64)
fn carry(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    if item < given_span.count {
        keep_state(given_span.first + item, state_at(before, given_span.source_first + item, SOURCE_STRIDE));
    }
}

fn half_way(state: State) -> vec3f {
    return state.position + state.velocity * (0.5 * law.seconds);
}

// Lists what the others need to know of a particle, for the grid to sort.
@compute @workgroup_size(64)
fn list(@builtin(global_invocation_id) invocation: vec3u) {
    let item = begin_item(invocation);
    let state = state_at(before, item, STRIDE);
    var first = bitcast<vec4u>(vec4f(half_way(state), 0.0));
    if BEHAVIOUR == GRAVEL {
        let entries = stone_entries(state, span.number + item);
        first = entries[0];
        textureStore(after, place_of(2u * item + 1u), entries[1]);
    } else if BEHAVIOUR >= FLOCK {
        first = member_entry(state);
    }
    first.x = select(bitcast<u32>(f32(ABSENT)), first.x, state.age >= 0.0 && state.age < state.life);
    textureStore(after, place_of(select(item, 2u * item, BEHAVIOUR == GRAVEL)), first);
}

// `kind` is 0 for an impact and 1 for a death, and `seconds` are since the substep began.
fn report(index: u32, kind: u32, position: vec3f, seconds: f32, velocity: vec3f, normal: vec3f) {
    let when = mix(span.shares.x, span.shares.y, saturate(seconds / law.seconds));
    textureStore(events, place_of(4u * index + 2u * kind), bitcast<vec4u>(vec4f(position, when)));
    textureStore(events, place_of(4u * index + 2u * kind + 1u), vec4u(bitcast<vec3u>(velocity), pack_direction(normal)));
    marks[kind * span.total + index] = 1u;
}

fn moved(start: State, index: u32, begin: f32, seconds: f32) -> State {
    var state = start;
    let number = span.number + index;
    let size = size_of(number);
    let radius = 0.5 * size * law.contact;
    let is_new = STRIDE == 4u && all(state.rotation == vec4f(0.0));
    if STRIDE == 4u {
        state.rotation = select(state.rotation, any_rotation(number, law.seed), is_new);
    }
    // A herd's position is at its feet, and its body is a ball above them.
    let body = select(0.0, 0.75 * size, BEHAVIOUR == HERD);

    let felt = felt_at(state.position + state.velocity * (0.5 * seconds));
    var motion = drifting(felt, state.velocity, seconds);
    if BEHAVIOUR == GRAVEL {
        motion = Motion(motion.acceleration + select(vec3f(0.0), stones_push(state, number), start.age >= 0.0), 1.0);
    } else if BEHAVIOUR == MOLECULES {
        motion.acceleration += select(vec3f(0.0), molecules_push(half_way(state)), start.age >= 0.0);
        motion.acceleration += heat_kick(number, felt.drag, seconds) / max(seconds, 1e-9);
        // With too few substeps they would fly apart without bound.
        let most = max(0.5 * law.size / law.seconds, length(state.velocity));
        motion.acceleration = (no_longer_than(state.velocity + motion.acceleration * seconds, most) - state.velocity) / max(seconds, 1e-9);
    } else if BEHAVIOUR == LEAVES {
        motion = leaf_motion(state, felt, seconds);
    } else if BEHAVIOUR >= FLOCK {
        let steer = steering(state, radius);
        let wanted = no_longer_than(level(state.velocity + (steer + motion.acceleration) * seconds), law.top_speed);
        state.velocity = level(state.velocity);
        motion = Motion((wanted - state.velocity) / max(seconds, 1e-9), 0.5);
        state.memory = mix(state.memory, steer, saturate(4.0 * seconds));
    }

    if BEHAVIOUR == HERD {
        state.position.y += body;
    }
    let flight = fly(state, motion, radius, begin, seconds);
    state.position = flight.position;
    state.velocity = clamp(flight.velocity, vec3f(-1e6), vec3f(1e6));

    var full_speed = 1.0;
    if BEHAVIOUR == GRAVEL {
        state.memory = no_longer_than(state.memory + (state.position - start.position), MOST_STRAIN * 0.5 * size);
    } else if BEHAVIOUR == LEAVES {
        state = leaf_turned(state, number, felt.air, flight.touched, seconds);
    } else if BEHAVIOUR >= FLOCK {
        if BEHAVIOUR == HERD {
            state.position.y = ground_under(state.position, select(8.0, 1000.0, is_new) * size, start.position.y);
            let climb = (state.position.y - start.position.y) / max(seconds, 1e-9);
            let most = length(state.velocity.xz);
            state.velocity.y = select(clamp(climb, -most, most), 0.0, is_new);
        }
        state.rotation = member_turned(state, select(saturate(10.0 * seconds), 1.0, is_new));
        full_speed = max(law.cruise, 0.1 * law.top_speed);
    }
    state.travelled += seconds * min(length(state.velocity) / full_speed, select(1.0, 3.0, BEHAVIOUR >= FLOCK));

    let flown = seconds - flight.impact.w;
    state.life = select(state.life, min(max(start.age, 0.0) + flown, max(start.age + law.seconds, 0.0)), flight.killed);
    if EVENTS && flight.impact.w >= 0.0 {
        report(index, 0u, flight.impact.xyz, begin + flown, flight.rebound, flight.touched);
    }
    return state;
}

fn after_substep(start: State, index: u32) -> State {
    var state = start;
    // Rounding must not put off a birth at the very end of the step.
    let age = select(start.age + law.seconds, 0.0, abs(start.age + law.seconds) < 1e-7);
    if (age >= 0.0) & (start.age < start.life) {
        let begin = clamp(-start.age, 0.0, law.seconds);
        state = moved(start, index, begin, clamp(start.life - max(start.age, 0.0), 0.0, law.seconds - begin));
        if EVENTS && age >= state.life {
            report(index, 1u, state.position, state.life - start.age, state.velocity, UP);
        }
    }
    state.age = age;
    return state;
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) invocation: vec3u) {
    let item = begin_item(invocation);
    first_solid = around.solids[0];
    let index = span.first + item;
    var state = state_at(before, span.source_first + item, STRIDE);
    if REPEATS {
        // The item adds nothing, but keeps lavapipe from compiling the loop anew for each length.
        var left = span.repeats + (item >> 31u);
        loop {
            state = after_substep(state, index);
            span.substep++;
            left--;
            continuing {
                break if left == 0u;
            }
        }
    } else {
        state = after_substep(state, index);
    }
    keep_state(index, state);
}

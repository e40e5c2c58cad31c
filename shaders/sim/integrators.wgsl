// Five ways to step x' = v, v' = a(x, v), for a kilogram in a plane: an invocation for each.
// Hairer, Lubich and Wanner, "Geometric Numerical Integration", 2006, chapter I.
// A state is (x, y, vx, vy), in m and m/s.

// In the order of `Method`.
const METHODS = 5u;
// The steps that one dispatch takes. `Run::BATCH` is the same.
const BATCH = 128u;
// No state goes beyond these. Within them and the settings' limits, no step overflows.
const BOUNDS = vec4f(1e3, 1e3, 1e6, 1e6);
const STAR_RADIUS = 0.25;

const RUNNING = 0u;
const BLEW_UP = 1u;
const FELL = 2u;

struct Step {
    length: f32,
    stiffness: f32,
    damping: f32,
}

struct Progress {
    // How many steps it has been given.
    given: u32,
    fate: u32,
    // How many it took before it met its fate.
    taken: u32,
}

@group(0) @binding(0) var<storage> steps: array<Step>;
// Step by step, from the start, a state for each method.
@group(0) @binding(1) var<storage, read_write> states: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> progress: array<Progress>;

override ORBIT: bool = false;

fn pull(x: vec2f, step: Step) -> vec2f {
    if ORBIT {
        let r = max(length(x), 0.1 * STAR_RADIUS);
        return -step.stiffness * (x / r) / (r * r);
    }
    return -step.stiffness * x;
}

fn rate(state: vec4f, step: Step) -> vec4f {
    return vec4f(state.zw, pull(state.xy, step) - step.damping * state.zw);
}

fn explicit_euler(state: vec4f, step: Step) -> vec4f {
    return state + step.length * rate(state, step);
}

fn symplectic_euler(state: vec4f, step: Step) -> vec4f {
    let v = state.zw + step.length * rate(state, step).zw;
    return vec4f(state.xy + step.length * v, v);
}

// The second kick takes its drag from the new velocity, which keeps the order at two.
fn verlet(state: vec4f, step: Step) -> vec4f {
    let kick = 0.5 * step.length;
    let midway = state.zw + kick * rate(state, step).zw;
    let x = state.xy + step.length * midway;
    return vec4f(x, (midway + kick * pull(x, step)) / (1.0 + kick * step.damping));
}

fn runge_kutta(state: vec4f, step: Step) -> vec4f {
    let h = step.length;
    let k1 = rate(state, step);
    let k2 = rate(state + 0.5 * h * k1, step);
    let k3 = rate(state + 0.5 * h * k2, step);
    let k4 = rate(state + h * k3, step);
    return state + h / 6.0 * (k1 + 2.0 * (k2 + k3) + k4);
}

fn implicit_euler(state: vec4f, step: Step) -> vec4f {
    let h = step.length;
    let drop = h * h * step.stiffness;
    if !ORBIT {
        let v = (state.zw + h * pull(state.xy, step)) / (1.0 + h * step.damping + drop);
        return vec4f(state.xy + h * v, v);
    }
    // It ends on the line from the star to where it would coast to, where r + drop / r² is that far.
    let coasted = state.xy + h * state.zw;
    let far = length(coasted);
    // With no such r, nothing holds it off the star.
    if 4.0 * far * far * far <= 27.0 * drop {
        return vec4f(0.0, 0.0, state.zw);
    }
    // The function is convex, so Newton's method comes down to the greater root.
    var r = far;
    for (var turn = 0; turn < 12; turn++) {
        r -= (r - far + drop / (r * r)) / max(1.0 - 2.0 * drop / (r * r * r), 1e-3);
    }
    let v = state.zw + h * pull(coasted * (r / far), step);
    return vec4f(state.xy + h * v, v);
}

fn stepped(method: u32, state: vec4f, step: Step) -> vec4f {
    switch method {
        case 0u: { return explicit_euler(state, step); }
        case 1u: { return symplectic_euler(state, step); }
        case 2u: { return verlet(state, step); }
        case 3u: { return runge_kutta(state, step); }
        default: { return implicit_euler(state, step); }
    }
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) invocation: vec3u) {
    let method = item_of(invocation);
    if method >= METHODS {
        return;
    }
    var own = progress[method];
    var state = states[own.given * METHODS + method];
    let end = min(own.given + BATCH, arrayLength(&states) / METHODS - 1u);
    while own.given < end {
        if own.fate == RUNNING {
            let next = stepped(method, state, steps[own.given]);
            if ORBIT && length(next.xy) < STAR_RADIUS {
                own.fate = FELL;
                state = vec4f(normalize(state.xy) * STAR_RADIUS, 0.0, 0.0);
            } else {
                own.fate = select(BLEW_UP, RUNNING, all(abs(next) < BOUNDS));
                state = clamp(next, -BOUNDS, BOUNDS);
            }
            own.taken += u32(own.fate == RUNNING);
        }
        own.given++;
        states[own.given * METHODS + method] = state;
    }
    progress[method] = own;
}

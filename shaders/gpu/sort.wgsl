// One digit of a stable radix sort. An invocation owns a run of pairs: it counts their digits, and
// once the counts are scanned, moves them in order. It uses no barrier and no atomic.

const RUN = 64u;
const DIGITS = 16u;

struct Job {
    count: u32,
    runs: u32,
    shift: u32,
}

// Not a uniform, for each value of which lavapipe would compile the loops again.
@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> pairs: array<vec2u>;
// For each digit, a number for each run.
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;
@group(0) @binding(3) var<storage, read_write> moved: array<vec2u>;

// A tally is a byte for each digit, which keeps it in registers.
fn one_of(digit: u32) -> vec4u {
    return select(vec4u(0u), vec4u(1u << (8u * (digit & 3u))), vec4u(digit >> 2u) == vec4u(0u, 1u, 2u, 3u));
}

fn tallied(tally: vec4u, digit: u32) -> u32 {
    let half = select(tally.xy, tally.zw, digit >= 8u);
    return (select(half.x, half.y, (digit & 4u) != 0u) >> (8u * (digit & 3u))) & 255u;
}

@compute @workgroup_size(64)
fn count_digits(@builtin(global_invocation_id) invocation: vec3u) {
    let run = item_of(invocation);
    let now = job;
    if run >= now.runs {
        return;
    }
    var tally = vec4u(0u);
    for (var at = run * RUN; at < min((run + 1u) * RUN, now.count); at++) {
        tally += one_of((pairs[at].x >> now.shift) % DIGITS);
    }
    for (var digit = 0u; digit < DIGITS; digit++) {
        counts[digit * now.runs + run] = tallied(tally, digit);
    }
}

@compute @workgroup_size(64)
fn move_pairs(@builtin(global_invocation_id) invocation: vec3u) {
    let run = item_of(invocation);
    let now = job;
    if run >= now.runs {
        return;
    }
    var tally = vec4u(0u);
    for (var at = run * RUN; at < min((run + 1u) * RUN, now.count); at++) {
        let pair = pairs[at];
        let digit = (pair.x >> now.shift) % DIGITS;
        moved[counts[digit * now.runs + run] + tallied(tally, digit)] = pair;
        tally += one_of(digit);
    }
}

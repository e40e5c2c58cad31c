// An exclusive prefix sum, by runs: sum each, scan those sums, and scan each run from its own.
// It uses no barrier, which a software adapter is slow at.

const RUN = 32u;

@group(0) @binding(0) var<storage, read_write> numbers: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

fn is_run(run: u32) -> bool {
    return run < arrayLength(&numbers) / (RUN / 4u);
}

fn scan_run(run: u32, start: u32) {
    var sum = start;
    for (var step = 0u; step < RUN / 4u; step++) {
        let at = run * (RUN / 4u) + step;
        let four = numbers[at];
        let before = sum + vec4u(0u, four.x, four.x + four.y, four.x + four.y + four.z);
        numbers[at] = before;
        sum = before.w + four.w;
    }
}

@compute @workgroup_size(64)
fn sum_runs(@builtin(global_invocation_id) invocation: vec3u) {
    let run = item_of(invocation);
    if is_run(run) {
        var sum = vec4u(0u);
        for (var step = 0u; step < RUN / 4u; step++) {
            sum += numbers[run * (RUN / 4u) + step];
        }
        sums[run] = sum.x + sum.y + sum.z + sum.w;
    }
}

@compute @workgroup_size(64)
fn scan_top(@builtin(global_invocation_id) invocation: vec3u) {
    if item_of(invocation) == 0u {
        scan_run(0u, 0u);
    }
}

@compute @workgroup_size(64)
fn scan_runs(@builtin(global_invocation_id) invocation: vec3u) {
    let run = item_of(invocation);
    if is_run(run) {
        scan_run(run, sums[run]);
    }
}

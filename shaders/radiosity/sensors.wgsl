// A final gather: the irradiance at any point, from rays into the solution and to the lights.
// An invocation adds a few rays of one sensor to its own sum.

const RAYS = 8u;

struct Job {
    // The channel, or for a row, the patch.
    subject: u32,
    // The invocations for each sensor or row.
    batches: u32,
}

@group(1) @binding(0) var<storage> job: Job;
// A position and a normal each.
@group(1) @binding(1) var sensors: Table;
@group(1) @binding(2) var sent: Table;
@group(1) @binding(3) var<storage, read_write> sums: array<vec4f>;
@group(1) @binding(4) var<storage, read_write> sources: array<u32>;

fn sensor_of(item: u32) -> Spot {
    return Spot(float_entry(sensors, 2u * (item / job.batches)).xyz, float_entry(sensors, 2u * (item / job.batches) + 1u).xyz);
}

fn square_of(item: u32, ray: u32) -> vec2f {
    let number = item % job.batches * RAYS + ray;
    return vec2f((f32(number) + 0.5) / f32(job.batches * RAYS), golden(number + 1u));
}

@compute @workgroup_size(64)
fn gather_bounced(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item >= scene.end {
        return;
    }
    let at = sensor_of(item);
    var sum = vec3f(0.0);
    for (var ray = 0u; ray < RAYS; ray++) {
        let source = source_along(at.point, by_cosine(at.normal, square_of(item, ray)), true);
        sum += float_entry(sent, min(source, scene.patch_count)).rgb + f32(source == SKY) * scene.sky;
    }
    sums[item] += vec4f(sum, 0.0);
}

@compute @workgroup_size(64)
fn gather_direct(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item >= scene.end {
        return;
    }
    let at = sensor_of(item);
    let channel = channel_at(job.subject);
    var choice = start_choosing(channel, at);
    var sum = vec3f(0.0);
    for (var number = 0u; number < RAYS; number++) {
        let ray = sample_light(channel, &choice, at, square_of(item, number));
        sum += select(vec3f(0.0), ray.lux, is_open(at.point, ray.direction, ray.reach));
    }
    sums[item] += vec4f(sum * channel.color, 0.0);
}

// One ray of a patch's row of form factors.
@compute @workgroup_size(64)
fn cast_row(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item < scene.end {
        let at = spot_on(job.subject, scramble(item).x >> 29u);
        sources[item] = source_along(at.point, by_cosine(at.normal, vec2f((f32(item) + 0.5) / f32(job.batches), golden(item))), true);
    }
}

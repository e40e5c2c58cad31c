// What pictures show at chosen places on surfaces, for bakes and for measuring.

struct Job {
    channel: u32,
}

struct Reading {
    irradiance: vec3f,
    alpha: f32,
    color: vec3f,
    emitted: vec3f,
}

@group(1) @binding(0) var<storage> job: Job;
// A face, a place on it, and the area to average its textures over.
@group(1) @binding(2) var places: Table;
@group(1) @binding(3) var<storage, read_write> readings: array<Reading>;

@compute @workgroup_size(64)
fn read_surface(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item >= scene.end {
        return;
    }
    let place = entry(places, item);
    let uv = bitcast<vec2f>(place.yz);
    let it = surface_at(place.x, uv, bitcast<f32>(place.w));
    let index = patch_at(place.x, uv);
    var light = vec3f(0.0);
    if index != NOTHING {
        light = smooth_light(index, ALL_LIGHT, it);
    }
    readings[item] = Reading(light, it.alpha, it.color, it.emitted);
}

// Adds one channel of lamps.
@compute @workgroup_size(64)
fn read_lamps(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item >= scene.end {
        return;
    }
    let place = entry(places, item);
    let it = surface_at(place.x, bitcast<vec2f>(place.yz), bitcast<f32>(place.w));
    let at = Spot(it.lifted, it.bumped);
    let channel = channel_at(job.channel);
    let count = select(16u, 1u, channel.glow_count == 1u);
    var choice = start_choosing(channel, at);
    var sum = vec3f(0.0);
    for (var number = 0u; number < count; number++) {
        let ray = sample_light(channel, &choice, at, vec2f((f32(number) + 0.01) / f32(count), golden(number)));
        sum += select(vec3f(0.0), ray.lux, is_open(at.point, ray.direction, ray.reach));
    }
    readings[item].irradiance += sum * channel.color / f32(count);
}

// The light that comes to each patch straight from one channel, by shadow rays. It is found in
// rounds, and a patch takes no more of them once its estimate is steady.

struct Tally {
    // Before the channel's colour.
    mean: vec3f,
    rounds: f32,
    // Of the rounds' luminances.
    mean_square: f32,
}

struct Job {
    zones: array<vec4f, 8>,
    zone_count: u32,
    channel: u32,
    samples: u32,
    least_rounds: f32,
    most_rounds: f32,
    // The error to allow, as a share of all the light on a patch and the floor.
    tolerance: f32,
    floor: f32,
}

@group(1) @binding(0) var<storage> job: Job;
@group(1) @binding(1) var<storage, read_write> tallies: array<Tally>;
@group(1) @binding(2) var<storage, read_write> last_tallies: array<Tally>;
@group(1) @binding(3) var<storage, read_write> states: array<State>;

// Whether a ball that moves and grows from `start` toward `end` touches a zone on the way.
fn sweeps_a_zone(start: vec4f, end: vec4f, reach: f32) -> bool {
    let step = end - start;
    var touches = false;
    for (var zone = 0u; zone < job.zone_count; zone++) {
        // Each side of the box asks that gap + t * rate <= 0.
        let gaps = mat2x3f(start.xyz - start.w - job.zones[2u * zone + 1u].xyz, job.zones[2u * zone].xyz - start.xyz - start.w);
        let rates = mat2x3f(step.xyz - step.w, -step.xyz - step.w);
        var earliest = vec3f(0.0);
        var latest = vec3f(reach);
        for (var side = 0; side < 2; side++) {
            let closing = rates[side] < vec3f(0.0);
            let limit = -gaps[side] / select(max(rates[side], vec3f(1e-20)), rates[side], closing);
            earliest = select(earliest, max(earliest, limit), closing);
            latest = select(min(latest, limit), latest, closing);
        }
        touches |= max(earliest.x, max(earliest.y, earliest.z)) <= min(latest.x, min(latest.y, latest.z));
    }
    return touches;
}

// Keeps the tally of each patch that is as it was, unless something has moved between it and the light.
@compute @workgroup_size(64)
fn inherit(@builtin(global_invocation_id) id: vec3u) {
    let index = scene.first + id.x;
    if index >= scene.end {
        return;
    }
    let origin = entry(patches, scene.origins_at + index).x;
    let channel = channel_at(job.channel);
    let place = place_of_patch(index);
    let start = vec4f(place.centre, 1.01 * place.radius);
    var kept = origin != NOTHING;
    for (var glow = 0u; kept && job.zone_count > 0u && glow < channel.glow_count; glow++) {
        let ball = float_look(channel.glows_at + 4u * glow);
        let is_sun = look(channel.glows_at + 4u * glow + 1u).w == SUN;
        kept = !sweeps_a_zone(start, select(ball, start + vec4f(ball.xyz, SUN_RADIUS), is_sun), select(1.0, FAR, is_sun));
    }
    if kept {
        tallies[index] = last_tallies[origin];
    }
}

// Lists the patches that need more rounds.
@compute @workgroup_size(64)
fn sift_patches(@builtin(global_invocation_id) id: vec3u) {
    let index = scene.first + id.x;
    if index >= scene.end {
        return;
    }
    let color = channel_at(job.channel).color;
    let tally = tallies[index];
    let mean = luminance(tally.mean);
    // Rounds interleave, so their error falls faster than that of independent ones.
    let error = sqrt(max(tally.mean_square - mean * mean, 0.0)) * pow(max(tally.rounds, 1.0), -0.7) * luminance(color);
    let allowed = job.tolerance * (max(luminance(irradiance(states[index])), luminance(tally.mean * color)) + job.floor);
    if tally.rounds < job.most_rounds && (tally.rounds < job.least_rounds || error > allowed) {
        list(index);
    }
}

@compute @workgroup_size(64)
fn shine(@builtin(global_invocation_id) id: vec3u) {
    if scene.first + id.x >= scene.end {
        return;
    }
    let index = listed(scene.first + id.x);
    let channel = channel_at(job.channel);
    let tally = tallies[index];
    let serial = entry(patches, scene.details_at + 3u * index + 2u).y;
    let round = u32(tally.rounds);
    let shift = evenly(serial, vec2u(0u));
    let start = fract(fraction(vec2u(reverseBits(round))).x + shift.x);
    // Each round is from one spot if there are glows to choose among, and the spots take turns.
    var at = spot_on(index, round);
    var choice = start_choosing(channel, at);
    var sum = vec3f(0.0);
    for (var sample = 0u; sample < job.samples; sample++) {
        let number = round * job.samples + sample;
        if channel.glow_count <= 2u {
            at = spot_on(index, 3u * sample + round);
            choice = start_choosing(channel, at);
        }
        let square = vec2f((f32(sample) + start) / f32(job.samples), fract(golden(number) + shift.y));
        let ray = sample_light(channel, &choice, at, square);
        sum += select(vec3f(0.0), ray.lux, is_open(at.point, ray.direction, ray.reach));
    }
    let found = sum / f32(job.samples);
    let share = 1.0 / (tally.rounds + 1.0);
    tallies[index] = Tally(mix(tally.mean, found, share), tally.rounds + 1.0, mix(tally.mean_square, luminance(found) * luminance(found), share));
}

// Adds the channel, in its colour, to each patch's light. The first channel starts afresh.
@compute @workgroup_size(64)
fn add_channel(@builtin(global_invocation_id) id: vec3u) {
    let index = scene.first + id.x;
    if index >= scene.end {
        return;
    }
    let channel = channel_at(job.channel);
    let light = tallies[index].mean * channel.color;
    let kept = f32(job.channel > 0u);
    states[index].soft = states[index].soft * kept + select(light, vec3f(0.0), channel.sharp);
    states[index].sharp = states[index].sharp * kept + select(vec3f(0.0), light, channel.sharp);
}

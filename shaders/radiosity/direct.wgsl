// The light that comes to each patch straight from one channel, by shadow rays. It is found in
// rounds, and a patch takes no more of them once its estimate is steady.

struct Tally {
    // Before the channel's colour.
    mean: vec3f,
    rounds: f32,
    // Of the rounds' luminances.
    mean_square: f32,
    // The luminance after the first rounds, and what later ones made of it before something moved.
    // While things move there are only the first, and this keeps their noise from showing.
    early: f32,
    gain: f32,
}

const FIRST_ROUNDS = 2.0;
const KEEP_UNDISTURBED = 0u;
const KEEP_NONE = 1u;
// The same, and the patches are the same ones too.
const KEEP_NONE_IN_PLACE = 2u;

fn estimate(tally: Tally) -> vec3f {
    return tally.mean * select(1.0, 1.0 + tally.gain, tally.rounds <= FIRST_ROUNDS);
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
    keeping: u32,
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
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let origin = select(entry(patches, scene.origins_at + index).x, index, job.keeping == KEEP_NONE_IN_PLACE);
    let channel = channel_at(job.channel);
    let place = place_of_patch(index);
    let start = vec4f(place.centre, 1.01 * place.radius);
    var kept = origin < NOTHING && job.keeping == KEEP_UNDISTURBED;
    for (var glow = 0u; kept && job.zone_count > 0u && glow < channel.glow_count; glow++) {
        let ball = float_look(channel.glows_at + 4u * glow);
        let is_sun = look(channel.glows_at + 4u * glow + 1u).w == SUN;
        kept = !sweeps_a_zone(start, select(ball, start + vec4f(ball.xyz, SUN_RADIUS), is_sun), select(1.0, FAR, is_sun));
    }
    if kept {
        tallies[index] = last_tallies[origin];
    } else if origin != NOTHING {
        let last = last_tallies[origin & ~STALE];
        tallies[index].gain = select(0.0, clamp(luminance(estimate(last)) / last.early - 1.0, -0.3, 0.3), last.early > 0.0);
    }
}

// Lists the patches that need more rounds.
@compute @workgroup_size(64)
fn sift_patches(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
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
    let place = item_of(id);
    if place >= scene.end {
        return;
    }
    let index = listed(place);
    let channel = channel_at(job.channel);
    let tally = tallies[index];
    let serial = entry(patches, scene.details_at + 3u * index + 2u).y;
    let round = u32(tally.rounds);
    let shift = evenly(serial, vec2u(0u));
    let start = fract(fraction(vec2u(reverseBits(round))).x + shift.x);
    let middle = spot_on(index, 0u);
    var slack = vec2f(0.0, 0.01);
    for (var which = 1u; which < SPOTS; which++) {
        let spot = spot_on(index, which);
        slack = max(slack, vec2f(distance(spot.point, middle.point), distance(spot.normal, middle.normal)));
    }
    var choice = start_choosing_near(channel, middle, slack);
    var sum = vec3f(0.0);
    for (var sample = 0u; sample < job.samples; sample++) {
        let number = round * job.samples + sample;
        let at = spot_on(index, 3u * sample + 5u * round + sample / SPOTS);
        let square = vec2f((f32(sample) + start) / f32(job.samples), fract(golden(number) + shift.y));
        let ray = sample_light(channel, &choice, at, square);
        sum += select(vec3f(0.0), ray.lux, is_open(at.point, ray.direction, ray.reach));
    }
    let found = sum / f32(job.samples);
    let share = 1.0 / (tally.rounds + 1.0);
    let mean = mix(tally.mean, found, share);
    let early = select(tally.early, luminance(mean), tally.rounds < FIRST_ROUNDS);
    tallies[index] = Tally(mean, tally.rounds + 1.0, mix(tally.mean_square, luminance(found) * luminance(found), share), early, tally.gain);
}

// Adds the channel, in its colour, to each patch's light. The first channel starts afresh.
@compute @workgroup_size(64)
fn add_channel(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let channel = channel_at(job.channel);
    let light = estimate(tallies[index]) * channel.color;
    let kept = f32(job.channel > 0u);
    states[index].soft = states[index].soft * kept + select(light, vec3f(0.0), channel.sharp);
    states[index].sharp = states[index].sharp * kept + select(vec3f(0.0), light, channel.sharp);
}

// Takes the noise of the links out of what is shown. The solution itself is left as it is.
//
// It is the à-trous filter of Schied et al., "Spatiotemporal Variance-Guided Filtering", 2017, over
// neighbouring patches rather than pixels: a patch is smoothed only while it is noisy, and not
// across a bend in the light that its noise cannot explain.

// Noise below this share of a patch's light cannot be seen.
const UNSEEN = 0.003;

struct Job {
    level: u32,
}

@group(1) @binding(0) var<storage> job: Job;
@group(1) @binding(1) var<storage, read_write> states: array<State>;
@group(1) @binding(2) var input: Table;
@group(1) @binding(3) var output: OutputTable;

struct Gathered {
    // Bounced irradiance, and the share of sky.
    light: vec4f,
    noise: f32,
}

fn gathered_at(index: u32) -> Gathered {
    let bits = entry(input, index);
    return Gathered(vec4f(bitcast<vec3f>(bits.xyz), pow(f32(bits.w & 0xffffu) / 65535.0, 2.0)), bitcast<f32>(bits.w & 0xffff0000u));
}

fn put(index: u32, it: Gathered) {
    let rest = (bitcast<u32>(it.noise) & 0xffff0000u) | u32(sqrt(saturate(it.light.w)) * 65535.0 + 0.5);
    textureStore(output, place_of(index), vec4u(bitcast<vec3u>(it.light.rgb), rest));
}

fn brightness(light: vec4f) -> f32 {
    return luminance(light.rgb + light.w * scene.sky);
}

@compute @workgroup_size(64)
fn begin(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index < scene.end {
        let state = states[index];
        put(index, Gathered(vec4f(max(state.bounced, vec3f(0.0)), state.sky), sqrt(state.variance / f32(32u * lists_of(index).w))));
    }
}

// Two opposite taps, as one.
struct Pair {
    light: vec4f,
    variance: f32,
    weight: f32,
}

fn pair_of(taps: vec2u) -> Pair {
    let a = gathered_at(taps.x & 0xffffffu);
    let b = gathered_at(taps.y & 0xffffffu);
    let weights = vec2f(taps >> vec2u(24u)) / 255.0;
    let shares = weights / max(weights.x + weights.y, 1e-6);
    return Pair(a.light * shares.x + b.light * shares.y, a.noise * a.noise * shares.x + b.noise * b.noise * shares.y, weights.x + weights.y);
}

@compute @workgroup_size(64)
fn smooth_once(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let taps = scene.taps_at + 2u * (job.level * scene.patch_count + index);
    let straight = entry(patches, taps);
    let slanted = entry(patches, taps + 1u);
    let pairs = array(pair_of(straight.xy), pair_of(straight.zw), pair_of(slanted.xy), pair_of(slanted.zw));
    let own = gathered_at(index);
    // A patch whose links all missed a bright spot does not know that it is noisy, but its neighbours do.
    let weights = vec4f(pairs[0].weight, pairs[1].weight, pairs[2].weight, pairs[3].weight);
    let variances = vec4f(pairs[0].variance, pairs[1].variance, pairs[2].variance, pairs[3].variance);
    let noise = sqrt((own.noise * own.noise + dot(weights, variances)) / (1.0 + dot(weights, vec4f(1.0))));
    let all = brightness(own.light) + luminance(states[index].soft + states[index].sharp);
    let need = saturate(noise / (UNSEEN * all + 1e-30) - 1.0);
    let lights = mat4x4f(pairs[0].light, pairs[1].light, pairs[2].light, pairs[3].light);
    let bends = (vec4f(brightness(lights[0]), brightness(lights[1]), brightness(lights[2]), brightness(lights[3])) - brightness(own.light)) / (2.5 * noise + 1e-30);
    let kept = weights * need * exp(-min(bends * bends, vec4f(60.0)) * f32(job.level > 0u));
    let total = 1.0 + dot(kept, vec4f(1.0));
    let left = (1.0 + 0.5 * dot(kept, kept)) / (total * total);
    // After the first level, the taps share some of their noise.
    put(index, Gathered((own.light + lights * kept) / total, noise * sqrt(select(mix(left, 1.0, 0.15), left, job.level == 0u))));
}

// Four lists of irradiance: all but lamps; direct but for lamps; bounced; and lamps.
@compute @workgroup_size(64)
fn present(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let gathered = gathered_at(index);
    let direct = states[index].soft + gathered.light.w * scene.sky;
    let count = scene.patch_count;
    textureStore(output, place_of(index), bitcast<vec4u>(vec4f(direct + gathered.light.rgb, gathered.noise)));
    textureStore(output, place_of(count + index), bitcast<vec4u>(vec4f(direct, 0.0)));
    textureStore(output, place_of(2u * count + index), bitcast<vec4u>(vec4f(gathered.light.rgb, 0.0)));
    textureStore(output, place_of(3u * count + index), bitcast<vec4u>(vec4f(states[index].sharp, 0.0)));
}

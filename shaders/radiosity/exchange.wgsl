// The two halves of a step toward B = E + R·F·B. Emission is counted as direct light, so links carry
// only what is reflected. An invocation writes only its own patch, so no sum's order varies.

// Even white paint absorbs a little, and a closed room of perfect reflectors would have no solution.
const MOST_REFLECTED = 0.97;

struct Job {
    // Gathers from the first bundle alone, and adds what the others last added to that.
    quick: u32,
    // Only patches with this much unsent power send it.
    least_power: f32,
}

@group(1) @binding(0) var<storage> job: Job;
@group(1) @binding(1) var<storage, read_write> states: array<State>;
@group(1) @binding(2) var links: Table;
// It has a black entry after the last patch's.
@group(1) @binding(3) var sent: Table;
// The radiosity that each patch had yet to send, and all that it reflects.
@group(1) @binding(4) var<storage, read_write> reports: array<vec2f>;
@group(1) @binding(5) var sending: OutputTable;

struct Sum {
    light: vec3f,
    sky: f32,
    squares: f32,
}

fn follow(sum: ptr<function, Sum>, link: u32) {
    let source = link & ~STALE;
    let light = float_entry(sent, min(source, scene.patch_count));
    let sky = f32(source == SKY);
    let brightness = light.w + sky * luminance(scene.sky);
    *sum = Sum((*sum).light + light.rgb, (*sum).sky + sky, (*sum).squares + brightness * brightness);
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let lists = lists_of(index);
    let entries = 8u * select(lists.w, 1u, job.quick != 0u);
    var sum = Sum();
    var first = vec3f(0.0);
    for (var step = 0u; step < entries; step++) {
        let four = entry(links, 8u * lists.z + step);
        follow(&sum, four.x);
        follow(&sum, four.y);
        follow(&sum, four.z);
        follow(&sum, four.w);
        first = select(first, sum.light / 32.0, step == 7u);
    }
    if job.quick != 0u {
        states[index].bounced = first + states[index].correction;
        return;
    }
    let count = f32(4u * entries);
    let mean = luminance(sum.light + sum.sky * scene.sky) / count;
    states[index].bounced = sum.light / count;
    states[index].sky = sum.sky / count;
    states[index].variance = max(sum.squares / count - mean * mean, 0.0);
    states[index].correction = sum.light / count - first;
}

@compute @workgroup_size(64)
fn send(@builtin(global_invocation_id) id: vec3u) {
    let index = item_of(id);
    if index >= scene.end {
        return;
    }
    let paint = entry(patches, scene.details_at + 3u * index + 1u);
    let material = MATERIAL_ENTRIES * paint.w;
    let reflectance = float_look(material).rgb * bitcast<vec3f>(paint.xyz) * (1.0 - float_look(material + 3u).z);
    let state = states[index];
    let radiosity = min(reflectance, vec3f(MOST_REFLECTED)) * max(irradiance(state), vec3f(0.0));
    let unsent = dot(abs(radiosity - state.sent), vec3f(1.0));
    reports[index] = vec2f(unsent, dot(radiosity, vec3f(1.0)));
    let area = float_entry(patches, scene.details_at + 3u * index + 2u).x;
    let told = select(state.sent, radiosity, unsent * area >= job.least_power);
    states[index].sent = told;
    textureStore(sending, place_of(index), bitcast<vec4u>(vec4f(told, luminance(told))));
}

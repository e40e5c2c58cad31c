// Form factors, as links: each is a ray from a patch, spread by the cosine, that stores the patch
// it meets. So F(i, j) is the share of i's links that hold j, and no row sums to more than one.
//
// An invocation makes four links of one bundle. It copies what the last solution had, and traces
// only those that are new or that a moved object may cross. A link's ray depends only on its patch
// and its number, so the others stay exactly as they were.

struct Job {
    // The least and the greatest corner of each.
    zones: array<vec4f, 8>,
    zone_count: u32,
    // Stale links are traced in one bundle of every `stride`, and wait in the others.
    stride: u32,
    phase: u32,
}

@group(1) @binding(0) var<storage> job: Job;
@group(1) @binding(1) var last_links: Table;
@group(1) @binding(2) var links: OutputTable;

fn touches_a_zone(centre: vec3f, radius: f32) -> bool {
    var touches = false;
    for (var zone = 0u; zone < job.zone_count; zone++) {
        touches |= all(centre + radius >= job.zones[2u * zone].xyz) && all(centre - radius <= job.zones[2u * zone + 1u].xyz);
    }
    return touches;
}

fn crosses_a_zone(origin: vec3f, direction: vec3f, reach: f32) -> bool {
    let inverse = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    var crosses = false;
    for (var zone = 0u; zone < job.zone_count; zone++) {
        let a = (job.zones[2u * zone].xyz - origin) * inverse;
        let b = (job.zones[2u * zone + 1u].xyz - origin) * inverse;
        let near = min(a, b);
        let far = max(a, b);
        crosses |= max(max(near.x, near.y), max(near.z, 0.0)) <= min(min(far.x, far.y), min(far.z, reach));
    }
    return crosses;
}

@compute @workgroup_size(64)
fn link(@builtin(global_invocation_id) id: vec3u) {
    // Neighbouring invocations take the same part of the hemisphere, so their rays walk together.
    let item = item_of(id);
    let bundle = item / 256u * 32u + item % 32u;
    let sector = item / 32u % 8u;
    if item >= scene.end || scene.bundles_at + bundle >= scene.heirs_at {
        return;
    }
    // Its patch, its number there, the bundle that it was, and its patch's serial.
    let about = entry(patches, scene.bundles_at + bundle);
    let before = about.z & ~STALE;
    let is_new = before == NOTHING;
    // A patch that something has just covered or uncovered cannot wait, and nor can any first bundle.
    let own = place_of_patch(about.x);
    let due = is_new || about.y == 0u || (about.y + about.w) % job.stride == job.phase || touches_a_zone(own.centre, own.radius);
    var old = entry(last_links, select(8u * before + sector, 0u, is_new));
    var made = vec4u(0u);
    for (var ring = 0u; ring < 4u; ring++) {
        let number = 4u * sector + ring;
        let shift = scramble(number);
        let at = spot_on(about.x, (shift.x >> 29u) + about.y + 3u * about.w);
        let square = (vec2f(f32(ring), f32(sector)) + evenly(about.w + 37u * about.y, shift)) / vec2f(4.0, 8.0);
        let direction = by_cosine(at.normal, square);

        var stale = (old.x | about.z) & STALE;
        var source = select(old.x & ~STALE, NOTHING, is_new);
        var reach = FAR;
        if source < SKY {
            let heirs = entry(patches, scene.heirs_at + 2u * source + ((number + about.y) & 1u));
            let heir = select(select(heirs.x, heirs.y, (about.w & 1u) != 0u), select(heirs.z, heirs.w, (about.w & 1u) != 0u), (about.w & 2u) != 0u);
            stale |= heir & STALE;
            source = heir & ~STALE;
            let there = place_of_patch(min(source, scene.patch_count - 1u));
            // The ray may have landed elsewhere on a larger patch, which this one was part of.
            reach = distance(there.centre, at.point) + 16.0 * there.radius;
        }
        stale |= select(0u, STALE, is_new || crosses_a_zone(at.point, direction, reach));
        let traced = stale != 0u && due;
        source = select(source | stale, source_along(at.point, direction, traced), traced);
        made = vec4u(made.yzw, source);
        old = old.yzwx;
    }
    textureStore(links, place_of(8u * bundle + sector), made);
}

// The first collider that a ball meets along a straight path, while the colliders move too.
//
// A ball is kept a thin skin off every surface, so that rounding never puts it on the wrong side.

override PLANES: u32 = 0u;
override BLOCKS: u32 = 0u;
override HOLLOWS: u32 = 0u;
override MESHES: u32 = 0u;
// Whether any of them moves in this step.
override MOVING: bool = false;

const MISSED = 2.0;
// In units of `slack_at`.
const SKIN = 30.0;
const LEAF = 0x80000000u;

struct Path {
    start: vec3f,
    end: vec3f,
    radius: f32,
    // The shares of the substep at which it starts and ends.
    during: vec2f,
}

struct Hit {
    // The share of the path before it, or MISSED.
    share: f32,
    // As the surface is at the path's end, and how far along it the end must move to be clear.
    normal: vec3f,
    depth: f32,
    velocity: vec3f,
    // Bounce, friction, and whether it kills.
    finish: vec3f,
}

fn largest(vector: vec3f) -> f32 {
    return max(vector.x, max(vector.y, vector.z));
}

// What rounding may do to a distance near a point.
fn slack_at(point: vec3f) -> f32 {
    return 5e-7 * (1.0 + largest(abs(point)));
}

fn chosen(known: Hit, found: Hit, wins: bool) -> Hit {
    return Hit(
        select(known.share, found.share, wins), select(known.normal, found.normal, wins), select(known.depth, found.depth, wins),
        select(known.velocity, found.velocity, wins), select(known.finish, found.finish, wins),
    );
}

fn earlier(known: Hit, found: Hit) -> Hit {
    return chosen(known, found, found.share < known.share);
}

// It is missed unless it is deeper than `slack`.
fn hit_on(solid: Solid, path: Path, share: f32, normal: vec3f, depth: f32, slack: f32) -> Hit {
    let velocity = select(vec3f(0.0), move_point(solid.flow, mix(path.start, path.end, share)), MOVING);
    return Hit(select(MISSED, share, depth > slack), normal, depth, velocity, vec3f(solid.bounce, solid.friction, solid.kills));
}

// Where a gap that changes evenly closes.
fn closing(gaps: vec2f) -> f32 {
    return saturate(gaps.x / max(gaps.x - gaps.y, 1e-20));
}

fn sweep_plane(solid: Solid, path: Path) -> Hit {
    let first = select(solid.end.y, mix(solid.start.y, solid.end.y, path.during.x), MOVING);
    let last = select(solid.end.y, mix(solid.start.y, solid.end.y, path.during.y), MOVING);
    let slack = slack_at(path.start) + 5e-7 * abs(last.w);
    let gaps = vec2f(dot(first, vec4f(path.start, 1.0)), dot(last, vec4f(path.end, 1.0))) - (path.radius + SKIN * slack);
    return hit_on(solid, path, closing(gaps), solid.end.y.xyz, -gaps.y, slack);
}

fn local_point(solid: Solid, point: vec3f, when: f32) -> vec3f {
    let last = move_point(solid.end, point);
    return select(last, mix(move_point(solid.start, point), last, when), MOVING);
}

fn world_vector(solid: Solid, local: vec3f) -> vec3f {
    return mat3x3f(solid.end.x.xyz, solid.end.y.xyz, solid.end.z.xyz) * local;
}

// The outward normal, and the signed distance.
fn distance_to(solid: Solid, local: vec3f) -> vec4f {
    let beyond = abs(local) - solid.half;
    let most = largest(beyond);
    let outside = max(beyond, vec3f(0.0));
    let way = select(step(vec3f(most), beyond), outside, most > 1e-12);
    let normal = unit(select(-way, way, local >= vec3f(0.0)));
    return vec4f(normal, length(outside) + min(most, 0.0) - solid.rounding);
}

// A convex solid lies behind each of its tangent planes, so going as far as the nearest one never
// oversteps. Each such move is a step of Newton's method.
fn sweep_block(solid: Solid, path: Path) -> Hit {
    let start = local_point(solid, path.start, path.during.x);
    let chord = local_point(solid, path.end, path.during.y) - start;
    let slack = slack_at(path.start) + slack_at(start);
    var share = 0.0;
    var near = vec4f(0.0);
    var depth = 0.0;
    for (var attempt = 0u; attempt < 12u; attempt++) {
        near = distance_to(solid, start + chord * share);
        let gap = near.w - (path.radius + SKIN * slack);
        depth = -gap - dot(near.xyz, chord) * (1.0 - share);
        if depth <= slack || gap <= SKIN * slack {
            break;
        }
        share += (1.0 - share) * closing(vec2f(gap, -depth));
    }
    return hit_on(solid, path, share, world_vector(solid, near.xyz), depth, slack);
}

// A path that ends inside a convex solid has stayed inside it.
fn sweep_hollow(solid: Solid, path: Path) -> Hit {
    let start = local_point(solid, path.start, path.during.x);
    let end = local_point(solid, path.end, path.during.y);
    let slack = slack_at(path.start) + slack_at(start);
    let depth = distance_to(solid, end).w + path.radius + SKIN * slack;
    let outward = distance_to(solid, end).xyz;
    let share = closing(vec2f(dot(outward, end - start) - depth, -depth));
    return hit_on(solid, path, share, -world_vector(solid, outward), depth, slack);
}

// The weights of the corners for the foot of a point, and how far that is inside the edges.
fn foot_in(corners: mat3x3f, point: vec3f) -> vec4f {
    let normal = normal_of(corners);
    let edges = mat3x3f(corners[2] - corners[1], corners[0] - corners[2], corners[1] - corners[0]);
    let areas = vec3f(
        dot(cross(edges[0], point - corners[1]), normal),
        dot(cross(edges[1], point - corners[2]), normal),
        dot(cross(edges[2], point - corners[0]), normal),
    );
    let lengths = max(vec3f(length(edges[0]), length(edges[1]), length(edges[2])), vec3f(1e-20));
    let kept = max(areas, vec3f(0.0));
    return vec4f(kept / max(kept.x + kept.y + kept.z, 1e-30), -largest(-areas / lengths));
}

// Where the gap to a triangle's plane comes down to a level. That of one that turns does not
// change evenly, so it is found by false position, and never on the far side.
fn share_at(level: f32, first: mat3x3f, last: mat3x3f, path: Path, side: f32, gaps: vec2f, turns: bool) -> f32 {
    var shares = vec2f(0.0, 1.0);
    var above = gaps - level;
    var share = closing(above);
    if !turns || above.x <= 0.0 || above.y >= 0.0 {
        return share;
    }
    for (var attempt = 0u; attempt < 12u; attempt++) {
        let now = first + (last - first) * share;
        let miss = side * dot(mix(path.start, path.end, share) - now[0], normal_of(now)) - level;
        if abs(miss) < 0.25 * level {
            return share;
        }
        shares = select(vec2f(shares.x, share), vec2f(share, shares.y), miss > 0.0);
        above = select(vec2f(above.x, miss), vec2f(miss, above.y), miss > 0.0);
        share = mix(shares.x, shares.y, closing(above));
    }
    return shares.x;
}

// It is met where the ball touches its face, or failing that, if the ball's middle would cross it.
// Both sides are solid.
fn sweep_triangle(start: mat3x3f, motion: mat3x3f, path: Path) -> Hit {
    let shares = span.shares.x + (span.shares.y - span.shares.x) * path.during;
    let first = start + motion * shares.x;
    let last = start + motion * shares.y;
    let side = select(-1.0, 1.0, dot(path.start - first[0], normal_of(first)) >= 0.0);
    let normals = mat2x3f(normal_of(first), normal_of(last)) * side;
    let gaps = vec2f(dot(path.start - first[0], normals[0]), dot(path.end - last[0], normals[1]));
    let slack = max(slack_at(path.start), slack_at(first[0]));
    let skin = SKIN * slack;
    let reach = path.radius + skin;

    let turn = distance(normals[0], normals[1]);
    let touch = share_at(reach, first, last, path, side, gaps, MOVING && turn > 0.0);
    let graze = share_at(skin, first, last, path, side, gaps, MOVING && turn > 0.0);
    let crossing = graze + (1.0 - graze) * closing(vec2f(min(skin, gaps.x), gaps.y));
    let at_touch = foot_in(first + (last - first) * touch, mix(path.start, path.end, touch));
    let at_crossing = foot_in(first + (last - first) * crossing, mix(path.start, path.end, crossing));
    let touches = gaps.y < min(reach, gaps.x) - slack && at_touch.w >= -skin;
    // The edges of one that turns are given some room.
    let crosses = gaps.y < min(0.5 * skin, gaps.x) && at_crossing.w >= -skin - turn * abs(gaps.x - gaps.y);

    let has_area = dot(normals[0], normals[0]) * dot(normals[1], normals[1]) > 0.5;
    let share = select(MISSED, select(graze, touch, touches), has_area && (touches || crosses));
    let wanted = select(skin, min(reach, 0.5 * (reach + gaps.x)), touches);
    let velocity = motion * select(at_crossing.xyz, at_touch.xyz, touches) * ((span.shares.y - span.shares.x) / law.seconds);
    return Hit(share, normals[1], wanted - gaps.y, velocity, vec3f(0.0));
}

// Of triangles that are met at once the first in the mesh wins, so the shape of the tree has no say.
fn sweep_mesh(mesh: u32, solid: Solid, path: Path, known: Hit) -> Hit {
    let sections = sections_of(surfaces, mesh);
    let chord = path.end - path.start;
    let inverse = 1.0 / select(chord, vec3f(1e-12), abs(chord) < vec3f(1e-12));
    let grown = path.radius + 4.0 * SKIN * slack_at(path.start);
    var best = known;
    var best_triangle = 0u;
    var next = sections.nodes;
    while next < sections.end {
        var found = 0u;
        loop {
            let low = fetch(surfaces, next);
            let a = (bitcast<vec3f>(low.xyz) - grown - path.start) * inverse;
            let b = (bitcast<vec3f>(fetch(surfaces, next + 1u).xyz) + grown - path.start) * inverse;
            let enters = max(largest(min(a, b)), 0.0) <= min(-largest(-max(a, b)), 1.0);
            found = select(0u, low.w, enters && low.w >= LEAF);
            next += 2u * select(low.w, 1u, enters || low.w >= LEAF);
            continuing {
                break if found != 0u || next >= sections.end;
            }
        }
        let corners = fetch(surfaces, sections.triangles + (found & ~LEAF)).xyz;
        let start = corners_at(surfaces, sections, corners, 0u);
        var hit = sweep_triangle(start, corners_at(surfaces, sections, corners, 1u) - start, path);
        hit.finish = vec3f(solid.bounce, solid.friction, solid.kills);
        let wins = found != 0u && (hit.share < best.share || (hit.share == best.share && found < best_triangle));
        best = chosen(best, hit, wins);
        best_triangle = select(best_triangle, found, wins);
    }
    return best;
}

fn sweep(path: Path) -> Hit {
    var hit = Hit(MISSED, UP, 0.0, vec3f(0.0), vec3f(0.0));
    if PLANES > 0u {
        hit = sweep_plane(first_solid, path);
    }
    for (var index = 1u; index < PLANES; index++) {
        hit = earlier(hit, sweep_plane(around.solids[index], path));
    }
    for (var index = 0u; index < BLOCKS; index++) {
        hit = earlier(hit, sweep_block(around.solids[PLANES + index], path));
    }
    for (var index = 0u; index < HOLLOWS; index++) {
        hit = earlier(hit, sweep_hollow(around.solids[PLANES + BLOCKS + index], path));
    }
    for (var index = 0u; index < MESHES; index++) {
        hit = sweep_mesh(index, around.solids[PLANES + BLOCKS + HOLLOWS + index], path, hit);
    }
    return hit;
}

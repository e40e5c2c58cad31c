// Rays through the threaded hierarchy of crates/scene/src/bvh.rs.
//
// An invocation casts few rays, because Mesa 22 ends its loops after 65,535 iterations in all.

override CUTOUTS: bool = false;

const LEAF = 0x80000000u;
// Triangles are this much larger than they are, so that no ray slips between two.
const HAIR = 4e-6;

// What a ray passes through.
const THROUGH_GLASS = 1u;
const THROUGH_BACKS = 2u;
// Any hit will do.
const SHADOW = 4u;

struct Hit {
    distance: f32,
    // Twice the triangle, and one more for its back. NOTHING if there was no hit.
    face: u32,
    uv: vec2f,
}

fn trace(origin: vec3f, direction: vec3f, reach: f32, manner: u32) -> Hit {
    let inverse = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    let scale = scene.grid_step * inverse;
    let shift = (scene.grid_origin - origin) * inverse;
    var hit = Hit(reach, NOTHING, vec2f(0.0));
    var next = select(scene.corners_at, 0u, reach > 0.0);
    while next < scene.corners_at {
        var found = 0u;
        loop {
            let node = entry(world, next);
            let a = vec3f(vec3i(node.xyz & vec3u(0xffffu))) * scale + shift;
            let b = vec3f(vec3i(node.xyz >> vec3u(16u))) * scale + shift;
            let near = min(a, b);
            let far = max(a, b);
            let enters = max(max(near.x, near.y), max(near.z, 0.0)) <= min(min(far.x, far.y), min(far.z, hit.distance));
            let is_leaf = node.w >= LEAF;
            found = select(0u, node.w, enters && is_leaf);
            next = select(node.w, next + 1u, enters || is_leaf);
            continuing {
                break if found != 0u || next >= scene.corners_at;
            }
        }
        let index = found & ~LEAF;
        let it = triangle_at(index);
        let across = cross(direction, it.along_v);
        let from_corner = origin - it.corner;
        let up = cross(from_corner, it.along_u);
        let area = dot(it.along_u, across);
        let solved = vec3f(dot(from_corner, across), dot(direction, up), dot(it.along_v, up)) / area;
        let back = (area > 0.0) == ((it.flags & MIRRORED) != 0u);
        // Of two faces back to back, the one that faces the ray is met.
        let distance = solved.z * select(1.0, 1.00001, back);
        var meets = found != 0u && area != 0.0 && min(solved.x, solved.y) >= -HAIR && solved.x + solved.y <= 1.0 + HAIR && distance > 0.0 && distance < hit.distance;
        meets &= (manner & THROUGH_GLASS) == 0u || (it.flags & CLEAR) == 0u;
        meets &= (manner & THROUGH_BACKS) == 0u || !back || (it.flags & TWO_SIDED) != 0u;
        if CUTOUTS && (manner & THROUGH_GLASS) != 0u && meets && (it.flags & CUT_OUT) != 0u {
            meets = texel(material_of(it.flags), COLOR_MAP, attributes_of(index), solved.xy, 0.0).a >= it.cutoff;
        }
        hit.distance = select(hit.distance, distance, meets);
        hit.face = select(hit.face, 2u * index + u32(back), meets);
        hit.uv = select(hit.uv, solved.xy, meets);
        next = select(next, scene.corners_at, meets && (manner & SHADOW) != 0u);
    }
    return hit;
}

fn is_open(origin: vec3f, direction: vec3f, reach: f32) -> bool {
    return trace(origin, direction, reach, THROUGH_GLASS | SHADOW).face == NOTHING;
}

// The patch that light comes from along a ray, or SKY, or NOTHING.
fn source_along(origin: vec3f, direction: vec3f, wanted: bool) -> u32 {
    let hit = trace(origin, direction, select(0.0, FAR, wanted), THROUGH_GLASS);
    if hit.face == NOTHING {
        return select(NOTHING, SKY, direction.y > 0.0);
    }
    return patch_at(hit.face, hit.uv);
}

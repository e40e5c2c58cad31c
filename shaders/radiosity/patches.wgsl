// Reading the patches. CPU side: crates/radiosity/src/patches/table.rs.

const SPOTS = 8u;

struct Place {
    centre: vec3f,
    radius: f32,
    // Not of unit length.
    normal: vec3f,
}

fn place_of_patch(index: u32) -> Place {
    let bits = entry(patches, scene.places_at + index);
    let normal = unpack_direction(((bits.w & 0xffu) << 8u) | ((bits.w & 0xff00u) << 16u) | 0x00800080u);
    return Place(bitcast<vec3f>(bits.xyz), bitcast<f32>(bits.w & 0xffff0000u), normal);
}

// The first and the end of its entries of neighbours, its first bundle, and how many it has.
fn lists_of(index: u32) -> vec4u {
    return entry(patches, scene.details_at + 3u * index);
}

// A point just off a patch, where rays start.
struct Spot {
    point: vec3f,
    normal: vec3f,
}

fn spot_on(index: u32, which: u32) -> Spot {
    let bits = entry(patches, scene.spots_at + SPOTS * index + which % SPOTS);
    return Spot(bitcast<vec3f>(bits.xyz), unit(unpack_direction(bits.w)));
}

// Walks a face's tree of cuts. It gives NOTHING on the back of a one-sided triangle.
fn patch_at(face: u32, uv: vec2f) -> u32 {
    var fork = vec4u(0u, 0u, 0u, face);
    loop {
        fork = entry(patches, fork.w + u32(dot(bitcast<vec3f>(fork.xyz), vec3f(uv, 1.0)) > 0.0));
        continuing {
            break if fork.w == 0u;
        }
    }
    return fork.x;
}

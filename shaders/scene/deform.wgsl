// Morphing, then skinning: one invocation per vertex, one workgroup per block of vertices.
// The layout of `rest` is in crates/scene/src/blocks.rs. The method of the dual quaternion blend,
// and its CPU twin, are in crates/core/src/deform.rs.
// A skinned vertex ends in world space; one that is only morphed stays in its mesh's.

const BLOCK = 64u;
const UNSKINNED = 0u;
const LINEAR = 1u;

override SKINNING: u32;
override MORPHS: bool;
override TANGENTS: bool;
// Whether vertices have more than one set of four influences.
override MORE_SETS: bool;

// Where things start, in entries.
struct Launch {
    // In `rest`: this dispatch's first block.
    blocks: u32,
    // In `pose`: three rows for each joint.
    matrices: u32,
    // In `pose`: a rotation and three rows of stretch for each joint.
    splits: u32,
    unused: u32,
}

@group(0) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var rest: Table;
@group(0) @binding(2) var pose: Table;
// Position and packed normal.
@group(0) @binding(3) var<storage, read_write> vertices: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> tangents: array<u32>;

struct Blend {
    // The joints' matrices; for dual quaternions, only their stretches.
    matrix: Affine,
    real: vec4f,
    dual: vec4f,
}

fn rows_at(first: u32) -> Affine {
    return Affine(float_entry(pose, first), float_entry(pose, first + 1u), float_entry(pose, first + 2u));
}

fn rotate(by: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(by.xyz, cross(by.xyz, vector) + by.w * vector);
}

fn add_joint(so_far: Blend, joint: u32, weight: f32, position: vec3f, pivot: vec4f) -> Blend {
    var blend = so_far;
    var matrix = rows_at(launch.matrices + 3u * joint);
    if SKINNING > LINEAR {
        let alone = move_point(matrix, position);
        let rotation = float_entry(pose, launch.splits + 4u * joint);
        let share = rotation * select(weight, -weight, dot(rotation, pivot) < 0.0);
        blend.real += share;
        blend.dual += vec4f(share.w * alone + cross(alone, share.xyz), -dot(alone, share.xyz));
        matrix = rows_at(launch.splits + 4u * joint + 1u);
    }
    blend.matrix.x += weight * matrix.x;
    blend.matrix.y += weight * matrix.y;
    blend.matrix.z += weight * matrix.z;
    return blend;
}

fn halves(words: vec2u) -> vec4u {
    return vec4u(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u);
}

// `four` holds four joints and their weights, in 16 bits each.
fn add_four(so_far: Blend, four: vec4u, first_joint: u32, position: vec3f, pivot: vec4f) -> Blend {
    let joints = halves(four.xy) + first_joint;
    let weights = vec4f(vec4i(halves(four.zw))) * (1.0 / 65535.0);
    var blend = add_joint(so_far, joints.x, weights.x, position, pivot);
    blend = add_joint(blend, joints.y, weights.y, position, pivot);
    blend = add_joint(blend, joints.z, weights.z, position, pivot);
    return add_joint(blend, joints.w, weights.w, position, pivot);
}

@compute @workgroup_size(BLOCK)
fn deform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // Its planes, its skin's first joint, its node's first morph weight, and its header.
    let block = entry(rest, launch.blocks + group.x);
    var plane = block.x + lane;
    let vertex = entry(rest, plane);
    var position = bitcast<vec3f>(vertex.xyz);
    var normal = unpack_direction(vertex.w);
    var tangent = vec4f(0.0);
    if TANGENTS {
        plane += BLOCK;
        tangent = float_entry(rest, plane);
    }

    if MORPHS {
        normal = unit(normal);
        let count = entry(rest, block.w).y;
        for (var index = 1u; index <= count; index++) {
            let morph = entry(rest, block.w + index);
            let weight = float_entry(pose, block.z + morph.x).x;
            if weight != 0.0 {
                position += weight * float_entry(rest, morph.y + lane).xyz;
                normal += weight * float_entry(rest, morph.z + lane).xyz;
                if TANGENTS {
                    tangent += weight * float_entry(rest, morph.w + lane);
                }
            }
        }
    }

    if SKINNING != UNSKINNED {
        let four = entry(rest, plane + BLOCK);
        var pivot = vec4f(0.0);
        if SKINNING > LINEAR {
            // The heaviest joint comes first.
            pivot = float_entry(pose, launch.splits + 4u * (block.y + (four.x & 0xffffu)));
        }
        var blend = add_four(Blend(), four, block.y, position, pivot);
        if MORE_SETS {
            let count = entry(rest, block.w).x;
            for (var index = 2u; index <= count; index++) {
                blend = add_four(blend, entry(rest, plane + index * BLOCK), block.y, position, pivot);
            }
        }
        normal = move_normal(blend.matrix, normal);
        tangent = vec4f(move_vector(blend.matrix, tangent.xyz), select(tangent.w, -tangent.w, mirrors(blend.matrix)));
        if SKINNING > LINEAR {
            let scale = inverseSqrt(dot(blend.real, blend.real));
            let real = blend.real * scale;
            let dual = blend.dual * scale;
            position = real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz);
            normal = rotate(real, normal);
            tangent = vec4f(rotate(real, tangent.xyz), tangent.w);
        } else {
            position = move_point(blend.matrix, position);
        }
    }

    let slot = group.x * BLOCK + lane;
    vertices[slot] = vec4u(bitcast<vec3u>(position), pack_direction(normal));
    if TANGENTS {
        tangents[slot] = pack_tangent(tangent.xyz, tangent.w < 0.0);
    }
}

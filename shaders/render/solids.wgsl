// Particles as spheres, each ray cast within a quad that faces the eye, and as leaves.

override MULTISAMPLED: bool = false;

struct Solids {
    lift: f32,
    roughness: f32,
    leaf_corners: u32,
}

@group(1) @binding(0) var<uniform> solids: Solids;
@group(1) @binding(1) var particles: texture_2d<u32>;
// A position and a packed normal for each corner of a leaf's triangles.
@group(1) @binding(2) var leaf: texture_2d<u32>;

fn lit(color: vec3f, world: vec3f, normal: vec3f) -> vec4f {
    let surface = Surface(color, vec3f(0.04), 1.0, 0.0, solids.roughness, 0.0, 0.0, normal, unit(toward_eye(world)));
    return vec4f(tone_map(reflect_ambient(surface, vec3f(0.0)) + reflect_lights(surface, world, normal)), 1.0);
}

struct OnSphere {
    @builtin(position) pixel: vec4f,
    // The outline is the unit circle.
    @location(0) disc: vec2f,
    // From the centre, in radii.
    @location(1) offset: vec3f,
    // The centre and the radius.
    @location(2) @interpolate(flat) ball: vec4f,
    @location(3) @interpolate(flat) color: vec3f,
}

@vertex
fn place_sphere(@builtin(vertex_index) vertex: u32) -> OnSphere {
    let particle = particle_at(particles, vertex / 6u);
    let centre = on_particle(particle, vec3f(0.0), solids.lift);
    let radius = 0.5 * particle.size;
    let toward = toward_eye(centre);
    let facing = unit(toward);
    let across = unit(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(facing.y) > 0.9), facing));
    // The cone of rays that graze it is wider than the sphere where it passes the centre.
    let squared_cosine = 1.0 - view.perspective * radius * radius / dot(toward, toward);
    let disc = corner_of(vertex);
    let offset = (across * disc.x + cross(facing, across) * disc.y) * inverseSqrt(max(squared_cosine, 1e-4));
    let clip = if_alive(min(radius, squared_cosine), to_clip(centre + offset * radius));
    return OnSphere(clip, disc, offset, vec4f(centre, radius), particle.color.rgb);
}

struct Cast {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) samples: u32,
}

// Which samples are within the outline. Their places are the standard ones for four.
fn samples_within(disc: vec2f) -> u32 {
    let right = dpdx(disc);
    let down = dpdy(disc);
    if !MULTISAMPLED {
        return u32(dot(disc, disc) <= 1.0);
    }
    let sample_x = vec4f(-0.125, 0.375, -0.375, 0.125);
    let sample_y = vec4f(-0.375, -0.125, 0.125, 0.375);
    let x = disc.x + right.x * sample_x + down.x * sample_y;
    let y = disc.y + right.y * sample_x + down.y * sample_y;
    return dot(vec4u(x * x + y * y <= vec4f(1.0)), vec4u(1u, 2u, 4u, 8u));
}

@fragment
fn sphere(in: OnSphere) -> Cast {
    let samples = samples_within(in.disc);
    if samples == 0u {
        discard;
    }
    let back = unit(toward_eye(in.ball.xyz + in.offset * in.ball.w));
    let nearest = in.offset - back * dot(in.offset, back);
    // A pixel whose middle misses takes a point just inside the rim.
    let normal = unit(nearest + back * sqrt(max(1.0 - dot(nearest, nearest), 0.04)));
    let world = in.ball.xyz + normal * in.ball.w;
    let clip = to_clip(world);
    return Cast(lit(in.color, world, normal), saturate(clip.z / clip.w), samples);
}

// The disc through its centre casts the same shadow, and none on the sphere's own lit side.
@fragment
fn sphere_shadow(in: OnSphere) {
    if dot(in.disc, in.disc) > 1.0 {
        discard;
    }
}

struct OnLeaf {
    @builtin(position) pixel: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec3f,
}

@vertex
fn place_leaf(@builtin(vertex_index) vertex: u32) -> OnLeaf {
    let particle = particle_at(particles, vertex / solids.leaf_corners);
    let corner = textureLoad(leaf, place_of(vertex % solids.leaf_corners), 0);
    let world = on_particle(particle, bitcast<vec3f>(corner.xyz), solids.lift);
    let normal = rotated(particle.rotation, unit(unpack_direction(corner.w)));
    return OnLeaf(if_alive(particle.size, to_clip(world)), world, normal, particle.color.rgb);
}

@fragment
fn shade_leaf(in: OnLeaf, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return lit(in.color, in.world, unit(select(-in.normal, in.normal, front)));
}

@fragment
fn leaf_shadow() {}

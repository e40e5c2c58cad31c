// What is drawn over the scene to explain it: edges, normals, bones and strokes.

override EDGE_BRIGHTNESS: f32 = 0.0;

struct Tinted {
    @builtin(position) pixel: vec4f,
    @location(0) color: vec4f,
}

// A little nearer than it is, so that a line shows on the surface that it lies in.
fn over_surface(world: vec3f) -> vec4f {
    return to_clip(world + toward_eye(world) * 0.002);
}

@vertex
fn edge(vertex: Placed) -> Tinted {
    return Tinted(over_surface(world_position(vertex)), vec4f(vec3f(EDGE_BRIGHTNESS), 0.7));
}

// One instance for each vertex of the mesh.
@vertex
fn normal(vertex: Placed, @builtin(vertex_index) end: u32) -> Tinted {
    let world = world_position(vertex) + world_normal(vertex) * view.normal_length * f32(end);
    return Tinted(over_surface(world), vec4f(0.1, 0.7, 1.0, 0.75));
}

// An octahedron from `head` to `tail`, of 24 vertices. `side` goes from its axis to one corner.
@vertex
fn bone(
    @location(0) head: vec3f, @location(1) tail: vec3f, @location(2) side: vec3f,
    @location(3) color: vec4f, @builtin(vertex_index) index: u32,
) -> Tinted {
    let face = index / 3u;
    let at_tail = face >= 4u;
    let other_side = cross(unit(tail - head), side);
    let angles = (f32(face) + select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), at_tail)) * 1.5707963;
    let waist = mix(head, tail, 0.15);
    let a = waist + side * cos(angles.x) + other_side * sin(angles.x);
    let b = waist + side * cos(angles.y) + other_side * sin(angles.y);
    let tip = select(head, tail, at_tail);
    let world = select(select(a, b, index % 3u == 1u), tip, index % 3u == 2u);
    let light = unit(unit(toward_eye(waist)) + vec3f(0.3, 0.6, 0.0));
    let lit = saturate(dot(unit(cross(unit(b - a), unit(tip - a))), light));
    return Tinted(to_clip(world), vec4f(color.rgb * (0.2 + 0.8 * lit), color.a));
}

@fragment
fn tint(in: Tinted) -> @location(0) vec4f {
    return vec4f(in.color.rgb * in.color.a, in.color.a);
}

struct Capsule {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    // In pixels, along the stroke from its start, and across it.
    @location(1) at: vec2f,
    @location(2) @interpolate(flat) length_and_radius: vec2f,
}

// A line with round ends and a width in points; a dot if its ends meet. A strip of 4 vertices.
@vertex
fn stroke(
    @location(0) start: vec3f, @location(1) end: vec3f, @location(2) width: f32,
    @location(3) color: vec4f, @builtin(vertex_index) corner: u32,
) -> Capsule {
    let clip_start = to_clip(start);
    let clip_end = to_clip(end);
    let origin = clip_start.xy / clip_start.w * view.size * 0.5;
    let span = clip_end.xy / clip_end.w * view.size * 0.5 - origin;
    let extent = length(span);
    let along = select(vec2f(1.0, 0.0), span / extent, extent > 1e-3);
    let radius = 0.5 * width * view.pixels_per_point;
    let margin = radius + 1.0 + view.pixels_per_point;
    let at = vec2f(select(-margin, extent + margin, (corner & 1u) != 0u), select(-margin, margin, corner >= 2u));
    let screen = (origin + along * at.x + vec2f(-along.y, along.x) * at.y) * 2.0 / view.size;
    // A stroke with an end behind the camera is put beyond the depth range, and so dropped.
    let depth = select(2.0, 0.5, min(clip_start.w, clip_end.w) > 0.0);
    return Capsule(vec4f(screen, depth, 1.0), color, at, vec2f(extent, radius));
}

// A dark rim keeps it readable on any colour.
@fragment
fn capsule(in: Capsule) -> @location(0) vec4f {
    let outside = length(vec2f(in.at.x - clamp(in.at.x, 0.0, in.length_and_radius.x), in.at.y)) - in.length_and_radius.y;
    let core = saturate(0.5 - outside);
    let rim = saturate(0.5 + view.pixels_per_point - outside) * 0.7;
    return vec4f(in.color.rgb * core, max(core, rim)) * in.color.a;
}

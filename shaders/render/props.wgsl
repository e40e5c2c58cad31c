// The balls, rods and names of a diagram, which are lit and hidden like the scene's own meshes.

// crates/render/src/passes/props.rs has the same.
const BALL_SIDES = 24u;
const BALL_BANDS = 12u;
const ROD_SIDES = 5u;
const TAU = 6.2831853;

struct Rod {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) radius: f32,
    @location(3) color: vec4f,
}

struct OnProp {
    @builtin(position) pixel: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
}

// Nothing is thinner than a pixel, so that a far wire does not break up.
fn on_prop(rod: Rod, middle: vec3f, normal: vec3f) -> OnProp {
    let pixel = 2.0 * to_clip(middle).w / (view.size.y * length(transpose(view.clip_from_world)[1].xyz));
    let world = middle + normal * max(rod.radius, 0.6 * pixel);
    return OnProp(to_clip(world), world, normal, rod.color);
}

// One strip, which goes round band after band.
@vertex
fn ball(rod: Rod, @builtin(vertex_index) corner: u32) -> OnProp {
    let along = corner >> 1u;
    let down = 0.5 * TAU * f32(along / (BALL_SIDES + 1u) + (corner & 1u)) / f32(BALL_BANDS);
    let round = TAU * f32(along % (BALL_SIDES + 1u) % BALL_SIDES) / f32(BALL_SIDES);
    return on_prop(rod, rod.start, vec3f(sin(down) * cos(round), cos(down), sin(down) * sin(round)));
}

// A little longer than it is, to close the joints of a bend.
@vertex
fn rod(rod: Rod, @builtin(vertex_index) corner: u32) -> OnProp {
    let axis = unit(rod.end - rod.start);
    let side = unit(cross(axis, select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(axis.y) > 0.9)));
    let round = TAU * f32((corner >> 1u) % ROD_SIDES) / f32(ROD_SIDES);
    let more = 0.4 * rod.radius * axis;
    let middle = select(rod.start - more, rod.end + more, (corner & 1u) != 0u);
    return on_prop(rod, middle, side * cos(round) + cross(axis, side) * sin(round));
}

@fragment
fn solid(in: OnProp) -> @location(0) vec4f {
    let surface = Surface(in.color.rgb, vec3f(0.04), 1.0, 0.0, 0.35, 0.0, 0.0, unit(in.normal), unit(toward_eye(in.world)));
    let key = lighting.lights[0];
    return vec4f(tone_map(reflect_ambient(surface, vec3f(0.0)) + reflect_light(surface, key.position) * key.color), 1.0);
}

// Like a bubble, it shows most at its rim. The result is premultiplied.
@fragment
fn ghost(in: OnProp) -> @location(0) vec4f {
    let facing = dot(unit(in.normal), unit(toward_eye(in.world)));
    let rim = 1.0 - saturate(facing);
    return vec4f(in.color.rgb, 1.0) * in.color.a * (0.015 + 0.8 * rim * rim * rim) * step(-0.1, facing);
}

// Rows of text, eight times as wide as they are high.
@group(1) @binding(0) var lettering: texture_2d<f32>;
@group(1) @binding(1) var lettering_sampler: sampler;

struct OnLabel {
    @builtin(position) pixel: vec4f,
    @location(0) in_rows: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

// It faces the eye. A strip of 4 vertices.
@vertex
fn label(
    @location(0) middle: vec3f, @location(1) height: f32, @location(2) row: u32,
    @location(3) color: vec4f, @builtin(vertex_index) corner: u32,
) -> OnLabel {
    let at = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let offset = unit(view.ray_from_screen[0]) * 8.0 * (at.x - 0.5) + unit(view.ray_from_screen[1]) * (0.5 - at.y);
    return OnLabel(to_clip(middle + offset * height), vec2f(at.x, f32(row) + at.y), color);
}

@fragment
fn letters(in: OnLabel) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(lettering));
    let ink = textureSampleBias(lettering, lettering_sampler, in.in_rows * vec2f(1.0, size.x / (8.0 * size.y)), -0.6).r;
    return vec4f(in.color.rgb, 1.0) * ink * in.color.a;
}

// Glow, smoke and streaks, gathered as premultiplied light in a float target. They test their own
// depth, so as to fade into surfaces.

override SORTED: bool = false;
override WISPS: bool = false;

// In pixels. Anything thinner is drawn this wide and fainter, so that it neither flickers nor
// loses light between the pixels.
const LEAST_RADIUS = 1.5;
// A round end has as much light as this many radii of a streak's length: (pi / 3) / (16 / 15).
const ENDS = 0.9817477;
const MOST_STRETCH = 2.5;

struct Camera {
    // Dotted with (point, 1), it gives the distance ahead.
    plane: vec4f,
    near: f32,
    // For a perspective lens, at a distance of one.
    pixels_per_metre: f32,
    // 1 if the ground is shown.
    grounded: f32,
}

@group(1) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(1) var sprites: texture_2d<u32>;
@group(1) @binding(2) var<storage> order: array<vec2u>;
// As veil.wgsl measures them.
@group(1) @binding(3) var distances: texture_2d<u32>;
// Its slope in red and green, its height in blue, and another in alpha.
@group(1) @binding(4) var noise: texture_2d<f32>;
@group(1) @binding(5) var tiling: sampler;

struct OnSprite {
    @builtin(position) pixel: vec4f,
    // In radii from its middle; its distance, or with perspective the reciprocal of that; and its
    // height above the ground in radii.
    @location(0) within: vec4f,
    // Premultiplied.
    @location(1) @interpolate(flat) color: vec4f,
    // Half its length in radii, the reciprocal of its radius, its wisps, and how far the ground fades it.
    @location(2) @interpolate(flat) shape: vec4f,
    // Where it is in each of two layers of noise.
    @location(3) @interpolate(flat) seeds: vec4f,
    // Toward the key light, in its own axes.
    @location(4) @interpolate(flat) light: vec2f,
}

fn linear_on_screen(distance: f32) -> f32 {
    return select(distance, 1.0 / distance, view.perspective > 0.0);
}

fn in_pixels(world: vec3f) -> vec2f {
    let clip = to_clip(world);
    return clip.xy / clip.w * 0.5 * view.size;
}

@vertex
fn place_sprite(@builtin(vertex_index) vertex: u32) -> OnSprite {
    var index = vertex / 6u;
    if SORTED {
        index = order[index].y;
    }
    let it = sprite_at(sprites, index);
    let streak = it.kind == STREAK;
    let radius = 0.5 * it.size;

    // Its head and its tail, cut at the near plane.
    let uncut = dot(camera.plane, vec4f(it.position, 1.0)) + vec2f(0.0, dot(camera.plane.xyz, it.tail));
    let ends = max(uncut, vec2f(camera.near));
    let cut = saturate((ends - uncut) / max(abs(uncut.x - uncut.y), 1e-20));
    let head = in_pixels(it.position + it.tail * cut.x);
    let course = head - in_pixels(it.position + it.tail * (1.0 - cut.y));
    let heading = course / max(length(course), 1e-10);
    let ahead = select(ends.xx, ends, streak);
    let middle = 0.5 * (ahead.x + ahead.y);

    let wanted = radius * camera.pixels_per_metre / mix(1.0, middle, view.perspective);
    let drawn = max(wanted, LEAST_RADIUS);
    let span = select(0.0, length(course), streak);
    let spread = wanted * (span + ENDS * wanted) / (drawn * (span + ENDS * drawn));
    // One that is about to pass the camera fades, rather than fill the picture and vanish.
    let opacity = it.color.a * spread * smoothstep(0.0, 1.0, (middle - camera.near) / it.size);

    let angle = 6.2831853 * it.turn;
    let along = select(vec2f(cos(angle), sin(angle)), heading, span > 1e-3);
    let axes = mat2x2f(along, vec2f(-along.y, along.x));
    let corner = corner_of(vertex);
    // A sprite that is drawn out keeps its area.
    let stretch = select(min(0.5 * length(course) / drawn, MOST_STRETCH), 0.0, streak);
    let offset = (axes * corner + heading * dot(heading, axes * corner) * stretch) * inverseSqrt(1.0 + stretch);
    let is_head = corner.x > 0.0;
    let place = (head - heading * select(span, 0.0, is_head) + offset * drawn) * 2.0 / view.size;
    let half_length = 0.5 * span / drawn;

    let screen = mat2x3f(normalize(view.ray_from_screen[0]), normalize(view.ray_from_screen[1]));
    let height = (it.position.y - lighting.ground) / radius;
    // The ground hides nothing that has fallen right through it, as it hides no mesh.
    let grounded = select(camera.grounded * smoothstep(-2.0, 0.0, height), 0.0, streak);
    let covers = f32(it.kind == SMOKE);
    return OnSprite(
        select(vec4f(2.0, 2.0, 0.0, 1.0), vec4f(place, 0.0, 1.0), it.size > 0.0 && opacity > 0.0),
        vec4f(corner * vec2f(1.0 + half_length, 1.0), linear_on_screen(select(ahead.y, ahead.x, is_head)), height + (screen * offset).y),
        vec4f(it.color.rgb, covers) * opacity,
        vec4f(half_length, 1.0 / radius, it.wisps * smoothstep(LEAST_RADIUS, 5.0, wanted), grounded),
        fract(it.chance * vec4f(37.0, 91.0, 173.0, 59.0) + it.drift * vec4f(1.0, 1.0, 0.0, -1.0)),
        lighting.lights[0].position * screen * axes * covers,
    );
}

// The share of it that a surface leaves in sight.
fn clear_of_surfaces(in: OnSprite) -> f32 {
    let surfaces = bitcast<vec4f>(textureLoad(distances, vec2u(in.pixel.xy), 0));
    let room = (surfaces.xy - linear_on_screen(in.within.z)) * in.shape.y;
    let clear = smoothstep(vec2f(-0.2), vec2f(0.8), room);
    return mix(clear.y, clear.x, surfaces.z) * mix(1.0, smoothstep(-0.4, 0.2, in.within.w), in.shape.w);
}

@fragment
fn sprite(in: OnSprite) -> @location(0) vec4f {
    let from_axis = vec2f(max(abs(in.within.x) - in.shape.x, 0.0), in.within.y);
    let body = saturate(1.0 - dot(from_axis, from_axis));
    // A streak is brightest at its head, and as bright as its colour in the middle.
    var density = body * body * (1.0 + 0.8 * in.within.x * in.shape.x / ((1.0 + in.shape.x) * (1.0 + in.shape.x)));
    var shade = 1.0;
    if WISPS {
        let swirl = textureSampleLevel(noise, tiling, in.within.xy * 0.13 + in.seeds.xy, 0.0) - 0.5;
        let puff = textureSampleLevel(noise, tiling, in.within.xy * 0.24 + in.seeds.zw + swirl.ba * 0.16, 0.0) - 0.5;
        let billow = smoothstep(0.0, 1.0, body * (1.05 + 1.5 * puff.b) - 0.2 + 0.9 * (1.0 - body) * min(puff.b, 0.0));
        // A flame burns in thin sheets, which lie along one level of the noise.
        let sheet = saturate(1.0 - 4.5 * abs(puff.b + 0.45 * (body - 0.6)));
        let flame = smoothstep(0.0, 0.8, body) * (0.25 * body + 1.3 * sheet * sheet);
        density = mix(density, select(flame, billow, in.color.a > 0.0), in.shape.z);
        // Smoke is lighter where it and its billows face the light.
        shade += in.shape.z * clamp(dot(in.light, 0.6 * in.within.xy - 1.1 * puff.rg), -0.7, 0.7);
    }
    let light = vec4f(in.color.rgb * shade, in.color.a) * density * clear_of_surfaces(in);
    // Light that has overflowed would make NaN under a cover that is whole.
    return min(light, vec4f(vec3f(2e3), 0.999));
}

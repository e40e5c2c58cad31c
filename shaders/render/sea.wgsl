// A sea, and the sky that it reflects.
// Waves too small for a pixel become roughness, by the variance of the slopes in their mip level:
// Bruneton, Neyret and Holzschuch, "Real-time Realistic Ocean Lighting using Seamless Transitions
// from Geometry to BRDF", 2010.

struct Water {
    world_from_node: mat4x4f,
    // For normals.
    turn: mat3x3f,
    lattices: array<vec4f, CASCADES>,
    color: vec3f,
    wave_height: f32,
    // The mesh is a fan of rings about this place, from one bearing through an angle.
    apex: vec2f,
    bearing: f32,
    angle: f32,
    // Within this of the apex, the rings are evenly spaced.
    core: f32,
    rings: f32,
    sectors: f32,
    half_extent: f32,
    // In the node's axes.
    eye: vec3f,
    // -1 if the node is mirrored.
    handedness: f32,
}

@group(1) @binding(0) var<uniform> water: Water;
@group(1) @binding(1) var maps: texture_2d_array<f32>;
@group(1) @binding(2) var repeating: sampler;

// Its place among the lights.
override SUN: u32 = 0u;
// Whether it reflects the environment in place of its own sky.
override SURROUNDINGS: bool = false;
// How many samples go along the length of a pixel's footprint.
override TAPS: u32 = 1u;

const PI = 3.14159265;
const FRESNEL_HEAD_ON = 0.02;
// The mean square slope of the ripples that no cascade has.
const RIPPLES = 0.002;
// In metres.
const VISIBILITY = 9000.0;

fn daylight() -> f32 {
    return lighting.strength * mix(0.02, 1.0, smoothstep(-0.15, 0.25, lighting.lights[SUN].position.y));
}

fn clear_sky(direction: vec3f) -> vec3f {
    let sun = lighting.lights[SUN];
    let low = exp(-6.0 * abs(direction.y));
    let blue = mix(vec3f(0.085, 0.21, 0.50), vec3f(0.52, 0.64, 0.76), low) * daylight();
    let aureole = 0.004 / (1.03 - dot(direction, sun.position));
    return blue + sun.color * aureole * (0.5 + low) * smoothstep(-0.15, 0.0, sun.position.y);
}

fn reflected(direction: vec3f, spread: f32) -> vec3f {
    if SURROUNDINGS {
        return ambient_specular(direction, saturate(2.0 * spread));
    }
    return clear_sky(direction);
}

// What a white surface that faces up would show, without the sun.
fn skylight() -> vec3f {
    if SURROUNDINGS {
        return ambient_diffuse(vec3f(0.0, 1.0, 0.0));
    }
    return vec3f(0.36, 0.45, 0.60) * daylight();
}

fn depths() -> vec3f {
    let sun = lighting.lights[SUN];
    return water.color * (skylight() + sun.color * saturate(sun.position.y) / PI) + TONE_TOE * 0.3 * skylight();
}

// The clouds are the pattern of the foam's bubbles, turned inside out.
@fragment
fn sky(in: OnScreen) -> @location(0) vec4f {
    let direction = normalize(view.ray_from_screen * vec3f(in.clip, 1.0));
    let sun = lighting.lights[SUN];
    let overhead = direction.xz / (abs(direction.y) + 0.08);
    let banks = textureSample(maps, repeating, overhead * 0.023 + 0.3, 2u).w;
    let puffs = textureSample(maps, repeating, times(overhead, vec2f(0.13, 0.08)), 2u).w;
    let wisps = textureSample(maps, repeating, times(overhead, vec2f(0.31, -0.43)), 2u).w;
    let thickness = (1.0 - smoothstep(0.25, 0.39, 0.56 * banks + 0.29 * puffs + 0.15 * wisps)) * smoothstep(0.0, 0.12, direction.y);
    let disc = smoothstep(0.99985, 0.99993, dot(direction, sun.position)) * step(0.0, direction.y);
    let clear = clear_sky(direction);
    let cloud = 0.35 * clear + vec3f(0.52, 0.51, 0.50) * daylight();
    let above = mix(clear + 20.0 * disc * sun.color, cloud, 0.85 * thickness);
    let sunk = max(smoothstep(0.0, 0.25, -direction.y), step(max(water.eye.y, direction.y - 0.01), 0.0));
    return vec4f(tone_map(mix(above, depths() * (1.0 + 0.6 * direction.y), sunk)), 1.0);
}

struct OnWater {
    @builtin(position) pixel: vec4f,
    @location(0) world: vec3f,
    // Where this water rests, and how high it is now.
    @location(1) rest: vec3f,
}

// A strip of triangles for each ring. Waves that the mesh is too coarse for are filtered out of it.
@vertex
fn lay_water(@builtin(vertex_index) corner: u32, @builtin(instance_index) ring: u32) -> OnWater {
    let out = f32(ring + (corner & 1u)) / water.rings;
    // The last few rings rush out to the horizon.
    let rush = 5.0 * pow(out + 1e-6, 23.0);
    let exponent = (5.2 + rush) * out;
    let radius = water.core * sinh(exponent);
    let about = f32(corner >> 1u) / water.sectors;
    let bearing = water.bearing + water.angle * select(about, fract(about + 1e-5), water.angle > 6.28);
    let place = clamp(water.apex + radius * vec2f(cos(bearing), sin(bearing)), vec2f(-water.half_extent), vec2f(water.half_extent));
    let cell = max(water.core * cosh(exponent) * (5.2 + 24.0 * rush) / water.rings, radius * water.angle / water.sectors);
    var position = vec3f(place.x, 0.0, place.y);
    for (var cascade = 0u; cascade < CASCADES; cascade++) {
        let lattice = water.lattices[cascade];
        position += textureSampleLevel(maps, repeating, on_map(place, lattice), cascade, log2(cell * lattice.w)).xyz;
    }
    let world = (water.world_from_node * vec4f(position, 1.0)).xyz;
    var clip = to_clip(world);
    // A camera's far plane does not cut the horizon off.
    clip.z = max(clip.z, 1e-9 * clip.w);
    return OnWater(clip, world, vec3f(place.x, position.y, place.y));
}

// The patch of water that a pixel sees.
struct Footprint {
    middle: vec2f,
    long_axis: vec2f,
    // The power of two, in metres, of what one sample must cover.
    level: f32,
}

fn footprint_of(place: vec2f) -> Footprint {
    let across = dpdx(place);
    let down = dpdy(place);
    let long_axis = select(across, down, dot(down, down) > dot(across, across));
    let long = max(length(long_axis), 1e-9);
    let short = abs(across.x * down.y - across.y * down.x) / long;
    return Footprint(place, long_axis, log2(max(short, long / f32(TAPS + 1u))));
}

fn once(footprint: Footprint, cascade: u32, layer: u32) -> vec4f {
    let lattice = water.lattices[cascade];
    let level = footprint.level + log2(lattice.w);
    // A draft blends two levels only for slopes, which halves the cost of the rest on a CPU.
    let blends = TAPS > 1u || layer >= SLOPES;
    return textureSampleLevel(maps, repeating, on_map(footprint.middle, lattice), layer, select(round(level), level, blends));
}

// A cascade's mean slope over a pixel, and the variance about that.
fn slopes(footprint: Footprint, cascade: u32) -> vec3f {
    var sum = vec3f(0.0);
    for (var tap = 0u; tap < TAPS; tap++) {
        let middle = footprint.middle + footprint.long_axis * ((f32(tap) + 0.5) / f32(TAPS) - 0.5);
        sum += once(Footprint(middle, vec2f(0.0), footprint.level), cascade, SLOPES + cascade).xyz;
    }
    let mean = sum / f32(TAPS);
    return vec3f(mean.xy, max(mean.z - dot(mean.xy, mean.xy), 0.0));
}

// The share of the sun's illuminance that facets with Gaussian slopes send to the eye: Cox and Munk,
// "Measurement of the Roughness of the Sea Surface from Photographs of the Sun's Glitter", 1954.
fn glitter(normal: vec3f, to_eye: vec3f, to_sun: vec3f, variance: f32) -> f32 {
    let halfway = unit(to_eye + to_sun);
    let aligned = max(dot(normal, halfway), 0.05);
    let squared = aligned * aligned;
    let facets = exp((squared - 1.0) / (squared * variance)) / (PI * variance * squared * squared);
    let fresnel = mix(FRESNEL_HEAD_ON, 1.0, pow(1.0001 - saturate(dot(halfway, to_eye)), 5.0));
    let mean = fresnel * facets / (4.0 * (saturate(dot(normal, to_eye)) + sqrt(variance)));
    // That is a mean of glints that are each beyond white, so a picture of them shows less.
    return 0.2 * mean / (1.0 + 0.15 * mean);
}

// The result is premultiplied.
@fragment
fn shade_water(in: OnWater, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let footprint = footprint_of(in.rest.xz);
    // Gusts, far wider than a tile, roughen some of the water and leave the rest smoother.
    let gusts = once(Footprint(in.rest.xz * 0.0043, vec2f(0.0), footprint.level - 7.0), 2u, 2u).w;
    let gust = mix(0.55, 1.35, smoothstep(0.25, 0.6, gusts));
    let slope = slopes(footprint, 0u) + slopes(footprint, 1u) + slopes(footprint, 2u) * vec3f(gust, gust, gust * gust);
    let variance = slope.z + RIPPLES;
    let spread = sqrt(0.5 * variance);
    let up = unit(water.turn[1]);
    let to_eye = unit(toward_eye(in.world));
    let tilted = unit(water.turn * vec3f(-slope.x, 1.0, -slope.y));
    // What faces away from the eye is hidden, so what shows leans toward it.
    let normal = unit(tilted + to_eye * max(0.02 - dot(tilted, to_eye), 0.0));
    let facing = saturate(dot(normal, to_eye));

    let sun = lighting.lights[SUN];
    let sunlight = sun.color * light_share(sun, in.world, up) * smoothstep(-0.02, 0.05, dot(sun.position, up));
    let fresnel = mix(FRESNEL_HEAD_ON, 1.0, pow(1.0001 - facing, 5.0 * exp(-2.69 * spread)) / (1.0 + 22.7 * pow(spread, 1.5)));
    let mirrored = reflect(-to_eye, normal);
    let rising = dot(mirrored, up);
    let reflection = reflected(unit(mirrored + up * (abs(rising) - rising + 1.5 * spread)), spread);

    // A crest is thin, so light from behind it comes through, less its red and blue.
    let crest = saturate(0.25 + in.rest.y / max(water.wave_height, 1e-3));
    let backlit = saturate(0.55 - 0.45 * dot(to_eye, sun.position));
    let steep = saturate(0.15 + 2.5 * dot(normal - up, to_eye));
    let through = water.color * vec3f(1.5, 2.4, 1.2) * crest * crest * steep * (skylight() + backlit * backlit * sunlight);
    // A face that turns from the eye, or to the sun, shows the bright water near the surface.
    let relief = clamp(1.0 + dot(normal - up, 1.5 * sun.position - 2.0 * to_eye) * dot(up, to_eye), 0.6, 1.6);
    let body = water.color * (skylight() + sunlight * saturate(dot(normal, sun.position)) / PI) * (0.8 + 0.5 * crest) * relief + through;
    // The tone curve takes a reflection off everything, which dark water would lose its colour to.
    var radiance = mix(body + TONE_TOE * 0.3 * skylight(), reflection, fresnel) + sunlight * glitter(normal, to_eye, sun.position, variance);

    // Thin foam is only the walls between its holes.
    let breaking = once(footprint, 0u, 0u).w * mix(0.1, 1.4, smoothstep(0.3, 0.55, gusts));
    let cover = foam_cover(breaking, once(footprint, 1u, 1u).w);
    let bubbles = once(Footprint(in.rest.zx * 3.7, vec2f(0.0), footprint.level + 1.5), 2u, 2u).w;
    let lace = saturate(1.7 * once(footprint, 2u, 2u).w + 1.5 * bubbles - 0.85);
    let resolved = saturate(-0.5 - 0.5 * (footprint.level + 1.0));
    let walls = saturate(2.0 * (1.1 * sqrt(cover) + lace - 0.85)) * mix(0.45, 1.0, lace);
    let foam = mix(cover, walls * sqrt(cover) * saturate(12.0 * cover), resolved);
    let white = 1.1 * (skylight() * vec3f(1.35, 1.2, 1.0) + sunlight * saturate(0.15 + dot(normal, sun.position)) / PI);
    radiance = mix(radiance + 4.0 * cover * water.color * white, white * mix(vec3f(0.7, 0.92, 1.0), vec3f(1.0), foam), 0.95 * foam);

    let far = distance(in.rest, water.eye) * view.perspective;
    let horizon = reflected(unit(up * (dot(to_eye, up) + 0.01) - to_eye), 0.0);
    radiance = mix(horizon, radiance, exp(-length(in.rest.xz - water.eye.xz) * view.perspective / VISIBILITY));
    // From below, the sky shows only within Snell's window.
    let window = smoothstep(0.55, 0.8, -dot(tilted, to_eye));
    let below = depths() + (1.5 * window + foam + saturate(-dot(tilted, to_eye))) * skylight() * vec3f(0.15, 0.45, 0.45) * exp(-far / 25.0);
    let submerged = front == (water.handedness > 0.0) && water.eye.y < water.wave_height;

    let to_edge = saturate((1.0 - abs(in.rest.xz) / water.half_extent) / 0.15);
    let opacity = smoothstep(0.0, 1.0, to_edge.x * to_edge.y);
    return vec4f(tone_map(select(radiance, below, submerged)), 1.0) * opacity;
}

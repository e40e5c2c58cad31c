// Pictures of a solution: a second, ray-traced pass (Wallace, Cohen and Greenberg, "A Two-Pass
// Solution to the Rendering Equation", 1987). Rays from the eye follow mirrors, gloss and glass, and
// read the diffuse light off the patches wherever they land. Each pass adds one path to a pixel.

// Whether any material is more than matt.
override SHINY: bool = false;

const RADIANCE = 0u;
const FALSE_COLOR = 1u;
// Reflections rougher than the second are left to the diffuse solution.
const GLOSS_FADE = vec2f(0.55, 0.75);
// Smoother surfaces never aim at a glowing one.
const MIRROR_ROUGHNESS = 0.04;
const WANDERING_PASSES = 24.0;
// A pixel that differs so much from one beside it may be on an edge, and gets more passes.
const EDGE = 0.12;
const EDGE_PASSES = 16.0;
// So does one that is out of line with those beside it, or near paths that differ.
const UNEVEN = 0.004;
const UNEVEN_PASSES = 4.0;
const MOST_SEGMENTS = 7u;
// Times white. A lamp's edge would stay jagged, and its reflections speckled, at full strength.
// They are for what is seen directly, after one turn that was chosen by chance, and in rough gloss.
const BRIGHTEST = vec3f(1.8, 8.0, 0.6);

struct View {
    clip_from_world: mat4x4f,
    // Times (x, y, 1) in clip space, they give a ray's start and its direction.
    origins: mat3x3f,
    directions: mat3x3f,
    // The corners of the box that is not cut away.
    kept: mat2x3f,
    ramp: array<vec4f, 7>,
    size: vec2u,
    // The pixel that the first sum is for.
    first_pixel: u32,
    number: u32,
    exposure: f32,
    // A pixel's width at the start of its ray, and what that grows by each metre.
    width: f32,
    spread: f32,
    // In pixels. Zero for none.
    line_width: f32,
    part: u32,
    flat: u32,
    style: u32,
    picked: u32,
    // The logarithms of the ramp's ends.
    range: vec2f,
    least_passes: u32,
    // The noise at which a pixel is left alone.
    tolerance: f32,
    // Rather than only the pixels that were listed before.
    sifts_all: u32,
}

struct Pixel {
    // Premultiplied.
    sum: vec4f,
    depth: f32,
    squares: f32,
    count: f32,
    // It gets this many passes, however alike they are.
    least: f32,
}

@group(1) @binding(0) var<storage> view: View;
@group(1) @binding(2) var<storage, read_write> pixels: array<Pixel>;
@group(1) @binding(3) var picture: OutputTable;
// The worklist as it was, after its count.
@group(1) @binding(5) var<storage> earlier: array<u32>;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    reach: f32,
}

fn ray_through(at: vec2f) -> Ray {
    let clip = vec3f((at / vec2f(view.size) * 2.0 - 1.0) * vec2f(1.0, -1.0), 1.0);
    let origin = view.origins * clip;
    let direction = unit(view.directions * clip);
    let inverse = 1.0 / select(direction, vec3f(1e-12), abs(direction) < vec3f(1e-12));
    let a = (view.kept[0] - origin) * inverse;
    let b = (view.kept[1] - origin) * inverse;
    let start = max(greatest(min(a, b)), 0.0);
    return Ray(origin + direction * start, direction, least(max(a, b)) - start);
}

fn limited(light: vec3f, most: f32) -> vec3f {
    let peak = max(greatest(light), 1e-20);
    // What is cut off would have washed out the colour.
    let saturation = 1.0 / (TONE_DESATURATION * max(peak - most, 0.0) + 1.0);
    return mix(vec3f(most), light * min(1.0, most / peak), saturation);
}

fn fresnel(f0: vec3f, cosine: f32) -> vec3f {
    let grazing = 1.0 - saturate(cosine);
    return mix(f0, vec3f(1.0), grazing * grazing * grazing * grazing * grazing);
}

// What the glossy lobe reflects, at the cosine between the eye and a facet.
fn shine(it: Surface, cosine: f32) -> vec3f {
    return mix(fresnel(it.f0, cosine) * it.specular_strength, fresnel(it.color, cosine), it.metallic);
}

// GGX, for the facets that are halfway between two directions.
fn distribution(it: Surface, half: vec3f) -> f32 {
    let a2 = max(pow(it.roughness + 1e-6, 4.0), 1e-5);
    let aligned = saturate(dot(it.bumped, half));
    let spread = aligned * aligned * (a2 - 1.0) + 1.0;
    return a2 / (PI * spread * spread);
}

// A glowing surface is found both by aiming at it and by following the lobe, and the two are weighed
// by Veach's power heuristic. `glows` is about the solid angle that the aimed rays are spread over.
fn aimed_share(it: Surface, to_eye: vec3f, to_light: vec3f, glows: f32) -> f32 {
    let density = distribution(it, unit(to_eye + to_light)) / (4.0 * max(dot(it.bumped, to_eye), 0.02)) * glows;
    return f32(it.roughness > MIRROR_ROUGHNESS) / (1.0 + density * density);
}

// With Smith's masking: the radiance for each lux on the surface.
fn highlight(it: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let half = unit(to_eye + to_light);
    let a2 = max(pow(it.roughness + 1e-6, 4.0), 1e-5);
    let lit = clamp(dot(it.bumped, to_light), 1e-3, 1.0);
    let facing = clamp(dot(it.bumped, to_eye), 1e-3, 1.0);
    let visibility = 0.5 / (lit * sqrt(mix(facing * facing, 1.0, a2)) + facing * sqrt(mix(lit * lit, 1.0, a2)));
    return shine(it, dot(half, to_eye)) * distribution(it, half) * visibility;
}

// A facet that the eye can see (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical
// Caps", 2023).
fn facet(it: Surface, to_eye: vec3f, square: vec2f) -> vec3f {
    let frame = frame_of(it.bumped);
    let stretch = vec3f(vec2f(it.roughness * it.roughness), 1.0);
    let local = to_eye * frame;
    let eye = unit(vec3f(local.xy, max(local.z, 1e-3)) * stretch);
    let z = 1.0 - square.x * (1.0 + eye.z);
    let turn = 2.0 * PI * square.y;
    return frame * unit((vec3f(sqrt(saturate(1.0 - z * z)) * vec2f(cos(turn), sin(turn)), z) + eye) * stretch);
}

fn false_color(lux: f32) -> vec3f {
    let stop = saturate((log(max(lux, 1e-30)) - view.range.x) / (view.range.y - view.range.x)) * 6.0;
    let below = min(u32(stop), 5u);
    return mix(view.ramp[below], view.ramp[below + 1u], stop - f32(below)).rgb;
}

// Laine and Karras's hash, in which each bit depends only on those below it.
fn permuted(bits: vec2u, seed: vec2u) -> vec2u {
    var x = bits + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Choices that are spread evenly over a pixel's passes, and unrelated from one purpose to the next:
// Sobol's first two dimensions, shuffled as in Burley, "Practical Hash-based Owen Scrambling", 2020.
// The first pass makes the plainest choice.
fn chance(pixel: u32, purpose: u32) -> vec2f {
    let seed = scramble(scramble(pixel).x + purpose);
    let index = reverseBits(permuted(vec2u(reverseBits(view.number)), seed).x);
    var second = index ^ (index >> 16u);
    second ^= (second & 0xff00ff00u) >> 8u;
    second ^= (second & 0xf0f0f0f0u) >> 4u;
    second ^= (second & 0xccccccccu) >> 2u;
    second ^= (second & 0xaaaaaaaau) >> 1u;
    return select(fraction(reverseBits(permuted(vec2u(index, second), scramble(seed.y)))), vec2f(0.02, 0.5), view.number == 0u);
}

struct Path {
    // Exposed, and premultiplied.
    color: vec4f,
    depth: f32,
    first_patch: u32,
    // It was turned at random, so other paths may find what it missed.
    wandered: bool,
}

fn follow(start: Ray, seed: u32) -> Path {
    var ray = start;
    var path = Path(vec4f(0.0, 0.0, 0.0, 1.0), 0.0, NOTHING, false);
    var carried = vec3f(view.exposure);
    // The ray is the eye's own, and has not been turned.
    var straight = true;
    var glows_seen = 1.0;
    var most = BRIGHTEST.x;
    var width = view.width + view.spread * distance(start.origin, view.origins[2]);
    for (var segment = 0u; segment < select(1u, MOST_SEGMENTS, SHINY); segment++) {
        let hit = trace(ray.origin, ray.direction, ray.reach, select(0u, THROUGH_BACKS, straight));
        if hit.face == NOTHING {
            let has_sky = luminance(scene.sky) > 0.0 && view.style == RADIANCE;
            // Below the horizon is a dim haze, which gives no light.
            let sky = scene.sky / PI * mix(0.2, 1.0, smoothstep(-0.12, 0.0, ray.direction.y));
            path.color += vec4f(limited(carried * sky, most) * f32(has_sky), -f32(straight && !has_sky) * saturate(greatest(carried) / view.exposure));
            break;
        }
        width += view.spread * hit.distance;
        var it = surface_at(hit.face, hit.uv, 0.5 * width * width);
        // No part of a bump that faces away could be seen.
        it.bumped = unit(it.bumped - ray.direction * max(min(0.1, -dot(it.flat, ray.direction)) + dot(it.bumped, ray.direction), 0.0));
        let index = patch_at(hit.face, hit.uv);
        let inside = hit.face % 2u == 1u && (it.flags & SOLID) != 0u && it.transmission > 0.0;
        if path.first_patch == NOTHING && it.alpha > 0.0 {
            let clip = view.clip_from_world * vec4f(it.point, 1.0);
            path.depth = clip.z / clip.w;
            path.first_patch = index;
        }
        if index == NOTHING && !inside && (it.flags & CLEAR) == 0u {
            break;
        }
        let to_eye = -ray.direction;
        let gloss = select(0.0, 1.0 - smoothstep(GLOSS_FADE.x, GLOSS_FADE.y, it.roughness), SHINY && !it.unlit && view.style == RADIANCE);
        let aims = gloss > 0.0 && it.roughness > MIRROR_ROUGHNESS;
        var lux = vec3f(0.0);
        var highlights = vec3f(0.0);
        var glows = 0.0;
        if index != NOTHING {
            if view.flat == 0u {
                lux = smooth_light(index, view.part, it);
            } else {
                lux = flat_light(index, view.part) + flat_light(index, LAMP_LIGHT) * f32(view.part != BOUNCED_LIGHT);
            }
            let at = Spot(it.lifted, it.bumped);
            for (var number = 0u; aims && number < scene.channel_count && !channel_at(number).sharp; number++) {
                glows = max(glows, start_choosing(channel_at(number), at).total);
            }
            for (var number = 0u; number < select(0u, scene.channel_count, view.part != BOUNCED_LIGHT); number++) {
                let channel = channel_at(number);
                if !select(aims, view.flat == 0u, channel.sharp) {
                    continue;
                }
                var choice = start_choosing(channel, at);
                let light = sample_light(channel, &choice, at, chance(seed, 2u * MOST_SEGMENTS + 16u * segment + number));
                let arriving = select(vec3f(0.0), light.lux * channel.color, is_open(at.point, light.direction, light.reach));
                lux += arriving * f32(channel.sharp);
                if SHINY {
                    highlights += arriving * highlight(it, to_eye, light.direction) * gloss * select(aimed_share(it, to_eye, light.direction, glows), 1.0, channel.sharp);
                }
            }
        }
        if view.style == FALSE_COLOR && it.alpha > 0.0 {
            path.color = vec4f(false_color(luminance(lux)) * mix(0.7, 1.0, abs(dot(it.normal, to_eye))), 1.0);
            break;
        }
        // What the glossy lobe leaves is diffuse, or passes through. A rough metal is shown as matt.
        let rim = greatest(fresnel(it.f0, mix(dot(it.normal, to_eye), 1.0, it.roughness))) * it.specular_strength;
        let body = it.color * mix(1.0, (1.0 - rim) * (1.0 - it.metallic), gloss);
        let transmission = it.transmission * (1.0 - it.metallic);
        let emitted = it.emitted * glows_seen * f32(index != NOTHING && view.part != BOUNCED_LIGHT);
        let own = select(carried * (emitted + body * (1.0 - transmission) * lux / PI), carried / view.exposure * it.color, it.unlit);
        path.color += vec4f(limited(own * it.alpha, most) + limited(carried * highlights * it.alpha, select(min(most, BRIGHTEST.x), BRIGHTEST.y, segment == 0u)), 0.0);
        if !SHINY {
            break;
        }

        let normal = facet(it, to_eye, chance(seed, 2u * segment));
        // What a facet sends into the surface comes out again.
        let glancing = reflect(ray.direction, normal);
        let mirrored = glancing - 2.0 * min(dot(glancing, it.flat), 0.0) * it.flat;
        let solid = (it.flags & SOLID) != 0u;
        let bent = select(ray.direction, refract(ray.direction, normal, select(1.0 / it.ior, it.ior, inside)), solid);
        let trapped = dot(bent, bent) < 0.5;
        let reflected = shine(it, select(dot(normal, to_eye), -dot(normal, bent), inside)) * gloss;
        let options = mat3x3f(
            select(reflected, vec3f(transmission), trapped) * it.alpha,
            select(it.color, sqrt(it.color), solid) * transmission * (1.0 - greatest(reflected)) * it.alpha * f32(!trapped),
            vec3f(1.0 - it.alpha),
        );
        // Faint reflections are followed more often than they weigh, since they may show a lamp.
        let odds = sqrt(vec3f(greatest(options[0]), greatest(options[1]), greatest(options[2])));
        let total = odds.x + odds.y + odds.z;
        let drawn = chance(seed, 2u * segment + 1u).y * total;
        let reflects = drawn < odds.x;
        let passes = drawn >= odds.x + odds.y;
        carried *= select(select(options[1] / odds.y, options[2] / odds.z, passes), options[0] / odds.x, reflects) * total;
        // A faint, rough reflection is not worth a second bounce.
        if !(total > 0.0 && greatest(carried) > 0.01 * view.exposure) || (most == BRIGHTEST.z && it.metallic + transmission == 0.0 && it.alpha == 1.0) {
            break;
        }
        ray = Ray(it.point + it.flat * select(-it.lift, it.lift, reflects), select(select(bent, ray.direction, passes), mirrored, reflects), FAR);
        path.wandered |= it.roughness > MIRROR_ROUGHNESS || max(odds.x, max(odds.y, odds.z)) < total;
        straight &= passes || (!reflects && !solid);
        glows_seen = select(glows_seen, 1.0 - aimed_share(it, to_eye, mirrored, glows), reflects);
        most = select(select(BRIGHTEST.x, BRIGHTEST.y, path.wandered && segment == 0u), BRIGHTEST.z, it.roughness > 0.3 || most == BRIGHTEST.z);
    }
    return path;
}

fn patch_through(at: vec2f) -> u32 {
    let ray = ray_through(at);
    let hit = trace(ray.origin, ray.direction, ray.reach, THROUGH_BACKS);
    return select(patch_at(select(hit.face, 0u, hit.face == NOTHING), hit.uv), NOTHING, hit.face == NOTHING);
}

fn perceived(color: vec4f) -> f32 {
    return sqrt(min(luminance(color.rgb), 1.5)) + 0.25 * color.a;
}

// A pixel's mean, and its variance.
fn seen_at(item: u32) -> vec2f {
    let count = pixels[item].count;
    let mean = perceived(pixels[item].sum / count);
    return vec2f(mean, pixels[item].squares / count - mean * mean);
}

// Lists the pixels of a band that are still noisy.
@compute @workgroup_size(64)
fn sift_pixels(@builtin(global_invocation_id) id: vec3u) {
    let place = item_of(id);
    if place < scene.end {
        let item = select(earlier[1u + place], place, view.sifts_all != 0u);
        let own = seen_at(item);
        let last = arrayLength(&pixels) - 1u;
        let beside = transpose(mat4x2f(seen_at(max(item, 1u) - 1u), seen_at(min(item + 1u, last)), seen_at(max(item, view.size.x) - view.size.x), seen_at(min(item + view.size.x, last))));
        let steps = beside[0] - own.x;
        let is_uneven = any(abs(steps.xz + steps.yw) > vec2f(UNEVEN)) || max(own.y, dot(beside[1], vec4f(1.0))) > UNEVEN * UNEVEN;
        let least = max(pixels[item].least, max(f32(any(abs(steps) > vec4f(EDGE))) * EDGE_PASSES, f32(is_uneven) * UNEVEN_PASSES));
        // A pixel of gloss may have missed a glint that those beside it have found.
        let variance = max(own.y, dot(beside[1], vec4f(0.25)) * f32(pixels[item].least > 0.0));
        if pixels[item].count < least || variance > view.tolerance * view.tolerance * pixels[item].count {
            list(item);
        }
    }
}

@compute @workgroup_size(64)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    let place = item_of(id);
    if place >= scene.end {
        return;
    }
    let own = select(listed(place), place, view.number < view.least_passes);
    let item = view.first_pixel + own;
    let at = vec2u(item % view.size.x, item / view.size.x);
    var pixel = Pixel();
    if view.number > 0u {
        pixel = pixels[own];
    }
    // Over a tent a little wider than the pixel.
    let aside = 2.0 * evenly(view.number, vec2u(0x80000000u)) - 1.0;
    let within = vec2f(at) + 0.5 + 0.9 * sign(aside) * (1.0 - sqrt(1.0 - abs(aside)));
    var path = follow(ray_through(within), item);
    var is_edge = false;
    for (var side = 0u; side < select(0u, 2u, view.line_width > 0.0); side++) {
        is_edge |= patch_through(within + view.line_width * vec2f(f32(side), f32(1u - side))) != path.first_patch;
    }
    if is_edge {
        let shade = select(0.3 * path.color.rgb, path.color.rgb + 0.05, luminance(path.color.rgb) < 0.02);
        path.color = vec4f(limited(shade, 0.3), 1.0);
    }
    if path.first_patch == view.picked {
        path.color = vec4f(select(vec3f(2.0, 0.6, 0.04), vec3f(1.0), view.style == FALSE_COLOR), 1.0);
    }
    // A path that rounding has spoilt counts as black.
    let color = select(vec4f(0.0, 0.0, 0.0, 1.0), path.color, all(abs(path.color) < vec4f(1e6)));
    pixel = Pixel(pixel.sum + color, select(pixel.depth, path.depth, pixel.depth == 0.0), pixel.squares + perceived(color) * perceived(color), pixel.count + 1.0, max(pixel.least, f32(path.wandered) * WANDERING_PASSES));
    pixels[own] = pixel;

    let mean = pixel.sum / pixel.count;
    let seen = select(compress(mean.rgb), mean.rgb, view.style == FALSE_COLOR);
    // The last word is for finding an exposure.
    textureStore(picture, at, vec4u(pack2x16float(seen.rg), pack2x16float(vec2f(seen.b, mean.a)), bitcast<u32>(pixel.depth), bitcast<u32>(luminance(mean.rgb) / view.exposure)));
}

// Before and after the sprites: how far away the surfaces are, and laying their light on the picture.

// A depth d is at the distance (x + y d) / (z + w d).
@group(1) @binding(0) var<uniform> lens: vec4f;
@group(1) @binding(1) var depths: texture_depth_2d;
@group(1) @binding(1) var sampled_depths: texture_depth_multisampled_2d;
@group(1) @binding(0) var gathered: texture_2d<f32>;

// The nearest and the furthest of a pixel's samples, and the share of them that side with the nearest.
fn measured(samples: vec4f) -> vec4u {
    let nearest = max(max(samples.x, samples.y), max(samples.z, samples.w));
    let furthest = min(min(samples.x, samples.y), min(samples.z, samples.w));
    let ends = vec2f(nearest, furthest);
    let distances = (lens.x + lens.y * ends) / max(lens.z + lens.w * ends, vec2f(1e-20));
    let share = dot(step(vec4f(0.5 * (nearest + furthest)), samples), vec4f(0.25));
    return bitcast<vec4u>(vec4f(distances, share, 0.0));
}

@fragment
fn measure(in: OnScreen) -> @location(0) vec4u {
    return measured(vec4f(textureLoad(depths, vec2u(in.pixel.xy), 0)));
}

@fragment
fn measure_samples(in: OnScreen) -> @location(0) vec4u {
    let at = vec2u(in.pixel.xy);
    return measured(vec4f(
        textureLoad(sampled_depths, at, 0), textureLoad(sampled_depths, at, 1),
        textureLoad(sampled_depths, at, 2), textureLoad(sampled_depths, at, 3),
    ));
}

// The meshes' curve keeps hue, which would make a fire one flat orange. This has the same shoulder
// for each channel alone, and spills what is over into the next, as film does. So red climbs
// through orange and yellow to white, and the power spreads that climb over more stops.
fn burn(light: vec3f) -> vec3f {
    let eased = light * pow(max(greatest(light), 1.0), -0.35);
    let spilt = eased + mat3x3f(0.0, 0.06, 0.035, 0.06, 0.0, 0.12, 0.035, 0.12, 0.0) * max(eased - 1.0, vec3f(0.0));
    let over = max(spilt - TONE_KNEE, vec3f(0.0));
    return min(spilt, vec3f(TONE_KNEE)) + TONE_HEADROOM * over / (over + TONE_HEADROOM);
}

// The result is premultiplied.
@fragment
fn lay_veil(in: OnScreen) -> @location(0) vec4f {
    let light = textureLoad(gathered, vec2u(in.pixel.xy), 0);
    let shown = burn(min(light.rgb, vec3f(6e4)) * view.exposure);
    // Strong glow also outshines what is behind it, or a flame before a pale wall would be white.
    let glare = saturate(greatest(shown) - light.a);
    return vec4f(shown, 1.0 - (1.0 - saturate(light.a)) * (1.0 - glare * glare));
}

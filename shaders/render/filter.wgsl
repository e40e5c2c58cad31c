// Passes that read one picture and write another.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var smooth_sampler: sampler;

// A copy, which averages four texels where the target is half the size.
@fragment
fn resample(in: OnScreen) -> @location(0) vec4f {
    return textureSampleLevel(picture, smooth_sampler, in.clip * vec2f(0.5, -0.5) + 0.5, 0.0);
}

fn covered(pixel: vec2f) -> f32 {
    return textureSampleLevel(picture, smooth_sampler, pixel / view.size, 0.0).r;
}

// A line around the silhouette in `picture`, premultiplied.
@fragment
fn outline(in: OnScreen) -> @location(0) vec4f {
    let at = in.pixel.xy;
    let reach = 1.5 * view.pixels_per_point;
    let around = covered(at + vec2f(reach, reach)) + covered(at + vec2f(-reach, reach))
        + covered(at + vec2f(reach, -reach)) + covered(at + vec2f(-reach, -reach));
    return view.selection_color * saturate(around) * (1.0 - covered(at));
}

// The silhouette in `picture` as a faint shape with a clear edge, in the selection's colour.
@fragment
fn onion_skin(in: OnScreen) -> @location(0) vec4f {
    let at = in.pixel.xy;
    let reach = view.pixels_per_point;
    let around = covered(at + vec2f(reach, reach)) + covered(at + vec2f(-reach, reach))
        + covered(at + vec2f(reach, -reach)) + covered(at + vec2f(-reach, -reach));
    return view.selection_color * covered(at) * (0.1 + 0.7 * saturate(0.5 * (4.0 - around)));
}

@fragment
fn stencil(in: OnScreen) -> @location(0) vec4f {
    return vec4f(covered(in.pixel.xy));
}

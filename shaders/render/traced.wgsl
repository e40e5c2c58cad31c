// Lays a ray-traced picture, with its depth, where the meshes would be. It may have fewer pixels.

// Each texel is four half floats of premultiplied colour, and a depth.
@group(1) @binding(0) var traced: texture_2d<u32>;

struct Laid {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn texel_at(at: vec2f) -> vec4u {
    return textureLoad(traced, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(traced)) - 1), 0);
}

fn color_at(at: vec2f) -> vec4f {
    let bits = texel_at(at);
    return vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
}

@fragment
fn lay(in: OnScreen) -> Laid {
    let at = in.pixel.xy * (vec2f(textureDimensions(traced)) / view.size) - 0.5;
    let corner = floor(at);
    let share = at - corner;
    let upper = mix(color_at(corner), color_at(corner + vec2f(1.0, 0.0)), share.x);
    let lower = mix(color_at(corner + vec2f(0.0, 1.0)), color_at(corner + 1.0), share.x);
    return Laid(mix(upper, lower, share.y), bitcast<f32>(texel_at(at + 0.5).z));
}

// What is behind and below the scene.

@fragment
fn gradient(in: OnScreen) -> @location(0) vec4f {
    let height = in.clip.y * 0.5 + 0.5;
    return vec4f(mix(vec3f(0.082, 0.088, 0.102), vec3f(0.030, 0.034, 0.043), height), 1.0);
}

@fragment
fn surroundings(in: OnScreen) -> @location(0) vec4f {
    return vec4f(tone_map(ambient_specular(view.ray_from_screen * vec3f(in.clip, 1.0), 0.0)), 1.0);
}

struct OnGround {
    @builtin(position) pixel: vec4f,
    @location(0) world: vec3f,
}

@vertex
fn lay_grid(@builtin(vertex_index) corner: u32) -> OnGround {
    let side = (vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * lighting.grid.w;
    let world = lighting.grid.xyz + (lighting.grid_axes * side).xyz;
    return OnGround(to_clip(world), world);
}

// How much of a pixel is covered by a line that is `distance` away. `pixel` is in the same units.
fn line_coverage(distance: vec2f, pixel: vec2f) -> vec2f {
    return saturate(0.5 * view.pixels_per_point + 0.5 - distance / pixel);
}

fn grid_coverage(at: vec2f, pixel: vec2f, step: f32) -> f32 {
    let lines = line_coverage(abs(at - round(at / step) * step), pixel);
    // Lines that crowd together fade out before they shimmer.
    let apart = smoothstep(vec2f(2.0), vec2f(12.0), step / (pixel * view.pixels_per_point));
    return max(lines.x * apart.x, lines.y * apart.y);
}

fn axis_color(axis: vec3f) -> vec4f {
    return vec4f(mat3x3f(0.65, 0.10, 0.10, 0.20, 0.50, 0.10, 0.12, 0.25, 0.75) * axis, 1.0);
}

// The result is premultiplied.
@fragment
fn grid(in: OnGround) -> @location(0) vec4f {
    let at = vec4f(in.world, 1.0) * lighting.grid_axes;
    let pixel = max(fwidth(at), vec2f(1e-20));
    let step = lighting.grid_step;
    // As the camera backs away, each set of lines takes on the look of the next finer one.
    let lines = max(
        grid_coverage(at, pixel, step) * 0.045 * lighting.grid_fade,
        max(grid_coverage(at, pixel, 10.0 * step) * mix(0.045, 0.12, lighting.grid_fade), grid_coverage(at, pixel, 100.0 * step) * 0.12),
    );
    var color = vec4f(0.8, 0.85, 1.0, 1.0) * lines;
    let axes = line_coverage(abs(at), pixel) * 0.5;
    color = mix(color, axis_color(lighting.grid_axes[1].xyz), axes.x);
    color = mix(color, axis_color(lighting.grid_axes[0].xyz), axes.y);
    let nearness = 1.0 - smoothstep(0.1, 1.0, distance(in.world, lighting.grid.xyz) / lighting.grid.w);
    return color * nearness * nearness;
}

@vertex
fn lay_shadow(@builtin(vertex_index) corner: u32) -> OnGround {
    let at = select(lighting.shadow_patch.xy, lighting.shadow_patch.zw, vec2((corner & 1u) != 0u, corner >= 2u));
    let world = vec3f(at.x, lighting.ground, at.y);
    return OnGround(to_clip(world), world);
}

// The key light's shadow, on a floor that is otherwise clear, and seen only from above.
@fragment
fn ground_shadow(in: OnGround) -> @location(0) vec4f {
    let shade = 1.0 - key_light_share(in.world, vec3f(0.0), 2.0 * SHADOW_BLUR);
    return vec4f(0.0, 0.0, 0.0, 0.55 * shade * f32(toward_eye(in.world).y > 0.0));
}

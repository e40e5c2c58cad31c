// What a pass looks through: a camera, or a light for its shadow map.

struct View {
    clip_from_world: mat4x4f,
    // From a point on the screen, (x, y, 1) in clip space, to the direction of its ray.
    ray_from_screen: mat3x3f,
    eye: vec3f,
    // 1 for a perspective camera, 0 for an orthographic one.
    perspective: f32,
    // From what the camera looks at to the camera.
    back: vec3f,
    exposure: f32,
    size: vec2f,
    pixels_per_point: f32,
    normal_length: f32,
    selection_color: vec4f,
    // The heat map's colours, from no weight to full weight.
    heat: array<vec4f, 5>,
}

@group(0) @binding(0) var<uniform> view: View;

fn to_clip(world: vec3f) -> vec4f {
    return view.clip_from_world * vec4f(world, 1.0);
}

// Not of unit length.
fn toward_eye(world: vec3f) -> vec3f {
    return mix(view.back, view.eye - world, view.perspective);
}

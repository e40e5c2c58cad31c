// One triangle that covers the screen.

struct OnScreen {
    @builtin(position) pixel: vec4f,
    @location(0) clip: vec2f,
}

@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> OnScreen {
    let clip = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return OnScreen(vec4f(clip, 0.0, 1.0), clip);
}

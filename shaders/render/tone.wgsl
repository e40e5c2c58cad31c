// The Khronos PBR Neutral tone curve, from its specification, and its inverse. Both sides are
// linear; the render target does the sRGB encoding.

const TONE_TOE = 0.04;
const TONE_KNEE = 0.76;
const TONE_HEADROOM = 1.0 - TONE_KNEE;
const TONE_DESATURATION = 0.15;

fn least(color: vec3f) -> f32 {
    return min(color.r, min(color.g, color.b));
}

fn greatest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn tone_map(radiance: vec3f) -> vec3f {
    let exposed = clamp(radiance * view.exposure, vec3f(0.0), vec3f(1e6));
    let low = min(least(exposed), 2.0 * TONE_TOE);
    return compress(exposed - (low - low * low / (4.0 * TONE_TOE)));
}

// The curve without its toe, which takes off the reflection that an even studio puts on everything.
fn compress(lowered: vec3f) -> vec3f {
    // Below the knee, the peak and its compressed value are both the knee, and nothing changes.
    let peak = max(greatest(lowered), TONE_KNEE);
    let compressed = 1.0 - TONE_HEADROOM * TONE_HEADROOM / (peak - TONE_KNEE + TONE_HEADROOM);
    let saturation = 1.0 / (TONE_DESATURATION * (peak - compressed) + 1.0);
    return mix(vec3f(compressed), lowered * (compressed / peak), saturation);
}

fn undo_tone_map(shown: vec3f) -> vec3f {
    let compressed = clamp(greatest(shown), TONE_KNEE, 0.99);
    let peak = TONE_HEADROOM * TONE_HEADROOM / (1.0 - compressed) + TONE_KNEE - TONE_HEADROOM;
    let saturation = 1.0 / (TONE_DESATURATION * (peak - compressed) + 1.0);
    let lowered = max((shown - compressed * (1.0 - saturation)) * peak / (compressed * saturation), vec3f(0.0));
    let low = min(least(lowered), TONE_TOE);
    return (lowered + sqrt(4.0 * TONE_TOE * low) - low) / view.exposure;
}

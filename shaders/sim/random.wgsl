// Counter-based random numbers: pcg4d, from Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020.

const TAU = 6.2831853;

fn stirred(v: vec4u) -> vec4u {
    let x = v.x + v.y * v.w;
    let y = v.y + v.z * x;
    let z = v.z + x * y;
    return vec4u(x, y, z, v.w + y * z);
}

// Four numbers from 0 up to 1. `purpose` keeps one particle's draws apart.
fn draw(number: u32, seed: u32, purpose: u32) -> vec4f {
    let once = stirred(vec4u(number, seed, purpose, 7u) * 1664525u + 1013904223u);
    return vec4f(vec4i(stirred(once ^ (once >> vec4u(16u))) >> vec4u(8u))) / 16777216.0;
}

// One number, for what is needed on every step.
fn quick_draw(number: u32, seed: u32) -> f32 {
    var bits = (number + seed * 0x632be5abu) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return f32(i32(bits >> 8u)) / 16777216.0;
}

// Evenly over the directions whose Y is at least `lowest`.
fn within_cone(chance: vec2f, lowest: f32) -> vec3f {
    let y = mix(1.0, lowest, chance.x);
    let across = sqrt(max(1.0 - y * y, 0.0));
    return vec3f(across * cos(TAU * chance.y), y, across * sin(TAU * chance.y));
}

fn any_direction(chance: vec2f) -> vec3f {
    return within_cone(chance, -1.0);
}

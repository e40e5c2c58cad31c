// Quads as six vertices each. Instances of so few vertices are slow on every kind of adapter.

// From -1 to 1 each way.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u)) * 2.0 - 1.0;
}

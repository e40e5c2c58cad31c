// Three numbers from 0 to just under 1, by the pcg3d of Jarzynski and Olano, "Hash Functions for
// GPU Rendering", 2020.
fn ocean_hash(counter: vec3u) -> vec3f {
    var bits = counter * 1664525u + 1013904223u;
    for (var turn = 0; turn < 2; turn++) {
        bits.x += bits.y * bits.z;
        bits.y += bits.z * bits.x;
        bits.z += bits.x * bits.y;
        bits ^= bits >> vec3u(16u);
    }
    return vec3f(bits >> vec3u(8u)) * 0x1p-24f;
}

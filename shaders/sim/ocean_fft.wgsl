// One pass of an unscaled inverse Fourier transform, along one axis of a stack of square planes.
// An entry holds two complex numbers, which are transformed alike.
// Stockham's ordering needs no bit reversal and no barrier: Govindaraju et al., "High Performance
// Discrete Fourier Transforms on Graphics Processors", 2008.

// Every length is given as its power of two.
struct Sweep {
    side: u32,
    // Between neighbours along the axis.
    stride: u32,
    // Of the transforms that earlier passes have finished.
    span: u32,
}

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var source: Table;
@group(0) @binding(2) var result: OutputTable;

// A radix of 2 or 4.
override RADIX_BITS: u32 = 2u;

fn low_bits(number: u32, bits: u32) -> u32 {
    return number & ((1u << bits) - 1u);
}

fn times_i(pair: vec4f) -> vec4f {
    return vec4f(-pair.y, pair.x, -pair.w, pair.z);
}

fn turned(pair: vec4f, by: vec2f) -> vec4f {
    return pair * by.x + times_i(pair) * by.y;
}

fn put(index: u32, pair: vec4f) {
    textureStore(result, place_of(index), bitcast<vec4u>(pair));
}

@compute @workgroup_size(64)
fn butterflies(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let in_a_line = sweep.side - RADIX_BITS;
    let butterfly = low_bits(item >> sweep.stride, in_a_line);
    let start = ((item >> (sweep.stride + in_a_line)) << (sweep.stride + sweep.side)) | low_bits(item, sweep.stride);
    let within = low_bits(butterfly, sweep.span);
    let first_in = start + (butterfly << sweep.stride);
    let first_out = start + ((((butterfly - within) << RADIX_BITS) + within) << sweep.stride);
    let apart_in = 1u << (sweep.stride + in_a_line);
    let apart_out = 1u << (sweep.stride + sweep.span);
    let angle = 6.28318531 * f32(within) / f32(1u << (sweep.span + RADIX_BITS));
    let once = vec2f(cos(angle), sin(angle));
    let a = float_entry(source, first_in);
    let b = turned(float_entry(source, first_in + apart_in), once);
    if RADIX_BITS == 1u {
        put(first_out, a + b);
        put(first_out + apart_out, a - b);
    } else {
        let twice = times(once, once);
        let c = turned(float_entry(source, first_in + 2u * apart_in), twice);
        let d = turned(float_entry(source, first_in + 3u * apart_in), times(twice, once));
        put(first_out, (a + c) + (b + d));
        put(first_out + apart_out, (a - c) + times_i(b - d));
        put(first_out + 2u * apart_out, (a + c) - (b + d));
        put(first_out + 3u * apart_out, (a - c) - times_i(b - d));
    }
}

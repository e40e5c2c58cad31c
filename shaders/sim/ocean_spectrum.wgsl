// The Fourier coefficients of a wind sea at one time: Tessendorf, "Simulating Ocean Water", 2001.
// Energy by frequency is JONSWAP's (Hasselmann et al., 1973) with Kitaigorodskii's factor for
// depth, and by direction Donelan and Banner's, as Horvath puts them together in "Empirical
// Directional Wave Spectra for Computer Graphics", 2015.
// Units: wavenumber rad/m, frequency rad/s, depth and amplitude m.

const GRAVITY = 9.81;
const PI = 3.14159265;

struct Cascade {
    // The wave vector of the first harmonic along the tile's first axis.
    first: vec2f,
    // It has the waves whose harmonic number is from one to just under the other.
    band: vec2f,
}

struct Spectrum {
    cascades: array<Cascade, CASCADES>,
    // Phillips's constant.
    level: f32,
    peak: f32,
    depth: f32,
    directionality: f32,
    height: f32,
    choppiness: f32,
    seed: u32,
    side_bits: u32,
}

@group(0) @binding(0) var<uniform> spectrum: Spectrum;
// The depths that the water has had since time 0: each in metres, and for how many whole 4096ths of
// a second, and how many seconds more.
@group(0) @binding(1) var spells: Table;
// For each cascade a plane of (dDx/dx, dDz/dz, dDx/dz, height), and after those, for each a plane
// of (Dx, Dz, dh/dx, dh/dz). Two real fields make one complex one.
@group(0) @binding(2) var coefficients: OutputTable;

override STRAINS_ONLY: bool = false;

// Some drivers' tanh overflows.
fn bounded_tanh(x: f32) -> f32 {
    return tanh(min(x, 10.0));
}

fn frequency(wavenumber: f32, depth: f32) -> f32 {
    return sqrt(GRAVITY * wavenumber * bounded_tanh(wavenumber * depth));
}

// A float would lose the phase of a ripple within hours. With the frequency in whole 2^-20 Hz,
// whole turns overflow out of a 32-bit product, and what is left is exact at any time.
fn phase(wavenumber: f32) -> f32 {
    var turns = 0u;
    var more = 0.0;
    for (var index = 0u; index < textureDimensions(spells).x; index++) {
        let spell = entry(spells, index);
        let rate = round(frequency(wavenumber, bitcast<f32>(spell.x)) * (0x1p20f / (2.0 * PI)));
        turns += u32(rate) * spell.y;
        more += rate * 0x1p-20f * bitcast<f32>(spell.z);
    }
    return 2.0 * PI * (f32(bitcast<i32>(turns)) * 0x1p-32f + more);
}

// The variance of the height for each unit of area in the plane of wave vectors, summed over a
// whole turn of directions.
fn density(wavenumber: f32, omega: f32) -> f32 {
    let ratio = max(omega / spectrum.peak, 0.2);
    let off_peak = (ratio - 1.0) / select(0.09, 0.07, ratio <= 1.0);
    let squared = ratio * ratio;
    let jonswap = spectrum.level * GRAVITY * GRAVITY / pow(omega, 5.0)
        * exp(-1.25 / (squared * squared)) * pow(3.3, exp(-0.5 * off_peak * off_peak));
    // Kitaigorodskii's factor is tanh² over twice the ratio of group to phase speed, and the change
    // of variable from frequency to wavenumber multiplies by the group speed.
    let shoal = bounded_tanh(wavenumber * spectrum.depth);
    return jonswap * shoal * shoal * omega / (2.0 * wavenumber * wavenumber);
}

fn narrowness(omega: f32) -> f32 {
    let ratio = max(omega / spectrum.peak, 0.56);
    let measured = select(2.28 * pow(ratio, -1.3), 2.61 * pow(ratio, 1.3), ratio < 0.95);
    let tail = pow(10.0, -0.4 + 0.8393 * pow(ratio, -1.134));
    return spectrum.directionality * select(tail, measured, ratio < 1.6);
}

// The share of the energy for each radian, at an angle from the wind.
fn spreading(angle: f32, narrow: f32) -> f32 {
    let falling = exp(-2.0 * narrow * angle);
    return 2.0 * narrow * falling / ((1.0 + falling) * (1.0 + falling) * bounded_tanh(narrow * PI));
}

// A complex Gaussian with a mean square of 1. It depends on the harmonic and not on its place in
// the plane, so a finer transform has the same waves and more.
fn chance(harmonic: vec2i, cascade: u32) -> vec2f {
    let draws = ocean_hash(vec3u(bitcast<vec2u>(harmonic), spectrum.seed * CASCADES + cascade));
    let angle = 2.0 * PI * (draws.y - 0.5);
    return sqrt(max(-log(1.0 - draws.x), 0.0)) * vec2f(cos(angle), sin(angle));
}

@compute @workgroup_size(64)
fn evolve(@builtin(global_invocation_id) invocation: vec3u) {
    let item = item_of(invocation);
    let bits = spectrum.side_bits;
    let index = item >> (2u * bits);
    let cascade = spectrum.cascades[index];
    // The upper half of each axis holds the negative harmonics.
    let harmonic = bitcast<vec2i>(vec2u(item, item >> bits) << vec2u(32u - bits)) >> vec2u(32u - bits);
    let number = f32(dot(harmonic, harmonic));
    let in_band = number >= cascade.band.x * cascade.band.x && number < cascade.band.y * cascade.band.y;
    let k = times(select(vec2f(1.0, 0.0), vec2f(harmonic), in_band), cascade.first);
    let wavenumber = length(k);
    let along = k / wavenumber;

    let omega = frequency(wavenumber, spectrum.depth);
    let variance = 0.5 * density(wavenumber, omega) * dot(cascade.first, cascade.first);
    let narrow = narrowness(omega);
    let from_wind = acos(clamp(along.x, -1.0, 1.0));
    let onward = chance(harmonic, index) * sqrt(variance * spreading(from_wind, narrow));
    let backward = chance(-harmonic, index) * sqrt(variance * spreading(abs(PI - from_wind), narrow));
    let angle = phase(wavenumber);
    let turn = vec2f(cos(angle), -sin(angle));
    let both = times(onward, turn) + times(backward, turn) * vec2f(1.0, -1.0);
    let h = select(vec2f(0.0), both * spectrum.height, in_band);

    let pull = spectrum.choppiness * along;
    let strains = vec4f(times(h, -pull * k), times(h, vec2f(-pull.x * k.y, 1.0)));
    textureStore(coefficients, place_of(item), bitcast<vec4u>(strains));
    if !STRAINS_ONLY {
        let others = vec4f(times(h, vec2f(-pull.y, pull.x)), times(h, vec2f(-k.y, k.x)));
        textureStore(coefficients, place_of(item + (CASCADES << (2u * bits))), bitcast<vec4u>(others));
    }
}

// The light of one patch. CPU side: crates/radiosity/src/exchange.rs.

struct State {
    // The irradiance from other patches.
    bounced: vec3f,
    // The share of its links that see the sky.
    sky: f32,
    // Straight from glowing surfaces.
    soft: vec3f,
    // Of the luminance along one link.
    variance: f32,
    // Straight from lamps.
    sharp: vec3f,
    // The reflected radiosity that other patches have been told of.
    sent: vec3f,
    // What all its links give beyond the first bundle's estimate.
    correction: vec3f,
}

fn irradiance(state: State) -> vec3f {
    return state.bounced + state.soft + state.sharp + state.sky * scene.sky;
}

// The material model of glTF 2.0, appendix B, with thin-walled KHR_materials_transmission.
// Environment light uses the split sum (Karis, "Real Shading in Unreal Engine 4", 2013), with the
// energy of multiple scattering put back (Fdez-Agüera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-based Lighting", 2019).

const PI = 3.14159265;

override GLASS: bool = false;
// Whether there may be lights besides the key.
override SCENE_LIGHTS: bool = false;

struct Surface {
    color: vec3f,
    // The reflectance of the dielectric part, seen head on.
    f0: vec3f,
    specular_strength: f32,
    metallic: f32,
    roughness: f32,
    transmission: f32,
    // How far roughness scatters what passes through: not at all if the index is that of air.
    transmitted_spread: f32,
    normal: vec3f,
    to_eye: vec3f,
}

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

// `split` is the table's scale and bias on f0.
fn ambient_reflectance(f0: vec3f, split: vec2f) -> vec3f {
    let single = f0 * split.x + split.y;
    let missed = 1.0 - split.x - split.y;
    let mean = f0 + (1.0 - f0) / 21.0;
    return single / (1.0 - mean * missed);
}

// `through` is the radiance behind the surface.
fn reflect_ambient(surface: Surface, through: vec3f) -> vec3f {
    let facing = saturate(dot(surface.normal, surface.to_eye));
    let split = textureSampleLevel(reflectance_table, smooth_sampler, vec2f(facing, surface.roughness), 0.0).rg;
    let mirrored = ambient_specular(reflect(-surface.to_eye, surface.normal), surface.roughness);
    let body = surface.color * mix(ambient_diffuse(surface.normal), through, surface.transmission);
    let dielectric = mix(body, mirrored, ambient_reflectance(surface.f0, split) * surface.specular_strength);
    return mix(dielectric, mirrored * ambient_reflectance(surface.color, split), surface.metallic);
}

// The GGX distribution times Smith's visibility and the cosine of the light's angle.
fn microfacets(surface: Surface, to_light: vec3f, alpha: f32) -> f32 {
    let lit = saturate(dot(surface.normal, to_light));
    let facing = clamp(dot(surface.normal, surface.to_eye), 1e-4, 1.0);
    let aligned = saturate(dot(surface.normal, unit(to_light + surface.to_eye)));
    // A perfect mirror would show a point light in no pixel at all.
    let a2 = max(alpha * alpha, 4e-6);
    let spread = aligned * aligned * a2 + (1.0 - aligned * aligned);
    let visibility = 0.5 / (lit * sqrt(mix(facing * facing, 1.0, a2)) + facing * sqrt(mix(lit * lit, 1.0, a2)));
    return a2 / (PI * spread * spread) * visibility * lit;
}

// Radiance toward the eye, for each lux that a light gives head on.
fn reflect_light(surface: Surface, to_light: vec3f) -> vec3f {
    let alpha = surface.roughness * surface.roughness;
    let lit = dot(surface.normal, to_light);
    var body = max(lit, 0.0) / PI;
    var toward = to_light;
    if GLASS {
        // A light behind a thin wall shines through as its mirror image would be reflected.
        let mirrored = reflect(to_light, surface.normal);
        body = mix(body, microfacets(surface, mirrored, alpha * surface.transmitted_spread), surface.transmission);
        toward = select(to_light, mirrored, lit < 0.0);
    }
    let specular = vec3f(microfacets(surface, to_light, alpha));
    let grazing = fifth_power(1.0 - saturate(dot(surface.to_eye, unit(toward + surface.to_eye))));
    let dielectric = mix(surface.color * body, specular, mix(surface.f0, vec3f(1.0), grazing) * surface.specular_strength);
    return mix(dielectric, specular * mix(surface.color, vec3f(1.0), grazing), surface.metallic);
}

// `flat_normal` is the surface's normal before any normal map.
fn reflect_lights(surface: Surface, world: vec3f, flat_normal: vec3f) -> vec3f {
    let key = lighting.lights[0];
    var radiance = reflect_light(surface, key.position) * key.color * key_light_share(world, flat_normal, SHADOW_BLUR);
    for (var index = 1u; SCENE_LIGHTS && index < lighting.count; index++) {
        let light = lighting.lights[index];
        let offset = light.position - world * light.local;
        let squared = max(dot(offset, offset), 1e-12);
        let to_light = offset * inverseSqrt(squared);
        let reach = squared * light.inverse_range * light.inverse_range;
        let cone = saturate(dot(light.axis, -to_light) + light.cone_offset);
        let falloff = saturate(1.0 - reach * reach) / squared * cone * cone;
        radiance += reflect_light(surface, to_light) * light.color * falloff * light_share(light, world, flat_normal);
    }
    return radiance;
}

// Meshes: shaded, painted with their weights, or as bare shapes for shadows and outlines.
// The overrides specialise it for each material, so a plain one pays for no texture.

const METALLIC_ROUGHNESS = 0u;
const SPECULAR_GLOSSINESS = 1u;
const UNLIT = 2u;
const OPAQUE = 0u;
const MASK = 1u;
const BLEND = 2u;

override SHADING: u32 = METALLIC_ROUGHNESS;
override ALPHA: u32 = OPAQUE;
override FLAT: bool = false;
override TANGENTS: bool = false;
// For `painted`: the colour stream holds a weight rather than a colour.
override HEAT: bool = false;

struct Attributes {
    @location(5) tangent: u32,
    @location(6) color: vec4f,
    @location(7) uv0: vec2f,
    @location(8) uv1: vec2f,
    @location(9) uv2: vec2f,
    @location(10) uv3: vec2f,
}

struct Varyings {
    @builtin(position) @invariant pixel: vec4f,
    // Relative to the eye, so that its derivatives stay exact far from the origin.
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) color: vec4f,
    @location(4) uv01: vec4f,
    @location(5) uv23: vec4f,
}

@vertex
fn place(vertex: Placed, more: Attributes) -> Varyings {
    let world = world_position(vertex);
    var tangent = vec4f(0.0);
    if TANGENTS {
        let handedness = select(1.0, -1.0, is_left_handed(more.tangent) != mirrors(placement(vertex)));
        tangent = vec4f(unit(move_vector(placement(vertex), unpack_direction(more.tangent))), handedness);
    }
    return Varyings(
        to_clip(world), world - view.eye, world_normal(vertex), tangent, more.color,
        vec4f(more.uv0, more.uv1), vec4f(more.uv2, more.uv3),
    );
}

fn base_color(in: Varyings) -> vec4f {
    return material.base_color * in.color * texel(BASE_COLOR, base_color_map, base_color_sampler, mat2x4f(in.uv01, in.uv23));
}

fn emitted(in: Varyings) -> vec3f {
    return material.emissive * texel(EMISSIVE, emissive_map, emissive_sampler, mat2x4f(in.uv01, in.uv23)).rgb;
}

// The normal of the side that is seen.
fn seen_normal(in: Varyings, front: bool) -> vec3f {
    if FLAT {
        return unit(cross(unit(dpdy(in.from_eye)), unit(dpdx(in.from_eye))));
    }
    return unit(select(-in.normal, in.normal, front));
}

fn mapped_normal(in: Varyings, front: bool, seen: vec3f) -> vec3f {
    let streams = mat2x4f(in.uv01, in.uv23);
    let normal = select(-seen, seen, front);
    var tangent = in.tangent.xyz;
    var handedness = in.tangent.w;
    if !TANGENTS {
        // Without tangents, the frame comes from how the coordinates run across the screen. They
        // are the mesh's own, as an exporter's tangents would know of no texture transform.
        let uv = mesh_uv(NORMAL, streams);
        let uv_x = dpdx(uv);
        let uv_y = dpdy(uv);
        let world_x = dpdx(in.from_eye);
        let world_y = dpdy(in.from_eye);
        let orientation = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
        tangent = unit(world_x * uv_y.y - world_y * uv_x.y) * orientation;
        let along_v = unit(world_y * uv_x.x - world_x * uv_y.x) * orientation;
        // Green points up the image, against V.
        handedness = -dot(cross(normal, tangent), along_v);
    }
    tangent = unit(tangent - normal * dot(normal, tangent));
    let bitangent = cross(normal, tangent) * sign(handedness);
    let bump = texel(NORMAL, normal_map, normal_sampler, streams).xyz * 2.0 - 1.0;
    let mapped = unit((tangent * bump.x + bitangent * bump.y) * material.normal_scale + normal * bump.z);
    return select(-mapped, mapped, front);
}

fn radiance(in: Varyings, front: bool, color: vec3f) -> vec3f {
    let streams = mat2x4f(in.uv01, in.uv23);
    let world = in.from_eye + view.eye;
    let seen = seen_normal(in, front);
    let finish = texel(FINISH, finish_map, finish_sampler, streams);
    // An index of zero stands for an infinite one, and gives 1 here too.
    let fresnel = (material.ior - 1.0) / (material.ior + 1.0);
    var surface = Surface(
        color, saturate(fresnel * fresnel * material.specular), material.specular_strength,
        saturate(material.metallic * finish.b), saturate(material.roughness * finish.g), 0.0, 0.0,
        seen, unit(toward_eye(world)),
    );
    if SHADING == SPECULAR_GLOSSINESS {
        surface.f0 = material.specular * finish.rgb;
        surface.metallic = 0.0;
        surface.roughness = saturate(1.0 - material.glossiness * finish.a);
    }
    if has_texture(NORMAL) {
        surface.normal = mapped_normal(in, front, seen);
    }
    var through = vec3f(0.0);
    if GLASS {
        surface.transmitted_spread = select(saturate(2.0 * material.ior - 2.0), 1.0, material.ior == 0.0);
        surface.transmission = saturate(material.transmission * texel(TRANSMISSION, transmission_map, transmission_sampler, streams).r);
        // The blur covers the same share of a picture of any size, bar the finest levels.
        let blur = surface.roughness * surface.transmitted_spread;
        let level = blur * 8.0 + saturate(4.0 * blur) * log2(view.size.y / 360.0);
        through = undo_tone_map(textureSampleLevel(behind, smooth_sampler, in.pixel.xy / view.size, level).rgb);
    }
    let open = mix(1.0, texel(OCCLUSION, occlusion_map, occlusion_sampler, streams).r, material.occlusion_strength);
    return emitted(in) + reflect_ambient(surface, through) * open + reflect_lights(surface, world, seen);
}

@fragment
fn shaded(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = base_color(in);
    var shown: vec3f;
    if SHADING == UNLIT {
        // Points and lines with no normals come here too, and they may glow.
        shown = color.rgb + emitted(in);
    } else {
        shown = tone_map(radiance(in, front, color.rgb));
    }
    if ALPHA == MASK && color.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(shown, select(1.0, saturate(color.a), ALPHA == BLEND));
}

// Lit from the eye alone, so that the colours can be read anywhere. No alpha means no skin.
@fragment
fn painted(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    var color = in.color.rgb;
    if HEAT {
        let stop = saturate(in.color.r) * 4.0;
        let below = min(u32(stop), 3u);
        color = mix(view.heat[below], view.heat[below + 1u], stop - f32(below)).rgb;
    }
    var facing = 1.0;
    if SHADING != UNLIT {
        facing = abs(dot(seen_normal(in, front), unit(toward_eye(in.from_eye + view.eye))));
    }
    return vec4f(mix(vec3f(0.25), color, in.color.a) * (0.3 + 0.7 * facing), 1.0);
}

@fragment
fn shadow(in: Varyings) {
    if ALPHA != OPAQUE && base_color(in).a < select(0.5, material.alpha_cutoff, ALPHA == MASK) {
        discard;
    }
}

// Writes only the depth of a blended surface's solid parts, so that they hide what is behind them
// in whatever order its triangles come.
@fragment
fn solid_parts(in: Varyings) -> @location(0) vec4f {
    if base_color(in).a < 0.99 {
        discard;
    }
    return vec4f(0.0);
}

@fragment
fn silhouette() -> @location(0) vec4f {
    return vec4f(1.0);
}

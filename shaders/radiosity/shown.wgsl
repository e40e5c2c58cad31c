// The solution at a point of a surface, as pictures and bakes show it.

// A patch has a say out to this many times its radius.
const SUPPORT = 1.9;

const ALL_LIGHT = 0u;
const DIRECT_LIGHT = 1u;
const BOUNCED_LIGHT = 2u;
const LAMP_LIGHT = 3u;

const SPECULAR_GLOSSINESS = 1u;
const UNLIT = 2u;

// The lists that `present` writes.
@group(1) @binding(1) var shown: Table;

fn flat_light(index: u32, part: u32) -> vec3f {
    return float_entry(shown, part * scene.patch_count + index).rgb;
}

// The sums of a weighted least-squares fit of a slope.
struct Fit {
    // Of 1, x, y and the squared radius.
    first: vec4f,
    // Of xx, xy and yy.
    second: vec3f,
    // Of the light, times 1, x and y.
    light: mat3x3f,
}

fn add_to_fit(fit: ptr<function, Fit>, listed: u32, part: u32, at: vec3f, frame: mat3x3f, unit_length: f32, strictness: f32) {
    let index = min(listed, scene.patch_count - 1u);
    let place = place_of_patch(index);
    let offset = (place.centre - at) * frame / unit_length;
    let size = place.radius / unit_length;
    let near = saturate(1.0 - dot(offset, offset) / (SUPPORT * SUPPORT * size * size));
    let alike = exp(max(strictness * (dot(unit(place.normal), frame[2]) - 1.0), -20.0));
    // Small patches outweigh the large ones that they stand beside.
    let weight = f32(listed != NOTHING) * (near * near * near + 1e-7) * alike / (size * size * size + 1e-9);
    let light = flat_light(index, part) * weight;
    (*fit).first += weight * vec4f(1.0, offset.xy, size * size);
    (*fit).second += weight * offset.xxy * offset.xyy;
    (*fit).light += mat3x3f(light, light * offset.x, light * offset.y);
}

// Moving least squares over a patch and its neighbours. It follows any linear slope exactly,
// whatever their sizes and shapes, right up to an edge.
fn smooth_light(index: u32, part: u32, it: Surface) -> vec3f {
    let lists = lists_of(index);
    let at = it.point;
    let frame = frame_of(it.normal);
    // The facets of a flat-shaded surface keep their own light.
    let strictness = select(120.0, 14.0, it.curved);
    let unit_length = place_of_patch(index).radius;
    var fit = Fit();
    for (var next = lists.x; next < lists.y; next++) {
        let four = entry(patches, scene.neighbours_at + next);
        add_to_fit(&fit, four.x, part, at, frame, unit_length, strictness);
        add_to_fit(&fit, four.y, part, at, frame, unit_length, strictness);
        add_to_fit(&fit, four.z, part, at, frame, unit_length, strictness);
        add_to_fit(&fit, four.w, part, at, frame, unit_length, strictness);
    }
    let means = fit.first / fit.first.x;
    let mean = fit.light[0] / fit.first.x;
    // A little spread is assumed, so that a row of patches says nothing of the slope across it.
    let spread = fit.second / fit.first.x - means.yyz * means.yzz + vec3f(0.003, 0.0, 0.003) * means.w;
    let lever = vec2f(spread.z * means.y - spread.y * means.z, spread.x * means.z - spread.y * means.y) / max(spread.x * spread.z - spread.y * spread.y, 1e-20);
    let rise = lever.x * (fit.light[1] / fit.first.x - mean * means.y) + lever.y * (fit.light[2] / fit.first.x - mean * means.z);
    return clamp(mean - rise, 0.25 * mean, 2.0 * mean);
}

struct Surface {
    point: vec3f,
    // Where rays to the lights start.
    lifted: vec3f,
    lift: f32,
    // Out of the side that was met: flat, smooth, and with its normal map.
    flat: vec3f,
    normal: vec3f,
    bumped: vec3f,
    curved: bool,
    color: vec3f,
    alpha: f32,
    emitted: vec3f,
    f0: vec3f,
    specular_strength: f32,
    metallic: f32,
    roughness: f32,
    transmission: f32,
    ior: f32,
    unlit: bool,
    flags: u32,
}

// Textures are averaged over `footprint` square metres.
fn surface_at(face: u32, uv: vec2f, footprint: f32) -> Surface {
    let it = triangle_at(face / 2u);
    let attributes = attributes_of(face / 2u);
    let material = material_of(it.flags);
    let weights = weights_of(uv);
    let doubled = cross(it.along_u, it.along_v);
    let share = footprint / max(length(doubled), 1e-30);
    let side = select(1.0, -1.0, face % 2u == 1u);
    let point = it.corner + it.along_u * uv.x + it.along_v * uv.y;
    let flat = unit(doubled) * select(side, -side, (it.flags & MIRRORED) != 0u);
    let normals = mat3x3f(unit(unpack_direction(attributes[0].z)), unit(unpack_direction(attributes[1].z)), unit(unpack_direction(attributes[2].z))) * side;
    let blended = unit(normals * weights);
    let is_smooth = dot(blended, flat) > 0.3;
    let curved = is_smooth && dot(normals[0], normals[1] + normals[2]) < 1.99999;
    let normal = select(flat, blended, is_smooth);
    // Shadow rays start on the curve that the normals stand for, or its facets would show (Hanika,
    // "Hacking the Shadow Terminator", 2021).
    let below = min(vec3f(dot(point - it.corner, normals[0]), dot(point - it.corner - it.along_u, normals[1]), dot(point - it.corner - it.along_v, normals[2])), vec3f(0.0));
    let bulge = select(0.0, max(-dot(flat, normals * (below * weights)), 0.0), curved);

    let roots = mat3x4f(unpack4x8unorm(attributes[0].w), unpack4x8unorm(attributes[1].w), unpack4x8unorm(attributes[2].w));
    let painted = mat3x4f(roots[0] * roots[0], roots[1] * roots[1], roots[2] * roots[2]) * weights;
    let mapped = texel(material, COLOR_MAP, attributes, uv, share);
    let color = float_look(material) * painted * vec4f(from_srgb(mapped.rgb), mapped.a);
    let glow = look(material + 1u);
    let specular = float_look(material + 2u);
    let finish = float_look(material + 3u);
    let rest = float_look(material + 4u);
    let varied = texel(material, FINISH_MAP, attributes, uv, share);
    let glossy = (glow.w >> 4u) == SPECULAR_GLOSSINESS;
    var bumped = normal;
    if has_map(material, NORMAL_MAP) {
        let corners = map_corners(material, NORMAL_MAP, attributes);
        let along = mat2x2f(corners[1] - corners[0], corners[2] - corners[0]);
        let orientation = sign(determinant(along)) * side;
        let right = (it.along_u * along[1].y - it.along_v * along[0].y) * orientation;
        // Green points up the image, against V.
        let up = (it.along_u * along[1].x - it.along_v * along[0].x) * orientation;
        let bump = texel(material, NORMAL_MAP, attributes, uv, share).xyz * 2.0 - 1.0;
        bumped = unit((unit(right - normal * dot(normal, right)) * bump.x + unit(up - normal * dot(normal, up)) * bump.y) * rest.y + normal * max(bump.z, 0.05));
    }
    return Surface(
        point, point + flat * (2.0 * it.lift + bulge), 2.0 * it.lift, flat, normal, bumped, curved,
        color.rgb, select(select(f32(color.a >= rest.x), color.a, rest.x == 0.0), 1.0, rest.x < 0.0),
        bitcast<vec3f>(glow.xyz) * from_srgb(texel(material, EMISSIVE_MAP, attributes, uv, share).rgb),
        specular.rgb * select(vec3f(1.0), from_srgb(varied.rgb), glossy), specular.w, finish.x * varied.b,
        select(finish.y * varied.g, 1.0 - (1.0 - finish.y) * varied.a, glossy), finish.z, finish.w,
        (glow.w >> 4u) == UNLIT, it.flags,
    );
}

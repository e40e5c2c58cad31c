// Sampling the lights of one channel. CPU side: crates/radiosity/src/lights.rs.

const AREA = 0u;
const SUN = 2u;
const SUN_RADIUS = 0.00465;

struct Channel {
    color: vec3f,
    sharp: bool,
    glows_at: u32,
    glow_count: u32,
}

fn channel_at(index: u32) -> Channel {
    let color = look(scene.channels_at + 2u * index);
    let glows = look(scene.channels_at + 2u * index + 1u);
    return Channel(bitcast<vec3f>(color.xyz), color.w != 0u, glows.x, glows.y);
}

// About how much a glow gives a point. It is zero only if the glow gives nothing to any point within
// `slack.x` metres of it, whose normal is within `slack.y` of its own.
fn glow_weight(channel: Channel, glow: u32, at: Spot, slack: vec2f) -> f32 {
    let ball = float_look(channel.glows_at + 4u * glow);
    let rest = look(channel.glows_at + 4u * glow + 1u);
    let toward = select(ball.xyz - at.point, ball.xyz, rest.w == SUN);
    let squared = dot(toward, toward) + 1e-20;
    let inverse = inverseSqrt(squared);
    let size = ball.w * inverse;
    let received = saturate(dot(at.normal, toward) * inverse + size + slack.y + slack.x * inverse * f32(rest.w != SUN));
    let given = bitcast<f32>(rest.y) * (1.0 + 2.0 * size) + slack.x * inverse - dot(unit(unpack_direction(rest.x)), toward) * inverse;
    let facing = select(select(0.0, min(given + size * size, 1.0), given > 0.0), 1.0, rest.w != AREA);
    return bitcast<f32>(rest.z) * received * facing / (squared + 0.5 * ball.w * ball.w + slack.x * slack.x * f32(rest.w != SUN));
}

// A walk along a channel's glows, each as long as its weight at one point.
struct Choice {
    at: Spot,
    slack: vec2f,
    total: f32,
    // One past the glow that the walk is on.
    next: u32,
    start: f32,
    weight: f32,
}

fn start_choosing(channel: Channel, at: Spot) -> Choice {
    return start_choosing_near(channel, at, vec2f(0.0, 0.01));
}

fn start_choosing_near(channel: Channel, at: Spot, slack: vec2f) -> Choice {
    var total = 0.0;
    for (var glow = 0u; glow < channel.glow_count; glow++) {
        total += glow_weight(channel, glow, at, slack);
    }
    return Choice(at, slack, total, 0u, 0.0, 0.0);
}

struct LightRay {
    direction: vec3f,
    // Zero if there is no light to look for.
    reach: f32,
    // Its estimate of what the whole channel gives, if it is not blocked, before the channel's colour.
    lux: vec3f,
}

// Successive calls with one choice must have rising `square.x`.
fn sample_light(channel: Channel, choice: ptr<function, Choice>, at: Spot, square: vec2f) -> LightRay {
    let goal = square.x * (*choice).total;
    while (*choice).start + (*choice).weight <= goal && (*choice).next < channel.glow_count {
        (*choice).start += (*choice).weight;
        (*choice).weight = glow_weight(channel, (*choice).next, (*choice).at, (*choice).slack);
        (*choice).next++;
    }
    let glow = channel.glows_at + 4u * (max((*choice).next, 1u) - 1u);
    let within = vec2f(clamp((goal - (*choice).start) / (*choice).weight, 0.0, 0.999999), square.y);
    var ray: LightRay;
    if channel.sharp {
        ray = sample_lamp(glow, at, within);
    } else {
        ray = sample_emitters(channel, look(glow + 2u).xy, at, within);
    }
    ray.lux *= dot(at.normal, ray.direction) * ((*choice).total / (*choice).weight);
    let shines = (*choice).weight > 0.0 && luminance(ray.lux) > 0.0 && luminance(ray.lux) < FAR;
    return LightRay(ray.direction, select(0.0, ray.reach, shines), select(vec3f(0.0), ray.lux, shines));
}

// KHR_lights_punctual, with the sun as wide as the real one.
fn sample_lamp(glow: u32, at: Spot, square: vec2f) -> LightRay {
    let position = float_look(glow).xyz;
    let cone = float_look(glow + 2u);
    let color = float_look(glow + 3u);
    let toward = position - at.point;
    let squared = max(dot(toward, toward), 1e-12);
    let direction = toward * inverseSqrt(squared);
    let reach = squared * color.w * color.w;
    let within = saturate(cone.w - dot(cone.xyz, direction));
    if look(glow + 1u).w == SUN {
        return LightRay(by_cosine(position, square * vec2f(SUN_RADIUS * SUN_RADIUS, 1.0)), FAR, color.rgb);
    }
    return LightRay(direction, 0.9999 * sqrt(squared), color.rgb * (saturate(1.0 - reach * reach) / squared * within * within));
}

// `range` is the first of some triangles and how many there are. One is chosen by its power.
fn sample_emitters(channel: Channel, range: vec2u, at: Spot, square: vec2f) -> LightRay {
    var first = range.x;
    var count = range.y;
    while count > 1u {
        let half = count / 2u;
        let later = float_look(channel.glows_at + 4u * (first + half)).w <= square.x;
        first += select(0u, half, later);
        count = select(half, count - half, later);
    }
    let a = float_look(channel.glows_at + 4u * first);
    let b = float_look(channel.glows_at + 4u * first + 1u);
    let c = float_look(channel.glows_at + 4u * first + 2u);
    let within = vec2f(saturate((square.x - a.w) / b.w), square.y);
    let doubled = cross(b.xyz - a.xyz, c.xyz - a.xyz);
    let normal = unit(doubled);
    let height = dot(at.point - a.xyz, normal);

    let toward = mix(a.xyz, mix(b.xyz, c.xyz, within.y), sqrt(within.x)) - at.point;
    var direction = unit(toward);
    var solid_angle = 0.5 * length(doubled) * -dot(direction, normal) / dot(toward, toward);
    // Near a large triangle, points spread by area would be wildly uneven in what they give.
    let corners = mat3x3f(unit(a.xyz - at.point), unit(b.xyz - at.point), unit(c.xyz - at.point));
    let spread = 1.0 + dot(corners[0], corners[1] + corners[2]) + dot(corners[1], corners[2]);
    if spread < 3.5 {
        solid_angle = 2.0 * atan2(abs(determinant(corners)), spread);
        direction = on_spherical_triangle(corners, within.x * solid_angle, within.y);
    }
    let radiance = float_look(channel.glows_at + 4u * first + 3u).rgb;
    let reach = (height - 2.0 * c.w) / max(-dot(direction, normal), 1e-12) * 0.9999;
    return LightRay(direction, reach, radiance * select(0.0, max(solid_angle, 0.0) / b.w, reach > 0.0));
}

// Arvo, "Stratified Sampling of Spherical Triangles", 1995. `area` is that of the part to cut off.
fn on_spherical_triangle(corners: mat3x3f, area: f32, along: f32) -> vec3f {
    let a = corners[0];
    let b = corners[1];
    let to_b = unit(b - a * dot(a, b));
    let to_c = unit(corners[2] - a * dot(a, corners[2]));
    let angle = vec2f(dot(to_b, to_c), length(cross(to_b, to_c)));
    let s = sin(area) * angle.x - cos(area) * angle.y;
    let t = cos(area) * angle.x + sin(area) * angle.y;
    let u = t - angle.x;
    let v = s + angle.y * dot(a, b);
    let divisor = (v * s + u * t) * angle.y;
    let q = clamp(((v * t - u * s) * angle.x - v) / select(divisor, -1e-20, divisor == 0.0), -1.0, 1.0);
    let c = q * a + sqrt(1.0 - q * q) * to_c;
    let z = 1.0 - along * (1.0 - dot(c, b));
    return z * b + sqrt(max(1.0 - z * z, 0.0)) * unit(c - b * dot(c, b));
}

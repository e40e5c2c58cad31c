// Reynolds, "Flocks, Herds, and Schools: A Distributed Behavioral Model", 1987. A member sees all
// round, and keeping clear of what is ahead comes before everything else.

// A member in the grid: its position, and its velocity in ten bits for each axis.
fn member_entry(state: State) -> vec4u {
    let levels = vec3u(clamp(state.velocity / law.top_speed, vec3f(-1.0), vec3f(1.0)) * 511.0 + 511.5);
    return vec4u(bitcast<vec3u>(state.position), levels.x | (levels.y << 10u) | (levels.z << 20u));
}

fn flocking(state: State) -> vec3f {
    let key = key_of(grid, state.position);
    let listed = listed_count();
    let squared_sight = law.sight * law.sight;
    let per_room = 1.0 / law.room;
    var crowding = vec3f(0.0);
    var offsets = vec3f(0.0);
    var levels = vec4u(0u);
    for (var index = 0u; index < ROWS; index++) {
        let row = row_near(key, index, listed);
        for (var place = row.first; place < row.end; place++) {
            let other = entry(sorted, wrapped(place, listed));
            let offset = bitcast<vec3f>(other.xyz) - state.position;
            let squared = dot(offset, offset);
            let seen = squared < squared_sight && squared > 0.0;
            let bits = select(0u, other.w, seen);
            crowding += offset * min(per_room - inverseSqrt(squared + 1e-12), 0.0);
            offsets += select(vec3f(0.0), offset, seen);
            levels += vec4u(bits & 1023u, (bits >> 10u) & 1023u, bits >> 20u, u32(seen));
        }
    }
    let each = 1.0 / f32(max(levels.w, 1u));
    let mean_velocity = (vec3f(levels.xyz) * each / 511.0 - 1.0) * law.top_speed;
    let alignment = select(vec3f(0.0), mean_velocity - state.velocity, levels.w > 0u) * 2.0 * law.alignment;
    return alignment + (crowding * law.separation + offsets * (0.3 * law.cohesion * each / law.sight)) * law.agility;
}

// A herd keeps to the level, and climbs slopes of less than 45°.
fn level(vector: vec3f) -> vec3f {
    return select(vector, vector * vec3f(1.0, 0.0, 1.0), BEHAVIOUR == HERD);
}

fn steering(state: State, radius: f32) -> vec3f {
    let velocity = level(state.velocity);
    let heading = select(unit(velocity), rotated(state.rotation, vec3f(0.0, 0.0, 1.0)), dot(velocity, velocity) == 0.0);
    let keeping_on = heading * law.cruise - velocity - UP * (0.6 * velocity.y);
    let wish = no_longer_than(level(flocking(state) + lures_at(state.position) + keeping_on), law.agility);

    let ahead = sweep(Path(state.position, state.position + state.velocity * law.foresight, 1.5 * radius, vec2f(1.0)));
    let blocks = ahead.share != MISSED && dot(ahead.normal, state.velocity) < 0.0 && (BEHAVIOUR == FLOCK || ahead.normal.y < 0.7);
    let normal = level(ahead.normal);
    // Head on, it turns left.
    let aside = unit(normal - heading * dot(normal, heading) + 0.02 * cross(UP, heading));
    let away = unit(aside + normal * (1.0 - ahead.share)) * law.agility;
    return mix(wish, away, select(0.0, saturate(1.5 - 1.5 * ahead.share), blocks));
}

// Facing +Z along its velocity. A bird banks into its turn.
fn member_turned(state: State, share: f32) -> vec4f {
    let velocity = state.velocity;
    let across = length(velocity.xz);
    let yaw = turn_about(UP, atan2(velocity.x, select(velocity.z, 1.0, across < 1e-6)));
    let pitch = turn_about(vec3f(1.0, 0.0, 0.0), -atan(velocity.y / max(across, 0.3 * law.cruise + 1e-6)));
    let sideways = dot(state.memory, rotated(yaw, vec3f(1.0, 0.0, 0.0)));
    let bank = turn_about(vec3f(0.0, 0.0, 1.0), select(-atan(sideways / 9.81), 0.0, BEHAVIOUR == HERD));
    return turned_toward(state.rotation, composed(yaw, composed(pitch, bank)), share);
}

// The height of the ground under a point, or `otherwise`.
fn ground_under(point: vec3f, depth: f32, otherwise: f32) -> f32 {
    let hit = sweep(Path(point, point - UP * depth, 0.0, vec2f(1.0)));
    return select(otherwise, point.y - depth * hit.share, hit.share != MISSED && hit.normal.y > 0.0);
}

// A leaf is a flat plate. Air resists it far more along its normal than across, so it glides; and
// pushes ahead of its middle, so it rears up, stalls and slides back.

fn leaf_motion(state: State, felt: Felt, seconds: f32) -> Motion {
    let normal = rotated(state.rotation, UP);
    let before = state.velocity - felt.air;
    let free = before + felt.acceleration * seconds;
    let facing = normal * dot(free, normal);
    let gone = length(before) * seconds;
    let slowed = facing / (1.0 + law.face_drag * gone) + (free - facing) / (1.0 + law.edge_drag * gone);
    return Motion((slowed - before) / max(seconds, 1e-9), 0.5);
}

// Its new rotation and angular velocity. One that touches a surface lies down on it.
fn leaf_turned(state: State, number: u32, air: vec3f, touched: vec3f, seconds: f32) -> State {
    let normal = rotated(state.rotation, UP);
    let through_air = state.velocity - air;
    let size = size_of(number);
    // Eddies that it sheds rock it at a pace of its own.
    let shed = sin(state.age * (4.0 + 3.0 * quick_draw(number, law.seed + 1u)));
    let rocking = rotated(state.rotation, vec3f(0.0, 0.1, 0.25)) * shed * dot(through_air, through_air);
    let torque = (cross(normal, through_air) * dot(through_air, normal) + rocking) * law.flutter / size;
    let damping = 0.5 + 0.25 * length(state.memory);
    var spin = no_longer_than((state.memory + torque * seconds) / (1.0 + damping * seconds), 0.8 / law.seconds);
    var rotation = composed(turn_about(unit(spin), length(spin) * seconds), state.rotation);
    if dot(touched, touched) > 0.0 {
        let flat = composed(arc(normal, select(-touched, touched, dot(normal, touched) >= 0.0)), state.rotation);
        rotation = turned_toward(state.rotation, flat, saturate(15.0 * seconds));
        spin = vec3f(0.0);
    }
    var turned = state;
    turned.rotation = normalize(rotation);
    turned.memory = spin;
    return turned;
}

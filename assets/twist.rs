//! A checked column on two joints, to show what each skinning method does to volume.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::json;

use crate::{
    rig::Rig,
    surface::{Surface, ease, two_tone},
};

const HEIGHT: f32 = 2.0;
const RADIUS: f32 = 0.3;

pub(crate) fn build() -> GltfBuilder {
    let (mut gltf, mut rig) = (GltfBuilder::default(), Rig::default());
    let lower = rig.joint("Lower", None, Vec3::ZERO);
    let upper = rig.joint("Upper", Some(lower), Vec3::Y * HEIGHT / 2.0);
    rig.joint("Tip", Some(upper), Vec3::Y * HEIGHT);

    let point = |u: f32, radius: f32, y: f32| {
        Vec3::new(radius * (TAU * u).sin(), y, radius * (TAU * u).cos())
    };
    let mut column = Surface::patch([48, 64], |uv| point(uv.x, RADIUS, HEIGHT * uv.y));
    column.append(
        Surface::patch([48, 1], |uv| point(uv.x, RADIUS * uv.y, 0.0))
            .each(|vertex| vertex.uv.y = 0.03),
    );
    column.append(
        Surface::patch([48, 1], |uv| point(uv.x, RADIUS * (1.0 - uv.y), HEIGHT))
            .each(|vertex| vertex.uv.y = 0.97),
    );
    let column = column.each(|vertex| {
        let share = ease(0.2 * HEIGHT, 0.8 * HEIGHT, vertex.position.y);
        vertex.bind([(lower, 1.0 - share), (upper, share)]);
    });
    let checked = |uv: Vec2| (uv * 8.0).floor().element_sum() % 2.0 == 0.0;
    let material = two_tone(&mut gltf, "Wrapper", 0.4, [[240, 236, 228], [226, 68, 84]], checked);
    let mesh = json!({"name": "Column", "primitives": [column.write(&mut gltf, material)]});
    let node = rig.write(&mut gltf, "Twist", vec![mesh]);

    // At exactly half a turn, the two ways round are equally short, so the twist stops just before.
    for (name, axis, degrees) in [("Twist", Vec3::Y, 178f32), ("Bend", Vec3::NEG_Z, 110.0)] {
        rig.write_clip(&mut gltf, name, 120, node, |frame, phase| {
            let amount = ease(0.0, 0.42, phase) - ease(0.58, 1.0, phase);
            frame.joints[upper].rotation =
                Quat::from_axis_angle(axis, degrees.to_radians() * amount);
        });
    }
    gltf
}

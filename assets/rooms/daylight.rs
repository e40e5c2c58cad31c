//! A living room through a day and a short night, at an equinox. South is -X, and west is -Z.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::furniture::{bookcase, chair, framed, plant, rug, sofa, table, vase};
use crate::{
    editing::edited,
    set::Set,
    shapes::{DIRECTIONS, Space, ball, drum, joined, space},
};

const ROOM: Space = space([-2.4, 2.4], [0.0, 2.8], [-2.8, 2.8]);
const SOUTH_WALL: Space = space([-2.65, -2.4], [0.0, 2.8], [-3.05, 2.8]);
const WEST_WALL: Space = space([-2.4, 2.4], [0.0, 2.8], [-3.05, -2.8]);
const SOUTH_WINDOWS: [Space; 2] =
    [space([-2.65, -2.4], [0.5, 2.5], [-2.1, -0.3]), space([-2.65, -2.4], [0.5, 2.5], [0.4, 2.2])];
const WEST_WINDOW: Space = space([-1.7, -0.3], [0.9, 2.5], [-3.05, -2.8]);

const LATITUDE: f32 = 48.0 * TAU / 360.0;
/// The hours that have keys, which are evenly spaced in the clip, so that the night is short.
const HOURS: [u8; 18] = [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 22, 2, 5, 6, 7, 8, 9, 10];
const SECONDS_PER_KEY: f32 = 0.75;
/// What the sun and the sky give at noon. It is far below real daylight, so that the room suits an
/// exposure of zero and any lamp that is added to it.
const SUN_LUX: f32 = 14.0;
const SKY_LUX: f32 = 5.0;

/// By the hours from noon: the sun's colour and share of its noon light, and the sky's.
const LIGHT: [[([f32; 3], f32); 2]; 9] = [
    [([1.0, 0.97, 0.92], 1.0), ([0.68, 0.82, 1.0], 1.0)],
    [([1.0, 0.96, 0.9], 0.99), ([0.68, 0.82, 1.0], 0.98)],
    [([1.0, 0.93, 0.82], 0.95), ([0.68, 0.82, 1.0], 0.92)],
    [([1.0, 0.87, 0.7], 0.87), ([0.68, 0.81, 1.0], 0.8)],
    [([1.0, 0.75, 0.48], 0.72), ([0.7, 0.79, 1.0], 0.62)],
    [([1.0, 0.52, 0.2], 0.48), ([0.8, 0.74, 1.0], 0.4)],
    [([1.0, 0.25, 0.06], 0.0), ([1.0, 0.62, 0.68], 0.2)],
    [([1.0, 0.25, 0.06], 0.0), ([0.36, 0.42, 1.0], 0.08)],
    [([1.0, 0.25, 0.06], 0.0), ([0.25, 0.38, 1.0], 0.03)],
];

pub(crate) fn build() -> GltfBuilder {
    let mut set = Set::new();
    let white = set.matt("White", [0.82, 0.81, 0.78]);
    let boards = set.matt("Boards", [0.62, 0.46, 0.3]);
    let wood = set.matt("Walnut", [0.3, 0.17, 0.09]);
    let red = set.matt("Red", [0.66, 0.14, 0.08]);
    let blue = set.matt("Blue", [0.12, 0.27, 0.5]);
    let yellow = set.matt("Yellow", [0.8, 0.56, 0.14]);
    let grass = set.matt("Grass", [0.2, 0.28, 0.12]);
    let [x, y, z] = Vec3::AXES;
    set.room(
        ROOM,
        &[],
        &[
            ("Floor", &[-y], boards),
            ("Ceiling", &[y], white),
            ("North wall", &[x], white),
            ("East wall", &[z], white),
        ],
    );
    for (name, wall, outward, windows) in [
        ("South wall", SOUTH_WALL, -x, &SOUTH_WINDOWS[..]),
        ("West wall", WEST_WALL, -z, &[WEST_WINDOW]),
    ] {
        let seen = DIRECTIONS.into_iter().filter(|&toward| ![-outward, -y].contains(&toward));
        let faces = seen
            .filter(|&toward| toward != -x || outward == -x)
            .map(|it| wall.outside(it, windows));
        let openings =
            windows.iter().flat_map(|&it| [it.reveal(outward), glazing_bars(it, outward)]);
        let inner = ROOM.inside(outward, windows);
        set.fixture(name, [(joined(faces.chain(openings).chain([inner])), white)]);
    }
    let ground = space([-8.0, 4.0], [0.0, 0.0], [-8.0, 4.5]);
    set.fixture("Ground", [(ground.outside(y, &[Space(SOUTH_WALL.0, ROOM.1)]), grass)]);

    set.object("Rug", [0.1, 0.0, -0.8], 0.0, rug([2.3, 1.7], red));
    set.object("Sofa", [1.05, 0.0, -2.3], 0.0, sofa(3, blue, wood));
    set.object("Picture", [1.05, 1.7, ROOM.0.z], 0.0, framed([1.1, 0.7], wood, yellow));
    set.object("Low table", [0.6, 0.012, -0.95], 0.0, table([1.0, 0.4, 0.55], white));
    set.object("Vase", [0.8, 0.412, -0.95], 0.0, vase(yellow));
    set.object("Chair", [-1.35, 0.0, -0.2], 105.0, chair(yellow));
    set.object("Bookcase", [2.22, 0.0, -1.1], -90.0, bookcase(3, white, [red, blue, yellow]));
    let plant = plant(&mut set);
    let leaves = plant[1].1;
    set.object("Plant", [-1.95, 0.0, -2.35], 0.0, plant);
    let tree = [(drum([0.14, 0.09], 1.5), wood), (ball(y * 2.3, 1.0, 8), leaves)];
    set.object("Tree", [-3.7, 0.0, -7.0], 0.0, tree);
    set.meter("Table meter", [0.4, 0.415, -0.95], y);
    set.meter("Outdoor meter", [-5.0, 0.003, 0.0], y);
    set.camera([1.75, 1.35, 2.6], [-0.45, 1.15, -1.6], 0.85);
    edited(&set.finish("Time of day"), day())
}

/// An upright and a crosspiece, halfway through the wall.
fn glazing_bars(window: Space, outward: Vec3) -> crate::surface::Surface {
    let (middle, half) = ((window.0 + window.1) / 2.0, (window.1 - window.0) / 2.0);
    let bar = |along: Vec3, thickness: f32, lift: f32| {
        let reach = (half * along).max(Vec3::splat(thickness));
        Space(middle - reach, middle + reach).shifted(Vec3::Y * lift).solid()
    };
    joined([bar(Vec3::Y, 0.025, 0.0), bar(Vec3::Y.cross(outward).abs(), 0.02, 0.4 * half.y)])
}

/// The edits that add the sun and the sky, and key them.
fn day() -> Vec<Value> {
    let noon = Quat::from_rotation_z(LATITUDE) * Quat::from_rotation_x(-TAU / 4.0);
    let pole = Vec3::new(LATITUDE.cos(), LATITUDE.sin(), 0.0);
    let values = |hour: u8| {
        let rotation = Quat::from_axis_angle(pole, -TAU * (f32::from(hour) - 12.0) / 24.0) * noon;
        let [sun, sky] = LIGHT[usize::from(hour.abs_diff(12)).min(LIGHT.len() - 1)];
        let position = 5.0 * (rotation * Vec3::Z);
        [
            (
                "node",
                "Sun",
                "translation",
                position.with_y(position.y.max(0.0)).to_array().to_vec(),
            ),
            ("node", "Sun", "rotation", rotation.to_array().into()),
            ("light", "Sun", "color", sun.0.into()),
            ("light", "Sun", "intensity", vec![SUN_LUX * sun.1]),
            ("light", "Sky", "color", sky.0.into()),
            ("light", "Sky", "intensity", vec![SKY_LUX * sky.1]),
        ]
    };
    let mut edits = vec![
        json!({"op": "add", "kind": "sun"}),
        json!({"op": "add", "kind": "sky", "position": [0, 4, 0]}),
        json!({"op": "new-clip", "name": "Day", "rate": 24}),
    ];
    edits.extend(values(HOURS[0]).map(|(kind, name, property, value)| {
        json!({"op": "set-value", kind: name, "property": property, "value": value})
    }));
    for (key, hour) in (0u8..).zip(HOURS) {
        let time = f32::from(key) * SECONDS_PER_KEY;
        edits.extend(values(hour).map(|(kind, name, property, value)| {
            json!({"op": "set-key", "clip": 0, kind: name, "property": property, "time": time, "value": value})
        }));
        let named =
            [(12, "Noon"), (18, "Sunset"), (6, "Sunrise")].into_iter().find(|it| it.0 == hour);
        edits.extend(
            named.map(
                |(_, name)| json!({"op": "set-marker", "clip": 0, "time": time, "name": name}),
            ),
        );
    }
    edits.push(json!({"op": "set-tangents", "clip": 0, "tangent": "linear"}));
    edits
}

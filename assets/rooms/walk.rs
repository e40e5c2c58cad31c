//! Pip walks out of one doorway, along a red wall, across the room and in at another.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use inbetween_formats::GltfBuilder;

use super::furniture::{bookcase, framed, plant, table, vase};
use crate::{
    demo::{self, STRIDE},
    set::Set,
    shapes::{Space, joined, space},
};

const ROOM: Space = space([-1.6, 2.9], [0.0, 2.3], [0.06, 4.7]);
const HALL: Space = space([-1.6, 2.9], [0.0, 2.3], [-2.0, -0.06]);
const DOORWAYS: [Space; 2] = [
    space([-1.5, -0.5], [0.0, 1.75], [-0.06, 0.06]),
    space([0.5, 1.5], [0.0, 1.75], [-0.06, 0.06]),
];

/// The way is two straights along Z, each through a doorway, and two half circles.
const STRIDES: u16 = 28;
const LAP: f32 = STRIDES as f32 * STRIDE;
const RADIUS: f32 = 1.0;
const STRAIGHT: f32 = LAP / 2.0 - PI * RADIUS;
const MIDDLE: Vec3 = Vec3::new(0.0, 0.0, 0.5);
/// How far along the first straight Pip sets out.
const START: f32 = 1.5;

/// Where Pip is, and how Pip is turned, after some laps.
fn way(laps: f32) -> (Vec3, Quat) {
    let gone = (START + laps * LAP).rem_euclid(LAP);
    let (half, gone) = if gone < LAP / 2.0 { (0.0, gone) } else { (TAU / 2.0, gone - LAP / 2.0) };
    let bend = Quat::from_rotation_y((gone - STRAIGHT).max(0.0) / RADIUS);
    let at = Vec3::Z * (gone.min(STRAIGHT) - STRAIGHT / 2.0) + bend * Vec3::NEG_X * RADIUS;
    let half = Quat::from_rotation_y(half);
    (MIDDLE + half * at, half * bend)
}

pub(crate) fn build() -> GltfBuilder {
    let mut set = Set::new();
    let pip = demo::walking(&mut set.gltf, STRIDES, way);
    set.include(pip);
    let white = set.matt("White", [0.82, 0.81, 0.78]);
    let floor = set.matt("Floor", [0.7, 0.66, 0.58]);
    let red = set.matt("Red", [0.75, 0.07, 0.05]);
    let blue = set.matt("Blue", [0.12, 0.33, 0.7]);
    let yellow = set.matt("Yellow", [0.82, 0.62, 0.14]);
    let teal = set.matt("Teal", [0.12, 0.56, 0.52]);
    let [x, y, z] = Vec3::AXES;
    let both = Space(HALL.0, ROOM.1);
    set.room(both, &[], &[("Floor", &[-y], floor), ("Ceiling", &[y], white)]);
    set.room(
        ROOM,
        &[],
        &[("Red wall", &[-x], red), ("Blue wall", &[x], blue), ("Front wall", &[z], white)],
    );
    set.room(HALL, &[], &[("Hall walls", &[x, -x, -z], teal)]);
    let faces = [ROOM.inside(-z, &DOORWAYS), HALL.inside(z, &DOORWAYS)];
    let jambs = DOORWAYS.iter().flat_map(|doorway| [x, -x, y].map(|it| doorway.inside(it, &[])));
    set.fixture("Dividing wall", [(joined(jambs.chain(faces)), white)]);
    set.panel("Ceiling panel", space([-0.8, 0.8], [2.29, 2.29], [0.8, 2.0]), [9.0, 8.6, 7.8]);
    set.panel("Hall lamp", space([-0.3, 0.3], [2.29, 2.29], [-1.3, -0.7]), [14.0, 12.0, 8.5]);

    set.object("Table", [0.0, 0.0, 0.3], 0.0, table([0.7, 0.55, 0.36], blue));
    set.object("Vase", [0.1, 0.55, 0.3], 0.0, vase(yellow));
    set.object("Picture", [0.0, 1.35, ROOM.0.z], 0.0, framed([0.5, 0.6], yellow, teal));
    set.object("Bookcase", [2.2, 0.0, 0.24], 0.0, bookcase(3, yellow, [red, blue, teal]));
    let plant = plant(&mut set);
    set.object("Plant", [1.2, 0.0, -1.68], 0.0, plant);
    set.meter("Floor meter", [-1.0, 0.003, 0.7], y);
    set.meter("Wall meter", [-1.597, 0.6, 1.3], x);
    set.camera([1.35, 1.1, 4.55], [0.05, 0.97, 0.6], 0.82);
    set.finish("Walk")
}

//! Water in a tank, and thick liquids on a table.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use super::{floored, made_of, rod, staged};
use crate::{
    editing::set,
    set::Set,
    shapes::{ball, joined, quad, space},
    surface::Surface,
};

fn collider(kind: &str, name: &str, at: [f32; 3]) -> Value {
    super::preset(&format!("{kind}-collider"), name, at)
}

/// The light and the dark squares of a board, which show how a liquid bends what is behind it.
fn checks(corner: Vec3, [across, up]: [Vec3; 2], [columns, rows]: [u32; 2]) -> [Surface; 2] {
    [0, 1].map(|shade| {
        let squares = (0..columns * rows).map(|it| (it % columns, it / columns));
        joined(squares.filter(|(column, row)| (column + row) % 2 == shade).map(|(column, row)| {
            let from = corner + across * column as f32 + up * row as f32;
            quad([from, from + across, from + across + up, from + up])
        }))
    })
}

fn tile(stage: &mut Set, name: &str, boards: Vec<[Surface; 2]>) {
    let (light, dark): (Vec<_>, Vec<_>) =
        boards.into_iter().map(|[light, dark]| (light, dark)).unzip();
    let paints =
        [stage.matt("White tile", [0.72, 0.72, 0.7]), stage.matt("Grey tile", [0.36, 0.39, 0.42])];
    stage.object(name, [0.0; 3], 0.0, [joined(light), joined(dark)].into_iter().zip(paints));
}

pub(crate) fn dam_break() -> GltfBuilder {
    const TANK: Vec3 = Vec3::new(1.8, 1.0, 0.6);
    const TILE: f32 = 0.1;
    let mut stage = floored(3.0, [0.07, 0.075, 0.08]);
    let (corner, [x, y, z]) = (Vec3::new(-0.9, 0.002, -0.3), Vec3::AXES.map(|it| it * TILE));
    tile(
        &mut stage,
        "Tiles",
        vec![checks(corner, [z, x], [6, 18]), checks(corner, [x, y], [18, 10])],
    );
    let steel = stage.material("Steel", [0.25; 3], 0.4, |_| ());
    let edge = |index: usize| {
        let [along, across, up] =
            [0, 1, 2].map(|turn| Vec3::AXES[(index / 4 + turn) % 3] * TANK / 2.0);
        let middle = across * [1.0, -1.0][index % 2] + up * [1.0, -1.0][index / 2 % 2];
        rod(middle - along, middle + along, [0.006; 2])
    };
    stage.object("Frame", [0.0, 0.5, 0.0], 0.0, [(joined((0..12).map(edge)), steel)]);
    let (blue, pine, red) = (
        stage.matt("Water", [0.1, 0.4, 0.8]),
        stage.matt("Pine", [0.62, 0.36, 0.12]),
        stage.material("Red", [0.8, 0.06, 0.03], 0.35, |_| ()),
    );
    stage.fixture("Water", [(space([-0.9, -0.3], [0.0, 0.8], [-0.3, 0.3]).solid(), blue)]);
    let block = space([-0.13, 0.13], [-0.06, 0.06], [-0.09, 0.09]).solid();
    stage.object("Block", [0.25, 0.062, 0.08], 25.0, [(block, pine)]);
    stage.object("Ball", [-0.55, 0.89, -0.05], 0.0, [(ball(Vec3::ZERO, 0.09, 16), red)]);
    stage.camera([0.75, 1.25, 2.35], [0.0, 0.38, 0.0], 0.6);
    let edits = vec![
        collider("box", "Tank", [0.0; 3]),
        set("Tank", "translation", [0.0, TANK.y / 2.0, 0.0]),
        set("Tank", "extent", TANK.to_array()),
        set("Tank", "hollow", true),
        made_of("Water", "water"),
        set("Water", "spacing", 0.0375),
        set("Water", "meets", "colliders"),
        made_of("Block", "wood"),
        set("Block", "meets", "colliders"),
        made_of("Ball", "cork"),
        set("Ball", "meets", "colliders"),
    ];
    staged(stage, "Dam break", 8.0, edits)
}

/// The same blob falls on the same ball, as honey, slime and mud.
pub(crate) fn slime() -> GltfBuilder {
    let mut stage = floored(3.0, [0.07, 0.075, 0.08]);
    let squares = [Vec3::Z * 0.125, Vec3::X * 0.125];
    tile(&mut stage, "Tiles", vec![checks(Vec3::new(-1.5, 0.002, -0.625), squares, [10, 24])]);
    let (china, plain) =
        (stage.material("China", [0.7, 0.12, 0.2], 0.3, |_| ()), stage.matt("Blob", [0.5; 3]));
    let mut edits = vec![collider("plane", "Ground", [0.0; 3])];
    let blobs = [("Honey", -0.9, 0.85, 0.0), ("Slime", 0.0, 1.0, 0.012), ("Mud", 0.9, 0.85, 0.0)];
    for (name, x, height, aside) in blobs {
        let stand = format!("{name} stand");
        let shape =
            joined([ball(Vec3::ZERO, 0.14, 16), rod(Vec3::NEG_Y * 0.42, Vec3::ZERO, [0.02; 2])]);
        stage.object(&stand, [x, 0.42, 0.0], 0.0, [(shape, china)]);
        stage.object(name, [x + aside, height, aside], 0.0, [(ball(Vec3::ZERO, 0.21, 16), plain)]);
        edits.extend([
            json!({"op": "set-role", "node": stand, "role": "collider"}),
            set(&stand, "solid", "sphere"),
            set(&stand, "radius", 0.14),
            made_of(name, &name.to_lowercase()),
            set(name, "spacing", 0.03),
            set(name, "meets", "colliders"),
        ]);
    }
    stage.camera([0.0, 1.1, 2.55], [0.0, 0.42, 0.0], 0.58);
    staged(stage, "Slime", 6.0, edits)
}

//! A door between a bright room and one with no light of its own.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use serde_json::json;

use super::furniture::{bookcase, framed, plant, rug, sofa, table, vase};
use crate::{
    editing::edited,
    set::Set,
    shapes::{Space, ball, joined, space},
};

const BRIGHT: Space = space([-2.5, 2.5], [0.0, 2.6], [-2.8, -0.06]);
pub(super) const DARK: Space = space([-2.5, 2.5], [0.0, 2.6], [0.06, 4.2]);
const DOORWAY: Space = space([-0.45, 0.45], [0.0, 2.05], [-0.06, 0.06]);
/// The door is this much larger than its opening all round, so that no light gets past it.
const OVERLAP: f32 = 0.005;
const OPEN_DEGREES: f32 = -80.0;

pub(crate) fn build() -> GltfBuilder {
    let mut set = Set::new();
    let white = set.matt("White", [0.82, 0.81, 0.78]);
    let boards = set.matt("Boards", [0.58, 0.42, 0.27]);
    let yellow = set.matt("Yellow", [0.82, 0.58, 0.2]);
    let blue = set.matt("Pale blue", [0.6, 0.69, 0.78]);
    let wood = set.matt("Walnut", [0.3, 0.17, 0.09]);
    let red = set.matt("Red", [0.66, 0.12, 0.08]);
    let teal = set.matt("Teal", [0.1, 0.42, 0.45]);
    let [x, y, z] = Vec3::AXES;
    set.room(
        BRIGHT,
        &[],
        &[
            ("Bright floor", &[-y], boards),
            ("Bright ceiling", &[y], white),
            ("Bright walls", &[x, -x], white),
            ("Yellow wall", &[-z], yellow),
        ],
    );
    set.room(
        DARK,
        &[],
        &[
            ("Dark floor", &[-y], boards),
            ("Dark ceiling", &[y], white),
            ("Dark walls", &[x, -x, z], blue),
        ],
    );
    let jambs = [x, -x, y].map(|toward| DOORWAY.inside(toward, &[]));
    set.fixture(
        "Dividing wall",
        [
            (joined(jambs.into_iter().chain([BRIGHT.inside(z, &[DOORWAY])])), white),
            (DARK.inside(-z, &[DOORWAY]), blue),
            (DOORWAY.inside(-y, &[]), wood),
        ],
    );
    set.panel("Ceiling panel", space([-1.5, 0.9], [2.59, 2.59], [-2.3, -0.9]), [16.0, 14.5, 12.0]);

    let size = DOORWAY.1 - DOORWAY.0;
    let leaf = space([-OVERLAP, size.x + OVERLAP], [-OVERLAP, size.y + OVERLAP], [-0.045, 0.0]);
    let knobs = [0.025, -0.07].map(|z| ball(Vec3::new(size.x - 0.08, 1.0, z), 0.03, 5));
    let hinge = [DOORWAY.0.x, 0.0, DOORWAY.1.z - 0.01];
    set.object("Door", hinge, OPEN_DEGREES, [(leaf.solid(), white), (joined(knobs), wood)]);

    set.object("Bookcase", [-1.35, 0.0, -2.62], 0.0, bookcase(4, white, [red, teal, wood]));
    let plant = plant(&mut set);
    set.object("Plant", [-0.4, 0.0, -2.35], 0.0, plant);
    set.object("Rug", [0.1, 0.0, 1.95], 0.0, rug([1.7, 1.3], red));
    set.object("Armchair", [-1.6, 0.0, 1.55], 65.0, sofa(1, teal, wood));
    set.object("Table", [1.5, 0.0, 0.36], 0.0, table([1.1, 0.76, 0.45], wood));
    set.object("Vase", [1.25, 0.76, 0.36], 0.0, vase(white));
    set.object("Picture", [1.5, 1.6, DARK.0.z], 0.0, framed([0.7, 0.5], wood, yellow));
    set.meter("Dark meter", [0.3, 0.015, 1.6], y);
    set.meter("Bright meter", [0.0, 0.8, -1.5], y);
    set.camera([1.45, 1.4, 4.05], [-0.05, 0.95, 0.4], 0.8);

    let swing = [(0.0, 1.0), (0.5, 1.0), (2.5, 0.0), (3.5, 0.0), (6.0, 1.0)]
        .map(|(time, open)| json!({"time": time, "value": open * OPEN_DEGREES.to_radians()}));
    edited(
        &set.finish("Doorway"),
        vec![
            json!({"op": "new-clip", "name": "Swing", "rate": 24}),
            json!({"op": "paste-keys", "clip": 0, "tracks": [
                {"node": "Door", "property": "rotation", "order": "xyz", "curves": [[], swing, []]},
            ]}),
            json!({"op": "set-marker", "clip": 0, "time": 3, "name": "Shut"}),
        ],
    )
}

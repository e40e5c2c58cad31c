//! What diffuse light alone cannot show: a mirror, glass, gold and a polished floor.

use glam::{Vec2, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::Value;

use super::furniture::framed;
use crate::{
    set::Set,
    shapes::{Space, ball, space},
    surface::two_tone,
};

const ROOM: Space = space([-2.0, 2.0], [0.0, 2.5], [-1.75, 3.25]);
const TILE: f32 = 0.5;

pub(crate) fn build() -> GltfBuilder {
    let mut set = Set::new();
    let white = set.matt("White", [0.75, 0.74, 0.71]);
    let red = set.matt("Red", [0.63, 0.065, 0.05]);
    let green = set.matt("Green", [0.14, 0.45, 0.091]);
    let blue = set.matt("Blue", [0.1, 0.24, 0.6]);
    let wood = set.matt("Walnut", [0.2, 0.11, 0.06]);
    let metal =
        |material: &mut Value| material["pbrMetallicRoughness"]["metallicFactor"] = 1.into();
    let silver = set.material("Mirror", [0.85; 3], 0.0, metal);
    let gold = set.material("Gold", [0.85, 0.62, 0.24], 0.25, metal);
    let glass = set.material("Glass", [1.0; 3], 0.0, |material| {
        material["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1.into()
    });
    let checked = |uv: Vec2| (uv.x < 0.5) != (uv.y < 0.5);
    let tiles = two_tone(&mut set.gltf, "Tiles", 0.15, [[226, 222, 212], [72, 76, 86]], checked);
    let tiles = set.gltf.add_material(tiles);

    let [x, y, z] = Vec3::AXES;
    let floor = ROOM.inside(-y, &[]).each(|vertex| {
        let from_corner = vertex.position - ROOM.0;
        vertex.uv = Vec2::new(from_corner.x, from_corner.z) / (2.0 * TILE)
    });
    set.fixture("Floor", [(floor, tiles)]);
    set.room(
        ROOM,
        &[],
        &[
            ("Ceiling", &[y], white),
            ("Back wall", &[-z], white),
            ("Front wall", &[z], white),
            ("Red wall", &[-x], red),
            ("Green wall", &[x], green),
        ],
    );
    set.panel("Lamp", space([-0.55, 0.55], [2.499, 2.499], [-0.7, 0.2]), [17.0, 15.5, 13.0]);
    set.object("Mirror", [0.0, 1.15, ROOM.0.z], 0.0, framed([2.6, 1.6], wood, silver));
    set.object("Glass ball", [0.75, 0.42, 0.35], 0.0, [(ball(Vec3::ZERO, 0.42, 20), glass)]);
    set.object("Gold ball", [-0.85, 0.48, -0.4], 0.0, [(ball(Vec3::ZERO, 0.48, 20), gold)]);
    let block = space([-0.22, 0.22], [0.0, 0.95], [-0.22, 0.22]);
    set.object("Block", [1.3, 0.0, -0.95], 25.0, [(block.solid(), blue)]);
    set.meter("Floor meter", [-0.25, 0.003, 0.5], y);
    set.camera([0.35, 1.25, 3.15], [0.0, 1.02, -1.0], 0.82);
    set.finish("Mirror")
}

//! The Cornell box, to the measurements published by Cornell University's Program of Computer
//! Graphics. Its colours are published as spectra, for which these are the customary stand-ins.

use glam::Vec3;
use inbetween_formats::GltfBuilder;

use crate::{
    set::Set,
    shapes::{Space, joined, quad},
};

/// From the published millimetres, in which the box opens toward -Z, to the middle of its floor.
fn point([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(278.0 - x, y, 279.6 - z) / 1000.0
}

pub(crate) fn build() -> GltfBuilder {
    const TOP: f32 = 548.8;
    const BACK: f32 = 559.2;
    let mut set = Set::new();
    set.gltf.json["asset"]["copyright"] =
        "Measurements by the Program of Computer Graphics, Cornell University".into();
    let white = set.matt("White", [0.725, 0.71, 0.68]);
    let red = set.matt("Red", [0.63, 0.065, 0.05]);
    let green = set.matt("Green", [0.14, 0.45, 0.091]);
    // Each is left front, right front, right back and left back.
    let floor = [[552.8, 0.0, 0.0], [0.0; 3], [0.0, 0.0, BACK], [549.6, 0.0, BACK]].map(point);
    let ceiling =
        [[556.0, TOP, 0.0], [0.0, TOP, 0.0], [0.0, TOP, BACK], [556.0, TOP, BACK]].map(point);
    let wall = |from: usize, to: usize| [floor[from], floor[to], ceiling[to], ceiling[from]];
    for (name, corners, material) in [
        ("Floor", floor, white),
        ("Ceiling", [0, 3, 2, 1].map(|corner| ceiling[corner]), white),
        ("Back wall", wall(3, 2), white),
        ("Red wall", wall(0, 3), red),
        ("Green wall", wall(2, 1), green),
    ] {
        set.fixture(name, [(quad(corners), material)]);
    }
    let lamp = Space(point([343.0, TOP - 1.0, 332.0]), point([213.0, TOP - 1.0, 227.0]));
    set.panel("Lamp", lamp, [17.0, 12.0, 4.0]);
    for (name, height, plan) in [
        ("Short block", 0.165, [[130.0, 65.0], [82.0, 225.0], [240.0, 272.0], [290.0, 114.0]]),
        ("Tall block", 0.33, [[423.0, 247.0], [265.0, 296.0], [314.0, 456.0], [472.0, 406.0]]),
    ] {
        let plan = plan.map(|[x, z]| point([x, 0.0, z]));
        let middle = plan.iter().sum::<Vec3>() / 4.0;
        let [low, high] = [0.0, height].map(|y| plan.map(|corner| (corner - middle).with_y(y)));
        let sides = (0..4).map(|at| [low[at], low[(at + 1) % 4], high[(at + 1) % 4], high[at]]);
        let faces = sides.chain([high, [3, 2, 1, 0].map(|corner| low[corner])]);
        set.object(name, middle.into(), 0.0, [(joined(faces.map(quad)), white)]);
    }
    set.meter("Floor meter", [-0.12, 0.003, 0.16], Vec3::Y);
    set.meter("Wall meter", [0.14, 0.36, -0.2766], Vec3::Z);
    // A lens of 35 mm on film 25 mm high.
    let [eye, target] = [-800.0, 0.0].map(|z| point([278.0, 273.0, z]).into());
    set.camera(eye, target, 2.0 * f32::atan(12.5 / 35.0));
    set.finish("Cornell box")
}

use std::f32::consts::PI;

use super::*;

/// The area times the form factor, from each node to each other.
fn exchanges(set: &Set) -> Vec<Vec<f32>> {
    let (solution, count) = (set.solve(), set.0.nodes.len());
    let mut sums = vec![vec![0.0; count]; count];
    let patches = Vec::from_iter((0..solution.patch_count()).map(|patch| solution.patch(patch)));
    solution
        .form_factors(|row, column, part| {
            sums[patches[row].part.node][patches[column].part.node] += part * patches[row].area
        })
        .unwrap();
    sums
}

/// The closed forms for two unit squares, face to face a unit apart and at a right angle along an
/// edge, are 0.1998 and 0.2000. Four of the second and one of the first fill a cube.
#[test]
fn the_sides_of_a_cube_have_the_closed_forms() {
    let mut set = Set::new(0.06);
    for wall in room(Vec3::ZERO, Vec3::ONE) {
        set.add([wall], glowing([1.0; 3]));
    }
    let facing =
        2.0 / PI * ((4f32 / 3.0).sqrt().ln() + 2.0 * 2f32.sqrt() * 0.5f32.sqrt().atan() - PI / 2.0);
    for (from, row) in exchanges(&set).iter().enumerate() {
        assert!((row.iter().sum::<f32>() - 1.0).abs() < 1e-3, "{row:?}");
        for (to, &found) in row.iter().enumerate() {
            let expected = if to == from {
                0.0
            } else if to % 3 == from % 3 {
                facing
            } else {
                (1.0 - facing) / 4.0
            };
            assert!(
                (found - expected).abs() < 0.003,
                "from {from} to {to}: {found}, and not {expected}"
            );
        }
    }
}

/// The sides differ in area and a block hides some of each from the others, so a matrix that was
/// symmetric by accident could not pass.
#[test]
fn form_factors_are_reciprocal() {
    let mut set = Set::new(0.09);
    for wall in room(Vec3::ZERO, Vec3::new(3.0, 1.0, 1.7)) {
        set.add([wall], glowing([1.0; 3]));
    }
    set.add(block(Vec3::new(0.5, 0.2, 0.3), Vec3::new(1.4, 0.8, 0.9)), glowing([1.0; 3]));
    let sums = exchanges(&set);
    for (from, to) in (0..7).flat_map(|from| (0..from).map(move |to| (from, to))) {
        let (there, back) = (sums[from][to], sums[to][from]);
        assert!(
            there > 0.005 && (there - back).abs() < 0.02 * there + 0.004,
            "{from} and {to}: {there} and {back}"
        );
    }
}

/// Lambert's formula for a point under a corner of a rectangle, at a height of one.
fn under_corner(sides: Vec2) -> f32 {
    let term = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
    (term(sides.x, sides.y) + term(sides.y, sides.x)) / (2.0 * PI)
}

#[test]
fn light_under_a_panel_follows_lambert_from_far_and_from_very_near() {
    for height in [5.0, 1.0, 0.01] {
        let mut set = Set::new(0.1);
        set.add([level(Vec3::ZERO, 2.0)], matt(Vec3::ZERO));
        set.add([turned(level(Vec3::Y * height, 2.0))], glowing([1.0, 2.0, 4.0]));
        let (solution, at) = (set.solve(), Vec2::new(0.3, -0.2));
        let factor: f32 = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|corner| under_corner((Vec2::from(corner) - at).abs() / height))
            .iter()
            .sum();
        let (expected, point) =
            (PI * factor * Vec3::new(1.0, 2.0, 4.0), Vec3::new(at.x, 1e-5, at.y));
        assert_near(gathered(&solution, point, Vec3::Y), expected, 0.005);
        assert_near(
            shown(&solution, [[point, -Vec3::Y]])[0],
            expected,
            if height < 0.1 { 0.04 } else { 0.01 },
        );
        assert_eq!(gathered(&solution, Vec3::Y * (height + 0.1), -Vec3::Y), Vec3::ZERO);

        let own = solution.patch_at(solution.locate(point, -Vec3::Y, 1.0).unwrap().0).unwrap();
        assert!((solution.row(own).unwrap().iter().sum::<f32>() / factor - 1.0).abs() < 0.02);
    }
}

#[test]
fn patches_cover_each_face_once_and_grow_finer_at_a_shadow() {
    let mut set = Set::new(0.25);
    set.add([level(Vec3::ZERO, 4.0)], matt([0.5; 3]));
    set.add([level(Vec3::new(0.1, 1.0, 0.1), 1.0)], matt([0.5; 3]));
    set.light(LightKind::Directional, 1.0, Vec3::ZERO, -Vec3::Y);
    let area_at = |solution: &Solution, x: f32| {
        solution
            .patch(
                solution
                    .patch_at(solution.locate(Vec3::new(x, 0.5, 0.1), -Vec3::Y, 1.0).unwrap().0)
                    .unwrap(),
            )
            .area
    };
    let adaptive = set.solve();
    set.0.lighting.adaptive = false;
    let even = set.solve();
    assert_eq!(even.patch_count(), 16 * 16 + 4 * 4);
    assert!(
        area_at(&adaptive, 0.6) < area_at(&even, 0.6) / 10.0
            && area_at(&adaptive, 1.9) == area_at(&even, 1.9)
    );
    for solution in [adaptive, even] {
        let area: f32 = (0..solution.patch_count()).map(|patch| solution.patch(patch).area).sum();
        assert!((area - 17.0).abs() < 1e-3, "{area}");
    }
}

#[test]
fn a_wide_ground_does_not_coarsen_the_room_on_it() {
    let mut set = Set::new(1.0);
    set.0.lighting = Lighting { patch_size: None, adaptive: false };
    set.add(room(Vec3::Y * 0.01, Vec3::splat(3.0)), glowing([1.0; 3]));
    let alone = set.solve();
    set.add([level(Vec3::ZERO, 2000.0)], matt([0.5; 3]));
    let outdoors = set.solve();
    assert!(
        outdoors.patch_size() < 1.5 * alone.patch_size()
            && outdoors.patch_count() < 5 * alone.patch_count(),
        "{}",
        outdoors.patch_count()
    );
}

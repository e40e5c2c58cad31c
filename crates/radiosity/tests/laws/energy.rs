use std::f32::consts::PI;

use inbetween_core::AlphaMode;
use inbetween_radiosity::{Method, Study};

use super::*;

const REFLECTANCE: Vec3 = Vec3::new(0.5, 0.8, 0.95);

fn furnace(size: f32) -> Set {
    let mut set = Set::new(0.4 * size);
    set.add(
        room(Vec3::new(-1.0, -0.5, -1.5) * size, Vec3::ONE * size),
        Material { emissive: Vec3::ONE, ..matt(REFLECTANCE) },
    );
    set
}

/// The lumens that the surfaces absorb.
fn absorbed(set: &Set) -> Vec3 {
    let solution = set.solve();
    let each = solution.irradiances().unwrap().into_iter().enumerate().map(
        |(index, [direct, bounced])| {
            let patch = solution.patch(index);
            (1.0 - solution.surface(patch.place.surface).material().base_color.truncate())
                * (direct + bounced)
                * patch.area
        },
    );
    each.sum()
}

#[test]
fn a_furnace_has_its_closed_form_at_any_size_and_in_a_mirror() {
    for (size, scale) in
        [(1.0, Vec3::ONE), (1e-3, Vec3::ONE), (1e3, Vec3::ONE), (1.0, Vec3::new(-1.0, 2.0, 1.0))]
    {
        let mut set = furnace(size);
        set.0.nodes[0].rest.scale = scale;
        let (solution, expected) = (set.solve(), PI / (1.0 - REFLECTANCE));
        assert_near(gathered(&solution, Vec3::ZERO, Vec3::X), expected, 0.01);
        let mut rng = fastrand::Rng::with_seed(0);
        let walls = shown(&solution, (0..50).map(|_| [Vec3::ZERO, any_direction(&mut rng)]));
        assert_near(walls.iter().sum::<Vec3>() / 50.0, expected, 0.01);
    }
}

#[test]
fn a_closed_room_absorbs_all_that_its_lights_give() {
    let mut dark = Set::new(0.2);
    dark.add(room(Vec3::ZERO, Vec3::new(4.0, 2.5, 3.0)), matt([0.2, 0.5, 0.8]));
    dark.add(block(Vec3::new(0.5, 0.0, 0.5), Vec3::new(1.5, 1.0, 1.2)), matt([0.7, 0.1, 0.4]));
    let high = Vec3::new(2.0, 2.0, 1.5);
    let lit = |add: &dyn Fn(&mut Set) -> usize| {
        let mut set = dark.clone();
        add(&mut set);
        absorbed(&set)
    };
    let panel = Material { double_sided: true, ..glowing([10.0; 3]) };
    assert_near(
        lit(&|set| set.add([level(high, 0.5)], panel.clone())),
        [2.0 * PI * 10.0 * 0.25; 3],
        0.015,
    );
    assert_near(
        lit(&|set| set.light(LightKind::Point, 3.0, high, Vec3::Y)),
        [4.0 * PI * 3.0; 3],
        0.015,
    );
    // Between its cones, a spot falls as the square of the cosine's share, whose mean is a third.
    let cone = 2.0 * PI * (1.0 - 0.5f32.cos() + (0.5f32.cos() - 0.6f32.cos()) / 3.0);
    assert_near(
        lit(&|set| set.light(LightKind::Spot, 3.0, high, Vec3::new(0.4, -1.0, 0.0))),
        [3.0 * cone; 3],
        0.015,
    );
}

/// More of each kind than there are channels.
#[test]
fn many_lights_add_up() {
    let (mut set, mut rng, mut lumens) = (Set::new(0.3), fastrand::Rng::with_seed(1), Vec3::ZERO);
    set.add(room(Vec3::splat(-2.0), Vec3::splat(2.0)), matt([0.5; 3]));
    for _ in 0..12 {
        let color = Vec3::new(rng.f32(), rng.f32(), rng.f32());
        set.add(
            [level(any_direction(&mut rng), 0.1)],
            Material { double_sided: true, ..glowing(200.0 * color) },
        );
        set.light(LightKind::Point, 1.0, any_direction(&mut rng) * 0.7, Vec3::Y);
        set.0.lights.last_mut().unwrap().color = color;
        lumens += 8.0 * PI * color;
    }
    assert_near(absorbed(&set), lumens, 0.02);
}

#[test]
fn the_sun_and_the_sky_give_their_lux() {
    let mut set = Set::new(2.0);
    set.add([level(Vec3::ZERO, 40.0)], matt([0.3; 3]));
    set.light(LightKind::Directional, 80_000.0, Vec3::ZERO, Vec3::new(3.0, -4.0, 0.0));
    set.light(LightKind::Sky, 10_000.0, Vec3::ZERO, Vec3::X);
    let (solution, ground) = (set.solve(), 0.8 * 80_000.0 + 10_000.0);
    assert_near(shown(&solution, [[Vec3::Y, -Vec3::Y]])[0], [ground; 3], 0.002);
    assert_near(gathered(&solution, Vec3::Y * 0.01, -Vec3::Y), [0.3 * ground; 3], 0.005);
    // Upright and with its back to the sun, it sees half the sky and half the ground.
    assert_near(gathered(&solution, Vec3::Y * 0.01, Vec3::X), [5_000.0 + 0.15 * ground; 3], 0.01);
    assert!(!solution.has_stand_in_sky());
}

#[test]
fn textures_reflect_glow_and_let_light_through() {
    let mut base = Set::new(0.25);
    base.light(LightKind::Directional, 1.0, Vec3::ZERO, -Vec3::Y);
    // The first half of each texture is at negative Z.
    let halves = |material: Material, slot: Slot, height: f32, normal: Vec3| {
        let mut set = base.clone();
        let material = set.half_textured(material, slot, [188, 255, 0, 255]);
        set.add([level(Vec3::ZERO, 8.0)], material);
        let solution = set.solve();
        [-2.0, 2.0].map(|z| gathered(&solution, Vec3::new(0.0, height, z), normal))
    };
    let texel = Vec3::new(0.503, 1.0, 0.0);
    let [painted, black] = halves(matt([0.8; 3]), Slot::BaseColor, 0.02, -Vec3::Y);
    assert_near(painted, 0.8 * texel, 0.01);
    let [bright, dark] = halves(glowing([1.0; 3]), Slot::Emissive, 0.1, -Vec3::Y);
    assert_near(bright, PI * texel, 0.03);
    let [shaded, open] = halves(
        Material { alpha_mode: AlphaMode::Mask, ..matt([0.0; 3]) },
        Slot::BaseColor,
        -1.0,
        Vec3::Y,
    );
    assert_near(open, Vec3::ONE, 1e-3);
    assert!(black.max(dark).max(shaded).max_element() < 0.01, "{black} {dark} {shaded}");
    let [under_glass, _] =
        halves(Material { transmission: 1.0, ..matt([1.0; 3]) }, Slot::Occlusion, -1.0, Vec3::Y);
    assert_near(under_glass, Vec3::ONE, 1e-3);
}

#[test]
fn each_of_jacobi_s_sweeps_is_one_bounce_and_the_other_methods_are_quicker() {
    let mut solver = furnace(1.0).solver();
    for bounces in 0..4 {
        let solution = Study::after(&mut solver, Method::Jacobi, bounces).unwrap();
        let expected: Vec3 = (0..=bounces).map(|bounce| PI * REFLECTANCE.powf(bounce as f32)).sum();
        assert_near(shown(&solution, [[Vec3::ZERO, Vec3::ONE + Vec3::Y]])[0], expected, 0.02);
        assert_near(gathered(&solution, Vec3::ZERO, Vec3::Y), expected, 0.01);
    }
    let [jacobi, seidel, shooting] = Method::ALL.map(|method| {
        let mut study = Study::new(&mut solver, method).unwrap();
        (0..6).for_each(|_| study.sweep(&mut solver).unwrap());
        assert!(study.residuals.is_sorted_by(|a, b| a > b), "{method:?}");
        study.residuals[6]
    });
    assert_near(
        [jacobi; 3],
        [REFLECTANCE.powf(7.0).element_sum() / REFLECTANCE.element_sum(); 3],
        0.02,
    );
    assert!(seidel < 0.8 * jacobi && shooting < 0.8 * jacobi, "{jacobi} {seidel} {shooting}");
}

#[test]
fn nonsense_gives_finite_light_or_an_error() {
    let mut set = Set::new(0.5);
    assert_eq!(gathered(&set.solve(), Vec3::ZERO, Vec3::Y), Vec3::splat(3.0));
    set.add(
        room(-Vec3::ONE, Vec3::ONE),
        Material { emissive: Vec3::splat(1e30), emissive_strength: 1e30, ..matt([7.0, 1.0, -1.0]) },
    );
    for corner in [Vec3::ZERO, Vec3::NAN, Vec3::splat(3e38)] {
        set.add(
            [[corner, Vec3::X, Vec3::X], [corner, Vec3::X * 1e-25, Vec3::Y * 1e-25]],
            glowing([1.0; 3]),
        );
    }
    let flattened = set.add(block(Vec3::ZERO, Vec3::splat(0.5)), matt([0.5; 3]));
    set.0.nodes[flattened].rest.scale = Vec3::new(1.0, 0.0, 1.0);
    set.light(LightKind::Point, 1.0, Vec3::ONE, Vec3::Y);
    let solution = set.solve();
    assert!(
        solution
            .irradiances()
            .unwrap()
            .as_flattened()
            .iter()
            .all(|lux| lux.is_finite() && lux.min_element() >= 0.0)
    );
    assert!(gathered(&solution, Vec3::splat(-0.5), Vec3::Y).is_finite());

    set.0.lighting.patch_size = Some(1e-4);
    let refusal = Solver::solve(&KERNELS, set.snapshot()).err().unwrap().to_string();
    assert!(refusal.contains("patches"), "{refusal}");
}

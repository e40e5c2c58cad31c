use super::*;

/// The wall is at any angle, runs out through the room, and may be a single sheet or part of the
/// room's own mesh. The whole scene may be tilted and far from the origin.
#[test]
fn no_light_passes_a_thin_wall() {
    let mut rng = fastrand::Rng::with_seed(2);
    for trial in 0..8 {
        let (across, thickness) = (any_direction(&mut rng), [0.01, 0.0, 0.001, 0.1][trial % 4]);
        let (first, second) = across.any_orthonormal_pair();
        let sheet = [-5.0 * (first + second), 10.0 * first, 10.0 * second];
        let wall = [sheet, turned([sheet[0] - across * thickness, sheet[1], sheet[2]])];
        let (mut set, shell) =
            (Set::new(0.3 + 0.4 * rng.f32()), room(Vec3::new(-2.0, -1.3, -1.7), Vec3::splat(1.5)));
        if trial < 4 {
            set.add(shell, matt([0.8; 3]));
            set.add(
                wall[..1 + usize::from(thickness > 0.0)].to_vec(),
                Material { double_sided: thickness == 0.0, ..matt([0.8; 3]) },
            );
        } else {
            set.add(shell.into_iter().chain(wall), matt([0.8; 3]));
        }
        set.add([level(across * 0.5, 0.2)], Material { double_sided: true, ..glowing([100.0; 3]) });
        set.light(LightKind::Point, 2.0, across * 0.2, Vec3::Y);
        set.light(LightKind::Sky, 1000.0, Vec3::ZERO, Vec3::Y);
        let (tilt, shift) = if trial % 2 == 0 {
            (Quat::from_scaled_axis(any_direction(&mut rng)), any_direction(&mut rng) * 30.0)
        } else {
            Default::default()
        };
        for node in &mut set.0.nodes {
            (node.rest.rotation, node.rest.translation) =
                (tilt, tilt * node.rest.translation + shift);
        }
        let solution = set.solve();
        // Half of the rays skim the wall, to land in its corners.
        let mut rays = |side: f32| {
            let start = tilt * across * (side * (thickness + 0.005)) + shift;
            Vec::from_iter((0..400).map(|ray| {
                [
                    start,
                    tilt * if ray % 2 == 0 {
                        any_direction(&mut rng)
                    } else {
                        any_direction(&mut rng).reject_from(across)
                    },
                ]
            }))
        };
        let (lit, dark) = (shown(&solution, rays(1.0)), shown(&solution, rays(-1.0)));
        let mean = lit.iter().map(|lux| lux.x).sum::<f32>() / lit.len() as f32;
        let leak = dark
            .iter()
            .map(|lux| lux.x)
            .fold(gathered(&solution, tilt * across * -0.5 + shift, tilt * across).x, f32::max);
        assert!(leak < 1e-3 * mean, "trial {trial}: {leak} of {mean}");
        assert!(
            (1.0..100.0).contains(&mean) && lit.iter().all(|lux| lux.x > 0.02 * mean),
            "trial {trial}"
        );
    }
}

/// An even sky gives every open point the same light, so any dip is darkness from under the rug.
#[test]
fn no_shadow_seeps_from_under_a_rug_or_into_a_seam() {
    let mut set = Set::new(0.4);
    // Strips that meet in T-junctions, in two objects, with a buried face and a doubled one.
    let strip = |x: f32, width: f32, z: f32| [Vec3::new(x, 0.0, z), Vec3::Z * 2.0, Vec3::X * width];
    set.add(
        [strip(-2.0, 1.3, -2.0), strip(-0.7, 2.7, -2.0), strip(-0.7, 2.7, -2.0)],
        matt([0.5; 3]),
    );
    set.add(
        [
            strip(-2.0, 2.9, 0.0),
            strip(0.9, 0.002, 0.0),
            strip(0.902, 1.098, 0.0),
            level(Vec3::Y * -0.003, 3.0),
        ],
        matt([0.5; 3]),
    );
    let rug = set.add([level(Vec3::Y * 0.001, 1.5)], matt([0.5; 3]));
    set.0.nodes[rug].rest.rotation = Quat::from_rotation_y(0.4);
    set.light(LightKind::Sky, 1.0, Vec3::ZERO, Vec3::Y);
    let mut rng = fastrand::Rng::with_seed(3);
    let rays = (0..3000)
        .map(|_| [Vec3::new(3.9 * rng.f32() - 1.95, 1.0, 3.9 * rng.f32() - 1.95), -Vec3::Y]);
    shown(&set.solve(), rays).into_iter().for_each(|lux| assert_near(lux, Vec3::ONE, 0.03));
}

#[test]
fn light_is_continuous_across_patches_of_any_size() {
    let mut set = Set::new(0.3);
    set.add(room(Vec3::splat(-1.5), Vec3::splat(1.5)), matt([0.7; 3]));
    set.add([turned(level(Vec3::Y * 1.4, 0.8))], glowing([10.0; 3]));
    set.add(block(Vec3::splat(-0.3), Vec3::splat(0.3)), matt([0.7; 3]));
    let line = shown(
        &set.solve(),
        (0..2800).map(|step| [Vec3::new(step as f32 * 1e-3 - 1.4, -1.0, 0.07), -Vec3::Y]),
    );
    let (least, most) = line
        .iter()
        .fold((f32::MAX, 0f32), |(least, most), lux| (least.min(lux.x), most.max(lux.x)));
    let jump = line.windows(2).map(|pair| (pair[0].x - pair[1].x).abs()).fold(0.0, f32::max);
    assert!(
        most > 1.5 * least && jump < 0.01 * most,
        "{least} to {most}, by up to {jump} a millimetre"
    );
}

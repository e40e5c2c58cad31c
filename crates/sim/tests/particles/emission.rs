//! Where and when particles are born, and how they look as they age.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3, Vec4};
use inbetween_core::{Influences, Origin, Role, Setting as S, Skin};
use inbetween_sim::SimError;

use crate::*;

const WEIGHTLESS: (S, &[f32]) = (S::Gravity, &[0.0]);

#[test]
fn a_fast_emitter_leaves_an_even_trail_and_hands_on_its_velocity() {
    for inherit in [0.0, 0.5] {
        let mut set = Set::new();
        let node = set.add(
            burst(0, &[WEIGHTLESS, (S::Rate, &[1000.0]), (S::Inherit, &[inherit])]),
            Vec3::ZERO,
        );
        set.key(Property::Translation(node), &[(0.0, &[0.0; 3]), (1.0, &[100.0, 0.0, 0.0])]);
        let trail = set.run()(0.5);
        assert_eq!(trail.len(), 500);
        for pair in trail.windows(2) {
            assert_near(pair[1].position.x - pair[0].position.x, 0.1 * (1.0 - inherit), 2e-3);
            assert_near(pair[0].velocity.x, 100.0 * inherit, 0.01);
        }
    }
}

#[test]
fn counts_follow_the_rate_the_bursts_and_the_lifetime() {
    let counts = |settings: &[(S, &[f32])], times: &[f64]| {
        let mut set = Set::new();
        set.add(burst(0, settings), Vec3::ZERO);
        Vec::from_iter(times.iter().copied().map(set.run()).map(|particles| particles.len()))
    };
    assert_eq!(
        counts(
            &[(S::Rate, &[7.0]), (S::Start, &[1.0]), (S::Duration, &[2.0])],
            &[-5.0, 1.0, 1.5, 2.01, 9.0]
        ),
        [0, 0, 3, 7, 14]
    );
    let bursts = [(S::Burst, &[5.0][..]), (S::Repeat, &[0.25]), (S::Lifetime, &[0.6])];
    assert_eq!(
        counts(&bursts, &[0.0, 0.24, 0.26, 0.5, 0.59, 0.61, 10.01]),
        [5, 5, 10, 15, 15, 10, 15]
    );
    assert_eq!(
        counts(&[(S::Rate, &[100.0]), (S::Start, &[-2.0]), (S::Lifetime, &[1.005])], &[0.0]),
        [101]
    );
}

/// A mean of n samples is within 5 / √n standard deviations.
#[test]
fn shapes_and_cones_are_filled_evenly() {
    let born = |settings: &[(S, &[f32])]| {
        let mut set = Set::new();
        set.add(burst(40_000, settings), Vec3::ZERO);
        set.run()(0.0)
    };
    let ball = born(&[
        (S::Origin, &Origin::Sphere.value()),
        (S::Radius, &[2.0]),
        (S::Speed, &[1.0]),
        (S::Spread, &[PI / 3.0]),
    ]);
    assert_near(mean(&ball, |it| it.position.length()), 1.5, 0.01);
    assert_near(most(&ball, |it| it.position.length()), 2.0, 0.001);
    assert_near(mean(&ball, |it| it.velocity.y), 0.75, 0.004);
    assert_near(least(&ball, |it| it.velocity.y), 0.5, 0.001);
    let block = born(&[(S::Origin, &Origin::Box.value()), (S::Extent, &[2.0, 0.0, 6.0])]);
    assert_near(mean(&block, |it| it.position.length_squared()), (4.0 + 36.0) / 12.0, 0.07);
    assert_near(most(&block, |it| it.position.x.abs() + it.position.y.abs()), 1.0, 0.001);
}

#[test]
fn a_skinned_surface_emits_by_area_from_where_it_is_posed() {
    let mut set = Set::new();
    let settings = [
        (S::Origin, &Origin::Surface.value()[..]),
        (S::Start, &[1.0]),
        (S::Outward, &[2.0]),
        (S::Inherit, &[1.0]),
    ];
    let node = set.add(burst(20_000, &settings), [50.0, 0.0, 0.0]);
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [-3.0, 0.0], [0.0, -1.0]];
    set.give_mesh(node, corners.map(|[x, y]| [x, y, 0.0]).into(), (0..6).collect());
    let joint = set.add(actor(Role::Force, &[(S::Strength, &[0.0])]), Vec3::ZERO);
    set.key(Property::Translation(joint), &[(0.0, &[0.0; 3]), (2.0, &[0.0, 8.0, 0.0])]);
    let document = set.document();
    document.skins.push(Skin {
        joints: vec![joint],
        inverse_binds: vec![Affine3A::IDENTITY],
        ..Skin::default()
    });
    document.nodes[node].skin = Some(0);
    document.meshes[0].primitives[0].influences = vec![Influences {
        joints: vec![[0; 4]; 6].into(),
        weights: vec![[1.0, 0.0, 0.0, 0.0]; 6].into(),
    }];
    let born = set.run()(1.0);
    assert_near(mean(&born, |it| f32::from(it.position.x < 0.0)), 0.75, 0.015);
    assert_near(mean(&born, |it| it.position.y), 4.0 - 1.0 / 6.0, 0.015);
    assert_near(most(&born, |it| it.velocity.distance(Vec3::new(0.0, 4.0, 2.0))), 0.0, 1e-3);
}

#[test]
fn sub_emitters_start_where_and_when_their_source_dies_or_lands() {
    for origin in [Origin::Deaths, Origin::Impacts] {
        let mut set = Set::new();
        // The follower has the lower id, and must still go second.
        let child =
            set.add(burst(3, &[WEIGHTLESS, (S::Origin, &origin.value())]), Vec3::splat(9.0));
        let spread = [
            (S::Origin, &Origin::Lattice.value()[..]),
            (S::Spacing, &[1.0]),
            (S::Lifetime, &[0.71]),
            (S::Bounce, &[0.0]),
        ];
        let parent = set.add(burst(27, &spread), Vec3::Y);
        set.add(Actor::new(Role::Collider), Vec3::ZERO);
        set.document().nodes[child].actor.as_mut().unwrap().source = Some(parent);
        let born = set.run()(1.0);
        // The top layer dies in the air, and the two below it land.
        assert_eq!(born.len(), if origin == Origin::Deaths { 81 } else { 54 });
        for (index, particle) in born.iter().enumerate() {
            let (parent, height) = (index / 3, (1 + index / 27) as f32);
            let time = if origin == Origin::Deaths { 0.71 } else { (2.0 * height / G).sqrt() };
            let place = Vec3::new(
                (parent % 3) as f32 - 1.0,
                (height - 0.5 * G * time * time).max(0.0),
                1.0 - (parent / 3 % 3) as f32,
            );
            assert_near(particle.position.distance(place), 0.0, 1e-3);
            assert_near(particle.age, 1.0 - time, 1e-3);
        }
    }
}

#[test]
fn size_and_colour_pass_through_their_three_values() {
    let mut set = Set::new();
    let colors = [
        (S::ColorAtBirth, &[1.0, 0.0, 0.0, 1.0][..]),
        (S::ColorInMiddle, &[0.0, 1.0, 0.0, 1.0]),
        (S::ColorAtDeath, &[0.0; 4]),
    ];
    let life = [
        (S::Lifetime, &[2.0][..]),
        (S::Middle, &[0.25]),
        (S::Size, &[2.0]),
        (S::Growth, &[1.0, 3.0, 0.0]),
    ];
    set.add(burst(1, &[&colors[..], &life].concat()), Vec3::ZERO);
    let mut at = set.run();
    for (time, size, color) in [
        (0.0, 2.0, [1.0, 0.0, 0.0, 1.0]),
        (0.25, 4.0, [0.5, 0.5, 0.0, 1.0]),
        (1.25, 3.0, [0.0, 0.5, 0.0, 0.5]),
    ] {
        assert_near(at(time)[0].size, size, 1e-4);
        assert_near(at(time)[0].color().distance(Vec4::from(color)), 0.0, 1e-3);
    }
}

#[test]
fn too_many_particles_and_too_late_a_time_are_refused_by_name() {
    for (count, time, cause) in [(500_000_000, 0.0, "500000000 particles"), (1, 1e9, "first hour")]
    {
        let mut set = Set::new();
        let node = set.add(burst(count, &[]), Vec3::ZERO);
        set.document().nodes[node].name = "Sparks".into();
        let error = simulator().simulate(&set.0, 0, &Moment::new(Playing::Rest, time)).unwrap_err();
        assert!(matches!(error, SimError::Refused { .. }));
        assert!(
            error.to_string().contains("Sparks") && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn an_emitter_with_nothing_to_emit_from_says_so() {
    for origin in [Origin::Surface, Origin::Vertices, Origin::Deaths] {
        let mut set = Set::new();
        let node = set.add(burst(5, &[(S::Origin, &origin.value())]), Vec3::ZERO);
        set.document().nodes[node].actor.as_mut().unwrap().source = Some(node);
        let simulated = simulator().simulate(&set.0, 0, &Moment::new(Playing::Rest, 1.0)).unwrap();
        assert_eq!((simulated.swarms[0].count, simulated.notices.len()), (0, 1));
    }
}

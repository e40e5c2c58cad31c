//! Particles under forces.

use std::f32::consts::TAU;

use glam::Vec3;
use inbetween_core::{Behaviour, Field, Origin, Role, Setting as S};

use crate::*;

fn force(kind: Field, strength: f32, more: &[(S, &[f32])]) -> Actor {
    actor(Role::Force, more).with(S::Field, &kind.value()).with(S::Strength, &[strength])
}

/// Steps are exact under a steady force. Between them, a chord is off the arc by g dt² / 8 at most.
#[test]
fn flight_is_a_parabola() {
    let mut set = Set::new();
    set.add(burst(1, &[(S::Direction, &[3.0, 4.0, 0.0]), (S::Speed, &[10.0])]), [0.0, 1.0, 0.0]);
    let mut at = set.run();
    for (time, within) in [(0.0, 0.0), (0.5, 1e-5), (2.0, 1e-4), (1.25, G / 900.0 / 8.0 + 1e-4)] {
        let expected = Vec3::new(6.0 * time, 1.0 + 8.0 * time - 0.5 * G * time * time, 0.0);
        assert_near(at(time.into())[0].position.distance(expected), 0.0, within);
    }
}

/// At full size, every particle of a million lands where the closed form says.
#[test]
fn linear_drag_follows_its_exponential() {
    for (count, drag) in [(1_000_000, 0.5), (1, 4.0), (1, 500.0)] {
        let mut set = Set::new();
        set.add(
            burst(count, &[(S::Drag, &[drag]), (S::Origin, &Origin::Lattice.value())]),
            Vec3::ZERO,
        );
        let (mut at, time) = (set.run(), if count > 1 { 0.2 } else { 3.0 });
        let (start, end) = (at(0.0), at(time.into()));
        let (terminal, reached) = (G / drag, 1.0 - (-drag * time).exp());
        assert_eq!(end.len(), count as usize);
        for (start, end) in start.iter().zip(&end) {
            assert_near(-end.velocity.y, terminal * reached, 1e-4 * terminal);
            assert_near(
                start.position.y - end.position.y,
                terminal * (time - reached / drag),
                1e-4,
            );
        }
    }
}

#[test]
fn quadratic_drag_gives_its_terminal_velocity() {
    let mut set = Set::new();
    set.add(burst(1, &[]), Vec3::ZERO);
    set.add(force(Field::Drag, 0.0, &[(S::Quadratic, &[0.4])]), Vec3::ZERO);
    assert_near(-set.run()(6.0)[0].velocity.y, (G / 0.4).sqrt(), 1e-3);
}

#[test]
fn wind_carries_what_is_within_its_reach_and_gravity_turns_with_its_node() {
    let mut set = Set::new();
    let pair =
        [(S::Gravity, &[0.0][..]), (S::Origin, &Origin::Lattice.value()), (S::Spacing, &[2000.0])];
    set.add(burst(2, &pair), [1000.0, 0.0, -1000.0]);
    set.add(force(Field::Wind, 0.5, &[(S::Grip, &[5.0]), (S::Reach, &[500.0])]), Vec3::ZERO);
    let gravity = set.add(force(Field::Gravity, 1.0, &[]), Vec3::ZERO);
    set.turn(gravity, Quat::from_rotation_x(TAU / 4.0));
    let particles = set.run()(4.0);
    assert_near(particles[0].velocity.distance(Vec3::new(0.5, 0.0, -1.0 / 5.0)), 0.0, 1e-3);
    assert_near(particles[1].velocity.distance(Vec3::new(0.0, 0.0, -4.0)), 0.0, 1e-3);
}

/// Ten turns, in which a method that gained energy would spiral out.
#[test]
fn an_inverse_square_keeps_a_circular_orbit() {
    let mut set = Set::new();
    set.add(burst(1, &[(S::Gravity, &[0.0]), (S::Speed, &[2.0])]), [2.0, 0.0, 0.0]);
    set.add(force(Field::Attraction, 8.0, &[(S::Falloff, &[2.0])]), Vec3::ZERO);
    let mut at = set.run();
    assert_near(at(TAU.into())[0].position.distance(Vec3::X * 2.0), 0.0, 0.01);
    assert_near(at(f64::from(10.0 * TAU))[0].position.length(), 2.0, 0.005);
}

#[test]
fn a_vortex_turns_about_its_axis_and_repulsion_pushes_away() {
    for (kind, expected) in
        [(Field::Vortex, Vec3::NEG_Z), (Field::Repulsion, Vec3::new(0.6, 0.8, 0.0))]
    {
        let mut set = Set::new();
        set.add(burst(1, &[(S::Gravity, &[0.0])]), [30.0, 40.0, 0.0]);
        set.add(force(kind, 3.0, &[]), Vec3::ZERO);
        assert_near(set.run()(0.1)[0].velocity.distance(expected * 0.3), 0.0, 1e-3);
    }
}

/// Six points round each of some places give the divergence by central differences.
#[test]
fn turbulence_has_its_strength_and_no_divergence() {
    let (mut set, mut rng) = (Set::new(), fastrand::Rng::with_seed(1));
    let node = set.add(
        burst(6 * 500, &[(S::Gravity, &[0.0]), (S::Origin, &Origin::Vertices.value())]),
        Vec3::ZERO,
    );
    let star = |_| {
        let centre = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 20.0;
        Vec3::AXES
            .into_iter()
            .flat_map(move |axis| [0.02, -0.02].map(|step| (centre + axis * step).to_array()))
    };
    set.give_mesh(node, (0..500).flat_map(star).collect(), Vec::new());
    set.add(force(Field::Turbulence, 30.0, &[]), Vec3::ZERO);
    let particles = set.run()(1.0 / 30.0);
    assert_near(mean(&particles, |it| it.velocity.length_squared()).sqrt(), 1.0, 0.1);
    for star in particles.chunks(6) {
        let slope = |axis: usize| {
            (star[2 * axis].velocity[axis] - star[2 * axis + 1].velocity[axis]) / 0.04
        };
        assert_near(slope(0) + slope(1) + slope(2), 0.0, 0.03);
    }
}

/// With nothing to turn it, a leaf's drag is its face's along its normal and its edge's across.
#[test]
fn a_leaf_glides_and_flutters() {
    let leaves = |flutter: f32| {
        let mut set = Set::new();
        set.add(
            burst(
                200,
                &[
                    (S::Behaviour, &Behaviour::Leaves.value()),
                    (S::Flutter, &[flutter]),
                    (S::Size, &[0.1]),
                ],
            ),
            Vec3::ZERO,
        );
        set.run()
    };
    for leaf in leaves(0.0)(8.0) {
        let (normal, velocity) = (leaf.rotation * Vec3::Y, leaf.velocity);
        let facing = normal * velocity.dot(normal);
        let drag = (facing * 6.0 + (velocity - facing) * 0.3) * velocity.length();
        assert_near(drag.distance(Vec3::NEG_Y * G), 0.0, 0.05);
    }
    let mut at = leaves(1.0);
    let frames = Vec::from_iter((0..40).map(|frame| at(4.0 + f64::from(frame) / 10.0)));
    let reversals = |leaf: usize| {
        frames
            .windows(3)
            .filter(|run| run[0][leaf].velocity.with_y(0.0).dot(run[2][leaf].velocity) < 0.0)
            .count()
    };
    assert!((0..200).filter(|&leaf| reversals(leaf) >= 2).count() > 120);
    assert!((1.2..3.0).contains(&mean(&frames[39], |leaf| -leaf.velocity.y)));
}

#[test]
fn no_setting_at_its_limit_spreads_a_number_that_is_not_finite() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut extreme = |mut actor: Actor, fixed: &[S]| {
        for &setting in
            actor.role().settings().iter().filter(|it| !it.is_stepped() && !fixed.contains(it))
        {
            if let Some(&limit) = setting.entry().limits.get(rng.usize(..4)) {
                actor.value_mut(setting).unwrap().fill(limit);
            }
        }
        actor
    };
    for (&behaviour, _) in
        Behaviour::ALL.iter().flat_map(|behaviour| (0..6).map(move |round| (behaviour, round)))
    {
        let mut set = Set::new();
        let emitter =
            burst(20, &[(S::Behaviour, &behaviour.value()), (S::Origin, &Origin::Box.value())]);
        set.add(
            extreme(emitter, &[S::Rate, S::Burst, S::Start, S::Lifetime, S::Substeps]),
            Vec3::Y,
        );
        set.add(extreme(Actor::new(Role::Collider), &[]), Vec3::ZERO);
        set.add(extreme(force(Field::Vortex, 1.0, &[]), &[]), Vec3::Y);
        let particles = set.run()(0.51);
        assert_eq!(particles.len(), 20, "{behaviour:?}");
        assert!(
            particles.iter().all(|it| it.position.is_finite()
                && it.velocity.is_finite()
                && it.rotation.is_normalized()),
            "{behaviour:?}"
        );
    }
}

//! Particles that feel each other.

use std::f32::consts::PI;

use glam::Vec3;
use inbetween_core::{Behaviour, Field, Origin, Role, Setting as S, Solid};

use crate::*;

fn closest_pair(particles: &[Particle]) -> f32 {
    let gap =
        |a: &Particle, b: &Particle| a.position.distance(b.position) / (a.size + b.size) * 2.0;
    let gaps = particles
        .iter()
        .enumerate()
        .flat_map(|(index, a)| particles[..index].iter().map(move |b| gap(a, b)));
    gaps.fold(f32::MAX, f32::min)
}

#[test]
fn gravel_settles_in_a_heap_and_stays() {
    let mut set = Set::new();
    let poured = [
        (S::Rate, &[200.0][..]),
        (S::Duration, &[2.5]),
        (S::Origin, &Origin::Box.value()),
        (S::Extent, &[0.3, 0.3, 0.3]),
    ];
    let stones = [
        (S::Size, &[0.1][..]),
        (S::SizeVariation, &[0.3]),
        (S::Contact, &[1.0]),
        (S::Friction, &[0.8]),
        (S::Bounce, &[0.1]),
        (S::Substeps, &[12.0]),
    ];
    set.add(
        burst(0, &[&poured[..], &stones].concat()).with(S::Behaviour, &Behaviour::Gravel.value()),
        [0.0, 1.2, 0.0],
    );
    set.add(Actor::new(Role::Collider), Vec3::ZERO);
    let mut at = set.run();
    let (heap, later) = (at(4.5), at(6.0));
    assert_eq!(heap.len(), 500);
    assert!(closest_pair(&heap) > 0.9, "{}", closest_pair(&heap));
    assert!(least(&heap, |it| it.position.y - it.size / 2.0) > -1e-3);
    assert!(most(&heap, |it| it.position.y) > 0.3, "{}", most(&heap, |it| it.position.y));
    let crept =
        heap.iter().zip(&later).map(|(a, b)| a.position.distance(b.position)).sum::<f32>() / 500.0;
    assert!(crept < 0.002, "{crept}");
}

fn molecules(count: u32, spacing: f32, more: &[(S, &[f32])]) -> Set {
    let mut set = Set::new();
    let lattice = [
        (S::Origin, &Origin::Lattice.value()[..]),
        (S::Spacing, &[spacing]),
        (S::Gravity, &[0.0]),
        (S::Size, &[0.2]),
        (S::Substeps, &[8.0]),
    ];
    set.add(
        burst(count, &[&lattice, more].concat()).with(S::Behaviour, &Behaviour::Molecules.value()),
        Vec3::ZERO,
    );
    set
}

/// The well's curvature is 72 ε / r², and the reduced mass is a half.
#[test]
fn two_molecules_ring_at_the_frequency_of_their_well() {
    let mut at = molecules(2, 0.2002, &[(S::Bond, &[0.01])]).run();
    let frequency = (144.0f32 * 0.01).sqrt() / 0.2;
    for time in [0.0, 0.3, 0.5, 1.0, 2.0] {
        let pair = at(time.into());
        assert_near(
            pair[0].position.distance(pair[1].position),
            0.2 + 2e-4 * (frequency * time).cos(),
            1e-5,
        );
    }
}

#[test]
fn molecules_keep_their_energy_and_momentum() {
    let mut at =
        molecules(125, 0.21, &[(S::Bond, &[0.2]), (S::Speed, &[0.6]), (S::Spread, &[PI])]).run();
    let totals = |all: Vec<Particle>| {
        let potential = |apart: f32| (0.2 / apart).powi(12) - 2.0 * (0.2 / apart).powi(6);
        let pairs = all.iter().enumerate().flat_map(|(index, a)| {
            all[..index].iter().map(move |b| a.position.distance(b.position))
        });
        let stored: f32 =
            pairs.map(|apart| 0.2 * (potential(apart.min(0.44)) - potential(0.44))).sum();
        (
            stored / 125.0 + mean(&all, |it| it.velocity.length_squared() / 2.0),
            all.iter().map(|it| it.velocity).sum::<Vec3>(),
        )
    };
    let (start, end) = (totals(at(0.0)), totals(at(2.0)));
    assert_near(end.0, start.0, 0.01 * start.0.abs());
    assert_near(end.1.distance(start.1), 0.0, 1e-3);
}

/// Equipartition, within five standard errors of 4,096 molecules.
#[test]
fn heat_gives_each_axis_half_of_itself() {
    let gas = molecules(
        4096,
        5.0,
        &[(S::Heat, &[0.3]), (S::Drag, &[6.0]), (S::Substeps, &[2.0]), (S::Bond, &[0.0])],
    )
    .run()(1.0);
    assert_near(mean(&gas, |it| it.velocity.length_squared() / 2.0), 1.5 * 0.3, 0.03);
}

fn flock(behaviour: Behaviour, more: &[(S, &[f32])]) -> Actor {
    let birds = [
        (S::Origin, &Origin::Box.value()[..]),
        (S::Extent, &[5.0; 3]),
        (S::Speed, &[4.0]),
        (S::Spread, &[PI]),
        (S::Size, &[0.3]),
        (S::Contact, &[1.0]),
    ];
    burst(200, &[&birds, more].concat()).with(S::Behaviour, &behaviour.value())
}

#[test]
fn each_rule_of_a_flock_does_its_own_job() {
    let fly = |more: &[(S, &[f32])]| {
        let mut set = Set::new();
        set.add(flock(Behaviour::Flock, more).with(S::Sight, &[3.0]), Vec3::ZERO);
        set.run()(6.0)
    };
    let neighbourly = |all: &[Particle], of: &dyn Fn(&Particle, &Particle) -> f32| {
        let nearest = |bird: &Particle| {
            let others = all.iter().filter(|other| other.position != bird.position);
            of(
                bird,
                others
                    .min_by_key(|other| other.position.distance(bird.position).to_bits())
                    .unwrap(),
            )
        };
        mean(all, nearest)
    };
    let agreement = |all: &[Particle]| {
        neighbourly(all, &|a, b| a.velocity.normalize().dot(b.velocity.normalize()))
    };
    let spacing = |all: &[Particle]| neighbourly(all, &|a, b| a.position.distance(b.position));
    let usual = fly(&[]);
    assert!(
        agreement(&usual) > 0.97
            && agreement(&usual) > agreement(&fly(&[(S::Alignment, &[0.0])])) + 0.05
    );
    assert!(spacing(&usual) > 0.6 && spacing(&fly(&[(S::Separation, &[0.0])])) < 0.3);
    assert!(spacing(&fly(&[(S::Cohesion, &[0.0])])) > 1.2 * spacing(&usual));
    assert_near(mean(&usual, |it| it.velocity.length()), 4.0, 0.4);
    assert!(mean(&usual, |it| (it.rotation * Vec3::Z).dot(it.velocity.normalize())) > 0.98);
}

#[test]
fn a_flock_goes_round_an_obstacle_to_its_goal_and_shuns_a_predator() {
    let mut set = Set::new();
    set.add(flock(Behaviour::Flock, &[]), [-14.0, 0.0, 0.0]);
    // A bird that hit it would be missed.
    set.add(
        actor(
            Role::Collider,
            &[(S::Solid, &Solid::Sphere.value()), (S::SolidRadius, &[3.0]), (S::Kills, &[1.0])],
        ),
        Vec3::ZERO,
    );
    let lure = |kind: Field, strength: f32, reach: f32| {
        actor(
            Role::Force,
            &[(S::Field, &kind.value()), (S::Strength, &[strength]), (S::Reach, &[reach])],
        )
    };
    let goal = Vec3::X * 14.0;
    set.add(lure(Field::Goal, 5.0, 0.0), goal);
    let arrived = set.run()(12.0);
    assert!(arrived.len() >= 198, "{}", arrived.len());
    assert!(mean(&arrived, |it| it.position.distance(goal)) < 6.0);
    set.add(lure(Field::Predator, 60.0, 12.0), goal);
    assert!(least(&set.run()(12.0), |it| it.position.distance(goal)) > 6.0);
}

#[test]
fn a_herd_keeps_its_feet_on_uneven_ground() {
    let (mut set, height) = (Set::new(), |x: f32, z: f32| (0.3 * x).sin() + 0.5 * (0.4 * z).cos());
    set.add(flock(Behaviour::Herd, &[(S::Extent, &[12.0, 0.0, 12.0])]), [0.0, 5.0, 0.0]);
    let ground = set.add(actor(Role::Collider, &[(S::Solid, &Solid::Mesh.value())]), Vec3::ZERO);
    set.give_sheet(ground, 70.0, 140, height);
    let mut at = set.run();
    for time in [0.0, 1.0, 4.0] {
        assert_near(
            most(&at(time), |it| (it.position.y - height(it.position.x, it.position.z)).abs()),
            0.0,
            0.01,
        );
    }
    assert!(mean(&at(4.0), |it| it.velocity.length()) > 3.0);
}

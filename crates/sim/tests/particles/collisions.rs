//! Bouncing, sliding, and never passing through.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use inbetween_core::{Origin, Role, Setting as S, Solid};

use crate::*;

/// A collider whose top is level, at the origin.
fn floor(set: &mut Set, solid: Solid) -> NodeId {
    let collider = actor(
        Role::Collider,
        &[(S::Solid, &solid.value()), (S::SolidExtent, &[100.0, 1.0, 100.0])],
    );
    let depth = match solid {
        Solid::Plane | Solid::Mesh => 0.0,
        Solid::Sphere | Solid::Box => 0.5,
        Solid::Capsule => 1.0,
    };
    let node = set.add(collider, Vec3::NEG_Y * depth);
    set.give_sheet(node, 100.0, 4, |_, _| 0.0);
    node
}

/// The chord of a step meets the floor g dt² / 8 = 1.4 mm from where its arc does.
#[test]
fn each_bounce_is_lower_by_the_square_of_the_restitution() {
    for &solid in Solid::ALL {
        let mut set = Set::new();
        set.add(
            burst(1, &[(S::Bounce, &[0.8]), (S::Size, &[0.2]), (S::Contact, &[1.0])]),
            [0.0, 2.1, 0.0],
        );
        floor(&mut set, solid);
        let (mut at, fall) = (set.run(), (4.0 / G).sqrt());
        for (apex, height) in [(1.8, 2.0 * 0.64), (3.24, 2.0 * 0.64 * 0.64)] {
            assert_near(at((apex * fall).into())[0].position.y - 0.1, height, 0.006);
        }
        let rest = at(9.0)[0];
        assert_near(rest.position.y, 0.1, 1e-3);
        assert_near(rest.velocity.length(), 0.0, 1e-3);
    }
}

#[test]
fn it_slides_only_past_the_angle_of_friction() {
    for (solid, slope) in [Solid::Plane, Solid::Box, Solid::Mesh]
        .into_iter()
        .flat_map(|solid| [(solid, 0.44f32), (solid, 0.6)])
    {
        let mut set = Set::new();
        set.add(burst(1, &[(S::Friction, &[0.5]), (S::Bounce, &[0.0])]), [0.0, 1e-3, 0.0]);
        let (node, tilt) = (floor(&mut set, solid), Quat::from_rotation_z(slope));
        set.turn(node, tilt);
        let rest = &mut set.document().nodes[node].rest;
        rest.translation = tilt * rest.translation;
        let expected = (G * (slope.sin() - 0.5 * slope.cos())).max(0.0) * 0.5 * 9.0;
        assert_near(set.run()(3.0)[0].position.length(), expected, 0.005 + 0.01 * expected);
    }
}

#[test]
fn a_moving_bat_gives_twice_its_speed() {
    for &solid in Solid::ALL {
        let mut set = Set::new();
        set.add(burst(1, &[(S::Gravity, &[0.0]), (S::Bounce, &[1.0])]), [0.0, 5.3, 0.0]);
        let node = floor(&mut set, solid);
        set.key(Property::Translation(node), &[(0.0, &[0.0; 3]), (1.0, &[0.0, 60.0, 0.0])]);
        assert_near(set.run()(0.5)[0].velocity.distance(Vec3::Y * 120.0), 0.0, 0.02);
    }
}

/// Fast enough to cross their prison several times in a step.
fn bullets(size: f32) -> Actor {
    let wild = [
        (S::Speed, &[150.0][..]),
        (S::SpeedVariation, &[1.0]),
        (S::Spread, &[PI]),
        (S::Bounce, &[0.9]),
        (S::Friction, &[0.1]),
    ];
    burst(2000, &wild).with(S::Size, &[size]).with(S::Contact, &[1.0])
}

#[test]
fn nothing_gets_out_of_a_thin_closed_mesh_that_moves_and_spins() {
    for size in [1e-4, 0.1] {
        let mut set = Set::new();
        set.add(bullets(size), Vec3::ZERO);
        let cage = set.add(actor(Role::Collider, &[(S::Solid, &Solid::Mesh.value())]), Vec3::ZERO);
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        set.give_mesh(cage, corners.into(), vec![0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3]);
        let turned = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 3.0);
        set.key(Property::Translation(cage), &[(0.0, &[0.0; 3]), (2.0, &[12.0, 4.0, 0.0])]);
        set.key(
            Property::Rotation(cage),
            &[(0.0, &[0.0, 0.0, 0.0, 1.0]), (2.0, &turned.to_array())],
        );
        let particles = set.run()(3.0);
        let outside = |it: &&Particle| {
            let local = turned.inverse() * (it.position - Vec3::new(12.0, 4.0, 0.0));
            corners.iter().any(|&corner| local.dot(corner.into()) < -1.0)
        };
        assert_eq!(
            (particles.len(), particles.iter().filter(outside).count()),
            (2000, 0),
            "size {size}"
        );
    }
}

#[test]
fn nothing_falls_through_a_rough_sheet_of_many_triangles() {
    let mut set = Set::new();
    let rain = [
        (S::Origin, &Origin::Box.value()[..]),
        (S::Extent, &[4.0, 1.0, 4.0]),
        (S::Direction, &[0.0, -1.0, 0.0]),
        (S::Speed, &[90.0]),
    ];
    set.add(burst(5000, &rain).with(S::Bounce, &[0.0]).with(S::Friction, &[2.0]), [0.0, 3.0, 0.0]);
    let sheet = set.add(actor(Role::Collider, &[(S::Solid, &Solid::Mesh.value())]), Vec3::ZERO);
    set.give_sheet(sheet, 10.0, 250, |x, z| 0.02 * (31.0 * x).sin() * (23.0 * z).sin());
    assert!(least(&set.run()(1.0), |it| it.position.y) > -0.021);
}

#[test]
fn nothing_passes_a_flat_box_or_leaves_a_hollow_solid() {
    let mut set = Set::new();
    set.add(bullets(1e-4), [1.0, 0.0, 0.0]);
    let wall = set.add(
        actor(
            Role::Collider,
            &[(S::Solid, &Solid::Box.value()), (S::SolidExtent, &[900.0, 0.0, 900.0])],
        ),
        Vec3::ZERO,
    );
    set.turn(wall, Quat::from_rotation_z(FRAC_PI_2));
    assert!(least(&set.run()(1.0), |it| it.position.x) > 0.0);

    let reaches = [
        (Solid::Sphere, Vec3::length as fn(Vec3) -> f32),
        (Solid::Box, |at| at.abs().max_element()),
        (Solid::Capsule, |at| at.distance(Vec3::Y * at.y.clamp(-0.5, 0.5))),
    ];
    for (solid, reach) in reaches {
        let mut set = Set::new();
        set.add(bullets(0.1), Vec3::ZERO);
        set.add(
            actor(Role::Collider, &[(S::Solid, &solid.value()), (S::Hollow, &[1.0])]),
            Vec3::ZERO,
        );
        assert_near(most(&set.run()(2.0), |it| reach(it.position)), 0.45, 0.005);
    }
}

#[test]
fn a_collider_below_an_emitter_stops_only_its_particles_and_may_kill_them() {
    let mut set = Set::new();
    let [own, _] = [0, 1].map(|_| set.add(burst(1, &[]), Vec3::Y));
    let floor = set.add(actor(Role::Collider, &[(S::Kills, &[1.0])]), Vec3::ZERO);
    set.edit(Edit::Reparent { node: floor.into(), parent: Some(own.into()) });
    let counts = |time| Vec::from_iter(set.all(&mut simulator(), time).iter().map(Vec::len));
    assert_eq!([0.45, 0.455].map(counts), [[1, 1], [0, 1]]);
}

//! A frame is the same, bit for bit, however it was reached.

use std::time::Duration;

use inbetween_core::{Behaviour, Field, Origin, Role, Setting as S, Solid};
use inbetween_sim::Live;

use crate::*;

const WIND: NodeId = 3;

/// Stones that tumble on a moving sheet and throw sparks, and a flock.
fn busy() -> Set {
    let mut set = Set::new();
    let stream = [
        (S::Rate, &[90.0][..]),
        (S::Lifetime, &[1.5]),
        (S::LifetimeVariation, &[0.5]),
        (S::Origin, &Origin::Sphere.value()),
        (S::Size, &[0.2]),
    ];
    let stones = set.add(
        actor(Role::Emitter, &stream)
            .with(S::Behaviour, &Behaviour::Gravel.value())
            .with(S::Substeps, &[2.0]),
        Vec3::Y,
    );
    let sparks = set.add(
        burst(
            2,
            &[
                (S::Origin, &Origin::Impacts.value()),
                (S::Speed, &[1.0]),
                (S::Spread, &[1.0]),
                (S::Lifetime, &[0.4]),
            ],
        ),
        Vec3::ZERO,
    );
    set.document().nodes[sparks].actor.as_mut().unwrap().source = Some(stones);
    set.add(actor(Role::Emitter, &stream).with(S::Behaviour, &Behaviour::Flock.value()), Vec3::Y);
    set.add(
        actor(Role::Force, &[(S::Field, &Field::Wind.value()), (S::Gusts, &[1.0])]),
        Vec3::ZERO,
    );
    let sheet = set.add(actor(Role::Collider, &[(S::Solid, &Solid::Mesh.value())]), Vec3::ZERO);
    set.give_sheet(sheet, 12.0, 8, |x, z| 0.02 * (x * x + z * z));
    set.key(Property::Translation(sheet), &[(0.0, &[0.0; 3]), (2.0, &[0.0, 0.4, 0.3])]);
    set
}

fn bits(all: Vec<Vec<(u64, Particle)>>) -> Vec<(u64, [u32; 16])> {
    all.into_iter().flatten().map(|(number, particle)| (number, bytemuck::cast(particle))).collect()
}

fn steps_to(set: &Set, simulator: &mut Simulator, time: f64) -> u32 {
    let mut steps = 0;
    let mut count = |_| {
        steps += 1;
        true
    };
    assert!(
        simulator.catch_up(&set.0, 0, &Moment::new(Playing::Clip(0), time), &mut count).unwrap()
    );
    steps
}

#[test]
fn any_order_and_any_budget_give_the_same_frames() {
    let (set, mut rng, mut forwards) = (busy(), fastrand::Rng::with_seed(2), simulator());
    let mut frames = Vec::from_iter(
        (0..9)
            .map(|frame| f64::from(frame) * 0.225)
            .map(|time| (time, bits(set.all(&mut forwards, time)))),
    );
    assert!(set.all(&mut forwards, 1.8).iter().all(|particles| particles.len() > 20));
    for budget in [0, forwards.bytes() / 10, DEFAULT_BUDGET] {
        let mut simulator = Simulator::new(&GPU, budget);
        rng.shuffle(&mut frames);
        for (time, expected) in &frames {
            assert!(
                bits(set.all(&mut simulator, *time)) == *expected,
                "at {time} s, with {budget} bytes"
            );
            assert!(simulator.bytes() <= budget);
        }
        // What is left is spread along the clip.
        let worst = [0.3, 0.9, 1.5]
            .into_iter()
            .rev()
            .map(|time| steps_to(&set, &mut simulator, time))
            .max()
            .unwrap();
        assert!(budget == 0 || worst < 25, "{worst} steps");
        assert_eq!(worst == 0, budget == DEFAULT_BUDGET);
    }
}

/// A large state is carried through many steps by one dispatch, while particles come and go.
#[test]
fn a_jump_gives_what_playing_gives() {
    let mut set = Set::new();
    let stream = [
        (S::Rate, &[900_000.0][..]),
        (S::Lifetime, &[0.3]),
        (S::LifetimeVariation, &[0.5]),
        (S::Substeps, &[2.0]),
        (S::Spread, &[3.0]),
    ];
    let node = set.add(actor(Role::Emitter, &stream), Vec3::Y * 0.1);
    set.key(Property::Setting(node, S::Gravity), &[(0.0, &[9.0]), (0.5, &[9.0]), (0.6, &[2.0])]);
    set.add(actor(Role::Force, &[(S::Field, &Field::Turbulence.value())]), Vec3::ZERO);
    set.add(Actor::new(Role::Collider), Vec3::ZERO);
    let (mut playing, mut jumping) = (simulator(), simulator());
    let played: u32 =
        (0..=30).map(|frame| steps_to(&set, &mut playing, f64::from(frame) / 30.0)).sum();
    assert!(played == 31 && steps_to(&set, &mut jumping, 1.0) < 16);
    for time in [1.0, 0.91] {
        assert!(bits(set.all(&mut playing, time)) == bits(set.all(&mut jumping, time)));
    }
}

#[test]
fn an_edit_redoes_only_what_it_changes_and_its_undo_nothing() {
    let (mut set, mut kept) = (busy(), simulator());
    let strength = Property::Setting(WIND, S::Strength);
    set.key(strength, &[(0.0, &[5.0]), (1.0, &[5.0]), (2.0, &[5.0])]);
    let before = bits(set.all(&mut kept, 1.9));

    let (edit, stale) = (
        Edit::SetKey {
            clip: 0.into(),
            address: strength.into(),
            time: 2.0,
            value: Value::Number(-9.0),
        },
        &mut Stale::default(),
    );
    let mut applied = set.document().apply(&[edit], stale).unwrap();
    assert_eq!(steps_to(&set, &mut kept, 1.9), 27);
    let after = bits(set.all(&mut kept, 1.9));
    assert!(after != before && after == bits(set.all(&mut simulator(), 1.9)));

    applied.toggle(set.document(), stale);
    assert_eq!(steps_to(&set, &mut kept, 1.9), 0);
    assert!(bits(set.all(&mut kept, 1.9)) == before);

    set.edit(Edit::SetValue {
        address: Property::Setting(0, S::ColorInMiddle).into(),
        value: Value::Numbers(vec![0.5; 4]),
    });
    assert_eq!(steps_to(&set, &mut kept, 1.9), 0);
}

#[test]
fn an_edit_of_the_very_step_that_is_shown_needs_no_checkpoint() {
    let (mut set, mut kept) = (busy(), Simulator::new(&GPU, 0));
    let strength = Property::Setting(WIND, S::Strength);
    for value in [5.0, -9.0] {
        set.key(strength, &[(0.0, &[5.0]), (0.5, &[5.0]), (1.0, &[value])]);
        assert!(bits(set.all(&mut kept, 0.52)) == bits(set.all(&mut simulator(), 0.52)));
    }
}

/// Whatever a solver reads must be in its digest, or a stale checkpoint would be trusted.
#[test]
fn after_any_change_of_a_setting_a_frame_is_that_of_a_fresh_run() {
    let (mut set, mut kept, mut rng) = (busy(), simulator(), fastrand::Rng::with_seed(4));
    for _ in 0..25 {
        let node = rng.usize(..5);
        let actor = set.document().nodes[node].actor.as_mut().unwrap();
        let numbers = Vec::from_iter(
            actor
                .role()
                .settings()
                .iter()
                .copied()
                .filter(|it| !it.is_stepped() && it.matters(actor)),
        );
        let setting = numbers[rng.usize(..numbers.len())];
        actor.value_mut(setting).unwrap()[0] += if setting == S::Start { -0.1 } else { 0.6 };
        if rng.u8(..5) == 0 {
            set.give_sheet(4, 12.0, 8, |x, _| x * 0.01 * node as f32);
        }
        assert!(
            bits(set.all(&mut kept, 0.45)) == bits(set.all(&mut simulator(), 0.45)),
            "{setting:?} of node {node}"
        );
    }
}

#[test]
fn a_behaviour_that_is_keyed_takes_over_the_living() {
    let mut set = Set::new();
    let node = set.add(burst(3, &[]), Vec3::ZERO);
    set.key(
        Property::Setting(node, S::Behaviour),
        &[
            (0.0, &Behaviour::Free.value()),
            (0.5, &Behaviour::Leaves.value()),
            (3.0, &Behaviour::Free.value()),
        ],
    );
    let mut at = set.run();
    let falling = [0.4, 2.9, 3.91].map(|time| mean(&at(time), |it| -it.velocity.y));
    assert!(
        (falling[0] - 0.4 * G).abs() < 1e-3 && falling[1] < 4.0 && falling[2] > 9.0,
        "{falling:?}"
    );
}

#[test]
fn the_thread_shows_the_last_request_and_fills_the_clip() {
    let (set, (wake, woken)) = (busy(), std::sync::mpsc::channel());
    let mut live = Live::new(&GPU, move || wake.send(()).unwrap_or(()));
    for (budget, is_whole) in [(DEFAULT_BUDGET, true), (200_000, false), (DEFAULT_BUDGET, true)] {
        for time in [1.7, 0.2, 0.91] {
            live.request(&set.0, 0, &Moment::new(Playing::Clip(0), time), 2.0, budget);
        }
        while live.progress(Duration::ZERO).busy {
            woken.recv().unwrap();
        }
        let progress = live.progress(Duration::ZERO);
        let shown =
            progress.shown.unwrap().swarms.iter().map(|swarm| swarm.read(&GPU).unwrap()).collect();
        assert!(bits(shown) == bits(set.all(&mut simulator(), 0.91)));
        assert!(
            progress.catching_up.is_none()
                && progress.failure.is_none()
                && progress.bytes <= budget
        );
        assert_eq!(progress.cached == [[0.0, 2.0]], is_whole, "{:?}", progress.cached);
    }
}

use std::f32::consts::{PI, TAU};

use glam::Quat;
use inbetween_core::edit::Joint;
use inbetween_motion::balance::{Balance, GRAVITY, Model};

use super::*;

fn measure(document: &Document, clip: usize) -> Balance {
    Balance::of(document, clip, GRAVITY, &Progress::default()).unwrap()
}

fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// It stands, is lifted along a sine as it swings its arms and turns by `flip` about X, and stands again.
fn keyed_jump(document: &mut Document, rate: f64, flip: f32) -> usize {
    let [hips, arm, thigh] = ["Hips", "Upper arm.L", "Thigh.R"].map(|name| node(document, name));
    add_clip(document, rate, (2.2 * rate) as usize, |frame, posture| {
        let share = ((frame as f32 / rate as f32 - 0.7) / 0.8).clamp(0.0, 1.0);
        let hump = (PI * share).sin();
        posture.turn(arm, Quat::from_rotation_z(1.3 * hump * hump));
        posture.turn(thigh, Quat::from_rotation_x(-1.2 * hump * hump));
        posture.turn(hips, Quat::from_rotation_x(flip * ease(share)));
        posture.shift(hips, Vec3::new(0.0, 0.45 * hump, 1.2 * ease(share)));
    })
}

#[test]
fn a_spinning_rod_has_the_momenta_of_the_closed_form() {
    let mut document = Document { scenes: vec![Default::default()], ..Document::default() };
    let joint = |parent, x| Joint { parent, translation: [x, 0.0, 0.0], ..Joint::default() };
    let joints = vec![joint(None, 0.0), joint(Some(0), 2.0)];
    apply(&mut document, &[Edit::AddSkeleton { name: "Rod".into(), joints, scene: None }]);
    let clip = add_clip(&mut document, 100.0, 50, |frame, posture| {
        posture.turn(0, Quat::from_rotation_y(0.03 * frame as f32))
    });
    let balance = measure(&document, clip);
    let state = balance.states[20];
    assert_eq!(balance.model, Model::Bones);
    assert!(state.centre.distance(Quat::from_rotation_y(0.6) * Vec3::X) < 1e-4);
    assert!(state.linear.distance((Vec3::Y * 3.0).cross(state.centre)) < 2e-3);
    // Its radius of gyration is 0.3 of its length.
    assert!(state.angular.distance(Vec3::Y * 3.0 * 0.6 * 0.6) < 2e-3);
}

#[test]
fn a_standing_figure_weighs_as_a_person_does() {
    let mut document = figure();
    let arms = [("Upper arm.L", -1.0), ("Upper arm.R", 1.0)]
        .map(|(name, sign)| (node(&document, name), sign));
    let clip = add_clip(&mut document, 100.0, 20, |frame, posture| {
        arms.iter()
            .for_each(|&(arm, sign)| posture.turn(arm, Quat::from_rotation_z(sign * PI / 2.0)));
        posture.turn(0, Quat::from_rotation_x(0.01 * frame as f32));
    });
    let (balance, height) = (measure(&document, clip), 1.78);
    let state = balance.states[0];
    assert_eq!(balance.model, Model::Table);
    // People's centres are at 55 to 57% of their height, and somersault with a radius of about a quarter of it.
    assert!(
        (0.54..0.58).contains(&(state.centre.y / height)) && state.centre.x.abs() < 1e-3,
        "{state:?}"
    );
    assert!((0.22..0.26).contains(&(state.angular.x.sqrt() / height)), "{state:?}");
}

#[test]
fn a_walk_has_no_flight() {
    let document = figure();
    assert!(measure(&document, 0).flights.is_empty());
}

#[test]
fn a_corrected_body_keeps_its_momenta_and_its_ends() {
    for (rate, flip) in [(30.0, 0.0), (120.0, 0.0), (60.0, TAU)] {
        let mut document = figure();
        let clip = keyed_jump(&mut document, rate, flip);
        let (before, old) = (measure(&document, clip), Take::of(&document, clip).unwrap());
        let [flight] = &before.flights[..] else { panic!("{} flights", before.flights.len()) };
        assert!(!flight.is_true && flight.fall < 7.0);
        let edits = before.correct(&document, &[0], &Progress::default()).unwrap();
        apply(&mut document, &edits);
        let (after, new) = (measure(&document, clip), Take::of(&document, clip).unwrap());

        let ([off, on], states) = (flight.frames, &after.states);
        for frame in off + 1..on {
            let fallen = Vec3::NEG_Y * GRAVITY * (frame - off - 1) as f32 / rate as f32;
            assert!(states[frame].linear.distance(states[off + 1].linear + fallen) < 2e-3);
            let drift = states[frame].angular.distance(states[off + 1].angular);
            assert!(drift < 2e-3, "{drift} on frame {frame} at {rate}");
        }
        // It still somersaults once, or not at all: the figure's inertia is about 0.17 m².
        assert!(
            (states[off + 1].angular.x - 0.17 * flip * rate as f32 / (on - off) as f32).abs() < 0.3
        );
        for frame in [0, off, on, new.frames() - 1] {
            assert!(
                old.worlds(frame)
                    .iter()
                    .zip(new.worlds(frame))
                    .all(|(a, b)| a.abs_diff_eq(*b, 1e-5))
            );
        }
        assert!(after.flights.iter().all(|it| it.is_true && (it.fall - GRAVITY).abs() < 0.2));
    }
}

/// It must leave 2 m/s faster. Gained in one frame, that would be 24 g; a person's legs give about 3.
#[test]
fn the_legs_ease_the_body_onto_its_arc() {
    let mut document = figure();
    let clip = keyed_jump(&mut document, 120.0, 0.0);
    let (before, old) = (measure(&document, clip), Take::of(&document, clip).unwrap());
    let edits = before.correct(&document, &[0], &Progress::default()).unwrap();
    apply(&mut document, &edits);
    let (after, new) = (measure(&document, clip), Take::of(&document, clip).unwrap());
    let added =
        Vec::from_iter(after.states.iter().zip(&before.states).map(|(a, b)| a.linear - b.linear));
    let sharpest = added.windows(2).map(|it| it[0].distance(it[1]) * 120.0).fold(0.0, f32::max);
    assert!(sharpest < 4.0 * GRAVITY, "{sharpest}");
    let ([off, on], foot) = (before.flights[0].frames, node(&document, "Foot.L"));
    for frame in (0..off).chain(on..new.frames()) {
        assert!(
            new.position(frame, foot).distance(old.position(frame, foot)) < 0.01,
            "frame {frame}"
        );
    }
    assert!(new.position(off - 12, 0).y < old.position(off - 12, 0).y - 0.03);
}

#[test]
fn a_hop_off_a_box_parts_two_flights() {
    let mut document = figure();
    let clip = add_clip(&mut document, 60.0, 150, |frame, posture| {
        let hops = ((frame as f32 - 40.0) / 36.0).clamp(0.0, 2.0);
        let height = 0.3 * (1.0 - (hops - 1.0).abs()) + 0.4 * (PI * hops).sin().abs();
        posture.shift(0, Vec3::new(0.0, height, hops));
    });
    let frames = Vec::from_iter(measure(&document, clip).flights.iter().map(|it| it.frames));
    // It is on the box on frame 76, and within touching distance of it for a frame on each side.
    assert_eq!(frames, [[40, 75], [77, 112]]);
}

#[test]
fn a_jump_that_is_a_strip_is_corrected_once() {
    let mut document = figure();
    let (source, clip) = (keyed_jump(&mut document, 30.0, 0.0), document.clips.len());
    let strip =
        Edit::AddStrip { clip: clip.into(), source: source.into(), settings: Default::default() };
    apply(&mut document, &[Edit::NewClip { name: None, rate: Some(30.0) }, strip]);
    let edits = measure(&document, clip).correct(&document, &[0], &Progress::default()).unwrap();
    apply(&mut document, &edits);
    assert!(matches!(&measure(&document, clip).flights[..], [flight] if flight.miss < 1e-3));
}

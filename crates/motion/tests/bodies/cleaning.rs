use inbetween_core::Contact;
use inbetween_motion::{Cleaned, Cleaning, Ground};

use super::*;

const FEET: [&str; 4] = ["Foot.L", "Toe.L", "Foot.R", "Toe.R"];

fn cleaned(document: &Document, ground: Option<&Ground>) -> (Document, Cleaned) {
    let (edits, report) =
        Cleaning::default().run(document, 0, ground, &Progress::default()).unwrap();
    (edited(document, &edits), report)
}

fn skating(figure: &Document, clip: usize, travel: f32) -> Document {
    altered(figure, clip, |_, locals| locals[0].translation *= Vec3::new(travel, 1.0, travel))
}

#[test]
fn skating_feet_are_held_with_no_pop_and_no_bone_stretched() {
    let figure = built(BARE);
    for (clip, travel) in [(WALK, 1.15), (WALK, 0.8), (JOG, 1.1)] {
        let (truth, (result, report)) =
            (Take::of(&figure, clip).unwrap(), cleaned(&skating(&figure, clip, travel), None));
        let take = last_take(&result);
        for joint in FEET.map(|name| node(&figure, name)) {
            let slide = speed(&take, joint, &still(&truth, joint));
            assert!(
                slide < allowed_slide(&figure, joint),
                "clip {clip} at {travel}: joint {joint} slides {slide} m/s"
            );
        }
        assert!(
            report.slides[0] > 0.1 && report.slides[1] < 0.02 && !report.is_in_place,
            "{report}"
        );
        let [hip, knee] = ["Thigh.L", "Shin.L"].map(|name| node(&figure, name));
        let (pop, angle) = (
            jolt(&take, knee) / jolt(&truth, knee),
            bone_angle((&take, [hip, knee]), (&truth, [hip, knee])),
        );
        // A knee that locks and snaps free jolts several times as hard.
        assert!(pop < 2.0 && angle < 6.0, "clip {clip} at {travel}: jolt {pop}, {angle}°");
        for frame in 0..take.frames() {
            assert_eq!(take.locals(frame)[knee].translation, figure.nodes[knee].rest.translation);
        }
    }
}

#[test]
fn jitter_goes_and_the_motion_stays_on_time() {
    let figure = built(BARE);
    let truth = Take::at_rate(&figure, WALK, 120.0).unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let shaken = altered(&performing(&figure, &truth), 0, |_, locals| {
        for local in locals {
            local.rotation *= Quat::from_scaled_axis(any_turn(&mut random) * Vec3::X * 0.015);
        }
    });
    let (before, after) = (last_take(&shaken), last_take(&cleaned(&shaken, None).0));
    for joint in ["Hand.L", "Head", "Foot.R"].map(|name| node(&figure, name)) {
        let miss = |take: &Take| {
            path(take, joint)
                .iter()
                .zip(path(&truth, joint))
                .map(|(a, b)| a.distance(b))
                .sum::<f32>()
        };
        assert!(jolt(&after, joint) < 0.25 * jolt(&before, joint), "joint {joint}");
        assert!(
            miss(&after) < 0.7 * miss(&before),
            "joint {joint}: {} of {}",
            miss(&after),
            miss(&before)
        );
    }
}

#[test]
fn a_pose_at_the_start_does_not_ring_through_what_follows() {
    let figure = built(BARE);
    let fine = performing(&figure, &Take::at_rate(&figure, WALK, 120.0).unwrap());
    let posed = altered(&fine, 0, |frame, locals| {
        locals
            .iter_mut()
            .zip(&figure.nodes)
            .filter(|_| frame == 0)
            .for_each(|(local, node)| *local = node.rest);
    });
    let hand = node(&figure, "Hand.L");
    let [before, after] = [&posed, &cleaned(&posed, None).0].map(|it| path(&last_take(it), hand));
    assert!(before.iter().zip(after).all(|(a, b)| a.with_y(0.0).distance(b.with_y(0.0)) < 0.005));
}

#[test]
fn a_walk_in_place_keeps_walking() {
    let figure = built(BARE);
    let treading = skating(&figure, WALK, 0.0);
    let (result, report) = cleaned(&treading, None);
    let [before, after] =
        [&treading, &result].map(|it| path(&last_take(it), node(&figure, "Foot.L")));
    let miss = before.iter().zip(after).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    assert!(report.is_in_place && miss < 0.06, "{miss} m");
}

#[test]
fn the_contacts_of_a_clip_are_used_as_they_are() {
    let figure = built(BARE);
    let (truth, mut document) = (Take::of(&figure, WALK).unwrap(), skating(&figure, WALK, 1.15));
    let [left, right, hand] = ["Foot.L", "Foot.R", "Hand.L"].map(|name| node(&figure, name));
    let own = vec![
        Contact { node: left, from: 1.1, to: 1.5 },
        Contact { node: hand, from: 0.0, to: 1.0 },
    ];
    document.clips[0].contacts = own.clone();
    let (result, report) = cleaned(&document, None);
    let take = last_take(&result);
    assert!(!report.were_detected && result.clips[0].contacts == own);
    assert!(speed(&take, left, &Vec::from_iter(33..45)) < 0.005);
    assert!(speed(&take, right, &still(&truth, right)) > 0.1);

    let detected = edited(&document, &[Cleaning::default().detect(&document, 0).unwrap()]);
    let count = |node| detected.clips[0].contacts.iter().filter(|it| it.node == node).count();
    assert_eq!([count(right), count(hand)], [12, 1]);
}

#[test]
fn a_clip_with_a_time_warp_is_cleaned_into_a_new_one() {
    let figure = built(BARE);
    let warp = |time: f32, value: f32| {
        let edit = serde_json::json!({"op": "set-key", "clip": 0, "property": "time-warp", "time": time, "value": [value]});
        serde_json::from_value(edit).unwrap()
    };
    let document = edited(&skating(&figure, WALK, 1.15), &[warp(0.0, 0.0), warp(6.0, 4.0)]);
    let (result, report) = cleaned(&document, None);
    assert!(report.clip == 1 && result.clips[0] == document.clips[0]);
    let [before, after] = [&document, &result].map(|it| path(&last_take(it), 0));
    assert!(
        before.len() == after.len() && before.iter().zip(after).all(|(a, b)| a.distance(b) < 0.05)
    );
}

/// Strips across X, at heights that depend on Z, under a roof. A strip is level if it is a `tread`.
fn strips(height: fn(f32) -> f32, tread: Option<f32>) -> Ground {
    let depth = tread.unwrap_or(0.05);
    let strip = |place: i16| {
        let near = f32::from(place) * depth;
        let levels = if tread.is_some() {
            [height(near + depth / 2.0); 2]
        } else {
            [near, near + depth].map(height)
        };
        [0.0, 2.2].into_iter().flat_map(move |rise| {
            let corner =
                |x: f32, end: usize| Vec3::new(x, levels[end] + rise, near + depth * end as f32);
            [
                [corner(-9.0, 0), corner(-9.0, 1), corner(9.0, 1)],
                [corner(-9.0, 0), corner(9.0, 1), corner(9.0, 0)],
            ]
        })
    };
    Ground::new((-100..200).flat_map(strip).collect()).unwrap()
}

#[test]
fn feet_lie_on_slopes_and_steps_and_never_pass_through_them() {
    type Height = fn(f32) -> f32;
    let (slope, waves, stairs): (Height, Height, Height) =
        (|z| 0.25 * z, |z| 0.12 * (1.5 * z).sin(), |z| 0.12 * (z / 0.6).floor());
    let figure = built(Figure::ADULT);
    let level = Take::of(&figure, WALK).unwrap();
    for (name, height, tread) in
        [("slope", slope, None), ("waves", waves, None), ("stairs", stairs, Some(0.6))]
    {
        let take = Take::of(&cleaned(&figure, Some(&strips(height, tread))).0, WALK).unwrap();
        for foot in ["Foot.L", "Foot.R"].map(|name| node(&figure, name)) {
            let gaps = |frame: usize| {
                let sole = [-0.04, 0.04, 0.12]
                    .map(|z| take.worlds(frame)[foot].transform_point3(Vec3::new(0.0, -0.08, z)));
                sole.map(|point| point.y - height(point.z))
            };
            for frame in 0..take.frames() {
                assert!(
                    gaps(frame).iter().all(|&gap| gap > -0.02),
                    "{name}, frame {frame}: {:?}",
                    gaps(frame)
                );
            }
            let stance = still(&level, foot);
            // On a stair, a foot may overhang the step below.
            let most = |frame: usize| {
                gaps(frame).into_iter().reduce(if tread.is_some() { f32::min } else { f32::max })
            };
            let float =
                stance.iter().filter_map(|&frame| most(frame)).filter(|&gap| gap > 0.012).count();
            assert!(
                float <= tread.map_or(0, |_| stance.len() / 5),
                "{name}: it floats for {float} frames"
            );
            assert!(speed(&take, foot, &stance) < 0.02, "{name}");
        }
        for joint in ["Hips", "Shin.L"].map(|name| node(&figure, name)) {
            let extra = (jolt(&take, joint) - jolt(&level, joint)) * 900.0;
            assert!(
                extra < if joint == 0 { 10.0 } else { 50.0 },
                "{name}: joint {joint} has {extra} m/s² more"
            );
        }
    }
}

#[test]
fn a_walk_that_is_on_the_ground_already_is_not_lifted_again() {
    let figure = built(Figure::ADULT);
    for ground in [
        strips(|z| 0.25 * z, None),
        strips(|z| 0.12 * (1.5 * z).sin(), None),
        strips(|z| 0.12 * (z / 0.6).floor(), Some(0.6)),
    ] {
        let (once, first) = cleaned(&figure, Some(&ground));
        let (twice, second) = cleaned(&once, Some(&ground));
        assert!(!first.was_on_ground && second.was_on_ground);
        let ([once, twice], foot) =
            ([once, twice].map(|it| Take::of(&it, WALK).unwrap()), node(&figure, "Foot.L"));
        let moved = (0..once.frames())
            .map(|it| (once.position(it, foot).y - twice.position(it, foot).y).abs());
        let moved = moved.fold(0.0, f32::max);
        assert!(moved < 0.015, "{moved}");
    }
}

#[test]
fn ground_that_is_elsewhere_or_upright_is_refused() {
    let far = Ground::new(vec![[Vec3::ZERO, Vec3::X, Vec3::Z].map(|it| it + 50.0)]).unwrap();
    let refusal = Cleaning::default().run(&built(BARE), 0, Some(&far), &Progress::default());
    assert!(refusal.unwrap_err().contains("never passes over"));
    assert!(Ground::new(vec![[Vec3::ZERO, Vec3::X, Vec3::Y]]).is_err());
}

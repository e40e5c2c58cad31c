use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3Swizzles};
use inbetween_motion::graph::{Walk, Walking};

use super::*;

fn walk(
    document: &Document,
    graph: &Graph,
    path: &[Vec2],
    walking: Walking,
) -> Result<(Take, Walk), String> {
    let (edits, walk) = graph.walk(document, path, walking, &Progress::default())?;
    let mut document = document.clone();
    apply(&mut document, &edits);
    Ok((Take::of(&document, document.clips.len() - 1)?, walk))
}

fn path<const N: usize>(points: [[f32; 2]; N]) -> Vec<Vec2> {
    points.map(Vec2::from).into()
}

/// The RMS distance of the hips from a path, and the most that any of the path is from them.
fn misses(take: &Take, path: &[Vec2]) -> [f32; 2] {
    let track = Vec::from_iter((0..take.frames()).map(|frame| take.position(frame, 0).xz()));
    let line =
        path.windows(2).flat_map(|leg| (0..=60).map(|it| leg[0].lerp(leg[1], it as f32 / 60.0)));
    let line = Vec::from_iter(line);
    let gap = |point: &Vec2, all: &[Vec2]| {
        all.iter().map(|it| it.distance(*point)).fold(f32::MAX, f32::min)
    };
    let squares: f32 = track.iter().map(|point| gap(point, &line).powi(2)).sum();
    [
        (squares / track.len() as f32).sqrt(),
        line.iter().map(|it| gap(it, &track)).fold(0.0, f32::max),
    ]
}

/// A step is 16 frames, and for three of them the pin passes from the ankle to the toe.
const PLANTED: f32 = 0.8;

/// The share of the frames in which a toe moves at less than 3 cm/s.
fn planted(document: &Document, take: &Take) -> f32 {
    let toes = ["Toe.L", "Toe.R"].map(|name| node(document, name));
    let speed = |frame: usize, toe| {
        take.position(frame, toe).distance(take.position(frame - 1, toe)) * take.rate as f32
    };
    let still =
        (1..take.frames()).filter(|&frame| toes.iter().any(|&toe| speed(frame, toe) < 0.03));
    still.count() as f32 / take.frames() as f32
}

#[test]
fn walks_follow_their_paths_with_no_pop_and_planted_feet() {
    let document = figure();
    let (graph, usual) = (build(&document, &WALKS), jolt(&Take::of(&document, 0).unwrap()));
    let eight = (0..=40)
        .map(|it| TAU * it as f32 / 40.0)
        .map(|it| Vec2::new(4.0 * it.sin() - 300.0, 2.0 * (2.0 * it).sin() + 90.0));
    let corners = path([[5.0, 5.0], [5.0, 0.0], [0.0, 0.0], [0.0, -4.0], [3.0, -8.0]]);
    for path in [eight.collect(), corners, path([[0.0, 0.0], [-0.6, -0.3]])] {
        let (take, walk) = walk(&document, &graph, &path, Walking::default()).unwrap();
        let [stray, worst] = misses(&take, &path);
        assert!(
            stray < 0.15 && worst < 0.45 && (walk.stray - stray).abs() < 0.05,
            "{stray} {worst} {walk}"
        );
        assert!(take.position(take.frames() - 1, 0).xz().distance(path[path.len() - 1]) < 0.2);
        assert!(jolt(&take) < 1.3 * usual, "{} against {usual}", jolt(&take));
        assert!(planted(&document, &take) > PLANTED, "{}", planted(&document, &take));
    }
}

#[test]
fn glitches_are_named_and_never_played() {
    let mut document = figure();
    let (arm, usual) = (node(&document, "Upper arm.R"), jolt(&Take::of(&document, 0).unwrap()));
    let clip = add_changed(&mut document, 0, 300, |frame, posture| {
        if [0, 70, 71, 72, 200].contains(&frame) {
            posture.turn(arm, Quat::from_rotation_z(-1.2));
        }
    });
    let graph = build(&document, &[clip]);
    let found = Vec::from_iter(graph.reels()[0].glitches.iter().map(|it| it.frames));
    assert_eq!(found, [[0, 1], [69, 73], [199, 201]]);
    let (take, walk) =
        walk(&document, &graph, &path([[0.0, 0.0], [0.0, 6.0], [8.0, 9.0]]), Walking::default())
            .unwrap();
    assert!(walk.transitions > 0 && jolt(&take) < 1.3 * usual);
}

#[test]
fn one_cycle_on_the_spot_is_enough() {
    let mut document = figure();
    let (hips, stride) = (node(&document, "Hips"), 1.35 * 0.86);
    let whole = add_changed(&mut document, 0, 67, |frame, posture| {
        posture.shift(hips, Vec3::NEG_Z * stride * frame as f32 / 33.0);
    });
    let cycle = Take::of(&document, whole).unwrap();
    // With its first key repeated at the end, and without.
    for frames in [34, 33] {
        let copy = |frame, it: &mut Posture| it.locals.copy_from_slice(cycle.locals(frame + 33));
        let clip = add_clip(&mut document, 30.0, frames, copy);
        let graph = build(&document, &[clip]);
        assert!((graph.reels()[0].given_speed().unwrap() - stride * 30.0 / 33.0).abs() < 0.03);
        let path = path([[0.0, 0.0], [4.0, 0.0], [7.0, 4.0]]);
        let (take, _) = walk(&document, &graph, &path, Walking::default()).unwrap();
        assert!(misses(&take, &path)[0] < 0.15 && planted(&document, &take) > PLANTED);
    }
}

#[test]
fn it_says_why_a_path_cannot_be_followed() {
    let mut document = figure();
    let (hips, corner) = (node(&document, "Hips"), path([[0.0, 0.0], [0.0, 5.0], [-9.0, 5.0]]));
    let straight = add_changed(&mut document, 0, 85, |_, _| {});
    let brief = add_changed(&mut document, 0, 20, |_, _| {});
    let idle = add_clip(&mut document, 30.0, 91, |frame, posture| {
        posture.shift(hips, Vec3::Y * 0.02 * (frame as f32 * TAU / 30.0).sin());
    });
    let refusal = |clip: usize, path: &[Vec2]| {
        let unbent = Walking { bend: Some(0.0), tolerance: None };
        walk(&document, &build(&document, &[clip]), path, unbent).unwrap_err()
    };
    assert!(refusal(straight, &corner).contains("m from it"));
    assert!(refusal(brief, &corner).contains("dead end"));
    assert!(refusal(idle, &corner).contains("stay where they are"));
    assert!(refusal(straight, &path([[0.0, 0.0], [0.0, 1e9]])).contains("in metres"));
}

use std::collections::BTreeSet;

use glam::Quat;
use inbetween_motion::graph::{Fate, adopt};

use super::*;

/// Takes that are alike but nowhere equal, so that the matrix has minima and no flats.
fn unlike_walks() -> (Document, Vec<usize>) {
    let mut document = figure();
    let joints = ["Spine 1", "Upper arm.L", "Shin.R"].map(|name| node(&document, name));
    let clips = [0usize, 1, 2, 3].map(|take| {
        add_changed(&mut document, take % 2, 130, |frame, posture| {
            for (joint, index) in joints.into_iter().zip(1..) {
                let phase = frame as f32 * 0.05 * (index + take) as f32 + take as f32;
                posture.turn(joint, Quat::from_rotation_z(0.08 * phase.sin()));
            }
        })
    });
    (document, clips.into())
}

#[test]
fn transitions_are_the_minima_that_the_whole_matrix_shows() {
    let (document, clips) = unlike_walks();
    let graph = build(&document, &clips);
    let is_inside =
        |frame: usize| graph.fates().get(frame - 1..=frame + 1) == Some(&[Fate::Kept; 3]);
    let is_minimum = |a: usize, b: usize| {
        let around = (a - 1..=a + 1).flat_map(|i| (b - 1..=b + 1).map(move |j| [i, j]));
        around.into_iter().all(|[i, j]| graph.distance(i, j) >= graph.distance(a, b))
    };
    let inside = Vec::from_iter((1..graph.frames()).filter(|&frame| is_inside(frame)));
    let pairs = inside.iter().flat_map(|&a| inside.iter().map(move |&b| (a, b)));
    let is_near = |a, b| graph.distance(a, b) <= graph.threshold();
    let all = BTreeSet::from_iter(
        pairs.filter(|&(a, b)| a.abs_diff(b) > 8 && is_near(a, b) && is_minimum(a, b)),
    );
    let found = graph.transitions().iter().map(|it| (it.from, it.to));
    let found = BTreeSet::from_iter(found.filter(|&(a, b)| is_inside(a) && is_inside(b)));
    assert!(found.is_subset(&all));
    assert!(
        all.len() > 100 && found.len() * 10 >= all.len() * 8,
        "{} of {}",
        found.len(),
        all.len()
    );
}

#[test]
fn every_kept_frame_leads_to_every_other() {
    let (mut document, mut clips) = unlike_walks();
    let hips = node(&document, "Hips");
    // It sinks for good, so it can be entered and never left.
    clips.push(add_changed(&mut document, 0, 120, |frame, posture| {
        posture.shift(hips, Vec3::NEG_Y * 0.02 * frame.saturating_sub(60) as f32);
    }));
    let graph = build(&document, &clips);
    let kept =
        BTreeSet::from_iter((0..graph.frames()).filter(|&it| graph.fates()[it] == Fate::Kept));
    let sinking = graph.reels()[4].frames.start;
    assert!(kept.contains(&(sinking + 30)) && kept.range(sinking + 70..).next().is_none());
    let onward = kept.iter().filter(|&it| kept.contains(&(it + 1))).map(|&it| [it, it + 1]);
    let edges =
        Vec::from_iter(onward.chain(graph.transitions().iter().map(|it| [it.from, it.to + 1])));
    for [from, to] in [[0, 1], [1, 0]] {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![sinking + 30]);
        while let Some(frame) = pending.pop() {
            pending.extend(
                edges.iter().filter(|it| it[from] == frame && seen.insert(it[to])).map(|it| it[to]),
            );
        }
        assert_eq!(seen, kept);
    }
}

#[test]
fn a_speed_chooses_between_gaits_that_do_not_join() {
    let document = std::sync::Arc::new(figure());
    let kept = |speed| {
        let joining = Joining { speed, threshold: Some(0.05) };
        let graph =
            Graph::build(document.clone(), &[0, 1, 2], joining, &Progress::default()).unwrap();
        Vec::from_iter(
            graph.reels().iter().map(|it| graph.fates()[it.frames.clone()].contains(&Fate::Kept)),
        )
    };
    assert_eq!((kept(None), kept(Some(2.4))), (vec![true, true, false], vec![false, false, true]));
}

#[test]
fn takes_of_another_file_are_copied_or_retargeted() {
    for (other, differs) in [
        (Figure { has_mesh: false, ..Figure::default() }, false),
        (Figure { thigh: 0.5, ..Figure::default() }, true),
    ] {
        let mut document = figure();
        let (edits, is_retargeted) =
            adopt(&document, &open(other), 1, "New", &Progress::default()).unwrap();
        apply(&mut document, &edits);
        let graph = build(&document, &[1, 3]);
        let apart = graph.distance(50, graph.reels()[1].frames.start + 50);
        assert!(is_retargeted == differs && apart < if differs { 0.05 } else { 1e-3 }, "{apart}");
    }
}

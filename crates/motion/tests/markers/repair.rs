use glam::Vec3;
use inbetween_motion::{Markers, Performance, Progress, Repair, Repairs};

use crate::{distances, document, greatest, marker, rms, swap};

const NOTHING: Repair = Repair { swaps: false, spike: 0.0, longest_gap: 0.0, cutoff: 0.0 };

fn repaired(repair: Repair, markers: &Markers) -> (Markers, Repairs) {
    let mut markers = markers.clone();
    let done = repair.apply(&mut markers, &Progress::default()).unwrap();
    (markers, done)
}

#[test]
fn a_capture_with_only_noise_and_gaps_has_no_swaps_or_spikes() {
    for rate in [30.0, 60.0, 120.0, 480.0] {
        let captured = Performance::new(5.0, rate).captured(0.002, 0.1, 1);
        let (_, done) = repaired(Repair::default(), &captured);
        assert_eq!((done.swaps, done.spikes), (vec![], vec![]), "at {rate} Hz");
    }
}

#[test]
fn any_two_swapped_markers_get_their_labels_back() {
    let (performance, mut rng) = (Performance::new(3.0, 120.0), fastrand::Rng::with_seed(0));
    let right = performance.captured(0.001, 0.0, 0);
    for _ in 0..60 {
        let mut wrong = right.clone();
        let pair = rng.choose_multiple(&right.labels, 2);
        let start = rng.usize(..300).saturating_sub(20);
        let frames = start..(start + rng.usize(1..150)).min(right.frames());
        swap(&mut wrong, [pair[0], pair[1]], frames.clone());
        let (mended, done) = repaired(Repair { swaps: true, ..NOTHING }, &wrong);
        assert!(mended == right, "{pair:?} in {frames:?}: {:?}", done.swaps);
        assert_eq!(Vec::from_iter(done.swaps.into_iter().map(|it| it.frames)), [frames]);
    }
}

/// A swap that begins or ends while neither marker is seen may have no evidence at all.
#[test]
fn nearly_all_swaps_are_mended_among_gaps() {
    let (right, mut rng) =
        (Performance::new(5.0, 120.0).captured(0.002, 0.05, 0), fastrand::Rng::with_seed(0));
    let is_mended = |_: &usize| {
        let (mut wrong, pair, start) =
            (right.clone(), rng.choose_multiple(&right.labels, 2), rng.usize(..400));
        swap(&mut wrong, [pair[0], pair[1]], start..start + rng.usize(1..200));
        repaired(Repair { swaps: true, ..NOTHING }, &wrong).0 == right
    };
    let mended = (0..100).filter(is_mended).count();
    assert!(mended >= 95, "{mended}");
}

/// No leap shows, so only the distances to their neighbours can tell.
#[test]
fn a_swap_that_starts_and_ends_in_gaps_is_mended() {
    let mut right = Performance::new(5.0, 120.0).captured(0.001, 0.0, 0);
    for label in ["LHEE", "RHEE"] {
        let track = marker(&right, label);
        (170..200).chain(260..290).for_each(|frame| right.tracks[track][frame] = None);
    }
    let mut wrong = right.clone();
    swap(&mut wrong, ["LHEE", "RHEE"], 200..260);
    assert!(repaired(Repair { swaps: true, ..NOTHING }, &wrong).0 == right);
}

#[test]
fn spikes_are_found_and_replaced() {
    let (performance, mut rng) = (Performance::new(3.0, 120.0), fastrand::Rng::with_seed(0));
    let (mut spiky, mut made) = (performance.captured(0.001, 0.0, 0), Vec::new());
    for track in &mut spiky.tracks {
        let start = rng.usize(5..350);
        let leap =
            Vec3::from([(); 3].map(|()| rng.f32() - 0.5)).normalize() * (0.04 + rng.f32() * 0.3);
        made.push(start..start + rng.usize(1..=4));
        track[made[made.len() - 1].clone()].iter_mut().flatten().for_each(|it| *it += leap);
    }
    let (mended, done) = repaired(Repair { cutoff: 0.0, ..Repair::default() }, &spiky);
    assert_eq!(Vec::from_iter(done.spikes.into_iter().map(|it| it.frames)), made);
    assert!(greatest(&distances(&mended, &performance.markers)) < 0.01);
}

#[test]
fn rigid_neighbours_carry_a_marker_through_long_gaps_and_past_the_ends() {
    let truth = Performance::new(6.0, 120.0).markers;
    let mut gappy = truth.clone();
    for (label, frames) in [("LFHD", 100..400), ("RBWT", 0..200), ("STRN", 500..721)] {
        gappy.tracks[marker(&truth, label)][frames].fill(None);
    }
    let (filled, done) = repaired(Repair { longest_gap: 0.1, ..NOTHING }, &gappy);
    assert_eq!((done.from_neighbours.len(), done.left_open.len()), (3, 0));
    // The fourth neighbour of the pelvis and of the head is on another part.
    assert!(greatest(&distances(&filled, &truth)) < 0.005);
}

#[test]
fn a_spline_fills_a_lone_marker_up_to_the_longest_gap() {
    let thrown = |frame: usize| {
        let time = frame as f32 / 100.0;
        Some(Vec3::new(time.powi(3), 9.0 * time - 4.9 * time * time, 2.0))
    };
    let track = Vec::from_iter((0..200).map(thrown));
    let truth =
        Markers { rate: 100.0, labels: vec!["Ball".into()], tracks: vec![track], nodes: vec![] };
    let mut gappy = truth.clone();
    [0..3, 20..21, 40..60, 100..130].into_iter().for_each(|gap| gappy.tracks[0][gap].fill(None));
    let (filled, done) = repaired(Repair { longest_gap: 0.2, ..NOTHING }, &gappy);
    assert_eq!(Vec::from_iter(done.left_open.into_iter().map(|it| it.frames)), [0..3, 100..130]);
    assert!(greatest(&distances(&filled, &truth)) < 1e-4);
}

#[test]
fn a_whole_repair_ends_nearer_to_the_truth_than_the_noise() {
    let performance = Performance::new(10.0, 120.0);
    let mut captured = performance.captured(0.002, 0.05, 4);
    let noise = rms(&distances(&captured, &performance.markers));
    swap(&mut captured, ["LKNE", "RKNE"], 300..420);
    let mut document = document(&captured);
    let (edits, _) = Repair::default().edits(&document, 0, &Progress::default()).unwrap();
    document.apply(&edits, &mut Default::default()).unwrap();
    let errors = distances(&Markers::of(&document, 0).unwrap(), &performance.markers);
    assert!(errors.len() > 41 * 1195 && rms(&errors) < noise, "{} of {noise}", rms(&errors));
}

#[test]
fn markers_under_a_turned_parent_stay_where_they_are() {
    let mut document = document(&Performance::new(0.2, 60.0).captured(0.0, 0.1, 0));
    (document.nodes[0].parent, document.nodes[1].children) = (Some(1), vec![0]);
    document.nodes[1].rest.rotation = glam::Quat::from_rotation_x(1.0);
    document.scenes[0].roots.remove(0);
    let before = Markers::of(&document, 0).unwrap();
    let (edits, _) = NOTHING.edits(&document, 0, &Progress::default()).unwrap();
    document.apply(&edits, &mut Default::default()).unwrap();
    assert!(greatest(&distances(&Markers::of(&document, 0).unwrap(), &before)) < 1e-4);
}

use glam::{Affine3A, Quat, Vec3};
use inbetween_core::{Document, Property};
use inbetween_motion::{
    Mapping, MarkerSet, Markers, Performance, Place, Progress, Solved, Take, solve,
};

use crate::{document, greatest, marker, rms, swap};

fn solved_with(markers: &Markers, mapping: &Mapping) -> Result<(Document, Solved), String> {
    let mut document = document(markers);
    let (edits, solved) = solve(&document, 0, mapping, &Progress::default())?;
    document.apply(&edits, &mut Default::default()).unwrap();
    Ok((document, solved))
}

fn solved(markers: &Markers) -> (Document, Solved) {
    solved_with(markers, &Mapping::default()).unwrap()
}

fn node(document: &Document, name: &str) -> usize {
    document.nodes.iter().position(|it| it.name == name && !it.deleted).unwrap()
}

/// Each joint's distance from the truth in each frame.
fn joint_errors(document: &Document, truth: &Performance) -> Vec<(String, Vec<f32>)> {
    let take = Take::of(document, 0).unwrap();
    let errors = |(name, track): &(String, Vec<Vec3>)| {
        let node = node(document, name);
        let errors =
            track.iter().enumerate().map(|(frame, it)| it.distance(take.position(frame, node)));
        (name.clone(), errors.collect())
    };
    truth.joints.iter().map(errors).collect()
}

#[track_caller]
fn assert_within(document: &Document, truth: &Performance, metres: f32) {
    for (name, errors) in joint_errors(document, truth) {
        assert!(rms(&errors) < metres, "{name} is {} m off", rms(&errors));
    }
}

fn moved(mut performance: Performance, by: impl Fn(usize) -> Affine3A) -> Performance {
    let markers =
        performance.markers.tracks.iter_mut().flat_map(|it| it.iter_mut().flatten().enumerate());
    let joints = performance.joints.iter_mut().flat_map(|it| it.1.iter_mut().enumerate());
    markers.chain(joints).for_each(|(frame, point)| *point = by(frame).transform_point3(*point));
    performance
}

fn keep(markers: &mut Markers, is_kept: impl Fn(&str) -> bool) {
    let all = markers.labels.drain(..).zip(markers.tracks.drain(..));
    (markers.labels, markers.tracks) = all.filter(|it| is_kept(&it.0)).unzip();
}

#[test]
fn with_noise_and_gaps_every_joint_comes_back_within_a_centimetre() {
    let truth = Performance::new(10.0, 120.0);
    for seed in 0..4 {
        let (document, solved) = solved(&truth.captured(0.002, 0.05, seed));
        assert_within(&document, &truth, 0.01);
        // The noise itself is 3.5 mm long, and the pose takes up some of it.
        assert!(solved.rms() < 0.0035 && solved.set.name == "CMU" && solved.notices.is_empty());
        let thigh = solved.bones.iter().find(|it| it.0 == "LeftUpLeg").unwrap().1;
        assert!((thigh - 0.43).abs() < 0.01);
    }
}

#[test]
fn a_child_or_a_giant_in_somersaults_far_from_the_origin_is_solved_as_well() {
    for (size, heading) in [(0.6, 3.1), (1.25, -1.5)] {
        let truth = moved(Performance::new(10.0, 60.0), |frame| {
            let turn =
                Quat::from_rotation_y(heading) * Quat::from_rotation_x(3.0 + 0.08 * frame as f32);
            Affine3A::from_scale_rotation_translation(
                Vec3::splat(size),
                turn,
                Vec3::new(40.0, 3.0, -25.0),
            )
        });
        assert_within(&solved(&truth.captured(0.002, 0.05, 0)).0, &truth, 0.01 * size.max(1.0));
    }
}

#[test]
fn swaps_strays_and_an_empty_stage_do_no_harm() {
    let truth = Performance::new(10.0, 60.0);
    let mut markers = truth.captured(0.001, 0.0, 0);
    swap(&mut markers, ["LANK", "RANK"], 100..140);
    // One marker has fallen off, and lies on the floor.
    markers.tracks[marker(&truth.markers, "T10")][450..].fill(Some(Vec3::ZERO));
    markers.labels.extend(["*41".into(), "LMED".into()]);
    markers.tracks.extend([vec![Some(Vec3::ONE); 601], vec![None; 601]]);
    let is_away = |frame: usize| frame < 30 || (300..360).contains(&frame);
    for track in &mut markers.tracks {
        (0..601).filter(|&it| is_away(it)).for_each(|frame| track[frame] = None);
    }
    let (document, solved) = solved(&markers);
    assert_eq!((solved.markers.len(), solved.frames_in_view), (41, 511));
    for word in ["*41", "LMED", "T10", "swaps: 1"] {
        assert!(solved.notices.iter().any(|it| it.contains(word)), "{:?}", solved.notices);
    }
    for (name, errors) in joint_errors(&document, &truth) {
        let in_view = Vec::from_iter((0..601).filter(|&it| !is_away(it)).map(|it| errors[it]));
        assert!(greatest(&in_view) < 0.02, "{name}: {}", greatest(&in_view));
    }
}

#[test]
fn legs_alone_are_solved_and_the_arms_hang() {
    let mut truth = Performance::new(10.0, 60.0);
    let parts = ["WT", "THI", "KNE", "SHN", "ANK", "HEE", "MT5", "TOE"];
    keep(&mut truth.markers, |label| parts.iter().any(|it| label.ends_with(it)));
    truth.joints.retain(|it| ["Leg", "Foot"].iter().any(|part| it.0.ends_with(part)));
    let (document, _) = solved(&truth.captured(0.002, 0.05, 0));
    assert_within(&document, &truth, 0.01);
    let take = Take::of(&document, 0).unwrap();
    let [shoulder, hand] = ["LeftArm", "LeftHand"].map(|it| take.position(0, node(&document, it)));
    assert!(hand.y < shoulder.y - 0.4);
}

#[test]
fn the_skeleton_is_rigid_and_rests_upright_on_the_floor_facing_z() {
    let (mut document, _) = solved(&Performance::new(4.0, 60.0).captured(0.001, 0.0, 0));
    let (rest, hips) = (Take::at_rest(&document, 1.0, 1).unwrap(), node(&document, "Hips"));
    let at = |name: &str| rest.position(0, node(&document, name));
    assert!((at("LeftFoot").y - 0.075).abs() < 0.015 && at("LeftFoot").x > 0.05);
    assert!((0.0..0.04).contains(&at("LeftToe_End").y) && at("LeftToe_End").z > 0.15);
    assert!(at("HeadTop_End").y > 1.6 && at("RightHand").x < -0.6);
    let fitted = &document.nodes[node(&document, "LKNE.fit")];
    assert!(fitted.marker && fitted.parent == Some(node(&document, "LeftUpLeg")));
    for track in &document.clips[0].tracks {
        assert!(!matches!(track.property, Property::Translation(it) if it > hips));
    }

    let count = |document: &Document| document.nodes.iter().filter(|it| !it.deleted).count();
    let (before, again) =
        (count(&document), solve(&document, 0, &Mapping::default(), &Progress::default()));
    document.apply(&again.unwrap().0, &mut Default::default()).unwrap();
    assert_eq!(count(&document), before, "a second solve replaces the first");
}

#[test]
fn unknown_labels_need_a_mapping_which_may_name_only_joints() {
    let truth = Performance::new(10.0, 60.0);
    let mut markers = truth.captured(0.001, 0.0, 0);
    let places = Mapping::default().places(&markers.labels);
    markers.labels = (0..41).map(|it| format!("M{it}")).collect();
    let refusal = solved_with(&markers, &Mapping::default()).unwrap_err();
    assert!(refusal.contains("M0, M1") && refusal.contains("mapping"));
    let mapping = |name: fn(Place) -> &'static str| {
        let places = places.iter().map(|it| Place::named(name(it.unwrap())));
        Mapping { set: None, given: markers.labels.iter().cloned().zip(places).collect() }
    };
    assert_within(&solved_with(&markers, &mapping(Place::name)).unwrap().0, &truth, 0.01);
    // Nothing says where the back ends, or where along their hinges the knees and the elbows are.
    let (document, solved) = solved_with(&markers, &mapping(Place::joint)).unwrap();
    assert!(solved.rms() < 0.003);
    assert_within(&document, &truth, 0.06);
}

#[test]
fn a_mirrored_capture_is_noticed() {
    let truth =
        moved(Performance::new(2.0, 60.0), |_| Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)));
    let (_, solved) = solved(&truth.markers);
    assert!(solved.rms() < 0.002 && solved.notices[0].contains("mirror"));
}

#[test]
fn labels_are_known_however_they_are_written() {
    let place = |labels: &[&str]| {
        let labels = Vec::from_iter(labels.iter().map(|&it| it.to_owned()));
        Vec::from_iter(
            Mapping::default().places(&labels).iter().map(|it| it.map_or("", Place::name)),
        )
    };
    for label in
        ["LASI", "Male:LASI", "anna_LASI", "L.ASIS", "lASIS", "L_IAS", "ASIS_L", "Left ASIS"]
    {
        assert_eq!(place(&[label]), ["LeftASIS"], "{label}");
    }
    assert_eq!(place(&["RSHO", "R.SH2", "heel", "LHJC"]), ["RightAcromion", "RightLeg", "", ""]);
    assert_eq!(place(&["LASI", "LTOE"])[1], "LeftMT2");
    assert_eq!(place(&["LFWT", "LTOE"])[1], "LeftToe");
    assert_eq!(place(&["RKNE", "RKNE"]), ["RightKnee", "RightUpLeg"]);
    assert_eq!(place(&["A:C7", "B:C7", "B:T10"]), ["", "C7", "T10"]);
    assert_eq!(place(&["LFOO", "LFOA", "LFOP", "RFOO"]), ["", "", "", "RightFoot"]);
    assert_eq!(MarkerSet::of(&["V.Sacral".into(), "R.Thigh.Upper".into()]).name, "OpenSim gait");
}

#[test]
fn what_cannot_be_a_person_is_refused_and_nothing_panics() {
    let truth = Performance::new(0.0, 60.0);
    assert!(solved(&truth.markers).1.rms() < 0.002, "one frame is enough");
    for size in [0.0, 1e-3, 1e3, 1e30] {
        let scaled =
            moved(Performance::new(0.3, 60.0), |_| Affine3A::from_scale(Vec3::splat(size)));
        assert!(solved_with(&scaled.markers, &Mapping::default()).unwrap_err().contains("unit"));
    }
    let (mut noise, mut rng) = (Performance::new(0.5, 60.0).markers, fastrand::Rng::with_seed(0));
    let points = noise.tracks.iter_mut().flatten();
    points.for_each(|it| *it = Some(Vec3::from([(); 3].map(|()| 0.5 * rng.f32()))));
    assert!(solved(&noise).1.notices.iter().any(|it| it.contains("poor")));

    let cancelled = Progress::default();
    cancelled.cancel();
    assert!(solve(&document(&truth.markers), 0, &Mapping::default(), &cancelled).is_err());
}

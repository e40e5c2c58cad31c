use glam::{Quat, Vec3};
use inbetween_core::{
    Pose,
    ik::{Chain, Goal, Posture, Rig},
};
use serde_json::json;

use crate::figure::{Figure, apart, point};

fn place(figure: &Figure, pose: &Pose, node: &str) -> Vec3 {
    pose.worlds[figure.node(node)].translation.into()
}

fn reached(figure: &Figure, node: &str, chain: Chain, pins: &[&str], goal: Goal) -> Pose {
    let (mut pose, pins) = (figure.rest(), Vec::from_iter(pins.iter().map(|pin| figure.node(pin))));
    let reacher = Rig::new(&figure.0).reacher(figure.node(node), chain, &pins);
    reacher.reach(&mut Posture::of(&figure.0.nodes, &mut pose), goal, |_| 1.0);
    pose
}

fn to(position: Vec3) -> Goal {
    Goal { position, ..Goal::default() }
}

#[test]
fn limbs_are_found_whatever_the_axes() {
    for seed in [None, Some(1), Some(2)] {
        let figure = Figure::new(seed);
        let (rig, node) = (Rig::new(&figure.0), |name| figure.node(name));
        for [end, middle, root] in [
            ["HandL", "ElbowL", "ArmL"],
            ["FingerR", "ElbowR", "ArmR"],
            ["FootL", "KneeL", "ThighL"],
            ["ToeR", "KneeR", "ThighR"],
        ] {
            let limb = rig.limb(node(end)).unwrap();
            assert_eq!((limb.middle, limb.root), (node(middle), node(root)), "{end}");
        }
        assert_eq!(rig.feet(node("Head")), [node("FootL"), node("FootR")]);
        assert_eq!(rig.hips(node("FingerL")), node("Hips"));
        let chains = ["HandL", "Head", "Hips"].map(|name| rig.usual_chain(node(name)));
        assert_eq!(chains, [Chain::Limb, Chain::Joints(1), Chain::Itself]);
        assert!(rig.bent_by(node("ElbowL")).is_some() && rig.bent_by(node("ArmL")).is_none());
    }
}

#[test]
fn a_prefix_that_every_joint_has_says_nothing() {
    let mut figure = Figure::new(None);
    figure.0.nodes.iter_mut().for_each(|node| node.name.insert_str(0, "Troll:"));
    assert_eq!(Rig::new(&figure.0).limbs(0).len(), 4);
}

#[test]
fn two_bones_reach_any_point_in_range_with_the_elbow_at_the_pole() {
    let mut random = fastrand::Rng::with_seed(3);
    for seed in 0..40 {
        let figure = Figure::new(Some(seed));
        let shoulder = place(&figure, &figure.rest(), "ArmL");
        let target = shoulder + point(&mut random).normalize() * (0.1 + 0.42 * random.f32());
        let pole = shoulder + 2.0 * point(&mut random);
        let pose =
            reached(&figure, "HandL", Chain::Limb, &[], Goal { pole: Some(pole), ..to(target) });
        let [hand, elbow] = ["HandL", "ElbowL"].map(|node| place(&figure, &pose, node));
        assert!(hand.distance(target) < 2e-5, "seed {seed}: {}", hand.distance(target));
        assert!((elbow.distance(shoulder) - 0.28).abs() < 1e-5);
        let [out, wanted] = [elbow, pole].map(|it| (it - shoulder).reject_from(target - shoulder));
        assert!(out.angle_between(wanted) < 5e-3, "seed {seed}");
    }
}

#[test]
fn straight_knees_bend_forward_and_elbows_back() {
    let figure = Figure::new(Some(4));
    for chain in [Chain::Limb, Chain::Joints(2)] {
        let leg = reached(&figure, "FootL", chain, &[], to(Vec3::new(0.1, 0.3, 0.0)));
        assert!(place(&figure, &leg, "KneeL").z > 0.2, "{chain:?}");
        let arm = reached(&figure, "HandR", chain, &[], to(Vec3::new(-0.55, 1.45, 0.0)));
        assert!(place(&figure, &arm, "ElbowR").z < -0.15, "{chain:?}");
    }
}

#[test]
fn reaching_for_where_it_is_changes_nothing() {
    let figure = Figure::new(Some(5));
    for chain in [Chain::Limb, Chain::Joints(4), Chain::Body] {
        let goal = to(place(&figure, &figure.rest(), "HandL"));
        let pose = reached(&figure, "HandL", chain, &["FootL", "FootR"], goal);
        assert!(apart(&[pose], &[figure.rest()]) < 3e-4, "{chain:?}");
    }
}

/// With no softening, the elbow of this arm would move 12 mm in the last millimetre of reach.
#[test]
fn nothing_pops_near_full_reach() {
    let mut figure = Figure::new(None);
    figure.edit(
        json!({"op": "set-value", "node": "ElbowL", "property": "rotation", "value": [0, -1, 0]}),
    );
    for chain in [Chain::Limb, Chain::Joints(2), Chain::Joints(5), Chain::Body] {
        let poses = Vec::from_iter((400..800).map(|millimetres| {
            let target =
                Vec3::new(0.18, 1.45, 0.0) + Vec3::new(0.6, 0.0, 0.8) * millimetres as f32 / 1000.0;
            reached(&figure, "HandL", chain, &["FootL", "FootR"], to(target))
        }));
        let step = apart(&poses, &poses[1..]);
        assert!(step < 0.0035, "{chain:?}: a joint moves {step} m for a millimetre");
    }
}

#[test]
fn the_body_follows_a_hand_while_its_pins_hold() {
    let mut random = fastrand::Rng::with_seed(6);
    for seed in 0..20 {
        let (figure, pins) = (Figure::new(Some(seed)), ["FootL", "FootR", "HandR"]);
        let (rest, target) = (figure.rest(), Vec3::new(0.25, 1.2, 0.2) + 0.25 * point(&mut random));
        let pose = reached(&figure, "HandL", Chain::Body, &pins, to(target));
        let miss = place(&figure, &pose, "HandL").distance(target);
        assert!(miss < 0.001, "seed {seed}: the hand misses by {miss}");
        for pin in pins.into_iter().chain(["ToeL"]) {
            let slip = place(&figure, &pose, pin).distance(place(&figure, &rest, pin));
            assert!(slip < 0.001, "seed {seed}: {pin} slips by {slip}");
        }
    }
}

#[test]
fn the_body_leans_for_what_its_arm_cannot_reach() {
    let (figure, pins, target) = (Figure::new(None), ["FootL", "FootR"], Vec3::new(0.2, 0.45, 0.5));
    let pose = reached(&figure, "HandL", Chain::Body, &pins, to(target));
    assert!(
        place(&figure, &pose, "HandL").distance(target) < 0.01,
        "{}",
        place(&figure, &pose, "HandL")
    );
    assert!(place(&figure, &pose, "Head").y < 1.3 && place(&figure, &pose, "Head").z > 0.2);
    let far = reached(&figure, "HandL", Chain::Body, &pins, to(Vec3::new(3.0, 9.0, 5.0)));
    for (pose, pin) in [&pose, &far].into_iter().flat_map(|pose| pins.map(|pin| (pose, pin))) {
        let slip = place(&figure, pose, pin).distance(place(&figure, &figure.rest(), pin));
        assert!(slip < 0.003, "{pin} slips by {slip}");
    }
}

#[test]
fn pinned_feet_stay_when_the_hips_are_moved() {
    let figure = Figure::new(Some(7));
    let pose =
        reached(&figure, "Hips", Chain::Itself, &["FootL", "FootR"], to(Vec3::new(0.1, 0.7, -0.1)));
    assert!(place(&figure, &pose, "Hips").abs_diff_eq(Vec3::new(0.1, 0.7, -0.1), 1e-5));
    assert!(place(&figure, &pose, "ToeR").abs_diff_eq(Vec3::new(-0.1, 0.02, 0.14), 1e-4));
}

#[test]
fn joints_keep_within_their_limits() {
    let (mut figure, mut random) = (Figure::new(None), fastrand::Rng::with_seed(8));
    let [min, max] = [Vec3::new(-0.1, -0.5, -0.3), Vec3::new(0.1, 0.2, 0.0)];
    figure.edit(json!({"op": "set-limits", "node": "ArmL", "limits": {"min": min.to_array(), "max": max.to_array()}}));
    for chain in [Chain::Limb, Chain::Joints(4), Chain::Body].repeat(10) {
        let pose =
            reached(&figure, "HandL", chain, &["FootL"], to(Vec3::Y * 1.3 + point(&mut random)));
        let [arm, elbow] =
            ["ArmL", "ElbowL"].map(|node| pose.locals[figure.node(node)].rotation.to_scaled_axis());
        assert!(arm.clamp(min, max).abs_diff_eq(arm, 1e-3), "{arm}");
        assert!(
            elbow.x.abs().max(elbow.z.abs()) < 1e-3 && (-2.71..1e-3).contains(&elbow.y),
            "{elbow}"
        );
    }
    let refusal = figure.attempt(
        json!({"op": "set-limits", "node": "ArmL", "limits": {"min": [1, 0, 0], "max": [0, 0, 0]}}),
    );
    assert!(refusal.unwrap_err().contains("min"));
}

#[test]
fn a_mirrored_rig_reaches_too() {
    let mut figure = Figure::new(None);
    figure.edit(
        json!({"op": "set-value", "node": "Armature", "property": "scale", "value": [-2, 2, 2]}),
    );
    let (target, rotation) = (Vec3::new(-0.8, 2.6, 0.5), Quat::from_rotation_x(0.7));
    for chain in [Chain::Limb, Chain::Joints(3), Chain::Body] {
        let mut pose = reached(
            &figure,
            "HandL",
            chain,
            &["FootL"],
            Goal { rotation: Some(rotation), ..to(target) },
        );
        assert!(place(&figure, &pose, "HandL").distance(target) < 0.002, "{chain:?}");
        let turned = Posture::of(&figure.0.nodes, &mut pose).rotation(figure.node("HandL"));
        assert!(turned.angle_between(rotation) < 2e-3);
    }
}

#[test]
fn the_reach_edit_keys_the_pose() {
    let mut figure = Figure::new(Some(9));
    figure.walk("Walk", 2.0, [1.0, 0.0, 1.0, 0.0]);
    figure.edit(json!({"op": "new-clip", "name": "Mix"}));
    figure.edit(json!({"op": "add-strip", "clip": "Mix", "source": "Walk"}));
    for clip in ["Mix", "Walk"] {
        let target = Vec3::new(0.3, 1.3, 0.8);
        figure.edit(json!({"op": "reach", "clip": clip, "time": 0.5, "node": "HandL", "position": target.to_array()}));
        assert!(figure.at(clip, "HandL", 0.5).distance(target) < 1e-4, "{clip}");
    }
}

#[test]
fn the_body_never_jumps_however_far_it_is_pulled() {
    let (figure, pins) = (Figure::new(Some(10)), ["FootL", "FootR"]);
    let start = place(&figure, &figure.rest(), "HandL");
    for way in
        [[0.3, 1.0, 0.4], [1.0, 0.0, 0.0], [-0.4, -0.7, 0.8], [-0.6, -0.1, 1.0], [0.0, -0.5, -1.0]]
    {
        let targets =
            (0..500).map(|step| start + Vec3::from(way).normalize() * 0.005 * step as f32);
        let poses = Vec::from_iter(
            targets.map(|target| reached(&figure, "HandL", Chain::Body, &pins, to(target))),
        );
        let step = apart(&poses[1..], &poses[2..]);
        assert!(step < 0.02, "{way:?}: a joint moves {step} m for 5 mm");
    }
}

/// Sides, each a run of bones from the top of a spine, and the place among them of the knee or the elbow.
#[test]
fn collar_bones_long_hands_twists_and_tails_are_not_taken_for_limbs() {
    let arm = |bones: &[f32]| Vec::from_iter(bones.iter().map(|&x| [x, 0.0, 0.0]));
    let hind_leg = vec![
        [0.1, 0.0, 0.0],
        [0.1, -0.2, -0.2],
        [0.0, -0.2, 0.07],
        [0.0, -0.4, -0.24],
        [0.0, -0.37, -0.04],
        [0.0, -0.15, 0.0],
    ];
    for (bones, twist, middle) in [
        (arm(&[0.0, 0.2, 0.28, 0.19, 0.1, 0.04]), None, 2),
        (arm(&[0.02, 0.17, 0.27, 0.27, 0.2]), None, 2),
        (arm(&[0.18, 0.14, 0.14, 0.26, 0.1]), Some(1), 2),
        (hind_leg, None, 3),
    ] {
        let mut joints = vec![json!({"name": "top", "translation": [0, 1.4, 0]})];
        let tail = vec![[0.0, 0.0, -0.3]; 4];
        for (side, sign, bones) in [("a", 1.0, &bones), ("b", -1.0, &bones), ("tail", 1.0, &tail)] {
            for (place, [x, y, z]) in bones.iter().enumerate() {
                let name =
                    format!("{side}{place}{}", if twist == Some(place) { "twist" } else { "" });
                let parent = if place == 0 { 0 } else { joints.len() - 1 };
                joints
                    .push(json!({"name": name, "parent": parent, "translation": [sign * x, y, z]}));
            }
        }
        let mut figure = Figure::new(None);
        figure.edit(json!({"op": "add-skeleton", "name": "Other", "joints": joints}));
        let rig = Rig::new(&figure.0);
        let found =
            Vec::from_iter(rig.limbs(figure.node("top")).iter().map(|(limb, _)| limb.middle));
        assert_eq!(
            found,
            ["a", "b"].map(|side| figure.node(&format!("{side}{middle}"))),
            "{bones:?}"
        );
        assert_eq!(rig.usual_chain(figure.node("tail3")), Chain::Joints(3));
    }
}

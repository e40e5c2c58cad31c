use glam::{Quat, Vec3};
use serde_json::json;

use crate::figure::{Figure, apart, jolt, times};

/// A figure whose hips sink and sway, taking its feet with them, and a ball that flies past.
fn swaying(seed: u64) -> Figure {
    let mut figure = Figure::new(Some(seed));
    figure.clip("Sway", 2.0, |time| {
        (
            vec![("Hips", Quat::from_rotation_y(0.3 * time))],
            Vec3::new(0.15 * (3.0 * time).sin(), -0.1 - 0.05 * time, 0.1 * time),
        )
    });
    figure.edit(json!({"op": "add", "kind": "empty", "name": "Ball"}));
    for (time, value) in [(0, [0.5, 1.0, 0.2]), (2, [0.2, 1.4, 0.45])] {
        figure.edit(json!({"op": "set-key", "clip": 0, "node": "Ball", "property": "translation", "time": time, "value": value}));
    }
    figure
}

#[test]
fn a_planted_foot_stays_flat_between_keys_and_lets_go_smoothly() {
    let mut figure = swaying(1);
    let free = figure.poses("Sway", [0.2, 1.8]);
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "plant", "node": "FootL", "during": [0.5, 1.5], "ease": 0.25}));
    let [ankles, toes] =
        ["FootL", "ToeL"].map(|node| figure.track("Sway", node, times(0.5, 1.5, 977.0)));
    assert!((ankles[0].y - 0.08).abs() < 1e-4 && (toes[0].y - 0.02).abs() < 1e-4, "{}", toes[0]);
    assert!(
        ankles
            .iter()
            .zip(&toes)
            .all(|(a, t)| a.distance(ankles[0]).max(t.distance(toes[0])) < 1e-4)
    );
    assert!(apart(&free, &figure.poses("Sway", [0.2, 1.8])) < 1e-6);
    // The foot is up to 0.4 m from its plant, and a smooth step has an acceleration of 6 × 0.4 / 0.25².
    assert!(jolt(&figure.track("Sway", "FootL", times(0.0, 2.0, 60.0))) * 3600.0 < 45.0);
}

#[test]
fn influence_is_keyed_like_anything_else() {
    let mut figure = swaying(2);
    let free = figure.track("Sway", "HandL", [0.0, 1.0]);
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "reach", "node": "HandL", "target": "Ball"}));
    for (time, value) in [(0, 0), (2, 1)] {
        figure.edit(json!({"op": "set-key", "clip": 0, "property": "influence-1", "time": time, "value": value}));
    }
    let [hands, balls] = ["HandL", "Ball"].map(|node| figure.track("Sway", node, [0.0, 1.0, 2.0]));
    for (hand, wanted) in hands.into_iter().zip([free[0], free[1].midpoint(balls[1]), balls[2]]) {
        assert!(hand.distance(wanted) < 1e-4, "{hand} for {wanted}");
    }
    let stray =
        json!({"op": "set-key", "clip": 0, "property": "influence-2", "time": 0, "value": 1});
    assert!(figure.attempt(stray).unwrap_err().contains("no strip or constraint 2"));
    figure.edit(json!({"op": "delete", "nodes": ["Ball"]}));
    assert!(figure.0.clips[0].constraints.is_empty() && figure.0.clips[0].tracks.len() == 2);
}

#[test]
fn a_head_looks_at_its_target_and_stays_level() {
    for chain in [json!("itself"), json!(2)] {
        let mut figure = swaying(3);
        figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "look-at", "node": "Head", "target": "Ball", "chain": chain}));
        let (head, ball) = (figure.node("Head"), figure.node("Ball"));
        let inward = figure.rest().worlds[head].inverse();
        for pose in figure.poses("Sway", times(0.0, 2.0, 7.0)) {
            let [ahead, left] =
                [Vec3::Z, Vec3::X].map(|axis| (pose.worlds[head] * inward).transform_vector3(axis));
            let wanted = Vec3::from(pose.worlds[ball].translation - pose.worlds[head].translation);
            assert!(ahead.angle_between(wanted) < 2e-3);
            assert!(left.y.abs() < if chain == 2 { 0.2 } else { 1e-3 }, "{left}");
        }
    }
}

#[test]
fn a_prop_follows_a_hand_that_a_later_constraint_moves() {
    let mut figure = swaying(4);
    figure.edit(json!({"op": "add", "kind": "empty", "name": "Cup", "position": [1, 1, 1]}));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "follow", "node": "Cup", "target": "HandL", "during": [1, 2], "ease": 0}));
    assert!(
        figure.track("Sway", "Cup", [0.5, 1.0]).iter().all(|cup| cup.abs_diff_eq(Vec3::ONE, 1e-5))
    );
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "reach", "node": "HandL", "target": "Ball"}));
    let [cup, hand] = ["Cup", "HandL"].map(|name| figure.node(name));
    let held = Vec::from_iter(
        figure
            .poses("Sway", [1.0, 1.3, 2.0])
            .iter()
            .map(|it| it.worlds[cup].inverse() * it.worlds[hand]),
    );
    assert!(held.iter().all(|it| it.abs_diff_eq(held[0], 1e-4)));
    let circular = json!({"op": "add-constraint", "clip": 0, "rule": "reach", "node": "Chest", "target": "HandL"});
    assert!(figure.attempt(circular).unwrap_err().contains("cannot be its target"));
}

#[test]
fn feet_stay_above_level_ground_and_above_a_mesh() {
    let mut figure = swaying(5);
    figure.edit(json!({"op": "add", "kind": "plane", "name": "Slope", "position": [0, 0.1, 0]}));
    figure.edit(
        json!({"op": "set-value", "node": "Slope", "property": "rotation", "value": [0.2, 0, 0]}),
    );
    figure
        .edit(json!({"op": "add-constraint", "clip": 0, "rule": "above-ground", "node": "FootL"}));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "above-ground", "node": "FootR", "target": "Slope"}));
    let [left, right] =
        ["FootL", "FootR"].map(|node| figure.track("Sway", node, times(0.0, 2.0, 41.0)));
    assert!(left.iter().all(|foot| (foot.y - 0.08).abs() < 1e-4));
    assert!(
        right.iter().all(|foot| (foot.y - (0.18 - foot.z * 0.2f32.tan())).abs() < 1e-4),
        "{right:?}"
    );
}

#[test]
fn a_whole_body_reach_leaves_planted_feet_where_they_are() {
    let mut figure = swaying(6);
    for foot in ["FootL", "FootR"] {
        figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "plant", "node": foot}));
    }
    let (far, moments) = (Vec3::new(0.4, 0.7, 0.7), times(0.0, 2.0, 60.0));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "reach", "node": "HandL", "chain": "body", "position": far.to_array(), "during": [0.8, 1.2], "ease": 0.6}));
    assert!(figure.at("Sway", "HandL", 1.0).distance(far) < 0.005);
    let toes = figure.track("Sway", "ToeR", moments.clone());
    assert!(toes.iter().all(|toe| toe.distance(toes[0]) < 0.002));
    for node in ["Head", "KneeL", "ElbowL"] {
        let jolt = jolt(&figure.track("Sway", node, moments.clone())) * 3600.0;
        assert!(jolt < 60.0, "{node}: {jolt} m/s²");
    }
}

#[test]
fn baking_keeps_the_motion_between_frames_too() {
    let mut figure = swaying(7);
    figure.edit(json!({"op": "set-clip", "clip": 0, "rate": 24}));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "plant", "node": "FootL", "during": [0.51, 1.5]}));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "reach", "node": "HandL", "target": "Ball"}));
    figure.edit(
        json!({"op": "set-key", "clip": 0, "property": "influence-2", "time": 1, "value": 0.8}),
    );
    let before = figure.poses("Sway", times(0.0, 2.0, 331.0));
    let mut trimmed = Figure(figure.0.clone());
    trimmed.edit(json!({"op": "trim-clip", "clip": 0, "from": 1, "to": 2}));
    assert!(apart(&before[331..], &trimmed.poses("Sway", times(0.0, 1.0, 331.0))) < 1e-3);
    for (figure, before) in [(&mut figure, &before[..]), (&mut trimmed, &before[331..])] {
        figure.edit(json!({"op": "bake-layers", "clip": 0}));
        let clip = &figure.0.clips[0];
        assert!(!clip.is_layered() && clip.tracks.iter().all(|track| !track.property.needs_keys()));
        let miss = apart(before, &figure.poses("Sway", times(0.0, 2.0, 331.0)));
        assert!(miss < 0.001, "{miss}");
    }
}

#[test]
fn a_head_gives_up_on_what_goes_round_behind_it() {
    let mut figure = Figure::new(Some(8));
    figure
        .clip("Spin", 4.0, |time| (vec![("Hips", Quat::from_rotation_y(1.57 * time))], Vec3::ZERO));
    figure.edit(json!({"op": "add-constraint", "clip": 0, "rule": "look-at", "node": "Head", "position": [0, 1.6, 3]}));
    let (head, rest) = (figure.node("Head"), figure.rest());
    let turns = Vec::from_iter(
        figure.poses("Spin", times(0.0, 4.0, 60.0)).iter().map(|it| it.locals[head].rotation),
    );
    let most =
        turns.iter().map(|it| it.angle_between(rest.locals[head].rotation)).fold(0.0, f32::max);
    assert!((1.4..1.56).contains(&most), "{most}");
    assert!(turns.windows(2).all(|it| it[0].angle_between(it[1]) < 0.1));
}

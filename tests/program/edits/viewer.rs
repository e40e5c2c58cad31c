//! A saved file, played as another viewer would: by the `gltf` crate and the specification's own
//! formulas, in double precision, with no knowledge of our extension.

use glam::{DAffine3, DQuat, DVec3, DVec4};
use gltf::animation::{Interpolation, util::ReadOutputs};

use super::*;

fn sample(
    interpolation: Interpolation,
    times: &[f32],
    values: &[DVec4],
    time: f64,
    is_rotation: bool,
) -> DVec4 {
    let cubic = interpolation == Interpolation::CubicSpline;
    let value = |key: usize| values[if cubic { 3 * key + 1 } else { key }];
    let Some(key) = times.iter().rposition(|&key| f64::from(key) <= time) else { return value(0) };
    if key + 1 == times.len() || interpolation == Interpolation::Step {
        return value(key);
    }
    let span = f64::from(times[key + 1]) - f64::from(times[key]);
    let t = (time - f64::from(times[key])) / span;
    if cubic {
        let (t2, t3) = (t * t, t * t * t);
        return (2.0 * t3 - 3.0 * t2 + 1.0) * value(key)
            + (t3 - 2.0 * t2 + t) * span * values[3 * key + 2]
            + (3.0 * t2 - 2.0 * t3) * value(key + 1)
            + (t3 - t2) * span * values[3 * key + 3];
    }
    if is_rotation {
        DQuat::from_vec4(value(key)).slerp(DQuat::from_vec4(value(key + 1)), t).into()
    } else {
        value(key).lerp(value(key + 1), t)
    }
}

/// Each node's matrix in the world.
fn worlds(file: &gltf::Gltf, time: f64) -> Vec<DAffine3> {
    let wide = |numbers: &[f32]| {
        DVec4::from_array(std::array::from_fn(|index| {
            numbers.get(index).copied().unwrap_or(0.0).into()
        }))
    };
    let rest = |node: gltf::Node| node.transform().decomposed();
    let mut locals = Vec::from_iter(
        file.nodes()
            .map(rest)
            .map(|(shift, turn, scale)| [wide(&shift), wide(&turn), wide(&scale)]),
    );
    for channel in file.animations().next().unwrap().channels() {
        let reader = channel.reader(|_| file.blob.as_deref());
        let (slot, values): (usize, Vec<DVec4>) = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(values) => (0, values.map(|value| wide(&value)).collect()),
            ReadOutputs::Rotations(values) => {
                (1, values.into_f32().map(|value| wide(&value)).collect())
            }
            ReadOutputs::Scales(values) => (2, values.map(|value| wide(&value)).collect()),
            ReadOutputs::MorphTargetWeights(_) => continue,
        };
        let times = Vec::from_iter(reader.read_inputs().unwrap());
        assert!(times.is_sorted_by(|a, b| a < b));
        locals[channel.target().node().index()][slot] =
            sample(channel.sampler().interpolation(), &times, &values, time, slot == 1);
    }
    let mut worlds = vec![DAffine3::IDENTITY; locals.len()];
    let mut pending = Vec::from_iter(
        file.default_scene().unwrap().nodes().map(|root| (root, DAffine3::IDENTITY)),
    );
    while let Some((node, parent)) = pending.pop() {
        let [shift, turn, scale] = locals[node.index()];
        worlds[node.index()] = parent
            * DAffine3::from_scale_rotation_translation(
                scale.truncate(),
                DQuat::from_vec4(turn.normalize()),
                shift.truncate(),
            );
        pending.extend(node.children().map(|child| (child, worlds[node.index()])));
    }
    worlds
}

/// Holds it to a thousandth of a model that is a metre across, and returns how many keys it has.
#[track_caller]
fn plays_alike(document: &Document) -> usize {
    let folder = Folder::new();
    let saved = reopened(document, &folder.path("saved.glb"));
    let curves = |document: &Document| {
        std::collections::BTreeMap::from_iter(
            document.clips[0].tracks.iter().map(|track| (track.property, track.to_curves())),
        )
    };
    assert_eq!(curves(&saved), curves(document));
    let file = gltf::Gltf::from_slice(&std::fs::read(folder.path("saved.glb")).unwrap()).unwrap();
    let (mut poser, duration) = (Poser::new(document), document.clips[0].duration());
    for time in (0..=311).map(|step| duration * f64::from(step) / 311.0) {
        let ours = poser.seek(document, &Moment::new(Playing::Clip(0), time));
        for (node, theirs) in worlds(&file, time).into_iter().enumerate() {
            let corner = DVec3::splat(0.5);
            let miss = theirs
                .transform_point3(corner)
                .distance(ours.worlds[node].transform_point3(corner.as_vec3()).as_dvec3());
            assert!(miss < 1e-3, "node {node} is {miss} away at {time}");
        }
    }
    let last_keys = file
        .animations()
        .next()
        .unwrap()
        .samplers()
        .map(|sampler| sampler.input().max().unwrap()[0].as_f64().unwrap());
    assert!((last_keys.fold(0.0, f64::max) - duration).abs() < 1e-5);
    file.animations().next().unwrap().samplers().map(|sampler| sampler.input().count()).sum()
}

fn all(op: &str, more: Value) -> Value {
    let mut edit = json!({"op": op, "clip": 0});
    edit.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    edit
}

#[test]
fn bezier_keys_are_saved_one_for_one_unless_they_are_weighted() {
    let hop = boxed(json!([
        key("translation", 0.0, [0, 0, 0]),
        key("translation", 0.7, [1, 3, 0]),
        key("translation", 1.1, [4, 1, 0])
    ]));
    assert_eq!(plays_alike(&hop), 3);
    let weighted =
        edited(hop, json!([all("set-handle", json!({"side": "out", "slope": 9, "weight": 0.9}))]));
    assert!((4..60).contains(&plays_alike(&weighted)));
}

#[test]
fn a_spin_of_three_turns_on_two_keys_survives() {
    let spin = boxed(json!([
        key("rotation", 0.0, [0, 0, 0]),
        key("rotation", 2.0, [0.5, 6.0 * std::f32::consts::PI, 0.0])
    ]));
    assert!((7..80).contains(&plays_alike(&spin)));
}

#[test]
fn steps_cycles_and_a_set_length_play_alike() {
    let keys = boxed(json!([
        key("translation", 0.2, [0, 0, 0]),
        key("translation", 0.5, [1, 2, 0]),
        key("scale", 0.1, [1, 2, 1]),
        key("rotation", 0.0, [0, 0, 0, 1]),
        key("rotation", 0.3, [0.6, 0.0, 0.0, 0.8])
    ]));
    let step = all(
        "set-tangents",
        json!({"tangent": "stepped", "keys": [{"property": "translation", "component": "y"}]}),
    );
    for mode in ["constant", "linear", "cycle", "cycle-with-offset", "ping-pong"] {
        plays_alike(&edited(
            keys.clone(),
            json!([
                step,
                all("set-extrapolation", json!({"before": mode, "after": mode})),
                all("set-clip", json!({"length": 1.73}))
            ]),
        ));
    }
}

#[test]
fn a_warp_that_slows_and_runs_backwards_plays_alike_on_a_baked_rig() {
    let warp = |time: f32, value: f32| {
        all("set-key", json!({"property": "time-warp", "time": time, "value": value}))
    };
    plays_alike(&edited(
        example("demo"),
        json!([warp(0.0, 0.0), warp(1.0, 2.0), warp(2.0, 1.2), warp(3.5, 3.0)]),
    ));
}

#[test]
fn paths_and_stretch_play_alike() {
    let path = json!({"node": 0, "eased": true, "during": [0, 3], "path": {"points": [[0, 0, 0], [2, 1, 0], [2, 0, 3]], "closed": true, "turns": true}});
    plays_alike(&boxed(json!([
        all("set-path", path),
        key("stretch-y", 0.0, 0.5),
        key("stretch-y", 1.0, 2.0),
        key("rotation", 1.0, [0.0, 0.0, 0.3])
    ])));
    plays_alike(&example("bouncing-ball"));
    plays_alike(&example("gimbal"));
}

/// The demo, with a mix of its clips in place of its first.
fn mixed_demo() -> Document {
    edited(
        example("demo"),
        json!([
            {"op": "duplicate-clip", "clip": "Wave", "name": "Waving"},
            {"op": "delete-keys", "clip": 0},
            {"op": "add-strip", "clip": 0, "source": "Walk", "length": 2, "speed": 1.3},
            {"op": "add-strip", "clip": 0, "source": "Jump", "start": 1.7},
            {"op": "add-strip", "clip": 0, "source": "Waving", "layer": 1, "length": 1.5, "mask": ["Upper arm.R"]},
            {"op": "add-constraint", "clip": 0, "rule": "plant", "node": "Foot.L", "during": [0.1, 0.21]},
            {"op": "set-key", "clip": 0, "node": "Head", "property": "rotation", "time": 1, "value": [0, 0.3, 0]},
        ]),
    )
}

#[test]
fn strips_and_constraints_play_in_other_viewers_and_come_back_whole() {
    let (document, folder) = (mixed_demo(), Folder::new());
    plays_alike(&document);
    let saved = reopened(&document, &folder.path("mix.glb"));
    assert_eq!(
        (&saved.clips[0].strips, &saved.clips[0].constraints),
        (&document.clips[0].strips, &document.clips[0].constraints)
    );
    // Its channels follow an edit of a source, and its strips the deletion of another clip.
    let changed = edited(
        saved,
        json!([{"op": "reverse-clip", "clip": "Jump"}, {"op": "delete-clip", "clip": "Idle"}]),
    );
    plays_alike(&changed);
    let again = reopened(&changed, &folder.path("mix.glb"));
    assert_eq!(again.clips[again.clips[0].strips[2].source].name, "Waving");
}

#[test]
fn a_mix_that_cannot_be_read_plays_its_channels() {
    let (document, folder) = (mixed_demo(), Folder::new());
    for (path, value) in [
        ("strips/0/source", json!(0)),
        ("strips/1/speed", json!(0)),
        ("constraints/0/node", json!(999)),
        ("constraints/0/id", json!(1)),
    ] {
        let mut file = inbetween_formats::GltfBuilder::of(&document).unwrap();
        *file
            .json
            .pointer_mut(&format!("/animations/0/extensions/INBETWEEN_project/{path}"))
            .unwrap() = value;
        let opened = inbetween_formats::open_bytes(&folder.path("mix.glb"), file.to_glb()).unwrap();
        assert!(opened.notices[0].message.contains("plain channels"), "{path}");
        assert!(furthest(&skin(&opened.document, 0, 1.9), &skin(&document, 0, 1.9)) < 1e-3);
    }
}

//! What each edit of keys does.

use std::f32::consts::{PI, TAU};

use inbetween_core::{Property, RotationOrder};

use super::*;

/// The times and values of one curve of the first clip's first track.
fn points(document: &Document, component: usize) -> Vec<(f32, f32)> {
    let lane = document.clips[0].tracks[0].lane(component);
    Vec::from_iter(
        (0..lane.len())
            .map(|key| lane.key(key))
            .map(|key| ((key.time * 1e3).round() / 1e3, (key.value * 1e3).round() / 1e3)),
    )
}

fn zigzag(edit: Value) -> Vec<(f32, f32)> {
    let keys = [0.0, 4.0, 0.0, 2.0]
        .into_iter()
        .zip(0u8..)
        .map(|(x, second)| key("translation", second.into(), [x, 0.0, 0.0]));
    points(&boxed(keys.chain([edit]).collect()), 0)
}

/// How far apart two documents' skins ever are, with the second's time given by the first's.
fn stray(a: &Document, b: &Document, duration: f64, when: impl Fn(f64) -> f64) -> f32 {
    let times = (0..=60).map(|step| duration * (f64::from(step) + 0.37) / 61.0);
    times.map(|time| furthest(&skin(a, 0, time), &skin(b, 0, when(time)))).fold(0.0, f32::max)
}

#[test]
fn keys_move_copy_scale_and_go() {
    let second = json!([{"component": "x", "from": 1, "to": 1}]);
    assert_eq!(
        zigzag(json!({"op": "move-keys", "clip": 0, "keys": second, "time": 1.5, "value": 1})),
        [(0., 0.), (2., 0.), (2.5, 5.), (3., 2.)]
    );
    assert_eq!(
        zigzag(json!({"op": "move-keys", "clip": 0, "keys": second, "time": 2, "copy": true})),
        [(0., 0.), (1., 4.), (2., 0.), (3., 4.)]
    );
    assert_eq!(
        zigzag(json!({"op": "scale-keys", "clip": 0, "about": 3, "factor": 0.44, "snap": 10})),
        [(1.7, 0.), (2.1, 4.), (2.6, 0.), (3., 2.)]
    );
    assert_eq!(
        zigzag(json!({"op": "delete-keys", "clip": 0, "keys": second})),
        [(0., 0.), (2., 0.), (3., 2.)]
    );
    let pasted = json!([{"node": "Box", "property": "translation", "curves": [[{"time": 7, "value": 9}, {"time": 7.5, "value": 8}], [], []]}]);
    assert_eq!(
        zigzag(json!({"op": "paste-keys", "clip": 0, "time": 2, "tracks": pasted})),
        [(0., 0.), (1., 4.), (2., 9.), (2.5, 8.), (3., 2.)]
    );
}

#[test]
fn the_value_tools_do_their_arithmetic() {
    assert_eq!(
        zigzag(json!({"op": "breakdown", "clip": 0, "time": 0.5, "share": 0.9}))[1],
        (0.5, 3.6)
    );
    assert_eq!(
        zigzag(json!({"op": "exaggerate", "clip": 0, "factor": 2})),
        [(0., -1.5), (1., 6.5), (2., -1.5), (3., 2.5)]
    );
    assert_eq!(
        zigzag(json!({"op": "smooth", "clip": 0, "passes": 1})),
        [(0., 0.), (1., 2.), (2., 1.5), (3., 2.)]
    );
}

#[test]
fn set_key_does_not_snap_and_keeps_a_file_s_interpolation() {
    let folder = Folder::new();
    for mode in ["STEP", "LINEAR", "CUBICSPLINE"] {
        let mut gltf = inbetween_formats::GltfBuilder::default();
        let sampler = json!({"input": gltf.accessor(&[0f32, 1.0]), "output": gltf.accessor(&vec![Vec3::ONE; if mode.len() > 6 { 6 } else { 2 }]), "interpolation": mode});
        gltf.add("nodes", json!({}));
        gltf.add("animations", json!({"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]}));
        let document =
            inbetween_formats::open_bytes("a.glb".as_ref(), gltf.to_glb()).unwrap().document;
        let saved = reopened(
            &edited(document, json!([key("scale", 0.371, [1, 2, 3])])),
            &folder.path("b.glb"),
        );
        assert_eq!(points(&saved, 1), [(0., 1.), (0.371, 2.), (1., 1.)]);
        assert!(
            json_of(&saved)["animations"][0]["samplers"][0]["interpolation"] == mode
                && json_of(&saved)["extensions"].is_null()
        );
    }
}

#[test]
fn a_locked_track_refuses_and_a_muted_one_is_not_played() {
    let moved = boxed(
        json!([key("translation", 0.0, [1, 0, 0]), {"op": "set-track", "clip": 0, "locked": true}]),
    );
    assert!(
        refusal(
            moved.clone(),
            json!([key("scale", 0.0, [2, 2, 2]), key("translation", 1.0, [2, 0, 0])])
        )
        .contains("locked")
    );
    assert!(edited(moved.clone(), json!([{"op": "delete-keys", "clip": 0}])) == moved);
    assert_eq!(
        skin(&edited(moved, json!([{"op": "set-track", "clip": 0, "muted": true}])), 0, 0.0),
        skin(&boxed(json!([])), 0, 0.0)
    );
}

#[test]
fn a_quaternion_is_dragged_by_its_angles_even_past_a_quarter_turn() {
    let scope = json!([{"property": "rotation", "component": "y", "indices": [[55, 55]]}]);
    let (before, after) = (
        example("twist"),
        edited(
            example("twist"),
            json!([{"op": "move-keys", "clip": 0, "keys": scope, "value": -0.5}]),
        ),
    );
    let [old, new] = [&before, &after].map(|document| &document.clips[0].tracks[0]);
    assert!(
        new.is_quaternion()
            && new
                .quaternion(55)
                .abs_diff_eq(glam::Quat::from_rotation_y(178f32.to_radians() - 0.5), 1e-5)
    );
    assert!((0..=120).all(|key| key == 55 || old.quaternion(key) == new.quaternion(key)));
}

#[test]
fn converting_rotations_either_way_keeps_the_motion() {
    let spin = boxed(json!([
        key("rotation", 0.0, [0.2, 0.0, 0.0]),
        key("rotation", 3.0, [1.0, 2.5 * TAU, -0.7])
    ]));
    let convert = |document: &Document, to: &str| {
        edited(document.clone(), json!([{"op": "convert-rotation", "clip": 0, "to": to}]))
    };
    let quaternion = convert(&spin, "quaternion");
    let back = convert(&quaternion, "xyz");
    assert!(
        quaternion.clips[0].tracks[0].is_quaternion()
            && (points(&back, 1).last().unwrap().1 - 2.5 * TAU).abs() < 0.01
    );
    let other = convert(&spin, "zxy");
    assert_eq!(other.clips[0].tracks[0].order(), Some(RotationOrder::Zxy));
    for (document, frame) in [quaternion, back, other]
        .iter()
        .flat_map(|document| (0..=30).map(move |frame| (document, f64::from(frame) / 10.0)))
    {
        assert!(furthest(&skin(&spin, 0, frame), &skin(document, 0, frame)) < 0.006);
    }
}

#[test]
fn the_euler_filter_takes_out_turns_and_flips() {
    let keys = [
        key("rotation", 0.0, [0.1, 0.2, 0.3]),
        key("rotation", 1.0, [0.2 + TAU, 0.3, 0.4]),
        key("rotation", 2.0, [0.3 + PI, PI - 0.4, 0.5 - PI]),
    ];
    let filtered =
        boxed(keys.into_iter().chain([json!({"op": "euler-filter", "clip": 0})]).collect());
    assert_eq!(
        [0, 1, 2].map(|axis| Vec::from_iter(
            points(&filtered, axis).into_iter().map(|(_, angle)| angle)
        )),
        [[0.1, 0.2, 0.3], [0.2, 0.3, 0.4], [0.3, 0.4, 0.5]]
    );
}

#[test]
fn overlap_delays_each_level_and_a_loop_stays_a_loop() {
    let (before, after) = (
        example("twist"),
        edited(
            example("twist"),
            json!([{"op": "overlap", "clip": 0, "node": "Lower", "delay": 0.7}]),
        ),
    );
    assert_eq!(after.clips[0].duration(), 4.0);
    assert!(stray(&after, &before, 4.0, |time| (time - 0.7).rem_euclid(4.0)) < 1e-4);
}

#[test]
fn trimming_and_reversing_keep_the_motion() {
    let stepped = json!({"op": "set-tangents", "clip": 0, "tangent": "stepped", "keys": [{"property": "translation", "component": "y", "to": 1}]});
    let cycle = json!({"op": "set-extrapolation", "clip": 0, "after": "ping-pong", "keys": [{"property": "scale"}]});
    let mut keys = Vec::from_iter(
        [(0.3, [0, 0, 0]), (1.0, [1, 2, 0]), (1.9, [3, 1, 1]), (3.0, [4, 4, 4])]
            .map(|(time, place)| key("translation", time, place)),
    );
    keys.extend([key("scale", 0.0, [1, 1, 1]), key("scale", 0.7, [2, 1, 1]), stepped, cycle]);
    let warp = |time: f32, value: f32| json!({"op": "set-key", "clip": 0, "property": "time-warp", "time": time, "value": value});
    let keyed = boxed(keys.into());
    for whole in [
        edited(keyed.clone(), json!([warp(0.0, 0.0), warp(1.0, 0.4), warp(3.0, 3.0)])),
        keyed,
        example("bouncing-ball"),
        example("twist"),
    ] {
        let duration = whole.clips[0].duration();
        let trimmed = edited(
            whole.clone(),
            json!([{"op": "trim-clip", "clip": 0, "from": 0.55, "to": 2.45}]),
        );
        assert!(
            (trimmed.clips[0].duration() - 1.9).abs() < 1e-5
                && stray(&trimmed, &whole, 1.9, |time| time + 0.55) < 1e-3
        );
        let reversed = edited(whole.clone(), json!([{"op": "reverse-clip", "clip": 0}]));
        assert!(
            reversed.clips[0].duration() == duration
                && stray(&reversed, &whole, duration, |time| duration - time) < 1e-3
        );
    }
}

#[test]
fn baking_a_clip_leaves_plain_keys_that_agree_on_every_frame() {
    let (ball, baked) = (
        example("bouncing-ball"),
        edited(example("bouncing-ball"), json!([{"op": "bake", "clip": 0}])),
    );
    assert!(
        baked.clips[0]
            .tracks
            .iter()
            .all(|track| track.key_count() == 81 && !track.property.needs_keys())
    );
    assert!((0..=80).all(|frame| furthest(
        &skin(&ball, 0, f64::from(frame) / 24.0),
        &skin(&baked, 0, f64::from(frame) / 24.0)
    ) < 1e-4));
}

#[test]
fn simplifying_keeps_every_vertex_within_the_error_with_far_fewer_keys() {
    let dense = example("demo");
    let keys = |document: &Document| {
        document.clips[0]
            .tracks
            .iter()
            .flat_map(|track| track.lanes().take(track.channel_count()))
            .map(|lane| lane.len())
            .sum::<usize>()
    };
    for (error, share) in [(0.01, 0.08), (0.001, 0.16)] {
        let few = edited(dense.clone(), json!([{"op": "simplify", "clip": 0, "error": error}]));
        let strayed = stray(&dense, &few, 3.0, |time| time);
        assert!(strayed <= error && strayed > error / 10.0, "{strayed} of {error}");
        assert!(
            (keys(&few) as f32) < share * keys(&dense) as f32,
            "{} of {}",
            keys(&few),
            keys(&dense)
        );
    }
}

#[test]
fn simplifying_holds_its_error_through_a_turn_that_takes_one_frame() {
    let turn = |frame: u8| {
        let angle = if frame < 20 { 0.01 } else { 0.1 } * f32::from(frame.min(21));
        let rotation = glam::Quat::from_axis_angle(Vec3::ONE.normalize(), angle);
        key("rotation", f32::from(frame) / 10.0, rotation.to_array())
    };
    let linear = json!({"op": "set-tangents", "clip": 0, "tangent": "linear"});
    let dense = boxed((0..=40).map(turn).chain([linear]).collect());
    let few = edited(dense.clone(), json!([{"op": "simplify", "clip": 0, "error": 0.005}]));
    assert!(few.clips[0].tracks[0].order().is_some());
    assert!(stray(&dense, &few, 4.0, |time| time) <= 0.005);
}

#[test]
fn stretch_keeps_the_volume() {
    let stretched = boxed(json!([
        key("stretch-y", 0.0, 0.4),
        key("stretch-y", 1.0, 2.5),
        key("stretch-x", 0.5, 1.3)
    ]));
    for time in [0.0, 0.3, 1.0] {
        let volume = inbetween_core::enclosed_volume(
            &skin(&stretched, 0, time),
            stretched.meshes[0].primitives[0].triangles(),
        );
        assert!((volume - 1.0).abs() < 1e-5);
    }
    assert!(skin(&stretched, 0, 1.0)[0].y.abs() > 1.0);
}

#[test]
fn colours_lights_cameras_and_visibility_are_keyed_and_saved_as_pointers() {
    let set = |owner: &str, property: &str, value: Value| json!({"op": "set-key", "clip": 0, owner: 0, "property": property, "time": 1, "value": value});
    let document = boxed(json!([
        {"op": "add", "kind": "spot-light"}, {"op": "add", "kind": "camera"},
        set("material", "emissive", json!([1, 0.5, 0])), set("material", "emissive-strength", json!(4)),
        set("light", "intensity", json!(7)), set("camera", "vertical-fov", json!(1.5)), set("node", "visible", json!(false)),
    ]));
    let folder = Folder::new();
    inbetween_formats::save(&document, &folder.path("a.gltf")).unwrap();
    // With our extension under another name, only the pointers can say it.
    std::fs::write(
        folder.path("b.gltf"),
        std::fs::read_to_string(folder.path("a.gltf")).unwrap().replace("INBETWEEN", "OTHER"),
    )
    .unwrap();
    let plain = inbetween_formats::open(&folder.path("b.gltf")).unwrap().document;
    let pose = Poser::new(&plain).seek(&plain, &Moment::new(Playing::Clip(0), 1.0)).clone();
    assert_eq!(
        (pose.materials[0].emissive, pose.materials[0].emissive_strength),
        (Vec3::new(1.0, 0.5, 0.0), 4.0)
    );
    assert!(
        pose.lights[0].intensity == 7.0
            && pose.hidden[0]
            && plain.clips[0].value(&plain, plain.clips[0].tracks[4].property, 1.0) == [1.5]
    );
    assert_eq!(Property::Visible(0).rest(&plain).unwrap(), [1.0]);
}

#[test]
fn a_mirrored_pose_is_the_reflection_of_the_skeleton() {
    let mirrored = edited(
        example("demo"),
        json!([{"op": "new-clip"}, {"op": "paste-pose", "clip": 4, "time": 0, "from-clip": 0, "from-time": 1, "mirror": true}]),
    );
    // The scarf hangs on one side only.
    let is_paired = |joint: &&usize| !mirrored.nodes[**joint].name.starts_with("Scarf");
    let joints = |clip: usize, time: f64| {
        let pose =
            Poser::new(&mirrored).seek(&mirrored, &Moment::new(Playing::Clip(clip), time)).clone();
        Vec::from_iter(
            mirrored.skins[0]
                .joints
                .iter()
                .filter(is_paired)
                .map(|&joint| Vec3::from(pose.worlds[joint].translation)),
        )
    };
    let (waving, other_way) = (joints(0, 1.0), joints(4, 0.0));
    assert!(furthest(&waving, &other_way) > 0.1);
    assert!(waving.iter().all(|joint| {
        other_way.iter().any(|other| other.distance(*joint * Vec3::new(-1.0, 1.0, 1.0)) < 1e-4)
    }));
}

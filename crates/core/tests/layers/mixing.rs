use glam::{Quat, Vec3};
use serde_json::{Value, json};

use crate::figure::{Figure, apart, jolt, times};

/// "Walk" has strides of a second along +Z, and "Jog" shorter, faster ones along +X.
fn mixed(seed: u64, strips: &[Value]) -> Figure {
    let mut figure = Figure::new(Some(seed));
    figure.walk("Walk", 3.0, [1.0, 0.0, 1.0, 0.0]);
    figure.walk("Jog", 2.8, [0.7, 0.4, 2.5, 1.57]);
    figure.clip("Wave", 1.0, |time| {
        let turns = vec![
            ("ArmL", Quat::from_rotation_z(time)),
            ("ThighL", Quat::from_rotation_x(time)),
            ("Head", Quat::from_rotation_x(time)),
        ];
        (turns, Vec3::ZERO)
    });
    figure.edit(json!({"op": "new-clip", "name": "Mix"}));
    for mut strip in strips.iter().cloned() {
        (strip["op"], strip["clip"]) = ("add-strip".into(), "Mix".into());
        figure.edit(strip);
    }
    figure
}

/// How far the left foot is ahead of the right.
fn leads(figure: &Figure, times: Vec<f32>) -> Vec<f32> {
    let [left, right] = ["FootL", "FootR"].map(|foot| figure.track("Mix", foot, times.clone()));
    left.iter().zip(right).map(|(left, right)| left.z - right.z).collect()
}

#[test]
fn a_strip_is_its_source_trimmed_moved_and_retimed() {
    let figure =
        mixed(1, &[json!({"source": "Walk", "start": 0.5, "range": [0.6, 2.6], "speed": 2})]);
    assert_eq!(figure.0.clips[3].duration(), 1.5);
    let moments = times(0.0, 2.0, 37.0);
    let source =
        figure.poses("Walk", moments.iter().map(|time| 0.6 + 2.0 * (time - 0.5).clamp(0.0, 1.0)));
    assert!(apart(&figure.poses("Mix", moments), &source) < 1e-4);
}

#[test]
fn repeats_travel_on_or_start_again_or_stay_on_the_spot() {
    let hips = |motion: &str| {
        let figure = mixed(
            2,
            &[json!({"source": "Walk", "range": [0, 2], "length": 20, "root-motion": motion})],
        );
        figure.track("Mix", "Hips", times(0.0, 20.0, 60.0))
    };
    let (onward, kept, removed) = (hips("continue"), hips("keep"), hips("remove"));
    assert!(onward[1200].distance(onward[0] + 20.0 * Vec3::Z) < 0.002, "{}", onward[1200]);
    assert!(jolt(&onward) < 1.2 * jolt(&onward[..100]));
    assert!(kept[1170].distance(onward[90]) < 1e-4);
    assert!(removed.iter().all(|hips| hips.z.abs() < 0.01));
    assert!(removed.iter().any(|hips| hips.x > 0.015), "it still sways");
}

#[test]
fn a_cross_fade_goes_on_from_where_the_first_strip_got_to() {
    let figure = mixed(3, &[json!({"source": "Walk"}), json!({"source": "Jog", "start": 2})]);
    let hips = figure.track("Mix", "Hips", times(0.0, 4.8, 60.0));
    // A second at the mean of the two speeds, and the jog turned to go the walk's way.
    assert!(
        (hips[288].z - (2.0 + 1.75 + 1.8 * 2.5)).abs() < 0.1 && hips[288].x.abs() < 0.3,
        "{}",
        hips[288]
    );
    assert!(jolt(&hips) * 3600.0 < 10.0, "{}", jolt(&hips) * 3600.0);
}

#[test]
fn strips_in_step_keep_their_stride_through_a_blend() {
    let stride = |sync: bool, start: f32| {
        let figure = mixed(
            4,
            &[json!({"source": "Walk"}), json!({"source": "Jog", "start": start, "sync": sync})],
        );
        let strips = &figure.0.clips[3].strips;
        assert_eq!(strips[1].start, start);
        let middle = strips[1].start.midpoint(strips[0].end());
        let feet = figure.track("Mix", "FootL", times(0.0, strips[1].end(), 60.0));
        let leads = leads(&figure, times(middle - 0.22, middle + 0.22, 200.0));
        (leads.iter().fold(0f32, |most, lead| most.max(lead.abs())), jolt(&feet) * 3600.0)
    };
    let starts = [1.3, 1.55, 1.8, 2.05];
    let least =
        |sync: bool| starts.map(|start| stride(sync, start).0).into_iter().fold(f32::MAX, f32::min);
    // Each source's feet get 0.63 m apart.
    assert!(least(true) > 0.58 && least(false) < 0.4, "{} and {}", least(true), least(false));
    // The jog's own foot reaches 27 m/s².
    assert!(
        starts.iter().all(|&start| stride(true, start).1 < 40.0),
        "{:?}",
        starts.map(|it| stride(true, it))
    );
}

#[test]
fn cycles_that_are_blended_by_influence_share_one_pace() {
    let mut figure = mixed(
        5,
        &[
            json!({"source": "Walk", "range": [0, 1], "length": 10}),
            json!({"source": "Jog", "range": [0, 0.7], "start": 0, "length": 10, "sync": true}),
        ],
    );
    for id in ["influence-1", "influence-2"] {
        figure
            .edit(json!({"op": "set-key", "clip": "Mix", "property": id, "time": 0, "value": 0.5}));
    }
    let passings =
        leads(&figure, times(0.1, 9.9, 100.0)).windows(2).filter(|it| it[0] * it[1] < 0.0).count();
    assert!(passings.abs_diff((9.8 * (1.0 + 1.0 / 0.7)) as usize) <= 1, "{passings}");
}

#[test]
fn a_masked_layer_waves_while_the_rest_walks() {
    let wave = json!({"source": "Wave", "layer": 1, "start": 1, "mask": ["CollarL"]});
    let figure = mixed(6, &[json!({"source": "Walk"}), wave]);
    let [mix, walk, wave] = [("Mix", 1.5), ("Walk", 1.5), ("Wave", 0.5)]
        .map(|(clip, time)| figure.poses(clip, [time]).remove(0));
    for (node, source) in [("ArmL", &wave), ("ThighL", &walk), ("Head", &walk), ("Hips", &walk)] {
        let node = figure.node(node);
        assert!(mix.locals[node].rotation.angle_between(source.locals[node].rotation) < 2e-3);
    }
    assert!(apart(&figure.poses("Mix", [0.9, 2.1]), &figure.poses("Walk", [0.9, 2.1])) < 1e-4);
    let unmasked =
        mixed(6, &[json!({"source": "Walk"}), json!({"source": "Wave", "layer": 1, "start": 1})]);
    assert!((unmasked.at("Mix", "Hips", 1.5).z - 1.5).abs() < 0.01, "it is carried along");
}

#[test]
fn additive_strips_and_own_keys_are_changes_on_top() {
    let mut figure = mixed(
        7,
        &[
            json!({"source": "Walk"}),
            json!({"source": "Wave", "layer": 1, "blend": "additive", "fade": [0, 0]}),
        ],
    );
    let (thigh, knee) = (figure.node("ThighL"), figure.node("KneeL"));
    let rest = figure.rest().locals[knee].rotation;
    let bent = Quat::from_rotation_z(0.2) * rest;
    figure.edit(json!({"op": "set-key", "clip": "Mix", "node": "KneeL", "property": "rotation", "time": 0, "value": bent.to_array()}));
    let [mix, walk] = ["Mix", "Walk"].map(|clip| figure.poses(clip, [0.6]).remove(0));
    for (node, angle) in [(thigh, 0.6), (knee, 0.2)] {
        assert!(
            (mix.locals[node].rotation.angle_between(walk.locals[node].rotation) - angle).abs()
                < 2e-3
        );
    }
}

#[test]
fn a_mix_is_the_same_however_a_time_is_reached_and_once_it_is_baked() {
    let strips = [
        json!({"source": "Walk"}),
        json!({"source": "Jog", "start": 2, "sync": true}),
        json!({"source": "Wave", "layer": 1, "start": 1, "length": 0.9}),
    ];
    let (mut figure, mut random) = (mixed(8, &strips), fastrand::Rng::with_seed(8));
    figure.edit(
        json!({"op": "add-constraint", "clip": "Mix", "rule": "above-ground", "node": "FootL"}),
    );
    let moments = Vec::from_iter((0..60).map(|_| 5.0 * random.f32()));
    let visited = figure.poses("Mix", moments.clone());
    assert!(
        moments.iter().zip(&visited).all(|(&time, pose)| figure.poses("Mix", [time])[0] == *pose)
    );
    figure.edit(json!({"op": "bake-layers", "clip": "Mix"}));
    let miss = apart(&visited, &figure.poses("Mix", moments));
    assert!(miss < 0.0015, "{miss}");
}

#[test]
fn strips_follow_their_sources_and_refuse_to_nest() {
    let mut figure = mixed(9, &[json!({"source": "Walk"}), json!({"source": "Wave"})]);
    for (clip, source) in [("Mix", "Mix"), ("Jog", "Mix"), ("Walk", "Jog")] {
        assert!(
            figure
                .attempt(json!({"op": "add-strip", "clip": clip, "source": source}))
                .unwrap_err()
                .contains("cannot")
        );
    }
    for (field, value) in
        [("speed", json!(0)), ("range", json!([2, 1])), ("start", json!(-1)), ("layer", json!(99))]
    {
        let refusal =
            figure.attempt(json!({"op": "set-strip", "clip": "Mix", "id": 1, field: value}));
        assert!(refusal.unwrap_err().contains(field));
    }
    figure.edit(json!({"op": "delete-clip", "clip": "Walk"}));
    let [strip] = &figure.0.clips[2].strips[..] else { panic!("one strip is left") };
    assert_eq!((&*figure.0.clips[strip.source].name, strip.start), ("Wave", 3.0));
}

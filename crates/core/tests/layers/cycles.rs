use glam::Vec3;
use serde_json::json;

use crate::figure::{Figure, apart, jolt, times};

fn walking(seed: u64, seconds: f32) -> Figure {
    let mut figure = Figure::new(Some(seed));
    figure.walk("Walk", seconds, [1.1, 0.2, 1.2, 0.7]);
    figure
}

#[test]
fn a_loop_repeats_with_no_jolt_and_goes_straight() {
    // The first is cut a tenth of a second late, so its foot has 1 m/s to make up at the seam.
    for (search, seconds, allowed) in [(false, 1.2, 2.2), (true, 3.7, 1.2)] {
        let mut figure = walking(1, seconds);
        let own = jolt(&figure.track("Walk", "FootL", times(0.0, seconds, 60.0)));
        figure.edit(json!({"op": "make-loop", "clip": 0, "search": search}));
        let length = figure.0.clips[0].duration();
        assert!((length - if search { 1.1 } else { 1.2 }).abs() < 0.02, "{length}");
        figure.edit(json!({"op": "new-clip", "name": "Mix"}));
        figure.edit(json!({"op": "add-strip", "clip": 1, "source": 0, "length": 10.0 * length}));
        let looped = jolt(&figure.track("Mix", "FootL", times(0.0, 8.0, 60.0)));
        assert!(looped < allowed * own, "{looped} against {own}");
        let hips = figure.track("Mix", "Hips", [0.0, 5.0, 10.0].map(|laps| laps * length as f32));
        assert!(hips[0].midpoint(hips[2]).distance(hips[1]) < 0.005);
        assert!((hips[0].distance(hips[2]) / (10.0 * length as f32) - 1.2).abs() < 0.02);
    }
}

#[test]
fn extracted_root_motion_leaves_the_motion_as_it_was() {
    let (mut figure, moments) = (walking(2, 3.3), times(0.0, 3.3, 47.0));
    let before = figure.poses("Walk", moments.clone());
    let armature = figure.node("Armature");
    figure.edit(json!({"op": "extract-root-motion", "clip": 0}));
    let mut after = figure.poses("Walk", moments.clone());
    after
        .iter_mut()
        .zip(&before)
        .for_each(|(after, before)| after.worlds[armature] = before.worlds[armature]);
    assert!(apart(&before, &after) < 2e-4, "{}", apart(&before, &after));
    let [root, hips] =
        ["Root Motion", "Hips"].map(|node| figure.track("Walk", node, moments.clone()));
    assert!(
        root.iter()
            .zip(&hips)
            .all(|(root, hips)| root.y == 0.0 && root.distance(hips.with_y(0.0)) < 0.03)
    );
    assert!(jolt(&root) < 0.3 * jolt(&hips), "the sway stays on the hips");
    assert!(
        figure
            .attempt(json!({"op": "extract-root-motion", "clip": 0}))
            .unwrap_err()
            .contains("already")
    );
}

#[test]
fn removed_root_motion_leaves_a_walk_on_the_spot() {
    let (mut figure, moments) = (walking(3, 3.3), times(0.0, 3.3, 47.0));
    let stride = |figure: &Figure| {
        let [left, right] =
            ["FootL", "FootR"].map(|foot| figure.track("Walk", foot, moments.clone()));
        Vec::from_iter(
            left.iter()
                .zip(right)
                .map(|(left, right)| Vec3::new(left.distance(right), left.y, 0.0)),
        )
    };
    let before = stride(&figure);
    figure.edit(json!({"op": "remove-root-motion", "clip": 0}));
    assert!(
        figure
            .track("Walk", "Hips", moments.clone())
            .iter()
            .all(|hips| hips.with_y(0.0).length() < 0.05)
    );
    assert!(before.iter().zip(stride(&figure)).all(|(a, b)| a.distance(b) < 1e-4));
    assert!(
        figure
            .attempt(json!({"op": "remove-root-motion", "clip": 0}))
            .unwrap_err()
            .contains("travels")
    );
}

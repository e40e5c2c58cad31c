//! What each edit of nodes does, and what it leaves in the file.

use super::*;

#[test]
fn every_shape_is_closed_and_faces_outward() {
    use std::f64::consts::PI;
    for (kind, volume) in [
        ("cube", 1.0),
        ("sphere", PI / 6.0),
        ("cylinder", PI / 4.0),
        ("cone", PI / 12.0),
        ("torus", 2.0 * PI * PI * 0.375 / 64.0),
    ] {
        let document = edited(example("empty"), json!([{"op": "add", "kind": kind}]));
        let (shape, points) = (&document.meshes[0].primitives[0], skin(&document, 0, 0.0));
        assert!(
            (inbetween_core::enclosed_volume(&points, shape.triangles()) / volume - 1.0).abs()
                < 0.02,
            "{kind}"
        );
        for corners in shape.triangles() {
            let [a, b, c] = corners.map(|corner| points[corner as usize]);
            assert!(
                (b - a)
                    .cross(c - a)
                    .dot(shape.normals.as_ref().unwrap()[corners[0] as usize].into())
                    > -1e-7,
                "{kind}"
            );
        }
    }
}

#[test]
fn an_imported_rig_plays_as_it_did_and_keeps_its_credit() {
    let folder = Folder::new();
    let path =
        folder.write_twist("other.glb", |json| json["asset"]["copyright"] = "CC-BY Someone".into());
    let (own, other) = (example("demo"), inbetween_formats::open(&path).unwrap().document);
    let both = reopened(&importing(own.clone(), &other), &folder.path("both.gltf"));
    let (all, count) = (skin(&both, own.clips.len() + 1, 1.3), skin(&own, 0, 0.0).len());
    assert_eq!(all[count..], skin(&other, 1, 1.3));
    assert_eq!(both.images.last().unwrap().bytes, other.images[0].bytes);
    assert_eq!(json_of(&both)["asset"]["copyright"], "CC-BY Someone");
}

#[test]
fn a_duplicated_rig_has_its_own_joints_and_keys() {
    let twice = edited(
        example("twist"),
        json!([{"op": "duplicate", "nodes": ["Lower", "Column"]}, {"op": "set-value", "node": "Lower 2", "property": "translation", "value": [3, 0, 0]}]),
    );
    let all = skin(&reopened(&twice, &Folder::new().path("twice.glb")), 1, 1.3);
    let (first, second) = all.split_at(all.len() / 2);
    assert!(
        furthest(&Vec::from_iter(first.iter().map(|point| point + 3.0 * Vec3::X)), second) < 1e-5
    );
}

#[test]
fn reparenting_leaves_a_node_and_its_motion_where_they_were() {
    let parent = json!([
        {"op": "add", "kind": "empty", "position": [1, 2, 3]},
        {"op": "set-value", "node": "Empty", "property": "rotation", "value": [0.3, 1, 2]},
        {"op": "set-value", "node": "Empty", "property": "scale", "value": [2, 2, 2]},
    ]);
    for before in [boxed(json!([])), example("bouncing-ball")]
        .map(|document| edited(document, parent.clone()))
    {
        let after =
            edited(before.clone(), json!([{"op": "reparent", "node": 0, "parent": "Empty"}]));
        assert!(
            after.ancestry(0).last() == Some(1)
                && furthest(&skin(&before, 0, 0.4), &skin(&after, 0, 0.4)) < 1e-5
        );
    }
    assert!(
        refusal(example("twist"), json!([{"op": "reparent", "node": "Lower", "parent": "Tip"}]))
            .contains("below itself")
    );
    assert!(
        refusal(example("twist"), json!([{"op": "reparent", "node": "Tip"}])).contains("one root")
    );
    assert!(
        refusal(example("twist"), json!([{"op": "delete", "nodes": ["Upper"]}]))
            .contains("\"Column\" is skinned to")
    );
}

#[test]
fn deleting_takes_away_what_only_the_deleted_used() {
    let folder = Folder::new();
    let left = reopened(
        &edited(
            example("twist"),
            json!([{"op": "add", "kind": "empty"}, {"op": "delete", "nodes": ["Lower", "Column"]}]),
        ),
        &folder.path("left.glb"),
    );
    assert_eq!(left.counts(), [1, 0, 0, 0, 0, 0, 0, 0]);
    assert!(folder.path("left.glb").metadata().unwrap().len() < 2000);
}

#[test]
fn beside_an_unknown_extension_no_index_changes() {
    let folder = Folder::new();
    let path = folder.write_twist("avatar.vrm", |json| {
        (json["extensionsUsed"], json["extensions"]) =
            (json!(["VRMC_vrm"]), json!({"VRMC_vrm": {"node": 3, "animation": 1}}));
    });
    let document = inbetween_formats::open(&path).unwrap().document;
    let saved = reopened(
        &edited(
            document,
            json!([{"op": "duplicate", "nodes": ["Column"]}, {"op": "delete", "nodes": ["Column"]}, {"op": "delete-clip", "clip": 0}]),
        ),
        &path,
    );
    let json = json_of(&saved);
    assert!(
        json["nodes"][3] == json!({})
            && json["nodes"][4]["name"] == "Column 2"
            && json["animations"][1]["name"] == "Bend"
    );
    assert!(saved.clips.len() == 1 && json["extensions"]["VRMC_vrm"]["node"] == 3);
    let other = json_of(&reopened(&edited(saved.clone(), json!([{"op": "new-clip"}])), &path))["animations"].clone();
    assert_eq!(other[1]["name"], "Bend");
}

//! Skies, light meters and lighting settings, and what they leave in the file.

use inbetween_core::{LightKind, Lighting};

use super::*;

const OURS: &str = "INBETWEEN_project";

fn sky_and_meter() -> Value {
    json!([{"op": "add", "kind": "sky"}, {"op": "add", "kind": "light-meter"}])
}

fn mentions_ours(document: &Document) -> bool {
    json_of(document).to_string().contains(OURS)
}

#[test]
fn a_sky_and_a_meter_are_marked_until_the_last_is_deleted() {
    let folder = Folder::new();
    let path = folder.path("lit.glb");
    let lit = reopened(&edited(example("empty"), sky_and_meter()), &path);
    let json = json_of(&lit);
    let light = &json["extensions"]["KHR_lights_punctual"]["lights"][0];
    assert!(light["type"] == "directional" && light["extensions"][OURS] == json!({"sky": true}));
    assert_eq!(json["nodes"][1]["extensions"][OURS], json!({"meter": true}));
    assert_eq!(json["extensions"][OURS], json!({"version": 1}));
    assert!(json["extensionsUsed"].as_array().unwrap().contains(&OURS.into()));

    let copies = json!([{"op": "duplicate", "nodes": [0, 1]}, {"op": "delete", "nodes": [0, 1]}]);
    let both = reopened(&importing(edited(lit.clone(), copies), &lit), &path);
    assert!(both.lights.iter().map(|light| light.kind).eq([LightKind::Sky; 2]));
    assert!(both.nodes.iter().map(|node| node.meter).eq([false, true, false, true]));

    let deleted = |document, nodes: Value| {
        reopened(&edited(document, json!([{"op": "delete", "nodes": nodes}])), &path)
    };
    let sky = deleted(both, json!([1, 2, 3]));
    assert_eq!(json_of(&sky)["extensions"][OURS], json!({"version": 1}));
    assert!(!mentions_ours(&deleted(sky, json!([0]))));
}

#[test]
fn lighting_settings_are_saved_only_where_they_are_not_the_usual() {
    let folder = Folder::new();
    let saved =
        |document, edit: Value| reopened(&edited(document, json!([edit])), &folder.path("a.glb"));
    let fine = saved(example("empty"), json!({"op": "set-lighting", "patch-size": 0.1}));
    let even = saved(fine, json!({"op": "set-lighting", "adaptive": false}));
    assert_eq!(even.lighting, Lighting { patch_size: Some(0.1), adaptive: false });
    assert_eq!(
        json_of(&even)["extensions"][OURS],
        json!({"version": 1, "lighting": {"patchSize": 0.1, "adaptive": false}})
    );
    assert_eq!(importing(example("empty"), &even).lighting, Lighting::default());
    let negative = json!([{"op": "set-lighting", "patch-size": -1}]);
    assert!(refusal(even.clone(), negative).contains("\"patch-size\" is -1"));
    let usual = saved(even, json!({"op": "set-lighting", "patch-size": 0, "adaptive": true}));
    assert!(usual.lighting == Lighting::default() && !mentions_ours(&usual));
}

#[test]
fn damaged_settings_cost_a_notice_and_a_later_release_s_are_left_alone() {
    let folder = Folder::new();
    let open = |own: Value| {
        let path = folder.write_twist("a.glb", |json| json["extensions"][OURS] = own.clone());
        inbetween_formats::open(&path).unwrap()
    };
    let damaged = open(json!({"version": 1, "lighting": {"patchSize": -2}}));
    assert!(damaged.notices[0].place.ends_with("lighting/patchSize"));
    assert_eq!(damaged.document.lighting, Lighting::default());

    let later = json!({"version": 2, "lighting": {"patchSize": 3}});
    let (lit, path) = (edited(open(later.clone()).document, sky_and_meter()), folder.path("b.glb"));
    assert!(inbetween_formats::save(&lit, &path).unwrap()[0].message.contains("later release"));
    assert_eq!(json_of(&reopened(&lit, &path))["extensions"][OURS], later);
}

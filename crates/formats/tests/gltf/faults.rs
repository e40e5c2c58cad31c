//! Files that open with a notice.

use super::*;

#[track_caller]
fn assert_notice(opened: &Opened, place: &str, words: &str) {
    let told =
        opened.notices.iter().any(|notice| notice.place == place && notice.message.contains(words));
    assert!(told, "{:#?}", opened.notices);
}

#[test]
fn weights_are_made_to_sum_to_one() {
    let opened =
        open(&skinned([Vec4::new(0.3, 0.1, 0.0, 0.0), Vec4::new(-1.0, 2.0, 0.0, 0.0), Vec4::ZERO]));
    let depths: Vec<_> = positions(&opened.document, 0.0).iter().map(|point| point.z).collect();
    assert_eq!(depths, [2.5, 10.0, 0.0]);
    for words in ["do not sum to one", "negative", "no skin weight"] {
        assert_notice(&opened, "/meshes/0/primitives/0/attributes", words);
    }
}

#[test]
fn keys_are_sorted_and_a_repeated_time_is_a_jump() {
    let mut gltf = triangle();
    let along_x = [6.0, 0.0, 2.0, 4.0].map(|x| [x, 0.0, 0.0]);
    animate(
        &mut gltf,
        json!({"node": 0, "path": "translation"}),
        &[2.0, 0.0, 1.0, 1.0],
        along_x.as_flattened(),
    );
    let opened = open(&gltf);
    assert_eq!([0.5, 1.0, 1.5].map(|time| positions(&opened.document, time)[0].x), [1.0, 4.0, 5.0]);
    assert_notice(&opened, "/animations/0/samplers/0/input", "out of order");
    assert_notice(&opened, "/animations/0/samplers/0/input", "repeated");
}

#[test]
fn a_texture_that_is_missing_remote_or_damaged_is_named() {
    let mut gltf = triangle();
    for uri in ["nowhere.png", "https://example.invalid/a.png", "data:image/png;base64,AAAA"] {
        gltf.add("images", json!({"uri": uri}));
    }
    let opened = open(&gltf);
    assert_notice(&opened, "/images/0", "nowhere.png");
    assert_notice(&opened, "/images/1", "nothing is fetched from the network");
    assert_notice(&opened, "/images/2", "cannot be decoded");
}

#[test]
fn numbers_that_are_not_numbers_become_zero() {
    let mut gltf = triangle();
    primitive(&mut gltf)["attributes"]["POSITION"] =
        gltf.accessor(&[Vec3::new(f32::NAN, f32::INFINITY, 1.0); 3]).into();
    let opened = open(&gltf);
    assert_eq!(positions(&opened.document, 0.0), [Vec3::Z; 3]);
    assert_notice(&opened, "/accessors/1", "shown as zero");
}

#[test]
fn an_animated_node_with_a_matrix_keeps_what_the_clip_does_not_key() {
    let mut gltf = triangle();
    let mirrored = glam::Mat4::from_rotation_z(std::f32::consts::FRAC_PI_2)
        * glam::Mat4::from_scale(Vec3::new(2.0, 1.0, -1.0));
    gltf.json["nodes"][0]["matrix"] = json!(mirrored.to_cols_array());
    animate(&mut gltf, json!({"node": 0, "path": "translation"}), &[0.0], &[0.0, 0.0, 3.0]);
    let opened = open(&gltf);
    assert!(positions(&opened.document, 0.0)[1].abs_diff_eq(Vec3::new(0.0, 2.0, 3.0), 1e-5));
    assert_notice(&opened, "/nodes/0", "has a matrix");
}

#[test]
fn one_fault_in_many_places_is_told_once() {
    let mut gltf = triangle();
    for _ in 0..50 {
        animate(&mut gltf, json!({"node": 0, "path": "colour"}), &[0.0], &[0.0]);
    }
    let notices = open(&gltf).notices;
    assert_eq!((notices.len(), notices[0].count), (1, 50));
}

#[test]
fn a_file_that_needs_a_later_gltf_says_so() {
    let mut gltf = triangle();
    gltf.json["asset"]["minVersion"] = "2.0".into();
    assert_eq!(open(&gltf).notices, []);
    gltf.json["asset"] = json!({"version": "2.1", "minVersion": "2.1"});
    assert_notice(&open(&gltf), "/asset/minVersion", "needs glTF 2.1");
}

#[test]
fn of_two_channels_with_one_target_the_later_is_played() {
    let mut gltf = triangle();
    let target = json!({"node": 0, "path": "translation"});
    animate(&mut gltf, target.clone(), &[0.0], &[1.0, 0.0, 0.0]);
    let later = json!({"input": gltf.accessor(&[0f32]), "output": gltf.accessor(&[Vec3::Z])});
    let clip = &mut gltf.json["animations"][0];
    clip["samplers"].as_array_mut().unwrap().push(later);
    clip["channels"].as_array_mut().unwrap().push(json!({"sampler": 1, "target": target}));
    let opened = open(&gltf);
    assert_eq!(positions(&opened.document, 0.0)[0], Vec3::Z);
    assert_notice(&opened, "/animations/0/channels/1", "same target");
}

#[test]
fn morphing_of_any_set_of_coordinates_is_named() {
    let mut gltf = triangle();
    let offsets = gltf.accessor(&[glam::Vec2::ONE; 3]);
    primitive(&mut gltf)["targets"] = json!([{"TEXCOORD_1": offsets}]);
    assert_notice(&open(&gltf), "/meshes/0/primitives/0/targets/0", "kept but not shown");
}

#[test]
fn each_filter_for_minifying_is_its_own() {
    let mut gltf = triangle();
    for code in [9728, 9729, 9984, 9985, 9986, 9987] {
        let sampler = gltf.add("samplers", json!({"minFilter": code}));
        gltf.add("textures", json!({"sampler": sampler}));
    }
    let textures = open(&gltf).document.textures;
    let distinct: std::collections::HashSet<_> = textures.iter().map(|it| it.sampler).collect();
    assert_eq!(distinct.len(), 6);
}

use glam::{Quat, Vec2};
use inbetween_core::{Lens, Shading, Slot, Topology};
use inbetween_formats::GltfSource;

use super::*;

#[test]
fn strided_normalised_and_sparse_accessors_read_as_specified() {
    let mut gltf = triangle();
    let view =
        gltf.view(&[[9, 127, 0, 0x80, 9, 9, 9, 9], [9, 0, 0x81, 0, 9, 9, 9, 9], [9; 8]].concat());
    gltf.json["bufferViews"][view]["byteStride"] = 8.into();
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": gltf.view(&[2]), "componentType": 5121},
        "values": {"bufferView": gltf.view(&[0, 0, 127])},
    });
    gltf.json["accessors"][0] = json!({"bufferView": view, "byteOffset": 1, "componentType": 5120, "normalized": true, "type": "VEC3", "count": 3, "sparse": sparse});
    assert_eq!(
        positions(&open(&gltf).document, 0.0),
        [Vec3::new(1.0, 0.0, -1.0), Vec3::NEG_Y, Vec3::Z]
    );
    gltf.json["accessors"][0]["bufferView"] = Value::Null;
    assert_eq!(positions(&open(&gltf).document, 0.0), [Vec3::ZERO, Vec3::ZERO, Vec3::Z]);
}

#[test]
fn every_primitive_mode_becomes_a_list() {
    let expected: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, indices)) in expected.into_iter().enumerate() {
        let mut gltf = triangle();
        *primitive(&mut gltf) =
            json!({"mode": mode, "attributes": {"POSITION": gltf.accessor(&[Vec3::ZERO; 4])}});
        let read = &open(&gltf).document.meshes[0].primitives[0];
        assert_eq!((read.topology, &*read.indices), (topology, indices), "mode {mode}");
    }
}

#[test]
fn influences_in_later_sets_count_and_the_skinned_node_s_transform_does_not() {
    let mut gltf = skinned([Vec4::X * 0.75; 3]);
    primitive(&mut gltf)["attributes"]["JOINTS_1"] = gltf.accessor(&[[0u16, 0, 0, 1]; 3]).into();
    primitive(&mut gltf)["attributes"]["WEIGHTS_1"] = gltf.accessor(&[Vec4::W * 0.25; 3]).into();
    gltf.json["nodes"][0]["translation"] = json!([5, 5, 5]);
    let opened = open(&gltf);
    assert_eq!((positions(&opened.document, 0.0)[0], opened.notices), (Vec3::Z * 2.5, vec![]));
}

#[test]
fn a_node_s_morph_weights_win_over_its_mesh_s() {
    let mut gltf = triangle();
    primitive(&mut gltf)["targets"] = json!([{"POSITION": gltf.accessor(&[Vec3::Z; 3])}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(positions(&open(&gltf).document, 0.0)[0].z, 0.5);
    gltf.json["nodes"][0]["weights"] = json!([2]);
    assert_eq!(positions(&open(&gltf).document, 0.0)[0].z, 2.0);
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut gltf = triangle();
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)];
    let attributes = json!({"TRANSLATION": gltf.accessor(&[Vec3::ZERO, Vec3::Z]), "ROTATION": gltf.accessor(&turns)});
    gltf.json["nodes"][0] = json!({"mesh": 0, "scale": [2, 2, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let placed = positions(&open(&gltf).document, 0.0);
    assert_eq!(placed.len(), 6);
    assert!(placed[4].abs_diff_eq(Vec3::new(0.0, 2.0, 2.0), 1e-6), "{}", placed[4]);
}

#[test]
fn pointers_animate_materials_lights_cameras_and_visibility() {
    let mut gltf = triangle();
    gltf.add("textures", json!({}));
    gltf.add("materials", json!({"emissiveTexture": {"index": 0}}));
    gltf.add("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}));
    gltf.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot"}]}});
    let channels: [(&str, &[f32]); 6] = [
        ("/materials/0/pbrMetallicRoughness/roughnessFactor", &[0.0, 1.0]),
        (
            "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset",
            &[0.0, 0.0, 4.0, 8.0],
        ),
        ("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", &[0.0, 2.0]),
        ("/cameras/0/perspective/yfov", &[1.0, 2.0]),
        ("/nodes/0/extensions/KHR_node_visibility/visible", &[0.0, 0.0]),
        ("/nodes/0/translation", &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]),
    ];
    for (pointer, values) in channels {
        animate(
            &mut gltf,
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}),
            &[0.0, 1.0],
            values,
        );
    }
    let document = open(&gltf).document;
    let pose = Poser::new(&document).seek(&document, &Moment::new(Playing::All, 0.25)).clone();
    assert_eq!(pose.materials[0].roughness, 0.25);
    assert_eq!(
        pose.materials[0].textures[Slot::Emissive as usize].unwrap().offset,
        Vec2::new(1.0, 2.0)
    );
    assert_eq!(pose.lights[0].outer_cone, 0.5);
    assert_eq!(pose.cameras[0].lens, Lens::Perspective { vertical_fov: 1.25, aspect: None });
    assert_eq!((pose.hidden[0], pose.locals[0].translation), (true, Vec3::X));
}

#[test]
fn specular_glossiness_wins_over_its_fallback() {
    let mut gltf = triangle();
    let glossy = json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 1, 0, 1], "glossinessFactor": 0.5}});
    gltf.add(
        "materials",
        json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": glossy}),
    );
    let material = &open(&gltf).document.materials[0];
    assert_eq!(
        (material.shading, material.base_color.y, material.glossiness),
        (Shading::SpecularGlossiness, 1.0, 0.5)
    );
}

#[test]
fn the_source_is_kept_unmended_with_what_we_do_not_understand() {
    let mut gltf = skinned([Vec4::X * 3.0; 3]);
    gltf.json["extensionsUsed"] = json!(["VENDOR_thing"]);
    gltf.json["extensions"] =
        json!({"VENDOR_thing": {"z": 9_007_199_254_740_993_u64, "a": 0.1 + 0.2}});
    let (file, opened) = (gltf.to_glb(), open(&gltf));
    let source = GltfSource::of(&opened.document).unwrap();
    assert_eq!(source.json.to_string(), gltf.json.to_string());
    assert!(file.ends_with(source.buffers[0].as_ref().unwrap()));
    assert!(opened.notices.iter().any(|notice| notice.message.contains("VENDOR_thing")));
}

#[test]
fn text_reads_the_same_however_an_editor_saved_it() {
    let text = String::from_utf8(triangle().to_gltf()).unwrap();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        utf16,
        text.replace("\"count\": 3", "\"count\": 3.0").into_bytes(),
    ] {
        assert_eq!(
            positions(&open_bytes(Path::new("a.gltf"), bytes).unwrap().document, 0.0)[2],
            Vec3::Y
        );
    }
}

#[test]
fn a_buffer_is_found_beside_the_file_by_its_escaped_or_plain_name() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("動 1%20.bin"), bytemuck::cast_slice(&[Vec3::ONE; 3]))
        .unwrap();
    for uri in ["%E5%8B%95%201%2520.bin", "動 1%20.bin"] {
        let mut json = triangle().json;
        json["buffers"][0]["uri"] = uri.into();
        let opened =
            open_bytes(&folder.path().join("a.gltf"), json.to_string().into_bytes()).unwrap();
        assert_eq!(positions(&opened.document, 0.0), [Vec3::ONE; 3]);
        assert_eq!(opened.companions, [folder.path().join("動 1%20.bin")]);
    }
}

//! Bakes, read back by another reader.

mod set;
mod viewer;

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
};

use glam::{Quat, Vec2, Vec3};
use gltf::material::AlphaMode;
use inbetween_assets::Example;
use inbetween_core::{Moment, Playing};
use inbetween_formats::Picture;
use inbetween_radiosity::FINAL_GATHER_RAYS;
use inbetween_stage::BakeError;
use serde_json::{Value, json};
use set::{Lit, Quad, Set, level, matt, room, turned};
use viewer::Viewer;

use crate::Folder;

fn example(name: &str, moment: &Moment, patch_size: Option<f32>) -> Lit {
    Lit::new(Example::named(name).unwrap().open().unwrap().document, moment, patch_size)
}

fn lamp() -> Value {
    json!({"emissiveFactor": [1, 0.5, 0.25], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 40}}})
}

/// Checks that no texel's centre is within two triangles, and returns the share that is within one.
fn covered_once(viewer: &Viewer) -> f32 {
    let side = viewer.images[0].width() as usize;
    let mut covered = vec![false; side * side];
    for triangle in &viewer.triangles {
        assert!(triangle.uvs.iter().all(|uv| uv.min_element() > 0.0 && uv.max_element() < 1.0));
        let [a, b, c] = triangle.uvs.map(|uv| uv * side as f32 - 0.5);
        let (low, high) = (a.min(b).min(c).as_uvec2(), a.max(b).max(c).as_uvec2());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32);
            if [(a, b), (b, c), (c, a)]
                .iter()
                .all(|&(p, q)| (q - p).normalize_or_zero().perp_dot(at - p) > 1e-3)
            {
                assert!(
                    !std::mem::replace(&mut covered[y as usize * side + x as usize], true),
                    "{at}"
                );
            }
        }
    }
    covered.iter().filter(|&&it| it).count() as f32 / covered.len() as f32
}

#[test]
fn both_bakes_of_the_cornell_box_agree_with_a_final_gather() {
    let lit = example("cornell", &Moment::default(), None);
    let viewers = lit.both(256);
    for viewer in &viewers {
        let (mut sensors, mut baked, mut brightest) = (Vec::new(), Vec::new(), 0f32);
        for (triangle, weights) in viewer.scatter(600) {
            let name = viewer.material(triangle).name().unwrap();
            let source = lit.document.materials.iter().find(|it| it.name == name).unwrap();
            let (color, normal) =
                (viewer.color(triangle, weights).truncate(), triangle.facing().normalize());
            if source.emissive == Vec3::ZERO {
                sensors.push([triangle.point(weights) + 1e-5 * normal, normal]);
                baked.push(PI * viewer.white * color / source.base_color.truncate());
                brightest = brightest.max(color.max_element());
            } else {
                assert!(color.abs_diff_eq(source.emissive / source.emissive.x, 0.02), "{color}");
            }
        }
        let gathered = lit.solution.gather(&sensors, FINAL_GATHER_RAYS).unwrap();
        let missed: f32 = gathered.iter().zip(&baked).map(|(a, b)| a.distance_squared(*b)).sum();
        let error = (missed / gathered.iter().map(|it| it.length_squared()).sum::<f32>()).sqrt();
        assert!(sensors.len() > 550 && error < 0.04, "{error}");
        assert!(brightest > 0.6, "{brightest}");

        assert_eq!(viewer.json["extensionsUsed"], json!(["KHR_materials_unlit"]));
        assert!(viewer.json["asset"]["copyright"].as_str().unwrap().contains("Cornell University"));
        for node in lit.document.nodes.iter().filter(|it| it.mesh.is_some() || it.camera.is_some())
        {
            let copy = viewer.gltf.nodes().find(|it| it.name() == Some(&node.name)).unwrap();
            assert_eq!(copy.mesh().is_some(), node.mesh.is_some());
            if node.camera.is_some() {
                let (position, rotation, _) = copy.transform().decomposed();
                assert!(copy.camera().is_some() && node.rest.translation == position.into());
                assert!(node.rest.rotation.dot(Quat::from_array(rotation)).abs() > 0.999_99);
            }
        }
    }
    let covered = covered_once(&viewers[1]);
    assert!(covered > 0.55, "{covered}");
}

/// Two rooms with one floor and one ceiling, which run under and over a wall from x = 0 to 0.01 that
/// is `length` long. The room at negative x has the lamp.
fn partitioned(length: f32) -> Lit {
    let mut set = Set::new();
    set.add("Shell", matt(0.6), &room([-1.93, 0.0, 0.0], [2.0, 2.0, 4.0]));
    let wall = room([0.0, -0.1, -0.1], [0.01, 2.1, length]);
    set.add("Wall", matt(0.6), &Vec::from_iter(wall.into_iter().map(turned)));
    set.add("Lamp", lamp(), &[turned(level([-1.2, 1.9, 0.6], [0.5, 0.5]))]);
    set.light(0.4)
}

#[test]
fn a_sealed_room_stays_dark_right_up_to_a_thin_wall() {
    for viewer in partitioned(4.1).both(128) {
        let floor = |x: f32, z: f32| viewer.color_at(Vec3::new(x, 0.0, z), Vec3::Y).x;
        let lit = floor(-1.0, 2.0);
        assert!(lit > 0.1, "{lit}");
        for z in (1..40).map(|step| 0.1 * step as f32) {
            assert!(floor(0.0101, z) < 1e-3 * lit, "{z}");
            assert!(floor(-0.0001, z) > 0.8 * floor(-0.1, z), "{z}");
        }
        for (triangle, weights) in viewer.scatter(20_000) {
            let is_sealed = triangle.point(weights).x > 0.0099;
            assert!(!is_sealed || viewer.color(triangle, weights).x < 1e-3 * lit);
        }
    }
}

#[test]
fn light_does_not_cross_a_wall_that_the_floor_runs_round() {
    for viewer in partitioned(3.0).both(128) {
        for z in (1..20).map(|step| 0.1 * step as f32) {
            let [bright, near, far] =
                [-0.0001, 0.0101, 0.15].map(|x| viewer.color_at(Vec3::new(x, 0.0, z), Vec3::Y).x);
            assert!(
                far > 0.0 && bright > 5.0 * far && near < 1.3 * far,
                "{z}: {bright} {near} {far}"
            );
        }
    }
}

#[test]
fn a_bake_is_of_the_pose_that_was_lit() {
    let shut = example("doorway", &Moment::new(Playing::Clip(0), 3.0), Some(0.6));
    for viewer in shut.both(256) {
        let lit = viewer.color_at(Vec3::new(0.0, 0.0, -1.5), Vec3::Y).x;
        assert!(lit > 0.1, "{lit}");
        for (triangle, weights) in viewer.scatter(20_000) {
            let point = triangle.point(weights);
            assert!(point.z < 0.0599 || viewer.color(triangle, weights).x < 1e-3 * lit, "{point}");
        }
    }
}

#[test]
fn a_closed_room_has_no_cracks() {
    let mut set = Set::new();
    for side in room([-1.1, 0.0, -0.7], [1.3, 1.9, 2.3]) {
        let node = set.add("Side", matt(0.5), &[side]);
        set.0.json["nodes"][node]["rotation"] = json!(Quat::from_rotation_y(0.4).to_array());
    }
    set.add(
        "Lamp",
        lamp(),
        &Vec::from_iter(room([0.0, 0.2, 0.0], [0.2, 0.4, 0.3]).into_iter().map(turned)),
    );
    for viewer in set.light(0.5).both(128) {
        let mut edges = HashMap::<_, i32>::new();
        for triangle in &viewer.triangles {
            let [a, b, c] = triangle.corners.map(|it| it.to_array().map(f32::to_bits));
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_default() +=
                    if from < to { 1 } else { -1 };
            }
        }
        assert!(viewer.triangles.len() > 500);
        assert_eq!(edges.values().filter(|&&it| it != 0).count(), 0);
        let vertices: usize = viewer
            .gltf
            .meshes()
            .flat_map(|it| it.primitives())
            .map(|it| it.get(&gltf::Semantic::Positions).unwrap().count())
            .sum();
        assert!(vertices < viewer.triangles.len(), "{vertices}");
    }
}

#[test]
fn a_ramp_that_winds_over_itself_has_charts_that_do_not() {
    let at = |step: u32, radius: f32| {
        let turns = step as f32 / 12.0;
        Quat::from_rotation_y(TAU * turns) * Vec3::new(radius, 0.8 * turns, 0.0)
    };
    let corners = (0..24).flat_map(|step| {
        [(0, 0.6), (0, 2.0), (1, 2.0), (0, 0.6), (1, 2.0), (1, 0.6)]
            .map(|(on, radius)| at(step + on, radius))
    });
    let (mut set, mut glowing) = (Set::new(), matt(0.0));
    glowing["emissiveFactor"] = json!([1, 1, 1]);
    set.add("Ramp", glowing, &[level([0.0; 3], [1.0; 2])]);
    let positions = set.0.attribute(&Vec::from_iter(corners));
    set.0.json["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": positions});
    assert!(covered_once(&set.light(1.0).bake(Some(128), None).unwrap()) > 0.25);
}

#[test]
fn textures_and_cut_outs_are_kept() {
    let mut set = Set::new();
    // Stripes of red, green, blue and nothing, which the transform repeats and shifts by one.
    let stripes = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    let png = Picture { width: 64, height: 1, pixels: (0..64).map(|x| stripes[x / 16]).collect() }
        .to_png();
    let view = set.0.view(&png);
    set.0.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
    set.0.add("textures", json!({"source": 0}));
    set.0.declare("KHR_texture_transform");
    let used = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 1], "offset": [0.25, 0]}}});
    let (mut cloth, mut screen) = (matt(0.5), matt(0.0));
    (cloth["pbrMetallicRoughness"]["baseColorTexture"], cloth["alphaMode"]) =
        (used.clone(), "MASK".into());
    (screen["emissiveTexture"], screen["emissiveFactor"]) = (used, json!([0.5, 0.5, 0.5]));
    set.add("Cloth", cloth, &[level([0.0; 3], [1.0, 8.0])]);
    set.add("Screen", screen, &[level([2.0, 0.0, 0.0], [1.0, 8.0])]);
    set.0.declare("KHR_lights_punctual");
    set.0.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": PI}]}});
    let down = Quat::from_rotation_x(-PI / 2.0).to_array();
    set.0.add(
        "nodes",
        json!({"rotation": down, "extensions": {"KHR_lights_punctual": {"light": 0}}}),
    );
    set.0.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let lit = set.light(2.0);
    for lightmap in [None, Some(128)] {
        let viewer = lit.bake(lightmap, Some(2.0)).unwrap();
        assert_eq!((viewer.images.len(), viewer.images[0].width()), (1, lightmap.unwrap_or(64)));
        for stripe in 0..8 {
            let wanted =
                glam::Vec4::from(stripes[(stripe + 1) % 4].map(|code| f32::from(code) / 255.0));
            for (x, mode) in [(0.5, AlphaMode::Mask), (2.5, AlphaMode::Opaque)] {
                let (triangle, weights) =
                    viewer.find(Vec3::new(x, 0.0, stripe as f32 + 0.5), Vec3::Y);
                let color = viewer.color(triangle, weights);
                assert!(
                    color.truncate().abs_diff_eq(0.25 * wanted.truncate(), 0.005),
                    "{stripe}: {color}"
                );
                assert_eq!(viewer.material(triangle).alpha_mode(), mode);
                assert!(
                    mode == AlphaMode::Opaque || (color.w - wanted.w).abs() < 0.01,
                    "{stripe}: {color}"
                );
            }
        }
    }
}

#[test]
fn each_side_has_its_own_light_and_glass_is_faint() {
    let (mut set, mut sheet, mut glass, mut sign) = (Set::new(), matt(0.5), matt(1.0), matt(0.3));
    sheet["doubleSided"] = true.into();
    glass["extensions"] = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
    sign["extensions"] = json!({"KHR_materials_unlit": {}});
    set.add("Sheet", sheet, &[level([0.0; 3], [1.0; 2])]);
    set.add("Glass", glass, &[level([2.0, 0.0, 0.0], [1.0; 2])]);
    set.add("Sign", sign, &[level([4.0, 0.0, 0.0], [1.0; 2])]);
    let mirrored = set.add("Mirrored", matt(0.5), &[level([2.0, 0.0, 0.0], [1.0; 2])]);
    set.0.json["nodes"][mirrored]["scale"] = json!([-1, 1, 1]);
    for viewer in set.light(0.5).both(64) {
        let at = |x: f32| Vec3::new(x, 0.0, 0.4);
        // The plain sky gives 3 lux.
        for x in [0.5, -2.5] {
            let nits = viewer.white * viewer.color_at(at(x), Vec3::Y).x;
            assert!((nits * PI / (0.5 * 3.0) - 1.0).abs() < 0.03, "{nits}");
        }
        assert!(viewer.color_at(at(0.5), Vec3::NEG_Y).x < 1e-3);
        assert!(viewer.gltf.materials().all(|it| !it.double_sided()));
        assert!((viewer.color_at(at(4.5), Vec3::Y).x - 0.3).abs() < 0.005);
        let (pane, weights) = viewer.find(at(2.5), Vec3::Y);
        assert_eq!(viewer.material(pane).alpha_mode(), AlphaMode::Blend);
        assert!((0.05..0.3).contains(&viewer.color(pane, weights).w));
    }
}

#[test]
fn specks_that_outnumber_the_texels_share_them() {
    let speck = |at: u32| level([(at % 40) as f32 * 0.05, 0.0, (at / 40) as f32 * 0.05], [0.01; 2]);
    let mut set = Set::new();
    set.add("Specks", matt(0.8), &Vec::from_iter((0..1600).map(speck)));
    set.add("Floor", matt(0.2), &[level([3.0, 0.0, 0.0], [2.0; 2])]);
    let viewer = set.light(0.5).bake(Some(32), Some(1.0)).unwrap();
    assert!(viewer.triangles.len() > 3200);
    for triangle in &viewer.triangles {
        let grey = if triangle.corners[0].x < 2.5 { 0.8 } else { 0.2 };
        let color = viewer.color(triangle, Vec3::splat(1.0 / 3.0));
        assert!((color.x * PI / (grey * 3.0) - 1.0).abs() < 0.05, "{color}");
    }
}

#[test]
fn what_cannot_be_baked_is_an_error() {
    let slats: Vec<Quad> =
        (0..100).map(|at| level([at as f32 * 0.1, 0.0, 0.0], [0.01, 2.0])).collect();
    let mut set = Set::new();
    assert!(matches!(set.light(1.0).bake(None, None), Err(BakeError::NoSurfaces)));
    set.add("Slats", matt(0.5), &slats);
    let lit = set.light(2.0);
    assert!(matches!(lit.bake(Some(32), None), Err(BakeError::TooSmall(32))));
    assert!(lit.bake(Some(256), None).is_ok());
    assert!(matches!(lit.bake(Some(0), None), Err(BakeError::BadSide(0))));
    for white in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(lit.bake(None, Some(white)), Err(BakeError::BadWhite(_))));
    }
}

#[test]
fn the_command_bakes_and_refuses_bad_calls() {
    let (folder, mut set) = (Folder::new(), Set::new());
    set.add("Floor", matt(0.5), &[level([0.0; 3], [1.0; 2])]);
    std::fs::write(folder.path("floor.glb"), set.0.to_glb()).unwrap();
    std::fs::write(folder.path("one.pts"), "0.5 0.1 0.5 0 1 0").unwrap();
    let printed = folder.run(
        "light floor.glb --patch-size 0.5 -o map.glb --lightmap 64 --white 2 --sensors one.pts",
    );
    let viewer = Viewer::open(&folder.path("map.glb"));
    assert_eq!((printed.lines().count(), viewer.white, viewer.images[0].width()), (1, 2.0, 64));
    assert_eq!(folder.run("light floor.glb --patch-size 0.5 -o colours.gltf"), "");
    assert_eq!(gltf::Gltf::open(folder.path("colours.gltf")).unwrap().images().len(), 0);

    for (arguments, cause) in [
        ("-o out.obj", ".glb or .gltf"),
        ("-o out.vrm", ".glb or .gltf"),
        ("-o ./floor.glb", "cannot replace"),
        ("-o out.glb --time 0 --time 1", "more than one --time"),
        ("-o out.glb --lightmap 8", "from 32 to 8192"),
        ("-o out.glb --white 0", "expected a number"),
        ("--lightmap", "--output"),
    ] {
        let output = folder.command(&format!("light floor.glb {arguments}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(cause), "{arguments}: {said}");
    }
    assert!(std::fs::read(folder.path("floor.glb")).unwrap() == set.0.to_glb());
    assert!(!folder.path("out.glb").exists());
}

use inbetween_render::HEAT_RAMP;
use inbetween_stage::{Coloring, joint_color};

use super::*;

/// The square, node 0, bound from node 1 at its left edge to node 2 at its right. Both are behind it.
fn skinned() -> Set {
    let mut set = Set::new();
    let (joints, weights) = (
        set.gltf.accessor(&[[0u16, 1, 0, 0]; 4]),
        set.gltf.accessor(&[Vec4::X, Vec4::Y, Vec4::Y, Vec4::X]),
    );
    let attributes = &mut set.square(unlit(RED), json!({"skin": 0}))["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    set.gltf.add("nodes", json!({"translation": [-1, 0, -3], "children": [2]}));
    set.gltf.add("nodes", json!({"translation": [2, 0, 0]}));
    let unbinds = set
        .gltf
        .accessor(&[1.0, -1.0].map(|x| glam::Mat4::from_translation(Vec3::new(x, 0.0, 3.0))));
    set.gltf.add("skins", json!({"joints": [1, 2], "inverseBindMatrices": unbinds}));
    set
}

#[test]
fn weights_show_as_heat_or_as_mixed_joint_colours() {
    let mut set = skinned();
    set.view.display.coloring = Coloring::Joints;
    set.shoot().assert(0.0, 0.5, joint_color(1).midpoint(joint_color(2)).truncate());
    (set.view.display.coloring, set.view.focus.selected) = (Coloring::Weights, Some(2));
    let photo = set.shoot();
    photo.assert(0.0, 0.5, HEAT_RAMP[2].truncate());
    assert!(photo.at(0.9, 0.5).max_position() == 0 && photo.at(-0.9, 0.5).max_position() == 2);
}

#[test]
fn the_skeleton_shows_through_the_mesh_and_is_picked_before_it() {
    let mut set = skinned();
    let stage = set.stage(&STUDIO.lock().unwrap_or_else(PoisonError::into_inner).0);
    let pick = |view: &View, x: f32, y: f32| {
        stage.pick(view, Vec2::new(200.0 + 100.0 * x, 200.0 - 100.0 * y), Vec2::splat(400.0))
    };
    set.shoot().assert(-0.5, 0.0, Vec3::X);
    assert_eq!(
        pick(&set.view, 0.8, 0.7).map(|picked| (picked.node, picked.vertex.unwrap().vertex)),
        Some((0, 2))
    );
    assert_eq!(pick(&set.view, 1.5, 0.0), None);
    set.view.display.skeleton = true;
    assert!(set.shoot().at(-0.5, 0.0).z > 0.2);
    assert_eq!([-0.5, 0.97].map(|x| pick(&set.view, x, 0.0).unwrap().node), [1, 2]);
}

#[test]
fn a_scene_with_no_mesh_shows_its_skeleton_unasked() {
    let mut set = skinned();
    set.gltf.json["nodes"][0] = json!({});
    assert!(set.shoot().at(-0.5, 0.0).z > 0.2);
}

#[test]
fn the_wireframe_and_normals_are_drawn_on_the_surface() {
    let mut set = skinned();
    set.view.display.look.wireframe = true;
    let photo = set.shoot();
    photo.assert(0.0, 0.0, Vec3::X * 0.3);
    photo.assert(0.5, 0.0, Vec3::X);
    set.view.display.look.normals = true;
    set.view.eye.rotation = glam::Quat::from_rotation_y(1.2);
    set.view.eye.position = set.view.eye.rotation * Vec3::Z * 10.0;
    assert!(set.shoot().0.pixels.iter().any(|&[red, _, blue, _]| blue > 200 && red < 150));
}

#[test]
fn hiding_isolating_and_the_file_s_own_flag_reach_down_the_tree() {
    let mut set = Set::new();
    set.square(unlit(RED), json!({"translation": [0, 0, 1]}));
    set.square(unlit(BLUE), json!({}));
    let parent = set.gltf.add("nodes", json!({"children": [0]}));
    for (focus, expected) in [
        (Focus::default(), Vec3::X),
        (Focus { hidden: [parent].into(), ..Focus::default() }, Vec3::Z),
        (Focus { isolated: Some(1), ..Focus::default() }, Vec3::Z),
        (Focus { isolated: Some(parent), ..Focus::default() }, Vec3::X),
    ] {
        set.view.focus = focus;
        set.shoot().assert(0.0, 0.0, expected);
    }
    set.view.focus = Focus::default();
    set.gltf.json["nodes"][parent]["extensions"] =
        json!({"KHR_node_visibility": {"visible": false}});
    set.shoot().assert(0.0, 0.0, Vec3::Z);
}

#[test]
fn a_view_along_the_ground_shows_it_as_a_line() {
    let mut set = Set::new();
    set.square(unlit(BLUE), json!({"translation": [0, 1, 0]}));
    (set.view.display.look.grid, set.view.eye.focus) = (true, 1.0);
    let photo = set.shoot();
    assert!(photo.at(1.2, 0.0).x > photo.at(1.2, 0.0).z + 0.05, "the red X axis");
    photo.assert(0.0, 1.0, Vec3::Z);
}

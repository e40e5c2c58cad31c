use std::f32::consts::PI;

use glam::Quat;

use super::*;

/// A surface that absorbs nothing cannot be told from an even sky.
#[test]
fn white_surfaces_vanish_in_a_furnace() {
    let mut set = Set::new();
    let finishes = [
        (-1.0, -1.0, 1.0, 0.1),
        (1.0, -1.0, 1.0, 1.0),
        (-1.0, 1.0, 0.0, 0.3),
        (1.0, 1.0, 0.0, 1.0),
    ];
    for (x, y, metallic, roughness) in finishes {
        let material = json!({"pbrMetallicRoughness": {"metallicFactor": metallic, "roughnessFactor": roughness}});
        set.square(
            material,
            json!({"translation": [x, y, 0], "rotation": Quat::from_rotation_y(0.9).to_array()}),
        );
    }
    set.sky(|_, _| Vec3::splat(0.5));
    let photo = set.shoot();
    finishes.into_iter().for_each(|(x, y, ..)| photo.assert(x, y, toned(0.5)));
}

#[test]
fn a_mirror_shows_the_sky_behind_the_camera_and_the_sky_turns() {
    let mut set = Set::new();
    set.square(json!({"pbrMetallicRoughness": {"roughnessFactor": 0}}), json!({}));
    set.sky(|column, _| Vec3::splat(if (16..48).contains(&column) { 0.2 } else { 0.6 }));
    set.view.display.look.surroundings = true;
    for (turn, ahead, behind) in [(0.0, 0.2, 0.6), (PI, 0.6, 0.2)] {
        set.view.display.look.environment_turn = turn;
        let photo = set.shoot();
        photo.assert(1.5, 1.5, toned(ahead));
        photo.assert(0.0, 0.0, toned(behind));
    }
}

#[test]
fn sunlight_follows_the_cosine_law_and_exposure_doubles_it() {
    let mut set = Set::new();
    set.square(lambertian(), json!({}));
    set.light(
        json!({"type": "directional", "intensity": 2}),
        json!({"rotation": Quat::from_rotation_y(PI / 3.0).to_array()}),
    );
    set.shoot().assert(0.0, 0.0, toned(1.0 / PI));
    set.view.display.look.exposure = 1.0;
    set.shoot().assert(0.0, 0.0, toned(2.0 / PI));
}

#[test]
fn a_lamp_follows_the_inverse_square_and_a_spot_its_cone() {
    for (kind, lit_at_the_side) in [("point", true), ("spot", false)] {
        let mut set = Set::new();
        set.square(lambertian(), json!({"scale": [2, 2, 2]}));
        set.light(
            json!({"type": kind, "intensity": 8, "spot": {"outerConeAngle": 0.4}}),
            json!({"translation": [0, 0, 2]}),
        );
        let (photo, x) = (set.shoot(), 24.0 * 4.0 / SIDE as f32);
        photo.assert(0.0, 0.0, toned(2.0 / PI));
        photo.assert(
            x,
            0.0,
            if lit_at_the_side { toned(16.0 / (4.0 + x * x).powf(1.5) / PI) } else { Vec3::ZERO },
        );
    }
}

#[test]
fn every_kind_of_light_casts_a_shadow_where_geometry_says() {
    for kind in ["directional", "point", "spot"] {
        let mut set = Set::new();
        set.square(lambertian(), json!({"scale": [2, 2, 2]}));
        set.square(lambertian(), json!({"translation": [1, 0, 1], "scale": [0.2, 0.2, 0.2]}));
        let place = json!({"translation": [2, 0, 2], "rotation": Quat::from_rotation_y(PI / 4.0).to_array()});
        set.light(
            json!({"type": kind, "intensity": if kind == "directional" { 2 } else { 16 }}),
            place,
        );
        let shadowed = set.shoot();
        set.view.display.look.shadows = false;
        let open = set.shoot();
        open.assert(0.0, 0.0, toned(2f32.sqrt() / PI));
        shadowed.assert(0.0, 0.0, Vec3::ZERO);
        shadowed.assert(0.0, 0.8, open.at(0.0, 0.8));
    }
}

#[test]
fn a_sky_shines_from_straight_above_however_it_is_turned_and_casts_no_shadow() {
    let (mut set, leaning) = (Set::new(), Quat::from_rotation_x(-PI / 6.0).to_array());
    set.square(lambertian(), json!({"rotation": leaning}));
    set.square(lambertian(), json!({"rotation": leaning, "translation": [0, 3, 0]}));
    let sky = json!({"INBETWEEN_project": {"sky": true}});
    set.light(json!({"type": "directional", "intensity": 2, "extensions": sky}), json!({}));
    set.shoot().assert(0.0, 0.0, toned(1.0 / PI));
}

#[test]
fn a_blinding_sun_is_dimmed_unless_that_is_turned_off() {
    let mut set = Set::new();
    set.square(lambertian(), json!({}));
    set.light(json!({"type": "directional", "intensity": 50_000}), json!({}));
    set.shoot().assert(0.0, 0.0, toned(2.5 / PI));
    set.view.display.look =
        Look { dim_blinding_lights: false, exposure: -15.0, ..set.view.display.look };
    set.shoot().assert(0.0, 0.0, toned(50_000.0 / 32_768.0 / PI));
}

/// A normal that leans 37° toward +X and +Y catches a light from that side, whether its frame comes
/// from tangents or from the texture coordinates, and when the node is mirrored or the texture turned.
#[test]
fn a_normal_map_leans_the_same_way_with_and_without_tangents() {
    let leaning = Vec3::new(0.36, 0.48, 0.8);
    for (tangents, mirror) in [(true, 1.0), (false, 1.0), (true, -1.0), (false, -1.0)] {
        let (mut set, mut material) = (Set::new(), lambertian());
        material["normalTexture"] = set
            .texture(&[(leaning * 127.5 + 128.0).extend(255.0).to_array().map(|code| code as u8)]);
        material["normalTexture"]["extensions"] = json!({"KHR_texture_transform": {"rotation": 2}});
        let (normal, tangent) = (
            set.gltf.accessor(&[Vec3::Z; 4]),
            set.gltf.accessor(&[Vec4::new(1.0, 0.0, 0.0, 1.0); 4]),
        );
        let attributes = &mut set.square(material, json!({"scale": [mirror, 1, 1]}))["attributes"];
        (attributes["NORMAL"], attributes["TANGENT"]) =
            (normal.into(), tangents.then_some(tangent).into());
        let toward = Quat::from_rotation_arc(Vec3::Z, leaning * Vec3::new(mirror, 1.0, 1.0));
        set.light(
            json!({"type": "directional", "intensity": 2}),
            json!({"rotation": toward.to_array()}),
        );
        set.shoot().assert(0.0, 0.0, toned(2.0 / PI));
    }
}

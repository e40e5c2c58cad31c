use super::*;

#[test]
fn colour_is_the_product_of_factor_texture_and_vertex() {
    let (mut set, mut material) = (Set::new(), unlit(Vec4::new(1.0, 0.5, 1.0, 1.0)));
    material["pbrMetallicRoughness"]["baseColorTexture"] =
        set.texture(&[[188, 255, 255, 255], [0; 4]]);
    let colors = set.gltf.accessor(&[Vec3::new(1.0, 1.0, 0.25); 4]);
    set.square(material, json!({}))["attributes"]["COLOR_0"] = colors.into();
    let photo = set.shoot();
    photo.assert(-0.5, 0.0, Vec3::new(0.5, 0.5, 0.25));
    photo.assert(0.5, 0.0, Vec3::ZERO);
}

#[test]
fn a_texture_transform_moves_the_set_of_coordinates_that_it_names() {
    let (mut set, mut material) = (Set::new(), unlit(Vec4::ONE));
    let mut texture = set.texture(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
    texture["extensions"] =
        json!({"KHR_texture_transform": {"texCoord": 1, "scale": [2, 1], "offset": [0.4, 0]}});
    material["pbrMetallicRoughness"]["baseColorTexture"] = texture;
    let second = set.gltf.accessor(&[Vec2::splat(0.2); 4]);
    set.square(material, json!({}))["attributes"]["TEXCOORD_1"] = second.into();
    set.shoot().assert(-0.8, 0.0, Vec3::Z);
}

#[test]
fn each_alpha_mode_treats_a_quarter_as_specified() {
    for (mode, cutoff, expected) in [
        ("OPAQUE", 0.5, Vec3::X),
        ("MASK", 0.5, Vec3::Z),
        ("MASK", 0.2, Vec3::X),
        ("BLEND", 0.5, Vec3::new(0.25, 0.0, 0.75)),
    ] {
        let (mut set, mut material) = (Set::new(), unlit(RED.with_w(0.25)));
        (material["alphaMode"], material["alphaCutoff"]) = (mode.into(), cutoff.into());
        set.square(material, json!({"translation": [0, 0, 1]}));
        set.square(unlit(BLUE), json!({}));
        set.shoot().assert(0.0, 0.0, expected);
    }
}

#[test]
fn backs_are_hidden_unless_double_sided_and_a_mirror_keeps_its_front() {
    let (turned, mirrored) = (json!({"rotation": [0, 1, 0, 0]}), json!({"scale": [-1, 1, 1]}));
    for (node, double_sided, expected) in
        [(turned.clone(), false, Vec3::Z), (turned, true, Vec3::X), (mirrored, false, Vec3::X)]
    {
        let (mut set, mut material) = (Set::new(), unlit(RED));
        material["doubleSided"] = double_sided.into();
        set.square(material, node);
        set.square(unlit(BLUE), json!({"translation": [0, 0, -1]}));
        set.shoot().assert(0.0, 0.0, expected);
    }
}

/// Glass passes what Fresnel's equations do not reflect: 1 - ((n - 1) / (n + 1))², head on.
#[test]
fn glass_passes_the_light_of_an_emitter_behind_it() {
    for (ior, passed) in [(1.0, 1.0), (3.0, 0.75)] {
        let mut set = Set::new();
        let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 3}});
        set.square(
            json!({"emissiveFactor": [0.2, 0.2, 0.2], "extensions": strength}),
            json!({"scale": [2, 2, 2]}),
        );
        let glass = json!({"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": ior}});
        set.square(json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": glass}), json!({"translation": [0, 0, 1]}));
        let photo = set.shoot();
        photo.assert(1.5, 0.0, toned(0.6));
        photo.assert(0.0, 0.0, toned(0.6 * passed));
    }
}

#[test]
fn specular_glossiness_can_describe_the_same_metal() {
    let glossy = json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.9, 0.6, 0.2], "glossinessFactor": 0.4});
    let metal = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.9, 0.6, 0.2, 1], "roughnessFactor": 0.6}});
    let mut set = Set::new();
    set.square(metal, json!({"translation": [-1, 0, 0]}));
    set.square(
        json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}),
        json!({"translation": [1, 0, 0]}),
    );
    set.light(json!({"type": "directional"}), json!({}));
    let photo = set.shoot();
    // Head on, GGX reflects f0 / (4 π roughness⁴).
    let expected = Vec3::new(0.9, 0.6, 0.2) / (4.0 * std::f32::consts::PI * 0.6f32.powi(4)) - 0.04;
    photo.assert(-1.0, 0.0, expected);
    photo.assert(1.0, 0.0, expected);
}

#[test]
fn full_quality_blends_the_pixels_that_an_edge_crosses() {
    let mut set = Set::new();
    set.square(unlit(RED), json!({"translation": [1, 0, 1]}));
    set.square(unlit(BLUE), json!({}));
    set.quality = Quality::Full;
    set.shoot().assert(0.0, 0.0, Vec3::new(0.5, 0.0, 0.5));
}

#[test]
fn frosted_glass_glows_with_a_light_behind_it() {
    let mut set = Set::new();
    let glass = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
    set.square(json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.7}, "extensions": glass}), json!({"translation": [0, 0, 1]}));
    set.square(unlit(Vec4::W), json!({"scale": [3, 3, 3]}));
    set.light(json!({"type": "point", "intensity": 0.25}), json!({"translation": [0, 0, 0.5]}));
    set.shoot().assert(0.0, 0.0, toned(0.96 / (4.0 * std::f32::consts::PI * 0.7f32.powi(4))));
}

#[test]
fn a_line_with_no_normals_adds_its_emission_and_an_unlit_material_does_not() {
    let plain = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 0, 1]}});
    for (mut material, green) in [(plain, 0.25), (unlit(Vec4::new(0.5, 0.0, 0.0, 1.0)), 0.0)] {
        let mut set = Set::new();
        material["emissiveFactor"] = json!([0, 0.25, 0]);
        let ends = set.gltf.accessor(&[Vec3::NEG_X, Vec3::X]);
        let line = set.square(material, json!({}));
        (line["mode"], line["attributes"]) = (1.into(), json!({"POSITION": ends}));
        set.shoot().assert(0.0, 0.0, Vec3::new(0.5, green, 0.0));
    }
}

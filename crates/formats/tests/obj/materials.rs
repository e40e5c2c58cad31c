//! Libraries, and the textures that they name.

use glam::{Vec2, Vec4};
use inbetween_core::{AlphaMode, Material, Slot, Wrap};
use inbetween_formats::{Journal, Picture};

use super::*;

fn painted() -> String {
    format!("mtllib a.mtl\n{SQUARE}vt 0 0\nusemtl Paint\nf 1/1 2/1 3/1")
}

fn material(statements: &str) -> Material {
    let library = format!("newmtl Paint\n{}", statements.replace(", ", "\n"));
    open(painted(), &[("a.mtl", library.as_bytes())]).materials.remove(0)
}

fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    Picture { width: pixels.len() as u32, height: 1, pixels: pixels.into() }.to_png()
}

#[test]
fn a_material_with_no_specular_colour_is_purely_diffuse_and_glows_by_its_radiance() {
    for statements in ["Ns 90, Ni 1.4", "Ks 0 0 0, illum 4", "Ks 1 1 1, illum 1"] {
        let own = material(&format!("Kd 0.5 0.25 0.125, Ke 16 12 4, {statements}"));
        assert_eq!(own.base_color, Vec4::new(0.5, 0.25, 0.125, 1.0));
        assert_eq!([own.metallic, own.roughness, own.specular_strength], [0.0, 1.0, 0.0]);
        assert_eq!(own.emissive * own.emissive_strength, Vec3::new(16.0, 12.0, 4.0));
        assert!(!own.double_sided && own.transmission == 0.0);
    }
}

#[test]
fn gloss_mirrors_glass_and_physical_factors_are_told_apart() {
    let finish =
        |own: &Material| [own.metallic, own.roughness, own.transmission, own.specular_strength];
    assert_eq!(finish(&material("Kd 0.01, Ks 0.25, Ns 30")), [0.0, 0.5, 0.0, 0.5]);
    assert_eq!(finish(&material("Kd 0.9, Pr 0.25, Pm 0.75, Ns 900")), [0.75, 0.25, 0.0, 1.0]);
    let mirror = material("Kd 0.01, Ks 0.9 0.8 0.7, illum 5");
    assert!(finish(&mirror) == [1.0, 0.0, 0.0, 1.0] && mirror.base_color.y == 0.8);
    let glass = material("Kd 0, Tf 0.5 1 1, Ni 1.33, d 0.25, illum 7");
    assert_eq!(finish(&glass), [0.0, 0.0, 0.75, 1.0]);
    assert!(glass.ior == 1.33 && glass.base_color == Vec4::new(0.5, 1.0, 1.0, 1.0));
    for statements in ["d 0.75", "Tr 0.25", "Tr 1, d 0.75", "d 0.75, Tr 1"] {
        let veil = material(statements);
        assert!(veil.alpha_mode == AlphaMode::Blend && veil.base_color.w == 0.75, "{statements}");
    }
}

#[test]
fn textures_are_found_and_embedded_with_their_options() {
    let library = "newmtl Paint\nKd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 0.25 -clamp on maps\\old oak.png\n\
                   map_d -mm 0 1 C:\\Users\\someone\\holes.png\nmap_Ke maps/old oak.png\n\
                   norm -bm 0.5 \"maps/old oak.png\"";
    let files = [
        ("a.mtl", library.as_bytes()),
        ("maps/old oak.png", &png(&[[9, 8, 7, 255]])),
        ("holes.png", &png(&[[0, 0, 0, 255], [255; 4]])),
    ];
    let opened = try_open(painted(), &files).unwrap();
    assert!(opened.notices.is_empty() && opened.companions.len() == 3);
    let (document, own) = (&opened.document, &opened.document.materials[0]);
    let color = own.textures[Slot::BaseColor as usize].unwrap();
    assert_eq!([color.scale, color.offset], [Vec2::new(2.0, 4.0), Vec2::new(0.5, -3.25)]);
    let texture = &document.textures[color.texture];
    assert_eq!(texture.sampler.wrap, [Wrap::Clamp; 2]);
    let picture = Picture::decode(document.images[texture.images[0]].bytes.as_ref().unwrap());
    assert_eq!(picture.unwrap().pixels, [[9, 8, 7, 0], [9, 8, 7, 255]]);
    assert!(own.alpha_mode == AlphaMode::Mask && own.base_color == Vec4::ONE);
    assert!(own.emissive == Vec3::ONE && own.normal_scale == 0.5 && document.images.len() == 2);
}

#[test]
fn libraries_may_be_several_and_have_spaces_in_their_names() {
    let obj = painted().replace("a.mtl", "the first.mtl more/second.mtl");
    let files = [
        ("the first.mtl", &b"newmtl Other"[..]),
        ("more/second.mtl", b"newmtl Paint\nmap_Kd a.png\nnewmtl Paint\nKd 0"),
        ("more/a.png", &png(&[[1; 4]])),
    ];
    assert_eq!(open(obj, &files).images.len(), 1);
}

#[test]
fn what_is_missing_costs_a_notice_and_is_watched_for() {
    for (library, told) in [
        (None, "line 1: materials are missing: \"a.mtl\" cannot be read: there is no such file"),
        (Some("newmtl Other"), "line 7: no library has the material \"Paint\""),
        (Some("newmtl Paint\nmap_Kd a.png"), "a.mtl, line 2: a texture is missing: \"a.png\""),
        (Some("newmtl Paint\nmap_d a.mtl"), "\"a.mtl\" cannot be decoded"),
        (Some("newmtl Paint\nbump a.png"), "\"bump\" is not understood"),
        (Some("newmtl Paint\nKd 0.8 0.8 2"), "\"Kd\" is out of its range"),
    ] {
        let files = Vec::from_iter(library.map(|text| ("a.mtl", text.as_bytes())));
        let Opened { document, notices, companions, .. } = try_open(painted(), &files).unwrap();
        assert!(notices.len() == 1 && notices[0].to_string().contains(told), "{notices:?}");
        assert!(companions[0].ends_with("a.mtl") && document.materials[0].base_color.x == 0.8);
    }
}

#[test]
fn a_save_and_the_journal_need_none_of_the_files_that_were_read() {
    let files = [("a.mtl", &b"newmtl Paint\nmap_Kd a.png"[..]), ("a.png", &png(&[[1; 4]]))];
    let (document, folder) = (open(painted(), &files), folder_with(&[]));
    let is_same = |other: &Document| {
        (&other.meshes, &other.materials, &other.images)
            == (&document.meshes, &document.materials, &document.images)
    };
    for path in ["b.glb", "b.gltf"].map(|name| folder.path().join(name)) {
        assert_eq!(inbetween_formats::save(&document, &path).unwrap(), []);
        assert!(is_same(&inbetween_formats::open(&path).unwrap().document));
    }
    assert!(inbetween_formats::save(&document, &folder.path().join("a.obj")).is_err());
    let mut journal = Journal::start(folder.path(), &document, true).unwrap();
    journal.record(&inbetween_formats::Entry::Unsaved(true)).unwrap();
    journal.secure_base();
    drop(journal);
    assert!(is_same(&Journal::abandoned(folder.path()).remove(0).recover().unwrap().0.document));
}

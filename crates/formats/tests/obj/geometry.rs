//! Objects, faces and their corners.

use std::f32::consts::TAU;

use glam::{Quat, Vec2};
use inbetween_core::Topology;

use super::*;

#[test]
fn each_object_and_group_is_a_node_with_a_primitive_for_each_material() {
    let obj = format!(
        "mtllib a.mtl\n{SQUARE}f 1 2 3\no Left wing # port\nusemtl Material #1\nf 1 2 3\n\
         usemtl b\nf 1 3 4\nusemtl Material #1\nf 1 2 4\ng Flap\nf 2 3 4\no Unused\n\
         o Left wing\nl 1 2 3\np 4\n"
    );
    let document = open(obj, &[("a.mtl", b"newmtl Material #1\nnewmtl b\nnewmtl unused")]);
    let nodes = document.nodes.iter().map(|node| (&*node.name, node.parent));
    assert!(nodes.eq([("a", None), ("Left wing", None), ("Flap", Some(1))]));
    let wing = document.meshes[1].primitives.iter().map(|primitive| {
        let material = &*document.materials[primitive.material.unwrap()].name;
        (material, primitive.topology, primitive.indices.to_vec())
    });
    assert_eq!(
        Vec::from_iter(wing),
        [
            ("Material #1", Topology::Triangles, vec![0, 1, 2, 0, 1, 3]),
            ("b", Topology::Triangles, vec![0, 1, 2]),
            ("Material #1", Topology::Lines, vec![0, 1, 1, 2]),
            ("Material #1", Topology::Points, vec![0]),
        ]
    );
    assert_eq!(only_primitive(SQUARE).topology, Topology::Points);
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let plain = format!("o Tür\n{SQUARE}f 1 2 3 4\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(unit))
    };
    let expected = open(&plain, &[]).meshes;
    for variant in [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into(),
        format!("\u{feff}{plain}\u{1a}").into(),
        plain.replace(' ', " \t").replace('\n', " # C:\\\n\n  ").into(),
        plain.replace("f 1 2", "f 1 \\\r\n2\\\n").into(),
        plain.replace("f 1 2 3 4\n", "f -4 -3// -2/ -1").into(),
        plain.replace("v 1 1 0", "v +1. 10e-1 .0 1").into(),
        plain.replace(' ', "\u{a0}").replace('\n', "\0\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(open(&variant, &[]).meshes, expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn corners_carry_their_coordinates_normals_and_colours() {
    let primitive = only_primitive(
        "v 0 0 0\nv 1 0 0 1 0.5 0\nv 0 1 0\nvt 0.25 0.25\nvt 1\nvn 0 3 4\nvn nan nan nan\n\
         f 1/1/1 2/2/-2 3/1/2",
    );
    assert_eq!(primitive.uv_sets[0][..], [[0.25, 0.75], [1.0, 1.0], [0.25, 0.75]]);
    let normals = primitive.normals.unwrap();
    assert!(Vec3::from(normals[1]).abs_diff_eq(Vec3::new(0.0, 0.6, 0.8), 1e-6));
    assert_eq!(normals[2], [0.0, 0.0, 1.0]);
    let colors = primitive.colors.unwrap();
    assert!(colors[0] == [1.0; 4] && (colors[1][1] - 0.214).abs() < 1e-3);
    let in_bytes = only_primitive("v 0 0 0 255 128 0").colors.unwrap();
    assert!((in_bytes[0][1] - 0.216).abs() < 1e-3);
}

#[test]
fn faces_are_flat_unless_they_share_a_smoothing_group() {
    let fold = |first: &str, second: &str| {
        only_primitive(&format!("{SQUARE}v 0 0 1\ns {first}\nf 1 2 3 4\ns {second}\nf 1 4 5"))
    };
    let at_origin = |primitive: Primitive| {
        let all = primitive.positions.iter().zip(primitive.normals.iter().flat_map(|it| it.iter()));
        Vec::from_iter(
            all.filter(|(at, _)| **at == [0.0; 3]).map(|(_, &normal)| Vec3::from(normal)),
        )
    };
    assert!(fold("off", "0").normals.is_none());
    assert_eq!(at_origin(fold("1", "2")), [Vec3::Z, Vec3::X]);
    assert_eq!(at_origin(fold("1", "off")), [Vec3::Z, Vec3::X]);
    let smooth = at_origin(fold("7", "7"));
    assert!(smooth.len() == 1 && smooth[0].abs_diff_eq((Vec3::X + Vec3::Z).normalize(), 1e-6));
}

/// Triangles that all face one way and have an outline's area between them must tile it.
#[track_caller]
fn assert_tiled(outline: &[Vec2], turn: Quat) {
    let vertex = |at: &Vec2| turn * at.extend(0.0);
    let vertices = outline.iter().map(vertex).map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let face = (1..=outline.len()).map(|corner| format!(" {corner}"));
    let cut =
        triangles(&only_primitive(&String::from_iter(vertices.chain(["f".into()]).chain(face))));
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let area: f64 = edges.map(|(a, b)| a.as_dvec2().perp_dot(b.as_dvec2())).sum();
    let areas = cut.iter().map(|&[a, b, c]| f64::from((b - a).cross(c - a).dot(turn * Vec3::Z)));
    assert_eq!(cut.len(), outline.len() - 2);
    assert!((areas.clone().sum::<f64>() / area - 1.0).abs() < 1e-4, "{outline:?}");
    assert!(areas.into_iter().all(|own| own / area > -1e-6), "{outline:?}");
}

#[test]
fn any_simple_polygon_is_tiled_by_its_triangles() {
    let mut rng = fastrand::Rng::with_seed(4);
    for case in 0..400 {
        let count = rng.u16(4..40);
        let star = |rng: &mut fastrand::Rng, at: u16| {
            Vec2::from_angle(TAU * f32::from(at) / f32::from(count)) * (0.05 + rng.f32())
        };
        // A skyline has corners in line with each other, and with its diagonals.
        let tower = |rng: &mut fastrand::Rng, at: u16| {
            let height = f32::from(rng.u8(1..4));
            [at, at + 1].map(|x| Vec2::new(f32::from(x), height))
        };
        let mut outline = if case % 2 == 0 {
            Vec::from_iter((0..count).map(|at| star(&mut rng, at)))
        } else {
            let towers = (0..count).flat_map(|at| tower(&mut rng, at));
            Vec::from_iter(towers.chain([Vec2::X * f32::from(count), Vec2::ZERO]))
        };
        outline.dedup();
        let first = rng.usize(..outline.len());
        outline.rotate_left(first);
        let axis = Vec3::from([(); 3].map(|()| rng.f32() - 0.5));
        assert_tiled(&outline, Quat::from_scaled_axis(axis * if case % 4 < 2 { 9.0 } else { 0.0 }));
    }
}

#[test]
fn a_wall_with_a_slit_to_its_window_and_a_gear_of_many_teeth_are_tiled() {
    let wall = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)];
    assert_tiled(&wall.map(|(x, y): (u8, u8)| Vec2::new(x.into(), y.into())), Quat::IDENTITY);
    let tooth =
        |at: u16| Vec2::from_angle(TAU * f32::from(at) / 1e4) * (1.0 + 0.01 * f32::from(at % 2));
    assert_tiled(&Vec::from_iter((0..10_000).map(tooth)), Quat::IDENTITY);
}

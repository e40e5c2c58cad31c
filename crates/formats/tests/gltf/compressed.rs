//! Files from other people's encoders, against the plain file that they were made from.

use inbetween_formats::Picture;

use super::*;

fn document(name: &str) -> Document {
    let opened = open_bytes(Path::new(name), fixture(name)).unwrap();
    assert_eq!(opened.notices, [], "{name}");
    opened.document
}

/// The codecs reorder vertices, so triangles are matched by their centres. Weights are cut to 8
/// bits, which is 0.4% of the metre that the joints move apart.
#[test]
fn compressed_meshes_pose_as_the_plain_one() {
    let corners = |name: &str| {
        let document = document(name);
        let (posed, primitive) = (positions(&document, 0.7), &document.meshes[0].primitives[0]);
        let normals = primitive.normals_or_computed();
        let describe = |vertex: usize| {
            (
                posed[vertex],
                Vec3::from(normals[vertex]),
                glam::Vec2::from(primitive.uv_sets[0][vertex]).extend(0.0),
            )
        };
        let mean = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| describe(corner as usize));
            [a.0 + b.0 + c.0, a.1 + b.1 + c.1, a.2 + b.2 + c.2].map(|sum| sum / 3.0)
        };
        Vec::from_iter(primitive.triangles().iter().map(mean))
    };
    let plain = corners("plain");
    for name in ["draco", "meshopt"] {
        let decoded = corners(name);
        assert_eq!(decoded.len(), plain.len());
        for [position, normal, uv] in &plain {
            let same = |other: &[Vec3; 3]| {
                other[0].distance(*position) < 4e-3
                    && other[1].distance(*normal) < 0.02
                    && other[2].distance(*uv) < 1e-3
            };
            assert!(decoded.iter().any(same), "{name} lacks the triangle at {position}");
        }
    }
}

#[test]
fn compressed_textures_decode_to_the_plain_one() {
    let picture = |name: &str| {
        let document = document(name);
        Picture::decode(document.images[document.textures[0].images[0]].bytes.as_ref().unwrap())
            .unwrap()
    };
    let plain = picture("plain");
    for (name, allowed) in [("webp", 0), ("uastc", 2), ("etc1s", 10)] {
        let decoded = picture(name);
        let channels = decoded.pixels.as_flattened().iter().zip(plain.pixels.as_flattened());
        let worst = channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(decoded.pixels.len() == 256 && worst <= allowed, "{name} is off by {worst}");
    }
}

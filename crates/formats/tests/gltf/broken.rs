//! Files that are refused.

use super::*;

#[test]
fn an_error_names_the_file_the_json_path_and_the_cause() {
    let cases = [
        ("/asset/version", json!("1.0"), "/asset/version", "only glTF 2"),
        ("/nodes/0/mesh", json!(7), "/nodes/0/mesh", "there is no mesh 7"),
        ("/nodes/0/mesh", json!("a"), "/nodes/0/mesh", "expected a whole number"),
        ("/nodes/1", json!({"children": [1]}), "/nodes/1/children", "its own ancestor"),
        ("/nodes/1", json!({"children": [2, 2]}), "/nodes/1/children/1", "only one parent"),
        ("/nodes/2/translation", json!([1, 2]), "/nodes/2/translation", "a list of 3 numbers"),
        ("/accessors/0/count", json!(4), "/accessors/0", "buffer view has only 36 bytes"),
        (
            "/accessors/1/count",
            json!(2),
            "/meshes/0/primitives/0/attributes/JOINTS_0",
            "has 3 positions",
        ),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "/meshes/0/primitives/0/attributes/POSITION",
            "3 are needed",
        ),
        (
            "/accessors/0",
            json!({"count": 4e9, "type": "VEC3", "componentType": 5126}),
            "/accessors/0",
            "too many",
        ),
        ("/bufferViews/0/byteOffset", json!(4096), "/bufferViews/0", "buffer 0 has only"),
        ("/buffers/0", json!({"uri": "http://example.invalid/a.bin"}), "/buffers/0/uri", "network"),
        ("/buffers/0", json!({"uri": "."}), "/buffers/0/uri", "a folder"),
        ("/skins/0/joints", json!([1]), "/nodes/0/skin", "weights for joint 1"),
        ("/accessors/4/count", json!(5), "/animations/0/samplers/0/output", "need 6"),
        (
            "/animations/0/channels/0/target/node",
            json!(3),
            "/animations/0/channels/0/target/node",
            "no node 3",
        ),
    ];
    for (pointer, value, place, cause) in cases {
        let mut gltf = skinned([Vec4::Y; 3]);
        animate(&mut gltf, json!({"node": 1, "path": "scale"}), &[0.0, 1.0], &[1.0; 6]);
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        let message = try_open(&gltf).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("test.glb: {place}: ")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_file_that_is_not_gltf_says_what_it_is() {
    let whole = triangle().to_glb();
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"Kaydara FBX Binary", "not glTF"),
        (b"{\"a\": 1}", "JSON but not glTF"),
        (b"{\n \"asset\": }", "line 2, column 11"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (&whole[..whole.len() - 5], "cut short"),
    ];
    for (bytes, cause) in cases {
        let message = open_bytes(Path::new("a.glb"), bytes.to_vec()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// Whatever opens must also pose and decode, since the rest of the program trusts a document.
#[test]
fn damage_never_panics() {
    let mut rng = fastrand::Rng::with_seed(5);
    let (mut opened, mut refused) = (0, 0);
    for name in ["plain", "draco", "meshopt", "webp", "uastc", "etc1s"] {
        let whole = fixture(name);
        for _ in 0..300 {
            let mut bytes = whole.clone();
            for _ in 0..rng.usize(1..4) {
                // A digit stays a digit, so that the JSON still parses and the damage goes deep.
                let byte = &mut bytes[rng.usize(..whole.len())];
                *byte = if byte.is_ascii_digit() { rng.u8(b'0'..=b'9') } else { rng.u8(..) };
            }
            match open_bytes(Path::new(name), bytes) {
                Ok(mut file) => {
                    file.check_images();
                    positions(&file.document, 0.5);
                    opened += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(opened > 100 && refused > 100, "{opened} opened and {refused} were refused");
}

//! Files that cannot be read.

use super::*;

#[test]
fn an_error_names_the_file_the_line_and_the_cause() {
    for (last, told) in [
        ("f 1 2 5", "there is no vertex 5: 4 come before"),
        ("f 0 1 2", "there is no vertex 0"),
        ("f 1 2 -5", "there is no vertex -5"),
        ("f 1/1 2/1 3/1", "there is no texture coordinate 1"),
        ("f 1 2 3.5", "expected the number of a vertex, but found \"3.5\""),
        ("f 1 \\\n2", "a face needs at least 3 vertices, but has 2"),
        ("v 1 2", "\"v\" takes 3 or 4 or 6 or 7 numbers, but has 2"),
        ("v 0,5 1 2", "expected a number, but found \"0,5\""),
        ("v 1e39 1 2", "expected a number within"),
        ("{\"asset\": 1}", "expected a keyword"),
    ] {
        let error = try_open(format!("{SQUARE}\r\n{last}"), &[]).unwrap_err().to_string();
        assert!(error.contains(&format!("a.obj: line 6: {told}")), "{error}");
    }
    let library = [("a.mtl", &b"newmtl a\nKd red"[..])];
    let error = try_open(format!("mtllib a.mtl\n{SQUARE}"), &library).unwrap_err();
    assert!(error.to_string().contains("a.mtl: line 2: expected a number"), "{error}");
    assert_eq!(try_open("", &[]).unwrap_err().cause, "the file is empty");
    assert_eq!(try_open("# nothing\n", &[]).unwrap_err().cause, "the file has no vertices");
}

#[test]
fn a_damaged_file_opens_with_sound_numbers_or_is_refused_with_its_line() {
    let obj = format!(
        "mtllib a.mtl\n{SQUARE}v 0.5 0.2 0 1 0 1\nvt 0 1\nvn 0 0 1\no a\nusemtl b\ns 1\n\
         f 1 5 2 3 4\ng c\nf 1/1/1 2/1/1 -1/1/1\ns off\nf 4 3 2 5 1 3\nl 1 2 3\n"
    );
    let mtl = "newmtl b\nKd 1 1 1\nKs 1 0 0\nKe 2 1 0\nNs 9\nNi 2\nd 1\nillum 2\nmap_Kd -s 1 1 -o 1 1 a.png\n";
    let picture = inbetween_formats::Picture { width: 1, height: 1, pixels: vec![[9; 4]] }.to_png();
    let words =
        ["", "0", "-1", "2", "7", "3e38", "-3e38", "1e-44", "nan", "/", "\\\n", "#", "é", "\n"];
    let (mut rng, mut opened) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..1500 {
        let [obj, mtl] = [&*obj, mtl].map(|text| {
            let mut all = Vec::from_iter(text.split(' '));
            for _ in 0..rng.u8(..3) {
                let at = rng.usize(..all.len());
                all[at] = words[rng.usize(..words.len())];
            }
            all.join(" ")
        });
        match try_open(&obj, &[("a.mtl", mtl.as_bytes()), ("a.png", &picture)]) {
            Err(error) => assert!(error.place.starts_with("line "), "{error}\n{obj}\n{mtl}"),
            Ok(Opened { document, .. }) => {
                let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
                let mut normals = primitives.flat_map(|it| &it.normals).flat_map(|it| it.iter());
                assert!(normals.all(|&normal| Vec3::from(normal).is_normalized()), "{obj}");
                opened += 1;
            }
        }
    }
    assert!((150..1350).contains(&opened), "{opened}");
}

//! `inbetween graph` and `inbetween balance`

use serde_json::Value;

use crate::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.run("example capture -o figure.glb");
    folder
}

/// The exit status and the standard error of a walk along a path.
fn walk(folder: &Folder, path: &[u8]) -> (i32, String) {
    std::fs::write(folder.path("path.txt"), path).unwrap();
    let output = folder.command("graph figure.glb --path path.txt -o walk.glb").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_walk_is_the_last_clip_and_ends_where_the_path_does() {
    let folder = folder();
    std::fs::write(folder.path("path.txt"), "1 1\n1 4\n4 6\n").unwrap();
    let said = folder.run("graph figure.glb --path path.txt -o walk.glb --matrix matrix.png");
    assert!(said.starts_with("graph: 3 takes") && said.contains("\nwalk: "), "{said}");
    let pose: Value =
        serde_json::from_str(&folder.run("pose walk.glb --clip 3 --time 100")).unwrap();
    let [x, z] = [12, 14].map(|index| pose["nodes"][0][index].as_f64().unwrap());
    assert!((x - 4.0).hypot(z - 6.0) < 0.2, "{x} {z}");
    let matrix = image::open(folder.path("matrix.png")).unwrap().to_rgb8();
    assert!(matrix.pixels().any(|pixel| pixel.0 == [70, 255, 130]));
}

#[test]
fn a_path_reads_the_same_however_it_is_spelt() {
    let folder = Folder::new();
    let read = |text: &str| {
        std::fs::write(folder.path("path.txt"), text).unwrap();
        inbetween_formats::read_floor_path(&folder.path("path.txt")).map_err(|it| it.to_string())
    };
    for text in [
        "0 -1.5\n2.25 3",
        "\u{feff}# start\r\n0\t-1.5\r\n\r\n2.25 3 # end\r\n",
        "My path\nx,z\n0,-1.5\n2.25,3\n,\n",
        "z;x\n-1,5;0\n3;2,25\n",
        "(0, -1.5)\n\"2.25\",\"3\"",
    ] {
        assert_eq!(read(text).unwrap(), [[0.0, -1.5], [2.25, 3.0]].map(glam::Vec2::from), "{text}");
    }
    for (text, cause) in [
        ("0 0\n1 0 2\n", "line 2: a point is two numbers"),
        ("0 0\n\n1 nan\n", "line 3: expected a number"),
        ("O 0\n1 1\n2 2\n", "line 1: expected a number"),
        ("1 1\n1 1\n", "two different points"),
        ("", "two different points"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn a_bad_path_writes_nothing() {
    let folder = folder();
    for (path, cause) in
        [("0 0\nfive 0\n", "path.txt: line 2"), ("0 0\n90000 0\n", "path.txt: the path is longer")]
    {
        let (status, said) = walk(&folder, path.as_bytes());
        assert!(status == 1 && said.contains(cause) && !folder.path("walk.glb").exists(), "{said}");
    }
}

#[test]
fn balance_prints_the_series_and_corrects_a_keyed_jump() {
    let folder = folder();
    let key = |(time, y, z): (f32, f32, f32)| {
        format!(
            r#"{{"op": "set-key", "clip": 3, "node": "Hips", "property": "translation", "time": {time}, "value": [0, {}, {z}]}}"#,
            0.99 + y
        )
    };
    let keys =
        [(0.0, 0.0, 0.0), (0.5, 0.0, 0.0), (0.9, 0.3, 0.5), (1.3, 0.0, 1.0), (2.0, 0.0, 1.0)]
            .map(key);
    std::fs::write(
        folder.path("jump.jsonl"),
        format!("{{\"op\": \"new-clip\"}}\n{}", keys.join("\n")),
    )
    .unwrap();
    folder.run("edit figure.glb --script jump.jsonl -o jump.glb");
    assert!(folder.run("balance jump.glb --clip 3 -o free.glb").contains("corrected"));
    let report: Value =
        serde_json::from_str(&folder.run("balance free.glb --clip 3 --json")).unwrap();
    assert!((report["flights"][0]["fall_m_s2"].as_f64().unwrap() - 9.81).abs() < 0.1);
    let table = folder.run("balance free.glb --clip 3 --mass 50");
    assert_eq!(table.lines().count(), 1 + report["frames"].as_array().unwrap().len());
    assert!(table.starts_with("frame,time,x,y,z,px,py,pz,lx,ly,lz,flight\n"));
}

#[test]
fn the_benchmark_joins_and_walks_its_takes() {
    let line: Value = serde_json::from_str(&Folder::new().run("bench graph 600 --json")).unwrap();
    assert!(
        line["frames"] == 600
            && line["kept_frames"].as_u64() > Some(500)
            && line["walk"].is_string(),
        "{line}"
    );
}

//! `light`, and `render --light radiosity`.

use crate::Folder;

/// A cube that glows and reflects alike everywhere, with sensors on its floor and in its air.
fn furnace() -> Folder {
    let (folder, mut obj) = (Folder::new(), String::from("mtllib furnace.mtl\nusemtl glow\n"));
    (0..8).for_each(|corner| {
        obj += &format!("v {} {} {}\n", corner & 1, corner >> 1 & 1, corner >> 2)
    });
    obj += "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n";
    for (name, text) in [
        ("furnace.obj", &*obj),
        ("furnace.mtl", "newmtl glow\nKd 0.5 0.8 0\nKe 1 1 1\n"),
        ("at.pts", "0.4 0.001 0.5 0 1 0\n0.5 0.5 0.5 1 1 0\n"),
    ] {
        std::fs::write(folder.path(name), text).unwrap();
    }
    folder
}

fn numbers(printed: &str) -> Vec<f32> {
    printed.split([' ', ',', '\n']).filter_map(|word| word.parse().ok()).collect()
}

#[track_caller]
fn assert_lux(found: &[f32], over_pi: [f32; 3]) {
    let mut pairs = found.iter().zip(over_pi.into_iter().cycle());
    assert!(
        !found.is_empty()
            && pairs.all(|(lux, times)| (lux / times / std::f32::consts::PI - 1.0).abs() < 0.02),
        "{found:?}"
    );
}

#[test]
fn sensors_read_the_closed_form_of_a_furnace() {
    let folder = furnace();
    let light =
        |more: &str| numbers(&folder.run(&format!("light furnace.obj --patch-size 0.25 {more}")));
    let twice = light("--sensors at.pts --time 0 --time 1");
    assert_eq!((twice.len(), &twice[..6]), (12, &twice[6..]));
    assert_lux(&twice, [2.0, 5.0, 1.0]);
    assert_lux(&light("--sensors at.pts --bounces 1"), [1.5, 1.8, 1.0]);
    let shown = light("--sensors at.pts --rays 0");
    assert_lux(&shown[..3], [2.0, 5.0, 1.0]);
    assert!(shown[3..].iter().all(|lux| lux.is_nan()));

    let residuals = light("--residuals --adaptive false --matrix f.png");
    assert!((residuals[5] - (0.25 + 0.64) / 1.3).abs() < 0.01, "{residuals:?}");
    // No patch sees its own wall.
    let matrix = image::open(folder.path("f.png")).unwrap().into_rgb8();
    assert_eq!(matrix.dimensions(), (96, 96));
    assert!(matrix.enumerate_pixels().all(|(x, y, pixel)| x / 16 != y / 16 || pixel.0 == [0; 3]));
    assert!(matrix.pixels().filter(|pixel| pixel.0 != [0; 3]).count() > 96 * 20);
}

#[test]
fn a_call_that_cannot_be_met_says_why() {
    let folder = furnace();
    for (arguments, code, words) in [
        ("light furnace.obj", 2, "no light meter"),
        ("light furnace.obj --sensors furnace.mtl", 1, "furnace.mtl: line 1"),
        ("light furnace.obj --matrix f.jpg", 2, ".png"),
        ("light furnace.obj --sensors at.pts --patch-size 0.0001", 1, "furnace.obj: "),
        ("render furnace.obj -o a.png --bounces 2", 2, "--light radiosity"),
        (
            "render furnace.obj -o a.png --light radiosity --size 9x9 --form-factors 9,0",
            2,
            "outside",
        ),
    ] {
        let output = folder.command(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(code) && said.contains(words), "{arguments}: {said}");
    }
}

#[test]
fn a_lit_frame_does_not_depend_on_those_before_it() {
    let folder = Folder::new();
    folder.run("example doorway -o door.glb");
    let render = |more: &str| {
        folder.run(&format!("render door.glb --light radiosity --camera Camera --size 96x54 --patch-size 0.7 --adaptive false --fps 1 {more}"))
    };
    render("--frames 1..3 -o run-#.png");
    render("--frames 2..2 -o alone-#.png");
    let picture = |name: &str| image::open(folder.path(name)).unwrap().into_rgb8();
    assert!(picture("run-2.png") == picture("alone-2.png"));
    let brightest = |name: &str| picture(name).into_raw().into_iter().max().unwrap();
    assert!(brightest("run-1.png") > 200 && brightest("run-3.png") < 3);
}

#[test]
fn the_benchmark_gets_back_to_the_light_after_each_edit() {
    let folder = Folder::new();
    std::fs::write(folder.path("coarse.jsonl"), r#"{"op": "set-lighting", "patch-size": 0.06}"#)
        .unwrap();
    folder.run("example cornell -o box.glb");
    folder.run("edit box.glb --script coarse.jsonl -o box.glb");
    let line: serde_json::Value =
        serde_json::from_str(&folder.run("bench light box.glb --json")).unwrap();
    for edit in ["colour", "emission", "move"] {
        let error = |when: &str| line[format!("{edit}_error{when}")].as_f64().unwrap();
        assert!(error("_before") > 0.05 && error("") <= 0.02, "{line}");
    }
}

//! The ocean and the integrators, through the commands.

use glam::Vec3;
use serde_json::{Value, json};

use crate::Folder;

fn set(node: &str, property: &str, value: impl Into<Value>) -> Value {
    json!({"op": "set-value", "node": node, "property": property, "value": value.into()})
}

fn point(numbers: &Value) -> Vec3 {
    serde_json::from_value::<[f32; 3]>(numbers.clone()).unwrap().into()
}

impl Folder {
    /// Writes an example, with some edits, as `scene.glb`.
    fn vary(&self, example: &str, edits: &[Value]) {
        let script = String::from_iter(edits.iter().map(|edit| format!("{edit}\n")));
        std::fs::write(self.path("changes.jsonl"), script).unwrap();
        self.run(&format!("example {example} -o scene.glb"));
        if !edits.is_empty() {
            self.run("edit scene.glb --script changes.jsonl -o scene.glb");
        }
    }

    fn posed_scene(&self, time: f64) -> Value {
        serde_json::from_str(&self.run(&format!("pose scene.glb --time {time}"))).unwrap()
    }
}

#[test]
fn an_ocean_s_grid_is_placed_by_its_node() {
    let folder = Folder::new();
    let grid = |at: [f32; 3], scale: f32| {
        let edits = [
            set("Ocean", "cells", 8),
            set("Ocean", "translation", at),
            set("Ocean", "scale", [scale; 3]),
        ];
        folder.vary("ocean", &edits);
        let ocean = folder.posed_scene(1.0)["oceans"][0].take();
        assert_eq!((&ocean["cells"], ocean["foam"].as_array().unwrap().len()), (&json!(8), 81));
        Vec::from_iter(ocean["positions"].as_array().unwrap().iter().map(point))
    };
    let (plain, placed) = (grid([0.0; 3], 1.0), grid([1.0, 2.0, 3.0], 0.5));
    assert!(
        plain.iter().any(|it| it.y.abs() > 0.3) && (plain[0].distance(plain[8]) - 40.0).abs() < 3.0
    );
    let moved = plain.iter().map(|&it| 0.5 * it + Vec3::new(1.0, 2.0, 3.0));
    assert!(moved.zip(placed).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
}

/// The example's beacon has a red band from 2.6 to 4.4 m, and a red gallery and roof above 6 m.
#[test]
fn water_hides_what_is_under_it_and_reaches_the_horizon_or_fades() {
    let folder = Folder::new();
    let shoot = |edits: &[Value]| {
        folder.vary("ocean", edits);
        folder.run("render scene.glb --camera Camera --time 1 --size 240x136 -o sea.png");
        folder.picture("sea.png")
    };
    let is_blue = |pixel: &image::Rgba<u8>| pixel[2].saturating_sub(pixel[0]) > 20;
    let reds = |picture: &image::RgbaImage| {
        let is_red = |pixel: &image::Rgba<u8>| pixel[0] / 2 > pixel[1];
        [0..48, 48..136].map(|rows| {
            picture.enumerate_pixels().filter(|(_, y, it)| rows.contains(y) && is_red(it)).count()
        })
    };
    let open = shoot(&[]);
    assert!((0..136).filter(|&y| is_blue(open.get_pixel(2, y))).count() > 120);
    assert!(reds(&open).iter().all(|&count| count > 10), "{:?}", reds(&open));
    // The sun still glitters to an eye that is lower than the waves are high.
    let glitter = |picture: &image::RgbaImage| {
        picture.rows().skip(70).flatten().filter(|it| it[0] > 200 && it[1] > 180).count()
    };
    assert!(glitter(&shoot(&[set("Ocean", "translation", [0.0, 5.0, 0.0])])) > 50);
    let flooded =
        shoot(&[set("Ocean", "translation", [0.0, 5.0, 0.0]), set("Ocean", "height", 0.1)]);
    assert_eq!(reds(&flooded), [reds(&open)[0], 0]);
    let patch = shoot(&[set("Ocean", "endless", false), set("Ocean", "sky", false)]);
    assert!(is_blue(patch.get_pixel(120, 90)) && !(0..50).any(|y| is_blue(patch.get_pixel(2, y))));
}

#[test]
fn an_unstable_lesson_says_so_and_stays_finite() {
    let folder = Folder::new();
    folder.vary("integrators", &[set("Spring", "stiffness", 62_500)]);
    let output = folder.command("pose scene.glb --time 9").output().unwrap();
    let notices = String::from_utf8(output.stderr).unwrap();
    assert!(
        notices
            .contains("\"Spring\": Verlet is unstable: it needs hω < 2, so a step under 0.00800 s")
    );
    assert!(!notices.contains("RK4"), "{notices}");

    let line: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [spring, orbit] = [0, 1].map(|it| line["integrators"][it]["methods"].as_array().unwrap());
    for (index, method) in spring.iter().enumerate() {
        assert_eq!(method["unstable"].is_string(), index < 3);
        assert_eq!(method["held"] == "blew-up", index < 3);
        assert!(method["energy"].is_number() && point(&method["position"]).length() < 6.0);
    }
    let exact = line["integrators"][1]["exact"]["energy"].as_f64().unwrap();
    assert!(
        (exact + 5.0).abs() < 1e-4 && (orbit[3]["energy"].as_f64().unwrap() - exact).abs() < 1e-3
    );
    assert_eq!(
        (&orbit[4]["method"], &orbit[4]["held"]),
        (&json!("implicit-euler"), &json!("fell"))
    );
}

#[test]
fn each_method_has_a_column_of_its_own_colour_with_its_name_below() {
    let folder = Folder::new();
    folder.vary("integrators", &[]);
    folder.run("render scene.glb --camera Camera --time 0 --size 640x360 -o lesson.png");
    let picture = folder.picture("lesson.png");
    // The channels that are the strongest and the weakest in each colour.
    for (column, [strong, weak]) in (0..).zip([[0, 2], [0, 2], [1, 0], [2, 0], [2, 1]]) {
        let coloured = |rows: std::ops::Range<u32>| {
            let pixels =
                rows.flat_map(|y| (56 + 106 * column..162 + 106 * column).map(move |x| (x, y)));
            let pixels = pixels.map(|(x, y)| picture.get_pixel(x, y));
            pixels.filter(|it| it[strong].saturating_sub(it[weak]) > 50).count()
        };
        assert!(coloured(100..135) > 250 && coloured(158..174) > 40, "column {column}");
    }
}

#[test]
fn a_ply_bake_has_the_posed_sea_as_quads_with_foam_and_then_the_bobs() {
    const VERTEX: usize = 48;
    let folder = Folder::new();
    let sea = [
        json!({"op": "add", "kind": "empty", "name": "Sea"}),
        json!({"op": "set-role", "node": "Sea", "role": "ocean"}),
        set("Sea", "cells", 15),
        set("Sea", "extent", 200),
    ];
    folder.vary("integrators", &sea);
    folder.run("bake scene.glb --frames 0..0 -o frame-##.ply");
    let (file, pose) =
        (std::fs::read(folder.path("frame-00.ply")).unwrap(), folder.posed_scene(0.0));
    let end = file.windows(11).position(|it| it == b"end_header\n").unwrap() + 11;
    let header = str::from_utf8(&file[..end]).unwrap();
    assert!(
        header.contains("element vertex 266\n")
            && header.contains("float foam\nelement face 225\n")
    );
    let (vertices, faces) = file[end..].split_at(266 * VERTEX);
    let float = |at: usize| f32::from_le_bytes(vertices[at..at + 4].try_into().unwrap());
    let position = |index: usize| Vec3::from([0, 4, 8].map(|at| float(index * VERTEX + at)));

    let ocean = &pose["oceans"][0];
    let bobs = (0..10).map(|it| &pose["integrators"][it / 5]["methods"][it % 5]["position"]);
    let posed = ocean["positions"].as_array().unwrap().iter().chain(bobs).map(point);
    assert!(posed.eq((0..266).map(position)));
    let mut foam: Vec<f32> = serde_json::from_value(ocean["foam"].clone()).unwrap();
    foam.resize(266, 0.0);
    assert!(foam.iter().any(|&it| it > 0.0));
    assert!(foam.into_iter().eq((1..=266).map(|after| float(after * VERTEX - 4))));
    assert_eq!(faces.len(), 225 * 17);
    for face in faces.chunks(17) {
        let corner = |at: usize| u32::from_le_bytes(face[at..at + 4].try_into().unwrap());
        let [a, b, c, d] = [1, 5, 9, 13].map(|at| position(corner(at) as usize));
        assert!(face[0] == 4 && (c - a).cross(d - b).normalize().y > 0.9);
    }
}

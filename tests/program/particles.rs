//! Particles out of the program: `pose`, `render`, and both kinds of bake held against `pose`.

use std::fs;

use glam::Vec3;
use inbetween_core::{
    Aabb, Actor, Behaviour, Deformer, Document, Drawing, Moment, Origin, Part, Playing, Poser,
    Role, Setting, Skinning,
};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::Folder;

/// Thirty a second, each for half a second.
fn spray() -> Actor {
    Actor::new(Role::Emitter)
        .with(Setting::Rate, &[30.0])
        .with(Setting::Lifetime, &[0.5])
        .with(Setting::Size, &[0.3])
        .with(Setting::Spread, &[0.8])
}

fn add_emitter(gltf: &mut GltfBuilder, name: &str, emitter: &Actor) -> usize {
    let node = gltf.add("nodes", json!({"name": name, "translation": [0, 1, 0]}));
    let mut roots = gltf.json["scenes"][0]["nodes"].as_array().cloned().unwrap_or_default();
    roots.push(node.into());
    gltf.json["scenes"][0]["nodes"] = roots.into();
    gltf.actor(node, emitter);
    node
}

impl Folder {
    /// `scene.glb` has these emitters, and no clip.
    fn emitting(emitters: &[(&str, Actor)]) -> Self {
        let (folder, mut gltf) = (Self::new(), GltfBuilder::empty_scene());
        for (name, emitter) in emitters {
            add_emitter(&mut gltf, name, emitter);
        }
        fs::write(folder.path("scene.glb"), gltf.to_glb()).unwrap();
        folder
    }

    /// The first emitter's live particles on each of some frames.
    fn particles(&self, frames: impl IntoIterator<Item = i64>) -> Vec<Value> {
        let time = |frame| format!(" --time {}", inbetween_core::FrameRate(30.0).time(frame));
        let lines =
            self.run(&format!("pose scene.glb{}", String::from_iter(frames.into_iter().map(time))));
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["particles"][0].take())
            .collect()
    }

    /// The exit status and standard error of a run.
    fn says(&self, arguments: &str) -> (i32, String) {
        let output = self.command(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    /// A second reader must accept it too.
    fn baked(&self, name: &str) -> Document {
        gltf::Gltf::open(self.path(name)).unwrap();
        let opened = inbetween_formats::open(&self.path(name)).unwrap();
        assert_eq!(opened.notices, []);
        opened.document
    }

    fn rendered(&self, arguments: &str, name: &str) -> image::RgbImage {
        self.run(&format!("render {arguments} --size 160x120"));
        image::open(self.path(name)).unwrap().into_rgb8()
    }
}

fn vectors(list: &Value) -> Vec<Vec3> {
    serde_json::from_value::<Vec<[f32; 3]>>(list.clone())
        .unwrap()
        .into_iter()
        .map(Vec3::from)
        .collect()
}

/// The middle and the width of each mesh that has any, on a frame that may be fractional.
fn shown(document: &Document, frame: f64) -> Vec<(Vec3, f32)> {
    let mut poser = Poser::new(document);
    let pose = poser.seek(document, &Moment::new(Playing::Clip(0), ((frame / 30.0) as f32).into()));
    let placed = Part::of_scene(document, 0).into_iter().map(|part| {
        let by = part.placements(document, pose).next().unwrap();
        let positions = Deformer::new(document, pose, &part, Skinning::Linear).positions();
        let bounds = Aabb::around(positions.into_iter().map(|at| by.transform_point3(at)));
        (bounds.centre(), (bounds.max - bounds.min).max_element())
    });
    placed.filter(|&(_, width)| width > 1e-4).collect()
}

#[test]
fn pose_lists_particles_with_no_clip_whatever_the_cache_and_needs_an_adapter() {
    let folder = Folder::emitting(&[("Spray", spray())]);
    let [early, late] = &folder.particles([20, 24])[..] else { panic!() };
    for field in ["positions", "ids", "velocities", "sizes", "ages"] {
        assert!((14..=16).contains(&late[field].as_array().unwrap().len()), "{field}");
    }
    let before =
        early["ids"].as_array().unwrap().iter().position(|id| *id == late["ids"][0]).unwrap();
    let aged = late["ages"][0].as_f64().unwrap() - early["ages"][before].as_f64().unwrap();
    let fallen = vectors(&late["velocities"])[0] - vectors(&early["velocities"])[before];
    assert!(
        (aged - 4.0 / 30.0).abs() < 1e-4 && fallen.abs_diff_eq(Vec3::Y * -9.81 * 4.0 / 30.0, 1e-3)
    );

    let times = "pose scene.glb --time 1.5 --time 0.4";
    assert_eq!(folder.run(times), folder.run(&format!("{times} --cache 0")));
    let blind = folder.command(times).env("WGPU_BACKEND", "none").output().unwrap();
    assert_eq!(blind.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&blind.stderr).contains("cannot be simulated: no graphics adapter")
    );
}

#[test]
fn a_frame_renders_the_same_in_any_range_with_its_particles_in_view() {
    let mut red = spray().with(Setting::Speed, &[12.0]).with(Setting::Size, &[0.8]);
    for stop in [Setting::ColorAtBirth, Setting::ColorInMiddle, Setting::ColorAtDeath] {
        red = red.with(stop, &[1.0, 0.0, 0.0, 1.0]);
    }
    let smoke =
        spray().with(Setting::Drawing, &Drawing::Smoke.value()).with(Setting::Wisps, &[1.0]);
    let folder = Folder::emitting(&[("Spray", red), ("Smoke", smoke)]);
    let alone = folder.rendered("scene.glb --frames 20..20 -o a-##.png", "a-20.png");
    assert!(alone == folder.rendered("scene.glb --frames 18..21 -o b-##.png", "b-20.png"));
    let is_red = |pixel: &image::Rgb<u8>| pixel[0] > 120 && pixel[1] < pixel[0] / 2;
    let reds = Vec::from_iter(alone.enumerate_pixels().filter(|(.., pixel)| is_red(pixel)));
    assert!(
        reds.len() > 200
            && reds.iter().all(|(x, y, _)| (1..159).contains(x) && (1..119).contains(y))
    );
    let lit = folder.rendered("scene.glb --time 0.6 --light radiosity -o lit.png", "lit.png");
    assert!(lit.pixels().filter(|pixel| is_red(pixel)).count() > 200);
}

#[test]
fn baked_spheres_are_where_pose_says_on_few_nodes_and_never_fly_between_lives() {
    let folder = Folder::emitting(&[("Spray", spray().with(Setting::Growth, &[0.3, 1.0, 0.6]))]);
    folder.run("bake scene.glb --frames 5..60 -o baked.glb");
    let (baked, frames) = (folder.baked("baked.glb"), folder.particles(5..=60));
    assert!(!baked.simulates(0) && baked.nodes.len() < 24, "{} nodes", baked.nodes.len());
    for (frame, live) in (5..).zip(&frames) {
        let (spheres, positions) = (shown(&baked, frame.into()), vectors(&live["positions"]));
        assert_eq!(spheres.len(), positions.len(), "on frame {frame}");
        for (index, position) in positions.into_iter().enumerate() {
            let size = live["sizes"][index].as_f64().unwrap() as f32;
            let near = |&(at, width): &(Vec3, f32)| {
                at.distance(position).max((width - size).abs()) < 0.0101 * size
            };
            assert!(spheres.iter().any(near), "particle {index} on frame {frame}");
        }
    }
    // None goes faster than 5 m/s, so between frames each is within 0.09 m of where it is on one.
    for (frame, pair) in (5..).zip(frames.windows(2)) {
        let known = [vectors(&pair[0]["positions"]), vectors(&pair[1]["positions"])].concat();
        for (at, _) in shown(&baked, f64::from(frame) + 0.5) {
            assert!(
                known.iter().any(|position| position.distance(at) < 0.09),
                "after frame {frame}"
            );
        }
    }
}

/// The copies are drawn from a table of poses and baked as joints, so the two agree only if both
/// place, size, tint and play the model by one rule.
#[test]
fn baked_skinned_and_still_models_look_as_their_copies_do() {
    for (behaviour, plays) in
        [(Behaviour::Free, true), (Behaviour::Herd, true), (Behaviour::Leaves, false)]
    {
        let (folder, mut gltf) =
            (Folder::new(), (inbetween_assets::Example::named("twist").unwrap().build)());
        let turned = json!({
            "children": gltf.json["scenes"][0]["nodes"].take(),
            "rotation": [0.6, 0, 0, 0.8], "scale": [1, 3, 2], "translation": [0, 0, 900],
        });
        let mut emitter = spray()
            .with(Setting::Drawing, &Drawing::Model.value())
            .with(Setting::Behaviour, &behaviour.value())
            .with(Setting::Origin, &Origin::Box.value())
            .with(Setting::Extent, &[4.0, 1.0, 1.0])
            .with(Setting::Rate, &[8.0])
            .with(Setting::Lifetime, &[0.0])
            .with(Setting::Speed, &[0.5])
            .with(Setting::Gravity, &[0.0])
            .with(Setting::Cruise, &[0.5])
            .with(Setting::Size, &[1.5])
            .with(Setting::Spin, &[2.0])
            .with(Setting::ColorInMiddle, &[0.2, 1.0, 0.5, 1.0]);
        (emitter.model, emitter.clip) = (Some(gltf.add("nodes", turned)), plays.then_some(0));
        gltf.json["scenes"][0]["nodes"] = json!([emitter.model]);
        add_emitter(&mut gltf, "Troupe", &emitter);
        let camera = gltf.add(
            "cameras",
            json!({"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}),
        );
        let eye =
            gltf.add("nodes", json!({"name": "Eye", "camera": camera, "translation": [0, 1, 7]}));
        gltf.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(eye.into());
        fs::write(folder.path("scene.glb"), gltf.to_glb()).unwrap();

        folder.run("bake scene.glb --fps 30 --frames 0..30 -o baked.gltf");
        assert_eq!(folder.baked("baked.gltf").clips.len(), folder.baked("scene.glb").clips.len());
        let [live, baked] = ["scene.glb", "baked.gltf"].map(|file| {
            let view = "--camera Eye --without shadows,grid --fps 30 --frames 24..24";
            folder.rendered(&format!("{file} {view} -o shot.png"), "shot.png")
        });
        let covered = live.pixels().filter(|pixel| pixel[1] > pixel[2].saturating_add(10)).count();
        let differ = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| {
            (0..3).any(|it| a[it].abs_diff(b[it]) > 40)
        };
        let differing = live.pixels().zip(baked.pixels()).filter(differ).count();
        assert!(
            covered > 200 && differing * 25 < covered,
            "{behaviour:?}: {differing} of {covered}"
        );
    }
}

#[test]
fn a_time_warp_moves_the_scene_as_before_and_leaves_the_particles_be() {
    let (folder, mut gltf) =
        (Folder::new(), (inbetween_assets::Example::named("twist").unwrap().build)());
    add_emitter(&mut gltf, "Spray", &spray());
    fs::write(folder.path("scene.glb"), gltf.to_glb()).unwrap();
    let key = |time: f32, value: f32| json!({"op": "set-key", "clip": 0, "property": "time-warp", "time": time, "value": value});
    fs::write(folder.path("warp.jsonl"), format!("{}\n{}\n", key(0.0, 0.0), key(1.0, 2.0)))
        .unwrap();
    folder.run("edit scene.glb --script warp.jsonl -o scene.glb");
    folder.run("bake scene.glb --fps 30 -o baked.glb");
    let [before, after] = ["scene.glb", "baked.glb"].map(|name| shown(&folder.baked(name), 18.0));
    assert!(
        before
            .iter()
            .zip(&after)
            .all(|(a, b)| a.0.abs_diff_eq(b.0, 1e-3) && (a.1 - b.1).abs() < 1e-3)
    );
    let positions = vectors(&folder.particles([18])[0]["positions"]);
    assert_eq!(after.len(), before.len() + positions.len());
    assert!(
        positions.iter().all(|position| after.iter().any(|(at, _)| at.distance(*position) < 0.004))
    );
}

#[test]
fn what_gltf_cannot_hold_is_still_simulated_and_is_told() {
    let mut splash = spray()
        .with(Setting::Drawing, &Drawing::Glow.value())
        .with(Setting::Origin, &Origin::Deaths.value())
        .with(Setting::Burst, &[3.0]);
    splash.source = Some(0);
    let folder = Folder::emitting(&[("Spray", spray()), ("Splash", splash), ("Other", spray())]);
    let (status, told) = folder.says("bake scene.glb --frames 0..30 -o baked.glb");
    assert!(status == 0 && told.contains("\"Splash\": glTF animation cannot hold it"), "{told}");
    assert!(told.contains("\"Spray\": it keeps its role") && !told.contains("\"Other\""));
    let [before, after] = ["scene.glb", "baked.glb"].map(|file| {
        serde_json::from_str::<Value>(&folder.run(&format!("pose {file} --time 0.8"))).unwrap()
    });
    assert!(
        before["particles"][1]["ids"][0].is_u64()
            && before["particles"][1] == after["particles"][1]
    );
    assert!(after["particles"][2].is_null());

    folder.run("bake scene.glb --frames 0..3 --only Other -o baked.glb");
    assert_eq!(folder.baked("baked.glb").systems(0), [(0, Role::Emitter), (1, Role::Emitter)]);
}

#[test]
fn a_ply_file_holds_what_pose_lists() {
    let orange = spray()
        .with(Setting::Lifetime, &[0.0])
        .with(Setting::ColorInMiddle, &[1.0, 0.216, 0.0, 0.6]);
    let folder = Folder::emitting(&[("Spray\nend_header", orange), ("Other", spray())]);
    folder.run("bake scene.glb --frames 0..12 --only 0 -o spray-###.ply");
    assert!(folder.path("spray-000.ply").exists() && !folder.path("spray-013.ply").exists());
    let (file, live) =
        (fs::read(folder.path("spray-012.ply")).unwrap(), &folder.particles([12])[0]);
    let end = file.windows(11).position(|bytes| bytes == b"end_header\n").unwrap() + 11;
    let (header, mut body) = (str::from_utf8(&file[..end]).unwrap(), &file[end..]);
    let count = live["ids"].as_array().unwrap().len();
    assert!(count > 10 && header.contains(&format!("\nelement vertex {count}\n")));
    for index in 0..count {
        for property in header.lines().filter_map(|line| line.strip_prefix("property ")) {
            let (kind, name) = property.split_once(' ').unwrap();
            let bytes = body.split_off(..if kind == "uchar" { 1 } else { 4 }).unwrap();
            let read = match kind {
                "float" => f32::from_le_bytes(bytes.try_into().unwrap()),
                "uint" => u32::from_le_bytes(bytes.try_into().unwrap()) as f32,
                _ => bytes[0].into(),
            };
            let axis = || usize::from(name.as_bytes()[name.len() - 1] - b'x');
            let expected = match name {
                "x" | "y" | "z" => live["positions"][index][axis()].clone(),
                "vx" | "vy" | "vz" => live["velocities"][index][axis()].clone(),
                "size" | "id" | "age" => live[format!("{name}s")][index].clone(),
                _ => json!({"red": 255, "green": 128, "blue": 0, "alpha": 153, "node": 0})[name]
                    .clone(),
            };
            assert_eq!(read, expected.as_f64().unwrap() as f32, "{name} of {index}");
        }
    }
    assert!(body.is_empty());
}

#[test]
fn a_bake_that_cannot_be_made_says_why_and_writes_nothing() {
    let glow = spray().with(Setting::Drawing, &Drawing::Glow.value());
    let folder =
        Folder::emitting(&[("Glow", glow), ("Many", spray().with(Setting::Burst, &[60_000.0]))]);
    let scene = fs::read(folder.path("scene.glb")).unwrap();
    for (arguments, status, cause) in [
        ("scene.glb -o ./scene.glb", 2, "the scene's own file"),
        ("scene.glb -o out.obj", 2, "must end in"),
        ("scene.glb -o out.ply", 2, "need ####"),
        ("scene.glb -o out.glb --only Nobody", 2, "there is no node"),
        ("twist.glb -o out.glb", 1, "nothing is simulated"),
        ("scene.glb -o out.glb --frames 0..2 --only Glow", 1, "name-####.ply"),
        ("scene.glb -o out.glb", 1, "at most 50000"),
        ("scene.glb -o nowhere/out-#.ply", 1, "there is no folder"),
    ] {
        let said = folder.says(&format!("bake {arguments}"));
        assert!(said.0 == status && said.1.contains(cause), "{arguments}: {said:?}");
    }
    assert!(
        !folder.path("out.glb").exists() && scene == fs::read(folder.path("scene.glb")).unwrap()
    );
}

//! The steps of making a film: a layer of keys, a cape, props, saving and rendering.

use inbetween_core::{Document, Moment, Playing, Poser};

use super::*;

fn saved(desk: &mut Desk, folder: &Folder, name: &str) -> Document {
    desk.press_with(Modifiers::COMMAND, Key::S);
    inbetween_formats::open(&folder.path(name)).unwrap().document
}

fn named(document: &Document, name: &str) -> Option<usize> {
    document.nodes.iter().position(|it| it.name == name && !it.deleted)
}

impl Desk {
    fn render_to(&mut self, folder: &Folder, name: &str) {
        self.menu("File", "Render…");
        self.type_text(&folder.path(name).display().to_string());
        self.press(Key::Enter);
    }

    /// Through the camera, with renders of 96 by 54.
    fn filming(folder: &Folder, name: &str) -> Self {
        std::fs::create_dir_all(folder.path("settings")).unwrap();
        std::fs::write(folder.path("settings/editor.json"), r#"{"render_height": 54}"#).unwrap();
        let mut desk = Self::start(folder, vec![folder.path(name)], 1.0);
        desk.press(Key::Home);
        desk.press(Key::Num0);
        desk
    }
}

#[test]
fn the_window_renders_what_the_command_does() {
    let folder = Folder::new();
    folder.run("example fountain -o scene.glb");
    let mut desk = Desk::filming(&folder, "scene.glb");
    for (frame, key) in [("8", Key::OpenBracket), ("10", Key::CloseBracket)] {
        desk.enter("Frame", frame);
        desk.press(key);
    }
    desk.render_to(&folder, "window-##.png");
    assert!(desk.says("Rendered window-##.png"));
    desk.render_to(&folder, "still.png");
    folder.run("render scene.glb --camera Camera --size 96x54 --frames 8..10 -o command-##.png");
    let pixels = |name: &str| image::open(folder.path(name)).unwrap().into_rgba8();
    for frame in ["08", "09", "10"] {
        assert!(pixels(&format!("window-{frame}.png")) == pixels(&format!("command-{frame}.png")));
    }
    assert!(pixels("still.png") == pixels("command-10.png"));
    assert!(pixels("still.png") != pixels("command-08.png"));
    assert!(!folder.path("window-07.png").exists() && !folder.path("window-11.png").exists());
    desk.render_to(&folder, "window-##.png");
    assert!(desk.says("Replace window-##.png?"));
}

#[test]
fn a_render_has_the_bounced_light_that_the_viewport_shows() {
    let folder = Folder::new();
    let mut desk = Desk::cornell(&folder);
    desk.click(Role::Button, "File");
    desk.click_at(desk.harness.get_by_label_contains("Render Size").rect().center());
    desk.click(Role::MenuItem, "640 × 360");
    desk.render_to(&folder, "lit.png");
    let [shown, rendered] =
        [desk.picture(), image::open(folder.path("lit.png")).unwrap().into_rgba8()];
    assert_eq!(rendered.dimensions(), (640, 360));
    let middle = |it: &image::RgbaImage| it.get_pixel(it.width() / 2, it.height() * 2 / 5).0;
    let (shown, rendered) = (middle(&shown), middle(&rendered));
    assert!(shown.iter().zip(rendered).all(|(a, b)| a.abs_diff(b) < 12), "{shown:?} {rendered:?}");
}

#[test]
fn a_layered_shot_opens_again_as_it_was_saved() {
    let folder = Folder::new();
    folder.run("example bouncing-ball -o ball.glb");
    let mut desk = Desk::filming(&folder, "ball.glb");
    desk.menu("Motion", "Add a Layer of Keys");
    let document = saved(&mut desk, &folder, "ball.glb");
    let mix = document.clips.last().unwrap();
    assert!(mix.strips.len() == 1 && mix.tracks.is_empty());
    assert_eq!(mix.duration(), document.clips[0].duration());
    drop(desk);
    let mut desk = Desk::start(&folder, vec![folder.path("ball.glb")], 1.0);
    desk.menu("Clip", "Delete Clip");
    assert_eq!(saved(&mut desk, &folder, "ball.glb").clips.len(), document.clips.len() - 1);
    assert!(!desk.has(Role::ListItem, "Mix"));
}

#[test]
fn a_prop_stays_where_it_is_seen_when_it_is_parented_to_a_posed_joint() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.enter("Frame", "40");
    desk.menu("Add", "Cube");
    let place = |document: &Document| {
        let time = inbetween_core::FrameRate::of(&document.clips[0]).time(40);
        let (mut poser, cube) = (Poser::new(document), named(document, "Cube").unwrap());
        poser.seek(document, &Moment::new(Playing::Clip(0), time)).worlds[cube]
    };
    let before = place(&saved(&mut desk, &folder, "twist.glb"));
    let [cube, joint] = ["Cube", "Upper"].map(|it| desk.rect(Role::ListItem, it).center());
    desk.drag(cube, joint);
    let after = saved(&mut desk, &folder, "twist.glb");
    let cube = named(&after, "Cube").unwrap();
    assert_eq!(after.nodes[cube].parent, named(&after, "Upper"));
    assert!(place(&after).abs_diff_eq(before, 1e-4));
    assert!(!after.rest_world(cube).abs_diff_eq(before, 0.1));
}

#[test]
fn a_cape_is_added_in_one_step_and_starts_clear_of_the_body() {
    let folder = Folder::new();
    folder.run("example capture -o figure.glb");
    let trim = r#"{"op": "trim-clip", "clip": 0, "from": 0, "to": 0.1}"#;
    std::fs::write(folder.path("trim.jsonl"), trim).unwrap();
    folder.run("edit figure.glb --script trim.jsonl -o figure.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("figure.glb")], 1.0);
    desk.press(Key::Home);
    desk.menu("Simulate", "Add a Cape");
    desk.press(Key::P);
    assert!(!desk.says("starts inside"));
    let document = saved(&mut desk, &folder, "figure.glb");
    let cape = &document.nodes[named(&document, "Cape").unwrap()];
    assert!(cape.actor.is_some() && document.joint_mask()[cape.parent.unwrap()]);
    let pins = document.meshes[cape.mesh.unwrap()].primitives[0].pins.as_deref().unwrap();
    assert_eq!(pins.iter().filter(|&&it| it > 0.0).count(), 25);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(named(&saved(&mut desk, &folder, "figure.glb"), "Cape").is_none());

    let refused = folder.command("cape twist.glb -o out.glb").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).starts_with("error: twist.glb: "));
}

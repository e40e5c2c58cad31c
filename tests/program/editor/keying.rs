//! Posing, keying and curve editing, checked in the file that they save.

use inbetween_core::{Document, Property, Tangent};

use super::*;

impl Desk {
    pub(super) fn point_at(&mut self, at: Pos2) {
        self.send([Event::PointerMoved(at)]);
        self.harness.step();
    }

    /// Presses a key over the viewport, and types the rest.
    fn transform(&mut self, key: Key, axis: Key, amount: &str) {
        self.point_at(self.viewport().center() + vec2(90.0, 60.0));
        self.press(key);
        self.press(axis);
        self.type_text(amount);
        self.press(Key::Enter);
    }

    pub(super) fn enter(&mut self, field: &str, text: &str) {
        self.click(Role::SpinButton, field);
        self.type_text(text);
        self.press(Key::Enter);
    }

    pub(super) fn menu(&mut self, menu: &str, item: &str) {
        self.click_at(self.namesakes(menu)[0]);
        self.click(Role::MenuItem, item);
    }

    pub(super) fn tab(&mut self, name: &str) {
        self.click_at(*self.namesakes(name).iter().find(|place| place.y > 30.0).unwrap());
    }

    /// From the top down. A menu and a tab may share a name.
    fn namesakes(&self, name: &str) -> Vec<Pos2> {
        let mut places =
            Vec::from_iter(self.harness.get_all_by_label(name).map(|it| it.rect().center()));
        places.sort_by(|a, b| a.y.total_cmp(&b.y));
        places
    }

    pub(super) fn saved(&mut self, folder: &Folder, name: &str) -> Document {
        self.press_with(Modifiers::COMMAND, Key::S);
        inbetween_formats::open(&folder.path(name)).unwrap().document
    }

    /// Where a frame is in a row of the dope sheet, while the whole clip is in view.
    fn key_at(&self, row: &str, frame: f32) -> Pos2 {
        let x = self.ruler_at(frame / self.number(Role::SpinButton, "to") as f32).x;
        egui::pos2(x, self.rect(Role::RowHeader, &format!("Keys of {row}")).center().y)
    }

    /// Paused on the first frame of `ball.glb`.
    pub(super) fn ball(folder: &Folder) -> Self {
        folder.run("example bouncing-ball -o ball.glb");
        let mut desk = Self::start(folder, vec![folder.path("ball.glb")], 1.0);
        desk.press(Key::Home);
        desk.click(Role::ListItem, "Ball");
        desk
    }
}

fn frames(document: &Document, property: Property, component: usize) -> Vec<i32> {
    let (clip, lane) =
        (&document.clips[0], document.clips[0].track(property).unwrap().lane(component));
    lane.times().map(|time| (f64::from(time) * clip.rate.unwrap_or(30.0)).round() as i32).collect()
}

#[test]
fn a_bouncing_ball_is_animated_from_an_empty_scene_saved_and_reopened() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.press_with(Modifiers::COMMAND, Key::N);
    desk.menu("Add", "Sphere");
    desk.transform(Key::G, Key::Y, "2");
    desk.press(Key::I);
    desk.enter("Frame", "24");
    desk.press(Key::I);

    desk.click(Role::Button, "Auto-Key");
    desk.enter("Frame", "12");
    desk.transform(Key::G, Key::Y, "-2");
    desk.enter("Frame", "24");
    let handle = desk.rect(Role::Splitter, "Move X handle").center();
    desk.drag(handle, handle + vec2(90.0, 20.0));
    assert!(
        desk.number(Role::SpinButton, "Position X") > 0.5
            && desk.number(Role::SpinButton, "Position Z") == 0.0
    );
    desk.click(Role::Button, "Auto-Key");

    // The landing is made sharp: the height's middle key is broken, and its handles pulled up.
    desk.tab("Curves");
    desk.click(Role::RowHeader, "Keys of Position Y");
    desk.press_with(Modifiers::SHIFT, Key::C);
    let canvas = desk.rect(Role::Canvas, "Curve editor");
    desk.drag(canvas.center_top() + vec2(-30.0, 3.0), canvas.center_bottom() + vec2(30.0, -2.0));
    assert_eq!(
        [desk.number(Role::SpinButton, "Key at"), desk.number(Role::SpinButton, "Value")],
        [12.0, 0.5]
    );
    desk.click(Role::Button, "Broken");
    for side in ["In handle", "Out handle"] {
        let handle = desk.rect(Role::Splitter, side).center();
        desk.drag(handle, handle - vec2(0.0, 20.0));
    }

    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.type_text("bounce");
    desk.press(Key::Enter);
    assert!(!desk.says("Unsaved changes"));
    let saved = inbetween_formats::open(&folder.path("bounce.glb")).unwrap().document;
    let height = saved.clips[0].track(Property::Translation(0)).unwrap().lane(1);
    assert_eq!([0, 1, 2].map(|key| height.key(key).value), [2.5, 0.5, 2.5]);
    assert!(
        height.key(1).tangents == [Tangent::Broken; 2]
            && height.slope(1, 0) < -3.0
            && height.slope(1, 1) > 3.0
    );

    let mut desk = Desk::start(&folder, vec![folder.path("bounce.glb")], 1.0);
    desk.click(Role::ListItem, "Sphere");
    desk.enter("Frame", "11");
    let falling = desk.number(Role::SpinButton, "Position Y") as f32;
    assert!((falling - height.value_at(11.0 / 30.0).unwrap()).abs() < 1e-3 && falling > 0.6);
}

#[test]
fn the_dope_sheet_selects_moves_scales_copies_and_deletes_and_it_all_undoes() {
    let (folder, across) = (Folder::new(), Property::Translation(0));
    let mut desk = Desk::ball(&folder);
    let original = std::fs::read(folder.path("ball.glb")).unwrap();
    desk.drag(desk.key_at("Position X", 40.0), desk.key_at("Position X", 29.8));
    assert_eq!(frames(&desk.saved(&folder, "ball.glb"), across, 0), [0, 30, 80]);
    desk.press_with(Modifiers::SHIFT, Key::D);
    desk.type_text("14");
    desk.press(Key::Enter);
    desk.drag(
        desk.key_at("Position X", 50.0) - vec2(0.0, 7.0),
        desk.key_at("Position X", 25.0) + vec2(0.0, 7.0),
    );
    desk.press(Key::S);
    desk.type_text("0.5");
    desk.press(Key::Enter);
    assert_eq!(frames(&desk.saved(&folder, "ball.glb"), across, 0), [0, 15, 22, 80]);
    desk.press_with(Modifiers::COMMAND, Key::C);
    desk.enter("Frame", "60");
    desk.press_with(Modifiers::COMMAND, Key::V);
    // A key in the summary stands for its whole column.
    desk.click_at(desk.key_at("Summary", 10.0));
    desk.press(Key::Delete);
    let saved = desk.saved(&folder, "ball.glb");
    assert_eq!(frames(&saved, across, 0), [0, 15, 22, 60, 67, 80]);
    assert!(
        !frames(&saved, across, 1).contains(&10)
            && !frames(&saved, Property::Stretch(0, 1), 0).contains(&10)
    );

    desk.tab("History");
    assert!(
        ["Move Keys", "Duplicate Keys", "Scale Keys", "Paste Keys", "Delete Keys"]
            .iter()
            .all(|step| desk.has(Role::ListItem, step))
    );
    desk.click(Role::ListItem, "Opened");
    desk.saved(&folder, "ball.glb");
    assert_eq!(std::fs::read(folder.path("ball.glb")).unwrap(), original);
}

#[test]
fn escape_takes_a_drag_back_and_a_lock_keeps_keys_still() {
    let mut desk = Desk::ball(&Folder::new());
    desk.click_at(desk.key_at("Position Y", 10.0));
    desk.press(Key::G);
    desk.point_at(desk.key_at("Position Y", 15.0));
    desk.press(Key::Escape);
    assert!(!desk.says("Unsaved changes"));
    desk.point_at(desk.rect(Role::RowHeader, "Keys of Position").center());
    desk.click(Role::Button, "Lock keys of Position");
    desk.drag(desk.key_at("Position Y", 10.0), desk.key_at("Position Y", 15.0));
    desk.tab("History");
    assert!(desk.has(Role::ListItem, "Lock Position") && !desk.has(Role::ListItem, "Move Keys"));
}

#[test]
fn a_quaternion_key_shows_and_takes_degrees_past_a_quarter_turn() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.enter("Frame", "55");
    desk.tab("Curves");
    desk.click(Role::RowHeader, "Keys of Rotation Y");
    desk.point_at(desk.rect(Role::Canvas, "Curve editor").center());
    desk.press(Key::K);
    assert!((desk.number(Role::SpinButton, "Value") - 178.0).abs() < 0.01);
    desk.enter("Value", "200");
    let turned = desk.saved(&folder, "twist.glb").clips[0].tracks[0].quaternion(55);
    assert!(turned.abs_diff_eq(glam::Quat::from_rotation_y(200f32.to_radians()), 1e-4));
}

#[test]
fn a_posed_joint_is_held_until_it_is_keyed_and_a_typed_spin_keeps_its_turns() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.click(Role::ListItem, "Lower");
    desk.transform(Key::R, Key::Z, "30");
    assert!(
        desk.says("Not keyed yet")
            && !desk.says("Unsaved changes")
            && desk.number(Role::SpinButton, "Rotation Z").round() == 30.0
    );
    desk.press(Key::ArrowRight);
    assert_eq!(desk.number(Role::SpinButton, "Rotation Z"), 0.0);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    desk.press_with(Modifiers::COMMAND, Key::Y);
    desk.click(Role::Button, "Key Rotation");
    desk.enter("Frame", "60");
    desk.transform(Key::R, Key::Z, "720");
    desk.press(Key::I);
    let saved = desk.saved(&folder, "twist.glb");
    let spin = saved.clips[0].track(Property::Rotation(0)).unwrap().lane(2);
    assert_eq!([0, 1].map(|key| spin.key(key).value.to_degrees().round()), [30.0, 750.0]);
    assert!(
        saved.clips[0].tracks.len() == 2 && saved.nodes[0].rest.rotation == glam::Quat::IDENTITY
    );
}

#[test]
fn a_pose_is_copied_pasted_and_reset_in_maya_s_keys() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.menu("Edit", "Maya Shortcuts");
    desk.click(Role::ListItem, "Upper");
    desk.enter("Frame", "55");
    desk.point_at(desk.viewport().center());
    desk.press_with(Modifiers::COMMAND, Key::C);
    desk.press_with(Modifiers::ALT, Key::R);
    desk.press(Key::S);
    desk.press(Key::Home);
    desk.press_with(Modifiers::COMMAND, Key::V);
    desk.press(Key::S);
    let saved = desk.saved(&folder, "twist.glb");
    let angle = |key: usize| {
        saved.clips[0].tracks[0]
            .quaternion(key)
            .angle_between(glam::Quat::IDENTITY)
            .to_degrees()
            .round()
    };
    assert_eq!([0, 55].map(angle), [178.0, 0.0]);
    desk.press(Key::E);
    assert!(desk.has(Role::Splitter, "Rotate Y handle"));
}

#[test]
fn a_trail_s_key_is_dragged_in_the_viewport_and_onion_skins_show() {
    let folder = Folder::new();
    let mut desk = Desk::ball(&folder);
    desk.point_at(desk.viewport().center());
    desk.press(Key::Num1);
    desk.press_with(Modifiers::SHIFT, Key::T);
    let picture = desk.picture();
    let (x, y, _) = picture
        .enumerate_pixels()
        .find(|(_, _, pixel)| pixel[0] > 250 && pixel[1] > 235 && pixel[2] < 160)
        .unwrap();
    let top = desk.viewport().min + vec2(x as f32, y as f32 + 4.0);
    desk.drag(top, top + vec2(0.0, 40.0));
    let saved = desk.saved(&folder, "ball.glb");
    let heights = [10.0, 30.0, 50.0, 70.0]
        .map(|frame| saved.clips[0].value(&saved, Property::Translation(0), frame / 24.0)[1]);
    assert_eq!(heights.iter().filter(|&&height| height < 2.4).count(), 1, "{heights:?}");

    desk.press_with(Modifiers::SHIFT, Key::T);
    let blue = |desk: &mut Desk| {
        desk.picture().pixels().filter(|pixel| pixel[2] > pixel[0].saturating_add(40)).count()
    };
    let without = blue(&mut desk);
    desk.press(Key::O);
    assert!(blue(&mut desk) > without + 1000);
}

#[test]
fn nodes_and_clips_are_renamed_duplicated_parented_and_deleted() {
    let folder = Folder::new();
    let mut desk = Desk::ball(&folder);
    desk.press_with(Modifiers::SHIFT, Key::D);
    desk.press(Key::F2);
    desk.type_text("Twin");
    desk.press(Key::Enter);
    desk.menu("Add", "Empty");
    desk.drag(
        desk.rect(Role::ListItem, "Twin").center(),
        desk.rect(Role::ListItem, "Empty").center(),
    );
    desk.click(Role::ListItem, "Ball");
    desk.press(Key::Delete);
    desk.menu("Clip", "Duplicate Clip");
    desk.menu("Clip", "Reverse Clip");
    desk.point_at(desk.rect(Role::Canvas, "Dope sheet").center());
    desk.press(Key::M);
    desk.type_text("Here");
    desk.press(Key::Enter);
    let saved = desk.saved(&folder, "ball.glb");
    assert_eq!(
        Vec::from_iter(saved.scene_nodes(0).map(|node| &saved.nodes[node].name)),
        ["Empty", "Twin"]
    );
    assert!(saved.clips[1].name == "Bounce copy" && saved.clips[1].tracks.len() == 2);
    assert_eq!(
        Vec::from_iter(saved.clips[1].markers.iter().map(|marker| &marker.name)),
        ["Here", "Back", "Out"]
    );
}

#[test]
fn the_tools_panel_slides_and_simplifies_and_a_sound_is_laid_and_moved() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.tab("Tools");
    let slider = desk.rect(Role::Slider, "Exaggerate");
    desk.drag(slider.left_center() + vec2(30.0, 0.0), slider.left_center() - vec2(40.0, 0.0));
    let flattened = desk.saved(&folder, "twist.glb");
    assert!(
        flattened.clips[0].tracks[0]
            .quaternion(0)
            .abs_diff_eq(flattened.clips[0].tracks[0].quaternion(55), 1e-4)
    );
    desk.press_with(Modifiers::COMMAND, Key::Z);
    desk.click(Role::Button, "Simplify");
    assert!((4..16).contains(&desk.saved(&folder, "twist.glb").clips[0].tracks[0].key_count()));

    std::fs::write(folder.path("beep.wav"), crate::wav(8000)).unwrap();
    desk.drop_file(folder.path("beep.wav"));
    let strip = desk.rect(Role::Canvas, "Sound beep.wav").center();
    desk.drag(strip, strip + (desk.ruler_at(0.25) - desk.ruler_at(0.0)));
    assert_eq!(desk.saved(&folder, "twist.glb").clips[0].audio.as_ref().unwrap().start, 1.0);
}

#[test]
fn choosing_another_clip_lets_go_of_the_selected_keys() {
    let folder = Folder::new();
    let script = r#"{"op": "set-key", "clip": 1, "node": "Upper", "property": "scale", "time": 1, "value": [1, 2, 1]}
        {"op": "simplify", "clip": 1, "error": 0.1}"#;
    std::fs::write(folder.path("few.jsonl"), script).unwrap();
    folder.run("edit twist.glb --script few.jsonl -o twist.glb");
    let mut desk = Desk::twist(&folder);
    desk.point_at(desk.rect(Role::Canvas, "Dope sheet").center());
    desk.press(Key::A);
    desk.click(Role::ListItem, "Bend");
    desk.point_at(desk.rect(Role::Canvas, "Dope sheet").center());
    desk.press(Key::Delete);
    assert!(!desk.says("Unsaved changes"));
}

#[test]
fn a_rig_with_no_clips_keeps_its_rest_pose_and_is_keyed_with_nothing_selected() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    (0..3).for_each(|_| desk.menu("Clip", "Delete Clip"));
    desk.click(Role::ListItem, "Upper");
    desk.transform(Key::R, Key::Z, "45");
    desk.press(Key::Escape);
    desk.press_with(Modifiers::COMMAND, Key::N);
    assert!(desk.says("Drop the changes that are not keyed?"));
    desk.press(Key::Enter);
    desk.press(Key::I);
    let saved = desk.saved(&folder, "twist.glb");
    assert!(saved.nodes.iter().all(|node| node.rest.rotation == glam::Quat::IDENTITY));
    assert_eq!(saved.clips[0].tracks[0].lane(2).key(0).value.to_degrees().round(), 45.0);
}

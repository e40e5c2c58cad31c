use std::path::Path;

use serde_json::json;

use super::*;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Desk {
    pub(super) fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }
}

#[test]
fn files_open_by_drop_by_dialog_and_from_the_recent_list() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.drop_file(
        folder.write_twist("second.vrm", |json| json["nodes"][3]["name"] = "Second".into()),
    );
    assert!(desk.has(Role::ListItem, "Second") && desk.has(Role::Button, "Pause"));

    folder.write_twist("third.glb", |json| json["nodes"][3]["name"] = "Third".into());
    desk.press_with(Modifiers::COMMAND, Key::O);
    desk.click(Role::ListItem, "third.glb");
    desk.click(Role::Button, "Open");
    assert!(desk.has(Role::ListItem, "Third"));

    desk.click(Role::Button, "File");
    desk.click_at(desk.harness.get_by_label_contains("Open Recent").rect().center());
    desk.click(Role::MenuItem, "twist.glb");
    assert!(desk.has(Role::ListItem, "Column"));
}

#[test]
fn a_broken_file_leaves_the_open_one_and_a_mended_one_says_so() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.drop_file(folder.write_twist("broken.glb", |json| json["nodes"][3]["mesh"] = 9.into()));
    assert!(desk.says("broken.glb: /nodes/3/mesh: there is no mesh 9") && desk.red() > 3000);
    desk.drop_file(
        folder.write_twist("bare.glb", |json| json["images"][0] = json!({"uri": "lost.png"})),
    );
    assert!(desk.says("lost.png") && !desk.says("broken.glb") && desk.red() < 200);
}

#[test]
fn a_file_that_changes_is_reloaded_at_the_same_frame_with_the_same_selection() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.click(Role::ListItem, "Upper");
    desk.press(Key::ArrowRight);
    folder.write_twist("twist.glb", |json| json["nodes"][1]["translation"] = json!([0, 1.5, 0]));
    desk.until("the new file is shown", |desk| desk.number(Role::SpinButton, "Position Y") == 1.5);
    assert_eq!(desk.frame(), 1.0);
}

#[test]
fn another_scene_of_the_file_can_be_shown() {
    let folder = Folder::new();
    folder.write_twist("twist.glb", |json| {
        json["scenes"] = json!([{"nodes": [0, 3]}, {"name": "Bones", "nodes": [0]}])
    });
    let mut desk = Desk::twist(&folder);
    desk.click(Role::ComboBox, "Scene");
    desk.click(Role::Button, "Bones");
    assert!(
        desk.has(Role::ListItem, "Upper")
            && !desk.has(Role::ListItem, "Column")
            && desk.red() < 200
    );
}

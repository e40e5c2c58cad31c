//! The questions that keep work from being lost.

use super::*;

fn changed(folder: &Folder) -> Desk {
    let mut desk = Desk::twist(folder);
    desk.menu("Add", "Cube");
    assert!(desk.says("Unsaved changes"));
    desk
}

#[test]
fn opening_another_scene_asks_first_and_can_save_on_the_way() {
    let folder = Folder::new();
    let mut desk = changed(&folder);
    desk.press_with(Modifiers::COMMAND, Key::N);
    desk.click(Role::Button, "Cancel");
    assert!(desk.has(Role::ListItem, "Cube"));
    desk.press_with(Modifiers::COMMAND, Key::N);
    desk.click(Role::Button, "Save");
    assert!(desk.says("This scene is empty") && folder.run("pose twist.glb").contains("Cube"));
    desk.menu("Add", "Cone");
    desk.drop_file(folder.path("twist.glb"));
    desk.click(Role::Button, "Don't Save");
    assert!(
        desk.has(Role::ListItem, "Cube")
            && std::fs::read_dir(folder.path("settings/recovery")).unwrap().count() == 0
    );
}

#[test]
fn a_file_that_changed_on_disk_is_not_reloaded_over_a_pose_that_is_not_keyed() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.click(Role::ListItem, "Upper");
    desk.enter("Rotation Z", "30");
    folder.write_twist("twist.glb", |json| json["nodes"][3]["name"] = "Theirs".into());
    desk.until("the change is noticed", |desk| desk.says("It is not reloaded"));
    assert_eq!(desk.number(Role::SpinButton, "Rotation Z").round(), 30.0);
}

#[test]
fn a_file_that_changed_on_disk_is_neither_reloaded_over_the_work_nor_overwritten_unasked() {
    let folder = Folder::new();
    let mut desk = changed(&folder);
    folder.write_twist("twist.glb", |json| json["nodes"][3]["name"] = "Theirs".into());
    desk.until("the change is noticed", |desk| desk.says("It is not reloaded"));
    assert_eq!(desk.saved(&folder, "twist.glb").nodes[3].name, "Theirs");
    desk.click(Role::Button, "Overwrite");
    assert!(folder.run("pose twist.glb").contains("Cube") && !desk.says("Unsaved changes"));
}

#[test]
fn a_failed_save_says_so_and_the_work_can_go_elsewhere() {
    let folder = Folder::new();
    let mut desk = changed(&folder);
    let mut permissions = folder.path("twist.glb").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("twist.glb"), permissions).unwrap();
    desk.press_with(Modifiers::COMMAND, Key::S);
    assert!(desk.says("it is read-only") && desk.says("Unsaved changes"));
    std::fs::write(folder.path("other.gltf"), "old").unwrap();
    desk.menu("File", "Save As…");
    desk.type_text("other.gltf");
    desk.press(Key::Enter);
    desk.click(Role::Button, "Replace");
    assert!(folder.run("pose other.gltf").contains("Cube") && !desk.says("read-only"));
}

#[test]
fn an_obj_file_is_saved_under_a_new_name_and_left_as_it_was() {
    let (folder, obj) = (Folder::new(), "o Sail\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    std::fs::write(folder.path("boat.obj"), obj).unwrap();
    let mut desk = Desk::start(&folder, vec![folder.path("boat.obj")], 1.0);
    desk.menu("Add", "Sky");
    desk.menu("Add", "Light Meter");
    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.click(Role::Button, "Save");
    assert!(desk.says("Saved boat.glb"));
    assert!(folder.run("pose boat.glb").contains(r#"["Sail","Sky","Light Meter"]"#));
    assert_eq!(std::fs::read_to_string(folder.path("boat.obj")).unwrap(), obj);
}

#[test]
fn work_since_the_last_save_comes_back_with_its_history() {
    let folder = Folder::new();
    let mut desk = changed(&folder);
    desk.saved(&folder, "twist.glb");
    desk.menu("Add", "Cone");
    desk.menu("Add", "Torus");
    desk.press_with(Modifiers::COMMAND, Key::Z);
    drop(desk);
    // Another test may have forked with the journal's lock open, and hold it until its program starts.
    wait_until("the journal is free", || {
        !inbetween_formats::Journal::abandoned(&folder.path("settings/recovery")).is_empty()
    });
    let mut desk = std::iter::repeat_with(|| Desk::start(&folder, Vec::new(), 1.0))
        .take(5)
        .find(|desk| desk.says("Recover the unsaved work on twist.glb?"))
        .unwrap();
    desk.click(Role::Button, "Recover");
    assert!(
        desk.has(Role::ListItem, "Cone")
            && !desk.has(Role::ListItem, "Torus")
            && desk.says("Unsaved changes")
    );
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(!desk.says("Unsaved changes"));
    (0..2).for_each(|_| desk.press_with(Modifiers::COMMAND, Key::Y));
    assert_eq!(desk.saved(&folder, "twist.glb").nodes.len(), 7);
}

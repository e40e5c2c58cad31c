//! The welcome screen, the lessons, the palette, the workspaces and the profiler.

use super::*;

impl Desk {
    fn find(&mut self, words: &str) {
        self.press(Key::F3);
        self.type_text(words);
        self.press(Key::Enter);
    }
}

#[test]
fn the_palette_runs_what_is_typed_and_nothing_that_cannot_run() {
    let mut desk = Desk::twist(&Folder::new());
    desk.find("cloth cotton");
    assert!(desk.has(Role::ListItem, "Cloth: Cotton") && !desk.says("Unsaved changes"));
    desk.press(Key::Escape);
    assert!(!desk.has(Role::ListItem, "Cloth: Cotton"));
    desk.find("add cube");
    assert!(desk.has(Role::ListItem, "Cube"));
    desk.find("undo");
    assert!(!desk.has(Role::ListItem, "Cube"));
    desk.press(Key::F3);
    desk.type_text("go to");
    desk.press(Key::ArrowDown);
    assert!(desk.has(Role::ListItem, "Go to End") && desk.has(Role::ListItem, "Go to Start"));
    desk.click(Role::ListItem, "Go to End");
    assert!(desk.frame() > 30.0);
}

#[test]
fn each_workspace_keeps_its_own_layout_from_run_to_run() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    let animating = desk.viewport();
    desk.find("rigging workspace");
    assert!(desk.viewport().height() > 1.2 * animating.height());
    desk.menu("Window", "Outliner");
    desk.menu("Window", "History");
    let rigging = desk.viewport();
    assert!(rigging.width() > animating.width());
    desk.find("animating workspace");
    assert_eq!(desk.viewport(), animating);
    drop(desk);
    let mut desk = Desk::twist(&folder);
    desk.find("rigging workspace");
    assert_eq!(desk.viewport(), rigging);
    desk.menu("Window", "Reset the Layout");
    assert!(
        desk.viewport().width() == animating.width()
            && desk.viewport().height() == rigging.height()
    );
}

#[test]
fn the_gallery_opens_an_example_beside_its_lesson() {
    let mut desk = Desk::twist(&Folder::new());
    desk.menu("Help", "Welcome and Examples…");
    assert!(desk.has(Role::ListItem, "twist.glb"));
    desk.click(Role::Link, "Gimbal");
    desk.press(Key::Home);
    assert!(desk.says("Euler angles turn about three axes") && !desk.has(Role::Link, "Gimbal"));
    let narrow = desk.viewport().width();
    desk.click(Role::Button, "Close the explanation");
    assert!(!desk.says("Try this") && desk.viewport().width() > narrow + 200.0);
    desk.menu("Help", "Explain the Examples");
    assert!(desk.has(Role::Button, "Select Euler"));
}

#[test]
fn the_profiler_names_the_stages_of_playback() {
    let mut desk = Desk::twist(&Folder::new());
    desk.press(Key::F12);
    desk.press(Key::Space);
    desk.until("drawing is timed", |desk| {
        let rows = desk.harness.query_all_by_role(Role::Row);
        rows.filter_map(|row| row.accesskit_node().label()).any(|it| it.starts_with("Drawing "))
    });
    desk.press(Key::F12);
    assert!(!desk.says("ms a frame") && !desk.gpu.is_profiling());
}

#[test]
fn a_lesson_s_button_brings_its_setting_into_view() {
    let mut desk = Desk::twist(&Folder::new());
    desk.find("example fountain");
    desk.press(Key::Home);
    desk.click(Role::Button, "Select Fountain");
    desk.harness.run_steps(12);
    let field = desk.rect(Role::SpinButton, "Outward");
    assert!(desk.viewport().y_range().contains(field.bottom()), "{field:?}");
}

use super::*;

#[test]
fn the_outliner_searches_hides_and_isolates_and_each_can_be_undone() {
    let mut desk = Desk::twist(&Folder::new());
    desk.press_with(Modifiers::COMMAND, Key::F);
    desk.type_text("col");
    assert!(desk.has(Role::ListItem, "Column") && !desk.has(Role::ListItem, "Upper"));
    desk.press(Key::Escape);
    assert!(desk.has(Role::ListItem, "Upper"));

    for (node, button, result) in
        [("Column", "Hide Column", "Show Column"), ("Tip", "Isolate Tip", "Isolating Tip")]
    {
        desk.send([Event::PointerMoved(desk.rect(Role::ListItem, node).center())]);
        desk.click(Role::Button, button);
        assert!(desk.says(result), "{button} had no effect");
        assert!(desk.red() < 200);
        desk.press_with(Modifiers::COMMAND, Key::Z);
        assert!(desk.red() > 3000);
    }
    desk.press_with(Modifiers::COMMAND, Key::Y);
    assert!(desk.says("Isolating Tip"));
    desk.click(Role::Button, "Edit");
    desk.click(Role::MenuItem, "Show All");
    assert!(desk.red() > 3000);
}

#[test]
fn a_morph_slider_changes_the_face_and_its_drag_is_one_undo() {
    let mut desk = Desk::start(&Folder::new(), Vec::new(), 1.0);
    desk.press(Key::Home);
    desk.harness.run_steps(4);
    let (neutral, slider) = (desk.picture(), desk.rect(Role::Slider, "Grin"));
    desk.drag(slider.left_center() + vec2(8.0, 0.0), slider.right_center() + vec2(30.0, 0.0));
    desk.harness.run_steps(4);
    assert!(desk.number(Role::Slider, "Grin") == 1.0 && desk.picture() != neutral);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    desk.harness.run_steps(4);
    assert!(desk.picture() == neutral);
}

#[test]
fn the_layout_and_display_settings_come_back_on_the_next_run() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    let before = desk.viewport();
    desk.click(Role::Button, "Window");
    desk.click(Role::MenuItem, "Outliner");
    desk.click(Role::Button, "Window");
    desk.click(Role::MenuItem, "History");
    desk.press(Key::C);
    desk.press(Key::B);
    let after = desk.viewport();
    assert!(after.width() > before.width() + 100.0);

    let mut desk = Desk::twist(&folder);
    assert_eq!(desk.viewport(), after);
    assert_eq!(
        desk.harness.get_by_role_and_label(Role::Button, "Skeleton").accesskit_node().toggled(),
        Some(egui::accesskit::Toggled::True)
    );
    desk.click(Role::Button, "Window");
    desk.click(Role::MenuItem, "Reset the Layout");
    assert_eq!(desk.viewport(), before);
}

/// The harness panics on a character that no font has.
#[test]
fn names_in_other_scripts_find_a_font_and_every_dialog_and_menu_draws() {
    let folder = Folder::new();
    let names = ["骨格 한글", "Скелет ❤", "عظم"];
    folder.write_twist("twist.glb", |json| {
        (0..3).for_each(|node| json["nodes"][node]["name"] = names[node].into())
    });
    let mut desk = Desk::twist(&folder);
    assert!(names.iter().all(|name| desk.has(Role::ListItem, name)));
    for (menu, item) in
        [("File", "Quit"), ("View", "Top"), ("Skinning", "Side by Side"), ("Playback", "Next Key")]
    {
        desk.click(Role::Button, menu);
        assert!(desk.has(Role::MenuItem, item));
        desk.press(Key::Escape);
    }
    desk.press(Key::F1);
    assert!(desk.says("Two fingers"));
}

#[test]
fn the_colour_picker_has_a_glyph_for_each_button() {
    let mut desk = Desk::twist(&Folder::new());
    desk.harness.set_size(vec2(1100.0, 1400.0));
    desk.menu("Add", "Cube");
    let well = desk.harness.get_all_by_role(Role::ColorWell).next().unwrap().rect();
    desk.click_at(well.center());
    assert!(desk.has(Role::Button, "📋"));
}

use super::*;

fn white(desk: &mut Desk) -> Vec<Pos2> {
    let (picture, corner) = (desk.picture(), desk.viewport().min);
    let is_white = |pixel: &image::Rgba<u8>| pixel[0] > 240 && (235..250).contains(&pixel[2]);
    let found = picture.enumerate_pixels().filter(|(.., pixel)| is_white(pixel));
    found.map(|(x, y, _)| corner + vec2(x as f32, y as f32)).collect()
}

#[test]
fn dropped_markers_show_and_can_be_picked_and_put_away() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    desk.drop_file(folder.write_markers());
    desk.press(Key::Home);
    desk.menu("View", "Capture Markers");
    let others = white(&mut desk);
    desk.menu("View", "Capture Markers");
    let dots = Vec::from_iter(white(&mut desk).into_iter().filter(|it| !others.contains(it)));
    desk.click_at(dots[0]);
    assert!(desk.says("Capture marker  ·  node 2"));
}

#[test]
fn a_correction_reads_the_file_again_and_lasts_through_a_reload_and_a_save() {
    let folder = Folder::new();
    let mut desk = Desk::start(&folder, vec![folder.write_markers()], 1.0);
    desk.press(Key::Home);
    for (field, choice) in [("Unit", "Centimetres"), ("Up axis", "Z up")] {
        desk.click(Role::ComboBox, field);
        desk.click(Role::MenuItem, choice);
    }
    desk.enter("Capture rate", "25");
    desk.press(Key::F5);
    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.click(Role::Button, "Save");
    let saved = inbetween_formats::open(&folder.path("take.glb")).unwrap().document;
    assert_eq!(saved.nodes[2].rest.translation.to_array(), [0.0, 0.0, -17.0]);
    assert!(saved.clips[0].rate == Some(25.0) && !desk.has(Role::ComboBox, "Unit"));
}

#[test]
fn an_export_asks_before_it_replaces_and_can_be_imported() {
    let folder = Folder::new();
    let mut desk = Desk::twist(&folder);
    std::fs::write(folder.path("twist.bvh"), "old").unwrap();
    desk.menu("File", "Export BVH…");
    desk.click(Role::Button, "Save");
    assert_eq!(std::fs::read(folder.path("twist.bvh")).unwrap(), b"old");
    desk.click(Role::Button, "Replace");
    desk.press_with(Modifiers::COMMAND, Key::I);
    desk.click(Role::ListItem, "twist.bvh");
    desk.click(Role::Button, "Open");
    let both = desk.saved(&folder, "twist.glb");
    assert_eq!((both.skins.len(), &*both.clips[both.clips.len() - 1].name), (2, "twist"));
}

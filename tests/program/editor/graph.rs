//! The Graph and Balance pages.

use egui::{Key, Modifiers, Role, vec2};

use super::Desk;
use crate::Folder;

fn on_page(page: &str) -> (Desk, Folder) {
    let folder = Folder::new();
    folder.run("example capture -o figure.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("figure.glb")], 1.0);
    desk.harness.set_size(vec2(1100.0, 1100.0));
    desk.press(Key::Home);
    desk.tab("Motion");
    desk.click(Role::Button, page);
    desk.settle();
    (desk, folder)
}

#[test]
fn a_path_drawn_on_the_floor_is_walked_and_undone() {
    let (mut desk, _folder) = on_page("Graph");
    desk.click(Role::Button, "Path");
    desk.click(Role::Button, "Preview Walk");
    assert!(desk.says("Draw a path on the floor first"));
    desk.click(Role::Button, "Draw");
    let middle = desk.viewport().center();
    for offset in [vec2(0.0, 60.0), vec2(0.0, -40.0), vec2(120.0, -90.0)] {
        desk.click_at(middle + offset);
    }
    desk.click(Role::Button, "Preview Walk");
    desk.settle();
    assert!(desk.says("RMS from the path"));
    desk.click(Role::Button, "Keep");
    desk.click(Role::Button, "Takes");
    assert!(desk.says("Takes: 3 of 4"));
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(desk.says("Takes: 3 of 3"));
}

#[test]
fn a_click_in_the_heat_map_compares_two_poses() {
    let (mut desk, _folder) = on_page("Graph");
    desk.click(Role::CheckBox, "Jog");
    assert!(desk.says("Takes: 2 of 3"));
    desk.click(Role::Button, "Matrix");
    let map = desk.rect(Role::Image, "Heat map of distances");
    desk.click_at(map.min + vec2(30.0, 30.0));
    assert!(desk.says("Two poses, 0.0 cm apart"));
    desk.click_at(map.min + vec2(14.0, 30.0));
    assert!(desk.says("Two poses") && !desk.says("Two poses, 0.0 cm"));
}

#[test]
fn dragging_in_a_plot_of_momentum_scrubs() {
    let (mut desk, _folder) = on_page("Balance");
    assert!(desk.says("never leaves the ground"));
    let plot = desk.rect(Role::Image, "Plot of the linear momentum");
    desk.drag(plot.center(), plot.right_center());
    assert_eq!(desk.frame(), 396.0);
}

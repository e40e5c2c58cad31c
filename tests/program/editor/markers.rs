//! The Markers and Solve pages.

use super::*;

impl Desk {
    fn open_marker_page(&mut self, page: &str) {
        self.press(Key::Home);
        self.tab("Motion");
        self.click(Role::Button, page);
    }

    fn give_file(&mut self, button: &str, file: PathBuf) {
        self.click(Role::Button, button);
        self.type_text(file.to_str().unwrap());
        self.press(Key::Enter);
    }

    fn saved_markers(&mut self, file: &std::path::Path) -> Vec<String> {
        self.press_with(Modifiers::COMMAND, Key::S);
        let nodes = inbetween_formats::open(file).unwrap().document.nodes;
        nodes.into_iter().filter(|it| it.marker).map(|it| it.name).collect()
    }
}

#[test]
fn markers_are_repaired_and_solved_and_the_plot_leads_to_a_fault() {
    let folder = Folder::new();
    folder.run("example markers -o walk.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("walk.glb")], 1.0);
    desk.open_marker_page("Markers");
    assert!(desk.has(Role::Image, "Gaps of each marker"));
    desk.click(Role::Button, "Preview Repair");
    assert!(desk.says("Swaps mended: 2, spikes removed: 4"));
    desk.click(Role::Button, "Discard");

    desk.click(Role::Button, "Solve");
    desk.click(Role::Button, "Preview Solve");
    assert!(desk.says("RMS over 41 markers (CMU)"));
    // C7 is the fifth row, and has a spike at frame 80.
    let (heading, unit) = (desk.rect(Role::Button, "Keep").center(), egui::MouseWheelUnit::Point);
    desk.scroll_at(heading, unit, vec2(0.0, -180.0), Modifiers::NONE);
    (0..30).for_each(|_| desk.harness.step());
    let plot = desk.rect(Role::Image, "Error of each marker");
    desk.click_at(plot.min + vec2(76.0 + (plot.width() - 76.0) * 79.5 / 601.0, 44.0 + 4.5 * 13.0));
    assert_eq!(desk.frame(), 80.0);
    desk.scroll_at(heading, unit, vec2(0.0, 500.0), Modifiers::NONE);
    (0..30).for_each(|_| desk.harness.step());
    let row = desk.harness.get_by_role_and_label(Role::ListItem, "C7");
    assert_eq!(row.accesskit_node().toggled(), Some(egui::accesskit::Toggled::True));

    std::fs::write(folder.path("map.txt"), "C7 = none\n").unwrap();
    desk.give_file("Mapping file", folder.path("map.txt"));
    desk.until("it is solved again", |desk| desk.says("RMS over 40 markers"));
    desk.settle();
    desk.click(Role::Button, "Keep");
    assert_eq!(desk.saved_markers(&folder.path("walk.glb")).len(), 81);
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(desk.saved_markers(&folder.path("walk.glb")).len(), 41);
}

#[test]
fn tracks_are_triangulated_into_the_scene() {
    let folder = Folder::new();
    let truth = crate::markers::film(&folder);
    let mut desk = Desk::twist(&folder);
    desk.open_marker_page("Markers");
    desk.give_file("Cameras", folder.path("cameras.json"));
    desk.give_file("Tracks", folder.path("tracks.csv"));
    desk.click(Role::Button, "Preview Triangulate");
    assert!(desk.says("41 markers over 31 frames") && desk.says("41 rejected"));
    desk.until("they can be repaired", |desk| desk.has(Role::Button, "Preview Repair"));
    desk.click(Role::Button, "Keep");
    assert_eq!(desk.saved_markers(&folder.path("twist.glb")), truth.labels);
}

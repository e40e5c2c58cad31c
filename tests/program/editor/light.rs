//! The radiosity view and its panel.

use super::*;

impl Desk {
    /// The Cornell box with large patches, through its camera, in the radiosity view.
    pub(super) fn cornell(folder: &Folder) -> Self {
        std::fs::write(
            folder.path("coarse.jsonl"),
            r#"{"op": "set-lighting", "patch-size": 0.12, "adaptive": false}"#,
        )
        .unwrap();
        folder.run("example cornell -o cornell.glb");
        folder.run("edit cornell.glb --script coarse.jsonl -o cornell.glb");
        let mut desk = Self::start(folder, vec![folder.path("cornell.glb")], 1.0);
        desk.harness.set_size(vec2(900.0, 1300.0));
        desk.press(Key::Num0);
        desk.click(Role::Button, "Radiosity");
        assert!(desk.says("converged"));
        desk
    }

    fn meter(&self, name: &str) -> f32 {
        let rows = self
            .harness
            .query_all_by_label_contains(" lx")
            .filter_map(|row| row.accesskit_node().label());
        rows.filter_map(|label| {
            label.strip_prefix(name)?.trim_matches([':', ' ', 'l', 'x']).parse().ok()
        })
        .next()
        .unwrap()
    }
}

#[test]
fn the_light_follows_edits_and_their_undoing() {
    let folder = Folder::new();
    let mut desk = Desk::cornell(&folder);
    let (all, printed) = (desk.meter("Wall meter"), folder.run("light cornell.glb"));
    let [red, green, blue] = [0, 1, 2].map(|word| {
        printed.lines().nth(1).unwrap().split(' ').nth(word).unwrap().parse::<f32>().unwrap()
    });
    assert!(
        (inbetween_radiosity::luminance([red, green, blue].into()) - all).abs() < 1e-3,
        "{all} {printed}"
    );

    desk.click(Role::CheckBox, "Step by Step");
    let direct = desk.meter("Wall meter");
    desk.click(Role::Button, "More");
    let once = desk.meter("Wall meter");
    assert!(direct < 0.9 * once && once < all, "{direct} {once} {all}");
    assert!(desk.says("After 1 bounce"));
    desk.click(Role::CheckBox, "Step by Step");

    desk.click(Role::ListItem, "Lamp");
    desk.point_at(desk.viewport().center());
    desk.press(Key::Delete);
    assert!(desk.says("a plain sky stands in"));
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!((desk.meter("Wall meter") / all - 1.0).abs() < 0.01 && !desk.says("a plain sky"));

    let patches =
        |desk: &Desk| desk.harness.get_by_label_contains(" patches, ").accesskit_node().value();
    let even = patches(&desk);
    desk.click(Role::CheckBox, "Adaptive");
    assert_ne!(patches(&desk), even);
    desk.press_with(Modifiers::COMMAND, Key::S);
    assert!(
        inbetween_formats::open(&folder.path("cornell.glb")).unwrap().document.lighting.adaptive
    );
}

#[test]
fn a_student_picks_patches_places_meters_and_bakes() {
    let folder = Folder::new();
    let mut desk = Desk::cornell(&folder);
    let (plain, wall) = (desk.picture(), desk.viewport().center() - vec2(0.0, 60.0));
    desk.click(Role::CheckBox, "False Colour");
    assert!(desk.says("Illuminance, in lux") && desk.picture() != plain);
    desk.click(Role::CheckBox, "False Colour");
    assert!(desk.picture() == plain);

    desk.click(Role::CheckBox, "Show a Patch's Form Factors");
    desk.click_at(wall);
    assert!(desk.says("From patch"));
    desk.press(Key::Escape);
    assert!(!desk.says("From patch"));

    desk.click(Role::Button, "Place a Light Meter");
    desk.click_at(wall);
    assert!(desk.meter("Light Meter") > 0.3);

    desk.click(Role::Button, "Bake to Vertex Colours…");
    desk.type_text(&folder.path("cornell.glb").display().to_string());
    desk.press(Key::Enter);
    assert!(desk.says("is the open scene"));
    desk.click(Role::Button, "Bake to Vertex Colours…");
    desk.press(Key::Enter);
    assert!(folder.run("info cornell-lit.glb").contains("KHR_materials_unlit"));

    for (section, content) in
        [("Matrix", "Matrix of form factors"), ("Residuals", "Plot of the residuals")]
    {
        desk.click(Role::DisclosureTriangle, section);
        desk.until("it is drawn", |desk| desk.has(Role::Image, content));
    }
}

use egui::MouseWheelUnit;
use serde_json::json;

use super::*;

impl Desk {
    fn scroll(&mut self, unit: MouseWheelUnit, delta: egui::Vec2, modifiers: Modifiers) {
        self.scroll_at(self.viewport().center(), unit, delta, modifiers);
    }

    /// How far right of the viewport's centre the X axis points.
    fn x_axis(&self) -> f32 {
        self.rect(Role::Button, "Right view").center().x
            - self.rect(Role::Button, "Left view").center().x
    }
}

#[test]
fn the_mouse_and_trackpad_orbit_pan_and_zoom_and_framing_comes_back() {
    let mut desk = Desk::twist(&Folder::new());
    let (centre, framed) = (desk.viewport().center(), desk.red());
    let near_framed = |red: usize| red.abs_diff(framed) < framed / 5;
    desk.scroll(MouseWheelUnit::Line, vec2(0.0, -5.0), Modifiers::NONE);
    assert!(desk.red() < framed / 3);
    desk.send([Event::PointerMoved(centre), Event::Zoom(2.0)]);
    assert!(near_framed(desk.red()));
    desk.drag_with(PointerButton::Middle, centre - vec2(250.0, 0.0), centre + vec2(250.0, 0.0));
    assert!(desk.red() < 200);
    desk.press(Key::F);
    assert!(near_framed(desk.red()));

    desk.press(Key::Num1);
    assert!(desk.x_axis() > 55.0);
    desk.drag(centre - vec2(224.0, 0.0), centre + vec2(224.0, 0.0));
    assert!(desk.x_axis() < -55.0);
    desk.scroll(MouseWheelUnit::Point, vec2(224.0, 0.0), Modifiers::NONE);
    assert!(desk.x_axis().abs() < 1.0);
}

#[test]
fn flying_moves_the_camera_and_takes_the_keys_from_their_commands() {
    let mut desk = Desk::twist(&Folder::new());
    let framed = desk.red();
    desk.press(Key::Backtick);
    (0..8).for_each(|_| desk.press(Key::S));
    desk.press(Key::A);
    assert!(desk.red() < framed / 2);
    desk.press(Key::Escape);
    desk.press_with(Modifiers::SHIFT, Key::C);
    assert!(desk.red() > framed * 3 / 4);
}

#[test]
fn a_followed_node_stays_in_view_and_a_scene_camera_is_looked_through() {
    let folder = Folder::new();
    folder.write_twist("twist.glb", |json| {
        json["cameras"] =
            json!([{"type": "perspective", "perspective": {"yfov": 0.2, "znear": 0.1}}]);
        json["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({"camera": 0, "translation": [0, 0.5, 1]}));
        json["scenes"][0]["nodes"] = json!([0, 3, 4]);
    });
    let mut desk = Desk::twist(&folder);
    desk.click(Role::ListItem, "Bend");
    desk.click(Role::ListItem, "Tip");
    desk.press_with(Modifiers::SHIFT, Key::F);
    desk.click(Role::SpinButton, "Frame");
    desk.type_text("60");
    desk.press(Key::Enter);
    let picture = desk.picture();
    assert_eq!(
        picture.get_pixel(picture.width() / 2, picture.height() / 2).0,
        [255, 173, 56, 255],
        "the selected joint's dot"
    );

    desk.press(Key::Num0);
    assert!(desk.red() > picture.pixels().len() / 4);
}

#[test]
fn clicks_select_meshes_joints_and_vertices() {
    let mut desk = Desk::twist(&Folder::new());
    let (centre, above) = (desk.viewport().center(), vec2(0.0, -0.3 * desk.viewport().height()));
    desk.click_at(centre);
    assert!(desk.says("Skinned mesh"));
    desk.click_at(centre + vec2(200.0, 0.0));
    assert!(!desk.says("Skinned mesh"));

    desk.click(Role::Button, "Weights");
    desk.click_at(centre + above);
    assert!(desk.says("Weights of Upper"));
    desk.click_at(centre - above);
    assert!(desk.says("Weights of Lower"));

    desk.press(Key::Num1);
    desk.click(Role::Button, "Inspect Vertices");
    desk.click_at(desk.viewport().center());
    let weight = |joint: &str| {
        let label = desk
            .harness
            .get_by_label_contains(&format!("{joint}: "))
            .accesskit_node()
            .label()
            .unwrap();
        label[joint.len() + 2..label.len() - 1].parse::<f32>().unwrap()
    };
    assert_eq!([weight("Upper"), weight("Lower")], [50.0, 50.0]);
}

#[test]
fn side_by_side_reports_the_volume_that_each_method_loses() {
    let mut desk = Desk::twist(&Folder::new());
    desk.click(Role::Button, "Both");
    assert!(desk.says("keeps its volume") && !desk.says("loses"));
    desk.click_at(desk.rect(Role::Canvas, "Time ruler").center());
    assert!(desk.says("loses 30.9% of its volume") && desk.says("loses 0.2% of its volume"));
}

#[test]
fn a_dense_screen_gets_a_picture_of_its_own_resolution() {
    let folder = Folder::new();
    let mut desk = Desk::start(&folder, vec![folder.path("twist.glb")], 2.0);
    desk.press(Key::Home);
    let whole = desk.harness.render().unwrap();
    let is_red = |x: u32, y: u32| whole.get_pixel(x, y)[1] < 80 && whole.get_pixel(x, y)[0] > 150;
    let edges =
        (400..800).flat_map(|y| (900..1300).filter(move |&x| is_red(x, y) != is_red(x + 1, y)));
    let (even, odd): (Vec<_>, Vec<_>) = edges.partition(|x| x % 2 == 0);
    assert!(
        even.len() > 200 && odd.len() > 200,
        "a stretched picture has edges at only every other pixel"
    );
}

#[test]
fn the_view_makes_room_for_a_clip_that_goes_further() {
    let mut desk = Desk::start(&Folder::new(), Vec::new(), 1.0);
    desk.click(Role::ListItem, "Jump");
    desk.click_at(desk.rect(Role::Canvas, "Time ruler").center());
    let picture = desk.picture();
    let highest_pink = picture
        .enumerate_pixels()
        .find(|(x, _, pixel)| *x < picture.width() - 100 && pixel[0] > 180)
        .unwrap()
        .1;
    assert!((5..100).contains(&highest_pink), "{highest_pink}");
}

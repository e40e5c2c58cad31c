use super::*;

impl Desk {
    /// Where a frame of the whole clip is on the ruler.
    pub(super) fn ruler_at(&self, share: f32) -> Pos2 {
        let [start, end] = ["Start", "End"]
            .map(|end| self.rect(Role::Splitter, &format!("{end} of the range")).center());
        start.lerp(end, share) - vec2(0.0, 14.0)
    }
}

#[test]
fn the_demo_plays_at_once_and_space_pauses_it_and_then_the_editor_sleeps() {
    let mut desk = Desk::start(&Folder::new(), Vec::new(), 1.0);
    let before = desk.frame();
    desk.harness.run_steps(5);
    assert_eq!(desk.frame(), before + 15.0);
    desk.press(Key::Space);
    let paused = desk.frame();
    desk.harness.run_steps(8);
    assert_eq!(desk.frame(), paused);
    assert_eq!(
        desk.harness.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay,
        std::time::Duration::MAX
    );
    desk.click(Role::Button, "Play");
    assert!(desk.frame() > paused);
}

#[test]
fn scrubbing_either_way_gives_the_same_picture() {
    let mut desk = Desk::twist(&Folder::new());
    let [start, middle, end] = [0.0, 0.25, 1.0].map(|share| desk.ruler_at(share));
    let mut scrub = |from, to| {
        desk.drag(from, to);
        desk.harness.run_steps(4);
        (desk.frame(), desk.picture())
    };
    let (forwards, elsewhere, backwards) =
        (scrub(start, middle), scrub(middle, end), scrub(end, middle));
    assert_eq!([forwards.0, elsewhere.0], [30.0, 120.0]);
    assert!(forwards == backwards && forwards.1 != elsewhere.1);
}

#[test]
fn playing_keeps_to_a_dragged_range_at_a_typed_speed() {
    let mut desk = Desk::twist(&Folder::new());
    desk.drag(desk.rect(Role::Splitter, "End of the range").center(), desk.ruler_at(0.25));
    (0..3).for_each(|_| desk.press(Key::ArrowRight));
    desk.press(Key::OpenBracket);
    assert_eq!(
        [desk.number(Role::SpinButton, "From"), desk.number(Role::SpinButton, "to")],
        [3.0, 30.0]
    );
    desk.click(Role::SpinButton, "Speed");
    desk.type_text("2");
    desk.press(Key::Enter);
    desk.press(Key::Space);
    for _ in 0..8 {
        let before = desk.frame();
        desk.harness.step();
        assert!(
            (3.0..=30.0).contains(&desk.frame()) && (desk.frame() - before).rem_euclid(27.0) == 6.0,
            "{before} to {}",
            desk.frame()
        );
    }
}

#[test]
fn clips_are_chosen_from_the_list_or_played_all_at_once() {
    let folder = Folder::new();
    folder.write_twist("twist.glb", |json| {
        json["animations"][1]["channels"][0]["target"]["node"] = 0.into()
    });
    let mut desk = Desk::twist(&folder);
    let turns = |desk: &mut Desk| {
        desk.click_at(desk.ruler_at(0.5));
        ["Lower", "Upper"].map(|joint| {
            desk.click(Role::ListItem, joint);
            ["Y", "Z"]
                .iter()
                .any(|axis| desk.number(Role::SpinButton, &format!("Rotation {axis}")).abs() > 0.01)
        })
    };
    assert_eq!(turns(&mut desk), [false, true]);
    desk.click(Role::ListItem, "Bend");
    assert_eq!(turns(&mut desk), [true, false]);
    desk.click(Role::CheckBox, "All at once");
    assert_eq!(turns(&mut desk), [true, true]);
    desk.press(Key::P);
    assert!(desk.number(Role::SpinButton, "Rotation Y") == 0.0 && desk.says("Rest pose"));
}

#[test]
fn a_zoomed_timeline_keeps_the_playhead_in_view() {
    let mut desk = Desk::twist(&Folder::new());
    desk.send([Event::PointerMoved(desk.ruler_at(0.0)), Event::Zoom(10.0)]);
    desk.harness.step();
    assert!(!desk.has(Role::Splitter, "End of the range"));
    desk.press(Key::End);
    assert!(
        desk.has(Role::Splitter, "End of the range")
            && !desk.has(Role::Splitter, "Start of the range")
    );
}

#[test]
fn a_long_list_of_clips_can_be_searched() {
    let folder = Folder::new();
    folder.write_twist("twist.glb", |json| {
        json["animations"] = (0..40).map(|clip| json["animations"][clip / 39].clone()).collect()
    });
    let mut desk = Desk::twist(&folder);
    assert!(desk.has(Role::ListItem, "Twist (1)") && !desk.has(Role::ListItem, "Bend"));
    desk.click(Role::TextInput, "Search clips");
    desk.type_text("bE");
    assert!(desk.has(Role::ListItem, "Bend") && !desk.has(Role::ListItem, "Twist (1)"));
}

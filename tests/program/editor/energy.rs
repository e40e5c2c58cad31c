//! The Energy panel.

use super::*;

const PLOT: &str = "Plot of the energy of Spring";
const WARNING: &str = "Verlet is unstable: it needs hω < 2, so a step under 0.447 s";

#[test]
fn the_plot_opens_with_a_lesson_and_a_long_step_is_called_unstable_until_it_is_undone() {
    let folder = Folder::new();
    assert!(!Desk::twist(&folder).has(Role::Image, PLOT));
    folder.run("example integrators -o lesson.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("lesson.glb")], 1.0);
    desk.press(Key::Home);
    assert!(desk.has(Role::Image, PLOT) && !desk.says(WARNING));
    let (step, slider) =
        (desk.number(Role::Slider, "Spring Step"), desk.rect(Role::Slider, "Spring Step"));

    desk.drag(slider.center(), slider.right_center() + vec2(20.0, 0.0));
    assert_eq!(desk.number(Role::Slider, "Spring Step"), 1.0);
    assert_eq!(desk.number(Role::Slider, "Orbit Step"), step);
    assert!(desk.says(WARNING) && !desk.says("Verlet blew up"));
    desk.press(Key::End);
    assert!(desk.says("Verlet blew up"));

    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(desk.number(Role::Slider, "Spring Step"), step);
    assert!(!desk.says(WARNING) && !desk.says("blew up"));
}

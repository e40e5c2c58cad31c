//! The Energy panel.

use super::*;

const PLOT: &str = "Plot of the energies";
const WARNING: &str = "Verlet is unstable: it needs hω < 2, so a step under 0.447 s";

#[test]
fn the_plot_opens_with_a_lesson_and_a_long_step_is_called_unstable_until_it_is_undone() {
    let folder = Folder::new();
    assert!(!Desk::twist(&folder).has(Role::Image, PLOT));
    folder.run("example integrators -o lesson.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("lesson.glb")], 1.0);
    desk.press(Key::Home);
    assert!(desk.has(Role::Image, PLOT) && !desk.says(WARNING));
    let (step, slider) = (desk.number(Role::Slider, "Step"), desk.rect(Role::Slider, "Step"));

    desk.drag(slider.left_center() + vec2(10.0, 0.0), slider.right_center());
    assert_eq!(desk.number(Role::Slider, "Step"), 1.0);
    assert!(desk.says(WARNING) && !desk.says("Verlet blew up"));
    desk.press(Key::End);
    assert!(desk.says("Verlet blew up"));

    desk.click(Role::Button, "Orbit");
    assert_eq!(desk.number(Role::Slider, "Step"), step);
    assert!(desk.says("Implicit Euler fell into the star"));
    desk.click(Role::Button, "Spring");

    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(desk.number(Role::Slider, "Step"), step);
    assert!(!desk.says(WARNING) && !desk.says("blew up"));
}

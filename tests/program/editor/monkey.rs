use super::*;

/// Seeded clicks, drags, scrolls, keys and resizes. A panic fails the test, and so does anything
/// that the device rejects.
#[test]
fn random_input_breaks_nothing() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(6));
    let mut desk = Desk::twist(&folder);
    let mut size = vec2(1100.0, 700.0);
    for _ in 0..300 {
        let [from, to] = [(); 2].map(|()| (vec2(rng.f32(), rng.f32()) * size).to_pos2());
        let modifiers = [Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND]
            [rng.usize(..4)];
        match rng.u8(..12) {
            0..4 => desk.click_at(from),
            4..6 => desk.drag_with(
                [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle]
                    [rng.usize(..3)],
                from,
                to,
            ),
            6 => desk.scroll_at(from, egui::MouseWheelUnit::Point, to - from, modifiers),
            7 => {
                size = vec2(60.0 + 700.0 * rng.f32(), 60.0 + 500.0 * rng.f32());
                desk.harness.set_size(size);
            }
            _ => desk.press_with(modifiers, Key::ALL[rng.usize(..Key::ALL.len().min(85))]),
        }
    }
    desk.settle();
    assert!(desk.harness.render().is_ok());
}

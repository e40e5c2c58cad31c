use inbetween_assets::EXAMPLES;

use super::*;

#[test]
fn random_input_breaks_nothing() {
    each_seed(6, 300, |seed| flail(seed, 300));
}

/// Seeded clicks, drags, scrolls, keys and resizes. A panic fails the test, and so does anything
/// that the device rejects.
fn flail(seed: u64, steps: usize) {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(seed));
    let mut desk = Desk::twist(&folder);
    coarsen(&mut desk, seed);
    let mut size = vec2(1100.0, 700.0);
    for _ in 0..steps {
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

/// Saves the scene as a person would, and holds every saved file to needing no mending.
fn check_document(desk: &mut Desk, folder: &Folder) {
    (0..2).for_each(|_| desk.press(Key::Escape));
    desk.press_with(Modifiers::COMMAND, Key::S);
    desk.until("it is saved", |desk| !desk.says("Saving…"));
    desk.press(Key::Escape);
    assert!(!desk.says("Your work is still open"));
    for path in std::fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().path()) {
        if path.extension().is_some_and(|it| it == "glb") {
            assert_eq!(inbetween_formats::open(&path).unwrap().notices, [], "{path:?}");
        }
    }
}

/// `MONKEY_SEEDS=A..B` runs each of these tests again for other seeds.
fn each_seed(seed: u64, steps: usize, run: impl Fn(u64)) {
    let rounds = std::env::var("MONKEY_SEEDS").unwrap_or("0..1".into());
    let (first, end) = rounds.split_once("..").unwrap();
    for seed in (first.parse::<u64>().unwrap()..end.parse().unwrap()).map(|it| seed + 100 * it) {
        println!("seed {seed}");
        run(seed);
        println!("{steps} actions done");
    }
}

/// Of a long run, only one round in eight is drawn in full and waits for the background after each
/// action. The others are quicker and meet work that is under way, but may not repeat exactly.
fn coarsen(desk: &mut Desk, seed: u64) {
    if !(seed / 100).is_multiple_of(8) {
        desk.menu("View", "Shadows");
        desk.harness.set_pixels_per_point(0.25);
        desk.hurries = true;
    }
}

fn animate_at_random(start: impl Fn(&Folder) -> Desk, seed: u64, steps: usize) {
    each_seed(seed, steps, |seed| animate(&start, seed, steps));
}

/// The same, but aimed: at widgets, at keys, and at the shortcuts that edit.
fn animate(start: impl Fn(&Folder) -> Desk, seed: u64, steps: usize) {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(seed));
    let mut desk = start(&folder);
    coarsen(&mut desk, seed);
    for _ in 0..steps {
        let places = |roles: &[Role]| {
            let all = roles.iter().flat_map(|&role| desk.harness.query_all_by_role(role));
            // Not the File menu, which would write files, nor the Window menu, which hides panels.
            Vec::from_iter(
                all.map(|node| node.rect())
                    .filter(|it| it.bottom() > 30.0 || (70.0..230.0).contains(&it.left())),
            )
        };
        let (canvases, items) = (places(&[Role::Canvas]), places(&[Role::MenuItem]));
        let widgets = places(&[
            Role::Button,
            Role::Tab,
            Role::CheckBox,
            Role::ComboBox,
            Role::DisclosureTriangle,
            Role::Slider,
            Role::SpinButton,
            Role::Splitter,
        ]);
        let rows = places(&[Role::ListItem, Role::RowHeader]);
        let mut within = |rects: &[Rect]| {
            let rect = rng.choice(rects).copied().unwrap_or(Rect::ZERO);
            [(); 2].map(|()| rect.lerp_inside(vec2(rng.f32(), rng.f32())))
        };
        let [[from, to], [widget, _], [row, _], [item, _]] =
            [&canvases, &widgets, &rows, &items].map(|it| within(it));
        let (none, shift, command) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND);
        let shortcuts = {
            use Key::*;
            [
                (
                    none,
                    &[
                        A, A, G, G, R, S, I, K, X, O, P, Delete, Enter, Enter, Escape, ArrowRight,
                        ArrowUp, End,
                    ][..],
                ),
                (shift, &[D, I, T]),
                (command, &[Z, Z, Y, C, V, X, M]),
            ]
        };
        match rng.u8(..12) {
            _ if !items.is_empty() => desk.click_at(item),
            0..2 => desk.click_at(widget),
            2 => desk.drag(widget, widget + vec2(30.0, -20.0)),
            3 => desk.click_at(row),
            4..6 => desk.drag(from, to),
            6 => desk.type_text(&rng.i8(..).to_string()),
            _ => {
                let (modifiers, keys) = shortcuts[rng.usize(..5).saturating_sub(2)];
                desk.point_at(from);
                desk.press_with(modifiers, keys[rng.usize(..keys.len())]);
            }
        }
    }
    check_document(&mut desk, &folder);
    assert!(desk.harness.render().is_ok());
}

#[test]
fn random_animating_breaks_nothing() {
    animate_at_random(Desk::ball, 0, 100);
    animate_at_random(Desk::twist, 1, 100);
}

#[test]
fn random_editing_of_a_lit_room_breaks_nothing() {
    animate_at_random(Desk::cornell, 2, 150);
}

#[test]
fn random_editing_of_a_simulation_breaks_nothing() {
    animate_at_random(Desk::sprinkler, 3, 200);
}

#[test]
fn random_mixing_and_constraining_breaks_nothing() {
    let start = |folder: &Folder| {
        let mut desk = Desk::pip(folder, "Walk");
        desk.drag(
            desk.rect(Role::ListItem, "Jump").center(),
            desk.ruler_at(0.75) + vec2(0.0, 80.0),
        );
        desk.press(Key::D);
        desk.click_at(desk.rect(Role::Splitter, "Grip Foot.L").center());
        desk.menu("Motion", "Stay Planted");
        desk
    };
    animate_at_random(start, 4, 150);
}

#[test]
fn random_rigging_breaks_nothing() {
    let pages = [
        "Edit Joints…",
        "Paint Weights…",
        "Lattices and Deformers…",
        "Blend Shapes and Correctives…",
        "Pose Without a Skeleton…",
    ];
    for (seed, page) in (5..).zip(pages) {
        let start = |folder: &Folder| {
            let mut desk = Desk::twist(folder);
            desk.press(Key::Home);
            desk.click_at(desk.viewport().center());
            desk.menu("Rig", page);
            desk
        };
        animate_at_random(start, seed, 40);
    }
}

#[test]
fn random_editing_of_an_example_breaks_nothing() {
    each_seed(0, 30, |seed| {
        let example = EXAMPLES[seed as usize / 100 % EXAMPLES.len()].name;
        let start = |folder: &Folder| {
            folder.run(&format!("example {example} -o example.glb"));
            Desk::start(folder, vec![folder.path("example.glb")], 1.0)
        };
        animate(start, seed, 30);
    });
}

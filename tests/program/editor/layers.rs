//! Dragging limbs, constraints and the mixer, checked in the file that they save.

use glam::Vec3;
use inbetween_core::{Document, Moment, Playing, Poser, Rule};

use super::*;

impl Desk {
    /// Paused on the first frame of one of the demo's clips.
    pub(super) fn pip(folder: &Folder, clip: &str) -> Self {
        folder.run("example demo -o pip.glb");
        let mut desk = Self::start(folder, vec![folder.path("pip.glb")], 1.0);
        desk.click(Role::ListItem, clip);
        desk.press(Key::Home);
        desk
    }

    fn grip(&self, node: &str) -> Pos2 {
        self.rect(Role::Splitter, &format!("Grip {node}")).center()
    }
}

fn place(document: &Document, clip: usize, node: &str, time: f64) -> Vec3 {
    let node = document.nodes.iter().position(|it| it.name == node).unwrap();
    Poser::new(document).seek(document, &Moment::new(Playing::Clip(clip), time)).worlds[node]
        .translation
        .into()
}

#[test]
fn a_dragged_hand_takes_its_arm_along_and_dragged_hips_leave_the_feet() {
    let folder = Folder::new();
    let mut desk = Desk::pip(&folder, "Idle");
    let before = desk.saved(&folder, "pip.glb");
    desk.point_at(desk.viewport().center());
    desk.press(Key::D);
    desk.click(Role::Button, "Auto-Key");
    let [hand, elbow, foot] = ["Hand.L", "Forearm.L", "Foot.L"].map(|node| desk.grip(node));
    let to = hand.lerp(elbow, 0.5) + vec2(0.0, -8.0);
    desk.drag(hand, to);
    assert!(desk.grip("Hand.L").distance(to) < 1.5 && desk.grip("Forearm.L").distance(elbow) > 2.0);
    let hips = desk.grip("Hips");
    desk.drag(hips, hips + vec2(0.0, 12.0));
    assert!(desk.grip("Hips").y > hips.y + 10.0 && desk.grip("Foot.L").distance(foot) < 0.3);

    let after = desk.saved(&folder, "pip.glb");
    let bone = |document: &Document| {
        place(document, 3, "Hand.L", 0.0).distance(place(document, 3, "Forearm.L", 0.0))
    };
    assert!((bone(&after) - bone(&before)).abs() < 1e-5);
    assert!(place(&after, 3, "Hips", 0.0).y < place(&before, 3, "Hips", 0.0).y - 0.01);
    (0..2).for_each(|_| desk.press_with(Modifiers::COMMAND, Key::Z));
    assert!(desk.grip("Hand.L").distance(hand) < 0.01);
}

#[test]
fn a_foot_is_planted_over_the_range_and_its_bar_is_dragged_and_baked() {
    let folder = Folder::new();
    let mut desk = Desk::pip(&folder, "Walk");
    desk.point_at(desk.viewport().center());
    desk.press(Key::D);
    for (frame, key) in [("3", Key::OpenBracket), ("5", Key::CloseBracket)] {
        desk.enter("Frame", frame);
        desk.press(key);
    }
    desk.click_at(desk.grip("Foot.L"));
    desk.menu("Motion", "Stay Planted");
    let saved = desk.saved(&folder, "pip.glb");
    let [own] = &saved.clips[1].constraints[..] else { panic!("there is one constraint") };
    assert_eq!(
        (own.rule, own.during.map(|it| it.map(|time| (30.0 * time).round()))),
        (Rule::Plant, Some([3.0, 5.0]))
    );
    let slip = |document: &Document, to: f64| {
        place(document, 1, "Foot.L", 0.1).distance(place(document, 1, "Foot.L", to))
    };
    assert!(slip(&saved, 0.151) < 1e-4);

    let bar = desk.rect(Role::ListItem, "1 Stay Planted");
    let end = bar.right_center() - vec2(3.0, 0.0);
    desk.drag(end, end + vec2(bar.width() - 4.0, 0.0));
    assert_eq!(desk.number(Role::SpinButton, "Frames 2").round(), 7.0);
    let saved = desk.saved(&folder, "pip.glb");
    desk.menu("Motion", "Bake to Keys");
    assert!(!desk.has(Role::ListItem, "1 Stay Planted"));
    let baked = desk.saved(&folder, "pip.glb");
    assert!(!baked.clips[1].is_layered() && (slip(&baked, 0.21) - slip(&saved, 0.21)).abs() < 2e-4);
}

#[test]
fn clips_are_mixed_by_dragging_them_onto_the_timeline() {
    let folder = Folder::new();
    let mut desk = Desk::pip(&folder, "Walk");
    desk.drag(desk.rect(Role::ListItem, "Jump").center(), desk.ruler_at(0.75) + vec2(0.0, 80.0));
    assert!(desk.has(Role::ListItem, "Mix") && desk.has(Role::ListItem, "1 Walk"));
    let layer = desk.rect(Role::Canvas, "Layer 1");
    desk.drag(desk.rect(Role::ListItem, "Wave").center(), layer.lerp_inside(vec2(0.1, 0.5)));
    desk.click(Role::ListItem, "3 Wave");
    desk.enter("Strip speed", "2");
    let walk = desk.rect(Role::ListItem, "1 Walk");
    desk.drag(walk.left_center() + vec2(4.0, 0.0), walk.left_center() + vec2(24.0, 0.0));
    let saved = desk.saved(&folder, "pip.glb");
    let [walk, jump, wave] = &saved.clips[4].strips[..] else { panic!("there are three strips") };
    assert_eq!([walk, jump, wave].map(|it| (it.source, it.layer)), [(1, 0), (2, 0), (0, 1)]);
    assert!(walk.start > 0.0 && (walk.offset - walk.start).abs() < 1e-6 && jump.start < walk.end());
    assert_eq!((wave.speed, wave.length), (2.0, 1.5));

    desk.click(Role::ListItem, "2 Jump");
    desk.press(Key::Delete);
    assert!(!desk.has(Role::ListItem, "2 Jump"));
    desk.press_with(Modifiers::COMMAND, Key::Z);
    assert!(desk.has(Role::ListItem, "2 Jump"));
}

#[test]
fn a_loop_is_previewed_and_discarded_or_kept() {
    let folder = Folder::new();
    let mut desk = Desk::pip(&folder, "Wave");
    desk.menu("Motion", "Mix and Loop Clips…");
    for (answer, is_shorter) in [("Discard", false), ("Keep", true)] {
        desk.click(Role::Button, "Preview Loop");
        desk.until("the loop shows", |desk| desk.says("The loop lasts"));
        desk.click(Role::Button, answer);
        assert_eq!(desk.saved(&folder, "pip.glb").clips[0].duration() < 2.9, is_shorter);
    }
}

#[test]
fn contacts_are_bars_to_move_add_and_delete() {
    let folder = Folder::new();
    folder.run("example demo -o pip.glb");
    let edit = r#"{"op": "set-contacts", "clip": 0, "contacts": [{"node": "Foot.L", "from": 0.5, "to": 1}]}"#;
    std::fs::write(folder.path("contacts.jsonl"), edit).unwrap();
    folder.run("edit pip.glb --script contacts.jsonl -o pip.glb");
    let mut desk = Desk::start(&folder, vec![folder.path("pip.glb")], 1.0);
    desk.press(Key::Home);
    let bar = desk.rect(Role::ListItem, "Foot.L contact 1");
    desk.drag(bar.center(), bar.center() + vec2(bar.width() - 4.0, 0.0));
    let spans = |desk: &mut Desk| {
        Vec::from_iter(
            desk.saved(&folder, "pip.glb").clips[0].contacts.iter().map(|it| [it.from, it.to]),
        )
    };
    assert_eq!(spans(&mut desk), [[1.0, 1.5]]);
    let pos = desk.rect(Role::Canvas, "Foot.L contacts").lerp_inside(vec2(0.8, 0.5));
    desk.point_at(pos);
    for _ in 0..2 {
        desk.send([true, false].map(|pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        }));
    }
    desk.settle();
    assert_eq!(spans(&mut desk).len(), 2);
    desk.click(Role::ListItem, "Foot.L contact 1");
    desk.press(Key::Delete);
    assert!(matches!(spans(&mut desk)[..], [[from, _]] if from > 2.0));
}

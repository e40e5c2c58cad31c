//! A short film with some of everything: Pip runs a lap of a room, in a cape and with a sparkler.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};
use inbetween_core::{Document, Moment, Playing, Poser, edit::Ref};
use inbetween_formats::GltfBuilder;
use inbetween_motion::{Humanoid, Retarget};
use serde_json::{Value, json};

use super::furniture::{bookcase, framed, plant, rug, sofa};
use crate::{
    Figure, demo,
    editing::{applied, apply, paint, saved, set},
    effects::{
        cloth::{fabric, pinned},
        key, made_of,
    },
    set::{Set, aimed},
    shapes::{Space, space},
    surface::{Surface, ease},
};

const ROOM: Space = space([-1.3, 2.2], [0.0, 2.2], [-1.6, 4.4]);
/// The middle of the lap, at the height of Pip's chin.
const MIDDLE: Vec3 = Vec3::new(0.4, 0.58, 0.63);

fn cape() -> Surface {
    Surface::patch([18, 16], |at| {
        let down = 1.0 - at.y;
        let out = (down * FRAC_PI_2).sin();
        let angle = (0.5 - at.x) * (2.3 - 0.2 * out);
        let radii = Vec2::new(0.15, 0.15) + Vec2::new(0.2, 0.27) * out;
        Vec3::new(radii.x * angle.sin(), 0.545 - 0.13 * down * down, -radii.y * angle.cos())
    })
}

fn furnish(set: &mut Set) {
    let white = set.matt("White", [0.82, 0.8, 0.76]);
    let floor = set.matt("Floor", [0.62, 0.47, 0.3]);
    let teal = set.matt("Teal", [0.07, 0.42, 0.45]);
    let orange = set.matt("Orange", [0.85, 0.3, 0.06]);
    let navy = set.matt("Navy", [0.06, 0.1, 0.27]);
    let [x, y, z] = Vec3::AXES;
    set.room(
        ROOM,
        &[],
        &[
            ("Floor", &[-y], floor),
            ("Ceiling", &[y], white),
            ("Orange wall", &[-x], orange),
            ("Teal wall", &[-z], teal),
            ("White walls", &[x, z], white),
        ],
    );
    set.panel("Ceiling panel", space([0.0, 1.4], [2.19, 2.19], [1.2, 2.6]), [11.0, 10.0, 8.4]);
    set.object("Sofa", [-0.1, 0.0, -1.17], 0.0, sofa(2, white, floor));
    set.object("Picture", [-0.1, 1.35, ROOM.0.z], 0.0, framed([0.8, 0.45], white, orange));
    set.object("Bookcase", [1.45, 0.0, -1.42], 0.0, bookcase(3, floor, [orange, navy, white]));
    set.object("Rug", [MIDDLE.x, -0.011, MIDDLE.z], 0.0, rug([1.7, 2.5], navy));
    let plant = plant(set);
    set.object("Plant", [-0.98, 0.0, -0.3], 0.0, plant);
    set.meter("Floor meter", [-0.9, 0.003, 1.0], y);
    set.camera([0.9, 0.95, 3.9], MIDDLE.into(), 0.62);
}

/// The lay figure's jog becomes the last clip.
fn retarget(rig: &mut Document) {
    let motion = &applied(&Figure { has_mesh: false, ..Figure::ADULT }.build(), Vec::new());
    let body = |it| Humanoid::new(it, &Humanoid::guess(it)).expect("it has a person's joints");
    let job = Retarget {
        motion,
        actor: &body(motion),
        clip: motion.clips.len() - 1,
        rig,
        body: &body(rig),
        name: "Jog",
        spread: 0.6,
        pins_feet: true,
    };
    let (edits, _) = job.run(&Default::default()).expect("the take suits the rig");
    rig.apply(&edits, &mut Default::default()).expect("the edits suit the rig");
}

/// A raised arm that waves, as a layer over the jog, and a grin.
fn acting(length: f32) -> Vec<Value> {
    let beat = length / 6.0;
    let mut edits = vec![json!({"op": "new-clip", "name": "Cheer", "rate": 30})];
    for (joint, middle, swing) in [("Upper arm.R", -0.15, 0.15), ("Forearm.R", -0.3, 0.3)] {
        edits.extend([(0.0, -1.0), (0.5, 1.0), (1.0, -1.0)].map(|(share, side)| {
            let mut key = key(joint, "rotation", share * beat, [0.0, 0.3, middle + side * swing]);
            key["clip"] = "Cheer".into();
            key
        }));
    }
    edits.extend([
        json!({"op": "add-strip", "clip": 0, "source": "Jog", "fade": [0, 0]}),
        json!({"op": "add-strip", "clip": 0, "source": "Cheer", "layer": 1, "start": 0, "length": length, "fade": [0, 0], "mask": ["Upper arm.R"]}),
    ]);
    let looks =
        [(0.0, 0.0, 0.4), (0.9, 0.0, 1.0), (1.7, 0.0, 1.0), (1.8, 1.0, 1.0), (1.95, 0.0, 1.0)];
    let looks = looks.into_iter().chain([(length, 0.0, 0.4)]);
    edits.extend(looks.map(|(time, blink, grin)| key("Face", "weights", time, [blink, grin])));
    edits
}

fn sparkler() -> Vec<Value> {
    vec![
        json!({"op": "add", "kind": "cylinder", "name": "Sparkler", "parent": "Hand.R"}),
        set("Sparkler", "translation", [-0.14, 0.0, 0.0]),
        set("Sparkler", "rotation", [0.0, 0.0, FRAC_PI_2]),
        set("Sparkler", "scale", [0.012, 0.24, 0.012]),
        paint("Sparkler", [0.1; 3]),
        json!({"op": "add-preset", "preset": "sparks", "name": "Sparks", "parent": "Hand.R"}),
        set("Sparks", "translation", [-0.26, 0.0, 0.0]),
        set("Sparks", "direction", [0.0, 1.0, 0.0]),
        set("Sparks", "spread", 2.2),
        set("Sparks", "speed", 1.5),
        set("Sparks", "drag", 3.0),
        set("Sparks", "lifetime", 0.8),
        set("Sparks", "size", 0.006),
        set("Sparks", "start", -1.0),
    ]
}

/// It swings from side to side, and keeps Pip near the middle.
fn camera(document: &Document, length: f32) -> Vec<Value> {
    let hips = Ref::from("Hips").node(document).expect("Pip has hips");
    let mut poser = Poser::new(document);
    let keys = (0..=24u8).flat_map(|step| {
        let (share, lap) = (f32::from(step) / 24.0, f32::from(step % 24) / 24.0);
        let pose = poser.seek(document, &Moment::new(Playing::Clip(1), (lap * length).into()));
        let target = MIDDLE.lerp(Vec3::from(pose.worlds[hips].translation).with_y(MIDDLE.y), 0.7);
        let (sin, cos) = (TAU * lap).sin_cos();
        let eye = Vec3::new(0.7 + 0.9 * sin, 0.9 - 0.15 * sin, 3.5 - 0.4 * cos);
        [
            key("Camera", "translation", share * length, eye.to_array()),
            key("Camera", "rotation", share * length, aimed(target - eye).to_array()),
        ]
    });
    keys.collect()
}

pub(crate) fn build() -> GltfBuilder {
    let (mut stage, cape) = (Set::new(), cape());
    let pins =
        pinned("Cape", &cape, |at| if at.y > 0.95 { 1.0 } else { 0.4 * ease(0.8, 1.0, at.y) });
    let is_trim = |at: Vec2| (0.04..0.11).contains(&at.y);
    let velvet = fabric(&mut stage.gltf, "Cape", [[190, 20, 34], [240, 190, 70]], is_trim);
    let pip = demo::dressed(&mut stage.gltf, ("Cape", cape, velvet));
    stage.include(pip);
    furnish(&mut stage);
    let film = json!({"op": "new-clip", "name": "Film", "rate": 30});
    let mut document = applied(&stage.finish("Film"), vec![film]);
    retarget(&mut document);
    let length = document.clips[1].duration() as f32;
    let costume = vec![
        made_of("Cape", "silk"),
        pins,
        set("Cape", "meets", "characters"),
        made_of("Tail 1", "tail"),
        json!({"op": "set-lighting", "patch-size": 0.3}),
    ];
    let edits = [acting(length), costume, sparkler(), camera(&document, length)].concat();
    apply(&mut document, edits);
    saved(&document)
}

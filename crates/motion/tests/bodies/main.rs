//! Finding bodies, retargeting and clean-up, on lay figures whose feet are known not to slide.

mod cleaning;
mod finding;
mod retargeting;

use glam::{Affine3A, Quat, Vec3};
use inbetween_assets::Figure;
use inbetween_core::{Document, NodeId, Poser, Transform, edit::Edit};
use inbetween_motion::{Progress, Take};

const WALK: usize = 0;
const JOG: usize = 2;

const BARE: Figure = Figure { has_mesh: false, ..Figure::ADULT };

fn built(figure: Figure) -> Document {
    inbetween_formats::open_bytes("figure.glb".as_ref(), figure.build().to_glb()).unwrap().document
}

#[track_caller]
fn node(document: &Document, name: &str) -> NodeId {
    document.nodes.iter().position(|node| node.name == name).unwrap_or_else(|| panic!("no {name}"))
}

fn edited(document: &Document, edits: &[Edit]) -> Document {
    let mut document = document.clone();
    document.apply(edits, &mut Default::default()).unwrap();
    document
}

fn last_take(document: &Document) -> Take {
    Take::of(document, document.clips.len() - 1).unwrap()
}

/// A document whose only clip is a take.
fn performing(document: &Document, take: &Take) -> Document {
    let document = Document { clips: Vec::new(), ..document.clone() };
    let keys = take.keys(0, &Take::at_rest(&document, take.rate, 1).unwrap());
    edited(&document, &[Edit::NewClip { name: None, rate: Some(take.rate) }, keys])
}

/// One clip of a document, with each frame's local transforms changed.
fn altered(
    document: &Document,
    clip: usize,
    mut change: impl FnMut(usize, &mut [Transform]),
) -> Document {
    let mut take = Take::of(document, clip).unwrap();
    (0..take.frames()).for_each(|frame| change(frame, take.posture(document, frame).locals));
    performing(document, &take)
}

fn any_turn(random: &mut fastrand::Rng) -> Quat {
    Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize()
}

/// The same body and motion, with random axes for every joint and its names taken away.
fn disguised(document: &Document, clip: usize, seed: u64) -> Document {
    let mut random = fastrand::Rng::with_seed(seed);
    let turns = Vec::from_iter(document.nodes.iter().map(|_| any_turn(&mut random)));
    let turned = |id: NodeId, own: Transform| {
        let above = document.nodes[id].parent.map_or(Quat::IDENTITY, |it| turns[it].conjugate());
        Transform {
            translation: above * own.translation,
            rotation: above * own.rotation * turns[id],
            ..own
        }
    };
    let (mut other, mut take) = (document.clone(), Take::of(document, clip).unwrap());
    for (id, node) in other.nodes.iter_mut().enumerate() {
        (node.name, node.rest, node.matrix) =
            (format!("n{}", random.u16(..)), turned(id, node.rest), None);
        random.shuffle(&mut node.children);
    }
    for skin in &mut other.skins {
        for (&joint, unbind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
            *unbind = Affine3A::from_quat(turns[joint].conjugate()) * *unbind;
        }
    }
    for frame in 0..take.frames() {
        let locals = take.posture(document, frame).locals;
        locals.iter_mut().enumerate().for_each(|(id, local)| *local = turned(id, *local));
    }
    performing(&other, &take)
}

/// Hangs a node from another, without moving it at rest. Clips no longer suit it.
fn hang(document: &mut Document, node: NodeId, parent: NodeId) {
    let worlds = Poser::new(document).pose().worlds.clone();
    document.nodes.iter_mut().for_each(|other| other.children.retain(|&it| it != node));
    document.scenes[0].roots.retain(|&it| it != node);
    document.nodes[parent].children.push(node);
    let own = &mut document.nodes[node];
    (own.parent, own.rest, own.matrix) =
        (Some(parent), Transform::nearest(worlds[parent].inverse() * worlds[node]), None);
    document.clips.clear();
}

/// Adds a joint at the top of the scene.
fn add_joint(document: &mut Document, name: &str, rest: Transform) -> NodeId {
    let id = document.nodes.len();
    document.nodes.push(inbetween_core::Node { name: name.into(), rest, ..Default::default() });
    document.scenes[0].roots.push(id);
    document.skins[0].joints.push(id);
    document.skins[0].inverse_binds.push(rest.matrix().inverse());
    id
}

fn at(translation: Vec3) -> Transform {
    Transform { translation, ..Transform::default() }
}

fn path(take: &Take, node: NodeId) -> Vec<Vec3> {
    (0..take.frames()).map(|frame| take.position(frame, node)).collect()
}

/// The frames from which a joint of a figure's own take does not move to the next.
fn still(take: &Take, node: NodeId) -> Vec<usize> {
    let path = path(take, node);
    (0..path.len() - 1).filter(|&frame| path[frame].distance(path[frame + 1]) < 1e-5).collect()
}

/// The mean speed of a joint over some frames, in metres a second.
fn speed(take: &Take, node: NodeId, frames: &[usize]) -> f32 {
    assert!(frames.len() > 10);
    let steps =
        frames.iter().map(|&it| take.position(it, node).distance(take.position(it + 1, node)));
    steps.sum::<f32>() * take.rate as f32 / frames.len() as f32
}

/// In leg lengths a second. A toe gives way a little where the heel starts to rise, since the ankle
/// is held until it is seen to move.
fn allowed_slide(document: &Document, joint: NodeId) -> f32 {
    if document.nodes[joint].name.starts_with("Toe") { 0.1 } else { 0.01 }
}

/// The greatest acceleration of a joint, in metres a frame squared.
fn jolt(take: &Take, node: NodeId) -> f32 {
    path(take, node).windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).length()).fold(0.0, f32::max)
}

/// The mean angle between a bone of two takes, in degrees.
fn bone_angle(a: (&Take, [NodeId; 2]), b: (&Take, [NodeId; 2])) -> f32 {
    let bone = |(take, [from, to]): (&Take, [NodeId; 2]), frame| {
        take.position(frame, to) - take.position(frame, from)
    };
    let angles = (0..a.0.frames()).map(|frame| bone(a, frame).angle_between(bone(b, frame)));
    angles.sum::<f32>().to_degrees() / a.0.frames() as f32
}

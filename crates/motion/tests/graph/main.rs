//! Motion graphs and balance, on the lay figure.

mod balance;
mod joining;
mod walking;

use glam::Vec3;
use inbetween_assets::Figure;
use inbetween_core::{Document, NodeId, edit::Edit, ik::Posture};
use inbetween_motion::{
    Progress, Take,
    graph::{Graph, Joining},
};

const WALKS: [usize; 2] = [0, 1];

fn open(figure: Figure) -> Document {
    inbetween_formats::open_bytes("figure.glb".as_ref(), figure.build().to_glb()).unwrap().document
}

fn figure() -> Document {
    open(Figure::default())
}

fn node(document: &Document, name: &str) -> NodeId {
    document.nodes.iter().position(|node| node.name == name).unwrap()
}

fn apply(document: &mut Document, edits: &[Edit]) {
    document.apply(edits, &mut Default::default()).unwrap();
}

/// Adds a clip that starts as the rest pose on every frame.
fn add_clip(
    document: &mut Document,
    rate: f64,
    frames: usize,
    pose: impl Fn(usize, &mut Posture),
) -> usize {
    let (rest, clip) = (Take::at_rest(document, rate, frames).unwrap(), document.clips.len());
    let mut take = rest.clone();
    (0..frames).for_each(|frame| pose(frame, &mut take.posture(document, frame)));
    apply(document, &[Edit::NewClip { name: None, rate: Some(rate) }, take.keys(clip, &rest)]);
    clip
}

/// Adds a clip that is some frames of another, with a change to each.
fn add_changed(
    document: &mut Document,
    clip: usize,
    frames: usize,
    change: impl Fn(usize, &mut Posture),
) -> usize {
    let take = Take::at_rate(document, clip, 30.0).unwrap();
    add_clip(document, 30.0, frames, |frame, posture| {
        posture.locals.copy_from_slice(take.locals(frame));
        posture.worlds.copy_from_slice(take.worlds(frame));
        change(frame, posture);
    })
}

fn build(document: &Document, clips: &[usize]) -> Graph {
    Graph::build(document.clone().into(), clips, Joining::default(), &Progress::default()).unwrap()
}

/// A node's acceleration on a frame that is not the first or the last.
fn acceleration(take: &Take, frame: usize, node: NodeId) -> Vec3 {
    let [before, now, after] = [frame - 1, frame, frame + 1].map(|it| take.position(it, node));
    (before - 2.0 * now + after) * (take.rate * take.rate) as f32
}

/// The greatest acceleration of any node.
fn jolt(take: &Take) -> f32 {
    let of =
        |frame| (0..take.worlds(0).len()).map(move |it| acceleration(take, frame, it).length());
    (1..take.frames() - 1).flat_map(of).fold(0.0, f32::max)
}

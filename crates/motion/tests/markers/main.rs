//! From markers to motion, against known truth.

mod filter;
mod repair;
mod solve;
mod triangulate;

use inbetween_core::{Document, Scene};
use inbetween_motion::Markers;

fn document(markers: &Markers) -> Document {
    let mut document = Document { scenes: vec![Scene::default()], ..Document::default() };
    document.apply(&markers.added(&document, "Take"), &mut Default::default()).unwrap();
    document
}

fn marker(markers: &Markers, label: &str) -> usize {
    markers.labels.iter().position(|it| it == label).unwrap()
}

fn swap(markers: &mut Markers, labels: [&str; 2], frames: std::ops::Range<usize>) {
    let pair = labels.map(|label| marker(markers, label));
    let [a, b] = markers.tracks.get_disjoint_mut(pair).unwrap();
    a[frames.clone()].swap_with_slice(&mut b[frames]);
}

/// How far apart two sets of markers are, wherever both have a point.
fn distances(a: &Markers, b: &Markers) -> Vec<f32> {
    let pairs = a.tracks.iter().flatten().zip(b.tracks.iter().flatten());
    pairs.filter_map(|(&a, &b)| Some(a?.distance(b?))).collect()
}

fn rms(values: &[f32]) -> f32 {
    (values.iter().map(|it| it * it).sum::<f32>() / values.len() as f32).sqrt()
}

fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().max_by(f32::total_cmp).unwrap()
}

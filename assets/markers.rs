//! A capture to repair and to solve.

use glam::Vec3;
use inbetween_formats::GltfBuilder;
use inbetween_motion::Performance;

/// One lap of a walk, with noise, gaps, two swaps and some spikes.
pub(crate) fn build() -> GltfBuilder {
    let mut markers = Performance::new(10.0, 60.0).captured(0.001, 0.02, 3);
    let find =
        |label: &str| markers.labels.iter().position(|it| it == label).expect("the set has it");
    for (labels, frames) in [(["LANK", "RANK"], 150..175), (["LWRA", "LWRB"], 380..440)] {
        let [a, b] = markers.tracks.get_disjoint_mut(labels.map(find)).expect("they differ");
        a[frames.clone()].swap_with_slice(&mut b[frames]);
    }
    for (label, frame) in [("C7", 80), ("RKNE", 260), ("LFHD", 330), ("RELB", 500)] {
        let point = &mut markers.tracks[find(label)][frame];
        *point = point.map(|it| it + Vec3::new(0.06, 0.09, -0.05));
    }
    for track in &mut markers.tracks {
        track[600] = track[0];
    }
    let mut document = crate::editing::made_by(Vec::new());
    let edits = markers.added(&document, "Walk");
    document.apply(&edits, &mut Default::default()).expect("the edits suit the scene");
    crate::editing::saved(&document)
}

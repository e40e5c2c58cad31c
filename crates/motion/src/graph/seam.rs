//! Cycles on the spot whose last key is not quite their first, as exporters often leave them.

use inbetween_core::{Document, edit::Edit};

use super::body::Body;
use crate::{Take, moved::quantile};

/// In seconds. A longer clip has transitions enough within itself.
const LONGEST_CYCLE: f64 = 5.0;

/// The keys that make a clip end as it starts, if its ends are no further apart than its frames are.
pub(super) fn closing(document: &Document, body: &Body, clip: usize) -> Option<[Edit; 2]> {
    let is_short = document.clips[clip].duration() <= LONGEST_CYCLE;
    let take =
        is_short.then(|| Take::of(document, clip).ok()).flatten().filter(|it| it.frames() > 4)?;
    let apart = |a: usize, b: usize| {
        let each =
            body.joints.iter().map(|&it| take.position(a, it).distance(take.position(b, it)));
        each.sum::<f32>() / body.joints.len() as f32
    };
    // A first key on frame 1 holds through frame 0.
    let (first, last) = (usize::from(apart(0, 1) < 1e-6 * body.size), take.frames() - 1);
    let (seam, step) = (apart(last, first), quantile((0..last).map(|it| apart(it, it + 1)), 0.75));
    if seam < 1e-4 * body.size || seam > 1.5 * step {
        return None;
    }
    let is_twin = seam < 0.2 * (apart(last - 1, last) + apart(first, first + 1));
    let frames = Vec::from_iter((first..=last - usize::from(is_twin && first == 0)).chain([first]));
    let rest = Take::at_rest(document, take.rate, frames.len()).ok()?;
    let mut closed = rest.clone();
    for (to, from) in frames.into_iter().enumerate() {
        closed.posture(document, to).locals.copy_from_slice(take.locals(from));
    }
    Some([Edit::BakeLayers { clip: clip.into() }, closed.keys(clip, &rest)])
}

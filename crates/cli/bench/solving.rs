//! The benchmark of marker solving.

use anyhow::{Error, Result};
use inbetween_core::{Document, Playing};
use inbetween_motion::{Mapping, Performance, Progress, solve};
use serde_json::json;

use super::{Outcome, clock::Cost};

const RATE: f64 = 120.0;
const USUAL_FRAMES: u32 = 7200;

/// A made-up capture, with 2 mm of noise and 5% of each marker missing.
pub(super) fn synthetic(frames: Option<u32>) -> Result<Document> {
    let seconds = f64::from(frames.unwrap_or(USUAL_FRAMES).min(200_000) - 1) / RATE;
    let markers = Performance::new(seconds, RATE).captured(0.002, 0.05, 0);
    let mut document = inbetween_assets::EMPTY.open()?.document;
    document.apply(&markers.added(&document, "Walk"), &mut Default::default())?;
    Ok(document)
}

/// All of a solve, from the markers' tracks to the skeleton's keys.
pub(super) fn run(document: &Document) -> Result<Outcome> {
    let (clip, mut outcome) = (crate::markers::marked_clip(document), None);
    let cost = Cost::of(|| {
        let solved = solve(document, clip, &Mapping::default(), &Progress::default());
        solved.map(|(_, solved)| outcome = Some(solved)).map_err(Error::msg)
    })?;
    let solved = outcome.ok_or_else(|| Error::msg("nothing was solved"))?;
    let rate = Playing::Clip(clip).frame_rate(document).0;
    let seconds = solved.frames_in_view as f64 / rate;
    let details = json!({
        "markers": solved.markers.len(),
        "rate_hz": rate,
        "rms_mm": 1e3 * solved.rms(),
        "times_real_time": seconds / cost.wall,
        "cpu_times_real_time": cost.cpu.map(|cpu| seconds / cpu),
    });
    Ok((cost, Some(solved.frames_in_view as u32), details))
}

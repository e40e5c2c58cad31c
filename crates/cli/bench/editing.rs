//! The benchmarks of saving and of editing keys.

use std::path::PathBuf;

use anyhow::Result;
use inbetween_core::edit::{Edit, Value};
use inbetween_editor::{Rehearsal, Start};
use inbetween_formats::{Error, Opened};
use serde_json::json;

use super::{Outcome, clock::Cost};

pub(super) fn roundtrip(open: impl Fn() -> Result<Opened, Error>) -> Result<Outcome> {
    let folder = tempfile::tempdir()?;
    let saved = folder.path().join("saved.glb");
    let cost = Cost::of(|| inbetween_formats::save(&open()?.document, &saved).map(drop))?;

    // An unedited file is written from its own bytes, so the same with one key changed is timed too.
    let edited = Cost::of(|| {
        let mut document = open()?.document;
        let first = document.clips.first().and_then(|clip| clip.tracks.first());
        if let Some((track, value)) =
            first.and_then(|track| Some((track, track.property.rest(&document)?)))
        {
            let (address, value) = (track.property.into(), Value::Numbers(value));
            let edit = Edit::SetKey { clip: 0.into(), address, time: 0.123, value };
            document.apply(&[edit], &mut Default::default())?;
        }
        inbetween_formats::save(&document, &saved)?;
        anyhow::Ok(())
    })?;
    Ok((cost, None, json!({"edited_cpu_s": edited.cpu})))
}

pub(super) fn keys(file: Option<PathBuf>, frames: Option<u32>) -> Result<Outcome> {
    let (frames, mut details) = (frames.unwrap_or(200), json!({}));
    let mut rehearsal = Rehearsal::new(Start { files: Vec::from_iter(file), ..Start::default() })
        .map_err(anyhow::Error::msg)?;
    details["keys"] = rehearsal.key_count().into();
    let whole = Cost::of(|| {
        for (act, name) in Rehearsal::ACTS.into_iter().enumerate() {
            rehearsal.prepare(act).map_err(anyhow::Error::msg)?;
            let cost = Cost::of(|| {
                (0..frames).for_each(|frame| rehearsal.play(act, frame));
                anyhow::Ok(())
            })?;
            details[format!("{name}_ms")] =
                (1000.0 * cost.cpu.unwrap_or(cost.wall) / f64::from(frames)).into();
        }
        anyhow::Ok(())
    })?;
    Ok((whole, None, details))
}

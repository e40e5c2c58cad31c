//! The benchmark of motion graphs.

use std::{path::Path, sync::Arc};

use anyhow::{Error, Result};
use glam::{Quat, Vec2, Vec3};
use inbetween_core::{Document, edit::Edit};
use inbetween_motion::{
    Progress, Take,
    graph::{Fate, Graph, Joining, MOST_FRAMES, RATE, Walking},
};
use serde_json::{Value, json};

use super::{Outcome, clock::Cost};
use crate::{graph::Takes, reading::Reading, report};

/// The lay figure's walks and jog, again and again, each time at another pace and with every joint
/// wandering in a way of its own. So no two frames are the same, as in a capture.
fn takes(frames: usize) -> Result<Document> {
    let figure = inbetween_assets::CAPTURE.open()?.document;
    let mut document = Document { clips: Vec::new(), ..figure.clone() };
    let (mut rng, mut made) = (fastrand::Rng::with_seed(0), 0);
    let rest = Take::at_rest(&figure, RATE, 1).map_err(Error::msg)?;
    while made < frames {
        let (clip, rate) = (document.clips.len(), RATE * (0.8 + 0.4 * rng.f64()));
        let lap = Take::at_rate(&figure, clip % figure.clips.len(), rate).map_err(Error::msg)?;
        let mut take =
            Take::at_rest(&figure, RATE, lap.frames().min(frames - made)).map_err(Error::msg)?;
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let waves = Vec::from_iter(figure.nodes.iter().map(|_| [0.1 * random(), 7.0 * random()]));
        for frame in 0..take.frames() {
            let locals = take.posture(&figure, frame).locals;
            locals.copy_from_slice(lap.locals(frame));
            for (local, &[pace, phase]) in locals.iter_mut().zip(&waves) {
                local.rotation *=
                    Quat::from_scaled_axis(0.04 * (pace * frame as f32 + phase).map(f32::sin));
            }
        }
        let edits = [Edit::NewClip { name: None, rate: Some(RATE) }, take.keys(clip, &rest)];
        document.apply(&edits, &mut Default::default())?;
        made += take.frames();
    }
    Ok(document)
}

/// `size` is a number of frames, or a file whose clips are the takes.
pub(super) fn graph(size: Option<&Path>) -> Result<(Value, Outcome)> {
    let size = size.unwrap_or(Path::new("10000"));
    let (name, document) = match size.to_string_lossy().parse::<i64>() {
        Ok(count) if (200..MOST_FRAMES as i64).contains(&count) => {
            (json!(count), Arc::new(takes(count as usize)?))
        }
        Ok(count) => {
            return Err(report::bad_call(format!(
                "{count}: expected from 200 to {} frames",
                MOST_FRAMES - 1
            )));
        }
        Err(_) => {
            let name = size.file_name().map(|name| name.to_string_lossy());
            (json!(name), Takes::open(&[size.into()], &[], &Reading::default())?.all)
        }
    };
    let (clips, progress) = (Vec::from_iter(0..document.clips.len()), Progress::default());
    let mut built = Err(String::new());
    let cost = Cost::of(|| {
        built = Graph::build(document.clone(), &clips, Joining::default(), &progress);
        anyhow::Ok(())
    })?;
    let (graph, mut walked) = (built.map_err(Error::msg)?, None);
    let wave = |step: u8| {
        Vec2::new(3.0 * (f32::from(step) / 4.0).sin(), f32::from(step)) * graph.size() / 2.0
    };
    let path = Vec::from_iter((0..=50).map(wave));
    let walking = Cost::of(|| {
        walked = graph.walk(&document, &path, Walking::default(), &progress).ok();
        anyhow::Ok(())
    })?;
    let details = json!({
        "kept_frames": graph.count(Fate::Kept),
        "transitions": graph.transitions().len(),
        "walk_cpu_s": walked.as_ref().and(walking.cpu),
        "walk": walked.map(|(_, walk)| walk.to_string()),
    });
    Ok((name, (cost, Some(graph.frames() as u32), details)))
}

//! Reading and writing BVH, ASF/AMC, C3D, TRC and FBX. Every file is made here.

mod acclaim;
mod bvh;
mod c3d;
mod damage;
mod export;
mod fbx;
mod trc;

use std::fs;

use glam::Vec3;
use inbetween_core::{Document, FrameRate, Moment, Playing, Pose, Poser};
use inbetween_formats::{Axes, Error, Hints, Opened, Unit, Up};

/// Opens the first of some files in a folder.
fn try_among(files: &[(&str, &[u8])], hints: &Hints) -> Result<Opened, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    inbetween_formats::open_with(&folder.path().join(files[0].0), hints)
}

fn try_open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Opened, Error> {
    inbetween_formats::open_bytes(name.as_ref(), bytes.as_ref().to_vec())
}

#[track_caller]
fn open(name: &str, bytes: impl AsRef<[u8]>) -> Opened {
    try_open(name, bytes).unwrap()
}

#[track_caller]
fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    try_open(name, bytes).map(drop).unwrap_err().to_string()
}

fn says(opened: &Opened, words: &str) -> bool {
    opened.notices.iter().any(|notice| notice.to_string().contains(words))
}

/// At a frame of the first clip, or at rest.
fn pose(document: &Document, frame: Option<i64>) -> Pose {
    let at = |frame| Moment::new(Playing::Clip(0), FrameRate::of(&document.clips[0]).time(frame));
    Poser::new(document).seek(document, &frame.map(at).unwrap_or_default()).clone()
}

#[track_caller]
fn node(document: &Document, name: &str) -> usize {
    document.nodes.iter().position(|node| node.name == name).expect(name)
}

#[track_caller]
fn place(document: &Document, name: &str, frame: Option<i64>) -> Vec3 {
    pose(document, frame).worlds[node(document, name)].translation.into()
}

/// To 0.1 mm, which leaves room for a frame's time being a microsecond late.
#[track_caller]
fn assert_at(document: &Document, name: &str, frame: Option<i64>, expected: [f32; 3]) {
    let found = place(document, name, frame);
    assert!(
        found.abs_diff_eq(expected.into(), 1e-4),
        "{name} at {frame:?}: {found}, not {expected:?}"
    );
}

/// The same nodes in the same places, with the same gaps, in every frame.
#[track_caller]
fn assert_twins(a: &Document, b: &Document, what: &str) {
    let (rate, length) = (FrameRate::of(&a.clips[0]), a.clips[0].duration());
    assert_eq!((rate, length), (FrameRate::of(&b.clips[0]), b.clips[0].duration()), "{what}");
    for frame in 0..=rate.frame(length) {
        let [a, b] = [a, b].map(|it| pose(it, Some(frame)));
        assert_eq!(a.hidden, b.hidden, "{what}, frame {frame}");
        let are_near = a.worlds.iter().zip(b.worlds).all(|(a, b)| a.abs_diff_eq(b, 1e-4));
        assert!(are_near, "{what}, frame {frame}");
    }
}

/// Text as editors on other systems save it.
fn resaved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("CRLF and a mark", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16", wide),
        ("blank lines", text.replace('\n', "\n \n").into()),
        ("no last newline", text.trim_end_matches('\n').into()),
        ("decimal commas", text.replace('.', ",").into()),
        ("a title", format!("Take 3, Tuesday\n{text}").into()),
    ]
}

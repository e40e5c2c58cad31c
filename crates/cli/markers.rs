//! `inbetween triangulate`, `inbetween repair` and `inbetween solve`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::{ValueHint, builder::PossibleValuesParser};
use inbetween_core::Document;
use inbetween_formats::Error;
use inbetween_motion::{Mapping, MarkerSet, Markers, Progress, Repair, Stretch};

use crate::{
    choice::within,
    edit::{check_output, save, save_clip},
    reading::Reading,
    report,
};

#[derive(clap::Args)]
pub(crate) struct TriangulateArgs {
    /// A table with the columns frame, camera, label, x and y
    #[arg(value_name = "TRACKS.csv", value_hint = ValueHint::FilePath)]
    tracks: PathBuf,
    #[command(flatten)]
    files: Files,
    /// Each camera's name, camera_matrix, dist_coeffs, rvec and tvec, as OpenCV gives them
    #[arg(long, value_name = "CAMERAS.json", value_hint = ValueHint::FilePath)]
    cameras: PathBuf,
    /// A view that is further than this from the point that the others agree on is rejected
    #[arg(long, value_name = "PIXELS", default_value_t = 3.0, value_parser = |text: &str| within(text, 0.01, 1e4))]
    tolerance: f64,
}

#[derive(clap::Args)]
struct Files {
    /// A .gltf, .glb or .vrm file; or a .trc file for the markers alone, or a .bvh file for a solved skeleton
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
struct Capture {
    /// A .c3d or .trc file, or a scene with markers
    #[arg(value_name = "MARKERS", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The clip [default: the first that has markers]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    #[command(flatten)]
    files: Files,
}

#[derive(clap::Args)]
pub(crate) struct RepairArgs {
    #[command(flatten)]
    capture: Capture,
    /// Leave swapped labels as they are
    #[arg(long)]
    keep_swaps: bool,
    /// A brief leap of more than this is a spike; 0 keeps them all
    #[arg(long, value_name = "METRES", default_value_t = Repair::default().spike, value_parser = amount)]
    spike: f32,
    /// The longest gap to fill by a spline; 0 fills no gap at all
    #[arg(long, value_name = "SECONDS", default_value_t = Repair::default().longest_gap, value_parser = amount)]
    longest_gap: f32,
    /// Filter out what is faster than this; 0 filters nothing
    #[arg(long, value_name = "HZ", default_value_t = Repair::default().cutoff, value_parser = amount)]
    cutoff: f32,
    /// List every swap, spike and gap
    #[arg(long)]
    list: bool,
}

#[derive(clap::Args)]
pub(crate) struct SolveArgs {
    #[command(flatten)]
    capture: Capture,
    /// The marker set [default: the one that the labels are most like]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(MarkerSet::ALL.map(|it| it.key)))]
    set: Option<String>,
    /// Lines of `LABEL = PLACE`, for labels that the set does not know
    #[arg(long, value_name = "MAP.txt", value_hint = ValueHint::FilePath)]
    map: Option<PathBuf>,
    /// Write each marker's error in each frame, in millimetres
    #[arg(long, value_name = "OUT.csv", value_hint = ValueHint::FilePath)]
    errors: Option<PathBuf>,
}

fn amount(text: &str) -> Result<f32, String> {
    within(text, 0.0, 1e4).map(|it| it as f32)
}

/// A file's text, kept to one line.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The first clip that has markers. With none, the tools say so.
pub(crate) fn marked_clip(document: &Document) -> usize {
    (0..document.clips.len()).find(|&it| !Markers::nodes_of(document, it).is_empty()).unwrap_or(0)
}

impl Capture {
    fn open(&self) -> Result<(Document, usize)> {
        check_output(&self.files.output)?;
        let document = self.files.reading.open(&self.file)?.document;
        let named = |name| crate::choice::clip(&self.file, &document, Some(name));
        let clip = self.clip.as_deref().map_or_else(|| Ok(marked_clip(&document)), named)?;
        Ok((document, clip))
    }
}

pub(crate) fn triangulate(
    TriangulateArgs { tracks, files, cameras, tolerance }: &TriangulateArgs,
) -> Result<()> {
    check_output(&files.output)?;
    let footage = inbetween_formats::read_footage(cameras, tracks, &files.reading.hints())?;
    footage.assumed.iter().for_each(|it| report::notice(cameras, it));
    let found = inbetween_motion::triangulate(&footage, *tolerance, &Progress::default())
        .map_err(|cause| Error::new(tracks, cause))?;
    let mut document = inbetween_assets::EMPTY.open()?.document;
    let name = tracks.file_stem().unwrap_or_default().to_string_lossy();
    document.apply(&found.markers.added(&document, &name), &mut Default::default())?;
    save(&document, &files.output)?;
    let mut out = std::io::stdout().lock();
    writeln!(out, "{found}\n\n{:<16} {:>9} {:>9} {:>7}", "camera", "used", "rejected", "RMS px")?;
    for camera in &found.cameras {
        let (name, used, rejected) = (plain(&camera.name), camera.used, camera.rejected);
        writeln!(out, "{name:<16} {used:>9} {rejected:>9} {:>7.2}", camera.rms())?;
    }
    Ok(())
}

pub(crate) fn repair(args: &RepairArgs) -> Result<()> {
    let RepairArgs { ref capture, keep_swaps, spike, longest_gap, cutoff, list } = *args;
    let (mut document, clip) = capture.open()?;
    let (edits, done) = Repair { swaps: !keep_swaps, spike, longest_gap, cutoff }
        .edits(&document, clip, &Progress::default())
        .map_err(|cause| Error::new(&capture.file, cause))?;
    document.apply(&edits, &mut Default::default())?;
    save_clip(&document, Some(clip), None, &capture.files.output)?;
    let mut out = std::io::stdout().lock();
    for (kind, stretches) in done.kinds() {
        let frames: usize = stretches.iter().map(|it| it.frames.len()).sum();
        writeln!(out, "{kind}: {} ({frames} frames)", stretches.len())?;
        for Stretch { marker, partner, frames } in stretches.iter().filter(|_| list) {
            let labels = [Some(marker), partner.as_ref()].into_iter().flatten();
            let labels = Vec::from_iter(labels.map(|&it| plain(&done.labels[it]))).join(" and ");
            writeln!(out, "  {labels}: {}..{}", frames.start, frames.end - 1)?;
        }
    }
    Ok(match done.cutoff {
        Some(cutoff) => writeln!(out, "filtered at {cutoff} Hz"),
        None => writeln!(out, "not filtered"),
    }?)
}

pub(crate) fn solve(SolveArgs { capture, set, map, errors }: &SolveArgs) -> Result<()> {
    let read = |map: &Path| inbetween_formats::read_marker_map(map, Mapping::meaning);
    let is_it = |own: &MarkerSet| set.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(own.key));
    let mapping = Mapping {
        set: MarkerSet::ALL.into_iter().find(is_it),
        given: map.as_deref().map(read).transpose()?.unwrap_or_default(),
    };
    let ((mut document, clip), file) = (capture.open()?, &capture.file);
    let (edits, solved) = inbetween_motion::solve(&document, clip, &mapping, &Progress::default())
        .map_err(|cause| Error::new(file, plain(&cause)))?;
    solved.notices.iter().for_each(|it| report::notice(file, plain(it)));
    document.apply(&edits, &mut Default::default())?;
    save_clip(&document, Some(clip), None, &capture.files.output)?;
    if let Some(path) = errors {
        inbetween_formats::write_whole(path, error_table(&solved).as_bytes())?;
    }
    let mut out = std::io::stdout().lock();
    let bones = solved.bones.iter().map(|(name, length)| format!("{name} {:.0}", 1e3 * length));
    writeln!(out, "{solved}\nbones, mm: {}\n", Vec::from_iter(bones).join(", "))?;
    writeln!(
        out,
        "{:<20} {:<18} {:>7} {:>9} {:>9}",
        "marker", "place", "RMS mm", "worst mm", "at frame"
    )?;
    for marker in &solved.markers {
        let (label, place, (frame, worst)) =
            (plain(&marker.label), marker.place.name(), marker.worst());
        writeln!(
            out,
            "{label:<20} {place:<18} {:>7.1} {:>9.1} {frame:>9}",
            1e3 * marker.rms(),
            1e3 * worst
        )?;
    }
    Ok(())
}

fn error_table(solved: &inbetween_motion::Solved) -> String {
    let mut table = String::from("frame");
    for marker in &solved.markers {
        // A spreadsheet would run a label that starts like a formula.
        let guard =
            if marker.label.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        table += &format!(",\"{guard}{}\"", marker.label.replace('"', "\"\""));
    }
    for frame in 0..solved.frames {
        table += &format!("\n{frame}");
        for marker in &solved.markers {
            table += &marker.errors[frame].map_or(",".into(), |it| format!(",{:.2}", 1e3 * it));
        }
    }
    table + "\n"
}

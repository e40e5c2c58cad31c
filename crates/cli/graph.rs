//! `inbetween graph`

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use clap::ValueHint;
use inbetween_core::Document;
use inbetween_formats::{Error, Notice, Picture};
use inbetween_motion::{
    Progress,
    graph::{Fate, Graph, Joining, Walking, adopt},
};

use crate::{choice::within, edit, reading::Reading, report};

/// The side of the matrix's picture, in pixels.
const SIDES: [usize; 2] = [512, 2048];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files whose clips are the takes. The walk plays on the first one's skeleton, as its last clip
    #[arg(value_name = "CLIPS", required = true, value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// The path to follow: a line of `x z`, in metres, for each point
    #[arg(long, value_name = "PATH.txt", requires = "output", value_hint = ValueHint::FilePath)]
    path: Option<PathBuf>,
    /// Where to save the walk
    #[arg(short, long, value_name = "OUT", requires = "path", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Write the distance matrix as a heat map
    #[arg(long, value_name = "OUT.png", value_hint = ValueHint::FilePath)]
    matrix: Option<PathBuf>,
    /// Use only the clips of this name. May be repeated
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// The greatest distance between two poses that a transition may join [default: 0.08 for a person]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| within(text, 1e-4, 1e3))]
    threshold: Option<f64>,
    /// The speed to prefer. It chooses between walks and runs that do not join up [default: the takes' median]
    #[arg(long, value_name = "M/S", value_parser = |text: &str| within(text, 0.01, 1e3))]
    speed: Option<f64>,
    /// The most that a take may be bent toward the path; 0 leaves it as it is [default: 70 for a person]
    #[arg(long, value_name = "DEGREES/M", value_parser = |text: &str| within(text, 0.0, 1e4))]
    bend: Option<f64>,
    /// Fail if the walk is ever farther than this from the path [default: 1 for a person]
    #[arg(long, value_name = "METRES", value_parser = |text: &str| within(text, 1e-3, 1e6))]
    tolerance: Option<f64>,
    #[command(flatten)]
    reading: Reading,
}

/// The first file, and a copy of it with the others' clips too.
pub(crate) struct Takes {
    first: Document,
    pub(crate) all: Arc<Document>,
    clips: Vec<usize>,
    /// What to call each clip of `all` in a notice.
    origins: Vec<(PathBuf, String)>,
}

impl Takes {
    pub(crate) fn open(files: &[PathBuf], names: &[String], reading: &Reading) -> Result<Self> {
        let mut told = Vec::new();
        // Takes of one session have the same notices, which need telling only once.
        let mut open = |file: &Path| {
            let opened = reading.open_quietly(file)?;
            let is_new = |notice: &&Notice| !told.contains(*notice);
            opened.notices.iter().filter(is_new).for_each(|notice| report::notice(file, notice));
            told.extend(opened.notices);
            Ok::<_, Error>(opened.document)
        };
        let first = open(&files[0])?;
        let (mut all, mut clips, mut origins) = (first.clone(), Vec::new(), Vec::new());
        let mut known = Vec::new();
        for (index, file) in
            report::progress("Reading", files.len() as u64).wrap_iter(files.iter().enumerate())
        {
            let source = if index == 0 { first.clone() } else { open(file)? };
            if source.clips.is_empty() && (index > 0 || files.len() == 1) {
                return Err(Error::new(file, "it has no clips").into());
            }
            for clip in 0..source.clips.len() {
                let label = source.clip_label(clip);
                let is_wanted = names.is_empty() || names.contains(&label);
                let prefix =
                    if source.clips.len() > 1 { format!("{label}: ") } else { String::new() };
                known.push(label);
                if index > 0 && is_wanted {
                    let stem = file.file_stem().unwrap_or_default().display();
                    let name = match source.clips.len() {
                        1 => stem.to_string(),
                        _ => format!("{stem} {}", source.clip_label(clip)),
                    };
                    let adopted = adopt(&all, &source, clip, &name, &Progress::default());
                    let (edits, is_retargeted) =
                        adopted.map_err(|cause| Error::new(file, format!("{prefix}{cause}")))?;
                    all.apply(&edits, &mut Default::default())?;
                    if is_retargeted {
                        report::notice(
                            file,
                            format!(
                                "{prefix}its skeleton is not the first file's, so it is retargeted"
                            ),
                        );
                    }
                } else if index > 0 {
                    continue;
                }
                clips.extend(is_wanted.then_some(origins.len()));
                origins.push((file.clone(), prefix));
            }
        }
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            return Err(report::bad_call(format!(
                "no clip is called {name:?}. There are: {}",
                known.join(", ")
            )));
        }
        Ok(Self { first, all: all.into(), clips, origins })
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.output.as_deref().map(edit::check_output).transpose()?;
    if let Some(matrix) = args
        .matrix
        .as_ref()
        .filter(|it| !it.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")))
    {
        return Err(report::bad_call(format!("{}: the name must end in .png", matrix.display())));
    }
    let path = args.path.as_deref().map(inbetween_formats::read_floor_path).transpose()?;
    let Takes { mut first, all, clips, origins } =
        Takes::open(&args.files, &args.clip, &args.reading)?;
    let number = |it: Option<f64>| it.map(|it| it as f32);
    let joining = Joining { threshold: number(args.threshold), speed: number(args.speed) };
    let graph = report::watched("Joining", |it| Graph::build(all, &clips, joining, it))
        .map_err(|cause| Error::new(&args.files[0], cause))?;
    for reel in graph.reels() {
        let (file, prefix) = &origins[reel.clip];
        graph.remarks(reel).iter().for_each(|it| report::notice(file, format!("{prefix}{it}")));
    }
    let pruned = graph.reels().iter().filter(|reel| graph.kept_of(reel) == 0);
    let pruned = Vec::from_iter(pruned.map(|reel| reel.name.as_str()));
    if !pruned.is_empty() {
        let names = pruned.join(", ");
        report::say(format_args!(
            "notice: no walk can go into these takes and come back, so they are pruned: {names}"
        ));
    }
    let mut out = std::io::stdout();
    let [kept, pruned, glitches] =
        [Fate::Kept, Fate::Pruned, Fate::Glitch].map(|it| graph.count(it));
    writeln!(
        out,
        "graph: {} takes, {} frames ({kept} kept, {pruned} pruned, {glitches} near glitches), {} transitions within {:.3} m",
        clips.len(),
        graph.frames(),
        graph.transitions().len(),
        graph.threshold()
    )?;
    if let Some(matrix) = &args.matrix {
        let side = (graph.frames() * SIDES[0].div_ceil(graph.frames())).min(SIDES[1]);
        let pixels = graph.picture(graph.whole(), side);
        let picture = Picture { width: side as u32, height: side as u32, pixels };
        inbetween_formats::write_whole(matrix, &picture.to_png())?;
    }
    let (Some(path), Some(file), Some(output)) = (path, &args.path, &args.output) else {
        return Ok(());
    };
    let walking =
        Walking { bend: number(args.bend).map(f32::to_radians), tolerance: number(args.tolerance) };
    let (edits, walk) = report::watched("Walking", |it| graph.walk(&first, &path, walking, it))
        .map_err(|cause| Error::new(file, cause))?;
    first.apply(&edits, &mut Default::default())?;
    edit::save(&first, output)?;
    Ok(writeln!(out, "walk: {walk}")?)
}

//! `inbetween clean`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::ValueHint;
use inbetween_core::Document;
use inbetween_formats::Error;
use inbetween_motion::{Cleaning, Ground, Progress};

use crate::{choice, edit, reading::Reading};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with a skeleton and a clip, in any format
    #[arg(value_name = "MOTION", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Where to save it, with the clip cleaned
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The clip to clean [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// Remove motion that is faster than this. 0 keeps it all
    #[arg(long, value_name = "HZ", default_value_t = Cleaning::default().cutoff)]
    #[arg(value_parser = |text: &str| choice::within(text, 0.0, 1000.0))]
    cutoff: f64,
    /// Detect contacts even if the clip has its own
    #[arg(long)]
    detect: bool,
    /// At 2, a foot that moves twice as fast as usual still counts as planted
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    #[arg(value_parser = |text: &str| choice::within(text, 0.1, 10.0))]
    tolerance: f64,
    /// Let the feet slide
    #[arg(long)]
    no_pin: bool,
    /// Walk on the meshes of another file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    ground: Option<PathBuf>,
    /// Walk on the meshes at and below a node: of the --ground file, or else of the motion's scene
    #[arg(long, value_name = "NAME|INDEX")]
    ground_node: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    fn ground(&self, own: &Document) -> Result<Option<Ground>> {
        if self.ground.is_none() && self.ground_node.is_none() {
            return Ok(None);
        }
        let other = self.ground.as_ref().map(|file| Reading::default().open(file)).transpose()?;
        let document = other.as_ref().map_or(own, |opened| &opened.document);
        let file = self.ground.as_ref().unwrap_or(&self.file);
        let labels =
            Vec::from_iter((0..document.nodes.len()).map(|node| document.node_label(node)));
        let node = self.ground_node.as_ref().map(|name| choice::find(file, "node", name, &labels));
        Ok(Some(Ground::of(document, node.transpose()?).map_err(|cause| Error::new(file, cause))?))
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    edit::check_output(&args.output)?;
    let mut document = args.reading.open(&args.file)?.document;
    let clip = choice::clip(&args.file, &document, args.clip.as_deref())?;
    let cleaning = Cleaning {
        cutoff: args.cutoff,
        tolerance: args.tolerance as f32,
        detects: args.detect,
        pins_feet: !args.no_pin,
    };
    let (edits, done) = cleaning
        .run(&document, clip, args.ground(&document)?.as_ref(), &Progress::default())
        .map_err(|cause| Error::new(&args.file, cause))?;
    document
        .apply(&edits, &mut Default::default())
        .map_err(|cause| Error::new(&args.file, cause))?;
    edit::save_clip(&document, Some(done.clip), None, &args.output)?;
    Ok(writeln!(std::io::stdout(), "{}: {done}", document.clip_label(done.clip))?)
}

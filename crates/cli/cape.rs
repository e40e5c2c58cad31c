//! `inbetween cape`

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use inbetween_formats::Error;

use crate::{edit, reading::Reading};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with a rigged character that stands on two legs
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Where to save it, with the cape
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    edit::check_output(&args.output)?;
    let mut document = args.reading.open(&args.file)?.document;
    let edits =
        inbetween_assets::cape_for(&document).map_err(|cause| Error::new(&args.file, cause))?;
    document
        .apply(&edits, &mut Default::default())
        .map_err(|cause| Error::new(&args.file, cause))?;
    edit::save(&document, &args.output)
}

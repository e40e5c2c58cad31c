//! `inbetween convert` and `inbetween edit`

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::ValueHint;
use inbetween_core::Document;
use inbetween_formats::Error;

use crate::report;

#[derive(clap::Args)]
pub(crate) struct ConvertArgs {
    /// A .gltf, .glb, .vrm or .obj file
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// A .gltf, .glb or .vrm file. It may be the same one
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    #[command(flatten)]
    reading: crate::reading::Reading,
}

#[derive(clap::Args)]
pub(crate) struct EditArgs {
    #[command(flatten)]
    files: ConvertArgs,
    /// One JSON object a line, such as {"op": "reverse-clip", "clip": "Walk"}; - is standard input.
    /// `inbetween schema edit` lists them
    #[arg(long, value_name = "EDITS.jsonl", value_hint = ValueHint::FilePath)]
    script: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Schema {
    /// One line of a script
    Edit,
    /// The INBETWEEN_project extension of an animation
    Extension,
    /// The INBETWEEN_project extension of a node, with every simulation setting
    Node,
}

/// Refuses a name that cannot be saved to, before any work is done.
pub(crate) fn check_output(output: &Path) -> Result<()> {
    if inbetween_formats::saves_as_binary(output).is_none() {
        return Err(report::bad_call(format!(
            "{}: the name must end in .glb, .gltf or .vrm",
            output.display()
        )));
    }
    Ok(())
}

pub(crate) fn save(document: &Document, output: &Path) -> Result<()> {
    inbetween_formats::save(document, output)?.iter().for_each(|it| report::notice(output, it));
    Ok(())
}

impl ConvertArgs {
    fn open(&self) -> Result<Document> {
        check_output(&self.output)?;
        Ok(self.reading.open(&self.file)?.document)
    }
}

pub(crate) fn convert(args: &ConvertArgs) -> Result<()> {
    save(&args.open()?, &args.output)
}

pub(crate) fn edit(EditArgs { files, script }: &EditArgs) -> Result<()> {
    let (mut document, mut text) = (files.open()?, Vec::new());
    let name = if script == "-" { Path::new("standard input") } else { script };
    let read = if script == "-" {
        std::io::stdin().read_to_end(&mut text)
    } else {
        std::fs::File::open(script).and_then(|mut file| file.read_to_end(&mut text))
    };
    read.map_err(|cause| Error::new(name, format!("cannot be read: {cause}")))?;
    let edits = inbetween_formats::read_script(name, &text)?;
    for (line, mut edit) in
        report::progress("Editing", edits.len() as u64).wrap_iter(edits.into_iter())
    {
        let at_line =
            |cause: &dyn std::fmt::Display| Error::at(name, format!("line {line}"), cause);
        let notices = inbetween_formats::read_named_file(&mut edit, name.parent().unwrap_or(name));
        notices
            .map_err(|cause| at_line(&cause))?
            .iter()
            .for_each(|notice| report::notice(name, format!("line {line}: {notice}")));
        document.apply(&[edit], &mut Default::default()).map_err(|refusal| at_line(&refusal))?;
    }
    save(&document, &files.output)
}

pub(crate) fn schema(which: Schema) -> Result<()> {
    use std::io::Write;
    Ok(writeln!(std::io::stdout(), "{:#}", inbetween_formats::schemas()[which as usize])?)
}

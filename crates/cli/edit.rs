//! `inbetween convert` and `inbetween edit`

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::ValueHint;
use inbetween_core::{Document, FrameRate, Playing};
use inbetween_formats::{Error, Export};

use crate::{choice, report};

#[derive(clap::Args)]
pub(crate) struct ConvertArgs {
    /// A scene: glTF (.gltf, .glb, .vrm), .fbx, .obj, or a capture (.bvh, .amc, .asf, .c3d, .trc)
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// A .gltf, .glb or .vrm file, which may be the same one; or a .bvh or .trc file for one clip
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The clip for a .bvh or .trc file [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// The frames per second of a .bvh or .trc file [default: the clip's own]
    #[arg(long, value_parser = crate::reading::rate)]
    fps: Option<f64>,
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
        let is_whole = inbetween_formats::saves_as_binary(&self.output).is_some();
        if !(is_whole || Export::is_named(&self.output)) {
            return Err(report::bad_call(format!(
                "{}: the name must end in .glb, .gltf or .vrm, or else in .bvh or .trc",
                self.output.display()
            )));
        } else if is_whole && (self.clip.is_some() || self.fps.is_some()) {
            return Err(report::bad_call(
                "--clip and --fps are for a .bvh or .trc file; glTF keeps every clip as it is",
            ));
        }
        Ok(self.reading.open(&self.file)?.document)
    }

    fn export(&self, document: &Document) -> Result<()> {
        let clips = Vec::from_iter((0..document.clips.len()).map(|clip| document.clip_label(clip)));
        let playing = match &self.clip {
            Some(clip) => Playing::Clip(choice::find(&self.file, "clip", clip, &clips)?),
            None if clips.is_empty() => Playing::Rest,
            None => Playing::Clip(0),
        };
        if let ([first, _, ..], None) = (&clips[..], &self.clip) {
            report::notice(
                &self.file,
                format!("of its clips, \"{first}\" is written. Choose another with --clip"),
            );
        }
        let rate = self.fps.map_or_else(|| playing.frame_rate(document), FrameRate);
        let export = Export { document, scene: document.default_scene, playing, rate };
        report::notice(&self.output, export.write(&self.output)?);
        Ok(())
    }

    fn save(&self, document: &Document) -> Result<()> {
        if Export::is_named(&self.output) {
            return self.export(document);
        }
        save(document, &self.output)
    }
}

pub(crate) fn convert(args: &ConvertArgs) -> Result<()> {
    args.save(&args.open()?)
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
    files.save(&document)
}

pub(crate) fn schema(which: Schema) -> Result<()> {
    use std::io::Write;
    Ok(writeln!(std::io::stdout(), "{:#}", inbetween_formats::schemas()[which as usize])?)
}

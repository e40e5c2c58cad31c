//! `inbetween example`

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use inbetween_assets::{EXAMPLES, Example};

use crate::report;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The example to write. With none, they are listed
    #[arg(value_parser = parser(), requires = "output")]
    name: Option<Example>,
    /// A .glb or .gltf file
    #[arg(short, long, value_name = "OUT", requires = "name")]
    output: Option<PathBuf>,
}

pub(crate) fn parser() -> impl TypedValueParser<Value = Example> {
    let names = EXAMPLES.map(|example| PossibleValue::new(example.name).help(example.summary));
    PossibleValuesParser::new(names).try_map(|name| Example::named(&name).ok_or("no such example"))
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (Some(example), Some(output)) = (args.name, &args.output) else {
        let mut out = std::io::stdout().lock();
        return Ok(EXAMPLES
            .iter()
            .try_for_each(|example| writeln!(out, "{:<14} {}", example.name, example.summary))?);
    };
    let bytes = match output.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "glb" => (example.build)().to_glb(),
        Some(extension) if extension == "gltf" => (example.build)().to_gltf(),
        _ => {
            return Err(report::bad_call(format!(
                "{}: the name must end in .glb or .gltf",
                output.display()
            )));
        }
    };
    Ok(inbetween_formats::write_whole(output, &bytes)?)
}

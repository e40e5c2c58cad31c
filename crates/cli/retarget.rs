//! `inbetween retarget`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::ValueHint;
use inbetween_core::{Document, NodeId, edit::Ref};
use inbetween_formats::Error;
use inbetween_motion::{Humanoid, JointMap, Progress, Retarget, Role};
use serde_json::Value;

use crate::{choice, edit, reading::Reading, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with a skeleton and a clip, in any format
    #[arg(value_name = "MOTION", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The character that is to perform it
    #[arg(long, value_name = "RIG", value_hint = ValueHint::FilePath)]
    onto: PathBuf,
    /// Where to save the character, with the motion as its last clip
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    #[arg(required_unless_present = "print_map")]
    output: Option<PathBuf>,
    /// The motion's clip [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// What to call the new clip [default: the clip's own name]
    #[arg(long)]
    name: Option<String>,
    /// Corrections to the joint map, in the form that --print-map gives
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    map: Option<PathBuf>,
    /// Print the joint map as JSON: for each role, the motion's joint and the rig's
    #[arg(long)]
    print_map: bool,
    /// Hold hanging arms this much further from the body, for a stout character
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| choice::within(text, -45.0, 90.0))]
    spread_arms: f64,
    /// Only turn the bones, and let the feet slide
    #[arg(long)]
    no_pin: bool,
    #[command(flatten)]
    reading: Reading,
}

/// Roles that the file leaves out keep the joints that were found.
fn correct(file: &Path, documents: [&Document; 2], maps: &mut [JointMap; 2]) -> Result<(), Error> {
    let text = std::fs::read(file)
        .map_err(|cause| Error::new(file, format!("cannot be read: {cause}")))?;
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&text);
    let rows: serde_json::Map<String, Value> =
        serde_json::from_slice(text).map_err(|cause| Error::new(file, cause))?;
    for (name, row) in rows {
        let role: Role = name.parse().map_err(|cause| Error::new(file, cause))?;
        let joints: [Option<Ref>; 2] = serde_json::from_value(row).map_err(|_| {
            Error::at(
                file,
                &name,
                "it must be [the motion's joint, the rig's], each a name, an index or null",
            )
        })?;
        for (place, joint) in joints.into_iter().enumerate() {
            let whose = |cause| {
                Error::at(file, &name, format!("in the {}, {cause}", ["motion", "rig"][place]))
            };
            match joint {
                Some(joint) => {
                    maps[place].insert(role, joint.node(documents[place]).map_err(whose)?)
                }
                None => maps[place].remove(&role),
            };
        }
    }
    Ok(())
}

fn print(documents: [&Document; 2], maps: &[JointMap; 2]) -> std::io::Result<()> {
    let named = |document: &Document, node: NodeId| {
        let name = &*document.nodes[node].name;
        if !name.is_empty() && Ref::from(name).node(document) == Ok(node) {
            Value::from(name)
        } else {
            node.into()
        }
    };
    let rows = Role::all().map(|role| {
        let [motion, rig] = [0, 1]
            .map(|it| maps[it].get(&role).map_or(Value::Null, |&node| named(documents[it], node)));
        format!("  \"{role}\": [{motion}, {rig}]")
    });
    writeln!(std::io::stdout(), "{{\n{}\n}}", Vec::from_iter(rows).join(",\n"))
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.output.as_deref().map(edit::check_output).transpose()?;
    let mut motion = args.reading.open(&args.file)?.document;
    let solved =
        inbetween_motion::solve_if_bare(&mut motion).map_err(|it| Error::new(&args.file, it))?;
    solved.inspect(|it| {
        crate::report::notice(
            &args.file,
            format_args!("a skeleton was solved from its markers: {it}"),
        )
    });
    let mut rig = Reading::default().open(&args.onto)?.document;
    let mut maps = [&motion, &rig].map(Humanoid::guess);
    if let Some(file) = &args.map {
        correct(file, [&motion, &rig], &mut maps)?;
    }
    if args.print_map {
        print([&motion, &rig], &maps)?;
    }
    let Some(output) = &args.output else { return Ok(()) };
    let clip = choice::clip(&args.file, &motion, args.clip.as_deref())?;
    let body = |file: &Path, document, map| {
        Humanoid::new(document, map).map_err(|cause| {
            Error::new(
                file,
                format!("{cause}. --print-map shows the joints, and --map corrects them"),
            )
        })
    };
    let name = args.name.clone().unwrap_or_else(|| motion.clip_label(clip));
    let job = Retarget {
        motion: &motion,
        actor: &body(&args.file, &motion, &maps[0])?,
        clip,
        rig: &rig,
        body: &body(&args.onto, &rig, &maps[1])?,
        name: &name,
        spread: args.spread_arms.to_radians() as f32,
        pins_feet: !args.no_pin,
    };
    let (edits, done) =
        job.run(&Progress::default()).map_err(|cause| Error::new(&args.file, cause))?;
    rig.apply(&edits, &mut Default::default()).map_err(|cause| Error::new(&args.onto, cause))?;
    edit::save(&rig, output)?;
    let summary = format!("{}: {done}", rig.clip_label(rig.clips.len() - 1));
    if args.print_map {
        report::say(summary);
        return Ok(());
    }
    Ok(writeln!(std::io::stdout(), "{summary}")?)
}

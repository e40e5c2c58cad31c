//! `inbetween bake`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use inbetween_core::{FrameRate, Moment};
use inbetween_gpu::Gpu;
use inbetween_stage::{Baked, Medium, RecordError, Stage, Take};

use crate::{
    choice::{self, Choice, MOST_FRAMES_UNASKED},
    report, simulation,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    choice: Choice,
    /// A .glb or .gltf for the scene with its particles as animated nodes, or a name-####.ply for a
    /// file of points a frame
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The first and last frame, both included. Frame 0 is at time 0 [default: the whole clip]
    #[arg(long, value_name = "A..B", value_parser = choice::frames)]
    frames: Option<[u32; 2]>,
    /// Frames per second [default: the clip's own]
    #[arg(long, value_parser = |text: &str| choice::within(text, 0.01, 1000.0))]
    fps: Option<f64>,
    /// Bake only what is simulated at or below a node. May be repeated
    #[arg(long, value_name = "NODE")]
    only: Vec<String>,
    #[command(flatten)]
    simulation: simulation::Args,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (file, output) = (&args.choice.file, &args.output);
    let wrong_name = |cure: &str| report::bad_call(format!("{}: {cure}", output.display()));
    let medium =
        Medium::of(output).ok_or_else(|| wrong_name("the name must end in .glb, .gltf or .ply"))?;
    if medium == Medium::Cloud && args.frames.is_none_or(|[first, last]| first < last) {
        return Err(wrong_name("several frames need #### in the name, for their numbers"));
    }
    if Baked::would_replace(output, file) {
        return Err(wrong_name(
            "it is the scene's own file, which a bake would destroy. Choose another name",
        ));
    }
    let chosen = args.choice.open()?;
    let (document, in_file) = (&*chosen.document, || file.display().to_string());
    let has_role = |node: usize| document.nodes[node].actor.is_some();
    let only = args.only.iter().map(|name| args.choice.node(document, name, has_role));
    let (only, playing) = (only.collect::<Result<_>>()?, chosen.moment.playing);
    let rate = args.fps.map_or_else(|| playing.frame_rate(document), FrameRate);
    let whole = [0, rate.frame(playing.running_time(document, chosen.scene))];
    let [first, last] = args.frames.map_or(whole, |frames| frames.map(i64::from));
    if args.frames.is_none() && last > MOST_FRAMES_UNASKED {
        let cause = format!("{}: the clip has {last} frames. Choose some with --frames", in_file());
        return Err(report::bad_call(cause));
    }
    if !document.simulates(chosen.scene) {
        return Err(inbetween_formats::Error::new(file, "nothing is simulated in the scene").into());
    }

    let gpu = Gpu::headless().with_context(|| format!("{}: it cannot be simulated", in_file()))?;
    let mut stage =
        Stage::new(&gpu, chosen.document.clone(), chosen.scene).with_context(in_file)?;
    args.simulation.apply(&mut stage);
    let progress = report::progress("Baking", (last - first + 1) as u64);
    stage.seek(&Moment { time: rate.time(first), ..chosen.moment.clone() });
    simulation::waiting(rate.time(first), &progress, || stage.simulate()).with_context(in_file)?;
    progress.reset_eta();
    let take = Take {
        moment: chosen.moment.clone(),
        rate,
        frames: [first, last],
        only,
        source: file,
        output,
    };
    let notices = stage.record(&take, || {
        progress.inc(1);
        true
    });
    drop(progress);
    match notices {
        Err(RecordError::File(error)) => return Err(error.into()),
        notices => notices.with_context(in_file)?.iter().for_each(|it| report::notice(file, it)),
    }
    Ok(())
}

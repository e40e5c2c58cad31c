//! `inbetween balance`

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use anyhow::Result;
use clap::ValueHint;
use inbetween_formats::Error;
use inbetween_motion::{
    Progress,
    balance::{Balance, Flight, GRAVITY},
};
use serde_json::json;

use crate::{
    choice::{self, within},
    edit,
    reading::Reading,
    report,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A file with a body in motion
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The clip to measure [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// The body's mass
    #[arg(long, value_name = "KG", default_value_t = 70.0, value_parser = |text: &str| within(text, 1e-6, 1e9))]
    mass: f64,
    /// What a free body falls at
    #[arg(long, value_name = "M/S²", default_value_t = GRAVITY, value_parser = |text: &str| within(text, 0.0, 1e3).map(|it| it as f32))]
    gravity: f32,
    /// Print JSON, with the flights, rather than CSV
    #[arg(long)]
    json: bool,
    /// Correct the flights that are not free, and save to this file
    #[arg(short, long, value_name = "OUT", conflicts_with = "json", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Correct this flight, counted from 1, and not the others. May be repeated
    #[arg(long, value_name = "N", requires = "output")]
    flight: Vec<usize>,
    #[command(flatten)]
    reading: Reading,
}

fn describe(index: usize, flight: &Flight) -> String {
    format!("flight {}, frames {} to {}: {flight}", index + 1, flight.frames[0], flight.frames[1])
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.output.as_deref().map(edit::check_output).transpose()?;
    let mut document = args.reading.open(&args.file)?.document;
    let (clip, progress) =
        (choice::clip(&args.file, &document, args.clip.as_deref())?, Progress::default());
    let failed = |cause| Error::new(&args.file, cause);
    let balance = Balance::of(&document, clip, args.gravity, &progress).map_err(failed)?;
    report::notice(&args.file, format!("the masses are from {}", balance.model.label()));
    let Some(output) = &args.output else {
        for (index, flight) in balance.flights.iter().enumerate() {
            report::notice(&args.file, describe(index, flight));
        }
        return print(args, &balance);
    };
    let count = balance.flights.len();
    if let Some(number) = args.flight.iter().find(|number| !(1..=count).contains(number)) {
        return Err(report::bad_call(format!("there is no flight {number}: the clip has {count}")));
    }
    let is_chosen = |&index: &usize| match &args.flight[..] {
        [] => !balance.flights[index].is_true,
        numbers => numbers.contains(&(index + 1)),
    };
    let chosen = Vec::from_iter((0..count).filter(is_chosen));
    if chosen.is_empty() {
        report::notice(&args.file, "no flight needs correcting, so the clip is saved as it is");
    } else {
        let edits = balance.correct(&document, &chosen, &progress).map_err(failed)?;
        document.apply(&edits, &mut Default::default()).map_err(|it| failed(it.to_string()))?;
    }
    edit::save_clip(&document, Some(clip), None, output)?;
    for (index, flight) in balance.flights.iter().enumerate() {
        let fate = if chosen.contains(&index) { "corrected" } else { "left alone" };
        if let Some(warning) = flight.warning(args.gravity).filter(|_| chosen.contains(&index)) {
            report::notice(&args.file, format_args!("flight {}: {warning}", index + 1));
        }
        writeln!(std::io::stdout(), "{}; {fate}", describe(index, flight))?;
    }
    Ok(())
}

fn print(args: &Args, balance: &Balance) -> Result<()> {
    let (mut out, mass) = (BufWriter::new(std::io::stdout().lock()), args.mass as f32);
    let rows = balance.states.iter().enumerate().map(|(frame, state)| {
        let vectors = [state.centre, state.linear * mass, state.angular * mass];
        (frame, frame as f64 / balance.rate, vectors.map(|it| it.to_array()))
    });
    if args.json {
        let frame = |(_, time, [centre, linear, angular]): (usize, f64, [[f32; 3]; 3])| json!({"time": time, "centre": centre, "linear_momentum": linear, "angular_momentum": angular});
        let flight = |it: &Flight| json!({"frames": it.frames, "fall_m_s2": it.fall, "miss_m": it.miss, "twist_degrees": it.twist.to_degrees(), "free": it.is_true});
        let (flights, frames) =
            (Vec::from_iter(balance.flights.iter().map(flight)), Vec::from_iter(rows.map(frame)));
        let whole = json!({"mass_kg": mass, "rate": balance.rate, "floor": balance.floor, "flights": flights, "frames": frames});
        writeln!(out, "{whole}")?;
    } else {
        writeln!(out, "frame,time,x,y,z,px,py,pz,lx,ly,lz,flight")?;
        for (frame, time, vectors) in rows {
            let flight =
                balance.flights.iter().position(|it| it.frames[0] < frame && frame < it.frames[1]);
            let numbers =
                Vec::from_iter(vectors.as_flattened().iter().map(|it| format!("{it:.5}")));
            writeln!(
                out,
                "{frame},{time:.5},{},{}",
                numbers.join(","),
                flight.map_or(0, |it| it + 1)
            )?;
        }
    }
    Ok(out.flush()?)
}

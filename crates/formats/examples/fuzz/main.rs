//! Damages files at random, and keeps those that make the readers panic or stall.
//!
//! `fuzz SECONDS FOLDER FILE…` works in the folder, where it leaves each finding. A file that the
//! seeds name, such as a skeleton or a material library, should be put there first. If the process
//! is killed, the cause is the newest `trial` file. `trial.rs` says what each ending is taken for.

mod mutation;
mod trial;

use std::{
    collections::HashSet,
    error::Error,
    fs, panic,
    path::{Path, PathBuf},
    process::ExitCode,
    time::{Duration, Instant},
};

const STALL: Duration = Duration::from_secs(5);

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [seconds, folder, seeds @ ..] = &arguments[..] else {
        return Err("usage: fuzz SECONDS FOLDER FILE…".into());
    };
    let read = |seed: &String| {
        let ending = Path::new(seed).extension().unwrap_or_default().to_owned();
        fs::read(seed).map(|bytes| (ending, bytes)).map_err(|cause| format!("{seed}: {cause}"))
    };
    let mut corpus = seeds.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let (folder, until) =
        (PathBuf::from(folder), Instant::now() + Duration::from_secs(seconds.parse()?));
    fs::create_dir_all(&folder)?;
    let (mut rng, mut outcomes, mut trials, mut findings) =
        (fastrand::Rng::new(), HashSet::new(), 0u64, 0);
    while Instant::now() < until {
        let among = if rng.bool() { seeds.len() } else { corpus.len() };
        let (ending, mut bytes) = rng.choice(&corpus[..among]).ok_or("there are no seeds")?.clone();
        (0..rng.u8(1..4)).for_each(|_| mutation::mutate(&mut bytes, &mut rng));
        let path = folder.join("trial").with_extension(&ending);
        fs::write(&path, &bytes)?;
        let started = Instant::now();
        let outcome = panic::catch_unwind(|| trial::exercise(&path))
            .ok()
            .filter(|_| started.elapsed() < STALL);
        trials += 1;
        match outcome {
            // A new kind of outcome has reached new code, and is worth building on.
            Some(outcome) => {
                let kind = outcome
                    .split('"')
                    .step_by(2)
                    .flat_map(str::chars)
                    .filter(char::is_ascii_lowercase);
                if outcomes.insert(String::from_iter(kind)) {
                    corpus.push((ending, bytes));
                }
            }
            None => {
                findings += 1;
                let kept = folder.join(format!("finding-{findings}")).with_extension(ending);
                fs::rename(path, &kept)?;
                eprintln!("{} after {:.1?}", kept.display(), started.elapsed());
            }
        }
    }
    println!("{trials} trials, {} kinds of outcome, {findings} findings", outcomes.len());
    Ok(if findings == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

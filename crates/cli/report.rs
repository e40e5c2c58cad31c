//! What goes to standard error, and the exit status.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    sync::mpsc::RecvTimeoutError,
    time::Duration,
};

use inbetween_motion::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A mistake in the arguments that only shows once they are put together or the file is read.
#[derive(Debug)]
struct BadCall(String);

impl Display for BadCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadCall {}

pub(crate) fn bad_call(message: impl Into<String>) -> anyhow::Error {
    BadCall(message.into()).into()
}

pub(crate) fn conclude(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` has had all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    say(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<BadCall>() { 2 } else { 1 })
}

/// Unlike `eprintln!`, this does not panic when nobody is listening.
pub(crate) fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(crate) fn notice(file: &Path, notice: impl Display) {
    say(format_args!("notice: {}: {notice}", file.display()));
}

/// It shows only on a terminal, and clears itself.
pub(crate) fn progress(doing: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = if steps > 1 { ProgressBar::new(steps) } else { ProgressBar::hidden() };
    bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}

/// Does the work of a motion tool, with a bar for it.
pub(crate) fn watched<T>(doing: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let (bar, shared) = (progress(doing, 100), Progress::default());
    let (running, ended) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let shared = &shared;
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((100.0 * shared.share()) as u64);
            }
        });
        let _running = running;
        work(shared)
    })
}

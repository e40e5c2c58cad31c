//! Wall time, CPU time and memory.

use std::time::Instant;

/// Seconds. CPU time is user and system time on all threads, those of a software adapter too; it
/// is known only on Unix.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) wall: f64,
    pub(super) cpu: Option<f64>,
}

impl Cost {
    pub(super) fn of_process(started: Instant) -> Self {
        Self { wall: started.elapsed().as_secs_f64(), cpu: usage().map(|(seconds, _)| seconds) }
    }

    pub(super) fn of<E>(work: impl FnOnce() -> Result<(), E>) -> Result<Self, E> {
        let (before, started) = (usage(), Instant::now());
        work()?;
        let after = Self::of_process(started);
        Ok(Self { cpu: after.cpu.zip(before).map(|(after, (before, _))| after - before), ..after })
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { wall: self.wall + other.wall, cpu: self.cpu.zip(other.cpu).map(|(a, b)| a + b) }
    }
}

/// The most memory that the process has held, in MiB.
pub(super) fn peak_megabytes() -> Option<u64> {
    usage().map(|(_, bytes)| bytes >> 20)
}

#[cfg(unix)]
fn usage() -> Option<(f64, u64)> {
    use nix::sys::{resource, time::TimeValLike};
    let usage = resource::getrusage(resource::UsageWho::RUSAGE_SELF).ok()?;
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Some((
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6,
        usage.max_rss() as u64 * unit,
    ))
}

#[cfg(not(unix))]
fn usage() -> Option<(f64, u64)> {
    None
}

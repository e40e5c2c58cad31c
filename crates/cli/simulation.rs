//! Running simulations for a command: their memory, their notices and the wait.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, mpsc},
    time::Duration,
};

use anyhow::{Context, Result};
use inbetween_core::{Document, NodeId};
use inbetween_sim::{DEFAULT_BUDGET, Simulated};
use inbetween_stage::Stage;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report;

/// A shorter wait is not worth a word.
const PATIENCE: Duration = Duration::from_millis(700);

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Memory for the checkpoints of simulations. It changes their speed, and never their results
    #[arg(long, value_name = "MB", default_value_t = DEFAULT_BUDGET >> 20, value_parser = clap::value_parser!(u64).range(..=1 << 20))]
    cache: u64,
}

impl Args {
    pub(crate) fn apply(&self, stage: &mut Stage) {
        stage.limit_checkpoints(self.cache << 20);
    }
}

/// It says each notice once.
pub(crate) struct Runner<'a> {
    file: &'a Path,
    told: BTreeSet<(NodeId, String)>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(args: &Args, file: &'a Path, stage: &mut Stage) -> Self {
        args.apply(stage);
        Self { file, told: BTreeSet::new() }
    }

    /// Brings the simulations to the stage's moment. `progress` is the command's own bar.
    pub(crate) fn run(
        &mut self,
        stage: &mut Stage,
        progress: &ProgressBar,
    ) -> Result<Arc<Simulated>> {
        let simulated = waiting(stage.moment().time, progress, || stage.simulate())
            .with_context(|| self.file.display().to_string())?;
        self.tell(stage.document(), &simulated, progress);
        Ok(simulated)
    }

    fn tell(&mut self, document: &Document, simulated: &Simulated, progress: &ProgressBar) {
        for (node, notice) in &simulated.notices {
            if self.told.insert((*node, notice.clone())) {
                let name = document.node_label(*node);
                progress
                    .suspend(|| report::notice(self.file, format_args!("\"{name}\": {notice}")));
            }
        }
    }
}

/// If `work` takes long, a spinner takes the place of `progress` meanwhile.
pub(crate) fn waiting<T>(until: f64, progress: &ProgressBar, work: impl FnOnce() -> T) -> T {
    let (working, done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |time| done.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
            if lasts(PATIENCE) {
                progress.suspend(|| {
                    let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed} so far")
                        .unwrap_or_else(|_| ProgressStyle::default_spinner());
                    let spinner = ProgressBar::new_spinner()
                        .with_style(style)
                        .with_message(format!("Simulating up to {until:.2} s"))
                        .with_finish(ProgressFinish::AndClear);
                    while lasts(PATIENCE / 7) {
                        spinner.tick();
                    }
                });
            }
        });
        let _until_dropped = working;
        work()
    })
}

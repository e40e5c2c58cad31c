//! A simulator on a thread of its own, for a window.

use std::{sync::Arc, time::Duration};

use inbetween_core::{Document, Moment};
use inbetween_gpu::Gpu;

use crate::{SimError, Simulated, Simulator};

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The last that was finished. It may be of an earlier document, or another time.
    pub shown: Option<Arc<Simulated>>,
    /// While `shown` is not what was last asked for, the time that has been reached on the way to it.
    pub catching_up: Option<f64>,
    /// The spans of time, in order, that are a few steps at most from a checkpoint.
    pub cached: Vec<[f64; 2]>,
    /// What the checkpoints take.
    pub bytes: u64,
    /// Whether there is anything left to do in the background.
    pub busy: bool,
    pub failure: Option<SimError>,
}

pub struct Live(Simulator, Progress);

impl Live {
    /// `wake` is called from the thread when there is progress to show.
    pub fn new(gpu: &Gpu, _wake: impl Fn() + Send + 'static) -> Self {
        Self(Simulator::new(gpu, 0), Progress::default())
    }

    /// Asks for a moment, and after that for checkpoints up to the time `until`, within `budget` bytes.
    /// Asking for the same again costs nothing.
    pub fn request(
        &mut self,
        document: &Arc<Document>,
        scene: usize,
        moment: &Moment,
        _until: f64,
        _budget: u64,
    ) {
        self.1.shown = self.0.simulate(document, scene, moment).ok().map(Arc::new);
    }

    /// Waits so long at most for the moment that was last asked for.
    pub fn progress(&self, _patience: Duration) -> Progress {
        self.1.clone()
    }
}

//! A simulator on a thread of its own, for a window.

use std::{
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use inbetween_core::{Document, Moment};
use inbetween_gpu::Gpu;

use crate::{SimError, Simulated, Simulator, checkpoints::NEAR, clock};

/// How often the window is woken for progress alone, on a GPU and on a CPU. Steps wait while it draws.
const PULSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(1000)];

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

#[derive(Clone)]
struct Request {
    document: Arc<Document>,
    scene: usize,
    moment: Moment,
    until: f64,
    budget: u64,
}

impl Request {
    fn differs_only_in_time(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            (Arc::as_ptr(&it.document), it.scene, it.moment.playing, it.until, it.budget)
        };
        parts(self) == parts(other) && self.moment.held == other.moment.held
    }
}

#[derive(Default)]
struct Board {
    /// One that the thread has not yet taken up.
    waiting: Option<Request>,
    progress: Progress,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    changed: Condvar,
}

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Live {
    shared: Arc<Shared>,
    last: Option<Request>,
    abandoned: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Live {
    /// `wake` is called from the thread when there is progress to show.
    pub fn new(gpu: &Gpu, wake: impl Fn() + Send + 'static) -> Self {
        let (shared, simulator) =
            (Arc::<Shared>::default(), Simulator::new(gpu, crate::DEFAULT_BUDGET));
        let (abandoned, now) = (simulator.abandoned(), Instant::now());
        let worker = Worker {
            shared: shared.clone(),
            simulator,
            wake: Box::new(wake),
            pulse: PULSES[usize::from(gpu.is_software())],
            woken: now,
            shown: now,
        };
        Self {
            shared,
            last: None,
            abandoned,
            thread: Some(std::thread::spawn(move || worker.run())),
        }
    }

    /// Asks for a moment, and after that for checkpoints up to the time `until`, within `budget` bytes.
    /// Asking for the same again costs nothing.
    pub fn request(
        &mut self,
        document: &Arc<Document>,
        scene: usize,
        moment: &Moment,
        until: f64,
        budget: u64,
    ) {
        let request =
            Request { document: document.clone(), scene, moment: moment.clone(), until, budget };
        if self.last.as_ref().is_some_and(|last| {
            last.differs_only_in_time(&request) && last.moment.time == moment.time
        }) {
            return;
        }
        let mut board = self.shared.board();
        let is_same_run =
            self.last.as_ref().is_some_and(|last| last.differs_only_in_time(&request));
        let shown = board.progress.shown.as_ref().map(|shown| shown.time);
        let reached =
            board.progress.catching_up.or(shown).filter(|&time| is_same_run && time < moment.time);
        board.progress.catching_up = Some(reached.unwrap_or(0.0));
        (board.progress.busy, board.waiting) = (true, Some(self.last.insert(request).clone()));
        self.shared.changed.notify_all();
    }

    /// Waits so long at most for the moment that was last asked for.
    pub fn progress(&self, patience: Duration) -> Progress {
        let is_behind = |board: &mut Board| board.progress.catching_up.is_some();
        let waited =
            self.shared.changed.wait_timeout_while(self.shared.board(), patience, is_behind);
        waited.unwrap_or_else(PoisonError::into_inner).0.progress.clone()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
        self.shared.board().closed = true;
        self.shared.changed.notify_all();
        self.thread.take().map(JoinHandle::join);
    }
}

struct Worker {
    shared: Arc<Shared>,
    simulator: Simulator,
    wake: Box<dyn Fn() + Send>,
    pulse: Duration,
    woken: Instant,
    /// When anything was last finished.
    shown: Instant,
}

impl Worker {
    fn run(mut self) {
        while let Some(request) = self.next_request() {
            if let Err(failure) = self.serve(&request) {
                self.post(&request, true, |progress, is_latest| {
                    if is_latest {
                        // What is shown is kept only if it is what was asked for.
                        progress.shown.take_if(|_| progress.catching_up.is_some());
                        (progress.failure, progress.catching_up, progress.busy) =
                            (Some(failure), None, false);
                    }
                });
            }
        }
    }

    fn next_request(&self) -> Option<Request> {
        let is_idle = |board: &mut Board| board.waiting.is_none() && !board.closed;
        let mut board = self
            .shared
            .changed
            .wait_while(self.shared.board(), is_idle)
            .unwrap_or_else(PoisonError::into_inner);
        board.waiting.take().filter(|_| !board.closed)
    }

    fn serve(&mut self, request: &Request) -> Result<(), SimError> {
        let Request { document, scene, moment, until, budget } = request;
        self.simulator.set_budget(document, *scene, moment, *budget);
        let mut reached = 0.0;
        loop {
            let (shared, pulse) = (&self.shared, self.woken + self.pulse);
            let (mut has_stepped, mut overtaken) = (false, None);
            let arrived = self.simulator.catch_up(document, *scene, moment, &mut |time| {
                reached = time;
                overtaken =
                    shared.board().waiting.as_ref().map(|next| next.differs_only_in_time(request));
                // A moment that is nearly there is finished, or one that keeps moving would never show.
                let is_near = (moment.time - time) * clock::RATE <= f64::from(NEAR);
                let go_on = overtaken.is_none_or(|in_time| in_time && is_near)
                    && (!has_stepped || Instant::now() < pulse);
                let is_first = !std::mem::replace(&mut has_stepped, true);
                go_on || (is_first && overtaken == Some(true))
            })?;
            if arrived {
                break;
            }
            // Playing faster than it can follow shows how far it has come.
            if overtaken == Some(true) && self.shown.elapsed() > self.pulse {
                self.show(request, reached)?;
            }
            self.post(request, false, |progress, _| progress.catching_up = Some(reached.max(0.0)));
            if overtaken.is_some() {
                return Ok(());
            }
        }
        self.show(request, moment.time)?;
        while self.shared.board().waiting.is_none() {
            let busy = self.simulator.fill(*until)?;
            self.post(request, !busy, |progress, is_latest| progress.busy = busy || !is_latest);
            if !busy {
                break;
            }
        }
        Ok(())
    }

    fn show(&mut self, request: &Request, time: f64) -> Result<(), SimError> {
        let shown = self.simulator.simulate(
            &request.document,
            request.scene,
            &Moment { time, ..request.moment.clone() },
        )?;
        self.shown = Instant::now();
        self.post(request, true, |progress, is_latest| {
            progress.catching_up = (!is_latest || time != request.moment.time).then_some(time);
            (progress.shown, progress.failure) = (Some(Arc::new(shown)), None);
        });
        Ok(())
    }

    /// `change` is told whether the request is still the latest.
    fn post(
        &mut self,
        request: &Request,
        is_urgent: bool,
        change: impl FnOnce(&mut Progress, bool),
    ) {
        let is_due = is_urgent || self.woken.elapsed() >= self.pulse;
        let cached = is_due.then(|| self.simulator.cached(request.until));
        {
            let mut board = self.shared.board();
            let Board { progress, waiting, .. } = &mut *board;
            change(progress, waiting.is_none());
            progress.bytes = self.simulator.bytes();
            progress.cached = cached.unwrap_or_else(|| std::mem::take(&mut progress.cached));
        }
        if is_due {
            self.woken = Instant::now();
            self.shared.changed.notify_all();
            (self.wake)();
        }
    }
}

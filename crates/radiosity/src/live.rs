//! A solver on a thread of its own, which keeps up with a scene as it is edited.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use glam::Vec3;
use inbetween_gpu::GpuError;

use crate::{
    FINAL_GATHER_RAYS, Kernels, Method, STUDIED_SWEEPS, Snapshot, Solution, Solver, Study,
    kernels::{PAINT, SIFT_PIXELS},
};

/// After a change, refining waits this long for the next, so that it does not hold up a drag.
const LULL: Duration = Duration::from_millis(150);

/// What is wanted of the solver, besides the light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// Show the light after only so many sweeps from darkness.
    pub sweeps: Option<(Method, u32)>,
    /// Plot each method's residual.
    pub compare: bool,
    /// The position and the normal of each light meter.
    pub meters: Vec<[Vec3; 2]>,
}

#[derive(Clone, Default)]
pub struct Progress {
    pub solution: Option<Arc<Solution>>,
    /// For each of [`Method::ALL`], as far as it has got.
    pub residuals: [Vec<f32>; 3],
    /// In lux, for the meters of the last request that was seen.
    pub meters: Vec<Vec3>,
    pub failure: Option<GpuError>,
    /// How many messages have been dealt with in full.
    done: u64,
    /// How many its solution takes in.
    heard: u64,
}

enum Message {
    Scene(Box<Snapshot>),
    Request(Request),
}

/// Dropping it stops the thread at its next slice of work.
pub struct Live {
    messages: mpsc::Sender<Message>,
    sent: u64,
    request: Request,
    progress: Arc<Mutex<Progress>>,
    abandoned: Arc<AtomicBool>,
    superseded: Arc<AtomicBool>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Live {
    /// `wake` is called whenever there is news.
    pub fn new(kernels: &Kernels, wake: impl Fn() + Send + 'static) -> Self {
        let (solver, (messages, inbox), progress) =
            (Solver::new(kernels), mpsc::channel(), Arc::<Mutex<Progress>>::default());
        let (abandoned, superseded) =
            (solver.runner.abandoned.clone(), solver.runner.superseded.clone());
        let shared = progress.clone();
        let publish = move |news: &Progress| {
            shared.lock().unwrap_or_else(PoisonError::into_inner).clone_from(news);
            wake();
        };
        let worker = Worker {
            solver,
            request: Request::default(),
            progress: Progress::default(),
            studies: Vec::new(),
            shown: true,
        };
        let thread = Some(std::thread::spawn(move || worker.work(&inbox, publish)));
        Self {
            messages,
            sent: 0,
            request: Request::default(),
            progress,
            abandoned,
            superseded,
            thread,
        }
    }

    pub fn follow(&mut self, snapshot: Snapshot) {
        self.send(Message::Scene(Box::new(snapshot)));
    }

    pub fn ask(&mut self, request: Request) {
        if request != self.request {
            self.request = request.clone();
            self.send(Message::Request(request));
        }
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    fn send(&mut self, message: Message) {
        // Refining gives way.
        self.superseded.store(true, Ordering::Relaxed);
        self.sent += u64::from(self.messages.send(message).is_ok());
    }

    pub fn progress(&self) -> Progress {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether some progress is of an earlier scene or request than the last.
    pub fn is_behind(&self, progress: &Progress) -> bool {
        progress.heard < self.sent && self.is_busy(progress)
    }

    /// Whether it had work left when it made some progress.
    pub fn is_busy(&self, progress: &Progress) -> bool {
        progress.done < self.sent && self.thread.as_ref().is_some_and(|it| !it.is_finished())
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
        self.messages = mpsc::channel().0;
        // A thread that is still in the driver when the process ends can crash it.
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}

struct Worker {
    solver: Solver,
    request: Request,
    progress: Progress,
    /// Of the settled solution.
    studies: Vec<Study>,
    /// Whether the last solution has been shown as the request asks.
    shown: bool,
}

impl Worker {
    fn work(mut self, inbox: &mpsc::Receiver<Message>, publish: impl Fn(&Progress)) {
        let (mut received, mut patience) = (0, Duration::MAX);
        loop {
            let first = match inbox.recv_timeout(patience) {
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
                other => other.ok(),
            };
            self.solver.runner.superseded.store(false, Ordering::Relaxed);
            for message in first.into_iter().chain(inbox.try_iter()) {
                received += 1;
                match message {
                    Message::Scene(snapshot) => self.solver.follow(*snapshot),
                    Message::Request(request) => (self.request, self.shown) = (request, false),
                }
            }
            let changed = self.solver.has_changed();
            let busy = self.advance().unwrap_or_else(|failure| {
                (self.progress.failure, self.shown) = (Some(failure), true);
                false
            });
            patience = if !busy {
                Duration::MAX
            } else if changed {
                LULL
            } else {
                Duration::ZERO
            };
            self.progress.heard = received;
            self.progress.done = if busy { self.progress.done } else { received };
            publish(&self.progress);
        }
    }

    /// Does the most pressing thing, and says whether there may be more.
    fn advance(&mut self) -> Result<bool, GpuError> {
        let stepping = self.solver.has_changed() || (self.shown && self.solver.steps_left() > 0);
        if stepping {
            self.solver.step()?;
            self.studies.clear();
            self.progress.failure = None;
        }
        if !self.solver.has_solution() {
            return Ok(false);
        }
        if stepping || !self.shown {
            let solution = match self.request.sweeps {
                Some((method, sweeps)) => Study::after(&mut self.solver, method, sweeps)?,
                None => self.solver.solution()?,
            };
            [PAINT, SIFT_PIXELS]
                .into_iter()
                .for_each(|kernel| solution.kernels.prepare(kernel, &solution.setting.common));
            self.progress.meters = solution.gather(&self.request.meters, FINAL_GATHER_RAYS)?;
            (self.progress.solution, self.shown) = (Some(solution), true);
            return Ok(true);
        }
        if !self.request.compare
            || self.studies.first().is_some_and(|it| it.residuals.len() > STUDIED_SWEEPS as usize)
        {
            return Ok(false);
        }
        if self.studies.is_empty() {
            self.studies = Method::ALL
                .into_iter()
                .map(|method| Study::new(&mut self.solver, method))
                .collect::<Result<_, _>>()?;
        }
        for (study, residuals) in self.studies.iter_mut().zip(&mut self.progress.residuals) {
            study.sweep(&mut self.solver)?;
            residuals.clone_from(&study.residuals);
        }
        Ok(true)
    }
}

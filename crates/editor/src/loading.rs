//! Getting a scene from its file onto the GPU, in the background.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    thread::JoinHandle,
};

use inbetween_assets::Example;
use inbetween_core::{Document, Playing};
use inbetween_formats::{Abandoned, Axes, Entry, Error, Hints, Journal, Notice, Opened, Stamp};
use inbetween_stage::{Focus, Hull, Stage};

use crate::{Host, job::Job};

const STEPS: [&str; 4] = ["Reading", "Uploading meshes", "Decoding textures", "Measuring"];

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    File(PathBuf),
    Example(Example),
}

impl Origin {
    pub(crate) fn path(&self) -> PathBuf {
        match self {
            Self::File(path) => path.clone(),
            Self::Example(example) => example.name.into(),
        }
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Example(example) if example.name == inbetween_assets::EMPTY.name => {
                "untitled".into()
            }
            _ => file_name(&self.path()),
        }
    }
}

pub(crate) fn file_name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().replace(char::is_control, " ")
}

/// What there is to know about a file besides its document.
pub(crate) struct Content {
    pub(crate) notices: Vec<Notice>,
    pub(crate) companions: Vec<PathBuf>,
    /// How the file, and then each companion, was on disk when it was last read or written.
    pub(crate) stamps: Vec<Stamp>,
    /// What the person has said about it, and how it was read if it is not glTF.
    pub(crate) hints: Hints,
    pub(crate) axes: Option<Axes>,
}

/// Unsaved work to do again, and the journal to go on in.
pub(crate) type Recovered = (Vec<Entry>, Journal);

type Read = (Document, Content, Option<Recovered>);

/// The part of loading that needs no device.
pub(crate) struct Reading {
    origin: Origin,
    thread: JoinHandle<Result<Read, Error>>,
}

fn sort_out(
    Opened { document, notices, companions, axes }: Opened,
    hints: Hints,
    stamp: Stamp,
    recovered: Option<Recovered>,
) -> Read {
    let stamps = [stamp].into_iter().chain(companions.iter().map(|file| Stamp::of(file))).collect();
    (document, Content { notices, companions, stamps, hints, axes }, recovered)
}

impl Reading {
    pub(crate) fn start(origin: Origin, hints: Hints) -> Self {
        let wanted = origin.clone();
        let thread = std::thread::spawn(move || {
            let stamp = Stamp::of(&wanted.path());
            let opened = match wanted {
                Origin::File(path) => inbetween_formats::open_with(&path, &hints),
                Origin::Example(example) => example.open(),
            };
            Ok(sort_out(opened?, hints, stamp, None))
        });
        Self { origin, thread }
    }

    pub(crate) fn recover(work: Abandoned) -> Self {
        let (path, is_file) = work.path();
        let example = Example::named(&path.to_string_lossy()).filter(|_| !is_file);
        let origin = example.map_or(Origin::File(path.clone()), Origin::Example);
        let recover = move || {
            work.recover().map(|(opened, entries, journal)| {
                sort_out(opened, Hints::default(), Stamp::of(&path), Some((entries, journal)))
            })
        };
        Self { origin, thread: std::thread::spawn(recover) }
    }
}

pub(crate) struct Loaded {
    pub(crate) origin: Origin,
    pub(crate) content: Content,
    pub(crate) scene: usize,
    pub(crate) stage: Stage,
    /// Everywhere that the first clip goes.
    pub(crate) hull: Hull,
    pub(crate) recovered: Option<Recovered>,
}

#[derive(Default)]
struct Progress {
    step: AtomicUsize,
    cancelled: AtomicBool,
}

/// Dropping it cancels it at its next step.
pub(crate) struct Loading {
    pub(crate) origin: Origin,
    /// Whether it replaces the open scene with a newer copy, keeping the view.
    pub(crate) reloads: bool,
    progress: Arc<Progress>,
    job: Job<Result<Loaded, Error>>,
}

impl Loading {
    /// A scene that the file does not have means its default one.
    pub(crate) fn start(
        host: &Host,
        reading: Reading,
        scene: Option<usize>,
        reloads: bool,
    ) -> Self {
        let (gpu, origin, progress) =
            (host.gpu.clone(), reading.origin.clone(), Arc::new(Progress::default()));
        let shared = progress.clone();
        let job = Job::spawn(&host.context, move || {
            let path = reading.origin.path();
            let next_step = || {
                shared.step.fetch_add(1, Ordering::Relaxed);
                if shared.cancelled.load(Ordering::Relaxed) {
                    Err(Error::new(&path, "cancelled"))
                } else {
                    Ok(())
                }
            };
            let (document, mut content, recovered) =
                reading.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let scene = scene
                .filter(|&scene| scene < document.scenes.len())
                .unwrap_or(document.default_scene);
            next_step()?;
            let mut stage = Stage::new(&gpu, document.into(), scene)
                .map_err(|cause| Error::new(&path, cause))?;
            next_step()?;
            let untold = stage
                .prepare_drawing(&content.notices)
                .map_err(|cause| Error::new(&path, cause))?;
            content.notices.extend(untold);
            next_step()?;
            let hull = stage.hull_over(Playing::Clip(0), &Focus::default());
            Ok(Loaded { origin: reading.origin, content, scene, stage, hull, recovered })
        });
        Self { origin, reloads, progress, job }
    }

    /// What it is doing, and how far along it is.
    pub(crate) fn progress(&self) -> (&'static str, f32) {
        let step = self.progress.step.load(Ordering::Relaxed);
        (STEPS[step], (step as f32 + 0.5) / STEPS.len() as f32)
    }

    pub(crate) fn poll(&self) -> Option<Result<Loaded, Error>> {
        let crashed = |_| Err(Error::new(&self.origin.path(), "reading it failed unexpectedly"));
        Some(self.job.poll()?.unwrap_or_else(crashed))
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Ordering::Relaxed);
    }
}

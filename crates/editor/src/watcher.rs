//! Noticing that an open file has changed on disk.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use egui::mutex::Mutex;
use notify::Watcher as _;

/// An exporter writes in bursts, so a change counts once this long has passed without another.
const QUIET: Duration = Duration::from_millis(250);

pub(crate) struct Watcher {
    _watcher: notify::RecommendedWatcher,
    last_change: Arc<Mutex<Option<Instant>>>,
}

impl Watcher {
    /// It watches the files' folders, because many programs save by renaming a new file over the old.
    pub(crate) fn new<'a>(
        context: &egui::Context,
        files: impl Iterator<Item = &'a Path>,
    ) -> notify::Result<Self> {
        let resolved = |file: &Path| {
            file.canonicalize()
                .ok()
                .or_else(|| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)))
        };
        let files: HashSet<PathBuf> = files.filter_map(resolved).collect();
        let folders: HashSet<PathBuf> =
            files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        let last_change = Arc::new(Mutex::new(None));
        let (context, changed) = (context.clone(), last_change.clone());
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                if event.is_ok_and(|event| {
                    !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path))
                }) {
                    *changed.lock() = Some(Instant::now());
                    context.request_repaint_after(QUIET);
                }
            })?;
        folders
            .iter()
            .try_for_each(|folder| watcher.watch(folder, notify::RecursiveMode::NonRecursive))?;
        Ok(Self { _watcher: watcher, last_change })
    }

    /// True once for each finished change.
    pub(crate) fn take_change(&self, context: &egui::Context) -> bool {
        let mut last_change = self.last_change.lock();
        let finished = last_change.take_if(|when| when.elapsed() >= QUIET).is_some();
        if last_change.is_some() {
            context.request_repaint_after(QUIET / 2);
        }
        finished
    }
}

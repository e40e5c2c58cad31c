//! Opening scenes and panoramas into the workspace, and following them on disk.

use std::path::PathBuf;

use inbetween_formats::{Hints, Journal, Panorama, Stamp};
use inbetween_render::Environment;

use crate::{
    chrome::{Dialog, SOUND_EXTENSIONS, Wanted},
    job::Job,
    loading::{Loaded, Loading, Origin, Reading},
    saving::Intent,
    session::Session,
    watcher::Watcher,
    workspace::Workspace,
};

/// Paths, made absolute and told apart by what they are for.
pub(crate) struct Sorted {
    pub(crate) scenes: Vec<PathBuf>,
    /// One that came with a motion, and is not a scene of its own.
    pub(crate) skeleton: Option<PathBuf>,
    pub(crate) environment: Option<PathBuf>,
}

impl Sorted {
    pub(crate) fn new(paths: Vec<PathBuf>) -> Self {
        let ends_in = |path: &PathBuf, ending: &str| {
            path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
        };
        let absolute = paths.into_iter().map(|path| std::path::absolute(&path).unwrap_or(path));
        let (mut environments, mut scenes): (Vec<_>, Vec<_>) =
            absolute.partition(|path| ends_in(path, "hdr"));
        // A model often comes with its buffers and textures, which it will find by itself.
        let is_model = |path: &PathBuf| {
            inbetween_formats::SCENE_EXTENSIONS.iter().any(|ending| ends_in(path, ending))
        };
        if scenes.iter().any(is_model) {
            scenes.retain(is_model);
        }
        let has_motion = scenes.iter().any(|path| ends_in(path, "amc"));
        let mut skeletons =
            Vec::from_iter(scenes.extract_if(.., |path| has_motion && ends_in(path, "asf")));
        let skeleton = skeletons.pop().filter(|_| skeletons.is_empty());
        Self { scenes, skeleton, environment: environments.pop() }
    }
}

impl Workspace {
    pub(crate) fn open(&mut self, origin: Origin) {
        self.intend(Intent::Open(origin));
    }

    /// Opens the first scene, and lists the others as recent.
    pub(crate) fn open_files(&mut self, mut paths: Vec<PathBuf>) {
        let is_sound = |path: &mut PathBuf| {
            path.extension().is_some_and(|own| {
                SOUND_EXTENSIONS.iter().any(|ending| own.eq_ignore_ascii_case(ending))
            })
        };
        if let Some(sound) = paths.extract_if(.., is_sound).last() {
            self.use_file(Wanted::Sound, Some(sound), false);
        }
        let mut sorted = Sorted::new(paths);
        if !sorted.scenes.is_empty() {
            self.dialog.take_if(|it| matches!(it, Dialog::Welcome(_)));
            let hints = Hints { skeleton: sorted.skeleton.take(), ..Hints::default() };
            self.intend(Intent::OpenWith(Origin::File(sorted.scenes.remove(0)), hints));
        }
        self.accept(sorted);
    }

    pub(crate) fn accept(&mut self, Sorted { scenes, environment, .. }: Sorted) {
        scenes.iter().rev().for_each(|scene| self.preferences.remember(scene));
        if let Some(path) = environment {
            let gpu = self.host.gpu.clone();
            self.lighting = Some(Job::spawn(&self.host.context, move || {
                let panorama = Panorama::open(&path)?;
                Ok((path, Environment::panorama(&gpu, panorama.width, &panorama.pixels)))
            }));
        }
    }

    pub(crate) fn reload(&mut self) {
        if let Some(session) = &self.session {
            self.loading = Some(Loading::start(
                &self.host,
                Reading::start(session.origin.clone(), session.content.hints.clone()),
                Some(session.scene),
                true,
            ));
        }
    }

    pub(crate) fn use_studio(&mut self) {
        self.light_with(None, Environment::studio(&self.host.gpu));
    }

    fn light_with(&mut self, path: Option<PathBuf>, environment: Environment) {
        if path != self.preferences.environment {
            self.preferences.look.surroundings = path.is_some();
        }
        self.problem = self.problem.take().filter(|_| self.session.is_none());
        self.preferences.environment = path;
        self.renderer.environment = environment;
        self.generation += 1;
    }

    pub(crate) fn collect_opened(&mut self) {
        if let Some((result, reloads)) =
            self.loading.as_ref().and_then(|loading| Some((loading.poll()?, loading.reloads)))
        {
            self.loading = None;
            match result {
                Ok(loaded) => self.install(loaded, reloads),
                Err(error) => self.problem = Some(error.to_string()),
            }
        }
        match Job::finish(&mut self.lighting) {
            Some(Ok(Ok((path, environment)))) => self.light_with(Some(path), environment),
            Some(Ok(Err(error))) => {
                self.preferences.environment.take_if(|remembered| *remembered == error.file);
                self.problem = Some(error.to_string());
            }
            Some(Err(_)) => {
                self.problem = Some("Reading the environment failed unexpectedly".into())
            }
            None => {}
        }
    }

    pub(crate) fn collect_change(&mut self) {
        // Our own save wakes the watcher too, and is told from others by its stamp.
        let is_idle =
            self.saving.is_none() && self.loading.as_ref().is_none_or(|loading| loading.reloads);
        if is_idle
            && self.watcher.as_ref().is_some_and(|watcher| watcher.take_change(&self.host.context))
        {
            self.notice_change();
        }
    }

    fn notice_change(&mut self) {
        let Some(session) = self.session.as_mut().filter(|_| self.preferences.reload_on_change)
        else {
            return;
        };
        let files =
            [session.origin.path()].into_iter().chain(session.content.companions.iter().cloned());
        if files.map(|file| Stamp::of(&file)).eq(session.content.stamps.iter().copied()) {
            return;
        }
        if session.history.is_unsaved() || session.is_mid_gesture() || !session.held.is_empty() {
            session.message = Some(format!(
                "{} has changed on disk. It is not reloaded, since you have unsaved changes",
                session.origin.name()
            ));
        } else {
            self.given_up = None;
            self.reload();
        }
    }

    /// Watches the open file, and lists it as recent.
    pub(crate) fn watch(&mut self) {
        self.watcher = None;
        let Some(Session { origin: Origin::File(path), content, .. }) = &self.session else {
            return;
        };
        self.preferences.remember(path);
        match Watcher::new(
            &self.host.context,
            std::iter::once(path).chain(&content.companions).map(PathBuf::as_path),
        ) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(cause) => {
                self.problem =
                    Some(format!("{}: changes to it will not be noticed: {cause}", path.display()))
            }
        }
    }

    fn install(&mut self, mut loaded: Loaded, reloads: bool) {
        if self.session.as_ref().is_some_and(|open| {
            open.history.is_unsaved() && Some(open.history.state()) != self.given_up
        }) {
            return self.problem = Some(format!(
                "{} was not opened, because the open scene was changed meanwhile and is not saved",
                loaded.origin.name()
            ));
        }
        self.journal.take().into_iter().for_each(Journal::discard);
        let recovered = loaded.recovered.take();
        (self.problem, self.journal_failed, self.given_up) = (None, false, None);
        self.generation += 1;
        let mut session = Session::new(self.generation, loaded);
        match self.session.take().filter(|_| reloads) {
            Some(before) => session.carry_over(before),
            None => self.present(&mut session),
        }
        if let Some((entries, journal)) = recovered {
            match session.replay(entries) {
                Ok(()) => {
                    (self.journal, session.message) =
                        (Some(journal), Some("The unsaved work is back. Save it to keep it".into()))
                }
                // The old journal is left as it is, and a new one would not hold what was replayed.
                Err(cause) => {
                    (self.problem, self.journal_failed) =
                        (Some(format!("Only part of the work could be recovered. {cause}")), true)
                }
            }
            session.camera = crate::session::Camera::new(
                session.stage.document(),
                session.stage.hull_over(session.playback.playing(), &session.focus),
            );
        }
        self.session = Some(session);
        self.watch();
    }
}

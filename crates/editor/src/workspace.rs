//! The state that every panel shares, and the opening of files into it.

use std::path::PathBuf;

use inbetween_core::Skinning;
use inbetween_formats::{Error, Panorama};
use inbetween_gpu::GpuError;
use inbetween_render::{Environment, Renderer};
use inbetween_stage::{Coloring, Display};

use crate::{
    Host,
    chrome::Dialog,
    dock::Pane,
    job::Job,
    loading::{Loaded, Loading, Origin, Reading},
    preferences::Preferences,
    session::Session,
    watcher::Watcher,
};

pub(crate) struct Workspace {
    pub(crate) host: Host,
    pub(crate) renderer: Renderer,
    pub(crate) preferences: Preferences,
    pub(crate) session: Option<Session>,
    pub(crate) coloring: Coloring,
    /// `None` shows both methods side by side.
    pub(crate) skinning: Option<Skinning>,
    /// Whether a click in the viewport picks a vertex rather than a node.
    pub(crate) picks_vertices: bool,
    /// Whether the movement keys fly the camera without the right button held.
    pub(crate) fly_mode: bool,
    /// Counts changes of scene and of environment, so that the viewport knows to redraw.
    pub(crate) generation: u64,
    /// An error that stays on show until it is dismissed.
    pub(crate) problem: Option<String>,
    pub(crate) dialog: Option<Dialog>,
    /// A pane to bring to the front, and whether to put the cursor in the outliner's search box.
    pub(crate) wanted_pane: Option<Pane>,
    pub(crate) wants_search: bool,
    pub(crate) loading: Option<Loading>,
    lighting: Option<Job<Result<(PathBuf, Environment), Error>>>,
    watcher: Option<Watcher>,
}

/// Paths, made absolute and told apart by what they are for.
pub(crate) struct Sorted {
    pub(crate) scenes: Vec<PathBuf>,
    environment: Option<PathBuf>,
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
        Self { scenes, environment: environments.pop() }
    }
}

impl Workspace {
    pub(crate) fn new(
        host: Host,
        preferences: Preferences,
        reading: Reading,
        others: Sorted,
    ) -> Result<Self, GpuError> {
        host.context.set_zoom_factor(preferences.interface_scale.clamp(0.5, 3.0));
        let mut workspace = Self {
            loading: Some(Loading::start(&host, reading, None, false)),
            renderer: Renderer::new(&host.gpu)?,
            session: None,
            coloring: Coloring::Materials,
            skinning: Some(Skinning::Linear),
            picks_vertices: false,
            fly_mode: false,
            generation: 0,
            problem: None,
            dialog: None,
            wanted_pane: None,
            wants_search: false,
            lighting: None,
            watcher: None,
            host,
            preferences,
        };
        // Starting with nothing in sight would look like a failure to open.
        workspace.preferences.look.meshes = true;
        let remembered = workspace.preferences.environment.clone();
        workspace.accept(Sorted { environment: others.environment.or(remembered), ..others });
        Ok(workspace)
    }

    pub(crate) fn display(&self) -> Display {
        let Preferences { look, skeleton, glyphs, .. } = self.preferences;
        Display { look, skeleton, glyphs, coloring: self.coloring }
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.loading.is_some() || self.lighting.is_some()
    }

    pub(crate) fn open(&mut self, origin: Origin) {
        self.loading = Some(Loading::start(&self.host, Reading::start(origin), None, false));
    }

    /// Opens the first scene, and lists the others as recent.
    pub(crate) fn open_files(&mut self, paths: Vec<PathBuf>) {
        let mut sorted = Sorted::new(paths);
        if !sorted.scenes.is_empty() {
            self.open(Origin::File(sorted.scenes.remove(0)));
        }
        self.accept(sorted);
    }

    fn accept(&mut self, Sorted { scenes, environment }: Sorted) {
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
                Reading::start(session.origin.clone()),
                Some(session.scene),
                true,
            ));
        }
    }

    pub(crate) fn show_scene(&mut self, scene: usize) {
        if let Some(session) = &self.session {
            let reading = Reading::done(session.origin.clone(), session.content.clone());
            self.loading = Some(Loading::start(&self.host, reading, Some(scene), false));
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

    /// Takes in whatever the background has finished.
    pub(crate) fn collect(&mut self) {
        self.preferences.interface_scale = self.host.context.zoom_factor();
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
        let opens_another = self.loading.as_ref().is_some_and(|loading| !loading.reloads);
        let changed =
            self.watcher.as_ref().is_some_and(|watcher| watcher.take_change(&self.host.context));
        if changed && self.preferences.reload_on_change && !opens_another {
            self.reload();
        }
    }

    fn install(&mut self, loaded: Loaded, reloads: bool) {
        (self.watcher, self.problem) = (None, None);
        if let Origin::File(path) = &loaded.origin {
            self.preferences.remember(path);
            let files =
                std::iter::once(path).chain(&loaded.content.companions).map(PathBuf::as_path);
            match Watcher::new(&self.host.context, files) {
                Ok(watcher) => self.watcher = Some(watcher),
                Err(cause) => {
                    self.problem = Some(format!(
                        "{}: changes to it will not be noticed: {cause}",
                        path.display()
                    ))
                }
            }
        }
        self.generation += 1;
        let mut session = Session::new(self.generation, loaded);
        match self.session.take().filter(|_| reloads) {
            Some(before) => session.carry_over(before),
            // How one rig was being studied says nothing about the next.
            None => {
                let compares =
                    matches!(session.origin, Origin::Example(example) if example.compares_skinning);
                self.skinning =
                    if compares { None } else { self.skinning.or(Some(Skinning::Linear)) };
                self.coloring = Coloring::Materials;
                self.wanted_pane =
                    self.preferences.layout.shows(Pane::Timeline).then_some(Pane::Timeline);
            }
        }
        self.session = Some(session);
    }
}

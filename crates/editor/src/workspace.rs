//! The state that every panel shares.

use std::path::PathBuf;

use inbetween_core::Skinning;
use inbetween_formats::{Error, Journal};
use inbetween_gpu::GpuError;
use inbetween_render::{Environment, Renderer};
use inbetween_stage::{Coloring, Display};

use crate::{
    Host,
    actions::Clipboard,
    chrome::Dialog,
    commands::{Area, Command},
    dock::Pane,
    job::Job,
    loading::{Loading, Reading},
    opening::Sorted,
    panels::Mode,
    preferences::Preferences,
    saving::{Intent, Saving},
    session::Session,
    watcher::Watcher,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Move,
    Rotate,
    Scale,
}

pub(crate) struct Workspace {
    pub(crate) host: Host,
    pub(crate) renderer: Renderer,
    pub(crate) kernels: inbetween_radiosity::Kernels,
    pub(crate) preferences: Preferences,
    pub(crate) session: Option<Session>,
    pub(crate) coloring: Coloring,
    /// `None` shows both methods side by side.
    pub(crate) skinning: Option<Skinning>,
    /// Whether a click in the viewport picks a vertex rather than a node.
    pub(crate) picks_vertices: bool,
    /// Whether the movement keys fly the camera without the right button held.
    pub(crate) fly_mode: bool,
    /// The gizmo that the selection has.
    pub(crate) tool: Option<Tool>,
    /// Whether moving a joint turns those above it.
    pub(crate) drags_limbs: bool,
    pub(crate) onion_skins: bool,
    pub(crate) trails: bool,
    pub(crate) profiles: bool,
    pub(crate) wants_new_device: bool,
    pub(crate) clipboard: Clipboard,
    /// Where the pointer last was, which says what a shortcut means.
    pub(crate) area: Area,
    pub(crate) keys_panel: Mode,
    /// A command that a panel is to carry out, because it needs the pointer or the panel's view.
    pub(crate) wish: Option<Command>,
    /// The last message, and when it was given.
    pub(crate) toast: Option<(String, f64)>,
    pub(crate) saving: Option<Saving>,
    pub(crate) baking: Option<Job<Result<PathBuf, String>>>,
    pub(crate) exporting: Option<Job<Result<String, Error>>>,
    pub(crate) recording: Option<crate::actions::Recording>,
    pub(crate) after_saving: Option<Intent>,
    /// The state of the history that may be lost to the scene that is loading.
    pub(crate) given_up: Option<u64>,
    pub(crate) journal: Option<Journal>,
    pub(crate) journal_failed: bool,
    /// Counts changes of scene and of environment, so that the viewport knows to redraw.
    pub(crate) generation: u64,
    /// An error that stays on show until it is dismissed.
    pub(crate) problem: Option<String>,
    pub(crate) dialog: Option<Dialog>,
    /// A file that a panel asked for, until it takes it.
    pub(crate) picked: Option<(crate::chrome::Wanted, PathBuf)>,
    /// A pane to bring to the front, and whether to put the cursor in the outliner's search box.
    pub(crate) wanted_pane: Option<Pane>,
    pub(crate) wants_search: bool,
    /// A page of the Motion pane to bring to the front.
    pub(crate) wanted_page: Option<crate::panels::motion::Page>,
    pub(crate) wanted_rig_page: Option<crate::panels::rig::Page>,
    pub(crate) page_look: crate::panels::rig::PageLook,
    pub(crate) loading: Option<Loading>,
    pub(crate) lighting: Option<Job<Result<(PathBuf, Environment), Error>>>,
    pub(crate) watcher: Option<Watcher>,
}

impl Workspace {
    pub(crate) fn new(
        host: Host,
        preferences: Preferences,
        reading: Reading,
        others: Sorted,
    ) -> Result<Self, GpuError> {
        host.dress(&preferences);
        let mut workspace = Self {
            loading: Some(Loading::start(&host, reading, None, false)),
            renderer: Renderer::new(&host.gpu)?,
            kernels: inbetween_radiosity::Kernels::new(&host.gpu),
            session: None,
            coloring: Coloring::Materials,
            skinning: Some(Skinning::Own),
            picks_vertices: false,
            fly_mode: false,
            tool: Some(Tool::Move),
            drags_limbs: false,
            onion_skins: false,
            trails: false,
            profiles: false,
            wants_new_device: false,
            clipboard: Clipboard::default(),
            area: Area::Scene,
            keys_panel: Mode::Sheet,
            wish: None,
            toast: None,
            saving: None,
            baking: None,
            exporting: None,
            recording: None,
            after_saving: None,
            given_up: None,
            journal: None,
            journal_failed: false,
            generation: 0,
            problem: None,
            dialog: None,
            picked: None,
            wanted_pane: None,
            wants_search: false,
            wanted_page: None,
            wanted_rig_page: None,
            page_look: Default::default(),
            lighting: None,
            watcher: None,
            host,
            preferences,
        };
        // Starting with nothing in sight would look like a failure to open.
        workspace.preferences.look.meshes = true;
        let remembered = workspace.preferences.environment.clone();
        workspace.accept(Sorted { environment: others.environment.or(remembered), ..others });
        workspace.offer_recovery();
        Ok(workspace)
    }

    /// Makes again, on another device, all that was on the old one.
    pub(crate) fn move_to(&mut self, host: Host) -> Result<(), GpuError> {
        host.dress(&self.preferences);
        (self.renderer, self.kernels) =
            (Renderer::new(&host.gpu)?, inbetween_radiosity::Kernels::new(&host.gpu));
        let interrupted = [
            self.loading.take().is_some(),
            self.baking.take().is_some(),
            self.recording.take().is_some(),
        ];
        self.dialog.take_if(|it| matches!(it, Dialog::Welcome(_)));
        let cause = if std::mem::take(&mut self.wants_new_device) { "" } else { "was lost, and " };
        let rest = if interrupted.contains(&true) {
            ", but what was being opened, baked or rendered has stopped"
        } else {
            ""
        };
        let told =
            format!("The graphics device {cause}has been restarted. Your work is as it was{rest}");
        (self.host, self.generation, self.problem) = (host, self.generation + 1, None);
        if let Some(session) = &mut self.session {
            session.move_to(&self.host.gpu)?;
            session.message = Some(told);
        }
        let environment = self.preferences.environment.clone();
        self.accept(Sorted { scenes: Vec::new(), skeleton: None, environment });
        Ok(())
    }

    pub(crate) fn display(&self) -> Display {
        let Preferences { look, skeleton, glyphs, markers, .. } = self.preferences;
        let (skeleton, coloring) =
            (skeleton || self.page_look.skeleton, self.page_look.coloring.unwrap_or(self.coloring));
        Display { look, skeleton, glyphs, markers, coloring }
    }

    pub(crate) fn is_busy(&self) -> bool {
        let works = |session: &Session| {
            session.editing.working.is_some()
                || session.soundtrack.is_busy()
                || session.is_simulating()
        };
        self.loading.is_some()
            || self.lighting.is_some()
            || self.saving.is_some()
            || self.baking.is_some()
            || self.exporting.is_some()
            || self.recording.is_some()
            || self.session.as_ref().is_some_and(works)
    }

    pub(crate) fn show_scene(&mut self, scene: usize) {
        if let Some(Err(error)) =
            self.session.as_mut().map(|session| session.show_scene(&self.host.gpu, scene))
        {
            self.problem = Some(format!("The scene cannot be drawn: {error}"));
        }
    }

    /// Takes in whatever the background has finished.
    pub(crate) fn collect(&mut self) {
        self.preferences.interface_scale = self.host.context.zoom_factor();
        self.collect_opened();
        self.collect_save();
        self.collect_bake();
        self.collect_export();
        self.collect_recording();
        self.collect_change();
    }
}

//! One frame of the editor, from input to panels.

use std::{path::PathBuf, sync::Arc};

use egui::mutex::RwLock;
use inbetween_assets::Example;
use inbetween_gpu::{Gpu, GpuError};

use crate::{
    chrome,
    commands::Command,
    dock,
    loading::{Origin, Reading},
    opening::Sorted,
    panels::Panels,
    preferences::{Preferences, Store},
    speaker::Speaker,
    workspace::Workspace,
};

/// What to open first. With nothing, it is the demo.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub files: Vec<PathBuf>,
    pub example: Option<Example>,
    /// For the first file.
    pub hints: inbetween_formats::Hints,
}

/// A [`Start`] whose scene is being read, while the window and the device are set up.
pub(crate) struct Begun {
    reading: Reading,
    others: Sorted,
}

impl Start {
    pub(crate) fn begin(self) -> Begun {
        let mut others = Sorted::new(self.files);
        let origin = match (self.example, others.scenes.is_empty()) {
            (None, false) => Origin::File(others.scenes.remove(0)),
            (example, _) => Origin::Example(example.unwrap_or(inbetween_assets::DEMO)),
        };
        let mut hints = self.hints;
        hints.skeleton = hints.skeleton.or(others.skeleton.take());
        Begun { reading: Reading::start(origin, hints), others }
    }
}

/// What the editor runs on: a window, or a test harness.
#[derive(Clone)]
pub struct Host {
    pub context: egui::Context,
    pub gpu: Gpu,
    pub painter: Arc<RwLock<egui_wgpu::Renderer>>,
    /// The folder to keep preferences and unsaved work in.
    pub settings: Option<PathBuf>,
    /// Whether to try the system's file dialog before our own.
    pub system_dialogs: bool,
}

impl Host {
    /// Gives a new context our typefaces, our colours and the chosen scale.
    pub(crate) fn dress(&self, preferences: &Preferences) {
        crate::fonts::install(&self.context);
        crate::theme::install(&self.context);
        self.context.set_zoom_factor(preferences.interface_scale.clamp(0.5, 3.0));
    }
}

pub struct Editor {
    pub(crate) workspace: Workspace,
    pub(crate) panels: Panels,
    store: Store,
    speaker: Speaker,
    title: String,
    /// Whether the last frame ended with something else wanting the keys. It cannot be asked at the
    /// start of a frame, when Escape has already ended an edit and no popup has been drawn yet.
    keys_are_taken: bool,
    had_wish: bool,
}

impl Editor {
    pub fn new(host: Host, start: Start) -> Result<Self, GpuError> {
        Self::resume(host, start.begin())
    }

    pub(crate) fn resume(host: Host, begun: Begun) -> Result<Self, GpuError> {
        let (store, preferences) = Store::load(host.settings.as_deref());
        let workspace = Workspace::new(host, preferences, begun.reading, begun.others)?;
        Ok(Self {
            workspace,
            panels: Panels::default(),
            store,
            speaker: Speaker::default(),
            title: String::new(),
            keys_are_taken: false,
            had_wish: false,
        })
    }

    /// Unless that has been turned off, or there is work to recover.
    pub(crate) fn welcome(&mut self) {
        if self.workspace.preferences.welcome && self.workspace.dialog.is_none() {
            self.workspace.run(Command::Welcome);
        }
    }

    pub(crate) fn needs_new_device(&self) -> bool {
        self.workspace.wants_new_device || self.workspace.host.gpu.is_lost()
    }

    /// Goes on with the same scene and history, on another device and in another context.
    pub(crate) fn move_to(&mut self, host: Host) -> Result<(), GpuError> {
        let pages = (self.panels.motion.page, self.panels.rigging.page);
        (self.panels, self.keys_are_taken) = (Panels::default(), false);
        (self.panels.motion.page, self.panels.rigging.page) = pages;
        self.workspace.move_to(host)
    }

    /// Whether something is being loaded, saved or worked out in the background.
    pub fn is_busy(&self) -> bool {
        self.workspace.is_busy()
            || self.panels.viewport.is_busy(&self.workspace)
            || self.panels.timeline.is_busy()
            || self.panels.light.is_busy()
            || self.panels.motion.is_busy()
            || self.panels.rigging.is_busy()
    }

    /// Closes the window, once any unsaved work has been asked about.
    pub(crate) fn ask_to_close(&mut self) {
        self.workspace.run(Command::Quit);
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let (context, gpu) = (ui.ctx().clone(), &self.workspace.host.gpu);
        gpu.set_profiling(self.workspace.profiles);
        let _span = gpu.span("Panels");
        self.begin_frame(&context);
        let workspace = &mut self.workspace;
        chrome::menu_bar(ui, workspace);
        chrome::status_bar(ui, workspace);
        chrome::problem_bar(ui, workspace);
        egui::CentralPanel::no_frame().show(ui, |ui| dock::show(ui, workspace, &mut self.panels));
        chrome::dialog(&context, workspace);
        chrome::toast(&context, workspace);
        chrome::drop_hint(&context);
        self.end_frame(&context);
    }

    pub(crate) fn begin_frame(&mut self, context: &egui::Context) {
        self.workspace.collect();
        self.workspace.preferences.keymap.install(context);
        let dropped = context.input(|input| {
            Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned()))
        });
        self.workspace.open_files(dropped);
        self.leave_welcome(context);
        if !self.keys_are_taken {
            // Each must see what the one before it did, and none may run once a dialog or a gesture has begun.
            while let Some(command) = (self.workspace.dialog.is_none()
                && self.workspace.wish.is_none())
            .then(|| Command::take_pressed(context, self.workspace.area))
            .flatten()
            {
                self.workspace.run(command);
                self.flush(context);
                self.workspace.session.iter_mut().for_each(|session| session.catch_up());
            }
        }
        self.flush(context);
        self.had_wish = self.workspace.wish.is_some();
        let workspace = &mut self.workspace;
        if let Some(session) = &mut workspace.session {
            session.advance(
                context,
                workspace.preferences.motion_aids(workspace.onion_skins),
                workspace.trails,
            );
            session.keep_simulated(
                context,
                &workspace.host.gpu,
                workspace.preferences.checkpoint_budget(),
            );
        }
        let complaint = self
            .speaker
            .follow(context, workspace.session.as_ref().filter(|_| !workspace.preferences.mute));
        workspace
            .session
            .iter_mut()
            .for_each(|session| session.message = complaint.clone().or(session.message.take()));
    }

    /// The welcome screen gives way to any shortcut.
    fn leave_welcome(&mut self, context: &egui::Context) {
        if matches!(self.workspace.dialog, Some(chrome::Dialog::Welcome(_)))
            && let Some(command) = Command::take_pressed(context, self.workspace.area)
        {
            self.workspace.dialog = None;
            self.workspace.run(command);
        }
    }

    /// Makes the changes that have been asked for, and tells everything that needs to know.
    fn flush(&mut self, context: &egui::Context) {
        let Some(session) = &mut self.workspace.session else { return };
        if session.flush(context) {
            context.request_repaint();
        }
        self.panels.forget(&std::mem::take(&mut session.editing.stale));
        self.workspace.keep_journal();
    }

    pub(crate) fn end_frame(&mut self, context: &egui::Context) {
        let at_rest = !context.input(|input| input.pointer.any_down());
        let (mut is_modal, is_filling) = (false, self.panels.timeline.is_busy());
        if let Some(session) = &mut self.workspace.session {
            is_modal = session.editing.is_modal || session.editing.working.is_some();
            self.panels.timeline.settle(session);
            // A panel that comes after the viewport may have changed what it should show.
            if session.settle(at_rest) {
                context.request_repaint();
            }
        }
        self.flush(context);
        let workspace = &mut self.workspace;
        if self.panels.viewport.is_behind(workspace) || is_filling {
            context.request_repaint();
        }
        // A wish that no panel took in a whole frame is for one that is not shown.
        workspace.wish.take_if(|_| self.had_wish);
        self.keys_are_taken = context.text_edit_focused()
            || context.any_popup_open()
            || workspace.dialog.is_some()
            || self.panels.viewport.is_flying()
            || is_modal;
        if at_rest && let Err(error) = self.store.save(&workspace.preferences) {
            workspace.problem = Some(format!("Preferences are not being saved. {error}"));
        }
        let mark = if workspace.is_unsaved() { "*" } else { "" };
        let title = workspace.session.as_ref().map_or("inbetween".into(), |session| {
            format!("inbetween - {}{mark}", session.origin.name())
        });
        if title != self.title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    /// Whether Ctrl+C and its like belong to a text field, rather than to keys and poses.
    pub(crate) fn is_typing(&self) -> bool {
        self.keys_are_taken
    }
}

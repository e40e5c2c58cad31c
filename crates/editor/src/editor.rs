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
    panels::Panels,
    preferences::Store,
    workspace::{Sorted, Workspace},
};

/// What to open first. With nothing, it is the demo.
#[derive(Clone, Debug, Default)]
pub struct Start {
    pub files: Vec<PathBuf>,
    pub example: Option<Example>,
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
        Begun { reading: Reading::start(origin), others }
    }
}

/// What the editor runs on: a window, or a test harness.
#[derive(Clone)]
pub struct Host {
    pub context: egui::Context,
    pub gpu: Gpu,
    pub painter: Arc<RwLock<egui_wgpu::Renderer>>,
    /// The folder to keep preferences in.
    pub settings: Option<PathBuf>,
    /// Whether to try the system's file dialog before our own.
    pub system_dialogs: bool,
}

pub struct Editor {
    workspace: Workspace,
    panels: Panels,
    store: Store,
    title: String,
    /// Whether the last frame ended with something else wanting the keys. It cannot be asked at the
    /// start of a frame, when Escape has already ended an edit and no popup has been drawn yet.
    keys_are_taken: bool,
}

impl Editor {
    pub fn new(host: Host, start: Start) -> Result<Self, GpuError> {
        Self::resume(host, start.begin())
    }

    pub(crate) fn resume(host: Host, begun: Begun) -> Result<Self, GpuError> {
        crate::fonts::install(&host.context);
        crate::theme::install(&host.context);
        let (store, preferences) = Store::load(host.settings.as_deref());
        let workspace = Workspace::new(host, preferences, begun.reading, begun.others)?;
        Ok(Self {
            workspace,
            panels: Panels::default(),
            store,
            title: String::new(),
            keys_are_taken: false,
        })
    }

    /// Whether something is being loaded or measured in the background.
    pub fn is_busy(&self) -> bool {
        self.workspace.is_busy() || self.panels.viewport.is_busy()
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let (workspace, context) = (&mut self.workspace, ui.ctx().clone());
        workspace.collect();
        let dropped = ui.input(|input| {
            Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned()))
        });
        workspace.open_files(dropped);
        if !self.keys_are_taken {
            Command::take_pressed(&context).into_iter().for_each(|command| workspace.run(command));
        }
        if let Some(session) = &mut workspace.session {
            session.advance(&context);
        }

        chrome::menu_bar(ui, workspace);
        chrome::status_bar(ui, workspace);
        chrome::problem_bar(ui, workspace);
        egui::CentralPanel::no_frame().show(ui, |ui| dock::show(ui, workspace, &mut self.panels));
        chrome::dialog(&context, workspace);
        chrome::drop_hint(&context);

        let at_rest = !ui.input(|input| input.pointer.any_down());
        // A panel that comes after the viewport may have changed what it should show.
        let pose_is_behind =
            workspace.session.as_mut().is_some_and(|session| session.settle(at_rest));
        if self.panels.viewport.is_behind(workspace) || pose_is_behind {
            context.request_repaint();
        }
        self.keys_are_taken = context.text_edit_focused()
            || context.any_popup_open()
            || workspace.dialog.is_some()
            || self.panels.viewport.is_flying();
        if at_rest && let Err(error) = self.store.save(&workspace.preferences) {
            workspace.problem = Some(format!("Preferences are not being saved. {error}"));
        }
        let title = workspace
            .session
            .as_ref()
            .map_or("inbetween".into(), |session| format!("inbetween - {}", session.origin.name()));
        if title != self.title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }
}

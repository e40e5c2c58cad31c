//! The one dialog that may be open.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{browser::Browser, help};
use crate::{job::Job, theme, workspace::Workspace};

/// A missing system dialog looks like a cancelled one, except that nobody cancels this fast.
const TOO_SOON: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Scene,
    Environment,
}

impl Wanted {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Scene => "Open a glTF file",
            Self::Environment => "Load an .hdr environment",
        }
    }

    pub(super) fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Scene => &inbetween_formats::SCENE_EXTENSIONS,
            Self::Environment => &["hdr"],
        }
    }
}

pub(crate) enum Dialog {
    /// The system's file dialog, with how long it was open, and ours in case there is none.
    System(Job<(Option<PathBuf>, Duration)>, Browser),
    Browser(Browser),
    Shortcuts,
    About,
}

impl Dialog {
    pub(crate) fn choose(workspace: &Workspace, wanted: Wanted, try_system: bool) -> Self {
        let recent = workspace
            .preferences
            .recent
            .first()
            .and_then(|file| file.parent())
            .filter(|folder| folder.is_dir());
        let folder =
            recent.map(PathBuf::from).or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let browser = Browser::new(wanted, &folder);
        if !try_system {
            return Self::Browser(browser);
        }
        let dialog = rfd::AsyncFileDialog::new().set_title(wanted.title()).set_directory(folder);
        let (opened, picking) = (
            Instant::now(),
            dialog.add_filter(wanted.endings().join(", "), wanted.endings()).pick_file(),
        );
        let wait = move || {
            (pollster::block_on(picking).map(|file| file.path().to_owned()), opened.elapsed())
        };
        Self::System(Job::spawn(&workspace.host.context, wait), browser)
    }
}

pub(crate) fn dialog(context: &egui::Context, workspace: &mut Workspace) {
    let Some(mut dialog) = workspace.dialog.take() else { return };
    if let Dialog::System(job, browser) = dialog {
        dialog = match job.poll() {
            None => Dialog::System(job, browser),
            Some(Ok((file, open_for))) if file.is_some() || open_for > TOO_SOON => {
                context.request_repaint();
                return workspace.open_files(Vec::from_iter(file));
            }
            Some(_) => Dialog::Browser(browser),
        };
    }
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16.0).corner_radius(8.0);
    let modal = egui::Modal::new(egui::Id::unique("dialog").with(std::mem::discriminant(&dialog)))
        .frame(frame)
        .show(context, |ui| {
            let heading =
                |ui: &mut egui::Ui, text: &str| {
                    drop(ui.label(
                        egui::RichText::new(text).font(theme::bold(15.0)).color(theme::BRIGHT),
                    ))
                };
            match &mut dialog {
                Dialog::Browser(browser) => {
                    heading(ui, browser.wanted.title());
                    return browser.show(ui);
                }
                Dialog::System(_, browser) => {
                    heading(ui, browser.wanted.title());
                    ui.weak("Choose it in the system's file dialog.");
                }
                Dialog::Shortcuts => {
                    heading(ui, "Mouse and keys");
                    help::shortcuts(ui);
                }
                Dialog::About => {
                    heading(ui, concat!("inbetween ", env!("CARGO_PKG_VERSION")));
                    help::about(ui, &workspace.host.gpu);
                }
            }
            ui.add_space(6.0);
            if ui.button("Close").clicked() {
                ui.close();
            }
            None
        });
    if modal.should_close() || modal.inner.is_some() {
        workspace.open_files(Vec::from_iter(modal.inner));
        context.request_repaint();
    } else {
        workspace.dialog = Some(dialog);
    }
}

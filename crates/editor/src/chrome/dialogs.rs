//! The one dialog that may be open.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use inbetween_core::edit::Edit;

use super::{
    Naming, Question,
    browser::Browser,
    help,
    palette::Palette,
    welcome::{Choice, Welcome},
};
use crate::{job::Job, session::Action, theme, workspace::Workspace};

/// A missing system dialog looks like a cancelled one, except that nobody cancels this fast.
const TOO_SOON: Duration = Duration::from_millis(500);

pub(crate) const SOUND_EXTENSIONS: [&str; 4] = ["wav", "flac", "ogg", "mp3"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Scene,
    Import,
    /// For a page of the Motion pane, which takes it from [`Workspace::picked`].
    Cameras,
    Weights,
    Tracks,
    MarkerMap,
    Motion,
    /// For the Shapes page.
    Shape,
    Destination,
    Environment,
    Sound,
    /// To a lightmap, or else to vertex colours.
    Bake {
        lightmap: bool,
    },
    /// For baked simulations.
    Recording,
    Render,
    /// For a clip, with the one ending that is offered.
    Export(&'static [&'static str; 1]),
    /// For a motion graph: one file, or all of its kind in its folder.
    Takes {
        folder: bool,
    },
    /// A path on the floor.
    Path {
        written: bool,
    },
}

impl Wanted {
    pub(super) fn is_written(self) -> bool {
        matches!(
            self,
            Self::Destination
                | Self::Bake { .. }
                | Self::Recording
                | Self::Render
                | Self::Export(_)
                | Self::Path { written: true }
        )
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Scene => "Open a glTF, FBX, OBJ or motion capture file",
            Self::Import => "Import a glTF, FBX, OBJ or motion capture file into the scene",
            Self::Motion => "Choose a motion for the character",
            Self::Shape => "Choose a mesh with the same connectivity",
            Self::Destination => "Save as .glb or .gltf",
            Self::Bake { .. } => "Bake the light to a new .glb or .gltf",
            Self::Recording => "Bake to a new .glb or .gltf, or particles to .ply files",
            Self::Render => "Render to .mp4, .gif or name-####.png, or this frame to .png",
            Self::Export(["bvh"]) => "Export the clip as .bvh",
            Self::Export(_) => "Export the clip as .trc",
            Self::Takes { folder: false } => "Add the clips of a file",
            Self::Takes { folder: true } => "Choose a take, to add all of its kind in its folder",
            Self::Path { written: false } => "Load a path of x z points",
            Self::Path { written: true } => "Save the path as .txt",
            Self::Environment => "Load an .hdr environment",
            Self::Weights => "Choose a rigged file to take weights from",
            Self::Sound => "Load a sound for the clip",
            Self::Cameras => "Choose the cameras' calibration",
            Self::Tracks => "Choose the cameras' 2D tracks",
            Self::MarkerMap => "Choose a mapping of markers",
        }
    }

    pub(super) fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Scene | Self::Import | Self::Shape | Self::Motion => {
                &inbetween_formats::SCENE_EXTENSIONS
            }
            Self::Destination => &inbetween_formats::SAVED_EXTENSIONS,
            Self::Bake { .. } => &["glb", "gltf"],
            Self::Recording => &["glb", "gltf", "ply"],
            Self::Render => &["mp4", "gif", "png"],
            Self::Export(endings) => endings,
            Self::Takes { .. } | Self::Weights => &inbetween_formats::SCENE_EXTENSIONS,
            Self::Path { .. } => &["txt", "csv"],
            Self::Environment => &["hdr"],
            Self::Sound => &SOUND_EXTENSIONS,
            Self::Cameras => &["json"],
            Self::Tracks | Self::MarkerMap => &["csv", "tsv", "txt"],
        }
    }
}

pub(crate) enum Dialog {
    /// The system's file dialog, with how long it was open, and ours in case there is none.
    System(Job<(Option<PathBuf>, Duration)>, Browser),
    Browser(Browser),
    Ask(Question),
    Name(Naming),
    Palette(Palette),
    Welcome(Welcome),
    Shortcuts,
    About,
}

impl Workspace {
    pub(crate) fn choose(&mut self, wanted: Wanted) {
        self.dialog = Some(self.chooser(wanted, self.host.system_dialogs));
    }

    pub(crate) fn chooser(&self, wanted: Wanted, try_system: bool) -> Dialog {
        let recent = self
            .preferences
            .recent
            .first()
            .and_then(|file| file.parent())
            .filter(|folder| folder.is_dir());
        let folder =
            recent.map(PathBuf::from).or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = self.session.as_ref().filter(|_| wanted.is_written()).map(|session| {
            let name = PathBuf::from(session.origin.name());
            if let Wanted::Export([ending]) = wanted {
                let own = name.with_extension(ending);
                let stem = name.file_stem().unwrap_or_default().display();
                return if own == name {
                    format!("{stem}-edited.{ending}")
                } else {
                    own.display().to_string()
                };
            } else if let Wanted::Path { .. } = wanted {
                return "path.txt".into();
            } else if wanted == Wanted::Render {
                let ending = if session.playback.last_frame() > 0 { "mp4" } else { "png" };
                return name.with_extension(ending).display().to_string();
            } else if wanted != Wanted::Destination {
                let state = if wanted == Wanted::Recording { "baked" } else { "lit" };
                return format!("{}-{state}.glb", name.file_stem().unwrap_or_default().display());
            }
            let is_ours = inbetween_formats::saves_as_binary(&name).is_some();
            if is_ours { name } else { name.with_extension("glb") }.display().to_string()
        });
        let browser = Browser::new(wanted, &folder, name.clone().unwrap_or_default());
        if !try_system {
            return Dialog::Browser(browser);
        }
        let dialog = rfd::AsyncFileDialog::new().set_title(wanted.title()).set_directory(folder);
        let dialog = dialog.add_filter(wanted.endings().join(", "), wanted.endings());
        let picking: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match name {
            Some(name) => Box::pin(dialog.set_file_name(name).save_file()),
            None => Box::pin(dialog.pick_file()),
        };
        let opened = Instant::now();
        let wait = move || {
            (pollster::block_on(picking).map(|file| file.path().to_owned()), opened.elapsed())
        };
        Dialog::System(Job::spawn(&self.host.context, wait), browser)
    }

    /// `by_system` says that the system's dialog chose it, and has asked about replacing it.
    pub(crate) fn use_file(&mut self, wanted: Wanted, file: Option<PathBuf>, by_system: bool) {
        let Some(file) = file else { return self.after_saving = None };
        match (wanted, &mut self.session) {
            (Wanted::Destination, _) => self.save_as(file, by_system),
            (Wanted::Bake { lightmap }, _) => self.bake(file, lightmap, by_system),
            (Wanted::Export([ending]), _) => self.export(file, ending, by_system),
            (Wanted::Recording, _) => self.record(file, by_system),
            (Wanted::Render, _) => self.render(file, by_system),
            (Wanted::Takes { folder }, _) => self.add_takes(file, folder),
            (Wanted::Path { written: true }, _) => self.save_floor_path(file, by_system),
            (Wanted::Path { written: false }, _) => self.load_floor_path(&file),
            (Wanted::Import, Some(session)) => {
                let name = format!("Import {}", crate::loading::file_name(&file));
                session.edit(
                    name,
                    Edit::Import { file, scene: Some(session.scene.into()), content: None },
                );
            }
            (Wanted::Sound, Some(session)) => {
                if let Some((clip, making)) = session.clip_to_key() {
                    let sound = Edit::SetAudio {
                        clip: clip.into(),
                        file: Some(file),
                        start: 0.0,
                        content: None,
                    };
                    session.perform(Action::new("Load Sound", making.into_iter().chain([sound])));
                }
            }
            (Wanted::Weights | Wanted::Shape, _) => self.picked = Some((wanted, file)),
            (Wanted::Cameras | Wanted::Tracks | Wanted::MarkerMap | Wanted::Motion, _) => {
                self.picked = Some((wanted, file))
            }
            _ => self.open_files(vec![file]),
        }
    }
}

pub(super) fn heading(ui: &mut egui::Ui, text: &str) {
    ui.label(egui::RichText::new(text).font(theme::bold(15.0)).color(theme::BRIGHT));
}

fn modal<T>(
    context: &egui::Context,
    salt: impl std::hash::Hash + std::fmt::Debug,
    contents: impl FnOnce(&mut egui::Ui) -> T,
) -> egui::ModalResponse<T> {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16.0).corner_radius(8.0);
    egui::Modal::new(egui::Id::unique("dialog").with(salt)).frame(frame).show(context, contents)
}

pub(crate) fn dialog(context: &egui::Context, workspace: &mut Workspace) {
    if let Some(working) = workspace.session.as_mut().map(|session| &mut session.editing.working)
        && let Some((name, _)) = working
    {
        let waiting = modal(context, "working", |ui| {
            ui.horizontal(|ui| {
                ui.spinner();
                heading(ui, &format!("{name}…"));
            });
            ui.button("Cancel").clicked()
        });
        working.take_if(|_| {
            waiting.inner || context.input(|input| input.key_pressed(egui::Key::Escape))
        });
    }
    let Some(mut dialog) = workspace.dialog.take() else { return };
    if let Dialog::System(job, browser) = dialog {
        dialog = match job.poll() {
            None => Dialog::System(job, browser),
            Some(Ok((file, open_for))) if file.is_some() || open_for > TOO_SOON => {
                context.request_repaint();
                return workspace.use_file(browser.wanted, file, true);
            }
            Some(_) => Dialog::Browser(browser),
        };
    }
    let (mut file, mut answer, mut entry, mut choice) = (None, None, None, None);
    let shown = modal(context, std::mem::discriminant(&dialog), |ui| {
        match &mut dialog {
            Dialog::Browser(browser) => {
                heading(ui, browser.wanted.title());
                return file = browser.show(ui);
            }
            Dialog::Ask(question) => return answer = question.show(ui, workspace),
            Dialog::Name(naming) => return answer = naming.show(ui),
            Dialog::Palette(palette) => return entry = palette.show(ui, workspace),
            Dialog::Welcome(welcome) => choice = welcome.show(ui, workspace),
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
    });
    let is_answered = file.is_some() || answer.is_some() || entry.is_some() || choice.is_some();
    if !(shown.should_close() || is_answered) {
        return workspace.dialog = Some(dialog);
    }
    // The key that ended this dialog must not answer the next.
    context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
    context.request_repaint();
    match dialog {
        Dialog::Browser(browser) | Dialog::System(_, browser) => {
            workspace.use_file(browser.wanted, file, false)
        }
        Dialog::Ask(question) => question.answer(answer, workspace),
        Dialog::Name(naming) => naming.answer(answer, workspace),
        Dialog::Palette(_) => entry.into_iter().for_each(|entry| entry.run(workspace)),
        Dialog::Welcome(_) => match choice {
            Some(Choice::Run(command)) => workspace.run(command),
            Some(Choice::Open(origin)) => workspace.open(origin),
            None => {}
        },
        Dialog::Shortcuts | Dialog::About => {}
    }
}

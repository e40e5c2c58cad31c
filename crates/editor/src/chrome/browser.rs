//! Our own file chooser, for typing a path and for systems with no dialog.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use egui::{Align, Layout, Ui};
use egui_material_icons::icons::{
    ICON_ARROW_UPWARD, ICON_DEPLOYED_CODE, ICON_FOLDER, ICON_IMAGE, ICON_MUSIC_NOTE,
};

use super::Wanted;
use crate::{
    loading::file_name,
    theme,
    widgets::{icon_button, list_row, paint_icon, paint_line},
};

pub(crate) struct Browser {
    pub(super) wanted: Wanted,
    folder: PathBuf,
    /// Folders, then files of the wanted kinds, each with whether it is a file.
    entries: Vec<(bool, PathBuf)>,
    typed: String,
    complaint: String,
    wants_focus: bool,
}

impl Browser {
    pub(super) fn new(wanted: Wanted, folder: &Path, typed: String) -> Self {
        let is_wanted = |path: &Path| {
            path.extension().is_some_and(|own| {
                wanted.endings().iter().any(|ending| own.eq_ignore_ascii_case(ending))
            })
        };
        let (listing, mut entries) = (std::fs::read_dir(folder), Vec::new());
        let complaint = listing
            .as_ref()
            .err()
            .map(|cause| format!("This folder cannot be read: {cause}"))
            .unwrap_or_default();
        for path in listing.into_iter().flatten().flatten().map(|entry| entry.path()) {
            if !file_name(&path).starts_with('.') && (is_wanted(&path) || path.is_dir()) {
                entries.push((!path.is_dir(), path));
            }
        }
        entries.sort_by_cached_key(|(is_file, path)| (*is_file, file_name(path).to_lowercase()));
        Self { wanted, folder: folder.to_owned(), entries, typed, complaint, wants_focus: true }
    }

    /// Returns the file once one is chosen.
    pub(super) fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let screen = ui.ctx().content_rect();
        ui.set_width((screen.width() - 80.0).min(560.0));
        let mut chosen = None;
        ui.horizontal(|ui| {
            if icon_button(ui, ICON_ARROW_UPWARD, "Parent folder", false)
                .on_hover_text("Parent folder")
                .clicked()
            {
                chosen = self.folder.parent().map(PathBuf::from);
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let height = (screen.height() - 220.0).clamp(80.0, 320.0);
        egui::Frame::new().fill(theme::WELL).corner_radius(4.0).inner_margin(4.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let list = egui::ScrollArea::vertical()
                .id_salt(&self.folder)
                .auto_shrink(false)
                .max_height(height)
                .min_scrolled_height(height);
            list.show_rows(ui, theme::ROW, self.entries.len(), |ui, rows| {
                for (is_file, path) in &self.entries[rows] {
                    let name = file_name(path);
                    let row = list_row(ui, &name, name == self.typed);
                    let (icon, text) = row.rect.split_left_right_at_x(row.rect.left() + 26.0);
                    paint_icon(
                        ui,
                        icon,
                        match (*is_file, self.wanted) {
                            (false, _) => ICON_FOLDER,
                            (_, Wanted::Sound) => ICON_MUSIC_NOTE,
                            (_, Wanted::Environment | Wanted::Render) => ICON_IMAGE,
                            _ => ICON_DEPLOYED_CODE,
                        },
                        if *is_file { theme::ACCENT } else { theme::DIM },
                    );
                    paint_line(ui, text, &name, theme::BODY, theme::TEXT);
                    if row.double_clicked() && name == self.typed {
                        chosen = Some(path.clone());
                    } else if row.clicked() {
                        (self.typed, self.wants_focus) = (name, true);
                    }
                }
            });
        });
        let mut edit = egui::TextEdit::singleline(&mut self.typed)
            .hint_text("A name or a path")
            .margin(5)
            .desired_width(f32::INFINITY)
            .show(ui);
        let field = &edit.response;
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Path"));
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            edit.state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::select_all(&edit.galley)));
            edit.state.store(ui.ctx(), field.id);
        }
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui
                    .add(
                        egui::Button::new(if self.wanted.is_written() { "Save" } else { "Open" })
                            .fill(theme::ACTIVE),
                    )
                    .clicked()
                    || entered
                {
                    chosen = Some(self.resolve_typed());
                }
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
                ui.add(
                    egui::Label::new(egui::RichText::new(&self.complaint).color(theme::WARNING))
                        .truncate(),
                );
            });
        });
        let path = chosen?;
        let is_new =
            self.wanted.is_written() && !path.exists() && path.parent().is_some_and(Path::is_dir);
        if path.is_file() || is_new {
            return Some(path);
        } else if path.is_dir() {
            *self = Self::new(self.wanted, &path.canonicalize().unwrap_or(path), String::new());
        } else {
            let missing = if self.wanted.is_written() { "folder" } else { "file" };
            (self.complaint, self.wants_focus) = (format!("There is no such {missing}"), true);
        }
        None
    }

    /// A pasted path often has quotes round it, or starts at `~`.
    fn resolve_typed(&self) -> PathBuf {
        let bare = self.typed.trim().trim_matches(['"', '\'']);
        let from_home = bare
            .strip_prefix('~')
            .zip(dirs::home_dir())
            .map(|(rest, home)| home.join(rest.trim_start_matches(MAIN_SEPARATOR_STR)));
        let literal = self.folder.join(&self.typed);
        if literal.exists() { literal } else { from_home.unwrap_or_else(|| self.folder.join(bare)) }
    }
}

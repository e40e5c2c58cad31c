//! Commands as buttons, check boxes and menu rows.

use egui::{Response, RichText, Role, Ui, WidgetInfo, vec2};
use egui_material_icons::icons::ICON_CHECK;

use super::{icon_button, paint_icon};
use crate::{
    commands::{Command, Keymap},
    theme,
    workspace::Workspace,
};

/// With punctuation as it is printed on the key, rather than by name.
pub(crate) fn shortcut_text(context: &egui::Context, shortcut: &egui::KeyboardShortcut) -> String {
    let (text, key) = (context.format_shortcut(shortcut), shortcut.logical_key);
    match text.strip_suffix(key.name()) {
        Some(modifiers) if !matches!(key.name(), "Left" | "Right" | "Up" | "Down") => {
            format!("{modifiers}{}", key.symbol_or_name())
        }
        _ => text,
    }
}

impl Command {
    pub(crate) fn shortcut_text(self, context: &egui::Context) -> String {
        self.shortcuts(Keymap::of(context))
            .first()
            .map(|shortcut| shortcut_text(context, shortcut))
            .unwrap_or_default()
    }

    /// Gives a widget this command's tooltip, and runs the command if it is clicked.
    pub(crate) fn attach(self, response: Response, workspace: &mut Workspace) {
        let response = response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(self.label()).color(theme::BRIGHT));
                ui.weak(self.shortcut_text(ui.ctx()));
            });
            if !self.tip().is_empty() {
                ui.weak(self.tip());
            }
        });
        if response.clicked() {
            workspace.run(self);
        }
    }

    /// Its icon if it has one, or else its label.
    pub(crate) fn button(self, ui: &mut Ui, workspace: &mut Workspace) {
        let (on, enabled) = (workspace.is_on(self) == Some(true), workspace.can_run(self));
        let response = ui.add_enabled(enabled, |ui: &mut Ui| match self.icon() {
            Some(icon) => icon_button(ui, icon, self.label(), on),
            None => ui.add(egui::Button::new(self.label()).selected(on)),
        });
        self.attach(response, workspace);
    }

    pub(crate) fn checkbox(self, ui: &mut Ui, workspace: &mut Workspace) {
        let response = ui.checkbox(&mut (workspace.is_on(self) == Some(true)), self.label());
        self.attach(response, workspace);
    }

    pub(crate) fn menu_item(self, ui: &mut Ui, workspace: &mut Workspace) {
        let (on, shortcut) = (workspace.is_on(self) == Some(true), self.shortcut_text(ui.ctx()));
        let mut response = ui.add_enabled(workspace.can_run(self), |ui: &mut Ui| {
            menu_row(ui, self.label(), &shortcut, on)
        });
        if !self.tip().is_empty() {
            response = response.on_hover_text(self.tip());
        }
        if response.clicked() {
            workspace.run(self);
        }
    }
}

/// Room for the tick that [`menu_row`] paints.
pub(crate) fn menu_gutter() -> egui::Atom<'static> {
    egui::AtomExt::atom_size(egui::Atom::default(), vec2(14.0, 14.0))
}

pub(crate) fn menu_row(ui: &mut Ui, label: &str, shortcut: &str, on: bool) -> Response {
    let response =
        ui.add(egui::Button::new((menu_gutter(), label)).shortcut_text(format!("    {shortcut}")));
    response.widget_info(|| WidgetInfo::selected(Role::MenuItem, ui.is_enabled(), on, label));
    if on {
        paint_icon(
            ui,
            response.rect.with_max_x(response.rect.left() + 20.0),
            ICON_CHECK,
            theme::ACCENT,
        );
    }
    response
}

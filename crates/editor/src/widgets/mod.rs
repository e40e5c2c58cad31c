//! Small widgets that several panels use.

mod commands;
mod node_kind;
mod text;

use egui::{Align2, Color32, FontId, Rect, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use egui_material_icons::{MaterialIcon, icons::*};

pub(crate) use self::{
    commands::{menu_gutter, menu_row, shortcut_text},
    node_kind::node_kind,
    text::{capitalised, grouped, significant},
};
use crate::theme;

/// A square button. `label` is what a screen reader calls it.
pub(crate) fn icon_button(ui: &mut Ui, icon: MaterialIcon, label: &str, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(26.0, theme::ROW), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, label));
    if on || response.hovered() {
        ui.painter().rect_filled(rect, 4.0, if on { theme::ACTIVE } else { theme::RAISED });
    }
    paint_icon(ui, rect, icon, if on { theme::BRIGHT } else { theme::TEXT });
    response
}

pub(crate) fn paint_icon(ui: &Ui, rect: Rect, icon: MaterialIcon, color: Color32) {
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, icon.codepoint, theme::ICON, color);
}

/// What people see a property's numbers multiplied by.
pub(crate) fn unit(property: inbetween_core::Property) -> f32 {
    if property.is_angle() { 1f32.to_degrees() } else { 1.0 }
}

/// The shape of a key, with a soft edge.
pub(crate) fn add_diamond(mesh: &mut egui::Mesh, centre: egui::Pos2, radius: f32, color: Color32) {
    let first = mesh.vertices.len() as u32;
    for corner in [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)] {
        mesh.colored_vertex(centre + corner * (radius - 0.6), color);
        mesh.colored_vertex(centre + corner * (radius + 0.6), Color32::TRANSPARENT);
    }
    const CORNERS: [u32; 30] =
        [0, 2, 4, 0, 4, 6, 0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4, 4, 5, 7, 4, 7, 6, 6, 7, 1, 6, 1, 0];
    mesh.indices.extend(CORNERS.map(|corner| first + corner));
}

pub(crate) fn diamond(painter: &egui::Painter, centre: egui::Pos2, radius: f32, color: Color32) {
    let mut mesh = egui::Mesh::default();
    add_diamond(&mut mesh, centre, radius, color);
    painter.add(mesh);
}

/// One line at the left of `rect`. A name that does not fit loses its middle, since names in a rig
/// often differ only at the end. Returns whether it was cut.
pub(crate) fn paint_line(ui: &Ui, rect: Rect, text: &str, font: FontId, color: Color32) -> bool {
    /// No panel is wide enough for more.
    const LONGEST: usize = 200;
    let letters: Vec<char> = crate::fonts::in_reading_order(text).chars().collect();
    let layout = |kept: usize| {
        let (head, tail) = (&letters[..kept.div_ceil(2)], &letters[letters.len() - kept / 2..]);
        let gap = (kept < letters.len()).then_some(&'…');
        ui.painter().layout_no_wrap(
            head.iter().chain(gap).chain(tail).collect(),
            font.clone(),
            color,
        )
    };
    let mut kept = letters.len().min(LONGEST);
    let mut galley = layout(kept);
    while galley.size().x > rect.width() && kept > 0 {
        kept = ((kept as f32 * rect.width() / galley.size().x) as usize).min(kept - 1);
        galley = layout(kept);
    }
    ui.painter().galley(rect.left_center() - vec2(0.0, galley.size().y / 2.0), galley, color);
    kept < letters.len()
}

/// A shortcut, at the right of `rect`.
pub(crate) fn paint_keys(ui: &Ui, rect: Rect, keys: String) {
    let anchor = egui::Align2::RIGHT_CENTER;
    ui.painter().text(rect.right_center(), anchor, keys, theme::SMALL, theme::DIM);
}

/// A text field with a magnifier, and a button that clears it. Escape clears it too.
pub(crate) fn search_box(ui: &mut Ui, query: &mut String, label: &str) -> Response {
    let margin = egui::Margin { left: 24, right: 22, top: 4, bottom: 4 };
    let mut field = ui.add(
        egui::TextEdit::singleline(query)
            .hint_text("Search")
            .margin(margin)
            .desired_width(f32::INFINITY),
    );
    field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, label));
    paint_icon(ui, field.rect.with_max_x(field.rect.left() + 24.0), ICON_SEARCH, theme::FAINT);
    if !query.is_empty() {
        let cross = ui.interact(
            field.rect.with_min_x(field.rect.right() - 22.0),
            field.id.with("clear"),
            Sense::CLICK,
        );
        cross.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Clear the search"));
        paint_icon(
            ui,
            cross.rect,
            ICON_CLOSE,
            if cross.hovered() { theme::BRIGHT } else { theme::DIM },
        );
        if cross.clicked()
            || (field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)))
        {
            query.clear();
            field.mark_changed();
        }
    }
    field
}

/// The background of a full-width row of a list.
pub(crate) fn list_row(ui: &mut Ui, label: &str, selected: bool) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, selected, label));
    if selected || response.contains_pointer() {
        ui.painter().rect_filled(rect, 3.0, if selected { theme::ACTIVE } else { theme::RAISED });
    }
    response
}

/// Scrolls to a row of a list that lays out only its `shown` rows.
pub(crate) fn reveal_row(ui: &Ui, row: usize, shown: &std::ops::Range<usize>, height: f32) {
    let top = ui.max_rect().left_top() + vec2(0.0, (row as f32 - shown.start as f32) * height);
    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, height)), None);
}

/// What a panel says when it has nothing to show.
pub(crate) fn empty_state(ui: &mut Ui, text: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() / 2.0 - 16.0).max(0.0));
        ui.add(egui::Label::new(RichText::new(text).color(theme::DIM)).wrap())
    });
}

pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    let text = RichText::new(title).font(theme::bold(12.0)).color(theme::BRIGHT);
    let label = ui.add(egui::Label::new(text).truncate());
    if is_sought(ui, title) {
        label.scroll_to_me(Some(egui::Align::Min));
    }
}

/// Has the heading with this title unfolded and scrolled to, once its panel shows it.
pub(crate) fn seek_heading(ui: &Ui, title: &'static str) {
    /// Long enough for a group to unfold, before which there is nothing to scroll through.
    const SECONDS: f64 = 0.6;
    let until = ui.input(|input| input.time) + SECONDS;
    ui.data_mut(|data| data.insert_temp(egui::Id::unique("sought heading"), (title, until)));
}

pub(crate) fn is_sought(ui: &Ui, title: &str) -> bool {
    let sought =
        ui.data(|it| it.get_temp::<(&'static str, f64)>(egui::Id::unique("sought heading")));
    let is_it = sought.is_some_and(|it| it.0 == title && ui.input(|input| input.time) < it.1);
    if is_it {
        ui.ctx().request_repaint();
    }
    is_it
}

/// A name on the left, and whatever `add` adds on the right.
pub(crate) fn property<T>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    described(ui, name, "", add)
}

/// The same, with `help` as the name's tooltip.
pub(crate) fn described<T>(
    ui: &mut Ui,
    name: &str,
    help: &str,
    add: impl FnOnce(&mut Ui) -> T,
) -> T {
    labelled_row(ui, name, help, 0.24, add)
}

/// The same, with room for a longer name.
pub(crate) fn explained<T>(
    ui: &mut Ui,
    name: &str,
    help: &str,
    add: impl FnOnce(&mut Ui) -> T,
) -> T {
    labelled_row(ui, name, help, 0.36, add)
}

/// A combo box, which returns a new choice. `options` is asked only while it is open.
pub(crate) fn chooser<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: T,
    options: impl FnOnce() -> Vec<T>,
    label: impl Fn(T) -> String,
) -> Option<T> {
    let (mut chosen, text) =
        (current, |option| crate::fonts::in_reading_order(&label(option)).to_string());
    let menu = egui::ComboBox::from_id_salt(name).width(width.max(30.0)).height(12.0 * theme::ROW);
    let list = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for option in options() {
            let row = ui.selectable_value(&mut chosen, option, text(option));
            row.widget_info(|| {
                WidgetInfo::selected(Role::MenuItem, true, option == current, label(option))
            });
        }
    };
    ui.scope(|ui| {
        ui.set_max_width(width.max(30.0));
        menu.truncate().selected_text(text(current)).show_ui(ui, list).response.widget_info(|| {
            WidgetInfo {
                current_text_value: Some(label(current)),
                ..WidgetInfo::labeled(Role::ComboBox, true, name)
            }
        });
    });
    (chosen != current).then_some(chosen)
}

fn labelled_row<T>(
    ui: &mut Ui,
    name: &str,
    help: &str,
    share: f32,
    add: impl FnOnce(&mut Ui) -> T,
) -> T {
    let row = ui.horizontal(|ui| {
        let (rect, response) = ui.allocate_exact_size(
            vec2((share * ui.available_width()).clamp(68.0, 200.0), 18.0),
            Sense::hover(),
        );
        let is_cut = paint_line(ui, rect, name, theme::BODY, theme::DIM);
        for tip in [if is_cut { name } else { "" }, help].into_iter().filter(|it| !it.is_empty()) {
            response.clone().on_hover_text(tip);
        }
        add(ui)
    });
    row.inner
}

/// A slider with its value beside it, filling the rest of the row.
pub(crate) fn slider(
    ui: &mut Ui,
    name: &str,
    value: &mut f32,
    range: std::ops::RangeInclusive<f32>,
    suffix: &str,
) -> Response {
    labelled_row(ui, name, "", 0.4, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(20.0);
        ui.spacing_mut().interact_size = vec2(54.0, 18.0);
        let decimals = if range.end() - range.start() > 100.0 { 0 } else { 2 };
        let slider = egui::Slider::new(value, range)
            .clamping(egui::SliderClamping::Never)
            .fixed_decimals(decimals)
            .suffix(suffix);
        let response = ui.add(slider);
        response.widget_info(|| WidgetInfo::slider(true, f64::from(*value), name));
        response
    })
}

/// A picture of a matrix, whose cells stay sharp when it is enlarged.
pub(crate) fn square_texture(
    context: &egui::Context,
    name: &str,
    pixels: &[[u8; 4]],
) -> egui::TextureHandle {
    let image =
        egui::ColorImage::from_rgba_unmultiplied([pixels.len().isqrt(); 2], pixels.as_flattened());
    let options =
        egui::TextureOptions { magnification: egui::TextureFilter::Nearest, ..Default::default() };
    context.load_texture(name, image, options)
}

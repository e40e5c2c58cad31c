//! A property as fields to drag or type in, with a button that keys it.

use egui::{Color32, DragValue, Response, Role, Sense, Ui, WidgetInfo, vec2};
use inbetween_core::{
    Property, Setting, SettingKind,
    edit::{Channel, Edit, Pick, Scope},
};

use super::notation;
use crate::{
    session::{KeyState, Session},
    theme,
    widgets::{chooser, described, diamond, explained, menu_row, paint_line, unit},
};

/// Room for the key button.
pub(super) const BUTTON: f32 = 18.0;

impl KeyState {
    fn color(self) -> Color32 {
        match self {
            Self::Still => theme::FAINT,
            Self::Animated => theme::ANIMATED,
            Self::Keyed => theme::KEYED,
            Self::Held => theme::HELD,
        }
    }

    fn tint(self, ui: &mut Ui) {
        let fill = if self == Self::Still {
            theme::WELL
        } else {
            theme::WELL.lerp_to_gamma(self.color(), 0.24)
        };
        ui.visuals_mut().widgets.inactive.weak_bg_fill = fill;
    }
}

/// The same property of each selected node, if it is one that all nodes, or all of a role, have.
fn alike(session: &Session, property: Property) -> Vec<Property> {
    match property {
        Property::Translation(_)
        | Property::Rotation(_)
        | Property::Scale(_)
        | Property::Visible(_)
        | Property::Setting(..) => {
            let all = session.focus.selection().map(|node| property.renumbered(|_, _| node));
            all.filter(|it| it.width(session.stage.document()).is_some()).collect()
        }
        _ => vec![property],
    }
}

fn change(session: &mut Session, property: Property, component: Option<usize>, numbers: &[f32]) {
    let [least, most] = property.limits();
    let setting = |property: Property| {
        let mut value = session.value(property);
        value
            .iter_mut()
            .skip(component.unwrap_or(0))
            .zip(numbers)
            .for_each(|(old, new)| *old = new.clamp(least, most));
        (property, component, value)
    };
    let settings = alike(session, property).into_iter().map(setting).collect();
    let action = session.setting(&format!("Change {}", property.label()), settings);
    session.preview(action);
}

fn remove_keys(
    session: &mut Session,
    property: Property,
    component: Option<usize>,
    at_playhead: bool,
) {
    let Some((index, clip)) = session.clip() else { return };
    let pick = |property: Property| {
        let time = at_playhead.then(|| session.key_time(property));
        Pick {
            from: time,
            to: time,
            ..component.map_or(property.into(), |component| Channel { property, component }.into())
        }
    };
    let scope = Scope::new(
        index,
        alike(session, property).into_iter().filter(|&it| clip.track(it).is_some()).map(pick),
    );
    session.edit(format!("Delete {} Keys", property.label()), Edit::DeleteKeys { scope });
}

fn set_keys(session: &mut Session, property: Property, component: Option<usize>) {
    let channels = alike(session, property).into_iter().map(|property| (property, component));
    session.set_keys(&format!("Key {}", property.label()), Vec::from_iter(channels));
}

fn key_menu(
    response: &Response,
    session: &mut Session,
    property: Property,
    component: Option<usize>,
    name: &str,
) {
    response.context_menu(|ui| {
        let state = session.key_state(property, component);
        if menu_row(ui, &format!("Key {name}"), "", false).clicked() {
            set_keys(session, property, component);
        }
        for (label, at_playhead, enabled) in [
            ("Delete This Key", true, state == KeyState::Keyed),
            ("Delete All Its Keys", false, state != KeyState::Still),
        ] {
            if ui.add_enabled(enabled, |ui: &mut Ui| menu_row(ui, label, "", false)).clicked() {
                remove_keys(session, property, component, at_playhead);
            }
        }
    });
}

fn key_button(
    ui: &mut Ui,
    session: &mut Session,
    property: Property,
    component: Option<usize>,
    name: &str,
) {
    let state = session.key_state(property, component);
    let (rect, response) = ui.allocate_exact_size(vec2(BUTTON, 18.0), Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(Role::Button, true, state == KeyState::Keyed, format!("Key {name}"))
    });
    let color = if response.hovered() { theme::BRIGHT } else { state.color() };
    diamond(ui.painter(), rect.center(), 5.5, color);
    if state != KeyState::Keyed {
        diamond(ui.painter(), rect.center(), 3.6, theme::PANEL);
    }
    let response = response.on_hover_text(match state {
        KeyState::Still => "Key it on this frame",
        KeyState::Animated => "It is animated. Key it on this frame",
        KeyState::Keyed => "It has a key on this frame. Delete that",
        KeyState::Held => "It will change back when the playhead moves. Key it to keep it",
    });
    match state {
        _ if !response.clicked() => key_menu(&response, session, property, component, name),
        KeyState::Keyed => remove_keys(session, property, component, true),
        _ => set_keys(session, property, component),
    }
}

pub(crate) fn field(ui: &mut Ui, session: &mut Session, property: Property) {
    let (name, value) = (property.label(), session.value(property));
    // Three numbers leave no room for a unit, so it goes with their name.
    let title = match notation::unit_name(session.stage.pose(), property) {
        unit if value.len() > 1 && !unit.is_empty() => format!("{name} ({unit})"),
        _ if let Property::Strength(node, shape) = property => {
            format!("{} strength", session.stage.document().target_label(node, shape))
        }
        _ if let Property::Deform(.., knob) = property => knob.label(),
        _ => name.clone(),
    };
    let labels = property.component_labels(session.stage.document());
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let width = (ui.available_width() - BUTTON - 2.0).max(30.0);
        let layout = egui::Layout::left_to_right(egui::Align::Center);
        let place = ui.allocate_ui_with_layout(vec2(width, 20.0), layout, |ui| {
            ui.set_width(width);
            inputs(ui, session, property, &value, width);
        });
        key_button(ui, session, property, None, &name);
        place.response.rect
    };
    ui.push_id(property, |ui| match property {
        Property::Setting(_, setting) => {
            let place = explained(ui, &title, setting.entry().help, contents);
            if setting == Setting::Growth {
                captions(ui, place, &labels);
            }
        }
        Property::Strength(..) => {
            _ = explained(
                ui,
                &title,
                "The strength of a corrective, whose weight follows the pose",
                contents,
            )
        }
        Property::Deform(.., knob) => _ = explained(ui, &title, knob.help(), contents),
        Property::Influence(_) => {
            _ = explained(ui, &title, "How much it counts, from 0 to 1", contents)
        }
        _ => _ = described(ui, &title, notation::help(property), contents),
    });
}

/// Names the numbers that share `place`, below them.
fn captions(ui: &mut Ui, place: egui::Rect, labels: &[String]) {
    ui.allocate_space(vec2(0.0, 8.0));
    for (index, label) in labels.iter().enumerate() {
        let at = place.lerp_inside(vec2((index as f32 + 0.5) / labels.len() as f32, 1.0));
        ui.painter().text(at, egui::Align2::CENTER_TOP, label, theme::SMALL, theme::DIM);
    }
}

fn inputs(ui: &mut Ui, session: &mut Session, property: Property, value: &[f32], width: f32) {
    let name = property.label();
    if let Some(SettingKind::Choice(names)) = property.setting_kind() {
        session.key_state(property, None).tint(ui);
        let current = (value[0] as usize).min(names.len() - 1);
        let (options, label) =
            (|| Vec::from_iter(0..names.len()), |it: usize| notation::choice_label(names[it]));
        if let Some(chosen) = chooser(ui, &name, width, current, options, label) {
            change(session, property, None, &[chosen as f32]);
        }
    } else if property.is_stepped() {
        let mut on = value[0] != 0.0;
        let response = ui.checkbox(&mut on, "");
        response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, on, &name));
        if response.changed() {
            change(session, property, None, &[on.into()]);
        }
    } else if property.is_color() {
        let (mut color, alpha) = ([value[0], value[1], value[2]], value.len() == 4);
        ui.spacing_mut().interact_size = vec2(if alpha { width * 0.6 } else { width }, 18.0);
        let response = ui.color_edit_button_rgb(&mut color);
        response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, &name));
        // The picker rounds the colour as it opens, which is no change.
        let differs = color.iter().zip(value).any(|(new, old)| (new - old).abs() > 1e-4);
        if response.changed() && differs {
            change(session, property, None, &color);
        }
        if alpha {
            let label = match property {
                Property::Setting(..) => format!("Opacity {}", name.to_lowercase()),
                _ => "Opacity".into(),
            };
            number(ui, session, property, 3, value[3], width * 0.4 - 2.0, &label);
        }
    } else {
        let each = (width + 2.0) / value.len() as f32 - 2.0;
        let labels = property.component_labels(session.stage.document());
        for (component, label) in labels.iter().enumerate() {
            let label = format!("{name} {label}");
            number(ui, session, property, component, value[component], each, label.trim_end());
        }
    }
}

fn number(
    ui: &mut Ui,
    session: &mut Session,
    property: Property,
    component: usize,
    value: f32,
    width: f32,
    name: &str,
) {
    let unit = unit(property);
    let unlimited = value == f32::INFINITY;
    let mut shown = if unlimited { 0.0 } else { value * unit };
    let speed = notation::speed(property, shown);
    let unit_name = match notation::unit_name(session.stage.pose(), property) {
        _ if property.is_angle() => "°".into(),
        name if name.is_empty() || session.value(property).len() > 1 => String::new(),
        name => format!(" {name}"),
    };
    let place = ui.allocate_space(vec2(width, 20.0)).1;
    let response = {
        let ui = &mut ui.new_child(
            egui::UiBuilder::new()
                .max_rect(place)
                .layout(egui::Layout::centered_and_justified(egui::Direction::TopDown)),
        );
        session.key_state(property, Some(component)).tint(ui);
        (ui.spacing_mut().interact_size, ui.spacing_mut().button_padding.x) =
            (vec2(width, 20.0), 1.0);
        let text = |number: f64, _| match number as f32 {
            0.0 if unlimited => "No limit".into(),
            0.0 if let Some(word) = notation::meaning_of_zero(property) => word.into(),
            number => format!("{}{unit_name}", notation::digits(property, number)),
        };
        let parse = |text: &str| {
            text.trim()
                .trim_end_matches(unit_name.trim())
                .trim_end()
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|number: &f64| (*number as f32).is_finite())
        };
        let field = DragValue::new(&mut shown)
            .speed(speed)
            .max_decimals(if property.is_whole() { 0 } else { 4 })
            .custom_formatter(text)
            .custom_parser(parse)
            .update_while_editing(false);
        ui.add(field)
    };
    response.widget_info(|| WidgetInfo {
        label: Some(name.into()),
        ..WidgetInfo::drag_value(true, shown.into())
    });
    if matches!(property, Property::Translation(_) | Property::Rotation(_) | Property::Scale(_)) {
        let stripe = response.rect.with_max_x(response.rect.left() + 2.0).shrink2(vec2(0.0, 3.0));
        ui.painter().rect_filled(stripe, 1.0, theme::AXES[component]);
    }
    // Clicking into a field and out again reads back its rounded text, which is no change.
    let retyped =
        !response.dragged() && notation::digits(property, value * unit).parse() == Ok(shown);
    if response.changed() && !retyped {
        let number = if property.is_whole() { shown.round() } else { shown / unit };
        change(session, property, Some(component), &[number]);
    } else if session.auto_key
        && !unlimited
        && response.lost_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter))
    {
        // Under auto-key, entering the same value is how it is made to hold.
        change(session, property, Some(component), &[value]);
    }
    key_menu(&response, session, property, Some(component), name);
}

/// One weight of a node's morph targets.
pub(crate) fn morph_slider(
    ui: &mut Ui,
    session: &mut Session,
    node: usize,
    target: usize,
    mut weight: f32,
) {
    let (property, name) =
        (Property::Weights(node), session.stage.document().target_label(node, target));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let (label, _) = ui.allocate_exact_size(
            vec2((0.3 * ui.available_width()).clamp(68.0, 200.0) + 4.0, 18.0),
            Sense::hover(),
        );
        paint_line(ui, label, &name, theme::BODY, theme::DIM);
        session.key_state(property, Some(target)).tint(ui);
        ui.spacing_mut().slider_width = (ui.available_width() - BUTTON - 46.0).max(20.0);
        (ui.spacing_mut().interact_size, ui.spacing_mut().button_padding.x) =
            (vec2(42.0, 18.0), 1.0);
        // The weight of a principal component is in standard deviations.
        let is_component = name.starts_with(inbetween_rig::Model::COMPONENT);
        let response = ui.add(
            egui::Slider::new(&mut weight, if is_component { -3.0..=3.0 } else { 0.0..=1.0 })
                .clamping(egui::SliderClamping::Never)
                .fixed_decimals(2),
        );
        response.widget_info(|| WidgetInfo::slider(true, weight.into(), &name));
        if response.changed() {
            change(session, property, Some(target), &[weight.clamp(-100.0, 100.0)]);
        }
        key_button(ui, session, property, Some(target), &name);
    });
}

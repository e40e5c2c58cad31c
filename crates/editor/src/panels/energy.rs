//! The integrators' lessons: each method's energy over time, with the settings that decide it.

use egui::{Align2, Color32, Rect, RichText, Sense, Ui, WidgetInfo, pos2, vec2};
use inbetween_core::{NodeId, Problem, Property, Role, Setting};
use inbetween_sim::{Lesson, Method};

use crate::{
    dock::Pane,
    session::Session,
    theme,
    widgets::{empty_state, property, significant},
    workspace::Workspace,
};

/// In seconds. The plot shows the clip, and at least this.
const SHORTEST: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Energy {
    had_lessons: Option<bool>,
    /// The lesson that was last chosen here or selected.
    chosen: Option<NodeId>,
    selected: Option<NodeId>,
}

impl Energy {
    /// The panel comes with a scene's first lesson, and goes with its last.
    pub(crate) fn offer(&mut self, workspace: &mut Workspace) {
        let has_lessons = workspace.session.as_ref().is_some_and(|it| !lessons(it).is_empty());
        let layout = &mut workspace.preferences.layout;
        if self.had_lessons.replace(has_lessons) != Some(has_lessons)
            && (has_lessons || layout.shows(Pane::Energy))
        {
            layout.set_shown(Pane::Energy, has_lessons);
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let lessons = workspace.session.as_ref().map(lessons).unwrap_or_default();
        let Some(session) = workspace.session.as_mut().filter(|_| !lessons.is_empty()) else {
            return empty_state(
                ui,
                "Add a Spring or an Orbit to compare five integrators' energies.",
            );
        };
        let of = |node: Option<NodeId>| lessons.iter().find(|lesson| Some(lesson.node) == node);
        let selected = session.focus.selected;
        if std::mem::replace(&mut self.selected, selected) != selected && of(selected).is_some() {
            self.chosen = selected;
        }
        let lesson = of(self.chosen).unwrap_or(&lessons[0]);
        ui.add_space(6.0);
        ui.horizontal_wrapped(|ui| {
            for &Lesson { node, .. } in &lessons {
                let name = session.stage.document().node_label(node);
                if ui.selectable_label(node == lesson.node, name).clicked() {
                    self.chosen = Some(node);
                }
            }
            ui.weak("energy in J/kg");
        });
        plot(ui, lesson, session.playback.duration());
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(10.0, 0.0);
            for method in Method::ALL.map(Some).into_iter().chain([None]) {
                let name = RichText::new(method.map_or("Exact (the ghosts)", Method::label));
                ui.add(egui::Label::new(name.small().color(color(method))).extend());
            }
        });
        for setting in [Setting::Step, Setting::Stiffness] {
            slider(ui, session, lesson.node, setting);
        }
        for remark in lesson.remarks() {
            ui.label(RichText::new(remark).small().color(theme::WARNING));
        }
    }
}

/// Those whose nodes still have the role.
fn lessons(session: &Session) -> Vec<Lesson> {
    let role = |node| Some(session.stage.pose().actors.get::<usize>(node)?.as_ref()?.role());
    let all = session.stage.simulated().into_iter().flat_map(|simulated| &simulated.lessons);
    all.filter(|lesson| role(lesson.node) == Some(Role::Integrators)).cloned().collect()
}

fn color(method: Option<Method>) -> Color32 {
    let linear = |it: Method| it.color().lerp(glam::Vec3::ONE, 0.08).extend(1.0);
    method.map_or(theme::BRIGHT, |method| theme::from_linear(linear(method)))
}

fn slider(ui: &mut Ui, session: &mut Session, node: NodeId, setting: Setting) {
    let keyable = Property::Setting(node, setting);
    let (entry, mut value) = (setting.entry(), session.value(keyable)[0]);
    let response = property(ui, entry.label, |ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 100.0).max(20.0);
        ui.spacing_mut().interact_size = vec2(92.0, 18.0);
        let slider = egui::Slider::new(&mut value, entry.limits[0]..=entry.limits[1])
            .logarithmic(true)
            .clamping(egui::SliderClamping::Edits)
            .custom_formatter(|number, _| significant(number as f32))
            .suffix(format!(" {}", entry.unit));
        ui.add(slider).on_hover_text(entry.help)
    });
    response.widget_info(|| WidgetInfo::slider(true, value.into(), entry.label));
    if response.changed() {
        let change = vec![(keyable, None, vec![value])];
        let action = session.setting(&format!("Change {}", entry.label), change);
        session.preview(action);
    }
}

fn plot(ui: &mut Ui, lesson: &Lesson, duration: f64) {
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 190.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "Plot of the energies"));
    response.on_hover_ui_at_pointer(|ui| {
        for method in Method::ALL.map(Some).into_iter().chain([None]) {
            let (name, energy) = (method.map_or("Exact", Method::label), lesson.bob(method).energy);
            ui.colored_label(color(method), format!("{name}: {} J/kg", significant(energy)));
        }
    });
    let frame = Rect::from_min_max(area.min + vec2(42.0, 5.0), area.max - vec2(8.0, 16.0));
    let shortest = if duration > 0.0 { duration } else { SHORTEST };
    let end = shortest * (lesson.time() / shortest - 1e-6).ceil().max(1.0);
    let curve = |method| lesson.energies(method, end, 2 * frame.width().max(1.0) as usize);
    // The exact energy is in the middle. A spring has none at rest, and a planet none when it is free.
    let exact = curve(None);
    let span = 2.0 * exact.iter().map(|(_, energy)| energy.abs()).fold(1e-9, f32::max);
    let top = match lesson.problem() {
        Problem::Spring => span,
        Problem::Orbit => exact.iter().map(|&(_, energy)| energy).fold(0.0, f32::max),
    };
    let at = |time: f64, energy: f32| {
        frame.lerp_inside(vec2((time / end) as f32, ((top - energy) / span).clamp(-20.0, 20.0)))
    };
    let painter = ui.painter();
    painter.rect_filled(frame, 0.0, theme::WELL);
    for half in [0.0, 0.5, 1.0] {
        let (energy, time) = (top - half * span, f64::from(half) * end);
        let tick = at(time, energy);
        painter.hline(frame.x_range(), tick.y, (1.0, theme::LINE));
        for (place, align, text) in [
            (pos2(frame.left() - 4.0, tick.y), Align2::RIGHT_CENTER, significant(energy)),
            (
                pos2(tick.x, frame.bottom() + 3.0),
                Align2::CENTER_TOP,
                format!("{} s", (time * 10.0).round() / 10.0),
            ),
        ] {
            painter.text(place, align, text, theme::SMALL, theme::DIM);
        }
    }
    let within = painter.with_clip_rect(frame.expand(1.0).intersect(ui.clip_rect()));
    let points = |curve: &[(f64, f32)]| Vec::from_iter(curve.iter().map(|it| at(it.0, it.1)));
    for method in Method::ALL.map(Some) {
        within.line(points(&curve(method)), (1.5, color(method)));
    }
    within.extend(egui::Shape::dashed_line(&points(&exact), (1.0, color(None)), 2.0, 6.0));
    within.vline(at(lesson.time(), top).x, frame.y_range(), (1.0, theme::ACCENT));
    for method in Method::ALL.into_iter().filter(|&method| lesson.fate(method).is_none()) {
        let now = at(lesson.time(), lesson.bob(Some(method)).energy);
        within.circle_filled(now, 3.0, color(Some(method)));
    }
}

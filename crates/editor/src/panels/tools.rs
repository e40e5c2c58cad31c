//! The tools that work on many keys at once.

use egui::{DragValue, Ui};
use inbetween_core::{
    Property,
    edit::{Edit, Scope},
};

use crate::{
    chrome::edit_keys,
    commands::Command,
    session::{Action, Session},
    widgets::{grouped, section, slider},
    workspace::Workspace,
};

pub(super) struct Tools {
    /// The slider that is being dragged, where it is, and what it works on.
    sliding: Option<(&'static str, f32, Scope)>,
    delay: f32,
    millimetres: f32,
    /// The session whose size that suits.
    session: u64,
}

impl Default for Tools {
    fn default() -> Self {
        Self { sliding: None, delay: 2.0, millimetres: 0.0, session: 0 }
    }
}

impl Tools {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = workspace.session.as_mut() else { return };
        if std::mem::replace(&mut self.session, session.id) != session.id {
            // A thousandth of its size, as a round number.
            self.millimetres = format!("{:.0e}", session.stage.size()).parse().unwrap_or(1.0);
        }
        ui.add_space(8.0);
        let Some((clip, _)) = session.clip().filter(|(_, clip)| !clip.tracks.is_empty()) else {
            return drop(ui.weak("These tools work on the keys of a clip, once it has some."));
        };
        ui.weak(match session.keys.count() {
            0 => format!("Working on the {} curves in view.", grouped(session.channels().len())),
            count => format!("Working on the {} selected keys.", grouped(count)),
        });
        section(ui, "Drag to apply");
        let time = session.key_time(Property::Translation(0));
        let tip = "Keys the playhead between the key before (0) and the key after (1)";
        self.spring(ui, session, ("Breakdown", tip), [-0.25, 0.5, 1.25], |scope, share| {
            Edit::Breakdown { scope, time, share }
        });
        let tip = "Multiplies how far keys are from their mean";
        self.spring(ui, session, ("Exaggerate", tip), [0.0, 1.0, 2.0], |scope, factor| {
            Edit::Exaggerate { scope, factor }
        });
        let tip = "Takes jitter out of dense keys";
        self.spring(ui, session, ("Smooth", tip), [0.0, 0.0, 20.0], |scope, passes| Edit::Smooth {
            scope,
            passes: passes.round() as u32,
        });

        section(ui, "Overlap");
        ui.horizontal_wrapped(|ui| {
            ui.add(
                DragValue::new(&mut self.delay)
                    .range(0.1..=100.0)
                    .speed(0.05)
                    .max_decimals(1)
                    .suffix(" frames"),
            );
            let button = ui.add_enabled(
                session.focus.selected.is_some(),
                egui::Button::new("Delay Down the Chain"),
            );
            let button = button.on_hover_text(
                "Each level below the selected node lags this much behind the one above",
            );
            if let Some(node) = session
                .focus
                .selected
                .filter(|_| button.on_disabled_hover_text("Select the top of a chain").clicked())
            {
                let delay = self.delay / session.playback.rate().0 as f32;
                session.edit(
                    "Delay Down the Chain",
                    Edit::Overlap { clip: clip.into(), node: node.into(), delay },
                );
            }
        });
        section(ui, "Fewer or more keys");
        ui.horizontal_wrapped(|ui| {
            let speed = 0.02 * self.millimetres;
            ui.add(
                DragValue::new(&mut self.millimetres).range(0.001..=1e6).speed(speed).suffix(" mm"),
            )
            .on_hover_text("No vertex will end up further than this from where it was");
            if ui.button("Simplify").on_hover_text("Few Bézier keys in place of many").clicked() {
                edit_keys(workspace, "Simplify", |scope| Edit::Simplify {
                    scope,
                    error: self.millimetres / 1000.0,
                });
            }
            Command::Bake.button(ui, workspace);
        });
        section(ui, "Rotations");
        Command::EulerFilter.button(ui, workspace);
    }

    /// A slider that edits as it is dragged from its place of rest, and springs back.
    fn spring(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        (name, tip): (&'static str, &str),
        [least, rest, most]: [f32; 3],
        edit: impl Fn(Scope, f32) -> Edit,
    ) {
        let held = self.sliding.take_if(|(other, ..)| *other == name);
        let (mut value, scope) =
            held.map_or((rest, None), |(_, value, scope)| (value, Some(scope)));
        let response = slider(ui, name, &mut value, least..=most, "").on_hover_text(tip);
        let is_held = response.is_pointer_button_down_on();
        let changed = response.changed() || (is_held && scope.is_none());
        let Some(scope) = scope.or_else(|| session.scope().filter(|_| changed)) else { return };
        if changed {
            session.preview(Action::new(name, [edit(scope.clone(), value)]));
        }
        if is_held {
            self.sliding = Some((name, value, scope));
        }
    }
}

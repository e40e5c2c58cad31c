//! The curve editor's own controls: the selected key's frame and value, tangents, and the view.

use egui::{DragValue, Ui};
use inbetween_core::{
    Tangent,
    edit::{Channel, Edit, Scope},
};

use super::{graph::Graph, transport::caption};
use crate::{
    chrome::{
        TANGENTS, easing_menu, extrapolation_menu, rotation_menu, set_tangents, set_weighted,
    },
    commands::Command,
    session::{Action, Session},
    widgets::unit,
    workspace::Workspace,
};

#[derive(Default)]
pub(super) struct KeyBar {
    /// While a field is dragged: what it started at, and on which keys.
    dragged: Option<(f32, Scope)>,
}

impl KeyBar {
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, graph: &mut Graph) {
        let has_curves = workspace.can_run(Command::SelectAllKeys);
        let Some(session) = &mut workspace.session else { return };
        let first = session
            .keys
            .iter()
            .next()
            .and_then(|(channel, runs)| Some((channel, runs.extent()?.start)));
        let key = first.and_then(|(channel, key)| {
            Some(session.clip()?.1.track(channel.property)?.lane(channel.component).key(key))
        });
        ui.add_space(-8.0);
        self.fields(ui, session, graph, first);
        ui.add_space(12.0);
        ui.add_enabled_ui(has_curves, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            for (tangent, label, tip) in TANGENTS {
                let is_on = key.is_some_and(|key| {
                    if tangent == Tangent::Broken {
                        key.tangents.contains(&tangent)
                    } else {
                        key.tangents == [tangent; 2]
                    }
                });
                if ui.add(egui::Button::new(label).selected(is_on)).on_hover_text(tip).clicked() {
                    set_tangents(workspace, tangent, label);
                }
            }
            let weighted = key.is_some_and(|key| key.weights.is_some());
            ui.add_space(4.0);
            if ui
                .add(egui::Button::new("Weighted").selected(weighted))
                .on_hover_text("The handles' lengths can be dragged too")
                .clicked()
            {
                set_weighted(workspace, !weighted);
            }
            ui.add_space(10.0);
            for (title, menu) in [
                ("Easing", easing_menu as fn(&mut Ui, &mut Workspace)),
                ("Cycle", extrapolation_menu),
                ("Rotation", rotation_menu),
            ] {
                ui.menu_button(title, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    menu(ui, workspace);
                });
            }
        });
        ui.add_space(10.0);
        for (on, label, tip) in [
            (&mut graph.normalised, "Normalise", "Scale each curve to fill the view"),
            (&mut graph.shows_speed, "Speed Graph", "Show how fast each property changes"),
        ] {
            *on ^= ui.add(egui::Button::new(label).selected(*on)).on_hover_text(tip).clicked();
        }
    }

    /// They show the first selected key, and move the others by as much as it.
    fn fields(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        graph: &Graph,
        first: Option<(Channel, usize)>,
    ) {
        let (rate, scale) = (
            session.playback.rate().0 as f32,
            first.map_or(1.0, |(channel, _)| unit(channel.property)),
        );
        let shown = first.and_then(|(channel, key)| {
            let trace = graph.traces.get(channel)?;
            Some([
                (trace.times.get(key)? * rate * 1000.0).round() / 1000.0,
                trace.values[key] * scale,
            ])
        });
        let mut is_dragged = false;
        for (which, name) in ["Key at", "Value"].into_iter().enumerate() {
            let (name, old) = (caption(ui, name), shown.map_or(0.0, |shown| shown[which]));
            let mut number = old;
            let field = DragValue::new(&mut number)
                .speed([0.1, 0.005 * scale.max(2.0)][which])
                .max_decimals(3)
                .update_while_editing(false);
            ui.spacing_mut().interact_size.x = [44.0, 60.0][which];
            let response = ui.add_enabled(shown.is_some(), field).labelled_by(name);
            is_dragged |= response.dragged();
            let Some((clip, _)) =
                session.clip().filter(|_| response.changed() && (number - old).abs() > 5e-4)
            else {
                continue;
            };
            let is_alike = |channel: &Channel| which == 0 || unit(channel.property) == scale;
            let picks = session
                .keys
                .iter()
                .map(|(channel, _)| channel)
                .filter(is_alike)
                .map(|channel| graph.pick(session, channel));
            let (start, scope) =
                self.dragged.get_or_insert_with(|| (old, Scope::new(clip, picks))).clone();
            let by = if which == 0 && response.dragged() {
                (number - start).round()
            } else {
                number - start
            };
            let [time, value] = [[by.max(-start) / rate, 0.0], [0.0, by / scale]][which];
            session.preview(Action::new(
                "Move Keys",
                [Edit::MoveKeys { scope, time, value, copy: false }],
            ));
        }
        self.dragged.take_if(|_| !is_dragged);
    }
}

//! The motion graph of the scene's clips, and walking it along a path.

mod matrix;
mod takes;

use std::sync::Arc;

use egui::{RichText, Ui};
use glam::Vec2;
use inbetween_motion::{
    Progress,
    graph::{Fate, Graph, Joining, Walk, Walking},
};

use self::{matrix::Matrix, takes::Takes};
use super::{
    survey::Survey,
    trial::{Base, Trial},
};
use crate::{
    chrome::Wanted,
    session::Session,
    theme,
    widgets::{grouped, slider},
    workspace::Workspace,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Part {
    #[default]
    Takes,
    Matrix,
    Path,
}

#[derive(Default)]
pub(super) struct GraphPage {
    part: Part,
    takes: Takes,
    /// Of a version of the takes.
    survey: Survey<(u64, Joining), Graph>,
    joining: Joining,
    walking: Walking,
    matrix: Matrix,
    /// The path as the page last saw it.
    path: Vec<Vec2>,
    /// Whether the graph is newer than the walk.
    is_rebuilt: bool,
    trial: Trial<Walk>,
}

/// A slider for a setting that has its usual value until it is moved. `unit` is what one of it is on show.
fn setting(
    ui: &mut Ui,
    name: &str,
    (own, usual): (&mut Option<f32>, Option<f32>),
    most: f32,
    unit: f32,
) -> egui::Response {
    let mut shown = own.or(usual).unwrap_or(0.0) * unit;
    let response = slider(ui, name, &mut shown, 0.0..=most, "");
    if response.changed() {
        *own = Some((shown / unit).clamp(1e-3, 1e3));
    }
    response
}

impl GraphPage {
    pub(super) fn is_busy(&self) -> bool {
        self.takes.is_busy() || self.survey.is_busy() || self.trial.is_busy()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let Some(session) = &mut workspace.session else { return };
        session.guides.graph_page.note(ui.ctx());
        ui.horizontal(|ui| {
            for part in [Part::Takes, Part::Matrix, Part::Path] {
                ui.selectable_value(&mut self.part, part, format!("{part:?}"));
            }
        });
        self.takes.keep_adding(ui, session);
        let (version, clips) = self.takes.chosen(session);
        let (joining, has_takes) = (self.joining, !clips.is_empty());
        let is_new = self.survey.keep_up(ui, (version, joining), || {
            let document = session.document();
            move |progress: &Progress| Graph::build(document, &clips, joining, progress)
        });
        if has_takes {
            self.survey.show_problem(ui);
        }
        self.is_rebuilt |= is_new;
        session.guides.is_drawing &= self.part == Part::Path;
        let graph = self.survey.result().cloned();
        let mut wanted = None;
        match (self.part, graph) {
            (Part::Matrix, Some(graph)) => self.join(ui, &graph),
            (Part::Path, Some(graph)) => wanted = self.walk(ui, session, &graph),
            (_, graph) => wanted = self.takes.show(ui, session, graph.as_deref()),
        }
        wanted.into_iter().for_each(|wanted| workspace.choose(wanted));
    }

    fn join(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let threshold = (&mut self.joining.threshold, Some(graph.threshold()));
        setting(ui, "Threshold, cm", threshold, 25.0, 100.0)
            .on_hover_text("The greatest distance between two poses that a transition may join");
        let [kept, all, cuts] =
            [graph.count(Fate::Kept), graph.frames(), graph.transitions().len()].map(grouped);
        let summary = format!("{cuts} transitions join {kept} of {all} frames");
        ui.label(RichText::new(summary).small().color(theme::DIM));
        self.matrix.show(ui, graph);
    }

    fn walk(&mut self, ui: &mut Ui, session: &mut Session, graph: &Arc<Graph>) -> Option<Wanted> {
        let (mut wanted, mut changed) = (None, std::mem::take(&mut self.is_rebuilt));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let draw = ui.add(egui::Button::new("Draw").selected(session.guides.is_drawing));
            if draw.on_hover_text("Click or drag on the floor. Drag a point to move it").clicked() {
                session.guides.is_drawing ^= true;
                if session.guides.is_drawing && session.guides.path.is_empty() {
                    session.camera.survey(&session.stage, 4.0 * graph.size());
                }
            }
            let path = &mut session.guides.path;
            let mut button = |name: &str, is_on: bool, help: &str| {
                ui.add_enabled(is_on, egui::Button::new(name)).on_hover_text(help).clicked()
            };
            if button("Back", !path.is_empty(), "Takes the last point away") {
                path.pop();
            }
            if button("Clear", !path.is_empty(), "Takes every point away") {
                path.clear();
            }
            if button("Load…", true, "Reads a line of x z for each point") {
                wanted = Some(Wanted::Path { written: false });
            }
            if button(
                "Save…",
                path.len() > 1,
                "Writes the file that `inbetween graph --path` takes",
            ) {
                wanted = Some(Wanted::Path { written: true });
            }
        });
        let usual = graph.usual_walking();
        let speed = setting(ui, "Speed, m/s", (&mut self.joining.speed, graph.speed()), 5.0, 1.0);
        speed.on_hover_text(
            "The speed to prefer. Where walks and runs do not join up, it chooses between them",
        );
        let bend = setting(
            ui,
            "Bend, °/m",
            (&mut self.walking.bend, usual.bend),
            180.0,
            1f32.to_degrees(),
        );
        changed |= bend.on_hover_text("The most that a take may be bent toward the path").changed();
        let tolerance =
            setting(ui, "Tolerance, m", (&mut self.walking.tolerance, usual.tolerance), 3.0, 1.0);
        changed |=
            tolerance.on_hover_text("The farthest that the walk may be from the path").changed();
        if self.path != session.guides.path {
            (self.path, changed) = (session.guides.path.clone(), true);
        }
        self.trial.show(ui, session, "Walk", changed, |_| {
            let (graph, path, walking) = (graph.clone(), self.path.clone(), self.walking);
            move |base: &Base, progress: &Progress| match path.len() {
                0 | 1 => Err("draw a path on the floor first".into()),
                _ => graph.walk(&base.document, &path, walking, progress),
            }
        });
        let walk = self.trial.report.as_ref().filter(|_| self.trial.base().is_some());
        let track = walk.map_or(&[][..], |walk| &walk.track);
        if session.guides.track != track {
            session.guides.track = track.to_vec();
            ui.ctx().request_repaint();
        }
        walk.map(|walk| ui.label(RichText::new(walk.to_string()).small().color(theme::DIM)));
        wanted
    }
}

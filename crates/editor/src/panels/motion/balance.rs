//! The centre of mass and the momenta of the clip on the timeline, and correcting its flights.

use std::{collections::BTreeMap, sync::Arc};

use egui::{Rect, RichText, Sense, Ui};
use glam::Vec3;
use inbetween_motion::{
    Progress,
    balance::{Balance, GRAVITY, State},
};

use super::{
    survey::Survey,
    trial::{Base, Trial},
};
use crate::{
    panels::plot::Plot,
    session::Session,
    theme,
    widgets::{empty_state, section, slider},
};

pub(super) struct BalancePage {
    /// Of a revision of the document, a clip and a gravity.
    survey: Survey<(u64, usize, f32), Balance>,
    /// The clip, and how it was before the correction that is on show.
    listed: Option<(usize, Arc<Balance>)>,
    /// The flights that have been ticked or unticked, by their first frames.
    ticks: BTreeMap<usize, bool>,
    mass: f32,
    gravity: f32,
    /// Whether gravity has changed since the last survey came.
    is_reweighed: bool,
    trial: Trial<()>,
}

impl Default for BalancePage {
    fn default() -> Self {
        let (survey, ticks, trial) = Default::default();
        Self {
            survey,
            listed: None,
            ticks,
            mass: 70.0,
            gravity: GRAVITY,
            is_reweighed: false,
            trial,
        }
    }
}

impl BalancePage {
    pub(super) fn is_busy(&self) -> bool {
        self.survey.is_busy() || self.trial.is_busy()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((clip, _)) = session.clip() else {
            return empty_state(ui, "Choose a clip on the timeline to see its centre of mass.");
        };
        session.guides.balance_page.note(ui.ctx());
        let gravity = self.gravity;
        let is_new = self.survey.keep_up(ui, (session.revision, clip, gravity), || {
            let document = session.document();
            move |progress: &Progress| Balance::of(&document, clip, gravity, progress)
        });
        if is_new {
            session.guides.balance = self.survey.result().cloned();
        }
        self.survey.show_problem(ui);
        let Some(balance) = self.survey.result().cloned() else { return };
        if self.listed.as_ref().is_some_and(|listed| listed.0 != clip) {
            (self.listed, self.ticks, self.trial) = Default::default();
        }
        if self.listed.is_none() || self.trial.base().is_none() {
            self.listed = Some((clip, balance.clone()));
        }
        self.flights(ui, session, clip, is_new && self.is_reweighed);
        self.is_reweighed &= !is_new;
        ui.add_space(6.0);
        let masses = format!("The masses are from {}", balance.model.label());
        slider(ui, "Mass", &mut self.mass, 1.0..=200.0, " kg").on_hover_text(masses);
        self.is_reweighed |= slider(ui, "Gravity", &mut self.gravity, 0.0..=30.0, "")
            .on_hover_text("In m/s²")
            .changed();
        (self.mass, self.gravity) = (self.mass.clamp(1e-3, 1e6), self.gravity.clamp(0.0, 1e3));
        let mass = self.mass;
        plot(ui, session, &balance, "Centre of mass", "m", &[1], |it| it.centre);
        plot(ui, session, &balance, "Linear momentum", "kg m/s", &[0, 1, 2], |it| it.linear * mass);
        plot(ui, session, &balance, "Angular momentum", "kg m²/s", &[0, 1, 2], |it| {
            it.angular * mass
        });
    }

    fn flights(&mut self, ui: &mut Ui, session: &mut Session, clip: usize, mut changed: bool) {
        let Some((_, listed)) = &self.listed else { return };
        section(
            ui,
            if self.trial.base().is_some() { "Flights, before the correction" } else { "Flights" },
        );
        if listed.flights.is_empty() {
            ui.weak("The body never leaves the ground and lands again.");
            return;
        }
        let mut chosen = Vec::new();
        egui::ScrollArea::vertical().id_salt("flights").max_height(120.0).show(ui, |ui| {
            for (index, flight) in listed.flights.iter().enumerate() {
                let [off, on] = flight.frames;
                let mut is_ticked = self.ticks.get(&off).copied().unwrap_or(!flight.is_true);
                let verdict = if flight.is_true { "free" } else { "not free" };
                if ui.checkbox(&mut is_ticked, format!("Frames {off} to {on}: {verdict}")).changed()
                {
                    self.ticks.insert(off, is_ticked);
                    changed = true;
                }
                ui.label(RichText::new(format!("It {flight}")).small().color(theme::DIM));
                if let Some(warning) = flight.warning(self.gravity).filter(|_| is_ticked) {
                    ui.label(
                        RichText::new(crate::widgets::capitalised(&warning))
                            .small()
                            .color(theme::WARNING),
                    );
                }
                chosen.extend(is_ticked.then_some(index));
            }
        });
        let gravity = self.gravity;
        self.trial.show(ui, session, "Correction", changed, |_| {
            move |base: &Base, progress: &Progress| {
                if chosen.is_empty() {
                    return Err("tick a flight to correct".into());
                }
                let balance = Balance::of(&base.document, clip, gravity, progress)?;
                Ok((balance.correct(&base.document, &chosen, progress)?, ()))
            }
        });
    }
}

/// Some of X, Y and Z over the clip, with the flights shaded. Dragging in it scrubs.
fn plot(
    ui: &mut Ui,
    session: &mut Session,
    balance: &Balance,
    name: &str,
    unit: &str,
    axes: &[usize],
    value: impl Fn(&State) -> Vec3,
) {
    let (states, time) = (&balance.states, session.playback.time());
    let now = value(&states[((time * balance.rate).round() as usize).min(states.len() - 1)]);
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.label(RichText::new(name).font(theme::bold(12.0)).color(theme::BRIGHT));
        ui.label(RichText::new(unit).small().color(theme::DIM));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for axis in [2, 1, 0] {
                let number = format!("{:.2}", (now[axis] * 100.0).round() / 100.0 + 0.0);
                ui.add(
                    egui::Label::new(RichText::new(number).small().color(theme::AXES[axis]))
                        .truncate(),
                );
            }
        });
    });
    let mut plot = Plot::new(
        ui,
        &format!("Plot of the {}", name.to_lowercase()),
        74.0,
        Sense::CLICK | Sense::DRAG,
    );
    let stride = states.len().div_ceil(2 * plot.frame.width().max(1.0) as usize);
    let seconds = |frame: usize| frame as f64 / balance.rate;
    let samples = Vec::from_iter(
        (0..states.len()).step_by(stride).map(|it| (seconds(it), value(&states[it]))),
    );
    let values = || samples.iter().flat_map(|it| axes.iter().map(|&axis| it.1[axis]));
    let (least, most) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
    // Momenta are centred on zero, and a height on its own range.
    let middle = if axes.len() > 1 { 0.0 } else { least.midpoint(most) };
    let half = 1.08 * (most - middle).max(middle - least).max(0.01);
    plot.axes(ui, seconds(states.len() - 1).max(0.1), [middle - half, middle + half]);
    for flight in &balance.flights {
        let [from, to] = flight.frames.map(|frame| plot.at(seconds(frame), 0.0).x);
        let color = if flight.is_true { theme::ANIMATED } else { theme::HELD };
        plot.painter.rect_filled(
            Rect::from_x_y_ranges(from..=to, plot.frame.y_range()),
            0.0,
            color.gamma_multiply(0.16),
        );
    }
    for &axis in axes {
        plot.painter.line(
            samples.iter().map(|&(time, it)| plot.at(time, it[axis])).collect(),
            (1.3, theme::AXES[axis]),
        );
    }
    plot.playhead(time);
    if let Some(time) = plot.pressed_time() {
        session.playback.go_to(session.playback.rate().frame(time));
    }
}

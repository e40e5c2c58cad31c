//! The gestures that the dope sheet and the curve editor share.

use egui::{Pos2, Rect, Response, Ui};
use inbetween_core::{
    Property,
    edit::{Edit, Scope, Selection, Side},
};

use super::scale::Scale;
use crate::{
    commands::Command,
    modal::{Modal, Progress},
    session::{Action, Session},
    theme,
};

/// A drag that strays less than this across, or up and down, keeps its time, or its value.
const PLAY: egui::Vec2 = egui::vec2(6.0, 3.0);

/// Some selected keys, what a point up the screen adds to their values, and what a typed unit does.
pub(super) type Lift = (Scope, f32, f32);

pub(super) enum Gesture {
    Box(Pos2),
    Keys(KeyDrag),
    Handle(HandleDrag),
}

pub(super) struct KeyDrag {
    modal: Modal,
    command: Command,
    scope: Scope,
    lifts: Vec<Lift>,
    earliest: f32,
    /// The playhead, which scaling is about.
    pivot: f32,
}

pub(super) struct HandleDrag {
    pub(super) modal: Modal,
    pub(super) scope: Scope,
    pub(super) side: Side,
    /// Where its key is, on screen.
    pub(super) key: Pos2,
    pub(super) value_per_point: f32,
    /// To the neighbouring key, if the handle's length counts.
    pub(super) seconds: Option<f32>,
}

/// Shift adds to the selection, and Ctrl takes away from it.
pub(super) fn select(ui: &Ui, session: &mut Session, keys: &Selection, toggles: bool) {
    let modifiers = ui.input(|input| input.modifiers);
    let is_within = || {
        keys.iter()
            .all(|(channel, runs)| runs.keys().all(|key| session.keys.contains(channel, key)))
    };
    if modifiers.command || (modifiers.shift && toggles && is_within()) {
        session.keys.remove(keys);
    } else if modifiers.shift {
        session.keys.merge(keys);
    } else {
        session.keys = keys.clone();
    }
}

impl Gesture {
    pub(super) fn is_modal(&self) -> bool {
        !matches!(self, Self::Box(_))
    }

    /// Moves, copies or scales the selected keys.
    pub(super) fn of_keys(
        session: &Session,
        command: Command,
        modal: Modal,
        lifts: Vec<Lift>,
    ) -> Option<Self> {
        let (earliest, pivot) =
            (session.selected_span()?[0], session.key_time(Property::Translation(0)));
        let lifts = if command == Command::MoveKeys { lifts } else { Vec::new() };
        Some(Self::Keys(KeyDrag {
            modal,
            command,
            scope: session.scope()?,
            lifts,
            earliest,
            pivot,
        }))
    }

    /// What a command or a drag begins, given the keys that are under a point.
    pub(super) fn begin(
        ui: &Ui,
        response: &Response,
        session: &mut Session,
        wish: Option<Command>,
        under: impl FnOnce(&Session, Pos2) -> Selection,
        lifts: impl FnOnce(&Session) -> Vec<Lift>,
    ) -> Option<Self> {
        if let Some(command @ (Command::MoveKeys | Command::ScaleKeys | Command::DuplicateKeys)) =
            wish
        {
            return Self::of_keys(
                session,
                command,
                Modal::new(ui.input(|input| input.pointer.latest_pos()), false),
                lifts(session),
            );
        }
        let origin = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| response.drag_started_by(egui::PointerButton::Primary))?;
        let keys = under(session, origin);
        let Some((channel, runs)) = keys.iter().next() else { return Some(Self::Box(origin)) };
        if !runs.keys().all(|key| session.keys.contains(channel, key)) {
            session.keys = keys;
        }
        Self::of_keys(session, Command::MoveKeys, Modal::new(Some(origin), true), lifts(session))
    }

    /// Goes on with a gesture, and ends it when it is over. Returns a box that has been let go.
    pub(super) fn go_on(
        slot: &mut Option<Self>,
        ui: &Ui,
        canvas: Rect,
        scale: &Scale,
        session: &mut Session,
    ) -> Option<Rect> {
        let (progress, action) = match slot.as_mut()? {
            Self::Box(origin) => {
                let (pointer, is_down) =
                    ui.input(|input| (input.pointer.latest_pos(), input.pointer.primary_down()));
                let rect = Rect::from_two_pos(*origin, pointer.unwrap_or(*origin));
                ui.painter_at(canvas).rect(
                    rect,
                    0.0,
                    theme::ACCENT.gamma_multiply(0.12),
                    (1.0, theme::ACCENT),
                    egui::StrokeKind::Inside,
                );
                return slot.take_if(|_| !is_down).map(|_| rect);
            }
            Self::Keys(drag) => {
                drag.modal.shield(ui);
                let progress = drag.modal.update(ui);
                let (action, caption) = drag.action(ui, scale);
                drag.modal.caption(ui, canvas, &caption);
                (progress, action)
            }
            Self::Handle(drag) => (drag.modal.update(ui), drag.action(scale)),
        };
        if ui.input(|input| !input.events.is_empty()) {
            session.preview(action);
        }
        session.conclude(progress);
        slot.take_if(|_| progress != Progress::Going);
        None
    }
}

impl KeyDrag {
    fn action(&self, ui: &Ui, scale: &Scale) -> (Action, String) {
        let ([from, to], modifiers, rate) =
            (self.modal.travel(), ui.input(|input| input.modifiers), scale.rate.0);
        let (scope, snaps, typed) = (self.scope.clone(), !modifiers.command, self.modal.amount());
        if self.command == Command::ScaleKeys {
            let centre = scale.x(self.pivot.into());
            let dragged = if (from.x - centre).abs() < 20.0 {
                ((to.x - from.x) / 150.0).exp()
            } else {
                (to.x - centre) / (from.x - centre)
            };
            let most = if self.earliest < self.pivot {
                self.pivot / (self.pivot - self.earliest)
            } else {
                1e3
            };
            let factor = typed.unwrap_or(dragged).min(most).clamp(0.01, 1e3);
            let edit =
                Edit::ScaleKeys { scope, about: self.pivot, factor, snap: snaps.then_some(rate) };
            return (
                Action::new("Scale Keys", [edit]),
                format!("Scale about the playhead  {factor:.2}×"),
            );
        }
        let by = to - from;
        let by_hand = (modifiers.shift && self.command == Command::MoveKeys)
            .then(|| usize::from(by.y.abs() > by.x.abs()));
        let axis =
            self.modal.axis.or(by_hand).or(typed.map(|_| 0)).filter(|_| !self.lifts.is_empty());
        let moves = |along: usize| {
            axis.is_none_or(|axis| axis.min(1) == along)
                && (typed.is_some() || by[along].abs() >= PLAY[along])
        };
        let frames = typed.map_or(f64::from(by.x) / scale.points_per_second() * rate, f64::from)
            * f64::from(moves(0));
        let first = f64::from(self.earliest) * rate;
        let frames = if snaps && typed.is_none() {
            frames.round().max(-(first + 1e-3).floor())
        } else {
            frames.max(-first)
        } + 0.0;
        let lift = |(scope, per_point, per_unit): &Lift| Edit::MoveKeys {
            scope: scope.clone(),
            time: 0.0,
            value: typed.map_or(-by.y * per_point, |typed| typed * per_unit),
            copy: false,
        };
        let copy = self.command == Command::DuplicateKeys;
        let edits = self.lifts.iter().filter(|_| moves(1)).map(lift).chain([Edit::MoveKeys {
            scope,
            time: (frames / rate) as f32,
            value: 0.0,
            copy,
        }]);
        let name = if copy { "Duplicate Keys" } else { "Move Keys" };
        let lifted = match (&self.lifts[..], moves(1)) {
            ([(_, per_point, per_unit)], true) => {
                format!("  {:+.3}", typed.unwrap_or(-by.y * per_point / per_unit))
            }
            _ => String::new(),
        };
        (
            Action::new(name, edits),
            format!("{name}  {:+} frames{lifted}", (frames * 100.0).round() / 100.0),
        )
    }
}

impl HandleDrag {
    fn action(&self, scale: &Scale) -> Action {
        let (reach, outward) =
            (self.modal.travel()[1] - self.key, if self.side == Side::Out { 1.0 } else { -1.0 });
        let seconds = (reach.x * outward).max(1.0) / scale.points_per_second() as f32;
        let (slope, weight) = (
            -reach.y * self.value_per_point / (seconds * outward),
            self.seconds.map(|whole| (seconds / whole).clamp(0.01, 1.0)),
        );
        Action::new(
            "Move Handle",
            [Edit::SetHandle { scope: self.scope.clone(), side: self.side, slope, weight }],
        )
    }
}

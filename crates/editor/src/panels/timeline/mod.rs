//! The dope sheet and the curve editor, with the clips, the transport and the ruler that they share.

mod bars;
mod clips;
mod drag;
mod footer;
mod graph;
mod key_bar;
mod keys;
mod rows;
mod ruler;
mod scale;
mod sheet;
mod transport;

use egui::{Rect, Sense, Ui};
use inbetween_core::{Playing, Property, edit::Stale};

use self::{
    clips::ClipList, drag::Gesture, graph::Graph, key_bar::KeyBar, rows::Rows, scale::Scale,
};
use crate::{
    commands::Command, session::Session, theme, widgets::empty_state, workspace::Workspace,
};

const RULER: f32 = 30.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Sheet,
    Curves,
}

#[derive(Default)]
pub(crate) struct Timeline {
    /// The session and the clips that are in view.
    subject: Option<(u64, Playing)>,
    clips: ClipList,
    rows: Rows,
    graph: Graph,
    key_bar: KeyBar,
    gesture: Option<(Mode, Gesture)>,
    /// The seconds in view. They stay as they are while keys are edited.
    seconds: [f64; 2],
    last_time: f64,
    /// Whether the scene simulated anything when the view was last fitted.
    simulates: bool,
    /// How many strips the clip had then.
    strips: usize,
}

impl Timeline {
    pub(crate) fn is_busy(&self) -> bool {
        self.graph.traces.is_behind
    }

    pub(crate) fn forget(&mut self, stale: &Stale) {
        if stale.tracks || stale.objects {
            self.rows.forget();
        }
        if let Some((_, Playing::Clip(clip))) = self.subject {
            self.graph.traces.forget(clip, stale);
        }
    }

    /// Ends the frame. A gesture whose panel was not shown is over.
    pub(crate) fn settle(&mut self, session: &Session) {
        self.gesture.take_if(|(_, gesture)| gesture.is_modal() && !session.editing.is_modal);
    }

    pub(crate) fn look_at(&mut self, seconds: [f64; 2]) {
        self.seconds = seconds;
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, mode: Mode) {
        if workspace.session.is_none() {
            return;
        }
        let width = ui.available_width();
        let list = egui::Panel::left(ui.make_persistent_id("clips"))
            .frame(egui::Frame::new().inner_margin(6.0))
            .size_range(100.0..=(0.5 * width).max(100.0));
        list.default_size((0.14 * width).min(260.0)).show(ui, |ui| self.clips.show(ui, workspace));
        // In a narrow panel the bars scroll, as more lines would take the ruler's room.
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::horizontal().show(ui, |ui| {
            egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 4)).show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::vec2(2.0, 4.0);
                ui.horizontal(|ui| transport::show(ui, workspace));
                if mode == Mode::Curves {
                    ui.horizontal(|ui| self.key_bar.show(ui, workspace, &mut self.graph));
                }
            });
        });
        let area = ui.available_rect_before_wrap();
        if area.width() > 200.0 && area.height() > RULER + rows::ROW {
            self.body(ui, area, workspace, mode);
        }
    }

    fn body(&mut self, ui: &mut Ui, area: Rect, workspace: &mut Workspace, mode: Mode) {
        let is_in_charge = workspace.keys_panel == mode;
        let for_keys = |wish: &mut Command| is_in_charge && crate::actions::tool(*wish).is_none();
        let (wish, Some(session)) = (workspace.wish.take_if(for_keys), &mut workspace.session)
        else {
            return;
        };
        let subject = Some((session.id, session.playback.playing()));
        if self.subject != subject {
            (self.subject, self.rows, self.gesture) = (subject, Rows::default(), None);
            (self.seconds, self.graph) = (Scale::whole(&session.playback), self.graph.emptied());
        }
        let now =
            (session.simulation.is_on(), session.clip().map_or(0, |(_, clip)| clip.strips.len()));
        if now != (self.simulates, self.strips) {
            (self.simulates, self.strips) = now;
            self.seconds = Scale::whole(&session.playback);
        }
        let (names, track) =
            area.split_left_right_at_x(area.left() + (0.17 * area.width()).clamp(120.0, 260.0));
        let (ruler, below) = track.split_top_bottom_at_y(track.top() + RULER);
        let (canvas, footer) = below.split_top_bottom_at_y(
            below.bottom() - footer::height(session).min(below.height() - rows::ROW),
        );
        let has_keys = session.clip().is_some_and(|(_, clip)| !clip.tracks.is_empty());
        let room = if has_keys { 0.6 * canvas.height() } else { canvas.height() - rows::ROW };
        let height =
            if mode == Mode::Sheet { bars::height(session).min(room).max(0.0) } else { 0.0 };
        let (bars, canvas) = canvas.split_top_bottom_at_y(canvas.top() + height);
        let scale = self.navigate(ui, track, ruler, session, wish, mode);
        ruler::paint_background(&ui.painter_at(track), ruler, below, &scale, &session.playback);
        ruler::cached_spans(ui, ruler, &scale, &session.simulation.progress.cached);
        if ruler::scrub(ui, ruler, &scale, &mut session.playback) {
            self.seconds = Scale::whole(&session.playback);
        }
        ruler::paint_playhead(&ui.painter_at(track), track, &scale, &session.playback);

        let response =
            ui.interact(canvas, ui.make_persistent_id("keys"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(
                egui::Role::Canvas,
                true,
                if mode == Mode::Sheet { "Dope sheet" } else { "Curve editor" },
            )
        });
        let (header, list) = (
            names.with_max_y(ruler.bottom()),
            Rect::from_x_y_ranges(names.x_range(), canvas.y_range()),
        );
        self.rows.show(
            ui,
            header,
            list,
            if mode == Mode::Sheet { list.union(canvas) } else { list },
            session,
        );
        let mut gesture = self.gesture.take_if(|(own, _)| *own == mode).map(|(_, gesture)| gesture);
        match mode {
            Mode::Sheet => {
                sheet::show(ui, &response, &scale, &self.rows, session, &mut gesture, wish)
            }
            Mode::Curves => self.graph.show(ui, &response, &scale, session, &mut gesture, wish),
        }
        self.gesture = gesture.map(|gesture| (mode, gesture)).or(self.gesture.take());
        bars::show(ui, bars, names.x_range(), &scale, workspace);
        footer::show(ui, footer, names.x_range(), &scale, workspace);
        let Some(session) = &mut workspace.session else { return };
        bars::accept(ui, track, bars, &scale, session);
        if bars.is_positive() {
            ui.painter_at(bars).vline(
                scale.x(session.playback.time()),
                bars.y_range(),
                (1.5, theme::ACCENT),
            );
        }
        if session.stage.document().clips.is_empty()
            || session
                .clip()
                .is_some_and(|(_, clip)| clip.tracks.is_empty() && clip.strips.is_empty())
        {
            let hint = format!(
                "No keys yet. Select something, and press {} to key it.",
                Command::KeySelected.shortcut_text(ui.ctx())
            );
            empty_state(&mut ui.new_child(egui::UiBuilder::new().max_rect(canvas)), &hint);
        }
        let painter = ui.painter_at(track);
        if session.clip().is_some_and(|(_, clip)| clip.warp().is_some()) {
            let shown = scale.x(session.key_time(Property::Translation(0)).into());
            painter.extend(egui::Shape::dashed_line(
                &[egui::pos2(shown, canvas.top()), egui::pos2(shown, canvas.bottom())],
                (1.5, theme::ACCENT),
                4.0,
                4.0,
            ));
        }
        if self.gesture.is_none() {
            response.context_menu(|ui| crate::chrome::keys_menu(ui, workspace));
        }
    }

    fn navigate(
        &mut self,
        ui: &Ui,
        track: Rect,
        ruler: Rect,
        session: &Session,
        wish: Option<Command>,
        mode: Mode,
    ) -> Scale {
        let (time, [start, end]) = (session.playback.time(), self.seconds);
        // The view turns the page when the playhead moves out of it.
        if std::mem::replace(&mut self.last_time, time) != time
            && !(start - 1e-3..=end + 1e-3).contains(&time)
            && ui.ctx().dragged_id().is_none()
        {
            let last = Scale::whole(&session.playback)[1].max(
                time + 0.2 * (end - start) * f64::from(time > session.playback.seconds()[1] + 1e-3),
            );
            let first =
                if time > end { time.min(last - (end - start)) } else { time - (end - start) }
                    .max(0.0);
            // A view of the whole clip stays one when the playhead goes on past the clip's end.
            let shows_all = start <= 0.0 && end + 1e-3 >= session.playback.seconds()[1];
            self.seconds = if shows_all { [0.0, 1.1 * time] } else { [first, first + end - start] };
        }
        match (wish, wish.and_then(|_| session.selected_span())) {
            (Some(Command::FrameSelectedKeys), Some([first, last])) => {
                let margin = (0.1 * f64::from(last - first)).max(4.0 / session.playback.rate().0);
                self.seconds = [(f64::from(first) - margin).max(0.0), f64::from(last) + margin];
            }
            (Some(Command::FrameKeys | Command::FrameSelectedKeys), _) => {
                self.seconds = Scale::whole(&session.playback)
            }
            _ => {}
        }
        let mut scale = Scale::new(track.x_range(), session.playback.rate(), self.seconds);
        if ui.rect_contains_pointer(track) && self.gesture.is_none() {
            scale.navigate(ui, if mode == Mode::Curves { track } else { ruler });
            self.seconds = scale.seconds();
        }
        scale
    }
}

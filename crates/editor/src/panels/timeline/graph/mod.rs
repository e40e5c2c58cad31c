//! The curve editor.

mod picking;
mod plot;
mod speed;
mod traces;

use std::collections::HashMap;

use egui::{Align2, Color32, Mesh, Rect, Response, Ui, pos2};
use inbetween_core::{
    Clip,
    edit::{Channel, Selection},
};

use self::{
    plot::{Detail, Plot},
    traces::{NO_RANGE, Traces, widen},
};
use super::{
    drag::{Gesture, select},
    rows::channel_color,
    scale::Scale,
};
use crate::{
    commands::Command,
    session::Session,
    theme,
    widgets::{grouped, unit},
};

/// More curves than this could not be told apart.
const MOST_CURVES: usize = 600;
/// The columns of all the curves together, and their keys.
const COLUMNS: f32 = 30_000.0;
const DOTS: usize = 8000;

#[derive(Default)]
pub(super) struct Graph {
    pub(super) traces: Traces,
    /// Each curve is scaled to fill the view.
    pub(super) normalised: bool,
    pub(super) shows_speed: bool,
    /// From the bottom of the view to its top.
    values: [f32; 2],
    /// What the view was last fitted to.
    fitted: Option<(Vec<Channel>, [bool; 2])>,
    /// The middle and half the height of each curve. They stay as they are during a drag.
    norms: HashMap<Channel, [f32; 2]>,
}

impl Graph {
    /// For another clip.
    pub(super) fn emptied(&self) -> Self {
        Self { normalised: self.normalised, shows_speed: self.shows_speed, ..Self::default() }
    }

    /// A value is shown as `(value - offset) * factor`.
    fn showing(&self, channel: Channel) -> [f32; 2] {
        let norm = self.norms.get(&channel).filter(|_| self.normalised);
        norm.map_or([0.0, unit(channel.property)], |&[middle, half]| [middle, half.recip()])
    }

    fn plots<'a>(
        &'a self,
        clip: &'a Clip,
        channels: &[(usize, Channel)],
        scale: &'a Scale,
        canvas: Rect,
    ) -> Vec<Plot<'a>> {
        let per_unit = -canvas.height() / (self.values[1] - self.values[0]);
        let plot = |&(place, channel): &(usize, Channel)| {
            let ([offset, factor], trace) = (
                self.showing(channel),
                self.traces.get(channel).filter(|trace| !trace.times.is_empty())?,
            );
            let origin = canvas.bottom() - (self.values[0] + offset * factor) * per_unit;
            Some(Plot {
                channel,
                track: &clip.tracks[place],
                trace,
                scale,
                origin,
                rise: factor * per_unit,
            })
        };
        channels.iter().filter_map(plot).collect()
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        response: &Response,
        scale: &Scale,
        session: &mut Session,
        gesture: &mut Option<Gesture>,
        wish: Option<Command>,
    ) {
        let (canvas, document, mut channels) =
            (response.rect, session.document(), session.channels());
        let Some(clip) = session.clip().map(|(index, _)| &document.clips[index]) else { return };
        if ui.rect_contains_pointer(canvas) {
            session.sees_all_tracks = false;
        }
        let note = |text: &str| {
            ui.painter_at(canvas).text(
                canvas.center_bottom() - egui::vec2(0.0, 6.0),
                Align2::CENTER_BOTTOM,
                text,
                theme::SMALL,
                theme::DIM,
            );
        };
        if channels.len() > MOST_CURVES {
            note(&format!(
                "The first {MOST_CURVES} of {} curves. Select or filter to see others",
                grouped(channels.len())
            ));
            channels.truncate(MOST_CURVES);
        } else if channels.is_empty() && !clip.tracks.is_empty() {
            note("The selection has no keys. Click Summary to see every curve");
        }
        let places = Vec::from_iter(channels.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0));
        self.traces.refresh(places.iter().map(|&place| &clip.tracks[place]));
        if self.traces.is_behind {
            ui.ctx().request_repaint();
        }
        if !session.is_mid_gesture() {
            self.measure(&channels);
        }
        let subject = Some((
            channels.iter().map(|&(_, channel)| channel).collect(),
            [self.normalised, self.shows_speed],
        ));
        let refits = matches!(wish, Some(Command::FrameKeys | Command::FrameSelectedKeys))
            || (self.fitted != subject && gesture.is_none());
        if refits {
            self.fitted = subject.filter(|_| !self.traces.is_behind);
        }
        if self.shows_speed {
            return self.show_speeds(ui, canvas, scale, session, &places, refits);
        }
        if refits {
            self.fit(
                &channels,
                clip,
                scale,
                Some(&session.keys)
                    .filter(|keys| wish == Some(Command::FrameSelectedKeys) && !keys.is_empty()),
            );
        }
        self.navigate(ui, canvas);
        let plots = self.plots(clip, &channels, scale, canvas);
        if gesture.is_none() {
            *gesture = self.react(ui, response, session, &plots, wish);
        }
        self.paint_grid(ui, canvas);
        self.paint(ui, response, session, &plots);
        if let Some(boxed) = Gesture::go_on(gesture, ui, canvas, scale, session) {
            let mut keys = Selection::default();
            for plot in plots.iter().filter(|plot| !plot.track.locked) {
                let inside = plot
                    .trace
                    .between(scale.times(boxed.x_range()))
                    .filter(|&key| boxed.y_range().contains(plot.y(plot.trace.values[key])));
                keys.add(plot.channel, inside.map(|key| key..key + 1));
            }
            select(ui, session, &keys, false);
        }
    }

    fn measure(&mut self, channels: &[(usize, Channel)]) {
        for (channel, trace) in channels
            .iter()
            .filter(|_| self.normalised)
            .filter_map(|&(_, channel)| Some((channel, self.traces.get(channel)?)))
        {
            let [low, high] = trace.range(0..trace.times.len());
            let half = Some((high - low) / 2.0).filter(|half| *half > 1e-5).unwrap_or(1.0);
            self.norms.insert(channel, [low.midpoint(high), half]);
        }
    }

    fn fit(
        &mut self,
        channels: &[(usize, Channel)],
        clip: &Clip,
        scale: &Scale,
        only: Option<&Selection>,
    ) {
        let mut range = NO_RANGE;
        for &(place, channel) in channels {
            let (Some(trace), [offset, factor]) = (self.traces.get(channel), self.showing(channel))
            else {
                continue;
            };
            let mut own = match only {
                Some(keys) => keys
                    .get(channel)
                    .into_iter()
                    .flat_map(|runs| runs.ranges())
                    .map(|run| trace.range(run.clone()))
                    .fold(NO_RANGE, widen),
                None => trace.range(0..trace.times.len()),
            };
            // Between and beyond sparse keys, a curve may go further than they do.
            if only.is_none() && trace.times.len() < 64 && !clip.tracks[place].is_quaternion() {
                let times = (0..=64).map(|step| {
                    egui::lerp(scale.seconds()[0]..=scale.seconds()[1], f64::from(step) / 64.0)
                });
                own = times
                    .filter_map(|time| clip.tracks[place].lane(channel.component).value_at(time))
                    .fold(own, |own, value| widen(own, [value; 2]));
            }
            range = if own[0] <= own[1] {
                widen(range, own.map(|value| (value - offset) * factor))
            } else {
                range
            };
        }
        self.look_at(range);
    }

    fn look_at(&mut self, [low, high]: [f32; 2]) {
        let (middle, half) = if (high - low).is_finite() && low <= high {
            (low.midpoint(high), 0.6 * (high - low))
        } else {
            (0.0, 0.0)
        };
        let half =
            if half > 1e-4 * middle.abs().max(1.0) { half } else { (0.1 * middle.abs()).max(1.0) };
        self.values = [middle - half, middle + half];
    }

    /// The wheel zooms values along with time, or with Alt, by themselves.
    fn navigate(&mut self, ui: &Ui, canvas: Rect) {
        let Some(pointer) = ui
            .input(|input| input.pointer.hover_pos())
            .filter(|_| ui.rect_contains_pointer(canvas))
        else {
            return;
        };
        let (zoom, pan) = ui.input(|input| {
            let wheel = if input.modifiers.alt {
                input.smooth_scroll_delta.y + input.smooth_scroll_delta.x
            } else {
                0.0
            };
            (
                (wheel * 0.005).exp(),
                if input.pointer.middle_down() { input.pointer.delta().y } else { 0.0 },
            )
        });
        let (height, share) =
            (self.values[1] - self.values[0], (canvas.bottom() - pointer.y) / canvas.height());
        let anchor = self.values[0] + (share + pan / canvas.height()) * height;
        let height = (height / zoom).clamp(1e-4 * anchor.abs().clamp(0.01, 1e12), 1e12);
        if (zoom, pan) != (1.0, 0.0) {
            self.values = [anchor - share * height, anchor + (1.0 - share) * height];
        }
    }

    fn paint_grid(&self, ui: &Ui, canvas: Rect) {
        let (painter, [low, high]) = (ui.painter_at(canvas), self.values);
        let least = 30.0 * (high - low) / canvas.height();
        let decade = 10f32.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(least);
        let decimals = (-step.log10().floor()).clamp(0.0, 7.0) as usize;
        for index in ((low / step).ceil() as i64..=(high / step).floor() as i64).take(200) {
            let (value, y) = (
                index as f32 * step,
                egui::remap(index as f32 * step, low..=high, canvas.bottom()..=canvas.top()),
            );
            painter.hline(
                canvas.x_range(),
                y,
                (1.0, Color32::from_white_alpha(if index == 0 { 18 } else { 6 })),
            );
            painter.text(
                pos2(canvas.right() - 4.0, y),
                Align2::RIGHT_BOTTOM,
                format!("{value:.decimals$}"),
                theme::SMALL,
                theme::FAINT,
            );
        }
    }

    fn paint(&self, ui: &Ui, response: &Response, session: &Session, plots: &[Plot]) {
        let (canvas, count) = (response.rect, plots.len().max(1));
        let (painter, mut mesh, mut scratch) = (ui.painter_at(canvas), Mesh::default(), Vec::new());
        let detail = Detail {
            column: (canvas.width() * count as f32 / COLUMNS).max(1.0),
            smooth: count <= 16,
        };
        let is_chosen = |plot: &&Plot| session.keys.get(plot.channel).is_some();
        let (chosen, others): (Vec<&Plot>, Vec<&Plot>) = plots.iter().partition(is_chosen);
        let color = |plot: &Plot| {
            let own = channel_color(plot.channel, plot.track.channel_count());
            if plot.track.muted || plot.track.locked { theme::FAINT } else { own }
        };
        let fade = if chosen.is_empty() && count <= 16 {
            1.0
        } else if count <= 16 {
            0.7
        } else {
            0.4
        };
        if !detail.smooth {
            mesh.reserve_vertices(2 * COLUMNS as usize + 16 * count);
            mesh.reserve_triangles(2 * COLUMNS as usize + 16 * count);
        }
        others.iter().for_each(|plot| {
            plot.paint(
                &painter,
                &mut mesh,
                &self.traces,
                detail,
                color(plot).gamma_multiply(fade),
                &mut scratch,
            )
        });
        painter.add(std::mem::take(&mut mesh));
        let detail = if chosen.len() <= 8 { Detail { column: 1.0, smooth: true } } else { detail };
        chosen.iter().for_each(|plot| {
            plot.paint(&painter, &mut mesh, &self.traces, detail, color(plot), &mut scratch)
        });
        if !detail.smooth {
            mesh.reserve_vertices(4 * DOTS);
            mesh.reserve_triangles(2 * DOTS);
        }
        for plot in others.iter().chain(&chosen) {
            let most = DOTS / if is_chosen(plot) { chosen.len() } else { count };
            plot.paint_keys(
                &mut mesh,
                canvas,
                session.keys.get(plot.channel),
                most,
                color(plot).lerp_to_gamma(theme::BRIGHT, 0.45),
            );
        }
        painter.add(mesh);
        for (plot, key, side, end) in Self::handles(session, plots) {
            painter.line_segment([plot.point(key), end], (1.0, theme::TEXT));
            painter.circle(end, 3.5, theme::CHROME, (1.3, theme::BRIGHT));
            if session.keys.count() == 1 {
                let grip = ui.interact(
                    Rect::from_center_size(end, egui::Vec2::splat(4.0)),
                    response.id.with(side),
                    egui::Sense::empty(),
                );
                grip.widget_info(|| {
                    egui::WidgetInfo::labeled(
                        egui::Role::Splitter,
                        true,
                        ["In handle", "Out handle"][side],
                    )
                });
            }
        }
    }
}

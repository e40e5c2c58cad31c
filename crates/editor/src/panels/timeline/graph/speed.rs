//! The speed graph.

use egui::{Mesh, Rect, Ui, pos2};
use inbetween_core::{Document, Property, Track};

use super::{
    Graph, Scale,
    plot::{Detail, line},
};
use crate::{session::Session, theme, widgets::unit};

/// How fast a whole property is changing, per second: a distance, or for a rotation an angle in degrees.
fn speed(document: &Document, track: &Track, time: f64, step: f64) -> f32 {
    let rest = track.property.rest(document).unwrap_or_default();
    let [before, after] = [time - step, time + step].map(|time| {
        let mut value = rest.clone();
        track.sample(time, &mut value);
        value
    });
    let apart = |sign: f32| {
        before.iter().zip(&after).map(|(a, b)| (a - sign * b).powi(2)).sum::<f32>().sqrt()
    };
    let distance = if let Property::Rotation(_) = track.property {
        4.0 * (apart(1.0).min(apart(-1.0)) / 2.0).asin()
    } else {
        apart(1.0)
    };
    distance * unit(track.property) / (2.0 * step) as f32
}

impl Graph {
    pub(super) fn show_speeds(
        &mut self,
        ui: &Ui,
        canvas: Rect,
        scale: &Scale,
        session: &Session,
        places: &[usize],
        refits: bool,
    ) {
        let Some((_, clip)) = session.clip() else { return };
        let (document, step) =
            (session.stage.document(), (canvas.width() * places.len() as f32 / 5000.0).max(2.0));
        let xs = || {
            (0..=(canvas.width() / step) as usize + 1)
                .map(|index| canvas.left() + index as f32 * step)
        };
        let speeds = |&place: &usize| {
            let reach =
                (f64::from(step) / scale.points_per_second() / 2.0).clamp(1e-3, 0.5 / scale.rate.0);
            let all = Vec::from_iter(
                xs().map(|x| speed(document, &clip.tracks[place], scale.time_at(x), reach)),
            );
            let top = if self.normalised { all.iter().copied().fold(1e-9, f32::max) } else { 1.0 };
            Vec::from_iter(all.into_iter().map(|speed| speed / top))
        };
        let all: Vec<Vec<f32>> = places.iter().map(speeds).collect();
        if refits {
            self.look_at([0.0, all.iter().flatten().copied().fold(0.0, f32::max)]);
        }
        self.navigate(ui, canvas);
        self.paint_grid(ui, canvas);
        let (painter, mut mesh, mut legend) = (ui.painter_at(canvas), Mesh::default(), Vec::new());
        for (index, (speeds, &place)) in all.iter().zip(places).enumerate() {
            let (color, property) = (
                theme::from_linear(inbetween_stage::joint_color(index)),
                clip.tracks[place].property,
            );
            let y = |speed: f32| {
                egui::remap(speed, self.values[0]..=self.values[1], canvas.bottom()..=canvas.top())
                    .clamp(-1e6, 1e6)
            };
            line(
                &painter,
                &mut mesh,
                &mut xs().zip(speeds).map(|(x, &speed)| pos2(x, y(speed))).collect(),
                Detail { column: step, smooth: all.len() <= 16 },
                color,
            );
            if all.len() <= 6 {
                let unit = if property.is_angle() {
                    "°"
                } else if matches!(property, Property::Translation(_)) {
                    "m"
                } else {
                    "1"
                };
                let name = format!(
                    "{} {}, {unit}/s",
                    property.owner().label(document),
                    property.label().to_lowercase()
                );
                legend.push((name, color));
            }
        }
        painter.add(mesh);
        let mut corner = canvas.left_top() + egui::vec2(28.0, 4.0);
        for (name, color) in legend {
            let text = painter.layout_no_wrap(name, theme::SMALL, color);
            let place = Rect::from_min_size(corner, text.size());
            painter.rect_filled(place.expand2(egui::vec2(4.0, 1.0)), 3.0, theme::WELL);
            painter.galley(corner, text, color);
            corner.x = place.right() + 14.0;
        }
    }
}

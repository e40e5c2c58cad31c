//! Capture markers: dots, with names and trails.

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{Motion, NodeId, Property, TrackIndex};
use inbetween_formats::Picture;
use inbetween_render::{SELECTION_COLOR, Stroke};
use serde::{Deserialize, Serialize};

use crate::{Stage, View, lettering, view::Visibility};

const SEEN_COLOR: Vec4 = Vec4::new(0.95, 0.95, 0.9, 1.0);
const FITTED_COLOR: Vec4 = Vec4::new(0.15, 0.85, 0.4, 1.0);
const MISSING_COLOR: Vec4 = Vec4::new(1.0, 0.12, 0.1, 1.0);
const TRAIL_COLOR: Vec4 = Vec4::new(0.3, 0.65, 1.0, 1.0);
/// How far back a trail goes, in seconds, and in how many pieces at most.
const TRAIL_TIME: f64 = 0.25;
const TRAIL_PIECES: i64 = 15;
/// A longer label loses its start, which is what labels share.
const MOST_LETTERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MarkerDisplay {
    pub dots: bool,
    pub labels: bool,
    pub trails: bool,
    /// Whether a missing marker shows as a ring where it is held.
    pub gaps: bool,
}

impl Default for MarkerDisplay {
    fn default() -> Self {
        Self { dots: true, labels: true, trails: true, gaps: true }
    }
}

/// A marker's name on a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    /// The middle of its left end, in points.
    pub at: Vec2,
    /// In sRGB.
    pub color: [u8; 3],
}

impl Label {
    /// The size of its type, in points.
    pub const SIZE: f32 = 11.0;

    fn overlaps(&self, other: &Self) -> bool {
        let end = |it: &Self| it.at.x + 0.68 * Self::SIZE * it.text.chars().count() as f32 + 2.0;
        (self.at.y - other.at.y).abs() < Self::SIZE
            && self.at.x < end(other)
            && other.at.x < end(self)
    }
}

impl Stage {
    /// The markers that the view shows, seen or missing.
    pub(crate) fn markers<'a>(
        &'a self,
        view: &'a View,
        visibility: &'a Visibility,
    ) -> impl Iterator<Item = NodeId> + 'a {
        let MarkerDisplay { dots, gaps, .. } = view.display.markers;
        let seen =
            self.order.iter().filter(|&&it| self.document.nodes[it].marker && visibility.shown[it]);
        visibility.missing.iter().filter(move |_| gaps).chain(seen).copied().filter(move |_| dots)
    }

    fn is_fitted(&self, marker: NodeId) -> bool {
        self.document.nodes[marker].name.ends_with(".fit")
    }

    pub(crate) fn draw_markers(&self, view: &View, visibility: &Visibility) -> Vec<Stroke> {
        let (mut strokes, mut dots) = (Vec::new(), Vec::new());
        let tracks = std::cell::LazyCell::new(|| self.clip().map(TrackIndex::new));
        for marker in self.markers(view, visibility) {
            let at = Vec3::from(self.pose().worlds[marker].translation);
            if self.is_fitted(marker) {
                dots.push(Stroke::dot(at, 4.5, FITTED_COLOR));
                continue;
            } else if view.display.markers.trails
                && let Some(tracks) = &*tracks
            {
                strokes.extend(self.wake(marker, tracks, view));
            }
            if visibility.shown[marker] {
                let color =
                    if view.focus.is_selected(marker) { SELECTION_COLOR } else { SEEN_COLOR };
                dots.push(Stroke::dot(at, 6.0, color));
            } else {
                dots.extend([Stroke::dot(at, 9.0, MISSING_COLOR), Stroke::dot(at, 4.5, Vec4::W)]);
            }
        }
        // A fitted marker is the smaller, and so shows on top of its twin.
        dots.sort_by(|a, b| b.width.total_cmp(&a.width));
        strokes.extend(dots);
        strokes
    }

    /// Where a marker has just been, broken where it was not seen.
    fn wake(&self, marker: NodeId, tracks: &TrackIndex, view: &View) -> Vec<Stroke> {
        let (rate, now) = (view.focus.aids.rate, self.moment().time);
        let chain = tracks.chain(&self.document, marker);
        let track = tracks.playing(Property::Visible(marker));
        let place = |time: f64| {
            let mut seen = [1.0];
            track.inspect(|track| track.sample(tracks.key_time(time), &mut seen));
            (seen[0] != 0.0).then(|| Vec3::from(Motion::world(&chain, time).translation))
        };
        let (reach, last) = (rate.frame(TRAIL_TIME).max(1), rate.frame(now).saturating_sub(1));
        let frames = (last.saturating_sub(reach).max(0)..=last)
            .rev()
            .step_by(((reach - 1) / TRAIL_PIECES + 1) as usize);
        let times = std::iter::once(now).chain(frames.map(|frame| rate.time(frame)));
        let points = Vec::from_iter(times.map(|time| (time, place(time))));
        let piece = |pair: &[(f64, Option<Vec3>)]| {
            let fade = (1.0 - (now - pair[0].0) / TRAIL_TIME).clamp(0.0, 1.0) as f32;
            Some(Stroke::line(pair[0].1?, pair[1].1?, 1.25, TRAIL_COLOR.with_w(0.15 + 0.75 * fade)))
        };
        points.windows(2).rev().filter_map(piece).collect()
    }

    /// The names of the measured markers in a picture of some points, less those that would cover
    /// another. Those of the selection come first.
    pub fn labels(&self, view: &View, size: Vec2) -> Vec<Label> {
        if !(view.display.markers.labels
            && self.order.iter().any(|&it| self.document.nodes[it].marker))
        {
            return Vec::new();
        }
        let (visibility, project) = (self.visibility(&view.focus), view.eye.projector(size));
        let mut markers =
            Vec::from_iter(self.markers(view, &visibility).filter(|&it| !self.is_fitted(it)));
        markers.sort_by_key(|&marker| !view.focus.is_selected(marker));
        let mut labels = Vec::<Label>::new();
        for marker in markers {
            let at = project(self.pose().worlds[marker].translation.into());
            let Some(at) = at.filter(|at| at.cmpge(Vec2::ZERO).all() && at.cmplt(size).all())
            else {
                continue;
            };
            // What comes before a colon names the subject.
            let name = self.document.node_label(marker);
            let own = name.rsplit(':').find(|it| !it.is_empty()).unwrap_or(&name);
            let label = Label {
                text: own.chars().skip(own.chars().count().saturating_sub(MOST_LETTERS)).collect(),
                at: at + Vec2::X * 7.0,
                color: match visibility.shown[marker] {
                    _ if view.focus.is_selected(marker) => [255, 175, 60],
                    true => [205, 210, 220],
                    false => [255, 110, 100],
                },
            };
            if !labels.iter().any(|other| other.overlaps(&label)) {
                labels.push(label);
            }
        }
        labels
    }

    /// Writes the [`labels`](Self::labels) on a finished picture.
    pub fn letter(&self, picture: &mut Picture, view: &View, pixels_per_point: f32) {
        let size = Vec2::new(picture.width as f32, picture.height as f32) / pixels_per_point;
        for Label { text, at, color } in self.labels(view, size) {
            lettering::stamp(
                picture,
                &text,
                at * pixels_per_point,
                Label::SIZE * pixels_per_point,
                color,
            );
        }
    }
}

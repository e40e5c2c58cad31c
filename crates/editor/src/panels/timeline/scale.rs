//! Between times and places across the timeline.

use egui::{Rangef, Rect, Ui};
use inbetween_core::FrameRate;

use crate::session::Playback;

/// Room at each end for the first and last key.
const MARGIN: f32 = 20.0;
const FEWEST_FRAMES: f64 = 4.0;
const MOST_SECONDS: f64 = 1e5;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    across: Rangef,
    seconds: [f64; 2],
    points_per_second: f64,
    pub(super) rate: FrameRate,
}

impl Scale {
    pub(super) fn new(across: Rangef, rate: FrameRate, seconds: [f64; 2]) -> Self {
        let across = across.shrink(MARGIN);
        Self {
            across,
            seconds,
            points_per_second: f64::from(across.span()) / (seconds[1] - seconds[0]),
            rate,
        }
    }

    /// The whole clip, or for one with no length yet, room to key in.
    pub(super) fn whole(playback: &Playback) -> [f64; 2] {
        let frames = Some(playback.last_frame() as f64)
            .filter(|&last| last > 0.0)
            .unwrap_or(2.0 * playback.rate().0);
        [0.0, frames.max(FEWEST_FRAMES) / playback.rate().0]
    }

    pub(super) fn points_per_second(&self) -> f64 {
        self.points_per_second
    }

    pub(super) fn seconds(&self) -> [f64; 2] {
        self.seconds
    }

    #[inline]
    pub(super) fn x(&self, time: f64) -> f32 {
        self.across.min
            + ((time - self.seconds[0]) * self.points_per_second()).clamp(-1e6, 1e6) as f32
    }

    pub(super) fn x_of_frame(&self, frame: i64) -> f32 {
        self.x(frame as f64 / self.rate.0)
    }

    pub(super) fn time_at(&self, x: f32) -> f64 {
        self.seconds[0] + f64::from(x - self.across.min) / self.points_per_second()
    }

    pub(super) fn times(&self, across: Rangef) -> [f32; 2] {
        [across.min, across.max].map(|x| self.time_at(x) as f32)
    }

    pub(super) fn frame_at(&self, x: f32) -> i64 {
        self.rate.frame(self.time_at(x))
    }

    /// Zooms and pans. Over `unscrolled`, where there are no rows to scroll, the plain wheel zooms too.
    pub(super) fn navigate(&mut self, ui: &Ui, unscrolled: Rect) {
        let Some(pointer) = ui.input(|input| input.pointer.hover_pos()) else { return };
        let (zoom, pan) = ui.input(|input| {
            let wheel = if unscrolled.contains(pointer) && !input.modifiers.alt {
                (input.smooth_scroll_delta.y * 0.005).exp()
            } else {
                1.0
            };
            let dragged = if input.pointer.middle_down() { input.pointer.delta().x } else { 0.0 };
            (input.zoom_delta() * wheel, input.smooth_scroll_delta.x + dragged)
        });
        if (zoom, pan) != (1.0, 0.0) {
            let (anchor, before) =
                (self.time_at(pointer.x - pan), self.seconds[1] - self.seconds[0]);
            let span =
                (before / f64::from(zoom)).min(MOST_SECONDS).max(FEWEST_FRAMES / self.rate.0);
            let start = (anchor
                - span * f64::from((pointer.x - self.across.min) / self.across.span()))
            .clamp(0.0, MOST_SECONDS);
            *self = Self::new(self.across.expand(MARGIN), self.rate, [start, start + span]);
        }
    }
}

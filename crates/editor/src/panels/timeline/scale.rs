//! Between times and places across the timeline.

use egui::{Rangef, Rect, Ui};
use inbetween_core::FrameRate;

use crate::session::Playback;

/// Room at each end for the first and last key.
const MARGIN: f32 = 20.0;
const FEWEST_FRAMES: f64 = 4.0;

pub(super) struct Scale {
    across: Rangef,
    pub(super) seconds: [f64; 2],
    whole: f64,
    pub(super) rate: FrameRate,
}

impl Scale {
    pub(super) fn new(across: Rangef, playback: &Playback, zoomed: Option<[f64; 2]>) -> Self {
        let whole = playback.last_frame().max(1) as f64 / playback.rate().0;
        Self {
            across: across.shrink(MARGIN),
            seconds: zoomed.unwrap_or([0.0, whole]),
            whole,
            rate: playback.rate(),
        }
    }

    pub(super) fn points_per_second(&self) -> f64 {
        f64::from(self.across.span()) / (self.seconds[1] - self.seconds[0])
    }

    pub(super) fn x(&self, time: f64) -> f32 {
        self.across.min
            + ((time - self.seconds[0]) * self.points_per_second()).clamp(-1e5, 1e5) as f32
    }

    pub(super) fn x_of_frame(&self, frame: i64) -> f32 {
        self.x(frame as f64 / self.rate.0)
    }

    pub(super) fn time_at(&self, x: f32) -> f64 {
        self.seconds[0] + f64::from(x - self.across.min) / self.points_per_second()
    }

    pub(super) fn frame_at(&self, x: f32) -> i64 {
        self.rate.frame(self.time_at(x))
    }

    /// Zooms and pans within the clip, and says whether anything moved. Over the ruler, where
    /// there is nothing to scroll, the plain wheel zooms too.
    pub(super) fn navigate(&mut self, ui: &Ui, ruler: Rect) -> bool {
        let Some(pointer) = ui.input(|input| input.pointer.hover_pos()) else { return false };
        let (zoom, pan) = ui.input(|input| {
            let wheel = if ruler.contains(pointer) {
                (input.smooth_scroll_delta.y * 0.005).exp()
            } else {
                1.0
            };
            let dragged = if input.pointer.middle_down() { input.pointer.delta().x } else { 0.0 };
            (input.zoom_delta() * wheel, input.smooth_scroll_delta.x + dragged)
        });
        if (zoom, pan) == (1.0, 0.0) {
            return false;
        }
        let (anchor, before) = (self.time_at(pointer.x - pan), self.seconds[1] - self.seconds[0]);
        let span = (before / f64::from(zoom)).max(FEWEST_FRAMES / self.rate.0).min(self.whole);
        let start = anchor - span * f64::from((pointer.x - self.across.min) / self.across.span());
        let start = start.clamp(0.0, self.whole - span);
        self.seconds = [start, start + span];
        true
    }
}

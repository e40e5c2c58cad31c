//! One row of keys. Its cost follows the row's width, however many keys it has.

use std::ops::Range;

use egui::{Color32, Mesh, Rangef, Rect, pos2};
use inbetween_core::Lane;

use super::scale::Scale;
use crate::widgets::add_diamond;

/// Keys closer than this many points are drawn as a bar.
const CROWDED: f32 = 6.0;

/// Where a row has keys: for each short stretch of it, the first that was found there.
pub(super) struct Marks {
    scale: Scale,
    left: f32,
    places: Vec<Option<f32>>,
}

impl Marks {
    const STRETCH: f32 = CROWDED / 2.0;

    pub(super) fn new(scale: Scale, across: Rangef) -> Self {
        let across = across.expand(CROWDED);
        Self {
            scale,
            left: across.min,
            places: vec![None; (across.span() / Self::STRETCH) as usize + 1],
        }
    }

    pub(super) fn add(&mut self, lane: Lane, keys: Range<usize>) {
        let (mut stretch, mut key, mut stride) = (0, keys.start, 0);
        while let Some(empty) =
            self.places[stretch..].iter().position(Option::is_none).filter(|_| key < keys.end)
        {
            stretch += empty;
            let earliest = self.scale.time_at(self.left + stretch as f32 * Self::STRETCH) as f32;
            if lane.time(key) < earliest {
                // Keys are mostly evenly spaced, so the next is mostly as far on as the last was.
                let is_first = |guess: &usize| {
                    *guess < keys.end
                        && lane.time(guess - 1) < earliest
                        && lane.time(*guess) >= earliest
                };
                let guess = (key + stride.max(2) - 1..key + stride + 2).find(is_first);
                let found = guess.unwrap_or_else(|| lane.count_while(|time| time < earliest));
                (stride, key) = (found - key, found);
            }
            let Some(x) = (key < keys.end).then(|| self.scale.x(lane.time(key).into())) else {
                return;
            };
            stretch = stretch.max(((x - self.left) / Self::STRETCH) as usize);
            let Some(place) = self.places.get_mut(stretch) else { return };
            place.get_or_insert(x);
            key += 1;
        }
    }

    /// Leaves it empty, for the next row.
    pub(super) fn drain_into(&mut self, mesh: &mut Mesh, y: f32, radius: f32, color: Color32) {
        let mut places = self.places.iter_mut().filter_map(Option::take).peekable();
        while let Some(start) = places.next() {
            let mut end = start;
            while let Some(next) = places.next_if(|&next| next - end < CROWDED) {
                end = next;
            }
            if end > start {
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(start..=end, y - 2.0..=y + 2.0),
                    color.gamma_multiply(0.6),
                );
                add_diamond(mesh, pos2(end, y), radius, color);
            }
            add_diamond(mesh, pos2(start, y), radius, color);
        }
    }
}

//! The distance matrix as a heat map. Only the pixels that are asked for are worked out.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::{Fate, Graph};

const TRANSITION: [u8; 3] = [70, 255, 130];
const GLITCH: [u8; 3] = [235, 60, 70];
const PRUNED: [u8; 3] = [120, 122, 130];
const BOUNDARY: [u8; 3] = [235, 238, 245];
/// From alike to unlike.
const RAMP: [[u8; 3]; 5] =
    [[255, 236, 160], [240, 140, 60], [150, 52, 110], [52, 30, 96], [14, 14, 34]];
/// The far end of the ramp, in sizes of the body.
const UNLIKE: f32 = 0.2;

/// What the colours mean.
pub const LEGEND: [(&str, [u8; 3]); 5] = [
    ("Alike", RAMP[0]),
    ("Unlike", [140, 110, 210]),
    ("Transition", TRANSITION),
    ("Pruned", PRUNED),
    ("Glitch", GLITCH),
];

/// A square part of the matrix, in frames. X is the frame that is gone to, and Y the one that is left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub corner: Vec2,
    pub span: f32,
}

fn color(bytes: [u8; 3]) -> Vec3 {
    bytes.map(f32::from).into()
}

impl Graph {
    pub fn whole(&self) -> Window {
        Window { corner: Vec2::ZERO, span: self.frames() as f32 }
    }

    /// Rows of opaque sRGB pixels, from the top.
    pub fn picture(&self, window: Window, side: usize) -> Vec<[u8; 4]> {
        let scale = window.span / side as f32;
        // The frames that each column and row starts at, is centred on and ends before.
        let [columns, rows] = window.corner.to_array().map(|start| {
            let frame = |pixel: f32| ((start + pixel * scale) as usize).min(self.frames() - 1);
            Vec::from_iter((0..side).map(|it| [0.0, 0.5, 1.0].map(|part| frame(it as f32 + part))))
        });
        let is_boundary = |&[from, _, to]: &[usize; 3]| {
            self.reel(from).clip != self.reel(to).clip
                && self.reels.len() < self.frames() / (4.0 * scale).max(1.0) as usize
        };
        let [across, down] = [&columns, &rows].map(|it| Vec::from_iter(it.iter().map(is_boundary)));
        let pixel = |index: usize| {
            let (x, y) = (index % side, index / side);
            let (to, from) = (columns[x][1], rows[y][1]);
            let unlike = (self.distance(from, to) / (UNLIKE * self.body.size)).min(0.999) * 4.0;
            let stop = unlike as usize;
            let heat = color(RAMP[stop]).lerp(color(RAMP[stop + 1]), unlike.fract());
            let fates = [self.fates[from], self.fates[to]];
            let shown = match () {
                () if across[x] || down[y] => heat.lerp(color(BOUNDARY), 0.4),
                () if fates.contains(&Fate::Glitch) => (0.5 * heat).lerp(color(GLITCH), 0.4),
                () if fates.contains(&Fate::Pruned) => (0.5 * heat).lerp(color(PRUNED), 0.4),
                () => heat,
            };
            shown.extend(255.0).to_array().map(|it| it as u8)
        };
        let mut pixels: Vec<_> = (0..side * side).into_par_iter().map(pixel).collect();
        let dot = (1.0 / scale)
            .ceil()
            .max((side as f32 / 400.0).round())
            .max(1.0 + f32::from(scale < 2.0));
        for cut in &self.transitions {
            let middle = (Vec2::new(cut.to as f32, cut.from as f32) + 0.5 - window.corner) / scale;
            let [x, y] = (middle - 0.5 * dot + 0.5)
                .to_array()
                .map(|it| it as usize..((it + dot) as usize).min(side));
            for row in y.filter(|_| !x.is_empty()) {
                pixels[row * side..][x.clone()].fill([
                    TRANSITION[0],
                    TRANSITION[1],
                    TRANSITION[2],
                    255,
                ]);
            }
        }
        pixels
    }
}

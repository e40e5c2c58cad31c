//! Where a solution needs more: smaller patches where neighbours disagree, and more links where
//! its light is noisy.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::{
    exchange::{DARK, State},
    luminance,
    patches::{Cell, LINKS_PER_BUNDLE, Patches},
};

/// Neighbours disagree if one is this much brighter, as a share of its light.
const DISAGREEMENT: f32 = 0.12;
/// A cell is halved at most this many times beyond the set size.
const DEEPEST: u32 = 6;
/// Refining may multiply the patches by this.
const MOST_GROWTH: usize = 7;
/// Past this many, they are refined no more.
const PLENTY: usize = 250_000;
/// The noise to aim for in a patch of the set size, before smoothing, as a share of its light.
const NOISE: f32 = 0.05;
const MOST_BUNDLES: f32 = 64.0;
/// Of bundles, for each cell of the set size.
const BUDGET: f32 = 24.0;
const MOST_BUNDLES_IN_ALL: f32 = 700_000.0;

/// What is known of each patch.
pub(crate) struct Survey {
    states: Vec<State>,
    /// The luminance of all its irradiance, smoothed.
    light: Vec<f32>,
    /// What is left of its noise.
    noise: Vec<f32>,
    /// Light that is too dim to matter.
    pub(crate) floor: f32,
}

impl Survey {
    /// `shown` is the first list of `present` in `smooth.wgsl`.
    pub(crate) fn new(patches: &Patches, states: Vec<State>, shown: &[[u32; 4]]) -> Self {
        let all = |(state, entry): (&State, &[u32; 4])| {
            luminance(crate::vector(*entry) + Vec3::from_slice(state.sharp.as_ref()))
        };
        let light = Vec::from_iter(states.iter().zip(shown).map(all));
        // The geometric mean is that of the rooms, however bright the sun is outside them.
        let lit = || {
            patches
                .iter()
                .zip(&light)
                .filter(|(_, light)| **light > 0.0)
                .map(|((_, patch), light)| (patch.radius, light.ln()))
        };
        let typical = (lit().map(|(weight, log)| weight * log).sum::<f32>()
            / lit().map(|(weight, _)| weight).sum::<f32>().max(1e-30))
        .exp();
        Self {
            noise: shown.iter().map(|entry| f32::from_bits(entry[3])).collect(),
            states,
            light,
            floor: 5.0 * DARK * typical,
        }
    }

    /// For each object, the cells to halve.
    pub(crate) fn refinement(&self, patches: &Patches) -> Vec<BTreeSet<Cell>> {
        let disagreement = |own: usize| {
            let (_, patch) = patches.get(own as u32);
            let with = |&other: &u32| {
                let (it, other) = (patches.get(other).1, other as usize);
                let unexplained = (self.light[own] - self.light[other]).abs()
                    - 2.0 * self.noise[own].max(self.noise[other]);
                // It is scaled to this patch's size, and a change of facing is no reason to divide.
                let nearness = (1.4 * patch.radius / it.centre.distance(patch.centre)).min(1.0);
                let alike = it.normal.dot(patch.normal) > 0.97;
                f32::from(alike) * nearness * unexplained
                    / (self.light[own].max(self.light[other]) + self.floor)
            };
            patches.neighbours[own].iter().map(with).fold(0.0, f32::max)
        };
        let found = Vec::from_iter((0..patches.len()).map(disagreement));
        let worth = |index: usize| {
            let (_, patch) = patches.get(index as u32);
            let divisible =
                patch.cell.level() < DEEPEST && patch.radius > patches.scheme.size / 16.0;
            if divisible && found[index] > DISAGREEMENT { found[index] * patch.radius } else { 0.0 }
        };
        let room = ((MOST_GROWTH as f32 * base_cells(patches)) as usize)
            .min(PLENTY)
            .saturating_sub(patches.len())
            / 3;
        let mut worths = Vec::from_iter((0..patches.len()).map(worth));
        // At most half of the room goes in one round, to leave some for the finer ones.
        let least = if room / 2 < worths.len() {
            *worths.select_nth_unstable_by(room / 2, |a, b| b.total_cmp(a)).1
        } else {
            0.0
        };
        let mut cells = vec![BTreeSet::new(); patches.divisions.len()];
        for (index, (object, patch)) in patches.iter().enumerate() {
            let level = match patch.cell.level() {
                level if worth(index) > least => level + 2,
                level if found[index] < DISAGREEMENT / 3.0 => level.saturating_sub(2),
                level => level,
            };
            cells[object].extend(patch.cell.splits_to(level));
        }
        cells
    }

    /// How many bundles each patch should have. `now` is how many it has.
    pub(crate) fn bundles(&self, patches: &Patches, now: &[u32]) -> Vec<u32> {
        let relative = |index: usize| {
            self.states[index].variance / (self.light[index] + 0.2 * self.floor + 1e-18).powi(2)
        };
        let wish = |(own, (_, patch)): (usize, (usize, &crate::patches::Patch))| {
            let near = &patches.neighbours[own];
            let variance = (relative(own)
                + near.iter().map(|&other| relative(other as usize)).sum::<f32>())
                / (1 + near.len()) as f32;
            // Small patches are smoothed with more of their like.
            let share =
                (2.0 * patch.area / (patches.scheme.size * patches.scheme.size)).min(1.0).powf(0.7);
            share * variance / (LINKS_PER_BUNDLE as f32 * NOISE * NOISE)
        };
        let wishes = Vec::from_iter(patches.iter().enumerate().map(wish));
        let count = |wish: f32, scale: f32| {
            (wish.min(1e6).sqrt() * scale).min(wish).clamp(1.0, MOST_BUNDLES)
        };
        // Short of what is wished, links do most good in proportion to the noise, rather than its square.
        let budget = (BUDGET * base_cells(patches)).min(MOST_BUNDLES_IN_ALL) + patches.len() as f32;
        let mut scales = (0..40).map(|step| 8.0 * 0.85f32.powi(step));
        let scale = scales
            .find(|&scale| wishes.iter().map(|&wish| count(wish, scale)).sum::<f32>() <= budget)
            .unwrap_or(0.0);
        // Links that are there are kept, unless they are far too many.
        let choose = |(&wish, &now): (&f32, &u32)| match count(wish, scale).round() as u32 {
            wanted if 4 * wanted > 5 * now || 3 * wanted < now => wanted,
            _ => now,
        };
        wishes.iter().zip(now).map(choose).collect()
    }
}

/// About how many whole cells of the set size there are.
fn base_cells(patches: &Patches) -> f32 {
    patches
        .iter()
        .map(|(_, patch)| (2.0 * patch.area / (patches.scheme.size * patches.scheme.size)).min(1.0))
        .sum::<f32>()
        .max(500.0)
}

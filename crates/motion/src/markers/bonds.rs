//! Which markers keep their distance from each other, and so are on one part of the body.

use rayon::prelude::*;

use super::{Trail, median};

/// Markers that are further apart, in metres, are on different parts however steady they seem.
const LONGEST: f64 = 0.5;
/// The most that a bond's length may usually be off, in metres.
const SLACKEST: f64 = 0.012;
const MOST_BONDS: usize = 8;
const LEAST_FRAMES: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Bond {
    pub(super) other: usize,
    pub(super) length: f32,
    /// How far the length is off in the worst quarter of the frames.
    pub(super) slack: f32,
}

/// Each marker's bonds, the firmest first. Medians keep swaps and spikes from hiding any.
pub(super) fn bonds(tracks: &[Trail]) -> Vec<Vec<Bond>> {
    let own = |(marker, track): (usize, &Trail)| {
        let seen: Vec<_> =
            track.iter().enumerate().filter_map(|(frame, &it)| Some((frame, it?))).collect();
        let some: Vec<_> = seen.iter().step_by(1 + seen.len() / 128).collect();
        let bond = |other: usize| {
            let length = |&&(frame, own): &&(usize, glam::Vec3)| {
                Some(f64::from(own.distance(tracks[other][frame]?)))
            };
            let mut lengths: Vec<_> = some.iter().filter_map(length).collect();
            let length = median(&mut lengths);
            if lengths.len() < LEAST_FRAMES || length > LONGEST {
                return None;
            }
            lengths.iter_mut().for_each(|it| *it = (*it - length).abs());
            let quarter = 3 * lengths.len() / 4;
            let slack = *lengths.select_nth_unstable_by(quarter, f64::total_cmp).1;
            (slack < SLACKEST).then_some(Bond { other, length: length as f32, slack: slack as f32 })
        };
        let mut bonds: Vec<_> =
            (0..tracks.len()).filter(|&it| it != marker).filter_map(bond).collect();
        // In a take with little motion, far markers are as steady as near ones.
        let rank = |bond: &Bond| bond.slack + 0.01 * bond.length;
        bonds.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        bonds.truncate(MOST_BONDS);
        bonds
    };
    tracks.par_iter().enumerate().map(own).collect()
}

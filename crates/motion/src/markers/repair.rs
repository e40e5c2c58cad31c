//! Mending markers: swapped labels, then spikes, then gaps, and then the filter.

use std::ops::Range;

use inbetween_core::{Document, edit::Edit};
use rayon::prelude::*;

use super::{Markers, bonds::bonds, gaps, runs, spikes::spikes, swaps};
use crate::{Progress, low_pass};

/// Every pair is compared.
const MOST_MARKERS: usize = 1000;
/// A gap of up to this many seconds is filled better by a spline than from noisy neighbours.
const BRIEF: f64 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repair {
    pub swaps: bool,
    /// A brief leap of more than this many metres is a spike. Zero keeps them all.
    pub spike: f32,
    /// The longest gap that a spline fills, in seconds. Zero fills none, not even from neighbours.
    pub longest_gap: f32,
    /// Of the filter, in hertz. Zero leaves it out.
    pub cutoff: f32,
}

impl Default for Repair {
    fn default() -> Self {
        Self { swaps: true, spike: 0.02, longest_gap: 0.5, cutoff: 12.0 }
    }
}

/// Some frames of one marker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub marker: usize,
    /// The one that it was swapped with.
    pub partner: Option<usize>,
    pub frames: Range<usize>,
}

/// What a repair did.
#[derive(Clone, Debug, Default)]
pub struct Repairs {
    pub labels: Vec<String>,
    pub swaps: Vec<Stretch>,
    /// They were taken out, and are among the gaps too.
    pub spikes: Vec<Stretch>,
    pub from_neighbours: Vec<Stretch>,
    pub by_spline: Vec<Stretch>,
    pub left_open: Vec<Stretch>,
    /// Of the filter, unless it was left out or is too high for the frame rate to have any effect.
    pub cutoff: Option<f32>,
}

impl Repairs {
    /// Each kind of thing that was done or left, by name.
    pub fn kinds(&self) -> [(&'static str, &[Stretch]); 5] {
        [
            ("swaps mended", &self.swaps),
            ("spikes removed", &self.spikes),
            ("gaps filled from neighbours", &self.from_neighbours),
            ("gaps filled by splines", &self.by_spline),
            ("gaps left open", &self.left_open),
        ]
    }
}

impl Repair {
    /// Mends the markers of a clip.
    pub fn edits(
        &self,
        document: &Document,
        clip: usize,
        progress: &Progress,
    ) -> Result<(Vec<Edit>, Repairs), String> {
        let mut markers = Markers::of(document, clip)?;
        let repairs = self.apply(&mut markers, progress)?;
        Ok((markers.keys(document, clip, markers.nodes.iter().copied()), repairs))
    }

    pub fn apply(&self, markers: &mut Markers, progress: &Progress) -> Result<Repairs, String> {
        let Markers { rate, ref labels, ref mut tracks, .. } = *markers;
        if tracks.len() > MOST_MARKERS {
            return Err(format!(
                "{} markers are more than the {MOST_MARKERS} that can be repaired",
                tracks.len()
            ));
        }
        let cutoff = Some(self.cutoff).filter(|&it| it > 0.0 && f64::from(it) < rate / 2.0);
        let mut done = Repairs { labels: labels.clone(), cutoff, ..Repairs::default() };
        if self.swaps {
            let mut exchanges = swaps::Exchanges::new();
            swaps::by_leaps(tracks, rate, &mut exchanges);
            progress.reach(0.1)?;
            let bonds = bonds(tracks);
            swaps::by_bonds(tracks, &bonds, &mut exchanges);
            progress.reach(0.2)?;
            swaps::by_paths(tracks, &bonds, &mut exchanges);
            for ([marker, other], frames) in exchanges {
                for run in Vec::from_iter(frames).chunk_by(|a, b| a + 1 == *b) {
                    done.swaps.push(Stretch {
                        marker,
                        partner: Some(other),
                        frames: run[0]..run[0] + run.len(),
                    });
                }
            }
        }
        progress.reach(0.4)?;
        if self.spike > 0.0 {
            let found: Vec<_> = tracks.par_iter().map(|it| spikes(it, rate, self.spike)).collect();
            for (marker, found) in found.into_iter().enumerate() {
                for frames in found {
                    tracks[marker][frames.clone()].fill(None);
                    done.spikes.push(Stretch { marker, partner: None, frames });
                }
            }
        }
        if self.longest_gap > 0.0 {
            self.fill(markers, &mut done, progress)?;
        }
        for (marker, track) in markers.tracks.iter_mut().enumerate() {
            let open = runs(track, Option::is_none).into_iter();
            done.left_open.extend(open.map(|frames| Stretch { marker, partner: None, frames }));
            for run in track.split_mut(Option::is_none).filter(|_| cutoff.is_some()) {
                let mut points: Vec<_> = run.iter().flatten().copied().collect();
                low_pass(&mut points, rate, self.cutoff.into());
                run.iter_mut().zip(points).for_each(|(own, point)| *own = Some(point));
            }
        }
        Ok(done)
    }

    fn fill(
        &self,
        markers: &mut Markers,
        done: &mut Repairs,
        progress: &Progress,
    ) -> Result<(), String> {
        let Markers { rate, ref mut tracks, .. } = *markers;
        if tracks.iter().flatten().all(Option::is_some) {
            return Ok(());
        }
        let (bonds, longest) = (bonds(tracks), f64::from(self.longest_gap));
        let counts: Vec<_> = tracks.iter().map(|it| it.iter().flatten().count()).collect();
        // With the longest gap of a pass of splines. What one pass fills is a neighbour in the next.
        let passes = [Some(BRIEF.min(longest)), None, None, Some(longest), None];
        for (pass, spline) in passes.into_iter().enumerate() {
            progress.reach(0.5 + 0.1 * pass as f32)?;
            let fill = |marker: usize| {
                let fill = |frames: Range<usize>| {
                    let points = match spline {
                        Some(seconds) if frames.len() as f64 <= (seconds * rate).round() => {
                            gaps::by_spline(&tracks[marker], &frames)
                        }
                        // A marker that was seen only briefly may be a reflection, or on anything.
                        None if frames.len() <= counts[marker] => {
                            gaps::from_neighbours(tracks, marker, &bonds[marker], &frames)
                        }
                        _ => None,
                    };
                    Some((Stretch { marker, partner: None, frames }, points?))
                };
                Vec::from_iter(runs(&tracks[marker], Option::is_none).into_iter().filter_map(fill))
            };
            let filled: Vec<_> = (0..tracks.len()).into_par_iter().flat_map_iter(fill).collect();
            for (stretch, points) in filled {
                tracks[stretch.marker].splice(stretch.frames.clone(), points.into_iter().map(Some));
                if spline.is_some() { &mut done.by_spline } else { &mut done.from_neighbours }
                    .push(stretch);
            }
        }
        Ok(())
    }
}

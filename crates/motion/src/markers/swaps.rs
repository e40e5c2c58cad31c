//! Finding frames in which two markers have each other's labels.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::{Trail, bonds::Bond, runs};

/// A marker whose bonds are strained by more than this share may be another.
const SUSPECT: f32 = 0.25;
/// A bond is wholly strained at this much beyond its slack, in metres.
const BROKEN: f32 = 0.03;
/// Markers that are closer together, in metres, are not told apart by their steps.
const CLOSEST: f32 = 0.015;

/// A step of this many metres in a frame is as likely to be another marker as the same one.
const LEAP: f32 = 0.06;

/// The frames in which each pair was exchanged.
pub(super) type Exchanges = BTreeMap<[usize; 2], BTreeSet<usize>>;

fn exchange(tracks: &mut [Trail], done: &mut Exchanges, [a, b]: [usize; 2], frame: usize) {
    (tracks[a][frame], tracks[b][frame]) = (tracks[b][frame], tracks[a][frame]);
    let frames = done.entry([a.min(b), a.max(b)]).or_default();
    if !frames.remove(&frame) {
        frames.insert(frame);
    }
}

/// From 0 to 1, if a marker is seen with at least two of its neighbours.
fn strain(bonds: &[Vec<Bond>], marker: usize, at: impl Fn(usize) -> Option<Vec3>) -> Option<f32> {
    let own = at(marker)?;
    let strains = bonds[marker].iter().filter_map(|bond| {
        let off = (own.distance(at(bond.other)?) - bond.length).abs();
        Some(((off - 2.0 * bond.slack) / BROKEN).clamp(0.0, 1.0))
    });
    let (sum, count) = strains.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count >= 2.0).then_some(sum / count)
}

/// Exchanges markers wherever that puts both at their usual distances from their neighbours.
pub(super) fn by_bonds(tracks: &mut [Trail], bonds: &[Vec<Bond>], done: &mut Exchanges) {
    let strain = |points: &[Option<Vec3>], marker: usize| strain(bonds, marker, |it| points[it]);
    for frame in 0..tracks.first().map_or(0, Vec::len) {
        let mut points: Vec<_> = tracks.iter().map(|track| track[frame]).collect();
        for marker in 0..points.len() {
            let Some(own) = strain(&points, marker).filter(|&it| it > SUSPECT) else { continue };
            let mut best = None;
            for other in (0..points.len()).filter(|&it| it != marker) {
                // The other may be missing, if its label was simply not given.
                let before = strain(&points, other);
                if points[other].is_some() && before.is_none_or(|it| it <= SUSPECT / 2.0) {
                    continue;
                }
                points.swap(marker, other);
                let after =
                    [marker, other].map(|it| points[it].map_or(Some(0.0), |_| strain(&points, it)));
                points.swap(marker, other);
                let [Some(a), Some(b)] = after else { continue };
                let allowed =
                    before.map_or(if own > 0.6 { 0.02 } else { 0.0 }, |it| 0.25 * (own + it));
                if a + b < allowed && best.is_none_or(|(least, _)| a + b < least) {
                    best = Some((a + b, other));
                }
            }
            if let Some((_, other)) = best {
                points.swap(marker, other);
                exchange(tracks, done, [marker, other], frame);
            }
        }
    }
}

/// Exchanges markers between the frames where they leap into each other's places, which needs no
/// neighbours. Of the two ways to label such a pair, the one that the file has for longer is right.
pub(super) fn by_leaps(tracks: &mut [Trail], rate: f64, done: &mut Exchanges) {
    let mut leapers = BTreeMap::<usize, Vec<(usize, Vec3)>>::new();
    for (marker, track) in tracks.iter().enumerate() {
        let seen: Vec<_> =
            track.iter().enumerate().filter_map(|(frame, &it)| Some((frame, it?))).collect();
        for place in 1..seen.len() {
            let step = |place: usize| Some(seen.get(place)?.1 - seen.get(place.checked_sub(1)?)?.1);
            let [before, own, after] = [place - 1, place, place + 1].map(step);
            let own = own.unwrap_or_default();
            if [before, after]
                .iter()
                .flatten()
                .any(|it| it.distance(own) > CLOSEST.max(it.length()))
            {
                leapers.entry(seen[place].0).or_default().push((marker, seen[place - 1].1));
            }
        }
    }
    let mut pairs = BTreeSet::new();
    for (frame, leapers) in leapers {
        for (marker, from) in leapers {
            let distance = |it: usize| tracks[it][frame].map_or(f32::MAX, |it| it.distance(from));
            let nearest = (0..tracks.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            pairs.extend(
                nearest.filter(|&it| it != marker).map(|it| [marker.min(it), marker.max(it)]),
            );
        }
    }
    let longest_gap = ((0.1 * rate) as usize).max(2);
    for [a, b] in pairs {
        let both = tracks[a].iter().zip(&tracks[b]).enumerate();
        let spans: Vec<_> = both.filter_map(|(frame, (&a, &b))| Some((frame, a? - b?))).collect();
        for spans in spans.chunk_by(|a, b| b.0 - a.0 <= longest_gap) {
            // The way from one to the other reverses at once, whatever the two do together.
            let mut is_reversed = vec![false; spans.len()];
            for place in 1..spans.len() {
                let (before, own) = (spans[place - 1].1, spans[place].1);
                let reverses = (own + before).length() < 0.3 * (own - before).length();
                is_reversed[place] = is_reversed[place - 1] ^ (reverses && own.length() > CLOSEST);
            }
            let wrong = 2 * is_reversed.iter().filter(|&&it| it).count() <= spans.len();
            for run in runs(&is_reversed, |&it| it == wrong) {
                for frame in spans[run.start].0..=spans[run.end - 1].0 {
                    exchange(tracks, done, [a, b], frame);
                }
            }
        }
    }
}

/// Goes over each pair that was exchanged, or of which one appears just where the other vanishes, and
/// chooses its labels for the whole take at once (Viterbi): those that leap, blink and strain least.
/// That settles the frames in which only one of the two was seen.
pub(super) fn by_paths(tracks: &mut [Trail], bonds: &[Vec<Bond>], done: &mut Exchanges) {
    let (frames, mut pairs) =
        (tracks.first().map_or(0, Vec::len), BTreeSet::from_iter(done.keys().copied()));
    for (a, track) in tracks.iter().enumerate() {
        for gap in runs(track, Option::is_none) {
            for [seen, unseen] in [[gap.start.wrapping_sub(1), gap.start], [gap.end, gap.end - 1]] {
                let Some(point) = super::seen(track, seen) else { continue };
                let takes_over = |&b: &usize| {
                    let distance =
                        |frame: usize| tracks[b][frame].map_or(f32::MAX, |it| it.distance(point));
                    // It was not there before, and did not get there by going on as it was.
                    let further = super::seen(&tracks[b], (2 * seen).wrapping_sub(unseen));
                    let path = [further, tracks[b][seen], tracks[b][unseen]];
                    distance(unseen) < LEAP.min(0.5 * distance(seen)) && step(path) > 0.4
                };
                pairs.extend((0..tracks.len()).filter(takes_over).map(|b| [a.min(b), a.max(b)]));
            }
        }
    }
    for [a, b] in pairs {
        let at = |frame: usize, is_exchanged: bool, marker: usize| {
            let is_other = is_exchanged && (marker == a || marker == b);
            tracks[if is_other { a + b - marker } else { marker }][frame]
        };
        // For either choice in the latest frame, the least cost so far; and what came before each.
        let (mut costs, mut earlier) = ([0.0f64; 2], Vec::with_capacity(frames));
        for frame in 0..frames {
            let best = [false, true].map(|now| {
                let [kept, exchanged] = [false, true].map(|before| {
                    let steps = [a, b].map(|it| {
                        let [earlier, last] =
                            [2, 1].map(|back| at(frame.saturating_sub(back), before, it));
                        step([earlier, last, at(frame, now, it)])
                    });
                    costs[usize::from(before)]
                        + f64::from(steps[0] + steps[1] + 0.2 * f32::from(before != now))
                });
                let strain =
                    |it| strain(bonds, it, |it| at(frame, now, it)).map_or(0.0, |it| it - SUSPECT);
                let strained =
                    0.1 * (strain(a).max(0.0) + strain(b).max(0.0)) + 1e-4 * f32::from(now);
                (kept.min(exchanged) + f64::from(strained), exchanged < kept)
            });
            costs = best.map(|it| it.0);
            earlier.push(best.map(|it| it.1));
        }
        let mut is_exchanged = costs[1] < costs[0];
        for (frame, earlier) in earlier.into_iter().enumerate().rev() {
            if is_exchanged {
                exchange(tracks, done, [a, b], frame);
            }
            is_exchanged = earlier[usize::from(is_exchanged)];
        }
    }
}

/// From 0 to 1: how unlikely it is that the last of three frames shows the same marker as the others.
fn step([earlier, last, now]: [Option<Vec3>; 3]) -> f32 {
    match (last, now) {
        (Some(last), Some(now)) => {
            // The earliest may be of the other marker, so standing still is as good as going on.
            let onward = last + earlier.map_or(Vec3::ZERO, |it| last - it);
            let squared = now.distance_squared(last).min(now.distance_squared(onward));
            squared / (squared + LEAP * LEAP)
        }
        (None, None) => 0.0,
        _ => 0.5,
    }
}

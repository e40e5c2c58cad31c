//! The local minima of the distance matrix, found without the matrix.
//!
//! A take that is like another makes a diagonal valley in it. A vantage-point tree over every third
//! frame gives each of those its nearest others, which lie in its deepest valleys, and from each such
//! pair we go downhill frame by frame. So time grows as n log n, and memory as n.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::{BLEND, metric::Cloud};
use crate::Progress;

const STRIDE: usize = 3;
/// How many valleys are followed from one frame, and how many distances finding them may take.
const NEIGHBOURS: usize = 24;
const EFFORT: usize = 400;

/// A slice is a tree: its first frame, the half of the rest that are within a radius of that, and the
/// other half.
struct Tree<'a> {
    clouds: &'a [Cloud],
    nodes: Vec<(usize, f32)>,
}

struct Query<'a> {
    cloud: &'a Cloud,
    radius: f32,
    effort: usize,
    /// A distance's bits are in the same order as it is.
    found: BinaryHeap<(u32, usize)>,
}

impl Tree<'_> {
    fn arrange(clouds: &[Cloud], nodes: &mut [(usize, f32)]) {
        let Some(((vantage, radius), rest)) = nodes.split_first_mut() else { return };
        for (frame, distance) in rest.iter_mut() {
            *distance = clouds[*vantage].distance(&clouds[*frame]);
        }
        let half = rest.len() / 2;
        if !rest.is_empty() {
            *radius = rest.select_nth_unstable_by(half, |a, b| a.1.total_cmp(&b.1)).1.1;
        }
        let (inside, outside) = rest.split_at_mut(half);
        Self::arrange(clouds, inside);
        Self::arrange(clouds, outside);
    }

    fn search(&self, nodes: &[(usize, f32)], query: &mut Query) {
        let Some((&(vantage, radius), rest)) = nodes.split_first() else { return };
        let Some(effort) = query.effort.checked_sub(1) else { return };
        query.effort = effort;
        let distance = query.cloud.distance(&self.clouds[vantage]);
        if distance < query.radius {
            query.found.push((distance.to_bits(), vantage));
            if query.found.len() > NEIGHBOURS {
                query.radius = query.found.pop().map_or(0.0, |it| f32::from_bits(it.0));
            }
        }
        let (inside, outside) = rest.split_at(rest.len() / 2);
        let [near, far] = if distance < radius { [inside, outside] } else { [outside, inside] };
        self.search(near, query);
        if (distance - radius).abs() < query.radius {
            self.search(far, query);
        }
    }
}

/// Goes downhill from a pair of frames until none of the eight pairs round it is nearer.
fn descend(clouds: &[Cloud], usable: &[bool], start: [usize; 2]) -> Option<([usize; 2], f32)> {
    let (mut at, mut from) = (start, None::<[usize; 2]>);
    let mut least = clouds[at[0]].distance(&clouds[at[1]]);
    loop {
        if at[0].abs_diff(at[1]) <= 2 * BLEND {
            return None;
        }
        let here = at;
        // Usable frames are never a take's first or last.
        for a in (here[0] - 1..=here[0] + 1).filter(|&a| usable[a]) {
            for b in (here[1] - 1..=here[1] + 1).filter(|&b| usable[b]) {
                let is_tried = from.is_some_and(|[i, j]| i.abs_diff(a).max(j.abs_diff(b)) <= 1);
                if !is_tried && [a, b] != here {
                    let distance = clouds[a].distance(&clouds[b]);
                    if distance < least {
                        (at, least) = ([a, b], distance);
                    }
                }
            }
        }
        if at == here {
            return Some(([at[0].min(at[1]), at[0].max(at[1])], least));
        }
        from = Some(here);
    }
}

/// Pairs of usable frames, the earlier first, with their distances. None is above `threshold`.
pub(super) fn minima(
    clouds: &[Cloud],
    usable: &[bool],
    threshold: f32,
    tick: impl Fn(f32) -> f32 + Sync,
    progress: &Progress,
) -> Result<Vec<([usize; 2], f32)>, String> {
    let seeds = Vec::from_iter((0..clouds.len()).filter(|&it| usable[it]).step_by(STRIDE));
    let mut tree = Tree { clouds, nodes: seeds.iter().map(|&frame| (frame, 0.0)).collect() };
    fastrand::Rng::with_seed(0).shuffle(&mut tree.nodes);
    Tree::arrange(clouds, &mut tree.nodes);
    let pairs_of = |&frame: &usize| {
        // A seed is seldom at the bottom of its valley.
        let (radius, found) = (1.6 * threshold, BinaryHeap::with_capacity(NEIGHBOURS + 1));
        let mut query = Query { cloud: &clouds[frame], radius, effort: EFFORT, found };
        tree.search(&tree.nodes, &mut query);
        query.found.into_iter().map(move |(_, other)| [frame.min(other), frame.max(other)])
    };
    let (mut pairs, mut found) = (Vec::new(), Vec::new());
    for (index, batch) in seeds.chunks(1024).enumerate() {
        progress.reach(tick(0.5 * (1024 * index) as f32 / seeds.len() as f32))?;
        pairs.par_extend(batch.par_iter().flat_map_iter(pairs_of));
    }
    pairs.sort_unstable();
    pairs.dedup();
    for (index, batch) in pairs.chunks(16_384).enumerate() {
        progress.reach(tick(0.5 + 0.5 * (16_384 * index) as f32 / pairs.len() as f32))?;
        let bottoms = batch.par_iter().filter_map(|&pair| descend(clouds, usable, pair));
        found.par_extend(bottoms.filter(|it| it.1 <= threshold));
    }
    found.sort_unstable_by_key(|it| it.0);
    found.dedup_by_key(|it| it.0);
    Ok(found)
}

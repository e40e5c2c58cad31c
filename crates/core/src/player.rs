//! Clips, rearranged for sampling at any time.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    Clip, Document, Interpolation, Keys, NodeId, Pose, Property, Samples, Shared,
    clip::{drive, warped},
    interpolate::Span,
    slerp::{self, Arc},
};

/// The samplers that share one list of key times, which is then searched once.
#[derive(Clone, Debug, Default)]
struct Group {
    clip: usize,
    times: Shared<f32>,
    /// The keys of the linear rotations, which are most of any rig's.
    rotations: Vec<Shared<[f32; 4]>>,
    others: Vec<(Property, Samples)>,
}

/// It names clips and tracks by their places, so it is made anew when those change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Player {
    /// Each clip's duration, past which even its cycles hold still, and the place of its time warp.
    clocks: Vec<(f64, Option<usize>)>,
    groups: Vec<Group>,
    /// The node of each of the groups' rotations in turn.
    turned: Vec<NodeId>,
    /// The clip and track of everything that is played by itself, after the groups.
    singles: Vec<(usize, usize)>,
    /// The same for paths and stretches, which act on what the others leave.
    drivers: Vec<(usize, usize)>,
    /// Scratch: one for each of `turned`, padded to a multiple of four.
    arcs: Vec<Arc>,
    /// Scratch: each clip's time among its keys.
    times: Vec<f64>,
}

impl Player {
    /// Where two tracks key the same value, the later one wins.
    pub(crate) fn new(clips: &[Clip]) -> Self {
        let (mut keyed, mut places, mut player) = (HashSet::new(), HashMap::new(), Self::default());
        let mut groups: Vec<(Group, Vec<NodeId>)> = Vec::new();
        let all = clips.iter().enumerate().flat_map(|(clip, Clip { tracks, .. })| {
            tracks.iter().enumerate().map(move |(place, track)| (clip, place, track))
        });
        for (clip, place, track) in
            all.rev().filter(|(.., track)| !track.muted && keyed.insert(track.property))
        {
            let samples = match (track.property, &track.keys) {
                (Property::Warp | Property::Influence(_), _) => continue,
                (Property::Path(_) | Property::Stretch(..), _) => {
                    player.drivers.push((clip, place));
                    continue;
                }
                (Property::Weight(..), _) | (_, Keys::Curves(_)) => {
                    player.singles.push((clip, place));
                    continue;
                }
                (_, Keys::Samples(samples)) => samples,
            };
            let place = *places
                .entry((clip, samples.times.as_ptr(), samples.times.len()))
                .or_insert(groups.len());
            if place == groups.len() {
                groups.push((
                    Group { clip, times: samples.times.clone(), ..Group::default() },
                    Vec::new(),
                ));
            }
            let (group, nodes) = &mut groups[place];
            if let (Property::Rotation(node), Interpolation::Linear) =
                (track.property, samples.interpolation)
            {
                group.rotations.push(samples.values.clone().regroup());
                nodes.push(node);
            } else {
                group.others.push((track.property, samples.clone()));
            }
        }
        // Back into the file's order, which is usually the order in memory.
        for (mut group, nodes) in groups.into_iter().rev() {
            group.rotations.reverse();
            group.others.reverse();
            player.turned.extend(nodes.into_iter().rev());
            player.groups.push(group);
        }
        // One weight goes after all the others, so that a track of every weight leaves it be.
        player.singles.sort_by_key(|&(clip, place)| {
            matches!(clips[clip].tracks[place].property, Property::Weight(..))
        });
        let unturned = Arc { ends: [[0.0, 0.0, 0.0, 1.0]; 2], share: 0.0 };
        player.arcs = vec![unturned; player.turned.len().next_multiple_of(4)];
        player.clocks = clips
            .iter()
            .map(|clip| (clip.duration(), clip.warp().and(clip.place_of(Property::Warp))))
            .collect();
        player
    }

    /// `clips` are those that it was made for, and `held` are values that win over theirs.
    pub(crate) fn play(
        &mut self,
        document: &Document,
        clips: &[Clip],
        time: f64,
        held: &BTreeMap<Property, Vec<f32>>,
        pose: &mut Pose,
    ) {
        self.times.clear();
        let among_keys = |(clip, &(end, warp)): (&Clip, &(f64, Option<usize>))| {
            warped(warp.map(|place| &clip.tracks[place]), if time > end { end } else { time })
        };
        self.times.extend(clips.iter().zip(&self.clocks).map(among_keys));
        let listed =
            |&(clip, place): &(usize, usize)| (&clips[clip].tracks[place], self.times[clip]);
        for node in self.drivers.iter().filter_map(|driver| listed(driver).0.property.node()) {
            pose.locals[node] = document.nodes[node].rest;
        }
        // Keys at a random time are rarely in cache. Fetching them in a tight loop, before doing any
        // arithmetic, lets the misses overlap.
        let mut arcs = self.arcs.iter_mut();
        for group in &self.groups {
            let span = Span::find(&group.times, self.times[group.clip]);
            for (keys, arc) in group.rotations.iter().zip(&mut arcs) {
                *arc = Arc { ends: [keys[span.from], keys[span.to]], share: span.share };
            }
            for (property, samples) in &group.others {
                pose.change(*property, |out| samples.sample(span, out));
            }
        }
        for (nodes, arcs) in self.turned.chunks(4).zip(self.arcs.as_chunks().0) {
            for (&node, rotation) in nodes.iter().zip(slerp::rotations(arcs)) {
                pose.locals[node].rotation = rotation;
            }
        }
        for (track, time) in self.singles.iter().map(listed) {
            if let Property::Rotation(node) = track.property {
                pose.locals[node].rotation = document.nodes[node].rest.rotation;
            }
            pose.change(track.property, |out| track.sample(time, out));
        }
        for (&property, value) in held {
            pose.change(property, |out| {
                out.iter_mut().zip(value).for_each(|(out, held)| *out = *held)
            });
        }
        for (track, time) in self.drivers.iter().map(listed) {
            let own = || track.lane(0).value_at(time);
            let value =
                held.get(&track.property).and_then(|value| value.first().copied()).or_else(own);
            if let Some((node, value)) = track.property.node().zip(value) {
                drive(track, value, &mut pose.locals[node]);
            }
        }
    }
}

//! Clips, rearranged for sampling at any time.

use std::collections::{HashMap, HashSet};

use crate::{
    Clip, Interpolation, NodeId, Pose, Property, Shared, Track,
    interpolate::Span,
    slerp::{self, Arc},
};

/// The tracks that share one list of key times, which is then searched once.
#[derive(Clone, Debug, Default)]
struct Group {
    times: Shared<f32>,
    /// The keys of the linear rotations, which are most of any rig's.
    rotations: Vec<Shared<[f32; 4]>>,
    others: Vec<Track>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Player {
    groups: Vec<Group>,
    /// The node of each of the groups' rotations in turn.
    turned: Vec<NodeId>,
    /// Scratch: one for each of those, padded to a multiple of four.
    arcs: Vec<Arc>,
}

impl Player {
    /// Where two tracks key the same value, the later one wins.
    pub(crate) fn new(clips: &[Clip]) -> Self {
        let (mut keyed, mut places) = (HashSet::new(), HashMap::new());
        let mut groups: Vec<(Group, Vec<NodeId>)> = Vec::new();
        let mut single_weights = Vec::new();
        for track in clips
            .iter()
            .flat_map(|clip| &clip.tracks)
            .rev()
            .filter(|track| keyed.insert(track.property))
        {
            let place =
                *places.entry((track.times.as_ptr(), track.times.len())).or_insert(groups.len());
            if place == groups.len() {
                groups.push((Group { times: track.times.clone(), ..Group::default() }, Vec::new()));
            }
            let (group, nodes) = &mut groups[place];
            match (track.property, track.interpolation) {
                (Property::Rotation(node), Interpolation::Linear) => {
                    group.rotations.push(track.values.clone().regroup());
                    nodes.push(node);
                }
                // One weight goes after all the others, so that a track of every weight leaves it be.
                (Property::Weight(..), _) => single_weights.push(Group {
                    times: track.times.clone(),
                    others: vec![track.clone()],
                    ..Group::default()
                }),
                _ => group.others.push(track.clone()),
            }
        }
        // Back into the file's order, which is usually the order in memory.
        for (group, nodes) in &mut groups {
            group.rotations.reverse();
            group.others.reverse();
            nodes.reverse();
        }
        let turned: Vec<NodeId> =
            groups.iter().rev().flat_map(|(_, nodes)| nodes).copied().collect();
        let unturned = Arc { ends: [[0.0, 0.0, 0.0, 1.0]; 2], share: 0.0 };
        let arcs = vec![unturned; turned.len().next_multiple_of(4)];
        Self {
            groups: groups
                .into_iter()
                .rev()
                .map(|(group, _)| group)
                .chain(single_weights)
                .collect(),
            turned,
            arcs,
        }
    }

    pub(crate) fn play(&mut self, time: f64, pose: &mut Pose) {
        // Keys at a random time are rarely in cache. Fetching them in a tight loop, before doing any
        // arithmetic, lets the misses overlap.
        let mut arcs = self.arcs.iter_mut();
        for group in &self.groups {
            let span = Span::find(&group.times, time);
            for (keys, arc) in group.rotations.iter().zip(&mut arcs) {
                *arc = Arc { ends: [keys[span.from], keys[span.to]], share: span.share };
            }
            group.others.iter().for_each(|track| play_track(track, span, pose));
        }
        for (nodes, arcs) in self.turned.chunks(4).zip(self.arcs.as_chunks().0) {
            for (&node, rotation) in nodes.iter().zip(slerp::rotations(arcs)) {
                pose.locals[node].rotation = rotation;
            }
        }
    }
}

fn play_track(track: &Track, span: Span, pose: &mut Pose) {
    let out: Option<&mut [f32]> = match track.property {
        Property::Translation(node) => Some(pose.locals[node].translation.as_mut()),
        Property::Scale(node) => Some(pose.locals[node].scale.as_mut()),
        Property::Weights(node) => Some(&mut pose.weights[node]),
        Property::Weight(node, target) => Some(&mut pose.weights[node][target..=target]),
        Property::Material(material, field) => field.of(&mut pose.materials[material]),
        Property::Light(light, field) => Some(field.of(&mut pose.lights[light])),
        Property::Camera(camera, field) => field.of(&mut pose.cameras[camera]),
        Property::Rotation(node) => {
            let mut numbers = glam::Vec4::ZERO;
            track.sample(span, numbers.as_mut());
            pose.locals[node].rotation = glam::Quat::from_vec4(numbers.normalize_or(glam::Vec4::W));
            None
        }
        Property::Visible(node) => {
            let mut visible = [0.0];
            track.sample(span, &mut visible);
            pose.hidden[node] = visible[0] == 0.0;
            None
        }
    };
    if let Some(out) = out {
        track.sample(span, out);
    }
}

//! The motion of single nodes, read straight from a clip's tracks.

use std::collections::HashMap;

use glam::{Affine3A, Quat};

use crate::{
    Clip, Document, NodeId, Property, Track, Transform,
    clip::{drive, warped},
};

/// How one node moves by one clip's tracks, without posing any other.
#[derive(Clone, Debug)]
pub struct Motion<'a> {
    rest: Transform,
    matrix: Option<Affine3A>,
    warp: Option<&'a Track>,
    /// Those that drive come last.
    tracks: Vec<&'a Track>,
}

impl<'a> Motion<'a> {
    pub fn new(document: &Document, clip: &'a Clip, node: NodeId) -> Self {
        Self::from_tracks(document, node, |property| clip.playing(property))
    }

    fn from_tracks(
        document: &Document,
        node: NodeId,
        playing: impl Fn(Property) -> Option<&'a Track>,
    ) -> Self {
        let own = [Property::Translation, Property::Rotation, Property::Scale, Property::Path];
        let stretches = (0..3).map(|axis| Property::Stretch(node, axis));
        let properties = own.into_iter().map(|property| property(node)).chain(stretches);
        Self {
            rest: document.nodes[node].rest,
            matrix: document.nodes[node].matrix,
            warp: playing(Property::Warp),
            tracks: properties.filter_map(playing).collect(),
        }
    }

    /// The motions of a node and of everything above it.
    pub fn chain(document: &Document, clip: &'a Clip, node: NodeId) -> Vec<Self> {
        document.ancestry(node).map(|node| Self::new(document, clip, node)).collect()
    }

    /// Where the first node of a chain is in the world, at a time of the clip.
    pub fn world(chain: &[Self], time: f64) -> Affine3A {
        let local = |motion: &Self| motion.matrix.unwrap_or_else(|| motion.at(time).matrix());
        chain.iter().fold(Affine3A::IDENTITY, |below, motion| local(motion) * below)
    }

    /// At a time of the clip.
    pub fn at(&self, time: f64) -> Transform {
        let (mut local, time) = (self.rest, warped(self.warp, time));
        for track in &self.tracks {
            match track.property {
                Property::Translation(_) => track.sample(time, local.translation.as_mut()),
                Property::Scale(_) => track.sample(time, local.scale.as_mut()),
                Property::Rotation(_) => {
                    let mut numbers = local.rotation.to_array();
                    track.sample(time, &mut numbers);
                    local.rotation = Quat::from_array(numbers);
                }
                _ => drive(track, track.lane(0).value_at(time).unwrap_or(1.0), &mut local),
            }
        }
        local
    }
}

/// A clip's tracks by property, for asking about many nodes.
pub struct TrackIndex<'a>(HashMap<Property, &'a Track>);

impl<'a> TrackIndex<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        Self(clip.tracks.iter().map(|track| (track.property, track)).collect())
    }

    /// As [`Clip::track`].
    pub fn track(&self, property: Property) -> Option<&'a Track> {
        self.0.get(&property).copied()
    }

    /// As [`Clip::playing`].
    pub fn playing(&self, property: Property) -> Option<&'a Track> {
        self.track(property).filter(|track| !track.muted)
    }

    /// The time among the keys that shows at a time of the clip.
    pub fn key_time(&self, time: f64) -> f64 {
        warped(self.playing(Property::Warp), time)
    }

    /// As [`Motion::chain`].
    pub fn chain(&self, document: &Document, node: NodeId) -> Vec<Motion<'a>> {
        let motion = |node| Motion::from_tracks(document, node, |it| self.playing(it));
        document.ancestry(node).map(motion).collect()
    }
}

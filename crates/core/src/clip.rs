//! Keyed motion.

use bytes::Bytes;
use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Constraint, Document, Keys, Lane, NodeId, Property, RotationOrder, Strip, Track, Transform,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    pub name: String,
    /// Where two key the same property, the later one wins.
    pub tracks: Vec<Track>,
    /// Other clips, mixed. Where the tracks place a node, they are then changes on top of those.
    pub strips: Vec<Strip>,
    /// They act last.
    pub constraints: Vec<Constraint>,
    /// In order of time.
    pub markers: Vec<Marker>,
    pub audio: Option<Audio>,
    /// When feet or hands are on the ground. They move nothing: the tools that clean a clip read them.
    pub contacts: Vec<Contact>,
    /// It lasts at least this many seconds, so that cycles have time to repeat.
    pub length: Option<f32>,
    /// Frames per second, if they have been chosen rather than revealed by the keys.
    pub rate: Option<f64>,
    /// The file that it was read from, as a place in [`Document::sources`], and its index there.
    pub origin: Option<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Marker {
    /// In seconds.
    pub time: f32,
    pub name: String,
}

/// A stretch of time for which a joint is on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contact<N = NodeId> {
    pub node: N,
    /// In seconds.
    pub from: f32,
    pub to: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    pub name: String,
    /// Still encoded.
    pub bytes: Bytes,
    /// The clip's time when the sound starts. It may be negative.
    pub start: f32,
}

impl Clip {
    /// A clip plays from zero to the end of its last key or strip, or to the last key of its time warp.
    pub fn duration(&self) -> f64 {
        let ends = self
            .tracks
            .iter()
            .map(|track| track.span()[1])
            .chain(self.strips.iter().map(Strip::end));
        let last = self.warp().map_or_else(|| ends.fold(0.0, f32::max), |warp| warp.span()[1]);
        last.max(self.length.unwrap_or(0.0)).into()
    }

    pub fn key_count(&self) -> usize {
        self.tracks.iter().map(Track::key_count).sum()
    }

    /// The place of the track that keys a property.
    pub(crate) fn place_of(&self, property: Property) -> Option<usize> {
        self.tracks.iter().rposition(|track| track.property == property)
    }

    pub fn track(&self, property: Property) -> Option<&Track> {
        self.place_of(property).map(|place| &self.tracks[place])
    }

    /// The track of a property, unless it is muted.
    pub fn playing(&self, property: Property) -> Option<&Track> {
        self.track(property).filter(|track| !track.muted)
    }

    pub fn warp(&self) -> Option<&Track> {
        self.playing(Property::Warp)
    }

    /// The time among a property's keys that shows at a time of the clip.
    pub fn key_time(&self, property: Property, time: f64) -> f64 {
        warped(self.warp().filter(|_| property != Property::Warp), time)
    }

    /// A property's own value at a time among its keys, or its rest value if it has none. A rotation
    /// is a quaternion.
    pub fn value(&self, document: &Document, property: Property, time: f64) -> Vec<f32> {
        let mut value = property.rest(document).unwrap_or_default();
        self.playing(property).inspect(|track| track.sample(time, &mut value));
        value
    }

    /// A node's own rotation at a time among its keys, as the angles that its curves show.
    /// A quaternion track gives those nearest to `near`.
    pub fn angles(&self, document: &Document, node: NodeId, time: f64, near: Vec3) -> Vec3 {
        let (property, rest) = (Property::Rotation(node), document.nodes[node].rest.rotation);
        match self.playing(property).filter(|track| track.order().is_some()) {
            Some(track) => track.angles_at(time, rest),
            None => self
                .order(node)
                .angles(Quat::from_slice(&self.value(document, property, time)), near),
        }
    }

    /// The order in which a node's angles are shown.
    pub fn order(&self, node: NodeId) -> RotationOrder {
        self.track(Property::Rotation(node)).and_then(Track::order).unwrap_or_default()
    }

    /// The lists of key times, leaving out those that an earlier track shares.
    pub fn timings(&self) -> impl Iterator<Item = Lane<'_>> {
        let mut seen = std::collections::HashSet::new();
        let distinct = self.tracks.iter().filter(move |track| match &track.keys {
            Keys::Samples(samples) => seen.insert((samples.times.as_ptr(), samples.times.len())),
            Keys::Curves(_) => true,
        });
        distinct.flat_map(Track::timings)
    }
}

pub(crate) fn warped(warp: Option<&Track>, time: f64) -> f64 {
    warp.and_then(|warp| warp.lane(0).value_at(time)).map_or(time, f64::from)
}

/// Applies a track that acts on top of a node's own transform, at one of its values.
pub(crate) fn drive(track: &Track, value: f32, local: &mut Transform) {
    if let Property::Stretch(_, axis) = track.property {
        // The other two axes make up for it, which keeps the volume.
        let stretch = value.max(1e-3);
        let mut factors = Vec3::splat(stretch.sqrt().recip());
        factors[axis] = stretch;
        local.scale *= factors;
    } else if let Some(spline) = &track.spline {
        let (place, facing) = spline.at(value);
        local.translation = place;
        if spline.route().turns {
            local.rotation = facing * local.rotation;
        }
    }
}

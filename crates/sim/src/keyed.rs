//! One actor's settings at any time, without posing the scene.

use inbetween_core::{Actor, Clip, Document, Moment, NodeId, Property, Role, Setting, Track};

pub(crate) struct Keyed<'a> {
    pub(crate) node: NodeId,
    /// With the values that are held.
    rest: Actor,
    /// Each with its clip, and that clip's duration.
    tracks: Vec<(Setting, &'a Track, &'a Clip, f64)>,
}

impl<'a> Keyed<'a> {
    /// The actors of a scene that have a role, under the clips and held values of a moment.
    pub(crate) fn all(
        document: &'a Document,
        scene: usize,
        role: Role,
        moment: &Moment,
    ) -> Vec<Self> {
        let actors = document.actors(scene).into_iter().filter(|&(_, its)| its == role);
        actors.filter_map(|(node, _)| Self::new(document, node, moment)).collect()
    }

    fn new(document: &'a Document, node: NodeId, moment: &Moment) -> Option<Self> {
        let (mut rest, mut tracks) = (*document.nodes[node].actor.clone()?, Vec::new());
        for &setting in rest.role().settings() {
            let property = Property::Setting(node, setting);
            if let Some(held) = moment.held.get(&property) {
                rest.value_mut(setting)?.iter_mut().zip(held).for_each(|(out, held)| *out = *held);
                continue;
            }
            let mut clips = moment.playing.clips(document).iter().rev();
            tracks.extend(
                clips.find_map(|clip| {
                    Some((setting, clip.playing(property)?, clip, clip.duration()))
                }),
            );
        }
        Some(Self { node, rest, tracks })
    }

    pub(crate) fn at(&self, time: f64) -> Actor {
        let mut actor = self.rest.clone();
        for &(setting, track, clip, end) in &self.tracks {
            if let Some(value) = actor.value_mut(setting) {
                track.sample(clip.key_time(track.property, time.min(end)), value);
            }
        }
        actor
    }

    /// The time from which a setting holds still, if it is keyed.
    pub(crate) fn settles(&self, setting: Setting) -> Option<f64> {
        self.tracks.iter().find(|track| track.0 == setting).map(|track| track.3)
    }
}

#[cfg(test)]
pub(crate) mod scenes {
    use inbetween_core::{Interpolation, Keys, Node, Samples, Scene};

    use super::*;

    /// One actor, and a clip that takes each of some settings straight through times and values.
    pub(crate) fn alone(actor: Actor, keys: &[(Setting, &[[f32; 2]])]) -> Document {
        let track = |&(setting, keys): &(Setting, &[[f32; 2]])| {
            let column = |index: usize| Vec::from_iter(keys.iter().map(|key| key[index])).into();
            let samples = Samples {
                interpolation: Interpolation::Linear,
                times: column(0),
                values: column(1),
            };
            Track::new(Property::Setting(0, setting), Keys::Samples(samples))
        };
        Document {
            nodes: vec![Node { actor: Some(actor.into()), ..Node::default() }],
            scenes: vec![Scene { roots: vec![0], ..Scene::default() }],
            clips: vec![Clip { tracks: keys.iter().map(track).collect(), ..Clip::default() }],
            ..Document::default()
        }
    }
}

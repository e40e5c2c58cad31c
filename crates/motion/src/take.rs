//! A clip as one pose for each frame.

use glam::Affine3A;
use inbetween_core::{
    Document, Moment, NodeId, Playing, Poser, Property, Transform,
    edit::{Edit, Sampled},
    ik::Posture,
};

/// Each transform takes about 100 bytes, so this is 3 GB.
const MOST_TRANSFORMS: usize = 30_000_000;

/// Every node of a document at evenly spaced times, starting at zero.
#[derive(Clone, Debug)]
pub struct Take {
    /// Frames per second.
    pub rate: f64,
    nodes: usize,
    locals: Vec<Transform>,
    worlds: Vec<Affine3A>,
}

impl Take {
    /// All that a clip shows, at its own frame rate.
    pub fn of(document: &Document, clip: usize) -> Result<Self, String> {
        let playing = Playing::Clip(clip);
        Self::at_rate(document, clip, playing.frame_rate(document).0)
    }

    pub fn at_rate(document: &Document, clip: usize, rate: f64) -> Result<Self, String> {
        let playing = Playing::Clip(clip);
        let frames = (playing.duration(document) * rate).round() as usize + 1;
        let (mut take, mut poser) = (Self::at_rest(document, rate, frames)?, Poser::new(document));
        for frame in 0..frames {
            let pose = poser.seek(document, &Moment::new(playing, take.time(frame)));
            let span = take.span(frame);
            take.locals[span.clone()].copy_from_slice(&pose.locals);
            take.worlds[span].copy_from_slice(&pose.worlds);
        }
        Ok(take)
    }

    /// The rest pose, some times over.
    pub fn at_rest(document: &Document, rate: f64, frames: usize) -> Result<Self, String> {
        let (poser, nodes) = (Poser::new(document), document.nodes.len());
        if nodes == 0 {
            return Err("it has no nodes".into());
        }
        if frames.saturating_mul(nodes) > MOST_TRANSFORMS {
            return Err(format!(
                "{frames} frames of {nodes} nodes are too many to work on at once. Trim the clip"
            ));
        }
        let pose = poser.pose();
        Ok(Self {
            rate,
            nodes,
            locals: pose.locals.repeat(frames),
            worlds: pose.worlds.repeat(frames),
        })
    }

    fn span(&self, frame: usize) -> std::ops::Range<usize> {
        frame * self.nodes..(frame + 1) * self.nodes
    }

    pub fn frames(&self) -> usize {
        self.locals.len() / self.nodes
    }

    pub fn time(&self, frame: usize) -> f64 {
        frame as f64 / self.rate
    }

    pub fn locals(&self, frame: usize) -> &[Transform] {
        &self.locals[self.span(frame)]
    }

    pub fn worlds(&self, frame: usize) -> &[Affine3A] {
        &self.worlds[self.span(frame)]
    }

    pub fn position(&self, frame: usize, node: NodeId) -> glam::Vec3 {
        self.worlds(frame)[node].translation.into()
    }

    /// One frame, to be changed. `document` is the one that the take was made for.
    pub fn posture<'a>(&'a mut self, document: &'a Document, frame: usize) -> Posture<'a> {
        let span = self.span(frame);
        let (locals, worlds) = (&mut self.locals[span.clone()], &mut self.worlds[span]);
        Posture { nodes: &document.nodes, locals, worlds }
    }

    /// Keys on every frame of a clip, for the translations, rotations and scales that differ from
    /// those of `before`: the take that this one was made from, or one at rest.
    pub fn keys(&self, clip: usize, before: &Self) -> Edit {
        let frames = 0..self.frames();
        let mut tracks = Vec::new();
        for node in 0..self.nodes {
            let own = |frame: usize| self.locals(frame)[node];
            let old = |frame: usize| before.locals(frame.min(before.frames() - 1))[node];
            let mut key = |property: Property, numbers: fn(Transform) -> [f32; 4], width: usize| {
                let differs = |frame: usize| {
                    property.differs(&numbers(own(frame))[..width], &numbers(old(frame))[..width])
                };
                if frames.clone().any(differs) {
                    let values =
                        frames.clone().flat_map(|it| numbers(own(it)).into_iter().take(width));
                    tracks.push(Sampled { address: property.into(), values: values.collect() });
                }
            };
            key(Property::Translation(node), |it| it.translation.extend(0.0).into(), 3);
            key(Property::Rotation(node), |it| it.rotation.to_array(), 4);
            key(Property::Scale(node), |it| it.scale.extend(0.0).into(), 3);
        }
        let times = frames.map(|frame| self.time(frame) as f32).collect();
        Edit::SetSamples { clip: clip.into(), times, tracks }
    }
}

//! Clips that are made of strips of other clips.

mod gait;
mod layer;
mod mixer;
mod travel;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    gait::Gait,
    mixer::Mixer,
    travel::{Ground, Traveller},
};
use crate::{Document, NodeId, edit::LATEST, is_default};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    /// It takes the place of the layers below it.
    #[default]
    Override,
    /// How it differs from its first pose is added to them.
    Additive,
}

/// What becomes of a strip's travel over the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RootMotion {
    /// It goes on from where the strip before it, or its own last repeat, has got to.
    #[default]
    Continue,
    /// It goes where it was recorded.
    Keep,
    /// It stays on the spot.
    Remove,
}

/// A part of another clip, played at some time of this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Strip {
    /// No other strip or constraint of the clip has it. The property "influence-ID" says how much it counts.
    pub id: u32,
    /// The clip that it plays, which has no strips of its own.
    pub source: usize,
    /// Higher layers act on what lower ones leave. Strips that overlap in one layer are blended.
    pub layer: u32,
    /// When it starts, and for how many seconds it plays. It repeats if that outlasts its range.
    pub start: f32,
    pub length: f32,
    /// The first and the last second of the source that it plays.
    pub range: [f32; 2],
    /// How far into that range it starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: f32,
    pub speed: f32,
    /// The seconds over which it comes in and goes out. With none, it holds its pose beyond that end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fade: [f32; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub blend: Blend,
    /// It moves only these nodes and what is below them. With none, it moves all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mask: Vec<NodeId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub root_motion: RootMotion,
    /// It keeps in step with the strips that it overlaps in its layer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sync: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub muted: bool,
}

impl Strip {
    pub const SHORTEST: f32 = 1e-3;
    pub const SPEEDS: [f32; 2] = [0.01, 100.0];
    pub const TOP_LAYER: u32 = 63;

    pub fn end(&self) -> f32 {
        self.start + self.length
    }

    /// The seconds of the source that it plays before it repeats.
    pub fn span(&self) -> f32 {
        self.range[1] - self.range[0]
    }

    pub fn repeats(&self) -> bool {
        self.offset + self.length * self.speed > self.span() + Self::SHORTEST
    }

    /// How far it has gone into its range at a time, repeats included.
    pub(crate) fn progress(&self, time: f64) -> f64 {
        let played = (time - f64::from(self.start)).clamp(0.0, self.length.into());
        f64::from(self.offset) + played * f64::from(self.speed)
    }

    /// How many times it has repeated after some progress, and how far into its range it then is.
    pub(crate) fn lap(&self, progress: f64) -> (f64, f64) {
        let span = f64::from(self.span());
        // A repeat's last instant belongs to it, and not to the next.
        let laps = if self.repeats() { ((progress - 1e-5) / span).floor() } else { 0.0 };
        let laps = if progress >= 0.0 { laps.max(0.0) } else { laps };
        (laps, (progress - laps * span).clamp(0.0, span))
    }

    /// Its fades among the strips of a clip: where it overlaps a neighbour in its layer, they cross-fade.
    pub fn fades(&self, strips: &[Self]) -> [f32; 2] {
        let crosses = |early: &Self, late: &Self| {
            let overlaps =
                early.start < late.start && late.start < early.end() && early.end() < late.end();
            overlaps.then(|| early.end() - late.start)
        };
        let others = || strips.iter().filter(|other| other.layer == self.layer && !other.muted);
        let rising = others().filter_map(|other| crosses(other, self)).reduce(f32::max);
        let falling = others().filter_map(|other| crosses(self, other)).reduce(f32::max);
        [rising.unwrap_or(self.fade[0]), falling.unwrap_or(self.fade[1])]
    }

    /// Why it cannot be a strip of a document, if it cannot. Its source is not checked.
    pub fn check(&self, document: &Document) -> Result<(), String> {
        let [slowest, fastest] = Self::SPEEDS;
        for (name, value, least, most) in [
            ("start", self.start, 0.0, LATEST),
            ("speed", self.speed, slowest, fastest),
            ("range", self.range[0], 0.0, LATEST),
            ("range", self.range[1], self.range[0] + 0.5 * Self::SHORTEST, LATEST),
            ("length", self.length, 0.5 * Self::SHORTEST, LATEST - self.start),
            ("offset", self.offset, 0.0, LATEST),
            ("fade", self.fade[0], 0.0, LATEST),
            ("fade", self.fade[1], 0.0, LATEST),
            ("layer", self.layer as f32, 0.0, Self::TOP_LAYER as f32),
        ] {
            crate::edit::within(name, value, [least, most])?;
        }
        if self.span() <= 0.0 {
            return Err("\"range\" must end after it starts".into());
        }
        let missing =
            self.mask.iter().find(|&&node| document.nodes.get(node).is_none_or(|it| it.deleted));
        missing.map_or(Ok(()), |node| Err(format!("there is no node {node}")))
    }
}

//! Rules that a clip's pose keeps to, at every time and not only on its keys.

mod ground;
mod solve;

use glam::{Affine3A, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{ground::ground_under, solve::Constraints};
use crate::{Document, NodeId, Transform, edit::LATEST, ik::Chain, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The node stays at one place, turned one way.
    Plant,
    /// The node goes to a point.
    Reach,
    /// The node turns to face a point.
    LookAt,
    /// The node moves as if the target were its parent.
    Follow,
    /// Neither the node nor the joints below it sink into the ground.
    AboveGround,
}

impl Rule {
    pub const ALL: [Self; 5] =
        [Self::Plant, Self::Reach, Self::LookAt, Self::Follow, Self::AboveGround];

    pub fn label(self) -> &'static str {
        ["Stay Planted", "Reach", "Look At", "Follow", "Stay Above Ground"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Constraint {
    /// No other strip or constraint of the clip has it. The property "influence-ID" says how much it counts.
    pub id: u32,
    pub rule: Rule,
    pub node: NodeId,
    /// The first and the last second for which it holds. Without it, always.
    #[serde(default, skip_serializing_if = "is_default")]
    pub during: Option<[f32; 2]>,
    /// The seconds before and after that, over which it takes hold and lets go.
    pub ease: f32,
    pub chain: Chain,
    /// What "position" and "rotation" are relative to, or the ground. Without it, the world.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Option<NodeId>,
    /// The point to be at or to look at. Above the ground, its Y is the least height.
    pub position: [f32; 3],
    /// How the node is turned, as a quaternion. Without it, that is left alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Option<[f32; 4]>,
    /// What a limb's knee or elbow points at.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pole: Option<NodeId>,
    /// The direction that looks, in the node's own frame.
    #[serde(default, skip_serializing_if = "is_default")]
    pub axis: Option<[f32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub muted: bool,
}

/// From 0 to 1 with no slope at either end.
pub(crate) fn smoothstep(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Constraint {
    /// How much it counts at a time, but for its keyed influence.
    pub fn envelope(&self, time: f32) -> f32 {
        let outside = self.during.map_or(0.0, |[from, to]| (from - time).max(time - to));
        // A frame's time may be late by a rounding error.
        if outside <= 1e-6 * time.max(1.0) { 1.0 } else { smoothstep(1.0 - outside / self.ease) }
    }

    /// From what its position is relative to, to the world.
    pub fn frame(&self, worlds: &[Affine3A]) -> Affine3A {
        self.target.map_or(Affine3A::IDENTITY, |target| worlds[target])
    }

    /// Its position in the world.
    pub fn point(&self, worlds: &[Affine3A]) -> Vec3 {
        self.frame(worlds).transform_point3(self.position.into())
    }

    fn orientation(&self, worlds: &[Affine3A]) -> Option<Quat> {
        let own = Quat::from_array(self.rotation?).normalize();
        Some(Transform::nearest(self.frame(worlds)).rotation * own)
    }

    /// Why it cannot be a constraint of a document, if it cannot.
    pub fn check(&self, document: &Document) -> Result<(), String> {
        let mut nodes = [self.node].into_iter().chain(self.target).chain(self.pole);
        if let Some(node) = nodes.find(|&node| document.nodes.get(node).is_none_or(|it| it.deleted))
        {
            return Err(format!("there is no node {node}"));
        }
        let is_direction =
            |numbers: &[f32]| numbers.iter().map(|it| it * it).sum::<f32>().is_normal();
        let label = |node: NodeId| document.node_label(node);
        Err(match self.target {
            _ if self.during.is_some_and(|[from, to]| ![0.0, from, to, LATEST].is_sorted()) => {
                format!("\"during\" must be two times in order, from 0 to {LATEST}")
            }
            _ if !(0.0..=LATEST).contains(&self.ease) => {
                format!("\"ease\" must be from 0 to {LATEST}")
            }
            _ if !Vec3::from(self.position).is_finite() => {
                "\"position\" must be within ±3.4e38".into()
            }
            _ if self.rotation.is_some_and(|it| !is_direction(&it)) => {
                "\"rotation\" is not a rotation".into()
            }
            _ if self.axis.is_some_and(|it| !is_direction(&it)) => {
                "\"axis\" is not a direction".into()
            }
            Some(target) if document.ancestry(target).any(|above| above == self.node) => {
                format!(
                    "{:?} moves with {:?}, and so cannot be its target",
                    label(target),
                    label(self.node)
                )
            }
            _ => return Ok(()),
        })
    }
}

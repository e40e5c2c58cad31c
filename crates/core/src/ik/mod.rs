//! Inverse kinematics: turning joints so that points below them go where they are wanted.

mod anatomy;
mod limb;
mod posture;
mod reacher;
mod rig;
mod solver;

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::posture::in_frame;
pub use self::{
    limb::{Limb, SOFTNESS, swing},
    posture::Posture,
    reacher::Reacher,
    rig::Rig,
};

/// Which joints turn to bring a node to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"chain\" must be \"itself\", \"limb\", \"body\" or a number of joints"
)]
pub enum Chain {
    /// None: the node is moved there.
    Itself,
    /// The two bones of its arm or leg.
    Limb,
    /// All between it and the pins. If anything is pinned, the hips move too.
    Body,
    /// So many of those above it.
    #[serde(untagged)]
    Joints(u32),
}

/// Where a node is wanted, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goal {
    pub position: Vec3,
    pub rotation: Option<Quat>,
    /// What the knee or the elbow of a limb is to point at.
    pub pole: Option<Vec3>,
}

/// How far IK may turn a joint from its rest pose about each of its own axes, in radians. These are
/// the components of its rotation vector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Limits {
    pub const MOST: f32 = std::f32::consts::PI;

    pub fn check(&self) -> Result<(), String> {
        let is_sound = |axis: usize| {
            [-Self::MOST - 1e-4, self.min[axis], self.max[axis], Self::MOST + 1e-4].is_sorted()
        };
        (0..3)
            .all(is_sound)
            .then_some(())
            .ok_or("limits must be within ±π, with no \"min\" above its \"max\"".into())
    }
}

/// The axis times the angle, the short way round.
pub(crate) fn rotation_vector(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    rotation.xyz().normalize_or_zero() * 2.0 * rotation.xyz().length().atan2(rotation.w)
}

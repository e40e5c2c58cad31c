//! Inverse kinematics: turning joints so that points below them go where they are wanted.

mod limb;
mod posture;

pub use self::{
    limb::{Limb, SOFTNESS, swing},
    posture::Posture,
};

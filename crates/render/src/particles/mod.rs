//! Particles, made ready to draw. Their passes are in `passes/particles.rs`.

mod noise;
mod solids;
mod sprites;

use inbetween_core::{Actor, Body};
use inbetween_scene::{Poses, Swarm};

pub(crate) use self::{solids::Solids, sprites::Sprites};

/// A swarm that is shown, with what says how.
#[derive(Clone, Copy)]
pub struct Emitted<'a> {
    pub swarm: &'a Swarm,
    pub emitter: &'a Actor,
    /// Of the emitter's model, if it has a usable one.
    pub poses: Option<&'a Poses>,
}

impl<'a> Emitted<'a> {
    fn body(&self) -> Option<Body<'a>> {
        Body::of(self.emitter, self.poses.map(|poses| &poses.model))
    }
}

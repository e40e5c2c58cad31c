//! Simulations that scrub: what they show depends on a document and a moment alone.

mod beat;
mod bodies;
mod checkpoints;
mod clock;
mod colliders;
mod collisions;
mod deformables;
mod error;
mod forces;
mod gases;
mod grid;
mod history;
mod integrators;
mod keyed;
mod liquids;
mod live;
mod matter;
mod obstacles;
mod ocean;
mod particles;
mod readings;
mod script;
mod simulator;
mod springs;
mod surfaces;
mod watch;
mod work;

pub use bodies::MOST_BODIES;
pub use collisions::{Bounds, BroadPhase, Survey, Tally};
pub use error::SimError;
pub use integrators::{Bob, Fate, Lesson, Method};
pub use live::{Live, Progress};
pub use particles::MOST_PARTICLES;
pub use readings::Chart;
pub use simulator::{DEFAULT_BUDGET, Form, Simulated, Simulator};

//! Simulations that scrub: what they show depends on a document and a moment alone.

mod checkpoints;
mod clock;
mod error;
mod grid;
mod history;
mod integrators;
mod keyed;
mod live;
mod ocean;
mod particles;
mod script;
mod simulator;
mod surfaces;
mod work;

pub use error::SimError;
pub use integrators::{Bob, Fate, Lesson, Method};
pub use live::{Live, Progress};
pub use particles::MOST_PARTICLES;
pub use simulator::{DEFAULT_BUDGET, Simulated, Simulator};

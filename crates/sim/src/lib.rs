//! Simulations that scrub: what they show depends on a document and a moment alone.

mod checkpoints;
mod clock;
mod error;
mod grid;
mod history;
mod live;
mod particles;
mod script;
mod simulator;
mod surfaces;
mod work;

pub use error::SimError;
pub use live::{Live, Progress};
pub use simulator::{DEFAULT_BUDGET, Simulated, Simulator};

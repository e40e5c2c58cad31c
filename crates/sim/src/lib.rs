//! Simulations that scrub: what they show depends on a document and a moment alone.

mod error;
mod live;
mod simulator;

pub use error::SimError;
pub use live::{Live, Progress};
pub use simulator::{DEFAULT_BUDGET, Simulated, Simulator};

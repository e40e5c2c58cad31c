//! Tools for captured motion. Each is a function from documents to edits, and knows no file or window.

mod feet;
mod filter;
mod humanoid;
mod progress;
mod take;

pub use filter::{low_pass, low_pass_rotations};
pub use humanoid::{Arm, Humanoid, JointMap, Leg, Paired, Role};
pub use progress::Progress;
pub use take::Take;

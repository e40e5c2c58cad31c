//! Tools for captured motion. Each is a function from documents to edits, and knows no file or window.

mod clean;
mod feet;
mod filter;
mod ground;
mod humanoid;
mod progress;
mod retarget;
mod take;

pub use clean::{Cleaned, Cleaning};
pub use filter::{low_pass, low_pass_rotations};
pub use ground::Ground;
pub use humanoid::{Arm, Humanoid, JointMap, Leg, Paired, Role};
pub use progress::Progress;
pub use retarget::{Retarget, Retargeted};
pub use take::Take;

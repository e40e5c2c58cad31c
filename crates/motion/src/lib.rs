//! Tools for captured motion. Each is a function from documents to edits, and knows no file or window.

mod progress;
mod take;

pub use progress::Progress;
pub use take::Take;

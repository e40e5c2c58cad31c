//! The editor: its window, its panels, and the state that they share.

mod actions;
mod backlog;
mod chrome;
mod commands;
mod dock;
mod editor;
mod fonts;
mod glass;
mod job;
mod layouts;
mod loading;
mod modal;
mod opening;
mod panels;
mod preferences;
mod presenting;
mod rehearsal;
mod saving;
mod session;
mod shapes;
mod speaker;
mod theme;
mod watcher;
mod widgets;
mod window;
mod workspace;

pub use editor::{Editor, Host, Start};
pub use rehearsal::Rehearsal;
pub use window::{WindowError, run};

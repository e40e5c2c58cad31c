//! What the Graph and Balance pages share with the viewport.

use std::{path::PathBuf, sync::Arc};

use glam::Vec2;
use inbetween_motion::balance::Balance;

#[derive(Default)]
pub(crate) struct Guides {
    /// The path that a graph is to follow, as (x, z) points.
    pub(crate) path: Vec<Vec2>,
    /// Whether the left button draws it, and the point that is being dragged.
    pub(crate) is_drawing: bool,
    pub(crate) dragged: Option<usize>,
    /// Where the walk that is on show goes.
    pub(crate) track: Vec<Vec2>,
    /// Files whose clips are to become takes.
    pub(crate) wanted_takes: Vec<PathBuf>,
    /// Of the clip on the timeline.
    pub(crate) balance: Option<Arc<Balance>>,
    pub(crate) graph_page: Sighting,
    pub(crate) balance_page: Sighting,
}

/// When a page was last drawn. Its guides show only while it does.
#[derive(Default)]
pub(crate) struct Sighting(Option<u64>);

impl Sighting {
    pub(crate) fn note(&mut self, context: &egui::Context) {
        if !self.is_fresh(context) {
            context.request_repaint();
        }
        self.0 = Some(context.cumulative_pass_nr());
    }

    /// The page may be drawn before the viewport or after it.
    pub(crate) fn is_fresh(&self, context: &egui::Context) -> bool {
        self.0.is_some_and(|pass| pass + 1 >= context.cumulative_pass_nr())
    }
}

//! Undo and redo for hiding, isolating and morph sliders.

use std::collections::{BTreeMap, BTreeSet};

use inbetween_core::NodeId;

/// What a person can change about how a scene shows. None of it is in the document.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Adjustments {
    pub(crate) hidden: BTreeSet<NodeId>,
    pub(crate) isolated: Option<NodeId>,
    pub(crate) morphs: BTreeMap<(NodeId, usize), f32>,
}

#[derive(Default)]
pub(crate) struct History {
    past: Vec<Adjustments>,
    present: Adjustments,
    future: Vec<Adjustments>,
}

impl History {
    pub(super) fn record(&mut self, now: Adjustments) {
        if now != self.present {
            self.past.push(std::mem::replace(&mut self.present, now));
            self.future.clear();
        }
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub(crate) fn undo(&mut self) -> &Adjustments {
        self.future
            .extend(self.past.pop().map(|earlier| std::mem::replace(&mut self.present, earlier)));
        &self.present
    }

    pub(crate) fn redo(&mut self) -> &Adjustments {
        self.past
            .extend(self.future.pop().map(|later| std::mem::replace(&mut self.present, later)));
        &self.present
    }
}

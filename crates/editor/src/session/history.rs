//! Every step that can be undone, by name.

use std::collections::{BTreeMap, BTreeSet};

use inbetween_core::{
    Document, NodeId, Playing, Property,
    edit::{Applied, Selection, Stale},
};

/// What goes back and forth with a step, besides the document.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    pub(crate) hidden: BTreeSet<NodeId>,
    pub(crate) isolated: Option<NodeId>,
    pub(crate) held: BTreeMap<Property, Vec<f32>>,
    pub(crate) frame: i64,
    pub(crate) playing: Playing,
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) keys: Selection,
}

pub(crate) struct Step {
    pub(crate) name: String,
    applied: Applied,
    /// Before and after it. A recovered step has neither.
    surroundings: Option<[Surroundings; 2]>,
    /// Tells the document that it leaves from any other in this history.
    state: u64,
}

#[derive(Default)]
pub(crate) struct History {
    steps: Vec<Step>,
    done: usize,
    /// How many steps there have ever been.
    count: u64,
    /// The state that is on disk.
    pub(crate) saved: u64,
}

impl History {
    /// Adds a step that has been carried out, in place of any that were undone.
    pub(super) fn push(
        &mut self,
        name: String,
        applied: Applied,
        surroundings: Option<[Surroundings; 2]>,
    ) {
        self.count += 1;
        let state = if applied.is_empty() { self.state() } else { self.count };
        self.steps.truncate(self.done);
        self.steps.push(Step { name, applied, surroundings, state });
        self.done += 1;
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub(crate) fn done(&self) -> usize {
        self.done
    }

    pub(crate) fn state(&self) -> u64 {
        self.state_after(self.done)
    }

    pub(crate) fn state_after(&self, steps: usize) -> u64 {
        self.steps[..steps].last().map_or(0, |step| step.state)
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.state() != self.saved
    }

    /// Undoes or redoes until some number of steps are done. Returns the surroundings to go with that.
    pub(super) fn travel(
        &mut self,
        to: usize,
        document: &mut Document,
        stale: &mut Stale,
    ) -> Option<Surroundings> {
        let (to, mut last) = (to.min(self.steps.len()), None);
        while self.done != to {
            let redoes = to > self.done;
            let index = if redoes { self.done } else { self.done - 1 };
            self.steps[index].applied.toggle(document, stale);
            (self.done, last) = (index + usize::from(redoes), Some((index, redoes)));
        }
        let (index, redoes) = last?;
        Some(self.steps[index].surroundings.as_ref()?[usize::from(redoes)].clone())
    }
}

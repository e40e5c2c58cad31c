//! Notices about places in JSON.

use serde_json::Value;

use super::json::Place;
use crate::{Notice, tally::Tally};

pub(super) type Notices = Tally<Place>;

impl Notices {
    pub(super) fn add(&mut self, at: &Value, message: impl AsRef<str>) {
        self.add_at(Place::of(at), message);
    }

    pub(super) fn finish(self, root: &Value) -> Vec<Notice> {
        self.tell(|place| place.path_in(root))
    }
}

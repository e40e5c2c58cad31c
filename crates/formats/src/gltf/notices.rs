//! Gathering notices, so that a fault in a thousand places is told once.

use serde_json::Value;

use super::json::Place;
use crate::Notice;

/// Different messages beyond this many are only counted.
const MOST: usize = 100;

#[derive(Default)]
pub(super) struct Notices {
    found: Vec<(Place, String, usize)>,
    untold: usize,
}

impl Notices {
    pub(super) fn add(&mut self, at: &Value, message: impl AsRef<str>) {
        self.add_at(Place::of(at), message);
    }

    pub(super) fn add_at(&mut self, place: Place, message: impl AsRef<str>) {
        let message = message.as_ref();
        if let Some((_, _, count)) = self.found.iter_mut().find(|(_, known, _)| known == message) {
            *count += 1;
        } else if self.found.len() < MOST {
            self.found.push((place, message.to_owned(), 1));
        } else {
            self.untold += 1;
        }
    }

    pub(super) fn finish(self, root: &Value) -> Vec<Notice> {
        let told = self.found.into_iter().map(|(place, message, count)| Notice {
            place: place.path_in(root),
            message,
            count,
        });
        let message = format!("{} further notices are not listed", self.untold);
        told.chain((self.untold > 0).then_some(Notice { place: String::new(), message, count: 1 }))
            .collect()
    }
}

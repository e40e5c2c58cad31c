//! Gathering notices, so that a fault in a thousand places is told once.

use crate::Notice;

/// Different messages beyond this many are only counted.
const MOST: usize = 100;

/// `P` is a place in a file.
pub(crate) struct Tally<P> {
    found: Vec<(P, String, usize)>,
    untold: usize,
}

impl<P> Default for Tally<P> {
    fn default() -> Self {
        Self { found: Vec::new(), untold: 0 }
    }
}

impl<P> Tally<P> {
    pub(crate) fn add_at(&mut self, place: P, message: impl AsRef<str>) {
        let message = message.as_ref();
        if let Some((_, _, count)) = self.found.iter_mut().find(|(_, known, _)| known == message) {
            *count += 1;
        } else if self.found.len() < MOST {
            self.found.push((place, message.to_owned(), 1));
        } else {
            self.untold += 1;
        }
    }

    pub(crate) fn tell(self, describe: impl Fn(P) -> String) -> Vec<Notice> {
        let told = self.found.into_iter().map(|(place, message, count)| Notice {
            place: describe(place),
            message,
            count,
        });
        let message = format!("{} further notices are not listed", self.untold);
        told.chain((self.untold > 0).then_some(Notice { place: String::new(), message, count: 1 }))
            .collect()
    }
}

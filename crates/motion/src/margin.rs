//! Keeping a cycle a cycle. A tool would treat its two ends unlike, so it is given more of the cycle
//! on both sides to work on.

use inbetween_core::{Contact, Document};

use crate::Take;

/// The most that a joint of a cycle differs between its ends, in radians.
const ALIKE: f32 = 0.005;
/// Enough for any correction to fade.
const SECONDS: f64 = 2.5;

/// The frames that are added before and after a take. There are none unless it is a cycle.
#[derive(Clone, Copy)]
pub(crate) struct Margin {
    width: usize,
    /// The take's own last frame.
    last: usize,
    rate: f64,
}

impl Margin {
    /// A cycle ends in the pose that it starts in, wherever it has got to.
    pub(crate) fn of(take: &Take) -> Self {
        let (last, rate) = (take.frames() - 1, take.rate);
        let mut ends = take.locals(0).iter().zip(take.locals(last));
        let is_cycle = last > 1
            && ends
                .all(|(a, b)| (a.rotation.conjugate() * b.rotation).xyz().length() < ALIKE / 2.0);
        Self { width: if is_cycle { (SECONDS * rate).ceil() as usize } else { 0 }, last, rate }
    }

    pub(crate) fn add(self, document: &Document, take: &Take) -> Result<Take, String> {
        if self.width == 0 {
            return Ok(take.clone());
        }
        let mut longer = Take::at_rest(document, self.rate, take.frames() + 2 * self.width)?;
        let roots = Vec::from_iter(
            (0..document.nodes.len()).filter(|&it| document.nodes[it].parent.is_none()),
        );
        for frame in 0..longer.frames() {
            let (place, period) = (frame as isize - self.width as isize, self.last as isize);
            let (laps, own) =
                (place.div_euclid(period) as f32, take.locals(place.rem_euclid(period) as usize));
            let mut posture = longer.posture(document, frame);
            for (node, local) in posture.locals.iter_mut().enumerate() {
                *local = own[node];
                local.translation += laps
                    * (take.locals(self.last)[node].translation - take.locals(0)[node].translation);
            }
            roots.iter().for_each(|&root| posture.refresh(root));
        }
        Ok(longer)
    }

    pub(crate) fn remove(self, document: &Document, longer: Take) -> Result<Take, String> {
        if self.width == 0 {
            return Ok(longer);
        }
        let mut take = Take::at_rest(document, self.rate, self.last + 1)?;
        for frame in 0..=self.last {
            let posture = take.posture(document, frame);
            posture.locals.copy_from_slice(longer.locals(self.width + frame));
            posture.worlds.copy_from_slice(longer.worlds(self.width + frame));
        }
        Ok(take)
    }

    /// Contacts moved by some frames, as far as they are then within `0..=last`.
    fn moved(self, contacts: &[Contact], by: isize, last: usize) -> impl Iterator<Item = Contact> {
        let frame = move |time: f32| (f64::from(time) * self.rate).round() + by as f64;
        contacts.iter().filter_map(move |contact| {
            let [from, to] = [frame(contact.from).max(0.0), frame(contact.to).min(last as f64)];
            (from <= to).then(|| Contact {
                from: (from / self.rate) as f32,
                to: (to / self.rate) as f32,
                ..*contact
            })
        })
    }

    pub(crate) fn add_to_contacts(self, contacts: &[Contact]) -> Vec<Contact> {
        let laps = self.width.div_ceil(self.last.max(1)) as isize;
        let starts = (-laps..=laps).map(|lap| self.width as isize + lap * self.last as isize);
        starts.flat_map(|start| self.moved(contacts, start, self.last + 2 * self.width)).collect()
    }

    pub(crate) fn remove_from_contacts(self, contacts: &[Contact]) -> Vec<Contact> {
        self.moved(contacts, -(self.width as isize), self.last).collect()
    }
}

//! What dragging a bar, or one of its ends, does.

use inbetween_core::{
    Clip, Strip,
    edit::{ConstraintSettings, Edit, StripSettings},
};

use super::rows::Shown;
use crate::session::{Action, Bar};

/// A bar as it was when it was taken hold of.
#[derive(Clone)]
pub(super) struct Grasp {
    bar: Bar,
    span: [f32; 2],
    strip: Option<Strip>,
    /// The end that is held, if one is.
    end: Option<usize>,
    retimes: bool,
}

impl Grasp {
    pub(super) fn new(clip: &Clip, shown: &Shown, end: Option<usize>, retimes: bool) -> Self {
        let strip = clip.strips.iter().find(|strip| Bar::Strip(strip.id) == shown.bar).cloned();
        Self { bar: shown.bar, span: shown.span, strip, end, retimes }
    }

    /// By some seconds, and down some rows. It stays at least a `frame` long.
    pub(super) fn moved(
        &self,
        index: usize,
        clip: &Clip,
        by: f32,
        rows: i32,
        frame: f32,
    ) -> Action {
        let [from, to] = self.span;
        let span = match self.end {
            None => [from, to].map(|time| time + by.max(-from)),
            Some(0) => [(from + by).min(to - frame).max(0.0), to],
            Some(_) => [from, (to + by).max(from + frame)],
        };
        let (name, edit) = match self.bar {
            Bar::Strip(id) => {
                let settings = self
                    .strip
                    .as_ref()
                    .map(|strip| self.settings(strip, span, rows))
                    .unwrap_or_default();
                ("Move Strip", Edit::SetStrip { clip: index.into(), id, settings })
            }
            Bar::Constraint(id) => {
                let settings = ConstraintSettings {
                    during: Some(Some(span)),
                    ..ConstraintSettings::default()
                };
                ("Move Constraint", Edit::SetConstraint { clip: index.into(), id, settings })
            }
            Bar::Contact(place) => {
                let mut contacts = clip.contacts.clone();
                contacts.get_mut(place).into_iter().for_each(|it| [it.from, it.to] = span);
                ("Move Contact", Edit::set_contacts(index, &contacts))
            }
        };
        Action::new(name, [edit])
    }

    fn settings(&self, strip: &Strip, [from, to]: [f32; 2], rows: i32) -> StripSettings {
        let moved = StripSettings {
            start: Some(from),
            length: Some(to - from),
            ..StripSettings::default()
        };
        // Only a move of the whole strip is put in step again.
        let moved = StripSettings { start: moved.start.filter(|_| self.end != Some(1)), ..moved };
        match self.end {
            None => {
                let layer = strip.layer.saturating_add_signed(-rows).min(Strip::TOP_LAYER);
                StripSettings { layer: Some(layer), ..moved }
            }
            Some(_) if self.retimes => {
                let speed = (strip.speed * strip.length / (to - from))
                    .clamp(Strip::SPEEDS[0], Strip::SPEEDS[1]);
                StripSettings { speed: Some(speed), ..moved }
            }
            // What it shows at each time stays, so it goes back into its last repeat if it must.
            Some(0) => {
                let offset =
                    (strip.offset + (from - strip.start) * strip.speed).rem_euclid(strip.span());
                StripSettings { offset: Some(offset), ..moved }
            }
            Some(_) => moved,
        }
    }
}

/// What mutes a bar, or unmutes it, if it can be.
pub(super) fn muting(clip: usize, shown: &Shown) -> Option<Action> {
    let (clip, muted) = (clip.into(), Some(!shown.muted));
    let edit = match shown.bar {
        Bar::Strip(id) => {
            Edit::SetStrip { clip, id, settings: StripSettings { muted, ..Default::default() } }
        }
        Bar::Constraint(id) => Edit::SetConstraint {
            clip,
            id,
            settings: ConstraintSettings { muted, ..Default::default() },
        },
        Bar::Contact(_) => return None,
    };
    Some(Action::new(if shown.muted { "Unmute" } else { "Mute" }, [edit]))
}

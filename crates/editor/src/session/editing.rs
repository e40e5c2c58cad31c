//! How panels change the document.
//!
//! They only ask. What they ask for is done between frames, when nothing else has a share in the
//! document, so that it is changed where it lies. A drag asks anew on every frame, always in terms of
//! the document as it was before the drag, and becomes one step when it ends.

use std::path::Path;

use inbetween_core::{
    Document, Playing, Property,
    edit::{Address, Applied, Edit, Stale},
};
use inbetween_formats::Entry;

use super::{Session, history::Surroundings};
use crate::{job::Job, modal::Progress};

/// One step of the history, before it is done.
#[derive(Clone, Default)]
pub(crate) struct Action {
    pub(crate) name: String,
    pub(crate) edits: Vec<Edit>,
    /// Values to hold until they are keyed, or to stop holding.
    pub(crate) held: Vec<(Property, Option<Vec<f32>>)>,
}

impl Action {
    pub(crate) fn new(name: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { name: name.into(), edits: edits.into_iter().collect(), held: Vec::new() }
    }
}

enum Request {
    Preview(Action),
    Commit,
    Cancel,
    Travel(usize),
}

/// A step that is still being changed.
struct Gesture {
    action: Action,
    applied: Applied,
    before: Surroundings,
    clips_before: usize,
    refusal: Option<String>,
}

type Worked = Result<(Document, Applied, Stale, Action), String>;

#[derive(Default)]
pub(crate) struct Editing {
    requests: Vec<Request>,
    gesture: Option<Gesture>,
    /// A step that is being worked out in the background, on a copy of the document.
    pub(crate) working: Option<(String, Job<Worked>)>,
    /// Set on each frame by a gesture that takes the keys.
    pub(crate) is_modal: bool,
    /// What the panels' caches have yet to hear of.
    pub(crate) stale: Stale,
    /// What the journal has yet to hear of.
    pub(crate) log: Vec<Entry>,
}

impl Editing {
    /// Whether the step that is being changed has made a clip. It must then go on asking for one.
    pub(super) fn made_a_clip(&self, document: &Document) -> bool {
        self.gesture.as_ref().is_some_and(|gesture| gesture.clips_before < document.clips.len())
    }

    /// Whether it has keyed a property, which without it might have no keys.
    pub(super) fn has_keyed(&self, property: Property) -> bool {
        let keys = |edit: &Edit| matches!(edit, Edit::SetKey { address, .. } if Address { component: None, ..address.clone() } == property.into());
        self.gesture.as_ref().is_some_and(|gesture| gesture.action.edits.iter().any(keys))
    }
}

impl Session {
    pub(crate) fn perform(&mut self, action: Action) {
        self.editing.requests.extend([Request::Commit, Request::Preview(action), Request::Commit]);
    }

    pub(crate) fn edit(&mut self, name: impl Into<String>, edit: Edit) {
        self.perform(Action::new(name, [edit]));
    }

    /// Shows an action in place of the last of the same name. It ends when the pointer is let go.
    pub(crate) fn preview(&mut self, action: Action) {
        self.editing.requests.push(Request::Preview(action));
    }

    /// Call it on each frame of a gesture that takes the keys.
    pub(crate) fn conclude(&mut self, progress: Progress) {
        self.editing.is_modal = progress == Progress::Going;
        self.editing.requests.extend(match progress {
            Progress::Going => None,
            Progress::Confirmed => Some(Request::Commit),
            Progress::Cancelled => Some(Request::Cancel),
        });
    }

    /// Ends the frame, and says whether the pose that it showed is out of date. What is being
    /// previewed becomes a step once the pointer is `at_rest`.
    pub(crate) fn settle(&mut self, at_rest: bool) -> bool {
        let is_open = self.is_mid_gesture() || !self.editing.requests.is_empty();
        if !std::mem::take(&mut self.editing.is_modal) && at_rest && is_open {
            self.editing.requests.push(Request::Commit);
        }
        *self.stage.moment() != self.moment()
    }

    /// Undoes or redoes until some number of steps are done.
    pub(crate) fn travel(&mut self, steps: usize) {
        self.editing.requests.extend([Request::Cancel, Request::Travel(steps)]);
    }

    pub(crate) fn is_mid_gesture(&self) -> bool {
        self.editing.gesture.is_some()
    }

    /// A step that changes only what is hidden or held.
    pub(crate) fn adjust(&mut self, name: &str, change: impl FnOnce(&mut Self)) {
        let before = self.surroundings();
        change(self);
        if !self.is_mid_gesture() {
            self.record(Action::new(name, []), Applied::default(), before);
        }
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings {
            hidden: self.focus.hidden.clone(),
            isolated: self.focus.isolated,
            held: self.held.clone(),
            frame: self.playback.frame(),
            playing: self.playback.playing(),
            nodes: self.focus.others.iter().copied().chain(self.focus.selected).collect(),
            keys: self.keys.clone(),
        }
    }

    fn restore(&mut self, surroundings: Surroundings) {
        let Surroundings { hidden, isolated, held, frame, playing, nodes, keys } = surroundings;
        if playing != self.playback.playing() {
            self.playback.choose(self.stage.document(), playing);
        }
        if !held.is_empty() {
            self.playback.go_to(frame);
        }
        self.focus.select(nodes);
        (self.focus.hidden, self.focus.isolated, self.held, self.keys) =
            (hidden, isolated, held, keys);
        self.held_at = self.playback.moment();
        (self.keys_of, self.chosen_with) = (playing, self.focus.selected);
    }

    fn record(&mut self, action: Action, applied: Applied, before: Surroundings) {
        let after = self.surroundings();
        if !applied.is_empty()
            || (&before.hidden, before.isolated, &before.held)
                != (&after.hidden, after.isolated, &after.held)
        {
            self.history.push(action.name.clone(), applied, Some([before, after]));
            self.editing.log.push(Entry::Step { name: action.name, edits: action.edits });
        }
    }

    /// Does what has been asked for, and says whether there was anything.
    pub(crate) fn flush(&mut self, context: &egui::Context) -> bool {
        let finished = self.editing.working.as_ref().and_then(|(_, job)| job.poll());
        let any = finished.is_some() || !self.editing.requests.is_empty();
        if let Some(finished) = finished {
            self.editing.working = None;
            self.take_in(finished.unwrap_or_else(|_| Err("it failed unexpectedly".into())));
        }
        for request in std::mem::take(&mut self.editing.requests) {
            match request {
                _ if self.editing.working.is_some() => {}
                Request::Preview(action) if action.edits.iter().any(is_slow) => {
                    self.work_out(context, action)
                }
                Request::Preview(action) => self.amend(action),
                Request::Commit => self.end_gesture(true),
                Request::Cancel => self.end_gesture(false),
                Request::Travel(steps) => {
                    self.move_through_history(steps);
                    self.editing.log.push(Entry::Travel(steps));
                }
            }
        }
        any
    }

    fn move_through_history(&mut self, steps: usize) {
        let mut history = std::mem::take(&mut self.history);
        let surroundings = self.change(|document, stale| history.travel(steps, document, stale));
        self.history = history;
        surroundings.into_iter().for_each(|surroundings| self.restore(surroundings));
        self.forget_what_is_gone();
    }

    fn amend(&mut self, action: Action) {
        if self.editing.gesture.as_ref().is_some_and(|gesture| gesture.action.name != action.name) {
            self.end_gesture(true);
        }
        let mut gesture = self.editing.gesture.take().unwrap_or_else(|| self.begin());
        let outcome =
            self.change(|document, stale| gesture.applied.amend(document, &action.edits, stale));
        gesture.refusal = outcome.err().map(|refusal| refusal.cause);
        gesture.action =
            if gesture.refusal.is_some() { Action::new(action.name, []) } else { action };
        self.follow(&gesture);
        self.editing.gesture = Some(gesture);
    }

    fn begin(&self) -> Gesture {
        let (before, clips_before) = (self.surroundings(), self.stage.document().clips.len());
        Gesture {
            action: Action::default(),
            applied: Applied::default(),
            before,
            clips_before,
            refusal: None,
        }
    }

    /// Selects what a step has made, and holds what it holds.
    fn follow(&mut self, Gesture { action, applied, before, clips_before, .. }: &Gesture) {
        let document = self.stage.document();
        if document.clips.len() > *clips_before
            && self.playback.playing() != Playing::Clip(*clips_before)
        {
            // Keying with no clip makes one, and the key belongs where the playhead is.
            let frame = if *clips_before == 0 { self.playback.frame() } else { 0 };
            self.playback.choose(document, Playing::Clip(*clips_before));
            self.playback.go_to(frame);
        }
        self.welcome_simulation(&action.edits, &applied.created);
        if !applied.created.is_empty() {
            self.focus.select(applied.created.iter().copied());
        }
        if self.keys_of == self.playback.playing() {
            // Without news of where keys went, a change in their number leaves the indices meaningless.
            let keeps = action.edits.iter().all(|edit| {
                !matches!(edit, Edit::SetKey { .. } | Edit::Breakdown { .. } | Edit::Overlap { .. })
            });
            self.keys = applied
                .selection
                .clone()
                .unwrap_or_else(|| if keeps { before.keys.clone() } else { Default::default() });
        }
        self.held.clone_from(&before.held);
        for (property, value) in action.held.iter().cloned() {
            self.held.remove(&property);
            self.held.extend(value.map(|value| (property, value)));
        }
        self.held_at = self.playback.moment();
        self.forget_what_is_gone();
    }

    fn end_gesture(&mut self, keep: bool) {
        let Some(mut gesture) = self.editing.gesture.take() else { return };
        if let Some(cause) = gesture.refusal.take().filter(|_| keep) {
            self.complain(&gesture.action.name, &cause);
        }
        if !keep || gesture.applied.is_empty() {
            self.change(|document, stale| {
                std::mem::take(&mut gesture.applied).toggle(document, stale)
            });
        }
        if keep {
            self.record(gesture.action, gesture.applied, gesture.before);
        } else {
            self.restore(gesture.before);
            self.forget_what_is_gone();
        }
    }

    fn complain(&mut self, name: &str, cause: &str) {
        self.message = Some(format!("{name}: {cause}"));
    }

    fn work_out(&mut self, context: &egui::Context, mut action: Action) {
        let (original, name) = (self.document(), action.name.clone());
        let job = Job::spawn(context, move || {
            let (mut document, mut stale) =
                (std::sync::Arc::unwrap_or_clone(original), Stale::default());
            let is_unread = |it: &&mut Edit| !matches!(it, Edit::Import { content: Some(_), .. });
            for edit in action.edits.iter_mut().filter(is_unread) {
                inbetween_formats::read_named_file(edit, Path::new(""))
                    .map_err(|error| error.to_string())?;
            }
            let applied = document
                .apply(&action.edits, &mut stale)
                .map_err(|refusal| format!("{}: {refusal}", action.name))?;
            Ok((document, applied, stale, action))
        });
        self.editing.working = Some((name, job));
    }

    fn take_in(&mut self, worked: Worked) {
        let (edited, applied, made_stale, action) = match worked {
            Ok(worked) => worked,
            Err(cause) => return self.message = Some(cause),
        };
        let count = |session: &Self| {
            session.clip().map_or(0, |(_, clip)| {
                clip.tracks
                    .iter()
                    .flat_map(|track| track.lanes().take(track.channel_count()))
                    .map(|lane| lane.len())
                    .sum()
            })
        };
        let (gesture, before): (_, usize) =
            (Gesture { action, applied, ..self.begin() }, count(self));
        self.change(|document, stale| (*document, *stale) = (edited, made_stale));
        self.follow(&gesture);
        if gesture.action.edits.iter().any(Edit::is_slow) {
            let [before, after] = [before, count(self)].map(crate::widgets::grouped);
            self.message = Some(format!(
                "{}: the clip had {before} keys, and has {after}",
                gesture.action.name
            ));
        }
        self.editing.gesture = Some(gesture);
        self.end_gesture(true);
    }

    /// Changes the document, and everything here that follows from it.
    fn change<T>(&mut self, change: impl FnOnce(&mut Document, &mut Stale) -> T) -> T {
        let (outcome, stale, shown) = self.stage.edit(change);
        if let Err(error) = shown {
            self.message = Some(format!("The scene cannot be drawn: {error}"));
        }
        self.revision += u64::from(stale.poses);
        if stale.objects {
            (self.is_joint, self.focus.vertex) = (self.stage.document().joint_mask(), None);
            self.structure += 1;
        }
        if stale.poses {
            self.playback.refresh(self.stage.document(), stale.clips);
        }
        let all = &mut self.editing.stale;
        (all.objects, all.clips, all.tracks) =
            (all.objects | stale.objects, all.clips | stale.clips, all.tracks | stale.tracks);
        all.keys.extend(stale.keys);
        outcome
    }

    /// Does again what a journal records.
    pub(crate) fn replay(&mut self, entries: Vec<Entry>) -> Result<(), String> {
        for entry in entries {
            match entry {
                Entry::Step { name, edits } => {
                    let applied = self.change(|document, stale| document.apply(&edits, stale));
                    self.history.push(
                        name.clone(),
                        applied.map_err(|refusal| format!("{name}: {refusal}"))?,
                        None,
                    );
                    self.show_edited_clip();
                }
                Entry::Travel(steps) => self.move_through_history(steps),
                Entry::Saved { state, stamp, .. } => {
                    (self.history.saved, self.content.stamps) = (state, vec![stamp])
                }
                Entry::Unsaved(_) => {}
            }
        }
        Ok(())
    }

    fn show_edited_clip(&mut self) {
        let edited = self.editing.stale.keys.last().map(|&(clip, ..)| clip);
        if let Some(clip) = edited.filter(|&clip| clip < self.stage.document().clips.len()) {
            self.playback.choose(self.stage.document(), Playing::Clip(clip));
        }
    }
}

fn is_slow(edit: &Edit) -> bool {
    edit.is_slow() || matches!(edit, Edit::Import { .. } | Edit::SetAudio { file: Some(_), .. })
}

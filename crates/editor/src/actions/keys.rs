//! The commands that change keys and clips.

use inbetween_core::{
    Property,
    edit::{Edit, Ref, Scope, Snippet, Value},
    same_time,
};

use super::Clipboard;
use crate::{
    chrome::Naming,
    commands::Command::{self, *},
    session::{Action, Session},
};

impl Session {
    /// Returns a name to ask for, if the command needs one.
    pub(super) fn run_on_keys(
        &mut self,
        command: Command,
        clipboard: &mut Clipboard,
    ) -> Option<Naming> {
        let (document, rate) = (self.document(), self.playback.rate());
        let (now, among_keys) =
            (rate.key_time(self.playback.frame()), self.key_time(Property::Translation(0)));
        match command {
            NewClip => self.edit("New Clip", Edit::NewClip { name: None, rate: Some(rate.0) }),
            PasteKeys => self.paste_keys(clipboard, among_keys),
            AddMarker => {
                let Some((index, clip)) = self.clip() else {
                    self.message = Some("A marker needs a clip: make or choose one".into());
                    return None;
                };
                let name = clip
                    .markers
                    .iter()
                    .find(|marker| same_time(marker.time, now))
                    .map(|marker| marker.name.clone());
                let name = name.unwrap_or(format!("Frame {}", self.playback.frame()));
                return Some(Naming::new(
                    "Set Marker",
                    Edit::SetMarker { clip: index.into(), time: now, name },
                ));
            }
            _ => {}
        }
        let index = self.clip()?.0;
        let (clip, own) = (Ref::from(index), &document.clips[index]);
        let edit = match command {
            SelectAllKeys | SelectColumn => {
                let span =
                    if command == SelectColumn { [among_keys; 2] } else { [f32::MIN, f32::MAX] };
                let listed =
                    own.tracks.iter().enumerate().filter(|(_, track)| self.passes_filter(track));
                let listed = listed.flat_map(|(place, track)| {
                    track.channels().map(move |channel| (place, channel))
                });
                self.keys = self.keys_between(
                    if self.sees_all_tracks { listed.collect() } else { self.channels() },
                    span,
                );
                return None;
            }
            CopyKeys | CutKeys => {
                (clipboard.keys, clipboard.sessions[1]) = (Snippet::copy(own, &self.keys), self.id);
                for snippet in &mut clipboard.keys {
                    // A name finds the same joint in another file.
                    if let Some(Ref::Index(node)) = snippet.address.node {
                        let name = &document.nodes[node].name;
                        let is_first = !name.is_empty()
                            && document.nodes.iter().position(|other| other.name == *name)
                                == Some(node);
                        snippet.address.node =
                            Some(if is_first { name.as_str().into() } else { node.into() });
                    }
                }
                self.message =
                    Some(format!("Copied {} keys", crate::widgets::grouped(self.keys.count())));
                (command == CutKeys).then_some(Edit::DeleteKeys { scope: self.scope()? })?
            }
            DeleteKeys => Edit::DeleteKeys { scope: self.scope()? },
            InsertKeys => {
                let open =
                    self.channels().into_iter().filter(|&(place, _)| !own.tracks[place].locked);
                Edit::InsertKey {
                    scope: Scope::new(index, open.map(|(_, channel)| channel)),
                    time: among_keys,
                }
            }
            EulerFilter => Edit::EulerFilter { scope: self.scope()? },
            Bake => Edit::Bake { scope: self.scope()?, rate: Some(rate.0) },
            RenameClip => {
                return Some(Naming::new(
                    "Rename Clip",
                    Edit::RenameClip { clip, name: own.name.clone() },
                ));
            }
            DuplicateClip => Edit::DuplicateClip { clip, name: None },
            DeleteClip => Edit::DeleteClip { clip },
            ReverseClip => Edit::ReverseClip { clip },
            RemoveSound => Edit::DeleteAudio { clip },
            TrimClip => {
                let [from, to] = self.playback.range().map(|frame| rate.key_time(frame));
                self.playback.clear_range();
                self.playback.go_to(0);
                Edit::TrimClip { clip, from, to }
            }
            EndClipHere => Edit::SetClip { clip, length: Some(now), rate: None },
            AddTimeWarp => {
                let key = |time: f32| Edit::SetKey {
                    clip: clip.clone(),
                    address: Property::Warp.into(),
                    time,
                    value: Value::Number(time),
                };
                self.perform(Action::new("Add Time Warp", [0.0, own.duration() as f32].map(key)));
                self.chosen =
                    [inbetween_core::edit::Channel { property: Property::Warp, component: 0 }]
                        .into();
                return None;
            }
            _ => return None,
        };
        self.edit(command.label().trim_end_matches('…'), edit);
        None
    }

    /// Keys that came from one node go to the selected one, and any others to where they came from.
    fn paste_keys(&mut self, clipboard: &Clipboard, time: f32) {
        let Some((clip, making)) = self.clip_to_key() else { return };
        let mut tracks = clipboard.keys.clone();
        let from_one = tracks.iter().all(|track| {
            track.address.node.is_some() && track.address.node == tracks[0].address.node
        });
        if let Some(node) = self.focus.selected.filter(|_| from_one) {
            tracks.iter_mut().for_each(|track| track.address.node = Some(node.into()));
        } else if clipboard.sessions[1] != self.id {
            tracks.retain(|track| {
                matches!(track.address.node, Some(Ref::Name(_)))
                    && track.address.property(self.stage.document()).is_ok()
            });
        }
        if tracks.is_empty() {
            return self.message =
                Some("Paste Keys: no node here has the name of one that they came from".into());
        }
        self.perform(Action::new(
            "Paste Keys",
            making.into_iter().chain([Edit::PasteKeys {
                clip: clip.into(),
                time: Some(time),
                tracks,
            }]),
        ));
    }
}

//! Which curves and keys the tools work on.

use std::collections::BTreeSet;

use inbetween_core::{
    Owner, Track,
    edit::{Channel, Scope, Selection},
};

use super::Session;

impl Session {
    /// The selected nodes, with their materials, lights and cameras.
    pub(crate) fn selected_owners(&self) -> BTreeSet<Owner> {
        let document = self.stage.document();
        let owners =
            |id: usize| Owner::shown_by(document, &document.nodes[id]).chain([Owner::Node(id)]);
        self.focus.selection().flat_map(owners).collect()
    }

    /// Whether a track has every word of the filter in its own name or its owner's.
    pub(crate) fn passes_filter(&self, track: &Track) -> bool {
        let mut words = self.filter.split_whitespace().peekable();
        words.peek().is_none() || {
            let name = format!(
                "{} {}",
                track.property.owner().label(self.stage.document()),
                track.property.label()
            );
            words.all(|word| name.to_lowercase().contains(&word.to_lowercase()))
        }
    }

    /// The curves in view, each with the place of its track: those chosen in the list, or else
    /// those of the selection, or else all. Any with a selected key is in view too.
    pub(crate) fn channels(&self) -> Vec<(usize, Channel)> {
        let (Some((_, clip)), owners) = (self.clip(), self.selected_owners()) else {
            return Vec::new();
        };
        let is_wanted = |channel: &Channel| match self.chosen.is_empty() {
            _ if self.keys.get(*channel).is_some() => true,
            true => owners.is_empty() || owners.contains(&channel.property.owner()),
            false => self.chosen.contains(channel),
        };
        let tracks = clip.tracks.iter().enumerate().filter(|(_, track)| self.passes_filter(track));
        tracks
            .flat_map(|(place, track)| {
                track.channels().filter(is_wanted).map(move |channel| (place, channel))
            })
            .collect()
    }

    /// The selected keys, or with none, all that are in view and not locked.
    pub(crate) fn scope(&self) -> Option<Scope> {
        let (index, clip) = self.clip()?;
        if !self.keys.is_empty() {
            return Some(Scope::selected(index, &self.keys));
        }
        if self.chosen.is_empty() && self.focus.selected.is_none() && self.filter.trim().is_empty()
        {
            return Some(Scope { clip: index.into(), keys: None });
        }
        let open = self.channels().into_iter().filter(|&(place, _)| !clip.tracks[place].locked);
        Some(Scope::new(index, open.map(|(_, channel)| channel)))
    }

    /// The keys of some channels between two times, leaving out locked tracks.
    pub(crate) fn keys_between(
        &self,
        channels: impl IntoIterator<Item = (usize, Channel)>,
        times: [f32; 2],
    ) -> Selection {
        let mut selection = Selection::default();
        for (track, channel) in channels
            .into_iter()
            .filter_map(|(place, channel)| Some((self.clip()?.1.tracks.get(place)?, channel)))
        {
            selection.add(
                channel,
                (!track.locked).then(|| track.lane(channel.component).between(times)),
            );
        }
        selection
    }

    /// The times of the first and the last selected key.
    pub(crate) fn selected_span(&self) -> Option<[f32; 2]> {
        let tracks = self.clip()?.1.tracks.iter();
        let ends = |track: &Track, channel: Channel| {
            let extent = self.keys.get(channel)?.extent()?;
            Some([extent.start, extent.end - 1].map(|key| track.lane(channel.component).time(key)))
        };
        let all = tracks
            .flat_map(|track| track.channels().filter_map(move |channel| ends(track, channel)));
        all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

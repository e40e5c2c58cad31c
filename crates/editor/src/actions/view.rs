//! The commands that move the camera or the playhead, or hide things.

use inbetween_core::Playing;
use inbetween_stage::{Hull, Side};

use crate::{
    commands::Command::{self, *},
    session::Session,
};

impl Session {
    pub(super) fn run_on_view(&mut self, command: Command) {
        let (document, selected, playback) =
            (self.document(), self.focus.selected, &mut self.playback);
        match command {
            Hide => self.adjust("Hide", |session| {
                Vec::from_iter(session.focus.selection())
                    .into_iter()
                    .for_each(|node| session.toggle_hidden(node))
            }),
            Isolate => self.adjust("Isolate", |session| {
                session.toggle_isolated(session.focus.isolated.or(selected))
            }),
            ShowAll => self.adjust("Show All", |session| {
                (session.focus.hidden, session.focus.isolated) = Default::default()
            }),
            FrameSelected => {
                let mut hull =
                    if selected.is_some() { Hull::default() } else { self.stage.hull(&self.focus) };
                self.focus
                    .selection()
                    .take(256)
                    .for_each(|node| hull.merge(&self.stage.hull_of(node)));
                self.camera.frame(hull, None);
            }
            FrameAll => self.camera.frame(
                self.stage.hull_over(playback.playing(), &self.focus),
                Some(playback.playing()),
            ),
            Front => self.camera.look_from(Side::Front),
            Back => self.camera.look_from(Side::Back),
            Right => self.camera.look_from(Side::Right),
            Left => self.camera.look_from(Side::Left),
            Top => self.camera.look_from(Side::Top),
            Bottom => self.camera.look_from(Side::Bottom),
            Orthographic => self.camera.toggle_orthographic(),
            Follow => {
                self.camera.set_followed(selected.filter(|_| self.camera.followed() != selected))
            }
            NextCamera => {
                let mut round = std::iter::once(None).chain(self.stage.cameras().map(Some));
                self.camera.through = round
                    .find(|&camera| camera == self.camera.through)
                    .and_then(|_| round.next())
                    .flatten();
            }
            PlayPause => playback.toggle_running(),
            PreviousFrame => playback.step(-1),
            NextFrame => playback.step(1),
            PreviousKey => self.jump_to_key(-1),
            NextKey => self.jump_to_key(1),
            ToStart => playback.go_to(playback.range()[0]),
            ToEnd => playback.go_to(playback.range()[1]),
            RangeStart => playback.set_range_end(0, playback.frame()),
            RangeEnd => playback.set_range_end(1, playback.frame()),
            ClearRange => playback.clear_range(),
            PreviousClip | NextClip => {
                let count = document.clips.len();
                let step = if command == NextClip { 1 } else { count - 1 };
                let clip = if let Playing::Clip(clip) = playback.playing() {
                    (clip + step) % count
                } else {
                    0
                };
                playback.choose(&document, Playing::Clip(clip));
            }
            AllClips => playback.choose(
                &document,
                if playback.playing() == Playing::All { Playing::Clip(0) } else { Playing::All },
            ),
            _ => {}
        }
    }

    /// To the nearest frame in a direction that has a key: of the curves in view if there are any.
    fn jump_to_key(&mut self, direction: i64) {
        let (document, rate, now) = (self.document(), self.playback.rate(), self.playback.frame());
        let clips = self.playback.playing().clips(&document);
        let mut lanes: Vec<_> = self
            .channels()
            .into_iter()
            .map(|(place, channel)| clips[0].tracks[place].lane(channel.component))
            .collect();
        if lanes.is_empty() {
            lanes = clips.iter().flat_map(|clip| clip.timings()).collect();
        }
        let nearest = lanes.into_iter().filter_map(|lane| {
            let earlier = |frame: i64| lane.count_while(|time| rate.frame(time.into()) < frame);
            let key = if direction > 0 { earlier(now + 1) } else { earlier(now).checked_sub(1)? };
            (key < lane.len()).then(|| rate.frame(lane.time(key).into()))
        });
        if let Some(frame) = nearest.min_by_key(|frame| frame.abs_diff(now)) {
            self.playback.go_to(frame);
        }
    }
}

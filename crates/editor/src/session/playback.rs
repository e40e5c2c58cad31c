//! The clip, the playhead and the transport.

use inbetween_core::{Document, FrameRate, Moment, Playing, USUAL_LENGTH};

/// A stall, such as a shader being compiled, moves the playhead no further than this.
const LONGEST_TICK: f64 = 0.5;

pub(crate) struct Playback {
    playing: Playing,
    duration: f64,
    rate: FrameRate,
    /// The rate that the clip has been given, if it has.
    chosen_rate: Option<f64>,
    time: f64,
    /// In seconds. `None` is the whole clip.
    range: Option<[f64; 2]>,
    running: bool,
    last_tick: Option<f64>,
    /// Negative plays backwards.
    pub(crate) speed: f64,
    pub(crate) looping: bool,
    /// Shows the rest pose, keeping the clip and its time for later.
    pub(crate) resting: bool,
}

impl Playback {
    /// Plays the first clip, if there is one.
    pub(super) fn new(document: &Document) -> Self {
        let mut playback = Self {
            playing: Playing::Rest,
            duration: 0.0,
            rate: FrameRate::default(),
            chosen_rate: None,
            time: 0.0,
            range: None,
            running: true,
            last_tick: None,
            speed: 1.0,
            looping: true,
            resting: false,
        };
        playback.choose(
            document,
            if document.clips.is_empty() { Playing::Rest } else { Playing::Clip(0) },
        );
        playback
    }

    pub(super) fn carry_over(&mut self, document: &Document, playing: Playing, before: &Self) {
        *self = Self { last_tick: None, ..*before };
        self.choose(document, playing);
        self.range = before.range.filter(|[_, end]| *end <= self.duration);
        (self.time, self.resting) =
            (before.time.min(self.rate().time(self.last_frame())), before.resting);
    }

    pub(crate) fn playing(&self) -> Playing {
        self.playing
    }

    pub(crate) fn choose(&mut self, document: &Document, playing: Playing) {
        (self.playing, self.rate) = (playing, playing.frame_rate(document));
        (self.time, self.range, self.resting) = (0.0, None, false);
        self.refresh(document, false);
    }

    /// Follows an edit. The rate that keys reveal is not looked for again, so that it cannot change
    /// under a drag.
    pub(super) fn refresh(&mut self, document: &Document, clips_changed: bool) {
        self.playing = match (self.playing, document.clips.len().checked_sub(1)) {
            (_, None) => Playing::Rest,
            (Playing::Clip(clip), Some(last)) => Playing::Clip(clip.min(last)),
            (other, _) => other,
        };
        let chosen = if let [clip] = self.playing.clips(document) { clip.rate } else { None };
        if (std::mem::replace(&mut self.chosen_rate, chosen) != chosen || clips_changed)
            && self.playing != Playing::Rest
        {
            let before = std::mem::replace(&mut self.rate, self.playing.frame_rate(document));
            self.time = if before == self.rate { self.time } else { self.rate.time(self.frame()) };
        }
        self.duration = self.playing.duration(document);
        if self.duration == 0.0 && (0..document.scenes.len()).any(|scene| document.simulates(scene))
        {
            self.duration = USUAL_LENGTH.into();
        }
        self.running &= self.duration > 0.0;
        self.range = self
            .range
            .filter(|[start, _]| *start < self.duration)
            .map(|[start, end]| [start, end.min(self.duration)]);
    }

    pub(super) fn moment(&self) -> Moment {
        if self.resting { Moment::default() } else { Moment::new(self.playing, self.time) }
    }

    pub(crate) fn rate(&self) -> FrameRate {
        self.rate
    }

    pub(crate) fn chosen_rate(&self) -> Option<f64> {
        self.chosen_rate
    }

    pub(crate) fn duration(&self) -> f64 {
        self.duration
    }

    pub(crate) fn time(&self) -> f64 {
        self.time
    }

    pub(crate) fn frame(&self) -> i64 {
        self.rate().frame(self.time)
    }

    /// The first frame at or after the last key.
    pub(crate) fn last_frame(&self) -> i64 {
        (self.duration * self.rate().0 - 0.01).ceil().min(1e12) as i64
    }

    /// Pauses on a frame. It may be past the end, where the next key is to go.
    pub(crate) fn go_to(&mut self, frame: i64) {
        self.time = self.rate().time(frame.clamp(0, self.rate.frame(1e5).max(self.last_frame())));
        (self.running, self.resting) = (false, false);
    }

    /// Pauses a frame on or back, going round a range that has been set if it loops.
    pub(crate) fn step(&mut self, by: i64) {
        let ([first, last], frame) = (self.range(), self.frame());
        let wraps = self.looping && self.has_range() && (first..=last).contains(&frame);
        self.go_to(if wraps {
            first + (frame + by - first).rem_euclid(last - first + 1)
        } else {
            frame + by
        });
    }

    /// The first and last frame that playing covers.
    pub(crate) fn range(&self) -> [i64; 2] {
        self.range.map_or([0, self.last_frame()], |range| {
            range.map(|time| self.rate().frame(time).min(self.last_frame()))
        })
    }

    /// The same in seconds.
    pub(crate) fn seconds(&self) -> [f64; 2] {
        self.range.unwrap_or([0.0, self.duration])
    }

    /// Moves the start (0) or the end (1) of the range. If it passes the other, that one gives way.
    pub(crate) fn set_range_end(&mut self, end: usize, frame: i64) {
        let (mut range, last) = (self.range(), self.last_frame());
        if last == 0 {
            return;
        }
        range[end] = frame.clamp(end as i64, last - 1 + end as i64);
        if range[0] >= range[1] {
            range[1 - end] = if end == 0 { range[0] + 1 } else { range[1] - 1 };
        }
        self.range = (range != [0, last]).then(|| range.map(|frame| frame as f64 / self.rate().0));
    }

    pub(crate) fn has_range(&self) -> bool {
        self.range.is_some()
    }

    pub(crate) fn clear_range(&mut self) {
        self.range = None;
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running && !self.resting && self.duration > 0.0
    }

    pub(crate) fn toggle_running(&mut self) {
        if self.is_running() {
            return self.go_to(self.frame());
        }
        let [first, last] = self.range();
        let (from, to) = if self.speed < 0.0 { (last, first) } else { (first, last) };
        if self.frame() == to || !(first..=last).contains(&self.frame()) {
            self.go_to(from);
        }
        (self.running, self.resting) = (true, false);
    }

    /// The same as [`tick`](Self::tick), but the time that has passed does not count.
    pub(super) fn wait(&mut self, now: f64) {
        self.last_tick = self.is_running().then_some(now);
    }

    /// Plays on to `now`, in seconds on any steady clock, and says whether it is still playing.
    pub(super) fn tick(&mut self, now: f64) -> bool {
        let elapsed =
            self.last_tick.take().map_or(0.0, |last| (now - last).clamp(0.0, LONGEST_TICK));
        if !self.is_running() {
            return false;
        }
        let [start, end] = self.seconds();
        self.time += elapsed * self.speed;
        if self.looping {
            self.time = start + (self.time - start).rem_euclid(end - start);
        } else if !(start..=end).contains(&self.time) {
            self.go_to(self.range()[usize::from(self.time > end)]);
        }
        self.last_tick = self.running.then_some(now);
        self.running
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The demo's first clip has 90 frames at 30 a second.
    fn playback() -> Playback {
        Playback::new(&inbetween_assets::DEMO.open().unwrap().document)
    }

    #[test]
    fn a_loop_keeps_to_its_range_at_any_speed() {
        let mut playback = playback();
        playback.set_range_end(0, 30);
        playback.set_range_end(1, 60);
        for (speed, expected) in [(1.0, 39), (-2.0, 42)] {
            playback.speed = speed;
            playback.go_to(30);
            playback.toggle_running();
            assert!((0..=13).all(|tenth| playback.tick(f64::from(tenth) / 10.0)));
            assert_eq!(playback.frame(), expected);
            playback.go_to(0);
            playback.tick(0.0);
        }
    }

    #[test]
    fn time_spent_waiting_is_not_made_up_for() {
        let mut playback = playback();
        assert!(playback.tick(0.0));
        playback.wait(0.3);
        assert!(playback.tick(0.4));
        assert_eq!(playback.frame(), 3);
    }

    #[test]
    fn without_looping_it_stops_on_the_last_frame_and_plays_again_from_the_first() {
        let mut playback = playback();
        playback.looping = false;
        assert!(!(0..40).all(|tenth| playback.tick(f64::from(tenth) / 10.0)));
        assert_eq!(playback.frame(), 90);
        playback.toggle_running();
        assert_eq!((playback.frame(), playback.is_running()), (0, true));
    }
}

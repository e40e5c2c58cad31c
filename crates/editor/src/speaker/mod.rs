//! Playing a clip's sound in step with its picture.
//!
//! The playhead is the clock. The editor says where it is and how it is moving, and the sound runs
//! on by itself from there, jumping only when the two have drifted apart.

mod device;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use egui::mutex::Mutex;
use inbetween_formats::Sound;

use crate::{job::Job, session::Session};

const RATE: u32 = 48_000;
/// Further from the playhead than this many seconds, the sound jumps.
const DRIFT: f64 = 0.03;
/// Stepping or scrubbing plays this much.
const SNATCH: Duration = Duration::from_millis(90);
/// The device is let go after this long with nothing to play.
const IDLE: Duration = Duration::from_secs(3);

/// Where the playhead was at some instant, in the sound's own seconds.
#[derive(Clone)]
struct Cue {
    sound: Arc<Sound>,
    time: f64,
    at: Instant,
    speed: f64,
    /// The times that it goes round between.
    round: Option<[f64; 2]>,
    until: Option<Instant>,
}

#[derive(Default)]
struct Mixer {
    cue: Option<Cue>,
    /// The time of the next frame that it will give out.
    time: Option<f64>,
    last_heard: Option<Instant>,
}

impl Mixer {
    /// Fills frames of which the first will be heard at `heard`. Returns false once it has long been silent.
    fn fill(&mut self, frames: &mut [[f32; 2]], heard: Instant) -> bool {
        frames.fill([0.0; 2]);
        let Some(cue) = self.cue.as_ref().filter(|cue| cue.until.is_none_or(|until| heard < until))
        else {
            self.time = None;
            return heard < *self.last_heard.get_or_insert(heard) + IDLE;
        };
        let wrapped = |time: f64| {
            cue.round.map_or(time, |[start, end]| start + (time - start).rem_euclid(end - start))
        };
        let due =
            wrapped(cue.time + cue.speed * heard.saturating_duration_since(cue.at).as_secs_f64());
        let mut time = self
            .time
            .filter(|time| (time - due).abs() < DRIFT * cue.speed.abs().max(1.0))
            .unwrap_or(due);
        for frame in frames {
            let place = time * f64::from(cue.sound.rate);
            if let Some([a, b]) = cue
                .sound
                .frames
                .get(place as usize..)
                .and_then(<[_]>::first_chunk)
                .filter(|_| place >= 0.0)
            {
                *frame = [0, 1].map(|side| {
                    egui::lerp(f32::from(a[side])..=f32::from(b[side]), place.fract() as f32)
                        / 32_768.0
                });
            }
            time = wrapped(time + cue.speed / f64::from(RATE));
        }
        (self.time, self.last_heard) = (Some(time), Some(heard));
        true
    }
}

#[derive(Default)]
pub(crate) struct Speaker {
    mixer: Arc<Mutex<Mixer>>,
    playing: Option<Job<Result<(), String>>>,
    failed: bool,
    last_frame: i64,
}

impl Speaker {
    /// Call it on every frame, just after the playhead has moved. Returns why there is no sound, once.
    pub(crate) fn follow(
        &mut self,
        context: &egui::Context,
        session: Option<&Session>,
    ) -> Option<String> {
        let subject = session.and_then(|session| {
            let start = f64::from(session.clip()?.1.audio.as_ref()?.start);
            Some((&session.playback, start, session.soundtrack.decoded.as_ref()?.sound.clone()))
        });
        let (mut mixer, at) = (self.mixer.lock(), Instant::now());
        mixer.cue = subject.and_then(|(playback, start, sound)| {
            let moved =
                std::mem::replace(&mut self.last_frame, playback.frame()) != playback.frame();
            let snatch = Cue {
                sound,
                time: playback.time() - start,
                at,
                speed: 1.0,
                round: None,
                until: Some(at + SNATCH),
            };
            if playback.is_running() {
                let round = playback.looping.then(|| playback.seconds().map(|time| time - start));
                return Some(Cue { speed: playback.speed, round, until: None, ..snatch });
            }
            let last = mixer.cue.take();
            match last.as_ref().map(|cue| cue.until) {
                Some(None) => None,
                _ if moved => Some(snatch),
                _ => last.filter(|cue| cue.until > Some(at)),
            }
        });
        let outcome = Job::finish(&mut self.playing).and_then(Result::ok).and_then(Result::err);
        self.failed |= outcome.is_some();
        if mixer.cue.is_some() && self.playing.is_none() && !self.failed {
            // The mixer goes with the editor, and the device with the mixer.
            let mixer = Arc::downgrade(&self.mixer);
            let fill = move |frames: &mut [[f32; 2]], heard| {
                mixer.upgrade().is_some_and(|mixer| mixer.lock().fill(frames, heard))
            };
            self.playing = Some(Job::spawn(context, move || device::play(fill)));
        }
        outcome.map(|cause| format!("The sound cannot be played: {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sound whose every sample says what its time is, in milliseconds.
    fn clock(at: Instant, speed: f64, round: Option<[f64; 2]>) -> Mixer {
        let sound =
            Arc::new(Sound { rate: 1000, frames: (0..10_000).map(|time| [time; 2]).collect() });
        Mixer {
            cue: Some(Cue { sound, time: 2.0, at, speed, round, until: None }),
            ..Mixer::default()
        }
    }

    fn heard(mixer: &mut Mixer, when: Instant) -> [f32; 2] {
        let mut frames = [[0.0; 2]; 481];
        assert!(mixer.fill(&mut frames, when));
        [frames[0][0], frames[480][0]].map(|sample| (sample * 32_768.0).round())
    }

    #[test]
    fn what_is_heard_is_where_the_playhead_then_is() {
        let (now, later) = (Instant::now(), Duration::from_millis(250));
        assert_eq!(heard(&mut clock(now, 1.0, None), now + later), [2250.0, 2260.0]);
        assert_eq!(heard(&mut clock(now, -2.0, None), now + later), [1500.0, 1480.0]);
        assert_eq!(heard(&mut clock(now, 1.0, Some([1.0, 2.255])), now + later), [2250.0, 1005.0]);
    }

    #[test]
    fn jitter_makes_no_click_but_drift_is_mended() {
        let now = Instant::now();
        let mut mixer = clock(now, 1.0, None);
        let starts =
            [0, 22, 500].map(|late| heard(&mut mixer, now + Duration::from_millis(late))[0]);
        assert_eq!(starts, [2000.0, 2010.0, 2500.0]);
    }
}

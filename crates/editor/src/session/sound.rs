//! A clip's sound, decoded in the background.

use std::sync::Arc;

use inbetween_core::Audio;
use inbetween_formats::Sound;

use crate::job::Job;

/// A peak stands for this many frames.
pub(crate) const BLOCK: usize = 128;

pub(crate) struct Decoded {
    pub(crate) sound: Arc<Sound>,
    /// From 0 to 1, where 1 is the loudest.
    pub(crate) peaks: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct Soundtrack {
    /// What is being, or has been, decoded. Holding it keeps its address from being used again.
    subject: Option<Audio>,
    job: Option<Job<Result<Decoded, String>>>,
    pub(crate) decoded: Option<Decoded>,
}

impl Soundtrack {
    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// Keeps up with the clip. Returns why its sound cannot be played, once.
    pub(super) fn follow(
        &mut self,
        context: &egui::Context,
        audio: Option<&Audio>,
    ) -> Option<String> {
        let address = |audio: &Audio| audio.bytes.as_ptr();
        if self.subject.as_ref().map(address) != audio.map(address) {
            let decode = |Audio { name, bytes, .. }: Audio| {
                let sound = Sound::decode(&bytes).map_err(|cause| format!("{name}: {cause}"))?;
                let peak = |block: &[[i16; 2]]| {
                    f32::from(
                        block
                            .as_flattened()
                            .iter()
                            .fold(0, |most, sample| sample.unsigned_abs().max(most)),
                    )
                };
                let mut peaks: Vec<f32> = sound.frames.chunks(BLOCK).map(peak).collect();
                let loudest = peaks.iter().copied().fold(1.0, f32::max);
                peaks.iter_mut().for_each(|peak| *peak /= loudest);
                Ok(Decoded { sound: sound.into(), peaks })
            };
            let job = audio.cloned().map(|audio| Job::spawn(context, move || decode(audio)));
            *self = Self { subject: audio.cloned(), job, decoded: None };
        }
        Job::finish(&mut self.job)?.ok()?.map(|decoded| self.decoded = Some(decoded)).err()
    }
}

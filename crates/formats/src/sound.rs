//! Decoding sound.

use bytes::Bytes;
use symphonia::core::{audio::SampleBuffer, errors::Error, io::MediaSourceStream};

/// An hour at 48 kHz.
const MOST_FRAMES: usize = 48_000 * 3600;

#[derive(Clone, Debug)]
pub struct Sound {
    /// Frames per second.
    pub rate: u32,
    /// Left and right. Of more channels, these are the first two.
    pub frames: Vec<[i16; 2]>,
}

impl Sound {
    /// Reads WAV, FLAC, Ogg Vorbis or MP3. A damaged end is left off.
    pub fn decode(bytes: &Bytes) -> Result<Self, String> {
        let (bytes, unreadable) =
            (bytes.clone(), "it is not a WAV, FLAC, Ogg Vorbis or MP3 file that can be read");
        // The decoder asserts on some headers that make no sense.
        let sound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| Self::read(bytes)));
        let sound =
            sound.map_err(|_| unreadable)?.map_err(|cause| format!("{unreadable} ({cause})"))?;
        match sound.frames.len() {
            0 => Err("it holds no sound".into()),
            1..=MOST_FRAMES if sound.rate > 0 => Ok(sound),
            _ => Err("it is longer than an hour".into()),
        }
    }

    fn read(bytes: Bytes) -> Result<Self, Error> {
        let stream =
            MediaSourceStream::new(Box::new(std::io::Cursor::new(bytes)), Default::default());
        let options =
            symphonia::core::formats::FormatOptions { enable_gapless: true, ..Default::default() };
        let mut format = symphonia::default::get_probe()
            .format(&Default::default(), stream, &options, &Default::default())?
            .format;
        let track = format.default_track().ok_or(Error::Unsupported("no track"))?;
        let (id, mut decoder) = (
            track.id,
            symphonia::default::get_codecs().make(&track.codec_params, &Default::default())?,
        );
        let mut sound = Self { rate: 0, frames: Vec::new() };
        while let (true, Ok(packet)) = (sound.frames.len() <= MOST_FRAMES, format.next_packet()) {
            let Some(decoded) =
                (packet.track_id() == id).then(|| decoder.decode(&packet).ok()).flatten()
            else {
                continue;
            };
            let (spec, mut samples) = (
                *decoded.spec(),
                SampleBuffer::<i16>::new(decoded.capacity() as u64, *decoded.spec()),
            );
            samples.copy_interleaved_ref(decoded);
            sound.rate = spec.rate;
            sound.frames.extend(
                samples
                    .samples()
                    .chunks(spec.channels.count().max(1))
                    .map(|frame| [frame[0], frame[1 % frame.len()]]),
            );
        }
        Ok(sound)
    }

    pub fn duration(&self) -> f64 {
        self.frames.len() as f64 / f64::from(self.rate)
    }
}

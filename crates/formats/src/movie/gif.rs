//! Looping GIFs. Each frame stores only the pixels that changed, with a palette of its own, so a
//! still background costs nothing and cannot flicker.

use std::{io::BufWriter, path::Path};

use tempfile::NamedTempFile;

use crate::{Error, Picture, file};

const UNCHANGED: u8 = 255;
/// Players slow down frames that are shorter than this many hundredths of a second.
const SHORTEST_DELAY: u64 = 2;
/// A Bayer matrix. An ordered dither hides bands and, unlike error diffusion, stays put.
const DITHER: [[i16; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub(super) struct Writer {
    encoder: gif::Encoder<BufWriter<NamedTempFile>>,
    frames_per_second: f64,
    frames: u32,
    hundredths_written: u64,
    previous: Vec<[u8; 4]>,
}

impl Writer {
    pub(super) fn create(
        path: &Path,
        size: [u32; 2],
        frames_per_second: f64,
    ) -> Result<Self, Error> {
        let [Ok(width), Ok(height)] = size.map(u16::try_from) else {
            return Err(Error::new(path, "a GIF's sides cannot pass 65535 pixels"));
        };
        let failed = |cause: gif::EncodingError| file::unwritable(path, &cause);
        let mut encoder =
            gif::Encoder::new(BufWriter::new(file::draft_of(path)?), width, height, &[])
                .map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        Ok(Self {
            encoder,
            frames_per_second,
            frames: 0,
            hundredths_written: 0,
            previous: Vec::new(),
        })
    }

    pub(super) fn push(&mut self, path: &Path, picture: &Picture) -> Result<(), Error> {
        self.frames += 1;
        let due = (f64::from(self.frames) * 100.0 / self.frames_per_second).round() as u64;
        let delay = due.saturating_sub(self.hundredths_written);
        if delay < SHORTEST_DELAY && self.frames > 1 {
            return Ok(());
        }
        let delay = delay.max(SHORTEST_DELAY);
        self.hundredths_written += delay;
        let (palette, indices) = quantize(picture, &self.previous);
        self.previous.clone_from(&picture.pixels);
        let frame = gif::Frame {
            width: picture.width as u16,
            height: picture.height as u16,
            delay: u16::try_from(delay).unwrap_or(u16::MAX),
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            palette: Some(palette),
            buffer: indices.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(|cause| file::unwritable(path, &cause))
    }

    pub(super) fn finish(self, path: &Path) -> Result<(), Error> {
        let buffered = self.encoder.into_inner().map_err(|cause| file::unwritable(path, &cause))?;
        file::publish(buffered.into_inner().map_err(|cause| file::unwritable(path, &cause))?, path)
    }
}

/// A palette of 256 RGB colours and an index into it for each pixel.
fn quantize(picture: &Picture, previous: &[[u8; 4]]) -> (Vec<u8>, Vec<u8>) {
    let changed = || {
        picture
            .pixels
            .iter()
            .enumerate()
            .filter(|&(index, pixel)| previous.get(index) != Some(pixel))
    };
    let mut indices = vec![UNCHANGED; picture.pixels.len()];
    // The quantiser needs some thousands of samples to learn from, however few pixels changed.
    let mut samples: Vec<[u8; 4]> = changed().map(|(_, &[r, g, b, _])| [r, g, b, 255]).collect();
    if samples.is_empty() {
        return (vec![0; 3 * 256], indices);
    }
    samples = samples.repeat(30_000usize.div_ceil(samples.len()));
    let stride = (samples.len() / 30_000).min(30) as i32;
    let quantizer = color_quant::NeuQuant::new(stride, UNCHANGED.into(), samples.as_flattened());
    let width = picture.width as usize;
    for (index, pixel) in changed() {
        let nudge = (DITHER[index / width % 4][index % width % 4] - 7) / 3;
        let [r, g, b, _] = pixel.map(|channel| (i16::from(channel) + nudge).clamp(0, 255) as u8);
        indices[index] = quantizer.index_of(&[r, g, b, 255]) as u8;
    }
    let mut palette = quantizer.color_map_rgb();
    palette.resize(3 * 256, 0);
    (palette, indices)
}

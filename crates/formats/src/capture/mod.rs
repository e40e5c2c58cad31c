//! What the capture formats share. Each is read as a [`Figure`] or as [`Trails`], on the file's own
//! axes and in its own unit, which is turned into glTF and opened as that.

mod axes;
mod export;
mod figure;
mod stance;
mod trails;
pub(crate) mod words;

use std::path::{Path, PathBuf};

pub use self::{
    axes::{Axes, Unit, Up},
    export::Export,
};
pub(crate) use self::{
    export::put,
    figure::{Figure, Joint},
    trails::Trails,
};
use crate::{Error, GltfBuilder, Notice, Opened, gltf, tally::Tally};

/// The least and the most frames a second.
pub const RATES: [f64; 2] = [0.01, 1e4];

/// What a person knows about a file that it does not say, or says wrongly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub unit: Option<Unit>,
    pub up: Option<Up>,
    /// The ASF file of an AMC file.
    pub skeleton: Option<PathBuf>,
    /// Frames per second, for a capture.
    pub rate: Option<f64>,
}

/// A file that is being read.
pub(crate) struct Reading<'a> {
    pub(crate) path: &'a Path,
    pub(crate) hints: &'a Hints,
    pub(crate) companions: Vec<PathBuf>,
    /// At lines from 1, or at 0 for the whole file.
    notices: Tally<usize>,
}

pub(crate) fn at_line(path: &Path, line: usize, cause: impl std::fmt::Display) -> Error {
    Error::at(path, format!("line {line}"), cause)
}

impl<'a> Reading<'a> {
    pub(crate) fn new(path: &'a Path, hints: &'a Hints) -> Self {
        Self { path, hints, companions: Vec::new(), notices: Tally::default() }
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub(crate) fn fault(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        at_line(self.path, line, cause)
    }

    pub(crate) fn note(&mut self, message: impl AsRef<str>) {
        self.note_at(0, message);
    }

    pub(crate) fn note_at(&mut self, line: usize, message: impl AsRef<str>) {
        self.notices.add_at(line, message);
    }

    /// Tells of a count in a header that the rows do not bear out.
    pub(crate) fn check_count(&mut self, line: usize, what: &str, said: usize, found: usize) {
        if said != found {
            let message =
                format!("the header says {said} {what}, but there are {found}; all are read");
            self.note_at(line, message);
        }
    }

    pub(crate) fn finish(self, gltf: GltfBuilder, axes: Axes) -> Result<Opened, Error> {
        let glb = gltf.into_glb().map_err(|cause| Error::new(self.path, cause))?;
        let opened = gltf::read(self.path, glb.into())?;
        let place = |line| if line == 0 { String::new() } else { format!("line {line}") };
        let mut notices: Vec<Notice> = self.notices.tell(place);
        notices.extend(opened.notices);
        Ok(Opened {
            document: opened.document,
            notices,
            companions: self.companions,
            axes: Some(axes),
        })
    }
}

/// How many samples a file of some length may give. Text can leave most of them unsaid.
pub(crate) fn most_samples(bytes: usize) -> usize {
    (1 << 20).max(bytes)
}

/// The whole or broadcast rate that a rounded one stands for, if no frame moves by 0.1 ms.
pub(crate) fn tidy_rate(rate: f64, frames: usize) -> f64 {
    let drift = |other: f64| (1.0 / other - 1.0 / rate).abs() * frames as f64;
    let near = |other: &f64| (other / rate - 1.0).abs() < 5e-4 && drift(*other) < 1e-4;
    [rate.round(), (rate * 1.001).round() / 1.001].into_iter().find(near).unwrap_or(rate)
}

fn frame_times(frames: usize, rate: f64) -> Vec<f32> {
    (0..frames).map(|frame| (frame as f64 / rate) as f32).collect()
}

/// A few frames from all through a take, which are enough to tell its size and its stance.
fn spread(frames: usize) -> impl Iterator<Item = usize> {
    (0..frames).step_by(frames.div_ceil(64).max(1))
}

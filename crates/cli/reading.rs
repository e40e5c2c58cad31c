//! The arguments that say how to read a file that is not glTF, shared by every command that takes one.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use inbetween_formats::{Error, Hints, Opened, RATES, Unit, Up};

use crate::{choice, report};

#[derive(clap::Args, Clone, Default)]
#[group(id = "reading")]
pub(crate) struct Reading {
    /// The file's unit of length: mm, cm, dm, m, in, ft, cmu, or a number of metres [default: detected]
    #[arg(long, help_heading = HEADING)]
    unit: Option<Unit>,
    /// The file's up axis [default: detected]
    #[arg(long, value_name = "y|z", help_heading = HEADING)]
    up: Option<Up>,
    /// The skeleton of an .amc file [default: the .asf file beside it]
    #[arg(long, value_name = "FILE.asf", value_hint = ValueHint::FilePath, help_heading = HEADING)]
    skeleton: Option<PathBuf>,
    /// A capture's frames a second [default: the file's, or 120 for an .amc file]
    #[arg(long, value_name = "HZ", value_parser = rate, help_heading = HEADING)]
    capture_rate: Option<f64>,
}

const HEADING: &str = "Files other than glTF";

pub(crate) fn rate(text: &str) -> Result<f64, String> {
    choice::within(text, RATES[0], RATES[1])
}

impl Reading {
    pub(crate) fn hints(&self) -> Hints {
        let Self { unit, up, skeleton, capture_rate: rate } = self.clone();
        Hints { unit, up, skeleton, rate }
    }

    /// Reads a file and prints its notices.
    pub(crate) fn open(&self, file: &Path) -> Result<Opened, Error> {
        let opened = self.open_quietly(file)?;
        opened.notices.iter().for_each(|notice| report::notice(file, notice));
        Ok(opened)
    }

    pub(crate) fn open_quietly(&self, file: &Path) -> Result<Opened, Error> {
        let opened = inbetween_formats::open_with(file, &self.hints())?;
        if opened.axes.is_none() && (self.unit.is_some() || self.up.is_some()) {
            report::notice(file, "glTF is in metres with Y up, so --unit and --up are not used");
        }
        Ok(opened)
    }
}

//! What we tell people about their files.

use std::{
    fmt,
    path::{Path, PathBuf},
};

/// Why a file could not be read or written.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    pub file: PathBuf,
    /// A JSON path, a line and column or a byte offset. Empty if the whole file is meant.
    pub place: String,
    pub cause: String,
}

impl Error {
    pub fn new(file: &Path, cause: impl fmt::Display) -> Self {
        Self::at(file, "", cause)
    }

    pub fn at(file: &Path, place: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), place: place.into(), cause: cause.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.file.display())?;
        write_placed(f, &self.place, &self.cause)
    }
}

/// A fault that did not stop a file from opening. The file itself is never changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// The JSON path or the line of the first place that has the fault.
    pub place: String,
    pub message: String,
    /// How many places have it.
    pub count: usize,
}

impl Notice {
    /// For an image that could not be decoded.
    pub fn bad_image(image: usize, cause: &str) -> Self {
        let message =
            format!("the image cannot be decoded ({cause}); materials are shown without it");
        Self { place: format!("/images/{image}"), message, count: 1 }
    }

    /// Whether the same fault, or one at the same place, has been told already.
    pub fn is_among(&self, told: &[Self]) -> bool {
        told.iter().any(|other| other.message == self.message || other.place == self.place)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.count {
            1 => self.place.clone(),
            count => format!("{} and {} more", self.place, count - 1),
        };
        write_placed(f, &place, &self.message)
    }
}

/// Both parts may quote the file, so control characters are kept away from the terminal.
fn write_placed(f: &mut fmt::Formatter<'_>, place: &str, text: &str) -> fmt::Result {
    let line = if place.is_empty() { text.to_owned() } else { format!("{place}: {text}") };
    f.write_str(&line.replace(char::is_control, " "))
}

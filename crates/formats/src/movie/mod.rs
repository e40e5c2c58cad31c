//! Writing rendered frames: a picture, numbered pictures, a GIF or a video.

mod gif;
mod mp4;

use std::path::{Path, PathBuf};

use crate::{Error, Picture, write_whole};

/// What an output's name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// `name.png`
    Still,
    /// `name-####.png`, with the frame number in place of the signs.
    Numbered,
    Gif,
    /// Needs ffmpeg.
    Mp4,
}

impl OutputKind {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" if path.file_name()?.to_string_lossy().contains('#') => Some(Self::Numbered),
            "png" => Some(Self::Still),
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            _ => None,
        }
    }
}

/// Takes frames in order. A GIF or a video appears under its name only once it is finished.
pub struct FrameWriter {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Still,
    Numbered,
    Gif(Box<gif::Writer>),
    Mp4(mp4::Writer),
}

impl FrameWriter {
    pub fn create(path: &Path, size: [u32; 2], frames_per_second: f64) -> Result<Self, Error> {
        let sink = match OutputKind::of(path) {
            Some(OutputKind::Still) => Sink::Still,
            Some(OutputKind::Numbered) => Sink::Numbered,
            Some(OutputKind::Gif) => {
                Sink::Gif(Box::new(gif::Writer::create(path, size, frames_per_second)?))
            }
            Some(OutputKind::Mp4) => Sink::Mp4(mp4::Writer::create(path, size, frames_per_second)?),
            None => return Err(Error::new(path, "the name must end in .png, .gif or .mp4")),
        };
        Ok(Self { path: path.to_owned(), sink })
    }

    pub fn push(&mut self, frame: i64, picture: &Picture) -> Result<(), Error> {
        match &mut self.sink {
            Sink::Still => write_whole(&self.path, &picture.to_png()),
            Sink::Numbered => write_whole(&numbered(&self.path, frame), &picture.to_quick_png()),
            Sink::Gif(writer) => writer.push(&self.path, picture),
            Sink::Mp4(writer) => writer.push(&self.path, picture),
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        match self.sink {
            Sink::Still | Sink::Numbered => Ok(()),
            Sink::Gif(writer) => writer.finish(&self.path),
            Sink::Mp4(writer) => writer.finish(&self.path),
        }
    }
}

/// Replaces the last run of `#` in the file's name.
pub fn numbered(pattern: &Path, frame: i64) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (head, tail) = name.split_at(name.rfind('#').map_or(0, |last| last + 1));
    let stem = head.trim_end_matches('#');
    pattern.with_file_name(format!("{stem}{frame:0width$}{tail}", width = head.len() - stem.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_signs_of_the_name_become_the_number() {
        assert_eq!(numbered(Path::new("a#/take#2-####.png"), 7), Path::new("a#/take#2-0007.png"));
        assert_eq!(numbered(Path::new("#.png"), 123), Path::new("123.png"));
        assert_eq!(OutputKind::of(Path::new("a#/still.PNG")), Some(OutputKind::Still));
    }
}

//! H.264 video, by piping frames to an installed ffmpeg.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    process::{Child, Command, Stdio},
};

use tempfile::NamedTempFile;

use crate::{Error, Picture, file};

/// Players want even sides, 4:2:0 colour, and to be told that it is Rec. 709.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p -crf 18 \
                        -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4";

pub(super) struct Writer {
    ffmpeg: Ffmpeg,
    draft: NamedTempFile,
}

struct Ffmpeg {
    process: Child,
    /// A file rather than a pipe, which could fill up and stall both programs.
    complaints: File,
}

impl Writer {
    pub(super) fn create(
        path: &Path,
        [width, height]: [u32; 2],
        frames_per_second: f64,
    ) -> Result<Self, Error> {
        let failed = |cause: io::Error| file::unwritable(path, &cause);
        let draft = file::draft_of(path)?;
        let complaints = tempfile::tempfile().map_err(failed)?;
        // The prefix stops ffmpeg from taking a folder's name for a protocol or an option.
        let mut output = OsString::from("file:");
        output.push(draft.path());
        let process = Command::new("ffmpeg")
            .args("-v error -y -f rawvideo -pix_fmt rgba".split(' '))
            .args(["-s", &format!("{width}x{height}"), "-r", &frames_per_second.to_string(), "-i", "pipe:0"])
            .args(ENCODING.split_whitespace())
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone().map_err(failed)?)
            .spawn()
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => {
                    Error::new(path, "MP4 needs ffmpeg, which is not installed. Install it, or write a .gif or name-####.png")
                }
                _ => failed(cause),
            })?;
        Ok(Self { ffmpeg: Ffmpeg { process, complaints }, draft })
    }

    pub(super) fn push(&mut self, path: &Path, picture: &Picture) -> Result<(), Error> {
        let Some(input) = &mut self.ffmpeg.process.stdin else {
            return Err(Error::new(path, "ffmpeg has stopped"));
        };
        match input.write_all(picture.pixels.as_flattened()) {
            Ok(()) => Ok(()),
            Err(cause) => self.ffmpeg.wait(path).and(Err(file::unwritable(path, &cause))),
        }
    }

    pub(super) fn finish(mut self, path: &Path) -> Result<(), Error> {
        self.ffmpeg.wait(path)?;
        file::publish(self.draft, path)
    }
}

impl Ffmpeg {
    /// Closes its input and waits for it to end.
    fn wait(&mut self, path: &Path) -> Result<(), Error> {
        let status = self.process.wait().map_err(|cause| file::unwritable(path, &cause))?;
        if status.success() {
            return Ok(());
        }
        let mut said = String::new();
        // The status alone still makes a message if the complaints cannot be read.
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_string(&mut said));
        Err(Error::new(path, format!("ffmpeg failed ({status}): {}", said.trim())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Either call fails only if the process has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! End to end: the built program, and the editor driven by input events.

mod analysis;
mod bake;
mod capture_files;
mod cloth;
mod commands;
mod editor;
mod edits;
mod farm;
mod fixtures;
mod graph;
mod light;
#[cfg(unix)]
mod manual;
mod maps;
mod markers;
mod matter;
mod particles;
mod portable;
mod presets;
mod render;
mod retarget;
mod scenery;
mod shapes;
mod skeletons;
mod soft;
mod weights;
#[cfg(target_os = "linux")]
mod window;

use std::{
    path::PathBuf,
    process::{Command, Output},
    time::{Duration, Instant},
};

/// A folder to run the program in. It has the `twist` example, as `twist.glb`.
#[derive(Clone)]
struct Folder(std::rc::Rc<tempfile::TempDir>);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap().into());
        folder.run("example twist -o twist.glb");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `arguments` are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inbetween"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("XDG_CONFIG_HOME", self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The standard output of a run that succeeds.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Writes the example again, with a change to its JSON.
    fn write_twist(&self, name: &str, change: impl FnOnce(&mut serde_json::Value)) -> PathBuf {
        let mut gltf = (inbetween_assets::Example::named("twist").unwrap().build)();
        change(&mut gltf.json);
        inbetween_formats::write_whole(&self.path(name), &gltf.to_glb()).unwrap();
        self.path(name)
    }
}

/// The deadline only keeps a failure from hanging; nothing here is a test of speed.
#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// How many pixels are the red of the `twist` example's checks.
fn red_pixels(picture: &image::RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel[0] > 150 && pixel[1] < 80 && pixel[2] < 95).count()
}

/// A WAV file of some frames of a tone, at 8,000 a second.
fn wav(frames: usize) -> Vec<u8> {
    let samples =
        (0..frames).flat_map(|frame| (((frame as f32 * 0.35).sin() * 9000.0) as i16).to_le_bytes());
    let [whole, data] = [36 + 2 * frames, 2 * frames].map(|length| (length as u32).to_le_bytes());
    let format = [16, 0x0001_0001, 8000, 16_000, 0x0010_0002_u32].map(u32::to_le_bytes);
    [
        &b"RIFF"[..],
        &whole,
        b"WAVEfmt ",
        format.as_flattened(),
        b"data",
        &data,
        &Vec::from_iter(samples),
    ]
    .concat()
}

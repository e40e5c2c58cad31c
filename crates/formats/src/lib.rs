//! Files to and from the document, and pictures to and from files.

mod acclaim;
mod bvh;
mod c3d;
mod capture;
mod error;
mod fbx;
mod file;
mod floor_path;
mod footage;
mod gltf;
mod journal;
mod movie;
mod obj;
mod picture;
mod ply;
mod script;
mod sensors;
mod sound;
mod tally;
mod text;
mod trc;

use std::path::{Path, PathBuf};

use inbetween_core::Document;

pub use capture::{Axes, Export, Hints, RATES, Unit, Up};
pub use error::{Error, Notice};
pub use file::{Stamp, write_whole};
pub use floor_path::{read_floor_path, write_floor_path};
pub use footage::{read_footage, read_marker_map};
pub(crate) use gltf::Bundle;
pub use gltf::{Element, GltfBuilder, GltfSource, save, saves_as_binary};
pub use journal::{Abandoned, Entry, Journal};
pub use movie::{FrameWriter, OutputKind, numbered};
pub use picture::{Panorama, Picture};
pub use ply::{Cloud, CloudPoint};
pub use script::{read_named_file, read_script, schemas};
pub use sensors::read_sensors;
pub use sound::Sound;

/// The endings of the files that [`open`] reads.
pub const SCENE_EXTENSIONS: [&str; 10] =
    ["gltf", "glb", "vrm", "obj", "fbx", "bvh", "asf", "amc", "c3d", "trc"];
/// The endings of the files that [`save`] writes.
pub const SAVED_EXTENSIONS: [&str; 3] = ["gltf", "glb", "vrm"];

/// A file that has been read.
#[derive(Debug)]
pub struct Opened {
    pub document: Document,
    /// What was mended for display or cannot be shown.
    pub notices: Vec<Notice>,
    /// The other files that it names, whether or not they were found.
    pub companions: Vec<PathBuf>,
    /// How its numbers were read, unless it is glTF, which leaves no choice.
    pub axes: Option<Axes>,
}

impl Opened {
    /// Opening reads only the images' headers. This decodes them, and notes those that fail.
    pub fn check_images(&mut self) {
        for (index, image) in self.document.images.iter().enumerate() {
            let cause = image.bytes.as_deref().and_then(|bytes| Picture::decode(bytes).err());
            let notice = cause.map(|cause| Notice::bad_image(index, &cause));
            self.notices.extend(notice.filter(|notice| !notice.is_among(&self.notices)));
        }
    }
}

/// Reads a scene, and the local files that it names.
pub fn open(path: &Path) -> Result<Opened, Error> {
    open_with(path, &Hints::default())
}

/// The same, with what a person knows about the file.
pub fn open_with(path: &Path, hints: &Hints) -> Result<Opened, Error> {
    let bytes = file::read(path).map_err(|cause| Error::new(path, cause))?;
    read(path, bytes, hints)
}

/// Reads a scene from memory, as if it were the file at `path`.
pub fn open_bytes(path: &Path, bytes: Vec<u8>) -> Result<Opened, Error> {
    read(path, bytes, &Hints::default())
}

/// The end of a file's name, in small letters.
fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read(path: &Path, bytes: Vec<u8>, hints: &Hints) -> Result<Opened, Error> {
    let reading = capture::Reading::new(path, hints);
    match &*ending(path) {
        _ if bytes.is_empty() => Err(Error::new(path, "the file is empty")),
        "obj" => obj::read(path, bytes, hints),
        "fbx" => fbx::read(reading, &bytes),
        "bvh" => bvh::read(reading, &bytes),
        "asf" => acclaim::read_skeleton(reading, &bytes),
        "amc" => acclaim::read_motion(reading, &bytes),
        "c3d" => c3d::read(reading, &bytes),
        "trc" => trc::read(reading, &bytes),
        _ => gltf::read(path, bytes.into()),
    }
}

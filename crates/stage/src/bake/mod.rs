//! A solution as a glTF file that needs no lights: its light is in vertex colours, or in a lightmap.

mod cameras;
mod charts;
mod file;
mod lightmap;
mod packing;
mod patchwork;
mod points;
mod textures;
mod vertices;
mod white;

use std::{fmt, ops::RangeInclusive, path::Path};

use inbetween_core::Document;
use inbetween_formats::{Error, GltfBuilder};
use inbetween_gpu::GpuError;
use inbetween_radiosity::Solution;

pub use cameras::PlacedCamera;
use file::Draft;
use patchwork::Patchwork;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BakeOptions {
    /// The side of the lightmap, in texels. With none, the light goes into vertex colours.
    pub lightmap: Option<u32>,
    /// The candela per square metre that are stored as 1. With none, it follows from the light.
    pub white: Option<f32>,
}

impl BakeOptions {
    pub const DEFAULT_SIDE: u32 = 2048;
    pub const SIDES: RangeInclusive<u32> = 32..=8192;
}

#[derive(Debug)]
pub enum BakeError {
    /// The side is not among [`BakeOptions::SIDES`].
    BadSide(u32),
    BadWhite(f32),
    NoSurfaces,
    /// The scene does not fit in a lightmap of this side.
    TooSmall(u32),
    Gpu(GpuError),
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadSide(side) => {
                let (least, most) = BakeOptions::SIDES.into_inner();
                write!(f, "a lightmap's side must be from {least} to {most} texels, not {side}")
            }
            Self::BadWhite(white) => write!(f, "white must be a positive number, not {white}"),
            Self::NoSurfaces => f.write_str("there is no surface to bake"),
            Self::TooSmall(side) => write!(
                f,
                "a lightmap of {side} by {side} texels is too small for this scene. \
                 Use a larger one, or vertex colours"
            ),
            Self::Gpu(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for BakeError {}

impl From<GpuError> for BakeError {
    fn from(error: GpuError) -> Self {
        Self::Gpu(error)
    }
}

/// A baked file, not yet written.
#[derive(Debug)]
pub struct Baked {
    gltf: GltfBuilder,
    white: f32,
}

/// Bakes a solution. `document` is the one that was lit, and gives the names and the textures.
pub fn bake(
    solution: &Solution,
    document: &Document,
    cameras: &[PlacedCamera],
    options: BakeOptions,
) -> Result<Baked, BakeError> {
    if let Some(side) = options.lightmap.filter(|side| !BakeOptions::SIDES.contains(side)) {
        return Err(BakeError::BadSide(side));
    }
    if let Some(white) = options.white.filter(|white| !(white.is_normal() && *white > 0.0)) {
        return Err(BakeError::BadWhite(white));
    }
    let (patchwork, mut draft) = (Patchwork::new(solution)?, Draft::new(document));
    let white = match options.lightmap {
        Some(side) => lightmap::bake(&patchwork, side, options.white, &mut draft)?,
        None => vertices::bake(&patchwork, options.white, &mut draft),
    };
    Ok(Baked { gltf: draft.finish(cameras, white), white })
}

impl Baked {
    /// The candela per square metre that are stored as 1.
    pub fn white(&self) -> f32 {
        self.white
    }

    /// Whether a name is that of a binary file. `None` unless it ends in .glb or .gltf.
    pub fn saves_as_binary(path: &Path) -> Option<bool> {
        let is_avatar = path.extension()?.eq_ignore_ascii_case("vrm");
        inbetween_formats::saves_as_binary(path).filter(|_| !is_avatar)
    }

    /// Whether saving to a path would destroy the file that the bake is made from.
    pub fn would_replace(path: &Path, source: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| source.canonicalize().is_ok_and(|it| it == path))
    }

    /// Writes one file, which names no other.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let bytes = match Self::saves_as_binary(path) {
            None => return Err(Error::new(path, "the name must end in .glb or .gltf")),
            Some(true) if !self.fits_in_glb() => {
                return Err(Error::new(path, "cannot be written: a .glb holds at most 4 GiB"));
            }
            Some(true) => self.gltf.to_glb(),
            Some(false) => self.gltf.to_gltf(),
        };
        inbetween_formats::write_whole(path, &bytes)
    }

    fn fits_in_glb(&self) -> bool {
        const HEADERS_AND_PADDING: u64 = 64;
        let json = &self.gltf.json;
        let binary = json["buffers"][0]["byteLength"].as_u64().unwrap_or(0);
        binary + json.to_string().len() as u64 + HEADERS_AND_PADDING <= u32::MAX.into()
    }
}

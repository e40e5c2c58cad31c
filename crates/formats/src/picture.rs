//! Still images: textures, renders and lighting environments.

use std::{io::Cursor, path::Path};

use glam::Vec3;
use image::codecs::png::{CompressionType, PngEncoder};
use image::{ImageEncoder, ImageReader};

use crate::{Error, file};

const KTX2_MAGIC: &[u8] = b"\xABKTX 20\xBB";
/// The longest side that we decode.
const MAX_SIDE: u32 = 16_384;

/// Rows of 8-bit RGBA pixels, from the top. Alpha is not premultiplied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Decodes PNG, JPEG, WebP or Basis Universal KTX2, whatever the file calls it.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let [width, height] = Self::size_of(bytes)?;
        let rgba = if bytes.starts_with(KTX2_MAGIC) {
            let (format, flags) = (basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE);
            transcoder(bytes)?
                .transcode(0, format, flags)
                .map_err(|error| format!("KTX2: {error:?}"))?
        } else {
            reader(bytes)?.decode().map_err(|error| error.to_string())?.into_rgba8().into_raw()
        };
        let pixels = bytemuck::try_cast_vec(rgba)
            .unwrap_or_else(|(_, rgba)| bytemuck::pod_collect_to_vec(&rgba));
        if pixels.len() != width as usize * height as usize {
            return Err("its pixels do not match its stated size".into());
        }
        Ok(Self { width, height, pixels })
    }

    /// Reads only the header.
    pub fn size_of(bytes: &[u8]) -> Result<[u32; 2], String> {
        let (width, height) = if bytes.starts_with(KTX2_MAGIC) {
            transcoder(bytes)?.base_dimensions()
        } else {
            reader(bytes)?.into_dimensions().map_err(|error| error.to_string())?
        };
        if width.min(height) == 0 || width.max(height) > MAX_SIDE {
            return Err(format!(
                "it is {width} by {height} pixels, and each side must be from 1 to {MAX_SIDE}"
            ));
        }
        Ok([width, height])
    }

    pub fn to_png(&self) -> Vec<u8> {
        self.encode(CompressionType::Default)
    }

    /// Larger, in a small part of the time.
    pub(crate) fn to_quick_png(&self) -> Vec<u8> {
        self.encode(CompressionType::Fast)
    }

    fn encode(&self, compression: CompressionType) -> Vec<u8> {
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, compression, Default::default())
            .write_image(
                self.pixels.as_flattened(),
                self.width,
                self.height,
                image::ExtendedColorType::Rgba8,
            )
            .expect("a picture has as many pixels as its size says, and memory takes any write");
        png
    }

    /// This picture with another of the same height on its right.
    pub fn beside(&self, right: &Self) -> Self {
        let rows =
            self.pixels.chunks(self.width as usize).zip(right.pixels.chunks(right.width as usize));
        let pixels = rows.flat_map(|(left, right)| left.iter().chain(right)).copied().collect();
        Self { width: self.width + right.width, height: self.height, pixels }
    }
}

fn transcoder(bytes: &[u8]) -> Result<basisu::Transcoder<'_>, String> {
    basisu::Transcoder::new(bytes).map_err(|error| format!("KTX2: {error:?}"))
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
    let format = image::guess_format(bytes).map_err(|_| "it is not PNG, JPEG, WebP or KTX2")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(2 << 30);
    reader.limits(limits);
    Ok(reader)
}

/// Linear radiance from every direction, in latitude and longitude, from the top.
#[derive(Clone, Debug)]
pub struct Panorama {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Vec3>,
}

impl Panorama {
    /// Reads a Radiance `.hdr` file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let bytes = file::read(path).map_err(|cause| Error::new(path, cause))?;
        if !bytes.starts_with(b"#?") {
            return Err(Error::new(path, "it is not a Radiance .hdr picture"));
        }
        let broken = |cause: image::ImageError| Error::new(path, cause);
        // Strict reading would refuse the common `#?RGBE` signature.
        let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(&bytes[..]).map_err(broken)?;
        let (width, height) = image::ImageDecoder::dimensions(&decoder);
        if width.min(height) == 0 || width > MAX_SIDE || height > MAX_SIDE / 2 {
            let limit = format!("from 1 by 1 to {MAX_SIDE} by {}", MAX_SIDE / 2);
            return Err(Error::new(
                path,
                format!("it is {width} by {height} pixels, and must be {limit}"),
            ));
        }
        let radiance =
            image::DynamicImage::from_decoder(decoder).map_err(broken)?.into_rgb32f().into_raw();
        let pixels = radiance.as_chunks::<3>().0.iter().copied().map(Vec3::from).collect();
        Ok(Self { width: width as usize, height: height as usize, pixels })
    }
}

//! Embedding the pictures that materials name.

use std::{collections::HashMap, path::PathBuf};

use glam::Vec2;
use image::ImageFormat;
use serde_json::{Value, json};

use super::{
    files::{Files, name_of},
    library::{Definition, Map},
};
use crate::{GltfBuilder, Picture, text::to_json};

const CLAMP_TO_EDGE: u32 = 33_071;
/// An opacity map with no more than this share of half-tones is a cut-out.
const MOST_SOFT_SHARE: f64 = 0.1;

/// The files of colour and of opacity that make up a picture, and the channel of the second.
type Blend = (Option<PathBuf>, PathBuf, Option<usize>);

/// Each picture is embedded once, however many materials name it.
#[derive(Default)]
pub(crate) struct Textures {
    images: HashMap<PathBuf, Result<usize, String>>,
    /// Each with its alpha mode.
    blends: HashMap<Blend, Result<(usize, &'static str), String>>,
    /// By image, and whether it is clamped.
    textures: HashMap<(usize, bool), usize>,
}

impl Textures {
    /// A material's reference to a texture. `None`, with a notice, if its file is of no use.
    pub(super) fn plain(
        &mut self,
        map: &Map,
        gltf: &mut GltfBuilder,
        files: &mut Files,
    ) -> Option<Value> {
        let image = files.locate(&map.file, map.place).and_then(|path| {
            let embed = |path: &PathBuf| {
                let bytes = files.read(path)?;
                let embeddable = match image::guess_format(&bytes) {
                    Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => {
                        Picture::size_of(&bytes).map(|_| (bytes, format))
                    }
                    _ => {
                        Picture::decode(&bytes).map(|picture| (picture.to_png(), ImageFormat::Png))
                    }
                };
                let (bytes, format) = embeddable.map_err(|cause| undecodable(path, &cause))?;
                Ok(add_image(gltf, name_of(path), &bytes, format))
            };
            self.images.entry(path).or_insert_with_key(embed).clone()
        });
        Some(self.reference(or_notice(image, map, files)?, map, gltf))
    }

    /// The texture of colour with that of opacity as its alpha, and the alpha mode that suits it.
    pub(super) fn base_color(
        &mut self,
        own: &Definition,
        gltf: &mut GltfBuilder,
        files: &mut Files,
    ) -> (Option<Value>, Option<&'static str>) {
        let diffuse = own.diffuse_map.as_ref();
        if let Some(opacity) = &own.opacity_map {
            let locate = |map: &Map| files.locate(&map.file, map.place);
            let paths =
                diffuse.map(locate).transpose().and_then(|color| Ok((color, locate(opacity)?)));
            let blended = paths.and_then(|(color, alpha)| {
                let entry = self.blends.entry((color, alpha, opacity.channel));
                entry.or_insert_with_key(|parts| blend(parts, gltf, files)).clone()
            });
            if let Some((image, mode)) = or_notice(blended, opacity, files) {
                return (Some(self.reference(image, diffuse.unwrap_or(opacity), gltf)), Some(mode));
            }
        }
        (diffuse.and_then(|map| self.plain(map, gltf, files)), None)
    }

    fn reference(&mut self, image: usize, map: &Map, gltf: &mut GltfBuilder) -> Value {
        let texture = *self.textures.entry((image, map.clamped)).or_insert_with(|| {
            let mut texture = json!({"source": image});
            if map.clamped {
                let sampler = json!({"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE});
                texture["sampler"] = gltf.add("samplers", sampler).into();
            }
            gltf.add("textures", texture)
        });
        let mut reference = json!({"index": texture});
        if (map.offset, map.scale) != (Vec2::ZERO, Vec2::ONE) {
            // OBJ's V runs up a picture, and glTF's down.
            let offset =
                [map.offset.x, (1.0 - map.scale.y - map.offset.y).clamp(f32::MIN, f32::MAX)];
            reference["extensions"]["KHR_texture_transform"] =
                json!({"offset": to_json(&offset), "scale": to_json(&map.scale.to_array())});
            gltf.declare("KHR_texture_transform");
        }
        reference
    }
}

fn undecodable(path: &std::path::Path, cause: &str) -> String {
    format!("\"{}\" cannot be decoded: {cause}", name_of(path))
}

fn or_notice<T>(outcome: Result<T, String>, map: &Map, files: &mut Files) -> Option<T> {
    let note = |cause| {
        let message = format!("a texture is missing: {cause}; materials are shown without it");
        files.notices.add_at(map.place, message)
    };
    outcome.map_err(note).ok()
}

fn add_image(gltf: &mut GltfBuilder, name: String, bytes: &[u8], format: ImageFormat) -> usize {
    let view = gltf.view(bytes);
    gltf.add("images", json!({"name": name, "bufferView": view, "mimeType": format.to_mime_type()}))
}

fn blend(
    (color, alpha, channel): &Blend,
    gltf: &mut GltfBuilder,
    files: &mut Files,
) -> Result<(usize, &'static str), String> {
    let mut decode = |path: &PathBuf| {
        Picture::decode(&files.read(path)?).map_err(|cause| undecodable(path, &cause))
    };
    let (name, mask) = (name_of(color.as_ref().unwrap_or(alpha)), decode(alpha)?);
    let white = Picture { width: 1, height: 1, pixels: vec![[u8::MAX; 4]] };
    let color = color.as_ref().map_or(Ok(white), decode)?;
    let has_alpha = mask.pixels.iter().any(|pixel| pixel[3] < u8::MAX);
    // A picture that serves for both says nothing of opacity in its colours.
    let channel = channel.unwrap_or(if has_alpha || color == mask { 3 } else { 1 });
    let Picture { width, height, .. } =
        *[&color, &mask].into_iter().max_by_key(|it| it.pixels.len()).unwrap_or(&mask);
    let nearest = |of: &Picture, x: u32, y: u32| {
        of.pixels[(y * of.height / height * of.width + x * of.width / width) as usize]
    };
    let pixel = |index: u32| {
        let (x, y) = (index % width, index / width);
        let [red, green, blue, _] = nearest(&color, x, y);
        [red, green, blue, nearest(&mask, x, y)[channel]]
    };
    let picture = Picture { width, height, pixels: (0..width * height).map(pixel).collect() };
    let soft = picture.pixels.iter().filter(|pixel| (16..240).contains(&pixel[3])).count();
    let is_soft = soft as f64 > MOST_SOFT_SHARE * picture.pixels.len() as f64;
    let image = add_image(gltf, name, &picture.to_png(), ImageFormat::Png);
    Ok((image, if is_soft { "BLEND" } else { "MASK" }))
}

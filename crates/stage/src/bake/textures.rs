//! The textures of a baked file, in the formats that every viewer reads.

use std::collections::HashMap;

use inbetween_core::{Document, Image, Sampler, Wrap};
use inbetween_formats::{GltfBuilder, Picture};
use serde_json::json;

/// The index in the baked file of what has been copied there. `None` if it cannot be decoded.
#[derive(Default)]
pub(super) struct Copies {
    textures: HashMap<usize, Option<usize>>,
    images: HashMap<usize, Option<usize>>,
}

impl Copies {
    pub(super) fn texture(
        &mut self,
        gltf: &mut GltfBuilder,
        document: &Document,
        id: usize,
    ) -> Option<usize> {
        *self.textures.entry(id).or_insert_with(|| {
            let texture = document.textures.get(id)?;
            let image = texture.images.iter().find_map(|&id| {
                *self.images.entry(id).or_insert_with(|| copy_image(gltf, &document.images[id]))
            })?;
            Some(add_texture(gltf, image, texture.sampler))
        })
    }
}

/// It has no mipmaps, which would mix its charts.
pub(super) fn add_lightmap(gltf: &mut GltfBuilder, picture: &Picture) -> usize {
    let image = add_image(gltf, "Lightmap", "image/png", &picture.to_png());
    let sampler = Sampler { without_mipmaps: true, wrap: [Wrap::Clamp; 2], ..Sampler::default() };
    add_texture(gltf, image, sampler)
}

fn copy_image(gltf: &mut GltfBuilder, image: &Image) -> Option<usize> {
    let bytes = image.bytes.as_deref()?;
    let picture = Picture::decode(bytes).ok()?;
    Some(match bytes {
        [0x89, b'P', b'N', b'G', ..] => add_image(gltf, &image.name, "image/png", bytes),
        [0xFF, 0xD8, ..] => add_image(gltf, &image.name, "image/jpeg", bytes),
        _ => add_image(gltf, &image.name, "image/png", &picture.to_png()),
    })
}

fn add_image(gltf: &mut GltfBuilder, name: &str, kind: &str, bytes: &[u8]) -> usize {
    let view = gltf.view(bytes);
    gltf.add("images", json!({"name": name, "mimeType": kind, "bufferView": view}))
}

/// The codes are OpenGL's.
fn add_texture(gltf: &mut GltfBuilder, image: usize, sampler: Sampler) -> usize {
    let [s, t] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10_497,
        Wrap::Mirror => 33_648,
        Wrap::Clamp => 33_071,
    });
    let magnified = if sampler.nearest_when_magnified { 9728 } else { 9729 };
    let minified = match (sampler.without_mipmaps, sampler.nearest_when_minified) {
        (true, true) => 9728,
        (true, false) => 9729,
        (false, true) if sampler.nearest_mipmap => 9984,
        (false, false) if sampler.nearest_mipmap => 9985,
        (false, true) => 9986,
        (false, false) => 9987,
    };
    let sampler = json!({"magFilter": magnified, "minFilter": minified, "wrapS": s, "wrapT": t});
    let sampler = gltf.add("samplers", sampler);
    gltf.add("textures", json!({"source": image, "sampler": sampler}))
}

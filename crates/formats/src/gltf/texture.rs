//! Images, samplers and textures.

use inbetween_core::{Image, Sampler, Texture, Wrap};
use serde_json::Value;

use super::{
    buffers::Views,
    json::{Json, Outcome},
    notices::Notices,
    uri::Resolver,
};
use crate::{Notice, Picture};

pub(super) fn images(
    root: &Value,
    views: &mut Views,
    resolver: &mut Resolver,
    notices: &mut Notices,
) -> Outcome<Vec<Image>> {
    root.each("images", |json| {
        let fetched = match (json.member("bufferView"), json.member("uri")) {
            (Some(_), _) => Ok(views.of(json)?.0),
            (None, Some(uri)) => resolver.fetch(uri.text()?),
            (None, None) => Err("it has neither a \"uri\" nor a \"bufferView\"".into()),
        };
        match fetched.as_deref().map(Picture::size_of) {
            Ok(Ok(_)) => {}
            Ok(Err(cause)) => notices.add(json, Notice::bad_image(0, &cause).message),
            Err(cause) => notices.add(
                json,
                format!("a texture is missing: {cause}; materials are shown without it"),
            ),
        }
        Ok(Image { name: json.name(), bytes: fetched.ok() })
    })
}

pub(super) fn texture(root: &Value, json: &Value, notices: &mut Notices) -> Outcome<Texture> {
    let (samplers, image_count) = (root.list("samplers")?, root.list("images")?.len());
    let mut images = Vec::new();
    // KTX2 comes last: it is lossy, and we would only unpack it again.
    for owner in
        [json.extension("EXT_texture_webp"), Some(json), json.extension("KHR_texture_basisu")]
            .into_iter()
            .flatten()
    {
        images.extend(owner.optional_id("source", "image", image_count)?);
    }
    if images.is_empty() {
        notices
            .add(json, "a texture has no image that can be read; materials are shown without it");
    }
    let sampler = json
        .optional_id("sampler", "sampler", samplers.len())?
        .map(|index| sampler(&samplers[index]));
    Ok(Texture { images, sampler: sampler.transpose()?.unwrap_or_default() })
}

/// The codes are OpenGL's. One that we do not know means the default.
fn sampler(json: &Value) -> Outcome<Sampler> {
    let wrap = |key| {
        json.whole_or(key, 0).map(|code| match code {
            33_071 => Wrap::Clamp,
            33_648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        })
    };
    let minified = json.whole_or("minFilter", 0)?;
    Ok(Sampler {
        nearest_when_magnified: json.whole_or("magFilter", 0)? == 9728,
        nearest_when_minified: matches!(minified, 9728 | 9984 | 9986),
        without_mipmaps: matches!(minified, 9728 | 9729),
        nearest_mipmap: matches!(minified, 9984 | 9985),
        wrap: [wrap("wrapS")?, wrap("wrapT")?],
    })
}

//! glTF 2.0, as `.gltf`, `.glb` or `.vrm`.
//!
//! The reader works on plain JSON rather than a typed schema, so that nothing in the file is
//! dropped and every fault has a path.

mod accessor;
mod animation;
mod buffers;
mod builder;
mod container;
mod draco;
mod json;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod notices;
mod optics;
mod pointer;
mod skin;
mod texture;
mod uri;

use std::{path::Path, sync::Arc};

use bytes::Bytes;
use inbetween_core::Document;
use serde_json::Value;

use self::{
    accessor::Accessors,
    json::{Json, Outcome},
    notices::Notices,
    uri::Resolver,
};
use crate::{Error, Opened};

pub use builder::{Element, GltfBuilder};

/// The extensions that we act on. Any other is kept, and named in a notice.
const UNDERSTOOD: [&str; 16] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// A glTF file exactly as it was read, with nothing mended or decompressed.
#[derive(Debug)]
pub struct GltfSource {
    pub json: Value,
    /// `None` for a buffer that only stands in for compressed data.
    pub buffers: Vec<Option<Bytes>>,
}

impl GltfSource {
    /// The source of a document that was read from glTF.
    pub fn of(document: &Document) -> Option<&Self> {
        document.source.as_ref()?.downcast_ref()
    }
}

pub(crate) fn read(path: &Path, bytes: Bytes) -> Result<Opened, Error> {
    let (json, binary) = container::split(path, bytes)?;
    let mut resolver = Resolver::beside(path);
    let mut notices = Notices::default();
    let (mut document, buffers) = check_version(&json)
        .and_then(|()| buffers::read(&json, binary, &mut resolver))
        .and_then(|buffers| {
            Ok((read_document(&json, &buffers, &mut resolver, &mut notices)?, buffers))
        })
        .map_err(|fault| Error::at(path, fault.place.path_in(&json), fault.cause))?;
    let notices = notices.finish(&json);
    document.source = Some(Arc::new(GltfSource { json, buffers }));
    Ok(Opened { document, notices, companions: resolver.named })
}

fn check_version(root: &Value) -> Outcome<()> {
    let asset = root
        .member("asset")
        .ok_or_else(|| root.fault("it is JSON but not glTF: it has no \"asset\""))?;
    let version = asset.required("version")?;
    let number = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
    if number.split('.').next() != Some("2") {
        return Err(version.fault(format!("this is glTF {number}, and only glTF 2 can be read")));
    }
    Ok(())
}

fn read_document(
    root: &Value,
    buffers: &[Option<Bytes>],
    resolver: &mut Resolver,
    notices: &mut Notices,
) -> Outcome<Document> {
    note_extensions(root, notices)?;
    let mut accessors = Accessors::new(root, buffers)?;
    let mut document = Document {
        images: texture::images(root, &mut accessors.views, resolver, notices)?,
        cameras: root.each("cameras", optics::camera)?,
        lights: root
            .extension("KHR_lights_punctual")
            .map_or(Ok(Vec::new()), |found| found.each("lights", optics::light))?,
        faces_away: root.extension("VRM").is_some(),
        ..Document::default()
    };
    document.textures = root.each("textures", |json| texture::texture(root, json, notices))?;
    document.materials =
        root.each("materials", |json| material::read(json, document.textures.len(), notices))?;
    let meshes =
        root.each("meshes", |json| mesh::read(json, &document.materials, &mut accessors, notices))?;
    let joints_needed: Vec<usize>;
    (document.meshes, joints_needed) = meshes.into_iter().unzip();
    let node_count = root.list("nodes")?.len();
    document.skins =
        root.each("skins", |json| skin::read(json, node_count, &mut accessors, notices))?;
    document.nodes = nodes::read(root, &document, &joints_needed, &mut accessors, notices)?;
    (document.scenes, document.default_scene) = nodes::scenes(root, &document, notices)?;
    document.clips =
        root.each("animations", |json| animation::read(json, &document, &mut accessors, notices))?;
    nodes::free_animated(root, &mut document, notices)?;
    Ok(document)
}

fn note_extensions(root: &Value, notices: &mut Notices) -> Outcome<()> {
    let mut seen: std::collections::HashSet<&str> = UNDERSTOOD.into();
    for (list, consequence) in [
        ("extensionsRequired", "the file says that it needs it, so it may look wrong"),
        ("extensionsUsed", "it has no effect here"),
    ] {
        for entry in root.list(list)? {
            let name = entry.text()?;
            match name {
                _ if !seen.insert(name) => {}
                "KHR_materials_specular" => notices.add(
                    entry,
                    format!(
                        "the extension {name} is kept; its factors are shown, but not any textures"
                    ),
                ),
                _ => notices.add(
                    entry,
                    format!("the extension {name} is kept but not understood; {consequence}"),
                ),
            }
        }
    }
    Ok(())
}

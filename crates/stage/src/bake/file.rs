//! The glTF file that either kind of bake fills.

use std::collections::{BTreeMap, HashMap};

use glam::{Vec2, Vec3, Vec4};
use inbetween_core::{AlphaMode, Document, Material, NodeId};
use inbetween_formats::{GltfBuilder, GltfSource, Picture};
use inbetween_radiosity::Surface;
use serde_json::{Value, json};

use super::{
    PlacedCamera,
    textures::{self, Copies},
};

/// The opacity that stands for clear glass.
const GLASS: f32 = 0.15;

/// One part's triangles, in the world.
pub(super) struct Shape {
    pub(super) positions: Vec<Vec3>,
    pub(super) uvs: Option<Vec<Vec2>>,
    pub(super) colors: Option<Vec<Vec4>>,
    pub(super) indices: Vec<u32>,
}

/// What of a baked material depends on the kind of bake.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub(super) texture: Option<usize>,
    pub(super) alpha: f32,
    pub(super) cutoff: f32,
}

pub(super) struct Draft<'a> {
    document: &'a Document,
    gltf: GltfBuilder,
    copies: Copies,
    /// By their JSON text.
    materials: HashMap<String, usize>,
    primitives: BTreeMap<NodeId, Vec<Value>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self {
            document,
            gltf: GltfBuilder::empty_scene(),
            copies: Copies::default(),
            materials: HashMap::new(),
            primitives: BTreeMap::new(),
        }
    }

    /// The index here of one of the document's textures. `None` if it cannot be decoded.
    pub(super) fn copy_texture(&mut self, texture: usize) -> Option<usize> {
        self.copies.texture(&mut self.gltf, self.document, texture)
    }

    pub(super) fn add_lightmap(&mut self, picture: &Picture) -> usize {
        textures::add_lightmap(&mut self.gltf, picture)
    }

    pub(super) fn add(&mut self, surface: &Surface, shape: &Shape, finish: Finish) {
        let gltf = &mut self.gltf;
        let mut attributes = json!({"POSITION": gltf.attribute(&shape.positions)});
        if let Some(uvs) = &shape.uvs {
            attributes["TEXCOORD_0"] = gltf.attribute(uvs).into();
        }
        if let Some(colors) = &shape.colors {
            let fixed =
                |color: &Vec4| color.to_array().map(|it| (it * f32::from(u16::MAX)).round() as u16);
            let accessor = gltf.attribute(&Vec::from_iter(colors.iter().map(fixed)));
            gltf.json["accessors"][accessor]["normalized"] = true.into();
            attributes["COLOR_0"] = accessor.into();
        }
        let material = unlit(surface.material(), finish);
        let material = *self
            .materials
            .entry(material.to_string())
            .or_insert_with(|| gltf.add_material(material));
        let indices = gltf.indices(&shape.indices);
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        self.primitives.entry(surface.part().node).or_default().push(primitive);
    }

    pub(super) fn finish(self, cameras: &[PlacedCamera], white: f32) -> GltfBuilder {
        let Self { document, mut gltf, primitives, .. } = self;
        let mut roots = Vec::new();
        for (node, primitives) in primitives {
            // The document may be older than the solution.
            let name = if node < document.nodes.len() {
                document.node_label(node)
            } else {
                format!("Node {node}")
            };
            let mesh = gltf.add("meshes", json!({"name": name, "primitives": primitives}));
            roots.push(gltf.add("nodes", json!({"name": name, "mesh": mesh})));
        }
        for (placed, camera) in cameras.iter().filter_map(|it| Some((it, it.json()?))) {
            let node = json!({
                "name": placed.name,
                "camera": gltf.add("cameras", camera),
                "translation": placed.position.to_array(),
                "rotation": placed.rotation.to_array(),
            });
            roots.push(gltf.add("nodes", node));
        }
        gltf.json["scenes"][0]["nodes"] = roots.into();
        if let Some(copyright) = copyright(document) {
            gltf.json["asset"]["copyright"] = copyright.into();
        }
        gltf.json["asset"]["extras"] = json!({"white": white});
        gltf
    }
}

/// A viewer that lacks the extension shows it as matt.
fn unlit(source: &Material, finish: Finish) -> Value {
    let clear = source.transmission.clamp(0.0, 1.0) * (1.0 - source.metallic.clamp(0.0, 1.0));
    let alpha = (finish.alpha * (1.0 - clear * (1.0 - GLASS))).clamp(0.0, 1.0);
    let mut material = json!({
        "name": source.name,
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha], "metallicFactor": 0, "roughnessFactor": 0.9},
        "extensions": {"KHR_materials_unlit": {}},
    });
    if let Some(texture) = finish.texture {
        material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
    }
    match if clear > 0.0 { AlphaMode::Blend } else { source.alpha_mode } {
        AlphaMode::Opaque => {}
        AlphaMode::Blend => material["alphaMode"] = "BLEND".into(),
        AlphaMode::Mask => {
            material["alphaMode"] = "MASK".into();
            material["alphaCutoff"] = finish.cutoff.max(0.0).into();
        }
    }
    material
}

/// That of the file, and of each that was imported into it.
fn copyright(document: &Document) -> Option<String> {
    let sources =
        document.sources.iter().filter_map(|source| source.0.downcast_ref::<GltfSource>());
    let credits = sources.filter_map(|source| source.json["asset"]["copyright"].as_str());
    credits
        .map(str::to_owned)
        .reduce(|all, next| if all.contains(&next) { all } else { format!("{all}; {next}") })
}

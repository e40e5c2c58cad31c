//! A model as glTF: a node for each object or group, and a primitive for each of its materials.

use std::collections::HashMap;

use glam::{Vec2, Vec3};
use inbetween_core::Topology;
use serde_json::{Value, json};

use super::{
    files::{Files, Place},
    library::{Definition, Library},
    material,
    model::{Batch, Corner, Model, NONE},
    polygon,
    textures::Textures,
};
use crate::{GltfBuilder, text};

/// `name` is for the scene, and for elements that are in no object.
pub(super) fn to_gltf(
    mut model: Model,
    name: &str,
    library: &Library,
    files: &mut Files,
) -> GltfBuilder {
    let (mut gltf, mut textures) = (GltfBuilder::default(), Textures::default());
    make_linear(&mut model.colors);
    let (mut materials, mut primitives) = (HashMap::new(), vec![Vec::new(); model.objects.len()]);
    for batch in std::mem::take(&mut model.batches) {
        let (object, named) = (batch.object, batch.material);
        let mut primitive = primitive(&mut model, batch, &mut gltf);
        // With no material, vertex colours show as they are.
        let is_white = named.is_none() && !primitive["attributes"]["COLOR_0"].is_null();
        let material = materials.entry((named, is_white)).or_insert_with(|| {
            let plain = Definition { diffuse: is_white.then_some(Vec3::ONE), ..Default::default() };
            let Some((name, line)) = named.map(|named| &model.materials[named]) else {
                return material::write("Default", &plain, &mut gltf, &mut textures, files);
            };
            let found = library.definitions.get(name);
            if found.is_none() && !library.is_partial {
                let message =
                    format!("no library has the material {}; it is shown grey", text::quoted(name));
                files.notices.add_at(Place::in_model(*line), message);
            }
            material::write(name, found.unwrap_or(&plain), &mut gltf, &mut textures, files)
        });
        primitive["material"] = (*material).into();
        primitives[object].push(primitive);
    }
    let mut roots = Vec::new();
    for (object, primitives) in model.objects.iter().zip(primitives) {
        let name = if object.name.is_empty() { name } else { &object.name };
        let mut node = json!({"name": name});
        if !primitives.is_empty() {
            let mut mesh = node.clone();
            mesh["primitives"] = primitives.into();
            node["mesh"] = gltf.add("meshes", mesh).into();
        }
        let node = gltf.add("nodes", node);
        match object.parent {
            Some(parent) => gltf.adopt(parent, node),
            None => roots.push(node),
        }
    }
    gltf.json["scene"] = gltf.add("scenes", json!({"name": name, "nodes": roots})).into();
    gltf
}

/// Vertex colours are sRGB, out of 1 or else out of 255.
fn make_linear(colors: &mut [Option<Vec3>]) {
    let in_bytes = colors.iter().flatten().any(|color| color.max_element() >= 2.0);
    for color in colors.iter_mut().flatten() {
        *color = color.map(|number| {
            let code = (if in_bytes { number / 255.0 } else { number }).clamp(0.0, 1.0);
            if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4).min(1.0) }
        });
    }
}

/// Where some triangles have normals, the others need those that keep them flat.
fn fill_normals(model: &mut Model, corners: &mut [Corner]) {
    for triangle in corners.as_chunks_mut::<3>().0 {
        let lacks_one = |corner: &Corner| {
            model.normals.get(corner.normal as usize).and_then(|it| it.try_normalize()).is_none()
        };
        let lacking = triangle.each_ref().map(lacks_one);
        if lacking.contains(&true) {
            let points = triangle.map(|it| model.positions[it.position as usize].as_dvec3());
            let own = triangle.iter_mut().zip(lacking).filter(|(_, lacks)| *lacks);
            own.for_each(|(corner, _)| corner.normal = model.normals.len() as u32);
            model.normals.push(polygon::normal(&points).normalize_or(glam::DVec3::Y).as_vec3());
        }
    }
}

/// The different corners in the order of the file's vertices, and the place of each among them.
fn weld(corners: Vec<Corner>) -> (Vec<Corner>, Vec<u32>) {
    let mut sorted = Vec::from_iter(corners.into_iter().zip(0u32..));
    sorted.sort_unstable_by_key(|(corner, _)| *corner);
    let (mut vertices, mut indices) = (Vec::new(), vec![0; sorted.len()]);
    for (corner, place) in sorted {
        if vertices.last() != Some(&corner) {
            vertices.push(corner);
        }
        indices[place as usize] = vertices.len() as u32 - 1;
    }
    (vertices, indices)
}

fn primitive(model: &mut Model, batch: Batch, gltf: &mut GltfBuilder) -> Value {
    let Batch { topology, mut corners, .. } = batch;
    let has_normals = topology == Topology::Triangles && corners.iter().any(|it| it.normal != NONE);
    if has_normals {
        fill_normals(model, &mut corners);
    }
    let (vertices, indices) = weld(corners);
    let mut column = |value: &dyn Fn(&Corner) -> Vec3| {
        gltf.attribute(&Vec::from_iter(vertices.iter().map(value)))
    };
    let mut attributes = json!({"POSITION": column(&|it| model.positions[it.position as usize])});
    if has_normals {
        attributes["NORMAL"] = column(&|it| model.normals[it.normal as usize].normalize()).into();
    }
    let color = |corner: &Corner| model.colors.get(corner.position as usize).copied().flatten();
    if vertices.iter().any(|corner| color(corner).is_some()) {
        attributes["COLOR_0"] = column(&|it| color(it).unwrap_or(Vec3::ONE)).into();
    }
    if vertices.iter().any(|corner| corner.uv != NONE) {
        let uv = |corner: &Corner| model.uvs.get(corner.uv as usize).copied().unwrap_or_default();
        let flipped = vertices.iter().map(uv).map(|uv| Vec2::new(uv.x, 1.0 - uv.y));
        attributes["TEXCOORD_0"] = gltf.attribute(&Vec::from_iter(flipped)).into();
    }
    let mode = match topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    json!({"attributes": attributes, "indices": gltf.indices(&indices), "mode": mode})
}

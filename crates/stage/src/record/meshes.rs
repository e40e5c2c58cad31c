//! The meshes of baked particles, one for each surface in each colour.

use std::collections::BTreeMap;

use glam::Vec4;
use inbetween_core::{Birth, Body, Document, Kind, Material, Mesh, Primitive};

use super::figure::Surface;

type Color = [u32; 4];

#[derive(Default)]
pub(super) struct Meshes {
    meshes: BTreeMap<(Surface, Color), usize>,
    materials: BTreeMap<(Option<usize>, Color), usize>,
}

impl Meshes {
    /// Adds it to the document, unless it is there.
    pub(super) fn get(&mut self, document: &mut Document, surface: Surface, color: Vec4) -> usize {
        let key = (surface, color.to_array().map(f32::to_bits));
        if let Some(&known) = self.meshes.get(&key) {
            return known;
        }
        let mesh = match surface {
            Surface::Mesh(mesh) if color.abs_diff_eq(Vec4::ONE, 2e-3) => return mesh,
            Surface::Mesh(mesh) => self.tinted(document, mesh, color),
            Surface::Sphere => plain(document, "Sphere", Body::sphere(), color),
            Surface::Leaf => plain(document, "Leaf", two_sided(&Body::leaf()), color),
        };
        document.meshes.push(mesh);
        *self.meshes.entry(key).or_insert(document.meshes.len() - 1)
    }

    fn tinted(&mut self, document: &mut Document, of: usize, color: Vec4) -> Mesh {
        document.lineage.push(Birth::Copy { kind: Kind::Mesh, id: document.meshes.len(), of });
        let mut mesh = document.meshes[of].clone();
        for primitive in &mut mesh.primitives {
            let key = (primitive.material, color.to_array().map(f32::to_bits));
            primitive.material = Some(*self.materials.entry(key).or_insert_with(|| {
                let id = document.materials.len();
                document.lineage.extend(key.0.map(|of| Birth::Copy {
                    kind: Kind::Material,
                    id,
                    of,
                }));
                let own = key.0.map(|of| document.materials[of].clone()).unwrap_or_default();
                document.materials.push(Material { base_color: own.base_color * color, ..own });
                id
            }));
        }
        mesh
    }
}

fn plain(document: &mut Document, name: &str, shape: Primitive, color: Vec4) -> Mesh {
    document.materials.push(Material {
        name: name.into(),
        base_color: color.with_w(1.0),
        metallic: 0.0,
        roughness: Body::ROUGHNESS,
        ..Material::default()
    });
    let primitive = Primitive { material: Some(document.materials.len() - 1), ..shape };
    Mesh { name: name.into(), primitives: vec![primitive], ..Mesh::default() }
}

/// With a second set of triangles that face the other way.
fn two_sided(front: &Primitive) -> Primitive {
    let (count, normals) = (front.positions.len() as u32, front.normals_or_computed());
    let back = front.indices.iter().rev().map(|corner| corner + count);
    let turned = normals.iter().map(|normal| normal.map(|part| -part));
    Primitive {
        indices: front.indices.iter().copied().chain(back).collect(),
        positions: front.positions.repeat(2).into(),
        normals: Some(normals.iter().copied().chain(turned).collect()),
        ..Primitive::default()
    }
}

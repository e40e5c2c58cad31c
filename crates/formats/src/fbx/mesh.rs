//! Meshes: a primitive for each material, with skin weights and a morph target for each shape.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use ufbx::{BlendChannel, Mesh};

use super::{Conversion, number, skins, vector};

/// The blend channels of a mesh. Each has a morph target for each of its shapes.
pub(super) fn channels(mesh: &Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The weight of each of a channel's shapes. In-between shapes take over from each other in turn.
pub(super) fn shape_weights(channel: &BlendChannel, weight: f32) -> Vec<f32> {
    let shapes = channel.keyframes.iter().enumerate();
    let mut stops =
        Vec::from_iter(shapes.map(|(shape, key)| (number(key.target_weight), Some(shape))));
    let mut weights = vec![0.0; stops.len()];
    stops.push((0.0, None));
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spans = stops.windows(2).filter(|pair| pair[0].0 < pair[1].0);
    if let Some(&[(from, first), (to, second)]) =
        spans.clone().find(|pair| weight < pair[1].0).or(spans.next_back())
    {
        let share = number(f64::from(weight - from) / f64::from(to - from));
        first.inspect(|&shape| weights[shape] = 1.0 - share);
        second.inspect(|&shape| weights[shape] = share);
    }
    weights
}

/// What makes a corner of a face a vertex of its own.
#[derive(Clone, Copy)]
struct Corner {
    vertex: usize,
    normal: Vec3,
    uv: Vec2,
    color: Vec4,
}

fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

impl Corner {
    fn of(mesh: &Mesh, corner: usize) -> Self {
        let (normals, uvs, colors) = (&mesh.vertex_normal, &mesh.vertex_uv, &mesh.vertex_color);
        let normal = value(&normals.values, &normals.indices, corner).map(vector);
        let uv = value(&uvs.values, &uvs.indices, corner);
        let color = value(&colors.values, &colors.indices, corner);
        Self {
            vertex: mesh.vertex_indices[corner] as usize,
            normal: normal.and_then(Vec3::try_normalize).unwrap_or(Vec3::Y),
            uv: uv.map_or(Vec2::ZERO, |it| Vec2::new(number(it.x), 1.0 - number(it.y))),
            color: color.map_or(Vec4::ONE, |it| {
                [it.x, it.y, it.z, it.w].map(|it| number(it).clamp(0.0, 1.0)).into()
            }),
        }
    }

    fn key(&self) -> (usize, [u32; 3], [u32; 2], [u32; 4]) {
        (
            self.vertex,
            bytemuck::cast(self.normal),
            bytemuck::cast(self.uv),
            bytemuck::cast(self.color),
        )
    }
}

/// The different corners of some faces, and the triangles between them.
fn weld(mesh: &Mesh, faces: &[u32]) -> (Vec<Corner>, Vec<u32>) {
    let (mut corners, mut indices, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    let mut triangles = vec![0; 3 * mesh.max_face_triangles];
    for face in faces.iter().map(|&face| mesh.faces[face as usize]).filter(|it| it.num_indices >= 3)
    {
        let count = ufbx::triangulate_face(&mut triangles, mesh, face) as usize;
        for corner in triangles[..3 * count].iter().map(|&it| Corner::of(mesh, it as usize)) {
            indices.push(*places.entry(corner.key()).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            }));
        }
    }
    (corners, indices)
}

impl Conversion<'_, '_> {
    /// With the materials of a node that has it. `None` if it has no faces.
    pub(super) fn add_mesh(
        &mut self,
        node: &ufbx::Node,
        mesh: &Mesh,
    ) -> Result<Option<usize>, String> {
        let mut primitives = Vec::new();
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let (corners, indices) = weld(mesh, &part.face_indices);
            self.reserve(corners.len() + indices.len(), 16)?;
            let material = node.materials.get(part.index as usize).map(|it| &**it);
            let mut primitive = json!({"attributes": self.attributes(mesh, &corners)?});
            primitive["indices"] = self.gltf.indices(&indices).into();
            primitive["material"] = self.materials.index(material, &mut self.gltf).into();
            let shapes = channels(mesh).flat_map(|channel| &channel.keyframes);
            let targets = shapes.map(|key| self.target(&key.shape, &corners));
            let targets = targets.collect::<Result<Vec<_>, _>>()?;
            if !targets.is_empty() {
                primitive["targets"] = targets.into();
            }
            primitives.push(primitive);
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        let name =
            if mesh.element.name.is_empty() { &node.element.name } else { &mesh.element.name };
        let mut json = json!({"name": &**name});
        json["primitives"] = primitives.into();
        let weights =
            Vec::from_iter(channels(mesh).flat_map(|it| shape_weights(it, number(it.weight))));
        if !weights.is_empty() {
            let names = channels(mesh).flat_map(|channel| {
                let is_lone = channel.keyframes.len() == 1;
                let owners = channel
                    .keyframes
                    .iter()
                    .map(move |key| if is_lone { &channel.element } else { &key.shape.element });
                owners.map(|owner| &*owner.name)
            });
            json["extras"]["targetNames"] = names.collect();
            json["weights"] = weights.into();
        }
        Ok(Some(self.gltf.add("meshes", json)))
    }

    fn attributes(&mut self, mesh: &Mesh, corners: &[Corner]) -> Result<Value, String> {
        fn column<T>(corners: &[Corner], value: impl Fn(&Corner) -> T) -> Vec<T> {
            corners.iter().map(value).collect()
        }
        let place = |it: &Corner| mesh.vertices.get(it.vertex).copied().map_or(Vec3::ZERO, vector);
        let mut json = json!({
            "POSITION": self.gltf.attribute(&column(corners, place)),
            "NORMAL": self.gltf.attribute(&column(corners, |it| it.normal)),
        });
        // A material with a texture needs them, whether or not the mesh has any.
        if mesh.vertex_uv.exists || mesh.materials.iter().any(|it| !it.textures.is_empty()) {
            json["TEXCOORD_0"] = self.gltf.attribute(&column(corners, |it| it.uv)).into();
        }
        if corners.iter().any(|it| it.color != Vec4::ONE) {
            json["COLOR_0"] = self.gltf.attribute(&column(corners, |it| it.color)).into();
        }
        if let Some(skin) = skins::skin_of(mesh) {
            self.reserve(corners.len(), 6 * skin.max_weights_per_vertex)?;
            let pulls = column(corners, |it| skins::influences(skin, it.vertex));
            for set in 0..pulls.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4) {
                let four = |own: &Vec<(u16, f32)>| {
                    let four =
                        [0, 1, 2, 3].map(|it| own.get(4 * set + it).copied().unwrap_or_default());
                    (four.map(|it| it.0), Vec4::from(four.map(|it| it.1)))
                };
                let (joints, weights): (Vec<_>, Vec<_>) = pulls.iter().map(four).unzip();
                json[format!("JOINTS_{set}")] = self.gltf.attribute(&joints).into();
                json[format!("WEIGHTS_{set}")] = self.gltf.attribute(&weights).into();
            }
        }
        Ok(json)
    }

    fn target(&mut self, shape: &ufbx::BlendShape, corners: &[Corner]) -> Result<Value, String> {
        self.reserve(corners.len() + 64, 2 * size_of::<Vec3>())?;
        let places = Vec::from_iter(
            corners.iter().map(|it| ufbx::get_blend_shape_offset_index(shape, it.vertex) as usize),
        );
        let offsets = |list: &[ufbx::Vec3]| {
            let weight =
                |place: usize| shape.offset_weights.get(place).map_or(1.0, |&it| number(it));
            let offset = |&place: &usize| {
                list.get(place).map_or(Vec3::ZERO, |&it| vector(it) * weight(place))
            };
            Vec::from_iter(places.iter().map(offset))
        };
        let mut json = json!({"POSITION": self.gltf.attribute(&offsets(&shape.position_offsets))});
        let normals = offsets(&shape.normal_offsets);
        if normals.iter().any(|&it| it != Vec3::ZERO) {
            json["NORMAL"] = self.gltf.attribute(&normals).into();
        }
        Ok(json)
    }
}

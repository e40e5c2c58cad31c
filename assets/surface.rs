//! Triangle meshes under construction.

use glam::{Vec2, Vec3, Vec4};
use inbetween_formats::{Element, GltfBuilder, Picture};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uv: Vec2,
    pub(crate) color: Vec3,
    joints: [u16; 4],
    weights: Vec4,
}

impl Vertex {
    pub(crate) fn at(position: Vec3, normal: Vec3) -> Self {
        Self { position, normal, color: Vec3::ONE, ..Self::default() }
    }

    /// Keeps the four heaviest joints, and scales their weights to sum to one.
    pub(crate) fn bind(&mut self, pulls: impl IntoIterator<Item = (usize, f32)>) {
        let mut pulls: Vec<_> = pulls.into_iter().filter(|&(_, weight)| weight > 0.0).collect();
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.resize(4, (0, 0.0));
        self.joints = std::array::from_fn(|slot| pulls[slot].0 as u16);
        self.weights = Vec4::from_array(std::array::from_fn(|slot| pulls[slot].1));
        self.weights /= self.weights.element_sum();
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Surface {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// A grid over the unit square. Seen from outside, `u` runs to the right and `v` up.
    pub(crate) fn patch([across, up]: [u32; 2], point: impl Fn(Vec2) -> Vec3) -> Self {
        let vertex = |index: u32| {
            let uv = Vec2::new(
                (index % (across + 1)) as f32 / across as f32,
                (index / (across + 1)) as f32 / up as f32,
            );
            // Slopes are taken just inside the square, as an edge of it may shrink to a point.
            let inside = uv.clamp(Vec2::splat(0.004), Vec2::splat(0.996));
            let slope = |axis: Vec2| {
                (point(inside + axis * 0.002) - point(inside - axis * 0.002)).normalize_or_zero()
            };
            let normal = slope(Vec2::X).cross(slope(Vec2::Y)).normalize_or(Vec3::Z);
            Vertex { uv, ..Vertex::at(point(uv), normal) }
        };
        let mut surface = Self {
            vertices: (0..(across + 1) * (up + 1)).map(vertex).collect(),
            triangles: Vec::new(),
        };
        for corner in
            (0..up).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column))
        {
            surface.add_quad([corner, corner + 1, corner + across + 2, corner + across + 1]);
        }
        surface
    }

    /// Counter-clockwise from outside.
    pub(crate) fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    pub(crate) fn each(mut self, change: impl Fn(&mut Vertex)) -> Self {
        self.vertices.iter_mut().for_each(change);
        self
    }

    pub(crate) fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.triangles
            .extend(other.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }

    /// A glTF primitive. It gets texture coordinates if its material has a texture, and vertex
    /// colours if not.
    pub(crate) fn write(&self, gltf: &mut GltfBuilder, material: Value) -> Value {
        let mut attributes = json!({
            "POSITION": self.column(gltf, |vertex| vertex.position),
            "NORMAL": self.column(gltf, |vertex| vertex.normal),
            "JOINTS_0": self.column(gltf, |vertex| vertex.joints),
            "WEIGHTS_0": self.column(gltf, |vertex| vertex.weights),
        });
        if material["pbrMetallicRoughness"]["baseColorTexture"].is_null() {
            attributes["COLOR_0"] = self.column(gltf, |vertex| vertex.color).into();
        } else {
            attributes["TEXCOORD_0"] = self.column(gltf, |vertex| vertex.uv).into();
        }
        let indices = gltf.indices(self.triangles.as_flattened());
        json!({"attributes": attributes, "indices": indices, "material": gltf.add("materials", material)})
    }

    /// A glTF primitive with no skin, in a material that the file has already.
    pub(crate) fn write_rigid(&self, gltf: &mut GltfBuilder, material: usize) -> Value {
        let mut attributes = json!({
            "POSITION": self.column(gltf, |vertex| vertex.position),
            "NORMAL": self.column(gltf, |vertex| vertex.normal),
        });
        if gltf.json["materials"][material]["pbrMetallicRoughness"]
            .get("baseColorTexture")
            .is_some()
        {
            attributes["TEXCOORD_0"] = self.column(gltf, |vertex| vertex.uv).into();
        }
        let indices = gltf.indices(self.triangles.as_flattened());
        json!({"attributes": attributes, "indices": indices, "material": material})
    }

    /// A morph target that turns this surface into another with the same vertices.
    pub(crate) fn write_target(&self, gltf: &mut GltfBuilder, shape: &Self) -> Value {
        let offset = |(from, to): (&Vertex, &Vertex)| Vertex {
            position: to.position - from.position,
            normal: to.normal - from.normal,
            ..*from
        };
        let offsets = Self {
            vertices: self.vertices.iter().zip(&shape.vertices).map(offset).collect(),
            triangles: Vec::new(),
        };
        json!({"POSITION": offsets.column(gltf, |vertex| vertex.position), "NORMAL": offsets.column(gltf, |vertex| vertex.normal)})
    }

    fn column<T: Element>(&self, gltf: &mut GltfBuilder, field: impl Fn(&Vertex) -> T) -> usize {
        gltf.attribute(&Vec::from_iter(self.vertices.iter().map(field)))
    }
}

/// A material that is not a metal.
pub(crate) fn plain(name: &str, roughness: f32) -> Value {
    json!({"name": name, "pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": roughness}})
}

/// A material with a texture of two sRGB colours, picked by a function of the coordinates.
pub(crate) fn two_tone(
    gltf: &mut GltfBuilder,
    name: &str,
    roughness: f32,
    tones: [[u8; 3]; 2],
    second: impl Fn(Vec2) -> bool,
) -> Value {
    const SIDE: u32 = 256;
    let pixel = |index: u32| {
        let [r, g, b] = tones[usize::from(second(
            (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32,
        ))];
        [r, g, b, 255]
    };
    let view = gltf.view(
        &Picture { width: SIDE, height: SIDE, pixels: (0..SIDE * SIDE).map(pixel).collect() }
            .to_png(),
    );
    let image =
        gltf.add("images", json!({"name": name, "bufferView": view, "mimeType": "image/png"}));
    let mut material = plain(name, roughness);
    material["pbrMetallicRoughness"]["baseColorTexture"] =
        json!({"index": gltf.add("textures", json!({"source": image}))});
    material
}

/// 0 before `from`, 1 after `to`, and smooth between.
pub(crate) fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

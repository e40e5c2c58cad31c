//! A baked file as another reader finds it, shaded as KHR_materials_unlit says.

use std::path::Path;

use glam::{Vec2, Vec3, Vec4};
use gltf::texture::WrappingMode;
use serde_json::Value;

pub(super) struct Triangle {
    pub(super) corners: [Vec3; 3],
    pub(super) uvs: [Vec2; 3],
    colors: [Vec4; 3],
    material: usize,
}

pub(super) struct Viewer {
    pub(super) gltf: gltf::Gltf,
    pub(super) json: Value,
    pub(super) triangles: Vec<Triangle>,
    pub(super) images: Vec<image::RgbaImage>,
    pub(super) white: f32,
}

impl Triangle {
    /// As long as its area.
    pub(super) fn facing(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a) / 2.0
    }

    pub(super) fn point(&self, weights: Vec3) -> Vec3 {
        glam::Mat3::from_cols(self.corners[0], self.corners[1], self.corners[2]) * weights
    }
}

impl Viewer {
    pub(super) fn open(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let gltf = gltf::Gltf::from_slice(&bytes).unwrap();
        let json: Value =
            serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
        let (blob, mut triangles) = (gltf.blob.as_deref().unwrap(), Vec::new());
        for primitive in gltf.meshes().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive.reader(|_| Some(blob));
            let positions = Vec::from_iter(reader.read_positions().unwrap().map(Vec3::from));
            let uvs = reader.read_tex_coords(0).map(|it| Vec::from_iter(it.into_f32()));
            let colors = reader.read_colors(0).map(|it| Vec::from_iter(it.into_rgba_f32()));
            let indices =
                Vec::from_iter(reader.read_indices().unwrap().into_u32().map(|it| it as usize));
            triangles.extend(indices.as_chunks::<3>().0.iter().map(|three| Triangle {
                corners: three.map(|at| positions[at]),
                uvs: three.map(|at| uvs.as_ref().map_or(Vec2::ZERO, |all| all[at].into())),
                colors: three.map(|at| colors.as_ref().map_or(Vec4::ONE, |all| all[at].into())),
                material: primitive.material().index().unwrap(),
            }));
        }
        let decode = |image: gltf::Image| {
            let gltf::image::Source::View { view, .. } = image.source() else {
                panic!("not embedded")
            };
            image::load_from_memory(&blob[view.offset()..][..view.length()]).unwrap().into_rgba8()
        };
        let images = gltf.images().map(decode).collect();
        let white = json["asset"]["extras"]["white"].as_f64().unwrap() as f32;
        Self { gltf, json, triangles, images, white }
    }

    pub(super) fn material(&self, triangle: &Triangle) -> gltf::Material<'_> {
        self.gltf.materials().nth(triangle.material).unwrap()
    }

    /// Linear, with its alpha. Textures are filtered bilinearly.
    pub(super) fn color(&self, triangle: &Triangle, weights: Vec3) -> Vec4 {
        let pbr = self.material(triangle).pbr_metallic_roughness();
        let painted: Vec4 = (0..3).map(|at| triangle.colors[at] * weights[at]).sum();
        let mapped = pbr.base_color_texture().map_or(Vec4::ONE, |used| {
            let (image, sampler) =
                (&self.images[used.texture().source().index()], used.texture().sampler());
            let size = Vec2::new(image.width() as f32, image.height() as f32);
            let at = (0..3).map(|at| triangle.uvs[at] * weights[at]).sum::<Vec2>() * size - 0.5;
            let texel = |step: Vec2| {
                let [x, y] = [(0, sampler.wrap_s()), (1, sampler.wrap_t())].map(|(axis, wrap)| {
                    let whole = at[axis].floor() + step[axis];
                    match wrap {
                        WrappingMode::ClampToEdge => whole.clamp(0.0, size[axis] - 1.0) as u32,
                        _ => whole.rem_euclid(size[axis]) as u32,
                    }
                });
                let [r, g, b, a] = image.get_pixel(x, y).0.map(|code| f32::from(code) / 255.0);
                Vec3::new(r, g, b).map(from_srgb).extend(a)
            };
            let share = at - at.floor();
            let row = |y: f32| texel(Vec2::new(0.0, y)).lerp(texel(Vec2::new(1.0, y)), share.x);
            row(0.0).lerp(row(1.0), share.y)
        });
        Vec4::from(pbr.base_color_factor()) * painted * mapped
    }

    /// The triangle at a point that faces one way, and the weights of its corners there.
    #[track_caller]
    pub(super) fn find(&self, point: Vec3, normal: Vec3) -> (&Triangle, Vec3) {
        let found = self.triangles.iter().find_map(|triangle| {
            let (facing, [a, b, c]) =
                (triangle.facing().dot(normal), triangle.corners.map(|it| it - point));
            let weights = Vec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| p.cross(q).dot(normal)))
                / (2.0 * facing);
            let is_level = [a, b, c].iter().all(|it| it.dot(normal).abs() < 1e-4);
            (facing > 0.0 && is_level && weights.min_element() > -1e-5)
                .then_some((triangle, weights))
        });
        found.expect("a surface is there")
    }

    #[track_caller]
    pub(super) fn color_at(&self, point: Vec3, normal: Vec3) -> Vec4 {
        let (triangle, weights) = self.find(point, normal);
        self.color(triangle, weights)
    }

    /// Places spread evenly over all its area.
    pub(super) fn scatter(&self, count: usize) -> Vec<(&Triangle, Vec3)> {
        let mut random = fastrand::Rng::with_seed(1);
        let step = self.triangles.iter().map(|it| it.facing().length()).sum::<f32>() / count as f32;
        let (mut places, mut owed) = (Vec::new(), 0.5);
        for triangle in &self.triangles {
            owed += triangle.facing().length() / step;
            while owed >= 1.0 {
                let (root, turn) = (random.f32().sqrt(), random.f32());
                places.push((triangle, Vec3::new(1.0 - root, root * turn, root * (1.0 - turn))));
                owed -= 1.0;
            }
        }
        places
    }
}

fn from_srgb(code: f32) -> f32 {
    if code <= 0.040_45 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

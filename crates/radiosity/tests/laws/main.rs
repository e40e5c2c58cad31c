//! The real kernels, held against closed forms and the laws of light.

mod energy;
mod form_factors;
mod leaks;
mod live;
mod pictures;

use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec2, Vec3};
use inbetween_core::{
    Document, Image, Light, LightKind, Lighting, Material, Mesh, Node, Part, Poser, Primitive,
    Scene, Skinning, Slot, Texture, TextureUse,
};
use inbetween_formats::Picture;
use inbetween_gpu::Gpu;
use inbetween_radiosity::{Kernels, Snapshot, Solution, Solver};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());
static KERNELS: LazyLock<Kernels> = LazyLock::new(|| Kernels::new(&GPU));

/// A corner and two sides. Its front is where the first side crossed with the second points.
type Quad = [Vec3; 3];

/// A scene under construction. Each thing that is added is a node with a material of its own.
#[derive(Clone)]
struct Set(Document);

fn matt(reflectance: impl Into<Vec3>) -> Material {
    Material {
        base_color: reflectance.into().extend(1.0),
        metallic: 0.0,
        specular_strength: 0.0,
        ..Material::default()
    }
}

fn glowing(radiance: impl Into<Vec3>) -> Material {
    Material { emissive: radiance.into(), ..matt(Vec3::ZERO) }
}

/// Facing up.
fn level(middle: Vec3, side: f32) -> Quad {
    [middle - Vec3::new(side, 0.0, side) / 2.0, Vec3::Z * side, Vec3::X * side]
}

fn turned([corner, first, second]: Quad) -> Quad {
    [corner, second, first]
}

/// Facing inwards.
fn room(low: Vec3, high: Vec3) -> [Quad; 6] {
    let sides = Vec3::AXES.map(|axis| axis * (high - low));
    std::array::from_fn(|wall| {
        let (first, second) = (sides[(wall + 1) % 3], sides[(wall + 2) % 3]);
        if wall < 3 { [low, first, second] } else { [low + sides[wall % 3], second, first] }
    })
}

fn block(low: Vec3, high: Vec3) -> [Quad; 6] {
    room(low, high).map(turned)
}

impl Set {
    fn new(patch_size: f32) -> Self {
        let lighting = Lighting { patch_size: Some(patch_size), adaptive: true };
        Self(Document { scenes: vec![Scene::default()], lighting, ..Document::default() })
    }

    fn node(&mut self, node: Node) -> usize {
        self.0.scenes[0].roots.push(self.0.nodes.len());
        self.0.nodes.push(node);
        self.0.nodes.len() - 1
    }

    fn add(&mut self, quads: impl IntoIterator<Item = Quad>, material: Material) -> usize {
        let square = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
        let corners =
            Vec::from_iter(quads.into_iter().flat_map(|[corner, a, b]| {
                square.map(|uv| (corner + a * uv.x + b * uv.y).to_array())
            }));
        let primitive = Primitive {
            indices: (0..corners.len() as u32)
                .step_by(4)
                .flat_map(|first| [0, 1, 2, 0, 2, 3].map(|it| first + it))
                .collect(),
            uv_sets: vec![square.iter().cycle().take(corners.len()).map(Vec2::to_array).collect()],
            positions: corners.into(),
            material: Some(self.0.materials.len()),
            ..Primitive::default()
        };
        self.0.materials.push(material);
        self.0.meshes.push(Mesh { primitives: vec![primitive], ..Mesh::default() });
        self.node(Node { mesh: Some(self.0.meshes.len() - 1), ..Node::default() })
    }

    /// It shines along `axis`.
    fn light(&mut self, kind: LightKind, intensity: f32, position: Vec3, axis: Vec3) -> usize {
        let light = Light {
            name: String::new(),
            kind,
            color: Vec3::ONE,
            intensity,
            range: f32::INFINITY,
            inner_cone: 0.5,
            outer_cone: 0.6,
        };
        self.0.lights.push(light);
        let mut node = Node { light: Some(self.0.lights.len() - 1), ..Node::default() };
        (node.rest.translation, node.rest.rotation) =
            (position, Quat::from_rotation_arc(Vec3::NEG_Z, axis.normalize()));
        self.node(node)
    }

    /// A material with a texture whose first half across is `first`, and the rest clear black.
    fn half_textured(&mut self, mut material: Material, slot: Slot, first: [u8; 4]) -> Material {
        let pixels =
            (0..64 * 64).map(|index| if index % 64 < 32 { first } else { [0; 4] }).collect();
        self.0.images.push(Image {
            name: String::new(),
            bytes: Some(Picture { width: 64, height: 64, pixels }.to_png().into()),
        });
        self.0
            .textures
            .push(Texture { images: vec![self.0.images.len() - 1], ..Texture::default() });
        let texture = self.0.textures.len() - 1;
        material.textures[slot as usize] = Some(TextureUse {
            texture,
            uv_set: 0,
            offset: Vec2::ZERO,
            rotation: 0.0,
            scale: Vec2::ONE,
        });
        material
    }

    fn snapshot(&self) -> Snapshot {
        let lamps = Vec::from_iter(
            self.0.scene_nodes(0).filter(|&node| self.0.nodes[node].light.is_some()),
        );
        Snapshot::new(
            &self.0,
            Poser::new(&self.0).pose(),
            Part::of_scene(&self.0, 0),
            &lamps,
            Skinning::Linear,
        )
    }

    fn solver(&self) -> Solver {
        let mut solver = Solver::new(&KERNELS);
        solver.follow(self.snapshot());
        solver.settle().unwrap();
        solver
    }

    fn solve(&self) -> Arc<Solution> {
        Solver::solve(&KERNELS, self.snapshot()).unwrap()
    }
}

fn gathered(solution: &Solution, position: Vec3, normal: Vec3) -> Vec3 {
    solution.gather(&[[position, normal]], 4096).unwrap()[0]
}

/// What pictures show where rays land.
fn shown(solution: &Solution, rays: impl IntoIterator<Item = [Vec3; 2]>) -> Vec<Vec3> {
    let places = Vec::from_iter(
        rays.into_iter()
            .map(|[origin, direction]| solution.locate(origin, direction, f32::MAX).unwrap().0),
    );
    solution.read(&places, 0.0).unwrap().iter().map(|reading| reading.irradiance).collect()
}

fn any_direction(rng: &mut fastrand::Rng) -> Vec3 {
    let (height, turn) =
        (2.0 * rng.f32() - 1.0, Vec2::from_angle(std::f32::consts::TAU * rng.f32()));
    (turn * (1.0 - height * height).sqrt()).extend(height)
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, share: f32) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found - expected).abs().cmple(share * expected).all(), "{found}, and not {expected}");
}

//! A scene under construction.

use glam::{EulerRot, Quat, Vec3};
use inbetween_formats::GltfBuilder;
use serde_json::{Value, json};

use crate::shapes::{Space, joined};
use crate::surface::{Surface, plain};

/// Turns -Z to a direction, with no roll.
pub(crate) fn aimed(toward: Vec3) -> Quat {
    let (yaw, pitch) = (f32::atan2(-toward.x, -toward.z), toward.normalize().y.asin());
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, 0.0)
}

/// A surface and its material.
pub(crate) type Piece = (Surface, usize);

/// Fixtures lie on a lattice this fine, where sums are exact, so that no crack opens between two.
const LATTICE: f32 = 65_536.0;
const OURS: &str = "INBETWEEN_project";

pub(crate) struct Set {
    pub(crate) gltf: GltfBuilder,
    roots: Vec<usize>,
}

impl Set {
    pub(crate) fn new() -> Self {
        Self { gltf: GltfBuilder::default(), roots: Vec::new() }
    }

    pub(crate) fn add(&mut self, node: Value) {
        self.roots.push(self.gltf.add("nodes", node));
    }

    /// Takes in nodes that are in the file already.
    pub(crate) fn include(&mut self, nodes: impl IntoIterator<Item = usize>) {
        self.roots.extend(nodes);
    }

    pub(crate) fn finish(mut self, name: &str) -> GltfBuilder {
        let scene = json!({"name": name, "nodes": self.roots});
        self.gltf.json["scene"] = self.gltf.add("scenes", scene).into();
        self.gltf
    }

    /// A material that is not a metal. `change` may make it anything else.
    pub(crate) fn material(
        &mut self,
        name: &str,
        [red, green, blue]: [f64; 3],
        roughness: f32,
        change: impl FnOnce(&mut Value),
    ) -> usize {
        let mut material = plain(name, roughness);
        material["pbrMetallicRoughness"]["baseColorFactor"] = json!([red, green, blue, 1]);
        change(&mut material);
        self.gltf.add_material(material)
    }

    /// A purely diffuse material.
    pub(crate) fn matt(&mut self, name: &str, color: [f64; 3]) -> usize {
        self.material(name, color, 1.0, |material| {
            material["extensions"]["KHR_materials_specular"]["specularFactor"] = 0.into()
        })
    }

    /// A square or oblong that shines downward, with a radiance in cd/m².
    pub(crate) fn panel(&mut self, name: &str, extent: Space, radiance: [f64; 3]) {
        let (material, strength) =
            (self.matt(name, [0.78; 3]), radiance.into_iter().fold(1.0, f64::max));
        let json = &mut self.gltf.json["materials"][material];
        json["emissiveFactor"] = json!(radiance.map(|part| part / strength));
        json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength.into();
        self.gltf.declare("KHR_materials_emissive_strength");
        self.fixture(name, [(extent.outside(Vec3::NEG_Y, &[]), material)]);
    }

    /// Pieces about their own origin, which is put somewhere and turned about Y.
    pub(crate) fn object(
        &mut self,
        name: &str,
        at: [f32; 3],
        degrees: f32,
        pieces: impl IntoIterator<Item = Piece>,
    ) {
        let write = |(surface, material): Piece| surface.write_rigid(&mut self.gltf, material);
        let primitives = Value::from_iter(pieces.into_iter().map(write));
        let mesh = self.gltf.add("meshes", json!({"name": name, "primitives": primitives}));
        let rotation = Quat::from_rotation_y(degrees.to_radians()).to_array();
        self.add(json!({"name": name, "mesh": mesh, "translation": at, "rotation": rotation}));
    }

    /// Pieces where they are in the world, with an origin in their middle.
    pub(crate) fn fixture<const N: usize>(&mut self, name: &str, pieces: [Piece; N]) {
        let snapped = |point: Vec3| (point * LATTICE).round() / LATTICE;
        let all = pieces.iter().flat_map(|(surface, _)| &surface.vertices);
        let origin = snapped(inbetween_core::Aabb::around(all.map(|it| it.position)).centre());
        let centred = |(surface, material): Piece| {
            (surface.each(|it| it.position = snapped(it.position) - origin), material)
        };
        self.object(name, origin.into(), 0.0, pieces.map(centred));
    }

    /// A fixture for each of some sides of a room, named and painted, with `holes` cut out.
    pub(crate) fn room(&mut self, room: Space, holes: &[Space], sides: &[(&str, &[Vec3], usize)]) {
        for &(name, directions, material) in sides {
            let surface = joined(directions.iter().map(|&toward| room.inside(toward, holes)));
            self.fixture(name, [(surface, material)]);
        }
    }

    pub(crate) fn camera(&mut self, at: [f32; 3], target: [f32; 3], vertical_fov: f32) {
        let lens = json!({"yfov": vertical_fov, "znear": 0.02, "zfar": 100});
        let camera = json!({"name": "Camera", "type": "perspective", "perspective": lens});
        let camera = self.gltf.add("cameras", camera);
        let rotation = aimed(Vec3::from(target) - Vec3::from(at)).to_array();
        self.add(
            json!({"name": "Camera", "camera": camera, "translation": at, "rotation": rotation}),
        );
    }

    pub(crate) fn meter(&mut self, name: &str, at: [f32; 3], facing: Vec3) {
        self.gltf.declare(OURS);
        self.gltf.json["extensions"][OURS]["version"] = 1.into();
        let rotation = Quat::from_rotation_arc(Vec3::Y, facing).to_array();
        self.add(json!({"name": name, "translation": at, "rotation": rotation, "extensions": {OURS: {"meter": true}}}));
    }
}

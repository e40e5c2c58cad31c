//! The things that can be added to a scene.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Change, Draft, Outcome, Ref, change::Splice, unique_name};
use crate::{Camera, Lens, Light, LightKind, Material, Mesh, Node, Primitive};

/// A shape is a metre across, about its middle, with a material of its own. A plane is four metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Addition {
    Cube,
    Sphere,
    Cylinder,
    Cone,
    Torus,
    Plane,
    PointLight,
    SpotLight,
    Sun,
    Sky,
    LightMeter,
    Camera,
    Empty,
}

impl Addition {
    pub const ALL: [Self; 13] = {
        use Addition::*;
        [
            Cube, Sphere, Cylinder, Cone, Torus, Plane, PointLight, SpotLight, Sun, Sky,
            LightMeter, Camera, Empty,
        ]
    };

    pub fn label(self) -> &'static str {
        [
            "Cube",
            "Sphere",
            "Cylinder",
            "Cone",
            "Torus",
            "Plane",
            "Point Light",
            "Spot Light",
            "Sun",
            "Sky",
            "Light Meter",
            "Camera",
            "Empty",
        ][self as usize]
    }

    fn geometry(self) -> Option<Primitive> {
        let mut sheets = Sheets::default();
        let line = |from: Vec2, to: Vec2| {
            move |share: f32| (from.lerp(to, share), -(to - from).perp().normalize())
        };
        let (bottom, rim, top) = (Vec2::new(0.0, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.0, 0.5));
        match self {
            Self::Cube => {
                for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    let across = Vec3::new(normal.z, normal.x, normal.y).abs();
                    let (corner, up) = (normal / 2.0, normal.cross(across));
                    sheets.add([1, 1], |uv| {
                        (corner + across * (uv.x - 0.5) + up * (uv.y - 0.5), normal)
                    });
                }
            }
            Self::Plane => {
                sheets.add([1, 1], |uv| (Vec3::new(uv.x - 0.5, 0.0, 0.5 - uv.y) * 4.0, Vec3::Y))
            }
            Self::Sphere => sheets.turn(24, |share| {
                let outward = Vec2::from_angle(PI * share - FRAC_PI_2);
                (outward / 2.0, outward)
            }),
            Self::Torus => sheets.turn(24, |share| {
                let outward = Vec2::from_angle(TAU * share);
                (Vec2::X * 0.375 + outward * 0.125, outward)
            }),
            Self::Cylinder => {
                for (from, to) in [(bottom, rim), (rim, rim + Vec2::Y), (rim + Vec2::Y, top)] {
                    sheets.turn(1, line(from, to));
                }
            }
            Self::Cone => [(bottom, rim), (rim, top)]
                .into_iter()
                .for_each(|(from, to)| sheets.turn(1, line(from, to))),
            _ => return None,
        }
        Some(Primitive {
            indices: sheets.indices.into(),
            positions: sheets.positions.into(),
            normals: Some(sheets.normals.into()),
            uv_sets: vec![sheets.uvs.into()],
            ..Primitive::default()
        })
    }
}

/// Grids of vertices, gathered into one mesh.
#[derive(Default)]
struct Sheets {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
}

impl Sheets {
    /// `point` gives a position and a normal for each place on the unit square.
    fn add(&mut self, [across, up]: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=up).flat_map(|row| (0..=across).map(move |column| (row, column)))
        {
            let uv = Vec2::new(column as f32 / across as f32, row as f32 / up as f32);
            let (position, normal) = point(uv);
            self.positions.push(position.into());
            self.normals.push(normal.into());
            self.uvs.push([uv.x, 1.0 - uv.y]);
            if row > 0 && column > 0 {
                let corner = first + row * (across + 1) + column;
                let below = corner - across - 1;
                self.indices.extend([below - 1, below, corner, below - 1, corner, corner - 1]);
            }
        }
    }

    /// Turns an outline about Y. It gives a radius and a height, and its normal, from the bottom up.
    fn turn(&mut self, steps: u32, outline: impl Fn(f32) -> (Vec2, Vec2)) {
        self.add([48, steps], |uv| {
            let round = |flat: Vec2| {
                Vec3::new(flat.x * (TAU * uv.x).sin(), flat.y, flat.x * (TAU * uv.x).cos())
            };
            (round(outline(uv.y).0), round(outline(uv.y).1))
        });
    }
}

impl Draft<'_> {
    pub(super) fn add(
        &mut self,
        kind: Addition,
        name: Option<&str>,
        parent: Option<&Ref>,
        position: Option<[f32; 3]>,
        scene: Option<&Ref>,
    ) -> Outcome {
        let document = &*self.document;
        let (parent, scene) =
            (parent.map(|parent| parent.node(document)).transpose()?, self.scene(scene)?);
        let name = name.map_or_else(
            || unique_name(kind.label(), document.nodes.iter().map(|node| &*node.name)),
            String::from,
        );
        let (id, mut node) = (document.nodes.len(), Node { name: name.clone(), ..Node::default() });
        node.meter = kind == Addition::LightMeter;
        node.rest.translation = position.unwrap_or_default().into();
        if !node.rest.translation.is_finite() {
            return Err("\"position\" must be within ±3.4e38".into());
        }
        let lamp = match kind {
            Addition::PointLight => Some((LightKind::Point, 10.0)),
            Addition::SpotLight => Some((LightKind::Spot, 20.0)),
            Addition::Sun => Some((LightKind::Directional, 2.0)),
            Addition::Sky => Some((LightKind::Sky, 2.0)),
            _ => None,
        };
        if let Some(geometry) = kind.geometry() {
            let (mesh, material) = (document.meshes.len(), Some(document.materials.len()));
            let grey = Material {
                name: name.clone(),
                base_color: Vec4::new(0.6, 0.6, 0.6, 1.0),
                metallic: 0.0,
                roughness: 0.5,
                ..Material::default()
            };
            let shape = Mesh {
                name,
                primitives: vec![Primitive { material, ..geometry }],
                ..Mesh::default()
            };
            node.mesh = Some(mesh);
            self.push(Change::Materials(Splice::append(&document.materials, [grey])));
            self.push(Change::Meshes(Splice::append(&self.document.meshes, [shape])));
        } else if let Some((kind, intensity)) = lamp {
            node.light = Some(document.lights.len());
            if kind != LightKind::Point {
                node.rest.rotation = Quat::from_rotation_x(-FRAC_PI_2);
            }
            let light = Light {
                name,
                kind,
                color: if kind == LightKind::Sky { Vec3::new(0.7, 0.83, 1.0) } else { Vec3::ONE },
                intensity,
                range: f32::INFINITY,
                inner_cone: 0.0,
                outer_cone: FRAC_PI_4,
            };
            self.push(Change::Lights(Splice::append(&document.lights, [light])));
        } else if kind == Addition::Camera {
            node.camera = Some(document.cameras.len());
            let camera = Camera {
                name,
                lens: Lens::Perspective { vertical_fov: 0.6, aspect: None },
                near: 0.05,
                far: 1000.0,
            };
            self.push(Change::Cameras(Splice::append(&document.cameras, [camera])));
        }
        self.push(Change::Nodes(Splice::append(&self.document.nodes, [node])));
        self.attach(id, parent, &[scene]);
        self.step.created.push(id);
        Ok(())
    }
}

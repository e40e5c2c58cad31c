//! The small models that presets make their particles copies of. They face +Z.

use glam::Vec3;

use crate::{Material, Primitive};

#[derive(Clone, Copy)]
pub(super) enum Figure {
    Stone,
    Bird,
    Sheep,
}

type Facet = [Vec3; 3];

/// An icosahedron, stretched to some half sides. `rough` pushes its corners in, unevenly.
fn lump(centre: [f32; 3], half: [f32; 3], rough: f32) -> Vec<Facet> {
    let golden = 0.5 + 1.25f32.sqrt();
    let corners: [Vec3; 12] = std::array::from_fn(|index| {
        let mut corner = [
            0.0,
            if index & 1 == 0 { 1.0 } else { -1.0 },
            if index & 2 == 0 { golden } else { -golden },
        ];
        corner.rotate_right(index / 4);
        corner.into()
    });
    let placed = |index: usize| {
        Vec3::from(centre)
            + corners[index] / golden
                * Vec3::from(half)
                * (1.0 - rough * (index as f32 * golden).fract())
    };
    let triples = (0..12 * 12 * 12).map(|index| [index / 144, index / 12 % 12, index % 12]);
    let is_face = |&[a, b, c]: &[usize; 3]| {
        let adjacent = [(a, b), (b, c), (c, a)]
            .iter()
            .all(|&(from, to)| corners[from].distance(corners[to]) < 2.1);
        a < b.min(c) && adjacent && corners[a].dot(corners[b].cross(corners[c])) > 0.1
    };
    triples.filter(is_face).map(|face| face.map(placed)).collect()
}

fn part(name: &str, color: [f32; 3], facets: Vec<Facet>) -> (Primitive, Material) {
    let normals =
        facets.iter().flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize().to_array(); 3]);
    let shape = Primitive {
        indices: (0..3 * facets.len() as u32).collect(),
        positions: facets.as_flattened().iter().map(Vec3::to_array).collect(),
        normals: Some(normals.collect()),
        ..Primitive::default()
    };
    (
        shape,
        Material {
            name: name.into(),
            base_color: Vec3::from(color).extend(1.0),
            metallic: 0.0,
            roughness: 0.85,
            ..Material::default()
        },
    )
}

impl Figure {
    pub(super) fn name(self) -> &'static str {
        ["stone", "bird", "sheep"][self as usize]
    }

    pub(super) fn parts(self) -> Vec<(Primitive, Material)> {
        match self {
            Self::Stone => vec![part("Stone", [0.42, 0.39, 0.35], lump([0.0; 3], [0.5; 3], 0.18))],
            Self::Bird => {
                let wing = |side: f32| {
                    let outline = [
                        [0.0, 0.0, 0.14],
                        [0.22, 0.07, 0.13],
                        [0.5, 0.03, -0.14],
                        [0.2, 0.06, -0.05],
                        [0.0, 0.0, -0.06],
                    ];
                    let [root, wrist, tip, trailing, flank] =
                        outline.map(|[x, y, z]| Vec3::new(side * x, y, z));
                    let tail = [flank, Vec3::new(side * 0.1, 0.0, -0.36), Vec3::NEG_Z * 0.26];
                    [[root, wrist, trailing], [wrist, tip, trailing], [root, trailing, flank], tail]
                };
                let sheets = [1.0, -1.0]
                    .into_iter()
                    .flat_map(wing)
                    .flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]);
                vec![part(
                    "Feathers",
                    [0.85, 0.86, 0.9],
                    sheets.chain(lump([0.0, 0.0, 0.04], [0.05, 0.045, 0.22], 0.0)).collect(),
                )]
            }
            Self::Sheep => {
                let legs = [(0.12, 0.22), (-0.12, 0.22), (0.12, -0.24), (-0.12, -0.24)]
                    .map(|(x, z)| lump([x, 0.2, z], [0.045, 0.2, 0.045], 0.0));
                let dark =
                    [legs.concat(), lump([0.0, 0.66, 0.48], [0.09, 0.1, 0.16], 0.0)].concat();
                vec![
                    part(
                        "Wool",
                        [0.85, 0.82, 0.74],
                        lump([0.0, 0.5, 0.0], [0.25, 0.24, 0.46], 0.0),
                    ),
                    part("Hide", [0.04, 0.035, 0.03], dark),
                ]
            }
        }
    }
}

//! Every triangle of a snapshot, ready for rays. Shader side: `trace.wgsl` and `surface.wgsl`.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec2, Vec3, Vec3A, Vec4};
use inbetween_core::Aabb;
use inbetween_gpu::{Gpu, GpuError, Table};
use inbetween_scene::pack_direction;
use rayon::prelude::*;

use inbetween_scene::{Bvh, LEAF, along};

use crate::{
    Snapshot, maps,
    object::{Cover, Object, Spot, area_vector, lift},
    words,
};

/// A triangle's flags, below its material's index.
const TWO_SIDED: u32 = 1;
const MIRRORED: u32 = 2;
const CLEAR: u32 = 4;
const CUT_OUT: u32 = 8;
const SOLID: u32 = 16;
const FLAG_BITS: u32 = 5;

/// Past this many triangles, a better hierarchy takes longer to build than it saves.
const MOST_FOR_THOROUGH: usize = 300_000;

#[derive(Debug)]
pub(crate) struct World {
    pub(crate) objects: Vec<Arc<Object>>,
    /// For each object, its place in the world that this one followed.
    pub(crate) earlier: Vec<Option<usize>>,
    /// Where something has come, gone or moved since that one.
    pub(crate) disturbed: Vec<Aabb>,
    /// Each object's first triangle, and then the number of them all.
    pub(crate) firsts: Vec<u32>,
    owners: Vec<u32>,
    corners: Vec<[Vec3; 3]>,
    /// Objects that have ever moved have a hierarchy of their own, so that the other is kept.
    restless: Vec<bool>,
    trees: [Arc<Bvh>; 2],
    pub(crate) bounds: Aabb,
    /// The same without the ground, which is the triangles that lie low and level, and may be very wide.
    pub(crate) rooms: Aabb,
    pub(crate) ground_area: f32,
}

/// Where a ray met a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) distance: f32,
    pub(crate) object: usize,
    pub(crate) spot: Spot,
}

/// A world on the GPU.
#[derive(Clone, Debug)]
pub(crate) struct WorldTable {
    pub(crate) table: Table,
    pub(crate) grid_origin: Vec3,
    pub(crate) grid_step: Vec3,
    pub(crate) corners_at: u32,
    pub(crate) attributes_at: u32,
    pub(crate) has_cutouts: bool,
}

impl World {
    /// `None` if it would be the same as `last`.
    pub(crate) fn following(snapshot: &Snapshot, last: Option<&Self>) -> Option<Self> {
        let old = last.map_or(&[][..], |last| &last.objects);
        let places: HashMap<_, _> =
            old.iter().enumerate().map(|(place, it)| (it.key(), place)).collect();
        let (objects, earlier): (Vec<_>, Vec<_>) = snapshot
            .items
            .par_iter()
            .map(|item| {
                let cover = Cover::of(&snapshot.materials[item.material]);
                let place = places
                    .get(&(item.part, item.copy))
                    .copied()
                    .filter(|&place| old[place].item.geometry == item.geometry);
                let kept = place
                    .map(|place| &old[place])
                    .filter(|it| it.cover == cover && it.item == *item);
                (kept.cloned().unwrap_or_else(|| Arc::new(Object::new(item.clone(), cover))), place)
            })
            .unzip();
        let (mut gone, mut disturbed, mut restless) =
            (vec![true; old.len()], Vec::new(), Vec::new());
        for (object, place) in objects.iter().zip(&earlier) {
            let kept = place.filter(|&place| Arc::ptr_eq(object, &old[place]));
            match kept {
                Some(place) => gone[place] = false,
                None => disturbed.push(object.bounds),
            }
            restless.push(last.is_some_and(|last| kept.is_none_or(|place| last.restless[place])));
        }
        disturbed.extend(old.iter().zip(gone).filter(|(_, gone)| *gone).map(|(it, _)| it.bounds));
        if last.is_some() && disturbed.is_empty() {
            return None;
        }
        disturbed.retain(|bounds| !bounds.is_empty());
        let (mut firsts, mut owners, mut corners) = (vec![0], Vec::new(), Vec::new());
        for (index, object) in (0..).zip(&objects) {
            owners.resize(owners.len() + object.triangle_count() as usize, index);
            corners.extend((0..object.triangle_count()).map(|triangle| object.corners(triangle)));
            firsts.push(owners.len() as u32);
        }
        let tree = |moving: bool| {
            let members = || {
                objects
                    .iter()
                    .zip(&firsts)
                    .zip(&restless)
                    .filter(move |(_, it)| **it == moving)
                    .map(|(it, _)| it)
            };
            let boxes = members().flat_map(|(object, first)| {
                object
                    .sound_triangles()
                    .map(move |it| (first + it, Aabb::around(object.corners(it))))
            });
            let count: u32 = members().map(|(object, _)| object.triangle_count()).sum();
            Arc::new(Bvh::new(
                boxes,
                (count as usize) < if moving { 2000 } else { MOST_FOR_THOROUGH },
            ))
        };
        let still = last.filter(|last| {
            last.restless == restless
                && last.firsts == firsts
                && earlier.iter().enumerate().all(|(place, it)| *it == Some(place))
        });
        let trees = [still.map_or_else(|| tree(false), |last| last.trees[0].clone()), tree(true)];
        let bounds = objects.iter().fold(Aabb::EMPTY, |all, object| all.union(object.bounds));
        let (low, mut rising, mut ground_area) =
            (bounds.min.y + 0.15 * (bounds.max.y - bounds.min.y), Aabb::EMPTY, 0.0);
        for &triangle in
            corners.iter().filter(|triangle| triangle.iter().all(|corner| corner.is_finite()))
        {
            let (own, facing) = (Aabb::around(triangle), area_vector(triangle));
            if own.max.y > low || facing.y.abs() < 0.9 * facing.length() {
                rising = rising.union(own);
            } else {
                ground_area += facing.length();
            }
        }
        let (rooms, ground_area) = if rising.is_empty() {
            (bounds, 0.0)
        } else {
            (Aabb { min: rising.min.with_y(bounds.min.y), ..rising }, ground_area)
        };
        Some(Self {
            rooms,
            ground_area,
            objects,
            earlier,
            disturbed,
            firsts,
            owners,
            corners,
            restless,
            trees,
            bounds,
        })
    }

    /// The same as the object's, and quicker to find.
    pub(crate) fn corners(&self, object: usize, triangle: u32) -> [Vec3; 3] {
        self.corners[(self.firsts[object] + triangle) as usize]
    }

    /// The objects and triangles whose boxes pass a test.
    pub(crate) fn find(
        &self,
        passes: impl Fn(Aabb) -> bool + Copy,
    ) -> impl Iterator<Item = (usize, u32)> {
        self.trees.iter().flat_map(move |tree| tree.find(passes)).map(|triangle| {
            let object = self.owners[triangle as usize] as usize;
            (object, triangle - self.firsts[object])
        })
    }

    /// Every triangle that a ray meets within `reach` times its direction, in no order.
    pub(crate) fn hits(
        &self,
        origin: Vec3,
        direction: Vec3,
        reach: f32,
    ) -> impl Iterator<Item = Hit> {
        self.find(along(origin, direction, reach)).filter_map(move |(object, triangle)| {
            let it = &self.objects[object];
            let (distance, uv, front) = meet(origin, direction, self.corners(object, triangle))
                .filter(|(distance, ..)| *distance < reach)?;
            Some(Hit {
                distance,
                object,
                spot: Spot { face: 2 * triangle + u32::from(front == it.mirrored), uv },
            })
        })
    }

    pub(crate) fn upload(&self, gpu: &Gpu, snapshot: &Snapshot) -> Result<WorldTable, GpuError> {
        let (nodes, triangles) =
            (self.trees.iter().map(|tree| tree.0.len()).sum::<usize>(), self.owners.len());
        Table::check_size(gpu, "the scene's triangles", nodes + 7 * triangles)?;
        let mut entries = Vec::with_capacity(nodes + 7 * triangles + Table::MOST_PADDING);
        // Boxes are rounded outwards to a lattice, with room to spare at its ends.
        let bounds = if self.bounds.is_empty() { Aabb::around([Vec3::ZERO]) } else { self.bounds };
        let step = ((bounds.max - bounds.min) / 65_500.0)
            .max(Vec3A::splat(1e-6 * bounds.max.abs().max(bounds.min.abs()).max_element() + 1e-20));
        let origin = bounds.min - 8.0 * step;
        for node in self.trees.iter().flat_map(|tree| &tree.0) {
            let cell =
                |at: Vec3, margin: f32| ((Vec3A::from(at) - origin) / step + margin).as_uvec3();
            let packed: glam::UVec3 = cell(node.min, -0.5) | cell(node.max, 1.5) << 16u32;
            let link =
                if node.link & LEAF != 0 { node.link } else { entries.len() as u32 + node.link };
            entries.push(packed.extend(link).to_array());
        }
        let all = || {
            self.objects.iter().flat_map(|object| {
                (0..object.triangle_count()).map(move |triangle| (object, triangle))
            })
        };
        for (object, triangle) in all() {
            let cover = object.cover;
            let flags = [
                (cover.two_sided, TWO_SIDED),
                (object.mirrored, MIRRORED),
                (cover.clear, CLEAR),
                (cover.cutoff.is_some(), CUT_OUT),
                (object.closed, SOLID),
            ];
            let flags: u32 = flags.into_iter().map(|(is, flag)| u32::from(is) * flag).sum();
            let [a, b, c] = object.corners(triangle);
            entries.extend([
                words(a, flags | (object.item.material as u32) << FLAG_BITS),
                words(b - a, lift([a, b, c]).to_bits()),
                words(c - a, cover.cutoff.unwrap_or(0.0).to_bits()),
            ]);
        }
        for (object, triangle) in all() {
            let normals = match &object.normals {
                Some(normals) => {
                    object.vertices(triangle).map(|vertex| pack_direction(normals[vertex]))
                }
                None => [pack_direction(object.facing(2 * triangle)); 3],
            };
            // Square roots keep dark colours apart in a byte.
            let colors = object.colors(triangle).map(|color: Vec4| {
                u32::from_le_bytes((color.map(f32::sqrt) * 255.0 + 0.5).as_u8vec4().to_array())
            });
            let sets = maps::uv_sets(&snapshot.materials[object.item.material])
                .map(|set| object.uvs(triangle, set));
            // Beside each corner's first coordinates go its normal and colour.
            for corner in 0..3 {
                let uv: Vec2 = sets[0][corner];
                entries.push([uv.x.to_bits(), uv.y.to_bits(), normals[corner], colors[corner]]);
            }
            let second = sets[1].map(|uv| {
                u32::from(half::f16::from_f32(uv.x).to_bits())
                    | u32::from(half::f16::from_f32(uv.y).to_bits()) << 16
            });
            entries.push([second[0], second[1], second[2], 0]);
        }
        Ok(WorldTable {
            table: Table::of(gpu, "the scene's triangles", entries)?,
            grid_origin: origin.into(),
            grid_step: step.into(),
            corners_at: nodes as u32,
            attributes_at: (nodes + 3 * triangles) as u32,
            has_cutouts: self.objects.iter().any(|object| object.cover.cutoff.is_some()),
        })
    }
}

/// The triangle is a hair larger than it is, so that no ray slips between two.
#[inline]
pub(crate) fn meet(origin: Vec3, direction: Vec3, corners: [Vec3; 3]) -> Option<(f32, Vec2, bool)> {
    inbetween_core::meet_triangle(origin, direction, corners, 4e-6)
}

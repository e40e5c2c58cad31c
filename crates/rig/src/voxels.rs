//! The volume of a mesh that may be open, in pieces, inside out or through itself.
//!
//! Dionne and de Lasa (2013) let views along the axes vote on each voxel. Here a view's vote is the
//! winding number of its ray, so that layers of clothing count as well as the outermost. Whatever
//! the air cannot reach is solid too, which serves for faces that are doubled or turned at random.

use glam::{DVec3, IVec3, Vec3};
use inbetween_core::Aabb;

use crate::Surface;

/// How many of the six views must find a voxel enclosed. The gap between two legs has three.
const QUORUM: u8 = 4;
/// Voxels of air on each side of the mesh.
const MARGIN: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Air,
    /// The surface passes through it.
    Shell,
    Inside,
}

#[derive(Clone, Debug)]
pub struct Voxels {
    /// The low corner of the first voxel. The grid is centred on the mesh.
    pub origin: Vec3,
    /// The length of a voxel's edge.
    pub cell: f32,
    pub size: IVec3,
    /// X varies fastest. The outermost are air, so a solid voxel has all its 26 neighbours.
    pub fills: Vec<Fill>,
}

impl Voxels {
    /// With `resolution` voxels along the longest side of the surface's box.
    pub fn of(surface: &Surface, resolution: u32) -> Self {
        let bounds = Aabb::around(surface.points.iter().copied());
        let span = Vec3::from(bounds.max - bounds.min).max(Vec3::ZERO);
        let cell = (span.max_element() / resolution.max(1) as f32).max(f32::MIN_POSITIVE);
        let size = (span / cell).ceil().as_ivec3() + 2 * MARGIN;
        let origin = bounds.centre() - size.as_vec3() * cell / 2.0;
        let fills = vec![Fill::Air; size.element_product() as usize];
        let mut voxels = Self { origin, cell, size, fills };
        let points = Vec::from_iter(surface.points.iter().map(|&point| (point - origin) / cell));
        let triangles = || surface.triangles.iter().map(|it| it.map(|at| points[at as usize]));
        let mut votes = vec![0; voxels.fills.len()];
        (0..3).for_each(|axis| voxels.vote(axis, triangles(), &mut votes));
        for (fill, votes) in voxels.fills.iter_mut().zip(votes) {
            *fill = if votes >= QUORUM { Fill::Inside } else { Fill::Air };
        }
        points.iter().for_each(|&point| voxels.mark(point));
        triangles().for_each(|corners| voxels.mark_triangle(corners));
        voxels.fill_hollows();
        voxels
    }

    /// A voxel's place in `fills`. It is linear, so it also turns a step into a difference.
    #[inline]
    pub fn offset(&self, voxel: IVec3) -> isize {
        (voxel.x + self.size.x * (voxel.y + self.size.y * voxel.z)) as isize
    }

    #[inline]
    pub fn coordinates(&self, index: usize) -> IVec3 {
        let (index, size) = (index as i32, self.size);
        IVec3::new(index % size.x, index / size.x % size.y, index / (size.x * size.y))
    }

    #[inline]
    pub fn centre(&self, index: usize) -> Vec3 {
        self.origin + (self.coordinates(index).as_vec3() + 0.5) * self.cell
    }

    /// The voxel that holds a point, or the nearest one.
    #[inline]
    pub fn index_of(&self, point: Vec3) -> usize {
        let voxel = ((point - self.origin) / self.cell).as_ivec3();
        self.offset(voxel.clamp(IVec3::ZERO, self.size - 1)) as usize
    }

    #[inline]
    pub fn is_solid(&self, point: Vec3) -> bool {
        self.fills[self.index_of(point)] != Fill::Air
    }

    /// The share of a line that lies in the solid.
    pub(crate) fn solid_share(&self, from: Vec3, to: Vec3) -> f32 {
        let steps = ((from.distance(to) / self.cell) as u32).min(1024) + 1;
        let along = (0..steps).map(|step| from.lerp(to, (step as f32 + 0.5) / steps as f32));
        along.filter(|&point| self.is_solid(point)).count() as f32 / steps as f32
    }

    /// The steps in `fills` to a voxel's 26 neighbours, with their lengths in voxels.
    pub fn steps(&self) -> Vec<(isize, f32)> {
        let all = (0..27).map(|step| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1);
        let all = all.filter(|&step| step != IVec3::ZERO);
        all.map(|step| (self.offset(step), step.as_vec3().length())).collect()
    }

    /// `point` is in voxels from the origin, here and below.
    #[inline]
    fn mark(&mut self, point: Vec3) {
        let index = self.offset(point.as_ivec3().clamp(IVec3::ONE, self.size - 2));
        self.fills[index as usize] = Fill::Shell;
    }

    /// Samples half a voxel apart leave no gap for a step along an axis. Rows run along the
    /// shortest edge, so that a sliver costs only its length.
    fn mark_triangle(&mut self, [a, b, c]: [Vec3; 3]) {
        let base = |[_, b, c]: &[Vec3; 3]| b.distance_squared(*c).to_bits();
        let [a, b, c] =
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().min_by_key(base).unwrap_or([a; 3]);
        let rows = (2.0 * a.distance(b).max(a.distance(c))) as u32 + 1;
        for row in (1..=rows).filter(|_| rows > 1) {
            let [from, to] = [b, c].map(|end| a.lerp(end, row as f32 / rows as f32));
            let steps = (2.0 * from.distance(to)) as u32 + 1;
            (0..=steps).for_each(|step| self.mark(from.lerp(to, step as f32 / steps as f32)));
        }
    }

    /// Adds the votes of the two views along an axis.
    fn vote(&self, axis: usize, triangles: impl Iterator<Item = [Vec3; 3]>, votes: &mut [u8]) {
        let turned = [(axis + 1) % 3, (axis + 2) % 3, axis];
        let strides = turned.map(|axis| self.offset(IVec3::AXES[axis]) as usize);
        let size = turned.map(|axis| self.size[axis] as usize);
        // Rays run a little off the centres, where a modeller's round numbers put edges.
        let centre = DVec3::new(0.500_137_1, 0.500_291_7, 0.5);
        let mut windings = vec![0_i8; votes.len()];
        for corners in triangles {
            let [a, b, c] =
                corners.map(|it| DVec3::from(turned.map(|axis| f64::from(it[axis]))) - centre);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            for v in low.y as usize + 1..(high.y as usize + 1).min(size[1]) {
                for u in low.x as usize + 1..(high.x as usize + 1).min(size[0]) {
                    let ray = glam::dvec2(u as f64, v as f64);
                    let [p, q, r] = [a, b, c].map(|corner| corner.truncate() - ray);
                    let areas = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
                    if areas.min_element() > 0.0 || areas.max_element() < 0.0 {
                        let depth = areas.dot(DVec3::new(a.z, b.z, c.z)) / areas.element_sum();
                        let beyond = (depth as usize + 1).min(size[2] - 1);
                        let at =
                            &mut windings[u * strides[0] + v * strides[1] + beyond * strides[2]];
                        *at = at.wrapping_add(areas.x.signum() as i8);
                    }
                }
            }
        }
        let (stride, span) = (strides[2], strides[2] * size[2]);
        for (windings, votes) in windings.chunks_mut(span).zip(votes.chunks_mut(span)) {
            for at in stride..span {
                windings[at] = windings[at].wrapping_add(windings[at - stride]);
            }
            let totals = windings[span - stride..].iter().cycle();
            for ((votes, &winding), &total) in votes.iter_mut().zip(&*windings).zip(totals) {
                *votes += u8::from(winding != 0) + u8::from(winding != total);
            }
        }
    }

    fn fill_hollows(&mut self) {
        // A step off one side comes in at the opposite one, and both are air.
        let strides = IVec3::AXES.map(|axis| self.offset(axis) as usize);
        let mut is_open = vec![false; self.fills.len()];
        let mut pending = std::collections::VecDeque::from([0_usize]);
        while let Some(at) = pending.pop_front() {
            for stride in strides {
                for next in [at + stride, at.wrapping_sub(stride)] {
                    if self.fills.get(next) == Some(&Fill::Air) && !is_open[next] {
                        is_open[next] = true;
                        pending.push_back(next);
                    }
                }
            }
        }
        for (fill, is_open) in self.fills.iter_mut().zip(is_open) {
            if *fill == Fill::Air && !is_open {
                *fill = Fill::Inside;
            }
        }
    }
}

//! Blend shapes: from offsets, other meshes, poses and brushes.

mod matching;
mod posed;
mod sculpt;
mod sequence;
mod vertices;
mod walk;

use std::collections::{BTreeSet, HashMap};

use glam::{Quat, Vec3};
use inbetween_core::{Document, NodeId, edit::Edit};

pub(crate) use self::posed::{Posed, undone};
pub use self::{
    matching::Like,
    posed::{drive, turned_joints},
    sculpt::{Easel, Sculpting},
    sequence::Tween,
};
use crate::{Lists, Surface};

/// An offset below this share of the mesh's size is rounding, and is left out so that the shape stays sparse.
const NOISE: f32 = 2e-6;
/// The vertices of a point are shaded as one where the cosine between their normals is above this.
const SMOOTH: f32 = 0.999;

/// One node's mesh, ready to be given shapes. Its vertices are numbered through all of its parts.
#[derive(Clone, Debug)]
pub struct Shaper {
    pub node: NodeId,
    /// In the mesh's own space.
    pub surface: Surface,
    size: f32,
    /// The first vertex of each part.
    firsts: Vec<u32>,
    positions: Vec<Vec3>,
    /// Zero in a part that has none.
    normals: Vec<Vec3>,
    /// The point of each vertex.
    points: Vec<u32>,
    /// Of vertices, as the file has them.
    triangles: Vec<[u32; 3]>,
    /// For each vertex, the triangles that have it.
    fans: Lists<u32>,
}

/// What a new shape does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shaped {
    /// Its index among the mesh's morph targets.
    pub shape: usize,
    pub moved: usize,
    pub vertices: usize,
    /// The longest offset, in metres.
    pub furthest: f32,
    /// How far a vertex ends up from where it was wanted, at most, in metres.
    pub missed: f32,
}

impl std::fmt::Display for Shaped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { moved, vertices, furthest, missed, .. } = self;
        write!(f, "moves {moved} of {vertices} vertices, by up to {:.2} mm", 1e3 * furthest)?;
        if *missed > 1e-3 * furthest.max(0.01) {
            write!(f, "; the skin collapses, so it misses by up to {:.2} mm", 1e3 * missed)?;
        }
        Ok(())
    }
}

/// The triangles of a surface's parts as their files have them, and the first vertex of each part.
fn joined(document: &Document, surface: &Surface) -> (Vec<[u32; 3]>, Vec<u32>) {
    let (mut triangles, mut firsts, mut first) = (Vec::new(), Vec::new(), 0);
    for geometry in surface.parts.iter().map(|part| part.geometry(document)) {
        triangles.extend(geometry.triangles().iter().map(|corners| corners.map(|it| it + first)));
        firsts.push(first);
        first += geometry.positions.len() as u32;
    }
    (triangles, firsts)
}

impl Shaper {
    pub fn new(document: &Document, node: NodeId) -> Result<Self, String> {
        let surface = Surface::of_node(document, node);
        if surface.parts.is_empty() {
            return Err(format!("{:?} has no mesh", document.node_label(node)));
        }
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        for geometry in surface.parts.iter().map(|part| part.geometry(document)) {
            positions.extend(geometry.positions.iter().map(|&it| Vec3::from(it)));
            normals
                .extend(geometry.normals.iter().flat_map(|all| &**all).map(|&it| Vec3::from(it)));
            normals.resize(positions.len(), Vec3::ZERO);
        }
        let (triangles, firsts) = joined(document, &surface);
        let corners = triangles.iter().zip(0..).flat_map(|(own, index)| own.map(|it| (it, index)));
        let (fans, points) = (Lists::gather(positions.len(), corners), surface.welds.concat());
        let size = surface.size();
        Ok(Self { node, surface, size, firsts, positions, normals, points, triangles, fans })
    }

    /// The edits that add a shape with an offset for each point of the surface. `shape` is the index
    /// that it will get, which is how many the mesh has by then.
    pub fn add(&self, shape: usize, name: &str, offsets: &[Vec3]) -> Vec<Edit> {
        let offsets = self.points.iter().map(|&point| offsets[point as usize]).collect();
        self.added(shape, name, offsets).0
    }

    /// The edits that give a shape that exists an offset for each point of the surface.
    pub fn set(&self, shape: usize, offsets: &[Vec3]) -> Vec<Edit> {
        let offset = |vertex: u32| offsets[self.points[vertex as usize] as usize];
        self.write(shape, (0..self.positions.len() as u32).collect(), offset)
    }

    /// `offsets` has one for each vertex.
    pub(crate) fn added(
        &self,
        shape: usize,
        name: &str,
        mut offsets: Vec<Vec3>,
    ) -> (Vec<Edit>, Shaped) {
        for (offset, position) in offsets.iter_mut().zip(&self.positions) {
            if offset.length() <= NOISE * self.size.max(0.25 * position.length()) {
                *offset = Vec3::ZERO;
            }
        }
        let moved = (0..offsets.len() as u32).filter(|&it| offsets[it as usize] != Vec3::ZERO);
        let (moved, vertices) = (Vec::from_iter(moved), offsets.len());
        let furthest = offsets.iter().fold(0.0, |most: f32, offset| most.max(offset.length()));
        let shaped = Shaped { shape, moved: moved.len(), vertices, furthest, missed: 0.0 };
        let mut edits = vec![Edit::AddShape { node: self.node.into(), name: Some(name.into()) }];
        edits.extend(self.write(shape, self.around(&moved), |vertex| offsets[vertex as usize]));
        (edits, shaped)
    }

    /// Where each vertex is, with no shape at work.
    pub fn vertices(&self) -> &[Vec3] {
        &self.positions
    }

    /// The vertices of a point.
    pub(crate) fn copies(&self, point: u32) -> impl Iterator<Item = u32> {
        let own = self.surface.copies[point as usize].iter();
        own.map(|&(part, vertex)| self.firsts[part as usize] + vertex)
    }

    /// A vertex's place among the parts, and its index in that part.
    fn locate(&self, vertex: u32) -> (usize, usize) {
        let part = self.firsts.partition_point(|&first| first <= vertex) - 1;
        (part, (vertex - self.firsts[part]) as usize)
    }

    /// Some vertices and all those whose normals they turn, in order.
    fn around(&self, moved: &[u32]) -> Vec<u32> {
        let own = BTreeSet::from_iter(moved.iter().map(|&vertex| self.points[vertex as usize]));
        let next = own.iter().flat_map(|&point| &self.surface.neighbours[point as usize]);
        let mut points = Vec::from_iter(next.chain(&own).copied());
        points.sort_unstable();
        points.dedup();
        let mut vertices = Vec::from_iter(points.into_iter().flat_map(|point| self.copies(point)));
        vertices.sort_unstable();
        vertices
    }

    /// What a shape adds to a vertex's normal. The file's normal is turned as the faces that it shades
    /// are, so hard edges and normals that were set by hand stay so, and a seam does not show.
    fn normal_offset(&self, vertex: u32, faces: &mut impl FnMut(u32) -> [Vec3; 2]) -> Vec3 {
        let normal = self.normals[vertex as usize];
        let Some(unit) = normal.try_normalize() else { return Vec3::ZERO };
        let is_alike = |&it: &u32| self.normals[it as usize].normalize_or_zero().dot(unit) > SMOOTH;
        let alike = self.copies(self.points[vertex as usize]).filter(is_alike);
        let [mut before, mut after] = [Vec3::ZERO; 2];
        for &triangle in alike.flat_map(|copy| &self.fans[copy as usize]) {
            let [old, new] = faces(triangle);
            (before, after) = (before + old, after + new);
        }
        match [before, after].map(Vec3::try_normalize) {
            [Some(before), Some(after)] if before != after => {
                // The usual arc between two vectors rounds small turns away.
                let turn = before.cross(after).extend(1.0 + before.dot(after)).try_normalize();
                turn.map_or(-normal, |turn| Quat::from_vec4(turn) * normal) - normal
            }
            _ => Vec3::ZERO,
        }
    }

    /// The edits that set some vertices of a shape, which are in order. `offset` is asked about them
    /// and their neighbours.
    fn write(&self, shape: usize, vertices: Vec<u32>, offset: impl Fn(u32) -> Vec3) -> Vec<Edit> {
        let (mut known, scale) = (HashMap::new(), self.size.max(1e-30).recip());
        let facing = |[a, b, c]: [Vec3; 3]| ((b - a) * scale).cross((c - a) * scale);
        let face = |triangle: u32| {
            let corners = self.triangles[triangle as usize];
            let (rest, offsets) =
                (corners.map(|it| self.positions[it as usize]), corners.map(&offset));
            // A face that only slides is left exactly as it was.
            [facing(rest), facing([0, 1, 2].map(|it| rest[it] + (offsets[it] - offsets[0])))]
        };
        // Where much of the mesh moves, a list of all the faces is quicker than a map of some.
        let listed =
            if 8 * vertices.len() > self.positions.len() { self.triangles.len() } else { 0 };
        let all = Vec::from_iter((0..listed as u32).map(face));
        let mut faces = |triangle: u32| match all.get(triangle as usize) {
            Some(&listed) => listed,
            None => *known.entry(triangle).or_insert_with(|| face(triangle)),
        };
        let edit = |own: &[u32]| {
            let part = self.locate(own[0]).0;
            let normals = own.iter().map(|&vertex| self.normal_offset(vertex, &mut faces).into());
            Edit::SetShape {
                node: self.node.into(),
                shape: shape.into(),
                primitive: self.surface.parts[part].primitive,
                vertices: Some(own.iter().map(|vertex| vertex - self.firsts[part]).collect()),
                offsets: own.iter().map(|&vertex| offset(vertex).into()).collect(),
                normals: Some(normals.collect()),
            }
        };
        vertices.chunk_by(|&a, &b| self.locate(a).0 == self.locate(b).0).map(edit).collect()
    }

    /// Metres in a unit of the mesh, at rest.
    fn unit(&self, document: &Document) -> f32 {
        self.surface.parts[0].bound_place(document).matrix3.determinant().abs().cbrt()
    }

    /// The edits that add a shape which turns the mesh into another, as the `shape`th.
    pub fn add_like(
        &self,
        document: &Document,
        (shape, name): (usize, &str),
        like: Like,
    ) -> Result<(Vec<Edit>, Shaped), String> {
        let place = self.surface.parts[0].bound_place(document);
        let wanted = self.matched(document, like, &self.positions, place)?;
        let offsets = wanted.iter().zip(&self.positions).map(|(to, from)| to - from).collect();
        let (edits, shaped) = self.added(shape, name, offsets);
        Ok((edits, Shaped { furthest: shaped.furthest * self.unit(document), ..shaped }))
    }
}

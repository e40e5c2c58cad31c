//! Meshes as one connected surface, with the vertices that a file splits at seams joined again.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, I64Vec3, Vec3};
use inbetween_core::{Aabb, Document, NodeId, Part, edit::Edit};

use crate::Lists;

/// Vertices count as one point where they round alike to this share of the surface's size.
const WELD: f32 = 1e-6;

#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub parts: Vec<Part>,
    /// For each part, the matrix from its mesh to `points`.
    pub places: Vec<Affine3A>,
    pub points: Vec<Vec3>,
    /// Each has three different points, and faces outwards even in a mirrored part.
    pub triangles: Vec<[u32; 3]>,
    /// For each part, the point of each vertex.
    pub welds: Vec<Vec<u32>>,
    /// For each point, its vertices: a place in `parts`, and a vertex of that part.
    pub copies: Lists<(u32, u32)>,
    /// For each point, those that share an edge with it, in order.
    pub neighbours: Lists<u32>,
}

impl Surface {
    /// Some parts in the world, as they were bound: see [`Part::bound_place`].
    pub fn bound(document: &Document, parts: &[Part]) -> Self {
        let places = parts.iter().map(|part| part.bound_place(document)).collect();
        Self::placed(document, parts, places)
    }

    /// The whole of one node's mesh, in that mesh's own space.
    pub fn of_node(document: &Document, node: NodeId) -> Self {
        let parts = Vec::from_iter(Part::of_node(document, node));
        Self::placed(document, &parts, vec![Affine3A::IDENTITY; parts.len()])
    }

    pub(crate) fn placed(document: &Document, parts: &[Part], places: Vec<Affine3A>) -> Self {
        let positions = |index: usize| {
            let (own, place) = (parts[index].geometry(document).positions.iter(), places[index]);
            own.map(move |&position| place.transform_point3(position.into()))
        };
        let bounds = Aabb::around((0..parts.len()).flat_map(positions));
        let cell = (2.0 * bounds.radius() * WELD).max(f32::MIN_POSITIVE);
        let (mut known, mut points) = (HashMap::<i64, u32>::new(), Vec::new());
        let mut weld = |position: Vec3| {
            let exact = (position - bounds.centre()) / cell;
            let (own, off) = (exact.round().as_i64vec3() + (1 << 20), exact - exact.round());
            let key = |cell: I64Vec3| cell.x << 42 ^ cell.y << 21 ^ cell.z;
            // Copies that differ by rounding may lie on both sides of a cell's wall.
            let toward = off.signum().as_i64vec3();
            let is_close = off.abs().cmpgt(Vec3::splat(0.25)).bitmask();
            let steps = (0..8).filter(|axes| axes & !is_close == 0);
            let step = |axes: u32| {
                I64Vec3::new((axes & 1).into(), (axes >> 1 & 1).into(), (axes >> 2).into())
            };
            let mut near = steps.filter_map(|axes| known.get(&key(own + toward * step(axes))));
            near.next().copied().unwrap_or_else(|| {
                known.insert(key(own), points.len() as u32);
                points.push(position);
                points.len() as u32 - 1
            })
        };
        let welds: Vec<Vec<u32>> =
            (0..parts.len()).map(|part| positions(part).map(&mut weld).collect()).collect();
        let mut triangles = Vec::new();
        for ((part, welds), place) in parts.iter().zip(&welds).zip(&places) {
            let is_mirrored = place.matrix3.determinant() < 0.0;
            let own = part.geometry(document).triangles().iter();
            let own = own.map(|corners| corners.map(|corner| welds[corner as usize]));
            let own = own.filter(|[a, b, c]| a != b && b != c && c != a);
            triangles.extend(own.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
        }
        let copies = welds.iter().zip(0..).flat_map(|(welds, part)| {
            welds.iter().zip(0..).map(move |(&point, vertex)| (point, (part, vertex)))
        });
        let edges = |&[a, b, c]: &[u32; 3]| [(a, b), (b, a), (b, c), (c, b), (c, a), (a, c)];
        Self {
            copies: Lists::gather(points.len(), copies),
            neighbours: Lists::gather(points.len(), triangles.iter().flat_map(edges))
                .deduplicated(),
            parts: parts.into(),
            places,
            points,
            triangles,
            welds,
        }
    }

    /// The diagonal of the box around it.
    pub fn size(&self) -> f32 {
        2.0 * Aabb::around(self.points.iter().copied()).radius()
    }

    /// The cotangent Laplacian (Pinkall and Polthier, 1993). For each triangle and each of its edges:
    /// the edge's points, and half the cotangent of the angle that faces it. A sliver has none.
    pub(crate) fn cotangents(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        let edges = |&[a, b, c]: &[u32; 3]| {
            let at = |point: u32| self.points[point as usize].as_dvec3();
            let twice_area = (at(b) - at(a)).cross(at(c) - at(a)).length();
            let dots = [(a, b, c), (b, c, a), (c, a, b)]
                .map(|(from, to, apex)| (from, to, (at(from) - at(apex)).dot(at(to) - at(apex))));
            let is_sound = dots.iter().all(|(.., dot)| dot.abs() < 1e5 * twice_area);
            is_sound.then(|| dots.map(|(from, to, dot)| (from, to, dot / (2.0 * twice_area))))
        };
        self.triangles.iter().filter_map(edges).flatten()
    }

    /// For each point, a third of the area of the triangles around it.
    pub fn areas(&self) -> Vec<f64> {
        let mut areas = vec![0.0; self.points.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| self.points[corner as usize].as_dvec3());
            let share = (b - a).cross(c - a).length() / 6.0;
            corners.iter().for_each(|&corner| areas[corner as usize] += share);
        }
        areas
    }

    /// The joints that pull on a point, with their weights. Its first skinned vertex speaks for it.
    pub fn pulls(&self, document: &Document, point: usize) -> Vec<(NodeId, f32)> {
        let pulls = |&(part, vertex): &(u32, u32)| {
            let part = &self.parts[part as usize];
            let joints = &document.skins[part.skin?].joints;
            let own = part.geometry(document).influences_on(vertex as usize);
            Some(own.map(|(joint, weight)| (joints[joint], weight)).collect())
        };
        self.copies[point].iter().find_map(pulls).unwrap_or_default()
    }

    /// The edits that give some points these joints and weights, on every vertex of theirs.
    pub fn weigh<P: AsRef<[(NodeId, f32)]>>(
        &self,
        points: impl IntoIterator<Item = (usize, P)>,
    ) -> Vec<Edit> {
        let (mut joints, mut slots) = (Vec::new(), Vec::new());
        let mut parts = BTreeMap::<u32, (Vec<u32>, Vec<Vec<(u16, f32)>>)>::new();
        for (point, pulls) in points {
            let slotted = |&(joint, weight): &(NodeId, f32)| {
                slots.resize(slots.len().max(joint + 1), None);
                let slot = slots[joint].get_or_insert_with(|| {
                    joints.push(joint.into());
                    joints.len() as u16 - 1
                });
                (*slot, weight)
            };
            let pulls = Vec::from_iter(pulls.as_ref().iter().map(slotted));
            for &(part, vertex) in &self.copies[point] {
                let (vertices, weights) = parts.entry(part).or_default();
                vertices.push(vertex);
                weights.push(pulls.clone());
            }
        }
        let edit = |(part, (vertices, weights)): (u32, _)| Edit::SetWeights {
            node: self.parts[part as usize].node.into(),
            primitive: self.parts[part as usize].primitive,
            vertices: Some(vertices),
            joints: joints.clone(),
            weights,
        };
        parts.into_iter().map(edit).collect()
    }
}

#[cfg(test)]
mod tests {
    use inbetween_core::{Mesh, Node, Primitive};

    use super::*;

    #[test]
    fn copies_that_differ_by_rounding_are_one_point() {
        let mut rng = fastrand::Rng::with_seed(1);
        let points = (0..5000).map(|_| [0; 3].map(|_| rng.f32() - 0.5));
        let positions = points.flat_map(|it| [it, it.map(f32::next_up)]).collect();
        let primitives = vec![Primitive { positions, ..Primitive::default() }];
        let document = Document {
            nodes: vec![Node { mesh: Some(0), ..Node::default() }],
            meshes: vec![Mesh { primitives, ..Mesh::default() }],
            ..Document::default()
        };
        assert_eq!(Surface::of_node(&document, 0).points.len(), 5000);
    }
}

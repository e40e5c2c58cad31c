//! The height of the ground.

use glam::{Affine3A, Vec3};

use crate::{Document, NodeId, Topology, meet_triangle};

/// The height of the ground at a point, given the node that is the ground. That is its meshes: the
/// highest surface up to `headroom` above the point. If it has no mesh, it is the plane that faces
/// its +Y. With no node, the ground is level at zero. `None` beyond the meshes' edges.
pub(crate) fn ground_under(
    document: &Document,
    worlds: &[Affine3A],
    ground: Option<NodeId>,
    point: Vec3,
    headroom: f32,
) -> Option<f32> {
    let Some(ground) = ground else { return Some(0.0) };
    if !document.has_meshes(ground) {
        let (origin, normal) =
            (Vec3::from(worlds[ground].translation), worlds[ground].matrix3.inverse().row(1));
        return Some(point.y - (point - origin).dot(normal.into()) / normal.y)
            .filter(|it| it.is_finite());
    }
    let start = point + Vec3::Y * headroom;
    let drop = |node: NodeId| {
        let inward = worlds[node].inverse();
        let (origin, down) =
            (inward.transform_point3(start), inward.transform_vector3(Vec3::NEG_Y));
        let primitives = document.nodes[node]
            .mesh
            .into_iter()
            .flat_map(|mesh| &document.meshes[mesh].primitives);
        primitives.filter(|primitive| primitive.topology == Topology::Triangles).flat_map(
            move |primitive| {
                primitive.indices.as_chunks::<3>().0.iter().filter_map(move |corners| {
                    meet_triangle(
                        origin,
                        down,
                        corners.map(|corner| primitive.positions[corner as usize].into()),
                        1e-5,
                    )
                    .map(|hit| hit.0)
                })
            },
        )
    };
    document.descend(&[ground]).flat_map(drop).reduce(f32::min).map(|distance| start.y - distance)
}

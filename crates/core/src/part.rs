//! The things in a scene that can be drawn.

use glam::Affine3A;

use crate::{Document, NodeId, Pose, Primitive};

/// One primitive on one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub node: NodeId,
    pub mesh: usize,
    pub primitive: usize,
    /// Set only if the primitive has weights to use it with.
    pub skin: Option<usize>,
}

impl Part {
    /// The parts of a scene that have vertices, by node and then by primitive.
    pub fn of_scene(document: &Document, scene: usize) -> Vec<Self> {
        let mut nodes: Vec<_> = document.scene_nodes(scene).collect();
        nodes.sort_unstable();
        let mut parts = Vec::new();
        for node in nodes {
            let Some(mesh) = document.nodes[node].mesh else { continue };
            for (primitive, geometry) in document.meshes[mesh].primitives.iter().enumerate() {
                if !geometry.positions.is_empty() {
                    let skin =
                        document.nodes[node].skin.filter(|_| !geometry.influences.is_empty());
                    parts.push(Self { node, mesh, primitive, skin });
                }
            }
        }
        parts
    }

    pub fn geometry<'a>(&self, document: &'a Document) -> &'a Primitive {
        &document.meshes[self.mesh].primitives[self.primitive]
    }

    /// Whether it is skinned or morphed.
    pub fn deforms(&self, document: &Document) -> bool {
        self.skin.is_some() || !self.geometry(document).targets.is_empty()
    }

    /// A mirrored skeleton turns its skin's triangles over. The first vertex speaks for them all.
    pub fn skin_mirrors(&self, document: &Document, pose: &Pose) -> bool {
        let Some(skin) = self.skin.map(|skin| &document.skins[skin]) else { return false };
        self.geometry(document).influences_on(0).next().is_some_and(|(joint, _)| {
            pose.worlds[skin.joints[joint]].matrix3.determinant()
                * skin.inverse_binds[joint].matrix3.determinant()
                < 0.0
        })
    }

    /// For each copy of the part, the matrix from its deformed vertices to the world. Skinning
    /// already ends in the world, so a skinned part has one copy, and ignores its node.
    pub fn placements<'a>(
        &self,
        document: &'a Document,
        pose: &Pose,
    ) -> impl Iterator<Item = Affine3A> + use<'a> {
        let (world, instances) = match self.skin {
            Some(_) => (Affine3A::IDENTITY, &[][..]),
            None => (pose.worlds[self.node], &document.nodes[self.node].instances[..]),
        };
        let alone = instances.is_empty().then_some(world);
        alone.into_iter().chain(instances.iter().map(move |&instance| world * instance))
    }
}

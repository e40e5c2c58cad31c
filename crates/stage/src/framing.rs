//! Where things are, for aiming cameras and laying the ground.

use std::{collections::HashMap, sync::Arc};

use glam::Vec3;
use inbetween_core::{Aabb, Lens, Moment, NodeId, Playing, Pose, Poser, Reach, Transform};
use inbetween_render::Eye;

use crate::{Focus, Stage};

/// How many moments of a clip stand for all of it.
const SAMPLES: u32 = 16;

/// What the rest pose says about the scene as a whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub(crate) ground: f32,
    pub(crate) radius: f32,
}

impl Stage {
    fn bounds_in(&self, pose: &Pose) -> Vec<Aabb> {
        let reaches = self.reaches.get_or_init(|| {
            let mut known = HashMap::new();
            let reach = |part: &inbetween_core::Part| {
                known
                    .entry((part.mesh, part.primitive))
                    .or_insert_with(|| Arc::new(Reach::new(part.geometry(&self.document))))
                    .clone()
            };
            self.parts().iter().map(reach).collect()
        });
        self.parts()
            .iter()
            .zip(reaches)
            .map(|(part, reach)| reach.bounds(&self.document, pose, part))
            .collect()
    }

    pub(crate) fn part_bounds(&self) -> &[Aabb] {
        self.bounds.get_or_init(|| self.bounds_in(self.pose()))
    }

    /// Around the meshes of the wanted nodes, or if they have none, around the nodes themselves.
    fn enclose(&self, pose: &Pose, bounds: &[Aabb], wanted: &[bool]) -> Aabb {
        let meshes = self
            .parts()
            .iter()
            .zip(bounds)
            .filter(|(part, bounds)| wanted[part.node] && !bounds.is_empty());
        meshes.map(|(_, &bounds)| bounds).reduce(Aabb::union).unwrap_or_else(|| {
            Aabb::around(
                self.order
                    .iter()
                    .filter(|&&node| wanted[node])
                    .map(|&node| pose.worlds[node].translation),
            )
        })
    }

    pub(crate) fn footing(&self) -> Footing {
        *self.footing.get_or_init(|| {
            let poser = Poser::new(&self.document);
            let rest = self.enclose(
                poser.pose(),
                &self.bounds_in(poser.pose()),
                &vec![true; self.document.nodes.len()],
            );
            if rest.is_empty() || rest.radius() == 0.0 {
                return Footing { ground: 0.0, radius: 1.0 };
            }
            // The ground is at zero, unless the model would sink into it or hang far above it.
            let stands_on_zero =
                (-0.1 * (rest.max.y - rest.min.y)..=4.0 * rest.radius()).contains(&rest.min.y);
            Footing { ground: if stands_on_zero { 0.0 } else { rest.min.y }, radius: rest.radius() }
        })
    }

    /// Around what is shown, in this pose.
    pub fn bounds(&self, focus: &Focus) -> Aabb {
        self.enclose(self.pose(), self.part_bounds(), &self.visibility(focus).shown)
    }

    /// Around a node and what is below it, in this pose. A lone point gets a little room.
    pub fn bounds_of(&self, node: NodeId) -> Aabb {
        let mut wanted = vec![false; self.document.nodes.len()];
        self.document.descend(&[node]).for_each(|below| wanted[below] = true);
        let mut bounds = self.enclose(self.pose(), self.part_bounds(), &wanted);
        if self.document.nodes[node].mesh.is_none() && self.skeleton.has(node) {
            bounds = bounds.union(Aabb::around(
                self.document.descend(&[node]).map(|below| self.pose().worlds[below].translation),
            ));
        }
        let room = if bounds.radius() > 0.0 { 0.0 } else { 0.1 * self.footing().radius };
        bounds.grown(glam::Vec3A::splat(room))
    }

    /// Around everywhere that what is shown goes between two times.
    pub fn bounds_over(&self, playing: Playing, [start, end]: [f64; 2], focus: &Focus) -> Aabb {
        let mut poser = Poser::new(&self.document);
        let steps = if end > start { SAMPLES } else { 0 };
        let boxes = (0..=steps).map(|step| {
            let time = start + (end - start) * f64::from(step) / f64::from(SAMPLES);
            let pose = poser.seek(
                &self.document,
                &Moment { playing, time, morphs: self.moment().morphs.clone() },
            );
            let visibility = crate::view::Visibility::new(&self.document, pose, &self.order, focus);
            self.enclose(pose, &self.bounds_in(pose), &visibility.shown)
        });
        boxes.filter(|bounds| !bounds.is_empty()).fold(Aabb::EMPTY, Aabb::union)
    }

    /// The nodes of the scene that have a camera.
    pub fn cameras(&self) -> impl Iterator<Item = NodeId> {
        self.order.iter().copied().filter(|&node| self.document.nodes[node].camera.is_some())
    }

    /// The view through a node's camera, in this pose.
    pub fn camera_eye(&self, node: NodeId) -> Option<Eye> {
        let camera = &self.pose().cameras[self.document.nodes[node].camera?];
        let Transform { translation: position, rotation, .. } =
            Transform::nearest(self.pose().worlds[node]);
        let (bounds, radius) = (self.bounds(&Focus::default()), self.footing().radius);
        let centre = if bounds.is_empty() { Vec3::ZERO } else { bounds.centre() };
        let focus = position.distance(centre).max(0.1 * radius);
        let (near, beyond) = match camera.lens {
            Lens::Perspective { .. } => (camera.near.max(1e-6 * focus), f32::INFINITY),
            Lens::Orthographic { .. } => (camera.near, camera.near + focus + 4.0 * radius),
        };
        let far = if camera.far > near && camera.far.is_finite() { camera.far } else { beyond };
        Some(Eye { position, rotation, lens: camera.lens, near, far, focus })
    }

    /// Where a node is. For a skinned mesh, whose own node means nothing, that is its first joint.
    pub fn anchor(&self, node: NodeId) -> Vec3 {
        let first_joint = self.document.nodes[node]
            .skin
            .and_then(|skin| self.document.skins[skin].joints.first().copied());
        self.pose().worlds[first_joint.unwrap_or(node)].translation.into()
    }
}

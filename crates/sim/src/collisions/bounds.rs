//! The volumes that hold one rigid body.

use glam::{Mat3, Quat, Vec3, Vec3A};
use inbetween_core::{Aabb, Document, NodeId, Pose, Transform};

use crate::obstacles::Obstacle;

/// Of a body's radius. Bodies that rest on each other keep a thin gap, which their bounds must span.
const MARGIN: f32 = 0.02;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub node: NodeId,
    pub aligned: Aabb,
    /// Of the sphere and of the oriented box.
    pub centre: Vec3,
    pub radius: f32,
    pub rotation: Quat,
    /// Half the oriented box's sides.
    pub half: Vec3,
}

impl Bounds {
    /// At the step's end.
    pub(super) fn of(body: &Obstacle, document: &Document, pose: &Pose) -> Self {
        let node = body.node;
        let tight = if let Some(sweep) = &body.mesh {
            let (points, rotation) = (
                sweep.body.positions(document, pose),
                Transform::nearest(pose.worlds[node]).rotation,
            );
            let own = Aabb::around(points.iter().map(|&point| rotation.inverse() * point));
            let (centre, half) = (rotation * own.centre(), Vec3::from(own.max - own.min) / 2.0);
            let radius = points.iter().map(|point| point.distance(centre)).fold(0.0, f32::max);
            Self { node, aligned: Aabb::around(points), centre, radius, rotation, half }
        } else {
            let Transform { translation: centre, rotation, .. } = body.ends[1];
            let (core, rounding) = (body.size.truncate(), body.size.w);
            let reach = Mat3::from_quat(rotation).abs() * core + rounding;
            let aligned = Aabb::around([centre - reach, centre + reach]);
            Self {
                node,
                aligned,
                centre,
                radius: core.length() + rounding,
                rotation,
                half: core + rounding,
            }
        };
        let margin = MARGIN * tight.radius;
        let aligned = tight.aligned.grown(Vec3A::splat(margin));
        Self { aligned, radius: tight.radius + margin, half: tight.half + margin, ..tight }
    }

    pub(super) fn toward(&self, later: &Self, share: f32) -> Self {
        let (from, to) = (self.aligned, later.aligned);
        Self {
            aligned: Aabb { min: from.min.lerp(to.min, share), max: from.max.lerp(to.max, share) },
            centre: self.centre.lerp(later.centre, share),
            rotation: self.rotation.slerp(later.rotation, share),
            ..*later
        }
    }

    pub(crate) fn spheres_overlap(&self, other: &Self) -> bool {
        self.centre.distance(other.centre) <= self.radius + other.radius
    }

    /// Two boxes are apart only if they are so along a face's normal, or across an edge of each.
    pub fn oriented_boxes_overlap(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| Vec3::AXES.map(|axis| it.rotation * axis));
        let across = own.into_iter().flat_map(|edge| others.map(|other| edge.cross(other)));
        let mut axes =
            own.into_iter().chain(others).chain(across.filter(|it| it.length_squared() > 1e-8));
        axes.all(|axis| {
            let reach = |it: &Self| (it.rotation.inverse() * axis).abs().dot(it.half);
            axis.dot(other.centre - self.centre).abs() <= reach(self) + reach(other)
        })
    }
}

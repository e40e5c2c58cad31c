//! The colliders of one emitter's particles in one step. Shader side: `sweep.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3, Vec4};
use inbetween_core::{Pose, Setting, Solid as Shape, Transform};
use inbetween_scene::affine_rows;

use super::cue::{Bits, is_sound};
use crate::{
    clock,
    script::{Script, actor},
    surfaces::Sweep,
};

/// The shader's `Solid`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Solid {
    frames: [[Vec4; 3]; 2],
    flow: [Vec4; 3],
    /// Half its sides, and its rounding.
    size: Vec4,
    /// Bounce, friction, and whether it kills.
    finish: Vec4,
}

/// A solid over the whole step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Moving {
    rotations: [Quat; 2],
    origins: [Vec4; 2],
    /// From its own frame to its node's. It tells the walls of a hollow box apart.
    turn: Quat,
    offset: Vec4,
    size: Vec4,
    finish: Vec4,
}

/// The overrides that count each of [`Colliders::lists`].
pub(super) const LISTS: [&str; 4] = ["PLANES", "BLOCKS", "HOLLOWS", "MESHES"];

#[derive(Debug, Default, Hash)]
pub(super) struct Colliders {
    pub(super) lists: [Vec<Bits<Moving>>; LISTS.len()],
    /// One for each of the last list.
    pub(super) meshes: Vec<Sweep>,
}

impl Colliders {
    pub(super) fn new(script: &mut Script, emitter: usize, poses: &[Arc<Pose>; 2]) -> Self {
        let (mut all, cast, document) =
            (Self::default(), &script.emitters[emitter], script.document.clone());
        let particles = actor(&poses[1], cast.node);
        let nodes =
            if particles.flag(Setting::Collides) { cast.colliders.clone() } else { Vec::new() };
        for node in nodes {
            let (own, worlds) =
                (actor(&poses[1], node), poses.each_ref().map(|pose| pose.worlds[node]));
            if !own.flag(Setting::Colliding) || !worlds.iter().all(is_sound) {
                continue;
            }
            let ends = worlds.map(Transform::nearest);
            let (scale, radius) = (ends[1].scale.abs(), own.number(Setting::SolidRadius));
            let size = match own.solid() {
                Shape::Plane | Shape::Mesh => Vec4::ZERO,
                Shape::Sphere => Vec4::W * radius * scale.max_element(),
                Shape::Box => (own.vector(Setting::SolidExtent) * scale / 2.0).extend(0.0),
                Shape::Capsule => Vec4::new(
                    0.0,
                    own.number(Setting::SolidLength) * scale.y / 2.0,
                    0.0,
                    radius * scale.x.max(scale.z),
                ),
            };
            let finish = Vec4::new(
                (particles.number(Setting::Bounce) * own.number(Setting::SolidBounce)).min(1.0),
                particles.number(Setting::Friction) * own.number(Setting::SolidFriction),
                (particles.flag(Setting::Fragile) || own.flag(Setting::Kills)).into(),
                0.0,
            );
            let (rotations, origins) =
                (ends.map(|end| end.rotation), ends.map(|end| end.translation.extend(0.0)));
            let solid = Moving {
                rotations,
                origins,
                turn: Quat::IDENTITY,
                offset: Vec4::ZERO,
                size,
                finish,
            };
            match (own.solid(), own.flag(Setting::Hollow)) {
                (Shape::Plane, _) => all.lists[0].push(Bits(solid)),
                (Shape::Mesh, _) if script.body(node).has_triangles(&document) => {
                    all.lists[3].push(Bits(solid));
                    all.meshes.push(script.body(node).sweep(&document, poses, true));
                }
                (Shape::Mesh, _) => {}
                (Shape::Box, true) => all.lists[0].extend(
                    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|inward| {
                        Bits(Moving {
                            turn: Quat::from_rotation_arc(Vec3::Y, inward),
                            offset: -inward.extend(0.0) * size,
                            ..solid
                        })
                    }),
                ),
                (_, hollow) => all.lists[1 + usize::from(hollow)].push(Bits(solid)),
            }
        }
        all
    }

    pub(super) fn move_at_all(&self) -> bool {
        let moves = |Bits(it): &Bits<Moving>| {
            it.rotations[0] != it.rotations[1] || it.origins[0] != it.origins[1]
        };
        self.lists.iter().flatten().any(moves) || self.meshes.iter().any(Sweep::moves)
    }

    pub(super) fn are_rough(&self) -> bool {
        self.lists.iter().flatten().any(|solid| solid.0.finish.y > 0.0)
    }
}

impl Moving {
    fn at(&self, share: f32) -> Affine3A {
        let ([start, end], [from, to]) = (self.rotations, self.origins);
        let rotation = if start == end { start } else { start.slerp(end, share) };
        Affine3A::from_rotation_translation(rotation, (from + (to - from) * share).truncate())
            * Affine3A::from_rotation_translation(self.turn, self.offset.truncate())
    }

    /// Between two shares of the step.
    pub(super) fn during(&self, shares: [f32; 2]) -> Solid {
        let places = shares.map(|share| self.at(share));
        let carried = if places[0] == places[1] {
            Affine3A::IDENTITY
        } else {
            places[1] * places[0].inverse()
        };
        let (rows, seconds) = (affine_rows(carried), (shares[1] - shares[0]) * clock::SECONDS);
        Solid {
            frames: places.map(|place| affine_rows(place.inverse())),
            flow: [0, 1, 2].map(|row| (rows[row] - Vec4::AXES[row]) / seconds),
            size: self.size,
            finish: self.finish,
        }
    }
}

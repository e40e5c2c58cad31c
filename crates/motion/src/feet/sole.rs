//! The shape of a foot, and how it lies when it is flat on the floor.

use glam::{Affine3A, Mat3, Quat, Vec3};
use inbetween_core::{Aabb, Document, Poser, Transform, ik::swing};

use super::quantile;
use crate::{Humanoid, Leg, Take};

/// Where a foot is: its ankle, and the turn from lying flat and pointing along Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub(crate) ankle: Vec3,
    pub(crate) turn: Quat,
}

impl Placed {
    pub(crate) fn point(&self, offset: Vec3) -> Vec3 {
        self.ankle + self.turn * offset
    }

    /// The turn of the same foot if it were flat.
    pub(crate) fn level(&self) -> Quat {
        axes(Vec3::Y, (self.turn * Vec3::X).cross(Vec3::Y))
    }
}

/// Its points are offsets from the ankle of a flat foot that points along Z.
#[derive(Clone, Debug)]
pub(crate) struct Sole {
    /// From those axes to the foot joint's own.
    pub(crate) axes: Quat,
    /// What the foot rolls over as it leaves the ground: the toe joint, if there is one.
    pub(crate) ball: Vec3,
    /// The back and the front of its underside.
    pub(crate) heel: Vec3,
    pub(crate) tip: Vec3,
    /// Whether it has a toe joint that bends it.
    pub(crate) bends: bool,
}

pub(crate) fn rotation(world: Affine3A) -> Quat {
    Transform::nearest(world).rotation
}

/// The turn that takes Y to `up`, and Z as near as it can to `ahead`.
pub(crate) fn axes(up: Vec3, ahead: Vec3) -> Quat {
    let up = up.normalize_or(Vec3::Y);
    let across = up.cross(ahead).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(across, up, across.cross(up))).normalize()
}

/// The frames in which a foot is most surely flat: low, slow to rise or turn, and under the body.
pub(crate) fn flat_frames(leg: &Leg, length: f32, take: &Take) -> Vec<usize> {
    let points: Vec<_> = (0..take.frames()).map(|frame| leg.points(take.worlds(frame))).collect();
    let mut frames: Vec<usize> = (0..points.len()).collect();
    frames.retain(|&it| (points[it][1] - points[it][2]).normalize_or_zero().y > 0.8);
    let low = quantile(frames.iter().map(|&it| points[it][2].y), 0.15).unwrap_or(0.0);
    frames.retain(|&it| (points[it][2].y - low).abs() < 0.03 * length);
    let apart = (take.rate / 30.0).ceil() as usize;
    let unrest = |frame: usize| {
        let ends = [frame.saturating_sub(apart), (frame + apart).min(points.len() - 1)];
        let [before, after] = ends.map(|it| rotation(take.worlds(it)[leg.foot]));
        before.angle_between(after)
            + 3.0 * (points[ends[0]][2].y - points[ends[1]][2].y).abs() / length
    };
    let calm = quantile(frames.iter().map(|&it| unrest(it)), 0.5).unwrap_or(0.0);
    frames.retain(|&it| unrest(it) <= calm + 1e-4);
    frames
}

impl Sole {
    /// A character stands flat at rest. A bare skeleton need not, so its `take` is asked.
    pub(crate) fn new(
        document: &Document,
        body: &Humanoid,
        leg: &Leg,
        take: Option<&Take>,
    ) -> Self {
        let (poser, length) = (Poser::new(document), body.leg_length);
        let rest = &poser.pose().worlds;
        let ([_, knee, ankle], to_own) = (leg.points(rest), rotation(rest[leg.foot]).conjugate());
        let toe = leg.toe.map(|toe| to_own * (Vec3::from(rest[toe].translation) - ankle));
        let flesh =
            document.descend(&[leg.foot]).fold(Aabb::EMPTY, |all, it| all.union(body.flesh[it]));
        let (mut up, mut ahead, mut height) = (to_own * Vec3::Y, to_own * body.forward, None);
        if body.stands && !flesh.is_empty() {
            height = Some(ankle.y - flesh.min.y);
        } else {
            // Legs that are splayed at rest take their feet with them.
            let shin = (knee - ankle).reject_from_normalized(body.forward);
            up = to_own * swing(Vec3::Y, shin) * Vec3::Y;
            let flat = take.map(|take| (take, flat_frames(leg, length, take)));
            if let Some((take, frames)) = flat.filter(|(_, frames)| !frames.is_empty()) {
                let mean = |way: &dyn Fn(&[Affine3A]) -> Vec3| {
                    let worlds = frames.iter().map(|&frame| take.worlds(frame));
                    worlds
                        .map(|it| rotation(it[leg.foot]).conjugate() * way(it))
                        .sum::<Vec3>()
                        .normalize_or_zero()
                };
                let seen = mean(&|_| Vec3::Y);
                let rests_flat =
                    body.stands && toe.is_none_or(|toe| toe.normalize_or_zero().dot(up) > -0.75);
                // Otherwise it is on tiptoe throughout.
                if !rests_flat || seen.angle_between(up) < 0.45 {
                    up = seen;
                    height =
                        quantile(frames.iter().map(|&it| leg.points(take.worlds(it))[2].y), 0.5);
                }
                if !body.stands {
                    ahead = mean(&|worlds| body.facing(worlds));
                }
            }
            height = height.filter(|height| (0.02..0.2).contains(&(height / length)));
        }
        let along = toe.filter(|toe| toe.reject_from(up).length() > 0.06 * length);
        let axes = axes(up, along.unwrap_or(ahead));
        let toe = toe.map(|toe| axes.conjugate() * toe);
        let depth = toe.map_or(0.0, |toe| -toe.y);
        let height =
            height.unwrap_or(toe.map_or(0.08 * length, |_| depth + 0.02 * length)).max(depth);
        let [back, front] = if body.stands && !flesh.is_empty() {
            let along = flesh.corners().map(|corner| (corner - ankle).dot(body.forward));
            // A shoe is rounded at both ends.
            [f32::min, f32::max].map(|pick| 0.85 * along.into_iter().fold(0.0, pick))
        } else {
            [-0.04 * length, toe.map_or(0.16 * length, |toe| 1.3 * toe.z)]
        };
        let tip = Vec3::new(0.0, -height, front);
        // A toe joint that moves nothing does not let the foot bend.
        let bends = leg.toe.is_some_and(|toe| flesh.is_empty() || !body.flesh[toe].is_empty());
        Self {
            axes,
            ball: toe.filter(|_| bends).unwrap_or(tip),
            heel: tip.with_z(back),
            tip,
            bends,
        }
    }

    pub(crate) fn place(&self, leg: &Leg, worlds: &[Affine3A]) -> Placed {
        Placed { ankle: leg.points(worlds)[2], turn: rotation(worlds[leg.foot]) * self.axes }
    }

    /// The points of the underside at the heel and at the ball.
    pub(crate) fn treads(&self, foot: &Placed) -> [Vec3; 2] {
        [foot.point(self.heel), foot.point(self.ball) - Vec3::Y * (self.ball.y - self.heel.y)]
    }

    /// The height of its lowest point.
    pub(crate) fn bottom(&self, foot: &Placed) -> f32 {
        let [heel, ball] = self.treads(foot);
        heel.y.min(ball.y)
    }
}

//! The axes that each part of a body has by its anatomy, whatever the axes of its joint.
//!
//! A limb's bone has Y along it and Z along the hinge of the knee or elbow. A foot has Y up from its
//! sole. The trunk has the world's axes when it stands and faces Z. Two bodies are in the same pose
//! when these agree, so their rest poses need not be alike.

use glam::{Affine3A, Quat, Vec3};
use inbetween_core::{Document, NodeId, Poser};

use crate::{
    Arm, Humanoid, Leg, Take,
    feet::sole::{Sole, axes, flat_frames, rotation},
};

/// A joint, with the turn from its anatomical axes to its own.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) node: NodeId,
    pub(super) axes: Quat,
}

impl Part {
    /// One whose anatomical axes are `anatomy` in a pose.
    fn lying(node: NodeId, worlds: &[Affine3A], anatomy: Quat) -> Self {
        Self { node, axes: rotation(worlds[node]).conjugate() * anatomy }
    }

    /// The same, on average over some poses.
    fn usually(node: NodeId, poses: &[&[Affine3A]], anatomy: impl Fn(&[Affine3A]) -> Quat) -> Self {
        let each =
            Vec::from_iter(poses.iter().map(|pose| Self::lying(node, pose, anatomy(pose)).axes));
        let [up, ahead] = [Vec3::Y, Vec3::Z].map(|axis| each.iter().map(|turn| turn * axis).sum());
        Self { node, axes: axes(up, ahead) }
    }

    pub(super) fn anatomy(&self, worlds: &[Affine3A]) -> Quat {
        rotation(worlds[self.node]) * self.axes
    }
}

/// Joints of the trunk, each with how far along them it is, from 0 to 1.
pub(super) struct Chain(pub(super) Vec<(Part, f32)>);

impl Chain {
    /// `top` is where the last one's bone ends.
    fn new(parts: Vec<Part>, worlds: &[Affine3A], top: Vec3) -> Self {
        let points = Vec::from_iter(
            parts.iter().map(|it| Vec3::from(worlds[it.node].translation)).chain([top]),
        );
        let mut along = 0.0;
        let middles = Vec::from_iter(points.windows(2).map(|bone| {
            let length = bone[0].distance(bone[1]).max(1e-5);
            along += length;
            along - length / 2.0
        }));
        let share =
            |at: f32| (at - middles[0]) / (middles[middles.len() - 1] - middles[0]).max(1e-9);
        Self(parts.into_iter().zip(middles.iter().map(|&at| share(at))).collect())
    }

    pub(super) fn anatomy(&self, worlds: &[Affine3A], share: f32) -> Quat {
        let after = self.0.iter().position(|it| it.1 >= share).unwrap_or(self.0.len() - 1);
        let [(a, from), (b, to)] = [self.0[after.saturating_sub(1)], self.0[after]];
        a.anatomy(worlds)
            .slerp(b.anatomy(worlds), ((share - from) / (to - from).max(1e-9)).min(1.0))
    }
}

/// The bones of an arm or a leg.
pub(super) struct Member {
    pub(super) upper: Part,
    pub(super) lower: Option<Part>,
}

impl Member {
    /// The hinge is the one that it is seen to bend about. A limb that is straight, or all but, is
    /// taken to bend so that its middle goes along `bulge`, as firmly as that is long.
    fn new(
        (root, middle): (NodeId, Option<NodeId>),
        points: impl Fn(&[Affine3A]) -> [Vec3; 3],
        (rest, take): (&[Affine3A], Option<&Take>),
        bulge: Vec3,
    ) -> Self {
        let bones = |worlds: &[Affine3A]| {
            let [a, b, c] = points(worlds);
            [b - a, c - b].map(Vec3::normalize_or_zero)
        };
        let bend = |worlds: &[Affine3A]| {
            let [upper, lower] = bones(worlds);
            rotation(rest[root]) * rotation(worlds[root]).conjugate() * upper.cross(lower)
        };
        let seen = take.map_or(bend(rest), |take| {
            let all = (0..take.frames()).map(|frame| bend(take.worlds(frame)));
            3.0 * all.sum::<Vec3>() / take.frames() as f32
        });
        let [upper, lower] = bones(rest);
        let hinge = seen + bulge.cross(upper) * (-(seen.length() / 0.4).powi(2)).exp();
        let part = |node, bone| Part::lying(node, rest, axes(bone, hinge));
        Self { upper: part(root, upper), lower: middle.map(|middle| part(middle, lower)) }
    }

    /// Each bone's axes. They follow its `points`, which a capture may slide as well as turn.
    pub(super) fn anatomy(&self, worlds: &[Affine3A], [a, b, c]: [Vec3; 3]) -> [Quat; 2] {
        [(self.upper, b - a), (self.lower.unwrap_or(self.upper), c - b)]
            .map(|(part, bone)| axes(bone, part.anatomy(worlds) * Vec3::Z))
    }
}

pub(super) struct ArmParts {
    pub(super) clavicle: Option<Part>,
    pub(super) bones: Member,
    pub(super) hand: Option<Part>,
    pub(super) fingers: [Vec<Part>; 5],
}

pub(super) struct LegParts {
    pub(super) bones: Member,
    pub(super) sole: Sole,
    pub(super) toe: Option<Part>,
}

pub(super) struct Stance<'a> {
    pub(super) body: &'a Humanoid,
    pub(super) rest: Vec<Affine3A>,
    /// From the hips to the chest, and from there to the head.
    pub(super) back: Chain,
    pub(super) neck: Chain,
    pub(super) arms: [Option<ArmParts>; 2],
    pub(super) legs: [LegParts; 2],
}

/// The direction of a joint of the trunk in a pose: to the next that is apart from it, or else that
/// of the whole trunk.
fn rising(document: &Document, body: &Humanoid, node: NodeId, pose: &[Affine3A]) -> Vec3 {
    let crown =
        body.head.and_then(|head| <[NodeId; 1]>::try_from(&document.nodes[head].children[..]).ok());
    let trunk = [body.hips]
        .into_iter()
        .chain(body.spine.iter().chain(&body.neck).copied())
        .chain(body.head);
    let points =
        trunk.chain(crown.into_iter().flatten()).map(|it| (it, Vec3::from(pose[it].translation)));
    let mut bones = points
        .clone()
        .skip_while(|it| it.0 != node)
        .map(|it| it.1 - Vec3::from(pose[node].translation));
    let whole = || points.clone().next_back().map_or(Vec3::Y, |top| top.1 - body.centre(pose));
    bones.find(|bone| bone.length() > 0.03 * body.leg_length).unwrap_or_else(whole)
}

impl<'a> Stance<'a> {
    /// A `take` of the body tells what its rest pose does not.
    pub(super) fn new(document: &Document, body: &'a Humanoid, take: Option<&Take>) -> Self {
        let rest = Poser::new(document).pose().worlds.clone();
        let trunk = |node| match take.filter(|_| !body.stands) {
            None => Part::lying(node, &rest, axes(Vec3::Y, body.forward)),
            Some(take) => {
                let poses = Vec::from_iter((0..take.frames()).map(|frame| take.worlds(frame)));
                Part::usually(node, &poses, |pose| {
                    let ([left, right], up) = (
                        body.legs.each_ref().map(|leg| leg.points(pose)[0]),
                        rising(document, body, node, pose),
                    );
                    axes(up, (left - right).cross(up))
                })
            }
        };
        let at = |node: NodeId| Vec3::from(rest[node].translation);
        let chest = body.spine.last().copied().unwrap_or(body.hips);
        let neck =
            Vec::from_iter([chest].into_iter().chain(body.neck.iter().copied()).chain(body.head));
        let back = [body.hips].into_iter().chain(body.spine.iter().copied());
        let back = Chain::new(back.map(trunk).collect(), &rest, at(neck[1.min(neck.len() - 1)]));
        let crown = at(neck[neck.len() - 1]) + Vec3::Y * 0.1 * body.leg_length;
        let neck = Chain::new(neck.into_iter().map(trunk).collect(), &rest, crown);
        let forward = body.forward * if body.stands { 1.0 } else { 0.01 };

        let arm = |arm: &Arm| {
            let joints = (arm.shoulder, arm.elbow);
            let bones = Member::new(joints, |it| arm.points(it), (&rest, take), -0.4 * forward);
            // Without knuckles to go by, the wrist is taken to be straight at rest.
            let palm = match arm.fingers.each_ref().map(|finger| finger.first().map(|&it| at(it))) {
                [_, Some(index), .., Some(little)] => {
                    let along = index.lerp(little, 0.35) - arm.points(&rest)[2];
                    axes(along, along.cross(index - little))
                }
                _ => bones.lower.unwrap_or(bones.upper).anatomy(&rest),
            };
            // Where several bones of a palm hang from the forearm, none of them is the hand.
            let is_whole = |&wrist: &NodeId| {
                let siblings = document.nodes[wrist]
                    .parent
                    .iter()
                    .flat_map(|&it| &document.nodes[it].children);
                let is_rival = |&&it: &&NodeId| {
                    at(it).distance(at(wrist)) < 0.01 * body.leg_length
                        && !document.nodes[it].children.is_empty()
                };
                siblings.filter(|&&it| it != wrist).filter(is_rival).count() == 0
            };
            let of_hand = |node: NodeId| Part::lying(node, &rest, palm);
            ArmParts {
                clavicle: arm.clavicle.map(trunk),
                hand: arm.wrist.filter(is_whole).map(of_hand),
                fingers: arm
                    .fingers
                    .each_ref()
                    .map(|finger| finger.iter().copied().map(of_hand).collect()),
                bones,
            }
        };
        let leg = |leg: &Leg| {
            let sole = Sole::new(document, body, leg, take);
            let flat = take.iter().flat_map(|take| {
                flat_frames(leg, body.leg_length, take).into_iter().map(|frame| take.worlds(frame))
            });
            let flat =
                Some(Vec::from_iter(flat)).filter(|it| !it.is_empty()).unwrap_or(vec![&rest[..]]);
            LegParts {
                bones: Member::new(
                    (leg.hip, leg.knee),
                    |it| leg.points(it),
                    (&rest, take),
                    forward,
                ),
                toe: leg
                    .toe
                    .map(|toe| Part::usually(toe, &flat, |pose| sole.place(leg, pose).turn)),
                sole,
            }
        };
        let (arms, legs) =
            (body.arms.each_ref().map(|it| it.as_ref().map(arm)), body.legs.each_ref().map(leg));
        Self { body, rest, back, neck, arms, legs }
    }
}

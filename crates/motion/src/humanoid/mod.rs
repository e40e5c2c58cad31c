//! A skeleton understood as a body on two legs.

mod bones;
mod guess;
mod limbs;
mod names;
mod roles;

use glam::{Affine3A, Vec3};
use inbetween_core::{
    Aabb, Document, NodeId, Poser,
    ik::{Limb, Posture},
};

use self::bones::Bones;
pub use self::roles::{JointMap, Paired, Role};

/// Pairs are left and then right. Chains run outward from the hips.
#[derive(Clone, Debug)]
pub struct Humanoid {
    /// It carries the legs and the spine.
    pub hips: NodeId,
    /// Above the hips, up to the chest.
    pub spine: Vec<NodeId>,
    pub neck: Vec<NodeId>,
    pub head: Option<NodeId>,
    pub legs: [Leg; 2],
    /// A capture of gait may have none.
    pub arms: [Option<Arm>; 2],
    /// The level direction that it faces at rest.
    pub forward: Vec3,
    /// From hip to ankle, along the bones.
    pub leg_length: f32,
    /// Whether it is upright at rest, with its legs below it. A capture need not be.
    pub(crate) stands: bool,
    /// The highest joint above the hips that any of the skin follows, and so cannot be left behind.
    pub(crate) anchor: Option<NodeId>,
    /// For each node, a box round the part of the mesh that it carries at rest.
    pub(crate) flesh: Vec<Aabb>,
}

#[derive(Clone, Debug)]
pub struct Leg {
    pub hip: NodeId,
    pub knee: Option<NodeId>,
    pub ankle: Option<NodeId>,
    /// What carries the foot: the ankle, a joint that is apart from the leg, or the last joint of a
    /// leg with no ankle. Contacts name this and the toe.
    pub foot: NodeId,
    pub toe: Option<NodeId>,
    /// A leg with no knee or no ankle has none.
    pub limb: Option<Limb>,
    /// Where the ankle is, or would be, in the frame of `foot`.
    tip: Vec3,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub clavicle: Option<NodeId>,
    pub shoulder: NodeId,
    pub elbow: Option<NodeId>,
    pub wrist: Option<NodeId>,
    /// From the thumb to the little finger. One that is missing is empty.
    pub fingers: [Vec<NodeId>; 5],
    pub limb: Option<Limb>,
    /// Where the wrist is, or would be, in the frame of the last joint that there is.
    tip: Vec3,
}

/// The first of those with the highest score.
fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item)).filter(|it| !it.0.is_nan());
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}

/// The nodes after `top`, down to `bottom`, if that is below it.
fn path(document: &Document, top: NodeId, bottom: NodeId) -> Option<Vec<NodeId>> {
    let mut nodes: Vec<NodeId> = document.ancestry(bottom).collect();
    nodes.truncate(nodes.iter().position(|&node| node == top)?);
    nodes.reverse();
    Some(nodes)
}

impl Leg {
    /// The places of the hip, the knee and the ankle. A leg with no knee is straight.
    pub fn points(&self, worlds: &[Affine3A]) -> [Vec3; 3] {
        points(worlds, self.hip, self.knee, worlds[self.ankle.unwrap_or(self.foot)], self.tip)
    }
}

impl Arm {
    /// The places of the shoulder, the elbow and the wrist. An arm with no elbow is straight.
    pub fn points(&self, worlds: &[Affine3A]) -> [Vec3; 3] {
        let last = self.wrist.or(self.elbow).unwrap_or(self.shoulder);
        points(worlds, self.shoulder, self.elbow, worlds[last], self.tip)
    }
}

fn points(
    worlds: &[Affine3A],
    root: NodeId,
    middle: Option<NodeId>,
    last: Affine3A,
    tip: Vec3,
) -> [Vec3; 3] {
    let (root, end) = (Vec3::from(worlds[root].translation), last.transform_point3(tip));
    [root, middle.map_or(root.midpoint(end), |it| worlds[it].translation.into()), end]
}

impl Bones<'_> {
    /// The skins' joints, unless only the other nodes make a body.
    fn of(document: &Document) -> (Bones<'_>, JointMap) {
        let guessed = |skinned| {
            let bones = Bones::new(document, skinned);
            let map = bones.guess();
            (bones, map)
        };
        let skinned = (!document.skins.is_empty()).then(|| guessed(true));
        match skinned {
            Some(found) if !found.1.is_empty() => found,
            skinned => Some(guessed(false))
                .filter(|it| !it.1.is_empty())
                .or(skinned)
                .unwrap_or_else(|| guessed(false)),
        }
    }

    /// A limb's three joints, each below the last, and where it ends in the frame of the last one.
    fn limb(
        &self,
        map: &JointMap,
        side: usize,
        roles: [Paired; 3],
    ) -> Result<([Option<NodeId>; 3], Vec3), String> {
        let roles = roles.map(|joint| Role::on(side, joint));
        let joints = roles.map(|role| map.get(&role).copied());
        let given: Vec<_> =
            roles.iter().zip(joints).filter_map(|(role, it)| Some((role, it?))).collect();
        for pair in given.windows(2) {
            let [(upper, above), (lower, below)] = [pair[0], pair[1]];
            if !self.is_within(below, above) || self.distance(above, below) == 0.0 {
                let [above, below] = [above, below].map(|node| self.document.node_label(node));
                return Err(format!("its {lower}, {below:?}, is not below its {upper}, {above:?}"));
            }
        }
        let Some(&(_, last)) = given.last().filter(|_| joints[2].is_none()) else {
            return Ok((joints, Vec3::ZERO));
        };
        // It ends at its furthest node, or else at the far side of its mesh.
        let (start, flesh) = (self.at_rest(last), self.flesh[last]);
        let mut end = self.at_rest(self.chain(last).pop().unwrap_or(last));
        if end == start && !flesh.is_empty() {
            let (out, size) = (flesh.centre() - start, Vec3::from(flesh.max - flesh.min));
            // One that lies along an axis does so whether or not its pivot is in its middle.
            let axis = size.max_position();
            let is_along = size[axis] > 1.5 * size[(axis + 1) % 3].max(size[(axis + 2) % 3]);
            let out = if is_along { out * Vec3::AXES[axis] } else { out };
            let way = if roles[0] == Role::on(side, Paired::Hip) {
                Vec3::NEG_Y
            } else {
                out.normalize_or_zero()
            };
            end += way
                * flesh
                    .corners()
                    .map(|corner| (corner - start).dot(way))
                    .into_iter()
                    .fold(0.0, f32::max);
        }
        Ok((joints, self.poses[0][last].inverse().transform_point3(end)))
    }

    /// Where a limb's middle joint points at rest: the way that it is seen to bend, or else `usual`.
    fn ik(&self, posture: &Posture, joints: [Option<NodeId>; 3], usual: Vec3) -> Option<Limb> {
        let joints = [joints[0]?, joints[1]?, joints[2]?];
        let bends = self.poses.iter().map(|pose| {
            let [root, middle, end] = joints.map(|node| Vec3::from(pose[node].translation));
            let (upper, lower) =
                ((middle - root).normalize_or_zero(), (end - middle).normalize_or_zero());
            let to_rest = self.poses[0][joints[0]] * pose[joints[0]].inverse();
            to_rest.transform_vector3(-lower.reject_from_normalized(upper))
        });
        let seen: Vec3 = bends.filter(|bend| bend.is_finite()).sum();
        Some(Limb::new(posture, joints, seen + 0.5 * usual))
    }

    fn body(self, map: &JointMap) -> Result<Humanoid, String> {
        let document = self.document;
        if map.is_empty() {
            return Err("no skeleton with two legs was found in it".into());
        }
        if let Some((role, node)) =
            map.iter().find(|(_, node)| document.nodes.get(**node).is_none_or(|it| it.deleted))
        {
            return Err(format!("it has no node {node} to be its {role}"));
        }
        let needed = |role: Role| {
            map.get(&role).copied().ok_or_else(|| format!("no joint was found to be its {role}"))
        };
        let roots = [needed(Role::Left(Paired::Hip))?, needed(Role::Right(Paired::Hip))?];
        let hips = needed(Role::Hips)?;
        let below = |top: NodeId, role: Role| match map.get(&role) {
            None => Ok(Vec::new()),
            Some(&node) => path(document, top, node).ok_or_else(|| {
                let [top, node] = [top, node].map(|node| document.node_label(node));
                format!("its {role}, {node:?}, is not below {top:?}")
            }),
        };
        let spine = below(hips, Role::Chest)?;
        let mut neck = below(spine.last().copied().unwrap_or(hips), Role::Head)?;
        let across = self.at_rest(roots[0]) - self.at_rest(roots[1]);
        let forward = across.cross(Vec3::Y).normalize_or(Vec3::Z);
        let mut pose = Poser::new(document).pose().clone();
        let posture = Posture::of(&document.nodes, &mut pose);
        let leg = |side: usize| {
            let get = |joint| map.get(&Role::on(side, joint)).copied();
            below(hips, Role::on(side, Paired::Hip))?;
            let (joints @ [_, knee, ankle], tip) = self.limb(map, side, Paired::LEG)?;
            let foot = ankle.and(get(Paired::Foot)).or(ankle).or(knee).unwrap_or(roots[side]);
            let toe = below(foot, Role::on(side, Paired::Toe))?.pop();
            let limb = self.ik(&posture, joints, forward);
            Ok::<_, String>(Leg { hip: roots[side], knee, ankle, foot, toe, limb, tip })
        };
        let arm = |side: usize| {
            let get = |joint| map.get(&Role::on(side, joint)).copied();
            let (joints @ [shoulder, elbow, wrist], tip) = self.limb(map, side, Paired::ARM)?;
            let finger = |finger| get(finger).map_or(Vec::new(), |first| self.chain(first));
            let (clavicle, fingers) = (get(Paired::Clavicle), Paired::FINGERS.map(finger));
            let limb = self.ik(&posture, joints, -forward);
            Ok::<_, String>(shoulder.map(|shoulder| Arm {
                clavicle,
                shoulder,
                elbow,
                wrist,
                fingers,
                limb,
                tip,
            }))
        };
        let (legs, arms) = ([leg(0)?, leg(1)?], [arm(0)?, arm(1)?]);
        let lengths = legs
            .iter()
            .map(|leg| leg.points(&self.poses[0]))
            .map(|[a, b, c]| a.distance(b) + b.distance(c));
        let leg_length = lengths.sum::<f32>() / 2.0;
        if !leg_length.is_normal() {
            return Err("its legs have no length".into());
        }
        let shoulders: Vec<NodeId> = arms.iter().flatten().map(|arm| arm.shoulder).collect();
        let is_upright = |pose: &Vec<Affine3A>| {
            let [left, right] = legs.each_ref().map(|leg| leg.points(pose));
            let tops = shoulders
                .iter()
                .map(|&it| Vec3::from(pose[it].translation) - left[0].midpoint(right[0]));
            let mut rising = [left[0] - left[2], right[0] - right[2], tops.sum()].into_iter();
            rising.all(|up| up.y >= 0.7 * up.length())
        };
        let stands = is_upright(&self.poses[0]);
        let is_capture = legs.iter().any(|leg| leg.limb.is_some())
            && self.poses.len() > 1
            && document.meshes.is_empty();
        // The legs that were found may be the front pair of four.
        let behind = self.at_rest(roots[0]).midpoint(self.at_rest(roots[1])) - self.at_rest(hips);
        let is_beast = self.deforms[hips] && behind.with_y(0.0).length() > 0.6 * leg_length;
        if is_beast || !is_capture && !self.poses.iter().any(is_upright) {
            return Err("it does not stand upright on two legs".into());
        }
        let (head, is_joint) = (neck.pop(), document.joint_mask());
        let anchor =
            document.ancestry(hips).skip(1).filter(|&it| is_joint[it] && self.deforms[it]).last();
        Ok(Humanoid {
            hips,
            spine,
            neck,
            head,
            legs,
            arms,
            forward,
            leg_length,
            stands,
            anchor,
            flesh: self.flesh,
        })
    }
}

impl Humanoid {
    /// The body in a document's default scene, by the shape of its skeleton and the names of its joints.
    pub fn find(document: &Document) -> Result<Self, String> {
        let (bones, map) = Bones::of(document);
        bones.body(&map)
    }

    /// The joints that [`find`](Self::find) would take, as far as any are found.
    pub fn guess(document: &Document) -> JointMap {
        Bones::of(document).1
    }

    pub fn new(document: &Document, map: &JointMap) -> Result<Self, String> {
        Bones::of(document).0.body(map)
    }

    /// The point between the hip joints.
    pub fn centre(&self, worlds: &[Affine3A]) -> Vec3 {
        let [left, right] = self.legs.each_ref().map(|leg| worlds[leg.hip].translation);
        left.midpoint(right).into()
    }

    /// Moves the whole body, with any feet that do not hang from it.
    pub fn shift(&self, posture: &mut Posture, offset: Vec3) {
        let goals = self.legs.each_ref().map(|leg| posture.position(leg.foot) + offset);
        posture.shift(self.hips, offset);
        for (leg, goal) in self.legs.iter().zip(goals) {
            if leg.ankle.is_some_and(|ankle| ankle != leg.foot) {
                posture.shift(leg.foot, goal - posture.position(leg.foot));
            }
        }
    }

    /// The level direction that the hips face in a pose.
    pub fn facing(&self, worlds: &[Affine3A]) -> Vec3 {
        let [left, right] = self.legs.each_ref().map(|leg| worlds[leg.hip].translation);
        Vec3::from(left - right).cross(Vec3::Y).normalize_or(self.forward)
    }
}

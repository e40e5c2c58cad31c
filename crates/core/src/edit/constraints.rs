//! Constraints, joint limits, and keying a pose by IK.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Draft, Outcome, Ref, key_time, keying::unit_quaternion, op::given, strips::find};
use crate::{
    Constraint, Document, Moment, NodeId, Playing, Poser, Property, Rule, Transform,
    constraint::ground_under,
    ik::{Chain, Goal, Limits, Posture, Rig},
    mix::Ground,
};

/// In seconds.
const USUAL_EASE: f32 = 0.15;

/// What it leaves out stays as it is, or for a new constraint, follows from the pose. Null clears.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConstraintSettings {
    /// The first and the last second for which it holds. Without it, always.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub during: Option<Option<[f32; 2]>>,
    /// The seconds before and after that, over which it takes hold and lets go.
    pub ease: Option<f32>,
    /// Which joints turn. To look at something, it is how many above the node share the turn.
    pub chain: Option<Chain>,
    /// What it reaches for, looks at, follows or is planted on, or the ground. Without it, the world.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub target: Option<Option<Ref>>,
    /// The point to be at or to look at, relative to the target. Above the ground, its Y is the least height.
    pub position: Option<[f32; 3]>,
    /// How the node is turned, relative to the target, as a quaternion [x, y, z, w].
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Option<[f32; 4]>>,
    /// What a limb's knee or elbow points at.
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    pub pole: Option<Option<Ref>>,
    /// The direction that looks, in the node's own frame.
    pub axis: Option<[f32; 3]>,
    /// Takes the position and the rotation from the pose at this time. A new one takes them from its start.
    pub time: Option<f32>,
    /// Whether what is then planted is put flat on the ground, as it is at rest. A foot usually is.
    pub flat: Option<bool>,
    pub muted: Option<bool>,
}

/// Where a node is to be.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reaching {
    pub node: Ref,
    /// In the world.
    pub position: [f32; 3],
    /// How it is turned in the world, as a quaternion [x, y, z, w].
    pub rotation: Option<[f32; 4]>,
    /// The point that a limb's knee or elbow points at.
    pub pole: Option<[f32; 3]>,
    /// Without it, the node's limb, or else the joints up to the nearest fork.
    pub chain: Option<Chain>,
    /// Nodes that stay where they are.
    #[serde(default)]
    pub pins: Vec<Ref>,
}

/// How far a node is above the ground when what hangs from it just touches.
fn clearance(document: &Document, rig: &Rig, node: NodeId) -> f32 {
    let rest = Poser::new(document);
    let heights = document.descend(&[node]).flat_map(|below| {
        let primitives =
            document.nodes[below].mesh.into_iter().flat_map(|it| &document.meshes[it].primitives);
        let world = rest.pose().worlds[below];
        primitives
            .flat_map(|it| it.positions.iter())
            .map(move |&point| world.transform_point3(point.into()).y)
    });
    let own = rig.position(node).y;
    let by_bones = if rig.is_low(node) { own } else { 0.02 * rig.size(node) };
    heights.reduce(f32::min).map_or(by_bones, |lowest| own - lowest).max(0.0)
}

/// Sets a constraint's position and rotation from a pose.
fn anchor(
    document: &Document,
    rig: &Rig,
    posture: &Posture,
    own: &mut Constraint,
    flat: Option<bool>,
) {
    let (node, frame) = (own.node, own.frame(posture.worlds));
    let (mut position, mut rotation) = (posture.position(node), posture.rotation(node));
    match own.rule {
        Rule::AboveGround => return own.position = [0.0, clearance(document, rig, node), 0.0],
        Rule::Reach | Rule::LookAt if own.target.is_some() => return own.position = [0.0; 3],
        Rule::LookAt => {
            let ahead = posture.worlds[node].transform_vector3(own.axis.unwrap_or_default().into());
            position += ahead.normalize_or_zero() * rig.size(node).max(1.0);
        }
        Rule::Plant if flat.unwrap_or(rig.is_foot(node)) => {
            let heading = Ground::under(posture.worlds[node], rig.rotation(node)).heading;
            rotation = Quat::from_rotation_y(heading as f32) * rig.rotation(node);
            let ground =
                ground_under(document, posture.worlds, own.target, position, 0.2 * rig.size(node));
            // One that is far above the ground stands on something that we have not been told of.
            let height = ground.map(|ground| ground + clearance(document, rig, node));
            position.y = height
                .filter(|it| flat.is_some() || position.y - it < 0.16 * rig.size(node))
                .unwrap_or(position.y);
        }
        _ => {}
    }
    own.position = frame.inverse().transform_point3(position).into();
    if own.rotation.is_some() {
        own.rotation = Some((Transform::nearest(frame).rotation.conjugate() * rotation).to_array());
    }
}

impl Draft<'_> {
    pub(super) fn add_constraint(
        &mut self,
        clip: &Ref,
        rule: Rule,
        node: &Ref,
        settings: &ConstraintSettings,
    ) -> Outcome {
        let document = &*self.document;
        let (index, node, rig) = (clip.clip(document)?, node.node(document)?, Rig::new(document));
        if rule == Rule::Follow && settings.target.as_ref().is_none_or(Option::is_none) {
            return Err("to follow something, it needs a \"target\"".into());
        }
        let own = &document.nodes[node];
        let forward =
            rig.rest_matrix(node).inverse().transform_vector3(rig.forward()).normalize_or(Vec3::Z);
        let axis = if own.camera.or(own.light).is_some() { Vec3::NEG_Z } else { forward };
        let constraint = Constraint {
            id: document.clips[index].next_id()?,
            during: None,
            ease: USUAL_EASE,
            chain: if matches!(rule, Rule::Follow | Rule::LookAt) {
                Chain::Itself
            } else {
                rig.usual_chain(node)
            },
            target: None,
            position: [0.0; 3],
            rotation: matches!(rule, Rule::Plant | Rule::Follow)
                .then_some(Quat::IDENTITY.to_array()),
            pole: None,
            axis: (rule == Rule::LookAt).then_some(axis.into()),
            muted: false,
            rule,
            node,
        };
        let start = settings.during.flatten().map_or(0.0, |[from, _]| from);
        let constraint = self.aimed(index, constraint, settings, settings.time.or(Some(start)))?;
        self.change_clip(clip, |clip| {
            clip.constraints.push(constraint);
            Ok(())
        })
    }

    pub(super) fn set_constraint(
        &mut self,
        clip: &Ref,
        id: u32,
        settings: &ConstraintSettings,
    ) -> Outcome {
        let index = clip.clip(self.document)?;
        let constraints = &self.document.clips[index].constraints;
        let place = find("constraint", id, constraints.iter().map(|it| it.id))?;
        let old = constraints[place].clone();
        let is_moved = settings.target.is_some() || settings.flat.is_some();
        let time = settings.time.or(is_moved.then(|| old.during.map_or(0.0, |[from, _]| from)));
        // It takes the pose that there would be without it.
        self.document.clips[index].constraints[place].muted = true;
        let constraint = self.aimed(index, old.clone(), settings, time);
        self.document.clips[index].constraints[place].muted = old.muted;
        self.change_clip(clip, |clip| {
            clip.constraints[place] = constraint?;
            Ok(())
        })
    }

    /// With a `time`, it is anchored in the pose of that time.
    fn aimed(
        &self,
        clip: usize,
        old: Constraint,
        settings: &ConstraintSettings,
        time: Option<f32>,
    ) -> Outcome<Constraint> {
        let document = &*self.document;
        let node = |wanted: &Option<Option<Ref>>, old: Option<NodeId>| {
            wanted
                .as_ref()
                .map_or(Ok(old), |it| it.as_ref().map(|node| node.node(document)).transpose())
        };
        let mut own = Constraint {
            during: settings.during.unwrap_or(old.during),
            ease: settings.ease.unwrap_or(old.ease),
            chain: settings.chain.unwrap_or(old.chain),
            target: node(&settings.target, old.target)?,
            pole: node(&settings.pole, old.pole)?,
            axis: settings.axis.or(old.axis),
            muted: settings.muted.unwrap_or(old.muted),
            ..old
        };
        own.check(document)?;
        if let Some(time) = time {
            let moment = Moment::new(Playing::Clip(clip), key_time(time)?.into());
            let mut pose = Poser::new(document).seek(document, &moment).clone();
            anchor(
                document,
                &Rig::new(document),
                &Posture::of(&document.nodes, &mut pose),
                &mut own,
                settings.flat,
            );
        }
        own.position = settings.position.unwrap_or(own.position);
        own.rotation = settings.rotation.unwrap_or(own.rotation);
        own.check(document).map(|()| own)
    }

    pub(super) fn set_limits(&mut self, node: &Ref, limits: Option<Limits>) -> Outcome {
        limits.as_ref().map(Limits::check).transpose()?;
        self.change_node(node.node(self.document)?, |node| node.limits = limits.map(Box::new));
        Ok(())
    }

    pub(super) fn reach(&mut self, clip: &Ref, time: f32, wanted: &Reaching) -> Outcome {
        let (document, time) = (&*self.document, f64::from(key_time(time)?));
        let (clip, node, rig) =
            (clip.clip(document)?, wanted.node.node(document)?, Rig::new(document));
        let pins = wanted.pins.iter().map(|pin| pin.node(document)).collect::<Outcome<Vec<_>>>()?;
        let rotation = wanted.rotation.map(|it| unit_quaternion(&it)).transpose()?;
        let goal =
            Goal { position: wanted.position.into(), rotation, pole: wanted.pole.map(Vec3::from) };
        if !goal.position.is_finite() || !goal.pole.is_none_or(Vec3::is_finite) {
            return Err("\"position\" and \"pole\" must be within ±3.4e38".into());
        }
        let reacher =
            rig.reacher(node, wanted.chain.unwrap_or_else(|| rig.usual_chain(node)), &pins);
        let mut pose =
            Poser::new(document).seek(document, &Moment::new(Playing::Clip(clip), time)).clone();
        let (before, owner) = (pose.locals.clone(), &document.clips[clip]);
        reacher.reach(&mut Posture::of(&document.nodes, &mut pose), goal, |_| 1.0);
        let time = owner.layer_time(time);
        let keys = Vec::from_iter(reacher.properties().into_iter().filter_map(|property| {
            let node = property.node()?;
            let own = Transform::from_values(node, |it| owner.value(document, it, time));
            let changed = own.changed(before[node], pose.locals[node]).values(node).into_iter();
            changed
                .zip(own.values(node))
                .find(|((it, new), (_, old))| *it == property && it.differs(new, old))
                .map(|it| it.0)
        }));
        keys.into_iter().try_for_each(|(property, value): (Property, _)| {
            self.key(clip, property, None, time.max(0.0) as f32, &value)
        })
    }
}

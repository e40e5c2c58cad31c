//! How joints follow a node that is dragged.

use std::collections::BTreeSet;

use glam::Vec3;
use inbetween_core::{
    NodeId, Pose, Property, Transform,
    ik::{Chain, Goal, Limb, Posture, Reacher, Rig},
};

use super::{Session, Setting};

/// More skeletons than this get grips only while one of their nodes is selected.
const MOST_SKELETONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grip {
    End,
    Foot,
    Middle,
    Hips,
}

/// Each skeleton's top, and what it can be dragged by.
type Grips = Vec<(NodeId, Vec<(NodeId, Grip)>)>;

pub(crate) struct Posing {
    /// Without it, what suits each node.
    pub(crate) chain: Option<Chain>,
    pub(crate) pins: BTreeSet<NodeId>,
    pub(crate) pins_feet: bool,
    /// With the count of changes to the document's objects that they were found at.
    grips: Option<(u64, Grips)>,
}

impl Default for Posing {
    fn default() -> Self {
        Self { chain: None, pins: BTreeSet::new(), pins_feet: true, grips: None }
    }
}

/// One drag, from the pose that it began in.
pub(crate) struct Dragging {
    node: NodeId,
    reacher: Reacher,
    /// The limb that swings about its ends, if the node is a knee or an elbow.
    swung: Option<Limb>,
    /// Whether the end stays turned as it is, as a foot does.
    keeps_turn: bool,
    pose: Pose,
    /// All that it may change, each with its node's own transform and angles at the start.
    subjects: Vec<(Property, NodeId, Transform, Vec3)>,
}

impl Session {
    /// Finds the grips again if they are out of date.
    pub(crate) fn find_grips(&mut self) {
        if self.posing.grips.as_ref().is_some_and(|(structure, _)| *structure == self.structure) {
            return;
        }
        let document = self.document();
        let (rig, shown) =
            (Rig::new(&document), BTreeSet::from_iter(document.scene_nodes(self.scene)));
        let grips = |top: NodeId| {
            let limbs = rig.limbs(top);
            let hips = limbs.first().map(|(limb, _)| (rig.hips(limb.root), Grip::Hips));
            let ends = limbs.iter().flat_map(|&(limb, end)| {
                [
                    (limb.middle, Grip::Middle),
                    (end, if rig.is_foot(end) { Grip::Foot } else { Grip::End }),
                ]
            });
            (top, ends.chain(hips).collect())
        };
        let skeletons = rig.skeletons().filter(|top| shown.contains(top));
        self.posing.grips = Some((self.structure, skeletons.map(grips).collect()));
    }

    pub(crate) fn grips(&self) -> Vec<(NodeId, Grip)> {
        let Some((_, all)) = self.posing.grips.as_ref().filter(|it| it.0 == self.structure) else {
            return Vec::new();
        };
        let document = self.stage.document();
        let is_shown = |top: NodeId| {
            let is_chosen =
                self.focus.selection().any(|node| document.ancestry(node).any(|it| it == top));
            (is_chosen || all.len() <= MOST_SKELETONS)
                && !document.ancestry(top).any(|it| self.focus.hidden.contains(&it))
        };
        all.iter().filter(|(top, _)| is_shown(*top)).flat_map(|(_, grips)| grips).copied().collect()
    }

    pub(crate) fn is_pinned(&self, node: NodeId, grip: Option<Grip>) -> bool {
        self.posing.pins.contains(&node) || self.posing.pins_feet && grip == Some(Grip::Foot)
    }

    /// Pins the selection, or if it is all pinned, lets it go.
    pub(crate) fn toggle_pins(&mut self) {
        self.find_grips();
        let feet = self.grips().into_iter().filter(|it| it.1 == Grip::Foot).map(|it| it.0);
        let (feet, chosen) =
            (BTreeSet::from_iter(feet), BTreeSet::from_iter(self.focus.selection()));
        if !feet.is_disjoint(&chosen) && std::mem::take(&mut self.posing.pins_feet) {
            self.posing.pins.extend(feet);
        }
        let pins = &mut self.posing.pins;
        *pins = if chosen.is_subset(pins) { &*pins - &chosen } else { &*pins | &chosen };
    }

    pub(crate) fn begin_dragging(&self, node: NodeId) -> Dragging {
        let (rig, Posing { chain, pins, pins_feet, .. }) =
            (Rig::new(self.stage.document()), &self.posing);
        let pins = Vec::from_iter(
            pins.iter().copied().chain(rig.feet(node).into_iter().filter(|_| *pins_feet)),
        );
        let swung =
            rig.bent_by(node).filter(|_| matches!(chain, None | Some(Chain::Limb | Chain::Body)));
        let (node, chain) = match swung {
            Some(limb) => (limb.end, Chain::Limb),
            None => (node, chain.unwrap_or_else(|| rig.usual_chain(node))),
        };
        let reacher = rig.reacher(node, chain, &pins);
        let subject = |property: Property| {
            let node = property.node()?;
            Some((
                property,
                node,
                self.transform(node),
                Vec3::from_slice(&self.value(Property::Rotation(node))),
            ))
        };
        Dragging {
            subjects: reacher.properties().into_iter().filter_map(subject).collect(),
            keeps_turn: swung.is_some() || rig.is_foot(node),
            pose: self.stage.pose().clone(),
            node,
            reacher,
            swung,
        }
    }
}

impl Dragging {
    /// The values that take the node some way from where it began.
    pub(crate) fn settings(&self, session: &Session, by: Vec3) -> Vec<Setting> {
        let mut pose = self.pose.clone();
        let mut posture = Posture::of(&session.stage.document().nodes, &mut pose);
        // A straight limb's middle is on the line between its ends, so the pole starts a little way out.
        let pole = self
            .swung
            .map(|limb| posture.position(limb.middle).lerp(limb.pole(&posture), 0.05) + by);
        let goal = Goal {
            position: posture.position(self.node) + if pole.is_some() { Vec3::ZERO } else { by },
            rotation: self.keeps_turn.then(|| posture.rotation(self.node)),
            pole,
        };
        self.reacher.reach(&mut posture, goal, |_| 1.0);
        let setting = |&(property, node, own, angles): &(Property, NodeId, Transform, Vec3)| {
            let new = own.changed(self.pose.locals[node], pose.locals[node]);
            if let Property::Translation(_) = property {
                let moves = property.differs(new.translation.as_ref(), own.translation.as_ref());
                return moves.then(|| (property, None, new.translation.to_array().into()));
            }
            let turns = property.differs(&new.rotation.to_array(), &own.rotation.to_array());
            turns.then(|| {
                (property, None, session.order(node).angles(new.rotation, angles).to_array().into())
            })
        };
        self.subjects.iter().filter_map(setting).collect()
    }
}

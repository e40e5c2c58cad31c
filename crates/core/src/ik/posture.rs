//! A pose that is changed in the world's terms.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use crate::{Node, NodeId, Pose, Transform};

/// Every node's own transform and its place in the world, kept in step with each other.
#[derive(Debug)]
pub struct Posture<'a> {
    pub nodes: &'a [Node],
    pub locals: &'a mut [Transform],
    pub worlds: &'a mut [Affine3A],
}

impl<'a> Posture<'a> {
    pub fn of(nodes: &'a [Node], pose: &'a mut Pose) -> Self {
        Self { nodes, locals: &mut pose.locals, worlds: &mut pose.worlds }
    }

    pub fn position(&self, node: NodeId) -> Vec3 {
        self.worlds[node].translation.into()
    }

    /// How a node is turned in the world, whatever its scale.
    pub fn rotation(&self, node: NodeId) -> Quat {
        Transform::nearest(self.worlds[node]).rotation
    }

    pub fn parent_world(&self, node: NodeId) -> Affine3A {
        self.nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| self.worlds[parent])
    }

    /// Places a node and everything below it again, once its own transform has changed.
    pub fn refresh(&mut self, node: NodeId) {
        let (nodes, mut pending) = (self.nodes, vec![node]);
        while let Some(node) = pending.pop() {
            self.worlds[node] = self.parent_world(node) * self.locals[node].matrix();
            pending.extend(&nodes[node].children);
        }
    }

    /// Turns a node about its origin by a rotation of the world.
    pub fn turn(&mut self, node: NodeId, turn: Quat) {
        let rotation = in_frame(self.parent_world(node).matrix3, turn) * self.locals[node].rotation;
        self.locals[node].rotation = rotation.normalize();
        self.refresh(node);
    }

    /// Turns a node until its [`rotation`](Self::rotation) is the one given.
    pub fn orient(&mut self, node: NodeId, rotation: Quat) {
        self.turn(node, rotation * self.rotation(node).conjugate());
    }

    /// Moves a node by an offset in the world.
    pub fn shift(&mut self, node: NodeId, offset: Vec3) {
        let own = self.parent_world(node).inverse().transform_vector3(offset);
        if own.is_finite() {
            self.locals[node].translation += own;
            self.refresh(node);
        }
    }
}

/// A rotation of the world, as the same in a frame, however that is scaled or mirrored.
pub(crate) fn in_frame(frame: Mat3A, turn: Quat) -> Quat {
    let axis = Vec3A::from(turn.xyz());
    // An axis of rotation is carried by the cofactors, so that a mirror reverses it.
    let own = (frame.transpose() * axis * frame.determinant().signum()).normalize_or_zero();
    Quat::from_vec4((own * axis.length()).extend(turn.w).normalize_or(glam::Vec4::W))
}

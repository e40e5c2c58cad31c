//! Where a body's mass is.
//!
//! Each segment is six equal points, set so that they have its centre and its inertia. Every sum over
//! the body is then a sum over points.

use glam::{Affine3A, Mat3, Vec3};
use inbetween_core::{Document, NodeId, Part, Poser};

use crate::{Humanoid, Take, moved::moved_joints};

/// A point of a node, with its share of the whole mass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lump {
    pub(super) node: NodeId,
    offset: Vec3,
    pub(super) share: f32,
}

/// What the masses were worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Table,
    Mesh,
    Bones,
}

impl Model {
    pub fn label(self) -> &'static str {
        match self {
            Self::Table => "de Leva's table for a man",
            Self::Mesh => "the bulk of its mesh",
            Self::Bones => "the lengths of its bones",
        }
    }
}

/// Per cent of the body's mass, and then in lengths of the segment: its centre from the end nearer the
/// hips, and its radii of gyration across and along it.
///
/// De Leva, "Adjustments to Zatsiorsky-Seluyanov's segment inertia parameters", 1996, for men. The two
/// radii across a segment are averaged.
type Row = [f32; 4];
const TRUNK: Row = [43.46, 0.486, 0.317, 0.169];
const HEAD: Row = [6.94, 0.500, 0.309, 0.261];
const ARM: [Row; 3] =
    [[2.71, 0.577, 0.277, 0.158], [1.62, 0.457, 0.271, 0.121], [0.61, 0.790, 0.571, 0.401]];
const LEG: [Row; 3] =
    [[14.16, 0.410, 0.329, 0.149], [4.33, 0.440, 0.249, 0.102], [1.37, 0.442, 0.251, 0.124]];
/// In lengths of a leg, for the segments whose far end a rig need not have.
const TRUNK_LENGTH: f32 = 0.70;
const HEAD_LENGTH: f32 = 0.28;
const HAND_LENGTH: f32 = 0.10;
const FOOT_LENGTH: f32 = 0.30;

impl Lump {
    pub(super) fn place(&self, worlds: &[Affine3A]) -> Vec3 {
        worlds[self.node].transform_point3(self.offset)
    }
}

struct Builder<'a> {
    worlds: &'a [Affine3A],
    lumps: Vec<Lump>,
}

impl Builder<'_> {
    /// Six points at the ends of three axes. The first two go on their own nodes, the rest on the middle one.
    fn add(&mut self, nodes: [NodeId; 3], mass: f32, centre: Vec3, axes: [Vec3; 3]) {
        let points = axes.into_iter().flat_map(|axis| [centre - axis, centre + axis]);
        for (point, node) in points.zip([0, 2, 1, 1, 1, 1].map(|it| nodes[it])) {
            let offset = self.worlds[node].inverse().transform_point3(point);
            if offset.is_finite() && mass.is_normal() {
                self.lumps.push(Lump { node, offset, share: mass });
            }
        }
    }

    fn segment(
        &mut self,
        nodes: [NodeId; 3],
        [mass, centre, across, along]: Row,
        from: Vec3,
        span: Vec3,
    ) {
        let (u, v) = span.normalize_or(Vec3::Y).any_orthonormal_pair();
        let radius = 1.5f32.sqrt() * along * span.length();
        let half = (3.0 * across * across - 1.5 * along * along).sqrt();
        self.add(nodes, mass, from + span * centre, [span * half, u * radius, v * radius]);
    }

    fn human(&mut self, body: &Humanoid) {
        let (worlds, leg) = (self.worlds, body.leg_length);
        let at = |node: NodeId| Vec3::from(worlds[node].translation);
        let (base, chest) = (body.centre(worlds), body.spine.last().copied().unwrap_or(body.hips));
        let shoulders = Vec::from_iter(body.arms.iter().flatten().map(|arm| at(arm.shoulder)));
        // The seventh vertebra of the neck is a little above the shoulder joints.
        let top = match (&shoulders[..], body.neck.first().copied().or(body.head)) {
            (&[left, right], _) => base.lerp(left.midpoint(right), 1.17),
            (_, Some(neck)) => at(neck),
            _ => base + (at(chest) - base).normalize_or(Vec3::Y) * TRUNK_LENGTH * leg,
        };
        let below_middle =
            |&&joint: &&NodeId| (at(joint) - base.midpoint(top)).dot(top - base) < 0.0;
        let waist = body.spine.iter().rfind(below_middle).copied().unwrap_or(body.hips);
        self.segment([body.hips, waist, chest], TRUNK, base, top - base);
        let head = (top - base).normalize_or(Vec3::Y) * HEAD_LENGTH * leg;
        self.segment([body.head.unwrap_or(chest); 3], HEAD, top, head);
        for arm in body.arms.iter().flatten() {
            let ([shoulder, elbow, wrist], lower) =
                (arm.points(worlds), arm.elbow.unwrap_or(arm.shoulder));
            self.segment([arm.shoulder; 3], ARM[0], shoulder, elbow - shoulder);
            self.segment([lower; 3], ARM[1], elbow, wrist - elbow);
            let hand = (wrist - elbow).normalize_or_zero() * HAND_LENGTH * leg;
            self.segment([arm.wrist.unwrap_or(lower); 3], ARM[2], wrist, hand);
        }
        for own in &body.legs {
            let [hip, knee, ankle] = own.points(worlds);
            self.segment([own.hip; 3], LEG[0], hip, knee - hip);
            self.segment([own.knee.unwrap_or(own.hip); 3], LEG[1], knee, ankle - knee);
            let toward = own.toe.and_then(|toe| (at(toe) - ankle).try_normalize());
            let foot = toward.unwrap_or(body.facing(worlds)) * FOOT_LENGTH * leg;
            self.segment([own.foot; 3], LEG[2], ankle - 0.2 * foot, foot);
        }
    }

    /// The surface that each node carries stands for a solid with the same spread.
    fn mesh(&mut self, document: &Document, joints: &[NodeId]) {
        let mut is_body = vec![false; document.nodes.len()];
        document.descend(joints).for_each(|node| is_body[node] = true);
        // Area, and its first and second moments about the node.
        let mut sums = vec![(0.0, Vec3::ZERO, Mat3::ZERO); is_body.len()];
        let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
        for part in Part::of_scene(document, document.default_scene) {
            let (geometry, skin) =
                (part.geometry(document), part.skin.map(|it| &document.skins[it]));
            for corners in geometry.triangles() {
                let owner = |skin: &inbetween_core::Skin| {
                    let pulls = geometry.influences_on(corners[0] as usize);
                    let joint = pulls.max_by(|a, b| a.1.total_cmp(&b.1))?.0;
                    Some((skin.joints[joint], skin.inverse_binds[joint]))
                };
                let (node, bind) = skin.and_then(owner).unwrap_or((part.node, Affine3A::IDENTITY));
                let matrix =
                    Affine3A { translation: glam::Vec3A::ZERO, ..self.worlds[node] } * bind;
                let [a, b, c] = corners
                    .map(|it| matrix.transform_point3(geometry.positions[it as usize].into()));
                let (area, sum) = ((b - a).cross(c - a).length(), &mut sums[node]);
                let second = outer(a) + outer(b) + outer(c) + outer(a + b + c);
                *sum = (
                    sum.0 + area,
                    sum.1 + (a + b + c) * area / 3.0,
                    sum.2 + second * (area / 12.0),
                );
            }
        }
        for (node, (area, first, second)) in sums.into_iter().enumerate().filter(|it| is_body[it.0])
        {
            let (mean, origin) = (first / area, Vec3::from(self.worlds[node].translation));
            // A solid ball has three fifths of the spread of its skin.
            let axes = square_root((second * (1.0 / area) - outer(mean)) * 0.6 * 3.0);
            let volume = axes[0].x * axes[1].y * axes[2].z;
            self.add([node; 3], volume, origin + mean, axes);
        }
    }

    /// Rods of one thickness. A bone that stretches, as one from a root that stays behind does, is none.
    fn bones(&mut self, document: &Document, take: &Take, joints: &[NodeId]) {
        for &joint in joints {
            let Some(parent) = document.nodes[joint].parent.filter(|it| joints.contains(it)) else {
                continue;
            };
            let span = |frame: usize| take.position(frame, joint) - take.position(frame, parent);
            let length = span(0).length();
            if (0..take.frames()).all(|frame| (span(frame).length() - length).abs() <= 0.2 * length)
            {
                self.segment(
                    [parent; 3],
                    [length, 0.5, 0.3, 0.1],
                    take.position(0, parent),
                    span(0),
                );
            }
        }
    }
}

/// Columns whose outer products add up to a covariance, by Cholesky. A flat one is given a little depth.
fn square_root(spread: Mat3) -> [Vec3; 3] {
    let least = 1e-3 * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z);
    let first = spread.x_axis / spread.x_axis.x.max(least).sqrt();
    let rest = (spread.y_axis - first * first.y).with_x(0.0);
    let second = rest / rest.y.max(least).sqrt();
    let third = (spread.z_axis.z - first.z * first.z - second.z * second.z).max(least).sqrt();
    [
        first.with_x(first.x.max(least.sqrt())),
        second.with_y(second.y.max(least.sqrt())),
        Vec3::Z * third,
    ]
}

pub(super) fn lumps(
    document: &Document,
    clip: usize,
    take: &Take,
    body: Option<&Humanoid>,
) -> Result<(Vec<Lump>, Model), String> {
    let (rest, joints) = (Poser::new(document), moved_joints(document, &[clip]));
    let worlds =
        if body.is_some_and(|body| body.stands) { &rest.pose().worlds } else { take.worlds(0) };
    let (mut builder, mut model) = (Builder { worlds, lumps: Vec::new() }, Model::Table);
    body.into_iter().for_each(|body| builder.human(body));
    if builder.lumps.is_empty() {
        builder.mesh(document, &crate::moved::topmost(document, &joints));
        model = Model::Mesh;
    }
    if builder.lumps.is_empty() {
        builder.bones(document, take, &joints);
        model = Model::Bones;
    }
    let (mut lumps, total) =
        (builder.lumps.clone(), builder.lumps.iter().map(|it| it.share).sum::<f32>());
    lumps.iter_mut().for_each(|lump| lump.share /= total);
    if lumps.is_empty() {
        return Err("the clip moves no skeleton and no mesh, so there is no body to weigh".into());
    }
    Ok((lumps, model))
}

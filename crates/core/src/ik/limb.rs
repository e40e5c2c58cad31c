//! Two-bone IK, in closed form.

use glam::{Affine3A, Quat, Vec3};

use super::Posture;
use crate::NodeId;

/// The last share of a limb's length, which it is usually only eased into.
pub const SOFTNESS: f32 = 0.02;

/// The sine of the bend below which a limb counts as straight, and its own plane says little.
const STRAIGHT: f32 = 0.06;

/// An arm or a leg. Each joint is above the next, though there may be others between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    pub root: NodeId,
    pub middle: NodeId,
    pub end: NodeId,
    /// Where the middle joint goes when the straight limb bends, in the frame of the root.
    bulge: Vec3,
}

/// How far a limb is to reach. Past `start` it slows down, and never quite straightens: the knee's
/// angle has an infinite slope at full reach, which shows as a pop.
fn softened(wanted: f32, start: f32, length: f32) -> f32 {
    let room = length - start;
    if wanted <= start || room <= 0.0 {
        return wanted.min(start);
    }
    length - room * (-(wanted - start) / room).exp()
}

/// The least turn from one direction to another. Unlike glam's, it is exact for tiny angles.
pub fn swing(from: Vec3, to: Vec3) -> Quat {
    let normal = from.cross(to);
    let spare = || from.try_normalize().map_or(Vec3::X, |from| from.any_orthonormal_vector());
    let axis = normal.try_normalize().unwrap_or_else(spare);
    Quat::from_axis_angle(axis, normal.length().atan2(from.dot(to)))
}

impl Limb {
    /// `toward` is where the knee or the elbow points when it bends, in the world of `posture`.
    pub fn new(posture: &Posture, joints: [NodeId; 3], toward: Vec3) -> Self {
        Self::resting(posture.worlds[joints[0]], joints, toward)
    }

    /// The same, given only where its root is.
    pub(super) fn resting(frame: Affine3A, [root, middle, end]: [NodeId; 3], toward: Vec3) -> Self {
        Self {
            root,
            middle,
            end,
            bulge: frame.inverse().transform_vector3(toward).normalize_or_zero(),
        }
    }

    pub(super) fn ending_at(self, end: NodeId) -> Self {
        Self { end, ..self }
    }

    /// A point that the middle joint points at, a limb's length away.
    pub fn pole(&self, posture: &Posture) -> Vec3 {
        let [upper, lower] = self.bones(posture);
        let out = (upper + lower).cross(self.hinge(posture)).normalize_or_zero();
        posture.position(self.middle) + out * self.length(posture)
    }

    fn bones(&self, posture: &Posture) -> [Vec3; 2] {
        let [root, middle, end] = [self.root, self.middle, self.end].map(|it| posture.position(it));
        [middle - root, end - middle]
    }

    pub fn length(&self, posture: &Posture) -> f32 {
        self.bones(posture).iter().map(|bone| bone.length()).sum()
    }

    /// The axis about which the lower bone turns to bend further.
    pub fn hinge(&self, posture: &Posture) -> Vec3 {
        let [upper, lower] = self.bones(posture).map(Vec3::normalize_or_zero);
        let bulge = posture.worlds[self.root].transform_vector3(self.bulge);
        let usual = bulge.cross(upper).try_normalize();
        let usual = usual.unwrap_or_else(|| upper.normalize_or(Vec3::Y).any_orthonormal_vector());
        let own = upper.cross(lower);
        // It fades out smoothly, so that a limb which is well bent keeps to its own plane.
        let lean = 4.0 * STRAIGHT * (-(own.length() / (3.0 * STRAIGHT)).powi(2)).exp();
        (own + usual * lean).normalize_or(usual)
    }

    /// Bends and swings the limb until its end is at `target`, or as near as it goes. With a `pole`,
    /// the middle joint points at that; without, the limb turns as little as it can. The end turns
    /// with the lower bone. Reaching for where the end already is changes nothing, however straight
    /// the limb: `softness` applies only beyond that.
    pub fn reach(&self, posture: &mut Posture, target: Vec3, pole: Option<Vec3>, softness: f32) {
        let (root, [upper, lower]) = (posture.position(self.root), self.bones(posture));
        let length = upper.length() + lower.length();
        if !target.is_finite() || upper.length().min(lower.length()) <= 1e-6 * length {
            return;
        }
        let (hinge, now) = (self.hinge(posture), (upper + lower).length());
        let wanted = softened(target.distance(root), now.max(length * (1.0 - softness)), length);
        // Turning the lower bone by an angle makes upper·lower = fixed + amplitude cos(angle + bent).
        let [upper, lower, axis] = [upper, lower, hinge].map(|it| it.as_dvec3());
        let fixed = upper.dot(axis) * lower.dot(axis);
        let (cosine, sine) = (upper.dot(lower) - fixed, axis.dot(upper.cross(lower)));
        let change = (f64::from(wanted).powi(2) - f64::from(now).powi(2)) / 2.0;
        let (bent, amplitude) = (sine.atan2(cosine), cosine.hypot(sine).max(1e-30));
        let flexed = ((cosine + change) / amplitude).clamp(-1.0, 1.0).acos();
        // A knee that is bent a little the wrong way comes through straight without a jump.
        let behind = (bent.abs() - bent) * (-((flexed - bent.abs()).max(0.0) / 0.05)).exp();
        let angle = if bent < 0.0 && flexed < -bent { -flexed } else { flexed - behind } - bent;
        posture.turn(self.middle, Quat::from_axis_angle(hinge, angle as f32));

        let [upper, lower] = self.bones(posture);
        let mut turn = swing(upper + lower, target - root);
        if let Some((pole, line)) = pole.zip((target - root).try_normalize()) {
            let out = (turn * (upper + lower).cross(hinge)).reject_from_normalized(line);
            let to = (pole - root).reject_from_normalized(line);
            let twist = line.dot(out.cross(to)).atan2(out.dot(to));
            turn = Quat::from_axis_angle(line, twist) * turn;
        }
        posture.turn(self.root, turn);
    }
}

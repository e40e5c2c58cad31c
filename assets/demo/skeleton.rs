//! Where Pip's joints are.

use glam::Vec3;

use crate::rig::Rig;

pub(super) const HEAD_CENTRE: Vec3 = Vec3::new(0.0, 0.79, 0.02);
pub(super) const HEAD_RADII: Vec3 = Vec3::new(0.30, 0.225, 0.24);

pub(super) struct Skeleton {
    pub(super) rig: Rig,
    pub(super) hips: usize,
    pub(super) chest: usize,
    pub(super) head: usize,
    pub(super) tail: [usize; 4],
    pub(super) scarf: [usize; 2],
    /// Left, which is +X, then right.
    pub(super) sides: [Side; 2],
}

pub(super) struct Side {
    /// The sign of X on this side.
    pub(super) sign: f32,
    /// Shoulder, elbow and wrist.
    pub(super) arm: [usize; 3],
    /// Hip, knee and ankle.
    pub(super) leg: [usize; 3],
    /// Base and middle, from the top gill down.
    pub(super) gills: [[usize; 2]; 3],
}

impl Skeleton {
    pub(super) fn new() -> Self {
        let mut rig = Rig::default();
        let link = |name: &str, x: f32, y: f32, z: f32| (name.to_owned(), Vec3::new(x, y, z));
        let hips = rig.joint("Hips", None, Vec3::new(0.0, 0.30, 0.0));
        let [chest, head] =
            rig.chain(hips, [link("Chest", 0.0, 0.43, 0.0), link("Head", 0.0, 0.60, 0.0)]);
        let tail = [
            ("Tail 1", 0.29, -0.10),
            ("Tail 2", 0.245, -0.24),
            ("Tail 3", 0.24, -0.37),
            ("Tail 4", 0.28, -0.49),
        ];
        let tail = rig.chain(hips, tail.map(|(name, y, z)| link(name, 0.0, y, z)));
        let scarf = rig.chain(
            chest,
            [link("Scarf 1", 0.065, 0.555, 0.150), link("Scarf 2", 0.080, 0.465, 0.178)],
        );
        let sides = [("L", 1.0), ("R", -1.0)].map(|(letter, sign)| {
            let link = |name: &str, x: f32, y: f32, z: f32| {
                link(&format!("{name}.{letter}"), sign * x, y, z)
            };
            let arm = [
                link("Upper arm", 0.125, 0.49, 0.0),
                link("Forearm", 0.235, 0.47, 0.0),
                link("Hand", 0.335, 0.452, 0.0),
            ];
            let leg = [
                link("Thigh", 0.09, 0.25, 0.0),
                link("Shin", 0.098, 0.15, 0.0),
                link("Foot", 0.104, 0.05, 0.0),
            ];
            let (arm, leg) = (rig.chain(chest, arm), rig.chain(hips, leg));
            let gills = [(1, 0.80, 1.0), (2, 0.38, 0.48), (3, -0.04, -0.02)].map(
                |(number, around, rise): (u8, f32, f32)| {
                    let base = HEAD_CENTRE
                        + HEAD_RADII * Vec3::new(around.cos(), around.sin(), -0.2) * 0.9;
                    let middle = base + Vec3::new(rise.cos(), rise.sin(), -0.2) * 0.11;
                    let links = [("", base), (" tip", middle)]
                        .map(|(part, at)| link(&format!("Gill {number}{part}"), at.x, at.y, at.z));
                    rig.chain(head, links)
                },
            );
            Side { sign, arm, leg, gills }
        });
        Self { rig, hips, chest, head, tail, scarf, sides }
    }
}

//! What a flight lacks to be free.
//!
//! Its first and last poses stay, and so do its joints' own motions. The centre of mass goes on the one
//! parabola between its ends. The body as a whole is turned from each frame to the next by as much as
//! makes its angular momentum a constant, and that constant is found by shooting, so that the turns come
//! to nothing by the landing.

use glam::{Mat3, Quat, Vec3};

use super::{masses::Lump, swept};

/// For each frame, a turn about the centre of mass and then a shift.
#[derive(Clone, Debug)]
pub(super) struct Arc {
    pub(super) shifts: Vec<Vec3>,
    pub(super) turns: Vec<Quat>,
}

/// A rotation as an axis whose length is its angle, the short way round.
pub(super) fn axis(turn: Quat) -> Vec3 {
    turn.xyz().normalize_or_zero() * 2.0 * turn.xyz().length().atan2(turn.w.abs()).copysign(turn.w)
}

/// From one shape to the next. Turning the second by R sweeps Σ m a × R b, which is linear in R.
struct Step {
    /// Σ m b aᵀ
    moment: Mat3,
    /// From a change of what is swept to the turn that makes it.
    compliance: Mat3,
}

impl Step {
    fn new(lumps: &[Lump], from: &[Vec3], to: &[Vec3]) -> Self {
        let outer = |((lump, a), &b): ((&Lump, &Vec3), &Vec3)| {
            Mat3::from_cols(b * a.x, b * a.y, b * a.z) * lump.share
        };
        let moment: Mat3 = lumps.iter().zip(from).zip(to).map(outer).sum();
        let trace = moment.x_axis.x + moment.y_axis.y + moment.z_axis.z;
        Self { moment, compliance: (Mat3::IDENTITY * (1.001 * trace) - moment).inverse() }
    }

    /// The turn of the second shape with which the step sweeps as much as is wanted.
    fn turn(&self, wanted: Vec3) -> Quat {
        (0..6).fold(Quat::IDENTITY, |turn, _| {
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(turn) * self.moment;
            let lack = wanted - Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x);
            (Quat::from_scaled_axis((self.compliance * lack).clamp_length_max(0.5)) * turn)
                .normalize()
        })
    }
}

impl Arc {
    /// `gravity` is in metres a frame squared.
    pub(super) fn new(
        lumps: &[Lump],
        centres: &[Vec3],
        shapes: &[Vec<Vec3>],
        gravity: f32,
    ) -> Self {
        let last = centres.len() - 1;
        let shift = |frame: usize| {
            let rise = 0.5 * gravity * (frame * (last - frame)) as f32;
            centres[0].lerp(centres[last], frame as f32 / last as f32) + Vec3::Y * rise
                - centres[frame]
        };
        let steps =
            Vec::from_iter(shapes.windows(2).map(|pair| Step::new(lumps, &pair[0], &pair[1])));
        let shoot = |momentum: Vec3| {
            let mut turns = vec![Quat::IDENTITY];
            for (step, index) in steps.iter().zip(0..) {
                let so_far: Quat = turns[index];
                turns.push((so_far * step.turn(so_far.conjugate() * momentum)).normalize());
            }
            turns
        };
        let miss = |momentum: Vec3| axis(shoot(momentum)[last]);
        // Starting from the mean keeps the number of somersaults.
        let mut momentum =
            shapes.windows(2).map(|it| swept(lumps, &it[0], &it[1])).sum::<Vec3>() / last as f32;
        let nudge = 0.01 / (last as f32 * steps[0].compliance.determinant().abs().cbrt());
        for _ in 0..30 {
            let now = miss(momentum);
            let [x, y, z] = Vec3::AXES.map(|axis| (miss(momentum + axis * nudge) - now) / 0.01);
            // After a whole turn the landing hardly depends on the axis, so the step is damped.
            let slopes = Mat3::from_cols(x, y, z);
            let normal =
                slopes.transpose() * slopes + Mat3::IDENTITY * (0.01 * now.length() + 1e-6);
            let change = normal.inverse() * (slopes.transpose() * now) * nudge / 0.01;
            let mut tries = (0..8).map(|halvings| momentum - change / (1 << halvings) as f32);
            match tries.find(|&it| now.length() > 1e-5 && miss(it).length() < now.length()) {
                Some(better) => momentum = better,
                None => break,
            }
        }
        // If no momentum lands it so, the landing matters more.
        let mut turns = shoot(momentum);
        let left = axis(turns[last]);
        for (frame, turn) in turns.iter_mut().enumerate() {
            let closed = Quat::from_scaled_axis(-left * frame as f32 / last as f32) * *turn;
            *turn = if closed.is_finite() { closed } else { Quat::IDENTITY };
        }
        Self { shifts: (0..=last).map(shift).collect(), turns }
    }
}

//! Where a body of other proportions departs from the actor.

use glam::{Quat, Vec3};

use super::{mimic::Mimic, stance::Stance};
use crate::{
    Take,
    feet::{Feet, fair::Fair, sole::axes},
};

/// What the rig does at a frame that is not quite what the actor does.
pub(super) struct Cue {
    /// Where the point between its hip joints is.
    pub(super) centre: Vec3,
    /// The anatomical axes of its pelvis.
    pub(super) pelvis: Quat,
    /// The share of the actor's tilt that each foot takes.
    pub(super) rolls: [f32; 2],
}

impl Stance<'_> {
    /// The mean height of the ankles when it stands.
    fn ankle_height(&self) -> f32 {
        -self.legs[0].sole.heel.y.midpoint(self.legs[1].sole.heel.y)
    }

    /// The distance between the hip joints, and that from an ankle to its ball, in leg lengths.
    fn levers(&self) -> [f32; 2] {
        let [left, right] = self.body.legs.each_ref().map(|leg| self.rest[leg.hip].translation);
        [left.distance(right), self.legs[0].sole.ball.length()].map(|it| it / self.body.leg_length)
    }
}

impl Mimic<'_> {
    /// One for each frame that is `seen`. `home` is the point of the floor where the rig stands.
    pub(super) fn cues(&self, seen: &Take, steps: &Feet, home: Vec3) -> Vec<Cue> {
        let (actor, rig) = (self.actor, self.rig);
        // It is the ankles' heights that correspond, since feet do not scale as legs do.
        let from = Vec3::Y * (steps.floor + actor.ankle_height());
        let (to, scale) =
            (home + Vec3::Y * rig.ankle_height(), rig.body.leg_length / actor.body.leg_length);
        // Wide hips would magnify each tremor of the pelvis, and long feet each rise of the heel, so
        // they take only as much as moves the leg as far as the actor's.
        let [tremor, roll] =
            [0, 1].map(|it| (1.25 * actor.levers()[it] / rig.levers()[it]).clamp(0.2, 1.0));
        let pelvises =
            Vec::from_iter((0..seen.frames()).map(|it| actor.back.anatomy(seen.worlds(it), 0.0)));
        let [ups, aheads] = [Vec3::Y, Vec3::Z].map(|axis| {
            Fair::smoothed(
                &Vec::from_iter(pelvises.iter().map(|turn| turn * axis)),
                seen.rate,
                0.06,
            )
        });
        let cue = |frame: usize| Cue {
            centre: to + self.heading * (steps.centres[frame] - from) * scale,
            pelvis: axes(ups[frame], aheads[frame]).slerp(pelvises[frame], tremor),
            rolls: [0, 1].map(|side| 1.0 - (1.0 - roll) * steps.nearness(side, frame)),
        };
        (0..seen.frames()).map(cue).collect()
    }
}

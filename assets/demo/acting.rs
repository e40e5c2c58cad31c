//! Pip's clips, each a function of how far through its loop it is.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec3};

use super::skeleton::Skeleton;
use crate::{rig::Frame, surface::ease};

type Act = fn(&mut Actor, f32);

/// Name, length in frames, and motion.
pub(super) const CLIPS: [(&str, u16, Act); 4] =
    [("Wave", 90, wave), ("Walk", 28, walk), ("Jump", 48, jump), ("Idle", 120, idle)];

/// How far a cycle of the walk goes.
pub(crate) const STRIDE: f32 = 0.34;

pub(super) struct Actor<'a> {
    pub(super) skeleton: &'a Skeleton,
    pub(super) frame: &'a mut Frame,
}

/// A sine wave of whole cycles, `lag` of a cycle late.
fn sway(phase: f32, cycles: f32, lag: f32) -> f32 {
    (TAU * (phase * cycles - lag)).sin()
}

/// Rises from 0 to 1 between the first two phases, and falls back between the last two.
fn swell(phase: f32, [start, full, fading, end]: [f32; 4]) -> f32 {
    ease(start, full, phase) - ease(fading, end, phase)
}

impl Actor<'_> {
    /// By radians about X, Y and Z.
    fn turn(&mut self, joint: usize, [x, y, z]: [f32; 3]) {
        self.frame.joints[joint].rotation = Quat::from_euler(EulerRot::YXZ, y, x, z);
    }

    /// Each of the arm's three joints is raised sideways and then swung forward, by radians.
    fn arm(&mut self, side: usize, raised: [f32; 3], forward: [f32; 3]) {
        let side = &self.skeleton.sides[side];
        for ((joint, raised), forward) in side.arm.into_iter().zip(raised).zip(forward) {
            self.frame.joints[joint].rotation = Quat::from_rotation_z(raised * side.sign)
                * Quat::from_rotation_y(-forward * side.sign);
        }
    }

    /// Bends the knee so that the ankle is `offset` from where it rests, whatever the hips do.
    fn foot(&mut self, side: usize, offset: Vec3, toes_down: f32) {
        self.plant(side, offset, Quat::from_rotation_x(toes_down));
    }

    /// The same, with the foot turned any way.
    fn plant(&mut self, side: usize, offset: Vec3, turn: Quat) {
        let (rig, [hip, knee, ankle]) = (&self.skeleton.rig, self.skeleton.sides[side].leg);
        let hips = self.frame.joints[self.skeleton.hips];
        let straight = rig.position(ankle) - rig.position(hip);
        let wanted = hips.matrix().inverse().transform_point3(rig.position(ankle) + offset)
            - self.frame.joints[hip].translation;
        let bend = (wanted.length() / straight.length()).min(1.0).acos();
        let aim = Quat::from_rotation_arc(straight.normalize(), wanted.normalize());
        // The legs are a little splayed, so a knee's hinge is not quite along X.
        let fold =
            |angle: f32| Quat::from_axis_angle(Vec3::X.reject_from(straight).normalize(), angle);
        self.frame.joints[hip].rotation = aim * fold(-bend);
        self.frame.joints[knee].rotation = fold(2.0 * bend);
        self.frame.joints[ankle].rotation = (hips.rotation * aim * fold(bend)).inverse() * turn;
    }

    fn stand(&mut self, shift: Vec3, turn: [f32; 3]) {
        self.frame.joints[self.skeleton.hips].translation += shift;
        self.turn(self.skeleton.hips, turn);
        (0..2).for_each(|side| self.foot(side, Vec3::ZERO, 0.0));
    }

    /// Moves the tail, gills and scarf, each link later than the one before. `wag` and `flap` take
    /// that delay, in links.
    fn follow_through(&mut self, wag: impl Fn(f32) -> f32, flap: impl Fn(f32) -> f32) {
        let skeleton = self.skeleton;
        for (link, joint) in skeleton.tail.into_iter().enumerate() {
            self.turn(joint, [0.5 * flap(link as f32), wag(link as f32), 0.0]);
        }
        for side in &skeleton.sides {
            for (row, gill) in side.gills.into_iter().enumerate() {
                for (link, joint) in gill.into_iter().enumerate() {
                    self.turn(joint, [0.0, 0.0, side.sign * flap(link as f32 + 0.4 * row as f32)]);
                }
            }
        }
        for (link, joint) in skeleton.scarf.into_iter().enumerate() {
            self.turn(
                joint,
                [-0.1 - 0.5 * flap(link as f32).abs(), 0.0, 0.5 * wag(link as f32 + 1.0)],
            );
        }
    }

    fn express(&mut self, blink: f32, grin: f32) {
        self.frame.weights = vec![blink, grin];
    }
}

fn wave(pip: &mut Actor, phase: f32) {
    let up = swell(phase, [0.0, 0.14, 0.76, 0.94]);
    let flutter = |lag: f32| sway(phase, 6.0, lag) * swell(phase, [0.08, 0.2, 0.68, 0.8]);
    let bounce = 0.008 * sway(phase, 3.0, 0.0);
    pip.stand(Vec3::new(0.02 * up, -0.016 + bounce, 0.0), [0.0, 0.22 * up, -0.05 * up]);
    pip.turn(pip.skeleton.chest, [0.0, 0.08 * up, -0.09 * up + 0.02 * flutter(0.0)]);
    let tilt = swell(phase, [0.04, 0.22, 0.78, 1.0]);
    pip.turn(
        pip.skeleton.head,
        [
            -0.08 * tilt + 0.025 * sway(phase, 3.0, 0.15),
            0.1 * tilt,
            -0.12 * tilt + 0.02 * flutter(0.2),
        ],
    );
    pip.arm(0, [-0.8 + 0.25 * up + 4.0 * bounce, -0.2, -0.1], [0.1, 0.35, 0.1]);
    let raised = [
        -0.8 + 1.1 * up + 0.14 * flutter(0.0),
        -0.2 + 0.6 * up + 0.4 * flutter(0.1),
        -0.1 + 0.3 * up + 0.4 * flutter(0.22),
    ];
    pip.arm(1, raised, [0.1 + 0.4 * up, 0.35 - 0.1 * up, 0.1]);
    pip.follow_through(
        |link| 0.1 + 0.26 * sway(phase, 3.0, 0.12 * link),
        |link| 0.13 * sway(phase, 3.0, 0.2 + 0.12 * link),
    );
    pip.express(swell(phase, [0.46, 0.5, 0.64, 0.68]), swell(phase, [0.02, 0.14, 0.78, 0.92]));
}

fn walk(pip: &mut Actor, phase: f32) {
    let stride = sway(phase, 1.0, 0.25);
    let shift =
        Vec3::new(-0.018 * sway(phase, 1.0, 0.0), -0.022 + 0.012 * sway(phase, 2.0, 0.3), 0.0);
    pip.stand(shift, [0.06, -0.14 * stride, 0.05 * sway(phase, 1.0, 0.0)]);
    pip.turn(pip.skeleton.chest, [0.02, 0.24 * stride, -0.04 * sway(phase, 1.0, 0.08)]);
    pip.turn(
        pip.skeleton.head,
        [-0.07 + 0.035 * sway(phase, 2.0, 0.5), -0.08 * stride, 0.05 * sway(phase, 1.0, 0.2)],
    );
    for side in 0..2 {
        // The foot swings forward for half the cycle, then is carried back at a steady speed.
        let own = (phase + 0.5 * side as f32).fract();
        let (lift, ahead) = if own < 0.5 {
            ((TAU * own).sin(), 2.0 * ease(0.0, 0.5, own) - 1.0)
        } else {
            (0.0, 3.0 - 4.0 * own)
        };
        pip.foot(side, Vec3::new(0.0, 0.05 * lift, STRIDE / 4.0 * ahead), -0.6 * lift * ahead);
        let swing = |lag: f32| -sway(own, 1.0, 0.25 + lag);
        pip.arm(
            side,
            [-0.75, -0.15, -0.1],
            [0.55 * swing(0.0), 0.4 + 0.25 * swing(0.08), 0.2 * swing(0.16)],
        );
    }
    pip.follow_through(
        |link| 0.3 * sway(phase, 1.0, 0.35 + 0.12 * link),
        |link| 0.12 * sway(phase, 2.0, 0.55 + 0.14 * link),
    );
    pip.express(0.0, 0.35);
}

/// The walk after some strides along a way, which gives a place and a heading for any number of them.
pub(super) fn travel(pip: &mut Actor, strides: f32, way: impl Fn(f32) -> (Vec3, Quat)) {
    walk(pip, strides.fract());
    let ((at, heading), hips) = (way(strides), &mut pip.frame.joints[pip.skeleton.hips]);
    (hips.translation, hips.rotation) = (at + heading * hips.translation, heading * hips.rotation);
    for side in 0..2 {
        // A foot comes down where the hips will be halfway through its stance, and stays there.
        let lead = 0.5 * side as f32;
        let own = (strides + lead).fract();
        let (swung, lift) = (ease(0.0, 0.5, own), (TAU * own).sin().max(0.0));
        let (at, heading) = way((strides + lead).floor() - lead - 0.25 + swung);
        let ankle = pip.skeleton.rig.position(pip.skeleton.sides[side].leg[2]);
        let toes = Quat::from_rotation_x(-0.6 * lift * (2.0 * swung - 1.0));
        pip.plant(side, at + heading * ankle + Vec3::Y * 0.05 * lift - ankle, heading * toes);
    }
}

fn jump(pip: &mut Actor, phase: f32) {
    const TAKE_OFF: f32 = 0.3;
    const LANDING: f32 = 0.68;
    let flight = |phase: f32| ((phase - TAKE_OFF) / (LANDING - TAKE_OFF)).clamp(0.0, 1.0);
    let height = |phase: f32| 4.0 * flight(phase) * (1.0 - flight(phase));
    let crouch = |phase: f32| {
        swell(phase, [0.02, 0.2, 0.23, TAKE_OFF + 0.01])
            + swell(phase, [LANDING - 0.01, 0.74, 0.76, 0.96])
    };
    let (air, low) = (height(phase), crouch(phase));
    let stretch = 1.0 - 0.13 * low + 0.13 * (TAU * flight(phase)).sin().abs();
    pip.frame.joints[pip.skeleton.hips].scale =
        Vec3::new(stretch.powf(-0.5), stretch, stretch.powf(-0.5));
    pip.stand(Vec3::Y * (0.34 * air - 0.085 * low - 0.008), [0.2 * low - 0.08 * air, 0.0, 0.0]);
    pip.turn(pip.skeleton.chest, [0.1 * low, 0.0, 0.0]);
    pip.turn(pip.skeleton.head, [0.12 * crouch(phase - 0.03) - 0.15 * air, 0.0, 0.0]);
    let cheer = swell(phase, [0.24, 0.4, 0.58, 0.82]);
    for side in 0..2 {
        let tuck = (PI * flight(phase)).sin().powi(2);
        pip.foot(
            side,
            Vec3::new(
                0.03 * tuck * pip.skeleton.sides[side].sign,
                0.34 * air + 0.05 * tuck,
                -0.03 * tuck,
            ),
            0.6 * tuck,
        );
        pip.arm(
            side,
            [-0.8 + 1.15 * cheer, -0.15 + 0.5 * cheer, 0.3 * cheer],
            [0.1 - 0.6 * low + 0.3 * cheer, 0.3, 0.1],
        );
    }
    // Loose parts trail against the body's vertical speed.
    let level = |phase: f32| 0.34 * height(phase) - 0.085 * crouch(phase);
    let drag = |link: f32| {
        (level(phase - 0.08 - 0.02 * link) - level(phase - 0.02 * link))
            * 1.6
            * ease(1.0, 0.9, phase)
    };
    pip.follow_through(|link| 0.1 * sway(phase, 2.0, 0.12 * link), drag);
    pip.express(
        swell(phase, [0.1, 0.18, 0.26, 0.32]) + swell(phase, [0.67, 0.71, 0.77, 0.84]),
        swell(phase, [0.24, 0.36, 0.7, 0.95]),
    );
}

fn idle(pip: &mut Actor, phase: f32) {
    let breath = |lag: f32| sway(phase, 2.0, lag);
    let glance = swell(phase, [0.1, 0.2, 0.36, 0.48]) - swell(phase, [0.5, 0.6, 0.78, 0.92]);
    pip.stand(
        Vec3::new(0.012 * sway(phase, 1.0, 0.0), -0.012 + 0.005 * breath(0.0), 0.0),
        [0.0, 0.06 * glance, 0.0],
    );
    pip.turn(pip.skeleton.chest, [-0.025 * breath(0.05), 0.1 * glance, 0.0]);
    pip.turn(pip.skeleton.head, [0.025 * breath(0.15), 0.35 * glance, -0.08 * glance]);
    (0..2).for_each(|side| {
        pip.arm(
            side,
            [-0.8 + 0.05 * breath(0.1), -0.2 + 0.04 * breath(0.2), -0.1],
            [0.1, 0.35, 0.1],
        )
    });
    pip.follow_through(
        |link| 0.18 * sway(phase, 2.0, 0.12 * link),
        |link| 0.1 * breath(0.15 + 0.12 * link),
    );
    pip.express(
        swell(phase, [0.11, 0.13, 0.14, 0.17]) + swell(phase, [0.49, 0.51, 0.52, 0.55]),
        0.0,
    );
}

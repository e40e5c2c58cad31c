//! Carrying steps that were taken on a level floor over to uneven ground.

use glam::{Quat, Vec3};
use inbetween_core::ik::swing;

use super::{Feet, fair::Fair, runs, sole::Placed};
use crate::Ground;

/// Surfaces more than this far above the last, in leg lengths, are overhead rather than underfoot.
const HIGHEST_STEP: f32 = 0.6;
/// The steepest slope that a foot lies along. What is steeper is the edge of a step.
const STEEPEST: f32 = 0.75;
/// The most room that a swinging foot is given, in leg lengths.
const CLEARANCE: f32 = 0.03;

/// The furthest that a footprint is moved to find level footing, in leg lengths.
const FURTHEST: f32 = 0.25;

/// Where the point of the floor under an ankle goes, and the tilt about it.
#[derive(Clone, Copy)]
struct Footprint {
    from: Vec3,
    to: Vec3,
    tilt: Quat,
    /// It grows with overhang, with what stands close before or behind, and with the move.
    misfit: f32,
}

/// The ground along the way that a body takes.
pub(crate) struct Way<'a> {
    ground: &'a Ground,
    /// The height under the hips at each frame. Beyond the ground's edge, it is level.
    levels: Vec<f32>,
    headroom: f32,
}

impl Way<'_> {
    pub(crate) fn height(&self, frame: usize, point: Vec3) -> f32 {
        let level = self.levels[frame];
        self.ground.height(point.with_y(level + self.headroom)).unwrap_or(level)
    }
}

impl Feet<'_> {
    fn way<'g>(&self, ground: &'g Ground) -> Result<Way<'g>, String> {
        let headroom = HIGHEST_STEP * self.body.leg_length;
        let under = |centre: &Vec3, level: f32| ground.height(centre.with_y(level + headroom));
        let first = self.centres.iter().find_map(|centre| under(centre, self.floor));
        let mut level = first.ok_or("the motion never passes over the ground")?;
        let levels = self.centres.iter().map(|centre| {
            level = under(centre, level).unwrap_or(level);
            level
        });
        Ok(Way { ground, levels: levels.collect(), headroom })
    }

    /// How a foot would lie if it were moved some way `ahead` of where it is at a frame.
    fn footprint(&self, way: &Way, side: usize, frame: usize, ahead: f32) -> Footprint {
        let (foot, sole) = (self.paths[side][frame], &self.soles[side]);
        let (level, length) = (foot.level(), sole.tip.z - sole.heel.z);
        let ankle = foot.ankle + level * Vec3::Z * ahead;
        let forward = |share: f32| sole.heel.z + share * length;
        let height = |x: f32, share: f32| {
            way.height(frame, ankle + level * Vec3::new(x * length, 0.0, forward(share)))
        };
        // Of the slopes of two halves, the gentler is the ground's: the other may hold an edge.
        let slope = |[a, b, c]: [f32; 3], run: f32| {
            let gentler = (b - a).max((c - b).min(0.0)).min((c - b).max(0.0)) / run;
            if gentler.abs() <= STEEPEST { gentler } else { 0.0 }
        };
        let along = slope([0.0, 0.5, 1.0].map(|share| height(0.0, share)), 0.5 * length);
        let across = slope([-0.2, 0.0, 0.2].map(|x| height(x, 0.5)), 0.2 * length);
        let resting = |share: f32| height(0.0, share) - along * forward(share);
        let under = [0.0, 0.25, 0.5, 0.75, 1.0].map(resting);
        let top = under.into_iter().fold(f32::MIN, f32::max);
        let in_the_way =
            [-0.5, -0.25, 1.25, 1.5, 1.75, 2.0, 2.25].map(|share| resting(share) - top);
        let faults = under.map(|height| top - height).into_iter().chain(in_the_way);
        Footprint {
            from: foot.ankle.with_y(self.floor),
            to: ankle.with_y(top),
            tilt: swing(Vec3::Y, level * Vec3::new(-across, 1.0, -along)),
            misfit: faults.map(|it| (it - CLEARANCE * self.body.leg_length).max(0.0)).sum::<f32>()
                + 0.3 * ahead.abs(),
        }
    }

    /// The step is made longer or shorter, if that keeps it off an edge and clear of a riser.
    fn best_footprint(&self, way: &Way, side: usize, frame: usize) -> Footprint {
        let at = |place: i8| {
            self.footprint(
                way,
                side,
                frame,
                f32::from(place) / 10.0 * FURTHEST * self.body.leg_length,
            )
        };
        (-10..=10)
            .map(at)
            .fold(at(0), |best, next| if next.misfit < best.misfit { next } else { best })
    }

    /// Sets a foot's stances on the ground, and joins them smoothly. Returns how far it has moved.
    fn tread(&mut self, way: &Way, side: usize) -> Vec<Vec3> {
        let [mut shifts, mut tilts] = [(); 2].map(|()| Fair::new(self.frames(), self.rate, 0.1));
        for (frame, level) in way.levels.iter().enumerate() {
            shifts.value(frame, Vec3::Y * (level - self.floor), 0.01);
            tilts.value(frame, Vec3::ZERO, 0.01);
        }
        for run in runs(&self.down(side), true) {
            let flat = run.clone().find(|&frame| self.planted[side][0][frame]).unwrap_or(run.start);
            let still =
                (self.belt[flat] == Vec3::ZERO).then(|| self.best_footprint(way, side, flat));
            for frame in run {
                let Footprint { from, to, tilt, .. } =
                    still.unwrap_or_else(|| self.footprint(way, side, frame, 0.0));
                let ankle = self.paths[side][frame].ankle;
                shifts.fix(frame, to + tilt * (ankle - from) - ankle);
                tilts.fix(frame, tilt.to_scaled_axis());
            }
        }
        let shifts = shifts.solve();
        for ((foot, shift), tilt) in self.paths[side].iter_mut().zip(&shifts).zip(tilts.solve()) {
            *foot = Placed {
                ankle: foot.ankle + shift,
                turn: Quat::from_scaled_axis(tilt) * foot.turn,
            };
        }
        shifts
    }

    /// Lifts a swinging foot over what is in its way. `room` is how far off the floor it was.
    fn clear(&mut self, way: &Way, side: usize, room: &[f32]) {
        let (down, sole) = (self.down(side), &self.soles[side]);
        let mut lifts = Fair::fading(down.len(), self.rate, 0.06);
        let least = Vec::from_iter(self.paths[side].iter().enumerate().map(|(frame, foot)| {
            if down[frame] {
                lifts.fix(frame, Vec3::ZERO);
                return 0.0;
            }
            let room = room[frame].clamp(0.0, CLEARANCE * self.body.leg_length);
            let ([heel, ball], ahead) = (sole.treads(foot), foot.level() * Vec3::Z);
            let tip = ball + ahead * (sole.tip.z - sole.ball.z + room);
            let points = [heel - ahead * room, heel.midpoint(ball), ball, tip];
            points
                .map(|point| way.height(frame, point) + room - point.y)
                .into_iter()
                .fold(0.0, f32::max)
        }));
        self.paths[side]
            .iter_mut()
            .zip(lifts.solve_above(&least))
            .for_each(|(foot, lift)| foot.ankle.y += lift);
    }

    /// Whether the planted feet follow the ground already, far better than they do a level floor.
    pub(crate) fn stand_on(&self, ground: &Ground) -> bool {
        let (mut off_ground, mut off_floor) = (0.0, 0.0);
        for side in 0..2 {
            let planted =
                self.paths[side].iter().zip(self.down(side)).filter(|(_, is_down)| *is_down);
            for (foot, _) in planted {
                let [heel, ball] = self.soles[side].treads(foot);
                let above = |point: Vec3| {
                    let height =
                        ground.height(point + Vec3::Y * HIGHEST_STEP * self.body.leg_length)?;
                    Some((point.y - height).abs())
                };
                if let Some((under_heel, under_ball)) = above(heel).zip(above(ball)) {
                    off_ground += under_heel.min(under_ball);
                    off_floor += (heel.y.min(ball.y) - self.floor).abs();
                }
            }
        }
        off_ground < 0.3 * off_floor
    }

    /// Changes the paths of the feet and the hips to suit the ground.
    pub(crate) fn adapt<'g>(&mut self, ground: &'g Ground) -> Result<Way<'g>, String> {
        let way = self.way(ground)?;
        let [left, right] = [0, 1].map(|side| {
            let room =
                self.paths[side].iter().map(|foot| self.soles[side].bottom(foot) - self.floor);
            let (room, shifts) = (Vec::from_iter(room), self.tread(&way, side));
            self.clear(&way, side, &room);
            shifts
        });
        // The hips keep nearer the lower foot, since a leg can fold but not stretch.
        let shifts = left
            .iter()
            .zip(right)
            .map(|(left, right)| left.midpoint(right) - Vec3::Y * 0.2 * (left.y - right.y).abs());
        let shifts = Fair::smoothed(&Vec::from_iter(shifts), self.rate, 0.12);
        self.centres.iter_mut().zip(shifts).for_each(|(centre, shift)| *centre += shift);
        Ok(way)
    }
}

//! Damped least squares, for chains and for the whole body.
//!
//! It minimises the joints' turns from the pose that it is given, each weighted by a stiffness, plus
//! the goals' misses. A miss costs its square at first and then only its length, so a goal pulls with
//! a bounded force, and a limb eases toward full reach rather than snapping to it. Each step solves
//! for the goals' forces (Buss, "Introduction to Inverse Kinematics", 2004), a system whose size does
//! not depend on the number of joints. A joint is damped by the torque that could bend its path, in
//! the manner of Sugihara, "Solvability-Unconcerned Inverse Kinematics", 2011. No step is ever
//! refused, so the result is a continuous function of the goals.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Goal, Posture, rotation_vector};
use crate::{NodeId, Transform, cholesky};

const MOST_STEPS: usize = 64;
/// A step that turns nothing by more than this many radians is the last.
const SETTLED: f32 = 2e-5;
const LONGEST_STEP: f32 = 0.3;
/// How much of a goal's force still damps the next step. Without it, a pin that is let go of and
/// caught again never settles.
const FORGETTING: f32 = 0.7;
/// How many lengths a radian of a goal's rotation counts as.
const TURN: f32 = 0.4;
/// The last radians before a limit, over which a joint slows down.
const CUSHION: f32 = 0.15;
/// Of the hips, against being moved by one length along each axis. A body would rather crouch than topple.
const SHIFT_STIFFNESS: [f32; 3] = [25.0, 6.0, 25.0];

/// Limits on the rotation vector of `before⁻¹ · rotation · after⁻¹`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub(super) before: Quat,
    pub(super) after: Quat,
    pub(super) min: Vec3,
    pub(super) max: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Freedom {
    Fixed,
    /// So many radians about each axis from where it is.
    Within(f32),
    Limited(Range),
    /// A knee or an elbow, which turns only about the range's X axis.
    Hinge(Range),
}

#[derive(Clone, Debug)]
pub(super) struct Joint {
    pub(super) node: NodeId,
    /// Its place among the joints. Only the first has none.
    pub(super) parent: Option<usize>,
    pub(super) stiffness: f32,
    pub(super) freedom: Freedom,
    /// The effectors at or below it.
    pub(super) carries: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Solver {
    /// Parents first, with every node on the way to an effector.
    pub(super) joints: Vec<Joint>,
    /// The place of each effector among the joints.
    pub(super) effectors: Vec<usize>,
    /// Whether the first joint may move as well as turn.
    pub(super) shifts: bool,
    /// The unit in which misses are measured, in metres.
    pub(super) length: f32,
}

/// A goal, with how it gives way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pull {
    pub(super) goal: Goal,
    /// The miss for each unit of force.
    pub(super) compliance: f32,
    /// The force that it never exceeds.
    pub(super) strength: f32,
}

/// One joint's three unknowns.
struct Unknown {
    range: Range,
    start: Vec3,
    now: Vec3,
    /// What the goals and the spring last asked of it, which says toward which limit it is going.
    urge: Vec3,
}

impl Unknown {
    fn new(freedom: Freedom, rotation: Quat) -> Self {
        let about = |most: f32| Range {
            before: rotation,
            after: Quat::IDENTITY,
            min: Vec3::splat(-most),
            max: Vec3::splat(most),
        };
        let mut range = match freedom {
            Freedom::Fixed => about(0.0),
            Freedom::Within(most) => about(most),
            Freedom::Limited(range) | Freedom::Hinge(range) => range,
        };
        let start = rotation_vector(range.before.conjugate() * rotation * range.after.conjugate());
        // A pose that is past a limit already is not snapped back, but goes no further.
        (range.min, range.max) = (range.min.min(start), range.max.max(start));
        if let Freedom::Hinge(_) = freedom {
            (range.min, range.max) = (start.with_x(range.min.x), start.with_x(range.max.x));
        }
        Self { range, start, now: start, urge: Vec3::ZERO }
    }

    fn rotation(&self) -> Quat {
        self.range.before * Quat::from_scaled_axis(self.now) * self.range.after
    }

    /// The axis in the parent's frame that each unknown turns about.
    fn axes(&self) -> Mat3 {
        let (angle, r) = (self.now.length().max(1e-2), self.now);
        let [a, b] = [(1.0 - angle.cos()) / angle.powi(2), (angle - angle.sin()) / angle.powi(3)];
        let column = |axis: Vec3| {
            self.range.before * (axis + a * r.cross(axis) + b * r.cross(r.cross(axis)))
        };
        Mat3::from_cols(column(Vec3::X), column(Vec3::Y), column(Vec3::Z))
    }

    /// From 1 where it is free to 0 where it is pressed against a limit.
    fn ease(&self, axis: usize) -> f32 {
        let (min, max, now) = (self.range.min[axis], self.range.max[axis], self.now[axis]);
        let upward = 0.5 + 0.5 * (20.0 * self.urge[axis]).clamp(-1.0, 1.0);
        let room = |room: f32| (room / CUSHION).min(1.0);
        upward * room(max - now) + (1.0 - upward) * room(now - min)
    }
}

/// How one unknown moves the goals.
struct Column {
    /// The joint and its axis. The hips' shift is axes 3 to 5.
    joint: usize,
    axis: usize,
    /// Where its numbers are in the shared list, each with its row.
    entries: std::ops::Range<usize>,
    /// The inverse of its stiffness and damping, and what the spring alone would move it by.
    mobility: f32,
    relaxed: f32,
}

/// One solve, under way.
struct Solve<'a> {
    solver: &'a Solver,
    pulls: &'a [Pull],
    unknowns: Vec<Unknown>,
    /// Of the hips, in lengths.
    shift: Vec3,
    base: Affine3A,
    locals: Vec<Transform>,
    worlds: Vec<Affine3A>,
    /// Where each goal's rows start, and last, how many rows there are.
    rows: Vec<usize>,
    /// The most that each goal has pulled with of late.
    forces: Vec<f32>,
    columns: Vec<Column>,
    entries: Vec<(usize, f32)>,
    matrix: Vec<f64>,
    right: Vec<f64>,
}

impl Solver {
    /// `pulls` has one for each effector.
    pub(super) fn solve(&self, posture: &mut Posture, pulls: &[Pull]) {
        let locals = Vec::from_iter(self.joints.iter().map(|joint| posture.locals[joint.node]));
        let unknown =
            |(joint, local): (&Joint, &Transform)| Unknown::new(joint.freedom, local.rotation);
        let mut rows = vec![0];
        for pull in pulls {
            rows.push(rows[rows.len() - 1] + if pull.goal.rotation.is_some() { 6 } else { 3 });
        }
        let mut solve = Solve {
            solver: self,
            unknowns: self.joints.iter().zip(&locals).map(unknown).collect(),
            shift: Vec3::ZERO,
            base: posture.parent_world(self.joints[0].node),
            worlds: vec![Affine3A::IDENTITY; locals.len()],
            forces: vec![0.0; pulls.len()],
            columns: Vec::new(),
            entries: Vec::new(),
            matrix: Vec::new(),
            right: Vec::new(),
            pulls,
            locals,
            rows,
        };
        // A straight limb cannot tell which way to bend, so each starts a little bent.
        let miss = |(pull, &joint): (&Pull, &usize)| {
            pull.goal.position.distance(posture.position(self.joints[joint].node))
        };
        let worst = pulls.iter().zip(&self.effectors).map(miss).fold(0.0, f32::max) / self.length;
        for (joint, unknown) in self.joints.iter().zip(&mut solve.unknowns) {
            if let Freedom::Hinge(range) = joint.freedom {
                unknown.now.x = unknown.now.x.max(range.min.x + (2.0 * worst.sqrt()).min(0.5));
            }
        }
        for _ in 0..MOST_STEPS {
            if solve.step() < SETTLED {
                break;
            }
        }
        if !solve.shift.is_finite() || !solve.unknowns.iter().all(|it| it.now.is_finite()) {
            return;
        }
        for (joint, unknown) in
            self.joints.iter().zip(&solve.unknowns).filter(|(_, it)| it.now != it.start)
        {
            posture.locals[joint.node].rotation = unknown.rotation().normalize();
        }
        posture.refresh(self.joints[0].node);
        if self.shifts {
            posture.shift(self.joints[0].node, solve.shift * self.length);
        }
    }
}

impl Solve<'_> {
    fn place(&mut self) {
        let moved = Affine3A::from_translation(self.shift * self.solver.length) * self.base;
        for (place, joint) in self.solver.joints.iter().enumerate() {
            let local =
                Transform { rotation: self.unknowns[place].rotation(), ..self.locals[place] };
            self.worlds[place] =
                joint.parent.map_or(moved, |parent| self.worlds[parent]) * local.matrix();
        }
    }

    /// Starts the system with the goals' misses and compliances.
    fn measure(&mut self) {
        let size = self.rows[self.pulls.len()];
        self.matrix.clear();
        self.matrix.resize(cholesky::start(size), 0.0);
        self.right.clear();
        for ((pull, &joint), force) in
            self.pulls.iter().zip(&self.solver.effectors).zip(&mut self.forces)
        {
            let world = self.worlds[joint];
            let apart = (pull.goal.position - Vec3::from(world.translation)) / self.solver.length;
            let turn = |wanted: Quat| {
                TURN * rotation_vector(wanted * Transform::nearest(world).rotation.conjugate())
            };
            for miss in [apart].into_iter().chain(pull.goal.rotation.map(turn)) {
                let compliance = pull.compliance + miss.length() / pull.strength;
                *force = force.max(miss.length() / compliance);
                for number in miss.to_array() {
                    self.matrix[cholesky::start(self.right.len() + 1) - 1] = compliance.into();
                    self.right.push(number.into());
                }
            }
        }
    }

    fn differentiate(&mut self) {
        self.columns.clear();
        self.entries.clear();
        let Solver { joints, effectors, length, shifts } = self.solver;
        let triple = |row: usize, numbers: Vec3| (row..).zip(numbers.to_array());
        for (place, (joint, unknown)) in joints.iter().zip(&self.unknowns).enumerate() {
            let frame = Mat3::from(joint.parent.map_or(self.base, |it| self.worlds[it]).matrix3);
            let axes = frame * unknown.axes() * frame.determinant().cbrt().recip();
            let lever = |goal: usize| {
                Vec3::from(
                    self.worlds[effectors[goal]].translation - self.worlds[place].translation,
                ) / length
            };
            let damping: f32 =
                joint.carries.iter().map(|&goal| self.forces[goal] * lever(goal).length()).sum();
            for axis in (0..3).filter(|&axis| unknown.range.min[axis] < unknown.range.max[axis]) {
                let first = self.entries.len();
                for &goal in &joint.carries {
                    self.entries.extend(triple(self.rows[goal], axes.col(axis).cross(lever(goal))));
                    if self.pulls[goal].goal.rotation.is_some() {
                        self.entries.extend(triple(self.rows[goal] + 3, TURN * axes.col(axis)));
                    }
                }
                let mobility = unknown.ease(axis) / (joint.stiffness + damping);
                let relaxed = mobility * joint.stiffness * (unknown.start - unknown.now)[axis];
                self.columns.push(Column {
                    joint: place,
                    axis,
                    entries: first..self.entries.len(),
                    mobility,
                    relaxed,
                });
            }
        }
        for axis in (0..3).filter(|_| *shifts) {
            let first = self.entries.len();
            self.entries.extend(self.rows[..self.pulls.len()].iter().map(|row| (row + axis, 1.0)));
            let (entries, mobility) = (first..self.entries.len(), SHIFT_STIFFNESS[axis].recip());
            self.columns.push(Column {
                joint: 0,
                axis: axis + 3,
                entries,
                mobility,
                relaxed: -self.shift[axis],
            });
        }
    }

    /// Returns the most that it changed an unknown by.
    fn step(&mut self) -> f32 {
        self.place();
        self.measure();
        self.differentiate();
        for column in &self.columns {
            let entries = &self.entries[column.entries.clone()];
            for (place, &(row, own)) in entries.iter().enumerate() {
                self.right[row] -= f64::from(own * column.relaxed);
                let (line, scaled) = (
                    &mut self.matrix[cholesky::start(row)..],
                    f64::from(own) * f64::from(column.mobility),
                );
                entries[..=place]
                    .iter()
                    .for_each(|&(other, number)| line[other] += scaled * f64::from(number));
            }
        }
        cholesky::solve(&mut self.matrix, &mut self.right);
        for (force, &row) in self.forces.iter_mut().zip(&self.rows) {
            *force = (FORGETTING * *force)
                .max(glam::DVec3::from_slice(&self.right[row..]).length() as f32);
        }
        let torque = |column: &Column| {
            self.entries[column.entries.clone()]
                .iter()
                .map(|&(row, own)| f64::from(own) * self.right[row])
                .sum::<f64>() as f32
        };
        let torques = Vec::from_iter(self.columns.iter().map(torque));
        let changes = self
            .columns
            .iter()
            .zip(torques)
            .map(|(it, torque)| (it, torque, it.relaxed + it.mobility * torque));
        let most = changes.clone().fold(0f32, |most, (.., change)| most.max(change.abs()));
        for (&Column { joint, axis, .. }, torque, change) in changes {
            let change = change * (LONGEST_STEP / most).min(1.0);
            if axis >= 3 {
                self.shift[axis - 3] += change;
                continue;
            }
            let Unknown { range, start, now, urge } = &mut self.unknowns[joint];
            urge[axis] = torque + self.solver.joints[joint].stiffness * (*start - *now)[axis];
            now[axis] = (now[axis] + change).max(range.min[axis]).min(range.max[axis]);
        }
        most
    }
}

//! One performer's skeleton and markers: where they are in a pose, and how that changes.

use glam::{DQuat, DVec3};

use super::{
    anatomy::{COUNT, SEGMENTS, lineage},
    landmarks::{Landmark, Place},
};

/// The hips' three shifts and three turns come before the joints' angles.
pub(super) const ROOT_FREEDOMS: usize = 6;

#[derive(Clone)]
pub(super) struct Pose {
    pub(super) position: DVec3,
    pub(super) rotation: DQuat,
    pub(super) angles: [[f64; 3]; COUNT],
}

impl Pose {
    /// Standing at ease, at the origin.
    pub(super) fn usual() -> Self {
        let angles =
            |segment: usize| SEGMENTS[segment].turns.map(|it| it.map_or(0.0, |it| it.usual));
        Self {
            position: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            angles: std::array::from_fn(angles),
        }
    }

    /// A joint's swing as a rotation vector, and its whole rotation, relative to its parent.
    pub(super) fn joint(&self, segment: usize) -> (DVec3, DQuat) {
        let (turns, angles) = (&SEGMENTS[segment].turns, &self.angles[segment]);
        let part = |turn: usize| turns[turn].map_or(DVec3::ZERO, |it| it.axis * angles[turn]);
        let swing = part(0) + part(1);
        (swing, DQuat::from_scaled_axis(swing) * DQuat::from_scaled_axis(part(2)))
    }
}

/// One number of a pose that the fit may change.
#[derive(Clone)]
pub(super) struct Freedom {
    pub(super) segment: usize,
    /// Which of the segment's turns it is. It means nothing for the hips.
    pub(super) turn: usize,
    /// The freedoms that move whatever this one moves, from the first down to itself.
    pub(super) chain: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Site {
    pub(super) landmark: &'static Landmark,
    /// From the joint that carries it, along that joint's axes.
    pub(super) offset: DVec3,
}

#[derive(Clone)]
pub(super) struct Body {
    /// Relative to the standard body: all of it, and each joint's offset from its parent.
    pub(super) size: f64,
    pub(super) scales: [f64; COUNT],
    pub(super) sites: Vec<Site>,
    /// Only joints with a marker on or below them have any.
    pub(super) freedoms: Vec<Freedom>,
    /// The last freedom that moves each segment.
    last: [usize; COUNT],
}

/// How a freedom moves things: a point at `p` has the velocity `spin × p + shift`.
#[derive(Clone, Copy, Default)]
pub(super) struct Twist {
    pub(super) spin: DVec3,
    pub(super) shift: DVec3,
}

impl Twist {
    pub(super) fn at(&self, point: DVec3) -> DVec3 {
        self.spin.cross(point) + self.shift
    }
}

/// A body in a pose, in the world.
pub(super) struct Placed {
    pub(super) origins: [DVec3; COUNT],
    pub(super) rotations: [DQuat; COUNT],
    swings: [DVec3; COUNT],
}

impl Placed {
    pub(super) fn site(&self, site: &Site) -> DVec3 {
        let segment = site.landmark.segment;
        self.origins[segment] + self.rotations[segment] * site.offset
    }
}

impl Body {
    pub(super) fn new(places: &[Place], size: f64) -> Self {
        let landmarks: Vec<_> = places.iter().map(|place| place.landmark()).collect();
        let root = |it: usize| Freedom { segment: 0, turn: 0, chain: (0..=it).collect() };
        let mut freedoms: Vec<_> = (0..ROOT_FREEDOMS).map(root).collect();
        let mut last = [ROOT_FREEDOMS - 1; COUNT];
        for (segment, own) in SEGMENTS.iter().enumerate() {
            let Some(parent) = own.parent else { continue };
            last[segment] = last[parent];
            let is_seen = landmarks.iter().any(|it| lineage(it.segment).any(|it| it == segment));
            for turn in (0..3).filter(|&turn| is_seen && own.turns[turn].is_some()) {
                let chain = [&freedoms[last[segment]].chain[..], &[freedoms.len()]].concat();
                last[segment] = freedoms.len();
                freedoms.push(Freedom { segment, turn, chain });
            }
        }
        let mut body = Self { size, scales: [size; COUNT], sites: Vec::new(), freedoms, last };
        let site = |&landmark| Site { landmark, offset: body.expected(landmark) };
        body.sites = landmarks.iter().map(site).collect();
        body
    }

    /// Where a joint is relative to its parent.
    pub(super) fn offset(&self, segment: usize) -> DVec3 {
        SEGMENTS[segment].offset * self.scales[segment]
    }

    /// The offset that a landmark would have on a body of these proportions.
    pub(super) fn expected(&self, landmark: &Landmark) -> DVec3 {
        let bone = SEGMENTS[landmark.segment].tip.map_or(DVec3::ZERO, |tip| self.offset(tip));
        landmark.along * bone + self.size * landmark.aside
    }

    /// The freedoms that move a segment.
    pub(super) fn chain(&self, segment: usize) -> &[usize] {
        &self.freedoms[self.last[segment]].chain
    }

    pub(super) fn place(&self, pose: &Pose) -> Placed {
        let mut placed = Placed {
            origins: [pose.position; COUNT],
            rotations: [pose.rotation; COUNT],
            swings: [DVec3::ZERO; COUNT],
        };
        for (segment, own) in SEGMENTS.iter().enumerate() {
            let Some(parent) = own.parent else { continue };
            let (above, (swing, rotation)) = (placed.rotations[parent], pose.joint(segment));
            placed.origins[segment] =
                placed.origins[parent] + above * (own.offset * self.scales[segment]);
            (placed.rotations[segment], placed.swings[segment]) = (above * rotation, swing);
        }
        placed
    }

    /// The derivative of every point of the body by each freedom, as [`Self::moved`] changes it.
    pub(super) fn twists(&self, placed: &Placed) -> Vec<Twist> {
        let segments = &**SEGMENTS;
        let twist = |(index, &Freedom { segment, turn, .. }): (usize, &Freedom)| {
            let own = &segments[segment];
            let spin = match (own.parent, own.turns[turn]) {
                (Some(_), Some(it)) if turn == 2 => placed.rotations[segment] * it.axis,
                (Some(parent), Some(it)) => {
                    placed.rotations[parent] * spin_of(placed.swings[segment], it.axis)
                }
                _ if index < 3 => return Twist { spin: DVec3::ZERO, shift: DVec3::AXES[index] },
                _ => DVec3::AXES[index - 3],
            };
            Twist { spin, shift: placed.origins[segment].cross(spin) }
        };
        self.freedoms.iter().enumerate().map(twist).collect()
    }

    /// A pose with an amount added to each freedom. The hips turn about the world's axes from
    /// wherever they are, so no heading or somersault is singular.
    pub(super) fn moved(&self, pose: &Pose, step: &[f64]) -> Pose {
        let turn = DQuat::from_scaled_axis(DVec3::from_slice(&step[3..]));
        let mut angles = pose.angles;
        for (freedom, by) in self.freedoms.iter().zip(step).skip(ROOT_FREEDOMS) {
            angles[freedom.segment][freedom.turn] += by;
        }
        Pose {
            position: pose.position + DVec3::from_slice(step),
            rotation: (turn * pose.rotation).normalize(),
            angles,
        }
    }
}

/// The angular velocity of a rotation whose vector changes at `rate`: the left Jacobian of the
/// exponential map.
fn spin_of(vector: DVec3, rate: DVec3) -> DVec3 {
    let (across, squared) = (vector.cross(rate), vector.length_squared());
    if across.length_squared() < 1e-12 {
        return rate;
    }
    let angle = squared.sqrt();
    let (sin, cos) = angle.sin_cos();
    rate + (1.0 - cos) / squared * across + (angle - sin) / (squared * angle) * vector.cross(across)
}

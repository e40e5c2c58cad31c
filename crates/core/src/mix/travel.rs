//! Root motion: where a clip takes a character over the ground, apart from how it sways on the way.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};

use crate::{
    Clip, Document, Motion, NodeId, Property, Transform, driven_by,
    ik::{Rig, in_frame},
};

/// Samples a second, and the most of them for any clip.
const RATE: f64 = 60.0;
const MOST_SAMPLES: f64 = 100_000.0;
/// Sway is averaged out over about a stride, in seconds.
const STRIDE: f64 = 1.0;
/// A clip travels if it goes further than this share of the skeleton's size.
const FAR: f32 = 0.2;

/// A place on the ground, and a turn about the vertical.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ground {
    pub(crate) position: DVec3,
    pub(crate) heading: f64,
}

impl std::ops::Mul for Ground {
    type Output = Self;

    fn mul(self, next: Self) -> Self {
        let position = self.position + DQuat::from_rotation_y(self.heading) * next.position;
        Self { position, heading: self.heading + next.heading }
    }
}

/// The same angle, from -π to π.
fn wrapped(angle: f64) -> f64 {
    angle - (angle / std::f64::consts::TAU).round() * std::f64::consts::TAU
}

impl Ground {
    /// Of a node that has a rotation at rest.
    pub(crate) fn under(world: Affine3A, rest: Quat) -> Self {
        let turn = Transform::nearest(world).rotation * rest.conjugate();
        let heading = wrapped(2.0 * f64::from(turn.y).atan2(turn.w.into()));
        Self { position: Vec3::from(world.translation).with_y(0.0).as_dvec3(), heading }
    }

    pub(crate) fn inverse(self) -> Self {
        Self {
            position: DQuat::from_rotation_y(-self.heading) * -self.position,
            heading: -self.heading,
        }
    }

    pub(crate) fn lerp(self, other: Self, share: f64) -> Self {
        let heading = self.heading + share * wrapped(other.heading - self.heading);
        Self { position: self.position.lerp(other.position, share), heading }
    }

    /// Itself, a whole number of times over.
    pub(crate) fn repeated(self, times: f64) -> Self {
        let (mut step, mut left) =
            (if times < 0.0 { self.inverse() } else { self }, times.abs() as u64);
        let mut all = Self::default();
        while left > 0 {
            all = if left % 2 == 1 { all * step } else { all };
            (step, left) = (step * step, left / 2);
        }
        all
    }

    pub(crate) fn matrix(self) -> Affine3A {
        Affine3A::from_rotation_translation(
            DQuat::from_rotation_y(self.heading).as_quat(),
            self.position.as_vec3(),
        )
    }

    /// A node's own transform once it has been carried by this, given its parent's place in the world.
    pub(crate) fn carry(self, local: Transform, parent: Affine3A) -> Transform {
        let moved = (parent.inverse() * self.matrix() * parent).transform_point3(local.translation);
        let turn = in_frame(parent.matrix3, DQuat::from_rotation_y(self.heading).as_quat());
        let translation = if moved.is_finite() { moved } else { local.translation };
        Transform { translation, rotation: (turn * local.rotation).normalize(), ..local }
    }
}

/// The node whose travel counts, and all those that must be moved to move the character.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Traveller {
    pub(crate) root: NodeId,
    pub(crate) carriers: Vec<NodeId>,
}

/// A traveller's way over the ground for a part of a clip.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    /// Evenly spaced, at least two.
    places: Vec<Ground>,
    seconds: f64,
}

fn recorded(
    document: &Document,
    rig: &Rig,
    clip: &Clip,
    node: NodeId,
    [from, to]: [f64; 2],
    rate: f64,
) -> Vec<Ground> {
    let (chain, rest) = (Motion::chain(document, clip, node), rig.rotation(node));
    let steps = ((to - from) * rate).ceil().clamp(1.0, MOST_SAMPLES);
    let mut last = Ground::default();
    let place = |step: usize| {
        let time = from + (to - from) * step as f64 / steps;
        last = last.lerp(Ground::under(Motion::world(&chain, time), rest), 1.0);
        last
    };
    (0..=steps as usize).map(place).collect()
}

fn goes_far(places: &[Ground], size: f32) -> bool {
    places
        .iter()
        .any(|place| place.position.distance(places[0].position) > f64::from(FAR * size).max(1e-6))
}

/// A moving average that leaves any steady motion as it is.
fn smoothed(places: &[Ground], reach: usize, repeats: bool) -> Vec<Ground> {
    let (numbers, last) = (|it: Ground| it.position.extend(it.heading), places.len() as isize - 1);
    let (reach, lap) = ((reach as isize).min(last), places[last as usize] * places[0].inverse());
    // Beyond each end it repeats, or else goes on as its own reflection through that end.
    let extended = |place: isize| {
        let end = place.clamp(0, last);
        if repeats && place != end {
            return numbers(
                lap.repeated(place.div_euclid(last) as f64)
                    * places[place.rem_euclid(last) as usize],
            );
        }
        2.0 * numbers(places[end as usize]) - numbers(places[(2 * end - place) as usize])
    };
    let extended = Vec::from_iter((-reach..=last + reach).map(extended));
    let mean = |window: &[glam::DVec4]| {
        let mean = window.iter().sum::<glam::DVec4>() / window.len() as f64;
        Ground { position: mean.truncate(), heading: mean.w }
    };
    extended.windows(2 * reach as usize + 1).map(mean).collect()
}

/// Whether it ends at the speed and on the curve that it starts with.
fn is_cycle(places: &[Ground]) -> bool {
    let last = places.len() - 1;
    let [first, last] = [0, last - 1].map(|step| places[step].inverse() * places[step + 1]);
    first.position.distance(last.position) < 0.03 * first.position.length()
        && (first.heading - last.heading).abs() < 2e-3
}

impl Traveller {
    /// That of a clip, if anything in it goes anywhere. A skeleton comes before a prop.
    pub(crate) fn of(document: &Document, rig: &Rig, clip: &Clip) -> Option<Self> {
        let driven = clip.tracks.iter().filter(|track| !track.muted).flat_map(driven_by);
        let moved =
            driven.filter(|it| matches!(it, Property::Translation(_))).filter_map(Property::node);
        let moved = std::collections::BTreeSet::from_iter(
            moved.filter(|&node| !document.nodes[node].marker),
        );
        let travels = |node: &NodeId| {
            goes_far(
                &recorded(document, rig, clip, *node, [0.0, clip.duration()], 4.0),
                rig.size(*node),
            )
        };
        let travelling = Vec::from_iter(moved.iter().copied().filter(travels));
        let is_top = |node: &NodeId| {
            !document.ancestry(*node).skip(1).any(|it| travelling.binary_search(&it).is_ok())
        };
        let tops = Vec::from_iter(travelling.iter().copied().filter(is_top));
        let root =
            tops.iter().copied().rev().max_by_key(|&node| document.descend(&[node]).count())?;
        let is_joint = document.joint_mask();
        let carriers = tops
            .into_iter()
            .filter(|&it| it == root || is_joint[it] && rig.are_kin(it, root))
            .collect();
        Some(Self { root, carriers })
    }

    /// Where the root stays near one spot, so does its way, however it sways. `repeats` says to treat it
    /// as a cycle even if it does not look like one.
    pub(crate) fn way(
        &self,
        document: &Document,
        rig: &Rig,
        clip: &Clip,
        [from, to]: [f32; 2],
        repeats: bool,
    ) -> Way {
        let (seconds, size) = (f64::from(to) - f64::from(from), rig.size(self.root));
        let places = recorded(document, rig, clip, self.root, [from.into(), to.into()], RATE);
        let count = places.len() as f64;
        if goes_far(&places, 0.5 * size) {
            return Way {
                places: smoothed(
                    &places,
                    (0.5 * STRIDE * count / seconds) as usize,
                    repeats || is_cycle(&places),
                ),
                seconds,
            };
        }
        let mean = Ground {
            position: places.iter().map(|it| it.position).sum::<DVec3>() / count,
            heading: places.iter().map(|it| it.heading).sum::<f64>() / count,
        };
        // A clip that was made on the spot faces forward, even if it stands with its hips turned.
        let rest =
            Ground { position: rig.position(self.root).with_y(0.0).as_dvec3(), heading: 0.0 };
        let is_home = wrapped(mean.heading).abs() < 0.8 && !goes_far(&[rest, mean], size);
        Way { places: vec![if is_home { rest } else { mean }; 2], seconds }
    }
}

impl Way {
    /// Some seconds after its start.
    pub(crate) fn at(&self, seconds: f64) -> Ground {
        let last = self.places.len() - 1;
        let place = (seconds / self.seconds.max(1e-9)).clamp(0.0, 1.0) * last as f64;
        let before = (place as usize).min(last - 1);
        self.places[before].lerp(self.places[before + 1], place - before as f64)
    }

    /// The same, after going all the way some times over.
    pub(crate) fn after(&self, (laps, seconds): (f64, f64)) -> Ground {
        (self.at(self.seconds) * self.at(0.0).inverse()).repeated(laps) * self.at(seconds)
    }
}

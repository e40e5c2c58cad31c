//! The body that is fitted: an adult of 1.75 m in a T-pose, facing +Z with the palms down.

use std::sync::LazyLock;

use glam::DVec3;

pub(super) const COUNT: usize = 26;

/// One way that a joint turns, in radians.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) axis: DVec3,
    /// Where the markers say nothing, it is taken to be `usual`, give or take `spread`.
    pub(super) usual: f64,
    pub(super) spread: f64,
    pub(super) range: [f64; 2],
}

/// A joint, and the rigid part of the body that it moves.
pub(super) struct Segment {
    pub(super) name: String,
    /// It comes earlier in the list. Only the first has none.
    pub(super) parent: Option<usize>,
    /// The joint that the bone leads to.
    pub(super) tip: Option<usize>,
    /// The same on the other side.
    pub(super) twin: Option<usize>,
    /// Where the joint is at rest, and how far that is from its parent.
    pub(super) place: DVec3,
    pub(super) offset: DVec3,
    /// The first two make a rotation vector, the swing. The third is a twist, which comes before it.
    pub(super) turns: [Option<Turn>; 3],
}

/// An axis, and in degrees the usual angle, its spread, and the least and the greatest.
type Row = Option<(DVec3, [f64; 4])>;
type Rows = [(&'static str, &'static str, [f64; 3], [Row; 3])];

const X: DVec3 = DVec3::X;
const Y: DVec3 = DVec3::Y;
const Z: DVec3 = DVec3::Z;
const FIXED: [Row; 3] = [None; 3];
const BACK: [Row; 3] = [
    Some((X, [0.0, 15.0, -45.0, 70.0])),
    Some((Z, [0.0, 10.0, -40.0, 40.0])),
    Some((Y, [0.0, 10.0, -45.0, 45.0])),
];
const NECK: [Row; 3] = [
    Some((X, [0.0, 15.0, -55.0, 60.0])),
    Some((Z, [0.0, 12.0, -45.0, 45.0])),
    Some((Y, [0.0, 15.0, -60.0, 60.0])),
];
const COLLAR: [Row; 3] =
    [Some((Z, [0.0, 10.0, -25.0, 55.0])), Some((Y, [0.0, 10.0, -45.0, 45.0])), None];
const SHOULDER: [Row; 3] = [
    Some((Z, [-70.0, 60.0, -140.0, 130.0])),
    Some((DVec3::NEG_Y, [10.0, 50.0, -100.0, 150.0])),
    Some((X, [0.0, 45.0, -140.0, 130.0])),
];
const ELBOW: [Row; 3] =
    [Some((DVec3::NEG_Y, [25.0, 50.0, -5.0, 165.0])), None, Some((X, [15.0, 50.0, -110.0, 140.0]))];
const WRIST: [Row; 3] =
    [Some((Z, [0.0, 25.0, -85.0, 85.0])), Some((Y, [0.0, 12.0, -45.0, 45.0])), None];
const HIP: [Row; 3] = [
    Some((DVec3::NEG_X, [5.0, 40.0, -60.0, 150.0])),
    Some((Z, [0.0, 20.0, -50.0, 100.0])),
    Some((Y, [0.0, 20.0, -70.0, 80.0])),
];
const KNEE: [Row; 3] =
    [Some((X, [10.0, 50.0, -5.0, 165.0])), None, Some((Y, [0.0, 3.0, -25.0, 25.0]))];
const ANKLE: [Row; 3] = [
    Some((X, [0.0, 20.0, -55.0, 75.0])),
    Some((Z, [0.0, 10.0, -45.0, 45.0])),
    Some((Y, [0.0, 10.0, -45.0, 45.0])),
];
const TOES: [Row; 3] = [Some((DVec3::NEG_X, [0.0, 12.0, -35.0, 75.0])), None, None];

const MIDDLE: &Rows = &[
    ("Hips", "", [0.0, 0.97, 0.0], FIXED),
    ("Spine", "Hips", [0.0, 1.05, -0.02], BACK),
    ("Spine1", "Spine", [0.0, 1.21, -0.02], BACK),
    ("Neck", "Spine1", [0.0, 1.47, -0.02], NECK),
    ("Head", "Neck", [0.0, 1.58, 0.0], NECK),
    ("HeadTop_End", "Head", [0.0, 1.75, 0.0], FIXED),
];
const LEFT: &Rows = &[
    ("Shoulder", "Spine1", [0.025, 1.415, 0.0], COLLAR),
    ("Arm", "Shoulder", [0.175, 1.41, 0.0], SHOULDER),
    ("ForeArm", "Arm", [0.465, 1.41, 0.0], ELBOW),
    ("Hand", "ForeArm", [0.72, 1.41, 0.0], WRIST),
    ("Hand_End", "Hand", [0.89, 1.41, 0.0], FIXED),
    ("UpLeg", "Hips", [0.088, 0.915, 0.0], HIP),
    ("Leg", "UpLeg", [0.088, 0.495, 0.0], KNEE),
    ("Foot", "Leg", [0.088, 0.075, 0.0], ANKLE),
    ("ToeBase", "Foot", [0.088, 0.02, 0.135], TOES),
    ("Toe_End", "ToeBase", [0.088, 0.02, 0.2], FIXED),
];

/// What the names on each side start with, and what the left side's places are multiplied by.
pub(super) const SIDES: [(&str, DVec3); 2] =
    [("Left", DVec3::ONE), ("Right", DVec3::new(-1.0, 1.0, 1.0))];

pub(super) static SEGMENTS: LazyLock<Vec<Segment>> = LazyLock::new(|| {
    let mut segments: Vec<Segment> = Vec::new();
    let sides = SIDES.map(|(side, mirror)| (LEFT, side, mirror));
    for (rows, side, mirror) in [(MIDDLE, "", DVec3::ONE)].into_iter().chain(sides) {
        for &(name, parent, place, turns) in rows {
            let find = |name: &str| segments.iter().position(|it| it.name == name);
            let parent = find(&format!("{side}{parent}")).or_else(|| find(parent));
            let place = DVec3::from(place) * mirror;
            // An axis is mirrored the other way, so that an angle means the same on both sides.
            let turn = |(axis, degrees): (DVec3, [f64; 4])| {
                let [usual, spread, least, most] = degrees.map(f64::to_radians);
                Turn { axis: axis * mirror * mirror.x, usual, spread, range: [least, most] }
            };
            let segment = Segment {
                name: format!("{side}{name}"),
                parent,
                tip: None,
                twin: find(&format!("Left{name}")),
                place,
                offset: place - parent.map_or(place, |parent| segments[parent].place),
                turns: turns.map(|row| row.map(turn)),
            };
            let own = segments.len();
            if let Some(parent) = parent {
                segments[parent].tip.get_or_insert(own);
            }
            segments.push(segment);
        }
    }
    segments
});

/// The place in [`SEGMENTS`] of a name from the tables of this program.
pub(super) fn segment(name: &str) -> usize {
    SEGMENTS.iter().position(|it| it.name == name).expect("the tables name only their own joints")
}

/// A segment, its parent, and so on up to the hips.
pub(super) fn lineage(segment: usize) -> impl Iterator<Item = usize> {
    let segments = &**SEGMENTS;
    std::iter::successors(Some(segment), move |&it| segments[it].parent)
}

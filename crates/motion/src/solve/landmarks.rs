//! The places on the body where markers are worn.

use std::sync::LazyLock;

use glam::DVec3;

use super::anatomy::{SEGMENTS, SIDES, segment};

/// A name, the joint that carries it, where it is on the body at rest, and how far from there people
/// put the marker. Lengths are millimetres.
type Rows = [(&'static str, &'static str, [i16; 3], i16)];

const MIDDLE: &Rows = &[
    ("Sacrum", "Hips", [0, 1015, -130], 18),
    ("C7", "Spine1", [0, 1500, -80], 18),
    ("T10", "Spine1", [0, 1250, -130], 30),
    ("Notch", "Spine1", [0, 1425, 60], 18),
    ("Sternum", "Spine1", [0, 1330, 100], 40),
    ("Xiphoid", "Spine1", [0, 1250, 110], 30),
    ("Crown", "Head", [0, 1765, 0], 25),
];
const LEFT: &Rows = &[
    ("ASIS", "Hips", [120, 1003, 62], 10),
    ("PSIS", "Hips", [45, 1025, -128], 14),
    ("WaistFront", "Hips", [115, 1010, 75], 22),
    ("WaistBack", "Hips", [55, 1025, -128], 22),
    ("Crest", "Hips", [155, 1060, -20], 25),
    ("Collar", "Spine1", [30, 1425, 60], 20),
    ("Scapula", "Spine1", [90, 1360, -125], 50),
    ("Forehead", "Head", [62, 1685, 80], 22),
    ("BackHead", "Head", [65, 1655, -70], 22),
    ("Temple", "Head", [65, 1640, 80], 35),
    ("Acromion", "Shoulder", [180, 1462, -5], 14),
    ("OuterArm", "Arm", [320, 1455, 0], 60),
    ("Elbow", "Arm", [462, 1453, -8], 12),
    ("InnerElbow", "Arm", [462, 1367, -8], 12),
    ("OuterForeArm", "ForeArm", [590, 1445, 0], 50),
    ("Wrist", "ForeArm", [710, 1435, 0], 20),
    ("Radius", "ForeArm", [712, 1422, 42], 16),
    ("Ulna", "ForeArm", [712, 1422, -42], 16),
    ("Knuckle", "Hand", [795, 1438, 5], 18),
    ("Trochanter", "UpLeg", [185, 905, -10], 20),
    ("OuterThigh", "UpLeg", [175, 670, 15], 70),
    ("FrontThigh", "UpLeg", [95, 670, 80], 60),
    ("Knee", "UpLeg", [148, 495, 0], 10),
    ("InnerKnee", "UpLeg", [28, 495, 0], 10),
    ("Fibula", "Leg", [150, 435, -12], 20),
    ("Tuberosity", "Leg", [90, 425, 55], 20),
    ("OuterShank", "Leg", [150, 310, 0], 70),
    ("FrontShank", "Leg", [92, 330, 55], 60),
    ("Ankle", "Leg", [134, 72, -6], 10),
    ("InnerAnkle", "Leg", [42, 82, 8], 10),
    ("Heel", "Foot", [88, 45, -72], 16),
    ("Instep", "Foot", [75, 72, 80], 25),
    ("OuterFoot", "Foot", [145, 45, 70], 25),
    ("MT1", "Foot", [45, 38, 140], 18),
    ("MT2", "Foot", [88, 45, 138], 18),
    ("MT5", "Foot", [142, 32, 110], 18),
    ("Toe", "ToeBase", [85, 42, 190], 22),
];

/// How far from the middle of its bone a marker may be, if only its joint is known.
const ANYWHERE: f64 = 0.12;

#[derive(Clone, Debug)]
pub(super) struct Landmark {
    pub(super) name: String,
    /// For one on the right, the name of the one on the left.
    pub(super) twin: Option<String>,
    pub(super) segment: usize,
    /// It is this share of the way along the bone, and then `aside` from there.
    pub(super) along: f64,
    pub(super) aside: DVec3,
    pub(super) spread: f64,
}

/// The joints come first, each standing for anywhere on its part of the body.
pub(super) static LANDMARKS: LazyLock<Vec<Landmark>> = LazyLock::new(|| {
    let anywhere = SEGMENTS.iter().enumerate().filter(|(_, it)| it.tip.is_some());
    let mut landmarks = Vec::from_iter(anywhere.map(|(segment, it)| Landmark {
        name: it.name.clone(),
        twin: None,
        segment,
        along: 0.5,
        aside: DVec3::ZERO,
        spread: ANYWHERE,
    }));
    let sides = SIDES.map(|(side, mirror)| (LEFT, side, mirror));
    for (rows, side, mirror) in [(MIDDLE, "", DVec3::ONE)].into_iter().chain(sides) {
        for &(name, joint, place, spread) in rows {
            let sided = SEGMENTS.iter().position(|it| it.name == format!("{side}{joint}"));
            let segment = sided.unwrap_or_else(|| segment(joint));
            let place = DVec3::from(place.map(f64::from)) * mirror / 1e3 - SEGMENTS[segment].place;
            let bone = SEGMENTS[segment].tip.map_or(DVec3::Y, |tip| SEGMENTS[tip].offset);
            let along = (place.dot(bone) / bone.length_squared()).clamp(0.0, 1.0);
            landmarks.push(Landmark {
                name: format!("{side}{name}"),
                twin: (mirror.x < 0.0).then(|| format!("Left{name}")),
                segment,
                along,
                aside: place - along * bone,
                spread: f64::from(spread) / 1e3,
            });
        }
    }
    landmarks
});

/// Where on the body a marker is: at a landmark, or anywhere on the part that a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(usize);

impl Place {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANDMARKS.len()).map(Self)
    }

    /// Case and punctuation do not count.
    pub fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| name.replace([' ', '_', '-', '.'], "");
        let wanted = letters(name);
        LANDMARKS.iter().position(|it| it.name.eq_ignore_ascii_case(&wanted)).map(Self)
    }

    pub fn name(self) -> &'static str {
        &self.landmark().name
    }

    /// The name of the joint that carries it.
    pub fn joint(self) -> &'static str {
        &SEGMENTS[self.landmark().segment].name
    }

    /// The same on the other side.
    pub(super) fn mirrored(self) -> Self {
        let other = |(from, to): (&str, &str)| {
            Self::named(&format!("{to}{}", self.name().strip_prefix(from)?))
        };
        [("Left", "Right"), ("Right", "Left")].into_iter().find_map(other).unwrap_or(self)
    }

    pub(super) fn landmark(self) -> &'static Landmark {
        &LANDMARKS[self.0]
    }
}

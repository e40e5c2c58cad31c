//! A made-up capture whose truth is known, for the example, the benchmark and the tests.
//!
//! It shares nothing with the solver: the performer has proportions of their own, turns by Euler
//! angles, and wears the markers a centimetre or so from the landmarks.

use std::f32::consts::TAU;

use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::Markers;

/// A joint's name, its parent's, its offset from that in millimetres, and the markers that it carries.
type Part = (&'static str, &'static str, [i16; 3], &'static [(&'static str, [i16; 3])]);

/// A name that starts with `*` is on both sides, and is given for the left.
const PARTS: [Part; 13] = [
    ("Hips", "", [0; 3], &[("*FWT", [110, 40, 80]), ("*BWT", [52, 52, -122])]),
    ("Spine", "Hips", [0, 78, -19], &[]),
    (
        "Spine1",
        "Spine",
        [0, 150, 0],
        &[
            ("C7", [0, 280, -58]),
            ("T10", [0, 48, -112]),
            ("CLAV", [0, 208, 76]),
            ("STRN", [0, 55, 124]),
            ("RBAC", [-80, 160, -104]),
        ],
    ),
    ("Neck", "Spine1", [0, 252, 0], &[]),
    ("Head", "Neck", [0, 104, 19], &[("*FHD", [60, 104, 82]), ("*BHD", [62, 70, -68])]),
    ("*Shoulder", "Spine1", [24, 198, 19], &[("*SHO", [148, 46, -8])]),
    ("*Arm", "*Shoulder", [142, -5, 0], &[("*UPA", [130, 48, -14]), ("*ELB", [272, 42, -6])]),
    (
        "*ForeArm",
        "*Arm",
        [276, 0, 0],
        &[("*FRM", [110, 38, -10]), ("*WRA", [246, 14, 48]), ("*WRB", [246, 14, -48])],
    ),
    ("*Hand", "*ForeArm", [254, 0, 0], &[("*FIN", [74, 27, 6])]),
    ("*UpLeg", "Hips", [92, -57, 0], &[("*THI", [78, -215, 42]), ("*KNE", [58, -428, 3])]),
    ("*Leg", "*UpLeg", [0, -430, 0], &[("*SHN", [56, -160, 22]), ("*ANK", [45, -398, -5])]),
    ("*Foot", "*Leg", [0, -396, 0], &[("*HEE", [0, -28, -70]), ("*MT5", [54, -42, 104])]),
    ("*ToeBase", "*Foot", [0, -54, 132], &[("*TOE", [-2, 22, 52])]),
];

/// The seconds that a stride takes, and a lap of the circle.
const STRIDE: f32 = 1.0;
const LAP: f32 = 10.0;

/// Someone who walks round a circle in ten seconds, looking about and waving, in the CMU marker set.
pub struct Performance {
    /// Exact and complete.
    pub markers: Markers,
    /// Each joint's name, and its position at each frame.
    pub joints: Vec<(String, Vec<Vec3>)>,
}

/// With the sign of its x.
fn sides(name: &str, words: [&str; 2]) -> Vec<(String, f32)> {
    match name.strip_prefix('*') {
        Some(rest) => {
            vec![(format!("{}{rest}", words[0]), 1.0), (format!("{}{rest}", words[1]), -1.0)]
        }
        None => vec![(name.into(), 1.0)],
    }
}

/// About x, y and z in degrees, for the left side.
fn angles(part: &str, time: f32, side: f32) -> [f32; 3] {
    let step = |lag: f32| (TAU * (time / STRIDE - lag + 0.25 * (1.0 - side))).sin();
    let slow =
        |times: f32, lag: f32| (TAU * (times * time / LAP - lag + 0.25 * (1.0 - side))).sin();
    let pulse = |at: f32, sharpness: i32| (0.5 + 0.5 * step(at - 0.25)).powi(sharpness);
    let waving = slow(1.0, 0.0).max(0.0).powi(2);
    let (hip, knee) =
        (-12.0 - 23.0 * step(0.0), 7.0 + 56.0 * pulse(0.05, 3) + 8.0 * pulse(0.45, 4));
    match part {
        "Hips" => [3.0, -6.0 * step(0.0), 4.0 * step(0.1)],
        "Spine" => [4.0 + 10.0 * slow(2.0, 0.1), 5.0 * step(0.0), 8.0 * slow(3.0, 0.0)],
        "Spine1" => [8.0 * slow(2.0, 0.2), 10.0 * slow(1.0, 0.3), 6.0 * slow(3.0, 0.1)],
        "Neck" => [10.0 * slow(4.0, 0.0), 16.0 * slow(3.0, 0.4), 6.0 * slow(5.0, 0.0)],
        "Head" => [12.0 * slow(4.0, 0.1), 20.0 * slow(3.0, 0.45), 6.0 * slow(5.0, 0.2)],
        "*Shoulder" => [0.0, 6.0 * step(0.0), 14.0 * waving],
        "*Arm" => [15.0 - 85.0 * waving, 22.0 * step(0.0) - 12.0 * waving, 85.0 * waving - 76.0],
        "*ForeArm" => [
            20.0 + 25.0 * slow(3.0, 0.2),
            (14.0 + 12.0 * waving) * step(0.0) - 30.0 - 35.0 * waving,
            0.0,
        ],
        "*Hand" => [0.0, 8.0 * slow(7.0, 0.0), 18.0 * step(0.2)],
        "*UpLeg" => [hip, 6.0 * step(0.15), -1.0 - 5.0 * step(0.1)],
        "*Leg" => [knee, 0.0, 0.0],
        // The sole is level, but for pushing off and landing on the heel.
        "*Foot" => [
            58.0 * pulse(0.94, 6) - 15.0 * pulse(0.27, 12) - 3.0 - hip - knee,
            5.0,
            4.0 * step(0.3),
        ],
        _ => [-30.0 * pulse(0.84, 16), 0.0, 0.0],
    }
}

impl Performance {
    pub fn new(seconds: f64, rate: f64) -> Self {
        let metres = |offset: [i16; 3], side: f32| {
            Vec3::from(offset.map(f32::from)) * Vec3::new(side, 1.0, 1.0) / 1e3
        };
        let (mut joints, mut bones, mut worn) =
            (Vec::<(String, Vec<Vec3>)>::new(), Vec::new(), Vec::new());
        let mut markers = Markers { rate, ..Markers::default() };
        for (part, parent, offset, own) in PARTS {
            for (which, (name, side)) in sides(part, ["Left", "Right"]).into_iter().enumerate() {
                let parents = sides(parent, ["Left", "Right"]);
                let parent = joints.iter().position(|it| it.0 == parents[which % parents.len()].0);
                for &(label, offset) in own {
                    let labels = sides(label, ["L", "R"]).into_iter();
                    for (label, side) in labels.filter(|it| !part.starts_with('*') || it.1 == side)
                    {
                        markers.labels.push(label);
                        worn.push((joints.len(), metres(offset, side)));
                    }
                }
                bones.push((part, parent, metres(offset, side), side));
                joints.push((name, Vec::new()));
            }
        }
        let pose = |time: f32| {
            let mut worlds = Vec::<Affine3A>::new();
            for &(part, parent, offset, side) in &bones {
                let [x, y, z] = angles(part, time, side).map(f32::to_radians);
                let rotation = Quat::from_euler(EulerRot::ZYX, side * z, side * y, x);
                let above = parent.map_or(Affine3A::IDENTITY, |it| worlds[it]);
                worlds.push(above * Affine3A::from_rotation_translation(rotation, offset));
            }
            worlds
        };
        // The heels and the balls of the feet.
        let soles = |worlds: &[Affine3A]| {
            let feet = bones.iter().zip(worlds).filter(|(bone, _)| bone.0 == "*Foot");
            let sole = |foot: &Affine3A| {
                [-0.05, 0.13].map(|z| foot.transform_point3(Vec3::new(0.0, -0.075, z)))
            };
            Vec::from_iter(feet.flat_map(|(_, foot)| sole(foot)))
        };
        markers.tracks = vec![Vec::new(); worn.len()];
        let mut place = Vec3::new(-1.8, 0.0, 0.0);
        for frame in 0..=(seconds * rate).round() as usize {
            let time = (frame as f64 / rate % f64::from(LAP)) as f32;
            let worlds = pose(time);
            let (now, next) = (soles(&worlds), soles(&pose(time + 1.0 / rate as f32)));
            // The lowest parts of the soles bear the body, and stay where they are.
            let loads = Vec::from_iter(now.iter().map(|it| (-150.0 * (it.y + 0.95)).exp()));
            let borne = |points: &[Vec3]| {
                points.iter().zip(&loads).map(|(&it, &load)| it * load).sum::<Vec3>()
                    / loads.iter().sum::<f32>()
            };
            let heading = Quat::from_rotation_y(TAU * time / LAP);
            let root = Affine3A::from_rotation_translation(heading, place.with_y(-borne(&now).y));
            place += heading * (borne(&now) - borne(&next));
            for ((_, track), world) in joints.iter_mut().zip(&worlds) {
                track.push((root * *world).translation.into());
            }
            for (track, &(joint, offset)) in markers.tracks.iter_mut().zip(&worn) {
                track.push(Some((root * worlds[joint]).transform_point3(offset)));
            }
        }
        Self { markers, joints }
    }

    /// The markers as cameras would give them: with normal noise of a deviation in metres along each
    /// axis, and with a share of each missing, in gaps of up to a quarter of a second.
    pub fn captured(&self, noise: f32, missing: f32, seed: u64) -> Markers {
        let (mut markers, mut rng) = (self.markers.clone(), fastrand::Rng::with_seed(seed));
        let (frames, longest) = (markers.frames(), (0.25 * markers.rate).ceil() as usize);
        for track in &mut markers.tracks {
            for point in track.iter_mut().flatten() {
                let normal = |()| (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (TAU * rng.f32()).cos();
                *point += noise * Vec3::from([(); 3].map(normal));
            }
            let mut wanted = (missing.min(0.9) * frames as f32).round() as usize;
            while wanted > 0 {
                let gap = track
                    .iter_mut()
                    .skip(rng.usize(..frames))
                    .take(rng.usize(1..=longest).min(wanted));
                wanted -= gap.filter_map(Option::take).count();
            }
        }
        markers
    }
}

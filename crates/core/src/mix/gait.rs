//! The phase of a walk or a run: a whole number whenever the left foot passes the right, and a half
//! whenever the right passes the left.

use glam::Vec3;

use super::{Ground, Strip};
use crate::{Document, Motion, NodeId, Property, ik::Rig};

const RATE: f64 = 60.0;
const MOST_SAMPLES: f64 = 100_000.0;

#[derive(Clone, Debug)]
pub(crate) struct Gait {
    /// The strip's progress and the phase at each passing, both rising. At least two.
    passings: Vec<[f64; 2]>,
    /// The progress and the phase that each repeat adds, if the strip repeats.
    lap: Option<[f64; 2]>,
}

/// The feet furthest to the left and to the right, of the first skeleton that a strip's source turns.
fn feet(document: &Document, rig: &Rig, strip: &Strip) -> Option<[NodeId; 2]> {
    let turned = document.clips[strip.source].tracks.iter().map(|track| track.property);
    let mut knees =
        turned.filter(|it| matches!(it, Property::Rotation(_))).filter_map(Property::node);
    let knee = knees.find(|&node| rig.bent_by(node).is_some_and(|limb| rig.is_foot(limb.end)))?;
    let feet = rig.feet(knee);
    // Of four legs, it takes the pair at one end.
    let ahead =
        |foot: NodeId| (rig.position(foot) - rig.position(feet[0])).dot(rig.forward()).abs();
    let other =
        feet.iter().copied().skip(1).rev().min_by(|&a, &b| ahead(a).total_cmp(&ahead(b)))?;
    Some([feet[0], other])
}

impl Gait {
    /// `None` if its feet do not take turns.
    pub(crate) fn of(document: &Document, rig: &Rig, strip: &Strip) -> Option<Self> {
        let (clip, [left, right]) = (&document.clips[strip.source], feet(document, rig, strip)?);
        let (hips, span) = (rig.hips(left), f64::from(strip.span()));
        let ([left, right, hips], rest) =
            ([left, right, hips].map(|it| Motion::chain(document, clip, it)), rig.rotation(hips));
        let steps = (span * RATE).ceil().clamp(2.0, MOST_SAMPLES);
        let lead = |step: usize| {
            let time = f64::from(strip.range[0]) + span * step as f64 / steps;
            let apart =
                Motion::world(&left, time).translation - Motion::world(&right, time).translation;
            let facing = Ground::under(Motion::world(&hips, time), rest)
                .matrix()
                .transform_vector3(rig.forward());
            f64::from(Vec3::from(apart).dot(facing))
        };
        let mut leads = Vec::from_iter((0..=steps as usize).map(lead));
        let stride = leads.iter().fold(0.0, |most: f64, lead| most.max(lead.abs()));
        if stride < 0.03 * f64::from(rig.size(feet(document, rig, strip)?[0])) {
            return None;
        }
        // One that repeats, or that could, is read three times over, and its middle lap is kept.
        let [first, second, before, last] =
            [0, 1, leads.len() - 2, leads.len() - 1].map(|it| leads[it]);
        let is_cycle = (first - last).abs() < 0.002 * stride
            && (second - first - last + before).abs() < 0.03 * stride;
        let laps = if strip.repeats() || is_cycle { 3 } else { 1 };
        if laps > 1 {
            leads = leads[..leads.len() - 1].repeat(laps);
        }
        let (mut passings, mut crossed, mut side) =
            (Vec::<[f64; 2]>::new(), None, leads[0].signum());
        for (step, pair) in leads.windows(2).enumerate() {
            if (pair[0] < 0.0) != (pair[1] < 0.0) {
                crossed = Some((step as f64 + pair[0] / (pair[0] - pair[1])) * span / steps);
            }
            // A foot that only wavers beside the other has not passed it.
            if let Some(at) = crossed.filter(|_| pair[1] * side < -0.2 * stride) {
                side = -side;
                let first = if side > 0.0 { 0.0 } else { 0.5 };
                passings.push([at, passings.last().map_or(first, |last| last[1] + 0.5)]);
            }
        }
        let in_lap = passings.iter().filter(|it| (span..2.0 * span).contains(&it[0])).count();
        let lap = (laps > 1).then_some([span, (in_lap as f64 / 2.0).round()]);
        (passings.len() > 1 && lap.is_none_or(|lap| lap[1] > 0.0)).then_some(Self { passings, lap })
    }

    pub(crate) fn can_repeat(&self) -> bool {
        self.lap.is_some()
    }

    pub(crate) fn phase(&self, progress: f64) -> f64 {
        self.convert(0, progress)
    }

    pub(crate) fn progress(&self, phase: f64) -> f64 {
        self.convert(1, phase)
    }

    /// From one side of the passings to the other. Beyond them, the nearest step's pace goes on.
    fn convert(&self, from: usize, value: f64) -> f64 {
        let lap = self.lap.unwrap_or_default();
        let laps =
            self.lap.map_or(0.0, |lap| ((value - self.passings[0][from]) / lap[from]).floor());
        let value = value - laps * lap[from];
        let next =
            self.passings.partition_point(|it| it[from] <= value).clamp(1, self.passings.len() - 1);
        let (a, b, to) = (self.passings[next - 1], self.passings[next], 1 - from);
        a[to] + (b[to] - a[to]) * (value - a[from]) / (b[from] - a[from]).max(1e-9) + laps * lap[to]
    }
}

//! A body's centre of mass and momenta, its flights, and making those obey physics.

mod arc;
mod correct;
mod masses;

use glam::{Affine3A, Vec3};
use inbetween_core::{Document, NodeId};

pub use self::masses::Model;
use self::{arc::Arc, masses::Lump};
use crate::{
    Humanoid, Progress, Take,
    feet::{Feet, runs},
    moved::{moved_joints, quantile, topmost},
};

/// In metres a second squared.
pub const GRAVITY: f32 = 9.81;

// In sizes of the body:
/// It touches the floor if it is this near.
const TOUCH: f32 = 0.016;
/// A point that moves less than this for `REST` seconds rests on something, such as a stair.
const STILL: f32 = 0.012;
const REST: f64 = 0.3;
/// A flight that is this near to its arc, and within `TRUE_ANGLE` radians, is as good as a capture.
const TRUE_ARC: f32 = 0.012;
const TRUE_ANGLE: f32 = 0.07;
/// What stays up for long enough to rise this far is flying, or held.
const HIGHEST: f32 = 12.0;
/// In seconds.
const BRIEFEST_FLIGHT: f32 = 0.12;

/// The body on one frame. Momenta are for each kilogram of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub centre: Vec3,
    /// In m/s.
    pub linear: Vec3,
    /// About the centre, in m²/s.
    pub angular: Vec3,
}

/// A time for which nothing supports the body.
#[derive(Clone, Debug)]
pub struct Flight {
    /// The last frame on the ground before it, and the first after it.
    pub frames: [usize; 2],
    /// The downward acceleration of the parabola that fits the centre of mass best.
    pub fall: f32,
    /// The most that correcting it would move the body, in metres, and turn it, in radians.
    pub miss: f32,
    pub twist: f32,
    /// Whether it is as near to physics as a capture is.
    pub is_true: bool,
    arc: Arc,
}

impl Flight {
    /// What to know before correcting one that falls far faster than things do.
    pub fn warning(&self, gravity: f32) -> Option<String> {
        let times = self.fall / gravity;
        (times > 1.5 && times.is_finite()).then(|| {
            format!(
                "correcting it leaves {:.0}% of its height. To keep it all, make it {:.1} times as long, or set gravity to {:.0}",
                100.0 / times,
                times.sqrt(),
                self.fall
            )
        })
    }
}

impl std::fmt::Display for Flight {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Self { fall, miss, .. }, twist) = (self, self.twist.to_degrees());
        write!(
            f,
            "falls at {fall:.1} m/s², {:.1} cm and {twist:.0}° from free flight",
            100.0 * miss
        )
    }
}

#[derive(Clone, Debug)]
pub struct Balance {
    pub model: Model,
    /// Frames a second.
    pub rate: f64,
    pub states: Vec<State>,
    pub flights: Vec<Flight>,
    /// The height of the floor.
    pub floor: f32,
    clip: usize,
    body: Option<Humanoid>,
    lumps: Vec<Lump>,
    /// The nodes that carry all the mass.
    tops: Vec<NodeId>,
    /// About a person's height, in metres.
    size: f32,
}

fn centre(lumps: &[Lump], worlds: &[Affine3A]) -> Vec3 {
    // Summed from a point of the body, so that rounding does not grow with its distance.
    let origin = lumps[0].place(worlds);
    origin + lumps.iter().map(|lump| (lump.place(worlds) - origin) * lump.share).sum::<Vec3>()
}

/// The points' places from the centre of mass.
fn shape(lumps: &[Lump], worlds: &[Affine3A]) -> Vec<Vec3> {
    let centre = centre(lumps, worlds);
    lumps.iter().map(|lump| lump.place(worlds) - centre).collect()
}

/// Angular momentum times the time from one shape to the next.
fn swept(lumps: &[Lump], from: &[Vec3], to: &[Vec3]) -> Vec3 {
    lumps.iter().zip(from).zip(to).map(|((lump, &a), &b)| a.cross(b - a) * lump.share).sum()
}

impl Balance {
    /// Flights are judged by `gravity`, in metres a second squared.
    pub fn of(
        document: &Document,
        clip: usize,
        gravity: f32,
        progress: &Progress,
    ) -> Result<Self, String> {
        let (take, joints) = (Take::of(document, clip)?, moved_joints(document, &[clip]));
        let is_moved = |body: &Humanoid| {
            document.descend(&topmost(document, &joints)).any(|it| it == body.hips)
        };
        let body = Humanoid::find(document).ok().filter(is_moved);
        let (lumps, model) = masses::lumps(document, clip, &take, body.as_ref())?;
        let mut states = vec![State::default(); take.frames()];
        let (mut before, rate) = (shape(&lumps, take.worlds(0)), take.rate as f32);
        let extent = |a: &Vec3| before.iter().map(|b| a.distance(*b)).fold(0.0, f32::max);
        let size = before.iter().map(extent).fold(0.0, f32::max);
        states[0].centre = centre(&lumps, take.worlds(0));
        for frame in 1..states.len() {
            progress.reach(frame as f32 / states.len() as f32)?;
            let now = shape(&lumps, take.worlds(frame));
            states[frame].centre = centre(&lumps, take.worlds(frame));
            let linear = (states[frame].centre - states[frame - 1].centre) * rate;
            let angular = swept(&lumps, &before, &now) * rate;
            // A frame has the mean of the steps on each side of it.
            for end in [frame - 1, frame] {
                let share = if end == 0 || end == states.len() - 1 { 1.0 } else { 0.5 };
                states[end].linear += linear * share;
                states[end].angular += angular * share;
            }
            before = now;
        }
        let mut carriers = Vec::from_iter(lumps.iter().map(|lump| lump.node));
        carriers.sort_unstable();
        carriers.dedup();
        let (tops, flights) = (topmost(document, &carriers), Vec::new());
        let mut balance = Self {
            model,
            rate: take.rate,
            states,
            flights,
            floor: 0.0,
            clip,
            body,
            lumps,
            tops,
            size,
        };
        let (supported, heights) = balance.find_support(document, &take);
        for air in runs(&supported, false) {
            let is_whole = air.start > 0 && air.end < supported.len();
            let seconds = (air.len() + 1) as f32 / rate;
            let rise = gravity * seconds * seconds / 8.0;
            if is_whole && air.len() >= 2 && seconds >= BRIEFEST_FLIGHT && rise < HIGHEST * size {
                progress.reach(1.0)?;
                let flight = balance.flight(&take, [air.start - 1, air.end], gravity);
                // Feet that barely clear the floor, and do not fall, are just out of true.
                let least = (0.15 * rise).clamp(2.0 * TOUCH * size, 5.0 * TOUCH * size);
                if flight.is_true || heights[air].iter().any(|&it| it > balance.floor + least) {
                    balance.flights.push(flight);
                }
            }
        }
        Ok(balance)
    }

    /// Finds the floor, and for each frame whether the body is on that or on something else,
    /// and how high its lowest point is.
    fn find_support(&mut self, document: &Document, take: &Take) -> (Vec<bool>, Vec<f32>) {
        let is_marker = |&node: &NodeId| document.nodes[node].marker;
        let nodes = Vec::from_iter(document.descend(&self.tops).filter(|it| !is_marker(it)));
        let feet = self.body.as_ref().map(|body| Feet::of(document, body, take));
        let lowest = |frame: usize| {
            let joints = nodes.iter().map(|&node| take.position(frame, node).y);
            let lumps = self.lumps.iter().map(|lump| lump.place(take.worlds(frame)).y);
            let soles = feet.iter().flat_map(|feet| {
                [0, 1].map(|side| feet.soles[side].bottom(&feet.paths[side][frame]))
            });
            joints
                .chain(lumps.filter(|_| feet.is_none()))
                .chain(soles)
                .fold(f32::INFINITY, f32::min)
        };
        let heights = Vec::from_iter((0..take.frames()).map(lowest));
        // The middle of the lowest level that it spends much time at, since feet may sink below it.
        let mut sorted = heights.clone();
        sorted.sort_by(f32::total_cmp);
        let level = |from: f32| {
            let [start, end] = [from, from + 2.0 * TOUCH * self.size]
                .map(|it| sorted.partition_point(|&own| own < it));
            &sorted[start..end]
        };
        let usual = sorted.iter().map(|&from| level(from)).find(|it| 8 * it.len() >= sorted.len());
        self.floor = quantile(usual.unwrap_or(level(sorted[0])).iter().copied(), 0.5);
        let mut supported =
            Vec::from_iter(heights.iter().map(|&it| it < self.floor + TOUCH * self.size));
        let span = (REST * take.rate).ceil() as usize;
        for node in nodes {
            for start in 0..take.frames().saturating_sub(span) {
                let stays = |frame| {
                    take.position(frame, node).distance(take.position(start, node))
                        < STILL * self.size
                };
                if (start..=start + span).rev().all(stays) {
                    supported[start..=start + span].fill(true);
                }
            }
        }
        // Nothing falls and then rises in the air, so there it has hopped off something.
        let (near, around) = (TOUCH * self.size, span / 2);
        for air in runs(&supported, false) {
            let centre = |frame: usize| self.states[frame].centre.y;
            let highest = |most: &mut f32, frame: usize| {
                *most = most.max(centre(frame));
                Some(*most)
            };
            let before = Vec::from_iter(air.clone().scan(f32::MIN, highest));
            let after = air.clone().rev().scan(f32::MIN, highest);
            for ((frame, before), after) in air.rev().zip(before.into_iter().rev()).zip(after) {
                let nearby =
                    &heights[frame.saturating_sub(around)..(frame + around).min(heights.len())];
                supported[frame] = centre(frame) + 2.0 * near < before.min(after)
                    && nearby.iter().all(|&other| heights[frame] < other + near);
            }
        }
        (supported, heights)
    }

    fn flight(&self, take: &Take, frames: [usize; 2], gravity: f32) -> Flight {
        let shapes =
            Vec::from_iter((frames[0]..=frames[1]).map(|it| shape(&self.lumps, take.worlds(it))));
        let centres = Vec::from_iter(self.states[frames[0]..=frames[1]].iter().map(|it| it.centre));
        let arc =
            Arc::new(&self.lumps, &centres, &shapes, gravity / (self.rate * self.rate) as f32);
        let miss = arc.shifts.iter().map(|it| it.length()).fold(0.0, f32::max);
        let twist = arc.turns.iter().map(|&it| arc::axis(it).length()).fold(0.0, f32::max);
        // Least squares, with the part of t² that is apart from 1 and t.
        let count = centres.len() as f32;
        let basis = |frame: usize| {
            (frame as f32 - (count - 1.0) / 2.0).powi(2) - (count * count - 1.0) / 12.0
        };
        let bend: f32 =
            centres.iter().enumerate().map(|(it, at)| basis(it) * (at.y - centres[0].y)).sum();
        let norm: f32 = (0..centres.len()).map(|it| basis(it).powi(2)).sum();
        let fall = -2.0 * bend / norm * (self.rate * self.rate) as f32;
        let is_true = miss <= TRUE_ARC * self.size && twist <= TRUE_ANGLE;
        Flight { frames, fall, miss, twist, is_true, arc }
    }

    /// The centre of mass between frames too.
    pub fn centre_at(&self, time: f64) -> Vec3 {
        let frame = (time * self.rate).clamp(0.0, (self.states.len() - 1) as f64);
        let [from, to] = [frame.floor(), frame.ceil()].map(|it| self.states[it as usize].centre);
        from.lerp(to, frame.fract() as f32)
    }
}

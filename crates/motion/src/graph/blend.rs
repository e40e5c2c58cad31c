//! From the way that a search found to a clip.

use glam::{Quat, Vec2, Vec3, Vec4};
use inbetween_core::{Contact, Document, Poser, Transform, edit::Edit};

use super::{
    BLEND, Fate, Graph, RATE,
    course::Course,
    metric::Placement,
    search::{Search, Step},
};
use crate::{Humanoid, Progress, Take};

/// The name of the clip that a walk makes. A number follows it if it is taken.
pub const WALK_NAME: &str = "Graph walk";

/// How a path is to be walked. What is left out follows from the takes and the body's size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walking {
    /// The most that a take may be bent toward the path, in radians a metre.
    pub bend: Option<f32>,
    /// How far from the path the walk may ever be, in metres.
    pub tolerance: Option<f32>,
}

/// What a walk came to.
#[derive(Clone, Debug)]
pub struct Walk {
    /// Where the body is on the floor, on each of the graph's frames.
    pub track: Vec<Vec2>,
    /// The graph's frames, in the order in which they are played.
    pub frames: Vec<usize>,
    pub transitions: usize,
    /// How far it is from the path, in metres: the RMS, and the most.
    pub stray: f32,
    pub worst: f32,
}

impl std::fmt::Display for Walk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let length: f32 = self.track.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let (seconds, Self { transitions, stray, worst, .. }) =
            (self.track.len() as f64 / RATE, self);
        write!(
            f,
            "{length:.1} m in {seconds:.1} s with {transitions} transitions, {stray:.2} m RMS from the path and {worst:.2} m at worst"
        )
    }
}

/// A stretch of one take.
struct Piece {
    /// The step at which it starts, and its frame then.
    step: usize,
    frame: usize,
    /// From its take to that of the piece before.
    into: Placement,
}

impl Graph {
    /// What each setting is when it is left out.
    pub fn usual_walking(&self) -> Walking {
        let size = self.body.size;
        Walking { bend: Some(2.0 / size), tolerance: Some(0.6 * size) }
    }

    /// Adds a clip that follows a path of (x, z) points to a document with the graph's own nodes.
    pub fn walk(
        &self,
        document: &Document,
        path: &[Vec2],
        walking: Walking,
        progress: &Progress,
    ) -> Result<(Vec<Edit>, Walk), String> {
        if document.nodes != self.document.nodes {
            return Err("the scene's nodes have changed since the graph was built".into());
        }
        let usual = self.usual_walking();
        if self.count(Fate::Kept) == 0 {
            return Err(format!(
                "the takes cannot follow the path: none comes back to within {:.3} m of an earlier pose, so each is a dead end. Add takes, or raise the threshold",
                self.threshold
            ));
        }
        let speed = self.speed().ok_or(
            "the takes cannot follow the path: those that join up stay where they are. Add a walk or a run",
        )?;
        let course = Course::new(path, self.body.size)?;
        let sharpest = walking.bend.or(usual.bend).unwrap_or(0.0);
        let steps = Search::new(self, &course, speed, sharpest).run(progress)?;
        let (walk, place) = measure(&course, &steps);
        if let Some(tolerance) = walking.tolerance.or(usual.tolerance).filter(|&it| walk.worst > it)
        {
            return Err(format!(
                "the takes cannot follow the path: near x {:.1}, z {:.1} the best walk is {:.2} m from it, and the tolerance is {tolerance:.2} m. Widen that turn, add takes that turn, or allow more bend",
                place.x, place.y, walk.worst
            ));
        }
        let mut take = self.perform(&steps, progress)?;
        // Blending and bending make feet slide a little.
        let mut contacts = Vec::new();
        let is_ours = |body: &Humanoid| {
            self.document.ancestry(body.hips).any(|it| self.body.tops.contains(&it))
        };
        if let Some(body) = Humanoid::find(&self.document).ok().filter(is_ours) {
            contacts = body.contacts(&self.document, &take);
            progress.reach(0.95)?;
            body.pin_feet(&self.document, &mut take, &contacts);
        }
        let taken = |name: &String| document.clips.iter().any(|clip| clip.name == *name);
        let numbered = (2..).map(|number| format!("{WALK_NAME} {number}"));
        let name = std::iter::once(WALK_NAME.into()).chain(numbered).find(|name| !taken(name));
        let keys = take.keys(document.clips.len(), &Take::at_rest(document, take.rate, 1)?);
        let contacts = contacts.into_iter().map(|Contact { node, from, to }| Contact {
            node: node.into(),
            from,
            to,
        });
        let contacts =
            Edit::SetContacts { clip: document.clips.len().into(), contacts: contacts.collect() };
        Ok((vec![Edit::NewClip { name, rate: Some(take.rate) }, keys, contacts], walk))
    }

    /// Plays the pieces. Each fades in as the one before fades out, so any number may overlap.
    fn perform(&self, steps: &[Step], progress: &Progress) -> Result<Take, String> {
        let mut pieces =
            vec![Piece { step: 0, frame: steps[0].walker.frame, into: Placement::NONE }];
        for (step, cut) in steps.iter().enumerate().skip(1).filter_map(|(n, it)| Some((n, it.cut?)))
        {
            let into = self.clouds[cut.from].alignment(&self.clouds[cut.to]);
            pieces.push(Piece { step, frame: cut.to, into });
        }
        let rate = pieces.iter().map(|it| self.reel(it.frame).rate).fold(RATE, f64::max).min(120.0);
        let frames = ((steps.len() - 1) as f64 / RATE * rate) as usize + 1;
        let (document, mut take) = (&*self.document, Take::at_rest(&self.document, rate, frames)?);
        let moved = Vec::from_iter(document.descend(&self.body.tops));
        // Changing clips is what costs a poser most, so neighbouring pieces have one each.
        let mut posers = [(); 4].map(|()| Poser::new(document));
        for frame in 0..frames {
            progress.reach(0.7 + 0.2 * frame as f32 / frames as f32)?;
            let now = take.time(frame) * RATE;
            let (mut posture, mut sums) =
                (take.posture(document, frame), vec![Sum::default(); moved.len()]);
            for (index, weight, placement) in mixture(&pieces, now, self.placement(steps, now)) {
                let (piece, poser) = (&pieces[index], &mut posers[index % 4]);
                let reel = self.reel(piece.frame);
                let time = reel.time(piece.frame as f64 + now - piece.step as f64);
                let (pose, own) = reel.pose(document, poser, time);
                for (&node, sum) in moved.iter().zip(&mut sums) {
                    let mut local = pose.locals[node];
                    if self.body.tops.contains(&node) {
                        let world = placement.after(own).matrix() * pose.worlds[node];
                        local = Transform::nearest(posture.parent_world(node).inverse() * world);
                    }
                    sum.add(local, weight);
                }
            }
            moved.iter().zip(sums).for_each(|(&node, sum)| posture.locals[node] = sum.mean());
            self.body.tops.iter().for_each(|&top| posture.refresh(top));
        }
        Ok(take)
    }

    /// From the take that is playing to the world, between two steps.
    fn placement(&self, steps: &[Step], now: f64) -> Placement {
        let Step { walker, bent, .. } = &steps[(now as usize).min(steps.len() - 1)];
        let pivot = self.clouds[walker.frame + 1].centre;
        let turn = Vec2::new(1.0, bent * now.fract() as f32).normalize();
        walker.placement(self).after(Placement::taking(pivot, pivot, turn))
    }
}

/// The pieces that count at a step, with their weights and placements. `placement` is the current one's.
fn mixture(pieces: &[Piece], now: f64, mut placement: Placement) -> Vec<(usize, f32, Placement)> {
    let started = |by: f64| pieces.partition_point(|it| it.step as f64 <= by).max(1) - 1;
    let [first, current, last] = [-1.0, 0.0, 1.0].map(|side| started(now + side * BLEND as f64));
    for piece in pieces[first + 1..=current].iter().rev() {
        placement = placement.after(piece.into.inverse());
    }
    let faded_in = |index: usize| {
        let Some(piece) = pieces.get(index).filter(|_| index > 0) else {
            return f32::from(index == 0);
        };
        let share = (0.5 + 0.5 * (now - piece.step as f64) / BLEND as f64).clamp(0.0, 1.0) as f32;
        share * share * (3.0 - 2.0 * share)
    };
    let weigh = |index: usize| {
        if index > first {
            placement = placement.after(pieces[index].into);
        }
        (index, faded_in(index) - faded_in(index + 1), placement)
    };
    (first..=last).map(weigh).collect()
}

/// Of weighted transforms. Translations and scales are summed from the first, so that equal ones stay so.
#[derive(Clone, Default)]
struct Sum {
    first: Option<Transform>,
    rotation: Vec4,
    translation: Vec3,
    scale: Vec3,
}

impl Sum {
    fn add(&mut self, other: Transform, weight: f32) {
        let first = self.first.get_or_insert(other);
        self.rotation +=
            Vec4::from(other.rotation) * weight.copysign(first.rotation.dot(other.rotation));
        self.translation += (other.translation - first.translation) * weight;
        self.scale += (other.scale - first.scale) * weight;
    }

    fn mean(self) -> Transform {
        let first = self.first.unwrap_or_default();
        Transform {
            rotation: self.rotation.try_normalize().map_or(first.rotation, Quat::from_vec4),
            translation: first.translation + self.translation,
            scale: first.scale + self.scale,
        }
    }
}

/// With the place on the path where the walk is worst. Both ways count: a walk that leaves the path,
/// and a part of the path that the walk leaves out.
fn measure(course: &Course, steps: &[Step]) -> (Walk, Vec2) {
    const AROUND: usize = 48;
    let (track, end) =
        (Vec::from_iter(steps.iter().map(|it| it.walker.place)), course.end() as usize);
    let around =
        |middle: usize, last: usize| middle.saturating_sub(AROUND)..=(middle + AROUND).min(last);
    let nearer = |a: &(f32, Vec2), b: &(f32, Vec2)| a.0.total_cmp(&b.0);
    let off = |Step { walker, .. }: &Step| {
        let points = around((walker.along as usize).min(end), end).map(|it| course.at(it as f32));
        points.map(|point| (point.distance(walker.place), point)).min_by(nearer).unwrap_or_default()
    };
    let missed = |index: usize| {
        let point = course.at(index as f32);
        let step = steps.partition_point(|it| it.walker.along < index as f32).min(steps.len() - 1);
        let misses = around(step, steps.len() - 1).map(|step| (track[step].distance(point), point));
        misses.min_by(nearer).unwrap_or_default()
    };
    let offs = Vec::from_iter(steps.iter().map(off));
    let stray = (offs.iter().map(|it| it.0 * it.0).sum::<f32>() / offs.len() as f32).sqrt();
    let (worst, place) =
        offs.into_iter().chain((0..=end).map(missed)).max_by(nearer).unwrap_or_default();
    let transitions = steps.iter().skip(1).filter(|step| step.cut.is_some()).count();
    let frames = steps.iter().map(|step| step.walker.frame).collect();
    (Walk { track, frames, transitions, stray, worst }, place)
}

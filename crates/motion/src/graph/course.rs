//! The path to follow, as evenly spaced points.

use glam::Vec2;

/// Points to a size of the body.
const FINENESS: f32 = 32.0;
/// How many points ahead a walker may skip to. It bounds how far a corner is cut, and keeps a path
/// that crosses itself from being taken for its own later part.
const SKIP: usize = 12;
/// In sizes of the body: 5 km for a person. Beyond it, single precision starts to show as jitter.
const FARTHEST: f32 = 3000.0;

pub(super) struct Course {
    points: Vec<Vec2>,
    pub(super) spacing: f32,
}

impl Course {
    pub(super) fn new(corners: &[Vec2], size: f32) -> Result<Self, String> {
        let legs = || corners.windows(2).map(|leg| (leg[0], leg[1], leg[0].distance(leg[1])));
        let (length, most) = (legs().map(|leg| leg.2).sum::<f32>(), FARTHEST * size);
        if !(length <= most && corners.iter().all(|corner| corner.length() <= most)) {
            return Err(format!(
                "the path is longer than {most:.0} m, or farther than that from the origin. Its points must be in metres"
            ));
        }
        if length < size / 8.0 {
            return Err(format!("the path is only {length:.2} m long, which is less than a step"));
        }
        let spacing = length / (length / size * FINENESS).ceil();
        let (mut points, mut passed) = (Vec::new(), 0.0);
        for (from, to, leg) in legs() {
            while points.len() as f32 * spacing < (passed + leg).min(length - spacing / 2.0) {
                points.push(from.lerp(to, (points.len() as f32 * spacing - passed) / leg));
            }
            passed += leg;
        }
        points.extend(corners.last());
        Ok(Self { points, spacing })
    }

    /// The number of the last point. Places along the course are in these numbers.
    pub(super) fn end(&self) -> f32 {
        (self.points.len() - 1) as f32
    }

    /// Past the end, it goes straight on.
    pub(super) fn at(&self, place: f32) -> Vec2 {
        let index = (place as usize).min(self.points.len() - 2);
        self.points[index].lerp(self.points[index + 1], place - index as f32)
    }

    /// The place nearest to a point, from `from` to a little further.
    pub(super) fn nearest(&self, point: Vec2, from: f32) -> f32 {
        let first = (from as usize).min(self.points.len() - 2);
        let mut best = (f32::INFINITY, first);
        for index in first..(first + SKIP).min(self.points.len() - 1) {
            // Where the path doubles back on itself, the earlier place wins.
            let distance = self.points[index].distance_squared(point) * 1.02;
            if distance * 1.02 < best.0 {
                best = (distance, index);
            }
        }
        let (start, next) = (self.points[best.1], self.points[best.1 + 1]);
        let along = (point - start).dot(next - start) / (self.spacing * self.spacing);
        (best.1 as f32 + along.clamp(-1.0, 1.0)).max(from)
    }
}

//! A smooth path through points, travelled by distance.
//!
//! It is a centripetal Catmull-Rom spline, which makes no cusp or loop between two points (Yuksel,
//! Schaefer and Keyser, "Parameterization and Applications of Catmull-Rom Curves", 2011).

use glam::{DVec3, EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each span between points is measured in this many stretches.
const STRETCHES: usize = 16;

/// A path for a node to follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// At least two, relative to the node's parent.
    pub points: Vec<[f32; 3]>,
    /// Whether it leads back to its first point.
    #[serde(default)]
    pub closed: bool,
    /// Whether the node turns to point its +Z along the path.
    #[serde(default)]
    pub turns: bool,
}

/// A [`Route`] that has been measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    route: Route,
    /// The coefficients of each span's cubic, lowest first.
    spans: Vec<[DVec3; 4]>,
    /// From the start to the start of each stretch, and then to the end.
    distances: Vec<f64>,
}

impl Spline {
    /// `None` unless it has two finite points or more.
    pub fn new(route: Route) -> Option<Self> {
        let count = route.points.len() as isize;
        if count < 2 || !route.points.as_flattened().iter().all(|number| number.is_finite()) {
            return None;
        }
        let own =
            |index: isize| Vec3::from(route.points[index.rem_euclid(count) as usize]).as_dvec3();
        let point = |index: isize| match index {
            -1 if !route.closed => 2.0 * own(0) - own(1),
            _ if index == count && !route.closed => 2.0 * own(count - 1) - own(count - 2),
            _ => own(index),
        };
        let span = |index: isize| {
            let [a, b, c, d] = [-1, 0, 1, 2].map(|step| point(index + step));
            let gap = |from: DVec3, to: DVec3| from.distance(to).sqrt().max(1e-9);
            let velocity = |before: DVec3, at: DVec3, after: DVec3| {
                let (early, late) = (gap(before, at), gap(at, after));
                (at - before) / early - (after - before) / (early + late) + (after - at) / late
            };
            let (leaving, arriving) =
                (velocity(a, b, c) * gap(b, c), velocity(b, c, d) * gap(b, c));
            [
                b,
                leaving,
                3.0 * (c - b) - 2.0 * leaving - arriving,
                2.0 * (b - c) + leaving + arriving,
            ]
        };
        let spans = (0..count - isize::from(!route.closed)).map(span).collect();
        let mut spline = Self { route, spans, distances: vec![0.0] };
        for stretch in 0..spline.spans.len() * STRETCHES {
            spline.distances.push(spline.distances[stretch] + spline.length_along(stretch, 1.0));
        }
        Some(spline)
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    /// The position and velocity at a share of a stretch's parameter.
    fn along(&self, stretch: usize, share: f64) -> (DVec3, DVec3) {
        let ([a, b, c, d], t) = (
            self.spans[stretch / STRETCHES],
            ((stretch % STRETCHES) as f64 + share) / STRETCHES as f64,
        );
        (a + t * (b + t * (c + t * d)), (b + t * (2.0 * c + 3.0 * t * d)) / STRETCHES as f64)
    }

    /// By three-point Gauss-Legendre quadrature.
    fn length_along(&self, stretch: usize, share: f64) -> f64 {
        let offset = 0.6f64.sqrt() / 2.0;
        let nodes = [(0.5 - offset, 5.0), (0.5, 8.0), (0.5 + offset, 5.0)];
        let speeds = nodes.map(|(at, weight)| weight * self.along(stretch, at * share).1.length());
        speeds.iter().sum::<f64>() * share / 18.0
    }

    /// The place at a share of the whole length, and the upright rotation that faces along the
    /// path there. A closed path goes round again past 1.
    pub fn at(&self, progress: f32) -> (Vec3, Quat) {
        let progress = f64::from(progress);
        let share =
            if self.route.closed { progress.rem_euclid(1.0) } else { progress.clamp(0.0, 1.0) };
        let last = self.distances.len() - 1;
        let distance = share * self.distances[last];
        let stretch = self.distances.partition_point(|&start| start <= distance).clamp(1, last) - 1;
        let left = distance - self.distances[stretch];
        let mut at = left / (self.distances[stretch + 1] - self.distances[stretch]).max(1e-30);
        for _ in 0..3 {
            let speed = self.along(stretch, at).1.length().max(1e-30);
            at = (at - (self.length_along(stretch, at) - left) / speed).clamp(0.0, 1.0);
        }
        let (position, velocity) = self.along(stretch, at);
        let (yaw, pitch) =
            (velocity.x.atan2(velocity.z), -velocity.y.atan2(velocity.x.hypot(velocity.z)));
        (position.as_vec3(), Quat::from_euler(EulerRot::YXZ, yaw as f32, pitch as f32, 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_steps_of_progress_cover_equal_distances_facing_forward() {
        let points =
            vec![[0.0; 3], [0.3, 0.0, 0.1], [5.0, 1.0, 2.0], [4.0, 0.0, 9.0], [0.0, 2.0, 8.0]];
        for closed in [false, true] {
            let spline =
                Spline::new(Route { points: points.clone(), closed, turns: true }).unwrap();
            let places: Vec<_> = (0..=2000).map(|step| spline.at(step as f32 / 2000.0)).collect();
            let stride = places[0].0.distance(places[1].0);
            for pair in places.windows(2) {
                let step = pair[1].0 - pair[0].0;
                assert!((step.length() / stride - 1.0).abs() < 0.01);
                assert!((pair[0].1 * Vec3::Z).dot(step.normalize()) > 0.98);
            }
            for point in points.iter().copied().map(Vec3::from) {
                assert!(places.iter().any(|(place, _)| place.distance(point) < stride));
            }
        }
    }
}

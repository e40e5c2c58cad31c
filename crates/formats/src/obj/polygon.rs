//! Cutting faces into triangles.

use glam::{DVec2, DVec3};

use super::statement::Outcome;

/// A face may take this many steps for each of its corners, and a file so many more in all. Only a
/// tangle of many thousand corners comes near it.
const STEPS_PER_CORNER: usize = 256;
const SPARE_STEPS: usize = 200_000_000;

/// It keeps its lists from face to face, so that a face costs no allocation.
#[derive(Default)]
pub(super) struct Cutter {
    flat: Vec<DVec2>,
    /// The corners before and after each, as ears are cut off.
    links: Vec<[usize; 2]>,
    /// The corners that are not convex, from left to right. Only they can lie within an ear.
    dents: Vec<usize>,
    triangles: Vec<[usize; 3]>,
    steps: usize,
    allowed: usize,
}

/// It points out of a polygon's front, and is as long as twice its area.
pub(super) fn normal(corners: &[DVec3]) -> DVec3 {
    corners[1..].windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum()
}

/// Positive for a turn to the left.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

impl Cutter {
    /// Two triangles fewer than there are corners, which face as the polygon does.
    pub(super) fn cut(&mut self, corners: &[DVec3]) -> Outcome<&[[usize; 3]]> {
        let count = corners.len();
        if count == 3 {
            return Ok(&[[0, 1, 2]]);
        }
        let facing = normal(corners);
        // Dropping an axis keeps corners that are in line exactly so.
        let axis = facing.abs().max_position();
        let flatten = |corner: &DVec3| {
            DVec2::new(corner[(axis + 1) % 3], corner[(axis + 2) % 3] * facing[axis].signum())
        };
        self.flat.clear();
        self.flat.extend(corners.iter().map(flatten));
        self.links.clear();
        self.links.extend((0..count).map(|at| [(at + count - 1) % count, (at + 1) % count]));
        let mut dents = std::mem::take(&mut self.dents);
        dents.clear();
        dents.extend((0..count).filter(|&corner| !self.is_convex(corner)));
        dents.sort_unstable_by(|&a, &b| self.flat[a].x.total_cmp(&self.flat[b].x));
        self.dents = dents;
        self.triangles.clear();
        if self.dents.is_empty() || facing == DVec3::ZERO {
            self.triangles.extend((2..count).map(|last| [0, last - 1, last]));
        } else {
            self.cut_ears()?;
        }
        Ok(&self.triangles)
    }

    fn cut_ears(&mut self) -> Outcome {
        let (mut left, mut corner, mut passed) = (self.flat.len(), 1, 0);
        self.allowed += STEPS_PER_CORNER * left;
        while left > 2 {
            self.steps += 1;
            if self.steps > self.allowed + SPARE_STEPS {
                return Err(format!(
                    "this face of {} corners is too intricate to cut into triangles",
                    self.flat.len()
                ));
            }
            let [before, after] = self.links[corner];
            // An outline that crosses itself may have no ear, and then any corner must do.
            if left > 3 && passed < left && !self.is_ear(corner) {
                (corner, passed) = (after, passed + 1);
                continue;
            }
            self.triangles.push([before, corner, after]);
            (self.links[before][1], self.links[after][0]) = (after, before);
            // Going on past a corner keeps the triangles from fanning out of one.
            (corner, left, passed) = (self.links[after][1], left - 1, 0);
        }
        Ok(())
    }

    fn is_convex(&self, corner: usize) -> bool {
        let [before, after] = self.links[corner];
        turn(self.flat[before], self.flat[corner], self.flat[after]) > 0.0
    }

    fn is_ear(&mut self, corner: usize) -> bool {
        if !self.is_convex(corner) {
            return false;
        }
        let [before, after] = self.links[corner];
        let [a, b, c] = [before, corner, after].map(|corner| self.flat[corner]);
        let [first, end] = [
            self.dents.partition_point(|&dent| self.flat[dent].x < a.min(b).min(c).x),
            self.dents.partition_point(|&dent| self.flat[dent].x <= a.max(b).max(c).x),
        ];
        self.steps += end - first;
        // An outline with a hole passes twice through the ends of the slit that leads to it.
        !self.dents[first..end].iter().any(|&dent| {
            let at = self.flat[dent];
            [turn(a, b, at), turn(b, c, at), turn(c, a, at)].iter().all(|&side| side >= 0.0)
                && ![a, b, c].contains(&at)
                && !self.is_convex(dent)
        })
    }
}

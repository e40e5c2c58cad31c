//! Points that are one where only rounding parts them, and can be found along a line.

use glam::Vec3;

/// A position, and how far rounding may have moved it.
#[derive(Clone, Copy)]
pub(super) struct Rounded {
    pub(super) at: Vec3,
    pub(super) slack: f32,
}

/// A node of a k-d tree, which lies in the middle of the slice that it splits.
struct Node {
    point: Rounded,
    id: u32,
    axis: u8,
}

pub(super) struct Points {
    pub(super) positions: Vec<Vec3>,
    tree: Vec<Node>,
}

impl Points {
    /// Also returns the id of the point that each corner has become.
    pub(super) fn weld(corners: &[Rounded]) -> (Self, Vec<u32>) {
        let bits = |corner: &Rounded| corner.at.to_array().map(f32::to_bits);
        let mut order = Vec::from_iter(corners.iter().map(bits).zip(0u32..));
        order.sort_unstable();
        let (mut distinct, mut ids) = (Vec::new(), vec![0; corners.len()]);
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, corner)| ids[corner as usize] = distinct.len() as u32);
            distinct.push(corners[same[0].1 as usize]);
        }
        let (all, mut kept) = (Self::new(&distinct), Vec::new());
        let mut welded = vec![None; distinct.len()];
        for (index, point) in distinct.iter().enumerate() {
            if welded[index].is_none() {
                all.along([point.at; 2], point.slack, |near, _| {
                    welded[near as usize].get_or_insert(kept.len() as u32);
                });
                kept.push(*point);
            }
        }
        ids.iter_mut().for_each(|id| *id = welded[*id as usize].expect("a point is near itself"));
        (Self::new(&kept), ids)
    }

    fn new(points: &[Rounded]) -> Self {
        let nodes = points.iter().zip(0..).map(|(&point, id)| Node { point, id, axis: 0 });
        let mut tree = Vec::from_iter(nodes);
        arrange(&mut tree);
        Self { positions: points.iter().map(|point| point.at).collect(), tree }
    }

    /// Calls `each` with every point on a stretch of line, and the share of the way that it is along.
    pub(super) fn along(&self, [from, to]: [Vec3; 2], slack: f32, mut each: impl FnMut(u32, f32)) {
        let way = to - from;
        search(&self.tree, [from, to], slack, &mut |Node { point, id, .. }| {
            let offset = point.at - from;
            let share =
                (offset.dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            if offset.distance(way * share) <= slack.min(point.slack) {
                each(*id, share);
            }
        });
    }
}

fn arrange(nodes: &mut [Node]) {
    if nodes.len() < 2 {
        return;
    }
    let [low, high] = nodes.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], node| {
        [low.min(node.point.at), high.max(node.point.at)]
    });
    let axis = (high - low).max_position();
    let (before, middle, after) = nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| {
        a.point.at[axis].total_cmp(&b.point.at[axis])
    });
    middle.axis = axis as u8;
    arrange(before);
    arrange(after);
}

/// Visits at least the nodes within `slack` of a stretch of line.
fn search(nodes: &[Node], [from, to]: [Vec3; 2], slack: f32, visit: &mut impl FnMut(&Node)) {
    let middle = nodes.len() / 2;
    let Some(node) = nodes.get(middle) else { return };
    let axis = usize::from(node.axis);
    let heights = [from[axis] - node.point.at[axis], to[axis] - node.point.at[axis]];
    let mut sides = 0;
    for (half, sign) in [(&nodes[..middle], 1.0), (&nodes[middle + 1..], -1.0)] {
        // Twice the slack, since cutting the line short rounds it again.
        let (a, b) = (sign * heights[0] - 2.0 * slack, sign * heights[1] - 2.0 * slack);
        let within = match (a <= 0.0, b <= 0.0) {
            (true, true) => [from, to],
            (true, false) => [from, from + (to - from) * (a / (a - b))],
            (false, true) => [from + (to - from) * (a / (a - b)), to],
            (false, false) => continue,
        };
        search(half, within, slack, visit);
        sides += 1;
    }
    if sides == 2 {
        visit(node);
    }
}

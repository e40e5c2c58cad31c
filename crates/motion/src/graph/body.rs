//! What a graph needs to know of a skeleton, learnt from how its takes move it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use inbetween_core::{Document, Moment, NodeId, Playing, Pose, Poser};

use super::metric::{POINTS, Points};
use crate::moved::{moved_joints, quantile, topmost};

/// About how many poses are looked at, over all the takes.
const GLANCES: usize = 96;

#[derive(Clone, Debug)]
pub(super) struct Body {
    /// The joints that travel with it, parents first. A root that stays behind is not one.
    pub(super) joints: Vec<NodeId>,
    /// Those that the others are below.
    pub(super) tops: Vec<NodeId>,
    /// Joints that are spread all over it, and how much each counts.
    points: [NodeId; POINTS],
    pub(super) weights: [f32; POINTS],
    /// The usual distance between its farthest joints, in metres: about a person's height.
    pub(super) size: f32,
}

impl Body {
    pub(super) fn of(document: &Document, clips: &[usize]) -> Result<Self, String> {
        let mut joints = moved_joints(document, clips);
        let (mut poser, mut poses) = (Poser::new(document), Vec::<Vec<Vec3>>::new());
        let each = (GLANCES / clips.len()).max(2);
        for &clip in clips.iter().step_by(clips.len().div_ceil(GLANCES)) {
            for glance in 0..each {
                let time = document.clips[clip].duration() * glance as f64 / (each - 1) as f64;
                let pose = poser.seek(document, &Moment::new(Playing::Clip(clip), time));
                poses.push(pose.worlds.iter().map(|world| world.translation.into()).collect());
            }
        }
        let middle = |pose: &Vec<Vec3>| {
            let median = |axis| quantile(joints.iter().map(|&joint| pose[joint][axis]), 0.5);
            Vec2::new(median(0), median(2))
        };
        let middles = Vec::from_iter(poses.iter().map(middle));
        let height = |pose: &Vec<Vec3>| {
            let heights = || joints.iter().map(|&joint| pose[joint].y);
            quantile(heights(), 1.0) - quantile(heights(), 0.0)
        };
        let aside = |joint: NodeId| {
            poses.iter().zip(&middles).map(move |(pose, &middle)| pose[joint].xz().distance(middle))
        };
        let width = quantile(joints.iter().flat_map(|&joint| aside(joint)), 0.75);
        let reach = quantile(poses.iter().map(height), 0.5).max(3.0 * width);
        joints.retain(|&joint| quantile(aside(joint), 1.0) <= reach);

        let apart = |a: NodeId, b: NodeId| {
            poses.iter().map(|pose| pose[a].distance(pose[b])).sum::<f32>() / poses.len() as f32
        };
        let (mut points, mut gaps) = ([0; POINTS], vec![f32::INFINITY; joints.len()]);
        for point in &mut points {
            let farthest = (0..joints.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
            *point = joints[farthest.ok_or("the clips move no skeleton")?];
            gaps.iter_mut().zip(&joints).for_each(|(gap, &it)| *gap = gap.min(apart(it, *point)));
        }
        let size = quantile(points.iter().flat_map(|&a| points.map(|b| apart(a, b))), 1.0);
        if !(size > 1e-6 && size.is_finite()) {
            return Err("the clips move no skeleton, only a single point".into());
        }
        // Legs decide whether a blend slides, so the lower half counts double.
        let heights = points.map(|joint| poses.iter().map(|pose| pose[joint].y).sum::<f32>());
        let waist = (quantile(heights, 0.0) + quantile(heights, 1.0)) / 2.0;
        let weights = heights.map(|height| if height < 0.8 * waist { 2.0 } else { 1.0 });
        let weights = weights.map(|weight| weight / weights.iter().sum::<f32>());
        Ok(Self { tops: topmost(document, &joints), joints, points, weights, size })
    }

    pub(super) fn points(&self, pose: &Pose) -> Points {
        self.points.map(|joint| pose.worlds[joint].translation.into())
    }
}

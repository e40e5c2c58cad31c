//! Drawing only some of a swarm that would hold a window up.

use std::{collections::BTreeMap, sync::Arc};

use inbetween_core::{Actor, Document, Drawing, NodeId, Setting};
use inbetween_gpu::GpuError;
use inbetween_render::Eye;
use inbetween_scene::{Poses, Swarm};

use crate::{Output, Stage, View};

/// What a triangle costs, in pixels.
const TRIANGLE: f32 = 25.0;

#[derive(Default)]
pub(crate) struct Thinning {
    /// The most pixels that one swarm may cost. With none, every particle is drawn.
    budget: Option<f32>,
    /// By node: the whole swarm, one in how many of it is drawn, and those.
    thinned: BTreeMap<NodeId, (Swarm, u32, Swarm)>,
}

impl Thinning {
    pub(crate) fn of<'a>(&'a self, swarm: &'a Swarm) -> &'a Swarm {
        self.thinned.get(&swarm.node).map_or(swarm, |(.., part)| part)
    }
}

/// About how many pixels one particle costs.
fn cost(
    document: &Document,
    (swarm, emitter, poses): (&Swarm, &Actor, Option<&Poses>),
    eye: &Eye,
    [width, height]: [f32; 2],
) -> f32 {
    let size = emitter.number(Setting::Size) * emitter.vector(Setting::Growth).element_sum() / 3.0;
    let apart =
        eye.position.distance(swarm.bounds.centre()).max(0.5 * swarm.bounds.radius()).max(size);
    let view =
        2.0 * eye.half_extent(width / height).y * if eye.is_perspective() { apart } else { 1.0 };
    let across = if swarm.bounds.is_empty() { 0.0 } else { height * size / view };
    // A streak is longer than it is wide, and a solid is lit.
    let along = if matches!(emitter.drawing(), Drawing::Glow | Drawing::Smoke) {
        across
    } else {
        4.0 * across
    };
    let parts = poses.into_iter().flat_map(|poses| &poses.model.parts);
    let triangles: usize = parts.map(|part| part.geometry(document).triangles().len()).sum();
    (across * along).min(width * height) + TRIANGLE * triangles.max(2) as f32
}

impl Stage {
    /// From now on, a swarm that would take the adapter more than about a second is drawn only in part.
    pub fn thin_heavy_swarms(&mut self) {
        self.thinning.budget = Some(if self.gpu.is_software() { 1.6e7 } else { 4e9 });
    }

    /// The emitters that the last picture showed only some of, each with one in how many.
    pub fn thinned(&self) -> impl Iterator<Item = (NodeId, u32)> {
        self.thinning.thinned.iter().map(|(&node, &(_, every, _))| (node, every))
    }

    pub(crate) fn thin_swarms(&mut self, view: &View, output: Output) -> Result<(), GpuError> {
        let Some(budget) = self.thinning.budget else { return Ok(()) };
        let (mut kept, mut thinned) = (std::mem::take(&mut self.thinning.thinned), BTreeMap::new());
        let before = Vec::from_iter(kept.iter().map(|(&node, &(_, every, _))| (node, every)));
        for it in self.emitted(view.skinning) {
            let (whole, size) = (it.swarm, output.size.map(|side| side as f32));
            let share = whole.count as f32
                * cost(&self.document, (whole, it.emitter, it.poses), &view.eye, size)
                / budget;
            let every = (share.ceil() as u32).min(whole.count).next_power_of_two();
            if every > 1 {
                let same = kept
                    .remove(&whole.node)
                    .filter(|(old, was, _)| Arc::ptr_eq(&old.table, &whole.table) && *was == every);
                let part =
                    same.map_or_else(|| whole.thinned(&self.gpu, every), |(.., part)| Ok(part))?;
                thinned.insert(whole.node, (whole.clone(), every, part));
            }
        }
        self.thinning.thinned = thinned;
        if !self.thinned().eq(before) {
            self.revise();
        }
        Ok(())
    }
}

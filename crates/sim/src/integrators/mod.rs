//! Five integrators side by side, on a spring or an orbit.
//!
//! A state is 16 bytes, so a whole run is kept in place of checkpoints.

mod exact;
mod lesson;
mod method;
mod run;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::Arc};

use inbetween_core::{Document, Moment, NodeId, Role};
use inbetween_gpu::{Gpu, GpuError};

use self::run::{Plan, Run};
pub use self::{
    lesson::{Bob, Fate, Lesson},
    method::Method,
};
use crate::keyed::Keyed;

/// A run lasts for the clip, and beyond it for a multiple of this many seconds.
const STRETCH: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Lessons(BTreeMap<NodeId, Arc<Run>>);

impl Lessons {
    pub(crate) fn simulate(
        &mut self,
        gpu: &Gpu,
        document: &Document,
        scene: usize,
        moment: &Moment,
        notices: &mut Vec<(NodeId, String)>,
    ) -> Result<Vec<Lesson>, GpuError> {
        let (mut kept, mut lessons) = (std::mem::take(&mut self.0), Vec::new());
        for keyed in Keyed::all(document, scene, Role::Integrators, moment) {
            let (node, time) = (keyed.node, moment.time);
            let until = time.max(moment.playing.duration(document)).max(STRETCH);
            let plan =
                Plan::new(&keyed, keyed.at(time).problem(), (until / STRETCH).ceil() * STRETCH);
            let run = match kept.remove(&node).filter(|run| run.plan == plan) {
                Some(run) => run,
                None => Arc::new(Run::new(gpu, plan)?),
            };
            self.0.insert(node, run.clone());
            let lesson = Lesson { node, time, run };
            notices.extend(lesson.remarks().into_iter().map(|remark| (node, remark)));
            lessons.push(lesson);
        }
        Ok(lessons)
    }
}

//! From a document and a moment to what is shown.

use std::sync::Arc;

use inbetween_core::{Document, Moment, NodeId};
use inbetween_gpu::Gpu;
use inbetween_scene::Swarm;

use crate::SimError;

/// Bytes of checkpoints.
pub const DEFAULT_BUDGET: u64 = 512 << 20;

/// Everything that is simulated in a scene, at one time.
#[derive(Clone, Debug, Default)]
pub struct Simulated {
    pub time: f64,
    /// One for each emitter, in order of node.
    pub swarms: Vec<Swarm>,
    /// What a person should know about a node, such as that it has no mesh to emit from.
    pub notices: Vec<(NodeId, String)>,
}

/// It keeps checkpoints, and works out for itself which of them a changed document leaves right.
pub struct Simulator {
    _gpu: Gpu,
}

impl Simulator {
    /// `budget` is in bytes.
    pub fn new(gpu: &Gpu, _budget: u64) -> Self {
        Self { _gpu: gpu.clone() }
    }

    pub fn simulate(
        &mut self,
        _document: &Arc<Document>,
        _scene: usize,
        moment: &Moment,
    ) -> Result<Simulated, SimError> {
        Ok(Simulated { time: moment.time, ..Simulated::default() })
    }
}

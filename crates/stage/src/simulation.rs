//! Between a stage and the simulator.

use std::sync::Arc;

use inbetween_sim::{DEFAULT_BUDGET, SimError, Simulated, Simulator};

use crate::Stage;

impl Stage {
    /// Brings the simulations to the stage's moment, however long that takes, and shows them.
    pub fn simulate(&mut self) -> Result<Arc<Simulated>, SimError> {
        let moment = self.moment().clone();
        let simulator =
            self.simulator.get_or_insert_with(|| Simulator::new(&self.gpu, DEFAULT_BUDGET));
        let simulated = Arc::new(simulator.simulate(&self.document, self.scene, &moment)?);
        self.show_simulated(Some(simulated.clone()));
        Ok(simulated)
    }

    /// Shows what was simulated elsewhere. It may lag the document, so its nodes may since have gone
    /// or changed their role.
    pub fn show_simulated(&mut self, simulated: Option<Arc<Simulated>>) {
        if simulated.as_ref().map(Arc::as_ptr) != self.simulated.as_ref().map(Arc::as_ptr) {
            self.simulated = simulated;
            self.revise();
        }
    }

    pub fn simulated(&self) -> Option<&Arc<Simulated>> {
        self.simulated.as_ref()
    }
}

//! Measuring volumes in the background, always for the latest moment.

use inbetween_core::Moment;
use inbetween_stage::Volumes;

use crate::{job::Job, session::Session};

#[derive(Default)]
pub(super) struct Gauge {
    session: u64,
    asked: Option<(Moment, u64)>,
    job: Option<Job<Option<Volumes>>>,
    latest: Option<Volumes>,
}

impl Gauge {
    pub(super) fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// The newest reading, which may be a frame or two old while things move.
    pub(super) fn read(&mut self, context: &egui::Context, session: &Session) -> Option<Volumes> {
        if self.session != session.id {
            *self = Self { session: session.id, ..Self::default() };
        }
        if let Some(measured) = Job::finish(&mut self.job) {
            self.latest = measured.ok().flatten();
        }
        if self.job.is_none()
            && self.asked != Some((session.stage.moment().clone(), session.revision))
        {
            let (document, parts, moment) = (
                session.document(),
                session.stage.parts().to_vec(),
                session.stage.moment().clone(),
            );
            self.asked = Some((moment.clone(), session.revision));
            self.job =
                Some(Job::spawn(context, move || Volumes::measure(&document, &parts, &moment)));
        }
        self.latest
    }
}

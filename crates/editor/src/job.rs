//! Work that runs off the UI thread.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Dropping a job lets it run on and discards its result.
pub(crate) struct Job<T>(Receiver<T>, std::thread::JoinHandle<()>);

/// The job's thread ended without a result.
pub(crate) struct Crashed;

/// Wakes the window however the thread ends.
struct Waker(egui::Context);

impl Drop for Waker {
    fn drop(&mut self) {
        self.0.request_repaint();
    }
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn spawn(
        context: &egui::Context,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Self {
        let (waker, (sender, receiver)) = (Waker(context.clone()), channel());
        let thread = std::thread::spawn(move || {
            // Locals drop in reverse order, so the channel has closed by the time the window wakes.
            let (_waker, sender) = (waker, sender);
            // This fails only if nobody wants the result any more.
            let _ = sender.send(work());
        });
        Self(receiver, thread)
    }

    pub(crate) fn is_running(&self) -> bool {
        !self.1.is_finished()
    }

    /// `None` while it runs.
    pub(crate) fn poll(&self) -> Option<Result<T, Crashed>> {
        match self.0.try_recv() {
            Ok(result) => Some(Ok(result)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Crashed)),
        }
    }

    /// Empties the slot if its job has ended.
    pub(crate) fn finish(slot: &mut Option<Self>) -> Option<Result<T, Crashed>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }
}

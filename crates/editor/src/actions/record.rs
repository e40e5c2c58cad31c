//! Baking the simulations to a file, in the background.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use inbetween_core::Moment;
use inbetween_stage::{Baked, Medium, RecordError, Stage, Take};

use crate::{
    chrome::{Dialog, Question},
    job::Job,
    loading::file_name,
    workspace::Workspace,
};

/// Dropping it cancels the frames that are left.
pub(crate) struct Recording {
    job: Job<Result<Vec<String>, RecordError>>,
    path: PathBuf,
    done: Arc<AtomicU64>,
    frames: u64,
}

impl Recording {
    pub(crate) fn share(&self) -> f32 {
        self.done.load(Ordering::Relaxed) as f32 / self.frames as f32
    }

    /// Once every frame is done, the file is being written.
    pub(crate) fn can_cancel(&self) -> bool {
        self.done.load(Ordering::Relaxed) < self.frames
    }
}

impl Workspace {
    /// Bakes the playing range. `confirmed` says that a file of that name may be replaced.
    pub(crate) fn record(&mut self, mut path: PathBuf, confirmed: bool) {
        let Some(session) = &mut self.session else { return };
        let (asked, source, frames) =
            (path.clone(), session.origin.path(), session.playback.range());
        match Medium::of(&path) {
            None => path.as_mut_os_string().push(".glb"),
            Some(Medium::Cloud) => {
                path.set_extension("");
                path.as_mut_os_string().push("-####.ply");
            }
            Some(_) => {}
        }
        if Baked::would_replace(&path, &source) {
            return self.problem = Some(format!(
                "{} is the open scene, which a bake would destroy. Choose another name",
                file_name(&path)
            ));
        }
        let replaces = match Medium::of(&path) {
            Some(Medium::Gltf) => path.exists(),
            _ => frames.iter().any(|&frame| inbetween_formats::numbered(&path, frame).exists()),
        };
        if replaces && !(confirmed && path == asked) {
            return self.dialog = Some(Dialog::Ask(Question::ReplaceWithRecording(path)));
        }
        // Each frame of the bake would wait on the device behind a picture for the viewport.
        session.stop_on_a_frame();
        let (gpu, document, scene) = (self.host.gpu.clone(), session.document(), session.scene);
        let (moment, rate) =
            (Moment::new(session.playback.playing(), 0.0), session.playback.rate());
        let done = Arc::new(AtomicU64::new(0));
        let (output, watched) = (path.clone(), Arc::downgrade(&done));
        let job = Job::spawn(&self.host.context, move || {
            let take =
                Take { moment, rate, frames, only: Vec::new(), source: &source, output: &output };
            let mut stage = Stage::new(&gpu, document, scene)?;
            // It never goes back, so checkpoints would only take memory from the editor's own.
            stage.limit_checkpoints(0);
            stage.record(&take, || {
                watched.upgrade().map(|it| it.fetch_add(1, Ordering::Relaxed)).is_some()
            })
        });
        self.recording =
            Some(Recording { job, path, done, frames: (frames[1] - frames[0] + 1) as u64 });
    }

    pub(crate) fn collect_recording(&mut self) {
        let Some(outcome) = self.recording.as_ref().and_then(|it| it.job.poll()) else { return };
        let name = self.recording.take().map(|it| file_name(&it.path)).unwrap_or_default();
        match (outcome, &mut self.session) {
            (Ok(Ok(notices)), Some(session)) => {
                session.message = Some(format!("Baked {name}"));
                let notices = notices.into_iter().map(|message| inbetween_formats::Notice {
                    place: name.clone(),
                    message,
                    count: 1,
                });
                session.content.notices.retain(|notice| notice.place != name);
                session.content.notices.extend(notices);
            }
            (Ok(Ok(_)), None) => {}
            (Ok(Err(RecordError::File(cause))), _) => self.problem = Some(cause.to_string()),
            (Ok(Err(cause)), _) => self.problem = Some(format!("{name} cannot be baked: {cause}")),
            (Err(_), _) => self.problem = Some("Baking failed unexpectedly".into()),
        }
    }
}

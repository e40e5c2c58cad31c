//! Baking the deformers and the simulations to a file, in the background.

use std::path::PathBuf;

use inbetween_core::{Moment, Progress};
use inbetween_rig::{Flattened, Flattening};
use inbetween_stage::{Baked, Medium, RecordError, Stage, Take};

use crate::{
    chrome::{Dialog, Question},
    job::Job,
    loading::file_name,
    workspace::Workspace,
};

/// What a person should know, and what became of each deformed mesh.
type Outcome = Result<(Vec<String>, Vec<Flattened>), RecordError>;

/// Dropping it cancels what is left.
pub(crate) struct Recording {
    pub(super) job: Job<Outcome>,
    pub(super) path: PathBuf,
    pub(super) progress: Progress,
    pub(super) making: Making,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Making {
    Simulations,
    Deformers,
    Render,
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Recording {
    /// What the status bar says of it.
    pub(crate) fn doing(&self) -> &'static str {
        match self.making {
            Making::Simulations => "Baking the simulations…",
            Making::Deformers => "Baking the deformers…",
            Making::Render => "Rendering…",
        }
    }

    /// What is being done to the scene, as in "it cannot be baked".
    pub(crate) fn verb(&self) -> &'static str {
        if self.making == Making::Render { "rendered" } else { "baked" }
    }

    pub(crate) fn share(&self) -> f32 {
        self.progress.share()
    }

    /// Once all is done, the file is being written.
    pub(crate) fn can_cancel(&self) -> bool {
        self.share() < 1.0
    }
}

impl Workspace {
    /// Bakes the deformers in every clip, and the simulations in the playing range.
    /// `confirmed` says that a file of that name may be replaced.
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
        let making =
            if document.simulates(scene) { Making::Simulations } else { Making::Deformers };
        let skinning = self.skinning.unwrap_or_default();
        let (how, progress) =
            (Flattening { skinning, ..Flattening::default() }, Progress::default());
        let (output, watched) = (path.clone(), progress.clone());
        let job = Job::spawn(&self.host.context, move || {
            let (mut document, mut meshes) = (document, Vec::new());
            if Medium::of(&output) == Some(Medium::Gltf) && !how.nodes(&document).is_empty() {
                let (baked, reports) =
                    how.run(&document, &watched).map_err(RecordError::Refused)?;
                (document, meshes) = (baked.into(), reports);
            }
            let has_deformers = !meshes.is_empty();
            if has_deformers && !document.simulates(scene) {
                watched.reach(1.0).map_err(RecordError::Refused)?;
                let notices = inbetween_formats::save(&document, &output)?;
                return Ok((notices.iter().map(ToString::to_string).collect(), meshes));
            }
            let only = Vec::new();
            let take = Take {
                moment,
                rate,
                frames,
                only,
                has_deformers,
                how,
                source: &source,
                output: &output,
            };
            let (mut stage, mut done) = (Stage::new(&gpu, document, scene)?, 0.0);
            // It never goes back, so checkpoints would only take memory from the editor's own.
            stage.limit_checkpoints(0);
            let recorded = stage.record(&take, || {
                done += 1.0;
                watched.reach(done / (frames[1] - frames[0] + 1) as f32).is_ok()
            })?;
            meshes.extend(recorded.meshes);
            Ok((recorded.notices, meshes))
        });
        self.recording = Some(Recording { job, path, progress, making });
    }

    pub(crate) fn collect_recording(&mut self) {
        let Some(outcome) = self.recording.as_ref().and_then(|it| it.job.poll()) else { return };
        let Some(recording) = self.recording.take() else { return };
        let (name, verb) = (file_name(&recording.path), recording.verb());
        match (outcome, &mut self.session) {
            (Ok(Ok(_)), Some(session)) if recording.making == Making::Render => {
                session.message = Some(format!("Rendered {name}"))
            }
            (Ok(Ok((mut notices, meshes))), Some(session)) => {
                let worst = meshes.iter().map(|it| it.worst).reduce(f32::max);
                let error = worst.map(|it| {
                    format!(", with no vertex off by more than {:.3} mm", (1e6 * it).ceil() / 1e3)
                });
                let caveat = if notices.is_empty() {
                    ""
                } else {
                    ". Not all went in as it was: see Notices"
                };
                session.message =
                    Some(format!("Baked {name}{}{caveat}", error.unwrap_or_default()));
                notices.extend(
                    meshes.iter().flat_map(|it| [it.to_string()].into_iter().chain(it.shortfall())),
                );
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
            (Ok(Err(cause)), _) => self.problem = Some(format!("{name} cannot be {verb}: {cause}")),
            (Err(_), _) => {
                self.problem = Some(format!("{name} cannot be {verb}: it failed unexpectedly"))
            }
        }
    }
}

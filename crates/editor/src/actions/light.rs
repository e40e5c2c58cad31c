//! The commands of the radiosity view.

use std::path::PathBuf;

use inbetween_radiosity::Solver;
use inbetween_stage::{BakeOptions, Baked, Coloring};

use crate::{
    chrome::{Dialog, Question, Wanted},
    commands::Command::{self, *},
    dock::Pane,
    job::Job,
    loading::file_name,
    session::Aim,
    workspace::Workspace,
};

impl Workspace {
    pub(crate) fn is_lit(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.radiosity.on)
    }

    /// Solves this moment afresh in the background, so that it is the same as the command's bake.
    /// `confirmed` says that a file of that name may be replaced.
    pub(crate) fn bake(&mut self, mut path: PathBuf, lightmap: bool, mut confirmed: bool) {
        let Some(session) = &self.session else { return };
        if Baked::saves_as_binary(&path).is_none() {
            path.as_mut_os_string().push(".glb");
            confirmed = false;
        }
        if Baked::would_replace(&path, &session.origin.path()) {
            return self.problem = Some(format!(
                "{} is the open scene, which a bake would destroy. Choose another name",
                file_name(&path)
            ));
        }
        if path.exists() && !confirmed {
            return self.dialog = Some(Dialog::Ask(Question::ReplaceWithBake(path, lightmap)));
        }
        let snapshot = session.stage.snapshot(&session.focus, self.skinning.unwrap_or_default());
        let (kernels, document, cameras) =
            (self.kernels.clone(), session.document(), session.stage.placed_cameras());
        let options =
            BakeOptions { lightmap: lightmap.then_some(BakeOptions::DEFAULT_SIDE), white: None };
        self.baking = Some(Job::spawn(&self.host.context, move || {
            let failed = |cause: &dyn std::fmt::Display| {
                format!("{} cannot be baked: {cause}", path.display())
            };
            let solution = Solver::solve(&kernels, snapshot).map_err(|cause| failed(&cause))?;
            let baked = inbetween_stage::bake(&solution, &document, &cameras, options)
                .map_err(|cause| failed(&cause))?;
            baked.save(&path).map_err(|cause| cause.to_string())?;
            Ok(path)
        }));
    }

    pub(crate) fn collect_bake(&mut self) {
        match Job::finish(&mut self.baking) {
            Some(Ok(Ok(path))) => self
                .session
                .iter_mut()
                .for_each(|session| session.message = Some(format!("Baked {}", file_name(&path)))),
            Some(Ok(Err(cause))) => self.problem = Some(cause),
            Some(Err(_)) => self.problem = Some("Baking failed unexpectedly".into()),
            None => {}
        }
    }

    pub(super) fn run_on_light(&mut self, command: Command) {
        if matches!(command, BakeColors | BakeLightmap) {
            self.choose(Wanted::Bake { lightmap: command == BakeLightmap });
        }
        let Some(session) = &mut self.session else { return };
        let radiosity = &mut session.radiosity;
        let toggled = |aim: Aim| Some(aim).filter(|_| radiosity.aim != Some(aim));
        match command {
            Radiosity if radiosity.on => {
                (self.coloring, self.skinning) =
                    (Coloring::Materials, self.skinning.or(Some(Default::default())));
                // The panel comes forward only the first time, when it is news.
                self.wanted_pane = radiosity.progress.solution.is_none().then_some(Pane::Light);
            }
            Materials | Weights | JointColors | SideBySide => radiosity.on = false,
            PickPatches => radiosity.aim = toggled(Aim::Patch),
            PlaceMeter => radiosity.aim = toggled(Aim::Meter),
            Deselect => radiosity.aim = None,
            MeterExposure => radiosity.meter_again(),
            _ => {}
        }
        radiosity.aim = radiosity.aim.filter(|_| radiosity.on);
        radiosity.view.picked.take_if(|_| radiosity.aim != Some(Aim::Patch));
    }
}

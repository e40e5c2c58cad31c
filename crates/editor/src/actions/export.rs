//! Writing the clip that plays as a capture file.

use std::path::PathBuf;

use inbetween_formats::Export;

use crate::{
    chrome::{Dialog, Question},
    job::Job,
    loading::file_name,
    workspace::Workspace,
};

impl Workspace {
    /// `ending` is for a name that asks for no format, and `confirmed` says that a file of that name
    /// may be replaced.
    pub(crate) fn export(&mut self, mut path: PathBuf, ending: &str, mut confirmed: bool) {
        let Some(session) = &self.session else { return };
        if !Export::is_named(&path) {
            path.as_mut_os_string().push(format!(".{ending}"));
            confirmed = false;
        }
        if path.exists() && !confirmed {
            return self.dialog = Some(Dialog::Ask(Question::ReplaceWithExport(path)));
        }
        let (document, scene) = (session.document(), session.scene);
        let (playing, rate) = (session.playback.playing(), session.playback.rate());
        self.exporting = Some(Job::spawn(&self.host.context, move || {
            let written = Export { document: &document, scene, playing, rate }.write(&path)?;
            Ok(format!("{}: {written}", file_name(&path)))
        }));
    }

    pub(crate) fn collect_export(&mut self) {
        match Job::finish(&mut self.exporting) {
            Some(Ok(Ok(message))) => {
                self.problem = None;
                self.session.iter_mut().for_each(|it| it.message = Some(message.clone()));
            }
            Some(Ok(Err(error))) => self.problem = Some(error.to_string()),
            Some(Err(_)) => self.problem = Some("Exporting failed unexpectedly".into()),
            None => {}
        }
    }
}

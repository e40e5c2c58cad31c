//! Keeping work safe: saving it, asking before it is lost, and the journal that outlives a crash.

use std::path::{Path, PathBuf};

use inbetween_formats::{Abandoned, Entry, Error, Hints, Journal, Notice, Stamp};

use crate::{
    chrome::{Dialog, Question, Wanted},
    job::Job,
    loading::{Loading, Origin, Reading, file_name},
    workspace::Workspace,
};

/// Something that would close the open scene.
pub(crate) enum Intent {
    Open(Origin),
    OpenWith(Origin, Hints),
    Reload,
    Quit,
}

pub(crate) struct Saving {
    session: u64,
    path: PathBuf,
    state: u64,
    job: Job<Result<(Vec<Notice>, Stamp), Error>>,
}

impl Workspace {
    pub(crate) fn is_unsaved(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.history.is_unsaved())
    }

    /// Does it, once any unsaved work has been asked about.
    pub(crate) fn intend(&mut self, intent: Intent) {
        if self.saving.is_some() {
            self.after_saving = Some(intent);
        } else if self.session.as_ref().is_some_and(|session| !session.held.is_empty()) {
            self.dialog = Some(Dialog::Ask(Question::Unkeyed(intent)));
        } else if self.is_unsaved() {
            self.dialog = Some(Dialog::Ask(Question::Unsaved(intent)));
        } else {
            self.carry_out(intent);
        }
    }

    pub(crate) fn carry_out(&mut self, intent: Intent) {
        match intent {
            Intent::Open(origin) => self.carry_out(Intent::OpenWith(origin, Hints::default())),
            Intent::OpenWith(origin, hints) => {
                self.loading =
                    Some(Loading::start(&self.host, Reading::start(origin, hints), None, false))
            }
            Intent::Reload => self.reload(),
            Intent::Quit => {
                self.journal.take().into_iter().for_each(Journal::discard);
                self.host.context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
        self.given_up = self.session.as_ref().map(|session| session.history.state());
    }

    pub(crate) fn save(&mut self) {
        let Some(session) = &self.session else { return };
        match &session.origin {
            Origin::File(path) if inbetween_formats::saves_as_binary(path).is_some() => {
                let stamp = Stamp::of(path);
                if stamp.exists() && session.content.stamps.first() != Some(&stamp) {
                    self.dialog = Some(Dialog::Ask(Question::ChangedOnDisk(path.clone())));
                } else {
                    self.write(path.clone());
                }
            }
            _ => self.choose(Wanted::Destination),
        }
    }

    /// `confirmed` says that any file that is there has been asked about.
    pub(crate) fn save_as(&mut self, mut path: PathBuf, mut confirmed: bool) {
        if inbetween_formats::saves_as_binary(&path).is_none() {
            path.as_mut_os_string().push(".glb");
            confirmed = false;
        }
        if path.exists() && !confirmed {
            self.dialog = Some(Dialog::Ask(Question::Replace(path)));
        } else {
            self.write(path);
        }
    }

    pub(crate) fn write(&mut self, path: PathBuf) {
        let Some(session) = self.session.as_ref().filter(|_| self.saving.is_none()) else { return };
        self.journal.iter_mut().for_each(Journal::secure_base);
        let (document, target) = (session.document(), path.clone());
        let job = Job::spawn(&self.host.context, move || {
            Ok((inbetween_formats::save(&document, &target)?, Stamp::of(&target)))
        });
        self.saving =
            Some(Saving { session: session.id, path, state: session.history.state(), job });
    }

    pub(crate) fn collect_save(&mut self) {
        let Some((outcome, Saving { session: id, path, state, .. })) = self
            .saving
            .as_ref()
            .and_then(|saving| saving.job.poll())
            .and_then(|outcome| Some((outcome, self.saving.take()?)))
        else {
            return;
        };
        let (notices, stamp) = match outcome
            .unwrap_or_else(|_| Err(Error::new(&path, "saving it failed unexpectedly")))
        {
            Ok(saved) => saved,
            Err(error) => {
                self.problem =
                    Some(format!("{error}. Your work is still open: try File > Save As"));
                return self.after_saving = None;
            }
        };
        if let Some(session) = self.session.as_mut().filter(|session| session.id == id) {
            let more =
                Vec::from_iter(notices.iter().map(|notice| format!(", but {notice}"))).concat();
            let unkeyed = if session.held.is_empty() {
                ""
            } else {
                " without the changes that are not keyed"
            };
            (session.message, self.problem) =
                (Some(format!("Saved {}{unkeyed}{more}", file_name(&path))), None);
            session.content.notices.extend(
                notices
                    .into_iter()
                    .filter(|notice| !session.content.notices.contains(notice))
                    .collect::<Vec<_>>(),
            );
            session.editing.log.push(Entry::Saved {
                state,
                file: path.to_string_lossy().into(),
                stamp,
            });
            if session.origin.path() != path {
                session.content.companions.clear();
                (session.content.hints, session.content.axes) = Default::default();
            }
            session.content.stamps = [stamp]
                .into_iter()
                .chain(session.content.companions.iter().map(|file| Stamp::of(file)))
                .collect();
            self.preferences.bookmarks.insert(path.clone(), session.bookmark());
            (session.history.saved, session.origin) = (state, Origin::File(path));
            self.watch();
        }
        self.after_saving.take().into_iter().for_each(|intent| self.intend(intent));
    }

    fn journals(&self) -> Option<PathBuf> {
        self.host.settings.as_ref().map(|folder| folder.join("recovery"))
    }

    /// Writes down what has happened, once there is anything to lose.
    pub(crate) fn keep_journal(&mut self) {
        let home = self.journals().filter(|_| !self.journal_failed);
        let Some(session) = self.session.as_mut().filter(|session| !session.editing.log.is_empty())
        else {
            return;
        };
        let Some(home) = home else { return session.editing.log.clear() };
        let unsaved = session.history.is_unsaved();
        if self.journal.is_none() && !unsaved {
            return;
        }
        let mut write = |home: &Path| {
            let journal = match &mut self.journal {
                Some(journal) => journal,
                empty => {
                    let journal = empty.insert(Journal::start(
                        home,
                        session.stage.document(),
                        matches!(session.origin, Origin::File(_)),
                    )?);
                    if let (Origin::File(path), Some(&stamp)) =
                        (&session.origin, session.content.stamps.first())
                    {
                        journal.record(&Entry::Saved {
                            state: session.history.saved,
                            file: path.to_string_lossy().into(),
                            stamp,
                        })?;
                    }
                    journal
                }
            };
            session
                .editing
                .log
                .drain(..)
                .chain([Entry::Unsaved(unsaved)])
                .try_for_each(|entry| journal.record(&entry))
        };
        if let Err(error) = write(&home) {
            (self.problem, self.journal_failed) = (
                Some(format!("{error}. Until you save, a crash would lose your latest changes")),
                true,
            );
        }
    }

    /// Offers back the newest work that an earlier run left unsaved.
    pub(crate) fn offer_recovery(&mut self) {
        let newest = self.journals().and_then(|home| Journal::abandoned(&home).into_iter().next());
        self.dialog = newest
            .map(|work| Dialog::Ask(Question::Recover(Box::new(work))))
            .or(self.dialog.take());
    }

    pub(crate) fn recover(&mut self, work: Abandoned) {
        self.loading = Some(Loading::start(&self.host, Reading::recover(work), None, false));
    }
}

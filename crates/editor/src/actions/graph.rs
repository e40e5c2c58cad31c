//! The files of a motion graph: its takes, and the path that it follows.

use std::path::{Path, PathBuf};

use crate::{
    chrome::{Dialog, Question},
    workspace::Workspace,
};

impl Workspace {
    /// With `folder`, every file beside it that has the same ending.
    pub(crate) fn add_takes(&mut self, file: PathBuf, folder: bool) {
        let beside = file.parent().filter(|_| folder).and_then(|it| std::fs::read_dir(it).ok());
        let others = beside.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files =
            Vec::from_iter(others.filter(|it| *it != file && it.extension() == file.extension()));
        files.push(file);
        files.sort();
        if let Some(session) = &mut self.session {
            session.guides.wanted_takes.extend(files);
        }
    }

    pub(crate) fn load_floor_path(&mut self, file: &Path) {
        match (inbetween_formats::read_floor_path(file), &mut self.session) {
            (Ok(path), Some(session)) => session.guides.path = path,
            (read, _) => self.problem = read.err().map(|error| error.to_string()),
        }
    }

    pub(crate) fn save_floor_path(&mut self, mut file: PathBuf, mut confirmed: bool) {
        if !file
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("txt") || it.eq_ignore_ascii_case("csv"))
        {
            file.as_mut_os_string().push(".txt");
            confirmed = false;
        }
        if file.exists() && !confirmed {
            return self.dialog = Some(Dialog::Ask(Question::ReplaceWithPath(file)));
        }
        let Some(session) = &mut self.session else { return };
        match inbetween_formats::write_floor_path(&file, &session.guides.path) {
            Ok(()) => session.message = Some(format!("Saved {}", crate::loading::file_name(&file))),
            Err(error) => self.problem = Some(error.to_string()),
        }
    }
}

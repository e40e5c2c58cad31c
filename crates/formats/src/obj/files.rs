//! The files that a model names, and the notices about them all.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use crate::{Notice, file, gltf, tally::Tally, text};

/// A line of the model, or of the library that was the given one to be opened.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(super) library: Option<usize>,
    pub(super) line: usize,
}

impl Place {
    /// For a file that has no lines.
    pub(crate) const WHOLE: Self = Self { library: None, line: 0 };

    pub(super) fn in_model(line: usize) -> Self {
        Self { library: None, line }
    }
}

pub(crate) struct Files {
    model: PathBuf,
    pub(super) libraries: Vec<PathBuf>,
    companions: BTreeSet<PathBuf>,
    /// Those that the model carries with it, by name.
    pub(crate) embedded: HashMap<PathBuf, Vec<u8>>,
    pub(crate) notices: Tally<Place>,
}

impl Files {
    pub(crate) fn new(model: &Path) -> Self {
        let (libraries, companions, embedded, notices) = Default::default();
        Self { model: model.into(), libraries, companions, embedded, notices }
    }

    /// The local file that a name means. Names often hold folders of the machine that wrote them,
    /// so one that leads nowhere is also tried without its folders.
    pub(super) fn locate(&self, name: &str, named_at: Place) -> Result<PathBuf, String> {
        if self.embedded.contains_key(Path::new(name)) {
            return Ok(name.into());
        }
        let namer = named_at.library.map_or(&self.model, |library| &self.libraries[library]);
        let (folder, name) = (namer.parent().unwrap_or(Path::new("")), name.trim_matches('"'));
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let [whole, bare] = [name, bare].map(|name| gltf::locate(folder, name));
        let found = [&whole, &bare].into_iter().flatten().find(|path| path.is_file()).cloned();
        found.or(whole).ok_or_else(|| {
            let name = text::quoted(name);
            format!("{name} is not a local file, and nothing is fetched from the network")
        })
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        if let Some(bytes) = self.embedded.get(path) {
            return Ok(bytes.clone());
        }
        self.companions.insert(path.into());
        file::read(path).map_err(|cause| format!("\"{}\" cannot be read: {cause}", name_of(path)))
    }

    /// The notices, and every file that was asked for.
    pub(crate) fn finish(self) -> (Vec<Notice>, Vec<PathBuf>) {
        let notices = self.notices.tell(|Place { library, line }| match library {
            Some(library) => format!("{}, line {line}", name_of(&self.libraries[library])),
            None => format!("line {line}"),
        });
        (notices, self.companions.into_iter().collect())
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

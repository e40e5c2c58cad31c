//! The record of unsaved work, from which it comes back after a crash.
//!
//! A journal is a folder. Its log has a header and then a line for each step of the history, written
//! before the step is shown. Beside it are copies of the files that the steps start from, since the
//! originals may be saved over or moved. Whoever has the journal open holds a lock on the log, so one
//! that nobody holds was left behind.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
    thread::JoinHandle,
    time::SystemTime,
};

use inbetween_core::{Document, edit::Edit};
use serde::{Deserialize, Serialize};

use crate::{Bundle, Error, GltfSource, Opened, Stamp, file, gltf};

const VERSION: u32 = 1;
const LOG: &str = "journal.jsonl";
const BASE: &str = "base";

/// Something that happened to a history.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Entry {
    /// A step, in place of any that had been undone.
    Step { name: String, edits: Vec<Edit> },
    /// Undoing or redoing until this many steps are done.
    Travel(usize),
    /// A file holds the document in one of the history's states.
    Saved { state: u64, file: String, stamp: Stamp },
    /// Whether there is now anything to lose.
    Unsaved(bool),
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// Where the base was read from.
    source: String,
    /// Whether that is a file, rather than an example's name.
    is_file: bool,
    length: usize,
}

pub struct Journal {
    folder: PathBuf,
    log: File,
    /// How many files the steps have brought in.
    attachments: usize,
    copying: Option<JoinHandle<()>>,
}

/// A journal that was left behind with unsaved work in it.
pub struct Abandoned {
    journal: Journal,
    header: Header,
    entries: Vec<Entry>,
    pub changed: SystemTime,
}

fn attachment(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("file-{number}"))
}

impl Journal {
    /// Starts a journal among others in `home`, for a document that has come from its first source.
    pub fn start(home: &Path, document: &Document, is_file: bool) -> Result<Self, Error> {
        let bundle = GltfSource::of(document)
            .ok_or_else(|| Error::new(home, "the scene has no source"))?
            .bundle
            .clone();
        let started = || {
            fs::create_dir_all(home)?;
            let folder = tempfile::Builder::new().prefix("work-").tempdir_in(home)?.keep();
            let log = File::options().append(true).create_new(true).open(folder.join(LOG))?;
            log.lock()?;
            let source = bundle.path.to_string_lossy().into();
            let mut journal = Self { folder, log, attachments: 0, copying: None };
            journal.write(&Header {
                version: VERSION,
                source,
                is_file,
                length: bundle.bytes.len(),
            })?;
            // Until the copy is whole, or if it cannot be made, the file itself serves.
            let (base, parts) = (journal.folder.join(BASE), bundle.pack());
            journal.copying =
                Some(std::thread::spawn(move || drop(file::write_parts(&base, &parts))));
            Ok(journal)
        };
        started().map_err(|cause: io::Error| file::unwritable(home, &cause))
    }

    fn write(&mut self, line: &impl Serialize) -> io::Result<()> {
        self.log.write_all(&[serde_json::to_vec(line)?, vec![b'\n']].concat())
    }

    pub fn record(&mut self, entry: &Entry) -> Result<(), Error> {
        for edit in if let Entry::Step { edits, .. } = entry { &edits[..] } else { &[] } {
            let bundle = match edit {
                Edit::Import { content: Some(document), .. } => {
                    GltfSource::of(document).map(|source| source.bundle.clone())
                }
                Edit::SetAudio { content: Some(bytes), .. } => {
                    Some(Bundle::lone(PathBuf::new(), bytes.clone()))
                }
                _ => None,
            };
            if let Some(bundle) = bundle {
                file::write_parts(&attachment(&self.folder, self.attachments), &bundle.pack())?;
                self.attachments += 1;
            }
        }
        self.write(entry).map_err(|cause| file::unwritable(&self.folder.join(LOG), &cause))
    }

    /// Waits until the base has been copied, so that its file can be saved over.
    pub fn secure_base(&mut self) {
        drop(self.copying.take().map(JoinHandle::join));
    }

    /// Deletes it. A journal that is only dropped stays, to be found again.
    pub fn discard(mut self) {
        self.secure_base();
        drop(self.log);
        // What cannot be deleted is offered once more, which loses nothing.
        let _ = fs::remove_dir_all(self.folder);
    }

    /// Those in `home` that were left with unsaved work, newest first. Those left with none are deleted.
    pub fn abandoned(home: &Path) -> Vec<Abandoned> {
        let found = fs::read_dir(home)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| Self::reopen(entry.path()));
        let mut found: Vec<Abandoned> = found.collect();
        found.sort_by_key(|found| std::cmp::Reverse(found.changed));
        found
    }

    fn reopen(folder: PathBuf) -> Option<Abandoned> {
        let mut log = File::options().read(true).append(true).open(folder.join(LOG)).ok()?;
        log.try_lock().ok()?;
        let (changed, mut text) = (log.metadata().ok()?.modified().ok()?, Vec::new());
        log.read_to_end(&mut text).ok()?;
        let mut lines =
            text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let first = lines.next()?;
        let header: Header = serde_json::from_slice(first)
            .ok()
            .filter(|header: &Header| header.version <= VERSION)?;
        let (mut sound, mut entries) = (first.len(), Vec::<Entry>::new());
        for (line, entry) in
            lines.map_while(|line| Some((line, serde_json::from_slice(line).ok()?)))
        {
            sound += line.len();
            entries.push(entry);
        }
        // A line that was cut short must go, or it would hide those that come after it.
        log.set_len(sound as u64).ok()?;
        let journal = Self { folder, log, attachments: 0, copying: None };
        if matches!(entries.last(), None | Some(Entry::Unsaved(false))) {
            journal.discard();
            return None;
        }
        Some(Abandoned { journal, header, entries, changed })
    }
}

impl Abandoned {
    /// The file that the work was last saved to or read from, or else its example's name.
    pub fn path(&self) -> (PathBuf, bool) {
        let saved = self.entries.iter().rev().find_map(|entry| {
            if let Entry::Saved { file, .. } = entry { Some(file) } else { None }
        });
        saved
            .map_or(((&self.header.source).into(), self.header.is_file), |file| (file.into(), true))
    }

    /// The names of its steps, oldest first.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.entries.iter().filter_map(|entry| {
            if let Entry::Step { name, .. } = entry { Some(&**name) } else { None }
        })
    }

    pub fn discard(self) {
        self.journal.discard();
    }

    /// The document that the work started from, what happened to it, and the journal to go on in.
    pub fn recover(self) -> Result<(Opened, Vec<Entry>, Journal), Error> {
        let Self { mut journal, header, mut entries, .. } = self;
        let unpack = |packed: &Path, path: PathBuf| {
            let bytes = file::read(packed).map_err(|cause| Error::new(packed, cause))?;
            Bundle::unpack(path, bytes.into())
                .ok_or_else(|| Error::new(packed, "the copy is damaged"))
        };
        let (base, source) = (journal.folder.join(BASE), PathBuf::from(header.source));
        let opened = if base.exists() {
            gltf::read_bundle(unpack(&base, source.clone())?)
        } else {
            crate::open(&source)
        }?;
        let bundle = &GltfSource::of(&opened.document)
            .ok_or_else(|| Error::new(&source, "it is not glTF"))?
            .bundle;
        if bundle.bytes.len() != header.length {
            return Err(Error::new(
                &source,
                "it has changed since the unsaved work was done on it",
            ));
        }
        if !base.exists() {
            file::write_parts(&base, &bundle.pack())?;
        }
        for entry in &mut entries {
            for edit in if let Entry::Step { edits, .. } = entry { &mut edits[..] } else { &mut [] }
            {
                let mut next = |path: &Path| {
                    journal.attachments += 1;
                    unpack(&attachment(&journal.folder, journal.attachments - 1), path.into())
                };
                match edit {
                    Edit::Import { file, content, .. } => {
                        *content = Some(Arc::new(gltf::read_bundle(next(file)?)?.document))
                    }
                    Edit::SetAudio { file: Some(file), content, .. } => {
                        *content = Some(next(file)?.bytes)
                    }
                    _ => {}
                }
            }
        }
        Ok((opened, entries, journal))
    }
}

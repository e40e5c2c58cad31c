//! Reading and writing whole files safely.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use crate::Error;

/// Reads a regular file. A pipe or a device is refused, because it might never end.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "there is no such file"),
        _ => error,
    })?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() {
            "it is a folder, not a file"
        } else {
            "it is not a regular file"
        };
        return Err(io::Error::other(what));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
    fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file so that it is either the old one or the new one, whole, whatever happens.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_parts(path, &[bytes])
}

pub(crate) fn write_parts(path: &Path, parts: &[impl AsRef<[u8]>]) -> Result<(), Error> {
    let (target, draft) = draft_over(path)?;
    fill(draft, parts, &target)
}

/// The file that a path leads to, past any links, and a draft with its permissions.
pub(crate) fn draft_over(path: &Path) -> Result<(PathBuf, NamedTempFile), Error> {
    let target = path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or(path.into());
    let draft = draft_of(&target)?;
    if let Ok(permissions) = target.metadata().map(|old| old.permissions()) {
        if permissions.readonly() {
            return Err(unwritable(path, &"it is read-only"));
        }
        // Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(permissions);
    }
    Ok((target, draft))
}

pub(crate) fn fill(
    draft: NamedTempFile,
    parts: &[impl AsRef<[u8]>],
    path: &Path,
) -> Result<(), Error> {
    parts
        .iter()
        .try_for_each(|part| draft.as_file().write_all(part.as_ref()))
        .map_err(|cause| unwritable(path, &cause))?;
    publish(draft, path)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file beside `path`, which vanishes unless it is published.
pub(crate) fn draft_of(path: &Path) -> Result<NamedTempFile, Error> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(Error::new(path, "cannot be written: it is not a regular file"));
    }
    let folder = folder_of(path);
    if !folder.is_dir() {
        return Err(Error::new(
            path,
            format!("cannot be written: there is no folder {}", folder.display()),
        ));
    }
    let create = |draft: &Path| fs::File::create_new(draft);
    tempfile::Builder::new()
        .prefix(".inbetween-")
        .make_in(folder, create)
        .map_err(|cause| unwritable(path, &cause))
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> Result<(), Error> {
    draft.as_file().sync_all().map_err(|cause| unwritable(path, &cause))?;
    draft.persist(path).map(drop).map_err(|failure| unwritable(path, &failure.error))
}

pub(crate) fn unwritable(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::new(path, format!("cannot be written: {cause}"))
}

/// A file's length and the time of its last change, by which a later change shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp(Option<(u64, Option<std::time::Duration>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let since = |time: std::time::SystemTime| time.duration_since(std::time::UNIX_EPOCH).ok();
        Self(path.metadata().ok().map(|found| (found.len(), found.modified().ok().and_then(since))))
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }
}

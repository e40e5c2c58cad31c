//! Reading and writing whole files safely.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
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
    let mut draft = draft_of(path)?;
    draft.write_all(bytes).map_err(|cause| unwritable(path, &cause))?;
    publish(draft, path)
}

/// A temporary file beside `path`, which vanishes unless it is published.
pub(crate) fn draft_of(path: &Path) -> Result<NamedTempFile, Error> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(Error::new(path, "cannot be written: it is not a regular file"));
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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

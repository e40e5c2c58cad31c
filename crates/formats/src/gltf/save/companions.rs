//! Copying the files that a model names, so that it is whole in its new folder.

use std::path::{Component, Path, PathBuf};

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Draft, references::List};
use crate::{Error, file, gltf::uri};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');

impl Draft<'_> {
    /// Nothing is written outside the model's folder, and no other file is overwritten.
    pub(super) fn copy_companions(&mut self, path: &Path) -> Result<(), Error> {
        let real = |file: &Path| file::folder_of(file).canonicalize().ok();
        let (folder, old_folder) = (real(path).unwrap_or_default(), real(&self.source.bundle.path));
        for list in [List::Buffers, List::Images] {
            for index in 0..self.items(list).len() {
                let named = self.items(list)[index]["uri"]
                    .as_str()
                    .and_then(|uri| self.source.bundle.named.get_key_value(uri));
                let Some((uri, bytes)) = named else { continue };
                let Some(wanted) = uri::locate(&folder, uri) else { continue };
                // Saving in place leaves a texture that has been repainted since as it now is.
                let stays =
                    old_folder.as_ref() == Some(&folder) && list == List::Images && wanted.exists();
                if stays || holds(&wanted, bytes) {
                    continue;
                }
                let placed = place(&folder, &wanted, bytes, path)?;
                if folder.join(&placed) != wanted {
                    let steps = Vec::from_iter(placed.iter().map(|step| step.to_string_lossy()));
                    self.items_mut(list)[index]["uri"] =
                        utf8_percent_encode(&steps.join("/"), ESCAPED).to_string().into();
                }
            }
        }
        Ok(())
    }
}

fn holds(path: &Path, bytes: &Bytes) -> bool {
    path.metadata().is_ok_and(|found| found.len() == bytes.len() as u64)
        && file::read(path).is_ok_and(|found| found == *bytes)
}

/// Writes bytes under `folder`, as near to `wanted` as is safe, and returns their path within it.
fn place(folder: &Path, wanted: &Path, bytes: &Bytes, model: &Path) -> Result<PathBuf, Error> {
    let stays_inside = |relative: &&Path| {
        let existing = wanted.ancestors().skip(1).find_map(|above| above.canonicalize().ok());
        relative.components().all(|step| matches!(step, Component::Normal(_)))
            && existing.is_some_and(|real| real.starts_with(folder) && real.is_dir())
    };
    let relative = wanted
        .strip_prefix(folder)
        .ok()
        .filter(stays_inside)
        .unwrap_or(Path::new(wanted.file_name().unwrap_or("data".as_ref())));
    let mut candidate = relative.to_owned();
    for number in 2.. {
        let whole = folder.join(&candidate);
        if holds(&whole, bytes) {
            break;
        }
        if whole.symlink_metadata().is_err() && Some(candidate.as_os_str()) != model.file_name() {
            std::fs::create_dir_all(file::folder_of(&whole))
                .map_err(|cause| file::unwritable(&whole, &cause))?;
            file::write_whole(&whole, bytes)?;
            break;
        }
        let ending =
            relative.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
        candidate.set_file_name(format!(
            "{}-{number}{ending}",
            relative.file_stem().unwrap_or_default().display()
        ));
    }
    Ok(candidate)
}

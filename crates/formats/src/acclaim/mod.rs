//! Acclaim's pair of formats: ASF for a skeleton, and AMC for a motion of it.
//!
//! A joint is the start of a bone. Its rotation is C M C⁻¹, where C comes from the bone's `axis` and
//! M from its degrees of freedom; in both, the first axis listed acts first.

mod amc;
mod asf;

use std::{
    fs,
    path::{Path, PathBuf},
};

use self::asf::Skeleton;
use crate::{
    Error, Opened,
    capture::{
        Reading,
        words::{self, Line},
    },
    file, text,
};

/// Comments may follow what a line says.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    words::lines(text)
        .map(|(number, line)| (number, line.split('#').next().unwrap_or(line).trim_end()))
}

pub(crate) fn read_skeleton(reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    Skeleton::read(reading.path, &text::as_str(bytes))?.figure.open(reading)
}

pub(crate) fn read_motion(mut reading: Reading, bytes: &[u8]) -> Result<Opened, Error> {
    let motion = text::as_str(bytes);
    let path = match &reading.hints.skeleton {
        Some(path) => path.clone(),
        None => find_skeleton(&mut reading, &motion)?,
    };
    let skeleton = file::read(&path)
        .map_err(|cause| Error::new(&path, cause))
        .and_then(|bytes| Skeleton::read(&path, &text::as_str(&bytes)))
        .map_err(|cause| Error::at(reading.path, "its skeleton", cause))?;
    let figure = amc::read(skeleton, &path, &motion, &mut reading)?;
    reading.companions.push(path);
    figure.open(reading)
}

/// The ASF file beside a motion that has its name or the longest start of it, or else the one that
/// its first line names, or else the only one.
fn find_skeleton(reading: &mut Reading, motion: &str) -> Result<PathBuf, Error> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let entries = fs::read_dir(file::folder_of(reading.path)).into_iter().flatten().flatten();
    let mut beside = Vec::from_iter(
        entries
            .map(|entry| reading.path.with_file_name(entry.file_name()))
            .filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("asf"))),
    );
    beside.sort();
    let own = stem(reading.path);
    let starts = own.rmatch_indices(['_', '-', '.', ' ']).map(|(end, _)| &own[..end]);
    let header = text::lines(motion).next().and_then(|line| line.strip_prefix("#!OML:ASF"));
    let named =
        header.and_then(|it| it.trim().rsplit(['\\', '/']).next()).map(|it| stem(it.as_ref()));
    let mut names = [&*own].into_iter().chain(starts).chain(named.as_deref());
    if let Some(found) = names.find_map(|name| beside.iter().find(|path| stem(path) == name)) {
        return Ok(found.clone());
    } else if let [only] = &beside[..] {
        reading.note(format!(
            "its skeleton is assumed to be {}, the only one beside it",
            only.display()
        ));
        return Ok(only.clone());
    }
    let wanted = reading.name().split('_').next().unwrap_or_default().to_owned();
    let cause = format!(
        "an AMC file needs its skeleton: put {wanted}.asf beside it, or name one with --skeleton"
    );
    Err(Error::new(reading.path, cause))
}

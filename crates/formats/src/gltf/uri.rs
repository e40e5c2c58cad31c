//! Fetching what a URI names: embedded data or a local file, and never the network.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use base64::Engine;
use bytes::Bytes;
use percent_encoding::percent_decode_str;

use crate::file;

const LENIENT_BASE64: base64::engine::GeneralPurpose = base64::engine::GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    base64::engine::GeneralPurposeConfig::new()
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) struct Resolver {
    folder: PathBuf,
    /// Every file asked for so far.
    pub(super) paths: Vec<PathBuf>,
    /// The files that were found, by URI.
    pub(super) named: BTreeMap<String, Bytes>,
    /// A file that is named in many ways is held once.
    fetched: BTreeMap<PathBuf, Bytes>,
    /// Whether `named` came filled, and the disk is to be left alone.
    sealed: bool,
}

impl Resolver {
    /// `named` are the files to use in place of those on disk.
    pub(super) fn beside(file: &Path, named: Option<BTreeMap<String, Bytes>>) -> Self {
        Self {
            folder: file.parent().unwrap_or(Path::new("")).to_owned(),
            paths: Vec::new(),
            sealed: named.is_some(),
            named: named.unwrap_or_default(),
            fetched: BTreeMap::new(),
        }
    }

    pub(super) fn fetch(&mut self, uri: &str) -> Result<Bytes, String> {
        if let Some(rest) = strip_scheme(trimmed(uri), "data:") {
            return embedded(rest);
        }
        let path = locate(&self.folder, uri).ok_or_else(|| {
            format!("\"{uri}\" is not a local file, and nothing is fetched from the network")
        })?;
        if !self.fetched.contains_key(&path) {
            self.paths.push(path.clone());
        }
        let bytes = match self.named.get(uri).or(self.fetched.get(&path)) {
            Some(bytes) => bytes.clone(),
            None if self.sealed => return Err(format!("\"{uri}\" could not be read")),
            None => file::read(&path)
                .map_err(|cause| format!("\"{uri}\" cannot be read: {cause}"))?
                .into(),
        };
        self.fetched.insert(path, bytes.clone());
        self.named.insert(uri.into(), bytes.clone());
        Ok(bytes)
    }
}

pub(super) fn is_embedded(uri: &str) -> bool {
    strip_scheme(trimmed(uri), "data:").is_some()
}

/// The file that a URI names from a folder, unless it is not local.
pub(crate) fn locate(folder: &Path, uri: &str) -> Option<PathBuf> {
    let decoded = |name: &str| folder.join(&*percent_decode_str(name).decode_utf8_lossy());
    let proper = decoded(&local_name(&trimmed(uri).replace(['\t', '\n', '\r'], ""))?);
    // Exporters forget to escape names, so a name may also be meant as it stands.
    let others = local_name(uri).into_iter().flat_map(|name| [decoded(&name), folder.join(name)]);
    Some([proper.clone()].into_iter().chain(others).find(|it| it.exists()).unwrap_or(proper))
}

/// The specification advises that spaces and control characters at the ends be dropped.
fn trimmed(uri: &str) -> &str {
    uri.trim_matches(|it| it <= ' ')
}

fn strip_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    uri.split_at_checked(scheme.len())
        .filter(|(head, _)| head.eq_ignore_ascii_case(scheme))
        .map(|(_, rest)| rest)
}

fn embedded(uri: &str) -> Result<Bytes, String> {
    let (header, data) = uri.split_once(',').ok_or("the data URI has no comma before its data")?;
    let data = std::borrow::Cow::from(percent_decode_str(data));
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(data.into_owned().into());
    }
    let unwrapped =
        || data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    let decoded = LENIENT_BASE64.decode(&data).or_else(|_| LENIENT_BASE64.decode(unwrapped()));
    decoded.map(Bytes::from).map_err(|cause| format!("the embedded data is not base64: {cause}"))
}

/// The path in a URI, still escaped, or `None` if it has a scheme or a host.
fn local_name(uri: &str) -> Option<String> {
    let uri = uri.replace('\\', "/");
    let name = match strip_scheme(&uri, "file://") {
        Some(rest) if !rest.starts_with('/') => return None,
        Some(rest) if cfg!(windows) && rest.get(2..3) == Some(":") => &rest[1..],
        Some(rest) => rest,
        None => &uri,
    };
    // One letter before a colon is a Windows drive. Two leading slashes are a network share.
    let has_scheme =
        name.split_once(':').is_some_and(|(head, _)| head.len() > 1 && !head.contains('/'));
    let opening: Vec<u8> = percent_decode_str(name).take(2).collect();
    let is_share = matches!(opening[..], [b'/' | b'\\', b'/' | b'\\' | b'?']);
    (!has_scheme && !is_share).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anything_with_a_host_or_a_scheme_is_not_local() {
        for uri in [
            "https://example.invalid/a",
            "FTP://h/a",
            "//h/a",
            r"\\h\a",
            "%5c%5Ch/a",
            "file://h/a",
            "file:////h/a",
        ] {
            assert_eq!(local_name(uri), None, "{uri}");
        }
        assert_eq!(local_name(r"maps\a b.png").as_deref(), Some("maps/a b.png"));
        assert_eq!(local_name("file:///maps/a.png").as_deref(), Some("/maps/a.png"));
    }

    #[test]
    fn stray_white_space_is_dropped_unless_the_file_is_named_so() {
        let folder = tempfile::tempdir().unwrap();
        let found = |uri| locate(folder.path(), uri);
        assert_eq!(found(" a\n%20b.bin\0 "), Some(folder.path().join("a b.bin")));
        std::fs::write(folder.path().join(" c.bin"), "").unwrap();
        assert_eq!(found(" c.bin"), Some(folder.path().join(" c.bin")));
        assert_eq!([" //h/a", "/\t/h/a", "ht\ntp://h/a"].map(found), [None, None, None]);
        assert!(is_embedded("\n data:,"));
    }

    #[test]
    fn embedded_data_may_be_wrapped_unpadded_or_escaped() {
        for uri in [";base64,aGk=", ";BASE64,aGk=", "a/b;base64,aG\nk", ";base64,aGk%3D", ",h%69"] {
            assert_eq!(embedded(uri).as_deref(), Ok(&b"hi"[..]), "{uri}");
        }
    }
}

//! The two ways of storing glTF: JSON text, and the GLB container around it.

use std::{borrow::Cow, path::Path};

use bytes::Bytes;
use serde_json::Value;

use crate::Error;

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

/// The JSON of a file, and its binary chunk if it has one.
pub(super) fn split(path: &Path, bytes: Bytes) -> Result<(Value, Option<Bytes>), Error> {
    if bytes.is_empty() {
        return Err(Error::new(path, "the file is empty"));
    }
    if !bytes.starts_with(MAGIC) {
        return Ok((parse(path, &bytes, "")?, None));
    }
    let broken = |offset: usize, cause: String| Error::at(path, format!("byte {offset}"), cause);
    let word = |offset: usize| {
        let word = bytes.get(offset..).and_then(<[u8]>::first_chunk);
        word.map(|&word| u32::from_le_bytes(word) as usize)
            .ok_or_else(|| broken(bytes.len(), "the file is cut short".into()))
    };
    let version = word(4)?;
    if version != 2 {
        return Err(broken(
            4,
            format!("this is GLB version {version}, and only version 2 can be read"),
        ));
    }
    // Some exporters get the total length wrong, so each chunk is checked by itself.
    let end = word(8)?.min(bytes.len());
    let (mut json, mut binary, mut offset) = (None, None, 12);
    while json.is_none() || (binary.is_none() && offset + 8 <= end) {
        let (length, start) = (word(offset)?, offset + 8);
        word(offset + 4)?;
        if length > bytes.len() - start {
            let left = bytes.len() - start;
            return Err(broken(
                offset,
                format!(
                    "the file is cut short: this chunk should have {length} bytes, but only {left} follow"
                ),
            ));
        }
        match &bytes[offset + 4..start] {
            JSON_CHUNK if json.is_none() => {
                json = Some(parse(path, &bytes[start..start + length], " of the JSON chunk")?)
            }
            _ if json.is_none() => {
                return Err(broken(offset + 4, "the first chunk is not JSON".into()));
            }
            BINARY_CHUNK => binary = Some(bytes.slice(start..start + length)),
            _ => {}
        }
        offset = start + length;
    }
    Ok((json.unwrap_or_default(), binary))
}

fn parse(path: &Path, bytes: &[u8], within: &str) -> Result<Value, Error> {
    let text = as_utf8(bytes);
    // Chunks are meant to be padded with spaces, but some are padded with zeros.
    let padding = text
        .iter()
        .rev()
        .take_while(|&&byte| matches!(byte, 0 | 0x1a) || byte.is_ascii_whitespace())
        .count();
    let text = &text[..text.len() - padding];
    if text.starts_with(b"version https://git-lfs") {
        return Err(Error::new(
            path,
            "this is a Git LFS pointer, not the model. Fetch the model with `git lfs pull`",
        ));
    }
    if within.is_empty() && !text.trim_ascii_start().starts_with(b"{") {
        return Err(Error::new(
            path,
            "this is not glTF: it starts with neither a GLB header nor a JSON object",
        ));
    }
    serde_json::from_slice(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::at(
            path,
            format!("line {}, column {}{within}", error.line(), error.column()),
            format!("broken JSON: {cause}"),
        )
    })
}

/// Text editors on Windows add a byte order mark, and may save as UTF-16.
fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
    };
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => Cow::Borrowed(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => Cow::Borrowed(bytes),
    }
}

/// A GLB file. Both parts together must be under 4 GiB.
pub(super) fn join(json: &Value, binary: &[u8]) -> Vec<u8> {
    let mut file = [MAGIC, &2u32.to_le_bytes(), &[0; 4]].concat();
    for (kind, data, padding) in
        [(JSON_CHUNK, json.to_string().as_bytes(), b' '), (BINARY_CHUNK, binary, 0)]
    {
        if !data.is_empty() {
            file.extend((data.len().next_multiple_of(4) as u32).to_le_bytes());
            file.extend(kind);
            file.extend(data);
            file.resize(file.len().next_multiple_of(4), padding);
        }
    }
    let length = (file.len() as u32).to_le_bytes();
    file[8..12].copy_from_slice(&length);
    file
}

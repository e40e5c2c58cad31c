//! The two ways of storing glTF: JSON text, and the GLB container around it.

use std::path::Path;

use bytes::Bytes;
use serde_json::Value;

use crate::{Error, text};

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

pub(super) fn is_binary(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// The JSON of a file, its binary chunk if it has one, and any other chunks with their headers.
pub(super) fn split(
    path: &Path,
    bytes: &Bytes,
) -> Result<(Value, Option<Bytes>, Vec<Bytes>), Error> {
    if bytes.is_empty() {
        return Err(Error::new(path, "the file is empty"));
    }
    if !is_binary(bytes) {
        return Ok((parse(path, bytes, "")?, None, Vec::new()));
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
    let mut others = Vec::new();
    while json.is_none() || offset + 8 <= end {
        let (length, start) = (word(offset)?, offset + 8);
        word(offset + 4)?;
        if length > bytes.len() - start {
            if binary.is_some() {
                break;
            }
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
            BINARY_CHUNK if binary.is_none() => binary = Some(bytes.slice(start..start + length)),
            _ => others.push(bytes.slice(offset..start + length)),
        }
        offset = start + length;
    }
    Ok((json.unwrap_or_default(), binary, others))
}

fn parse(path: &Path, bytes: &[u8], within: &str) -> Result<Value, Error> {
    let text = text::as_utf8(bytes);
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
        let cause = crate::text::json_cause(&error);
        Error::at(
            path,
            format!("line {}, column {}{within}", error.line(), error.column()),
            format!("broken JSON: {cause}"),
        )
    })
}

/// The parts of a GLB file.
pub(super) fn join(
    json: &Value,
    binary: Bytes,
    others: &[Bytes],
) -> Result<Vec<Bytes>, &'static str> {
    let word = |number: usize| {
        u32::try_from(number)
            .map(u32::to_le_bytes)
            .map_err(|_| "a .glb file cannot hold over 4 GiB")
    };
    let mut parts = vec![Bytes::new()];
    for (kind, data, padding) in
        [(JSON_CHUNK, json.to_string().into(), b' '), (BINARY_CHUNK, binary, 0)]
    {
        let length = data.len().next_multiple_of(4);
        if length > 0 {
            let padding = vec![padding; length - data.len()].into();
            parts.extend([[&word(length)?, kind].concat().into(), data, padding]);
        }
    }
    parts.extend_from_slice(others);
    parts[0] = [MAGIC, &word(2)?, &word(12 + parts.iter().map(Bytes::len).sum::<usize>())?]
        .concat()
        .into();
    Ok(parts)
}

/// JSON text, indented as `model` is, so that a comparison shows only what has changed.
pub(super) fn text_like(json: &Value, model: &[u8]) -> Vec<u8> {
    let second_line = model.trim_ascii().split(|&byte| byte == b'\n').nth(1);
    let own = second_line
        .map(|line| &line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]);
    let Some(indent) = (if is_binary(model) { Some(&b"  "[..]) } else { own }) else {
        return json.to_string().into_bytes();
    };
    let mut writer = serde_json::Serializer::with_formatter(
        Vec::new(),
        serde_json::ser::PrettyFormatter::with_indent(indent),
    );
    serde::Serialize::serialize(json, &mut writer).expect("JSON can be written to memory");
    [writer.into_inner(), vec![b'\n']].concat()
}

//! Text as editors really save it.

use std::borrow::Cow;

use serde_json::Value;

/// Text editors on Windows add a byte order mark, and may save as UTF-16.
pub(crate) fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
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

/// The same as text, without the marks that old programs put at the end of a file.
pub(crate) fn as_str(bytes: &[u8]) -> Cow<'_, str> {
    fn trimmed(bytes: &[u8]) -> Cow<'_, str> {
        let padding = bytes.iter().rev().take_while(|byte| matches!(byte, 0 | 0x1a)).count();
        String::from_utf8_lossy(&bytes[..bytes.len() - padding])
    }
    match as_utf8(bytes) {
        Cow::Borrowed(bytes) => trimmed(bytes),
        Cow::Owned(bytes) => trimmed(&bytes).into_owned().into(),
    }
}

/// Lines that end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// A word of a file, short enough for a message.
pub(crate) fn quoted(word: &str) -> String {
    match word.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &word[..end]),
        None => format!("\"{word}\""),
    }
}

pub(crate) fn number(word: &str) -> Result<f32, String> {
    match word.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("expected a number within ±3.4e38, but found {}", quoted(word))),
        Err(_) => Err(format!("expected a number, but found {}", quoted(word))),
    }
}

/// With floats as short as they can be, rather than widened to 17 digits.
pub(crate) fn to_json(value: &impl serde::Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// What is wrong, without where.
pub(crate) fn json_cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}

/// The same JSON with `3.0` as `3`. They are one number, and other programs write either.
pub(crate) fn with_whole_numbers(json: &Value) -> Value {
    match json {
        Value::Array(items) => items.iter().map(with_whole_numbers).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), with_whole_numbers(value))).collect()
        }
        _ => json
            .as_f64()
            .filter(|number| number.is_sign_positive() && number.fract() == 0.0 && *number < 1e15)
            .map_or_else(|| json.clone(), |number| (number as u64).into()),
    }
}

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

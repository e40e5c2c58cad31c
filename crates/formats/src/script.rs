//! Edits as text: one JSON object a line.

use std::{path::Path, sync::Arc};

use inbetween_core::edit::Edit;
use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Notice, Sound, file, text};

/// The edits of a script, each with the number of its line. The files that they name are not read yet.
pub fn read_script(path: &Path, bytes: &[u8]) -> Result<Vec<(usize, Edit)>, Error> {
    let text = String::from_utf8(text::as_utf8(bytes).into_owned()).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        Error::at(path, format!("line {line}"), "the text is neither UTF-8 nor UTF-16")
    })?;
    let text = text.replace("\r\n", "\n");
    let lines = text
        .trim_end_matches(['\u{1a}', '\0'])
        .split(['\n', '\r'])
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty());
    let edits = lines.map(|(line, number)| match parse(line) {
        Ok(edit) => Ok((number, edit)),
        Err(cause) => Err(Error::at(path, format!("line {number}"), cause)),
    });
    let edits: Vec<_> = edits.collect::<Result<_, _>>()?;
    if edits.is_empty() {
        return Err(Error::new(path, "the script has no edits"));
    }
    Ok(edits)
}

fn parse(line: &str) -> Result<Edit, String> {
    let json: Value = serde_json::from_str(line).map_err(|error| {
        format!(
            "broken JSON at column {}: {}. Each edit is one object on one line",
            error.column(),
            text::json_cause(&error)
        )
    })?;
    if !json["op"].is_string() {
        return Err("an edit is an object with an \"op\", such as {\"op\": \"new-clip\"}".into());
    }
    let json = text::with_whole_numbers(&json);
    let edit = Edit::deserialize(&json).map_err(|error| explain(&json, &error.to_string()))?;
    match stray(&json, &serde_json::to_value(&edit).unwrap_or_default()) {
        Some(field) => Err(format!("{} has no field {field:?}", json["op"])),
        None => Ok(edit),
    }
}

/// Serde's complaint about an edit, in a script's terms and with the field that caused it.
fn explain(json: &Value, complaint: &str) -> String {
    // Serde does not tell the field, but it is the one without which the complaint goes away.
    let fields = json.as_object().cloned().unwrap_or_default();
    let without = |field: &String| {
        let mut rest = fields.clone();
        rest.remove(field);
        Edit::deserialize(&rest).err().map(|other| other.to_string())
    };
    let suspects: Vec<_> = fields
        .keys()
        .filter(|it| *it != "op" && without(it).as_deref() != Some(complaint))
        .collect();
    let field = suspects
        .iter()
        .find(|it| without(it).is_none())
        .or(suspects.first().filter(|_| suspects.len() == 1));
    let is_op = complaint
        .starts_with(&format!("unknown variant `{}`", json["op"].as_str().unwrap_or_default()));
    let words = [
        ("unknown variant", if is_op { "unknown op" } else { "unknown choice" }),
        ("invalid type: ", "found "),
        ("invalid value: ", "found "),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected usize", "expected a whole number from 0"),
        ("expected u32", "expected a whole number from 0"),
        ("expected a sequence", "expected a list"),
        ("`", "\""),
    ];
    let cause = words.iter().fold(complaint.to_owned(), |text, (from, to)| text.replace(from, to));
    match field {
        Some(field) if !is_op && !complaint.starts_with("missing field") => {
            format!("in {field:?}: {cause}")
        }
        _ => cause,
    }
}

/// A field that was written but not understood. A misspelt one would otherwise be ignored.
fn stray<'a>(written: &'a Value, understood: &Value) -> Option<&'a str> {
    written.as_object()?.iter().filter(|(_, value)| !value.is_null()).find_map(|(field, value)| {
        match (value, understood.get(field)) {
            (_, None) => Some(&**field),
            (Value::Array(items), Some(Value::Array(known))) => {
                items.iter().zip(known).find_map(|(item, known)| stray(item, known))
            }
            _ => None,
        }
    })
}

/// Reads the file that an edit names, if it names one, from `folder`. Returns its notices.
pub fn read_named_file(edit: &mut Edit, folder: &Path) -> Result<Vec<Notice>, Error> {
    match edit {
        Edit::Import { file, content, .. } => {
            let opened = crate::open(&folder.join(file))?;
            *content = Some(Arc::new(opened.document));
            return Ok(opened.notices);
        }
        Edit::SetAudio { file: Some(file), content, .. } => {
            let path = folder.join(file);
            let bytes =
                bytes::Bytes::from(file::read(&path).map_err(|cause| Error::new(&path, cause))?);
            Sound::decode(&bytes).map_err(|cause| Error::new(&path, cause))?;
            *content = Some(bytes);
        }
        _ => {}
    }
    Ok(Vec::new())
}

/// The JSON schema of an edit, and those of the extension that we save: on an animation, and on a node.
pub fn schemas() -> [Value; 3] {
    [
        schemars::schema_for!(Edit).into(),
        schemars::schema_for!(crate::gltf::ClipData).into(),
        crate::gltf::node_schema(),
    ]
}

//! Ways to damage a file.

use fastrand::Rng;
use serde_json::{Value, json};

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "255",
    "256",
    "65535",
    "65536",
    "2147483648",
    "4294967295",
    "18446744073709551615",
    "0.5",
    "1e38",
    "-1e300",
    "1e-44",
];
const WORDS: [&str; 10] = ["", "nan", "inf", "{", "}", "é", "\n", "\t", "\"", "/"];

fn one_of<'a, T>(all: &'a [T], rng: &mut Rng) -> &'a T {
    &all[rng.usize(..all.len())]
}

/// Mostly near the start, where the headers are.
fn place(length: usize, rng: &mut Rng) -> usize {
    (rng.f64().powi(*one_of(&[1, 3], rng)) * length as f64) as usize
}

/// The word or the line round a place.
fn run(bytes: &[u8], from: usize, ends: fn(&u8) -> bool) -> std::ops::Range<usize> {
    let start = bytes[..from].iter().rposition(ends).map_or(0, |it| it + 1);
    start..bytes[from..].iter().position(ends).map_or(bytes.len(), |it| from + it)
}

pub(crate) fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    if bytes.is_empty() || (rng.u8(..5) > 0 && in_json(bytes, rng).is_some()) {
        return;
    }
    let (at, other) = (place(bytes.len(), rng), place(bytes.len(), rng));
    let [word, other_word] = [at, other].map(|it| run(bytes, it, u8::is_ascii_whitespace));
    let [line, other_line] = [at, other].map(|it| run(bytes, it, |&byte| byte == b'\n'));
    let is_text = !bytes[..bytes.len().min(600)].contains(&0);
    let (range, new) = match (rng.u8(..8), is_text) {
        (0, _) if rng.bool() => (at..bytes.len(), Vec::new()),
        (0, _) | (1 | 2, false) => (at..at + 1, vec![rng.u8(..)]),
        (1..=3, true) => (word, one_of(&NUMBERS, rng).as_bytes().into()),
        (4, true) => (word, one_of(&WORDS, rng).as_bytes().into()),
        (5, true) => (word, bytes[other_word].into()),
        (6, true) => (line, Vec::new()),
        (_, true) => (line.start..line.start, [&bytes[other_line], b"\n"].concat()),
        (_, false) => {
            let edges = [
                0,
                1,
                0x7f,
                0x80,
                0xff,
                0x7fff,
                0x8000,
                0xffff,
                0x7f80_0000,
                0x7fc0_0000,
                u32::MAX,
            ];
            let length = (*one_of(&[1, 2, 4], rng)).min(bytes.len() - at);
            (at..at + length, one_of(&edges, rng).to_le_bytes()[..length].into())
        }
    };
    bytes.splice(range, new);
}

/// Changes one value of a JSON file, of one of its lines or of a GLB's JSON, and leaves the file well formed.
fn in_json(bytes: &mut Vec<u8>, rng: &mut Rng) -> Option<()> {
    let is_binary = bytes.starts_with(b"glTF");
    let length = || Some(u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?) as usize);
    let range = if is_binary {
        20..20 + length()?
    } else if bytes.starts_with(b"{\"") {
        run(bytes, rng.usize(..bytes.len()), |&byte| byte == b'\n')
    } else {
        0..bytes.len()
    };
    let mut json: Value = serde_json::from_slice(bytes.get(range.clone())?).ok()?;
    let donor = descend(&mut json, rng).clone();
    let target = descend(&mut json, rng);
    match (rng.u8(..8), &mut *target) {
        (0, _) => *target = donor,
        (1, _) => {
            *target =
                one_of(&[Value::Null, json!([]), json!({}), json!(""), json!(true)], rng).clone()
        }
        (2..5, Value::Number(own)) => {
            *target = json!(own.as_i64().unwrap_or(0).saturating_add(rng.i64(-3..4)))
        }
        (_, Value::Array(all)) if !all.is_empty() => {
            let taken = all.remove(rng.usize(..all.len()));
            all.extend(vec![taken; rng.usize(..3)]);
        }
        (_, Value::Object(all)) if !all.is_empty() => {
            all.remove(&all.keys().nth(rng.usize(..all.len()))?.clone());
        }
        _ => *target = one_of(&NUMBERS, rng).parse().ok()?,
    }
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = text.len();
    bytes.splice(range, text);
    if is_binary {
        let lengths = [bytes.len(), length].map(|it| (it as u32).to_le_bytes());
        bytes[8..16].copy_from_slice(lengths.as_flattened());
    }
    Some(())
}

/// Any value below this one, and most often a leaf.
fn descend<'a>(json: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let count = json.as_array().map(Vec::len).or(json.as_object().map(|it| it.len())).unwrap_or(0);
    if count == 0 || rng.u8(..12) == 0 {
        return json;
    }
    let below = match json {
        Value::Object(all) => all.values_mut().nth(rng.usize(..count)),
        list => list.get_mut(rng.usize(..count)),
    };
    descend(below.expect("it was counted"), rng)
}

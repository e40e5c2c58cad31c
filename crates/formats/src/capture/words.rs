//! Lines and numbers of the text formats.

use crate::text;

/// With its number from 1.
pub(crate) type Line<'a> = (usize, &'a str);

/// No length or angle comes near it, and sums of what is below it stay finite.
pub(crate) const LARGEST: f32 = 1e12;

/// The lines that say something, trimmed.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let trimmed = (1..).zip(text::lines(text).map(str::trim));
    trimmed
        .filter(|(_, line)| !(line.is_empty() || line.starts_with('#') || line.starts_with("//")))
}

/// A decimal comma and a typeset minus are read too.
pub(crate) fn wide_number(word: &str) -> Result<f64, String> {
    let mended = |_| word.replacen(',', ".", 1).replace('−', "-").parse();
    match word.parse::<f64>().or_else(mended) {
        Ok(number) if number.abs() < LARGEST.into() => Ok(number),
        Ok(_) => Err(format!("expected a number within ±1e12, but found {}", text::quoted(word))),
        Err(_) => Err(format!("expected a number, but found {}", text::quoted(word))),
    }
}

pub(crate) fn number(word: &str) -> Result<f32, String> {
    wide_number(word).map(|number| number as f32)
}

pub(crate) fn count(word: &str) -> Result<usize, String> {
    let whole = wide_number(word).ok().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    let count = whole.map(|number| number as usize);
    count.ok_or_else(|| format!("expected a count, but found {}", text::quoted(word)))
}

/// Adds exactly `count` numbers to a list.
pub(crate) fn read_row<'a>(
    words: impl Iterator<Item = &'a str>,
    count: usize,
    numbers: &mut Vec<f32>,
) -> Result<(), String> {
    let before = numbers.len();
    for word in words {
        numbers.push(number(word)?);
    }
    match numbers.len() - before {
        found if found == count => Ok(()),
        found => Err(format!("expected {count} values, but found {found}")),
    }
}

pub(crate) fn vector<'a>(words: impl Iterator<Item = &'a str>) -> Result<glam::Vec3, String> {
    let mut numbers = Vec::new();
    read_row(words, 3, &mut numbers).map(|()| glam::Vec3::from_slice(&numbers))
}

pub(crate) fn axis(letter: u8) -> Option<usize> {
    b"xyz".iter().position(|&it| it == letter.to_ascii_lowercase())
}

/// Whether the last line is whole, as far as can be told.
pub(crate) fn ends_cleanly(text: &str) -> bool {
    text.ends_with(char::is_whitespace)
}

//! The syntax that OBJ and MTL share: a keyword, and words after it.

use std::{borrow::Cow, path::Path};

use crate::{Error, text};

pub(super) type Outcome<T = ()> = Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    /// Where it starts, from 1.
    pub(super) line: usize,
    pub(super) keyword: &'a str,
    rest: &'a str,
}

/// Calls `read` with each statement of a file. A line that ends in a backslash goes on.
pub(super) fn each(
    path: &Path,
    text: &str,
    mut read: impl FnMut(Statement) -> Outcome,
) -> Result<(), Error> {
    let mut lines = text::lines(text).map(|line| line.trim_end_matches('\0').trim_ascii()).zip(1..);
    while let Some((first, line)) = lines.next() {
        if first.is_empty() || first.starts_with('#') {
            continue;
        }
        let mut whole = Cow::Borrowed(first);
        let mut last = first;
        while last.ends_with('\\') && !last.contains(" # ") {
            last = lines.next().map_or("", |(next, _)| next);
            let whole = whole.to_mut();
            whole.pop();
            whole.extend([" ", last]);
        }
        // Text that was copied from a web page has no-break spaces.
        if !whole.is_ascii() {
            whole = whole.replace('\u{a0}', " ").into();
        }
        let (keyword, rest) = split_word(whole.trim_ascii());
        read(Statement { line, keyword, rest })
            .map_err(|cause| Error::at(path, format!("line {line}"), cause))?;
    }
    Ok(())
}

/// The first word, and what follows it.
pub(super) fn split_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

impl<'a> Statement<'a> {
    pub(super) fn words(self) -> impl Iterator<Item = &'a str> {
        self.rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// All that follows the keyword. Only a `#` that stands alone starts a comment here, since
    /// 3ds Max gives names such as `Material #25`.
    pub(super) fn name(self) -> &'a str {
        let is_gap = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
        let bytes = self.rest.as_bytes();
        let comment = self
            .rest
            .match_indices('#')
            .map(|(at, _)| at)
            .find(|&at| is_gap(bytes[..at].last()) && is_gap(bytes.get(at + 1)));
        self.rest[..comment.unwrap_or(bytes.len())].trim_ascii_end()
    }

    /// Up to `N` numbers, and how many there are, which must be one of `counts`.
    pub(super) fn numbers<const N: usize>(self, counts: &[usize]) -> Outcome<([f32; N], usize)> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for word in self.words() {
            let number = text::number(word)?;
            numbers.get_mut(count).into_iter().for_each(|slot| *slot = number);
            count += 1;
        }
        if !counts.contains(&count) {
            let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
            return Err(format!("\"{}\" takes {counts} numbers, but has {count}", self.keyword));
        }
        Ok((numbers, count))
    }

    /// What to say of a statement that is not known. It is an error unless it could be one.
    pub(super) fn unknown(self) -> Outcome<String> {
        let is_word = self.keyword.starts_with(|first: char| first.is_ascii_alphabetic())
            && self.keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let keyword = text::quoted(self.keyword);
        if !is_word {
            return Err(format!("expected a keyword, but found {keyword}"));
        }
        Ok(format!("{keyword} is not understood, and is left out"))
    }
}

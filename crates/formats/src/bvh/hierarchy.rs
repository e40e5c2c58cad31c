//! The part of a BVH file before `MOTION`.

use crate::{
    Error,
    capture::{
        Figure, Joint, Reading,
        words::{self, Line},
    },
    text::quoted,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Channel {
    Position(usize),
    Rotation(usize),
    Scale,
}

impl Channel {
    fn named(word: &str) -> Option<Self> {
        let axis = words::axis(*word.as_bytes().first()?)?;
        match &*word[1..].to_ascii_lowercase() {
            "position" | "translation" => Some(Self::Position(axis)),
            "rotation" => Some(Self::Rotation(axis)),
            "scale" => Some(Self::Scale),
            _ => None,
        }
    }
}

/// A brace is a word whatever stands next to it.
fn words_of(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_inclusive(['{', '}']).flat_map(|piece| {
        let (text, brace) = piece.split_at(piece.len() - usize::from(piece.ends_with(['{', '}'])));
        text.split_whitespace().chain([brace])
    });
    pieces.filter(|word| !word.is_empty())
}

#[derive(Default)]
struct Hierarchy {
    figure: Figure,
    /// The joint and the meaning of each column.
    channels: Vec<(usize, Channel)>,
    /// The joints whose braces are open, with their lines.
    open: Vec<(usize, usize)>,
    /// The joint whose brace must come next.
    named: Option<usize>,
}

type Read = (Figure, Vec<(usize, Channel)>, usize);

/// The skeleton, its columns, and the line of `MOTION`.
pub(super) fn read<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    reading: &mut Reading,
) -> Result<Read, Error> {
    let starts = |word: &str| ["hierarchy", "root"].iter().any(|it| word.eq_ignore_ascii_case(it));
    let (mut hierarchy, mut last) = (Hierarchy::default(), None);
    for (line, text) in lines.skip_while(|(_, text)| !words_of(text).next().is_some_and(starts)) {
        if text.trim_end_matches(':').eq_ignore_ascii_case("motion") {
            if let Some(&(joint, opened)) = hierarchy.open.last() {
                let name = quoted(&hierarchy.figure.joints[joint].name);
                let cause = format!(
                    "a brace is still open where MOTION begins: that of {name}, on line {opened}"
                );
                return Err(reading.fault(line, cause));
            } else if hierarchy.figure.joints.is_empty() {
                return Err(reading.fault(line, "MOTION begins before any ROOT"));
            }
            return Ok((hierarchy.figure, hierarchy.channels, line));
        }
        let words = Vec::from_iter(words_of(text));
        let mut rest = &words[..];
        while let [keyword, after @ ..] = rest {
            let used = hierarchy.statement(keyword, after, line, reading);
            rest = &after[used.map_err(|cause| reading.fault(line, cause))?..];
        }
        last = Some(line);
    }
    Err(match last {
        Some(line) => reading.fault(line, "the file ends here, before its MOTION section"),
        None => Error::new(reading.path, "it is not a BVH file: no line says HIERARCHY"),
    })
}

impl Hierarchy {
    /// Returns how many of the words after the keyword it took.
    fn statement(
        &mut self,
        keyword: &str,
        after: &[&str],
        line: usize,
        reading: &mut Reading,
    ) -> Result<usize, String> {
        let until =
            |ends: &dyn Fn(&str) -> bool| &after[..after.iter().take_while(|it| !ends(it)).count()];
        let is_brace = |word: &str| matches!(word, "{" | "}");
        let is_keyword = |word: &str| {
            is_brace(word)
                || ["offset", "channels", "joint", "end"]
                    .iter()
                    .any(|it| word.eq_ignore_ascii_case(it))
        };
        let current = self.open.last().map(|&(joint, _)| joint);
        if self.figure.joints.len() > Figure::MOST_JOINTS {
            return Err(format!("there are more than {} joints", Figure::MOST_JOINTS));
        } else if let Some(joint) = self.named.take() {
            self.open.push((joint, line));
            let found = || format!("expected \"{{\", but found {}", quoted(keyword));
            return (keyword == "{").then_some(0).ok_or_else(found);
        }
        match (&*keyword.to_ascii_lowercase(), current) {
            ("hierarchy", None) => Ok(0),
            ("root", None) | ("joint", Some(_)) => {
                let name = until(&is_brace);
                self.named = Some(self.figure.joints.len());
                let joint = Joint { name: name.join(" "), parent: current, ..Joint::default() };
                self.figure.joints.push(joint);
                Ok(name.len())
            }
            ("end" | "endsite", Some(parent)) => {
                self.named = Some(self.figure.add_end(parent, glam::Vec3::ZERO));
                Ok(until(&is_brace).len())
            }
            ("offset", Some(joint)) => {
                let values = until(&is_keyword);
                self.figure.joints[joint].offset = words::vector(values.iter().copied())?;
                Ok(values.len())
            }
            ("channels", Some(joint)) => {
                let [count, names @ ..] = until(&is_keyword) else {
                    return Err("expected a count after CHANNELS".into());
                };
                reading.check_count(line, "channels", words::count(count)?, names.len());
                for name in names {
                    let unknown = || {
                        format!("{} is not a channel, such as Xposition or Zrotation", quoted(name))
                    };
                    self.channels.push((joint, Channel::named(name).ok_or_else(unknown)?));
                }
                Ok(1 + names.len())
            }
            ("}", Some(_)) => {
                self.open.pop();
                Ok(0)
            }
            ("root", Some(_)) => Err("a brace is still open where this ROOT begins".into()),
            ("}" | "joint" | "end", None) => Err(format!(
                "found {} outside any ROOT: a brace too many is closed",
                quoted(keyword)
            )),
            (_, None) => Err(format!("expected ROOT or MOTION, but found {}", quoted(keyword))),
            _ => Err(format!(
                "expected OFFSET, CHANNELS, JOINT, End Site or \"}}\", but found {}",
                quoted(keyword)
            )),
        }
    }
}

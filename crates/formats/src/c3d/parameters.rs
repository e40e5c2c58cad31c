//! The parameter section, and the three ways in which numbers are stored.

use std::collections::HashMap;

use super::BLOCK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    pub(super) fn word(self, bytes: &[u8]) -> u16 {
        let pair = [bytes[0], bytes[1]];
        if self == Self::Mips { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
    }

    pub(super) fn float(self, bytes: &[u8]) -> f32 {
        let [first, second] = [bytes, &bytes[2..]].map(|it| u32::from(self.word(it)));
        match self {
            Self::Intel => f32::from_bits(second << 16 | first),
            Self::Mips => f32::from_bits(first << 16 | second),
            // A VAX float has its exponent first, and biased by two more.
            Self::Dec if first & 0x7f80 == 0 => 0.0,
            Self::Dec => f32::from_bits(first << 16 | second) / 4.0,
        }
    }
}

struct Parameter<'a> {
    /// -1 for text, or else the bytes of each number.
    kind: i8,
    dimensions: &'a [u8],
    data: &'a [u8],
}

impl<'a> Parameter<'a> {
    /// With what follows its data.
    fn read(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (&[kind, rank], rest) = bytes.split_first_chunk()?;
        let (kind, (dimensions, rest)) = (kind.cast_signed(), rest.split_at_checked(rank.into())?);
        let size = dimensions.iter().try_fold(usize::from(kind.unsigned_abs()), |size, &length| {
            size.checked_mul(length.into())
        });
        let (data, rest) = rest.split_at_checked(size?)?;
        Some((Self { kind, dimensions, data }, rest))
    }
}

pub(super) struct Parameters<'a> {
    pub(super) processor: Processor,
    /// By `GROUP:NAME`.
    all: HashMap<String, Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    /// A fault has its byte.
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, (usize, String)> {
        let &[block @ 1..=255, 0x50, ..] = bytes else {
            return Err((0, "it is not a C3D file: it does not start as one does".into()));
        };
        let start = (usize::from(block) - 1) * BLOCK;
        let Some([_, _, _, processor, records @ ..]) =
            bytes.get(start..).filter(|_| bytes.len() > BLOCK)
        else {
            return Err((bytes.len(), "the file ends before its parameters".into()));
        };
        let processor = match processor {
            // Some programs leave it unset.
            0 | 84 => Processor::Intel,
            85 => Processor::Dec,
            86 => Processor::Mips,
            other => {
                return Err((
                    start + 3,
                    format!("the processor type is {other}, but must be 84, 85 or 86"),
                ));
            }
        };
        // The section's own count of its blocks is often wrong, so it is taken to reach the data.
        let data = usize::from(processor.word(&bytes[16..])).saturating_sub(1) * BLOCK;
        let length = data.checked_sub(start + 4).and_then(|length| records.get(..length));
        let (mut rest, mut groups, mut found) =
            (length.unwrap_or(records), HashMap::new(), Vec::new());
        while let [length @ 1..=255, group, record @ ..] = rest
            && let Some((name, body)) =
                record.split_at_checked(length.cast_signed().unsigned_abs().into())
            && let [_, _, content @ ..] = body
        {
            let (name, group) =
                (String::from_utf8_lossy(name).trim().to_uppercase(), group.cast_signed());
            let mut description = content;
            if group < 0 {
                groups.insert(group.unsigned_abs(), name);
            } else if let Some((parameter, after)) = Parameter::read(content) {
                found.push((group.unsigned_abs(), name, parameter));
                description = after;
            }
            // A link that leads out of the section has its bytes the wrong way round.
            let unlinked = || description.get(1 + usize::from(*description.first()?)..);
            rest = match usize::from(processor.word(body)) {
                0 => &[],
                link => body.get(link..).or_else(unlinked).unwrap_or_default(),
            };
        }
        let named = |(group, name, it)| Some((format!("{}:{name}", groups.get(&group)?), it));
        Ok(Self { processor, all: found.into_iter().filter_map(named).collect() })
    }

    /// Integers are read as unsigned, which is what counts need.
    pub(super) fn numbers(&self, name: &str) -> Vec<f32> {
        let Some(Parameter { kind, data, .. }) = self.all.get(name) else { return Vec::new() };
        match kind {
            1 => data.iter().map(|&byte| byte.into()).collect(),
            2 => data.chunks(2).map(|bytes| self.processor.word(bytes).into()).collect(),
            4 => data.chunks(4).map(|bytes| self.processor.float(bytes)).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn texts(&self, name: &str) -> Vec<String> {
        let Some(Parameter { kind: -1, dimensions, data }) = self.all.get(name) else {
            return Vec::new();
        };
        let text = |bytes: &[u8]| {
            let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            let latin = || bytes.iter().map(|&byte| char::from(byte)).collect();
            str::from_utf8(bytes).map_or_else(|_| latin(), str::to_owned).trim().to_owned()
        };
        data.chunks(dimensions.first().map_or(1, |&width| usize::from(width).max(1)))
            .map(text)
            .collect()
    }

    /// A list holds 255 entries at most, and goes on as `NAME2`, `NAME3` and so on.
    pub(super) fn continued(&self, name: &str) -> Vec<String> {
        let more = (2..).map(|part| self.texts(&format!("{name}{part}")));
        self.texts(name).into_iter().chain(more.take_while(|it| !it.is_empty()).flatten()).collect()
    }
}

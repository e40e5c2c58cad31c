//! The skeleton.

use std::{collections::HashMap, path::Path};

use glam::{Quat, Vec3};

use crate::{
    Error,
    capture::{
        Figure, Joint, Unit, at_line,
        words::{self, Line},
    },
    text::quoted,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Freedom {
    Shift(usize),
    Turn(usize),
    Stretch,
}

pub(super) struct Bone {
    pub(super) joint: usize,
    pub(super) basis: Quat,
    pub(super) freedoms: Vec<Freedom>,
}

pub(super) struct Skeleton {
    pub(super) figure: Figure,
    pub(super) bones: Vec<Bone>,
    pub(super) in_radians: bool,
}

/// A line's number and what is wrong with it.
type Outcome<T> = Result<T, (usize, String)>;

/// Lines that each start with a key.
#[derive(Default)]
struct Block<'a> {
    start: usize,
    lines: Vec<Line<'a>>,
}

impl<'a> Block<'a> {
    /// What a key's line says, if there is one.
    fn get<T>(
        &self,
        key: &str,
        read: impl Fn(&[&'a str]) -> Result<T, String>,
    ) -> Outcome<Option<T>> {
        let has_key = |(_, text): &&Line| {
            text.split_whitespace().next().is_some_and(|it| it.eq_ignore_ascii_case(key))
        };
        let value = |&(line, text): &Line<'a>| {
            let words = Vec::from_iter(text.split_whitespace().skip(1));
            read(&words).map_err(|cause| (line, format!("in \"{key}\": {cause}")))
        };
        self.lines.iter().find(has_key).map(value).transpose()
    }

    fn need<T>(&self, key: &str, read: impl Fn(&[&'a str]) -> Result<T, String>) -> Outcome<T> {
        self.get(key, read)?
            .ok_or_else(|| (self.start, format!("what begins here has no \"{key}\"")))
    }

    /// What stands between each `begin` and its `end`.
    fn inner(&self) -> Outcome<Vec<Self>> {
        let (mut blocks, mut open) = (Vec::new(), None::<Self>);
        for &(line, text) in &self.lines {
            match (&*text.to_ascii_lowercase(), &mut open) {
                ("begin", None) => open = Some(Self { start: line, lines: Vec::new() }),
                ("begin", Some(_)) => break,
                ("end", Some(_)) => blocks.extend(open.take()),
                (_, Some(block)) => block.lines.push((line, text)),
                _ => return Err((line, format!("expected \"begin\", but found {}", quoted(text)))),
            }
        }
        open.map_or(Ok(blocks), |block| Err((block.start, "this \"begin\" has no \"end\"".into())))
    }
}

fn word<'a>(words: &[&'a str]) -> Result<&'a str, String> {
    words.first().copied().ok_or_else(|| "the value is missing".into())
}

fn vector(words: &[&str]) -> Result<Vec3, String> {
    words::vector(words.iter().copied())
}

fn order(word: &str) -> Result<Vec<usize>, String> {
    let axes = Vec::from_iter(word.bytes().filter_map(words::axis));
    let is_order = word.len() == 3 && (0..3).all(|axis| axes.contains(&axis));
    let unknown = || format!("expected an order such as XYZ, but found {}", quoted(word));
    is_order.then_some(axes).ok_or_else(unknown)
}

fn basis(radians: Vec3, order: &[usize]) -> Quat {
    let about = |axis: usize| Quat::from_axis_angle(Vec3::AXES[axis], radians[axis]);
    order.iter().fold(Quat::IDENTITY, |before, &axis| about(axis) * before)
}

fn freedoms(words: &[&str]) -> Result<Vec<Freedom>, String> {
    let named = |word: &str| match word.to_ascii_lowercase().as_bytes() {
        [b't', axis] => words::axis(*axis).map(Freedom::Shift),
        [b'r', axis] => words::axis(*axis).map(Freedom::Turn),
        b"l" => Some(Freedom::Stretch),
        _ => None,
    };
    let unknown = |word| format!("{} is not a degree of freedom, such as rx or tz", quoted(word));
    let all = words.iter().map(|word| named(word).ok_or_else(|| unknown(word)));
    let all = all.collect::<Result<Vec<_>, _>>()?;
    if all.len() > 7 { Err("a bone has at most 7 degrees of freedom".into()) } else { Ok(all) }
}

impl Skeleton {
    pub(super) fn read(path: &Path, text: &str) -> Result<Self, Error> {
        let (mut sections, mut name, mut last) = (HashMap::new(), String::new(), 0);
        for (line, text) in super::lines(text) {
            let heading = text.strip_prefix(':').and_then(|it| it.split_whitespace().next());
            name = heading.map_or(name, str::to_ascii_lowercase);
            let section =
                sections.entry(name.clone()).or_insert(Block { start: line, lines: Vec::new() });
            section.lines.extend(heading.is_none().then_some((line, text)));
            last = line;
        }
        let mut take = |name: &str| {
            sections.remove(name).ok_or_else(|| match last {
                0 => Error::new(path, "the file is empty"),
                _ => at_line(path, last, format!("the file ends here, with no :{name} section")),
            })
        };
        let units = take("units").unwrap_or_default();
        Self::assemble(&units, &take("root")?, &take("bonedata")?, &take("hierarchy")?)
            .map_err(|(line, cause)| at_line(path, line, cause))
    }

    fn assemble(units: &Block, root: &Block, data: &Block, hierarchy: &Block) -> Outcome<Self> {
        // Lengths are inches times this.
        let factor = units.get("length", |it| words::wide_number(word(it)?))?;
        let in_radians = units.get("angle", word)?.is_some_and(|it| it.starts_with(['r', 'R']));
        let radians = if in_radians { 1.0 } else { 1f32.to_radians() };
        let unit = factor.filter(|&it| it > 0.0).map(|factor| Unit(Unit::INCH.0 / factor));
        let mut figure = Figure { unit, rate: 120.0, ..Figure::default() };
        let offset = root.get("position", vector)?.unwrap_or_default();
        figure.joints.push(Joint { name: "root".into(), offset, ..Joint::default() });
        let angles = root.get("orientation", vector)?.unwrap_or_default() * radians;
        let root_order = root.get("axis", |it| order(word(it)?))?.unwrap_or(vec![0, 1, 2]);
        let basis_of_root = basis(angles, &root_order);
        let mut bones =
            vec![Bone { joint: 0, basis: basis_of_root, freedoms: root.need("order", freedoms)? }];

        let mut unplaced = HashMap::new();
        for block in data.inner()? {
            let (name, start) = (block.need("name", word)?, block.start);
            if unplaced.insert(name, block).is_some() {
                return Err((start, format!("a second bone is named {}", quoted(name))));
            } else if unplaced.len() > Figure::MOST_JOINTS {
                return Err((start, format!("there are more than {} bones", Figure::MOST_JOINTS)));
            }
        }
        let mut children = HashMap::<&str, Vec<Line>>::new();
        for (line, text) in hierarchy.inner()?.into_iter().flat_map(|block| block.lines) {
            let mut names = text.split_whitespace();
            let parent =
                names.next().map(|it| if it.eq_ignore_ascii_case("root") { "root" } else { it });
            children
                .entry(parent.unwrap_or_default())
                .or_default()
                .extend(names.map(|it| (line, it)));
        }
        let mut below = |name: &str, joint: usize, end: Vec3| {
            let own = children.remove(name).unwrap_or_default();
            Vec::from_iter(own.into_iter().rev().map(|child| (child, joint, end)))
        };
        let mut pending = below("root", 0, Vec3::ZERO);
        while let Some(((line, name), parent, offset)) = pending.pop() {
            let unknown = || {
                (line, format!("the bone {} is not in :bonedata, or has two parents", quoted(name)))
            };
            let block = unplaced.remove(name).ok_or_else(unknown)?;
            let end = block.need("direction", vector)?
                * block.need("length", |it| words::number(word(it)?))?;
            if end.length() >= words::LARGEST {
                return Err((block.start, "the bone is longer than 1e12".into()));
            }
            let own_basis = block.get("axis", |words| {
                let (angles, rest) = words.split_at(words.len().min(3));
                Ok(basis(vector(angles)? * radians, &order(rest.first().unwrap_or(&"xyz"))?))
            })?;
            let (joint, freedoms) =
                (figure.joints.len(), block.get("dof", freedoms)?.unwrap_or_default());
            bones.push(Bone { joint, basis: own_basis.unwrap_or_default(), freedoms });
            figure.joints.push(Joint {
                name: name.into(),
                parent: Some(parent),
                offset,
                ..Joint::default()
            });
            let next = below(name, joint, end);
            if next.is_empty() {
                figure.add_end(joint, end);
            }
            pending.extend(next);
        }
        match unplaced.iter().min_by_key(|(_, block)| block.start) {
            Some((name, block)) => Err((
                block.start,
                format!("the :hierarchy does not lead from the root to the bone {}", quoted(name)),
            )),
            None => Ok(Self { figure, bones, in_radians }),
        }
    }
}

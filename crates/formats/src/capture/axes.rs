//! Length units and up axes, and telling them from the data.

use std::{fmt, str::FromStr};

use glam::{Quat, Vec3};
use inbetween_core::Aabb;

use super::Reading;

/// A length in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit(pub f64);

impl Unit {
    pub(crate) const METRE: Self = Self(1.0);
    pub const CENTIMETRE: Self = Self(0.01);
    pub const MILLIMETRE: Self = Self(0.001);
    pub(crate) const INCH: Self = Self(0.0254);
    const DECIMETRE: Self = Self(0.1);
    const FOOT: Self = Self(0.3048);
    /// That of the Carnegie Mellon motion capture database.
    const CMU: Self = Self(0.0254 / 0.45);

    /// Each with its symbol and its name.
    pub const KNOWN: [(Self, &str, &str); 7] = [
        (Self::MILLIMETRE, "mm", "millimetres"),
        (Self::CENTIMETRE, "cm", "centimetres"),
        (Self::DECIMETRE, "dm", "decimetres"),
        (Self::METRE, "m", "metres"),
        (Self::INCH, "in", "inches"),
        (Self::FOOT, "ft", "feet"),
        (Self::CMU, "cmu", "CMU units"),
    ];

    pub(crate) fn named(word: &str) -> Option<Self> {
        let word = word.trim().to_lowercase().replace("meter", "metre").replace("foot", "feet");
        let is_it = |symbol: &str, name: &str| {
            word == symbol || (word.len() > 3 && name.starts_with(&word))
        };
        Self::KNOWN.into_iter().find(|(_, symbol, name)| is_it(symbol, name)).map(|it| it.0)
    }

    /// The unit in which a standing figure is as tall as a person. The usual ones get more room.
    pub(super) fn of_stature(height: f32) -> Option<Self> {
        let usual = [Self::CENTIMETRE, Self::METRE, Self::MILLIMETRE].map(|it| (it, 0.9..2.4));
        let other = [Self::INCH, Self::CMU, Self::DECIMETRE, Self::FOOT].map(|it| (it, 1.25..2.15));
        let mut all = usual.into_iter().chain(other);
        all.find(|(unit, range)| range.contains(&(unit.0 * f64::from(height)))).map(|it| it.0)
    }
}

impl FromStr for Unit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let metres = || text.trim().parse().ok().filter(|it| (1e-6..=1e3).contains(it)).map(Self);
        Self::named(text).or_else(metres).ok_or(
            "expected mm, cm, dm, m, in, ft, cmu, or one unit's length in metres, such as 0.025",
        )
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::KNOWN.iter().find(|(unit, ..)| (unit.0 / self.0 - 1.0).abs() < 1e-6) {
            Some((.., name)) => f.write_str(name),
            None => write!(f, "units of {} m", self.0 as f32),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    Y,
    Z,
}

impl Up {
    pub(super) fn axis(self) -> usize {
        self as usize + 1
    }
}

impl FromStr for Up {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err("expected y or z"),
        }
    }
}

/// How a file's numbers lie in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    pub unit: Unit,
    pub up: Up,
}

impl Axes {
    pub(crate) const GLTF: Self = Self { unit: Unit::METRE, up: Up::Y };

    fn turned(self, vector: Vec3) -> Vec3 {
        match self.up {
            Up::Y => vector,
            Up::Z => Vec3::new(vector.x, vector.z, 0.0 - vector.y),
        }
    }

    /// From the file to the world.
    pub(crate) fn point(self, point: Vec3) -> Vec3 {
        (self.turned(point).as_dvec3() * self.unit.0).as_vec3()
    }

    /// From the file to the world.
    pub(crate) fn rotation(self, rotation: Quat) -> Quat {
        Quat::from_vec4(self.turned(rotation.xyz()).extend(rotation.w))
    }
}

/// Where a set of points lies through a take.
pub(super) struct Spread(Vec<Aabb>);

fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}

impl Spread {
    pub(super) fn of(frames: &[Vec<Vec3>]) -> Self {
        let most = frames.iter().map(Vec::len).max().unwrap_or(0).max(1);
        let full = frames.iter().filter(|points| 2 * points.len() > most);
        Self(full.map(|points| Aabb::around(points.iter().copied())).collect())
    }

    /// The length along an axis that some share of the frames stay within.
    pub(super) fn extent(&self, axis: usize, share: f32) -> f32 {
        quantile(self.0.iter().map(|bounds| bounds.max[axis] - bounds.min[axis]), share)
    }

    pub(super) fn size(&self) -> f32 {
        (0..3).map(|axis| self.extent(axis, 0.5)).fold(0.0, f32::max)
    }

    /// People are tall, and their lowest point stays at the floor. `leaning` is what else speaks
    /// for Z against Y, where being tall rather than flat counts for 1.
    pub(super) fn up(&self, leaning: f32) -> Up {
        let size = self.size().max(f32::MIN_POSITIVE);
        let score = |axis: usize| {
            let low = |share| quantile(self.0.iter().map(|bounds| bounds.min[axis]), share);
            let (off_floor, wander) = (low(0.5).abs() / size, (low(0.9) - low(0.1)) / size);
            self.extent(axis, 0.5) / size - off_floor.min(0.5) - wander.min(0.5)
        };
        if score(2) + leaning > score(1) { Up::Z } else { Up::Y }
    }
}

impl Reading<'_> {
    /// Says how the file was read and why, unless that is all as the person asked.
    pub(crate) fn tell_axes(&mut self, axes: Axes, unit_cause: &str, up_cause: &str) {
        let cause = |is_hinted, cause| if is_hinted { "as asked" } else { cause };
        let (has_unit, has_up) = (self.hints.unit.is_some(), self.hints.up.is_some());
        if !(has_unit && has_up) {
            self.note(format!(
                "read in {} ({}), with {:?} up ({})",
                axes.unit,
                cause(has_unit, unit_cause),
                axes.up,
                cause(has_up, up_cause)
            ));
        }
    }
}

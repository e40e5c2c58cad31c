//! What an OBJ file says: its vertices, and its elements sorted by object and material.

use std::{collections::HashMap, path::Path};

use glam::{DVec3, Vec2, Vec3};
use inbetween_core::Topology;

use super::{
    files::{Files, Place},
    polygon::{self, Cutter},
    statement::{self, Outcome, Statement},
};
use crate::{Error, text};

/// For an index that a corner does not have.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Corner {
    pub(super) position: u32,
    pub(super) uv: u32,
    pub(super) normal: u32,
}

/// An object, or a group.
pub(super) struct Object {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
}

/// The elements of one kind that an object has in one material.
pub(super) struct Batch {
    pub(super) object: usize,
    pub(super) material: Option<usize>,
    pub(super) topology: Topology,
    pub(super) corners: Vec<Corner>,
}

#[derive(Default)]
pub(super) struct Model {
    pub(super) positions: Vec<Vec3>,
    /// As the file gives them. It ends at the last vertex that has one.
    pub(super) colors: Vec<Option<Vec3>>,
    pub(super) uvs: Vec<Vec2>,
    /// The file's and those of smoothing groups. They may be of any length.
    pub(super) normals: Vec<Vec3>,
    /// Parents come first.
    pub(super) objects: Vec<Object>,
    pub(super) batches: Vec<Batch>,
    /// Names, each with the line that first has it.
    pub(super) materials: Vec<(String, usize)>,
    pub(super) libraries: Vec<(String, usize)>,
}

#[derive(Default)]
struct Reader {
    model: Model,
    object: String,
    group: String,
    material: Option<usize>,
    /// Zero is none.
    smoothing: u32,
    /// Where the last element went, unless the object or the material has changed since.
    batch: Option<usize>,
    objects: HashMap<(Option<usize>, String), usize>,
    batches: HashMap<(usize, Option<usize>, usize), usize>,
    materials: HashMap<String, usize>,
    /// Where each of the file's normals is among the model's.
    given_normals: Vec<u32>,
    /// The first smoothing group at each position with its normal there, and then any others.
    first_smoothed: Vec<Option<(u32, u32)>>,
    more_smoothed: HashMap<(u32, u32), u32>,
    corners: Vec<Corner>,
    points: Vec<DVec3>,
    cutter: Cutter,
}

impl Model {
    pub(super) fn read(path: &Path, text: &str, files: &mut Files) -> Result<Self, Error> {
        let mut reader = Reader::default();
        statement::each(path, text, |statement| reader.read(statement, files))?;
        if reader.model.positions.is_empty() {
            return Err(Error::new(path, "the file has no vertices"));
        }
        if reader.model.batches.is_empty() {
            let all = 0..reader.model.positions.len() as u32;
            let batch = reader.batch(Topology::Points);
            reader.model.batches[batch].corners =
                all.map(|position| Corner { position, uv: NONE, normal: NONE }).collect();
        }
        Ok(reader.model)
    }
}

/// A reference to one of `count` things, from 1 or back from -1, as a place from 0.
fn index(word: &str, kind: &str, count: usize) -> Outcome<u32> {
    let number: i64 = word.parse().map_err(|_| {
        format!("expected the number of a {kind}, but found {}", text::quoted(word))
    })?;
    let place = if number < 0 { count as i64 + number } else { number - 1 };
    u32::try_from(place).ok().filter(|&place| (place as usize) < count).ok_or_else(|| {
        format!("there is no {kind} {number}: {count} come before this line, numbered from 1")
    })
}

impl Reader {
    fn read(&mut self, statement: Statement, files: &mut Files) -> Outcome {
        let mut note =
            |message: &str| files.notices.add_at(Place::in_model(statement.line), message);
        let model = &mut self.model;
        match statement.keyword {
            "v" => {
                let (numbers, count) = statement.numbers::<6>(&[3, 4, 6, 7])?;
                if count >= 6 {
                    model.colors.resize(model.positions.len(), None);
                    model.colors.push(Some(Vec3::from_slice(&numbers[3..])));
                }
                model.positions.push(Vec3::from_slice(&numbers));
            }
            "vt" => model.uvs.push(statement.numbers::<2>(&[1, 2, 3])?.0.into()),
            "vn" => {
                // Exporters write this for a face with no area.
                let is_nan = statement.words().any(|word| word.parse().is_ok_and(f32::is_nan));
                let normal = if is_nan { Vec3::ZERO } else { statement.numbers(&[3])?.0.into() };
                let normal = normal.as_dvec3().try_normalize();
                self.given_normals.push(normal.map_or(NONE, |_| model.normals.len() as u32));
                model.normals.extend(normal.map(DVec3::as_vec3));
            }
            "f" | "fo" => self.face(statement)?,
            "l" => {
                self.read_corners(statement, "line", 2)?;
                let batch = self.batch(Topology::Lines);
                let ends = self.corners.windows(2).flatten();
                self.model.batches[batch].corners.extend(ends);
            }
            "p" => {
                self.read_corners(statement, "point", 1)?;
                let batch = self.batch(Topology::Points);
                self.model.batches[batch].corners.extend(&self.corners);
            }
            "o" => {
                (self.object, self.group) = (statement.name().into(), String::new());
                self.batch = None;
            }
            "g" => (self.group, self.batch) = (statement.name().into(), None),
            "s" => {
                self.smoothing = match statement.words().next().unwrap_or("off") {
                    "off" | "null" => 0,
                    "on" => 1,
                    word => word.parse().map_err(|_| {
                        let word = text::quoted(word);
                        format!("expected a smoothing group's number or \"off\", but found {word}")
                    })?,
                }
            }
            "usemtl" => {
                // Blender calls no material "(null)".
                let name = Some(statement.name()).filter(|name| !["", "(null)"].contains(name));
                self.batch = None;
                self.material = name.map(|name| {
                    *self.materials.entry(name.into()).or_insert_with(|| {
                        model.materials.push((name.into(), statement.line));
                        model.materials.len() - 1
                    })
                });
            }
            "mtllib" => model.libraries.push((statement.name().into(), statement.line)),
            "curv" | "curv2" | "surf" => note("free-form curves and surfaces are not shown"),
            "vp" | "cstype" | "deg" | "bmat" | "step" | "parm" | "trim" | "hole" | "scrv"
            | "sp" | "end" | "con" | "mg" | "ctech" | "stech" | "bevel" | "c_interp"
            | "d_interp" | "lod" | "usemap" | "maplib" | "" => {}
            _ => note(&statement.unknown()?),
        }
        Ok(())
    }

    fn read_corners(&mut self, statement: Statement, element: &str, least: usize) -> Outcome {
        self.corners.clear();
        for word in statement.words() {
            let mut fields = word.splitn(3, '/');
            let position =
                index(fields.next().unwrap_or(word), "vertex", self.model.positions.len())?;
            let mut optional = |kind: &str, count: usize| {
                let field = fields.next().filter(|field| !field.is_empty());
                field.map(|field| index(field, kind, count)).transpose()
            };
            let uv = optional("texture coordinate", self.model.uvs.len())?.unwrap_or(NONE);
            let normal = optional("normal", self.given_normals.len())?;
            let normal = normal.map_or(NONE, |normal| self.given_normals[normal as usize]);
            self.corners.push(Corner { position, uv, normal });
        }
        match self.corners.len() {
            count if count >= least => Ok(()),
            count => Err(format!("a {element} needs at least {least} vertices, but has {count}")),
        }
    }

    fn face(&mut self, statement: Statement) -> Outcome {
        self.read_corners(statement, "face", 3)?;
        let positions = &self.model.positions;
        self.points.clear();
        self.points
            .extend(self.corners.iter().map(|it| positions[it.position as usize].as_dvec3()));
        if self.smoothing != 0 && self.corners.iter().any(|corner| corner.normal == NONE) {
            self.smooth();
        }
        let batch = self.batch(Topology::Triangles);
        let corners = self.cutter.cut(&self.points)?.as_flattened();
        self.model.batches[batch].corners.extend(corners.iter().map(|&at| self.corners[at]));
        Ok(())
    }

    /// Gives the face's corners the normals of its smoothing group, and adds to each by its angle.
    fn smooth(&mut self) {
        let (normals, points, group) = (&mut self.model.normals, &self.points, self.smoothing);
        let (facing, count) = (polygon::normal(points).normalize_or_zero(), points.len());
        self.first_smoothed.resize(self.model.positions.len(), None);
        for (at, corner) in self.corners.iter_mut().enumerate().filter(|(_, it)| it.normal == NONE)
        {
            let next = normals.len() as u32;
            let first = self.first_smoothed[corner.position as usize].get_or_insert((group, next));
            corner.normal = match *first {
                (first, normal) if first == group => normal,
                _ => *self.more_smoothed.entry((corner.position, group)).or_insert(next),
            };
            normals.extend((corner.normal == next).then_some(Vec3::ZERO));
            let [back, on] =
                [at + count - 1, at + 1].map(|other| points[other % count] - points[at]);
            let angle = on.cross(back).length().atan2(on.dot(back));
            normals[corner.normal as usize] += (facing * angle).as_vec3();
        }
    }

    /// Where the next element of some kind goes.
    fn batch(&mut self, topology: Topology) -> usize {
        if let Some(batch) = self.batch.filter(|&it| self.model.batches[it].topology == topology) {
            return batch;
        }
        let mut find = |parent: Option<usize>, name: &str| {
            *self.objects.entry((parent, name.into())).or_insert_with(|| {
                self.model.objects.push(Object { name: name.into(), parent });
                self.model.objects.len() - 1
            })
        };
        let parent = (!self.object.is_empty()).then(|| find(None, &self.object));
        let group = if self.group == "default" { "" } else { &self.group };
        let object = match parent {
            Some(parent) if group.is_empty() || group == self.object => parent,
            _ => find(parent, group),
        };
        let (material, batches) = (self.material, &mut self.model.batches);
        let batch =
            self.batches.entry((object, material, topology.corners())).or_insert_with(|| {
                batches.push(Batch { object, material, topology, corners: Vec::new() });
                batches.len() - 1
            });
        *self.batch.insert(*batch)
    }
}

//! Meshes and their primitives.

use bytemuck::Pod;
use inbetween_core::{
    Influences, Material, Mesh, MorphTarget, Offsets, Primitive, Shared, Topology,
};
use serde_json::Value;

use super::{
    accessor::{Accessors, Packed},
    draco::Draco,
    json::{Json, Outcome},
    notices::Notices,
    skin,
};

/// The attribute that holds [`Primitive::dual_shares`].
pub(super) const DUAL_SHARES: &str = "_INBETWEEN_DUAL_SHARE";
/// The attribute that holds [`Primitive::pins`].
pub(super) const PINS: &str = "_INBETWEEN_PIN";
const MOST_TARGETS: usize = Mesh::MOST_TARGETS;
/// The skinning shader loops over them, and some drivers cut very long loops short.
const MOST_INFLUENCE_SETS: usize = 1024;

/// The mesh, and how many joints a skin must have to drive it.
pub(super) fn read(
    json: &Value,
    materials: &[Material],
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<(Mesh, usize)> {
    let primitives =
        json.each("primitives", |json| primitive(json, materials, accessors, notices))?;
    let joints_needed = primitives.iter().map(|(_, joints)| *joints).max().unwrap_or(0);
    let names = json.member("extras").and_then(|extras| extras.member("targetNames"));
    // UniVRM puts the names on the primitives.
    let names = names
        .or_else(|| json.pointer("/primitives/0/extras/targetNames"))
        .and_then(Value::as_array);
    let mesh = Mesh {
        name: json.name(),
        primitives: primitives.into_iter().map(|(primitive, _)| primitive).collect(),
        target_names: names
            .into_iter()
            .flatten()
            .map(|name| name.as_str().unwrap_or_default().to_owned())
            .collect(),
    };
    Ok((mesh, joints_needed))
}

fn primitive(
    json: &Value,
    materials: &[Material],
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<(Primitive, usize)> {
    let draco = Draco::decode(json, &mut accessors.views)?;
    let list = json.required("attributes")?;
    let mut attributes =
        Attributes { list, draco: draco.as_ref(), vertices: None, accessors, notices };
    let Some(positions) = attributes.vectors::<3>("POSITION")? else {
        notices.add(list, "a primitive has no positions, so it is not shown");
        return Ok((Primitive::default(), 0));
    };
    let mut primitive = Primitive {
        positions,
        normals: attributes.vectors("NORMAL")?,
        tangents: attributes.vectors("TANGENT")?,
        colors: attributes.colors()?,
        influences: attributes.influences()?,
        dual_shares: attributes.floats(DUAL_SHARES, &[1])?.map(|(all, _)| shares(&all)),
        pins: attributes.floats(PINS, &[1])?.map(|(all, _)| shares(&all)),
        material: json.optional_id("material", "material", materials.len())?,
        ..Primitive::default()
    };
    while let Some(set) = attributes.vectors(&format!("TEXCOORD_{}", primitive.uv_sets.len()))? {
        primitive.uv_sets.push(set);
    }
    attributes.draco = None;
    if json.list("targets")?.len() > MOST_TARGETS {
        return Err(json
            .required("targets")?
            .fault(format!("a primitive may have at most {MOST_TARGETS} morph targets")));
    }
    primitive.targets =
        json.each("targets", |list| Attributes { list, ..attributes.reborrow() }.target())?;
    (primitive.topology, primitive.indices) =
        connect(json, draco.as_ref(), primitive.positions.len(), accessors, notices)?;

    let textures = primitive
        .material
        .iter()
        .flat_map(|&material| materials[material].textures.iter().flatten());
    if textures.map(|texture| texture.uv_set).any(|set| set >= primitive.uv_sets.len()) {
        notices.add(
            list,
            "a textured primitive lacks texture coordinates; it takes its texture's corner colour",
        );
    }
    let joints_needed = skin::mend_weights(&mut primitive, list, &mut accessors.views, notices)?;
    Ok((primitive, joints_needed))
}

/// Reads the named arrays of a primitive or a morph target, and holds them to one length.
struct Attributes<'r, 'a> {
    list: &'r Value,
    draco: Option<&'r Draco<'r>>,
    vertices: Option<usize>,
    accessors: &'r mut Accessors<'a>,
    notices: &'r mut Notices,
}

impl<'a> Attributes<'_, 'a> {
    fn reborrow(&mut self) -> Attributes<'_, 'a> {
        Attributes {
            list: self.list,
            draco: self.draco,
            vertices: self.vertices,
            accessors: self.accessors,
            notices: self.notices,
        }
    }

    fn decompressed(&mut self, name: &str, reference: &Value) -> Outcome<Option<Packed>> {
        let Some(draco) = self.draco else { return Ok(None) };
        let normalized = self.accessors.json(reference)?.flag_or("normalized", false)?;
        draco.attribute(name, normalized, &mut self.accessors.views)
    }

    fn check_length(&mut self, reference: &Value, length: usize) -> Outcome<()> {
        match *self.vertices.get_or_insert(length) {
            vertices if vertices == length => Ok(()),
            vertices => Err(reference.fault(format!(
                "its accessor has {length} elements, but the primitive has {vertices} positions"
            ))),
        }
    }

    fn floats(&mut self, name: &str, widths: &[usize]) -> Outcome<Option<(Shared<f32>, usize)>> {
        let Some(reference) = self.list.member(name) else { return Ok(None) };
        let (numbers, width) = match self.decompressed(name, reference)? {
            Some(packed) => {
                let width = packed.width;
                (
                    packed.check_width(reference, widths)?.floats(
                        reference,
                        &mut self.accessors.views,
                        self.notices,
                    )?,
                    width,
                )
            }
            None => self.accessors.floats(reference, widths, self.notices)?,
        };
        self.check_length(reference, numbers.len() / width)?;
        Ok(Some((numbers, width)))
    }

    fn vectors<const N: usize>(&mut self, name: &str) -> Outcome<Option<Shared<[f32; N]>>>
    where
        [f32; N]: Pod,
    {
        Ok(self.floats(name, &[N])?.map(|(numbers, _)| numbers.regroup()))
    }

    fn offsets(&mut self, name: &str) -> Outcome<Option<Offsets>> {
        let Some(reference) = self.list.member(name) else { return Ok(None) };
        let offsets = self.accessors.offsets(reference, self.notices)?;
        self.check_length(reference, offsets.len())?;
        Ok(Some(offsets))
    }

    fn colors(&mut self) -> Outcome<Option<Shared<[f32; 4]>>> {
        let Some((numbers, width)) = self.floats("COLOR_0", &[4, 3])? else { return Ok(None) };
        if width == 4 {
            return Ok(Some(numbers.regroup()));
        }
        self.accessors.views.reserve(self.list, numbers.len() / 3, 16)?;
        Ok(Some(numbers.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 1.0]).collect()))
    }

    fn influences(&mut self) -> Outcome<Vec<Influences>> {
        let mut sets = Vec::new();
        loop {
            let name = format!("JOINTS_{}", sets.len());
            let (reference, weights) = match (
                self.list.member(&name),
                self.vectors(&format!("WEIGHTS_{}", sets.len()))?,
            ) {
                (Some(reference), Some(weights)) => (reference, weights),
                (None, None) => return Ok(sets),
                _ => {
                    self.notices.add(
                        self.list,
                        "a set of joints has no weights, or of weights no joints; it is left out",
                    );
                    return Ok(sets);
                }
            };
            if sets.len() == MOST_INFLUENCE_SETS {
                return Err(reference.fault(format!(
                    "a vertex may have at most {} influences",
                    4 * MOST_INFLUENCE_SETS
                )));
            }
            let packed = self
                .decompressed(&name, reference)?
                .map_or_else(|| self.accessors.packed(reference), Ok)?;
            let joints: Shared<[u16; 4]> = packed
                .check_width(reference, &[4])?
                .joints(reference, &mut self.accessors.views)?
                .regroup();
            self.check_length(reference, joints.len())?;
            sets.push(Influences { joints, weights });
        }
    }

    fn target(mut self) -> Outcome<MorphTarget> {
        let mut names = self.list.as_object().into_iter().flat_map(|it| it.keys());
        if names.any(|name| name.starts_with("TEXCOORD_") || name.starts_with("COLOR_")) {
            self.notices.add(
                self.list,
                "morphing of texture coordinates and colours is kept but not shown",
            );
        }
        Ok(MorphTarget {
            positions: self.offsets("POSITION")?,
            normals: self.offsets("NORMAL")?,
            tangents: self.offsets("TANGENT")?,
        })
    }
}

/// The primitive's corners, as a plain list of points, lines or triangles.
fn connect(
    json: &Value,
    draco: Option<&Draco>,
    vertices: usize,
    accessors: &mut Accessors,
    notices: &mut Notices,
) -> Outcome<(Topology, Shared<u32>)> {
    let at = json.member("indices").unwrap_or(json);
    let indices = match (draco, json.member("indices")) {
        (Some(draco), _) => draco.indices(),
        (None, Some(reference)) => accessors
            .packed(reference)?
            .check_width(reference, &[1])?
            .indices(reference, &mut accessors.views)?,
        (None, None) => {
            accessors.views.reserve(json, vertices, 4)?;
            (0..vertices as u32).collect()
        }
    };
    let highest = indices.iter().fold(0, |highest, &index| highest.max(index));
    if !indices.is_empty() && highest as usize >= vertices {
        return Err(at.fault(format!("it uses vertex {highest}, but the primitive has {vertices}")));
    }
    // Draco always gives triangles, even for a primitive that was a strip.
    let mode = if draco.is_some() { 4 } else { json.whole_or("mode", 4)? };
    if matches!(mode, 2 | 3 | 5 | 6) {
        accessors.views.reserve(at, indices.len(), 12)?;
    }
    let mut whole = |corners: usize| {
        if indices.len() % corners == 0 {
            return indices.clone();
        }
        notices.add(at, "the last line or triangle lacks a corner, so it is not shown");
        indices[..indices.len() - indices.len() % corners].to_vec().into()
    };
    let strip = || indices.windows(2).flatten().copied();
    let facing_alike = |(index, corners): (usize, &[u32])| {
        [corners[0], corners[1 + index % 2], corners[2 - index % 2]]
    };
    Ok(match mode {
        0 => (Topology::Points, whole(1)),
        1 => (Topology::Lines, whole(2)),
        2 => (
            Topology::Lines,
            strip().chain(indices.last().into_iter().chain(indices.first()).copied()).collect(),
        ),
        3 => (Topology::Lines, strip().collect()),
        4 => (Topology::Triangles, whole(3)),
        5 => (Topology::Triangles, indices.windows(3).enumerate().flat_map(facing_alike).collect()),
        6 => (
            Topology::Triangles,
            indices.windows(2).skip(1).flat_map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        ),
        _ => return Err(json.required("mode")?.expected("a primitive mode from 0 to 6")),
    })
}

fn shares(numbers: &[f32]) -> inbetween_core::Shared<f32> {
    numbers.iter().map(|share| share.clamp(0.0, 1.0)).collect()
}

//! A box of control points, and where they are.

use std::{collections::BTreeSet, f32::consts::TAU};

use glam::{Affine3A, EulerRot, Quat, UVec3, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Knob;
use crate::{NodeId, edit::within, is_default};

/// How a deformer's points are laid out and blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// A box whose cells meet in creases (C0).
    Trilinear,
    /// A box that is smoothest (C2), and does not pass through its points.
    #[default]
    BSpline,
    /// A box that is smooth (C1), and passes through its points.
    CatmullRom,
    /// Rings about the Y axis, smooth (C1) but on the axis itself.
    Cylinder,
    /// Tetrahedra, six to each cell of a box that the mesh passes through (C0).
    Cage,
}

impl Basis {
    pub const ALL: [Self; 5] =
        [Self::Trilinear, Self::BSpline, Self::CatmullRom, Self::Cylinder, Self::Cage];

    pub fn label(self) -> &'static str {
        ["Trilinear", "B-spline", "Catmull-Rom", "Cylinder", "Tetrahedral cage"][self as usize]
    }

    /// Whether it has every point of a box.
    pub(crate) fn is_box(self) -> bool {
        !matches!(self, Self::Cylinder | Self::Cage)
    }

    /// The fewest and the most points that each number of a resolution may ask for.
    pub fn resolutions(self) -> [[u32; 2]; 3] {
        [if self == Self::Cylinder { [3, 16] } else { [2, 12] }, [2, 12], [2, 12]]
    }
}

/// Which of a driver's turning counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DriverAxis {
    X,
    Y,
    Z,
    /// The whole angle from its rest pose, which is never negative.
    #[default]
    Any,
}

/// A free-form deformer. Lengths are in its mesh's units, and angles in radians.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Lattice {
    /// No other deformer of the node has it. Keys refer to it.
    pub id: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    pub kind: Basis,
    /// The points along X, Y and Z. For a cylinder: round it, along it, and from its axis to its rim.
    pub resolution: [u32; 3],
    /// The cells that a cage has, counted along X, then Y, then Z.
    #[serde(skip_serializing_if = "is_default")]
    pub cells: BTreeSet<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub after_skinning: bool,
    /// The node that carries it, in place of the mesh's own node or its skin's highest joint.
    #[serde(skip_serializing_if = "is_default")]
    pub follows: Option<NodeId>,
    /// The node whose angle from its rest pose scales the offsets.
    #[serde(skip_serializing_if = "is_default")]
    pub driver: Option<NodeId>,
    #[serde(skip_serializing_if = "is_default")]
    pub axis: DriverAxis,
    /// The driver's angle at which the offsets count for nothing.
    pub from: f32,
    /// The driver's angle at which they count in full.
    pub to: f32,
    pub enabled: bool,
    /// A factor on the offsets.
    pub strength: f32,
    /// How far outside its box it fades out over, as a share of the box's size.
    pub falloff: f32,
    /// The middle of its box, in the mesh's space.
    pub centre: [f32; 3],
    /// Its box is turned about X, then Y, then Z.
    pub turn: [f32; 3],
    pub size: [f32; 3],
    /// How far each point is from its place, along the box's axes. Without it, none has moved.
    #[serde(skip_serializing_if = "are_zero")]
    pub offsets: Vec<[f32; 3]>,
}

fn are_zero(offsets: &[[f32; 3]]) -> bool {
    offsets.iter().all(|offset| *offset == [0.0; 3])
}

impl Default for Lattice {
    fn default() -> Self {
        Self {
            id: 1,
            name: String::new(),
            kind: Basis::default(),
            resolution: [4; 3],
            cells: BTreeSet::new(),
            after_skinning: false,
            follows: None,
            driver: None,
            axis: DriverAxis::default(),
            from: 0.0,
            to: TAU / 4.0,
            enabled: true,
            strength: 1.0,
            falloff: 0.25,
            centre: [0.0; 3],
            turn: [0.0; 3],
            size: [1.0; 3],
            offsets: Vec::new(),
        }
    }
}

impl Lattice {
    /// What to call it: its name, or else its kind and id.
    pub fn label(&self) -> String {
        let kind = ["Lattice", "Lattice", "Lattice", "Cylinder", "Cage"][self.kind as usize];
        crate::document::label(&self.name, kind, self.id as usize)
    }

    /// Checks it, in a document of so many nodes, and gives it offsets if it has none.
    pub(crate) fn settle(&mut self, nodes: usize) -> Result<(), String> {
        self.check_resolution()?;
        let count = self.point_count();
        if self.offsets.is_empty() {
            self.offsets = vec![[0.0; 3]; count];
        } else if self.offsets.len() != count {
            return Err(format!("there are {} offsets for {count} points", self.offsets.len()));
        }
        let cells = if self.kind == Basis::Cage { self.cell_counts().element_product() } else { 0 };
        if let Some(last) = self.cells.last().filter(|&&last| last >= cells) {
            return Err(format!("there is no cell {last}: there are {cells}"));
        }
        if let Some(node) = self.follows.max(self.driver).filter(|&node| node >= nodes) {
            return Err(format!("there is no node {node}: there are {nodes}"));
        }
        for knob in Knob::SETTINGS {
            let numbers = self.value(knob).unwrap_or_default();
            numbers.iter().try_for_each(|&it| within(&knob.name(), it, knob.limits()).map(drop))?;
        }
        let (numbers, limits) = (self.offsets.as_flattened(), Knob::Point(0).limits());
        numbers.iter().try_for_each(|&it| within("offsets", it, limits).map(drop))?;
        // A point that a cage lacks stays where it is.
        for point in 0..count {
            if !self.has_point(point) {
                self.offsets[point] = [0.0; 3];
            }
        }
        Ok(())
    }

    pub(crate) fn check_resolution(&self) -> Result<(), String> {
        let mut counts = self.resolution.into_iter().zip(self.kind.resolutions());
        counts.try_for_each(|(count, limits)| within("resolution", count, limits).map(drop))
    }

    /// For a cage, this counts the points of the cells that it lacks too.
    pub(crate) fn point_count(&self) -> usize {
        self.point_at(UVec3::from(self.resolution) - 1) + 1
    }

    pub(super) fn cell_counts(&self) -> UVec3 {
        UVec3::from(self.resolution) - 1
    }

    /// The number of the point that is so far along each count of the resolution. Each level of a
    /// cylinder has one point on the axis, and then its rings.
    pub fn point_at(&self, at: UVec3) -> usize {
        let [nx, ny, nz] = self.resolution;
        (match self.kind {
            Basis::Cylinder if at.z == 0 => at.y * (1 + nx * (nz - 1)),
            Basis::Cylinder => at.y * (1 + nx * (nz - 1)) + 1 + (at.z - 1) * nx + at.x,
            _ => at.x + nx * (at.y + ny * at.z),
        }) as usize
    }

    /// The inverse of [`point_at`](Self::point_at).
    pub fn grid_place(&self, point: usize) -> UVec3 {
        let ([nx, ny, nz], point) = (self.resolution, point as u32);
        if self.kind != Basis::Cylinder {
            return UVec3::new(point % nx, point / nx % ny, point / (nx * ny));
        }
        let level = 1 + nx * (nz - 1);
        (point % level).checked_sub(1).map_or(UVec3::new(0, point / level, 0), |ringed| {
            UVec3::new(ringed % nx, point / level, 1 + ringed / nx)
        })
    }

    pub(super) fn cell_at(&self, at: UVec3) -> u32 {
        let counts = self.cell_counts();
        at.x + counts.x * (at.y + counts.y * at.z)
    }

    /// Whether it has a cell with both of two places as corners. The second is the further.
    fn spans(&self, [near, far]: [UVec3; 2]) -> bool {
        let corner = |bits: u32| UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let cells = (0..8).map(|bits| far.wrapping_sub(corner(bits)));
        self.kind != Basis::Cage
            || cells
                .filter(|cell| (cell.cmple(near) & cell.cmplt(self.cell_counts())).all())
                .any(|cell| self.cells.contains(&self.cell_at(cell)))
    }

    pub fn has_point(&self, point: usize) -> bool {
        point < self.point_count() && self.spans([self.grid_place(point); 2])
    }

    pub fn points(&self) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.point_count()).filter(|&point| self.has_point(point))
    }

    /// The pairs of neighbouring points. A cage's include the diagonals of its cells' faces.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        let (mut edges, counts) = (BTreeSet::new(), UVec3::from(self.resolution));
        let diagonals = UVec3::AXES.map(|axis| 1 - axis);
        let diagonals = diagonals.iter().filter(|_| self.kind == Basis::Cage);
        for index in 0..counts.element_product() {
            let at = UVec3::new(index, index / counts.x, index / (counts.x * counts.y)) % counts;
            for step in UVec3::AXES.iter().chain(diagonals.clone()) {
                let mut next = at + step;
                if self.kind == Basis::Cylinder {
                    next.x %= counts.x;
                }
                if next.cmplt(counts).all() && self.spans([at, next]) {
                    edges.insert([at, next].map(|place| self.point_at(place)));
                }
            }
        }
        edges.into_iter().filter(|[a, b]| a != b).collect()
    }

    /// Where a point belongs, in a box that runs from -1 to 1.
    pub fn unit_place(&self, point: usize) -> Vec3 {
        let at = self.grid_place(point).as_vec3();
        let share = at / self.cell_counts().as_vec3();
        if self.kind != Basis::Cylinder {
            return 2.0 * share - 1.0;
        }
        let (sin, cos) = (TAU * at.x / self.resolution[0] as f32).sin_cos();
        Vec3::new(share.z * cos, 2.0 * share.y - 1.0, share.z * sin)
    }

    /// Where a point is, with its whole offset, in the space of [`frame`](Self::frame).
    pub fn place(&self, point: usize) -> Vec3 {
        self.unit_place(point) * self.half_size() + Vec3::from(self.offsets[point])
    }

    pub(super) fn half_size(&self) -> Vec3 {
        Vec3::from(self.size).max(Vec3::splat(Knob::Size.limits()[0])) / 2.0
    }

    /// From its own axes, about its middle, to its mesh's.
    pub fn frame(&self) -> Affine3A {
        let [x, y, z] = self.turn;
        let turn = Quat::from_euler(EulerRot::ZYX, z, y, x);
        Affine3A::from_rotation_translation(turn, self.centre.into())
    }
}

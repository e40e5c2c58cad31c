//! The box round some pieces, laid along their surface.

use glam::{Mat3, Vec3};
use inbetween_core::Aabb;

use super::piece::Piece;
use crate::object::facing;

/// Two directions along a surface, level where they can be, and then its normal.
pub(super) fn axes_of(normal: Vec3) -> [Vec3; 3] {
    let across = if normal.y.abs() > 0.93 { normal.cross(Vec3::Z) } else { Vec3::Y.cross(normal) }
        .normalize();
    [across, normal.cross(across), normal]
}

#[derive(Debug)]
pub(super) struct Shape {
    pub(super) axes: [Vec3; 3],
    /// Along those axes.
    span: Aabb,
    pub(super) bounds: Aabb,
    /// Round the pieces' normals.
    pub(super) normals: Aabb,
    pub(super) area: f32,
}

impl Shape {
    /// `corners` gives a triangle's. Those of a `mirrored` one run clockwise.
    pub(super) fn new(
        pieces: &[Piece],
        mirrored: bool,
        corners: impl Fn(u32) -> [Vec3; 3],
    ) -> Self {
        let (mut sum, mut area, mut normals) = (Vec3::ZERO, 0.0, Aabb::EMPTY);
        for piece in pieces {
            let whole = facing(corners(piece.face / 2), piece.face, mirrored);
            let (share, length) = (piece.share(), whole.length());
            (sum, area) = (sum + whole * share, area + length * share);
            normals = normals.union(Aabb::around((length > 0.0).then(|| whole / length)));
        }
        let axes = axes_of(sum.normalize_or(Vec3::Y));
        let into = Mat3::from_cols(axes[0], axes[1], axes[2]).transpose();
        let (mut span, mut bounds) = (Aabb::EMPTY, Aabb::EMPTY);
        for piece in pieces {
            let corners = corners(piece.face / 2);
            for point in piece.spots().map(|spot| spot.mix(corners)) {
                (span, bounds) =
                    (span.union(Aabb::around([into * point])), bounds.union(Aabb::around([point])));
            }
        }
        Self { axes, span, bounds, normals, area }
    }

    pub(super) fn extent(&self) -> Vec3 {
        (self.span.max - self.span.min).into()
    }

    pub(super) fn size(&self) -> f32 {
        self.extent().max_element()
    }

    pub(super) fn middle(&self) -> Vec3 {
        Mat3::from_cols(self.axes[0], self.axes[1], self.axes[2]) * self.span.centre()
    }

    /// A distance too small to matter, or to be told from rounding.
    pub(super) fn slack(&self) -> f32 {
        1e-4 * self.size() + 1e-6 * self.bounds.max.abs().max(self.bounds.min.abs()).max_element()
    }
}

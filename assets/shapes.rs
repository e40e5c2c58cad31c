//! The surfaces that rooms, furniture and props are made of.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::surface::{Surface, Vertex};

pub(crate) const DIRECTIONS: [Vec3; 6] =
    [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// A box along the axes, by its least and its greatest corner.
#[derive(Clone, Copy)]
pub(crate) struct Space(pub(crate) Vec3, pub(crate) Vec3);

/// By its extent along each axis.
pub(crate) const fn space(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> Space {
    Space(Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1]))
}

pub(crate) fn joined(surfaces: impl IntoIterator<Item = Surface>) -> Surface {
    let mut all = Surface::default();
    surfaces.into_iter().for_each(|surface| all.append(surface));
    all
}

/// Counter-clockwise from its front.
pub(crate) fn quad(corners: [Vec3; 4]) -> Surface {
    let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalize();
    let vertices = corners.map(|corner| Vertex::at(corner, normal)).into();
    let mut surface = Surface { vertices, triangles: Vec::new() };
    surface.add_quad([0, 1, 2, 3]);
    surface
}

impl Space {
    /// Its side toward one direction, facing that way or the other, less where `holes` reach it.
    fn side(self, toward: Vec3, facing: Vec3, holes: &[Self]) -> Surface {
        let axis = toward.abs().max_position();
        let level = if toward[axis] > 0.0 { self.1[axis] } else { self.0[axis] };
        let [across, up] =
            if facing[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|it| (axis + it) % 3);
        let holes =
            Vec::from_iter(holes.iter().filter(|it| it.0[axis] <= level && level <= it.1[axis]));
        let spans = |axis: usize| {
            let edges =
                holes.iter().copied().chain([&self]).flat_map(|it| [it.0[axis], it.1[axis]]);
            let mut cuts = Vec::from_iter(edges.map(|at| at.clamp(self.0[axis], self.1[axis])));
            cuts.sort_by(f32::total_cmp);
            cuts.dedup();
            Vec::from_iter(cuts.windows(2).map(|pair| [pair[0], pair[1]]))
        };
        let point =
            |x: f32, y: f32| Vec3::AXES[axis] * level + Vec3::AXES[across] * x + Vec3::AXES[up] * y;
        let mut surface = Surface::default();
        for [left, right] in spans(across) {
            for [low, high] in spans(up) {
                let [from, to] = [point(left, low), point(right, high)];
                if !holes.iter().any(|hole| hole.0.cmple(from).all() && to.cmple(hole.1).all()) {
                    surface.append(quad([from, point(right, low), to, point(left, high)]));
                }
            }
        }
        surface
    }

    /// One side as it is seen from within.
    pub(crate) fn inside(self, toward: Vec3, holes: &[Self]) -> Surface {
        self.side(toward, -toward, holes)
    }

    pub(crate) fn outside(self, toward: Vec3, holes: &[Self]) -> Surface {
        self.side(toward, toward, holes)
    }

    pub(crate) fn solid(self) -> Surface {
        joined(DIRECTIONS.map(|toward| self.outside(toward, &[])))
    }

    /// The four faces round an opening that leads along an axis.
    pub(crate) fn reveal(self, through: Vec3) -> Surface {
        let around = DIRECTIONS.into_iter().filter(|toward| toward.dot(through) == 0.0);
        joined(around.map(|toward| self.inside(toward, &[])))
    }

    pub(crate) fn shifted(self, by: Vec3) -> Self {
        Self(self.0 + by, self.1 + by)
    }
}

/// Turns an outline about Y. It gives a radius and a height, from the bottom up.
fn turned(steps: [u32; 2], outline: impl Fn(f32) -> Vec2) -> Surface {
    let mut surface = Surface::patch(steps, |uv| {
        let (flat, round) = (outline(uv.y), Vec2::from_angle(TAU * uv.x.fract()));
        Vec3::new(flat.x * round.y, flat.y, flat.x * round.x)
    });
    // Half of each quad at a pole has no area.
    surface.triangles.retain(|corners| {
        let [a, b, c] = corners.map(|corner| surface.vertices[corner as usize].position);
        a != b && b != c && c != a
    });
    surface
}

/// `rings` counts from pole to pole.
pub(crate) fn ball(centre: Vec3, radius: f32, rings: u32) -> Surface {
    let meridian = |share: f32| Vec2::new((PI * share).sin().max(0.0), -(PI * share).cos());
    turned([2 * rings, rings], meridian).each(|vertex| {
        (vertex.normal, vertex.position) = (vertex.position, centre + radius * vertex.position)
    })
}

/// A closed cylinder or cone that stands on the origin, with a radius at its foot and at its top.
pub(crate) fn drum([foot, top]: [f32; 2], height: f32) -> Surface {
    lathed(16, &[(0.0, 0.0), (foot, 0.0), (top, height), (0.0, height)])
}

/// Turns straight lines about Y, with a crease at each point. A point is a radius and a height.
pub(crate) fn lathed(sides: u32, outline: &[(f32, f32)]) -> Surface {
    joined(
        outline.windows(2).map(|ends| {
            turned([sides, 1], |share| Vec2::from(ends[0]).lerp(ends[1].into(), share))
        }),
    )
}

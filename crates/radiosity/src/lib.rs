//! Radiosity: diffuse light, bounced until it has converged, and pictures of it.
//!
//! The CPU divides surfaces into patches, and compute shaders cast the rays, gather the light and
//! draw it. A [`Solver`] follows a scene from one [`Snapshot`] to the next, and redoes only what each
//! change affects. Every step gives a whole [`Solution`], which a [`Painter`] shows.

mod direct;
mod exchange;
mod kernels;
mod lights;
mod links;
mod live;
mod maps;
mod measure;
mod object;
mod painter;
mod patches;
mod plan;
mod snapshot;
mod solution;
mod solver;
mod study;
mod world;
mod zones;

use glam::Vec3;

pub use kernels::Kernels;
pub use live::{Live, Progress, Request};
pub use measure::{FINAL_GATHER_RAYS, Reading};
pub use object::Spot;
pub use painter::{LightPart, Painter, Rays, Scale, Showing, Style, false_color};
pub use snapshot::Snapshot;
pub use solution::{Located, PatchInfo, Solution, Surface};
pub use solver::Solver;
pub use study::{Method, STUDIED_SWEEPS, Study};

/// By the weights of sRGB's primaries.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// A table's entry of three floats and a word.
fn words(vector: Vec3, last: u32) -> [u32; 4] {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}

/// The floats of such an entry.
fn vector([x, y, z, _]: [u32; 4]) -> Vec3 {
    Vec3::from([x, y, z].map(f32::from_bits))
}

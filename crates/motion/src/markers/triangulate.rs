//! Points in space from where calibrated cameras saw them.
//!
//! If the views of a point disagree, every pair of them proposes a point, and the one that most
//! views agree with wins. It is then moved to where its pictures best match those views.

use glam::{DMat3, DVec2, DVec3};
use inbetween_core::{CalibratedCamera, Footage, Sighting};
use rayon::prelude::*;

use super::{Markers, check_size};
use crate::Progress;

/// Rays at less than this angle, in radians, say nothing of depth.
const NARROWEST: f64 = 0.02;

pub struct Triangulated {
    pub markers: Markers,
    pub cameras: Vec<CameraTally>,
}

/// What became of a camera's sightings.
#[derive(Default)]
pub struct CameraTally {
    pub name: String,
    pub used: usize,
    pub rejected: usize,
    squares: f64,
}

impl CameraTally {
    /// How far those that were used are from the pictures of their points, in pixels.
    pub fn rms(&self) -> f64 {
        (self.squares / self.used.max(1) as f64).sqrt()
    }
}

impl std::fmt::Display for Triangulated {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (markers, frames) = (self.markers.tracks.len(), self.markers.frames());
        let missing = self.markers.tracks.iter().flatten().filter(|it| it.is_none()).count();
        let missing = 100.0 * missing as f64 / (markers * frames) as f64;
        let rate = inbetween_core::FrameRate(self.markers.rate);
        write!(f, "{markers} markers over {frames} frames at {rate}, {missing:.1}% missing")
    }
}

/// A sighting, freed of its lens's distortion.
struct View<'a> {
    index: usize,
    camera: &'a CalibratedCamera,
    pixel: DVec2,
    /// Where its ray meets the plane one unit ahead of the camera.
    ideal: DVec2,
    direction: DVec3,
}

impl View<'_> {
    /// In pixels.
    fn error(&self, point: DVec3) -> f64 {
        self.camera.project(point).map_or(f64::INFINITY, |it| it.distance(self.pixel))
    }
}

/// A sighting counts if it is within `tolerance` pixels of its point's picture. The first frame
/// that has any sighting becomes frame 0.
pub fn triangulate(
    footage: &Footage,
    tolerance: f64,
    progress: &Progress,
) -> Result<Triangulated, String> {
    let Footage { cameras, labels, sightings, .. } = footage;
    let mut sorted: Vec<_> = sightings.iter().collect();
    sorted.par_sort_by_key(|it| (it.frame, it.label));
    let [first, last] =
        [sorted.first(), sorted.last()].map(|it| it.map_or(0, |it| it.frame as usize));
    check_size(labels.len(), last - first + 1)?;
    let mut tracks = vec![vec![None; last - first + 1]; labels.len()];
    let mut tallies = Vec::from_iter(
        cameras.iter().map(|it| CameraTally { name: it.name.clone(), ..CameraTally::default() }),
    );
    let groups: Vec<_> = sorted.chunk_by(|a, b| (a.frame, a.label) == (b.frame, b.label)).collect();
    for (done, batch) in groups.chunks(4096).enumerate() {
        progress.reach((4096 * done) as f32 / groups.len() as f32)?;
        let found: Vec<_> =
            batch.par_iter().map(|group| locate(cameras, group, tolerance)).collect();
        for (group, found) in batch.iter().zip(found) {
            let (point, errors) = found.unzip();
            tracks[group[0].label][group[0].frame as usize - first] = point.map(|it| it.as_vec3());
            // A point that only one camera saw is a gap, and no fault of that camera's.
            for (index, sighting) in group.iter().enumerate().filter(|_| group.len() > 1) {
                let CameraTally { used, rejected, squares, .. } = &mut tallies[sighting.camera];
                match errors.iter().flatten().find(|it| it.0 == index) {
                    Some((_, error)) => (*used, *squares) = (*used + 1, *squares + error * error),
                    None => *rejected += 1,
                }
            }
        }
    }
    if tracks.iter().flatten().all(Option::is_none) {
        return Err(format!(
            "no two cameras agree on any point within {tolerance} pixels. Check that the calibration is of these cameras, and takes points from the world to the camera"
        ));
    }
    Ok(Triangulated {
        markers: Markers { rate: footage.rate, labels: labels.clone(), tracks, nodes: Vec::new() },
        cameras: tallies,
    })
}

/// A point, and the sightings that agree with it, each with its error.
fn locate(
    cameras: &[CalibratedCamera],
    sightings: &[&Sighting],
    tolerance: f64,
) -> Option<(DVec3, Vec<(usize, f64)>)> {
    let view = |(index, sighting): (usize, &&Sighting)| {
        let (camera, pixel) = (&cameras[sighting.camera], sighting.pixel.as_dvec2());
        let ideal = camera.undistort(pixel)?;
        let direction = camera.rotation.transpose() * ideal.extend(1.0).normalize();
        Some(View { index, camera, pixel, ideal, direction })
    };
    let views: Vec<_> = sightings.iter().enumerate().filter_map(view).collect();
    let agreeing =
        |point: DVec3| Vec::from_iter(views.iter().filter(|it| it.error(point) <= tolerance));
    let mut point = meeting(&Vec::from_iter(&views));
    if point.is_none_or(|it| agreeing(it).len() < views.len()) {
        let pairs = (0..views.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let cost = |point: DVec3| {
            views.iter().map(|it| it.error(point).min(tolerance).powi(2)).sum::<f64>()
        };
        let proposals = pairs.filter_map(|pair| meeting(&pair.map(|it| &views[it])));
        point =
            proposals.map(|it| (cost(it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
    }
    // A point from two views may be just too far from a third that is right.
    let point = meeting(&agreeing(meeting(&agreeing(point?))?))?;
    let errors: Vec<_> = agreeing(point).iter().map(|it| (it.index, it.error(point))).collect();
    // Two wrong views often agree by chance, so two are believed only if they are the majority.
    (errors.len() >= if views.len() > 3 { 3 } else { 2 }).then_some((point, errors))
}

/// The point whose pictures are nearest to some views: the one nearest to their rays, and then two
/// Gauss–Newton steps.
fn meeting(views: &[&View]) -> Option<DVec3> {
    let first = views.first()?.direction;
    views.iter().find(|it| it.direction.cross(first).length() > NARROWEST)?;
    let outer = |row: DVec3| DMat3::from_cols(row * row.x, row * row.y, row * row.z);
    let (mut normal, mut right) = (DMat3::ZERO, DVec3::ZERO);
    for view in views {
        let across = DMat3::IDENTITY - outer(view.direction);
        normal += across;
        right += across * view.camera.position();
    }
    let mut point = normal.inverse() * right;
    for _ in 0..2 {
        (normal, right) = (DMat3::ZERO, DVec3::ZERO);
        for View { camera, ideal, .. } in views {
            let local = camera.rotation * point + camera.translation;
            for axis in 0..2 {
                let (focal, seen) = (camera.matrix.col(axis)[axis], local[axis] / local.z);
                let row =
                    focal / local.z * (camera.rotation.row(axis) - seen * camera.rotation.row(2));
                normal += outer(row);
                right += row * focal * (ideal[axis] - seen);
            }
        }
        point += normal.inverse() * right;
    }
    point.as_vec3().is_finite().then_some(point)
}

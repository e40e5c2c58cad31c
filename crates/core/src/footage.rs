//! What calibrated cameras saw of some markers. The camera model is OpenCV's.

use glam::{DMat2, DMat3, DVec2, DVec3, Vec2};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footage {
    pub cameras: Vec<CalibratedCamera>,
    pub labels: Vec<String>,
    /// A camera has at most one for each label and frame.
    pub sightings: Vec<Sighting>,
    /// Frames per second.
    pub rate: f64,
    /// What the calibration did not say, and was taken to be.
    pub assumed: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub frame: u32,
    pub camera: usize,
    pub label: usize,
    pub pixel: Vec2,
}

/// It looks along its own +Z, with +X to the right and +Y down.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibratedCamera {
    pub name: String,
    /// The focal lengths and the principal point, in pixels.
    pub matrix: DMat3,
    /// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4.
    pub distortion: [f64; 12],
    /// From the world to the camera, in metres.
    pub rotation: DMat3,
    pub translation: DVec3,
}

impl CalibratedCamera {
    pub fn position(&self) -> DVec3 {
        -(self.rotation.transpose() * self.translation)
    }

    /// The pixel of a point that is in front of it.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let local = self.rotation * point + self.translation;
        let seen = self.distort(local.truncate() / local.z);
        (local.z > 0.0).then(|| (self.matrix * seen.extend(1.0)).truncate())
    }

    /// Where a pixel's ray meets the plane one unit ahead, by Newton's method. There is none for a
    /// pixel that the lens cannot reach.
    pub fn undistort(&self, pixel: DVec2) -> Option<DVec2> {
        const STEP: f64 = 1e-6;
        let seen = (self.matrix.inverse() * pixel.extend(1.0)).truncate();
        let mut ideal = seen;
        for _ in 0..20 {
            let now = self.distort(ideal);
            if now.distance(seen) < 1e-9 {
                return Some(ideal);
            }
            let [x, y] = DVec2::AXES.map(|axis| (self.distort(ideal + STEP * axis) - now) / STEP);
            ideal += DMat2::from_cols(x, y).inverse() * (seen - now);
        }
        None
    }

    fn distort(&self, ideal: DVec2) -> DVec2 {
        let [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = self.distortion;
        let (DVec2 { x, y }, r2) = (ideal, ideal.length_squared());
        let radial =
            (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6)));
        DVec2::new(
            x * radial + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x) + r2 * (s1 + r2 * s2),
            y * radial + p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y + r2 * (s3 + r2 * s4),
        )
    }
}

//! A node's place relative to its parent.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::split_rotation;

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub rotation: Quat,
    pub translation: Vec3,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, translation: Vec3::ZERO, scale: Vec3::ONE }
    }
}

impl Transform {
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The nearest transform to a matrix. Shear is lost, and a mirror becomes a negative X scale.
    pub fn nearest(matrix: Affine3A) -> Self {
        let mirror = Vec3::new(matrix.matrix3.determinant().signum(), 1.0, 1.0);
        let (rotation, stretch) = split_rotation(matrix.matrix3 * Mat3A::from_diagonal(mirror));
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z) * mirror;
        Self { rotation, translation: matrix.translation.into(), scale }
    }
}

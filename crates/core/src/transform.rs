//! A node's place relative to its parent.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::{NodeId, Property, split_rotation};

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

    pub fn lerp(self, other: Self, share: f32) -> Self {
        let ends = [self, other].map(|it| it.rotation.to_array());
        Self {
            rotation: crate::slerp::Arc { ends, share }.rotation(),
            translation: self.translation.lerp(other.translation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    /// Changed as another transform was, in the parent's frame.
    pub fn changed(self, from: Self, to: Self) -> Self {
        if from == to {
            return self;
        }
        let scale = self.scale * (to.scale / from.scale);
        Self {
            rotation: (to.rotation * from.rotation.conjugate() * self.rotation).normalize(),
            translation: self.translation + (to.translation - from.translation),
            scale: Vec3::select(scale.is_finite_mask(), scale, to.scale),
        }
    }

    /// As the values of a node's three properties.
    pub fn values(self, node: NodeId) -> [(Property, Vec<f32>); 3] {
        [
            (Property::Translation(node), self.translation.to_array().into()),
            (Property::Rotation(node), self.rotation.to_array().into()),
            (Property::Scale(node), self.scale.to_array().into()),
        ]
    }

    pub fn from_values(node: NodeId, value: impl Fn(Property) -> Vec<f32>) -> Self {
        Self {
            translation: Vec3::from_slice(&value(Property::Translation(node))),
            rotation: Quat::from_slice(&value(Property::Rotation(node))),
            scale: Vec3::from_slice(&value(Property::Scale(node))),
        }
    }

    /// The nearest transform to a matrix. Shear is lost, and a mirror becomes a negative X scale.
    pub fn nearest(matrix: Affine3A) -> Self {
        let mirror = Vec3::new(matrix.matrix3.determinant().signum(), 1.0, 1.0);
        let (rotation, stretch) = split_rotation(matrix.matrix3 * Mat3A::from_diagonal(mirror));
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z) * mirror;
        Self { rotation, translation: matrix.translation.into(), scale }
    }
}

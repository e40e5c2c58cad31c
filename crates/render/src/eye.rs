//! A point of view.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec2, Vec3, Vec4};
use inbetween_core::Lens;

/// A camera in the world, looking down its -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub position: Vec3,
    pub rotation: Quat,
    /// A lens with a shape of its own is widened or heightened to fill the picture.
    pub lens: Lens,
    pub near: f32,
    /// May be infinite for a perspective lens.
    pub far: f32,
    /// How far away the things of interest are. It sizes the grid.
    pub focus: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
}

impl Eye {
    pub fn is_perspective(&self) -> bool {
        matches!(self.lens, Lens::Perspective { .. })
    }

    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Half the picture's width and height: in metres, or for a perspective lens, at one metre.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        let (half_height, own_aspect) = match self.lens {
            Lens::Perspective { vertical_fov, aspect } => {
                ((vertical_fov.clamp(1e-4, 3.1) / 2.0).tan(), aspect)
            }
            Lens::Orthographic { half_width, half_height } => {
                (half_height.abs().max(1e-9), Some((half_width / half_height).abs()))
            }
        };
        Vec2::new(aspect, 1.0) * half_height * own_aspect.map_or(1.0, |own| (own / aspect).max(1.0))
    }

    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let scale = self.half_extent(aspect).recip();
        let (near, depth) = (self.near, self.far - self.near);
        let (z_axis, w_axis) = if self.is_perspective() {
            (Vec4::new(0.0, 0.0, near / depth, -1.0), Vec4::Z * near * (1.0 + near / depth))
        } else {
            (Vec4::Z / depth, Vec4::new(0.0, 0.0, self.far / depth, 1.0))
        };
        let placement = Affine3A::from_rotation_translation(self.rotation, self.position);
        Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, w_axis)
            * Mat4::from(placement.inverse())
    }

    /// A value d of the depth buffer is (x + y d) / (z + w d) ahead.
    pub(crate) fn distance_from_depth(&self) -> Vec4 {
        let (near, depth) = (self.near, self.far - self.near);
        if self.is_perspective() {
            Vec4::new(near * (1.0 + near / depth), 0.0, near / depth, 1.0)
        } else {
            Vec4::new(self.far, -depth, 1.0, 0.0)
        }
    }

    /// An orthographic view has no rays that spread, so its surroundings get a normal lens.
    pub(crate) fn ray_from_screen(&self, aspect: f32) -> Mat3 {
        let spread = if self.is_perspective() {
            self.half_extent(aspect)
        } else {
            Vec2::new(aspect, 1.0) * 0.4
        };
        Mat3::from_quat(self.rotation) * Mat3::from_diagonal(spread.extend(-1.0))
    }

    /// The ray through a point of a picture, in pixels from its top left corner.
    pub fn ray(&self, pixel: Vec2, size: Vec2) -> Ray {
        let across =
            (pixel / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0) * self.half_extent(size.x / size.y);
        let (start, direction) = if self.is_perspective() {
            (across.extend(-1.0) * self.near, across.extend(-1.0).normalize())
        } else {
            (across.extend(-self.near), Vec3::NEG_Z)
        };
        Ray { origin: self.position + self.rotation * start, direction: self.rotation * direction }
    }

    /// A function from a point to where it shows in a picture, unless it is behind the camera.
    pub fn projector(&self, size: Vec2) -> impl Fn(Vec3) -> Option<Vec2> + use<> {
        let matrix = self.clip_from_world(size.x / size.y);
        move |point| {
            let clip = matrix * point.extend(1.0);
            (clip.w > 0.0).then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_s_ray_projects_to_that_pixel_between_the_planes() {
        let lenses = [
            Lens::Perspective { vertical_fov: 0.8, aspect: Some(3.0) },
            Lens::Orthographic { half_width: 2.0, half_height: 3.0 },
        ];
        for lens in lenses {
            let eye = Eye {
                position: Vec3::ONE,
                rotation: Quat::from_rotation_y(1.0),
                lens,
                near: 0.5,
                far: 20.0,
                focus: 1.0,
            };
            let (pixel, size) = (Vec2::new(100.0, 30.0), Vec2::new(640.0, 480.0));
            let ray = eye.ray(pixel, size);
            assert!(
                eye.projector(size)(ray.origin + ray.direction * 3.0)
                    .unwrap()
                    .abs_diff_eq(pixel, 0.01)
            );
            let depth = |point: Vec3| eye.clip_from_world(1.0).project_point3(point).z;
            assert!((depth(ray.origin) - 1.0).abs() < 1e-5);
            assert!(depth(eye.position + eye.forward() * 20.0).abs() < 1e-5);
        }
    }
}

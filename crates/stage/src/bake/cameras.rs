//! The cameras that go with a bake.

use glam::{Quat, Vec3};
use inbetween_core::{Camera, Lens};
use serde_json::{Value, json};

use crate::Stage;

/// A camera as it stands in one pose.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedCamera {
    /// That of its node.
    pub(super) name: String,
    pub(super) position: Vec3,
    pub(super) rotation: Quat,
    camera: Camera,
}

impl Stage {
    /// Each camera of the scene, in this pose.
    pub fn placed_cameras(&self) -> Vec<PlacedCamera> {
        let placed = self.order.iter().filter_map(|&node| {
            let (camera, world) = (self.document.nodes[node].camera?, self.pose().worlds[node]);
            let back = Vec3::from(world.z_axis).try_normalize()?;
            let right = Vec3::from(world.y_axis).cross(back).try_normalize()?;
            world.is_finite().then(|| PlacedCamera {
                name: self.document.node_label(node),
                position: world.translation.into(),
                rotation: Quat::from_rotation_axes(right, back.cross(right), back).normalize(),
                camera: self.pose().cameras[camera].clone(),
            })
        });
        placed.collect()
    }
}

impl PlacedCamera {
    /// `None` if a clip has taken it outside what glTF allows.
    pub(super) fn json(&self) -> Option<Value> {
        let Camera { ref name, lens, near, far } = self.camera;
        let positive = |number: f32| (number.is_finite() && number > 0.0).then_some(number);
        let (kind, mut optics) = match lens {
            Lens::Perspective { vertical_fov, aspect } => {
                let mut optics = json!({"yfov": positive(vertical_fov)?, "znear": positive(near)?});
                if let Some(aspect) = aspect.and_then(positive) {
                    optics["aspectRatio"] = aspect.into();
                }
                ("perspective", optics)
            }
            Lens::Orthographic { half_width, half_height } => {
                let [x, y] = [half_width, half_height].map(|half| positive(half.abs()));
                (
                    "orthographic",
                    json!({"xmag": x?, "ymag": y?, "znear": near.max(0.0), "zfar": f32::MAX}),
                )
            }
        };
        if let Some(far) = positive(far).filter(|&far| far > near) {
            optics["zfar"] = far.into();
        }
        Some(json!({"name": name, "type": kind, kind: optics}))
    }
}

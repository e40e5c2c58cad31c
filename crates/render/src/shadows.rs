//! Shadow maps, kept until the scene or a light moves.

use glam::Mat4;
use inbetween_gpu::{Gpu, GpuError, TextureSpec};

use crate::{
    Shot,
    lights::Rig,
    pipelines::{DEPTH_FORMAT, Layouts},
    view::{ViewBinding, ViewUniform},
};

pub(crate) struct ShadowMaps {
    side: u32,
    pub(crate) array: wgpu::TextureView,
    pub(crate) layers: Vec<(wgpu::TextureView, ViewBinding)>,
    /// The subject's revision, whether its meshes are shown, and the lights' matrices.
    holds: Option<(u64, bool, Vec<Mat4>)>,
}

impl ShadowMaps {
    /// `kept`, if it is of the right size for the rig.
    pub(crate) fn fitting(
        kept: Option<Self>,
        gpu: &Gpu,
        layouts: &Layouts,
        rig: &Rig,
    ) -> Result<Self, GpuError> {
        let (side, count) = if rig.shadow_layers.is_empty() {
            (1, 1)
        } else {
            (rig.shadow_side, rig.shadow_layers.len() as u32)
        };
        if let Some(kept) =
            kept.filter(|kept| kept.side == side && kept.layers.len() as u32 >= count)
        {
            return Ok(kept);
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let texture = gpu.texture(TextureSpec {
            usage,
            layers: count,
            ..TextureSpec::new("the shadow maps", [side; 2], DEPTH_FORMAT)
        });
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let layer = |index| {
            Ok((
                view(wgpu::TextureViewDimension::D2, index, Some(1)),
                ViewBinding::new(gpu, &layouts.view)?,
            ))
        };
        let layers = (0..count).map(layer).collect::<Result<_, GpuError>>()?;
        Ok(Self {
            side,
            array: view(wgpu::TextureViewDimension::D2Array, 0, None),
            layers,
            holds: None,
        })
    }

    /// Aims the layers, and says whether they need drawing.
    pub(crate) fn aim(&mut self, gpu: &Gpu, shot: &Shot, rig: &Rig) -> bool {
        let wanted = Some((shot.subject.revision, shot.look.meshes, rig.shadow_layers.clone()));
        if self.holds == wanted {
            return false;
        }
        for ((_, view), &matrix) in self.layers.iter().zip(&rig.shadow_layers) {
            view.set(gpu, ViewUniform::of_light(matrix));
        }
        self.holds = wanted;
        true
    }
}

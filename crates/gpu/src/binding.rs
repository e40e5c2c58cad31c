//! Bind groups whose bindings are numbered in order.

use crate::Gpu;

/// The kinds of thing that a shader can bind.
pub mod entries {
    use wgpu::{BindingType, TextureSampleType, TextureViewDimension};

    const fn buffer(ty: wgpu::BufferBindingType) -> BindingType {
        BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
    }

    const fn texture(
        sample_type: TextureSampleType,
        view_dimension: TextureViewDimension,
    ) -> BindingType {
        BindingType::Texture { sample_type, view_dimension, multisampled: false }
    }

    const FILTERED: TextureSampleType = TextureSampleType::Float { filterable: true };

    pub const UNIFORM: BindingType = buffer(wgpu::BufferBindingType::Uniform);
    pub const STORAGE: BindingType = buffer(wgpu::BufferBindingType::Storage { read_only: false });
    pub const READ_ONLY: BindingType = buffer(wgpu::BufferBindingType::Storage { read_only: true });
    pub const TABLE: BindingType = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::ReadOnly,
        format: crate::table::FORMAT,
        view_dimension: TextureViewDimension::D2,
    };
    pub const OUTPUT_TABLE: BindingType = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: crate::table::FORMAT,
        view_dimension: TextureViewDimension::D2,
    };
    pub(crate) const OUTPUT_ARRAY: BindingType = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: wgpu::TextureFormat::Rgba16Float,
        view_dimension: TextureViewDimension::D2Array,
    };
    pub const OUTPUT_VOXELS: BindingType = BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: crate::voxels::FORMAT,
        view_dimension: TextureViewDimension::D3,
    };
    pub const VOXELS: BindingType = texture(FILTERED, TextureViewDimension::D3);
    /// A table for a stage that has no storage texture to spare.
    pub const SAMPLED_TABLE: BindingType =
        texture(TextureSampleType::Uint, TextureViewDimension::D2);
    pub const TEXTURE_ARRAY: BindingType = texture(FILTERED, TextureViewDimension::D2Array);
    pub const TEXTURE: BindingType = texture(FILTERED, TextureViewDimension::D2);
    pub const CUBE: BindingType = texture(FILTERED, TextureViewDimension::Cube);
    pub const DEPTH_ARRAY: BindingType =
        texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
    pub const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    pub const COMPARISON: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
}

impl Gpu {
    /// It repeats, and blends between texels and between mip levels.
    pub fn tiling_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    pub fn layout(
        &self,
        visibility: wgpu::ShaderStages,
        kinds: &[wgpu::BindingType],
    ) -> wgpu::BindGroupLayout {
        self.numbered_layout(visibility, (0..).zip(kinds.iter().copied()))
    }

    /// The same for bindings whose numbers have gaps.
    pub fn numbered_layout(
        &self,
        visibility: wgpu::ShaderStages,
        kinds: impl IntoIterator<Item = (u32, wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let entries = Vec::from_iter(kinds.into_iter().map(|(binding, ty)| {
            let is_sampled = self.samples_tables && ty == entries::TABLE;
            let ty = if is_sampled { entries::SAMPLED_TABLE } else { ty };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        }));
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &Vec::from_iter(groups.iter().copied().map(Some)),
            ..Default::default()
        })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

//! Materials as bind groups. Shader side: `shaders/render/material.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use inbetween_core::{Document, Material, Pose, Sampler, Slot};
use inbetween_formats::Notice;
use inbetween_gpu::{Gpu, GpuError, entries};

use crate::textures::Textures;

/// How many sets of texture coordinates a draw call binds.
pub const UV_STREAMS: usize = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Factors {
    base_color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    specular: Vec3,
    glossiness: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    transmission: f32,
    ior: f32,
    specular_strength: f32,
    padding: f32,
    uv_transforms: [[Vec4; 2]; Slot::ALL.len()],
}

impl From<&Material> for Factors {
    fn from(material: &Material) -> Self {
        let rows = |transform: glam::Affine2| {
            [0, 1].map(|row| glam::Mat3::from(transform).row(row).extend(0.0))
        };
        Self {
            base_color: material.base_color,
            emissive: match material.shading {
                inbetween_core::Shading::Unlit => Vec3::ZERO,
                _ => material.emissive * material.emissive_strength,
            },
            alpha_cutoff: material.alpha_cutoff,
            specular: material.specular,
            glossiness: material.glossiness,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            transmission: material.transmission,
            ior: material.ior,
            specular_strength: material.specular_strength,
            padding: 0.0,
            uv_transforms: material
                .textures
                .map(|used| rows(used.map(|used| used.uv_transform()).unwrap_or_default())),
        }
    }
}

/// One material, ready to draw with.
pub struct MaterialBinding {
    /// Its values as they were last uploaded.
    pub material: Material,
    pub group: wgpu::BindGroup,
    /// The shader's `TEXTURES` and `UV_STREAMS`.
    pub texture_bits: u32,
    pub stream_bits: u32,
    /// Which of a mesh's sets of coordinates each stream carries.
    pub uv_sets: Vec<usize>,
    factors: wgpu::Buffer,
}

/// The document's materials, then the default one.
pub struct Materials {
    bindings: Vec<MaterialBinding>,
    /// Images that could not be decoded.
    pub notices: Vec<Notice>,
}

impl Materials {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let maps = [[entries::TEXTURE, entries::SAMPLER]; Slot::ALL.len()];
        gpu.layout(
            wgpu::ShaderStages::FRAGMENT,
            &[&[entries::UNIFORM], maps.as_flattened()].concat(),
        )
    }

    pub fn new(gpu: &Gpu, document: &Document) -> Result<Self, GpuError> {
        Self { bindings: Vec::new(), notices: Vec::new() }.refreshed(gpu, document)
    }

    /// Follows a document whose last materials have come or gone. Only new ones are loaded.
    pub fn refreshed(mut self, gpu: &Gpu, document: &Document) -> Result<Self, GpuError> {
        self.bindings.truncate(self.bindings.len().saturating_sub(1).min(document.materials.len()));
        let new = &document.materials[self.bindings.len()..];
        let uses = new.iter().flat_map(|material| {
            let used = |slot: Slot| {
                Some((
                    material.textures[slot as usize]?.texture,
                    slot.holds_color(material.shading),
                ))
            };
            Slot::ALL.into_iter().filter_map(used)
        });
        let (mut textures, layout) = (Textures::load(gpu, document, uses), Self::layout(gpu));
        let default = Material::default();
        for material in new.iter().chain([&default]) {
            self.bindings.push(bind(gpu, &layout, document, material, &mut textures)?);
        }
        Ok(Self { notices: textures.notices(document), ..self })
    }

    /// Uploads the values that the pose has changed.
    pub fn update(&mut self, gpu: &Gpu, pose: &Pose) {
        for (binding, material) in self.bindings.iter_mut().zip(&pose.materials) {
            if binding.material != *material {
                binding.material.clone_from(material);
                gpu.write(&binding.factors, &[Factors::from(material)]);
            }
        }
    }

    pub fn get(&self, material: Option<usize>) -> &MaterialBinding {
        &self.bindings[material.unwrap_or(self.bindings.len() - 1)]
    }
}

fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    document: &Document,
    material: &Material,
    textures: &mut Textures,
) -> Result<MaterialBinding, GpuError> {
    let (mut texture_bits, mut stream_bits, mut uv_sets) = (0, 0, Vec::new());
    let maps = Slot::ALL.map(|slot| {
        let srgb = slot.holds_color(material.shading);
        let found = material.textures[slot as usize]
            .and_then(|used| Some((used, textures.view(gpu, document, used.texture, srgb)?)));
        let Some((used, view)) = found else {
            return (textures.white.clone(), textures.sampler(gpu, Sampler::default()));
        };
        let stream = uv_sets.iter().position(|&set| set == used.uv_set).unwrap_or_else(|| {
            uv_sets.push(used.uv_set);
            uv_sets.len() - 1
        });
        texture_bits |= 1 << slot as u32;
        stream_bits |= ((stream % UV_STREAMS) as u32) << (2 * slot as u32);
        (view, textures.sampler(gpu, document.textures[used.texture].sampler))
    });
    let factors =
        gpu.buffer_of("a material", &[Factors::from(material)], wgpu::BufferUsages::UNIFORM)?;
    let maps = maps.iter().flat_map(|(view, sampler)| {
        [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
    });
    let group = gpu.bind(layout, std::iter::once(factors.as_entire_binding()).chain(maps));
    Ok(MaterialBinding {
        material: material.clone(),
        group,
        texture_bits,
        stream_bits,
        uv_sets,
        factors,
    })
}

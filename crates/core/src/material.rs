//! How surfaces look. Colours are linear.

use bytes::Bytes;
use glam::{Affine2, Vec2, Vec3, Vec4};

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    pub shading: Shading,
    /// The diffuse colour, under [`Shading::SpecularGlossiness`].
    pub base_color: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    /// The reflectance under [`Shading::SpecularGlossiness`]; otherwise a tint on that of `ior`.
    pub specular: Vec3,
    /// Scales the reflection of what is not metal.
    pub specular_strength: f32,
    pub glossiness: f32,
    pub emissive: Vec3,
    pub emissive_strength: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub transmission: f32,
    pub ior: f32,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    /// Indexed by [`Slot`].
    pub textures: [Option<TextureUse>; Slot::ALL.len()],
}

/// The default material of glTF.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            shading: Shading::MetallicRoughness,
            base_color: Vec4::ONE,
            metallic: 1.0,
            roughness: 1.0,
            specular: Vec3::ONE,
            specular_strength: 1.0,
            glossiness: 1.0,
            emissive: Vec3::ZERO,
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            transmission: 0.0,
            ior: 1.5,
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: 0.5,
            double_sided: false,
            textures: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shading {
    MetallicRoughness,
    SpecularGlossiness,
    Unlit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AlphaMode {
    Opaque,
    Mask,
    Blend,
}

/// What a material uses a texture for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    BaseColor,
    /// Metalness and roughness, or specular colour and glossiness.
    Finish,
    Normal,
    Occlusion,
    Emissive,
    Transmission,
}

impl Slot {
    pub const ALL: [Self; 6] = [
        Self::BaseColor,
        Self::Finish,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Transmission,
    ];

    /// Whether the texture holds sRGB colours rather than plain numbers.
    pub fn holds_color(self, shading: Shading) -> bool {
        match self {
            Self::BaseColor | Self::Emissive => true,
            Self::Finish => shading == Shading::SpecularGlossiness,
            Self::Normal | Self::Occlusion | Self::Transmission => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    pub texture: usize,
    pub uv_set: usize,
    pub offset: Vec2,
    pub rotation: f32,
    pub scale: Vec2,
}

impl TextureUse {
    /// From the mesh's coordinates to the texture's. V points down, so a counter-clockwise
    /// rotation has a negative angle.
    pub fn uv_transform(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texture {
    /// Alternatives, best first: the first that can be decoded is used.
    pub images: Vec<usize>,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub nearest_when_magnified: bool,
    pub nearest_when_minified: bool,
    pub without_mipmaps: bool,
    /// Rather than a blend of two.
    pub nearest_mipmap: bool,
    pub wrap: [Wrap; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub name: String,
    /// Still encoded. `None` if its file is missing.
    pub bytes: Option<Bytes>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worked example of KHR_texture_transform.
    #[test]
    fn a_quarter_turn_selects_the_lower_left_quadrant() {
        let used = TextureUse {
            texture: 0,
            uv_set: 0,
            offset: Vec2::Y,
            rotation: std::f32::consts::FRAC_PI_2,
            scale: Vec2::splat(0.5),
        };
        let centre = used.uv_transform().transform_point2(Vec2::splat(0.5));
        assert!(centre.abs_diff_eq(Vec2::new(0.25, 0.75), 1e-6), "{centre}");
    }
}

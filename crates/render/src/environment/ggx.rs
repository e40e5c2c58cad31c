//! The two halves of the split sum (Karis, "Real Shading in Unreal Engine 4", 2013).

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use half::f16;
use inbetween_gpu::{Gpu, TextureSpec};

use super::cube::Cube;

const TABLE_SIDE: u32 = 32;

/// Microfacet normals around +Z, spread evenly over the GGX distribution.
fn facets(roughness: f32, count: u32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |index| {
        let share = (index as f32 + 0.5) / count as f32;
        let cos_squared = (1.0 - share) / (1.0 + (roughness.powi(4) - 1.0) * share);
        let around = Vec2::from_angle(TAU * index.reverse_bits() as f32 / 2f32.powi(32));
        (around * (1.0 - cos_squared).max(0.0).sqrt()).extend(cos_squared.sqrt())
    })
}

/// The environment as a surface of some roughness reflects it. Each sample reads the level of
/// `pyramid` whose texels are as large as the sample's share of the lobe, so a few are enough.
pub(super) fn blur(pyramid: &[Cube], side: usize, roughness: f32) -> Cube {
    let count = (1536 / side as u32).clamp(16, 128);
    let texel = 4.0 * PI / pyramid[0].texels.len() as f32;
    let a2 = roughness.powi(4);
    let samples: Vec<(Vec3, &Cube)> = facets(roughness, count)
        .map(|facet| {
            let density = a2 / (4.0 * PI * (1.0 + (a2 - 1.0) * facet.z * facet.z).powi(2));
            let level =
                (0.5 * (1.0 / (count as f32 * density * texel)).log2() + 0.5).round() as usize;
            (2.0 * facet.z * facet - Vec3::Z, &pyramid[level.min(pyramid.len() - 1)])
        })
        .filter(|(light, _)| light.z > 0.0)
        .collect();
    let total: f32 = samples.iter().map(|(light, _)| light.z).sum();
    Cube::from_fn(side, |normal| {
        let (across, up) = normal.any_orthonormal_pair();
        let lit = samples.iter().map(|(light, cube)| {
            cube.sample(across * light.x + up * light.y + normal * light.z) * light.z
        });
        lit.sum::<Vec3>() / total
    })
}

/// The scale and bias on f0 that give a surface's reflectance under even light.
fn reflectance(facing: f32, roughness: f32, facets: &[Vec3]) -> Vec2 {
    let to_eye = Vec3::new((1.0 - facing * facing).sqrt(), 0.0, facing);
    let smith =
        |cosine: f32| (cosine * cosine + roughness.powi(4) * (1.0 - cosine * cosine)).sqrt();
    let reflected = facets.iter().map(|&facet| {
        let incidence = to_eye.dot(facet).max(0.0);
        let lit = (2.0 * incidence * facet.z - facing).max(0.0);
        let weight =
            2.0 * lit * incidence / (facet.z * (lit * smith(facing) + facing * smith(lit)));
        let grazing = (1.0 - incidence).powi(5);
        Vec2::new(1.0 - grazing, grazing) * weight
    });
    reflected.sum::<Vec2>() / facets.len() as f32
}

/// [`reflectance`], by the cosine of the view angle across and by roughness down.
pub(crate) fn reflectance_table(gpu: &Gpu) -> wgpu::TextureView {
    let steps = || (0..TABLE_SIDE).map(|step| (step as f32 + 0.5) / TABLE_SIDE as f32);
    let rows = steps().flat_map(|roughness| {
        let facets: Vec<_> = facets(roughness, 256).collect();
        steps().map(move |facing| {
            reflectance(facing, roughness, &facets).to_array().map(f16::from_f32)
        })
    });
    let texture = gpu.texture(TextureSpec::new(
        "the reflectance table",
        [TABLE_SIDE; 2],
        wgpu::TextureFormat::Rg16Float,
    ));
    gpu.write_texels(&texture, 0, &Vec::from_iter(rows));
    texture.create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Head on, a mirror returns everything, and the roughest GGX surface 1 - ln 2 of it.
    #[test]
    fn reflectance_meets_its_closed_forms() {
        let albedo = |roughness| {
            reflectance(1.0, roughness, &Vec::from_iter(facets(roughness, 1024))).element_sum()
        };
        assert!((albedo(0.01) - 1.0).abs() < 1e-3);
        assert!((albedo(1.0) - (1.0 - 2f32.ln())).abs() < 2e-3);
    }
}

//! Image-based lighting: a surrounding picture, prepared for shading.

mod cube;
mod ggx;
mod studio;

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use half::f16;
use inbetween_gpu::{Gpu, TextureSpec};

use self::cube::Cube;
pub(crate) use self::ggx::reflectance_table;

/// The side of the roughest level.
const SMALLEST: usize = 8;
/// The key light takes what is brighter than this many times the mean, within this angle of the
/// brightest spot.
const KEY_THRESHOLD: f32 = 8.0;
const KEY_RADIUS: f32 = 0.25;

/// Light from all around. Its brightest source is taken out as a directional key light, so that
/// it can cast a shadow, and so that a sun cannot speckle the blurred levels.
#[derive(Clone, Debug)]
pub struct Environment {
    pub(crate) view: wgpu::TextureView,
    pub(crate) levels: u32,
    /// The shader's `Lighting.diffuse`.
    pub(crate) diffuse: [Vec4; 9],
    /// Toward the key light.
    pub(crate) key_direction: Vec3,
    pub(crate) key_lux: Vec3,
}

impl Environment {
    pub fn studio(gpu: &Gpu) -> Self {
        let cube = Cube::from_fn(128, studio::radiance);
        Self::new(gpu, cube.clone(), cube, studio::KEY_DIRECTION.normalize(), studio::KEY_LUX)
    }

    /// From rows of linear radiance in latitude and longitude. The middle of the picture is at -Z.
    pub fn panorama(gpu: &Gpu, width: usize, pixels: &[Vec3]) -> Self {
        let height = pixels.len() / width;
        let texel = |x: isize, y: isize| {
            pixels[y.clamp(0, height as isize - 1) as usize * width
                + x.rem_euclid(width as isize) as usize]
        };
        let radiance = |direction: Vec3| {
            let at = Vec2::new(
                0.5 + direction.x.atan2(-direction.z) / TAU,
                direction.y.clamp(-1.0, 1.0).acos() / PI,
            );
            cube::bilinear(at * Vec2::new(width as f32, height as f32), texel)
        };
        // Sampling as finely as the picture, and then averaging, keeps a small sun's energy.
        let mut whole = Cube::from_fn((width / 4).next_power_of_two().clamp(128, 1024), radiance);
        if whole.side > 512 {
            whole = whole.halved();
        }
        let mut ambient = whole.clone();
        let (direction, lux) = take_key(&mut ambient);
        Self::new(gpu, whole, ambient, direction, lux)
    }

    /// Mirrors show `whole`; everything rougher is lit by `ambient` and the key.
    fn new(gpu: &Gpu, whole: Cube, ambient: Cube, key_direction: Vec3, key_lux: Vec3) -> Self {
        let (side, levels) = (whole.side, (whole.side / SMALLEST).ilog2() + 1);
        let pyramid: Vec<Cube> =
            std::iter::successors(Some(ambient), |last| (last.side > 2).then(|| last.halved()))
                .collect();
        let spec =
            TextureSpec::new("the environment", [side as u32; 2], wgpu::TextureFormat::Rgba16Float);
        let texture = gpu.texture(TextureSpec { layers: 6, levels, ..spec });
        let blurred = (1..levels)
            .map(|level| ggx::blur(&pyramid, side >> level, level as f32 / (levels - 1) as f32));
        for (level, cube) in (0..).zip(std::iter::once(whole).chain(blurred)) {
            let half = |radiance: &Vec3| {
                radiance.min(Vec3::splat(f16::MAX.into())).extend(1.0).to_array().map(f16::from_f32)
            };
            gpu.write_texels(&texture, level, &Vec::from_iter(cube.texels.iter().map(half)));
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::Cube),
            ..Default::default()
        });
        Self {
            view,
            levels,
            diffuse: diffuse(&pyramid[(side / 32).ilog2() as usize]),
            key_direction,
            key_lux,
        }
    }
}

/// Dims the brightest source, and returns its direction and the illuminance taken from it.
fn take_key(cube: &mut Cube) -> (Vec3, Vec3) {
    let power =
        |cube: &Cube, index: usize| cube.texels[index].max_element() * cube.solid_angle(index);
    let ceiling = KEY_THRESHOLD
        * (0..cube.texels.len()).map(|index| power(cube, index)).sum::<f32>()
        / (4.0 * PI);
    let coarse =
        std::iter::successors(Some(cube.halved()), |last| (last.side > 16).then(|| last.halved()))
            .last();
    let brightest = coarse.and_then(|coarse| {
        let brightness = |index: &usize| coarse.texels[*index].max_element();
        (0..coarse.texels.len())
            .max_by(|a, b| brightness(a).total_cmp(&brightness(b)))
            .map(|index| coarse.direction(index))
    });
    let (mut toward, mut lux, nearness) = (Vec3::ZERO, Vec3::ZERO, KEY_RADIUS.cos());
    for index in 0..cube.texels.len() {
        let radiance = cube.texels[index];
        if radiance.max_element() > ceiling
            && brightest.is_some_and(|spot| spot.dot(cube.direction(index)) > nearness)
        {
            cube.texels[index] *= ceiling / radiance.max_element();
            let taken = (radiance - cube.texels[index]) * cube.solid_angle(index);
            lux += taken;
            toward += cube.direction(index) * taken.max_element();
        }
    }
    (toward.normalize_or(Vec3::Y), lux)
}

/// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
fn diffuse(cube: &Cube) -> [Vec4; 9] {
    // Each harmonic's squared norm times the cosine lobe's share of its band, in units of 1/4π.
    const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 0.3125, 3.75, 0.9375];
    let mut sums = [Vec4::ZERO; 9];
    for (index, radiance) in cube.texels.iter().enumerate() {
        let Vec3 { x, y, z } = cube.direction(index);
        let terms = [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y];
        for ((sum, term), scale) in sums.iter_mut().zip(terms).zip(SCALES) {
            *sum += radiance.extend(0.0) * term * scale * cube.solid_angle(index) / (4.0 * PI);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A surface facing a half-lit sky gets all of it, one facing away none, and one edge-on half.
    #[test]
    fn diffuse_light_under_an_even_sky_follows_the_closed_form() {
        let terms =
            diffuse(&Cube::from_fn(32, |direction| Vec3::splat(f32::from(direction.y > 0.0))))
                .map(|term| term.x);
        assert!((terms[0] - 0.5).abs() < 1e-3 && (terms[1] - 0.5).abs() < 1e-3, "{terms:?}");
        assert!(terms[2..].iter().all(|term| term.abs() < 1e-3), "{terms:?}");
    }

    #[test]
    fn taking_the_key_light_finds_the_sun_and_keeps_the_energy() {
        let sun = Vec3::new(0.3, 0.8, -0.5).normalize();
        let mut cube = Cube::from_fn(128, |direction| {
            Vec3::splat(if direction.dot(sun) > 0.999 { 2000.0 } else { 0.5 })
        });
        let energy = |cube: &Cube| {
            (0..cube.texels.len())
                .map(|index| f64::from(cube.texels[index].x * cube.solid_angle(index)))
                .sum::<f64>()
        };
        let before = energy(&cube);
        let (direction, lux) = take_key(&mut cube);
        assert!(direction.angle_between(sun) < 0.01 && lux.x > 11.0, "{direction} {lux}");
        assert!((energy(&cube) + f64::from(lux.x) - before).abs() < 1e-3 * before);
    }
}

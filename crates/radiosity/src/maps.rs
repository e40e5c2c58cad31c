//! Materials and their textures: averaged for patches, and whole for pictures.
//! Shader side: `surface.wgsl`.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2, Vec3, Vec4};
use inbetween_core::{AlphaMode, Material, Shading, Slot, Wrap};
use inbetween_formats::Picture;
use inbetween_gpu::{Gpu, TextureSpec};
use inbetween_scene::{linear, mipmaps};
use rayon::prelude::*;

use crate::{
    Snapshot,
    object::{Object, Spot, area_vector},
    snapshot::emission,
    words,
};

/// The textures that pictures show, in the order of the shader's records.
const SLOTS: [Slot; 4] = [Slot::BaseColor, Slot::Emissive, Slot::Finish, Slot::Normal];
/// All layers have one side, which shrinks until they fit in this many texels.
const LONGEST_SIDE: u32 = 2048;
const MOST_TEXELS: u32 = 48 << 20;
/// Means are taken from copies no larger than this.
const THUMBNAIL_SIDE: u32 = 256;

/// The two sets of coordinates that a material's textures can use.
pub(crate) fn uv_sets(material: &Material) -> [usize; 2] {
    let mut sets = SLOTS.iter().filter_map(|&slot| Some(material.textures[slot as usize]?.uv_set));
    let first = sets.next().unwrap_or(0);
    [first, sets.find(|&set| set != first).unwrap_or(first)]
}

#[derive(Debug)]
pub(crate) struct Maps {
    /// By texture: its layer, and ever smaller copies. `None` if it cannot be decoded.
    layers: BTreeMap<usize, Option<(u32, Vec<Picture>)>>,
    pub(crate) view: wgpu::TextureView,
}

/// Each texture in use, and whether it holds colours.
fn wanted(snapshot: &Snapshot) -> BTreeMap<usize, bool> {
    let uses = snapshot.materials.iter().flat_map(|material| {
        SLOTS.into_iter().filter_map(|slot| {
            Some((material.textures[slot as usize]?.texture, slot.holds_color(material.shading)))
        })
    });
    uses.collect()
}

impl Maps {
    pub(crate) fn suit(&self, snapshot: &Snapshot, last: &Snapshot) -> bool {
        wanted(snapshot).keys().eq(self.layers.keys())
            && snapshot.textures == last.textures
            && snapshot.images.iter().map(address).eq(last.images.iter().map(address))
    }

    pub(crate) fn new(gpu: &Gpu, snapshot: &Snapshot) -> Self {
        let wanted = wanted(snapshot);
        let count = (wanted.len() as u32).min(gpu.device.limits().max_texture_array_layers);
        let images = |texture: usize| {
            snapshot.textures[texture]
                .images
                .iter()
                .filter_map(|&image| snapshot.images[image].bytes.as_deref())
        };
        let sides = wanted
            .keys()
            .flat_map(|&texture| images(texture))
            .filter_map(|bytes| Picture::size_of(bytes).ok());
        let mut side = sides.flatten().max().unwrap_or(1).next_power_of_two().min(LONGEST_SIDE);
        while u64::from(side * side) * u64::from(count) > MOST_TEXELS.into() {
            side /= 2;
        }
        let spec = TextureSpec::new("the textures", [side; 2], wgpu::TextureFormat::Rgba8Unorm);
        let array =
            gpu.texture(TextureSpec { layers: count.max(1), levels: side.ilog2() + 1, ..spec });
        let load = |(layer, (texture, srgb)): (usize, (usize, bool))| {
            let picture = images(texture)
                .filter(|_| (layer as u32) < count)
                .find_map(|bytes| Picture::decode(bytes).ok());
            let loaded = picture.map(|picture| {
                let mut levels = mipmaps(squared(picture, side, srgb), srgb);
                for (level, picture) in (0..).zip(&levels) {
                    gpu.write_texels_at(
                        &array,
                        level,
                        wgpu::Origin3d { x: 0, y: 0, z: layer as u32 },
                        &picture.pixels,
                    );
                }
                gpu.submit(|_| ());
                levels.retain(|level| level.width <= THUMBNAIL_SIDE);
                (layer as u32, levels)
            });
            (texture, loaded)
        };
        Self {
            layers: Vec::from_iter(wanted).into_par_iter().enumerate().map(load).collect(),
            view: array.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                ..Default::default()
            }),
        }
    }

    /// A colour texture's mean over about `area` square metres round a spot.
    pub(crate) fn mean(
        &self,
        snapshot: &Snapshot,
        object: &Object,
        slot: Slot,
        spot: Spot,
        area: f32,
    ) -> Vec3 {
        let found = snapshot.materials[object.item.material].textures[slot as usize]
            .and_then(|used| Some((used, self.layers.get(&used.texture)?.as_ref()?)));
        let Some((used, (_, levels))) = found else { return Vec3::ONE };
        let uvs = object
            .uvs(spot.face / 2, used.uv_set)
            .map(|uv| used.uv_transform().transform_point2(uv));
        let covered = area * area_vector(uvs.map(|uv| uv.extend(0.0))).length()
            / object.facing(spot.face).length();
        let level = &levels[((covered.sqrt() * levels[0].width as f32).log2().round() as usize)
            .min(levels.len() - 1)];
        let (uv, wraps) = (spot.mix(uvs), snapshot.textures[used.texture].sampler.wrap);
        let [x, y] = [0, 1].map(|axis| {
            let within = match wraps[axis] {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((within * level.width as f32) as u32).min(level.width - 1)
        });
        Vec4::from(level.pixels[(y * level.width + x) as usize].map(linear)).truncate()
    }

    /// The shader's `Material`, and after it two entries for each texture.
    pub(crate) fn record(
        &self,
        snapshot: &Snapshot,
        material: &Material,
    ) -> impl Iterator<Item = [u32; 4]> {
        let glossy = material.shading == Shading::SpecularGlossiness;
        let unit = |number: f32| number.clamp(0.0, 1.0);
        let fresnel = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2);
        let (f0, metallic, roughness) = if glossy {
            (material.specular, 0.0, 1.0 - material.glossiness)
        } else {
            (material.specular * fresnel, material.metallic, material.roughness)
        };
        let cutoff = match material.alpha_mode {
            AlphaMode::Opaque => -1.0,
            AlphaMode::Blend => 0.0,
            AlphaMode::Mask => material.alpha_cutoff.max(1e-6),
        };
        let sets = uv_sets(material);
        let maps = SLOTS.map(|slot| {
            let used = material.textures[slot as usize]?;
            let (layer, _) = self.layers.get(&used.texture)?.as_ref()?;
            let (matrix, sampler) =
                (Mat3::from(used.uv_transform()), snapshot.textures[used.texture].sampler);
            let flags = sampler.wrap[0] as u32
                | (sampler.wrap[1] as u32) << 2
                | u32::from(used.uv_set != sets[0]) << 4;
            Some([words(matrix.row(0), *layer), words(matrix.row(1), flags)])
        });
        let present: u32 = (0..).zip(&maps).map(|(bit, map)| u32::from(map.is_some()) << bit).sum();
        let head = [
            material.base_color.clamp(Vec4::ZERO, Vec4::ONE).to_array().map(f32::to_bits),
            words(emission(material), present | (material.shading as u32) << 4),
            words(f0.clamp(Vec3::ZERO, Vec3::ONE), unit(material.specular_strength).to_bits()),
            [unit(metallic), unit(roughness), unit(material.transmission), material.ior.max(1.0)]
                .map(f32::to_bits),
            [cutoff, material.normal_scale, 0.0, 0.0].map(f32::to_bits),
        ];
        head.into_iter().chain(maps.into_iter().flat_map(Option::unwrap_or_default))
    }
}

fn address(image: &inbetween_core::Image) -> Option<*const u8> {
    image.bytes.as_ref().map(|bytes| bytes.as_ptr())
}

/// A picture at another size, from the smallest of its halves that is no smaller.
fn squared(picture: Picture, side: u32, srgb: bool) -> Picture {
    let fits = |level: &Picture| level.width.max(level.height) < 2 * side;
    let from = if fits(&picture) {
        picture
    } else {
        mipmaps(picture, srgb).into_iter().find(fits).expect("the last half is one texel")
    };
    if [from.width, from.height] == [side; 2] {
        return from;
    }
    let size = Vec2::new(from.width as f32, from.height as f32);
    let texel = |index: u32| {
        let at = ((Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32
            * size)
            .as_uvec2();
        from.pixels[(at.y * from.width + at.x) as usize]
    };
    Picture { width: side, height: side, pixels: (0..side * side).map(texel).collect() }
}

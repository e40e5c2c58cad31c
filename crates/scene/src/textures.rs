//! Decoding a document's images onto the GPU, on every core.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Mutex,
};

use inbetween_core::{Document, Sampler, Wrap};
use inbetween_formats::{Notice, Picture};
use inbetween_gpu::{Gpu, TextureSpec};

use crate::mipmaps;

/// An image, and whether it holds sRGB colours.
type Wanted = (usize, bool);

pub(crate) struct Textures {
    views: HashMap<Wanted, Result<wgpu::TextureView, String>>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    pub(crate) white: wgpu::TextureView,
}

impl Textures {
    /// `uses` lists textures, each with whether it holds sRGB colours.
    pub(crate) fn load(
        gpu: &Gpu,
        document: &Document,
        uses: impl Iterator<Item = (usize, bool)>,
    ) -> Self {
        let first_choice = |(texture, srgb): (usize, bool)| {
            Some((*document.textures[texture].images.first()?, srgb))
        };
        let wanted: BTreeSet<Wanted> = uses.filter_map(first_choice).collect();
        let workers =
            std::thread::available_parallelism().map_or(1, usize::from).min(wanted.len()).min(8);
        let pending = Mutex::new(wanted.into_iter());
        let next = || pending.lock().ok()?.next();
        let views = std::thread::scope(|scope| {
            let work = || {
                Vec::from_iter(
                    std::iter::from_fn(next).map(|wanted| (wanted, load(gpu, document, wanted))),
                )
            };
            let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        let white = upload(gpu, Picture { width: 1, height: 1, pixels: vec![[255; 4]] }, false);
        Self { views, samplers: HashMap::new(), white }
    }

    /// The first of a texture's images that can be decoded.
    pub(crate) fn view(
        &mut self,
        gpu: &Gpu,
        document: &Document,
        texture: usize,
        srgb: bool,
    ) -> Option<wgpu::TextureView> {
        document.textures[texture].images.iter().find_map(|&image| {
            self.views
                .entry((image, srgb))
                .or_insert_with(|| load(gpu, document, (image, srgb)))
                .clone()
                .ok()
        })
    }

    pub(crate) fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        let filter =
            |nearest| if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        let smooth = !(sampler.nearest_when_magnified
            || sampler.nearest_when_minified
            || sampler.without_mipmaps
            || sampler.nearest_mipmap);
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: filter(sampler.nearest_when_magnified),
            min_filter: filter(sampler.nearest_when_minified),
            mipmap_filter: if sampler.without_mipmaps || sampler.nearest_mipmap {
                wgpu::MipmapFilterMode::Nearest
            } else {
                wgpu::MipmapFilterMode::Linear
            },
            // Just above zero, so that minification is still told from magnification.
            lod_max_clamp: if sampler.without_mipmaps { 0.25 } else { 32.0 },
            anisotropy_clamp: if smooth && !gpu.is_software() { 16 } else { 1 },
            ..Default::default()
        };
        self.samplers
            .entry(sampler)
            .or_insert_with(|| gpu.device.create_sampler(&descriptor))
            .clone()
    }

    /// One for each image that is there but could not be decoded.
    pub(crate) fn notices(&self, document: &Document) -> Vec<Notice> {
        let failures =
            self.views.iter().filter_map(|(&(image, _), view)| Some((image, view.as_ref().err()?)));
        let present: BTreeSet<_> =
            failures.filter(|&(image, _)| document.images[image].bytes.is_some()).collect();
        present.into_iter().map(|(image, cause)| Notice::bad_image(image, cause)).collect()
    }
}

fn load(
    gpu: &Gpu,
    document: &Document,
    (image, srgb): Wanted,
) -> Result<wgpu::TextureView, String> {
    Ok(upload(
        gpu,
        Picture::decode(document.images[image].bytes.as_deref().unwrap_or_default())?,
        srgb,
    ))
}

fn upload(gpu: &Gpu, picture: Picture, srgb: bool) -> wgpu::TextureView {
    let mut levels = mipmaps::chain(picture, srgb);
    levels.retain(|level| level.width.max(level.height) <= gpu.longest_texture_side());
    let format =
        if srgb { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    let spec = TextureSpec::new("a texture", [levels[0].width, levels[0].height], format);
    let texture = gpu.texture(TextureSpec { levels: levels.len() as u32, ..spec });
    for (index, level) in (0..).zip(&levels) {
        gpu.write_texels(&texture, index, &level.pixels);
    }
    // Submitting frees the staging copies before the next image adds its own.
    gpu.submit(|_| ());
    texture.create_view(&Default::default())
}

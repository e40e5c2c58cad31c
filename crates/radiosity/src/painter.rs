//! Pictures of a solution, which get better with each pass. Shader side: `picture.wgsl`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};
use inbetween_gpu::{Gpu, GpuError, Table, TextureSpec};
use serde::{Deserialize, Serialize};

use crate::{
    Located, Solution,
    kernels::{Common, PAINT, Runner, SIFT_PIXELS, storage},
    words,
};

/// The false colours, in linear RGB, at even steps of the logarithm.
const FALSE_COLORS: [Vec3; 7] = [
    Vec3::new(0.012, 0.008, 0.04),
    Vec3::new(0.03, 0.02, 0.32),
    Vec3::new(0.0, 0.22, 0.52),
    Vec3::new(0.02, 0.48, 0.14),
    Vec3::new(0.72, 0.62, 0.01),
    Vec3::new(1.0, 0.26, 0.02),
    Vec3::new(1.0, 0.72, 0.72),
];

/// The false colour a share of the way up a scale.
pub fn false_color(share: f32) -> Vec3 {
    let stop = share.clamp(0.0, 1.0) * (FALSE_COLORS.len() - 1) as f32;
    let below = (stop as usize).min(FALSE_COLORS.len() - 2);
    FALSE_COLORS[below].lerp(FALSE_COLORS[below + 1], stop - below as f32)
}

/// The pixels whose sums one buffer holds.
const BAND: u32 = 1 << 21;
/// Every pixel gets the first number of passes, and a noisy one up to the second. Matt scenes have
/// only edges to smooth.
const PASSES: [[u32; 2]; 2] = [[2, 32], [2, 256]];
/// After the passes that all get, pixels are sifted this many passes apart, and later further.
const SIFTING: u32 = 4;
/// After so many passes, all pixels are sifted. At other times only those that were noisy are.
const WHOLE_SIFTINGS: [u32; 3] = [2, 4, 32];
/// What the mean of a picture is exposed to.
const MIDDLE_GREY: f32 = 0.18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LightPart {
    #[default]
    All,
    Direct,
    Indirect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    Radiance,
    /// Illuminance, in lux.
    FalseColor(Scale),
    /// The form factors from the patch at a place to every other, for each square metre of those.
    FormFactors(Located),
}

/// The decades that false colours span.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The power of ten at its top.
    pub top: i32,
}

impl Scale {
    pub const DECADES: i32 = 3;

    /// A power of ten, written shortly.
    pub fn label(power: i32) -> String {
        match power {
            -3..=2 => 10f64.powi(power).to_string(),
            3..=5 => format!("{}k", 10i32.pow(power as u32 - 3)),
            _ => format!("1e{power}"),
        }
    }

    /// It takes in the light that an exposure shows as white.
    pub fn for_exposure(exposure: f32) -> Self {
        Self { top: (std::f32::consts::PI / exposure).log10().round() as i32 + 1 }
    }

    /// It takes in the form factors of a patch that sees the whole scene evenly.
    pub fn of_form_factors(solution: &Solution) -> Self {
        let area: f32 = solution.setting.world.objects.iter().map(|object| object.area).sum();
        Self { top: (-area.max(1e-20).log10()).round() as i32 + 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Showing {
    /// The factor from candela per square metre to white.
    pub exposure: f32,
    pub part: LightPart,
    pub style: Style,
    /// Each patch has one colour.
    pub flat: bool,
    /// The width of the lines round patches, in pixels. Zero for none.
    pub lines: f32,
}

/// A camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rays {
    pub clip_from_world: Mat4,
    /// Times (x, y, 1) in clip space, where a ray starts.
    pub origins: Mat3,
    /// The same for its direction.
    pub directions: Mat3,
    /// What the eye would see outside this box is cut away.
    pub kept: [Vec3; 2],
    pub size: [u32; 2],
}

impl Rays {
    /// What the picture shows at a point of it, given as shares of its width and height.
    pub fn locate(&self, solution: &Solution, at: Vec2) -> Option<Located> {
        let clip = ((at * 2.0 - 1.0) * Vec2::new(1.0, -1.0)).extend(1.0);
        let (origin, direction) = (self.origins * clip, self.directions * clip);
        let [a, b] = self.kept.map(|corner| (corner - origin) / direction);
        let start = a.min(b).max_element().max(0.0);
        Some(
            solution
                .locate(origin + direction * start, direction, a.max(b).min_element() - start)?
                .0,
        )
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct View {
    clip_from_world: Mat4,
    rays: [[Vec4; 3]; 2],
    kept: [Vec4; 2],
    ramp: [Vec4; 7],
    size: UVec2,
    first_pixel: u32,
    number: u32,
    exposure: f32,
    width: f32,
    spread: f32,
    line_width: f32,
    part: u32,
    flat: u32,
    style: u32,
    picked: u32,
    range: Vec2,
    least_passes: u32,
    tolerance: f32,
    sifts_all: u32,
    padding: [u32; 3],
}

/// Some rows of a picture.
struct Band {
    pixels: u32,
    sums: wgpu::Buffer,
    /// Those that are still noisy, those that were before, and how many the first are.
    worklists: [wgpu::Buffer; 2],
    listed: u32,
}

/// One picture in the making.
pub struct Painter {
    solution: Arc<Solution>,
    inputs: (Rays, Showing),
    view: View,
    common: Common,
    shown: Table,
    runner: Runner,
    bands: Vec<Band>,
    picture: wgpu::Texture,
    /// The band that this pass has got to, and its next pixel there.
    next: (usize, u32),
    passes: u32,
}

impl Painter {
    /// `spare` is one that is done with, whose memory it may use.
    pub fn new(
        solution: &Arc<Solution>,
        rays: Rays,
        showing: Showing,
        spare: Option<Self>,
    ) -> Result<Self, GpuError> {
        let (gpu, [width, height]) = (&solution.kernels.gpu, rays.size);
        let same =
            |it: &&Self| Arc::ptr_eq(&it.solution, solution) && it.inputs.1.style == showing.style;
        let (mut common, picked) = (
            solution.setting.common.clone(),
            match showing.style {
                Style::FormFactors(place) => solution.patch_at(place),
                _ => None,
            },
        );
        let shown = match (spare.as_ref().filter(same), showing.style) {
            (Some(spare), _) => spare.shown.clone(),
            (_, Style::FormFactors(_)) => form_factors(solution, picked)?,
            _ => solution.shown.clone(),
        };
        let scale = match showing.style {
            Style::Radiance => None,
            Style::FalseColor(scale) => Some(scale),
            Style::FormFactors(_) => {
                common.sections.channel_count = 0;
                Some(Scale::of_form_factors(solution))
            }
        };
        let top = scale.map_or(0, |scale| scale.top) as f32;
        let [least_passes, passes] = PASSES[usize::from(common.features[2] && scale.is_none())];
        let view = View {
            clip_from_world: rays.clip_from_world,
            rays: [rays.origins, rays.directions]
                .map(|it| [it.x_axis, it.y_axis, it.z_axis].map(|column| column.extend(0.0))),
            kept: rays.kept.map(|corner| corner.extend(0.0)),
            ramp: FALSE_COLORS.map(|color| color.extend(1.0)),
            size: rays.size.into(),
            exposure: showing.exposure,
            width: 2.0 * rays.origins.y_axis.length() / height as f32,
            spread: 2.0 * rays.directions.y_axis.length() / height as f32,
            line_width: showing.lines,
            part: if matches!(showing.style, Style::FormFactors(_)) {
                0
            } else {
                showing.part as u32
            },
            flat: showing.flat.into(),
            style: scale.is_some().into(),
            picked: picked.map_or(u32::MAX, |patch| patch as u32),
            range: Vec2::new(top - Scale::DECADES as f32, top) * std::f32::consts::LN_10,
            least_passes,
            tolerance: 0.003,
            ..View::zeroed()
        };
        let (runner, memory) = match spare {
            Some(spare) => (
                spare.runner,
                (spare.inputs.0.size == rays.size).then_some((spare.bands, spare.picture)),
            ),
            None => (Runner::new(&solution.kernels), None),
        };
        let (bands, picture) = memory.map_or_else(|| allocate(gpu, [width, height]), Ok)?;
        Ok(Self {
            solution: solution.clone(),
            inputs: (rays, showing),
            view,
            common,
            shown,
            runner,
            bands,
            picture,
            next: (0, 0),
            passes,
        })
    }

    /// How many whole passes it has had.
    pub fn passes_done(&self) -> u32 {
        self.view.number
    }

    pub fn is_finished(&self) -> bool {
        self.view.number >= self.passes
    }

    /// Adds a path to about so many pixels, stopping at the end of a pass, and waits for that.
    /// Returns how many it did.
    pub fn advance(&mut self, most: u32) -> Result<u32, GpuError> {
        let (_span, mut pixels) = (self.runner.gpu().span("Radiosity: picture"), most);
        let (output, number) = (self.picture.create_view(&Default::default()), self.view.number);
        while let Some(band) = self.bands.get_mut(self.next.0).filter(|_| pixels > 0) {
            let sifts_all = WHOLE_SIFTINGS.contains(&number);
            let sifts = self.next.1 == 0
                && number >= self.view.least_passes
                && (sifts_all || number % SIFTING.max(number.next_power_of_two() / 8) == 0);
            if sifts {
                band.worklists.reverse();
            }
            let first_pixel = self.next.0 as u32 * BAND;
            let view = View { first_pixel, sifts_all: sifts_all.into(), ..self.view };
            let resources = [
                self.shown.binding(),
                band.sums.as_entire_binding(),
                wgpu::BindingResource::TextureView(&output),
                band.worklists[0].as_entire_binding(),
                band.worklists[1].as_entire_binding(),
            ];
            if number < view.least_passes {
                band.listed = band.pixels;
            } else if sifts {
                band.listed = self.runner.sift(
                    SIFT_PIXELS,
                    &self.common,
                    &view,
                    &resources,
                    &band.worklists[0],
                    if sifts_all { band.pixels } else { band.listed },
                )?;
            }
            let items = self.next.1..band.listed.min(self.next.1.saturating_add(pixels));
            pixels -= items.len() as u32;
            self.next = if items.end == band.listed {
                (self.next.0 + 1, 0)
            } else {
                (self.next.0, items.end)
            };
            self.runner.run(PAINT, &self.common, &view, &resources, items)?;
        }
        if self.next.0 == self.bands.len() {
            let all_even = self.bands.iter().all(|band| band.listed == 0);
            (self.next, self.view.number) =
                ((0, 0), if all_even { self.passes } else { number + 1 });
        }
        self.runner.finish().map(|()| most - pixels)
    }

    pub fn finish(&mut self) -> Result<(), GpuError> {
        while !self.is_finished() {
            self.advance(u32::MAX)?;
        }
        Ok(())
    }

    /// Each texel has four half floats of premultiplied, tone-mapped colour, and then a depth.
    pub fn picture(&self) -> &wgpu::Texture {
        &self.picture
    }

    /// The exposure that suits what a camera sees of a solution. `None` if it sees no light.
    pub fn meter(solution: &Arc<Solution>, rays: Rays) -> Result<Option<f32>, GpuError> {
        // So dim that nothing is limited.
        let showing = Showing {
            exposure: 1e-12,
            part: LightPart::All,
            style: Style::Radiance,
            flat: false,
            lines: 0.0,
        };
        let mut painter = Self::new(solution, Rays { size: [96, 64], ..rays }, showing, None)?;
        painter.advance(u32::MAX)?;
        let pixels: Vec<[f32; 4]> = solution.kernels.gpu.read_pixels(&painter.picture)?;
        let mut lit = Vec::from_iter(
            pixels
                .iter()
                .filter(|[_, _, depth, light]| *depth > 0.0 && (1e-12..1e11).contains(light))
                .map(|pixel| pixel[3]),
        );
        lit.sort_by(f32::total_cmp);
        // Lamps and windows may burn out, and dark corners go black.
        let middle = &lit[lit.len() / 4..lit.len() - lit.len() / 16];
        Ok((!middle.is_empty())
            .then(|| MIDDLE_GREY * middle.len() as f32 / middle.iter().sum::<f32>()))
    }
}

fn allocate(gpu: &Gpu, size: [u32; 2]) -> Result<(Vec<Band>, wgpu::Texture), GpuError> {
    use wgpu::TextureUsages as Usages;
    let longest = gpu.longest_texture_side();
    if size.iter().any(|side| !(1..=longest).contains(side)) {
        return Err(GpuError::Failed(format!(
            "it draws pictures with sides from 1 to {longest} pixels"
        )));
    }
    let all = size[0] * size[1];
    let bands = (0..all).step_by(BAND as usize).map(|first| {
        let pixels = BAND.min(all - first);
        let sums = storage::<[f32; 8]>(gpu, "a picture's sums", pixels as usize)?;
        let list = || storage::<u32>(gpu, "a picture's sums", pixels as usize + 1);
        Ok(Band { pixels, sums, worklists: [list()?, list()?], listed: 0 })
    });
    let usage = Usages::STORAGE_BINDING | Usages::TEXTURE_BINDING | Usages::COPY_SRC;
    Ok((
        bands.collect::<Result<_, _>>()?,
        gpu.texture(TextureSpec {
            usage,
            ..TextureSpec::new("the lit picture", size, wgpu::TextureFormat::Rgba32Uint)
        }),
    ))
}

/// A row of form factors for each square metre, in place of the light.
fn form_factors(solution: &Solution, from: Option<usize>) -> Result<Table, GpuError> {
    let row = from.map(|from| solution.row(from)).transpose()?.unwrap_or_default();
    let mut entries = vec![[0; 4]; 4 * solution.patch_count()];
    // Small patches meet few rays, so each is taken together with its neighbours.
    for (patch, entry) in entries.iter_mut().enumerate().take(row.len()) {
        let near = solution.setting.patches.neighbours[patch].iter().map(|&other| other as usize);
        let is_small = solution.patch(patch).area < 0.1 * solution.patch_size().powi(2);
        let sums: Vec2 = near
            .filter(|_| is_small)
            .chain([patch])
            .map(|it| Vec2::new(row[it], solution.patch(it).area))
            .sum();
        *entry = words(Vec3::splat(sums.x / sums.y.max(1e-30)), 0);
    }
    Table::of(&solution.kernels.gpu, "the form factors", entries)
}

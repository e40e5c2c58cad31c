//! `inbetween render --light radiosity`

use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use inbetween_gpu::{Gpu, GpuError};
use inbetween_radiosity::{Kernels, LightPart, Painter, Scale, Snapshot, Solution};
use inbetween_render::Eye;
use inbetween_stage::{Focus, LightView, Output, Stage, View};

use super::args::{Extra, Lit};
use crate::{
    choice::{pair, within},
    light::STAND_IN_SKY,
    report,
};

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
#[command(next_help_heading = "Radiosity")]
pub(super) struct Args {
    /// Show only the light that comes straight from its source, or only the rest
    #[arg(long, value_enum, value_name = "PART")]
    only: Option<Part>,
    /// Show the patches, separated by commas
    #[arg(long, value_enum, value_delimiter = ',', value_name = "HOW")]
    patches: Vec<Patches>,
    /// Show illuminance in false colours, and say their range
    #[arg(long, alias = "false-colour")]
    false_color: bool,
    /// Paint the form factors of the patch at this pixel on the scene
    #[arg(long, value_name = "X,Y", value_parser = pixel, conflicts_with_all = ["false_color", "only"])]
    form_factors: Option<[u32; 2]>,
    /// Cut this share of the rooms off each side that faces the camera
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| within(text, 0.0, 0.95))]
    cutaway: Option<f64>,
    /// The luminance that shows as white, in cd/m² [default: metered over the whole clip]
    #[arg(long, value_name = "NITS", value_parser = |text: &str| within(text, 1e-9, 1e12))]
    white: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Direct,
    Indirect,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Patches {
    /// With a line round each
    Wireframe,
    /// With one colour each
    Flat,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    pair(text, ",").ok_or("expected a pixel from the top left, such as 640,360")
}

/// Refuses what would have no effect.
pub(super) fn check(args: &super::Args) -> Result<()> {
    let paints = args.weights.is_some() || args.show.contains(&Extra::JointColors);
    let cause = match args.light {
        Lit::Studio if args.lit != Args::default() || args.solving != Default::default() => {
            "the Radiosity options need --light radiosity"
        }
        Lit::Radiosity if args.environment.is_some() => {
            "--light radiosity uses the scene's own lights, and not --environment. Add a sky to the scene"
        }
        Lit::Radiosity if paints => "--light radiosity cannot show weights or joint colours",
        _ if args.lit.form_factors.is_some_and(|[x, y]| x >= args.size[0] || y >= args.size[1]) => {
            "--form-factors is outside the picture"
        }
        _ => return Ok(()),
    };
    Err(report::bad_call(cause))
}

/// Lights each frame afresh, so that none depends on another.
pub(super) struct Lighter<'a> {
    args: &'a super::Args,
    kernels: Kernels,
    view: LightView,
    exposure: f32,
    /// It serves again for a frame in which only the camera has moved.
    last: Option<(Snapshot, Arc<Solution>)>,
    painter: Option<Painter>,
}

impl<'a> Lighter<'a> {
    pub(super) fn new(
        gpu: &Gpu,
        args: &'a super::Args,
        stage: &mut Stage,
        focus: &Focus,
        eye: impl Fn(&Stage) -> Eye,
    ) -> Result<Self, GpuError> {
        let (kernels, own) = (Kernels::new(gpu), &args.lit);
        let view = LightView {
            part: own.only.map_or(LightPart::All, |part| {
                [LightPart::Direct, LightPart::Indirect][part as usize]
            }),
            false_color: own.false_color,
            flat: own.patches.contains(&Patches::Flat),
            outlines: own.patches.contains(&Patches::Wireframe),
            cutaway: own.cutaway.unwrap_or(0.0) as f32,
            picked: None,
        };
        let exposure = match own.white {
            Some(white) => white.recip() as f32,
            None => stage
                .metering(focus, view, args.size[0] as f32 / args.size[1] as f32, eye)
                .exposure(&kernels)?
                .unwrap_or(1.0),
        };
        Ok(Self {
            args,
            kernels,
            view,
            exposure: exposure * args.exposure.exp2(),
            last: None,
            painter: None,
        })
    }

    pub(super) fn paint(
        &mut self,
        stage: &Stage,
        view: &View,
        output: Output,
    ) -> Result<wgpu::Texture, GpuError> {
        let snapshot = stage.snapshot(&view.focus, view.skinning);
        let solution = match self.last.take().filter(|(lit, _)| *lit == snapshot) {
            Some((_, solution)) => solution,
            None => self.args.solving.solve(&self.kernels, snapshot.clone())?,
        };
        let rays = self.view.rays(&solution, &view.eye, output.size);
        let share = |pixel: [u32; 2]| {
            (glam::UVec2::from(pixel).as_vec2() + 0.5) / glam::UVec2::from(output.size).as_vec2()
        };
        self.view.picked =
            self.args.lit.form_factors.and_then(|pixel| rays.locate(&solution, share(pixel)));
        let mut painter = Painter::new(
            &solution,
            rays,
            self.view.showing(self.exposure, output.pixels_per_point),
            self.painter.take(),
        )?;
        painter.finish()?;
        self.last = Some((snapshot, solution));
        Ok(self.painter.insert(painter).picture().clone())
    }

    /// What the last picture does not say for itself.
    pub(super) fn notices(&self) -> Vec<String> {
        let Some((_, solution)) = &self.last else { return Vec::new() };
        let span = |scale: Scale, unit: &str| {
            let [low, high] = [scale.top - Scale::DECADES, scale.top].map(Scale::label);
            format!(
                "the colours run from {low} (black) through blue, green and yellow to {high} {unit} (pink), by the logarithm"
            )
        };
        let own = &self.args.lit;
        let form_factors = |_| {
            self.view.picked.map_or("there is no patch at that pixel".into(), |_| {
                span(Scale::of_form_factors(solution), "per m²")
            })
        };
        let notices = [
            solution.has_stand_in_sky().then(|| STAND_IN_SKY.into()),
            own.false_color.then(|| span(Scale::for_exposure(self.exposure), "lux")),
            own.form_factors.map(form_factors),
        ];
        notices.into_iter().flatten().collect()
    }
}

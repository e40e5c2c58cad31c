//! `inbetween render`

mod args;
mod lit;

use std::io::Write;

use anyhow::{Context, Result};
use inbetween_core::{Document, FrameRate, Moment, Playing, Skinning};
use inbetween_formats::{FrameWriter, OutputKind, Panorama, numbered};
use inbetween_gpu::Gpu;
use inbetween_render::{Canvas, Environment, Look, Renderer};
use inbetween_stage::{
    Coloring, Display, Focus, HeatMap, Hull, MarkerDisplay, MotionAids, Orbit, Output, Stage, View,
};

pub(crate) use self::args::Args;
use self::{
    args::{Extra, Lit, Usual},
    lit::Lighter,
};
use crate::{
    choice::MOST_FRAMES_UNASKED,
    report,
    simulation::{self, Runner},
};

pub(crate) fn run(args: &Args) -> Result<()> {
    let wrong_name = |cure: &str| report::bad_call(format!("{}: {cure}", args.output.display()));
    let kind = OutputKind::of(&args.output)
        .ok_or_else(|| wrong_name("the name must end in .png, .gif or .mp4"))?;
    if kind == OutputKind::Still && args.frames.is_some_and(|[first, last]| first < last) {
        return Err(wrong_name("several frames need #### in the name, for their numbers"));
    }
    if args.resume && kind != OutputKind::Numbered {
        return Err(wrong_name("only numbered frames can be resumed, such as name-####.png"));
    }
    if args.weights.is_some() && args.show.contains(&Extra::JointColors) {
        return Err(report::bad_call(
            "--weights and --show joint-colors both paint the skin, so give only one",
        ));
    }
    let [width, height] = args.size;
    if args.compare && width < 2 {
        return Err(report::bad_call("--compare needs a picture at least 2 pixels wide"));
    }
    lit::check(args)?;
    let chosen = args.choice.open()?;
    let (document, in_file) = (&*chosen.document, || args.choice.file.display().to_string());
    let node = |name: &Option<String>, suits: &dyn Fn(usize) -> bool| {
        name.as_ref().map(|name| args.choice.node(document, name, suits)).transpose()
    };
    let camera = node(&args.camera, &|node| document.nodes[node].camera.is_some())?;
    let (followed, mut focus) = (node(&args.follow, &|_| true)?, focus(args, document)?);
    let range = args.map_range.map(|range| range as f32);
    focus.map = args.maps.measure(chosen.skinning).map(|measure| HeatMap { measure, range });
    if let Some(node) = camera.filter(|&node| document.nodes[node].camera.is_none()) {
        return Err(report::bad_call(format!(
            "{}: node \"{}\" has no camera",
            in_file(),
            document.node_label(node)
        )));
    }
    let panorama = args.environment.as_deref().map(Panorama::open).transpose()?;
    let playing = if args.rest { Playing::Rest } else { chosen.moment.playing };
    let rate = args.fps.map_or_else(|| playing.frame_rate(document), FrameRate);
    focus.aids.rate = rate;
    let simulates = document.simulates(chosen.scene);
    let duration = if args.rest { 0.0 } else { playing.running_time(document, chosen.scene) };
    let [first, last] = frames(args, kind, rate, duration);
    if args.frames.is_none() && last - first > MOST_FRAMES_UNASKED {
        return Err(report::bad_call(format!(
            "{}: the clip has {last} frames. Choose some with --frames",
            in_file()
        )));
    }
    if args.frames.is_some() && !simulates && last > rate.frame(duration) + 1 {
        report::notice(
            &args.choice.file,
            format!(
                "the clip ends at frame {}; later frames hold its last pose",
                rate.frame(duration)
            ),
        );
    }
    let moment = |frame: i64| Moment {
        playing,
        time: args.time.unwrap_or(rate.time(frame)),
        ..chosen.moment.clone()
    };
    // A frame appears under its name only once it is whole.
    let is_wanted = |frame: &i64| !(args.resume && numbered(&args.output, *frame).is_file());
    let wanted = || (first..=last).filter(is_wanted);
    if wanted().next().is_none() {
        return Ok(());
    }
    let mut writer = FrameWriter::create(&args.output, args.size, rate.0)?;

    let gpu = Gpu::headless()?;
    gpu.set_profiling(args.profile);
    let mut renderer = Renderer::new(&gpu)?;
    if let Some(panorama) = panorama {
        renderer.environment = Environment::panorama(&gpu, panorama.width, &panorama.pixels);
    }
    let mut stage =
        Stage::new(&gpu, chosen.document.clone(), chosen.scene).with_context(in_file)?;
    // Radiosity meters its exposure, and dims no light.
    let dimming = stage.dimming_notice().filter(|_| args.light == Lit::Radiosity);
    let told = Vec::from_iter(chosen.notices.iter().cloned().chain(dimming));
    for notice in stage.prepare_drawing(&told).with_context(in_file)? {
        report::notice(&args.choice.file, notice);
    }

    let panes = if args.compare {
        vec![(Skinning::Linear, width / 2), (Skinning::DualQuaternion, width - width / 2)]
    } else {
        vec![(chosen.skinning, width)]
    };
    // Frames are framed on the whole clip, so that any range of them matches any other.
    let still = (args.time.is_some() || (kind == OutputKind::Still && args.frames.is_none()))
        && args.trail.is_empty()
        && args.onion_skins == 0;
    let mut runner =
        simulates.then(|| Runner::new(&args.simulation, &args.choice.file, &mut stage));
    let count = if args.resume { wanted().count() as u64 } else { (last - first + 1) as u64 };
    let progress = report::progress("Rendering", count);
    if let Playing::Clip(clip) = playing {
        progress.set_message(format!("Rendering {:?}", document.clip_label(clip)));
    }
    stage.seek(&moment(0));
    let hull = if camera.is_some() {
        stage.hull(&focus)
    } else if still || followed.is_some() {
        runner.as_mut().map(|runner| runner.run(&mut stage, &progress)).transpose()?;
        stage.hull(&focus)
    } else if simulates {
        simulation::waiting(duration, &progress, || stage.hull_while_simulating(duration, &focus))
            .with_context(in_file)?
    } else {
        stage.hull_over(playing, &focus)
    };
    let orbit = orbit(args, document, &hull, panes[0].1 as f32 / height as f32);
    let start = followed.map(|node| stage.anchor(node)).unwrap_or_default();

    let eye_now = |stage: &Stage| {
        let target =
            orbit.target + followed.map(|node| stage.anchor(node) - start).unwrap_or_default();
        camera.and_then(|node| stage.camera_eye(node)).unwrap_or(Orbit { target, ..orbit }.eye())
    };
    let mut lighter = (args.light == Lit::Radiosity)
        .then(|| Lighter::new(&gpu, args, &mut stage, &focus, eye_now))
        .transpose()
        .with_context(in_file)?;

    let mut canvases: Vec<Canvas> = panes.iter().map(|_| Canvas::default()).collect();
    progress.reset_eta();
    for frame in progress.wrap_iter(wanted()) {
        stage.seek(&moment(frame));
        runner.as_mut().map(|runner| runner.run(&mut stage, &progress)).transpose()?;
        let eye = eye_now(&stage);
        let pictures = panes.iter().zip(&mut canvases).map(|(&(skinning, width), canvas)| {
            let view = View { eye, skinning, display: display(args), focus: focus.clone() };
            let output = Output::for_file([width, height]);
            let lit =
                lighter.as_mut().map(|lighter| lighter.paint(&stage, &view, output)).transpose()?;
            stage.photograph_over(&mut renderer, canvas, &view, output, lit.as_ref())
        });
        if let Some(picture) =
            pictures.reduce(|left, right| Ok::<_, inbetween_gpu::GpuError>(left?.beside(&right?)))
        {
            let _span = gpu.span("Writing");
            writer.push(frame, &picture.with_context(in_file)?)?;
        }
    }
    lighter
        .iter()
        .flat_map(Lighter::notices)
        .for_each(|notice| report::notice(&args.choice.file, notice));
    writer.finish()?;
    if args.profile {
        print_costs(&gpu, count)?;
    }
    Ok(())
}

fn print_costs(gpu: &Gpu, frames: u64) -> Result<()> {
    let each = |all: std::time::Duration| 1e3 * all.as_secs_f64() / frames as f64;
    let mut out = std::io::stdout().lock();
    writeln!(out, "{:<24}{:>10}{:>10}", "ms a frame", "CPU", "GPU")?;
    for (stage, cost) in gpu.take_costs() {
        let device =
            if gpu.has_timestamps() { format!("{:.2}", each(cost.gpu)) } else { "-".into() };
        writeln!(out, "{stage:<24}{:>10.2}{device:>10}", each(cost.cpu))?;
    }
    Ok(())
}

/// The first and last frame.
fn frames(args: &Args, kind: OutputKind, rate: FrameRate, duration: f64) -> [i64; 2] {
    match (args.time, args.frames, kind) {
        (Some(time), ..) => [rate.frame(time).max(0); 2],
        (_, Some(frames), _) => frames.map(i64::from),
        (.., OutputKind::Still) => [0, 0],
        // A GIF loops, and the last frame of a loop is its first.
        (.., OutputKind::Gif) => [0, (rate.frame(duration) - 1).max(0)],
        _ => [0, rate.frame(duration)],
    }
}

fn focus(args: &Args, document: &Document) -> Result<Focus> {
    let (node, is_joint) =
        (|name: &String| args.choice.node(document, name, |_| true), document.joint_mask());
    let selected = args
        .weights
        .as_ref()
        .map(|name| args.choice.node(document, name, |node| is_joint[node]))
        .transpose()?;
    if let Some(node) = selected.filter(|&node| !is_joint[node]) {
        let (file, name) = (args.choice.file.display(), document.node_label(node));
        return Err(report::bad_call(format!(
            "{file}: node \"{name}\" is not a joint of any skin"
        )));
    }
    Ok(Focus {
        selected,
        hidden: args.hide.iter().map(node).collect::<Result<_>>()?,
        isolated: args.isolate.as_ref().map(node).transpose()?,
        aids: MotionAids {
            skins: args.onion_skins,
            spacing: args.onion_spacing,
            trails: args.trail.iter().map(node).collect::<Result<_>>()?,
            ..MotionAids::default()
        },
        ..Focus::default()
    })
}

fn display(args: &Args) -> Display {
    let (with, keeps) =
        (|extra| args.show.contains(&extra), |usual| !args.without.contains(&usual));
    Display {
        look: Look {
            exposure: args.exposure,
            environment_strength: args.environment_strength,
            environment_turn: args.environment_turn.to_radians() as f32,
            surroundings: with(Extra::Surroundings),
            wireframe: with(Extra::Wireframe),
            normals: with(Extra::Normals),
            scene_lights: keeps(Usual::SceneLights),
            dim_blinding_lights: keeps(Usual::Dimming),
            shadows: keeps(Usual::Shadows),
            grid: keeps(Usual::Grid),
            meshes: keeps(Usual::Meshes),
        },
        coloring: match args.weights {
            Some(_) => Coloring::Weights,
            None if with(Extra::JointColors) => Coloring::Joints,
            None => Coloring::Materials,
        },
        skeleton: with(Extra::Skeleton),
        glyphs: false,
        markers: MarkerDisplay {
            dots: keeps(Usual::Markers),
            labels: keeps(Usual::MarkerLabels),
            trails: keeps(Usual::MarkerTrails),
            gaps: keeps(Usual::MissingMarkers),
        },
    }
}

fn orbit(args: &Args, document: &Document, hull: &Hull, aspect: f32) -> Orbit {
    let mut orbit = Orbit::facing(document, hull);
    if let Some(axis) = args.view {
        orbit.look_from(axis.into());
    }
    if let Some(angles) = args.orbit {
        [orbit.yaw, orbit.pitch] = angles.map(f32::to_radians);
    }
    orbit.frame(hull, aspect);
    orbit.zoom(args.zoom.unwrap_or(1.0) as f32, glam::Vec2::ZERO);
    orbit
}

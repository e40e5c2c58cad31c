//! Rendering the view to a picture or a movie, in the background.

use std::{path::PathBuf, sync::Arc};

use inbetween_core::{Document, FrameRate, Moment, NodeId, Progress};
use inbetween_formats::{FrameWriter, OutputKind, numbered};
use inbetween_gpu::Gpu;
use inbetween_radiosity::{Kernels, Painter, Solver};
use inbetween_render::{Canvas, Environment, Eye, Renderer};
use inbetween_stage::{Display, Focus, LightView, Output, RecordError, Stage, View};

use super::record::{Making, Recording};
use crate::{
    chrome::{Dialog, Question},
    job::Job,
    workspace::Workspace,
};

/// The heights that are offered. Pictures are 16 wide to 9 high.
pub(crate) const RENDER_HEIGHTS: [u32; 4] = [360, 720, 1080, 2160];

pub(crate) fn render_size(height: u32) -> [u32; 2] {
    let height = height.clamp(18, 4320);
    [height * 16 / 9, height]
}

/// All that a render needs, taken from the window when it starts.
struct Shoot {
    document: Arc<Document>,
    scene: usize,
    /// The one on show.
    moment: Moment,
    rate: FrameRate,
    frames: [i64; 2],
    view: View,
    camera: Option<NodeId>,
    followed: Option<NodeId>,
    environment: Environment,
    /// With radiosity: how it is shown, and its exposure.
    light: Option<(LightView, f32)>,
    output: Output,
    path: PathBuf,
}

impl Shoot {
    fn run(mut self, gpu: &Gpu, kernels: &Kernels, progress: &Progress) -> Result<(), RecordError> {
        let mut writer = FrameWriter::create(&self.path, self.output.size, self.rate.0)?;
        let (mut renderer, mut canvas) = (Renderer::new(gpu)?, Canvas::default());
        renderer.environment = self.environment;
        let mut stage = Stage::new(gpu, self.document.clone(), self.scene)?;
        // It never goes back, so checkpoints would only take memory from the editor's own.
        stage.limit_checkpoints(0);
        stage.prepare_drawing(&[])?;
        stage.seek(&self.moment);
        let anchor = |stage: &Stage| self.followed.map(|it| stage.anchor(it)).unwrap_or_default();
        let (free, start, [first, last]) = (self.view.eye, anchor(&stage), self.frames);
        let (mut solved, mut painter) = (None, None);
        for frame in first..=last {
            let share = (frame - first) as f32 / (last - first + 1) as f32;
            progress.reach(share).map_err(RecordError::Refused)?;
            if first < last {
                stage.seek(&Moment::new(self.moment.playing, self.rate.time(frame)));
            }
            if self.document.simulates(self.scene) {
                stage.simulate()?;
            }
            let moved = Eye { position: free.position + anchor(&stage) - start, ..free };
            self.view.eye = self.camera.and_then(|it| stage.camera_eye(it)).unwrap_or(moved);
            if let Some((light, exposure)) = self.light {
                let snapshot = stage.snapshot(&self.view.focus, self.view.skinning);
                let solution = match solved.take().filter(|(lit, _)| *lit == snapshot) {
                    Some((_, solution)) => solution,
                    None => Solver::solve(kernels, snapshot.clone())?,
                };
                let rays = light.rays(&solution, &self.view.eye, self.output.size);
                let showing = light.showing(exposure, self.output.pixels_per_point);
                let started = Painter::new(&solution, rays, showing, painter.take())?;
                painter.insert(started).finish()?;
                solved = Some((snapshot, solution));
            }
            let lit = painter.as_ref().map(Painter::picture);
            let picture =
                stage.photograph_over(&mut renderer, &mut canvas, &self.view, self.output, lit)?;
            writer.push(frame, &picture)?;
        }
        progress.reach(1.0).map_err(RecordError::Refused)?;
        Ok(writer.finish()?)
    }
}

impl Workspace {
    /// A plain `.png` takes this frame, and any other name the range that plays. `confirmed` says
    /// that a file of that name may be replaced.
    pub(crate) fn render(&mut self, mut path: PathBuf, mut confirmed: bool) {
        let display = Display { glyphs: false, ..self.display() };
        let Some(session) = &mut self.session else { return };
        session.stop_on_a_frame();
        session.catch_up();
        if OutputKind::of(&path).is_none() {
            path.as_mut_os_string().push(".mp4");
            confirmed = false;
        }
        let (kind, [first, last]) = (OutputKind::of(&path), session.playback.range());
        let frames = match kind {
            _ if session.playback.resting => [0; 2],
            Some(OutputKind::Still) => [session.playback.frame(); 2],
            // A GIF loops, and the last frame of a loop is its first.
            Some(OutputKind::Gif) => [first, first.max(last - 1)],
            _ => [first, last],
        };
        let replaces = match kind {
            Some(OutputKind::Numbered) => (first..=last).any(|it| numbered(&path, it).exists()),
            _ => path.exists(),
        };
        if replaces && !confirmed {
            return self.dialog = Some(Dialog::Ask(Question::ReplaceWithRender(path)));
        }
        let (radiosity, Focus { hidden, isolated, map, .. }) =
            (&session.radiosity, session.focus.clone());
        let shoot = Shoot {
            document: session.document(),
            scene: session.scene,
            moment: session.stage.moment().clone(),
            rate: session.playback.rate(),
            frames,
            view: View {
                eye: session.camera.eye(&session.stage),
                skinning: self.skinning.unwrap_or_default(),
                display,
                focus: Focus { hidden, isolated, map, ..Focus::default() },
            },
            camera: session.camera.through,
            followed: session.camera.followed(),
            environment: self.renderer.environment.clone(),
            light: (radiosity.on)
                .then(|| (LightView { picked: None, ..radiosity.view }, radiosity.exposure())),
            output: Output::for_file(render_size(self.preferences.render_height)),
            path: path.clone(),
        };
        let (gpu, kernels, progress) =
            (self.host.gpu.clone(), self.kernels.clone(), Progress::default());
        let watched = progress.clone();
        let job = Job::spawn(&self.host.context, move || {
            shoot.run(&gpu, &kernels, &watched).map(|()| Default::default())
        });
        self.recording = Some(Recording { job, path, progress, making: Making::Render });
    }
}

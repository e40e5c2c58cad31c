//! The picture of a radiosity solution: a quick one while anything moves, and then ever better ones.

use std::{sync::Arc, time::Instant};

use inbetween_gpu::GpuError;
use inbetween_radiosity::{Painter, Rays, Showing, Solution};

/// The seconds that a frame may spend on a quick picture and on a better one, on a GPU and on a CPU.
const SPELLS: [[f32; 2]; 2] = [[0.012, 0.012], [0.07, 0.15]];
/// A quick picture has at least one pixel for this many each way.
const COARSEST: f32 = 5.0;

#[derive(Default)]
pub(super) struct Easel {
    /// It has had a whole pass.
    shown: Option<Painter>,
    /// A full-size one that is to take its place.
    coming: Option<Painter>,
    spare: Option<Painter>,
    /// What the shown one stands for.
    subject: Option<(Arc<Solution>, Rays, Showing)>,
    /// In pixels a second.
    speed: Option<f32>,
}

impl Easel {
    pub(super) fn picture(&self) -> Option<&wgpu::Texture> {
        self.shown.as_ref().map(Painter::picture)
    }

    pub(super) fn is_finished(&self) -> bool {
        let is_passing =
            self.subject.as_ref().is_some_and(|(solution, ..)| solution.steps_left > 0);
        self.coming.is_none()
            && (is_passing || self.shown.as_ref().is_none_or(Painter::is_finished))
    }

    /// Works for a spell, and says whether the picture has changed. A solution that `is_outdated` gets
    /// only a quick one.
    pub(super) fn work(
        &mut self,
        solution: &Arc<Solution>,
        rays: Rays,
        showing: Showing,
        is_software: bool,
        is_outdated: bool,
    ) -> Result<bool, GpuError> {
        let (speed, [quick, patient]) = (
            self.speed.unwrap_or(if is_software { 5e5 } else { 5e7 }),
            SPELLS[usize::from(is_software)],
        );
        let before = self.subject.replace((solution.clone(), rays, showing));
        let same_view = before
            .as_ref()
            .filter(|(_, old_rays, old_showing)| (*old_rays, *old_showing) == (rays, showing))
            .map(|(old, ..)| old);
        if same_view.is_none_or(|old| !Arc::ptr_eq(old, solution)) {
            let spare = self.coming.take().or(self.spare.take());
            let coarseness = ((rays.size[0] * rays.size[1]) as f32 / (speed * quick))
                .sqrt()
                .clamp(1.0, COARSEST);
            // A better solution of the same scene can wait, so that the picture does not blur again.
            if same_view.is_some_and(|old| old.is_of_the_same_scene(solution)) {
                self.coming = Some(Painter::new(solution, rays, showing, spare)?);
                return Ok(false);
            }
            let size = rays
                .size
                .map(|side| (side as f32 / ((coarseness * 2.0).floor() / 2.0)).ceil() as u32);
            let lines = if showing.lines > 0.0 { showing.lines.min(1.0) } else { 0.0 };
            let is_full = size == rays.size;
            let mut painter = Painter::new(
                solution,
                Rays { size, ..rays },
                if is_full { showing } else { Showing { lines, ..showing } },
                self.shown.take(),
            )?;
            self.advance(&mut painter, size[0] * size[1])?;
            self.shown = Some(painter);
            self.coming =
                (!is_full).then(|| Painter::new(solution, rays, showing, spare)).transpose()?;
            return Ok(true);
        }
        let was_coming = self.coming.is_some();
        // More passes would only hold up the solution that is to replace this one.
        if is_outdated || (!was_coming && solution.steps_left > 0) {
            return Ok(false);
        }
        let Some(mut painter) =
            self.coming.take().or_else(|| self.shown.take_if(|it| !it.is_finished()))
        else {
            return Ok(false);
        };
        let (started, passes) = (Instant::now(), painter.passes_done());
        let wanted =
            |it: &Painter| !it.is_finished() && (solution.steps_left == 0 || it.passes_done() == 0);
        while wanted(&painter) && started.elapsed().as_secs_f32() < patient {
            self.advance(&mut painter, (0.5 * speed * patient) as u32 + 1024)?;
        }
        let has_changed = painter.passes_done() > passes;
        if was_coming && !has_changed {
            self.coming = Some(painter);
        } else if let Some(old) = self.shown.replace(painter) {
            self.spare = Some(old);
        }
        Ok(has_changed)
    }

    fn advance(&mut self, painter: &mut Painter, pixels: u32) -> Result<(), GpuError> {
        let started = Instant::now();
        let painted = painter.advance(pixels)?;
        if painted >= pixels / 2 {
            let speed = painted as f32 / started.elapsed().as_secs_f32().max(1e-5);
            self.speed =
                Some(self.speed.map_or(speed, |last| last * (speed / last).clamp(0.5, 4.0).sqrt()));
        }
        Ok(())
    }
}
